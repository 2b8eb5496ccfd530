//! The `gpu` dialect: kernels, their launches, and the ops by which invocations work together.

mod attrs;
mod checks;
mod kernel;
mod matrix;
mod objects;
mod ops;
mod outline;
mod rewrites;
mod syntax;

pub use attrs::*;
pub use kernel::*;
pub use matrix::*;
pub use objects::{Object, SelectObject};
pub use ops::*;
pub use outline::*;
use spirl_ir::prelude::*;

/// The `gpu` dialect.
pub static DIALECT: Dialect = Dialect::new("gpu", &[ops::OPS, kernel::OPS, matrix::OPS])
    .enums(ENUMS)
    .types(parse_type)
    .attrs(|p, name| attrs::parse(p, name)?.map_or_else(|| objects::parse(p, name), |attr| Ok(Some(attr))))
    .verify_attr(checks::dialect_attr);

fn parse_type(p: &mut Parser, name: &str) -> Result<Option<Type>> {
    Ok(match name {
        "async.token" => Some(Type::dialect(AsyncToken)),
        "mma_matrix" => Some(Type::dialect(MmaMatrix::parse(p)?)),
        _ => None,
    })
}
