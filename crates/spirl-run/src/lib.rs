//! Runs kernels and host programs: in the interpreter, which also checks them, on the CPU, or on a Vulkan device.

mod array;
mod binding;
#[cfg(feature = "cpu")]
mod cpu;
pub mod interface;
mod interp;
mod npy;
mod program;
#[cfg(feature = "vulkan")]
mod vulkan;

pub use array::Array;
pub use binding::Binding;
#[cfg(feature = "cpu")]
pub use cpu::compile_to_llvm_ir;
pub use interp::can_run;
pub use program::{Device, Job, Program};
