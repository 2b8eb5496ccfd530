//! Floats as MLIR spells them: six digits if those read back exactly, else all digits, else the bits in hex.

use std::fmt::{self, Write};

use num_bigint::BigUint;
use num_traits::ToPrimitive;
use rustc_apfloat::Float as _;
use rustc_apfloat::ieee::{Quad, X87DoubleExtended};

use super::float_format::Magnitude;
use super::{Float, FloatKind};

/// A number as `digits` times ten to the `exponent`, without trailing zeros.
struct Decimal {
    digits: u128,
    exponent: i32,
}

impl Decimal {
    /// The first `precision` digits of `significand` times two to the `power`.
    ///
    /// To print LLVM's digits this must round as LLVM does: it cuts the exact value to a bit budget first, and only
    /// then rounds half up. 196/59 is just over log2(10).
    fn new(significand: u128, power: i32, precision: u32) -> Self {
        if significand == 0 {
            return Self { digits: 0, exponent: 0 };
        }
        let zeros = significand.trailing_zeros();
        let (significand, power) = (significand >> zeros, power + zeros as i32);
        let (base, count) = (if power < 0 { 5u128 } else { 2 }, power.unsigned_abs());
        let surplus = |bits: u32| bits.saturating_sub((precision * 196).div_ceil(59)) * 59 / 196;
        let (mut digits, cut) = match base.checked_pow(count).and_then(|scale| scale.checked_mul(significand)) {
            Some(exact) => {
                let cut = surplus(exact.ilog2() + 1);
                (exact / 10u128.pow(cut), cut)
            }
            None => {
                let exact = BigUint::from(base).pow(count) * significand;
                let cut = surplus(exact.bits() as u32);
                ((exact / BigUint::from(10u8).pow(cut)).to_u128().unwrap_or_default(), cut)
            }
        };
        let extra = (digits.ilog10() + 1).saturating_sub(precision);
        if extra > 0 {
            digits = (digits / 10u128.pow(extra - 1) + 5) / 10;
        }
        let mut exponent = power.min(0) + (cut + extra) as i32;
        while digits % 10 == 0 {
            digits /= 10;
            exponent += 1;
        }
        Self { digits, exponent }
    }

    /// Writes `d.dddddde+xx`.
    fn write_short(&self, out: &mut String) {
        let mut buffer = itoa::Buffer::new();
        let (first, rest) = buffer.format(self.digits).split_at(1);
        let exponent = self.exponent + rest.len() as i32;
        let sign = if exponent < 0 { "e-" } else { "e+" };
        out.extend([first, ".", rest, &"000000"[rest.len()..], sign, if exponent.abs() < 10 { "0" } else { "" }]);
        out.push_str(buffer.format(exponent.abs()));
    }

    /// Writes every digit, unless that would read as an integer.
    fn write_full(&self, precision: u32, out: &mut String) -> bool {
        const MAX_PADDING: i32 = 3;
        let mut buffer = itoa::Buffer::new();
        let digits = buffer.format(self.digits);
        let whole = self.exponent + digits.len() as i32;
        if self.exponent > MAX_PADDING || whole > precision as i32 || 1 - whole > MAX_PADDING {
            let (first, rest) = digits.split_at(1);
            let _ = write!(out, "{first}.{rest:0<1}E{:+}", whole - 1);
        } else if self.exponent >= 0 {
            return false;
        } else if whole > 0 {
            out.extend([&digits[..whole as usize], ".", &digits[whole as usize..]]);
        } else {
            out.extend(["0.", &"000"[..-whole as usize], digits]);
        }
        true
    }
}

impl Float {
    /// Appends its text. Returns false if that is the hex form, which needs its type beside it.
    pub(crate) fn write(&self, out: &mut String) -> bool {
        let start = out.len();
        if let (negative, Magnitude::Finite(significand, power)) = self.decode() {
            let sign = if negative { "-" } else { "" };
            out.push_str(sign);
            Decimal::new(significand, power, 6).write_short(out);
            if self.is_read_from(&out[start..]) {
                return true;
            }
            out.truncate(start + sign.len());
            let precision = 2 + self.kind().precision() * 59 / 196;
            if Decimal::new(significand, power, precision).write_full(precision, out) {
                return true;
            }
            out.truncate(start);
        }
        let _ = write!(out, "0x{:X}", self.bits());
        false
    }

    fn is_read_from(&self, text: &str) -> bool {
        let bits = match self.kind() {
            FloatKind::F80 => text.parse().ok().map(X87DoubleExtended::to_bits),
            FloatKind::F128 => text.parse().ok().map(Quad::to_bits),
            kind => text.parse().ok().map(|value| Self::from_f64(kind, value).bits()),
        };
        bits == Some(self.bits())
    }
}

impl fmt::Display for Float {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut text = String::new();
        self.write(&mut text);
        f.write_str(&text)
    }
}
