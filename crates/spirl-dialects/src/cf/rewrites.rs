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

/// The block that the `cf.br` op `op` leads to, if nothing else does.
fn continuation(ir: &Body, op: Op) -> Option<Block> {
    let next = *ir.successors(op).first().filter(|_| ir.is(op, &BR))?;
    require!(Some(next) != ir.block_of(op) && ir.branches_to(next).len() == 1);
    // In an unreachable cycle, a block may be given its own arguments.
    ir.operands(op).iter().all(|&argument| ir.defining_block(argument) != Some(next)).then_some(next)
}

/// A block that only one `cf.br` leads to continues that branch's block.
pub(super) fn absorb_successor(b: &mut Builder, op: Op) -> Option<()> {
    continuation(b, op)?;
    // From the first of a chain of such blocks, so that no op moves twice.
    let before =
        |&later: &Op| only_way_in(b, later).filter(|&earlier| earlier != op && continuation(b, earlier).is_some());
    for branch in std::iter::successors(Some(op), before).collect::<Few<_>>().into_iter().rev() {
        let Some((here, next)) = b.block_of(branch).zip(continuation(b, branch)) else { break };
        let arguments = Few::from(b.operands(branch));
        b.erase(branch);
        b.inline_block(next, Position::End(here), &arguments);
    }
    Some(())
}

/// The branch of a block that only branches on.
fn onward(ir: &Body, block: Block) -> Option<Op> {
    let onward = only_op(ir, block, &BR)?;
    ir.arguments(block).iter().all(|&argument| ir.users(argument).all(|user| user == onward)).then_some(onward)
}

/// Where a branch to `block` with the values `given` leads, if that block only branches on.
fn past(ir: &Body, (block, given): &Target) -> Option<Target> {
    let onward = onward(ir, *block)?;
    let passed = |&value| if ir.argument_block(value) == Some(*block) { given[ir.position(value)] } else { value };
    Some((ir.successors(onward)[0], ir.operands(onward).iter().map(passed).collect()))
}

/// Where successor `index` of `op` leads, past all the blocks that only branch on. Those then lead straight there too.
fn forwarded(ir: &mut Body, op: Op, index: usize) -> Option<Target> {
    let (first, mut seen) = (onward(ir, ir.successors(op)[index])?, HashSet::new());
    let mut chain = Few::new();
    for branch in std::iter::successors(Some(first), |&branch| onward(ir, ir.successors(branch)[0])) {
        // Skipping the blocks of an empty endless loop would never end.
        require!(seen.insert(branch));
        chain.push(branch);
    }
    for branch in chain.into_iter().rev().skip(1) {
        let (block, arguments) = past(ir, &target(ir, branch, 0))?;
        ir.set_successor(branch, 0, block);
        ir.set_operands(branch, &arguments);
    }
    past(ir, &target(ir, op, index))
}

pub(super) fn skip_forwarding_blocks(b: &mut Builder, op: Op) -> Option<()> {
    let count = b.successors(op).len();
    let skips: Few<_> = (0..count).filter_map(|index| Some((index, forwarded(b, op, index)?))).collect();
    require!(!skips.is_empty());
    let mut lists: Vec<_> = (0..count).map(|index| target(b, op, index).1).collect();
    for (index, (block, arguments)) in skips {
        b.set_successor(op, index, block);
        lists[index] = arguments;
    }
    b.set_all_successor_operands(op, &lists);
    Some(())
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
