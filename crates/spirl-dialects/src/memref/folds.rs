//! The folds of `memref`.

use spirl_ir::affine::{AffineExpr, AffineMap};
use spirl_ir::prelude::*;

use super::*;

/// Makes each operand from `first` on that is a cast which `accept` takes the source of that cast.
#[inline]
fn skip_casts_if(b: &mut Builder, op: Op, first: usize, accept: impl Fn(Type, Type) -> bool) -> Option<Folded> {
    let mut changed = false;
    for index in first..b.operands(op).len() {
        let operand = b.operand(op, index);
        let source = b.defined_by(operand, &CAST).map(|cast| b.operand(cast, 0));
        if let Some(source) = source.filter(|&source| accept(b.ty(source), b.ty(operand))) {
            b.set_operand(op, index, source);
            changed = true;
        }
    }
    changed.then(Folded::default)
}

/// An op that works on any ranked memref needs no cast of one.
pub(crate) fn skip_casts(b: &mut Builder, op: Op) -> Option<Folded> {
    skip_casts_if(b, op, 0, |from, _| from.shape().is_some())
}

/// As [`skip_casts`], but for the first operand, which is a value to store.
pub(crate) fn skip_casts_after_first(b: &mut Builder, op: Op) -> Option<Folded> {
    skip_casts_if(b, op, 1, |from, _| from.shape().is_some())
}

/// The dimension that a `dim` op asks for, if that is known and its source has it.
pub(crate) fn asked_dimension(op: OpRef) -> Option<usize> {
    let dimension = usize::try_from(op.ir.constant_i64(op.operand(1))?).ok()?;
    (dimension < op.operand_type(0).dims().len()).then_some(dimension)
}

pub(crate) fn has_dimension(op: OpRef) -> bool {
    asked_dimension(op).is_some()
}

pub(crate) fn rank(b: &mut Builder, op: Op) -> Option<Folded> {
    Folded::to(Attr::index(b.ty(b.operand(op, 0)).shape()?.len() as i64))
}

/// As [`skip_casts`], for an op that needs neighbours along the last dimension to be neighbours in memory.
pub(crate) fn skip_casts_of_dense_rows(b: &mut Builder, op: Op) -> Option<Folded> {
    skip_casts_if(b, op, 0, |from, to| {
        from.shape().is_some() && (layout::has_dense_rows(from) || !layout::has_dense_rows(to))
    })
}

pub(super) fn copy(b: &mut Builder, op: Op) -> Option<Folded> {
    skip_casts_if(b, op, 0, layout::only_forgets)
}

pub(super) fn cast(b: &mut Builder, op: Op) -> Option<Folded> {
    let result = b.result_type(op);
    skip_casts_if(b, op, 0, |from, _| from.shape().is_some() && layout::can_cast(from, result))
}

/// The first operand of the op of kind `def` that defines the first operand of `op`.
pub(crate) fn through(ir: &Body, op: Op, def: &OpDef) -> Option<Value> {
    Some(ir.operand(ir.defined_by(ir.operand(op, 0), def)?, 0))
}

/// Folds `op` by giving it another first operand.
pub(crate) fn with_source(b: &mut Builder, op: Op, source: Value) -> Option<Folded> {
    b.set_operand(op, 0, source);
    Folded::in_place()
}

/// Folds `op` to its first operand, if that has the type of its result.
pub(crate) fn unchanged(b: &mut Builder, op: Op) -> Option<Folded> {
    require!(b.ty(b.operand(op, 0)) == b.result_type(op));
    Folded::to(b.operand(op, 0))
}

pub(super) fn memory_space_cast(b: &mut Builder, op: Op) -> Option<Folded> {
    with_source(b, op, through(b, op, &MEMORY_SPACE_CAST)?)
}

pub(super) fn assume_alignment(b: &mut Builder, op: Op) -> Option<Folded> {
    let inner = b.defined_by(b.operand(op, 0), &ASSUME_ALIGNMENT)?;
    require!(b.attr(inner, "alignment") == b.attr(op, "alignment"));
    Folded::to(b.operand(op, 0))
}

/// The size that a `memref.dim` asks for, if its type or the op that made the memref gives it.
pub(crate) fn asked_size(op: OpRef) -> Option<Mixed> {
    let (dimension, shape) = (asked_dimension(op)?, op.operand_type(0).dims());
    if shape[dimension] != DYNAMIC {
        return Some(Mixed::Static(shape[dimension]));
    }
    let maker = op.defining(op.operand(0))?;
    let sizes = match maker.def() {
        def if *def == ALLOC || *def == ALLOCA => mixed::merge(shape, maker.group("dynamicSizes")),
        def if *def == VIEW => mixed::merge(shape, maker.group("sizes")),
        def if *def == SUBVIEW => layout::kept(&Slice::of(maker).sizes, &layout::dropped_by(maker)?),
        _ => return None,
    };
    Some(sizes[dimension])
}

pub(super) fn dim(b: &mut Builder, op: Op) -> Option<Folded> {
    asked_dimension(b.view(op))?;
    asked_size(b.view(op)).and_then(Folded::to).or_else(|| skip_casts(b, op))
}

/// Whether every item of `list` is known to be `value`.
pub(super) fn are_all(ir: &Body, list: &[Mixed], value: i64) -> bool {
    list.iter().all(|index| index.known(ir) == Some(value))
}

/// Whether the type says all there is to know of the sizes, strides and offset.
fn is_static(ty: Type) -> bool {
    let is_known = |layout: spirl_ir::Strided| layout.offset != DYNAMIC && !layout.strides.contains(&DYNAMIC);
    !ty.dims().contains(&DYNAMIC) && layout::strided(ty).is_some_and(is_known)
}

pub(super) fn subview(b: &mut Builder, op: Op) -> Option<Folded> {
    let takes_all = || {
        let (inner, outer) = (Slice::of(b.view(b.defined_by(b.operand(op, 0), &SUBVIEW)?)), Slice::of(b.view(op)));
        Some(are_all(b, &outer.offsets, 0) && are_all(b, &outer.strides, 1) && outer.sizes == inner.sizes)
    };
    require!(is_static(b.result_type(op)) || takes_all()?);
    unchanged(b, op)
}

pub(super) fn reinterpret_cast(b: &mut Builder, op: Op) -> Option<Folded> {
    let starts_with_source = |view: OpRef| view.is(&SUBVIEW) && are_all(view.ir, &Slice::of(view).offsets, 0);
    let view = b.view(op).defining(b.operand(op, 0));
    match view.filter(|&view| view.is(&REINTERPRET_CAST) || view.is(&CAST) || starts_with_source(view)) {
        Some(view) => with_source(b, op, view.operand(0)),
        None if is_static(b.result_type(op)) && b.view(op).array_attr("static_offsets") == [0] => unchanged(b, op),
        None => None,
    }
}

pub(super) fn transpose(b: &mut Builder, op: Op) -> Option<Folded> {
    let outer = permutation(b.view(op));
    if outer.is_sorted() && b.ty(b.operand(op, 0)) == b.result_type(op) {
        return unchanged(b, op);
    }
    let first = b.defined_by(b.operand(op, 0), &TRANSPOSE)?;
    let inner = permutation(b.view(first));
    let results = outer.iter().map(|&dimension| AffineExpr::dim(inner[dimension] as u32));
    b.set_attr(op, "permutation", Attr::affine_map(AffineMap::new(outer.len() as u32, 0, results)));
    with_source(b, op, b.operand(first, 0))
}

pub(super) fn view(b: &mut Builder, op: Op) -> Option<Folded> {
    let is_whole = is_static(b.result_type(op)) && b.constant_i64(b.operand(op, 1)) == Some(0);
    is_whole
        .then(|| unchanged(b, op))
        .flatten()
        .or_else(|| skip_casts_if(b, op, 0, |from, _| from.shape().is_some() && layout::is_identity(from)))
}

/// A reshape that changes nothing, or undoes the one before it.
pub(super) fn reshape(b: &mut Builder, op: Op) -> Option<Folded> {
    if let Some(folded) = unchanged(b, op) {
        return Some(folded);
    }
    let collapses = b.is(op, &COLLAPSE_SHAPE);
    let inner = b.defined_by(b.operand(op, 0), if collapses { &EXPAND_SHAPE } else { &COLLAPSE_SHAPE })?;
    let (source, shape, own) = (b.operand(inner, 0), b.result_type(op).dims(), groups(b.view(op)));
    require!(b.ty(source) == b.result_type(op));
    // One unknown size follows from the number of elements; two could have been split another way.
    let is_determined = |group: &Few<usize>| group.iter().filter(|&&dimension| shape[dimension] == DYNAMIC).count() < 2;
    require!(
        mixed::dynamic_count(shape) < 2 || own == groups(b.view(inner)) && (collapses || own.iter().all(is_determined))
    );
    Folded::to(source)
}
