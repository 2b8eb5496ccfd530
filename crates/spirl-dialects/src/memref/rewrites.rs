//! The canonicalizations of allocations, their scopes, and copies.

use spirl_ir::prelude::*;

use super::*;

/// Replaces `op` with `value`, through a `memref.cast` to the type that its users expect.
pub(super) fn replace_cast(b: &mut Builder, op: Op, value: Value) -> Option<()> {
    if b.ty(value) == b.result_type(op) { b.replace(op, &[value]) } else { b.replace_with(op, &CAST, &[value], &[]) }
}

/// Moves the constant sizes of an allocation or a `memref.view` into its type.
pub(super) fn constant_sizes(b: &mut Builder, op: Op) -> Option<()> {
    let (ty, group) = (b.result_type(op), if b.is(op, &VIEW) { "sizes" } else { "dynamicSizes" });
    let mut sizes = mixed::merge(ty.dims(), b.group(op, group));
    sizes.iter_mut().for_each(|size| *size = size.folded_if(b, |size| size >= 0));
    let shape = mixed::sizes(&sizes);
    require!(*shape != *ty.dims());
    let new = b.clone_op(None, op, &mut CloneMap::default());
    b.set_discardable_attrs(new, []);
    b.set_group(new, group, &mixed::split(&sizes).0);
    let result = b.result(new, 0);
    b.set_type(result, layout::resized(ty, &shape));
    b.place(new);
    replace_cast(b, op, result)
}

/// Erases a buffer that nothing reads, and what writes or frees it.
pub(super) fn unread_allocation(b: &mut Builder, op: Op) -> Option<()> {
    let buffer = b.result(op, 0);
    require!(b.users(buffer).all(|user| b.is(user, &DEALLOC) || b.is(user, &STORE) && b.operand(user, 0) != buffer));
    for user in b.users(buffer).collect::<Vec<_>>() {
        // Without its `memref.realloc`, the old buffer is the one to free.
        if b.is(op, &REALLOC) && b.is(user, &DEALLOC) {
            b.set_operand(user, 0, b.operand(op, 0))
        } else {
            b.erase(user)
        }
    }
    b.erase(op);
    Some(())
}

/// Erases a copy onto itself, or of no elements.
pub(super) fn idle_copy(b: &mut Builder, op: Op) -> Option<()> {
    let (source, target) = (b.operand(op, 0), b.operand(op, 1));
    require!(source == target || b.ty(source).dims().contains(&0) || b.ty(target).dims().contains(&0));
    b.replace(op, &[])
}

/// Whether `op` may leave a stack allocation to the scope around it.
fn may_allocate(op: OpRef) -> bool {
    op.is(&ALLOCA)
        || op.own_effects() == Effects::UNKNOWN
        || !op.def().has(Traits::ALLOCATION_SCOPE) && op.children().any(may_allocate)
}

/// Whether only the terminator of its region runs after `op`.
fn is_last(op: OpRef) -> bool {
    let has_one_block = op
        .ir
        .block_of(op.id)
        .and_then(|block| op.ir.region_of(block))
        .is_some_and(|region| !op.ir.has_many_blocks(region));
    has_one_block
        && op.ir.next(op.id).is_some_and(|next| op.ir.next(next).is_none() && op.ir.def(next).has(Traits::TERMINATOR))
}

fn is_in_scope(op: OpRef) -> bool {
    op.parent().is_some_and(|parent| parent.def().has(Traits::ALLOCATION_SCOPE))
}

/// Dissolves a scope that allocates nothing, or that ends when the scope around it does.
pub(super) fn inline_scope(b: &mut Builder, op: Op) -> Option<()> {
    let scope = b.view(op);
    require!(is_in_scope(scope) && is_last(scope) || !scope.children().any(may_allocate));
    crate::scf::replace_with_region(b, op, 0, &[])
}

/// Moves allocations from a scope to the one around it, if that ends as soon as the ops between them do.
pub(super) fn hoist_allocations(b: &mut Builder, op: Op) -> Option<()> {
    let outermost =
        b.ancestors(op).take_while(|&holder| is_last(b.view(holder))).find(|&holder| is_in_scope(b.view(holder)))?;
    require!(outermost != op);
    let is_invariant = |inner: &Op| {
        b.is(*inner, &ALLOCA) && !b.operands(*inner).iter().any(|&size| b.is_defined_inside(size, outermost))
    };
    let allocations: Vec<_> = b.walk_regions(b.regions(op)).filter(is_invariant).collect();
    allocations.iter().for_each(|&allocation| b.move_op(allocation, Position::Before(outermost)));
    (!allocations.is_empty()).then_some(())
}
