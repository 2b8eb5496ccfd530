//! The folds of `memref`.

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
