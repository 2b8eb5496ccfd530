//! Numbers to test with, of which many lie at the edges of their types.

use fastrand::Rng;
use spirl::ir::prelude::*;
use spirl::lower::compile::abi::element_bits;
use spirl::run::Array;

/// The least normal number of a float type.
pub fn least_normal(kind: FloatKind) -> f64 {
    Float::from_bits(kind, 1 << (kind.precision() - 1)).to_f64()
}

/// Whether a device may flush the subnormal numbers of this type.
pub fn may_flush(kind: FloatKind) -> bool {
    kind.max_exponent() >= FloatKind::F32.max_exponent()
}

/// A scalar of type `ty`. If `is_portable`, it is none that a device may flush.
pub fn scalar(rng: &mut Rng, ty: Type, is_portable: bool) -> Scalar {
    let width = ty.storage_width();
    let near_power = (1u128 << rng.u32(..width)).wrapping_add_signed(rng.i128(-1..=1));
    let Some(kind) = ty.as_float() else {
        let bits = match rng.u8(..8) {
            0 | 1 => rng.i128(-3..=3) as u128,
            2 => (1u128 << (width - 1)).wrapping_add_signed(rng.i128(-2..=1)),
            3 => near_power,
            4 => near_power.wrapping_neg(),
            5 => rng.u128(..) >> rng.u32(..128),
            _ => rng.u128(..),
        };
        return Int::from_u128(width, bits).into();
    };
    let magnitude = match rng.u8(..12) {
        0 => Float::from_f64(kind, 0.0),
        1 => Float::from_f64(kind, [f64::INFINITY, f64::NAN, 1.0, 65504.0, 65520.0][rng.usize(..5)]),
        2 | 3 => Float::from_f64(kind, f64::from(rng.u8(..10)) / 2.0),
        4 => Float::from_f64(kind, near_power as f64),
        5 => Float::from_bits(kind, near_power & (u128::MAX >> (129 - width))),
        6 | 7 => Float::from_bits(kind, rng.u128(..) >> (129 - width)),
        8 => Float::from_f64(kind, (rng.f64() * 60.0 - 30.0).exp2()),
        _ => Float::from_f64(kind, rng.f64() * 4.0),
    };
    match magnitude {
        _ if magnitude.is_nan() => Float::nan(kind),
        _ if is_portable && may_flush(kind) && magnitude.to_f64() < least_normal(kind) => Float::from_f64(kind, 0.0),
        _ => magnitude.with_sign(rng.bool()),
    }
    .into()
}

/// A buffer of this shape that holds `scalars`.
pub fn array(shape: &[i64], element: Type, scalars: impl IntoIterator<Item = Scalar>) -> Array {
    let (bits, mut bytes) = (element_bits(element) as usize, Vec::new());
    for (index, scalar) in scalars.into_iter().enumerate() {
        match (index * bits % 8, bytes.last_mut()) {
            (shift @ 1.., Some(last)) => *last |= (scalar.to_bits().low_u64() as u8) << shift,
            _ => scalar.to_bits().write_le_bytes(bits.div_ceil(8), &mut bytes),
        }
    }
    Array::new(shape, element, bytes)
}
