//! Structured control flow: selections and loops as regions, and the markers for what a region cannot hold.
//!
//! A branch cannot leave a region. So a selection that is left by a `break` or a `continue` stays in the region of
//! its loop or switch, where those are plain branches, and a pair of markers says where it begins and merges.

use spirl_ir::prelude::*;

use super::constraints::*;
use super::rewrites;
use crate::syntax::{case_of, parse_keyword_attr};
use crate::{BRANCH, BRANCH_CONDITIONAL, DIALECT, LoopControl, SWITCH, SelectionControl};

spirl_ir::type_constraints! {
    TOKEN "none type" = |ty| ty == Type::NONE, only Type::NONE;
}

const SELECTION_CONTROL: AttrDef = required("selection_control", SelectionControl::ATTR);

static CONSTRUCT: OpSpec = OpSpec::NEW
    .results(&[many("results", ANY)])
    .regions(&[RegionDef::any("body")])
    .types(&[IN_FUNCTION])
    .with(Traits::KEEPS_BLOCKS)
    .syntax(parse_construct, print_construct);

ops! { DIALECT;
    /// A header block that branches, the blocks it chooses between, and last the block where they merge.
    SELECTION "spirv.mlir.selection" =
        CONSTRUCT.attrs(&[SELECTION_CONTROL]).verify_regions(verify_selection).rewrites(&[rewrites::selection_of_stores]);
    /// An entry block, the header, the body, the block that branches back, and last the merge block.
    LOOP "spirv.mlir.loop" = CONSTRUCT
        .attrs(&[required("loop_control", LoopControl::ATTR), optional_attr("parameters", I64_ARRAY_ATTR)])
        .verify_regions(verify_loop);
    /// Ends a selection or a loop, and gives its results.
    MERGE "spirv.mlir.merge" = OpSpec::NEW
        .operands(&[many("operands", ANY)])
        .parents(&["spirv.mlir.selection", "spirv.mlir.loop"])
        .with(Traits::PURE.and(Traits::TERMINATOR).and(Traits::RETURN_LIKE))
        .format("attr-dict ($operands^ `:` type($operands))?");
    /// Makes the branch after it the header of a selection that has no region.
    SELECTION_HEADER "spirv.mlir.selection_header" = OpSpec::NEW
        .attrs(&[SELECTION_CONTROL])
        .results(&[one("selection", TOKEN)])
        .types(&[IN_FUNCTION])
        .syntax(parse_header, print_control)
        .verify(verify_header);
    /// Starts the block where the selection with this header merges.
    SELECTION_MERGE "spirv.mlir.selection_merge" = OpSpec::NEW
        .operands(&[one("selection", TOKEN)])
        .format("$selection attr-dict")
        .verify(verify_selection_merge);
    /// Starts the block that a `continue` goes to, where that is not the one that branches back.
    CONTINUE_TARGET "spirv.mlir.continue_target" =
        OpSpec::NEW.parents(&["spirv.mlir.loop"]).format("attr-dict").verify(verify_starts_block);
    /// Gives its attributes to a block argument as decorations.
    DECORATE "spirv.mlir.decorate" =
        OpSpec::NEW.operands(&[one("value", ANY)]).format("$value attr-dict `:` type($value)");
}

/// The block of a loop's `region` that is marked as its continue target.
pub(crate) fn marked_continue_target(ir: &Body, region: Region) -> Option<Block> {
    ir.blocks(region).skip(2).find(|&block| ir.ops(block).take(2).any(|op| ir.is(op, &CONTINUE_TARGET)))
}

fn parse_control(p: &mut Parser, state: &mut OpState) -> Result {
    let name = state.def.attrs[0].name;
    let def = if state.def == &LOOP { LoopControl::DEF } else { SelectionControl::DEF };
    state.set_attr(name, def.attr(0));
    if !p.eat("control") {
        return Ok(());
    }
    p.enclosed("()", |p| {
        parse_keyword_attr(p, state, def, name)?;
        if state.def == &LOOP && p.eat(",") {
            state.set_attr("parameters", Attr::array(p.list(|p| p.integer().map(Attr::i64))?));
        }
        Ok(())
    })
}

fn print_control(p: &mut Printer, op: OpRef) {
    let (control, parameters) = (case_of(op, op.def().attrs[0].name), op.attr("parameters").and_then(Attr::as_array));
    if control != "None" {
        p.put((" control(", &*control, parameters.map(|all| (", ", List(all.iter().map(|it| it.as_i64())))), ")"));
    }
}

fn parse_header(p: &mut Parser, state: &mut OpState) -> Result {
    state.results.push(Type::NONE);
    parse_control(p, state)
}

fn parse_construct(p: &mut Parser, state: &mut OpState) -> Result {
    parse_control(p, state)?;
    if p.eat("->") {
        state.results = p.types()?;
    }
    p.region(state, &[])
}

fn print_construct(p: &mut Printer, op: OpRef) {
    print_control(p, op);
    p.put(((!op.results().is_empty()).then(|| (" -> ", op.result_types())), " "));
    p.region(op.region(0), RegionStyle::NO_ARGUMENTS);
}

/// Checks the merge block of a construct, and returns all its blocks.
fn verify_merge(op: OpRef) -> Result<Vec<Block>> {
    let (ir, blocks) = (op.ir, op.ir.blocks(op.region(0).id).collect::<Vec<_>>());
    let Some((&last, others)) = blocks.split_last() else {
        ensure!(op.results().is_empty(), op, "must have a merge block to give its results");
        return Ok(blocks);
    };
    let Some(merge) = ir.first_op(last).filter(|&first| ir.is(first, &MERGE)) else {
        return Err(op.error("last block must be the merge block with only one 'spirv.mlir.merge' op"));
    };
    let is_misplaced = others.iter().any(|&block| ir.last_op(block).is_some_and(|end| ir.is(end, &MERGE)));
    ensure!(!is_misplaced, op, "should not have 'spirv.mlir.merge' op outside the merge block");
    let has_results = op.with(merge).operand_types() == op.result_types();
    ensure!(has_results, op, "result types must match the types that 'spirv.mlir.merge' gives");
    Ok(blocks)
}

fn verify_selection(op: OpRef) -> Result {
    ensure!(verify_merge(op)?.len() != 1, op, "must have a selection header block");
    Ok(())
}

fn verify_loop(op: OpRef) -> Result {
    let (ir, blocks) = (op.ir, verify_merge(op)?);
    let (entry, header, rest) = match blocks[..] {
        [] => return Ok(()),
        [_] => return Err(op.error("must have an entry block branching to the loop header block")),
        [_, _] => return Err(op.error("must have a loop header block branched from the entry block")),
        [entry, header, ref rest @ .., _] => (entry, header, rest),
    };
    let enters = ir.first_op(entry).is_some_and(|first| ir.is(first, &BRANCH) && ir.successors(first) == [header]);
    ensure!(enters, op, "entry block must only have one 'spirv.Branch' op to the second block");
    let Some((&back, body)) = rest.split_last() else {
        return Err(op.error("requires a loop continue block branching to the loop header block"));
    };
    let goes_back = |block| ir.block_successors(block).contains(&header);
    ensure!(
        goes_back(back),
        op,
        "second to last block must be the loop continue block that branches to the loop header block"
    );
    let has_others = goes_back(header) || body.iter().any(|&block| goes_back(block));
    ensure!(!has_others, op, "can only have the entry and loop continue block branching to the loop header block");
    Ok(())
}

fn verify_header(op: OpRef) -> Result {
    let branches = op.ir.next(op.id).is_some_and(|next| op.ir.is(next, &BRANCH_CONDITIONAL) || op.ir.is(next, &SWITCH));
    ensure!(branches, op, "must come just before a 'spirv.BranchConditional' or a 'spirv.Switch'");
    ensure!(op.ir.uses(op.result(0)).count() <= 1, op, "must have at most one merge block");
    Ok(())
}

fn verify_starts_block(op: OpRef) -> Result {
    let is_marker = |other| op.ir.is(other, &SELECTION_MERGE) || op.ir.is(other, &CONTINUE_TARGET);
    ensure!(op.ir.previous(op.id).is_none_or(is_marker), op, "must start its block");
    Ok(())
}

fn verify_selection_merge(op: OpRef) -> Result {
    let header = op.defining(op.operand(0)).filter(|header| header.is(&SELECTION_HEADER));
    let is_beside = header.is_some_and(|header| op.ir.parent(header.id) == op.ir.parent(op.id));
    ensure!(is_beside, op, "operand must come from a 'spirv.mlir.selection_header' in the same region");
    verify_starts_block(op)
}
