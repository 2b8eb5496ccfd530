//! The checks of the ops, above all that values keep their types along every edge of control flow.

use spirl_ir::prelude::*;

use super::*;

/// Checks that the values `passed` by `from`, which is `op` or a terminator in it, fit what takes them: the arguments
/// `taken` of the region numbered `to`, or else the results.
pub fn verify_edge(
    op: OpRef,
    (from, passed): (OpRef, &[Value]),
    to: Option<usize>,
    taken: impl ExactSizeIterator<Item = Value>,
) -> Result {
    let (given, wanted) = (passed.len(), taken.len());
    let mut pairs = passed.iter().zip(taken).map(|(&a, b)| (op.ty(a), op.ty(b))).enumerate();
    let problem = match pairs.find(|(_, (a, b))| a != b) {
        _ if given != wanted => {
            format!("region branch point has {given} operands, but region successor needs {wanted} inputs")
        }
        Some((i, (a, b))) => format!("successor operand type #{i} '{a}' should match successor input type #{i} '{b}'"),
        None => return Ok(()),
    };
    let source = if from.id == op.id { "parent".into() } else { format!("Operation {}", from.name()) };
    let target = to.map_or("parent".into(), |index| format!("Region #{index}"));
    let error = op.error(format_args!("along control flow edge from {source} to {target}: {problem}"));
    Err(error.note(from.loc(), "region branch point"))
}

fn verify_edge_into(op: OpRef, from: (OpRef, &[Value]), region: usize, skipped: usize) -> Result {
    verify_edge(op, from, Some(region), op.region(region).arguments()[skipped..].iter().copied())
}

pub(super) fn yields_results(op: OpRef) -> Result {
    for (index, region) in op.regions().enumerate() {
        verify_edge(op, (op, &[]), Some(index), region.arguments().iter().copied())?;
        for end in region.blocks().filter_map(BlockRef::last).filter(|end| end.is(&YIELD)) {
            verify_edge(op, (end, end.operands()), None, op.results())?;
        }
    }
    Ok(())
}

pub(super) fn if_has_else(op: OpRef) -> Result {
    ensure!(op.results().is_empty() || !op.region(1).is_empty(), op, "must have an else block if defining values");
    Ok(())
}

pub(super) fn execute_region(op: OpRef) -> Result {
    ensure!(!op.region(0).is_empty(), op, "region needs to have at least one block");
    ensure!(op.region(0).arguments().is_empty(), op, "region cannot have any arguments");
    Ok(())
}

pub(super) fn for_counts(op: OpRef) -> Result {
    let message = "mismatch in number of loop-carried values and defined values";
    ensure!(op.operands().len() == op.results().len() + 3, op, "{message}");
    Ok(())
}

pub(super) fn for_body(op: OpRef) -> Result {
    let (body, inits) = (op.region(0), &op.operands()[3..]);
    let wrong_counter = || op.error("expected induction variable to be same type as bounds and step");
    let ((&counter, carried), end) = body.arguments().split_first().zip(body.terminator()).ok_or_else(wrong_counter)?;
    let (count, yielded) = (carried.len(), end.operands());
    ensure!(inits.len() == count, op, "different number of inits and region iter_args: {} != {count}", inits.len());
    ensure!(
        yielded.is_empty() || yielded.len() == count,
        op,
        "different number of region iter_args and yielded values: {count} != {}",
        yielded.len()
    );
    let same = |index: usize, (first, a): (&str, Value), (second, b): (&str, Value)| {
        let (a, b) = (op.ty(a), op.ty(b));
        ensure!(a == b, op, "{index}-th {first} and {index}-th {second} have different type: '{a}' != '{b}'");
        Ok(())
    };
    for (index, &argument) in carried.iter().enumerate() {
        let argument = ("region iter_arg", argument);
        same(index, ("init", inits[index]), argument)?;
        yielded.get(index).map_or(Ok(()), |&value| same(index, argument, ("yielded value", value)))?;
        same(index, argument, ("loop result", op.result(index)))?;
    }
    verify_edge_into(op, (end, yielded), 0, 1)?;
    if op.ty(counter) == op.operand_type(0) { Ok(()) } else { Err(wrong_counter()) }
}

/// The terminator of `region`, which must be of this kind.
fn ending<'a>(op: OpRef, region: RegionRef<'a>, def: &OpDef, what: &str) -> Result<OpRef<'a>> {
    let error = || op.error(format_args!("expects {what} to terminate with '{}'", def.name));
    let end = region.terminator().ok_or_else(error)?;
    if end.is(def) { Ok(end) } else { Err(error().note(end.loc(), "terminator here")) }
}

pub(super) fn while_terminators(op: OpRef) -> Result {
    ending(op, op.region(0), &CONDITION, "the 'before' region")?;
    ending(op, op.region(1), &YIELD, "the 'after' region").map(drop)
}

pub(super) fn while_edges(op: OpRef) -> Result {
    let [condition, end] = [0, 1].map(|index| op.with(terminator(op.ir, op.id, index)));
    verify_edge_into(op, (op, op.operands()), 0, 0)?;
    verify_edge_into(op, (condition, &condition.operands()[1..]), 1, 0)?;
    verify_edge(op, (condition, &condition.operands()[1..]), None, op.results())?;
    verify_edge_into(op, (end, end.operands()), 0, 0)
}

pub(super) fn index_switch(op: OpRef) -> Result {
    let (cases, regions, count) = (op.array_attr("cases"), op.regions().len() - 1, op.results().len());
    ensure!(cases.len() == regions, op, "has {regions} case regions but {} case values", cases.len());
    let mut seen = HashSet::new();
    for value in cases {
        ensure!(seen.insert(value), op, "has duplicate case value: {value}");
    }
    for (index, end) in op.regions().filter_map(RegionRef::terminator).enumerate() {
        let name = || index.checked_sub(1).map_or("default region".into(), |case| format!("case region #{case}"));
        ensure!(end.is(&YIELD), op, "expected region to end with scf.yield, but got {}", end.name());
        let (found, wanted) = (end.operand_types(), op.result_types());
        if found.len() != count {
            let message =
                format!("expected each region to return {count} values, but {} returns {}", name(), found.len());
            return Err(op.error(message).note(end.loc(), "see yield operation here"));
        }
        if let Some(index) = (0..count).find(|&index| found[index] != wanted[index]) {
            let error = op.error(format_args!("expected result #{index} of each region to be '{}'", wanted[index]));
            return Err(error.note(end.loc(), format_args!("{} returns '{}' here", name(), found[index])));
        }
    }
    Ok(())
}

pub(super) fn parallel(op: OpRef) -> Result {
    let (body, steps, inits) = (op.region(0), op.group("step"), op.group("initVals"));
    ensure!(!steps.is_empty(), op, "needs at least one tuple element for lowerBound, upperBound and step");
    let are_positive = steps.iter().filter_map(|&step| op.ir.constant_i64(step)).all(|step| step > 0);
    ensure!(are_positive, op, "constant step operand must be positive");
    let counters = body.argument_types();
    for count in ["step", "lowerBound", "upperBound"].map(|name| op.group(name).len()) {
        let message = "expects the same number of induction variables";
        ensure!(counters.len() == count, op, "{message}: {} as bound and step values: {count}", counters.len());
    }
    ensure!(
        counters.iter().all(|ty| ty.is_index()),
        op,
        "expects arguments for the induction variable to be of index type"
    );
    let (reduce, results) = (ending(op, body, &REDUCE, "body")?, op.result_types());
    for (what, count) in [("reductions", reduce.regions().len()), ("initial values", inits.len())] {
        let found = results.len();
        ensure!(found == count, op, "expects number of results: {found} to be the same as number of {what}: {count}");
    }
    for (i, (found, wanted)) in reduce.operand_types().into_iter().zip(results).enumerate() {
        let message = "to be the same as the";
        ensure!(
            found == wanted,
            reduce,
            "expects type of {i}-th reduction operand: '{found}' {message} {i}-th result type: '{wanted}'"
        );
    }
    verify_edge(op, (op, inits), None, op.results())
}

pub(super) fn reduce(op: OpRef) -> Result {
    let (regions, operands) = (op.regions().len(), op.operands().len());
    ensure!(
        regions == operands,
        op,
        "expects number of reduction regions: {regions} to be the same as number of reduction operands: {operands}"
    );
    for (index, (region, ty)) in op.regions().zip(op.operand_types()).enumerate() {
        let has_pair = region.argument_types()[..] == [ty, ty];
        ensure!(has_pair, op, "expected two block arguments with type '{ty}' in the {index}-th reduction region");
        let returns = region.terminator().is_some_and(|end| end.is(&REDUCE_RETURN));
        ensure!(returns, op, "reduction bodies must be terminated with an 'scf.reduce.return' op");
    }
    Ok(())
}

pub(super) fn reduce_return(op: OpRef) -> Result {
    let Some(ty) = op.block().and_then(|block| block.arguments().first()).map(|&first| op.ty(first)) else {
        return Ok(());
    };
    ensure!(ty == op.operand_type(0), op, "must have type '{ty}' (the type of the reduction inputs)");
    Ok(())
}

pub(super) fn forall(op: OpRef) -> Result {
    let (rank, outputs, arguments) =
        (op.array_attr("staticLowerBound").len(), op.group("outputs"), op.region(0).argument_types());
    let (results, count) = (op.results().len(), outputs.len());
    ensure!(results == count, op, "produces {results} results, but has only {count} outputs");
    ensure!(arguments.len() == rank + count, op, "region expects {rank} arguments");
    for (index, ty) in arguments[..rank].iter().enumerate() {
        ensure!(ty.is_index(), op, "expects {index}-th block argument to be an index");
    }
    for (index, (&output, &ty)) in outputs.iter().zip(&arguments[rank..]).enumerate() {
        ensure!(op.ty(output) == ty, op, "type mismatch between {index}-th output and corresponding block argument");
    }
    let mapping = op.attr("mapping").and_then(Attr::as_array).unwrap_or_default();
    let masks = mapping.iter().filter(|&&item| crate::gpu::is_mask(item)).count();
    ensure!(mapping.is_empty() || mapping.len() - masks == rank, op, "mapping attribute size must match op rank");
    ensure!(masks <= 1, op, "\"mapping\" supports at most one device masking attribute");
    for ((fixed, group), what) in FORALL_BOUNDS.into_iter().zip(["lower bound", "upper bound", "step"]) {
        let list = op.array_attr(fixed);
        let dynamic = mixed::dynamic_count(list);
        if list.len() != rank {
            return Err(op.bare_error(format_args!("expected {rank} {what} values, got {}", list.len())));
        }
        if dynamic != op.group(group).len() {
            return Err(op.bare_error(format_args!("expected {dynamic} dynamic {what} values")));
        }
    }
    verify_edge(op, (op, outputs), None, op.results())
}

pub(super) fn in_parallel(op: OpRef) -> Result {
    let Some((block, forall)) = op.block().zip(op.parent()) else { return Ok(()) };
    let shared = &block.arguments()[block.arguments().len() - forall.results().len()..];
    for update in op.children() {
        ensure!(update.name() == "tensor.parallel_insert_slice", op, "expected only ParallelCombiningOpInterface ops");
        let is_shared = update.operands().get(1).is_some_and(|target| shared.contains(target));
        ensure!(is_shared, update, "may only insert into an output block argument");
    }
    Ok(())
}
