//! What keeps control flow structured when a call is inlined.

use spirl_ir::prelude::*;
use spirl_pass::Inlinable;

use super::constructs::marked_continue_target;
use super::regular::is_exit;
use crate::by_value::is_copied;
use crate::*;

pub static INLINABLE: Inlinable =
    Inlinable { returns: &[&RETURN, &RETURN_VALUE], branch: &BRANCH, prepare: Some(prepare) };

/// Whether a phi in the module of `op` can have the type `ty`.
fn can_merge(op: OpRef, ty: Type) -> bool {
    let addressing = op.enclosing(&MODULE).and_then(|module| AddressingModel::of(module.attr("addressing_model")));
    match types::storage_of(ty) {
        Some(storage) => {
            storage == StorageClass::PhysicalStorageBuffer
                || matches!(addressing, Some(AddressingModel::Physical32 | AddressingModel::Physical64))
        }
        None => ty.as_image().is_none() && !ty.is::<OtherType>(),
    }
}

fn prepare(b: &mut Builder, call: Op, callee: OpRef) -> Option<()> {
    let (body, block) = (callee.ir.inner(callee.id)?, b.block_of(call)?);
    let is_in_loop = b.ancestors(call).any(|op| b.is(op, &LOOP));
    let is_movable = |op| match Instruction::of(body.def(op)) {
        _ if body.is(op, &RETURN) || body.is(op, &RETURN_VALUE) => true,
        // The way from a continue target has to lead back to the header.
        _ if body.is(op, &UNREACHABLE) => {
            !is_in_loop && body.previous_block(body.block_of(op).unwrap_or(block)).is_some()
        }
        // Debug information describes the function that it is in.
        Some(it) if it.is(grammar::opcode::ExtInst) => {
            let set = body.slots(op)[0].and_then(|literals| literals.as_array()?.first()?.as_str());
            !set.is_some_and(|set| set.contains("DebugInfo"))
        }
        it => !it.is_some_and(|it| it.table.is_core() && is_exit(it.row.number)),
    };
    let control = FunctionControl::of(callee.attr("function_control"))?;
    require!(!control.has(FunctionControl::DontInline) && body.walk().all(is_movable));
    require!(!(0..b.operands(call).len()).any(|index| is_copied(callee, index)));
    // The result of several blocks comes back through a phi, which cannot be of an image or of a logical pointer.
    let has_many_blocks = body.has_many_blocks(body.roots()[0]);
    require!(!has_many_blocks || b.results(call).all(|result| can_merge(b.view(call), b.ty(result))));
    let Some(construct) = b.parent(call).filter(|&op| b.def(op).has(Traits::KEEPS_BLOCKS)) else { return Some(()) };
    let region = b.regions(construct)[0];
    if b.is(construct, &SELECTION) {
        // The header has to stay the block with the branch.
        return (!has_many_blocks || b.entry(region) != Some(block)).then_some(());
    }
    let merge = b.last_block(region)?;
    // Only the header of a loop can choose between two of its blocks without a selection.
    let chooses = b.blocks(region).nth(1) == Some(block)
        && matches!(b.block_successors(block), [x, y] if *x != merge && *y != merge);
    require!(!chooses || !has_many_blocks && body.walk().all(|op| body.regions(op).is_empty()));
    if has_many_blocks && b.previous_block(merge) == Some(block) && marked_continue_target(b, region).is_none() {
        let start = b.start(block);
        b.detour(start, |b| b.op(&CONTINUE_TARGET, &[], &[]));
    }
    Some(())
}
