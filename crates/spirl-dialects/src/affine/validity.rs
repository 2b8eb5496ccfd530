//! Which values may be the dimensions and the symbols of an affine map.
//!
//! A symbol keeps its value throughout the nearest function or launch; a dimension may also vary with its loops.

use spirl_ir::prelude::*;

use super::{APPLY, DELINEARIZE_INDEX, FOR, LINEARIZE_INDEX, PARALLEL};
use crate::memref;

/// Whether `value` is defined directly in a function or a launch, or outside the one that holds `user`.
fn is_top_level(ir: &Body, user: Op, value: Value) -> bool {
    let is_scope = |op: Op| ir.def(op).name == "gpu.launch";
    let owner = ir.defining_block(value).and_then(|block| ir.block_owner(block));
    owner.is_none_or(is_scope)
        || ir.ancestors(user).find(|&op| is_scope(op)).is_some_and(|scope| !ir.is_defined_inside(value, scope))
}

/// Whether `value` is a size of a memref or tensor that is defined at the top level.
fn is_top_level_size(user: OpRef, value: Value) -> bool {
    let dim = user.defining(value).filter(|op| op.is(&memref::DIM) || op.is(&crate::tensor::DIM));
    dim.is_some_and(|dim| is_top_level(user.ir, user.id, dim.operand(0)))
}

/// Whether `accept` holds for `value`, or for what it is computed from by the ops that `is_transparent` takes.
fn follows_from(
    user: OpRef,
    value: Value,
    accept: impl Fn(Value) -> bool,
    is_transparent: impl Fn(OpRef) -> bool,
) -> bool {
    let (mut pending, mut seen) = (Few::from(&[value]), HashSet::new());
    while let Some(value) = pending.pop() {
        if !user.ty(value).is_index() {
            return false;
        }
        if !accept(value) {
            let Some(op) = user.defining(value).filter(|&op| is_transparent(op)) else { return false };
            pending.extend(op.operands().iter().copied().filter(|&operand| seen.insert(operand)));
        }
    }
    true
}

/// Whether `user` may take `value` as a symbol.
pub(super) fn is_symbol(user: OpRef, value: Value) -> bool {
    let is_fixed = |value| is_top_level(user.ir, user.id, value) || is_top_level_size(user, value);
    let size = user.defining(value).filter(|op| op.is(&memref::DIM)).and_then(memref::folds::asked_size);
    size.is_some_and(|size| size.as_dynamic().is_none_or(|size| is_symbol(user, size)))
        || follows_from(user, value, is_fixed, |op| op.is_effect_free() && op.is_speculatable())
}

/// Whether `user` may take `value` as a dimension.
pub(super) fn is_dimension(user: OpRef, value: Value) -> bool {
    let is_counter = |value| {
        let owner = user.ir.argument_block(value).and_then(|block| user.ir.block_owner(block));
        owner.is_some_and(|owner| {
            user.ir.is(owner, &PARALLEL) || user.ir.is(owner, &FOR) && user.ir.position(value) == 0
        })
    };
    let is_affine = |op: OpRef| [&APPLY, &LINEARIZE_INDEX, &DELINEARIZE_INDEX].contains(&op.def());
    follows_from(
        user,
        value,
        |value| is_counter(value) || !user.defining(value).is_some_and(is_affine) && is_symbol(user, value),
        is_affine,
    )
}
