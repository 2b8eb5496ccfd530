//! The folds and canonicalizations of the ops.

use spirl_ir::prelude::*;

use super::*;
use crate::{arith, memref};

/// A cluster of one lane has nothing to combine, and every invocation reaches the first block of a launch.
pub(super) fn fold_reduction(b: &mut Builder, op: Op) -> Option<Folded> {
    if b.view(op).int_attr("cluster_size") == Some(1) {
        return Folded::to(b.operand(op, 0));
    }
    let launch = b.parent(op).filter(|&parent| b.is(parent, &LAUNCH))?;
    require!(b.entry_of(launch, 0) == b.block_of(op) && b.attr(op, "uniform").is_none());
    b.set_attr(op, "uniform", Attr::unit());
    Folded::in_place()
}

pub(super) fn merge_barriers(b: &mut Builder, op: Op) -> Option<()> {
    require!(b.is(b.next(op)?, &BARRIER));
    b.replace(op, &[])
}

/// Along an axis of size 1, the id is 0.
pub(super) fn zero_only_ids(b: &mut Builder, op: Op) -> Option<()> {
    let body = b.entry_of(op, 0)?;
    let pairs = b.arguments(body).iter().zip(&launch_sizes(b.view(op))[..6]);
    let ids: Few<_> =
        pairs.filter(|&(&id, &size)| b.has_uses(id) && b.constant_i64(size) == Some(1)).map(|pair| *pair.0).collect();
    require!(!ids.is_empty());
    let zero = b.detour(b.start(body), |b| arith::index(b, 0));
    ids.into_iter().for_each(|id| b.replace_uses(id, zero));
    Some(())
}

/// The token of a wait for nothing need not be waited for.
pub(super) fn drop_ready_tokens(b: &mut Builder, op: Op) -> Option<()> {
    let is_pending = |&token: &Value| b.defined_by(token, &WAIT).is_none_or(|wait| !b.operands(wait).is_empty());
    let pending: Few<_> = b.operands(op).iter().copied().filter(is_pending).collect();
    require!(pending.len() < b.operands(op).len());
    b.set_operands(op, &pending);
    Some(())
}

/// Drops a wait for nothing, one whose token is unused, and one that only passes a token on.
pub(super) fn drop_idle_wait(b: &mut Builder, op: Op) -> Option<()> {
    match (b.operands(op), b.results(op).len()) {
        (&[token], 1) => b.replace(op, &[token]),
        (dependencies, tokens) if b.is_unused(op) && (tokens == 1 || dependencies.is_empty()) => {
            b.erase(op);
            Some(())
        }
        _ => None,
    }
}

/// A `memref.dim` of an allocation is the size that it was given.
pub(super) fn forward_allocated_sizes(b: &mut Builder, op: Op) -> Option<()> {
    let (sizes, shape) = (b.group(op, "dynamicSizes"), b.result_type(op).dims());
    require!(!sizes.is_empty());
    let size_asked = |dim: Op| {
        let axis = usize::try_from(b.constant_i64(b.operand(dim, 1))?)
            .ok()
            .filter(|&axis| shape.get(axis) == Some(&DYNAMIC))?;
        Some((dim, sizes[shape[..axis].iter().filter(|&&size| size == DYNAMIC).count()]))
    };
    let dims: Few<_> =
        b.users(b.result(op, 0)).filter(|&user| b.is(user, &memref::DIM)).filter_map(size_asked).collect();
    dims.into_iter().map(|(dim, size)| b.replace(dim, &[size])).fold(None, Option::or)
}

/// Drops a copy into fresh memory that is only freed afterwards.
pub(super) fn drop_unread_copy(b: &mut Builder, op: Op) -> Option<()> {
    let (target, dependencies) = (b.group(op, "dst")[0], Few::from(b.group(op, "asyncDependencies")));
    let only = |op, effects| b.view(op).own_effects() == effects;
    require!(only(b.defining_op(target)?, Effects { allocates: true, ..Effects::NONE }));
    require!(b.users(target).all(|user| user == op || only(user, Effects { frees: true, ..Effects::NONE })));
    require!(dependencies.len() == b.results(op).len());
    b.replace(op, &dependencies)
}
