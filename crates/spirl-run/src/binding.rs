//! An array as the argument of a kernel, whose type says how it is laid out.

use spirl_dialects::memref::layout;
use spirl_ir::Strided;
use spirl_ir::prelude::*;
use spirl_lower::compile::abi::{Parameter, element_bits};

use crate::Array;
use crate::array::check_element;

/// The buffer of one argument, with the layout that the kernel sees in it.
#[derive(Clone, Debug)]
pub struct Binding {
    /// The buffer, padded to whole words.
    pub bytes: Vec<u8>,
    /// The size of each dimension.
    pub sizes: Vec<i64>,
    /// The strides and offset, in elements.
    pub layout: Strided,
}

/// `bytes` padded to whole words, and to at least one.
pub(crate) fn padded(bytes: &[u8]) -> Vec<u8> {
    let mut padded = bytes.to_vec();
    padded.resize(bytes.len().max(1).next_multiple_of(4), 0);
    padded
}

impl Binding {
    /// `array` as an argument of type `ty`. Dynamic sizes come from its shape or, if there is one, from its length.
    pub(crate) fn new(array: &Array, ty: Type) -> Result<Self, String> {
        let (dims, element) = if ty.is_memref() { (ty.dims(), ty.element()) } else { (&[][..], ty) };
        if ty.is_memref() {
            check_element(element).map_err(|problem| format!("cannot be given: {problem}"))?;
            layout::strided(ty).ok_or_else(|| format!("cannot be given: {ty} has no strides"))?;
        }
        let (bits, given) = (element_bits(element), array.bytes.len() as u64);
        let fixed =
            dims.iter().filter(|&&size| size != DYNAMIC).fold(bits, |bits, &size| bits.saturating_mul(size as u64));
        let has_shape = array.shape.len() == dims.len() && element_bits(array.element) == bits;
        let sizes =
            dims.iter().enumerate().map(|(dim, &size)| match dims.iter().filter(|&&size| size == DYNAMIC).count() {
                _ if size != DYNAMIC => Ok(size),
                _ if has_shape => Ok(array.shape[dim]),
                1 => Ok((8 * given / fixed.max(1)) as i64),
                _ => Err(format!("needs a shape of {} dimensions for {ty}", dims.len())),
            });
        let sizes = sizes.collect::<Result<Vec<_>, _>>()?;
        let (mut layout, stated) = (Strided::contiguous(&sizes), layout::strided(ty).filter(|_| ty.is_memref()));
        for (own, stated) in std::iter::once(&mut layout.offset)
            .chain(&mut layout.strides)
            .zip(stated.iter().flat_map(|stated| std::iter::once(&stated.offset).chain(&stated.strides)))
        {
            *own = if *stated == DYNAMIC { (*own).max(0) } else { *stated };
        }
        let last = sizes
            .iter()
            .zip(&layout.strides)
            .fold(layout.offset, |last, (size, stride)| last.saturating_add((size - 1).saturating_mul(*stride)));
        let needed =
            if sizes.contains(&0) { 0 } else { (last as u64).saturating_add(1).saturating_mul(bits).div_ceil(8) };
        let may_be_longer = ty.is_memref() && !layout::is_identity(ty);
        if given < needed || given > needed.next_multiple_of(4) && !may_be_longer {
            return Err(format!("has {given} bytes, but {ty} needs {needed}"));
        }
        Ok(Self { bytes: padded(&array.bytes), sizes, layout })
    }

    /// The value of one number of its layout.
    pub(crate) fn parameter(&self, parameter: Parameter) -> i64 {
        match parameter {
            Parameter::Size(dim) => self.sizes[dim],
            Parameter::Offset => self.layout.offset,
            Parameter::Stride(dim) => self.layout.strides[dim],
        }
    }
}
