//! Elementary functions of `f32` as straight code, which works on vectors as it does on scalars.
//!
//! The polynomials are minimax fits of relative error. Other types, and other functions, go to the C library.

use std::f64::consts::{FRAC_1_PI, FRAC_PI_2, LN_2, LOG2_E, LOG10_E, PI};

use spirl_ir::prelude::*;

use super::structure::Odds;
use crate::dialect::{self as llvm, intrinsics as intr};
use crate::expr::{Expr, library};

/// The intrinsics that are functions of the C library, by the names that both have.
const INTRINSICS: [&str; 16] = [
    "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "exp", "exp2", "log", "log2",
    "log10", "pow",
];

/// Adding this to a small float leaves the nearest whole number in the low bits.
const ROUNDER: f64 = 12_582_912.0;
/// The same, but with the biases of two exponents added.
const EXPONENT_ROUNDER: f64 = ROUNDER + 254.0;
/// Constants as sums of floats.
const PI_PARTS: [f64; 3] = [3.141_592_741_012_573_2, -8.742_277_657_347_586e-8, -3.430_248_998_885_765_8e-15];
const LN_2_PARTS: [f64; 2] = [0.693_147_182_464_599_6, -1.904_654_299_957_768e-9];

/// (2^x - 1) / x, within a half of zero.
const EXP2: [f64; 6] = [LN_2, 0.240_226_477, 0.055_503_323_7, 0.009_618_436_92, 0.001_339_887_5, 0.000_153_533_62];
/// (e^x - 1 - x) / x², within half of ln 2 of zero.
const EXP: [f64; 5] = [0.499_999_97, 0.166_665_435, 0.041_667_200_6, 0.008_366_538_21, 0.001_388_251_78];
/// (ln(1 + x) - x) / x², where 1 + x is within a factor of √2 of one.
const LOG: [f64; 8] = [
    -0.499_999_911,
    0.333_339_512,
    -0.250_017_554,
    0.199_620_724,
    -0.165_705_085,
    0.149_179_742,
    -0.143_075_183,
    0.087_348_364_3,
];
/// (f(x) - x) / x³ in powers of x², up to π/2, 1 and 1/2.
const SIN: [f64; 4] = [-0.166_666_597, 0.008_333_064_62, -0.000_198_094_742, 2.605_481_54e-6];
const ATAN: [f64; 8] = [
    -0.333_331_674,
    0.199_941_367,
    -0.142_142_087,
    0.106_789_395,
    -0.075_805_760_9,
    0.043_553_516_3,
    -0.016_581_168_4,
    0.002_974_586_56,
];
const ASIN: [f64; 5] = [0.166_667_536, 0.074_952_416_1, 0.045_477_099_7, 0.024_147_601_8, 0.042_218_565_9];

/// Whether an op of this kind is one of these functions.
pub fn is_function(def: &OpDef) -> bool {
    def.name.strip_prefix("llvm.intr.").is_some_and(|name| INTRINSICS.contains(&name))
}

/// The function `name`, if it is one of these. If it `is_exact`, it loses no accuracy on large arguments.
pub fn function<'c>(name: &str, args: &[Expr<'c>], is_exact: bool) -> Option<Expr<'c>> {
    let is_intrinsic = INTRINSICS.contains(&name);
    require!(is_intrinsic || matches!(name, "asinh" | "acosh" | "atanh" | "expm1" | "log1p"));
    if args[0].width() > 32 || is_exact && matches!(name, "sin" | "cos" | "tan" | "pow") {
        return Some(library(name, args));
    }
    let (x, y) = (args[0].to_float(Type::F32), args[args.len() - 1].to_float(Type::F32));
    let (size, one) = (x.abs(), x.like(1));
    let result = match name {
        "sin" => sin(x),
        "cos" => cos(x),
        "tan" => sin(x) / cos(x),
        "asin" => {
            let (is_large, angle) = asin_core(size);
            angle.unless(is_large, angle.fma(-2, FRAC_PI_2)).copysign(x)
        }
        "acos" => {
            let (is_large, angle) = asin_core(size);
            is_large.select((angle * 2).unless(x.lt(0), angle.fma(-2, PI)), x.like(FRAC_PI_2) - angle.copysign(x))
        }
        "atan" => atan2(x, one),
        "atan2" => atan2(x, y),
        "sinh" => {
            let (rise, half) = (expm1(size), exp(size, -1));
            size.lt(20).select((rise + rise / (rise + 1)) * 0.5, half).copysign(x)
        }
        "cosh" => {
            let half = exp(size, -1);
            half + x.like(0.25) / half
        }
        "tanh" => {
            let rise = rise_of(size.unless(size.gt(10), 10) * 2);
            (rise / (rise + 2)).copysign(x)
        }
        "asinh" => large_log(size, size + size * size / (size.fma(size, 1).sqrt() + 1)).copysign(x),
        "acosh" => large_log(x, x - 1 + ((x - 1) * (x + 1)).sqrt()).unless(x.lt(1), f64::NAN),
        "atanh" => (log1p(size * 2 / (one - size)) * 0.5).copysign(x),
        "exp" => exp(x, 0),
        "expm1" => expm1(x),
        "exp2" => exp2(x, |whole| x.clamp(-160.0, 130.0) - whole),
        "log" => log(x),
        "log1p" => log1p(x),
        "log2" => {
            let (exponent, rest) = log_parts(x);
            at_log_edges(x, rest.fma(LOG2_E, exponent))
        }
        "log10" => log(x) * LOG10_E,
        _ => pow(x, y),
    };
    Some(result.to_float(args[0].ty().element()))
}

fn polynomial<'c>(x: Expr<'c>, coefficients: &[f64]) -> Expr<'c> {
    // Two chains, for the even and the odd powers, halve the latency.
    let square = x * x;
    let chain = |first: usize| {
        let terms = coefficients[first..].iter().step_by(2).rev().map(|&coefficient| x.like(coefficient));
        terms.reduce(|sum, term| sum.fma(square, term)).unwrap_or(square)
    };
    chain(1).fma(x, chain(0))
}

/// An odd function, from the `coefficients` of its terms after the first.
fn odd<'c>(x: Expr<'c>, coefficients: &[f64]) -> Expr<'c> {
    let square = x * x;
    (x * square).fma(polynomial(square, coefficients), x)
}

/// `x` less `count` times the constant with these `parts`.
fn reduce<'c>(x: Expr<'c>, count: Expr<'c>, parts: &[f64]) -> Expr<'c> {
    parts.iter().fold(x, |rest, &part| count.fma(-part, rest))
}

/// The sine of `x`, less `turns` times π, with the sign flipped where the low bit of `flips` is set.
fn wave<'c>(x: Expr<'c>, turns: Expr<'c>, flips: Expr<'c>) -> Expr<'c> {
    (odd(reduce(x, turns, &PI_PARTS), &SIN).clamp(-1.0, 1.0).bits() ^ flips << 31).bitcast(x.ty())
}

fn sin(x: Expr) -> Expr {
    let rounded = x.abs().fma(FRAC_1_PI, ROUNDER);
    wave(x.abs(), rounded - ROUNDER, rounded.bits() ^ x.bits() >> 31)
}

fn cos(x: Expr) -> Expr {
    let rounded = x.abs().fma(FRAC_1_PI, 0.5) + ROUNDER;
    wave(x.abs(), rounded - ROUNDER - 0.5, rounded.bits())
}

/// Whether `size` is above a half, and then the inverse sine of √((1 - size) / 2), or else that of `size`.
fn asin_core(size: Expr) -> (Expr, Expr) {
    let is_large = size.gt(0.5);
    (is_large, odd(size.unless(is_large, size.fma(-0.5, 0.5).sqrt()), &ASIN))
}

fn atan2<'c>(y: Expr<'c>, x: Expr<'c>) -> Expr<'c> {
    let (rise, run) = (y.abs(), x.abs());
    let is_steep = rise.gt(run);
    let ratio = is_steep.select(run, rise) / is_steep.select(rise, run);
    let angle = odd(ratio.unless(rise.eq(run), rise.eq(0).select(rise, 1)), &ATAN);
    let angle = angle.unless(is_steep, angle.like(FRAC_PI_2) - angle);
    angle.unless(x.bits().lt(0), angle.like(PI) - angle).copysign(y)
}

/// The float whose exponent field is the low bits of `field`.
fn power_of_two(field: Expr) -> Expr {
    (field << 23).cast(&llvm::BITCAST, Type::F32)
}

/// (1 + `rise`) 2^n, where `rounded` is n plus [`EXPONENT_ROUNDER`]. Two steps reach denormals and infinity.
fn scale<'c>(rise: Expr<'c>, rounded: Expr<'c>) -> Expr<'c> {
    let half = rounded.bits() >> 1;
    let first = power_of_two(half);
    rise.fma(first, first) * power_of_two(rounded.bits() - half)
}

/// Two to the power of about `x`, where `rest` gives the exact power less a whole number.
fn exp2<'c>(x: Expr<'c>, rest: impl FnOnce(Expr<'c>) -> Expr<'c>) -> Expr<'c> {
    let rounded = x.clamp(-160.0, 130.0) + EXPONENT_ROUNDER;
    let rest = rest(rounded - EXPONENT_ROUNDER);
    scale(rest * polynomial(rest, &EXP2), rounded)
}

/// For e^x = 2^n (1 + r): r, and n plus `rounder`.
fn exp_parts(x: Expr, rounder: f64) -> (Expr, Expr) {
    let rounded = x.fma(LOG2_E, rounder);
    let rest = reduce(x, rounded - rounder, &LN_2_PARTS);
    ((rest * rest).fma(polynomial(rest, &EXP), rest), rounded)
}

/// e^x times 2^`extra`.
fn exp(x: Expr, extra: i32) -> Expr {
    let (rise, rounded) = exp_parts(x.clamp(-110.0, 90.0), EXPONENT_ROUNDER + f64::from(extra));
    scale(rise, rounded)
}

/// e^x - 1, where e^x is well within the normal floats.
fn rise_of(x: Expr) -> Expr {
    let (rise, rounded) = exp_parts(x, ROUNDER + 127.0);
    let power = power_of_two(rounded.bits());
    power.fma(rise, power - 1)
}

fn expm1(x: Expr) -> Expr {
    rise_of(x.clamp(-20.0, 80.0)).unless(x.gt(80), exp(x, 0)).copysign(x)
}

/// For a positive and normal x = 2^n m with m near one: n, and ln m.
fn normal_log_parts(x: Expr) -> (Expr, Expr) {
    const ROOT_OF_HALF: i32 = 0x3f35_04f3;
    let shifted = x.bits() - ROOT_OF_HALF;
    let rest = ((shifted & 0x7f_ffff) + ROOT_OF_HALF).bitcast(x.ty()) - 1;
    (shifted.binary(&llvm::ASHR, 23).cast(&llvm::SITOFP, Type::F32), (rest * rest).fma(polynomial(rest, &LOG), rest))
}

/// The same for any positive x.
fn log_parts(x: Expr) -> (Expr, Expr) {
    let is_tiny = x.lt(f64::from(f32::MIN_POSITIVE));
    let (exponent, rest) = normal_log_parts(x.unless(is_tiny, x * (1 << 23)));
    (exponent - is_tiny.select(x.like(23), 0), rest)
}

/// The logarithm `usual`, unless `x` has none that is finite.
fn at_log_edges<'c>(x: Expr<'c>, usual: Expr<'c>) -> Expr<'c> {
    usual.unless(x.eq(f64::INFINITY), x).unless(x.eq(0), f64::NEG_INFINITY).unless(x.below(0), f64::NAN)
}

fn log(x: Expr) -> Expr {
    let (exponent, rest) = log_parts(x);
    at_log_edges(x, exponent.fma(LN_2, exponent.fma(LN_2_PARTS[1], rest)))
}

/// ln(1 + x), with what the sum loses put back.
fn log1p(x: Expr) -> Expr {
    let sum = x + 1;
    let lost = (sum.gt(0) & sum.lt(1e7)).select((x - (sum - 1)) / sum, 0);
    (log(sum) + lost).unless(x.eq(0), x)
}

/// ln(1 + `rise`), or ln 2x where `x` is so large that `rise` could overflow.
fn large_log<'c>(x: Expr<'c>, rise: Expr<'c>) -> Expr<'c> {
    let is_large = x.gt(1e9);
    log1p(rise.unless(is_large, x)) + is_large.select(x.like(LN_2), 0)
}

/// C's `pow`, with an error that grows with `y`, as Vulkan allows.
fn pow<'c>(x: Expr<'c>, y: Expr<'c>) -> Expr<'c> {
    let raise = |(exponent, rest): (Expr<'c>, Expr<'c>)| {
        let rest = rest * LOG2_E;
        exp2(y * (exponent + rest), |whole| y.fma(rest, y.fma(exponent, -whole)).clamp(-1.0, 1.0))
    };
    let usual = || {
        let (exponent, rest) = normal_log_parts(x);
        raise((exponent.unless(x.eq(0), f64::from(f32::MIN)), rest))
    };
    let any = || {
        let (size, is_whole) = (x.abs(), y.unary(&intr::TRUNC).eq(y));
        let is_extreme = size.eq(0) | size.eq(f64::INFINITY) | y.abs().gt(1e30);
        let result = raise(log_parts(size)).unless(is_extreme, (size.gt(1) ^ y.lt(0)).select(x.like(f64::INFINITY), 0));
        let result = result.unless(size.eq(1), 1).unless(x.is_nan() | y.is_nan(), f64::NAN);
        let is_odd = is_whole & (y * 0.5).unary(&intr::TRUNC).ne(y * 0.5);
        let result =
            result.unless(is_odd, result.copysign(x)).unless(x.lt(0) & x.ne(f64::NEG_INFINITY) & !is_whole, f64::NAN);
        result.unless(y.eq(0) | x.eq(1), 1)
    };
    let is_normal = (x.bits() - (1 << 23)).below(254 << 23);
    let is_usual = (is_normal | x.bits().eq(0) & y.gt(1e-30)) & y.abs().lt(1e30);
    // LLVM keeps nothing else where the power is one of these constants.
    x.code.either(is_usual.all(), Odds::Likely, usual, any).unless(y.eq(1), x).unless(y.eq(2), x * x)
}
