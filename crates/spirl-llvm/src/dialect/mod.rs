//! The `llvm` dialect: the instructions, intrinsics and globals of LLVM IR that the lowerings need.

mod aggregates;
mod arithmetic;
mod attrs;
mod build;
mod control;
pub mod intrinsics;
mod memory;
mod symbols;
mod types;

pub use aggregates::*;
pub use arithmetic::*;
pub use attrs::*;
pub use build::*;
pub use control::*;
pub use memory::*;
use spirl_ir::Dialect;
pub use symbols::*;
pub use types::*;

/// The `llvm` dialect.
pub static DIALECT: Dialect =
    Dialect::new("llvm", &[aggregates::OPS, arithmetic::OPS, control::OPS, intrinsics::OPS, memory::OPS, symbols::OPS])
        .enums(&[&FAST_MATH, Linkage::DEF, CallingConvention::DEF, TailCall::DEF])
        .attrs(attrs::parse_attr)
        .types(types::parse);
