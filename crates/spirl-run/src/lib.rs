//! Runs kernels and host programs: in the interpreter, which also checks them, or on a Vulkan device.

mod array;
mod binding;
pub mod interface;
mod interp;
mod npy;
mod program;
mod vulkan;

pub use array::Array;
pub use binding::Binding;
pub use interp::can_run;
pub use program::{Device, Job, Program};
