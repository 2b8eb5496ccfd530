//! Lowerings from the source dialects to the spirv dialect, and the pipeline behind `spirl compile`.
//!
//! There is one pattern for each op. Every `convert-*-to-spirv` pass is a choice among them, and `compile` runs
//! them all after the steps in [`compile`] have rewritten what they do not take.

mod arith;
pub mod compile;
mod composite;
mod control;
mod elementwise;
mod expr;
mod gpu;
mod legalize;
mod lowering;
mod math;
mod memref;
mod narrow;
mod passes;
mod scf;
mod spaces;
mod types;
mod vector;

use lowering::Lowering;
pub use passes::PASSES;

/// The converter that patterns write with.
type Cv<'a> = spirl_pass::convert::Converter<'a, Lowering>;
/// A kind of op, and a pattern for it.
type Row = (&'static spirl_ir::OpDef, spirl_pass::convert::Pattern<Lowering>);
