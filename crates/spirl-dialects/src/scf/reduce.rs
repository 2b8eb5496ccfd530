//! Rewriting the rarer ops as `scf.for` and `scf.if`, for targets that know only those and `scf.while`.

use spirl_ir::prelude::*;

use super::flow::{replace_with_region, splice};
use super::loop_rewrites::{apply_reductions, dimensions, initial_values};
use super::*;
use crate::arith::{self, IntPredicate};

/// Rewrites each `scf.parallel`, `scf.forall`, `scf.index_switch` and one-block `scf.execute_region` in one body with
/// `scf.for` and `scf.if`.
pub fn reduce_to_for_and_if(b: &mut Builder) -> Result {
    for op in b.walk().filter(|&op| !b.regions(op).is_empty()).collect::<Vec<_>>() {
        if b.is(op, &INDEX_SWITCH) {
            // Each case nests one deeper, and SPIR-V allows 1,023 levels.
            const MOST_CASES: usize = 1000;
            ensure!(b.regions(op).len() <= MOST_CASES + 1, b.view(op), "has more cases than the limit of {MOST_CASES}");
            let results = choose_case(b.before(op), op);
            b.replace(op, &results);
        } else if b.is(op, &EXECUTE_REGION)
            && !b.has_many_blocks(b.regions(op)[0])
            && b.is(terminator(b, op, 0), &YIELD)
        {
            replace_with_region(b, op, 0, &[]);
        } else {
            serialize_grid(b, op)?;
        }
    }
    Ok(())
}

/// Runs the case of the `scf.index_switch` op `op` that matches, or else its default.
fn choose_case(b: &mut Builder, op: Op) -> Few<Value> {
    let (types, start) = (b.types(b.results(op)), b.at);
    let mut tests = Vec::new();
    let mut position = Position::Before(op);
    for (case, &value) in b.view(op).array_attr("cases").iter().enumerate() {
        let value = arith::index(b, value);
        let matches = arith::cmpi(b, IntPredicate::Eq, b.operand(op, 0), value);
        let test = b.op(&IF, &[matches], &types);
        b.move_blocks(b.regions(op)[case + 1], b.regions(test)[0], None);
        position = Position::End(b.block(b.regions(test)[1], &[]));
        b.seek(position);
        tests.push(test);
    }
    let mut results = splice(b, body(b, op, 0), position, &[]);
    for test in tests.into_iter().rev() {
        b.detour(Position::End(body(b, test, 1)), |b| b.op(&YIELD, &results, &[]));
        results = b.results(test).to_few();
    }
    b.at = start;
    results
}

/// If `op` is an `scf.parallel` or `scf.forall`, replaces it with a nest of `scf.for` loops.
pub(super) fn serialize_grid(b: &mut Builder, op: Op) -> Result {
    if !b.is(op, &PARALLEL) && !b.is(op, &FORALL) {
        return Ok(());
    }
    if b.is(op, &FORALL) && !b.results(op).is_empty() {
        let message =
            "failed to legalize operation 'scf.forall' that was explicitly marked illegal: it has tensor outputs";
        return Err(b.view(op).bare_error(message));
    }
    let (all, inits) = (dimensions(b.before(op), op), initial_values(b, op));
    let [lower, upper, step] =
        [0, 1, 2].map(|which| all.iter().map(|dimension| dimension[which].value(b)).collect::<Few<_>>());
    let bounds: Vec<_> = (0..all.len()).map(|axis| [lower[axis], upper[axis], step[axis]]).collect();
    let totals = nest(b, op, &bounds, &[], &inits);
    b.replace(op, &totals);
    Ok(())
}

fn nest(b: &mut Builder, op: Op, bounds: &[[Value; 3]], counters: &[Value], totals: &[Value]) -> Few<Value> {
    let Some((&outer, inner)) = bounds.split_first() else {
        let end = terminator(b, op, 0);
        b.inline_block(body(b, op, 0), b.at.unwrap_or(Position::Before(op)), counters);
        return apply_reductions(b, end, totals);
    };
    let new =
        build_for(b, outer, totals, |b, counter, totals| nest(b, op, inner, &[counters, &[counter]].concat(), totals));
    b.results(new).to_few()
}
