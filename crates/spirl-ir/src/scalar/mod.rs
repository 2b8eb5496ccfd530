//! Scalar arithmetic at every width, shared by all dialects.

mod float;
mod float_format;
mod float_text;
mod int;

pub use float::Float;
pub use float_format::FloatKind;
pub use int::Int;

use crate::{Type, TypeKind};

/// An integer or a float.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    /// An integer, index or boolean.
    Int(Int),
    /// A float.
    Float(Float),
}

impl Scalar {
    /// The scalar of type `ty` with these bits.
    pub fn from_bits(ty: Type, bits: Int) -> Self {
        match ty.kind() {
            TypeKind::Float(kind) => Self::Float(Float::from_bits(*kind, bits.low_u128())),
            _ => Self::Int(bits),
        }
    }

    /// The scalar of the integer, index or float type `ty` nearest to `value`.
    pub fn of(ty: Type, value: i64) -> Self {
        match ty.kind() {
            TypeKind::Float(kind) => Self::Float(Float::from_f64(*kind, value as f64)),
            _ => Self::Int(Int::new(ty.storage_width(), value)),
        }
    }

    /// Its bits.
    pub fn to_bits(&self) -> Int {
        match self {
            Self::Int(int) => int.clone(),
            Self::Float(float) => Int::from_u128(float.kind().width(), float.bits()),
        }
    }

    /// The integer, if it is one.
    pub fn as_int(&self) -> Option<&Int> {
        if let Self::Int(int) = self { Some(int) } else { None }
    }

    /// The float, if it is one.
    pub fn as_float(&self) -> Option<Float> {
        if let Self::Float(float) = self { Some(*float) } else { None }
    }
}

impl From<Int> for Scalar {
    fn from(int: Int) -> Self {
        Self::Int(int)
    }
}

impl From<Float> for Scalar {
    fn from(float: Float) -> Self {
        Self::Float(float)
    }
}

impl From<bool> for Scalar {
    fn from(value: bool) -> Self {
        Self::Int(Int::new(1, value.into()))
    }
}
