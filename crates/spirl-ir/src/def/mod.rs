//! Descriptors: dialects, ops, their fields and constraints, all as static data.

pub mod constraint;
mod dialect;
mod enums;
mod fields;
pub(crate) mod format;
mod layout;
mod op;
mod traits;

pub use dialect::{Context, Dialect};
pub use enums::{EnumDef, EnumStyle};
pub use fields::{
    Arity, AttrDef, Presence, RegionDef, SuccessorDef, TypeRule, ValueDef, defaulted, derived, holds, many, nested,
    one, optional, optional_attr, required, same,
};
pub use format::{Directive, Field};
pub(crate) use layout::{Groups, Inference, Layout};
pub use layout::{OPERAND_SEGMENTS, RESULT_SEGMENTS};
pub(crate) use op::PROPERTIES;
pub use op::{Check, OpDef, OpSpec, Rewrite};
pub use traits::Traits;
