//! Every enumeration of the grammar, as a Rust type and as an attribute, and the opcodes.

use std::fmt;

use spirl_ir::def::EnumStyle;
use spirl_ir::def::constraint::AttrConstraint;
use spirl_ir::{Attr, EnumDef};

use super::{Enumeration, Row};

macro_rules! enumerations {
    ($($name:ident($mnemonic:literal, $summary:literal, $separator:expr) { $($case:ident = $value:literal,)* }
        $(also { $($alias:literal = $aliased:literal,)* })?;)*) => {
        $(
            #[doc = concat!("A value of `#spirv.", $mnemonic, "`.")]
            #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
            pub struct $name(pub u32);

            impl $name {
                $(#[doc = stringify!($value)] pub const $case: Self = Self($value);)*

                /// The descriptor of its attribute.
                pub const DEF: &EnumDef = {
                    static DEF: EnumDef = EnumDef {
                        name: concat!("spirv.", $mnemonic),
                        cpp_name: concat!("::mlir::spirv::", stringify!($name)),
                        summary: $summary,
                        style: EnumStyle::Angled,
                        separator: $separator,
                        cases: &[$((stringify!($case), $value),)* $($(($alias, $aliased),)*)?],
                    };
                    &DEF
                };
                /// The constraint on an attribute that holds one.
                pub const ATTR: &AttrConstraint = &AttrConstraint::of_enum(Self::DEF);
                /// What the grammar says of it.
                pub const KIND: &Enumeration = {
                    static KIND: Enumeration = Enumeration::new(stringify!($name), $name::DEF);
                    &KIND
                };

                /// The value in `attr`.
                #[inline]
                pub fn of(attr: impl Into<Option<Attr>>) -> Option<Self> {
                    Self::DEF.value(attr.into()?).map(Self)
                }

                /// The value spelt `name`.
                pub fn named(name: &str) -> Option<Self> {
                    Self::DEF.parse(name).map(Self)
                }

                /// The attribute for this value.
                pub fn attr(self) -> Attr {
                    Self::DEF.attr(self.0)
                }

                /// Its parameters and what it needs, if it has either.
                pub fn row(self) -> Option<&'static Row> {
                    Self::KIND.row(self.0)
                }
            }

            impl fmt::Display for $name {
                fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                    f.write_str(&Self::DEF.spell(self.0))
                }
            }

            impl fmt::Debug for $name {
                fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                    fmt::Display::fmt(self, f)
                }
            }
        )*

        pub(crate) static KINDS: &[&Enumeration] = &[$($name::KIND),*];
        pub(crate) static DEFS: &[&EnumDef] = &[$($name::DEF),*];
    };
}

include!("generated/enums.rs");

macro_rules! flag_sets {
    ($($name:ident),*) => {$(
        impl $name {
            /// Whether it shares a flag with `flags`.
            pub fn has(self, flags: Self) -> bool {
                self.0 & flags.0 != 0
            }
        }

        impl std::ops::BitOr for $name {
            type Output = Self;

            fn bitor(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }
    )*};
}

flag_sets!(CooperativeMatrixOperands, FPFastMathMode, FunctionControl, ImageOperands, MemoryAccess, MemorySemantics);

/// The opcode of each instruction, under its name in the grammar.
pub mod opcode {
    macro_rules! opcodes {
        ($($name:ident = $value:literal,)*) => {
            $(#[doc = stringify!($value)] pub const $name: u32 = $value;)*
        };
    }

    include!("generated/opcodes.rs");
}
