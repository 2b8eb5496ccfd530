//! The circular functions and their inverses.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, FRAC_PI_4, PI, SQRT_2};

use spirl_dialects::arith::FastMath;
use spirl_ir::prelude::*;
use spirl_spirv as spirv;

use super::exact::{copy_sign, floor, round_even};
use super::is_missing;
use super::power::square_root;
use super::series::{alternating, factorial, series};
use crate::expr::Expr;

/// What the f64 nearest to π/2 lacks of it.
const HALF_PI_REST: f64 = 6.123_233_995_736_766e-17;

/// The number of times that `quarters` quarter turns go into `x`, and what is left.
///
/// π/2 is taken in parts so short that their products with that number are exact: up to 2^16 for an f32, and 2^35
/// for an f64.
fn reduced(x: Expr, quarters: f64) -> (Expr, Expr) {
    let (count, bits) = (round_even(x * (FRAC_2_PI / quarters)), if x.width() > 32 { 18 } else { 8 });
    let (mut rest, mut left) = (x, FRAC_PI_2);
    for part in 1..=3 {
        let unit = 2f64.powi(1 - part * bits);
        let leading = (left / unit).floor() * unit;
        (rest, left) = (rest - count * (leading * quarters), left - leading);
    }
    (count, (rest - count * ((left + HALF_PI_REST) * quarters)).unless(count.eq(0), x))
}

fn sine_and_cosine(x: Expr) -> [Expr; 2] {
    let (count, rest) = reduced(x, 1.0);
    // Past the range of the reduction the results lose their accuracy, but stay a sine and a cosine.
    let rest = rest.unless(rest.abs().gt(1), 1);
    let [cosine, ratio] = [0, 1].map(|odd| series(rest * rest, [6, 10], |n| alternating(n) / factorial(2 * n + odd)));
    let (sine, quadrant) = (rest * ratio, count - floor(count * 0.25) * 4);
    let is_odd = quadrant.eq(1) | quadrant.eq(3);
    let (sine, cosine) = (sine.unless(is_odd, cosine), cosine.unless(is_odd, -sine));
    [sine, cosine].map(|value| value.unless(quadrant.ge(2), -value))
}

/// Vulkan only promises an accuracy from -π to π.
fn on_device<'e>(x: Expr<'e>, function: [&'static OpDef; 2]) -> Expr<'e> {
    if x.e.is_careful(FastMath::APPROXIMATE) { reduced(x, 4.0).1 } else { x }.call(function, &[])
}

pub(super) fn sin(x: Expr) -> Expr {
    if is_missing(x) { sine_and_cosine(x)[0] } else { on_device(x, [&spirv::gl::SIN, &spirv::cl::SIN]) }
}

pub(super) fn cos(x: Expr) -> Expr {
    if is_missing(x) { sine_and_cosine(x)[1] } else { on_device(x, [&spirv::gl::COS, &spirv::cl::COS]) }
}

pub(super) fn tan(x: Expr) -> Expr {
    let [sine, cosine] = sine_and_cosine(x);
    sine / cosine
}

/// The angle of a slope from 0 to 1.
fn octant(slope: Expr) -> Expr {
    let is_high = slope.gt(SQRT_2 - 1.0);
    let small = slope.unless(is_high, (slope - 1) / (slope + 1));
    let angle = small * series(small * small, [9, 20], |n| alternating(n) / f64::from(2 * n + 1));
    angle.unless(is_high, angle + FRAC_PI_4)
}

pub(super) fn atan2<'e>(y: Expr<'e>, x: Expr<'e>) -> Expr<'e> {
    if y.e.is_kernel() {
        return y.binary(&spirv::cl::ATAN2, x);
    }
    let (rise, run) = (y.abs(), x.abs());
    let is_steep = rise.gt(run);
    let slope = (is_steep.select(run, rise) / is_steep.select(rise, run)).unless(rise.eq(run), 1).unless(rise.eq(0), 0);
    let octant = octant(slope);
    let quadrant = octant.unless(is_steep, x.like(FRAC_PI_2) - octant);
    copy_sign(quadrant.unless(x.has_sign(), x.like(PI) - quadrant), y).unless(x.is_nan() | y.is_nan(), f64::NAN)
}

pub(super) fn atan(x: Expr) -> Expr {
    atan2(x, x.like(1))
}

/// The other side of a right triangle whose hypotenuse is 1.
fn other_side(x: Expr) -> Expr {
    square_root((x.like(1) - x) * (x + 1))
}

pub(super) fn asin(x: Expr) -> Expr {
    atan2(x, other_side(x))
}

pub(super) fn acos(x: Expr) -> Expr {
    atan2(other_side(x), x)
}
