//! Making the common ops.

use spirl_dialects::arith::{FloatPredicate, IntPredicate};
use spirl_ir::prelude::*;

use super::*;

/// A new `llvm.mlir.constant` with this typed value.
pub fn constant(b: &mut Builder, value: Attr) -> Value {
    b.value_with(&CONSTANT, &[], value.ty().unwrap_or(Type::NONE), &[("value", value)])
}

/// A new constant of a scalar or vector type, with the small whole number `value` in every element.
pub fn splat(b: &mut Builder, ty: Type, value: i64) -> Value {
    constant(b, Attr::splat_of(ty, value))
}

/// A new `llvm.icmp`.
pub fn icmp(b: &mut Builder, predicate: IntPredicate, lhs: Value, rhs: Value) -> Value {
    b.value_with(&ICMP, &[lhs, rhs], bool_like(b.ty(lhs)), &[("predicate", predicate.attr())])
}

/// A new `llvm.fcmp`.
pub fn fcmp(b: &mut Builder, predicate: FloatPredicate, lhs: Value, rhs: Value) -> Value {
    b.value_with(&FCMP, &[lhs, rhs], bool_like(b.ty(lhs)), &[("predicate", predicate.attr())])
}

/// A new `llvm.select`.
pub fn select(b: &mut Builder, condition: Value, if_true: Value, if_false: Value) -> Value {
    b.value(&SELECT, &[condition, if_true, if_false], b.ty(if_true))
}

/// The integer `value` cut or extended to the type `ty`.
pub fn resize(b: &mut Builder, value: Value, ty: Type, signed: bool) -> Value {
    match ty.element().width().cmp(&b.ty(value).element().width()) {
        std::cmp::Ordering::Equal => value,
        std::cmp::Ordering::Less => b.value(&TRUNC, &[value], ty),
        std::cmp::Ordering::Greater => b.value(if signed { &SEXT } else { &ZEXT }, &[value], ty),
    }
}

/// The low and the high half of the product of two integers.
pub fn wide_product(b: &mut Builder, lhs: Value, rhs: Value, signed: bool) -> [Value; 2] {
    let (ty, width) = (b.ty(lhs), b.ty(lhs).element().storage_width());
    let factors = [lhs, rhs].map(|factor| resize(b, factor, ty.with_element(Type::int(2 * width)), signed));
    let product = b.apply(&MUL, &factors);
    let (low, count) = (resize(b, product, ty, false), splat(b, b.ty(product), width.into()));
    let high = b.apply(&LSHR, &[product, count]);
    [low, resize(b, high, ty, false)]
}

/// The result of `intrinsic`, one of those that say whether they wrapped, and its flag.
pub fn with_carry(b: &mut Builder, intrinsic: &'static OpDef, lhs: Value, rhs: Value) -> [Value; 2] {
    let both = b.value(intrinsic, &[lhs, rhs], intrinsics::with_overflow(b.ty(lhs)));
    [0, 1].map(|member| extract(b, both, &[member]))
}

/// The position of a member among arrays and structs, and of an element if that member is a vector.
fn split_position(ty: Type, position: &[i64]) -> (&[i64], Option<i64>) {
    match position.split_last() {
        Some((&last, outer)) if member_type(ty, outer).is_some_and(Type::is_vector) => (outer, Some(last)),
        _ => (position, None),
    }
}

fn position_attr(position: &[i64]) -> [(&str, Attr); 1] {
    [("position", Attr::dense_array(Type::I64, position.iter().copied()))]
}

/// What is at `position` in `container`, through arrays, structs and a vector. The verifier refuses any other position.
pub fn extract(b: &mut Builder, container: Value, position: &[i64]) -> Value {
    let (outer, element) = split_position(b.ty(container), position);
    let ty = member_type(b.ty(container), outer).unwrap_or(b.ty(container));
    let member = if outer.is_empty() {
        container
    } else {
        b.value_with(&EXTRACT_VALUE, &[container], ty, &position_attr(outer))
    };
    element.map_or(member, |index| {
        let index = splat(b, Type::I32, index);
        b.value(&EXTRACT_ELEMENT, &[member, index], ty.element())
    })
}

/// `container` with `value` at `position`, through arrays, structs and a vector.
pub fn insert(b: &mut Builder, value: Value, container: Value, position: &[i64]) -> Value {
    let (outer, element) = split_position(b.ty(container), position);
    let member = element.map_or(value, |index| {
        let (vector, index) = (extract(b, container, outer), splat(b, Type::I32, index));
        b.apply(&INSERT_ELEMENT, &[vector, value, index])
    });
    if outer.is_empty() {
        member
    } else {
        b.value_with(&INSERT_VALUE, &[container, member], b.ty(container), &position_attr(outer))
    }
}

/// The array, struct or vector of type `ty` with these members.
pub fn construct(b: &mut Builder, ty: Type, members: impl IntoIterator<Item = Value>) -> Value {
    let empty = b.value(&POISON, &[], ty);
    members.into_iter().zip(0..).fold(empty, |whole, (member, index)| insert(b, member, whole, &[index]))
}

/// The scalar `value` in every element, if `like` is a vector type.
pub fn broadcast(b: &mut Builder, value: Value, like: Type) -> Value {
    like.element_count().map_or(value, |count| construct(b, like.with_element(b.ty(value)), (0..count).map(|_| value)))
}

/// Combines what is at `address` with `value` in one step, in the strongest ordering. Gives what was there.
pub fn atomic_update(b: &mut Builder, kind: AtomicUpdate, address: Value, value: Value) -> Value {
    let attrs = [("bin_op", kind.attr()), ("ordering", AtomicOrdering::Sequential.attr())];
    b.value_with(&ATOMIC_RMW, &[address, value], b.ty(value), &attrs)
}

/// As [`atomic_update`], but writes `value` only if `expected` is there.
pub fn compare_exchange(b: &mut Builder, address: Value, expected: Value, value: Value) -> Value {
    let attrs = ["success_ordering", "failure_ordering"].map(|name| (name, AtomicOrdering::Sequential.attr()));
    let outcome =
        b.value_with(&CMPXCHG, &[address, expected, value], structure(&[b.ty(value), Type::I1], false), &attrs);
    extract(b, outcome, &[0])
}
