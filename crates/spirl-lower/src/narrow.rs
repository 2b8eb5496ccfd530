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
const F32_BIAS: i32 = 127;
const F32_FRACTION_BITS: i64 = 23;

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
        let dropped = F32_FRACTION_BITS + 1 - i64::from(kind.precision());
        let bits = self.bitcast(Type::I32);
        let magnitude = bits & !F32_SIGN;
        let mut rounded = (magnitude + low_mask(dropped as u32 - 1) + ((magnitude >> dropped) & 1)) & (-1 << dropped);
        let bias = kind.max_exponent();
        if bias < F32_BIAS {
            let power = |exponent: i32| i64::from(exponent + F32_BIAS) << F32_FRACTION_BITS;
            let step = 2f64.powi(2 - bias - kind.precision() as i32);
            let steps =
                (magnitude.bitcast(Type::F32) * step.recip()).call([&spirv::gl::ROUND_EVEN, &spirv::cl::RINT], &[]);
            rounded = rounded
                .unless(magnitude.lt(power(1 - bias)), (steps * step).bitcast(Type::I32))
                .unless(rounded.ge(power(bias + 1)), F32_INFINITY);
        }
        (rounded.unless(magnitude.gt(F32_INFINITY), F32_INFINITY | 1 << (F32_FRACTION_BITS - 1)) | (bits & F32_SIGN))
            .bitcast(Type::F32)
    }

    /// This f32, which was rounded from `exact`, rounded to odd instead, so that rounding it again is harmless.
    pub fn rounded_to_odd(self, is_inexact: Self, is_too_large: Self) -> Self {
        ((self.bitcast(Type::I32) - is_too_large.bool_to(Type::I32, false)) | is_inexact.bool_to(Type::I32, false))
            .bitcast(Type::F32)
    }

    /// The f32 that the low 16 bits of this word stand for as an f16 or a bf16.
    pub fn unpacked(self, kind: FloatKind) -> Self {
        if kind == FloatKind::BF16 {
            return (self << 16).bitcast(Type::F32);
        }
        let magnitude = self & 0x7FFF;
        let subnormal = (magnitude.convert(&spirv::CONVERT_U_TO_F, Type::F32) * 2f64.powi(-24)).bitcast(Type::I32);
        let moved = magnitude << 13;
        let bits = (moved + (112 << F32_FRACTION_BITS))
            .unless(magnitude.ge(0x7C00), moved | F32_INFINITY)
            .unless(magnitude.lt(0x400), subnormal);
        (bits | ((self & 0x8000) << 16)).bitcast(Type::F32)
    }

    /// The bits of the f16 or bf16 that this f32 holds, in the low 16 bits of a word.
    pub fn packed(self, kind: FloatKind) -> Self {
        let bits = self.bitcast(Type::I32);
        if kind == FloatKind::BF16 {
            return bits >> 16;
        }
        let magnitude = bits & !F32_SIGN;
        let is_subnormal = magnitude.lt(113 << F32_FRACTION_BITS);
        let subnormal = (is_subnormal.select(magnitude, 0).bitcast(Type::F32) * 2f64.powi(24))
            .convert(&spirv::CONVERT_F_TO_U, Type::I32);
        let moved = magnitude >> 13;
        (moved - (112 << 10)).unless(magnitude.ge(F32_INFINITY), moved & 0x7FFF).unless(is_subnormal, subnormal)
            | ((bits >> 16) & 0x8000)
    }
}
