//! Numbers of types that the target lacks.
//!
//! A narrow integer lives in the low bits of a word, with anything above them; an op that can see those bits
//! extends it first. A narrow float lives in an f32 that is rounded after each op, and so always holds a value
//! that the narrow type has.

use spirl_ir::prelude::*;
use spirl_spirv as spirv;

use crate::expr::Expr;

const F32_SIGN: i64 = 1 << 31;
const F32_INFINITY: i64 = 0x7F80_0000;
const F32_NAN: i64 = 0x7FC0_0000;
const F32_LEAST_NORMAL: i64 = 1 << 23;

/// A narrow float format, as it lies in an f32.
struct Format {
    /// Its sign bit.
    sign: i64,
    /// How many more bits of fraction an f32 has.
    dropped: i64,
    /// Its least normal number, as the bits of an f32.
    least_normal: i64,
    /// The distance between its subnormal numbers.
    step: f64,
    /// Its largest finite number, as its own bits.
    largest: i64,
    /// What a larger number becomes, as the bits of an f32.
    overflow: i64,
    has_negative_zero: bool,
}

impl Format {
    fn of(kind: FloatKind) -> Self {
        let (sign, value) = (1 << (kind.width() - 1), |bits: i64| Float::from_bits(kind, bits as u128));
        Self {
            sign,
            dropped: (FloatKind::F32.precision() - kind.precision()).into(),
            least_normal: f32_bits(kind, 1 << (kind.precision() - 1)),
            step: value(1).to_f64(),
            largest: (0..sign).rfind(|&bits| value(bits).is_finite()).unwrap_or_default(),
            overflow: f32_bits(kind, Float::from_f64(kind, f64::MAX).bits() as i64) & !F32_SIGN,
            has_negative_zero: has_negative_zero(kind),
        }
    }
}

/// Whether the sign bit alone is a zero in this format, rather than its NaN.
pub fn has_negative_zero(kind: FloatKind) -> bool {
    Float::from_bits(kind, 1 << (kind.width() - 1)).is_zero()
}

/// The bits of the f32 that equals the number with these `bits` in the format `kind`.
fn f32_bits(kind: FloatKind, bits: i64) -> i64 {
    Float::from_bits(kind, bits as u128).convert(FloatKind::F32).0.bits() as i64
}

/// The integer with its low `width` bits set.
pub fn low_mask(width: u32) -> i64 {
    (u64::MAX >> (64 - width)) as i64
}

/// Whether `value` is known to be its low `width` bits, extended as `signed` says.
pub fn is_extended(ir: &Body, value: Value, width: u32, signed: bool) -> bool {
    let full = ir.ty(value).element().storage_width();
    if let Some(int) = ir.constant_int(value) {
        return int.resize(width, false).resize(full, signed) == int;
    }
    let Some((op, rhs)) = ir.defining_op(value).and_then(|op| Some((op, ir.constant_int(*ir.operands(op).get(1)?)?)))
    else {
        return false;
    };
    match ir.def(op) {
        def if def == &spirv::SHIFT_RIGHT_ARITHMETIC => signed && rhs.low_u64() >= u64::from(full - width),
        def if def == &spirv::BITWISE_AND => rhs.active_bits() + u32::from(signed) <= width,
        _ => false,
    }
}

impl Expr<'_> {
    /// Its low `width` bits, extended as `signed` says. A boolean becomes an i32.
    pub fn extended(self, width: u32, signed: bool) -> Self {
        match self.width().saturating_sub(width) {
            _ if self.is_bool() => self.bool_to(Type::I32, signed),
            0 => self,
            _ if self.e.with(|cv| is_extended(cv, self.value, width, signed)) => self,
            spare if signed => {
                let spare = self.like(i64::from(spare));
                (self << spare).shr_signed(spare)
            }
            _ => self & low_mask(width),
        }
    }

    /// This boolean as a number with elements of type `element`, where true is -1 if `signed`.
    pub fn bool_to(self, element: Type, signed: bool) -> Self {
        let number = |number: i64| self.e.number(self.ty.with_element(element), number);
        if signed {
            return self.select(number(-1), 0);
        }
        let zero = number(0);
        self.select(number(1), zero)
    }

    /// Its lowest bit as a boolean.
    pub fn low_bit(self) -> Self {
        let one = self.like(1);
        (self & one).eq(one)
    }

    /// This f32 rounded to the nearest value of the narrower format `kind`, with ties to even.
    pub fn rounded_to(self, kind: FloatKind) -> Self {
        let Format { dropped, least_normal, step, largest, overflow, has_negative_zero, .. } = Format::of(kind);
        let bits = self.bitcast(Type::I32);
        let magnitude = bits & !F32_SIGN;
        let mut rounded = (magnitude + low_mask(dropped as u32 - 1) + ((magnitude >> dropped) & 1)) & (-1 << dropped);
        if kind != FloatKind::BF16 {
            let steps =
                (magnitude.bitcast(Type::F32) * step.recip()).call([&spirv::gl::ROUND_EVEN, &spirv::cl::RINT], &[]);
            rounded = rounded
                .unless(magnitude.lt(least_normal), (steps * step).bitcast(Type::I32))
                .unless(rounded.gt(f32_bits(kind, largest)), overflow);
        }
        let signed = rounded.unless(magnitude.gt(F32_INFINITY), F32_NAN) | (bits & F32_SIGN);
        if has_negative_zero { signed } else { signed.unless(signed.eq(F32_SIGN), 0) }.bitcast(Type::F32)
    }

    /// This f32, which was rounded from `exact`, rounded to odd instead, so that rounding it again is harmless.
    pub fn rounded_to_odd(self, is_inexact: Self, is_too_large: Self) -> Self {
        ((self.bitcast(Type::I32) - is_too_large.bool_to(Type::I32, false)) | is_inexact.bool_to(Type::I32, false))
            .bitcast(Type::F32)
    }

    /// The f32 that the low bits of this word stand for in the narrow format `kind`.
    pub fn unpacked(self, kind: FloatKind) -> Self {
        if kind == FloatKind::BF16 {
            return (self << 16).bitcast(Type::F32);
        }
        let Format { sign, dropped, least_normal, step, largest, overflow, has_negative_zero } = Format::of(kind);
        let magnitude = self & (sign - 1);
        let subnormal = (magnitude.convert(&spirv::CONVERT_U_TO_F, Type::F32) * step).bitcast(Type::I32);
        let moved = magnitude << dropped;
        let bits = (moved + (least_normal - F32_LEAST_NORMAL))
            .unless(magnitude.gt(largest), moved | overflow)
            .unless(moved.lt(F32_LEAST_NORMAL), subnormal);
        let signed = bits | ((self & sign) << i64::from(32 - kind.width()));
        if has_negative_zero { signed } else { signed.unless(signed.eq(F32_SIGN), F32_NAN) }.bitcast(Type::F32)
    }

    /// The bits that this f32 has in the narrow format `kind`, which holds its value, in the low bits of a word.
    pub fn packed(self, kind: FloatKind) -> Self {
        let bits = self.bitcast(Type::I32);
        if kind == FloatKind::BF16 {
            return bits >> 16;
        }
        let Format { sign, dropped, least_normal, step, largest, .. } = Format::of(kind);
        let magnitude = bits & !F32_SIGN;
        let is_subnormal = magnitude.lt(least_normal);
        let subnormal = (is_subnormal.select(magnitude, 0).bitcast(Type::F32) * step.recip())
            .convert(&spirv::CONVERT_F_TO_U, Type::I32);
        let special = magnitude.gt(F32_INFINITY).select(bits.like(Float::nan(kind).bits() as i64), largest + 1);
        ((magnitude - (least_normal - F32_LEAST_NORMAL)) >> dropped)
            .unless(magnitude.ge(F32_INFINITY), special)
            .unless(is_subnormal, subnormal)
            | ((bits >> i64::from(32 - kind.width())) & sign)
    }
}
