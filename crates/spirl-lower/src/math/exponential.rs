//! Exponentials, logarithms and the hyperbolic functions.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use spirl_dialects::arith::FastMath;
use spirl_ir::prelude::*;
use spirl_spirv as spirv;

use super::exact::{copy_sign, round_even};
use super::is_missing;
use super::power::{pow, square_root};
use super::series::{factorial, series};
use crate::expr::Expr;

/// ln 2 in two parts. The first has 32 bits, so that its product with any exponent is exact.
const LN_2_PARTS: [f64; 2] = [0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10];

/// The magnitude from which `x² + 1` is `x²`, in any type.
const LARGE: f64 = 1e9;

fn clamped(x: Expr, limit: f64) -> Expr {
    x.unless(x.gt(limit), limit).unless(x.lt(-limit), -limit)
}

/// `exp(rest)` times 2 to the power `whole`, for an f64 `rest` of at most half of ln 2.
fn scaled_exp<'e>(whole: Expr<'e>, rest: Expr<'e>) -> Expr<'e> {
    // `Ldexp` is undefined where it overflows, so it only makes two factors.
    let exponent = whole.unless(whole.is_nan(), 0).convert(&spirv::CONVERT_F_TO_S, Type::I32);
    let (half, power) = (exponent.shr_signed(1), |exponent| rest.like(1).binary(&spirv::gl::LDEXP, exponent));
    series(rest, [0, 14], |n| factorial(n).recip()) * power(half) * power(exponent - half)
}

pub(super) fn exp(x: Expr) -> Expr {
    if !is_missing(x) {
        return x.call([&spirv::gl::EXP, &spirv::cl::EXP], &[]);
    }
    let x = clamped(x, 750.0);
    let whole = round_even(x * LOG2_E);
    scaled_exp(whole, x - whole * LN_2_PARTS[0] - whole * LN_2_PARTS[1])
}

pub(super) fn exp2(x: Expr) -> Expr {
    if !is_missing(x) {
        return if x.e.is_kernel() { pow(x.like(2), x) } else { x.unary(&spirv::gl::EXP2) };
    }
    let x = clamped(x, 1080.0);
    let whole = round_even(x);
    scaled_exp(whole, (x - whole) * LN_2)
}

/// Near zero, `exp(x) - 1` cancels. OpenCL's accurate `log` can measure the loss; shaders use the series.
pub(super) fn exp_minus_one(x: Expr) -> Expr {
    let (power, one) = (exp(x), x.like(1));
    let direct = power - one;
    let near_zero = match x.e.is_kernel() {
        true => (direct * x / log(power)).unless(power.eq(one), x),
        false => x * series(x, [9, 15], |n| factorial(n + 1).recip()),
    };
    direct.unless(x.abs().lt(0.5), near_zero)
}

/// `log(1 + x)` for an `x` between -1/2 and 1.
fn log_near_one(x: Expr) -> Expr {
    let ratio = x / (x + 2);
    x - ratio * (x - ratio * ratio * series(ratio * ratio, [7, 16], |n| 2.0 / f64::from(2 * n + 3)))
}

/// The power of two nearest to the positive f64 `x`, and the natural logarithm of the rest.
fn split_log(x: Expr) -> (Expr, Expr) {
    let (is_tiny, integers) = (x.lt(f64::MIN_POSITIVE), x.ty.with_element(Type::I32));
    let normal = x.unless(is_tiny, x * 2f64.powi(64));
    let parts = x.e.op(&spirv::gl::FREXP_STRUCT, &[normal], spirv::types::structure(&[x.ty, integers]));
    let (fraction, exponent) = (parts.extract(0, x.ty), parts.extract(1, integers));
    let (is_low, whole) = (fraction.lt(FRAC_1_SQRT_2), exponent.unless(is_tiny, exponent - 64));
    let whole = whole.unless(is_low, whole - 1).convert(&spirv::CONVERT_S_TO_F, x.ty.element());
    (whole, log_near_one(fraction.unless(is_low, fraction + fraction) - 1))
}

/// `logarithm`, which holds for a positive finite `x`, with C's values for the others.
fn with_edges<'e>(logarithm: Expr<'e>, x: Expr<'e>) -> Expr<'e> {
    let mut result = logarithm;
    if is_missing(x) {
        result = result.unless(!x.lt(f64::INFINITY), x);
    }
    if is_missing(x) || x.e.is_careful(FastMath::NO_INF) {
        result = result.unless(x.eq(0), f64::NEG_INFINITY);
    }
    if is_missing(x) || x.e.is_careful(FastMath::NO_NAN) { result.unless(x.lt(0), f64::NAN) } else { result }
}

pub(super) fn log(x: Expr) -> Expr {
    if !is_missing(x) {
        return with_edges(x.call([&spirv::gl::LOG, &spirv::cl::LOG], &[]), x);
    }
    let (whole, rest) = split_log(x);
    with_edges(whole * LN_2_PARTS[0] + (rest + whole * LN_2_PARTS[1]), x)
}

pub(super) fn scaled_log(x: Expr, factor: f64) -> Expr {
    let factor = x.like(factor);
    log(x) * factor
}

/// Scaling the natural logarithm would miss the exact results at powers of two.
pub(super) fn log2(x: Expr) -> Expr {
    if is_missing(x) {
        let (whole, rest) = split_log(x);
        with_edges(whole + rest * LOG2_E, x)
    } else if x.e.is_careful(FastMath::APPROXIMATE) {
        with_edges(x.unary(&spirv::gl::LOG2), x)
    } else {
        scaled_log(x, LOG2_E)
    }
}

/// Near zero, `1 + x` drops most of `x`. OpenCL's accurate `log` can make up for that; shaders use the series.
pub(super) fn log_one_plus(x: Expr) -> Expr {
    let one = x.like(1);
    let sum = one + x;
    let direct = log(sum);
    let near_zero = if x.e.is_kernel() { (direct * (x / (sum - one))).unless(sum.eq(one), x) } else { log_near_one(x) };
    direct.unless(x.gt(-0.5) & x.lt(one), near_zero)
}

/// Half of `exp(x)`, also where the whole would overflow.
fn half_exp(x: Expr) -> Expr {
    let root = exp(x * 0.5);
    root * 0.5 * root
}

pub(super) fn sinh(x: Expr) -> Expr {
    let half = half_exp(x.abs());
    let near_zero = x * series(x * x, [6, 10], |n| factorial(2 * n + 1).recip());
    copy_sign(half - x.like(0.25) / half, x).unless(x.abs().lt(1), near_zero)
}

pub(super) fn cosh(x: Expr) -> Expr {
    let half = half_exp(x.abs());
    half + x.like(0.25) / half
}

/// Near zero it is a convergent of Lambert's continued fraction, whose terms are all positive.
pub(super) fn tanh(x: Expr) -> Expr {
    let (square, depth) = (x * x, if x.width() > 32 { 8 } else { 4 });
    let fraction = (0..depth).rev().fold(x.like(2 * depth + 1), |rest, n| square / rest + (2 * n + 1));
    let x_within_range = clamped(x, 20.0);
    let far = x.like(1) - x.like(2) / (exp(x_within_range + x_within_range) + 1);
    far.unless(square.lt(0.5), x / fraction)
}

pub(super) fn asinh(x: Expr) -> Expr {
    let (magnitude, square) = (x.abs(), x * x);
    let is_large = magnitude.gt(LARGE);
    let less_one = (magnitude + square / (square_root(square + 1) + 1)).unless(is_large, magnitude - 1);
    copy_sign(log_one_plus(less_one) + is_large.select(x.like(LN_2), 0), x)
}

pub(super) fn acosh(x: Expr) -> Expr {
    let (excess, is_large) = (x - 1, x.gt(LARGE));
    let less_one = (excess + square_root(excess * (x + 1))).unless(is_large, excess);
    (log_one_plus(less_one) + is_large.select(x.like(LN_2), 0)).unless(x.lt(1), f64::NAN)
}

pub(super) fn atanh(x: Expr) -> Expr {
    let magnitude = x.abs();
    let half = log_one_plus((magnitude + magnitude) / (x.like(1) - magnitude)) * 0.5;
    copy_sign(half.unless(magnitude.eq(1), f64::INFINITY), x).unless(magnitude.gt(1), f64::NAN)
}
