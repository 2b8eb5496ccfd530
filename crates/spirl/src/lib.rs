//! MLIR's SPIR-V toolchain, rebuilt in Rust.

use std::sync::Arc;

pub use lower::compile::{Compiled, Options as CompileOptions, Target};
pub use spirl_dialects as dialects;
pub use spirl_ir as ir;
pub use spirl_llvm as llvm;
pub use spirl_lower as lower;
pub use spirl_pass as pass;
pub use spirl_run as run;
pub use spirl_spirv as spirv;

/// A context with every dialect of spirl.
pub fn context() -> ir::Context {
    ir::Context::new([dialects::DIALECTS, spirv::DIALECTS, llvm::DIALECTS].concat())
}

/// Every pass of spirl.
pub fn passes() -> pass::Registry {
    pass::Registry([pass::PASSES, dialects::PASSES, spirv::PASSES, lower::PASSES, llvm::PASSES].concat())
}

/// Compiles the kernels in `source` to the spirv dialect.
pub fn compile_to_ir(source: &Arc<ir::Source>, options: &CompileOptions) -> ir::Result<Compiled> {
    let context = context();
    lower::compile::compile(&context, ir::parse::parse(&context, source, &Default::default())?, options)
}

/// Compiles the kernels in `source` to the words of a SPIR-V binary.
pub fn compile(source: &Arc<ir::Source>, options: &CompileOptions) -> ir::Result<Vec<u32>> {
    spirv::export(compile_to_ir(source, options)?.module.op())
}
