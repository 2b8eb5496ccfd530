//! The Rust types that stand for the types of a kernel's values.

use crate::ir::{Attr, Float, FloatKind, Type};

mod sealed {
    /// Which of the ops for one operator a type takes.
    #[derive(Clone, Copy, PartialEq)]
    pub enum Class {
        Float,
        Signed,
        Unsigned,
    }

    impl Class {
        /// The one of `choices` for floats, signed integers and unsigned ones that is for this class.
        pub fn pick<T: Copy>(self, choices: [T; 3]) -> T {
            choices[self as usize]
        }
    }

    pub trait Sealed {
        const CLASS: Class;
    }
}

pub(super) use sealed::{Class, Sealed};

/// A type that a kernel's values can have. `usize` stands for `index`, which has 32 bits unless 64 are asked for.
pub trait Element: Copy + Sealed {
    /// Its type in the IR.
    const TYPE: Type;

    /// The constant with this value.
    fn attr(self) -> Attr;
}

/// An integer or a float.
pub trait Number: Element {}
/// An integer or `bool`.
pub trait Bits: Element {}
/// An integer. Its arithmetic wraps.
pub trait Integer: Number + Bits {}
/// A float.
pub trait Real: Number {}

macro_rules! elements {
    ($class:ident, $markers:tt, $attr:expr, $($rust:ty = $ty:ident),*) => {$(
        impl Sealed for $rust {
            const CLASS: Class = Class::$class;
        }

        impl Element for $rust {
            const TYPE: Type = Type::$ty;

            fn attr(self) -> Attr {
                $attr(Self::TYPE, self as _)
            }
        }

        elements!(@mark $rust, $markers);
    )*};
    (@mark $rust:ty, [$($marker:ident),*]) => { $(impl $marker for $rust {})* };
}

fn float(ty: Type, value: f64) -> Attr {
    Attr::splat(ty, Float::from_f64(ty.as_float().unwrap_or(FloatKind::F64), value))
}

elements!(Float, [Number, Real], float, f32 = F32, f64 = F64);
elements!(Signed, [Number, Bits, Integer], Attr::int, i8 = I8, i16 = I16, i32 = I32, i64 = I64);
elements!(Unsigned, [Number, Bits, Integer], Attr::int, u8 = I8, u16 = I16, u32 = I32, u64 = I64, usize = INDEX);
elements!(Unsigned, [Bits], Attr::int, bool = I1);
