//! Rewrites within the source dialects that leave only what the conversion to SPIR-V takes.

mod split;
pub mod vectors;
pub mod views;

use spirl_ir::Result;
use spirl_pass::{Pass, PassDef, greedy};

/// Runs [`vectors::unroll`] everywhere.
pub static UNROLL_VECTORS: PassDef =
    PassDef::new("unroll-vectors", "Split vectors into scalars and vectors of two to four elements", |pass| {
        pass.for_each_body(|b| vectors::unroll(b, vectors::Extent::Everything { widest_integer: u32::MAX }))
    })
    .on("builtin.module");

/// Runs [`views::fold`] everywhere.
pub static FOLD_VIEWS: PassDef =
    PassDef::new("fold-memref-views", "Turn accesses through views into accesses to their buffers", |pass| {
        pass.for_each_body(views::fold)
    });

/// What `convert-to-spirv` does first unless it is told not to: it unrolls wide vectors, and folds what it can.
pub fn unroll_for_conversion(pass: &mut Pass) -> Result {
    if !pass.options.flag("run-signature-conversion") && !pass.options.flag("run-vector-unrolling") {
        return Ok(());
    }
    let splits_calls = pass.options.flag("run-signature-conversion");
    pass.for_each_body(|b| {
        vectors::unroll(b, vectors::Extent::WideTypes { splits_calls })?;
        greedy::run(b, &greedy::Config::default(), |_, _| None);
        Ok(())
    })
}
