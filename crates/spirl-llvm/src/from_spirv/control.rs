//! Branches, calls, and the constructs that hold blocks.

use spirl_dialects::cf;
use spirl_ir::prelude::*;
use spirl_pass::convert::Converted;
use spirl_spirv as spirv;

use super::{Cv, Row, each};
use crate::dialect as llvm;

pub(super) fn rows() -> Vec<Row> {
    let rows: [Row; 5] = [
        (&spirv::BRANCH, |cv, op| branch(cv, op, &llvm::BR).map(drop)),
        (&spirv::BRANCH_CONDITIONAL, |cv, op| {
            let weights = op
                .attr("branch_weights")
                .and_then(Attr::as_array)
                .filter(|weights| weights.iter().any(|weight| weight.as_i64() != Some(0)));
            let new = branch(cv, op, &llvm::COND_BR)?;
            cv.set_attr(
                new,
                "branch_weights",
                weights.map(|all| Attr::dense_array(Type::I32, all.iter().filter_map(|weight| weight.as_i64()))),
            );
            Ok(())
        }),
        (&spirv::SWITCH, |cv, op| {
            let (new, ty) = (branch(cv, op, &llvm::SWITCH)?, cv.convert_type(op.operand_type(0))?);
            cv.set_attr(new, "case_values", cf::case_values(ty, spirv::switch_literals(op).collect()));
            Ok(())
        }),
        (&spirv::UNREACHABLE, |cv, op| cv.rename(op, &llvm::UNREACHABLE).map(drop)),
        (&spirv::FUNCTION_CALL, |cv, op| {
            let (arguments, results) = (cv.operands(op)?, cv.result_types(op)?);
            let new = cv.op_groups(
                &llvm::CALL,
                &[&arguments, &[]],
                &results,
                op.attr("callee").map(|callee| ("callee", callee)).as_slice(),
            );
            cv.replace_by(op, new)
        }),
    ];
    let returns = each([&spirv::RETURN, &spirv::RETURN_VALUE], |cv, op| cv.rename(op, &llvm::RETURN).map(drop));
    rows.into_iter().chain(returns).collect()
}

fn branch(cv: &mut Cv, op: OpRef, def: &'static OpDef) -> Converted<Op> {
    let selector = cv.get_all(op, &op.operands()[..usize::from(def != &llvm::BR)])?;
    let passed = (0..op.successors().len())
        .map(|index| cv.get_all(op, op.successor_operands(index)))
        .collect::<Converted<Vec<_>>>()?;
    let targets: Vec<_> =
        op.successors().iter().zip(&passed).map(|(&block, values)| (cv.block_for(block), &values[..])).collect();
    Ok(cv.branch(def, &selector, &targets))
}

/// Puts the blocks of each selection and loop in one body in its place, and drops the ops that only mark structure.
pub(super) fn flatten_constructs(b: &mut Builder) {
    let marks = [&spirv::SELECTION_HEADER, &spirv::SELECTION_MERGE, &spirv::CONTINUE_TARGET, &spirv::DECORATE];
    // From the last, so that splitting a block never moves an op twice.
    for op in b.walk().collect::<Vec<_>>().into_iter().rev() {
        if marks.contains(&b.def(op)) {
            b.erase(op);
        } else if b.is(op, &spirv::SELECTION) || b.is(op, &spirv::LOOP) {
            flatten(b.before(op), op);
        } else if b.is(op, &spirv::SPEC_CONSTANT_OPERATION) {
            unwrap_operation(b, op);
        }
    }
}

fn unwrap_operation(b: &mut Builder, op: Op) -> Option<()> {
    let wrapped = b.first_op(b.entry_of(op, 0)?)?;
    b.move_op(wrapped, Position::Before(op));
    b.replace_by(op, wrapped)
}

fn flatten(b: &mut Builder, op: Op) -> Option<()> {
    let (region, here) = (b.regions(op)[0], b.block_of(op)?);
    let only_merges = |block| {
        b.first_op(block) == b.last_op(block)
            && b.last_op(block).is_some_and(|end| {
                b.def(end).has(Traits::TERMINATOR) && (b.is(end, &spirv::MERGE) || !b.successors(end).is_empty())
            })
    };
    if b.results(op).is_empty() && b.blocks(region).nth(2).is_none() && b.blocks(region).all(only_merges) {
        return b.replace(op, &[]);
    }
    let (entry, end, rest) = (b.entry(region)?, b.last_op(b.last_block(region)?)?, b.split_block(Position::Before(op)));
    b.move_blocks(region, b.region_of(here)?, Some(rest));
    b.inline_block(entry, Position::End(here), &[]);
    let values = Few::from(b.operands(end));
    b.before(end).branch(&spirv::BRANCH, &[], &[(rest, &values)]);
    b.erase(end);
    let results: Few<_> = b.results(op).map(|result| b.add_argument(rest, b.ty(result), b.loc)).collect();
    b.replace(op, &results)
}
