//! What a host must tell a kernel about its dynamic memrefs.

use spirl_ir::prelude::*;

/// One number in the layout of a memref, counted in elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameter {
    /// The size of a dimension.
    Size(usize),
    /// The position of the first element.
    Offset,
    /// The stride of a dimension.
    Stride(usize),
}

/// One push constant, which is as wide as `index`. They follow each other without gaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PushConstant {
    /// The position of the argument that it describes.
    pub argument: usize,
    /// What it says of that argument.
    pub parameter: Parameter,
}

/// The bits that an element of type `element` takes in a buffer, if `index` has 32.
pub fn element_bits(element: Type) -> u64 {
    let scalar = Dense::scalar_type(element);
    let lanes = if element.as_complex().is_some() { 2 } else { element.element_count().unwrap_or(1) as u64 };
    lanes.next_power_of_two() * if scalar == Type::I1 { 8 } else { scalar.width().unwrap_or(32).into() }
}

/// The parameters of an argument of type `ty` that are push constants, in order.
pub fn parameters(ty: Type) -> Few<Parameter> {
    let Some(memref) = ty.as_memref() else { return Few::new() };
    // A buffer is padded to whole words, so its length only gives the number of rows if a row is at least a word.
    let least_row = ty
        .dims()
        .iter()
        .skip(1)
        .filter(|&&size| size != DYNAMIC)
        .fold(element_bits(memref.element), |bits, &size| bits.saturating_mul(size as u64));
    let is_measured = |dim| dim == 0 && memref.layout.is_none() && least_row >= 32;
    let dynamic = |numbers: &[i64]| (0..numbers.len()).filter(|&dim| numbers[dim] == DYNAMIC).collect::<Few<_>>();
    let mut parameters: Few<_> =
        dynamic(ty.dims()).into_iter().filter(|&dim| !is_measured(dim)).map(Parameter::Size).collect();
    if let Some(strided) = memref.strided().filter(|_| memref.layout.is_some()) {
        parameters.extend((strided.offset == DYNAMIC).then_some(Parameter::Offset));
        parameters.extend(dynamic(&strided.strides).into_iter().map(Parameter::Stride));
    }
    parameters
}

/// The push constants of a kernel with arguments of these types, in order.
pub fn push_constants(arguments: &[Type]) -> Vec<PushConstant> {
    let of = |(argument, &ty)| parameters(ty).into_iter().map(move |parameter| PushConstant { argument, parameter });
    arguments.iter().enumerate().flat_map(of).collect()
}
