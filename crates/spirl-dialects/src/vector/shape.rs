//! Arithmetic on the shapes of vectors.

use std::fmt;

use spirl_ir::prelude::*;

/// One dimension of a vector type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dim {
    /// Its size, or what that is a multiple of if it is scalable.
    pub size: i64,
    /// Whether its size is multiplied by `vector.vscale`.
    pub scalable: bool,
}

impl Dim {
    /// A dimension of exactly one element.
    pub const UNIT: Self = Self { size: 1, scalable: false };
}

impl fmt::Display for Dim {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.scalable { write!(f, "[{}]", self.size) } else { write!(f, "{}", self.size) }
    }
}

/// The dimensions of a vector type; none for another type.
pub fn of(ty: Type) -> Few<Dim> {
    let dims = ty.as_vector().into_iter().flat_map(|vector| vector.shape.iter().zip(&vector.scalable));
    dims.map(|(&size, &scalable)| Dim { size, scalable }).collect()
}

/// The vector type with these dimensions.
pub fn vector(dims: impl IntoIterator<Item = Dim>, element: Type) -> Type {
    let (shape, scalable): (Few<_>, Few<_>) = dims.into_iter().map(|dim| (dim.size, dim.scalable)).unzip();
    Type::scalable_vector(&shape, &scalable, element)
}

/// The vector type with these dimensions, or `element` if there are none.
pub fn vector_or_scalar(dims: &[Dim], element: Type) -> Type {
    if dims.is_empty() { element } else { vector(dims.iter().copied(), element) }
}

/// The type of what `depth` indices select from the vector type `ty`.
pub fn inner(ty: Type, depth: usize) -> Type {
    if depth >= rank(ty) { ty.element() } else { vector_or_scalar(&of(ty)[depth..], ty.element()) }
}

/// The vector type `ty` with these sizes for its leading dimensions.
pub fn sliced(ty: Type, sizes: &[i64]) -> Type {
    let mut dims = of(ty);
    dims.iter_mut().zip(sizes).for_each(|(dim, &size)| dim.size = size);
    vector(dims, ty.element())
}

/// The number of dimensions, which is zero for a scalar too.
pub fn rank(ty: Type) -> usize {
    ty.dims().len()
}

/// The number of elements, which is one for a scalar.
pub fn count(ty: Type) -> usize {
    product(ty.dims()) as usize
}

/// The product of some sizes, or the largest integer if that overflows.
pub fn product(sizes: &[i64]) -> i64 {
    sizes.iter().fold(1, |product, &size| product.saturating_mul(size))
}

/// The row-major number of the first element at `position`, which may be shorter than `shape`.
pub fn linear(shape: &[i64], position: &[i64]) -> i64 {
    let padded = position.iter().chain(std::iter::repeat(&0));
    shape.iter().zip(padded).fold(0, |number, (size, index)| number.wrapping_mul(*size).wrapping_add(*index))
}

/// The position of the element with this row-major number.
pub fn delinear(shape: &[i64], mut number: i64) -> Few<i64> {
    let mut position = Few::from(shape);
    for index in position.iter_mut().rev() {
        (*index, number) = (number % *index, number / *index);
    }
    position
}

/// Every position in `shape`, in row-major order.
pub fn positions(shape: &[i64]) -> impl Iterator<Item = Few<i64>> + Clone + '_ {
    (0..product(shape)).map(|number| delinear(shape, number))
}

/// The position in a source of this `shape` that a broadcast copies to `position`.
pub fn before_broadcast(shape: &[i64], position: &[i64]) -> Few<i64> {
    let trailing = &position[position.len() - shape.len()..];
    shape.iter().zip(trailing).map(|(&size, &index)| if size == 1 { 0 } else { index }).collect()
}

/// Why a `vector.broadcast` cannot go from one type to the other, if it cannot.
pub fn broadcast_fault(from: Type, to: Type) -> Option<String> {
    if !from.is_vector() {
        return (from != to.element()).then(|| "source type is not a vector".into());
    }
    if rank(from) > rank(to) {
        return Some("source rank higher than destination rank".into());
    }
    let mut pairs = of(from).into_iter().zip(of(to).into_iter().skip(rank(to) - rank(from)));
    pairs
        .find(|&(from, to)| from != to && from != Dim::UNIT)
        .map(|(from, to)| format!("dimension mismatch ({from} vs. {to})"))
}

/// Whether a `vector.broadcast` can go from one type to the other.
pub fn can_broadcast(from: Type, to: Type) -> bool {
    to.is_vector() && broadcast_fault(from, to).is_none()
}

/// For each element of a vector of this `shape` once transposed, the row-major number that it had before.
pub fn transposed_numbers(shape: &[i64], permutation: &[i64]) -> impl Iterator<Item = usize> + use<> {
    let axes =
        permutation.iter().map(|&dimension| (shape[dimension as usize], product(&shape[dimension as usize + 1..])));
    let (sizes, strides): (Few<_>, Few<_>) = axes.unzip();
    (0..product(shape)).map(move |number| {
        delinear(&sizes, number).iter().zip(&strides).map(|(index, stride)| (index * stride) as usize).sum()
    })
}
