//! Roots and powers.

use spirl_dialects::arith::FastMath;
use spirl_ir::Type;
use spirl_spirv as spirv;

use super::exact::{copy_sign, floor, is_finite};
use super::exponential::{exp, log};
use super::is_missing;
use crate::elementwise::Args;
use crate::expr::Expr;

pub(super) fn square_root(x: Expr) -> Expr {
    let root = x.call([&spirv::gl::SQRT, &spirv::cl::SQRT], &[]);
    if x.e.is_careful(FastMath::NO_NAN) { root.unless(x.lt(0), f64::NAN) } else { root }
}

pub(super) fn inverse_square_root(x: Expr) -> Expr {
    let mut root = x.call([&spirv::gl::INVERSE_SQRT, &spirv::cl::RSQRT], &[]);
    if x.e.is_careful(FastMath::NO_INF) {
        root = root.unless(x.eq(0), x.has_sign().select(x.like(f64::NEG_INFINITY), f64::INFINITY));
    }
    if x.e.is_careful(FastMath::NO_NAN) { root.unless(x.lt(0), f64::NAN) } else { root }
}

/// A positive `x` to the power `y`.
pub(super) fn pow<'e>(x: Expr<'e>, y: Expr<'e>) -> Expr<'e> {
    if is_missing(x) { exp(y * log(x)) } else { x.call([&spirv::gl::POW, &spirv::cl::POW], &[y]) }
}

/// `|x|` to the power `y`, with the cases that `GL.Pow` leaves undefined, negated where `x` is and `is_odd` holds.
fn signed_power<'e>(x: Expr<'e>, y: Expr<'e>, is_odd: Expr<'e>) -> Expr<'e> {
    let magnitude = x.abs();
    let is_extreme = magnitude.eq(0) | magnitude.is_infinite() | y.is_infinite();
    let limit = magnitude.gt(1).eq(y.gt(0)).select(x.like(f64::INFINITY), 0);
    let power = pow(magnitude, y).unless(is_extreme, limit).unless(magnitude.eq(1), 1);
    power.unless(x.has_sign() & is_odd, -power)
}

pub(super) fn float_power<'e>(a: &Args<'e, '_>) -> Expr<'e> {
    let (x, y) = (a.wide_float(0), a.wide_float(1));
    if a.e.is_kernel() {
        return pow(x, y);
    }
    let is_whole = floor(y).eq(y);
    let mut power = signed_power(x, y, is_whole & (floor(y * 0.5) * 2).ne(y));
    if !a.allows(FastMath::NO_NAN) {
        let is_undefined = x.is_nan() | y.is_nan() | (x.lt(0) & !x.is_infinite() & !is_whole);
        power = power.unless(is_undefined, f64::NAN);
    }
    power.unless(y.eq(0) | x.eq(1), 1)
}

pub(super) fn integer_power<'e>(a: &Args<'e, '_>) -> Expr<'e> {
    /// The largest exponent that is multiplied out, which is exact wherever the result can be.
    const MOST_FACTORS: u64 = 16;
    let (x, n) = (a.float(0), a.int(1, true));
    // A float of 16 bits could not hold the exponent.
    let x = if x.width() < 32 { x.convert(&spirv::F_CONVERT, Type::F32) } else { x };
    if let Some(factors) = n.known().and_then(|n| n.to_u64()).filter(|n| (1..=MOST_FACTORS).contains(n)) {
        let square_and_multiply =
            |power: Expr<'e>, bit| if factors >> bit & 1 == 1 { power * power * x } else { power * power };
        return (0..factors.ilog2()).rev().fold(x, square_and_multiply);
    }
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
