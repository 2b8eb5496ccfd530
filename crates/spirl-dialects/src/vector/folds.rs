//! The folds of the ops that build and rearrange vectors, and what all folds ask about a value.

use spirl_ir::prelude::*;

use super::shape::{self, Dim, rank};
use super::*;
use crate::memref::folds::{through, unchanged, with_source};
use crate::tensor::dense_of_operands;

/// The elements of `value`, if it is a constant vector of numbers.
pub(super) fn dense(ir: &Body, value: Value) -> Option<&'static Dense> {
    ir.constant(value)?.as_dense().filter(|dense| dense.ty().element().is_scalar())
}

pub(super) fn is_poison(ir: &Body, value: Value) -> bool {
    ir.constant(value).is_some_and(Attr::is_poison)
}

/// What `value` repeats, if it is a broadcast or a shape cast that adds leading dimensions.
pub(super) fn repeated(ir: &Body, value: Value) -> Option<Value> {
    let op = ir.defining_op(value).filter(|&op| ir.is(op, &BROADCAST) || ir.is(op, &SHAPE_CAST))?;
    let source = ir.operand(op, 0);
    (ir.is(op, &BROADCAST) || shape::of(ir.ty(value)).ends_with(&shape::of(ir.ty(source)))).then_some(source)
}

/// The scalar that `value` is a broadcast of.
pub(super) fn splatted(ir: &Body, value: Value) -> Option<Value> {
    repeated(ir, value).filter(|&source| !ir.ty(source).is_vector())
}

/// Folds an op that only copies elements of its first operand, if those are all one constant or poison.
pub(super) fn uniform(ir: &Body, op: Op) -> Option<Folded> {
    let source = ir.constant(ir.operand(op, 0))?;
    Folded::to(if source.is_poison() { source } else { Attr::splat(ir.result_type(op), source.as_splat()?) })
}

pub(super) fn permutation(ir: &Body, transpose: Op) -> &'static [i64] {
    ir.attr(transpose, "permutation").and_then(Attr::as_dense_array).unwrap_or_default()
}

/// Whether a transposition moves only dimensions of one element, and so leaves the elements in their order.
pub(super) fn keeps_order(ir: &Body, transpose: Op) -> bool {
    let dims = shape::of(ir.ty(ir.operand(transpose, 0)));
    permutation(ir, transpose).iter().filter(|&&dimension| dims[dimension as usize] != Dim::UNIT).is_sorted()
}

pub(super) fn broadcast(b: &mut Builder, op: Op) -> Option<Folded> {
    let past_shape_cast = |b: &mut Builder| {
        let source =
            through(b, op, &SHAPE_CAST).filter(|&source| shape::can_broadcast(b.ty(source), b.result_type(op)))?;
        let (from, to) = (b.ty(source).dims(), b.ty(b.operand(op, 0)).dims());
        require!(from.ends_with(to) || to.ends_with(from));
        with_source(b, op, source)
    };
    unchanged(b, op).or_else(|| past_shape_cast(b)).or_else(|| uniform(b, op))
}

pub(super) fn shape_cast(b: &mut Builder, op: Op) -> Option<Folded> {
    let (source, ty) = (b.operand(op, 0), b.result_type(op));
    if b.ty(source) == ty {
        return Folded::to(source);
    }
    if let Some(inner) = b
        .defining_op(source)
        .filter(|&inner| b.is(inner, &SHAPE_CAST) || b.is(inner, &TRANSPOSE) && keeps_order(b, inner))
    {
        return with_source(b, op, b.operand(inner, 0));
    }
    if let Some(original) = through(b, op, &BROADCAST).filter(|&original| b.ty(original) == ty) {
        return Folded::to(original);
    }
    uniform(b, op).or_else(|| Folded::to(Attr::new(AttrKind::Dense(dense(b, source)?.reshape(ty)))))
}

pub(super) fn transpose(b: &mut Builder, op: Op) -> Option<Folded> {
    uniform(b, op).or_else(|| keeps_order(b, op).then(|| unchanged(b, op))?)
}

pub(super) fn bitcast(b: &mut Builder, op: Op) -> Option<Folded> {
    if let Some(folded) = unchanged(b, op).or_else(|| with_source(b, op, through(b, op, &BITCAST)?)) {
        return Some(folded);
    }
    let (source, ty) = (dense(b, b.operand(op, 0)).filter(|dense| dense.is_splat())?, b.result_type(op));
    let (from, to) = (source.ty().element(), ty.element());
    require!(from.is_integer() && to.is_integer() || (from, to) == (Type::F16, Type::F32));
    let (narrow, wide) = (from.width()?, to.width()?);
    require!(narrow < wide && wide <= spirl_ir::MAX_CONSTANT_WIDTH && wide.checked_rem(narrow) == Some(0));
    let part = source.get(0).to_bits().resize(wide, false);
    let bits = (1..wide / narrow).fold(part.clone(), |bits, _| bits.shl(narrow).or(&part));
    Folded::to(Attr::splat(ty, Scalar::from_bits(to, bits)))
}

pub(super) fn shuffle(b: &mut Builder, op: Op) -> Option<Folded> {
    let (sources, mask, ty) =
        ([0, 1].map(|index| b.operand(op, index)), b.view(op).array_attr("mask"), b.result_type(op));
    let rows = *b.ty(sources[0]).dims().first()?;
    let is_whole = |&(source, start): &(Value, i64)| {
        b.ty(source) == ty && mask.iter().copied().eq(start..start + mask.len() as i64)
    };
    if let Some((source, _)) = sources.into_iter().zip([0, rows]).find(is_whole) {
        return Folded::to(source);
    }
    let constants = sources.map(|source| dense(b, source));
    require!((0..2).all(|index| constants[index].is_some() || is_poison(b, sources[index])));
    // Any number will do for a poison element.
    let Some(filler) = constants[0].or(constants[1]) else { return Folded::to(Attr::poison()) };
    require!(rank(ty) == 1);
    let element = |&index: &i64| {
        let (source, index) = if index < rows { (constants[0], index) } else { (constants[1], index - rows) };
        source.filter(|_| index >= 0).map_or(filler.get(0), |source| source.get(index as usize))
    };
    Folded::to(Attr::dense(ty, mask.iter().map(element)))
}

pub(super) fn from_elements(b: &mut Builder, op: Op) -> Option<Folded> {
    let parts = b
        .defined_by(b.operand(op, 0), &TO_ELEMENTS)
        .filter(|&parts| b.results(parts).eq(b.operands(op).iter().copied()));
    match parts.map(|parts| b.operand(parts, 0)).filter(|&whole| b.ty(whole) == b.result_type(op)) {
        Some(whole) => Folded::to(whole),
        None => Folded::to(dense_of_operands(b, op)?),
    }
}

pub(super) fn to_elements(b: &mut Builder, op: Op) -> Option<Folded> {
    let source = b.operand(op, 0);
    if let Some(whole) = b.defined_by(source, &FROM_ELEMENTS) {
        return Folded::to_all(b.operands(whole).iter().copied());
    }
    let scalar = splatted(b, source)?;
    Folded::to_all(b.results(op).map(|_| scalar))
}

pub(super) fn constant_mask(b: &mut Builder, op: Op) -> Option<Folded> {
    match MaskState::of(b, b.result(op, 0)) {
        MaskState::Unknown => None,
        state => Folded::to(Attr::splat(b.result_type(op), state == MaskState::AllTrue)),
    }
}
