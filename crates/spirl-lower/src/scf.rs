//! The lowering of `scf` to selection and loop regions. As in MLIR, results travel through function variables.

use spirl_dialects::scf;
use spirl_ir::prelude::*;
use spirl_pass::convert::{Converted, Refusal, refuse};
use spirl_spirv::types::pointer;
use spirl_spirv::{self as spirv, StorageClass};

use crate::expr::{Expr, emit};
use crate::{Cv, Row};

/// The patterns for `scf`.
pub static PATTERNS: &[Row] = &[(&scf::IF, lower_if), (&scf::FOR, lower_for), (&scf::WHILE, lower_while)];

/// A variable for each result of `op`, with the type that it holds.
fn variables(cv: &mut Cv, op: OpRef) -> Converted<Few<(Value, Type)>> {
    if cv.state.options.is_complete && op.results().any(|result| op.ty(result).is_memref()) {
        return refuse("a memref cannot be carried through control flow; carry an index into one buffer instead");
    }
    Ok(cv.result_types(op)?.into_iter().map(|ty| (variable(cv, ty), ty)).collect())
}

/// A new variable of the function that holds a value of type `ty`.
pub fn variable(cv: &mut Cv, ty: Type) -> Value {
    let class = StorageClass::Function;
    cv.value_with(&spirv::VARIABLE, &[], pointer(ty, class), &[("storage_class", class.attr())])
}

fn store(cv: &mut Cv, variables: &[(Value, Type)], values: &[Value]) {
    variables.iter().zip(values).for_each(|(&(variable, _), &value)| _ = cv.op(&spirv::STORE, &[variable, value], &[]));
}

/// Ends `construct` with the block `merge`, then loads the results of `op` after it.
fn finish(cv: &mut Cv, op: OpRef, construct: Op, merge: Block, variables: &[(Value, Type)]) -> Converted {
    close(cv, construct, merge);
    let mut results: Few<_> = variables.iter().map(|&(variable, _)| variable).collect();
    for index in 0..results.len() {
        // MLIR loads those of an `scf.while` from the last.
        let index = if op.is(&scf::WHILE) { results.len() - 1 - index } else { index };
        results[index] = cv.value(&spirv::LOAD, &[results[index]], variables[index].1);
    }
    cv.replace(op, &results)
}

/// Writes the block of `region` at the end of `block`, with the arguments of `header` for its own. Returns the
/// converted operands of its terminator, and leaves the builder where that would be.
fn inline(cv: &mut Cv, region: RegionRef, block: Block, header: Block) -> Converted<Few<Value>> {
    region.arguments().iter().enumerate().for_each(|(index, &argument)| cv.map(argument, cv.arguments(header)[index]));
    cv.append_to(block);
    inline_ops(cv, region)
}

/// Writes the ops in the block of `region` but for its terminator, and returns that one's converted operands.
pub fn inline_ops(cv: &mut Cv, region: RegionRef) -> Converted<Few<Value>> {
    let (source, terminator) = region.entry().zip(region.terminator()).ok_or(Refusal(None))?;
    cv.convert_ops(source.ops().take_while(|op| op.id != terminator.id))?;
    cv.operands(terminator)
}

/// A new selection or loop, with its region, its first block, and the block that is to be its last.
fn construct(cv: &mut Cv, def: &'static OpDef, (control, none): (&str, Attr)) -> (Op, Region, Block, Block) {
    let construct = cv.op_with(def, &[], &[], &[(control, none)]);
    let region = cv.regions(construct)[0];
    (construct, region, cv.block(region, &[]), cv.create_block())
}

fn selection(cv: &mut Cv) -> (Op, Region, Block, Block) {
    construct(cv, &spirv::SELECTION, ("selection_control", spirl_spirv::SelectionControl::None.attr()))
}

/// A new loop whose first block enters a header with these arguments: the op, its region, the header and the merge.
pub fn begin_loop(cv: &mut Cv, initial: &[Value]) -> (Op, Region, Block, Block) {
    let (construct, region, entry, merge) =
        construct(cv, &spirv::LOOP, ("loop_control", spirl_spirv::LoopControl::None.attr()));
    let header = cv.b.block(region, &cv.b.types(initial));
    cv.append_to(entry).branch(&spirv::BRANCH, &[], &[(header, initial)]);
    cv.append_to(header);
    (construct, region, header, merge)
}

/// Ends `construct` with the block `merge`, and leaves the builder after it.
pub fn close(cv: &mut Cv, construct: Op, merge: Block) {
    let region = cv.regions(construct)[0];
    cv.move_block(merge, region, None);
    cv.append_to(merge).op(&spirv::MERGE, &[], &[]);
    cv.b.seek(cv.b.after(construct));
}

/// A loop within a formula, which applies `step` to its state for as long as `goes_on`. Returns the first of the state.
pub fn repeat<'e, const N: usize>(
    initial: [Expr<'e>; N],
    goes_on: impl FnOnce([Expr<'e>; N]) -> Expr<'e>,
    step: impl FnOnce([Expr<'e>; N]) -> [Expr<'e>; N],
) -> Expr<'e> {
    let (Expr { e, ty, .. }, values) = (initial[0], |state: [Expr; N]| state.map(|part| part.value));
    let result = e.with(|cv| variable(cv, ty));
    let (construct, region, header, merge) = e.with(|cv| begin_loop(cv, &values(initial)));
    let state: [_; N] = std::array::from_fn(|index| e.of(e.with(|cv| cv.arguments(header)[index])));
    let condition = goes_on(state).value;
    e.with(|cv| {
        cv.op(&spirv::STORE, &[result, state[0].value], &[]);
        let body = cv.block(region, &[]);
        cv.branch(&spirv::BRANCH_CONDITIONAL, &[condition], &[(body, &[]), (merge, &[])]);
        cv.append_to(body);
    });
    let next = values(step(state));
    e.with(|cv| {
        cv.branch(&spirv::BRANCH, &[], &[(header, &next)]);
        close(cv, construct, merge);
    });
    e.op(&spirv::LOAD, &[e.of(result)], ty)
}

fn lower_if(cv: &mut Cv, op: OpRef) -> Converted {
    let (condition, variables) = (cv.operand(op, 0)?, variables(cv, op)?);
    let (construct, region, header, merge) = selection(cv);
    let mut targets = [(merge, &[][..]); 2];
    for (source, target) in op.regions().zip(&mut targets).filter(|(source, _)| !source.is_empty()) {
        target.0 = cv.block(region, &[]);
        let yielded = inline(cv, source, target.0, header)?;
        store(cv, &variables, &yielded);
        cv.branch(&spirv::BRANCH, &[], &[(merge, &[])]);
    }
    cv.append_to(header).branch(&spirv::BRANCH_CONDITIONAL, &[condition], &targets);
    finish(cv, op, construct, merge, &variables)
}

fn lower_for(cv: &mut Cv, op: OpRef) -> Converted {
    let (operands, variables) = (cv.operands(op)?, variables(cv, op)?);
    let (&[lower, upper, step], initial) = operands.split_first_chunk().ok_or(Refusal(None))?;
    // A loop that runs no iteration yields its initial values.
    let signed = op.attr("unsignedCmp").is_none();
    let bound = |index| op.ir.constant_int(op.operand(index));
    if !bound(0).zip(bound(1)).is_some_and(|(lower, upper)| lower.compare(&upper, signed).is_lt()) {
        store(cv, &variables, initial);
    }
    let width = op.operand_type(0).width().filter(|_| !cv.state.is_native(op.operand_type(0)));
    let [lower, upper, step] = [lower, upper, step]
        .map(|value| width.map_or(value, |width| emit(cv, |e| e.of(value).extended(width, signed).value)));
    let carried: Few<_> = std::iter::once(&lower).chain(initial).copied().collect();
    let (construct, region, header, merge) = begin_loop(cv, &carried);
    let (counter, body) = (cv.arguments(header)[0], cv.block(region, &[]));
    let goes_on = cv.value(if signed { &spirv::S_LESS_THAN } else { &spirv::U_LESS_THAN }, &[counter, upper], Type::I1);
    cv.branch(&spirv::BRANCH_CONDITIONAL, &[goes_on], &[(body, &[]), (merge, &[])]);
    let mut yielded = inline(cv, op.region(0), body, header)?;
    store(cv, &variables, &yielded);
    yielded.insert(0, cv.apply(&spirv::I_ADD, &[counter, step]));
    cv.branch(&spirv::BRANCH, &[], &[(header, &yielded)]);
    finish(cv, op, construct, merge, &variables)
}

fn lower_while(cv: &mut Cv, op: OpRef) -> Converted {
    let (initial, variables) = (cv.operands(op)?, variables(cv, op)?);
    let (construct, region, header, merge) = begin_loop(cv, &initial);
    let passed = inline(cv, op.region(0), header, header)?;
    let (&condition, passed) = passed.split_first().ok_or(Refusal(None))?;
    store(cv, &variables, passed);
    let body = cv.b.block(region, &cv.b.types(passed));
    cv.branch(&spirv::BRANCH_CONDITIONAL, &[condition], &[(body, passed), (merge, &[])]);
    let yielded = inline(cv, op.region(1), body, body)?;
    cv.branch(&spirv::BRANCH, &[], &[(header, &yielded)]);
    finish(cv, op, construct, merge, &variables)
}
