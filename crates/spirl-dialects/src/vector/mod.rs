//! The `vector` dialect: values of many elements, and ways to move them to and from memory.

mod attrs;
mod checks;
mod contraction;
mod folds;
mod mask_rewrites;
mod masking;
mod memory_checks;
mod ops;
mod position_folds;
mod reduction_rewrites;
mod rewrites;
pub mod shape;
mod slices;
mod transfer;
mod transfer_folds;

pub use attrs::*;
pub use contraction::Contraction;
pub use masking::{MaskState, mask_type, masked_op, masking};
pub use ops::*;
pub use slices::Area;
use spirl_ir::prelude::*;
pub use transfer::Transfer;

use crate::arith;
use crate::mixed::{self, Mixed};

/// The `vector` dialect.
pub static DIALECT: Dialect = Dialect::new("vector", &[OPS])
    .enums(&[Kind::DEF, IteratorType::DEF, Punctuation::DEF])
    .constants(arith::materialize);

/// The index in a position or a shuffle that selects poison.
pub const POISON_INDEX: i64 = -1;

/// The position of a `vector.extract` or a `vector.insert`.
pub fn position(op: OpRef) -> Few<Mixed> {
    mixed::merge(op.array_attr("static_position"), op.group("dynamic_position"))
}

/// The position of a `vector.extract` or a `vector.insert`, if it is all constants and none is poison.
pub fn static_position(ir: &Body, op: Op) -> Option<&'static [i64]> {
    ir.attr(op, "static_position")?.as_dense_array().filter(|position| position.iter().all(|&index| index >= 0))
}

/// The values of an attribute that is an array of integers, such as the `offsets` of a slice.
pub fn integers(ir: &Body, op: Op, name: &str) -> Few<i64> {
    ir.attr(op, name).and_then(Attr::as_array).unwrap_or_default().iter().filter_map(|item| item.as_i64()).collect()
}

fn integers_attr(values: impl IntoIterator<Item = i64>) -> Attr {
    Attr::array(values.into_iter().map(Attr::i64))
}

fn at_position(b: &mut Builder, def: &'static OpDef, operands: &[Value], position: &[Mixed], ty: Type) -> Value {
    let (values, constants) = mixed::split(position);
    b.value_with(def, &[operands, &values].concat(), ty, &[("static_position", constants)])
}

fn constants(position: &[i64]) -> Few<Mixed> {
    position.iter().map(|&index| Mixed::Static(index)).collect()
}

/// A new `vector.extract`.
pub fn extract_at(b: &mut Builder, source: Value, position: &[Mixed]) -> Value {
    let ty = shape::inner(b.ty(source), position.len());
    at_position(b, &EXTRACT, &[source], position, ty)
}

/// A new `vector.extract` at a constant position.
pub fn extract(b: &mut Builder, source: Value, position: &[i64]) -> Value {
    extract_at(b, source, &constants(position))
}

/// A new `vector.insert`.
pub fn insert_at(b: &mut Builder, value: Value, dest: Value, position: &[Mixed]) -> Value {
    let ty = b.ty(dest);
    at_position(b, &INSERT, &[value, dest], position, ty)
}

/// A new `vector.insert` at a constant position.
pub fn insert(b: &mut Builder, value: Value, dest: Value, position: &[i64]) -> Value {
    insert_at(b, value, dest, &constants(position))
}

/// A new `vector.extract_strided_slice` with strides of one.
pub fn extract_slice(b: &mut Builder, source: Value, offsets: &[i64], sizes: &[i64]) -> Value {
    let [offsets, sizes_attr] = [offsets, sizes].map(|values| integers_attr(values.iter().copied()));
    let attrs = [("offsets", offsets), ("sizes", sizes_attr), ("strides", integers_attr(sizes.iter().map(|_| 1)))];
    b.value_with(&EXTRACT_STRIDED_SLICE, &[source], shape::sliced(b.ty(source), sizes), &attrs)
}

/// A new `vector.insert_strided_slice` with strides of one.
pub fn insert_slice(b: &mut Builder, value: Value, dest: Value, offsets: &[i64]) -> Value {
    let strides = integers_attr(b.ty(value).dims().iter().map(|_| 1));
    let attrs = [("offsets", integers_attr(offsets.iter().copied())), ("strides", strides)];
    b.value_with(&INSERT_STRIDED_SLICE, &[value, dest], b.ty(dest), &attrs)
}

/// A new `vector.transpose`.
pub fn transpose(b: &mut Builder, source: Value, permutation: &[i64]) -> Value {
    let (from, ty) = (shape::of(b.ty(source)), b.ty(source));
    let ty = shape::vector(permutation.iter().map(|&dimension| from[dimension as usize]), ty.element());
    b.value_with(&TRANSPOSE, &[source], ty, &[("permutation", mixed::i64_array(permutation))])
}

/// The results of a new `vector.to_elements`.
pub fn to_elements(b: &mut Builder, source: Value) -> Vec<Value> {
    let ty = b.ty(source);
    let op = b.op(&TO_ELEMENTS, &[source], &vec![ty.element(); shape::count(ty)]);
    b.results(op).collect()
}
