//! The meaning, folds and canonicalizations of the ops.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use spirl_ir::prelude::*;

use super::*;

fn narrow(int: &Int) -> Int {
    int.resize(32, false)
}

/// Applies `operation`, unless the folder asks and a 32-bit target would get another result.
pub(super) fn binary(e: &Eval, operation: impl Fn(&Int, &Int) -> Option<Int>) -> Option<Scalar> {
    e.try_ints(|a, b| {
        operation(a, b).filter(|wide| !e.is_folding || operation(&narrow(a), &narrow(b)) == Some(narrow(wide)))
    })
}

pub(super) fn extreme(e: &Eval, which: Ordering, signed: bool) -> Option<Scalar> {
    binary(e, |a, b| Some(if a.compare(b, signed) == which { a } else { b }.clone()))
}

pub(super) fn shift(e: &Eval, shift: fn(&Int, u32) -> Int) -> Option<Scalar> {
    binary(e, |value, count| Some(shift(value, count.shift_count(value.width())?)))
}

pub(super) fn cast<const SIGNED: bool>(e: &Eval) -> Option<Scalar> {
    let (input, result) = (e.int(0)?, e.int(0)?.resize(e.width, SIGNED));
    require!(!e.is_folding || e.ty.is_index() || narrow(input).resize(e.width, SIGNED) == result);
    Some(result.into())
}

pub(super) fn compare(e: &Eval) -> Option<Scalar> {
    let (predicate, a, b) = (predicate(e.op)?, e.int(0)?, e.int(1)?);
    let holds = predicate.holds(a, b);
    (!e.is_folding || holds == predicate.holds(&narrow(a), &narrow(b))).then(|| holds.into())
}

pub(super) fn zero_offset(b: &mut Builder, op: Op) -> Option<Folded> {
    require!(b.constant_i64(b.operand(op, 1))? == 0);
    Folded::to(b.operand(op, 0))
}

pub(super) fn mul(b: &mut Builder, op: Op) -> Option<Folded> {
    match b.constant_i64(b.operand(op, 1))? {
        0 => Folded::to(Attr::index(0)),
        1 => Folded::to(b.operand(op, 0)),
        _ => None,
    }
}

/// Decides a comparison of a value with itself, or of a minimum or maximum with a constant beyond its bound.
pub(super) fn cmp(b: &mut Builder, op: Op) -> Option<Folded> {
    let (predicate, lhs, rhs) = (predicate(b.view(op))?, b.operand(op, 0), b.operand(op, 1));
    if lhs == rhs {
        return Folded::to(Attr::bool(predicate.accepts(Equal)));
    }
    let (limit, extreme) = (b.constant_int(rhs)?, b.defining_op(lhs)?);
    let kinds = [(&MAXS, Greater, true), (&MAXU, Greater, false), (&MINS, Less, true), (&MINU, Less, false)];
    let (_, side, signed) = kinds.into_iter().find(|kind| b.is(extreme, kind.0))?;
    let bound = b.constant_int(b.operand(extreme, 1))?;
    let decide = |width: u32| {
        let (bound, limit) = (bound.resize(width, false), limit.resize(width, false));
        let far = match (side, signed) {
            (Greater, true) => Int::signed_max(width),
            (_, true) => Int::signed_min(width),
            _ => Int::new(width, if side == Greater { -1 } else { 0 }),
        };
        // Read with the other signedness, a range that crosses the sign bit is no longer a range.
        let is_equality = matches!(predicate, IntPredicate::Eq | IntPredicate::Ne);
        let reading = if is_equality { signed } else { predicate.is_signed() };
        require!(reading == signed || bound.is_negative() == far.is_negative());
        let (from, to) = (bound.compare(&limit, reading), far.compare(&limit, reading));
        let orders = [Less, Equal, Greater].into_iter().filter(|order| (from.min(to)..=from.max(to)).contains(order));
        let answer = predicate.accepts(from);
        orders.map(|order| predicate.accepts(order)).all(|other| other == answer).then_some(answer)
    };
    decide(64).filter(|&answer| decide(32) == Some(answer)).and_then(|answer| Folded::to(Attr::bool(answer)))
}

/// `(x op a) op b` is `x op (a op b)`.
pub(super) fn merge_constants(b: &mut Builder, op: Op) -> Option<()> {
    let outer = b.constant(b.operand(op, 1))?;
    let inner = b.defined_by(b.operand(op, 0), b.def(op))?;
    let merged = b.view(op).evaluate(&[outer, b.constant(b.operand(inner, 1))?], 0)?;
    let merged = b.materialize(&DIALECT, merged, Type::INDEX)?;
    b.replace_with(op, b.def(op), &[b.operand(inner, 0), merged], &[])
}

/// `x - y == 0` is `x == y`. No order can be told so, since the difference wraps.
pub(super) fn compare_difference(b: &mut Builder, op: Op) -> Option<()> {
    require!(matches!(predicate(b.view(op))?, IntPredicate::Eq | IntPredicate::Ne));
    let zero = [1, 0].into_iter().find(|&side| b.constant_i64(b.operand(op, side)) == Some(0))?;
    let difference = b.defined_by(b.operand(op, 1 - zero), &SUB)?;
    let operands = [b.operand(difference, 1 - zero), b.operand(difference, zero)];
    b.replace_with(op, &CMP, &operands, &[("pred", b.attr(op, "pred")?)])
}
