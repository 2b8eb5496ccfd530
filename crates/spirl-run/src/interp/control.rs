//! Calls, branches and structured control flow.

use spirl_dialects::{cf, func, gpu, memref, scf, ub};
use spirl_ir::prelude::*;

use super::value::{Ran, Val, trap};
use super::{Cx, Row};

pub(super) static HANDLERS: &[Row] = &[
    (&func::CALL, call),
    (&func::RETURN, return_from),
    (&gpu::RETURN, return_from),
    (&ub::UNREACHABLE, unreachable),
    (&cf::BR, |cx| branch(cx, 0)),
    (&cf::COND_BR, conditional_branch),
    (&cf::SWITCH, |cx| {
        let flag = cx.operand(0).int()?;
        branch(
            cx,
            cf::cases(cx.op)
                .iter()
                .position(|(value, _)| value.resize(flag.width(), true) == *flag)
                .map_or(0, |case| case + 1),
        )
    }),
    (&cf::ASSERT, |cx| match cx.operand(0).truth()? {
        true => Ok(()),
        false => trap(format_args!(
            "an assertion failed: {}",
            cx.op.attr("msg").and_then(Attr::as_str).map_or("", Sym::as_str)
        )),
    }),
    (&scf::IF, |cx| enter(cx, usize::from(!cx.operand(0).truth()?))),
    (&scf::EXECUTE_REGION, |cx| enter(cx, 0)),
    (&memref::ALLOCA_SCOPE, |cx| enter(cx, 0)),
    (&scf::INDEX_SWITCH, |cx| {
        let flag = cx.operand(0).number()?;
        enter(cx, cx.op.array_attr("cases").iter().position(|&case| case == flag).map_or(0, |case| case + 1))
    }),
    (&scf::FOR, |cx| {
        cx.begin(cx.op.id);
        next_round(cx, cx.op, cx.operand(0).int()?.clone(), cx.all(&cx.op.operands()[3..]))
    }),
    (&scf::WHILE, |cx| {
        cx.begin(cx.op.id);
        cx.jump(scf::body(cx.op.ir, cx.op.id, 0), cx.all(cx.op.operands()))
    }),
    (&scf::CONDITION, |cx| {
        let (parent, passed) = (parent(cx)?.id, cx.all(&cx.op.operands()[1..]));
        if cx.operand(0).truth()? {
            cx.jump(scf::body(cx.op.ir, parent, 1), passed)
        } else {
            end_loop(cx, parent, passed)
        }
    }),
    (&scf::YIELD, yield_to_parent),
    (&memref::ALLOCA_SCOPE_RETURN, yield_to_parent),
];

pub(super) fn unreachable(_: &mut Cx) -> Ran {
    trap("code that is marked unreachable is reached")
}

pub(super) fn parent<'m>(cx: &Cx<'_, 'm>) -> Ran<OpRef<'m>> {
    cx.op.parent().map_or_else(|| trap("a terminator stands outside any op"), Ok)
}

pub(super) fn call(cx: &mut Cx) -> Ran {
    let name = cx.op.attr("callee").and_then(Attr::as_symbol);
    let body = name.and_then(|name| cx.world.module.member(name)).and_then(|function| function.ir.inner(function.id));
    let arguments = cx.all(cx.op.operands());
    let Some(body) = body.filter(|body| body.first_block().is_some()) else {
        return super::host::call_external(cx, name.map_or("", Sym::as_str), &arguments);
    };
    cx.begin(cx.op.id);
    cx.it.frame().call = Some(cx.op.id);
    cx.it.enter(body, arguments)
}

pub(super) fn return_from(cx: &mut Cx) -> Ran {
    let results = cx.all(cx.op.operands());
    cx.it.frames.pop();
    let Some((ir, call)) = cx.it.frames.last().and_then(|frame| Some((frame.ir, frame.call?))) else { return Ok(()) };
    // A return may leave loops too.
    let loops = cx.op.ancestors().filter(|holder| holder.is(&spirl_spirv::LOOP)).count();
    cx.it.progress.truncate(cx.it.progress.len().saturating_sub(loops + 1));
    cx.bind(ir.results(call), results);
    Ok(())
}

/// Goes to successor `index`.
pub(super) fn branch(cx: &mut Cx, index: usize) -> Ran {
    cx.jump(cx.op.successors()[index], cx.all(cx.op.successor_operands(index)))
}

fn conditional_branch(cx: &mut Cx) -> Ran {
    branch(cx, usize::from(!cx.operand(0).truth()?))
}

/// Goes into region `index`, unless it is empty.
pub(super) fn enter(cx: &mut Cx, index: usize) -> Ran {
    cx.op.ir.entry_of(cx.op.id, index).map_or(Ok(()), |block| cx.jump(block, Vec::new()))
}

fn end_loop(cx: &mut Cx, op: Op, results: Vec<Val>) -> Ran {
    cx.it.progress.pop();
    cx.leave(op, results)
}

/// Runs the body of the `scf.for` op `op` at `counter`, or leaves it.
fn next_round(cx: &mut Cx, op: OpRef, counter: Int, mut carried: Vec<Val>) -> Ran {
    let (upper, step, signed) =
        (cx.get(op.operand(1)).int()?, cx.get(op.operand(2)).int()?, op.attr("unsignedCmp").is_none());
    if counter.compare(upper, signed).is_ge() {
        return end_loop(cx, op.id, carried);
    }
    if step.is_zero() || signed && step.is_negative() {
        return trap("the step of a loop is not positive");
    }
    cx.repeat();
    carried.insert(0, counter.into());
    cx.jump(scf::body(op.ir, op.id, 0), carried)
}

fn yield_to_parent(cx: &mut Cx) -> Ran {
    let (parent, values) = (parent(cx)?, cx.all(cx.op.operands()));
    if parent.is(&scf::FOR) {
        let (counter, step) = (
            cx.get(parent.ir.arguments(scf::body(parent.ir, parent.id, 0))[0]).int()?,
            cx.get(parent.operand(2)).int()?,
        );
        if counter.overflows(step, parent.attr("unsignedCmp").is_none(), Int::add) {
            return trap("the counter of a loop overflows");
        }
        next_round(cx, parent, counter.add(step), values)
    } else if parent.is(&scf::WHILE) {
        cx.repeat();
        cx.jump(scf::body(parent.ir, parent.id, 0), values)
    } else {
        cx.leave(parent.id, values)
    }
}
