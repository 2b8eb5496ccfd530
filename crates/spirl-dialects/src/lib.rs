//! The source dialects of spirl. Each has its ops, their syntax, checks, folds and rewrites, and its passes.

pub mod arith;
pub mod cf;
pub mod dlti;
pub mod func;
pub mod gpu;
pub mod index;
pub mod math;
pub mod memref;
pub mod mixed;
pub mod scf;
pub mod ub;

use spirl_ir::Dialect;
use spirl_pass::PassDef;

/// The dialects of this crate.
#[rustfmt::skip]
pub static DIALECTS: &[&Dialect] = &[
    &arith::DIALECT,
    &cf::DIALECT,
    &dlti::DIALECT,
    &func::DIALECT,
    &gpu::DIALECT,
    &index::DIALECT,
    &math::DIALECT,
    &memref::DIALECT,
    &scf::DIALECT,
    &ub::DIALECT,
];

/// The passes of this crate.
#[rustfmt::skip]
pub static PASSES: &[&PassDef] = &[
];
