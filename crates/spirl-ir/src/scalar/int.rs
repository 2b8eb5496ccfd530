//! Two's complement integers of any width.

use std::cmp::Ordering;

use num_bigint::{BigInt, BigUint};
use num_traits::{One, ToPrimitive, Zero};

/// A signless integer of a fixed width. Arithmetic wraps, and each method says how it reads the sign.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Int {
    width: u32,
    bits: Bits,
}

/// The unsigned value; `Wide` exactly when the width is over 64.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Bits {
    Word(u64),
    Wide(Box<BigUint>),
}

/// Evaluates one expression on `i128` or on `BigInt`, as the width needs, and wraps the result.
macro_rules! exact {
    ($sign:ident: $lhs:ident, $rhs:ident => $result:expr) => {
        if $lhs.width <= 64 {
            let (width, $lhs, $rhs) = ($lhs.width, exact!(@word $sign $lhs), exact!(@word $sign $rhs));
            Int::new(width, $result as i64)
        } else {
            let (width, $lhs, $rhs) = ($lhs.width, &$lhs.to_big(exact!(@is $sign)), &$rhs.to_big(exact!(@is $sign)));
            Int::from_big(width, &$result)
        }
    };
    (@word signed $int:ident) => { i128::from($int.low_i64()) };
    (@word unsigned $int:ident) => { i128::from($int.low_u64()) };
    (@is signed) => { true };
    (@is unsigned) => { false };
}

impl Int {
    /// `value`, sign-extended or truncated to `width` bits.
    #[inline]
    pub fn new(width: u32, value: i64) -> Self {
        match width {
            0 => Self { width, bits: Bits::Word(0) },
            1..=64 => Self { width, bits: Bits::Word(value as u64 & (u64::MAX >> (64 - width))) },
            _ => Self::from_big(width, &value.into()),
        }
    }

    /// `value`, zero-extended or truncated to `width` bits.
    #[inline]
    pub fn from_u128(width: u32, value: u128) -> Self {
        if width <= 64 { Self::new(width, value as i64) } else { Self::from_big(width, &value.into()) }
    }

    /// `value` modulo 2 to the `width`.
    pub fn from_big(width: u32, value: &BigInt) -> Self {
        let in_range = value.sign() != num_bigint::Sign::Minus && value.bits() <= width.into();
        let (_, magnitude) = if in_range { value.clone() } else { value & ((BigInt::one() << width) - 1) }.into_parts();
        let low = magnitude.iter_u64_digits().next().unwrap_or(0);
        Self { width, bits: if width <= 64 { Bits::Word(low) } else { Bits::Wide(Box::new(magnitude)) } }
    }

    /// The low `width` bits of little-endian `bytes`.
    #[inline]
    pub fn from_le_bytes(width: u32, bytes: &[u8]) -> Self {
        if width > 64 {
            return Self::from_big(width, &BigUint::from_bytes_le(bytes).into());
        }
        Self::new(width, bytes.iter().rev().fold(0, |word, &byte| word << 8 | i64::from(byte)))
    }

    /// Appends the value as `count` little-endian bytes.
    pub fn write_le_bytes(&self, count: usize, out: &mut Vec<u8>) {
        let end = out.len() + count;
        match &self.bits {
            Bits::Word(word) => out.extend(word.to_le_bytes()),
            Bits::Wide(wide) => out.extend(wide.to_bytes_le()),
        }
        out.resize(end, 0);
    }

    /// The most negative signed value.
    pub fn signed_min(width: u32) -> Self {
        Self::new(width, 1).shl(width.saturating_sub(1))
    }

    /// The most positive signed value.
    pub fn signed_max(width: u32) -> Self {
        Self::signed_min(width).not()
    }

    /// The number of bits.
    #[inline]
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The value, read as signed or unsigned.
    pub fn to_big(&self, signed: bool) -> BigInt {
        let unsigned = match &self.bits {
            Bits::Word(word) => BigInt::from(*word),
            Bits::Wide(wide) => BigInt::from((**wide).clone()),
        };
        if signed && self.is_negative() { unsigned - (BigInt::one() << self.width) } else { unsigned }
    }

    /// The low 64 bits, zero-extended.
    #[inline]
    pub fn low_u64(&self) -> u64 {
        match &self.bits {
            Bits::Word(word) => *word,
            Bits::Wide(wide) => wide.iter_u64_digits().next().unwrap_or(0),
        }
    }

    /// The low 64 bits, sign-extended.
    #[inline]
    pub fn low_i64(&self) -> i64 {
        let spare = 64 - self.width.clamp(1, 64);
        (self.low_u64() << spare) as i64 >> spare
    }

    /// The low 128 bits, zero-extended.
    pub fn low_u128(&self) -> u128 {
        u128::from(self.lshr(64).low_u64()) << 64 | u128::from(self.low_u64())
    }

    /// The signed value, if it fits.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        if self.width <= 64 { Some(self.low_i64()) } else { self.to_big(true).to_i64() }
    }

    /// The unsigned value, if it fits.
    pub fn to_u64(&self) -> Option<u64> {
        (self.active_bits() <= 64).then(|| self.low_u64())
    }

    /// Whether bit `index` is set.
    #[inline]
    pub fn bit(&self, index: u32) -> bool {
        match &self.bits {
            Bits::Word(word) => word.unbounded_shr(index) & 1 == 1,
            Bits::Wide(wide) => wide.bit(index.into()),
        }
    }

    /// Whether the top bit is set.
    #[inline]
    pub fn is_negative(&self) -> bool {
        self.bit(self.width.wrapping_sub(1))
    }

    /// Whether no bit is set.
    #[inline]
    pub fn is_zero(&self) -> bool {
        match &self.bits {
            Bits::Word(word) => *word == 0,
            Bits::Wide(wide) => wide.is_zero(),
        }
    }

    /// Whether only the lowest bit is set.
    pub fn is_one(&self) -> bool {
        self.active_bits() == 1
    }

    /// Whether every bit is set.
    pub fn is_all_ones(&self) -> bool {
        self.count_ones() == self.width
    }

    /// Whether this is the most negative signed value.
    pub fn is_signed_min(&self) -> bool {
        self.is_negative() && self.count_ones() == 1
    }

    /// Whether this is the most positive signed value.
    pub fn is_signed_max(&self) -> bool {
        self.not().is_signed_min()
    }

    /// The number of bits up to the highest set one.
    pub fn active_bits(&self) -> u32 {
        match &self.bits {
            Bits::Word(word) => 64 - word.leading_zeros(),
            Bits::Wide(wide) => wide.bits() as u32,
        }
    }

    /// The number of set bits.
    pub fn count_ones(&self) -> u32 {
        match &self.bits {
            Bits::Word(word) => word.count_ones(),
            Bits::Wide(wide) => wide.count_ones() as u32,
        }
    }

    /// The number of clear bits above the highest set one.
    pub fn leading_zeros(&self) -> u32 {
        self.width - self.active_bits()
    }

    /// The number of clear bits below the lowest set one.
    pub fn trailing_zeros(&self) -> u32 {
        match &self.bits {
            Bits::Word(word) => word.trailing_zeros().min(self.width),
            Bits::Wide(wide) => wide.trailing_zeros().map_or(self.width, |count| count as u32),
        }
    }

    /// The value at another width: truncated, or extended as `signed` says.
    pub fn resize(&self, width: u32, signed: bool) -> Self {
        match (self.width <= 64, signed) {
            (true, true) => Self::new(width, self.low_i64()),
            (true, false) => Self::from_u128(width, self.low_u64().into()),
            (false, _) => Self::from_big(width, &self.to_big(signed)),
        }
    }

    /// The order of two values of one width.
    pub fn compare(&self, other: &Self, signed: bool) -> Ordering {
        match (self.width <= 64, signed) {
            (true, true) => self.low_i64().cmp(&other.low_i64()),
            (true, false) => self.low_u64().cmp(&other.low_u64()),
            (false, _) => self.to_big(signed).cmp(&other.to_big(signed)),
        }
    }

    /// The wrapped sum.
    pub fn add(&self, rhs: &Self) -> Self {
        let lhs = self;
        exact!(signed: lhs, rhs => (lhs + rhs))
    }

    /// The wrapped difference.
    pub fn sub(&self, rhs: &Self) -> Self {
        let lhs = self;
        exact!(signed: lhs, rhs => (lhs - rhs))
    }

    /// The wrapped product.
    pub fn mul(&self, rhs: &Self) -> Self {
        let lhs = self;
        exact!(signed: lhs, rhs => (lhs * rhs))
    }

    /// Bitwise and.
    pub fn and(&self, rhs: &Self) -> Self {
        let lhs = self;
        exact!(unsigned: lhs, rhs => (lhs & rhs))
    }

    /// Bitwise or.
    pub fn or(&self, rhs: &Self) -> Self {
        let lhs = self;
        exact!(unsigned: lhs, rhs => (lhs | rhs))
    }

    /// Bitwise exclusive or.
    pub fn xor(&self, rhs: &Self) -> Self {
        let lhs = self;
        exact!(unsigned: lhs, rhs => (lhs ^ rhs))
    }

    /// Every bit inverted.
    pub fn not(&self) -> Self {
        self.xor(&Self::new(self.width, -1))
    }

    /// The wrapped negation.
    pub fn neg(&self) -> Self {
        Self::new(self.width, 0).sub(self)
    }

    /// The wrapped magnitude of the signed value.
    pub fn abs(&self) -> Self {
        if self.is_negative() { self.neg() } else { self.clone() }
    }

    /// The high half of the double-width product.
    pub fn mul_high(&self, rhs: &Self, signed: bool) -> Self {
        let width = self.width;
        self.resize(2 * width, signed).mul(&rhs.resize(2 * width, signed)).lshr(width).resize(width, false)
    }

    /// Whether `operation`, which is `add`, `sub` or `mul`, wraps on these operands.
    pub fn overflows(&self, rhs: &Self, signed: bool, operation: fn(&Self, &Self) -> Self) -> bool {
        let wide = |int: &Self| int.resize(2 * self.width + 1, signed);
        operation(&wide(self), &wide(rhs)) != wide(&operation(self, rhs))
    }

    /// The quotient rounded towards zero; `None` for a zero divisor or signed overflow.
    pub fn div(&self, rhs: &Self, signed: bool) -> Option<Self> {
        let lhs = self;
        match signed {
            _ if rhs.is_zero() => None,
            true if lhs.is_signed_min() && rhs.is_all_ones() => None,
            true => Some(exact!(signed: lhs, rhs => (lhs / rhs))),
            false => Some(exact!(unsigned: lhs, rhs => (lhs / rhs))),
        }
    }

    /// The remainder, with the dividend's sign; `None` for a zero divisor.
    pub fn rem(&self, rhs: &Self, signed: bool) -> Option<Self> {
        let lhs = self;
        match signed {
            _ if rhs.is_zero() => None,
            true => Some(exact!(signed: lhs, rhs => (lhs % rhs))),
            false => Some(exact!(unsigned: lhs, rhs => (lhs % rhs))),
        }
    }

    /// The quotient rounded up; `None` for a zero divisor or signed overflow.
    pub fn ceil_div(&self, rhs: &Self, signed: bool) -> Option<Self> {
        let up = !self.rem(rhs, signed)?.is_zero() && (!signed || self.is_negative() == rhs.is_negative());
        Some(self.div(rhs, signed)?.add(&Self::new(self.width, up.into())))
    }

    /// The signed quotient rounded down; `None` for a zero divisor or overflow.
    pub fn floor_div(&self, rhs: &Self) -> Option<Self> {
        let down = !self.rem(rhs, true)?.is_zero() && self.is_negative() != rhs.is_negative();
        Some(self.div(rhs, true)?.sub(&Self::new(self.width, down.into())))
    }

    /// This value as a shift count for `width` bits, if it is below that.
    pub fn shift_count(&self, width: u32) -> Option<u32> {
        self.to_u64().filter(|&count| count < width.into()).map(|count| count as u32)
    }

    /// Shifted left.
    pub fn shl(&self, count: u32) -> Self {
        match &self.bits {
            Bits::Word(word) => Self::new(self.width, word.unbounded_shl(count) as i64),
            Bits::Wide(_) => Self::from_big(self.width, &(self.to_big(false) << count.min(self.width))),
        }
    }

    /// Shifted right, filling with zeros.
    pub fn lshr(&self, count: u32) -> Self {
        match &self.bits {
            Bits::Word(word) => Self::new(self.width, word.unbounded_shr(count) as i64),
            Bits::Wide(_) => Self::from_big(self.width, &(self.to_big(false) >> count)),
        }
    }

    /// Shifted right, filling with the sign.
    pub fn ashr(&self, count: u32) -> Self {
        if self.is_negative() { self.not().lshr(count).not() } else { self.lshr(count) }
    }
}
