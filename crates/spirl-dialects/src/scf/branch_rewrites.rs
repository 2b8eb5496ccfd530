//! The canonicalizations of the ops that run a region at most once.

use spirl_ir::prelude::*;

use super::flow::*;
use super::*;
use crate::{arith, cf, func};

/// `if !c` is `if c` with its sides swapped.
pub(super) fn fold_negation(b: &mut Builder, op: Op) -> Option<Folded> {
    let condition = arith::complemented(b, b.operand(op, 0))?;
    let (then, otherwise) = (body(b, op, 0), b.entry_of(op, 1)?);
    let regions = [0, 1].map(|side| b.regions(op)[side]);
    b.set_operand(op, 0, condition);
    b.move_block(then, regions[1], None);
    b.move_block(otherwise, regions[0], None);
    Folded::in_place()
}

/// Joins a run of `if` ops whose conditions are equal or opposite, all at once.
pub(super) fn join_neighbours(b: &mut Builder, op: Op) -> Option<()> {
    let first = b.previous(op).filter(|&previous| b.is(previous, &IF))?;
    let earlier = b.operand(first, 0);
    let with_sense = |op: Op| {
        let later = b.is(op, &IF).then(|| b.operand(op, 0))?;
        let is_opposite =
            arith::complemented(b, later) == Some(earlier) || arith::complemented(b, earlier) == Some(later);
        (is_opposite || earlier == later).then_some((op, is_opposite))
    };
    let run: Few<_> = std::iter::successors(Some(op), |&op| b.next(op)).map_while(with_sense).collect();
    require!(!run.is_empty());
    let results: Vec<_> = b.results(first).chain(run.iter().flat_map(|&(op, _)| b.results(op))).collect();
    for side in 0..2 {
        let (region, mut values) = (b.regions(first)[side], yielded(b, first, side).to_vec());
        for &(op, is_opposite) in &run {
            let own = side ^ usize::from(is_opposite);
            values.extend(yielded(b, op, own));
            match b.entry_of(op, own).zip(b.entry(region)) {
                Some((block, _)) => _ = splice(b, block, Position::Before(terminator(b, first, side)), &[]),
                None => b.move_blocks(b.regions(op)[own], region, None),
            }
        }
        let Some(end) = b.entry(region).and_then(|block| b.last_op(block)) else { continue };
        b.set_operands(end, &values);
        for (position, &result) in results.iter().enumerate() {
            let value = b.operand(end, position);
            replace_within(b, region, result, value);
        }
    }
    replace_results(b, first, &results, &[]);
    run.into_iter().for_each(|(op, _)| b.erase(op));
    Some(())
}

/// `if a { if b { … } }` is `if a & b { … }`, when the ways around the inner block yield the same.
pub(super) fn join_with_nested(b: &mut Builder, op: Op) -> Option<()> {
    let (then, end) = (body(b, op, 0), terminator(b, op, 0));
    let nested = b.first_op(then).filter(|&first| b.is(first, &IF) && b.next(first) == Some(end))?;
    require!([op, nested].iter().all(|&holder| b.entry_of(holder, 1).is_none_or(|block| is_bare(b, block))));
    let inner_position = |b: &Builder, value| (b.defining_op(value) == Some(nested)).then(|| b.position(value));
    let pairs: Few<_> = b.operands(end).iter().copied().zip(yielded(b, op, 1).iter().copied()).collect();
    require!(
        pairs.iter().all(|&(x, y)| inner_position(b, x).is_none_or(|position| yielded(b, nested, 1)[position] == y))
    );
    let outer = b.operand(op, 0);
    let both = b.apply(&arith::ANDI, &[outer, b.operand(nested, 0)]);
    for (result, (x, y)) in b.results(op).zip(pairs) {
        if inner_position(b, x).is_none() {
            let chosen = arith::select(b, outer, x, y);
            b.replace_uses(result, chosen);
        }
    }
    b.set_operand(op, 0, both);
    replace_with_region(b, nested, 0, &[])
}

/// On each side, the condition is known.
pub(super) fn propagate_condition(b: &mut Builder, op: Op) -> Option<()> {
    /// Up to this many uses are searched without asking whether the regions are shorter.
    const FEW_USES: usize = 16;
    let condition = b.operand(op, 0);
    require!(!b.has_one_use(condition) && b.constant(condition).is_none());
    let mut changed = None;
    for (side, truth) in [(0, true), (1, false)] {
        let region = b.regions(op)[side];
        let (mut uses, ops) = (b.uses(condition).skip(FEW_USES).peekable(), || b.walk_regions(&[region]));
        let users: Few<_> = match uses.peek().is_some() && ops().all(|_| uses.next().is_some()) {
            true => ops().filter(|&user| b.operands(user).contains(&condition)).collect(),
            false => b.users(condition).filter(|&user| is_within(b, user, region)).collect(),
        };
        drop(uses);
        if !users.is_empty() {
            let known = arith::constant(b, Attr::bool(truth));
            users.into_iter().for_each(|user| cf::replace_operand(b, user, condition, known));
            changed = Some(());
        }
    }
    changed
}

/// A result that both sides yield from outside is an `arith.select`.
pub(super) fn select_outside_values(b: &mut Builder, op: Op) -> Option<()> {
    let mut changed = None;
    for (position, result) in b.results(op).enumerate() {
        let from_outside = |side| {
            Some(yielded(b, op, side)[position]).filter(|&value| b.defining_block(value) != b.entry_of(op, side))
        };
        let Some((x, y)) = from_outside(0).zip(from_outside(1)).filter(|_| b.has_uses(result)) else { continue };
        let chosen = if x == y { x } else { arith::select(b, b.operand(op, 0), x, y) };
        changed = redirect(b, result, chosen);
    }
    changed.and_then(|()| drop_unused(b, op))
}

pub(super) fn drop_empty_else(b: &mut Builder, op: Op) -> Option<()> {
    let otherwise = b.entry_of(op, 1).filter(|&block| b.results(op).is_empty() && is_bare(b, block))?;
    b.erase_block(otherwise);
    b.touch(op);
    Some(())
}

pub(super) fn decide_constant_condition(b: &mut Builder, op: Op) -> Option<()> {
    replace_with_region(b, op, usize::from(!b.constant(b.operand(op, 0))?.as_bool()?), &[])
}

/// A result that is true on one side and false on the other is the condition or its complement.
pub(super) fn yield_condition(b: &mut Builder, op: Op) -> Option<()> {
    let (condition, mut changed) = (b.operand(op, 0), None);
    for (position, result) in b.results(op).enumerate() {
        let truth = |side| b.constant(yielded(b, op, side)[position])?.as_bool();
        let value = match truth(0).zip(truth(1)).filter(|_| b.has_uses(result)) {
            Some((true, false)) => condition,
            Some((false, true)) => {
                let ones = arith::constant(b, Attr::bool(true));
                b.apply(&arith::XORI, &[condition, ones])
            }
            _ => continue,
        };
        changed = redirect(b, result, value);
    }
    changed
}

pub(super) fn decide_constant_case(b: &mut Builder, op: Op) -> Option<()> {
    let flag = b.constant_i64(b.operand(op, 0))?;
    let case = b.view(op).array_attr("cases").iter().position(|&case| case == flag);
    replace_with_region(b, op, case.map_or(0, |case| case + 1), &[])
}

/// An `scf.execute_region` is its ops, wherever its blocks can stand.
pub(super) fn inline_region(b: &mut Builder, op: Op) -> Option<()> {
    require!(b.attr(op, "no_inline").is_none());
    if !b.has_many_blocks(b.regions(op)[0]) && b.is(terminator(b, op, 0), &YIELD) {
        return replace_with_region(b, op, 0, &[]);
    }
    require!(
        b.view(op)
            .parent()
            .is_some_and(|holder| holder.is(&EXECUTE_REGION) || holder.is(&func::FUNC) || holder.is(&crate::gpu::FUNC))
    );
    to_cf::lower_execute_region(b, op);
    Some(())
}
