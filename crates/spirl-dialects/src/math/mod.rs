//! The `math` dialect: elementary functions and bit counts on scalars, vectors and tensors.

mod meaning;
mod ops;

pub use ops::*;
use spirl_ir::Dialect;

/// The `math` dialect.
pub static DIALECT: Dialect = Dialect::new("math", &[OPS]).constants(crate::arith::materialize);
