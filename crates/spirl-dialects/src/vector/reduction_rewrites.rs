//! The canonicalizations of reductions and contractions.

use spirl_ir::prelude::*;

use super::shape::{self, Dim};
use super::*;

/// Replaces `op`, or the `vector.mask` around it, with what `build` makes of the source and the mask in the shape
/// of the result. Each reduced dimension must have one element.
fn replace_single(
    b: &mut Builder,
    op: Op,
    build: impl FnOnce(&mut Builder, Value, Option<Value>) -> Option<Value>,
) -> Option<()> {
    let (holder, ty) = (masking(b, op), b.result_type(op));
    Kind::of_op(b.view(op)).op(ty.element())?;
    require!(!ty.element().is_integer() || ty.element().is_signless() && ty.element().width() != Some(0));
    let root = holder.unwrap_or(op);
    b.seek(Position::Before(root));
    let reshaped = |b: &mut Builder, value: Value| match ty.is_vector() {
        true => b.value(&SHAPE_CAST, &[value], ty.with_element(b.ty(value).element())),
        false => extract(b, value, &vec![0; shape::rank(b.ty(value))]),
    };
    let mask = holder.map(|holder| reshaped(b, b.operand(holder, 0)));
    let source = reshaped(b, b.operand(op, 0));
    let result = build(b, source, mask)?;
    b.replace(root, &[result])
}

pub(super) fn single_element(b: &mut Builder, op: Op) -> Option<()> {
    require!(shape::of(b.ty(b.operand(op, 0))).iter().all(|&dim| dim == Dim::UNIT));
    let (kind, acc, ty) = (Kind::of_op(b.view(op)), b.group(op, "acc").first().copied(), b.result_type(op));
    replace_single(b, op, |b, element, mask| {
        let combined = acc.map_or(Some(element), |acc| kind.combine(b, element, acc, b.attr(op, "fastmath")))?;
        let Some(mask) = mask else { return Some(combined) };
        let otherwise = acc.unwrap_or_else(|| arith::constant(b, Attr::splat(ty, kind.neutral(ty))));
        Some(arith::select(b, mask, combined, otherwise))
    })
}

pub(super) fn unit_dimensions(b: &mut Builder, op: Op) -> Option<()> {
    let (reduced, dims) = (b.view(op).array_attr("reduction_dims"), shape::of(b.ty(b.operand(op, 0))));
    require!((0..).zip(dims).all(|(dimension, dim)| dim == Dim::UNIT || !reduced.contains(&dimension)));
    let (kind, acc) = (Kind::of_op(b.view(op)), b.operand(op, 1));
    replace_single(b, op, |b, source, mask| {
        let combined = kind.combine(b, acc, source, None)?;
        Some(mask.map_or(combined, |mask| arith::select(b, mask, combined, acc)))
    })
}

/// What is added to a contraction that starts from zero can be its accumulator.
pub(super) fn added_to_contraction(b: &mut Builder, op: Op) -> Option<()> {
    let (result, zero) = (b.result(op, 0), b.constant(b.operand(op, 2))?.as_splat()?);
    require!(zero.to_bits().is_zero() && Kind::of_op(b.view(op)) == Kind::Add);
    let sum = b.users(result).find(|&user| b.is(user, &arith::ADDF) || b.is(user, &arith::ADDI))?;
    let addend = b.operand(sum, usize::from(b.operand(sum, 0) == result));
    let fused = b.clone_op(None, op, &mut CloneMap::default());
    b.set_operand(fused, 2, addend);
    b.before(sum).place(fused);
    b.replace_by(sum, fused)
}
