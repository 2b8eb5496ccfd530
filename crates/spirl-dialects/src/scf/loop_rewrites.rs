//! The canonicalizations of the loops.

use spirl_ir::prelude::*;
use spirl_pass::regions::captured_values;

use super::flow::*;
use super::*;
use crate::arith::{self, IntPredicate};
use crate::mixed::Mixed;

/// Whether a loop runs no rounds, one, or more, if that is known. A step that is not positive counts as none.
fn rounds(ir: &Body, [lower, upper, step]: [Mixed; 3], signed: bool) -> Option<u8> {
    let known = |bound| match bound {
        Mixed::Static(value) => Some(Int::new(64, value)),
        Mixed::Dynamic(value) => ir.constant_int(value),
    };
    let step = known(step);
    if lower == upper || step.as_ref().is_some_and(|step| step.is_zero() || signed && step.is_negative()) {
        return Some(0);
    }
    let distance = match known(upper).zip(known(lower)) {
        Some((upper, lower)) => upper.compare(&lower, signed).is_gt().then(|| upper.sub(&lower)),
        None => {
            let sum = ir
                .defined_by(upper.as_dynamic()?, &arith::ADDI)
                .filter(|&sum| Mixed::Dynamic(ir.operand(sum, 0)) == lower)?;
            let flag = if signed { arith::NO_SIGNED_WRAP } else { arith::NO_UNSIGNED_WRAP };
            require!(arith::overflow_flags(OpRef { ir, id: sum, outer: None }) & flag != 0);
            Some(ir.constant_int(ir.operand(sum, 1))?)
                .filter(|added| !(added.is_zero() || signed && added.is_negative()))
        }
    };
    let Some(distance) = distance else { return Some(0) };
    Some(if distance.compare(&step?, false).is_le() { 1 } else { 2 })
}

/// Drops a loop that runs no rounds, one, or nothing but a yield of outside values.
pub(super) fn drop_trivial_loop(b: &mut Builder, op: Op) -> Option<()> {
    let bounds = [0, 1, 2].map(|index| Mixed::Dynamic(b.operand(op, index)));
    let (count, inits) = (rounds(b, bounds, b.slots(op)[0].is_none())?, &b.operands(op)[3..]);
    match count {
        0 => b.replace(op, &Few::from(inits)),
        1 => replace_with_region(b, op, 0, &[&[b.operand(op, 0)], inits].concat()),
        _ => {
            require!(
                is_bare(b, body(b, op, 0)) && yielded(b, op, 0).iter().all(|&value| !b.is_defined_inside(value, op))
            );
            b.replace(op, &Few::from(yielded(b, op, 0)))
        }
    }
}

/// Each value that the `scf.while` op `op` passes to its second region, with the argument that takes it.
fn passed_on(ir: &Body, op: Op) -> impl Iterator<Item = (Value, Value)> {
    yielded(ir, op, 0)[1..].iter().copied().zip(ir.arguments(body(ir, op, 1)).iter().copied())
}

/// In the second region, the condition is true.
pub(super) fn know_condition(b: &mut Builder, op: Op) -> Option<()> {
    let condition = yielded(b, op, 0)[0];
    let (_, argument) = passed_on(b, op).find(|&(value, argument)| value == condition && b.has_uses(argument))?;
    let known = arith::constant(b, Attr::bool(true));
    redirect(b, argument, known)
}

/// In the second region, a comparison that repeats or inverts the condition is known.
pub(super) fn know_comparison(b: &mut Builder, op: Op) -> Option<()> {
    let test = b.defined_by(yielded(b, op, 0)[0], &arith::CMPI)?;
    let (predicate, mut known) = (IntPredicate::of_op(b.view(test))?, Few::new());
    for (value, argument) in passed_on(b, op) {
        for side in (0..2).filter(|&side| b.operand(test, side) == value) {
            let is_alike = |&again: &Op| {
                b.is(again, &arith::CMPI)
                    && b.operand(again, side) == argument
                    && b.operand(again, 1 - side) == b.operand(test, 1 - side)
            };
            let asked = b
                .users(argument)
                .filter(is_alike)
                .filter_map(|again| Some((again, IntPredicate::of_op(b.view(again))?)));
            known.extend(asked.filter(|&(_, own)| own == predicate || own == predicate.inverted()));
        }
    }
    require!(!known.is_empty());
    for (again, own) in known {
        let truth = arith::constant(b.before(again), Attr::bool(own == predicate));
        b.replace(again, &[truth]);
    }
    Some(())
}

/// If the first region passes on its arguments in another order, puts them back in order.
pub(super) fn align_arguments(b: &mut Builder, op: Op) -> Option<()> {
    let (before, after, condition) = (body(b, op, 0), body(b, op, 1), terminator(b, op, 0));
    let (arguments, passed) = (b.arguments(before), &b.operands(condition)[1..]);
    require!(arguments != passed && arguments.len() == passed.len());
    require!(passed.iter().all(|&value| b.argument_block(value) == Some(before)));
    let mut order: Few<_> = (0..passed.len()).collect();
    order.sort_by_key(|&index| b.position(passed[index]));
    require!(order.iter().zip(arguments).all(|(&index, &argument)| passed[index] == argument));
    b.set_operands(condition, &[&[b.operand(condition, 0)], arguments].concat());
    for &index in &order {
        let old = b.arguments(after)[index];
        let new = b.add_argument(after, b.ty(old), b.value_loc(old));
        b.replace_uses(old, new);
    }
    b.retain_arguments(after, |index| index >= order.len());
    replace_results(b, op, &order.iter().map(|&index| b.result(op, index)).collect::<Few<_>>(), &[]);
    Some(())
}

/// An `scf.if` on the loop's condition at the end of the first region belongs at the start of the second.
pub(super) fn move_if_down(b: &mut Builder, op: Op) -> Option<()> {
    let (before, after, condition) = (body(b, op, 0), body(b, op, 1), terminator(b, op, 0));
    let branch =
        b.previous(condition).filter(|&last| b.is(last, &IF) && b.operand(last, 0) == b.operand(condition, 0))?;
    require!(b.entry_of(branch, 1).is_none_or(|block| is_bare(b, block)));
    let (then, passed): (_, Few<_>) = (b.regions(branch)[0], passed_on(b, op).collect());
    let mut needed = captured_values(b, then);
    needed.retain(|&value| b.defining_block(value) == Some(before));
    for &value in &needed {
        let argument = b.add_argument(after, b.ty(value), b.value_loc(value));
        replace_within(b, then, value, argument);
    }
    let values = splice(b, body(b, branch, 0), b.start(after), &[]);
    for (value, argument) in passed {
        if b.defining_op(value) == Some(branch) {
            b.replace_uses(argument, values[b.position(value)]);
        }
    }
    b.replace(branch, &Few::from(yielded(b, branch, 1)));
    b.set_operands(condition, &[b.operands(condition), &needed].concat());
    replace_results(b, op, &b.results(op).to_few(), &b.types(&needed));
    Some(())
}

/// The lower bound, upper bound and step of each dimension of an `scf.parallel` or `scf.forall`.
pub(super) fn dimensions(b: &Builder, op: Op) -> Vec<[Mixed; 3]> {
    let [lower, upper, step] = bounds(b.view(op));
    (0..step.len()).map(|axis| [lower[axis], upper[axis], step[axis]]).collect()
}

fn set_dimensions(b: &mut Builder, op: Op, dimensions: &[[Mixed; 3]]) {
    for (which, (fixed, group)) in FORALL_BOUNDS.into_iter().enumerate() {
        let (values, constants) =
            crate::mixed::split(&dimensions.iter().map(|dimension| dimension[which]).collect::<Few<_>>());
        if b.is(op, &PARALLEL) {
            b.set_group(op, PARALLEL_BOUNDS[which], &values);
        } else {
            b.set_group(op, group, &values);
            b.set_attr(op, fixed, constants);
        }
    }
}

/// The initial values of an `scf.parallel`, or the outputs of an `scf.forall`.
pub(super) fn initial_values(ir: &Body, op: Op) -> Few<Value> {
    ir.operands(op)[ir.operand_range(op, 3)].into()
}

/// Applies the regions of the `scf.reduce` op `reduce` to `totals` and its operands, in its place.
pub(super) fn apply_reductions(b: &mut Builder, reduce: Op, totals: &[Value]) -> Few<Value> {
    let combine = |(index, &total)| {
        splice(b, body(b, reduce, index), Position::Before(reduce), &[total, b.operand(reduce, index)])[0]
    };
    let totals = totals.iter().enumerate().map(combine).collect();
    b.erase(reduce);
    totals
}

/// Drops the dimensions of an `scf.parallel` or `scf.forall` that have one round, or the loop if one has none.
pub(super) fn drop_trivial_dimensions(b: &mut Builder, op: Op) -> Option<()> {
    let (all, block, end) = (dimensions(b, op), body(b, op, 0), terminator(b, op, 0));
    let counts: Few<_> = all.iter().map(|&dimension| rounds(b, dimension, true)).collect();
    // Each dimension of a mapped loop stands for a piece of hardware.
    let is_mapped = b.is(op, &FORALL) && b.attr(op, "mapping").is_some_and(|mapping| mapping.as_array() != Some(&[]));
    let inits = initial_values(b, op);
    if counts.contains(&Some(0)) && !is_mapped {
        return b.replace(op, &inits);
    }
    let mut changed = None;
    for axis in (0..all.len()).filter(|&axis| counts[axis] == Some(1)) {
        let counter = b.arguments(block)[axis];
        if b.has_uses(counter) {
            let start = all[axis][0].value(b);
            changed = redirect(b, counter, start);
        }
    }
    let kept: Vec<_> = all.iter().zip(&counts).filter(|pair| *pair.1 != Some(1)).map(|pair| *pair.0).collect();
    let fills_tensors = b.is(op, &FORALL) && b.first_op(body(b, end, 0)).is_some();
    if is_mapped || kept.len() == all.len() || kept.is_empty() && fills_tensors {
        return changed;
    }
    b.retain_arguments(block, |axis| counts.get(axis) != Some(&Some(1)));
    if !kept.is_empty() {
        set_dimensions(b, op, &kept);
        return Some(());
    }
    if b.is(op, &FORALL) {
        splice(b, block, Position::Before(op), &inits);
        return b.replace(op, &inits);
    }
    b.inline_block(block, Position::Before(op), &[]);
    let totals = apply_reductions(b, end, &inits);
    b.replace(op, &totals)
}

/// An `scf.parallel` that only holds another is one loop over the dimensions of both.
pub(super) fn merge_nested_grids(b: &mut Builder, op: Op) -> Option<()> {
    let (block, end) = (body(b, op, 0), terminator(b, op, 0));
    let inner = b.first_op(block).filter(|&first| b.is(first, &PARALLEL) && b.next(first) == Some(end))?;
    require!(b.results(op).is_empty() && b.results(inner).is_empty());
    require!(b.operands(inner).iter().all(|&bound| b.argument_block(bound) != Some(block)));
    let added = dimensions(b, inner);
    let counters: Few<_> = added.iter().map(|_| b.add_argument(block, Type::INDEX, b.loc)).collect();
    set_dimensions(b, op, &[dimensions(b, op), added].concat());
    // It described the outer dimensions alone.
    b.set_attr(op, "mapping", None);
    replace_with_region(b, inner, 0, &counters)
}

/// Moves the constant bounds of an `scf.forall` into its attributes.
pub(super) fn fold_constant_bounds(b: &mut Builder, op: Op) -> Option<()> {
    let all = dimensions(b, op);
    let folded: Vec<_> = all.iter().map(|dimension| dimension.map(|bound| bound.folded(b))).collect();
    (folded != all).then(|| set_dimensions(b, op, &folded))
}

/// Drops the outputs of an `scf.forall` that it never fills, or whose results are unused.
pub(super) fn drop_idle_outputs(b: &mut Builder, op: Op) -> Option<()> {
    let (block, updates, outputs) = (body(b, op, 0), body(b, terminator(b, op, 0), 0), initial_values(b, op));
    let rank = b.arguments(block).len() - outputs.len();
    let filling = |b: &Builder, index: usize| -> Few<Op> {
        b.ops(updates).filter(|&update| b.operand(update, 1) == b.arguments(block)[rank + index]).collect()
    };
    let keep: Few<_> =
        (0..outputs.len()).map(|index| b.has_uses(b.result(op, index)) && !filling(b, index).is_empty()).collect();
    require!(keep.contains(&false));
    for index in (0..outputs.len()).filter(|&index| !keep[index]) {
        filling(b, index).into_iter().for_each(|update| b.erase(update));
        b.replace_uses(b.arguments(block)[rank + index], outputs[index]);
        b.replace_uses(b.result(op, index), outputs[index]);
    }
    b.retain_arguments(block, |index| index < rank || keep[index - rank]);
    let kept = |values: Few<Value>| {
        values.into_iter().zip(&keep).filter(|pair| *pair.1).map(|pair| pair.0).collect::<Few<_>>()
    };
    b.set_group(op, "outputs", &kept(outputs));
    replace_results(b, op, &kept(b.results(op).to_few()), &[]);
    Some(())
}
