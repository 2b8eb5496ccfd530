//! Differential testing: kernels free of undefined behaviour, and the comparison of their results between stages.
//!
//! [`random`] writes a kernel from a seed, and [`sweeps`] take one op over many values. `cargo test` runs some of
//! them in the interpreter, and `cargo xtask crosscheck` runs many, before outside judges too.

pub mod accuracy;
mod case;
mod numbers;
pub mod random;
pub mod stages;
pub mod sweeps;
mod target;

pub use case::{Case, Outcome};
pub use target::Target;
