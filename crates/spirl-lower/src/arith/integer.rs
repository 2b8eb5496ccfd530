//! Integer arithmetic.

use spirl_dialects::arith::{IntPredicate, NO_SIGNED_WRAP, NO_UNSIGNED_WRAP, overflow_flags};
use spirl_ir::prelude::*;
use spirl_pass::convert::Converted;
use spirl_spirv::{self as spirv, Extension};

use crate::Cv;
use crate::elementwise::{Args, formula, formulas, native};
use crate::expr::Expr;
use crate::narrow::is_extended;

/// An op whose low result bits depend only on the low bits of its operands.
pub(super) fn wrapping(
    cv: &mut Cv,
    op: OpRef,
    def: &'static OpDef,
    narrow: for<'e> fn(&Args<'e, '_>) -> Expr<'e>,
) -> Converted {
    let Some(new) = native(cv, op, def) else { return formula(cv, op, narrow) };
    let flags = overflow_flags(op);
    if flags != 0 && cv.state.target.has_extension(Extension::SPV_KHR_no_integer_wrap_decoration) {
        for (flag, name) in [(NO_SIGNED_WRAP, "no_signed_wrap"), (NO_UNSIGNED_WRAP, "no_unsigned_wrap")] {
            cv.set_attr(new, name, (flags & flag != 0).then(Attr::unit));
        }
    }
    Ok(())
}

/// An op that reads the whole of both operands.
pub(super) fn binary(cv: &mut Cv, op: OpRef, def: &'static OpDef, signed: bool) -> Converted {
    native(cv, op, def).map_or_else(|| formula(cv, op, |a| a.int(0, signed).binary(def, a.int(1, signed))), |_| Ok(()))
}

pub(super) fn shift(cv: &mut Cv, op: OpRef, signed: bool) -> Converted {
    let def = if signed { &spirv::SHIFT_RIGHT_ARITHMETIC } else { &spirv::SHIFT_RIGHT_LOGICAL };
    native(cv, op, def).map_or_else(|| formula(cv, op, |a| a.int(0, signed).binary(def, a.int(1, false))), |_| Ok(()))
}

/// Vulkan leaves `SRem` of negative operands undefined, so it goes through the magnitudes.
pub(super) fn signed_remainder<'e>(a: &Args<'e, '_>) -> Expr<'e> {
    let (lhs, rhs) = a.ints(true);
    let magnitude = lhs.abs();
    let remainder = magnitude % rhs.abs();
    let (is_own_magnitude, negated) = (lhs.eq(magnitude), -remainder);
    let signed = is_own_magnitude.select(remainder, negated);
    // The most negative number is its own magnitude too.
    if a.is_emulated(0) { signed } else { signed.unless(magnitude.lt(0), negated) }
}

pub(super) fn unsigned_ceiling<'e>(a: &Args<'e, '_>) -> Expr<'e> {
    let (lhs, rhs) = a.ints(false);
    let (zero, one) = (lhs.like(0), lhs.like(1));
    let quotient = (lhs - one) / rhs + one;
    lhs.eq(zero).select(zero, quotient)
}

/// The signed quotient, rounded up or down rather than towards zero.
pub(super) fn rounded_quotient<'e>(a: &Args<'e, '_>, up: bool) -> Expr<'e> {
    let (lhs, rhs) = a.ints(true);
    let quotient = lhs.binary(&spirv::S_DIV, rhs);
    let (is_inexact, signs) = ((quotient * rhs).ne(lhs), lhs ^ rhs);
    if up {
        quotient.unless(is_inexact & signs.ge(0), quotient + 1)
    } else {
        quotient.unless(is_inexact & signs.lt(0), quotient - 1)
    }
}

/// The greater or the lesser of two extended integers.
pub fn pick<'e>(lhs: Expr<'e>, rhs: Expr<'e>, greater: bool, signed: bool) -> Expr<'e> {
    let functions = match (greater, signed) {
        // As a signed number, true is the lesser.
        _ if lhs.is_bool() => return if greater == signed { lhs & rhs } else { lhs | rhs },
        (true, true) => [&spirv::gl::S_MAX, &spirv::cl::S_MAX],
        (true, false) => [&spirv::gl::U_MAX, &spirv::cl::U_MAX],
        (false, true) => [&spirv::gl::S_MIN, &spirv::cl::S_MIN],
        (false, false) => [&spirv::gl::U_MIN, &spirv::cl::U_MIN],
    };
    lhs.call(functions, &[rhs])
}

pub(super) fn extreme(cv: &mut Cv, op: OpRef, greater: bool, signed: bool) -> Converted {
    formula(cv, op, |a| {
        let (lhs, rhs) = if a.raw(0).is_bool() { (a.raw(0), a.raw(1)) } else { a.ints(signed) };
        pick(lhs, rhs, greater, signed)
    })
}

/// Both members of the struct that `def` gives.
fn pair<'e>(def: &'static OpDef, (lhs, rhs): (Expr<'e>, Expr<'e>)) -> [Expr<'e>; 2] {
    let both = lhs.e.op(def, &[lhs, rhs], spirl_spirv::types::structure(&[lhs.ty, lhs.ty]));
    [0, 1].map(|member| both.extract(member, lhs.ty))
}

pub(super) fn with_carry(cv: &mut Cv, op: OpRef, def: &'static OpDef, plain: &'static OpDef) -> Converted {
    formulas(cv, op, false, |a| {
        let (lhs, rhs) = a.ints(false);
        if a.is_emulated(0) {
            let value = lhs.binary(plain, rhs);
            return [value, (value >> i64::from(a.width(0))).ne(0)];
        }
        let [value, carry] = pair(def, (lhs, rhs));
        [value, carry.eq(1)]
    })
}

pub(super) fn wide_product(cv: &mut Cv, op: OpRef, signed: bool) -> Converted {
    formulas(cv, op, false, |a| {
        let ((lhs, rhs), width) = (a.ints(signed), i64::from(a.width(0)));
        let spare = i64::from(lhs.width()) - width;
        if width <= spare {
            let product = lhs * rhs;
            return [product, product >> width];
        }
        let [low, high] = pair(if signed { &spirv::S_MUL_EXTENDED } else { &spirv::U_MUL_EXTENDED }, (lhs, rhs));
        [low, if spare == 0 { high } else { (high << spare) | (low >> width) }]
    })
}

pub(super) fn compare(cv: &mut Cv, op: OpRef, predicate: IntPredicate) -> Converted {
    use IntPredicate::*;
    let def = match predicate {
        Eq => &spirv::I_EQUAL,
        Ne => &spirv::I_NOT_EQUAL,
        Slt => &spirv::S_LESS_THAN,
        Sle => &spirv::S_LESS_THAN_EQUAL,
        Sgt => &spirv::S_GREATER_THAN,
        Sge => &spirv::S_GREATER_THAN_EQUAL,
        Ult => &spirv::U_LESS_THAN,
        Ule => &spirv::U_LESS_THAN_EQUAL,
        Ugt => &spirv::U_GREATER_THAN,
        Uge => &spirv::U_GREATER_THAN_EQUAL,
    };
    if cv.state.is_native(op.operand_type(0)) {
        return cv.rename(op, def).map(drop);
    }
    formula(cv, op, |a| {
        let (lhs, rhs) = (a.raw(0), a.raw(1));
        let are_signed = || [lhs, rhs].iter().all(|side| a.e.with(|cv| is_extended(cv, side.value, a.width(0), true)));
        let (lhs, rhs) = match predicate {
            Eq if lhs.is_bool() => return lhs.eq(rhs),
            Ne if lhs.is_bool() => return lhs.ne(rhs),
            Eq | Ne => a.ints(are_signed()),
            _ => a.ints(predicate.is_signed()),
        };
        lhs.compare(def, rhs)
    })
}
