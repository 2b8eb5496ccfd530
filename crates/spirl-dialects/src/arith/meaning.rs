//! What the less obvious ops do to scalars.

use std::cmp::Ordering;

use spirl_ir::prelude::*;

use super::RoundingMode;

pub(super) fn shift(e: &Eval, shift: fn(&Int, u32) -> Int) -> Option<Scalar> {
    e.try_ints(|value, count| Some(shift(value, count.shift_count(value.width())?)))
}

pub(super) fn extreme(e: &Eval, which: Ordering, signed: bool) -> Option<Scalar> {
    e.ints(|a, b| if a.compare(b, signed) == which { a } else { b }.clone())
}

pub(super) fn with_carry(e: &Eval, operation: fn(&Int, &Int) -> Int) -> Option<Scalar> {
    if e.result == 0 { e.ints(operation) } else { e.ints(|a, b| a.overflows(b, false, operation)) }
}

pub(super) fn wide_product<const SIGNED: bool>(e: &Eval) -> Option<Scalar> {
    e.ints(|a, b| if e.result == 0 { a.mul(b) } else { a.mul_high(b, SIGNED) })
}

pub(super) fn resize<const SIGNED: bool>(e: &Eval) -> Option<Scalar> {
    Some(e.int(0)?.resize(e.width, SIGNED).into())
}

/// As in MLIR, a conversion that rounds is left to run time.
pub(super) fn convert(e: &Eval) -> Option<Scalar> {
    let (converted, exact) = e.float(0)?.convert(e.float_kind()?);
    match e.op.attr("roundingmode").and_then(RoundingMode::of) {
        _ if exact => Some(converted.into()),
        _ if e.is_folding => None,
        Some(mode) => Some(rounded_as(mode, e.float(0)?, converted).into()),
        None => Some(converted.into()),
    }
}

/// `exact` rounded as `mode` says: `nearest`, which is not equal to it, or a neighbour of that.
fn rounded_as(mode: RoundingMode, exact: Float, nearest: Float) -> Float {
    let neighbour = |step| Float::from_bits(nearest.kind(), nearest.bits().wrapping_add_signed(step));
    let excess = |value: Float| value.to_f64().abs() - exact.to_f64().abs();
    let goes_out = match mode {
        RoundingMode::NearestEven => return nearest,
        RoundingMode::NearestAway => excess(nearest) > 0.0 || excess(neighbour(1)) == -excess(nearest),
        RoundingMode::TowardZero => false,
        RoundingMode::Upward => !exact.is_negative(),
        RoundingMode::Downward => exact.is_negative(),
    };
    match excess(nearest).partial_cmp(&0.0) {
        Some(Ordering::Less) if goes_out => neighbour(1),
        Some(Ordering::Greater) if !goes_out => neighbour(-1),
        _ => nearest,
    }
}

/// Whether the divisor is a constant that no dividend makes the division undefined with.
pub(super) fn has_safe_divisor<const SIGNED: bool>(op: OpRef) -> bool {
    op.ir.constant_int(op.operand(1)).is_some_and(|divisor| !(divisor.is_zero() || SIGNED && divisor.is_all_ones()))
}
