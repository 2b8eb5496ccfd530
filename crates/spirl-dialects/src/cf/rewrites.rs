//! The canonicalizations of branches.

use spirl_ir::prelude::*;

use super::*;
use crate::{arith, ub};

pub(super) fn drop_true_assertion(b: &mut Builder, op: Op) -> Option<()> {
    require!(b.constant(b.operand(op, 0))?.as_bool()?);
    b.replace(op, &[])
}

fn replace_with_br(b: &mut Builder, op: Op, (block, arguments): Target) -> Option<()> {
    br(b, block, &arguments);
    b.replace(op, &[])
}

/// The one branch that leads to the block of `op`.
fn only_way_in(ir: &Body, op: Op) -> Option<Op> {
    if let [branch] = *ir.branches_to(ir.block_of(op)?) { Some(branch).filter(|&branch| branch != op) } else { None }
}

/// The op of a block that has just one, if it is of this kind.
fn only_op(ir: &Body, block: Block, def: &OpDef) -> Option<Op> {
    ir.first_op(block).filter(|&op| ir.is(op, def))
}

/// A block that only one `cf.br` leads to continues that branch's block.
pub(super) fn absorb_successor(b: &mut Builder, op: Op) -> Option<()> {
    let (here, next) = (b.block_of(op)?, b.successors(op)[0]);
    require!(next != here && b.branches_to(next).len() == 1);
    let arguments = Few::from_slice(b.operands(op));
    // In an unreachable cycle, a block may be given its own arguments.
    require!(arguments.iter().all(|&argument| b.defining_block(argument) != Some(next)));
    b.erase(op);
    b.inline_block(next, Position::End(here), &arguments);
    Some(())
}

/// Where successor `index` of `op` leads, if it is a block that only branches on.
fn forwarded(ir: &Body, op: Op, index: usize) -> Option<Target> {
    let block = ir.successors(op)[index];
    let onward = only_op(ir, block, &BR)?;
    require!(ir.arguments(block).iter().all(|&argument| ir.users(argument).all(|user| user == onward)));
    // Skipping the blocks of an empty endless loop would never end.
    let mut seen = HashSet::new();
    let mut chain = std::iter::successors(Some(onward), |&branch| only_op(ir, ir.successors(branch)[0], &BR));
    require!(chain.all(|branch| seen.insert(branch)));
    let given = ir.successor_operands(op, index);
    let passed = |&value| if ir.argument_block(value) == Some(block) { given[ir.position(value)] } else { value };
    Some((ir.successors(onward)[0], ir.operands(onward).iter().map(passed).collect()))
}

pub(super) fn skip_forwarding_blocks(b: &mut Builder, op: Op) -> Option<()> {
    let mut changed = None;
    for index in 0..b.successors(op).len() {
        let Some((block, arguments)) = forwarded(b, op, index) else { continue };
        b.set_successor(op, index, block);
        if arguments[..] != *b.successor_operands(op, index) {
            b.set_successor_operands(op, index, &arguments);
        }
        changed = Some(());
    }
    changed
}

pub(super) fn decide_constant_condition(b: &mut Builder, op: Op) -> Option<()> {
    let taken = usize::from(!b.constant(b.operand(op, 0))?.as_bool()?);
    replace_with_br(b, op, target(b, op, taken))
}

/// A choice between two ways to one block is a choice between their arguments.
pub(super) fn merge_equal_targets(b: &mut Builder, op: Op) -> Option<()> {
    require!(b.successors(op)[0] == b.successors(op)[1]);
    let ((block, if_true), (_, if_false)) = (target(b, op, 0), target(b, op, 1));
    require!(if_true == if_false || b.branches_to(block).len() == 2);
    let condition = b.operand(op, 0);
    let choose = |(x, y)| if x == y { x } else { arith::select(b, condition, x, y) };
    let arguments = if_true.into_iter().zip(if_false).map(choose).collect();
    replace_with_br(b, op, (block, arguments))
}

pub(super) fn decide_repeated_condition(b: &mut Builder, op: Op) -> Option<()> {
    let before =
        only_way_in(b, op).filter(|&branch| b.is(branch, &COND_BR) && b.operand(branch, 0) == b.operand(op, 0))?;
    let taken = usize::from(b.block_of(op) != Some(b.successors(before)[0]));
    replace_with_br(b, op, target(b, op, taken))
}

/// In a block that only one side leads to, the condition is known.
pub(super) fn propagate_condition(b: &mut Builder, op: Op) -> Option<()> {
    let (condition, mut changed) = (b.operand(op, 0), None);
    require!(!b.has_one_use(condition));
    for (side, truth) in [(0, true), (1, false)] {
        let block = b.successors(op)[side];
        if b.branches_to(block).len() > 1 || b.block_of(op) == Some(block) {
            continue;
        }
        let users: Few<_> = b.ops(block).filter(|&user| b.operands(user).contains(&condition)).collect();
        let mut known = None;
        for user in users {
            let known = *known.get_or_insert_with(|| arith::constant(b, Attr::bool(truth)));
            replace_operand(b, user, condition, known);
            changed = Some(());
        }
    }
    changed
}

pub(super) fn avoid_unreachable(b: &mut Builder, op: Op) -> Option<()> {
    let avoided = b.successors(op).iter().position(|&block| only_op(b, block, &ub::UNREACHABLE).is_some())?;
    replace_with_br(b, op, target(b, op, 1 - avoided))
}

/// Replaces a switch with one that has only the cases that `keep` accepts, if that drops any.
fn retain_cases(b: &mut Builder, op: Op, keep: impl Fn(&(Int, Target)) -> bool) -> Option<()> {
    let kept: Vec<_> = cases(b.view(op)).into_iter().filter(keep).collect();
    require!(kept.len() + 1 < b.successors(op).len());
    switch(b, b.operand(op, 0), &target(b, op, 0), &kept);
    b.replace(op, &[])
}

fn decide_switch(b: &mut Builder, op: Op, flag: &Int) -> Option<()> {
    let taken = cases(b.view(op)).into_iter().find(|case| case.0 == *flag);
    replace_with_br(b, op, taken.map_or_else(|| target(b, op, 0), |case| case.1))
}

/// Drops the cases that do what the default does, or that a constant flag rules out.
pub(super) fn prune_cases(b: &mut Builder, op: Op) -> Option<()> {
    let default = target(b, op, 0);
    if b.successors(op).len() == 1 {
        return replace_with_br(b, op, default);
    }
    if let Some(flag) = b.constant_int(b.operand(op, 0)) {
        return decide_switch(b, op, &flag);
    }
    require!(b.successors(op)[1..].contains(&default.0));
    // Of two cases with one value the first counts, so dropping it would uncover the other.
    let mut seen = HashSet::new();
    require!(cases(b.view(op)).into_iter().all(|case| seen.insert(case.0)));
    retain_cases(b, op, |case| case.1 != default)
}

/// A switch on the flag that led to its block can only take the cases that led there.
pub(super) fn decide_repeated_flag(b: &mut Builder, op: Op) -> Option<()> {
    let before =
        only_way_in(b, op).filter(|&branch| b.is(branch, &SWITCH) && b.operand(branch, 0) == b.operand(op, 0))?;
    let (here, earlier) = (b.block_of(op)?, cases(b.view(before)));
    if let Some((flag, _)) = earlier.iter().find(|(_, target)| target.0 == here) {
        return decide_switch(b, op, flag);
    }
    let excluded: HashSet<_> = earlier.into_iter().map(|case| case.0).collect();
    retain_cases(b, op, |case| !excluded.contains(&case.0))
}
