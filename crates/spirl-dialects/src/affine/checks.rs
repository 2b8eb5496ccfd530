//! The checks of `affine`.

use spirl_ir::prelude::*;

use super::validity::{is_dimension, is_symbol};
use super::*;
use crate::demand;
use crate::mixed::dynamic_count;
use crate::vector::integers;

const COUNT_MISMATCH: &str = "operand count and affine map dimension and symbol count must match";

fn inputs(op: OpRef, applied: &Applied) -> Result {
    ensure!(applied.operands.len() == input_count(&applied.map), op, "{COUNT_MISMATCH}");
    let (dims, symbols) = applied.operands.split_at(applied.map.dims as usize);
    ensure!(dims.iter().all(|&value| is_dimension(op, value)), op, "operand cannot be used as a dimension id");
    ensure!(symbols.iter().all(|&value| is_symbol(op, value)), op, "operand cannot be used as a symbol");
    Ok(())
}

pub(super) fn function(op: OpRef) -> Result {
    let Applied { map, operands } = Applied::of(op.ir, op.id);
    ensure!(operands.len() == input_count(&map), op, "{COUNT_MISMATCH}");
    if !op.is(&APPLY) {
        ensure!(!map.results.is_empty(), op, "affine map expect at least one result");
        return Ok(());
    }
    ensure!(map.results.len() == 1, op, "mapping must produce one value");
    let varies = operands[map.dims as usize..].iter().any(|&value| !is_symbol(op, value) && is_dimension(op, value));
    demand(op, !varies, "dimensional operand cannot be used as a symbol")
}

pub(super) fn basis(op: OpRef) -> Result {
    let sizes = op.array_attr("static_basis");
    let (digits, message) = match op.is(&LINEARIZE_INDEX) {
        true => {
            (op.group("multi_index").len(), "should be passed a basis element for each index except possibly the first")
        }
        false => (op.results().len(), "should return an index for each basis element and up to one extra index"),
    };
    ensure!(digits > 0 && (sizes.len()..=sizes.len() + 1).contains(&digits), op, "{message}");
    ensure!(
        dynamic_count(sizes) == op.group("dynamic_basis").len(),
        op,
        "mismatch between dynamic and static basis (kDynamic marker but no corresponding dynamic basis entry)"
    );
    let is_positive = op.is(&LINEARIZE_INDEX) || sizes.iter().all(|&size| size > 0 || size == DYNAMIC);
    ensure!(is_positive, op, "no basis element may be statically non-positive");
    Ok(())
}

pub(super) fn access(op: OpRef) -> Result {
    let (memref, indices) = (op.ty(op.group("memref")[0]), Applied::of(op.ir, op.id));
    let value = op.results().next().unwrap_or(op.operand(0));
    let (is_valid, message) = match op.def() {
        def if *def == LOAD => (op.ty(value) == memref.element(), "result type must match element type of memref"),
        def if *def == STORE => {
            (op.ty(value) == memref.element(), "value to store must have the same type as memref element type")
        }
        _ => (
            op.ty(value).element() == memref.element() || op.is(&PREFETCH),
            "requires memref and vector types of the same elemental type",
        ),
    };
    ensure!(is_valid, op, "{message}");
    ensure!(indices.map.results.len() == memref.dims().len(), op, "affine map num results must equal memref rank");
    ensure!(indices.operands.len() == input_count(&indices.map), op, "expects as many subscripts as affine map inputs");
    inputs(op, &indices)
}

pub(super) fn dma(op: OpRef) -> Result {
    let accesses = dma_accesses(op).ok_or_else(|| op.error("incorrect number of operands"))?;
    let (counts, is_start) = (dma_counts(op, &accesses), op.is(&DMA_START));
    ensure!(counts.len() == 1 || is_start && counts.len() == 3, op, "incorrect number of operands");
    ensure!(
        counts.iter().all(|&count| op.ty(count).is_index()),
        op,
        "expected counts of elements to have 'index' type"
    );
    for ((memref, indices), (role, short)) in
        accesses.iter().rev().zip([("tag", "tag"), ("destination", "dst"), ("source", "src")])
    {
        let ty = op.ty(*memref);
        ensure!((ANY_MEMREF.test)(ty), op, "expected DMA {role} to be of memref type");
        ensure!(indices.map.results.len() == ty.dims().len(), op, "affine map num results must equal memref rank");
        let is_valid = indices.operands.iter().all(|&index| is_dimension(op, index));
        ensure!(is_valid, op, "{short} index must be a valid dimension or symbol identifier");
    }
    Ok(())
}

pub(super) fn for_loop(op: OpRef) -> Result {
    let arguments = op.region(0).argument_types();
    ensure!(
        arguments.first() == Some(&Type::INDEX),
        op,
        "expected body to have a single index argument for the induction variable"
    );
    for (names, side) in BOUNDS.into_iter().zip(["lower", "upper"]) {
        let bound = Applied::named(op.ir, op.id, names);
        inputs(op, &bound)?;
        ensure!(!bound.map.results.is_empty(), op, "expected {side} bound map to have at least one result");
    }
    ensure!(op.int_attr("step") > Some(0), op, "expected step to be a positive integer");
    let results = op.result_types();
    ensure!(
        op.ir.types(op.group("inits")) == results,
        op,
        "mismatch between the number of loop-carried values and results"
    );
    ensure!(arguments[1..] == *results, op, "mismatch between the number of basic block args and results");
    Ok(())
}

pub(super) fn condition(op: OpRef) -> Result {
    let condition = Applied::of(op.ir, op.id);
    let has_all = condition.operands.len() == input_count(&condition.map);
    ensure!(has_all, op, "operand count and condition integer set dimension and symbol count must match");
    ensure!(op.results().is_empty() || !op.region(1).is_empty(), op, "must have an else block if defining values");
    inputs(op, &condition)
}

pub(super) fn parallel(op: OpRef) -> Result {
    let (arguments, steps, sizes) =
        (op.region(0).argument_types(), integers(op.ir, op.id, "steps"), [0, 1].map(|side| group_sizes(op, side)));
    let (loops, lower, upper) = (arguments.len(), sizes[0].len(), sizes[1].len());
    ensure!(
        [lower, upper, steps.len()] == [loops; 3],
        op,
        "the number of region arguments ({loops}) and the number of map groups for lower ({lower}) and upper bound ({upper}), and the number of steps ({}) must all match",
        steps.len()
    );
    ensure!(arguments.iter().all(|ty| ty.is_index()), op, "expected the region arguments to be of index type");
    ensure!(steps.iter().all(|&step| step > 0), op, "expected each step to be a positive integer");
    let maps = PARALLEL_BOUNDS.map(|(name, _)| map_of(op.ir, op.id, name));
    for ((map, sizes), side) in maps.iter().zip(&sizes).zip(["lower", "upper"]) {
        let wanted: usize = sizes.iter().sum();
        ensure!(!sizes.contains(&0), op, "expected {side} bound map to have at least one result");
        ensure!(map.results.len() == wanted, op, "expected {side} bounds map to have {wanted} results");
    }
    let kinds = reductions(op);
    ensure!(kinds.len() == op.results().len(), op, "a reduction must be specified for each output");
    for (kind, ty) in kinds.into_iter().zip(op.result_types()) {
        let is_valid = crate::vector::Kind::of_atomic(kind)
            .is_none_or(|own| own.op(ty).is_some() && kind.name().ends_with('f') == ty.is_float());
        ensure!(is_valid, op, "result type cannot match reduction attribute");
    }
    ensure!(op.operands().len() == maps.iter().map(input_count).sum(), op, "{COUNT_MISMATCH}");
    Applied::parallel_bounds(op.ir, op.id).iter().try_for_each(|bounds| inputs(op, bounds))
}

pub(super) fn yielded(op: OpRef) -> Result {
    let parent = op.parent().filter(|parent| [&IF, &FOR, &PARALLEL].contains(&parent.def()));
    let results = parent.ok_or_else(|| op.error("only terminates affine.if/for/parallel regions"))?.result_types();
    ensure!(
        results.len() == op.operands().len(),
        op,
        "parent of yield must have same number of results as the yield operands"
    );
    ensure!(results == op.operand_types(), op, "types mismatch between yield op and its parent");
    Ok(())
}
