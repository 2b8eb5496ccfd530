//! The float functions that the target's library lacks, or leaves undefined for some operands.

use std::f64::consts::{FRAC_2_SQRT_PI, FRAC_PI_2, PI};

use spirl_dialects::arith::FastMath;
use spirl_ir::prelude::*;
use spirl_spirv as spirv;

use crate::arith::float_extreme;
use crate::elementwise::Args;
use crate::expr::Expr;

/// A function of the target's library. `GLSL.std.450` has only the exact ones and the roots for f64.
pub(super) fn call<'e>(x: Expr<'e>, function: [&'static OpDef; 2], others: &[Expr<'e>]) -> Expr<'e> {
    let for_any_width = [
        &spirv::gl::F_ABS,
        &spirv::gl::CEIL,
        &spirv::gl::FLOOR,
        &spirv::gl::ROUND_EVEN,
        &spirv::gl::FMA,
        &spirv::gl::SQRT,
        &spirv::gl::INVERSE_SQRT,
    ];
    if x.width() == 64 && !x.e.is_kernel() && !for_any_width.contains(&function[0]) {
        x.e.refuse(format_args!("shaders have no {} for f64; compute it in f32", function[0].name));
    }
    x.call(function, others)
}

fn exp(x: Expr) -> Expr {
    call(x, [&spirv::gl::EXP, &spirv::cl::EXP], &[])
}

fn log(x: Expr) -> Expr {
    call(x, [&spirv::gl::LOG, &spirv::cl::LOG], &[])
}

fn pow<'e>(x: Expr<'e>, y: Expr<'e>) -> Expr<'e> {
    call(x, [&spirv::gl::POW, &spirv::cl::POW], &[y])
}

fn floor(x: Expr) -> Expr {
    x.call([&spirv::gl::FLOOR, &spirv::cl::FLOOR], &[])
}

fn is_infinite(x: Expr) -> Expr {
    x.test(&spirv::IS_INF)
}

/// The polynomial in `x` with these coefficients, the constant one first.
fn polynomial(x: Expr, coefficients: impl DoubleEndedIterator<Item = f64>) -> Expr {
    coefficients
        .rev()
        .fold(None, |sum: Option<Expr>, coefficient| {
            Some(sum.map_or_else(|| x.like(coefficient), |sum| sum * x + coefficient))
        })
        .unwrap_or(x)
}

fn factorial(n: i32) -> f64 {
    (1..=n).map(f64::from).product()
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
    if x.e.is_kernel() { x.test(&spirv::IS_FINITE) } else { !(x.is_nan() | is_infinite(x)) }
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

pub(super) fn exp2(x: Expr) -> Expr {
    if x.e.is_kernel() { pow(x.like(2), x) } else { call(x, [&spirv::gl::EXP2; 2], &[]) }
}

pub(super) fn scaled_log(x: Expr, factor: f64) -> Expr {
    let factor = x.like(factor);
    log(x) * factor
}

/// Near zero, `exp(x) - 1` cancels. OpenCL's accurate `log` can measure the loss; shaders use the series.
pub(super) fn exp_minus_one(x: Expr) -> Expr {
    let (power, one) = (exp(x), x.like(1));
    let direct = power - one;
    let near_zero = match x.e.is_kernel() {
        true => (direct * x / log(power)).unless(power.eq(one), x),
        false => x * polynomial(x, (1..=9).map(|n| factorial(n).recip())),
    };
    direct.unless(x.abs().lt(0.5), near_zero)
}

/// Near zero, `1 + x` drops most of `x`. OpenCL's accurate `log` can make up for that; shaders use the series.
pub(super) fn log_one_plus(x: Expr) -> Expr {
    let one = x.like(1);
    let sum = one + x;
    let direct = log(sum);
    let near_zero = if x.e.is_kernel() {
        (direct * (x / (sum - one))).unless(sum.eq(one), x)
    } else {
        let ratio = x / (x + 2);
        x - ratio * (x - ratio * ratio * polynomial(ratio * ratio, (1..=7).map(|n| 2.0 / f64::from(2 * n + 1))))
    };
    direct.unless(x.gt(-0.5) & x.lt(one), near_zero)
}

/// `|x|` to the power `y`, with the cases that `GL.Pow` leaves undefined, negated where `x` is and `is_odd` holds.
fn signed_power<'e>(x: Expr<'e>, y: Expr<'e>, is_odd: Expr<'e>) -> Expr<'e> {
    let magnitude = x.abs();
    let is_extreme = magnitude.eq(0) | is_infinite(magnitude) | is_infinite(y);
    let limit = magnitude.gt(1).eq(y.gt(0)).select(x.like(f64::INFINITY), 0);
    let power = pow(magnitude, y).unless(is_extreme, limit).unless(magnitude.eq(1), 1);
    power.unless(x.has_sign() & is_odd, -power)
}

pub(super) fn float_power<'e>(a: &Args<'e, '_>) -> Expr<'e> {
    let (x, y) = (a.float(0), a.float(1));
    if a.e.is_kernel() {
        return pow(x, y);
    }
    let is_whole = floor(y).eq(y);
    let mut power = signed_power(x, y, is_whole & (floor(y * 0.5) * 2).ne(y));
    if !a.allows(FastMath::NO_NAN) {
        let is_undefined = x.is_nan() | y.is_nan() | (x.lt(0) & !is_infinite(x) & !is_whole);
        power = power.unless(is_undefined, f64::NAN);
    }
    power.unless(y.eq(0) | x.eq(1), 1)
}

pub(super) fn integer_power<'e>(a: &Args<'e, '_>) -> Expr<'e> {
    let (x, n) = (a.float(0), a.int(1, true));
    // A float of 16 bits could not hold the exponent.
    let x = if x.width() < 32 { x.convert(&spirv::F_CONVERT, Type::F32) } else { x };
    signed_power(x, n.convert(&spirv::CONVERT_S_TO_F, x.ty.element()), n.low_bit())
        .unless(x.is_nan(), x)
        .unless(n.eq(0), 1)
}

/// `pow` with a third that is not exact, then one Newton step.
pub(super) fn cube_root(x: Expr) -> Expr {
    let magnitude = x.abs();
    let guess = pow(magnitude, x.like(1.0 / 3.0));
    let root = guess + (magnitude / (guess * guess) - guess) * (1.0 / 3.0);
    copy_sign(root, x).unless(magnitude.eq(0) | !is_finite(x), x)
}

pub(super) fn angle<'e>(y: Expr<'e>, x: Expr<'e>) -> Expr<'e> {
    if y.e.is_kernel() {
        return y.binary(&spirv::cl::ATAN2, x);
    }
    let (rise, run) = (y.abs(), x.abs());
    let is_steep = rise.gt(run);
    let slope = (is_steep.select(run, rise) / is_steep.select(rise, run)).unless(rise.eq(run), 1).unless(rise.eq(0), 0);
    let octant = call(slope, [&spirv::gl::ATAN, &spirv::cl::ATAN], &[]);
    let quadrant = octant.unless(is_steep, x.like(FRAC_PI_2) - octant);
    copy_sign(quadrant.unless(x.has_sign(), x.like(PI) - quadrant), y).unless(x.is_nan() | y.is_nan(), f64::NAN)
}

/// `erfc` of a magnitude as `t exp(P(t - 1/2) - x²)` with `t = 2 / (2 + x)`. `P` is a least-squares fit at Chebyshev
/// nodes for x up to 10.5, where f32 underflows, and is within 3e-7.
fn erfc_of_magnitude(x: Expr) -> Expr {
    const FIT: [f64; 9] = [
        -0.671793828,
        1.34528618,
        0.189310472,
        -0.375093307,
        -0.155536063,
        0.278598381,
        0.082313727,
        -0.237325412,
        0.0748425626,
    ];
    let t = x.like(2) / (x + 2);
    t * exp(polynomial(t - 0.5, FIT.into_iter()) - x * x)
}

pub(super) fn erf(x: Expr) -> Expr {
    if x.e.is_kernel() {
        return x.unary(&spirv::cl::ERF);
    }
    let series = (0..=10).map(|n| FRAC_2_SQRT_PI * (-1f64).powi(n) / (factorial(n) * f64::from(2 * n + 1)));
    let (magnitude, near_zero) = (x.abs(), x * polynomial(x * x, series));
    copy_sign(x.like(1) - erfc_of_magnitude(magnitude), x).unless(magnitude.lt(1), near_zero)
}

pub(super) fn erfc(x: Expr) -> Expr {
    if x.width() == 64 {
        x.e.refuse("erfc is only lowered for floats of up to 32 bits");
    }
    let tail = erfc_of_magnitude(x.abs());
    tail.unless(x.lt(0), x.like(2) - tail)
}
