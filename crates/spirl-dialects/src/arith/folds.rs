//! The identities of `arith` ops. Constant operands are folded through each op's meaning instead.

use std::cmp::Ordering;

use spirl_ir::prelude::*;

use super::*;

/// The two operands of `op`.
pub(super) fn pair(ir: &Body, op: Op) -> (Value, Value) {
    (ir.operand(op, 0), ir.operand(op, 1))
}

/// The two operands of the op of kind `def` that defines `value`.
pub(super) fn pair_of(ir: &Body, value: Value, def: &OpDef) -> Option<(Value, Value)> {
    ir.defined_by(value, def).map(|op| pair(ir, op))
}

/// The operand of the op of kind `def` that defines `value`.
pub(super) fn input_of(ir: &Body, value: Value, def: &OpDef) -> Option<Value> {
    ir.defined_by(value, def).map(|op| ir.operand(op, 0))
}

/// The other operand of the op of kind `def` that defines `value`, if one of them is `known`.
fn partner(ir: &Body, value: Value, def: &OpDef, known: Value) -> Option<Value> {
    let (a, b) = pair_of(ir, value, def)?;
    if b == known { Some(a) } else { (a == known).then_some(b) }
}

fn is_int(ir: &Body, value: Value, test: fn(&Int) -> bool) -> bool {
    ir.constant_int(value).is_some_and(|int| test(&int))
}

/// The constant of type `ty` with `value` in each element, if the type has constants.
pub(super) fn filled(ty: Type, value: i64) -> Option<Attr> {
    require!(ty.element().storage_width() <= spirl_ir::MAX_CONSTANT_WIDTH);
    (!ty.is_shaped() || ty.element_count().is_some()).then(|| Attr::splat_of(ty, value))
}

fn to_filled(b: &Builder, op: Op, value: i64) -> Option<Folded> {
    Folded::to(filled(b.result_type(op), value)?)
}

fn skip_to(b: &mut Builder, op: Op, input: Value) -> Option<Folded> {
    b.set_operand(op, 0, input);
    Folded::in_place()
}

pub(super) fn addi(b: &mut Builder, op: Op) -> Option<Folded> {
    let (lhs, rhs) = pair(b, op);
    let undone = |difference, added| pair_of(b, difference, &SUBI).filter(|pair| pair.1 == added).map(|pair| pair.0);
    Folded::to(is_int(b, rhs, Int::is_zero).then_some(lhs).or_else(|| undone(lhs, rhs)).or_else(|| undone(rhs, lhs))?)
}

pub(super) fn subi(b: &mut Builder, op: Op) -> Option<Folded> {
    let (lhs, rhs) = pair(b, op);
    if lhs == rhs {
        return to_filled(b, op, 0);
    }
    Folded::to(is_int(b, rhs, Int::is_zero).then_some(lhs).or_else(|| partner(b, lhs, &ADDI, rhs))?)
}

pub(super) fn muli(b: &mut Builder, op: Op) -> Option<Folded> {
    let (lhs, rhs) = pair(b, op);
    let factor = b.constant_int(rhs)?;
    Folded::to(if factor.is_zero() { rhs } else { factor.is_one().then_some(lhs)? })
}

pub(super) fn divide(b: &mut Builder, op: Op) -> Option<Folded> {
    let (lhs, rhs) = pair(b, op);
    if is_int(b, rhs, Int::is_one) {
        return Folded::to(lhs);
    }
    let needed = if b.is(op, &DIVUI) { NO_UNSIGNED_WRAP } else { b.is(op, &DIVSI).then_some(NO_SIGNED_WRAP)? };
    require!(overflow_flags(b.view(b.defined_by(lhs, &MULI)?)) & needed != 0);
    Folded::to(partner(b, lhs, &MULI, rhs)?)
}

pub(super) fn remainder(b: &mut Builder, op: Op) -> Option<Folded> {
    require!(is_int(b, b.operand(op, 1), Int::is_one));
    to_filled(b, op, 0)
}

pub(super) fn shift(b: &mut Builder, op: Op) -> Option<Folded> {
    require!(is_int(b, b.operand(op, 1), Int::is_zero));
    Folded::to(b.operand(op, 0))
}

fn are_complements(ir: &Body, a: Value, b: Value) -> bool {
    complemented(ir, a) == Some(b) || complemented(ir, b) == Some(a)
}

pub(super) fn andi(b: &mut Builder, op: Op) -> Option<Folded> {
    let (lhs, rhs) = pair(b, op);
    match b.constant_int(rhs) {
        Some(mask) if mask.is_zero() => Folded::to(rhs),
        Some(mask) if mask.is_all_ones() => Folded::to(lhs),
        _ if are_complements(b, lhs, rhs) => to_filled(b, op, 0),
        _ => Folded::to(partner(b, lhs, &ANDI, rhs).and(Some(lhs)).or(partner(b, rhs, &ANDI, lhs).and(Some(rhs)))?),
    }
}

pub(super) fn ori(b: &mut Builder, op: Op) -> Option<Folded> {
    let (lhs, rhs) = pair(b, op);
    match b.constant_int(rhs) {
        Some(mask) if mask.is_zero() => Folded::to(lhs),
        Some(mask) if mask.is_all_ones() => Folded::to(b.constant(rhs)?),
        _ if are_complements(b, lhs, rhs) => to_filled(b, op, -1),
        _ => None,
    }
}

pub(super) fn xori(b: &mut Builder, op: Op) -> Option<Folded> {
    let (lhs, rhs) = pair(b, op);
    if lhs == rhs {
        return to_filled(b, op, 0);
    }
    let cancelled = || partner(b, lhs, &XORI, rhs).or_else(|| partner(b, rhs, &XORI, lhs));
    Folded::to(is_int(b, rhs, Int::is_zero).then_some(lhs).or_else(cancelled)?)
}

pub(super) fn extreme(b: &mut Builder, op: Op, which: Ordering, signed: bool) -> Option<Folded> {
    let (lhs, rhs) = pair(b, op);
    if lhs == rhs {
        return Folded::to(rhs);
    }
    let bound = b.constant_int(rhs)?;
    let (is_highest, is_lowest) =
        if signed { (bound.is_signed_max(), bound.is_signed_min()) } else { (bound.is_all_ones(), bound.is_zero()) };
    require!(is_highest || is_lowest);
    Folded::to(if is_highest == which.is_gt() { rhs } else { lhs })
}

pub(super) fn with_carry(b: &mut Builder, op: Op) -> Option<Folded> {
    let (lhs, rhs) = pair(b, op);
    let value = match lhs == rhs && b.is(op, &SUBUI_EXTENDED) {
        true => FoldResult::Attr(filled(b.ty(lhs), 0)?),
        false => is_int(b, rhs, Int::is_zero).then_some(lhs.into())?,
    };
    Folded::to_all([value, filled(b.ty(b.result(op, 1)), 0)?.into()])
}

pub(super) fn wide_product(b: &mut Builder, op: Op) -> Option<Folded> {
    let (lhs, rhs) = pair(b, op);
    let (factor, zero) = (b.constant_int(rhs)?, FoldResult::Attr(filled(b.ty(lhs), 0)?));
    let low =
        if factor.is_zero() { zero } else { (factor.is_one() && b.is(op, &MULUI_EXTENDED)).then_some(lhs.into())? };
    Folded::to_all([low, zero])
}

pub(super) fn float_identity(b: &mut Builder, op: Op, identity: f64) -> Option<Folded> {
    require!(b.constant_float(b.operand(op, 1))?.is(identity));
    Folded::to(b.operand(op, 0))
}

pub(super) fn mulf(b: &mut Builder, op: Op) -> Option<Folded> {
    let rhs = b.operand(op, 1);
    let ignores_specials =
        || [FastMath::NO_NAN, FastMath::NO_SIGNED_ZERO].iter().all(|&flag| FastMath::of(b.view(op)).has(flag));
    if b.constant_float(rhs)?.is_zero() && ignores_specials() { Folded::to(rhs) } else { float_identity(b, op, 1.0) }
}

pub(super) fn float_extreme(b: &mut Builder, op: Op) -> Option<Folded> {
    let (lhs, rhs) = pair(b, op);
    let never_wins = |bound: Float| match b.def(op) {
        def if def == &MAXIMUMF => bound.is(f64::NEG_INFINITY),
        def if def == &MINIMUMF => bound.is(f64::INFINITY),
        _ => bound.is_nan(),
    };
    require!(lhs == rhs || b.constant_float(rhs).is_some_and(never_wins));
    Folded::to(lhs)
}

pub(super) fn extend_twice(b: &mut Builder, op: Op) -> Option<Folded> {
    skip_to(b, op, input_of(b, b.operand(op, 0), b.def(op))?)
}

pub(super) fn trunci(b: &mut Builder, op: Op) -> Option<Folded> {
    let (inner, ty) = (b.defining_op(b.operand(op, 0))?, b.result_type(op));
    require!([&EXTUI, &EXTSI, &TRUNCI].contains(&b.def(inner)));
    let input = b.operand(inner, 0);
    match b.ty(input).element().width().cmp(&ty.element().width()) {
        Ordering::Less => None,
        Ordering::Equal => Folded::to(input),
        Ordering::Greater => {
            // The flags spoke of the value in between, so they hold only as far as the inner op keeps them true.
            let kept = match b.def(inner) {
                def if def == &TRUNCI => overflow_flags(b.view(inner)),
                _ => NO_SIGNED_WRAP | NO_UNSIGNED_WRAP,
            };
            b.set_attr(op, "overflowFlags", OVERFLOW.attr(overflow_flags(b.view(op)) & kept));
            skip_to(b, op, input)
        }
    }
}

pub(super) fn extf(b: &mut Builder, op: Op) -> Option<Folded> {
    let narrowing = b.defined_by(b.operand(op, 0), &TRUNCF)?;
    let input = b.operand(narrowing, 0);
    require!(
        b.ty(input) == b.result_type(op)
            && [op, narrowing].iter().all(|&op| FastMath::of(b.view(op)).has(FastMath::CONTRACT))
    );
    Folded::to(input)
}

pub(super) fn truncf(b: &mut Builder, op: Op) -> Option<Folded> {
    let (wide, ty) = (b.operand(op, 0), b.result_type(op));
    let input = input_of(b, wide, &EXTF)?;
    let (narrow, between) = (b.ty(input).element().as_float()?, b.ty(wide).element().as_float()?);
    require!(narrow.precision() <= between.precision() && narrow.max_exponent() <= between.max_exponent());
    if b.ty(input) == ty {
        Folded::to(input)
    } else {
        (Some(narrow.width()) > ty.element().width()).then(|| skip_to(b, op, input))?
    }
}

pub(super) fn cmpi(b: &mut Builder, op: Op) -> Option<Folded> {
    let (lhs, rhs) = pair(b, op);
    let predicate = || IntPredicate::of_op(b.view(op));
    if lhs == rhs {
        return to_filled(b, op, predicate()?.accepts(Ordering::Equal).into());
    }
    if b.constant(lhs).is_some() && b.constant(rhs).is_none() {
        b.set_attr(op, "predicate", predicate()?.swapped().attr());
        b.set_operands(op, &[rhs, lhs]);
        return Folded::in_place();
    }
    let bound = b.constant_int(rhs)?;
    let bit = match predicate()? {
        IntPredicate::Ne if bound.is_zero() => input_of(b, lhs, &EXTSI).or(input_of(b, lhs, &EXTUI)).unwrap_or(lhs),
        IntPredicate::Eq if bound.is_one() => lhs,
        _ => return None,
    };
    require!(b.ty(bit).element() == Type::I1);
    Folded::to(bit)
}

pub(super) fn cmpf(b: &mut Builder, op: Op) -> Option<Folded> {
    require!(b.operands(op).iter().any(|&operand| b.constant_float(operand).is_some_and(|float| float.is_nan())));
    to_filled(b, op, FloatPredicate::of_op(b.view(op))?.accepts(None).into())
}

pub(super) fn select(b: &mut Builder, op: Op) -> Option<Folded> {
    let &[condition, if_true, if_false] = b.operands(op) else { return None };
    let is_poison = |value| b.constant(value).is_some_and(Attr::is_poison);
    let by_comparison = || {
        let comparison = b.defined_by(condition, &CMPI)?;
        require!([(if_true, if_false), (if_false, if_true)].contains(&pair(b, comparison)));
        match IntPredicate::of_op(b.view(comparison))? {
            IntPredicate::Eq => Some(if_false),
            IntPredicate::Ne => Some(if_true),
            _ => None,
        }
    };
    Folded::to(match b.constant_int(condition) {
        Some(constant) if constant.is_zero() => if_false,
        Some(_) => if_true,
        None if if_true == if_false || is_poison(if_false) && !is_poison(if_true) => if_true,
        None if is_poison(if_true) => if_false,
        None if b.ty(if_true) == Type::I1 && is_int(b, if_true, Int::is_one) && is_int(b, if_false, Int::is_zero) => {
            condition
        }
        None => by_comparison()?,
    })
}
