//! Float arithmetic.

use spirl_dialects::arith::{FastMath, FloatPredicate};
use spirl_ir::prelude::*;
use spirl_pass::convert::Converted;
use spirl_spirv as spirv;

use crate::Cv;
use crate::elementwise::{exact_formula, formulas, is_precise, native};
use crate::expr::Expr;

/// Keeps the new op `op` from being fused with others, if it could be and the source op does not allow that.
#[inline]
pub fn keep_precise(cv: &mut Cv, op: Op) {
    let could_fuse =
        || [&spirv::F_ADD, &spirv::F_SUB, &spirv::F_MUL, &spirv::F_DIV, &spirv::gl::FMA].contains(&cv.def(op));
    if let Some(attrs) = cv.state.no_contraction.filter(|_| cv.state.is_precise && could_fuse()) {
        cv.set_discardable_dict(op, attrs);
    }
}

pub(super) fn arithmetic(cv: &mut Cv, op: OpRef, def: &'static OpDef) -> Converted {
    if let Some(new) = native(cv, op, def) {
        cv.state.is_precise = is_precise(cv, op);
        keep_precise(cv, new);
        return Ok(());
    }
    let is_binary = op.operands().len() == 2;
    formulas(cv, op, is_binary, |a| {
        [if is_binary { a.float(0).binary(def, a.float(1)) } else { a.float(0).unary(def) }]
    })
}

/// A shader's `FRem` may be `x - y * trunc(x / y)`, which is far off for a large quotient. Long division is exact.
pub(super) fn remainder(cv: &mut Cv, op: OpRef) -> Converted {
    if !cv.state.is_careful(cv.state.allowed(op), FastMath::APPROXIMATE) {
        return arithmetic(cv, op, &spirv::F_REM);
    }
    exact_formula(cv, op, |a| {
        let (x, y) = (a.wide_float(0), a.wide_float(1));
        let divisor = y.abs();
        let dividend = x.abs().unless(x.is_infinite() | !divisor.gt(0), f64::NAN);
        let rest = crate::scf::repeat(
            [dividend, divisor],
            |[rest, _]| rest.ge(divisor).any(),
            |[rest, multiple]| {
                let (doubled, fits) = (multiple + multiple, rest.ge(multiple));
                let (grows, shrinks) = (rest.ge(doubled), !fits & multiple.gt(divisor));
                [
                    rest.unless(fits & !grows, rest - multiple),
                    multiple.unless(grows, doubled).unless(shrinks, multiple * 0.5),
                ]
            },
        );
        x.has_sign().select(-rest, rest)
    })
}

/// The greater or the lesser float. If `strict`, a NaN wins and -0 is below +0; otherwise a NaN loses.
pub fn extreme<'e>(
    lhs: Expr<'e>,
    rhs: Expr<'e>,
    greater: bool,
    strict: bool,
    allows: impl Fn(FastMath) -> bool,
) -> Expr<'e> {
    let mut result = lhs.call(
        if greater { [&spirv::gl::F_MAX, &spirv::cl::FMAX] } else { [&spirv::gl::F_MIN, &spirv::cl::FMIN] },
        &[rhs],
    );
    if strict && !allows(FastMath::NO_SIGNED_ZERO) {
        let (negative, other) = if greater { (rhs, lhs) } else { (lhs, rhs) };
        result = result.unless(lhs.eq(rhs), lhs.has_sign().select(negative, other));
    }
    // OpenCL's functions already let a NaN lose.
    if allows(FastMath::NO_NAN) || !strict && lhs.e.is_kernel() {
        return result;
    }
    let (lhs_is_nan, rhs_is_nan) = (lhs.is_nan(), rhs.is_nan());
    let (for_lhs, for_rhs) = if strict { (lhs, rhs) } else { (rhs, lhs) };
    result.unless(lhs_is_nan, for_lhs).unless(rhs_is_nan, for_rhs)
}

pub(super) fn lower_extreme(cv: &mut Cv, op: OpRef, greater: bool, strict: bool) -> Converted {
    exact_formula(cv, op, |a| extreme(a.float(0), a.float(1), greater, strict, |flags| a.allows(flags)))
}

pub(super) fn compare(cv: &mut Cv, op: OpRef, predicate: FloatPredicate) -> Converted {
    use FloatPredicate::*;
    let def = match predicate {
        Oeq => &spirv::F_ORD_EQUAL,
        Ogt => &spirv::F_ORD_GREATER_THAN,
        Oge => &spirv::F_ORD_GREATER_THAN_EQUAL,
        Olt => &spirv::F_ORD_LESS_THAN,
        Ole => &spirv::F_ORD_LESS_THAN_EQUAL,
        One => &spirv::F_ORD_NOT_EQUAL,
        Ueq => &spirv::F_UNORD_EQUAL,
        Ugt => &spirv::F_UNORD_GREATER_THAN,
        Uge => &spirv::F_UNORD_GREATER_THAN_EQUAL,
        Ult => &spirv::F_UNORD_LESS_THAN,
        Ule => &spirv::F_UNORD_LESS_THAN_EQUAL,
        Une => &spirv::F_UNORD_NOT_EQUAL,
        Ord if cv.state.is_kernel => &spirv::ORDERED,
        Uno if cv.state.is_kernel => &spirv::UNORDERED,
        Ord | Uno | True | False => {
            return exact_formula(cv, op, |a| {
                if matches!(predicate, True | False) || a.allows(FastMath::NO_NAN) {
                    return a.e.number(a.ty, i64::from(matches!(predicate, True | Ord)));
                }
                let is_unordered = a.float(0).is_nan() | a.float(1).is_nan();
                if predicate == Ord { !is_unordered } else { is_unordered }
            });
        }
    };
    if cv.state.is_native(op.operand_type(0)) {
        return cv.rename(op, def).map(drop);
    }
    exact_formula(cv, op, |a| a.float(0).compare(def, a.float(1)))
}
