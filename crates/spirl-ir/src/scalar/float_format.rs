//! The binary layout of every builtin float type, and rounding into it.

/// What a format does with the encodings that IEEE 754 gives to infinities and NaNs.
#[derive(Clone, Copy, PartialEq)]
enum Specials {
    Ieee,
    /// No infinities; all ones is NaN.
    NanAllOnes,
    /// No infinities or negative zero; the sign bit alone is NaN.
    NanNegativeZero,
    /// Every encoding is a finite number.
    None,
}

struct Format {
    name: &'static str,
    exponent_bits: u32,
    fraction_bits: u32,
    bias: i32,
    specials: Specials,
}

macro_rules! float_kinds {
    ($($kind:ident $name:literal $exponent:literal $fraction:literal $bias:literal $specials:ident,)*) => {
        /// A builtin float type.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum FloatKind {
            $(#[doc = concat!("`", $name, "`")] $kind,)*
        }

        impl FloatKind {
            /// The type spelt `name`.
            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$kind),)*
                    _ => None,
                }
            }

            fn format(self) -> &'static Format {
                const FORMATS: &[Format] = &[$(Format {
                    name: $name, exponent_bits: $exponent, fraction_bits: $fraction, bias: $bias,
                    specials: Specials::$specials,
                },)*];
                &FORMATS[self as usize]
            }
        }
    };
}

float_kinds! {
    F4E2M1FN "f4E2M1FN" 2 1 1 None,
    F6E2M3FN "f6E2M3FN" 2 3 1 None,
    F6E3M2FN "f6E3M2FN" 3 2 3 None,
    F8E3M4 "f8E3M4" 3 4 3 Ieee,
    F8E4M3 "f8E4M3" 4 3 7 Ieee,
    F8E4M3B11FNUZ "f8E4M3B11FNUZ" 4 3 11 NanNegativeZero,
    F8E4M3FN "f8E4M3FN" 4 3 7 NanAllOnes,
    F8E4M3FNUZ "f8E4M3FNUZ" 4 3 8 NanNegativeZero,
    F8E5M2 "f8E5M2" 5 2 15 Ieee,
    F8E5M2FNUZ "f8E5M2FNUZ" 5 2 16 NanNegativeZero,
    F8E8M0FNU "f8E8M0FNU" 8 0 127 NanAllOnes,
    BF16 "bf16" 8 7 127 Ieee,
    F16 "f16" 5 10 15 Ieee,
    TF32 "tf32" 8 10 127 Ieee,
    F32 "f32" 8 23 127 Ieee,
    F64 "f64" 11 52 1023 Ieee,
    F80 "f80" 15 63 16383 Ieee,
    F128 "f128" 15 112 16383 Ieee,
}

/// A float without its sign, apart from any format.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Magnitude {
    /// An integer times 2 to a power.
    Finite(u128, i32),
    Infinite,
    /// The fraction bits, aligned to the top.
    Nan(u128),
}

const fn ones(count: u32) -> u128 {
    (1 << count) - 1
}

impl FloatKind {
    /// Its spelling.
    pub fn name(self) -> &'static str {
        self.format().name
    }

    /// Its size in bits.
    pub fn width(self) -> u32 {
        let format = self.format();
        u32::from(self != Self::F8E8M0FNU) + format.exponent_bits + format.fraction_bits + u32::from(self == Self::F80)
    }

    /// The bits of its significand, with the leading one.
    pub fn precision(self) -> u32 {
        self.format().fraction_bits + 1
    }

    /// The exponent of its largest finite value.
    pub fn max_exponent(self) -> i32 {
        let format = self.format();
        (self.largest() >> format.fraction_bits) as i32 - format.bias
    }

    /// The exponent and fraction fields of the largest finite value.
    fn largest(self) -> u128 {
        let format = self.format();
        let all = ones(format.exponent_bits + format.fraction_bits);
        match format.specials {
            Specials::Ieee => all - (1 << format.fraction_bits),
            Specials::NanAllOnes => all - 1,
            Specials::NanNegativeZero | Specials::None => all,
        }
    }

    /// The sign and magnitude that `bits` encode.
    pub(super) fn decode(self, bits: u128) -> (bool, Magnitude) {
        let &Format { exponent_bits, fraction_bits, bias, specials, .. } = self.format();
        // f80 stores its leading one.
        let bits = if self == Self::F80 { bits >> 64 << 63 | bits & ones(63) } else { bits };
        let negative = bits >> (exponent_bits + fraction_bits) != 0;
        let fields = bits & ones(exponent_bits + fraction_bits);
        let (exponent, fraction) = ((fields >> fraction_bits) as i32, fields & ones(fraction_bits));
        let scale = -bias - fraction_bits as i32;
        let magnitude = match specials {
            Specials::Ieee if fields > self.largest() && fraction == 0 => Magnitude::Infinite,
            Specials::Ieee if fields > self.largest() => Magnitude::Nan(fraction << (128 - fraction_bits)),
            Specials::NanAllOnes if fields > self.largest() => Magnitude::Nan(0),
            Specials::NanNegativeZero if negative && fields == 0 => Magnitude::Nan(0),
            _ if exponent == 0 && self != Self::F8E8M0FNU => Magnitude::Finite(fraction, scale + 1),
            _ => Magnitude::Finite(fraction | 1 << fraction_bits, scale + exponent),
        };
        (negative, magnitude)
    }

    /// The nearest encoding, with ties to even, and whether it is exact.
    pub(super) fn encode(self, negative: bool, magnitude: Magnitude) -> (u128, bool) {
        let &Format { exponent_bits, fraction_bits, specials, .. } = self.format();
        let beyond = self.largest() + 1;
        let (fields, exact) = match (magnitude, specials) {
            (Magnitude::Finite(significand, exponent), _) => self.round(significand, exponent),
            (Magnitude::Nan(payload), Specials::Ieee) => {
                let quiet = 1 << (fraction_bits - 1);
                return (self.assemble(negative, beyond | quiet | payload >> (128 - fraction_bits)), true);
            }
            (Magnitude::Nan(_), _) => (beyond, specials != Specials::None),
            (Magnitude::Infinite, _) => (beyond, specials == Specials::Ieee),
        };
        let exact = exact && (fields < beyond || !matches!(magnitude, Magnitude::Finite(..)));
        match specials {
            Specials::None => (self.assemble(negative, fields.min(self.largest())), exact),
            Specials::NanNegativeZero if fields >= beyond => (1 << (exponent_bits + fraction_bits), exact),
            Specials::NanNegativeZero if fields == 0 => (0, exact && !negative),
            _ if self == Self::F8E8M0FNU => (fields.min(beyond), exact && !negative),
            _ => (self.assemble(negative, fields.min(beyond)), exact),
        }
    }

    /// The exponent and fraction fields nearest to a finite magnitude, which may lie past the largest.
    fn round(self, significand: u128, exponent: i32) -> (u128, bool) {
        let &Format { fraction_bits, bias, .. } = self.format();
        let has_zero = self != Self::F8E8M0FNU;
        if significand == 0 {
            return (0, has_zero);
        }
        let lowest = i32::from(has_zero) - bias;
        let leading = (exponent + significand.ilog2() as i32).max(lowest);
        if leading > self.max_exponent() {
            return (self.largest() + 1, false);
        }
        let excess = leading - fraction_bits as i32 - exponent;
        let (kept, exact) = match u32::try_from(excess) {
            Ok(excess @ 1..) => {
                let kept = significand.unbounded_shr(excess);
                let dropped = significand - kept.unbounded_shl(excess);
                let half = if excess > 128 { u128::MAX } else { 1 << (excess - 1) };
                (kept + u128::from(dropped > half || dropped == half && kept & 1 == 1), dropped == 0)
            }
            _ => (significand << -excess, true),
        };
        // The leading one carries into the exponent field, which also handles subnormals and rounding up to 2.
        let fields = (((leading - lowest) as u128) << fraction_bits) + kept;
        (fields.saturating_sub(u128::from(!has_zero)), exact)
    }

    fn assemble(self, negative: bool, fields: u128) -> u128 {
        let format = self.format();
        let bits = u128::from(negative) << (format.exponent_bits + format.fraction_bits) | fields;
        if self == Self::F80 { bits >> 63 << 64 | u128::from(fields >> 63 != 0) << 63 | bits & ones(63) } else { bits }
    }
}
