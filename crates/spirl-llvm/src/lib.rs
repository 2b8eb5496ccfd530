//! The llvm dialect, the lowerings to it from arith and spirv, whole dispatches for the CPU, and LLVM IR as text.

pub mod dialect;
pub mod dispatch;
mod expr;
mod from_arith;
mod from_spirv;
mod text;

pub use from_arith::{CONVERT_ARITH_TO_LLVM, convert_arith};
pub use from_spirv::{AddressSpaces, CONVERT_SPIRV_TO_LLVM, convert_spirv};

pub use text::to_llvm_ir;

/// The dialects of this crate.
pub static DIALECTS: &[&spirl_ir::Dialect] = &[&dialect::DIALECT];

/// The passes of this crate.
pub static PASSES: &[&spirl_pass::PassDef] = &[&CONVERT_ARITH_TO_LLVM, &CONVERT_SPIRV_TO_LLVM];

#[test]
fn ops_are_declared_consistently() {
    dialect::DIALECT.all_ops().for_each(spirl_ir::OpDef::assert_consistent);
}
