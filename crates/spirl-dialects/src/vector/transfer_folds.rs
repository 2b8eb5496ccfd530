//! The folds and canonicalizations of `vector.transfer_read` and `vector.transfer_write`.

use spirl_ir::prelude::*;
use spirl_pass::greedy::LOOKBACK;

use super::shape::{self, Dim};
use super::*;
use crate::memref::folds::skip_casts;
use crate::tensor;

/// The parts of `op` if it works on a tensor and is not in a `vector.mask`.
fn on_tensor(b: &Builder, op: Op) -> Option<Transfer> {
    Some(Transfer::of(b.view(op))).filter(|transfer| b.ty(transfer.base).is_tensor() && masking(b, op).is_none())
}

/// The transfer of kind `def` that gives `value`, on a tensor.
fn producer(b: &Builder, value: Value, def: &OpDef) -> Option<(Op, Transfer)> {
    let op = b.defined_by(value, def)?;
    Some((op, on_tensor(b, op)?))
}

/// Whether two transfers pair the same elements of the vector and the base.
fn coincide(ir: &Body, a: &Transfer, b: &Transfer) -> bool {
    (&a.indices, &a.along, a.mask, ir.ty(a.vector)) == (&b.indices, &b.along, b.mask, ir.ty(b.vector))
}

/// How far a transfer reaches along a dimension of its base.
fn extent(ir: &Body, transfer: &Transfer, dimension: usize) -> Dim {
    let own = transfer.along.iter().position(|&along| along == Some(dimension));
    own.map_or(Dim::UNIT, |own| shape::of(ir.ty(transfer.vector))[own])
}

/// Whether two transfers of one vector type are known to touch no common element.
fn are_disjoint(ir: &Body, a: &Transfer, b: &Transfer) -> bool {
    let ends_before = |first: &Transfer, second: &Transfer, dimension: usize| {
        let ([start, next], reach) = (
            [first, second].map(|transfer| ir.constant_i64(transfer.indices[dimension])),
            extent(ir, first, dimension),
        );
        start.zip(next).is_some_and(|(start, next)| !reach.scalable && start.saturating_add(reach.size) <= next)
    };
    ir.ty(a.vector) == ir.ty(b.vector)
        && (0..a.indices.len()).any(|dimension| ends_before(a, b, dimension) || ends_before(b, a, dimension))
}

/// Marks the dimensions that are known to stay in bounds, and drops a mask that is all true or a needless cast.
fn simplify(b: &mut Builder, op: Op) -> Option<Folded> {
    let transfer = Transfer::of(b.view(op));
    let fits = |dimension: usize| {
        let (size, reach) = (b.ty(transfer.base).dims()[dimension], extent(b, &transfer, dimension));
        let start = b.constant_i64(transfer.indices[dimension]).filter(|&start| start >= 0);
        !reach.scalable && start.is_some_and(|start| start.saturating_add(reach.size) <= size)
    };
    let dimensions = || transfer.along.iter().zip(&transfer.in_bounds);
    let all_fit = dimensions().all(|(along, &promised)| promised || along.is_none_or(fits));
    let in_bounds: Few<_> = dimensions().map(|(along, &promised)| promised || along.map_or(all_fit, fits)).collect();
    if in_bounds != transfer.in_bounds {
        b.set_attr(op, "in_bounds", Attr::array(in_bounds.into_iter().map(Attr::bool)));
        return Folded::in_place();
    }
    if transfer.mask.is_some_and(|mask| MaskState::of(b, mask) == MaskState::AllTrue) {
        b.set_group(op, "mask", &[]);
        return Folded::in_place();
    }
    skip_casts(b, op)
}

pub(super) fn read(b: &mut Builder, op: Op) -> Option<Folded> {
    let written = |b: &Builder| {
        let read = on_tensor(b, op).filter(|read| read.mask.is_none())?;
        let writes = std::iter::successors(producer(b, read.base, &TRANSFER_WRITE), |(_, later)| {
            producer(b, later.base, &TRANSFER_WRITE)
        });
        let (_, write) = writes.take(LOOKBACK).find(|(_, write)| !are_disjoint(b, write, &read))?;
        (coincide(b, &write, &read) && !write.may_overrun()).then_some(write.vector)
    };
    if let Some(folded) = written(b).and_then(Folded::to).or_else(|| simplify(b, op)) {
        return Some(folded);
    }
    b.set_operand(op, 0, tensor::before_cast(b, b.operand(op, 0))?);
    Folded::in_place()
}

pub(super) fn write(b: &mut Builder, op: Op) -> Option<Folded> {
    let original = |b: &Builder| {
        let write = on_tensor(b, op).filter(|write| write.mask.is_none())?;
        let (_, read) = producer(b, write.vector, &TRANSFER_READ).filter(|(_, read)| read.mask.is_none())?;
        let is_whole = |transfer: &Transfer| {
            let starts_at_zero = transfer.indices.iter().all(|&index| b.constant_i64(index) == Some(0));
            starts_at_zero
                && transfer.is_minor_identity()
                && !transfer.may_overrun()
                && b.ty(transfer.vector).dims() == b.ty(transfer.base).dims()
        };
        let is_copy = b.ty(read.base) == b.ty(write.base) && is_whole(&read) && is_whole(&write);
        (is_copy || read.base == write.base && coincide(b, &read, &write)).then_some(read.base)
    };
    original(b).and_then(Folded::to).or_else(|| simplify(b, op))
}

/// Reading just what was written to a tensor is broadcasting and transposing that.
pub(super) fn read_after_write(b: &mut Builder, op: Op) -> Option<()> {
    let read = on_tensor(b, op)?;
    let (_, write) = producer(b, read.base, &TRANSFER_WRITE)?;
    require!([&read, &write].iter().all(|transfer| transfer.mask.is_none() && !transfer.may_overrun()));
    require!(read.indices == write.indices && !read.along.is_empty() && !b.ty(read.base).element().is_vector());
    let matches = |dimension| extent(b, &read, dimension) == extent(b, &write, dimension);
    require!((0..read.indices.len()).all(matches) && write.along.iter().all(|along| read.along.contains(along)));
    let (leading, mut repeats) = (read.along.len() - write.along.len(), 0..);
    let source = |along: &Option<usize>| {
        write.along.iter().position(|own| own == along).map(|own| leading + own).or_else(|| repeats.next())
    };
    let order: Few<_> = read.along.iter().filter_map(source).map(|dimension| dimension as i64).collect();
    let (ty, mut dims) = (b.result_type(op), shape::of(b.result_type(op)));
    order.iter().zip(shape::of(ty)).for_each(|(&dimension, dim)| dims[dimension as usize] = dim);
    let repeated = b.value(&BROADCAST, &[write.vector], shape::vector(dims, ty.element()));
    let result = transpose(b, repeated, &order);
    b.replace(op, &[result])
}

/// Skips a write to a tensor that a later one covers.
pub(super) fn write_after_write(b: &mut Builder, op: Op) -> Option<()> {
    let last = on_tensor(b, op)?;
    let (mut user, mut base) = (op, last.base);
    for _ in 0..LOOKBACK {
        let (earlier, write) = producer(b, base, &TRANSFER_WRITE)?;
        if coincide(b, &write, &last) {
            b.set_operand(user, 1, write.base);
            return Some(());
        }
        require!(are_disjoint(b, &write, &last) && b.has_one_use(base));
        (user, base) = (earlier, write.base);
    }
    None
}
