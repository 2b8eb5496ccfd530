//! The canonicalizations of masks, and of the loads and stores that take one.

use spirl_ir::prelude::*;

use super::folds::{dense, permutation};
use super::masking::{bounds, constant_mask};
use super::shape::{self, Dim, rank};
use super::*;
use crate::memref::layout;

/// What `value` is `vector.vscale` times.
fn scale_factor(ir: &Body, value: Value) -> Option<i64> {
    if ir.defined_by(value, &VSCALE).is_some() {
        return Some(1);
    }
    let product = ir.defined_by(value, &arith::MULI)?;
    (0..2).find_map(|side| {
        ir.defined_by(ir.operand(product, side), &VSCALE).and(ir.constant_i64(ir.operand(product, 1 - side)))
    })
}

pub(super) fn constant_bounds(b: &mut Builder, op: Op) -> Option<()> {
    let known = |(&bound, dim): (&Value, Dim)| match b.constant_i64(bound) {
        Some(bound) => (!dim.scalable || bound < 0).then_some(bound),
        None => scale_factor(b, bound).filter(|&factor| factor >= dim.size),
    };
    let dims = shape::of(b.result_type(op)).into_iter().chain([Dim::UNIT]);
    constant_mask(b, op, &b.operands(op).iter().zip(dims).map(known).collect::<Option<Few<_>>>()?)
}

/// The bounds of the mask that is the first operand of `op`.
fn source_bounds(ir: &Body, op: Op) -> Option<Few<Mixed>> {
    let mask = ir.operand(op, 0);
    require!(rank(ir.ty(mask)) > 0);
    match ir.defined_by(mask, &CREATE_MASK) {
        Some(create) => Some(ir.operands(create).iter().map(|&bound| Mixed::Dynamic(bound)).collect()),
        None => Some(constants(bounds(ir, ir.defined_by(mask, &CONSTANT_MASK)?))),
    }
}

/// Replaces `op` with the mask of these bounds, which are all constants or all values.
fn replace_mask(b: &mut Builder, op: Op, bounds: &[Mixed]) -> Option<()> {
    match mixed::split(bounds).0 {
        values if values.is_empty() => constant_mask(b, op, &mixed::sizes(bounds)),
        values => b.replace_with(op, &CREATE_MASK, &values, &[]),
    }
}

pub(super) fn transpose_of_mask(b: &mut Builder, op: Op) -> Option<()> {
    let bounds = source_bounds(b, op)?;
    replace_mask(b, op, &permutation(b, op).iter().map(|&dimension| bounds[dimension as usize]).collect::<Few<_>>())
}

/// A shape cast that drops the last dimensions of a mask, of one true element each, is a mask.
pub(super) fn shape_cast_of_mask(b: &mut Builder, op: Op) -> Option<()> {
    let (bounds, from, to) = (source_bounds(b, op)?, shape::of(b.ty(b.operand(op, 0))), shape::of(b.result_type(op)));
    let kept = from.iter().rposition(|&dim| dim != Dim::UNIT).unwrap_or(0) + 1;
    require!(*to == from[..kept] && bounds[kept..].iter().all(|bound| bound.known(b) == Some(1)));
    replace_mask(b, op, &bounds[..kept])
}

pub(super) fn extract_of_mask(b: &mut Builder, op: Op) -> Option<()> {
    let (create, position, ty) =
        (b.defined_by(b.operand(op, 0), &CREATE_MASK)?, position(b.view(op)), b.result_type(op));
    require!(ty.is_vector() && position.len() + rank(ty) == b.operands(create).len());
    let (outer, inner) = b.operands(create).split_at(position.len());
    let is_inside = |((index, &bound), dim): ((&Mixed, &Value), Dim)| match (index.as_static(), b.constant_i64(bound)?)
    {
        (Some(index), bound) => Some(index < bound),
        (None, bound) => (bound >= dim.size && !dim.scalable).then_some(true),
    };
    let states: Few<_> = position.iter().zip(outer).zip(shape::of(b.result_type(create))).map(is_inside).collect();
    if states.contains(&Some(false)) || MaskState::of(b, b.operand(op, 0)) == MaskState::AllFalse {
        return b.replace_with(op, &arith::CONSTANT, &[], &[("value", Attr::splat(ty, false))]);
    }
    require!(!states.contains(&None));
    b.replace_with(op, &CREATE_MASK, &Few::from(inner), &[])
}

/// Dissolves a `vector.mask` that holds nothing, or whose mask is all true.
pub(super) fn needless_mask(b: &mut Builder, op: Op) -> Option<()> {
    let (mask, end) = (b.operand(op, 0), b.last_op(b.entry_of(op, 0)?)?);
    let mut results = Few::from(b.operands(end));
    match (masked_op(b, op), b.group(op, "passthru")) {
        (Some(inner), _) if MaskState::of(b, mask) == MaskState::AllTrue => b.move_op(inner, Position::Before(op)),
        (None, []) => {}
        (None, &[passthru]) if *b.types(&results) == [b.ty(passthru)] && bool_like(b.ty(passthru)) == b.ty(mask) => {
            results[0] = arith::select(b, mask, results[0], passthru);
        }
        _ => return None,
    }
    b.replace(op, &results)
}

/// A load or a store with a mask that is all false does nothing; with one that is all true it needs none.
pub(super) fn known_mask(b: &mut Builder, op: Op) -> Option<()> {
    require!(masking(b, op).is_none());
    let (operands, is_read) = (Few::from(b.operands(op)), b.def(op).has(Traits::READS));
    let &[ref place @ .., mask, vector] = &operands[..] else { return None };
    let (base, is_scattered) = (b.ty(place[0]), b.is(op, &GATHER) || b.is(op, &SCATTER));
    match MaskState::of(b, mask) {
        MaskState::AllFalse if is_read => b.replace(op, &[vector]),
        MaskState::AllFalse => b.replace(op, &place[..b.results(op).len()]),
        MaskState::AllTrue if !is_scattered && layout::has_dense_rows(base) && rank(base) >= rank(b.ty(vector)) => {
            match is_read {
                true => b.replace_with(op, &LOAD, place, &[]),
                false => b.replace_with(op, &STORE, &[&[vector], place].concat(), &[]),
            }
        }
        _ => None,
    }
}

/// A gather or a scatter at the indices from zero up is a masked load or store.
pub(super) fn consecutive_indices(b: &mut Builder, op: Op) -> Option<()> {
    let (mut operands, indices) = (Few::from(b.operands(op)), b.group(op, "indices")[0]);
    let counts_up =
        |dense: &Dense| dense.iter().zip(0..).all(|(index, wanted)| index.to_bits().to_i64() == Some(wanted));
    require!(b.ty(operands[0]).is_memref() && rank(b.ty(indices)) == 1 && masking(b, op).is_none());
    require!(b.defined_by(indices, &STEP).is_some() || dense(b, indices).is_some_and(counts_up));
    operands.remove(operands.len() - 3);
    b.replace_with(op, if b.is(op, &GATHER) { &MASKED_LOAD } else { &MASKED_STORE }, &operands, &[])
}
