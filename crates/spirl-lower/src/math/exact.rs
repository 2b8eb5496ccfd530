//! The float functions whose results are exact.

use spirl_ir::prelude::*;
use spirl_spirv as spirv;

use crate::arith::float_extreme;
use crate::elementwise::Args;
use crate::expr::Expr;

pub(super) fn floor(x: Expr) -> Expr {
    x.call([&spirv::gl::FLOOR, &spirv::cl::FLOOR], &[])
}

pub(super) fn round_even(x: Expr) -> Expr {
    x.call([&spirv::gl::ROUND_EVEN, &spirv::cl::RINT], &[])
}

pub(super) fn copy_sign<'e>(magnitude: Expr<'e>, sign: Expr<'e>) -> Expr<'e> {
    let (float, int) = (magnitude.ty.element(), Type::int(magnitude.width()));
    if !magnitude.e.with(|cv| cv.state.is_native(int)) {
        let magnitude = magnitude.abs();
        return sign.has_sign().select(-magnitude, magnitude);
    }
    let top = i64::MIN >> (64 - magnitude.width());
    let [sign_mask, value_mask] = [top, !top].map(|mask| sign.e.number(int, mask));
    let [sign_mask, value_mask] = [sign_mask, value_mask].map(|mask| mask.splat(sign.ty));
    let (magnitude, sign) = (magnitude.bitcast(int), sign.bitcast(int));
    ((magnitude & value_mask) | (sign & sign_mask)).bitcast(float)
}

pub(super) fn is_finite(x: Expr) -> Expr {
    if x.e.is_kernel() { x.test(&spirv::IS_FINITE) } else { !(x.is_nan() | x.is_infinite()) }
}

pub(super) fn is_normal<'e>(a: &Args<'e, '_>) -> Expr<'e> {
    let (x, kind) = (a.float(0), a.op.operand_type(0).element().as_float().unwrap_or(FloatKind::F32));
    is_finite(x) & x.abs().ge(2f64.powi(1 - kind.max_exponent()))
}

/// To the nearest integer, with ties away from zero.
pub(super) fn round(x: Expr) -> Expr {
    if x.e.is_kernel() {
        return x.unary(&spirv::cl::ROUND);
    }
    let (zero, one, half) = (x.like(0), x.like(1), x.like(0.5));
    let magnitude = x.abs();
    let whole = floor(magnitude);
    copy_sign(whole + (magnitude - whole).ge(half).select(one, zero), x)
}

pub(super) fn truncate(x: Expr) -> Expr {
    copy_sign(floor(x.abs()), x)
}

pub(super) fn clamp<'e>(a: &Args<'e, '_>) -> Expr<'e> {
    let allows = |flags| a.allows(flags);
    float_extreme(float_extreme(a.float(0), a.float(2), false, true, allows), a.float(1), true, true, allows)
}
