//! The IR of spirl: types, attributes, ops, the verifier, and MLIR text in and out.
//!
//! [`Type`], [`Attr`] and [`Sym`] are interned and compare by address. [`Op`], [`Value`], [`Block`] and [`Region`]
//! are indices into a [`Body`], the storage of one isolated op. An [`OpDef`] describes each kind of op as data, which
//! one parser, one printer and one verifier read.

pub mod affine;
mod attrs;
mod body;
mod builder;
pub mod builtin;
pub mod def;
mod dense;
mod diagnostic;
mod dominance;
mod effects;
mod fold;
pub mod function;
mod intern;
mod location;
mod module;
pub mod parallel;
pub mod parse;
pub mod print;
mod scalar;
mod source;
pub mod symbol;
mod types;
pub mod verify;
mod view;

pub use attrs::{Attr, AttrKind, DenseArray, DialectAttr, Strided};
pub use body::{Block, Body, CloneMap, Op, Position, Region, Use, Value, ValueRange};
pub use builder::Builder;
pub use def::{Context, Dialect, EnumDef, OpDef, OpSpec, Traits};
pub use dense::Dense;
pub use diagnostic::{Diagnostic, Error, Result, Severity, nearest};
pub use dominance::{DomTree, Dominance};
pub use effects::Effects;
pub use fold::{Eval, FoldResult, Folded};
pub use intern::{Child, Payload, Sym};
pub use location::{Loc, LocKind};
pub use module::{Module, Resource};
pub use parse::{Argument, OpState, Parser, ValueUse};
pub use print::{List, Print, PrintOptions, Printer, RegionStyle};
pub use scalar::{Float, FloatKind, Int, Scalar};
pub use source::Source;
pub use types::{DYNAMIC, DialectType, FunctionType, MemRefType, Signedness, TensorType, Type, TypeKind, VectorType};
pub use view::{BlockRef, OpRef, RegionRef};

/// The hash map used throughout. Its iteration order must never reach the output.
pub type HashMap<K, V> = hashbrown::HashMap<K, V>;
/// The hash set used throughout. Its iteration order must never reach the output.
pub type HashSet<T> = hashbrown::HashSet<T>;
/// A short temporary list, such as the operands of one op.
pub type Few<T> = smallvec::SmallVec<T, 4>;

/// The deepest nesting of regions, types, attributes or affine expressions that is accepted.
pub const MAX_NESTING: u32 = 2000;

/// The most copies of a repeated constant that a pass lists one by one.
pub const MAX_REPEATS: usize = 1 << 18;

/// The widest integer constant, in bits. Wider types are accepted, but have no constants and do not fold.
pub const MAX_CONSTANT_WIDTH: u32 = 1 << 14;

/// The most successors of one op, which is also what SPIR-V allows a switch.
pub const MAX_SUCCESSORS: usize = 1 << 14;

/// The most dimensions of a shaped type.
pub const MAX_RANK: usize = 256;

/// What the definition of a dialect needs, for a glob import.
pub mod prelude {
    pub use crate::def::constraint::*;
    pub use crate::def::{
        AttrDef, Directive, Field, RegionDef, SuccessorDef, TypeRule, ValueDef, defaulted, derived, holds, many,
        nested, one, optional, optional_attr, required, same,
    };
    pub use crate::print::Namer;
    pub use crate::{
        Argument, Attr, AttrKind, Block, BlockRef, Body, Builder, CloneMap, DYNAMIC, Dense, Dialect, Effects, EnumDef,
        Error, Eval, Few, Float, FloatKind, FoldResult, Folded, HashMap, HashSet, Int, List, Loc, Op, OpDef, OpRef,
        OpSpec, OpState, Parser, Position, Printer, Region, RegionRef, RegionStyle, Result, Scalar, Signedness, Sym,
        Traits, Type, TypeKind, Value, ValueUse, ensure, enumeration, ops, require,
    };
}
