//! MLIR's SPIR-V toolchain, rebuilt in Rust.
//!
//! ```
//! let text = r#"
//!   gpu.module @kernels {
//!     gpu.func @clear(%x: memref<64xf32>) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
//!       %i = gpu.thread_id x
//!       %zero = arith.constant 0.0 : f32
//!       memref.store %zero, %x[%i] : memref<64xf32>
//!       gpu.return
//!     }
//!   }"#;
//! let words = spirl::compile(text, &Default::default())?;
//! assert_eq!(words[0], spirl::spirv::MAGIC);
//!
//! let error = spirl::compile(text.replace("%zero, %x", "%one, %x"), &Default::default()).unwrap_err();
//! assert_eq!(error.position(), Some(("<input>", 6, 20)));
//! # Ok::<(), spirl::Error>(())
//! ```
//!
//! | To | Use | Example |
//! |---|---|---|
//! | Compile text | [`compile`] | `compile` |
//! | Build a kernel in Rust | [`kernel::build`] | `build_kernel` |
//! | Import, walk, edit and export | [`Session`], [`ir::OpRef`], [`ir::Builder`] | `edit_module` |
//! | Add a dialect or a pass | [`Session::with_dialect`], [`Session::with_pass`] | `own_dialect` |
//!
//! Input nested near [`ir::MAX_NESTING`] deep needs more stack than a thread has by default. Handle input that you do
//! not trust on a thread with [`ir::parallel::STACK_SIZE`].

mod error;
pub mod kernel;
mod session;

pub use error::{Error, Result};
pub use lower::compile::{Compiled, Options as CompileOptions, Target};
pub use session::{Session, Text};
pub use spirl_dialects as dialects;
pub use spirl_ir as ir;
pub use spirl_llvm as llvm;
pub use spirl_lower as lower;
pub use spirl_pass as pass;
#[cfg(feature = "run")]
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

/// Compiles the kernels in `text` to the words of a SPIR-V binary.
pub fn compile(text: impl Text, options: &CompileOptions) -> Result<Vec<u32>> {
    let (context, source) = (context(), text.into_source());
    let module = ir::parse::parse(&context, &source, &Default::default());
    let compiled = module.and_then(|module| lower::compile::compile(&context, module, options));
    compiled.and_then(|compiled| spirv::export(compiled.module.op())).map_err(Error::within(&source))
}
