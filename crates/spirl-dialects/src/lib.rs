//! The source dialects of spirl. Each has its ops, their syntax, checks, folds and rewrites, and its passes.

pub mod arith;
pub mod func;
pub mod memref;
pub mod mixed;
pub mod ub;

use spirl_ir::Dialect;
use spirl_pass::PassDef;

/// The dialects of this crate.
#[rustfmt::skip]
pub static DIALECTS: &[&Dialect] = &[
    &arith::DIALECT,
    &func::DIALECT,
    &memref::DIALECT,
    &ub::DIALECT,
];

/// The passes of this crate.
#[rustfmt::skip]
pub static PASSES: &[&PassDef] = &[
];
