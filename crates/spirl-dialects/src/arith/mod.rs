//! The `arith` dialect: integer and float arithmetic on scalars, vectors and tensors.

mod attrs;
mod cast_rewrites;
mod checks;
mod compare_rewrites;
mod expand;
mod expand_floats;
mod folds;
mod meaning;
mod ops;
mod rewrites;
mod wide;
mod wide_halves;
mod wide_simplify;

pub use attrs::*;
pub use expand::{EXPAND, expand, expand_division, expand_extreme};
pub use ops::*;
use spirl_ir::prelude::*;
pub use wide::{EMULATE_WIDE_INT, WideIntegers};

/// The `arith` dialect.
pub static DIALECT: Dialect = Dialect::new("arith", &[OPS]).enums(&[&FAST_MATH, &OVERFLOW]).constants(materialize);

/// An `arith.constant` or a `ub.poison` for the result of a fold.
pub fn materialize(b: &mut Builder, value: Attr, ty: Type) -> Option<Op> {
    let is_number = value.as_int().is_some() || value.as_float().is_some() || value.is_elements();
    let fits = is_number && value.ty() == Some(ty) && (ty.element().is_signless() || !ty.element().is_integer());
    if fits {
        Some(b.op_with(&CONSTANT, &[], &[ty], &[("value", value)]))
    } else {
        crate::ub::materialize(b, value, ty)
    }
}

/// A new `arith.constant` with this typed value.
pub fn constant(b: &mut Builder, value: Attr) -> Value {
    b.value_with(&CONSTANT, &[], value.ty().unwrap_or(Type::NONE), &[("value", value)])
}

/// A new `arith.constant` of a scalar or shaped type, with the small whole number `value` in every element.
pub fn splat(b: &mut Builder, ty: Type, value: i64) -> Value {
    constant(b, Attr::splat_of(ty, value))
}

/// A new `arith.constant` of type `index`.
pub fn index(b: &mut Builder, value: i64) -> Value {
    constant(b, Attr::index(value))
}

/// A new `arith.cmpi`.
pub fn cmpi(b: &mut Builder, predicate: IntPredicate, lhs: Value, rhs: Value) -> Value {
    b.value_with(&CMPI, &[lhs, rhs], bool_like(b.ty(lhs)), &[("predicate", predicate.attr())])
}

/// A new `arith.cmpf`.
pub fn cmpf(b: &mut Builder, predicate: FloatPredicate, lhs: Value, rhs: Value) -> Value {
    b.value_with(&CMPF, &[lhs, rhs], bool_like(b.ty(lhs)), &[("predicate", predicate.attr())])
}

/// A new `arith.select`.
pub fn select(b: &mut Builder, condition: Value, if_true: Value, if_false: Value) -> Value {
    b.value(&SELECT, &[condition, if_true, if_false], b.ty(if_true))
}

/// What `value` is the bitwise complement of, if it is an `arith.xori` with all ones.
pub fn complemented(ir: &Body, value: Value) -> Option<Value> {
    let xor = ir.defined_by(value, &XORI)?;
    ir.constant_int(ir.operand(xor, 1))?.is_all_ones().then(|| ir.operand(xor, 0))
}
