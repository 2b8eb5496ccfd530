//! What the ops do to scalars. Functions come from `libm` rather than the host, so every host folds alike.

use spirl_ir::prelude::*;

/// Operand `index` as an `f64`, if that holds it exactly.
fn exactly(e: &Eval, index: usize) -> Option<f64> {
    let float = e.float(index)?;
    (float.kind().width() <= 64 || float.convert(FloatKind::F64).1).then(|| float.to_f64())
}

/// The result `value`, computed as an `f64`. As in MLIR, only `f32` and `f64` fold.
pub(super) fn rounded(e: &Eval, value: f64) -> Option<Scalar> {
    let kind = e.float_kind()?;
    require!(if e.is_folding { matches!(kind, FloatKind::F32 | FloatKind::F64) } else { kind.width() <= 64 });
    Some(Float::from_f64_result(kind, value).into())
}

pub(super) fn unary(e: &Eval, function: fn(f64) -> f64) -> Option<Scalar> {
    rounded(e, function(exactly(e, 0)?))
}

/// A function that is only defined from `start` on. Below that, it is left to run time.
pub(super) fn unary_from(e: &Eval, start: f64, function: fn(f64) -> f64) -> Option<Scalar> {
    require!(!e.is_folding || (exactly(e, 0)? - start).is_sign_positive());
    unary(e, function)
}

pub(super) fn binary(e: &Eval, function: fn(f64, f64) -> f64) -> Option<Scalar> {
    rounded(e, function(exactly(e, 0)?, exactly(e, 1)?))
}

/// A rounding to a whole number, which is exact in every format.
pub(super) fn whole(e: &Eval, round: fn(f64) -> f64) -> Option<Scalar> {
    Some(Float::from_f64_result(e.float_kind()?, round(exactly(e, 0)?)).into())
}

pub(super) fn count(e: &Eval, count: fn(&Int) -> u32) -> Option<Scalar> {
    let int = e.int(0)?;
    Some(Int::new(int.width(), count(int).into()).into())
}

pub(super) fn clamp(e: &Eval) -> Option<Scalar> {
    use std::cmp::Ordering::{Greater, Less};
    Some(e.float(0)?.extreme(&e.float(2)?, Less, true).extreme(&e.float(1)?, Greater, true).into())
}

pub(super) fn float_power(e: &Eval) -> Option<Scalar> {
    let (base, exponent) = (exactly(e, 0)?, e.int(1)?);
    // A large exponent loses its parity as a float, so the sign is worked out apart.
    let magnitude = libm::pow(base.abs(), Float::from_int(FloatKind::F64, exponent, true).to_f64());
    rounded(e, if base.is_sign_negative() && exponent.bit(0) { -magnitude } else { magnitude })
}

pub(super) fn integer_power(base: &Int, exponent: &Int) -> Option<Int> {
    let one = Int::new(base.width(), 1);
    if exponent.is_negative() {
        require!(!base.is_zero());
        return Some(match base.is_one() || base.is_all_ones() {
            true if exponent.bit(0) => base.clone(),
            true => one,
            false => Int::new(base.width(), 0),
        });
    }
    Some((0..exponent.active_bits()).rev().fold(one, |power, bit| {
        let square = power.mul(&power);
        if exponent.bit(bit) { square.mul(base) } else { square }
    }))
}
