//! `erf` and `erfc`.

use std::f64::consts::FRAC_2_SQRT_PI;

use spirl_spirv as spirv;

use super::exact::copy_sign;
use super::exponential::exp;
use super::series::{alternating, factorial, polynomial, series};
use crate::expr::Expr;

/// The magnitude below which the series of `erf` is used.
fn series_limit(x: Expr) -> f64 {
    if x.width() > 32 { 1.5 } else { 1.0 }
}

fn erf_near_zero(x: Expr) -> Expr {
    x * series(x * x, [11, 25], |n| FRAC_2_SQRT_PI * alternating(n) / (factorial(n) * f64::from(2 * n + 1)))
}

/// `erfc` of an f64 magnitude from [`series_limit`] on, as Laplace's continued fraction with its levels paired.
fn double_tail(x: Expr) -> Expr {
    // It is zero long before this, and an infinity would give a NaN.
    let x = x.unless(x.gt(30), 30);
    let (square, levels) = (x * x, 48);
    let level = |n: i64| square + square + (4 * n + 1);
    let fraction = (1..=levels).rev().fold(level(levels), |rest, n| level(n - 1) - x.like(2 * n * (2 * n - 1)) / rest);
    x * FRAC_2_SQRT_PI / fraction * exp(-square)
}

/// `erfc` of an f32 magnitude as `t exp(P(t - 1/2) - x²)` with `t = 2 / (2 + x)`. `P` is a least-squares fit at Chebyshev
/// nodes for x up to 10.5, where f32 underflows, and is within 3e-7.
fn single_tail(x: Expr) -> Expr {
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

fn tail(magnitude: Expr) -> Expr {
    if magnitude.width() > 32 { double_tail(magnitude) } else { single_tail(magnitude) }
}

pub(super) fn erf(x: Expr) -> Expr {
    if x.e.is_kernel() {
        return x.unary(&spirv::cl::ERF);
    }
    let magnitude = x.abs();
    copy_sign(x.like(1) - tail(magnitude), x).unless(magnitude.lt(series_limit(x)), erf_near_zero(x))
}

pub(super) fn erfc(x: Expr) -> Expr {
    let magnitude = x.abs();
    let far = tail(magnitude);
    let far = far.unless(x.lt(0), x.like(2) - far);
    if x.width() > 32 { far.unless(magnitude.lt(series_limit(x)), x.like(1) - erf_near_zero(x)) } else { far }
}
