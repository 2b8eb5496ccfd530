//! Floats of every builtin format, with correctly rounded arithmetic.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive};
use rustc_apfloat::Float as _;
use rustc_apfloat::ieee::{Quad, X87DoubleExtended};

use super::float_format::Magnitude;
use super::{FloatKind, Int};

/// A float of one of the builtin formats. `==` compares bits; [`Float::compare`] compares values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Float {
    kind: FloatKind,
    bits: [u64; 2],
}

/// Defines a binary operation. Narrow formats go through f64, which is wide enough that rounding twice is harmless.
macro_rules! arithmetic {
    ($($(#[$doc:meta])* $name:ident $operator:tt;)*) => {$(
        $(#[$doc])*
        pub fn $name(&self, rhs: &Self) -> Self {
            let (kind, a, b) = (self.kind, self.bits(), rhs.bits());
            match kind {
                FloatKind::F80 => {
                    let result = X87DoubleExtended::from_bits(a) $operator X87DoubleExtended::from_bits(b);
                    Self::from_bits(kind, result.value.to_bits())
                }
                FloatKind::F128 => Self::from_bits(kind, (Quad::from_bits(a) $operator Quad::from_bits(b)).value.to_bits()),
                // Hardware differs in which NaN it gives, and output must not.
                _ if self.is_nan() => self.convert(kind).0,
                _ if rhs.is_nan() => rhs.convert(kind).0,
                _ => Self::from_f64_result(kind, self.to_f64() $operator rhs.to_f64()),
            }
        }
    )*};
}

impl Float {
    /// The float with these bits.
    #[inline]
    pub fn from_bits(kind: FloatKind, bits: u128) -> Self {
        Self { kind, bits: [bits as u64, (bits >> 64) as u64] }
    }

    /// The float nearest to `value`.
    pub fn from_f64(kind: FloatKind, value: f64) -> Self {
        let double = Self::from_bits(FloatKind::F64, value.to_bits().into());
        match kind {
            FloatKind::F64 => double,
            FloatKind::F32 if !value.is_nan() => Self::from_bits(kind, (value as f32).to_bits().into()),
            _ => double.convert(kind).0,
        }
    }

    /// As [`Float::from_f64`], for the result of a host operation, whose NaN becomes the positive quiet one.
    pub fn from_f64_result(kind: FloatKind, value: f64) -> Self {
        if value.is_nan() { Self::nan(kind) } else { Self::from_f64(kind, value) }
    }

    /// The positive quiet NaN.
    pub fn nan(kind: FloatKind) -> Self {
        Self::from_bits(kind, kind.encode(false, Magnitude::Nan(0)).0)
    }

    /// The float nearest to an integer.
    pub fn from_int(kind: FloatKind, int: &Int, signed: bool) -> Self {
        let value = int.to_big(signed);
        let excess = value.bits().saturating_sub(126);
        // Whatever is shifted out survives as one sticky bit.
        let sticky = value.trailing_zeros().is_some_and(|zeros| zeros < excess);
        let significand = (value.magnitude() >> excess).to_u128().unwrap_or_default() | u128::from(sticky);
        Self::from_bits(kind, kind.encode(value.is_negative(), Magnitude::Finite(significand, excess as i32)).0)
    }

    /// Its format.
    #[inline]
    pub fn kind(&self) -> FloatKind {
        self.kind
    }

    /// Its encoding.
    #[inline]
    pub fn bits(&self) -> u128 {
        u128::from(self.bits[1]) << 64 | u128::from(self.bits[0])
    }

    pub(super) fn decode(&self) -> (bool, Magnitude) {
        self.kind.decode(self.bits())
    }

    /// The nearest float of another format, and whether nothing was lost.
    pub fn convert(&self, kind: FloatKind) -> (Self, bool) {
        let (negative, magnitude) = self.decode();
        let (bits, exact) = kind.encode(negative, magnitude);
        (Self::from_bits(kind, bits), exact)
    }

    /// The nearest f64.
    pub fn to_f64(&self) -> f64 {
        match self.kind {
            FloatKind::F64 => f64::from_bits(self.bits[0]),
            FloatKind::F32 => f32::from_bits(self.bits[0] as u32).into(),
            _ => self.convert(FloatKind::F64).0.to_f64(),
        }
    }

    /// The value rounded towards zero, if an integer of `width` bits can hold that.
    pub fn to_int(&self, width: u32, signed: bool) -> Option<Int> {
        let (negative, Magnitude::Finite(significand, exponent)) = self.decode() else { return None };
        let whole = BigInt::from(significand) << exponent.max(0) >> (-exponent).max(0);
        let value = if negative { -whole } else { whole };
        Some(Int::from_big(width, &value)).filter(|int| int.to_big(signed) == value)
    }

    /// Whether it is a NaN.
    pub fn is_nan(&self) -> bool {
        matches!(self.decode().1, Magnitude::Nan(_))
    }

    /// Whether it is an infinity.
    pub fn is_infinite(&self) -> bool {
        self.decode().1 == Magnitude::Infinite
    }

    /// Whether it is neither an infinity nor a NaN.
    pub fn is_finite(&self) -> bool {
        matches!(self.decode().1, Magnitude::Finite(..))
    }

    /// Whether it is finite, and neither zero nor subnormal.
    pub fn is_normal(&self) -> bool {
        matches!(self.decode().1, Magnitude::Finite(significand, _) if significand >> (self.kind.precision() - 1) != 0)
    }

    /// Whether it is a zero of either sign.
    pub fn is_zero(&self) -> bool {
        matches!(self.decode().1, Magnitude::Finite(0, _))
    }

    /// Whether its sign bit is set.
    pub fn is_negative(&self) -> bool {
        self.decode().0
    }

    /// Whether it has the bits of `value` in this format, so `is(0.0)` and `is(-0.0)` differ.
    pub fn is(&self, value: f64) -> bool {
        let (other, exact) = Self::from_f64(FloatKind::F64, value).convert(self.kind);
        exact && other == *self
    }

    /// The same magnitude with the given sign.
    pub fn with_sign(&self, negative: bool) -> Self {
        let flipped = Self::from_bits(self.kind, self.bits() ^ 1 << (self.kind.width() - 1));
        // Some formats have no sign, and some use a negative zero as their NaN.
        if flipped.is_negative() == negative && flipped.decode().1 == self.decode().1 { flipped } else { *self }
    }

    /// The negation.
    pub fn neg(&self) -> Self {
        self.with_sign(!self.is_negative())
    }

    /// The order of the values; `None` if either is a NaN.
    pub fn compare(&self, other: &Self) -> Option<Ordering> {
        if self.kind.precision() <= FloatKind::F64.precision() {
            return self.to_f64().partial_cmp(&other.to_f64());
        }
        let quad = |float: &Self| Quad::from_bits(float.convert(FloatKind::F128).0.bits());
        quad(self).partial_cmp(&quad(other))
    }

    /// The lesser or the greater, with -0 below +0. A NaN wins if `propagate_nan`, and loses otherwise.
    pub fn extreme(&self, other: &Self, which: Ordering, propagate_nan: bool) -> Self {
        let keep_self = match self.compare(other) {
            None => self.is_nan() == propagate_nan,
            Some(order) => order.then(other.is_negative().cmp(&self.is_negative())) == which,
        };
        if keep_self { *self } else { *other }
    }

    arithmetic! {
        /// The sum.
        add +;
        /// The difference.
        sub -;
        /// The product.
        mul *;
        /// The quotient.
        div /;
        /// The remainder of truncating division, as C's `fmod`.
        rem %;
    }

    /// `self * factor + addend`, rounded once; `None` for formats wider than f64.
    pub fn mul_add(&self, factor: &Self, addend: &Self) -> Option<Self> {
        let [a, b, c] = [self, factor, addend].map(Self::to_f64);
        let result = match self.kind.width() {
            ..32 => {
                // The product is exact, and so is the error of the sum, which makes that sum round to odd.
                let (product, sum) = (a * b, a * b + c);
                let error = (product - (sum - (sum - product))) + (c - (sum - product));
                match error.partial_cmp(&0.0).filter(|_| sum.to_bits() & 1 == 0) {
                    Some(Ordering::Greater) => sum.next_up(),
                    Some(Ordering::Less) => sum.next_down(),
                    _ => sum,
                }
            }
            32 => (a as f32).mul_add(b as f32, c as f32).into(),
            64 => a.mul_add(b, c),
            _ => return None,
        };
        Some(Self::from_f64_result(self.kind, result))
    }
}
