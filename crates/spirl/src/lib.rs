//! MLIR's SPIR-V toolchain, rebuilt in Rust.

pub use spirl_dialects as dialects;
pub use spirl_ir as ir;
pub use spirl_llvm as llvm;
pub use spirl_lower as lower;
pub use spirl_pass as pass;
pub use spirl_spirv as spirv;

/// A context with every dialect of spirl.
pub fn context() -> ir::Context {
    ir::Context::new([dialects::DIALECTS, spirv::DIALECTS, llvm::DIALECTS].concat())
}

/// Every pass of spirl.
pub fn passes() -> pass::Registry {
    pass::Registry([pass::PASSES, dialects::PASSES, spirv::PASSES, lower::PASSES, llvm::PASSES].concat())
}
