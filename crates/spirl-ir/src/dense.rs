//! Dense constants of numbers, stored as little-endian bytes.

use crate::{Int, Scalar, Type};

/// The elements of a shaped constant. If they are all equal, one is stored.
///
/// Each scalar takes a whole number of bytes. A complex element is two scalars, the real part first.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Dense {
    ty: Type,
    bytes: Box<[u8]>,
}

impl Dense {
    /// The constant of type `ty` with these scalars: those of all its elements, or those of one.
    pub fn new(ty: Type, scalars: impl IntoIterator<Item = Scalar>) -> Self {
        let size = Self::scalar_size(ty);
        let mut bytes = Vec::new();
        scalars.into_iter().for_each(|scalar| scalar.to_bits().write_le_bytes(size, &mut bytes));
        Self::from_bytes(ty, bytes)
    }

    /// The constant of type `ty` with these bytes: those of all its elements, or those of one.
    pub fn from_bytes(ty: Type, mut bytes: Vec<u8>) -> Self {
        let size = Self::element_size(ty);
        if ty.element_count() == Some(0) {
            bytes.clear();
        } else if bytes.len() > size && bytes[size..] == bytes[..bytes.len() - size] {
            bytes.truncate(size);
        }
        Self { ty, bytes: bytes.into() }
    }

    /// The type of each scalar in a constant of type `ty`.
    pub fn scalar_type(ty: Type) -> Type {
        ty.element().as_complex().unwrap_or(ty.element())
    }

    pub(crate) fn scalar_size(ty: Type) -> usize {
        Self::scalar_type(ty).storage_width().div_ceil(8).max(1) as usize
    }

    /// The bytes of one element in a constant of type `ty`.
    pub fn element_size(ty: Type) -> usize {
        Self::scalar_size(ty) * if ty.element().as_complex().is_some() { 2 } else { 1 }
    }

    /// Its shaped type.
    pub fn ty(&self) -> Type {
        self.ty
    }

    /// The stored bytes: one element's if it is a splat.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.ty.element_count().map_or(usize::MAX, |count| count as usize)
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    /// Whether all elements are equal.
    pub fn is_splat(&self) -> bool {
        self.bytes.len() == Self::element_size(self.ty)
    }

    /// Scalar `index` in row-major order.
    pub fn get(&self, index: usize) -> Scalar {
        let (ty, size) = (Self::scalar_type(self.ty), Self::scalar_size(self.ty));
        let start = index % (self.bytes.len() / size) * size;
        Scalar::from_bits(ty, Int::from_le_bytes(ty.storage_width(), &self.bytes[start..start + size]))
    }

    /// Every element of a constant that is not complex. A splat may have very many.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Scalar> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }

    /// The same elements under another type with as many, or with any number for a splat.
    pub fn reshape(&self, ty: Type) -> Self {
        Self::from_bytes(ty, self.bytes.to_vec())
    }
}
