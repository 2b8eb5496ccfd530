//! The canonicalizations of comparisons and selections.

use std::cmp::Ordering;

use spirl_ir::prelude::*;

use super::cast_rewrites::extended_pair;
use super::folds::pair;
use super::*;

fn replace_with_comparison(b: &mut Builder, op: Op, predicate: IntPredicate, operands: [Value; 2]) -> Option<()> {
    b.replace_with(op, &CMPI, &operands, &[("predicate", predicate.attr())])
}

/// The complement of a comparison is the opposite one.
pub(super) fn invert_comparison(b: &mut Builder, op: Op) -> Option<()> {
    require!(b.result_type(op) == Type::I1);
    let comparison = b.defined_by(complemented(b, b.result(op, 0))?, &CMPI)?;
    replace_with_comparison(b, op, IntPredicate::of_op(b.view(comparison))?.inverted(), pair(b, comparison).into())
}

/// Two values extended alike are equal if they were before.
pub(super) fn compare_unextended(b: &mut Builder, op: Op) -> Option<()> {
    let (_, inputs) = extended_pair(b, op)?;
    let predicate =
        IntPredicate::of_op(b.view(op)).filter(|predicate| matches!(predicate, IntPredicate::Eq | IntPredicate::Ne))?;
    replace_with_comparison(b, op, predicate, inputs)
}

/// An integer converted to a float compares with a constant as the integer does, if rounding cannot change that.
pub(super) fn compare_as_integers(b: &mut Builder, op: Op) -> Option<()> {
    let (lhs, rhs) = pair(b, op);
    let conversion = b.defining_op(lhs).filter(|&inner| [&SITOFP, &UITOFP].contains(&b.def(inner)))?;
    let (bound, input, signed) = (b.constant(rhs)?.as_float()?, b.operand(conversion, 0), b.is(conversion, &SITOFP));
    let (predicate, kind, width) = (FloatPredicate::of_op(b.view(op))?, bound.kind(), b.ty(input).width()?);
    let accepts = |order| predicate.accepts(Some(order));
    let [lowest, highest] = if signed {
        [Int::signed_min(width), Int::signed_max(width)]
    } else {
        [0, -1].map(|value| Int::new(width, value))
    };
    let [at_lowest, at_highest] = [lowest, highest].map(|int| Float::from_int(kind, &int, signed).compare(&bound));
    let known = |b: &mut Builder, result: bool| {
        let result = constant(b, Attr::bool(result));
        b.replace(op, &[result])
    };
    if at_lowest? == at_highest? {
        return known(b, accepts(at_lowest?));
    }
    // Below this magnitude integers convert exactly, and the others stay on their side of the bound.
    require!(
        bound.to_int(kind.precision() + 1, true).is_some_and(|whole| !whole.is_signed_min())
            || width <= kind.precision()
    );
    let whole = bound.to_int(width, signed)?;
    // Where the integer equals the bound's whole part, the fraction decides.
    let at_whole = Float::from_int(kind, &whole, signed).compare(&bound)?;
    let accepts = |order: Ordering| accepts(order.then(at_whole));
    let Some(predicate) = IntPredicate::accepting(signed, accepts) else { return known(b, accepts(Ordering::Equal)) };
    let whole = constant(b, Attr::splat(b.ty(input), whole));
    replace_with_comparison(b, op, predicate, [input, whole])
}

/// Inside a selection, one on the same condition is decided.
pub(super) fn select_again(b: &mut Builder, op: Op) -> Option<()> {
    let mut operands = Few::from(b.operands(op));
    let decided = |arm: usize| {
        Some((arm, b.defined_by(operands[arm], &SELECT).filter(|&inner| b.operand(inner, 0) == operands[0])?))
    };
    let (arm, inner) = decided(2).or_else(|| decided(1))?;
    operands[arm] = b.operand(inner, arm);
    b.replace_with(op, &SELECT, &operands, &[])
}

/// A selection on a complement has its arms swapped.
pub(super) fn select_on_complement(b: &mut Builder, op: Op) -> Option<()> {
    let condition = complemented(b, b.operand(op, 0))?;
    b.replace_with(op, &SELECT, &[condition, b.operand(op, 2), b.operand(op, 1)], &[])
}

/// A selection between one and zero is the condition, or its complement, extended.
pub(super) fn select_bit(b: &mut Builder, op: Op) -> Option<()> {
    let (ty, mut bit) = (b.result_type(op), b.operand(op, 0));
    let [if_true, if_false] = [b.constant(b.operand(op, 1))?.as_int()?, b.constant(b.operand(op, 2))?.as_int()?];
    require!(ty.is_integer() && (if_true.is_one() && if_false.is_zero() || if_true.is_zero() && if_false.is_one()));
    if if_true.is_zero() {
        let all_ones = splat(b, Type::I1, 1);
        bit = b.apply(&XORI, &[bit, all_ones]);
    }
    if ty == Type::I1 { b.replace(op, &[bit]) } else { b.replace_with(op, &EXTUI, &[bit], &[]) }
}
