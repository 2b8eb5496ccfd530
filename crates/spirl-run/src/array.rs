//! The data that goes into a kernel and comes out of it, and its text: `4xi32=1,2,3,4`.

use std::fmt;

use spirl_ir::Context;
use spirl_ir::prelude::*;
use spirl_lower::compile::abi::element_bits;

/// Elements in row-major order, packed as in a buffer.
#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    /// The size of each dimension; none for a scalar.
    pub shape: Vec<i64>,
    /// The type of each element.
    pub element: Type,
    /// The elements, without padding.
    pub bytes: Vec<u8>,
    /// The `.npy` type that it was read as, to be written back.
    pub(crate) dtype: Option<npyz::DType>,
}

impl Array {
    /// The largest array that text can ask for.
    const MAX_BYTES: u64 = 1 << 32;

    /// An array with these packed elements.
    pub fn new(shape: &[i64], element: Type, bytes: Vec<u8>) -> Self {
        Self { shape: shape.to_vec(), element, bytes, dtype: None }
    }

    /// The array that `text` spells: a shape and a type, then `=` and every element, one for all, or nothing for zeros.
    pub fn parse(text: &str) -> Result<Self, String> {
        let (ty, values) = text.split_once('=').unwrap_or((text, ""));
        let context = Context::new([]);
        let parsed = Parser::fragment(&context, ty, |p| Ok((p.dimensions(false)?, p.ty()?)))
            .ok()
            .filter(|(_, element)| element.is_scalar());
        let (shape, element) =
            parsed.ok_or_else(|| format!("'{ty}' is not a shape and a type such as 4xi32 or f32"))?;
        if !shape.is_empty() {
            check_element(element)?;
        }
        let count = shape.iter().try_fold(1u64, |count, &size| count.checked_mul(size as u64));
        let count = count.filter(|count| count.saturating_mul(element_bits(element)) / 8 <= Self::MAX_BYTES);
        let count = count.ok_or_else(|| format!("{ty} is larger than the limit of 4 GiB"))? as usize;
        let scalars = values
            .split_terminator(',')
            .map(|value| parse_scalar(value.trim(), element))
            .collect::<Result<Vec<_>, _>>()?;
        if ![0, 1, count].contains(&scalars.len()) {
            return Err(format!("{ty} has {count} elements, but {} are given", scalars.len()));
        }
        let (bits, mut bytes) = (element_bits(element) as usize, Vec::new());
        for (index, scalar) in scalars.iter().cycle().take(count).enumerate() {
            match (index * bits % 8, bytes.last_mut()) {
                (shift @ 1.., Some(last)) => *last |= (scalar.low_u64() as u8) << shift,
                _ => scalar.write_le_bytes(bits.div_ceil(8), &mut bytes),
            }
        }
        bytes.resize((count * bits).div_ceil(8), 0);
        Ok(Self::new(&shape, element, bytes))
    }

    /// The number of elements.
    pub fn count(&self) -> usize {
        self.shape.iter().product::<i64>() as usize
    }

    /// Element `index`.
    pub fn get(&self, index: usize) -> Scalar {
        let bits = element_bits(self.element) as usize;
        let stored = Int::from_le_bytes(bits.max(8) as u32, &self.bytes[index * bits / 8..][..bits.div_ceil(8)]);
        Scalar::from_bits(
            self.element,
            stored.lshr((index * bits % 8) as u32).resize(self.element.width().unwrap_or(32), false),
        )
    }
}

/// Checks that a buffer can hold elements of type `element`. Other widths have no agreed packing.
pub(crate) fn check_element(element: Type) -> Result<(), String> {
    match element_bits(element).is_power_of_two() {
        true => Ok(()),
        false => Err(format!("a buffer cannot hold {element}, whose width is not a power of two")),
    }
}

/// The bits of the scalar of type `ty` that `text` spells.
pub(crate) fn parse_scalar(text: &str, ty: Type) -> Result<Int, String> {
    let width = ty.width().unwrap_or(32);
    let bits = match (ty.as_float(), text) {
        (Some(kind), _) => text.parse().ok().map(|value| Scalar::from(Float::from_f64(kind, value)).to_bits()),
        (None, "true" | "false") if width == 1 => Some(Int::new(1, (text == "true").into())),
        (None, _) => {
            let value =
                text.strip_prefix("0x").map_or_else(|| text.parse::<i128>(), |digits| i128::from_str_radix(digits, 16));
            value
                .ok()
                .filter(|value| (-1..=0).contains(&value.unbounded_shr(width.saturating_sub(u32::from(*value < 0)))))
                .map(|value| Int::from_u128(128, value as u128).resize(width, true))
        }
    };
    bits.ok_or_else(|| format!("'{text}' is not a value of type {ty}"))
}

/// A scalar as C's `printf` gives it with `%d`, `%u` or `%g`, which is how MLIR's runners print.
pub(crate) fn format_scalar(scalar: &Scalar, ty: Type) -> String {
    let value = match scalar {
        Scalar::Int(int) => return int.to_big(!ty.is_unsigned() && int.width() > 1).to_string(),
        Scalar::Float(float) if float.is_finite() => float.to_f64(),
        Scalar::Float(float) => return float.to_f64().to_string().to_lowercase(),
    };
    let trimmed = |digits: &str| {
        if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.') } else { digits }.to_owned()
    };
    let scientific = format!("{value:.5e}");
    match scientific.split_once('e').map(|(digits, exponent)| (digits, exponent.parse::<i32>().unwrap_or(0))) {
        Some((_, exponent @ -4..6)) => trimmed(&format!("{value:.0$}", (5 - exponent) as usize)),
        Some((digits, exponent)) => format!("{}e{exponent:+03}", trimmed(digits)),
        None => scientific,
    }
}

/// The text that [`Array::parse`] reads, with floats in the fewest digits that keep their value.
impl fmt::Display for Array {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.shape.iter().try_for_each(|size| write!(f, "{size}x"))?;
        write!(f, "{}", self.element)?;
        (0..self.count()).try_for_each(|index| {
            f.write_str(if index == 0 { "=" } else { "," })?;
            match self.get(index) {
                Scalar::Float(float) if float.kind().width() <= 32 => write!(f, "{:?}", float.to_f64() as f32),
                Scalar::Float(float) => write!(f, "{:?}", float.to_f64()),
                int => f.write_str(&format_scalar(&int, self.element)),
            }
        })
    }
}
