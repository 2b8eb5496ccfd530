//! What elementwise ops do to scalars, where that takes more than a line.

use std::cmp::Ordering::{self, Greater, Less};

use spirl_ir::prelude::*;

/// A function of floats, worked out in f64 and rounded to the result's type.
pub fn real<const N: usize>(e: &Eval, apply: impl FnOnce([f64; N]) -> f64) -> Option<Scalar> {
    let mut arguments = [0.0; N];
    for (index, argument) in arguments.iter_mut().enumerate() {
        *argument = e.float(index)?.to_f64();
    }
    Some(Float::from_f64_result(e.float_kind()?, apply(arguments)).into())
}

/// As [`real`], for one operand.
pub fn unary(e: &Eval, apply: impl FnOnce(f64) -> f64) -> Option<Scalar> {
    real(e, |[x]| apply(x))
}

/// An integer of the result's width that follows from one integer.
pub fn count(e: &Eval, apply: impl FnOnce(&Int) -> i64) -> Option<Scalar> {
    Some(Int::new(e.width, apply(e.int(0)?)).into())
}

pub fn float_modulo([a, b]: [f64; 2]) -> f64 {
    let rest = a % b;
    if rest != 0.0 && (rest < 0.0) != (b < 0.0) { rest + b } else { rest }
}

/// libm's gives a number for some operands below 1.
pub fn acosh(x: f64) -> f64 {
    if x < 1.0 { f64::NAN } else { libm::acosh(x) }
}

pub fn multiply_add(e: &Eval) -> Option<Scalar> {
    e.float(0)?.mul_add(&e.float(1)?, &e.float(2)?).map(Scalar::from)
}

pub fn scale(e: &Eval) -> Option<Scalar> {
    let exponent = e.int(1)?.low_i64().clamp(i32::MIN.into(), i32::MAX.into()) as i32;
    unary(e, |x| libm::ldexp(x, exponent))
}

pub fn extreme(a: &Int, b: &Int, which: Ordering, signed: bool) -> Int {
    if b.compare(a, signed) == which { b } else { a }.clone()
}

pub fn clamp(e: &Eval, signed: bool) -> Option<Scalar> {
    Some(extreme(&extreme(e.int(0)?, e.int(1)?, Greater, signed), e.int(2)?, Less, signed).into())
}

pub fn clamp_float(e: &Eval) -> Option<Scalar> {
    Some(e.float(0)?.extreme(&e.float(1)?, Greater, false).extreme(&e.float(2)?, Less, false).into())
}

pub fn shift(e: &Eval, apply: fn(&Int, u32) -> Int) -> Option<Scalar> {
    e.try_ints(|value, count| Some(apply(value, count.shift_count(value.width())?)))
}

/// The offset and the length of the bit field in operands `first` and after, if it lies within the result.
fn field(e: &Eval, first: usize) -> Option<(u32, u32)> {
    let (offset, count) = (e.int(first)?.to_u64()?, e.int(first + 1)?.to_u64()?);
    (offset.checked_add(count)? <= e.width.into()).then_some((offset as u32, count as u32))
}

pub fn extract_field(e: &Eval, signed: bool) -> Option<Scalar> {
    Some(match field(e, 1)? {
        (_, 0) => Int::new(e.width, 0).into(),
        (offset, count) => e.int(0)?.lshr(offset).resize(count, false).resize(e.width, signed).into(),
    })
}

pub fn insert_field(e: &Eval) -> Option<Scalar> {
    let (base, inserted, (offset, count)) = (e.int(0)?, e.int(1)?, field(e, 2)?);
    let mask = Int::from_u128(e.width, (1u128.checked_shl(count)? - 1).checked_shl(offset)?);
    Some(if count == 0 { base.clone() } else { base.and(&mask.not()).or(&inserted.shl(offset).and(&mask)) }.into())
}

/// The meaning of an elementwise instruction that MLIR has no op for, by its op's name after `spirv.`.
pub fn of_regular(name: &str) -> Option<fn(&Eval) -> Option<Scalar>> {
    Some(match name {
        "GL.Trunc" | "CL.trunc" => |e| unary(e, f64::trunc),
        "GL.Atan2" => |e| real(e, |[y, x]| y.atan2(x)),
        "GL.Step" | "CL.step" => |e| real(e, |[edge, x]| if x < edge { 0.0 } else { 1.0 }),
        "GL.SmoothStep" | "CL.smoothstep" => |e| {
            real(e, |[low, high, x]| {
                let t = ((x - low) / (high - low)).clamp(0.0, 1.0);
                t * t * (3.0 - 2.0 * t)
            })
        },
        "GL.NMin" | "CL.fmin_common" => |e| e.floats(|a, b| a.extreme(b, Less, false)),
        "GL.NMax" | "CL.fmax_common" => |e| e.floats(|a, b| a.extreme(b, Greater, false)),
        "GL.NClamp" | "CL.fclamp" => clamp_float,
        "CL.s_clamp" => |e| clamp(e, true),
        "CL.u_clamp" => |e| clamp(e, false),
        "CL.mad" => multiply_add,
        "CL.ldexp" => scale,
        "CL.powr" | "CL.native_powr" | "CL.half_powr" => |e| real(e, |[x, y]| x.powf(y)),
        "CL.native_divide" | "CL.half_divide" => |e| real(e, |[x, y]| x / y),
        "CL.native_recip" | "CL.half_recip" => |e| unary(e, f64::recip),
        "CL.degrees" => |e| unary(e, f64::to_degrees),
        "CL.radians" => |e| unary(e, f64::to_radians),
        "CL.sign" => |e| {
            unary(e, |x| {
                if x.is_nan() {
                    0.0
                } else if x == 0.0 {
                    x
                } else {
                    x.signum()
                }
            })
        },
        "CL.u_abs" => |e| e.operands.first().cloned(),
        "CL.s_mul24" | "CL.u_mul24" => |e| e.ints(Int::mul),
        "CL.s_mad24" | "CL.u_mad24" => |e| Some(e.int(0)?.mul(e.int(1)?).add(e.int(2)?).into()),
        "CL.cbrt" => |e| unary(e, f64::cbrt),
        "CL.exp2" => |e| unary(e, f64::exp2),
        "CL.exp10" => |e| unary(e, libm::exp10),
        "CL.expm1" => |e| unary(e, f64::exp_m1),
        "CL.erfc" => |e| unary(e, libm::erfc),
        "CL.log2" => |e| unary(e, f64::log2),
        "CL.log10" => |e| unary(e, f64::log10),
        "CL.log1p" => |e| unary(e, f64::ln_1p),
        "CL.hypot" => |e| real(e, |[x, y]| x.hypot(y)),
        "CL.fmod" => |e| real(e, |[x, y]| x % y),
        "CL.copysign" => |e| e.floats(|a, b| a.with_sign(b.is_negative())),
        "CL.clz" => |e| count(e, |a| a.leading_zeros().into()),
        "CL.ctz" => |e| count(e, |a| a.trailing_zeros().into()),
        "CL.popcount" => |e| count(e, |a| a.count_ones().into()),
        "CL.s_mul_hi" => |e| e.ints(|a, b| a.mul_high(b, true)),
        "CL.u_mul_hi" => |e| e.ints(|a, b| a.mul_high(b, false)),
        "IsNormal" => |e| Some(e.float(0)?.is_normal().into()),
        "SignBitSet" => |e| Some(e.float(0)?.is_negative().into()),
        "LessOrGreater" => |e| e.floats(|a, b| a.compare(b).is_some_and(Ordering::is_ne)),
        "FmaKHR" => multiply_add,
        "QuantizeToF16" => |e| {
            let half = e.float(0)?.convert(FloatKind::F16).0;
            let is_tiny = half.is_finite() && !half.is_normal();
            let flushed =
                if is_tiny { Float::from_bits(FloatKind::F16, 0).with_sign(half.is_negative()) } else { half };
            Some(flushed.convert(e.float_kind()?).0.into())
        },
        _ => {
            // These differ from the exact functions only in the error that they allow.
            let exact = name.strip_prefix("CL.native_").or(name.strip_prefix("CL.half_"))?;
            return crate::DIALECT.op(&format!("spirv.CL.{exact}"))?.evaluate;
        }
    })
}
