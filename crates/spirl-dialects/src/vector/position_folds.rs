//! The folds of `vector.extract` and `vector.insert`.

use spirl_ir::prelude::*;
use spirl_pass::greedy::LOOKBACK;

use super::folds::{dense, permutation, repeated, uniform};
use super::shape::{self, rank};
use super::slices::{Area, overwritten};
use super::*;
use crate::memref::folds::unchanged;

/// Gives `op` these leading operands and this position.
fn reposition(b: &mut Builder, op: Op, operands: &[Value], position: &[Mixed]) -> Option<Folded> {
    let (values, constants) = mixed::split(position);
    b.set_operands(op, &[operands, &values].concat());
    b.set_attr(op, "static_position", constants);
    Folded::in_place()
}

/// Moves constant indices into the position of `op`, which selects from the last of its `leading` operands.
fn constant_indices(b: &mut Builder, op: Op, leading: usize) -> Option<Folded> {
    if b.view(op).array_attr("static_position").contains(&POISON_INDEX) {
        return Folded::to(Attr::poison());
    }
    require!(b.operands(op).len() > leading);
    let (operands, position) = (Few::from(&b.operands(op)[..leading]), position(b.view(op)));
    let indices = position.iter().zip(b.ty(operands[leading - 1]).dims());
    let known: Few<_> =
        indices.map(|(index, &size)| index.folded_if(b, |index| (POISON_INDEX..size).contains(&index))).collect();
    require!(known != position);
    reposition(b, op, &operands, &known)
}

pub(super) fn extract(b: &mut Builder, op: Op) -> Option<Folded> {
    if let Some(folded) = b.view(op).array_attr("static_position").is_empty().then(|| unchanged(b, op)).flatten() {
        return Some(folded);
    }
    if let Some(folded) =
        constant_indices(b, op, 1).or_else(|| uniform(b, op)).or_else(|| extract_from_broadcast(b, op))
    {
        return Some(folded);
    }
    let (position, source, ty) = (static_position(b, op)?, b.operand(op, 0), b.result_type(op));
    let first = shape::linear(b.ty(source).dims(), position) as usize;
    if let Some(dense) = dense(b, source) {
        let elements = (first..first + shape::count(ty)).map(|number| dense.get(number));
        return Folded::to(if ty.is_vector() { Attr::dense(ty, elements) } else { Attr::splat(ty, dense.get(first)) });
    }
    if let Some(whole) = b.defined_by(source, &FROM_ELEMENTS).filter(|_| !ty.is_vector()) {
        return Folded::to(b.operand(whole, first));
    }
    let (origin, position) = origin(b, source, position)?;
    match b.ty(origin) {
        found if found == ty && position.is_empty() => Folded::to(origin),
        found if found.is_vector() => reposition(b, op, &[origin], &constants(&position)),
        _ => None,
    }
}

fn extract_from_broadcast(b: &mut Builder, op: Op) -> Option<Folded> {
    let (source, ty) = (repeated(b, b.operand(op, 0))?, b.result_type(op));
    if b.ty(source) == ty {
        return Folded::to(source);
    }
    let (dims, position) = (shape::of(b.ty(source)), position(b.view(op)));
    let outer = dims.strip_suffix(&shape::of(ty)[..])?;
    require!(position.len() + rank(ty) == rank(b.ty(b.operand(op, 0))));
    let indices = outer.iter().zip(&position[position.len() - outer.len()..]);
    let position: Few<_> =
        indices.map(|(&dim, &index)| if dim == shape::Dim::UNIT { Mixed::Static(0) } else { index }).collect();
    reposition(b, op, &[source], &position)
}

/// An earlier value, and the position in it, that holds what is at `position` in `vector`.
fn origin(ir: &Body, vector: Value, position: &[i64]) -> Option<(Value, Few<i64>)> {
    let (op, ty) = (ir.defining_op(vector)?, ir.ty(vector));
    let (def, source) = (ir.def(op), *ir.operands(op).first()?);
    let (from, kept) = (ir.ty(source), rank(ty) - position.len());
    match def {
        _ if *def == INSERT || *def == TRANSPOSE => before_insertions(ir, vector, position),
        _ if *def == EXTRACT => {
            let outer = static_position(ir, op).filter(|outer| outer.len() + rank(ty) == rank(from))?;
            Some((source, [outer, position].concat().into()))
        }
        _ if *def == SHUFFLE && rank(from) == 1 && kept == 0 => {
            let (index, rows) = (ir.attr(op, "mask")?.as_dense_array()?[position[0] as usize], from.dims()[0]);
            Some(if index < rows { (source, [index].into()) } else { (ir.operand(op, 1), [index - rows].into()) })
        }
        _ if *def == SHAPE_CAST => {
            let dims = shape::of(from);
            let outer = dims
                .strip_suffix(&shape::of(ty)[position.len()..])
                .filter(|outer| outer.iter().all(|dim| !dim.scalable))?;
            let number = shape::linear(&ty.dims()[..position.len()], position);
            Some((source, shape::delinear(&from.dims()[..outer.len()], number)))
        }
        _ if *def == EXTRACT_STRIDED_SLICE => {
            require!(from.dims().ends_with(&ty.dims()[position.len()..]));
            Some((source, position.iter().zip(Area::of(ir, op).start).map(|(index, offset)| index + offset).collect()))
        }
        _ if *def == INSERT_STRIDED_SLICE => {
            let (part, offsets) = Area::at(ty, position).inserted_part(ir, vector)?;
            Some((part, offsets[..offsets.len().checked_sub(kept)?].into()))
        }
        _ => None,
    }
}

/// As [`origin`], past insertions elsewhere and transpositions that cancel.
fn before_insertions(ir: &Body, vector: Value, position: &[i64]) -> Option<(Value, Few<i64>)> {
    // For each dimension, the index wanted; or for one that is wanted whole, a negative number that grows inward.
    let whole = position.len() as i64 - rank(ir.ty(vector)) as i64..0;
    let (mut wanted, mut current): (Few<_>, _) = (position.iter().copied().chain(whole.clone()).collect(), vector);
    for steps in 0.. {
        require!(steps < LOOKBACK);
        if let Some(transpose) = ir.defined_by(current, &TRANSPOSE) {
            let after = wanted.clone();
            permutation(ir, transpose).iter().zip(after).for_each(|(&from, index)| wanted[from as usize] = index);
            current = ir.operand(transpose, 0);
            continue;
        }
        let Some(insert) = ir.defined_by(current, &INSERT) else { break };
        let written = static_position(ir, insert)?;
        if wanted.starts_with(written) {
            (wanted, current) = (wanted[written.len()..].into(), ir.operand(insert, 0));
            break;
        }
        require!(written.iter().zip(&wanted).any(|(written, &wanted)| wanted >= 0 && wanted != *written));
        current = ir.operand(insert, 1);
    }
    let position = wanted.strip_suffix(&whole.collect::<Few<_>>()[..])?;
    Some((current, position.into()))
}

pub(super) fn insert(b: &mut Builder, op: Op) -> Option<Folded> {
    if let Some(folded) = unchanged(b, op).or_else(|| constant_indices(b, op, 2)) {
        return Some(folded);
    }
    let is_covered = |&earlier: &Op| {
        b.attr(earlier, "static_position") == b.attr(op, "static_position")
            && b.operands(earlier)[2..] == b.operands(op)[2..]
    };
    if let Some(earlier) = b.defined_by(b.operand(op, 1), &INSERT).filter(is_covered) {
        b.set_operand(op, 1, b.operand(earlier, 1));
        return Folded::in_place();
    }
    b.constant(b.operand(op, 1))?;
    Folded::to(overwritten(b, op, &Area::at(b.result_type(op), static_position(b, op)?), b.result(op, 0))?)
}
