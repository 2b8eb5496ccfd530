//! Arrays as `.npy` files.

use std::io;

use npyz::{DType, DTypeError, Endianness, NpyHeader, Order, TypeChar, WriterBuilder};
use spirl_dialects::vector::shape::positions;
use spirl_ir::TypeKind::Integer;
use spirl_ir::prelude::*;
use spirl_lower::compile::abi::element_bits;

use crate::Array;

fn invalid(message: impl std::fmt::Display) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, message.to_string())
}

/// Swaps the bytes of each number if `dtype` is big-endian.
fn swap_bytes(dtype: &DType, bytes: &mut [u8]) {
    if let DType::Plain(plain) = dtype
        && plain.endianness() == Endianness::Big
    {
        let parts = if plain.type_char() == TypeChar::Complex { 2 } else { 1 };
        bytes.chunks_exact_mut((plain.size_field() as usize / parts).max(1)).for_each(<[u8]>::reverse);
    }
}

/// One element's bytes, written as they are.
struct Raw;

impl npyz::TypeWrite for Raw {
    type Value = Element;

    fn write_one<W: io::Write>(&self, mut out: W, element: &Element) -> io::Result<()> {
        out.write_all(&element.0)
    }
}

struct Element(Few<u8>);

impl npyz::Serialize for Element {
    type TypeWriter = Raw;

    fn writer(_: &DType) -> Result<Raw, DTypeError> {
        Ok(Raw)
    }
}

impl Array {
    /// The array in a `.npy` file, in row-major order and little-endian whatever the file's are.
    pub fn from_npy(mut file: &[u8]) -> io::Result<Self> {
        let header = NpyHeader::from_reader(&mut file)?;
        let shape = header.shape().iter().map(|&size| i64::try_from(size)).collect::<Result<Vec<_>, _>>();
        let (dtype, shape) = (header.dtype(), shape.map_err(|_| invalid("its shape is too large"))?);
        let size = dtype
            .num_bytes()
            .filter(|&size| (1..1 << 20).contains(&size))
            .ok_or_else(|| invalid("its elements are not plain data"))?;
        let data = header
            .shape()
            .iter()
            .try_fold(size, |bytes, &count| bytes.checked_mul(count as usize))
            .and_then(|bytes| file.get(..bytes));
        let data = data.ok_or_else(|| invalid("it is shorter than its shape says"))?;
        let mut bytes = match header.order() {
            Order::C => data.to_vec(),
            Order::Fortran => {
                let start = |at: Few<i64>| {
                    at.iter()
                        .zip(header.strides())
                        .map(|(&index, &stride)| index as usize * stride as usize * size)
                        .sum::<usize>()
                };
                positions(&shape).flat_map(|at| &data[start(at)..][..size]).copied().collect()
            }
        };
        swap_bytes(&dtype, &mut bytes);
        let (kind, bits) =
            (if let DType::Plain(plain) = &dtype { Some(plain.type_char()) } else { None }, 8 * size as u32);
        let element = match (kind, FloatKind::from_name(&format!("f{bits}"))) {
            (Some(TypeChar::Bool), _) => Type::I1,
            (Some(TypeChar::Float), Some(kind)) => Type::float(kind),
            (Some(TypeChar::Int), _) => Type::int(bits),
            _ => Type::new(Integer(bits, Signedness::Unsigned)),
        };
        Ok(Self { shape, element, bytes, dtype: Some(dtype) })
    }

    /// A `.npy` file of it. A type that NumPy lacks is written as unsigned integers, and one under a byte as bytes.
    pub fn to_npy(&self) -> io::Result<Vec<u8>> {
        let size = element_bits(self.element).div_ceil(8);
        let is_packed = self.element.width().is_some_and(|width| (2..8).contains(&width));
        let name = match self.element {
            ty if ty == Type::I1 => "|b1".into(),
            _ if is_packed => "|u1".into(),
            ty if [Type::F16, Type::F32, Type::F64].contains(&ty) => format!("<f{}", self.element.storage_width() / 8),
            ty if ty.is_float() || ty.is_unsigned() => format!("<u{size}"),
            _ => format!("<i{size}"),
        };
        let dtype = self.dtype.clone().map_or_else(|| name.parse().map(DType::Plain).map_err(invalid), Ok)?;
        let shape: Vec<_> = if is_packed {
            vec![self.bytes.len() as u64]
        } else {
            self.shape.iter().map(|&size| size as u64).collect()
        };
        let (mut bytes, mut file) = (self.bytes.clone(), Vec::new());
        swap_bytes(&dtype, &mut bytes);
        let size = dtype.num_bytes().unwrap_or(1);
        let mut writer = npyz::WriteOptions::new().dtype(dtype).shape(&shape).writer(&mut file).begin_nd()?;
        writer.extend(bytes.chunks(size).map(|element| Element(element.into())))?;
        writer.finish()?;
        Ok(file)
    }
}
