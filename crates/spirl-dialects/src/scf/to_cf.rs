//! `--convert-scf-to-cf`: structured control flow as blocks and branches.

use spirl_ir::prelude::*;
use spirl_pass::{OptionDef, OptionKind, PassDef};

use super::flow::{is_bare, yielded};
use super::*;
use crate::arith::{self, IntPredicate};
use crate::cf;

/// Runs [`lower_to_branches`] everywhere.
pub static CONVERT_TO_CF: PassDef =
    PassDef::new("convert-scf-to-cf", "Turn structured control flow into blocks and branches", |pass| {
        pass.for_each_body(lower_to_branches)
    })
    .options(&[OptionDef::new(
        "allow-pattern-rollback",
        OptionKind::Flag,
        "true",
        "Accepted, and changes nothing",
    )]);

/// Replaces the `scf` ops in one body with `cf` ones. A parallel loop becomes a sequential one.
pub fn lower_to_branches(b: &mut Builder) -> Result {
    let structured: Vec<_> = b.walk().filter(|&op| !b.regions(op).is_empty()).collect();
    structured.into_iter().try_for_each(|op| reduce::serialize_grid(b, op))?;
    let lowerings = [
        (&FOR, lower_for as fn(&mut Builder, Op)),
        (&IF, lower_if),
        (&WHILE, lower_while),
        (&INDEX_SWITCH, lower_switch),
        (&EXECUTE_REGION, lower_execute_region),
    ];
    // From the last and the outermost, so that no op or block moves twice.
    for op in b.walk_post_order().into_iter().rev() {
        if let Some((_, lower)) = lowerings.iter().find(|row| b.is(op, row.0)) {
            if let Some(holder) = b.view(op).parent().filter(|holder| holder.def().has(Traits::SINGLE_BLOCK)) {
                let cause = format_args!("the region of '{}' around it can have only one block", holder.name());
                return Err(b
                    .view(op)
                    .bare_error(format_args!("failed to legalize operation '{}': {cause}", b.def(op).name)));
            }
            b.fold(op);
            lower(b.before(op), op);
        }
    }
    Ok(())
}

/// Ends the block of `op` just before it, leaving the builder there, and returns the new block that starts with `op`.
fn split(b: &mut Builder, op: Op) -> Block {
    let here = b.block_at(Position::Before(op));
    b.append_to(here);
    b.split_block(Position::Before(op))
}

/// Moves region `index` of `op` to before `rest`, and returns its first block and its last op.
fn unwrap_region(b: &mut Builder, op: Op, index: usize, rest: Block) -> Option<(Block, Op)> {
    let region = b.regions(op)[index];
    let ends = (b.entry(region)?, b.last_op(b.last_block(region)?)?);
    b.move_blocks(region, b.region_of(rest)?, Some(rest));
    Some(ends)
}

/// Replaces the terminator `end` with a branch that passes its operands to `target`.
fn jump(b: &mut Builder, end: Op, target: Block) -> Op {
    let values = Few::from(b.operands(end));
    let branch = b.detour(Position::Before(end), |b| cf::br(b, target, &values));
    b.erase(end);
    branch
}

/// Replaces `op` with new arguments of `block`.
fn take_results(b: &mut Builder, op: Op, block: Block) {
    let values: Few<_> = b.results(op).map(|result| b.add_argument(block, b.ty(result), b.loc)).collect();
    b.replace(op, &values);
}

/// LLVM reads a loop's attributes from the branch back to its start.
fn keep_loop_attrs(b: &mut Builder, op: Op, latch: Op) {
    let attrs = b.discardable_attrs(op).iter().filter(|(name, _)| name.starts_with("llvm."));
    b.set_discardable_attrs(latch, attrs.copied());
}

fn lower_for(b: &mut Builder, op: Op) {
    let (rest, operands) = (split(b, op), Few::from(b.operands(op)));
    let Some((header, end)) = unwrap_region(b, op, 0, rest) else { return };
    let (arguments, first) = (Few::from(b.arguments(header)), b.ir.split_block(b.start(header)));
    let next = b.detour(Position::Before(end), |b| b.apply(&arith::ADDI, &[arguments[0], operands[2]]));
    b.set_operands(end, &[&[next], b.operands(end)].concat());
    let latch = jump(b, end, header);
    keep_loop_attrs(b, op, latch);
    cf::br(b, header, &[&operands[..1], &operands[3..]].concat());
    let below = if b.attr(op, "unsignedCmp").is_some() { IntPredicate::Ult } else { IntPredicate::Slt };
    let goes_on = arith::cmpi(b.append_to(header), below, arguments[0], operands[1]);
    cf::cond_br(b, goes_on, (first, &[]), (rest, &[]));
    b.replace(op, &arguments[1..]);
}

/// Moves region `index` of `op` to before `join`, to which it then goes, and returns where it starts.
fn unwrap_arm(b: &mut Builder, op: Op, index: usize, join: Block) -> Block {
    let Some((first, end)) = unwrap_region(b, op, index, join) else { return join };
    jump(b, end, join);
    first
}

fn lower_if(b: &mut Builder, op: Op) {
    let join = split(b, op);
    if !b.results(op).is_empty() {
        let rest = b.ir.split_block(b.after(op));
        b.detour(Position::End(join), |b| cf::br(b, rest, &[]));
    }
    let [then, otherwise] = [0, 1].map(|side| unwrap_arm(b, op, side, join));
    cf::cond_br(b, b.operand(op, 0), (then, &[]), (otherwise, &[]));
    take_results(b, op, join);
}

fn lower_while(b: &mut Builder, op: Op) {
    let (rest, after) = (split(b, op), body(b, op, 1));
    let only_loops = is_bare(b, after) && b.is(terminator(b, op, 1), &YIELD) && yielded(b, op, 1) == b.arguments(after);
    let Some((before, condition)) = unwrap_region(b, op, 0, rest) else { return };
    cf::br(b, before, &Few::from(b.operands(op)));
    let (passed, next) = (Few::from(b.operands(condition)), if only_loops { before } else { after });
    let latch = if only_loops { None } else { unwrap_region(b, op, 1, rest).map(|(_, end)| jump(b, end, before)) };
    let test = cf::cond_br(b.before(condition), passed[0], (next, &passed[1..]), (rest, &[]));
    keep_loop_attrs(b, op, latch.unwrap_or(test));
    b.erase(condition);
    b.replace(op, &passed[1..]);
}

fn lower_switch(b: &mut Builder, op: Op) {
    let (here, join) = (b.block_at(Position::Before(op)), split(b, op));
    let (index, values) = (b.operand(op, 0), b.view(op).array_attr("cases"));
    let is_narrow = values.iter().all(|&value| i32::try_from(value).is_ok());
    let ty = if is_narrow { Type::I32 } else { Type::I64 };
    let case =
        |(number, &value)| (Int::new(ty.storage_width(), value), (unwrap_arm(b, op, number + 1, join), Few::new()));
    let cases: Vec<_> = values.iter().enumerate().map(case).collect();
    let (default, flag) = (unwrap_arm(b, op, 0, join), b.value(&arith::INDEX_CAST, &[index], ty));
    if is_narrow {
        // An index that loses bits in the cast matches no case.
        let (restored, dispatch) =
            (b.value(&arith::INDEX_CAST, &[flag], Type::INDEX), b.split_block(Position::End(here)));
        let fits = arith::cmpi(b, IntPredicate::Eq, restored, index);
        cf::cond_br(b, fits, (dispatch, &[]), (default, &[]));
        b.append_to(dispatch);
    }
    cf::switch(b, flag, &(default, Few::new()), &cases);
    take_results(b, op, join);
}

pub(super) fn lower_execute_region(b: &mut Builder, op: Op) {
    let rest = split(b, op);
    let ends = b.blocks(b.regions(op)[0]).filter_map(|block| b.last_op(block));
    let yields: Few<_> = ends.filter(|&end| b.is(end, &YIELD)).collect();
    let Some((first, _)) = unwrap_region(b, op, 0, rest) else { return };
    cf::br(b, first, &[]);
    yields.into_iter().for_each(|end| _ = jump(b, end, rest));
    take_results(b, op, rest);
}
