//! The canonicalizations of the ops that build and rearrange vectors.

use spirl_ir::prelude::*;

use super::folds::{keeps_order, permutation, repeated, splatted};
use super::shape::{self, Dim, count, rank};
use super::*;
use crate::arith::IntPredicate;
use crate::memref::folds::through;

fn broadcast(b: &mut Builder, op: Op, source: Value) -> Option<()> {
    b.replace_with(op, &BROADCAST, &[source], &[])
}

fn shape_cast(b: &mut Builder, op: Op, source: Value) -> Option<()> {
    b.replace_with(op, &SHAPE_CAST, &[source], &[])
}

/// Whether a `vector.shape_cast` can go from `source` to the result of `op`.
fn has_as_many(ir: &Body, source: Value, op: Op) -> bool {
    let size = |ty: Type| ty.is_vector().then(|| (count(ty), shape::of(ty).iter().filter(|dim| dim.scalable).count()));
    size(ir.ty(source)).is_some_and(|own| size(ir.result_type(op)) == Some(own))
}

pub(super) fn extract_of_broadcast(b: &mut Builder, op: Op) -> Option<()> {
    broadcast(
        b,
        op,
        repeated(b, b.operand(op, 0)).filter(|&source| shape::can_broadcast(b.ty(source), b.result_type(op)))?,
    )
}

pub(super) fn extract_of_shape_cast(b: &mut Builder, op: Op) -> Option<()> {
    shape_cast(b, op, through(b, op, &SHAPE_CAST).filter(|&source| has_as_many(b, source, op))?)
}

pub(super) fn extract_of_elements(b: &mut Builder, op: Op) -> Option<()> {
    let (whole, ty) = (b.defined_by(b.operand(op, 0), &FROM_ELEMENTS)?, b.result_type(op));
    require!(ty.is_vector());
    let first = shape::linear(b.result_type(whole).dims(), static_position(b, op)?) as usize;
    b.replace_with(op, &FROM_ELEMENTS, &Few::from(&b.operands(whole)[first..][..count(ty)]), &[])
}

/// An insertion that covers everything, or of a broadcast scalar into a broadcast of the same, is a broadcast.
pub(super) fn insert_as_broadcast(b: &mut Builder, op: Op) -> Option<()> {
    let (part, dest) = (b.operand(op, 0), b.operand(op, 1));
    if has_as_many(b, part, op) {
        return broadcast(b, op, part);
    }
    broadcast(b, op, splatted(b, part).filter(|&scalar| splatted(b, dest) == Some(scalar))?)
}

/// A chain of insertions that covers every element is a `vector.from_elements`.
pub(super) fn complete_insertions(b: &mut Builder, op: Op) -> Option<()> {
    let (ty, result) = (b.result_type(op), b.result(op, 0));
    require!(!ty.is_scalable() && !b.users(result).any(|user| b.is(user, &INSERT) && b.operand(user, 1) == result));
    let chain: Vec<_> = std::iter::successors(Some(op), |&later| b.defined_by(b.operand(later, 1), &INSERT)).collect();
    require!(chain[1..].iter().all(|&earlier| b.has_one_use(b.result(earlier, 0))));
    let part =
        |&insert: &Op| Some((shape::linear(ty.dims(), static_position(b, insert)?) as usize, b.operand(insert, 0)));
    let mut parts = chain.iter().map(part).collect::<Option<Vec<_>>>()?;
    require!(parts.iter().map(|part| count(b.ty(part.1))).fold(0, usize::saturating_add) >= count(ty));
    let (mut is_set, mut missing) = (vec![false; count(ty)], count(ty));
    let oldest = parts.iter().position(|&(first, part)| {
        missing -= is_set[first..][..count(b.ty(part))]
            .iter_mut()
            .map(|is_set| usize::from(!std::mem::replace(is_set, true)))
            .sum::<usize>();
        missing == 0
    })?;
    parts.truncate(oldest + 1);
    let mut elements = vec![result; count(ty)];
    for (first, part) in parts.into_iter().rev() {
        let scalars = if b.ty(part).is_vector() { to_elements(b, part) } else { vec![part] };
        elements[first..][..scalars.len()].copy_from_slice(&scalars);
    }
    b.replace_with(op, &FROM_ELEMENTS, &elements, &[])
}

pub(super) fn equal_elements(b: &mut Builder, op: Op) -> Option<()> {
    let first = b.operand(op, 0);
    require!(b.operands(op).iter().all(|&element| element == first));
    broadcast(b, op, first)
}

/// The elements of one part of a vector, extracted in order, are that part in a new shape.
pub(super) fn consecutive_elements(b: &mut Builder, op: Op) -> Option<()> {
    let first = b.defined_by(b.operand(op, 0), &EXTRACT)?;
    let (source, start, total) = (b.operand(first, 0), static_position(b, first)?, b.operands(op).len() as i64);
    let shape = b.ty(source).dims();
    let depth = (0..shape.len()).rfind(|&depth| shape::product(&shape[depth..]) == total)?;
    require!(!b.ty(source).is_scalable() && start.iter().skip(depth).all(|&index| index == 0));
    let number = |&element: &Value| {
        let extract = b.defined_by(element, &EXTRACT).filter(|&extract| b.operand(extract, 0) == source)?;
        Some(shape::linear(shape, static_position(b, extract)?))
    };
    require!(
        b.operands(op)
            .iter()
            .zip(shape::linear(shape, start)..)
            .all(|(element, wanted)| number(element) == Some(wanted))
    );
    let part = extract(b, source, &start[..depth]);
    let part = b.folded(part);
    shape_cast(b, op, part)
}

pub(super) fn elements_of_broadcast(b: &mut Builder, op: Op) -> Option<()> {
    let source = through(b, op, &BROADCAST).filter(|&source| b.ty(source).is_vector())?;
    let (from, to, elements) = (b.ty(source).dims(), b.ty(b.operand(op, 0)).dims(), to_elements(b, source));
    let copies = shape::positions(to)
        .map(|position| elements[shape::linear(from, &shape::before_broadcast(from, &position)) as usize]);
    b.replace(op, &copies.collect::<Vec<_>>())
}

pub(super) fn broadcast_of_broadcast(b: &mut Builder, op: Op) -> Option<()> {
    broadcast(b, op, through(b, op, &BROADCAST)?)
}

pub(super) fn shape_cast_of_broadcast(b: &mut Builder, op: Op) -> Option<()> {
    let (source, middle, result) = (through(b, op, &BROADCAST)?, b.ty(b.operand(op, 0)), b.result_type(op));
    if has_as_many(b, source, op) {
        return shape_cast(b, op, source);
    }
    // Each element of the source must fill runs of the same length either way.
    let dims = shape::of(b.ty(source));
    let run = |ty: Type, inner: usize| {
        let dims = &shape::of(ty)[rank(ty) - inner..];
        (shape::product(&ty.dims()[rank(ty) - inner..]), dims.iter().filter(|dim| dim.scalable).count())
    };
    require!(shape::can_broadcast(b.ty(source), result));
    require!(
        dims.iter().rev().enumerate().all(|(inner, &dim)| dim == Dim::UNIT || run(middle, inner) == run(result, inner))
    );
    broadcast(b, op, source)
}

pub(super) fn transpose_of_shape_cast(b: &mut Builder, op: Op) -> Option<()> {
    shape_cast(b, op, through(b, op, &SHAPE_CAST).filter(|_| keeps_order(b, op))?)
}

pub(super) fn transpose_of_transpose(b: &mut Builder, op: Op) -> Option<()> {
    let inner = b.defined_by(b.operand(op, 0), &TRANSPOSE)?;
    let order: Few<_> = permutation(b, op).iter().map(|&dimension| permutation(b, inner)[dimension as usize]).collect();
    let both = transpose(b, b.operand(inner, 0), &order);
    b.replace(op, &[both])
}

pub(super) fn transpose_of_elements(b: &mut Builder, op: Op) -> Option<()> {
    let (whole, order) = (b.defined_by(b.operand(op, 0), &FROM_ELEMENTS)?, permutation(b, op));
    let elements = shape::transposed_numbers(b.result_type(whole).dims(), order).map(|number| b.operand(whole, number));
    b.replace_with(op, &FROM_ELEMENTS, &elements.collect::<Vec<_>>(), &[])
}

/// A transposition among dimensions that a broadcast repeats, past none that it does not, is that broadcast.
pub(super) fn transpose_of_broadcast(b: &mut Builder, op: Op) -> Option<()> {
    let (source, order) = (through(b, op, &BROADCAST)?, permutation(b, op));
    let stays = |dimension: usize| {
        order[dimension] == dimension as i64 && order[..dimension].iter().all(|&other| other < order[dimension])
    };
    require!(
        shape::of(b.ty(source))
            .iter()
            .rev()
            .zip((0..order.len()).rev())
            .all(|(&dim, dimension)| dim == Dim::UNIT || stays(dimension))
    );
    broadcast(b, op, source)
}

/// A shuffle of one broadcast scalar, or of one element from two vectors of no dimension, is a broadcast.
pub(super) fn shuffle_as_broadcast(b: &mut Builder, op: Op) -> Option<()> {
    let (first, second) = (b.operand(op, 0), b.operand(op, 1));
    match (splatted(b, first).filter(|&scalar| splatted(b, second) == Some(scalar)), b.view(op).array_attr("mask")) {
        (Some(scalar), _) => broadcast(b, op, scalar),
        (_, &[index]) if rank(b.ty(first)) == 0 => broadcast(b, op, if index == 0 { first } else { second }),
        _ => None,
    }
}

pub(super) fn shuffle_as_interleave(b: &mut Builder, op: Op) -> Option<()> {
    let (first, second) = (b.operand(op, 0), b.operand(op, 1));
    let length = count(b.ty(first)) as i64;
    require!(rank(b.result_type(op)) == 1 && b.ty(first) == b.ty(second));
    require!(b.view(op).array_attr("mask").iter().copied().eq((0..length).flat_map(|index| [index, length + index])));
    b.replace_with(op, &INTERLEAVE, &[first, second], &[])
}

/// Decides a comparison of a `vector.step` with a constant that all its elements are on one side of.
pub(super) fn step_comparison(b: &mut Builder, op: Op) -> Option<()> {
    use IntPredicate::*;
    let (step, last) = (b.result(op, 0), count(b.result_type(op)) as i64 - 1);
    require!(!b.result_type(op).is_scalable());
    let (compare, holds) =
        b.users(step).filter(|&user| b.is(user, &arith::CMPI) && b.operand(user, 0) == step).find_map(|user| {
            let (limit, predicate) =
                (b.constant_int(b.operand(user, 1))?.to_i64()?, IntPredicate::of_op(b.view(user))?);
            let is_decided = last < limit && !predicate.is_signed() || last == limit && matches!(predicate, Ule | Ugt);
            is_decided.then(|| (user, predicate.accepts(std::cmp::Ordering::Less)))
        })?;
    let value = Attr::splat(b.result_type(compare), holds);
    b.before(compare).replace_with(compare, &arith::CONSTANT, &[], &[("value", value)])
}
