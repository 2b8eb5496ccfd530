//! The source dialects of spirl. Each has its ops, their syntax, checks, folds and rewrites, and its passes.

pub mod affine;
pub mod arith;
pub mod cf;
pub mod complex;
pub mod dlti;
pub mod func;
pub mod gpu;
pub mod index;
pub mod math;
pub mod memref;
pub mod mixed;
pub mod scf;
pub mod tensor;
pub mod ub;
pub mod vector;

use spirl_ir::{Dialect, OpRef, Result};
use spirl_pass::PassDef;

/// The dialects of this crate.
#[rustfmt::skip]
pub static DIALECTS: &[&Dialect] = &[
    &affine::DIALECT,
    &arith::DIALECT,
    &cf::DIALECT,
    &complex::DIALECT,
    &dlti::DIALECT,
    &func::DIALECT,
    &gpu::DIALECT,
    &index::DIALECT,
    &math::DIALECT,
    &memref::DIALECT,
    &scf::DIALECT,
    &tensor::DIALECT,
    &ub::DIALECT,
    &vector::DIALECT,
];

/// The passes of this crate.
#[rustfmt::skip]
pub static PASSES: &[&PassDef] = &[
    &affine::LOWER_AFFINE,
    &arith::EMULATE_WIDE_INT,
    &arith::EXPAND,
    &gpu::KERNEL_OUTLINING,
    &gpu::SINK_INDEX_COMPUTATIONS,
    &scf::CONVERT_TO_CF,
    &scf::LIFT_CF_TO_SCF,
    &scf::LOOP_INVARIANT_CODE_MOTION,
];

/// Fails at `op` unless `holds`. Unlike `ensure!`, it leaves the op's name out of the message.
fn demand(op: OpRef, holds: bool, message: impl std::fmt::Display) -> Result {
    if holds { Ok(()) } else { Err(op.bare_error(message)) }
}
