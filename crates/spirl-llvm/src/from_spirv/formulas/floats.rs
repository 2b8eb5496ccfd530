//! Functions of floats, element by element.

use std::f64::consts::PI;

use spirl_dialects::arith::FloatPredicate;
use spirl_ir::prelude::*;

use super::Rows;
use crate::dialect::{self as llvm, intrinsics as intr};
use crate::expr::{Expr, library};

pub(super) static ROWS: Rows = &[
    ("GL.Trunc CL.trunc", |x, _| x[0].unary(&intr::TRUNC)),
    ("GL.Atan2", |x, _| x[0].binary(&intr::ATAN2, x[1])),
    ("GL.NMin CL.fmin_common", |x, _| x[0].binary(&intr::MINNUM, x[1])),
    ("GL.NMax CL.fmax_common", |x, _| x[0].binary(&intr::MAXNUM, x[1])),
    ("GL.NClamp CL.fclamp", |x, _| x[0].binary(&intr::MAXNUM, x[1]).binary(&intr::MINNUM, x[2])),
    ("GL.Step CL.step", |x, _| x[1].lt(x[0]).select(x[1].like(0), 1)),
    ("GL.SmoothStep CL.smoothstep", |x, _| {
        let t = ((x[2] - x[0]) / (x[1] - x[0])).clamp(0.0, 1.0);
        t * t * (t.like(3) - t * 2)
    }),
    ("GL.Ldexp CL.ldexp", |x, _| scale(x[0], x[1])),
    ("GL.FrexpStruct", |x, ty| {
        let [fraction, exponent] = split(x[0]);
        let integer = llvm::member_type(ty, &[1]).unwrap_or(Type::I32).element();
        x[0].code.construct(ty, [fraction, exponent.resize(integer, true)])
    }),
    ("GL.Frexp CL.frexp", |x, _| {
        let [fraction, exponent] = split(x[0]);
        also(fraction, x[1], exponent.resize(Type::I32, true))
    }),
    ("GL.ModfStruct", |x, ty| x[0].code.construct(ty, [fraction(x[0]), x[0].unary(&intr::TRUNC)])),
    ("GL.Modf CL.modf", |x, _| also(fraction(x[0]), x[1], x[0].unary(&intr::TRUNC))),
    ("FmaKHR CL.mad", |x, _| x[0].fma(x[1], x[2])),
    ("IsNormal", |x, _| x[0].abs().ge(least_normal(x[0])) & x[0].abs().lt(f64::INFINITY)),
    ("SignBitSet", |x, _| x[0].bits().lt(0)),
    ("LessOrGreater", |x, _| x[0].code.build(|b| llvm::fcmp(b, FloatPredicate::One, x[0].value, x[1].value))),
    ("QuantizeToF16", |x, ty| {
        let rounded = x[0].to_float(Type::F16).to_float(ty.element());
        rounded.unless(rounded.abs().lt(2f64.powi(-14)), rounded.like(0).copysign(x[0]))
    }),
    ("ConvertFToBF16INTEL", |x, _| x[0].to_float(Type::BF16).bits()),
    ("ConvertBF16ToFINTEL", |x, ty| (x[0].resize(Type::I32, false) << 16).bitcast(ty)),
    ("RoundFToTF32INTEL", |x, ty| {
        let bits = x[0].bits();
        ((bits + 0xfff + (bits >> 13 & 1)) & -0x2000).bitcast(ty).unless(x[0].is_nan(), x[0])
    }),
    ("CL.sin", |x, _| x[0].unary(&intr::SIN)),
    ("CL.cos", |x, _| x[0].unary(&intr::COS)),
    ("CL.tan", |x, _| x[0].unary(&intr::TAN)),
    ("CL.exp", |x, _| x[0].unary(&intr::EXP)),
    ("CL.exp2", |x, _| x[0].unary(&intr::EXP2)),
    ("CL.exp10", |x, _| x[0].like(10).binary(&intr::POW, x[0])),
    ("CL.log", |x, _| x[0].unary(&intr::LOG)),
    ("CL.log2", |x, _| x[0].unary(&intr::LOG2)),
    ("CL.log10", |x, _| x[0].unary(&intr::LOG10)),
    ("CL.sqrt", |x, _| x[0].sqrt()),
    ("CL.rsqrt", |x, _| x[0].like(1) / x[0].sqrt()),
    ("CL.recip", |x, _| x[0].like(1) / x[0]),
    ("CL.divide", |x, _| x[0] / x[1]),
    ("CL.fmod", |x, _| x[0] % x[1]),
    ("CL.copysign", |x, _| x[0].copysign(x[1])),
    ("CL.degrees", |x, _| x[0] * (180.0 / PI)),
    ("CL.radians", |x, _| x[0] * (PI / 180.0)),
    ("CL.acospi", |x, _| x[0].unary(&intr::ACOS) / PI),
    ("CL.asinpi", |x, _| x[0].unary(&intr::ASIN) / PI),
    ("CL.atanpi", |x, _| x[0].unary(&intr::ATAN) / PI),
    ("CL.atan2pi", |x, _| x[0].binary(&intr::ATAN2, x[1]) / PI),
    ("CL.sinpi", |x, _| sin_pi(x[0])),
    ("CL.cospi", |x, _| cos_pi(x[0])),
    ("CL.tanpi", |x, _| sin_pi(x[0]) / cos_pi(x[0])),
    ("CL.sincos", |x, _| also(x[0].unary(&intr::SIN), x[1], x[0].unary(&intr::COS))),
    ("CL.sign", |x, _| x[0].like(1).copysign(x[0]).unless(x[0].eq(0), x[0]).unless(x[0].is_nan(), 0)),
    ("CL.fdim", |x, _| (x[0] - x[1]).unless(x[0].le(x[1]), 0)),
    ("CL.maxmag", |x, _| by_magnitude(x[0].binary(&intr::MAXNUM, x[1]), x, [x[0], x[1]])),
    ("CL.minmag", |x, _| by_magnitude(x[0].binary(&intr::MINNUM, x[1]), x, [x[1], x[0]])),
    ("CL.nan", |x, ty| x[0].code.int(ty, 0).like(f64::NAN)),
    ("CL.fract", |x, ty| {
        let (whole, below_one) = (x[0].unary(&intr::FLOOR), (x[0].like(1).bits() - 1).bitcast(ty));
        let rest = (x[0] - whole).unless(x[0].abs().eq(f64::INFINITY) | x[0].eq(0), x[0].like(0).copysign(x[0]));
        also(rest.unless(rest.gt(below_one), below_one), x[1], whole)
    }),
    ("CL.ilogb", |x, _| {
        let exponent = (split(x[0])[1].resize(Type::I32, true) - 1).unless(x[0].eq(0), i32::MIN);
        x[0].abs().lt(f64::INFINITY).select(exponent, i32::MAX)
    }),
    ("CL.nextafter", |x, ty| {
        let is_outward = x[0].lt(x[1]) ^ x[0].lt(0);
        let next = (x[0].bits() + is_outward.select(x[0].bits().like(1), -1)).bitcast(ty);
        let next = next.unless(x[0].eq(0), x[0].bits().like(1).bitcast(ty).copysign(x[1]));
        next.unless(x[0].eq(x[1]), x[1]).unless(x[0].is_nan() | x[1].is_nan(), f64::NAN)
    }),
    ("CL.pown", |x, ty| wide(x[0]).binary(&intr::POW, x[1].cast(&llvm::SITOFP, Type::F64)).to_float(ty.element())),
    ("CL.powr", |x, _| {
        let (is_zero, is_infinite) = (x[0].eq(0), x[0].eq(f64::INFINITY));
        let is_unsettled = (is_zero | is_infinite) & x[1].eq(0) | x[0].eq(1) & x[1].abs().eq(f64::INFINITY);
        x[0].abs().binary(&intr::POW, x[1]).unless(x[0].below(0) | x[1].is_nan() | is_unsettled, f64::NAN)
    }),
    ("CL.rootn", |x, ty| {
        let (base, is_odd) = (wide(x[0]), (x[1] & 1).ne(0));
        let root = base.abs().binary(&intr::POW, base.like(1) / x[1].cast(&llvm::SITOFP, Type::F64));
        root.unless(is_odd, root.copysign(base))
            .unless(x[1].eq(0) | base.lt(0) & !is_odd, f64::NAN)
            .to_float(ty.element())
    }),
    ("CL.remquo", |x, _| {
        // The quotient's low seven bits are all that is asked for.
        let (rest, [dividend, divisor]) = (library("remainder", &x[..2]), [x[0], x[1]].map(|it| wide(it).abs()));
        let reduced = dividend % (divisor * 128);
        let quotient = ((reduced - library("remainder", &[reduced, divisor])) / divisor).unary(&intr::ROUND);
        let quotient = quotient.unless(quotient.is_nan(), 0).cast(&llvm::FPTOSI, Type::I32) & 127;
        also(rest, x[2], quotient.unless((x[0].bits() ^ x[1].bits()).lt(0), -quotient))
    }),
    ("CL.lgamma_r", |x, _| {
        let whole = x[0].unary(&intr::FLOOR);
        let is_negative = whole.lt(0) & whole.ne(x[0]) & (whole % 2).ne(0) | x[0].eq(0) & x[0].bits().lt(0);
        let one = x[0].code.int(x[0].ty().with_element(Type::I32), 1);
        also(library("lgamma", &x[..1]), x[1], one.unless(is_negative, -1))
    }),
];

/// The function of the C library that an instruction is, if LLVM has no intrinsic for it.
pub(super) fn library_name(prefix: &str, name: &str) -> Option<&'static str> {
    let names = "acosh asinh atanh cbrt erf erfc expm1 hypot lgamma log1p logb remainder tgamma";
    names.split(' ').find(|own| !prefix.is_empty() && own.eq_ignore_ascii_case(name))
}

/// `result`, having written a second one at `address`.
fn also<'c>(result: Expr<'c>, address: Expr<'c>, second: Expr<'c>) -> Expr<'c> {
    address.store(second);
    result
}

fn wide(x: Expr) -> Expr {
    x.to_float(Type::F64)
}

/// The bits of the fraction of a float's format, and the bias of its exponent.
fn format_of(x: Expr) -> (i32, i32) {
    match x.ty().element().as_float() {
        Some(FloatKind::F16) => (10, 15),
        Some(FloatKind::BF16) => (7, 127),
        Some(FloatKind::F32) => (23, 127),
        _ => (52, 1023),
    }
}

fn least_normal(x: Expr) -> f64 {
    2f64.powi(1 - format_of(x).1)
}

/// `x` times two to the `exponent`, in three steps that are each a normal float.
fn scale<'c>(x: Expr<'c>, exponent: Expr<'c>) -> Expr<'c> {
    let (fraction, bias) = format_of(x);
    let (exponent, most) = (exponent.resize(Type::int(exponent.width().max(32)), true), 3 * (bias - 1));
    let whole = exponent.binary(&intr::SMAX, -most).binary(&intr::SMIN, most).resize(Type::int(x.width()), true);
    // The full steps come last, so that only one of them rounds.
    let step = |rest: Expr<'c>| rest.binary(&intr::SMAX, 1 - bias).binary(&intr::SMIN, bias - 1);
    let last = step(whole);
    let middle = step(whole - last);
    [whole - last - middle, middle, last].into_iter().fold(x, |x, step| x * ((step + bias) << fraction).bitcast(x.ty()))
}

/// The fraction of `x`, from a half up to one, and its exponent as an integer of the same width.
fn split(x: Expr) -> [Expr; 2] {
    let ((fraction, bias), is_tiny) = (format_of(x), x.abs().lt(least_normal(x)));
    let bits = x.unless(is_tiny, x * 2f64.powi(fraction + 1)).bits();
    let field = i64::from(2 * bias + 1) << fraction;
    let exponent = ((bits & field) >> fraction) - is_tiny.select(bits.like(bias + fraction), bias - 1);
    let scaled = (bits & !field | i64::from(bias - 1) << fraction).bitcast(x.ty());
    let is_ordinary = x.ne(0) & x.abs().lt(f64::INFINITY);
    [is_ordinary.select(scaled, x), is_ordinary.select(exponent, 0)]
}

/// What is left of `x` without its whole part, with its sign.
fn fraction(x: Expr) -> Expr {
    (x - x.unary(&intr::TRUNC)).unless(x.abs().eq(f64::INFINITY), 0).copysign(x)
}

/// The first of `choices` if `x[0]` is further from zero than `x[1]`, the second if it is nearer, and else `tied`.
fn by_magnitude<'c>(tied: Expr<'c>, x: &[Expr<'c>], choices: [Expr<'c>; 2]) -> Expr<'c> {
    tied.unless(x[0].abs().gt(x[1].abs()), choices[0]).unless(x[0].abs().lt(x[1].abs()), choices[1])
}

/// The distance from `x` to the nearest whole number, and whether that number is odd.
fn half_turns(x: Expr) -> [Expr; 2] {
    let nearest = x.unary(&intr::ROUNDEVEN);
    [x - nearest, (nearest * 0.5).unary(&intr::FLOOR).ne(nearest * 0.5)]
}

fn sin_pi(x: Expr) -> Expr {
    let [rest, is_odd] = half_turns(x);
    (rest.unless(is_odd, -rest) * PI).unary(&intr::SIN).unless(rest.eq(0), x.like(0).copysign(x))
}

fn cos_pi(x: Expr) -> Expr {
    let [rest, is_odd] = half_turns(x);
    (is_odd.select(rest.abs() - 0.5, x.like(0.5) - rest.abs()) * PI).unary(&intr::SIN)
}
