//! Enumerations and flag sets, as attributes and as text.

use crate::intern::by_address;
use crate::{Attr, AttrKind, Type};

/// How the values of an enumeration are stored and written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EnumStyle {
    /// `#dialect.name<case>`, and `<case>` in an op's format.
    Angled,
    /// `#dialect<name case>`, and `case` in an op's format.
    Bare,
    /// A plain integer of this width, and `case` in an op's format.
    Integer(u32),
}

/// An enumeration, or a set of flags.
#[derive(Debug)]
pub struct EnumDef {
    /// The attribute's name with its dialect's, as in `arith.fastmath`.
    pub name: &'static str,
    /// The C++ name that MLIR's diagnostics quote, as in `::mlir::arith::FastMathFlags`.
    pub cpp_name: &'static str,
    /// What diagnostics call it.
    pub summary: &'static str,
    /// How it is stored and written.
    pub style: EnumStyle,
    /// What is printed between flags; `None` if it is not a set of flags.
    pub separator: Option<&'static str>,
    /// Its cases. Of several with one value, the first is printed.
    pub cases: &'static [(&'static str, u32)],
}

by_address!(EnumDef, def => def);

impl EnumDef {
    /// The attribute for `value`.
    pub fn attr(&'static self, value: u32) -> Attr {
        match self.style {
            EnumStyle::Integer(width) => Attr::int(Type::int(width), value.into()),
            _ => Attr::new(AttrKind::Enum(self, value)),
        }
    }

    /// The value in `attr`, if it is one of this enumeration's.
    #[inline]
    pub fn value(&self, attr: Attr) -> Option<u32> {
        match (attr.kind(), self.style) {
            (AttrKind::Enum(def, value), _) if *def == self => Some(*value),
            (AttrKind::Int(ty, int), EnumStyle::Integer(width)) if ty.is_signless() && int.width() == width => {
                u32::try_from(int.low_u64()).ok().filter(|&value| self.is_valid(value))
            }
            _ => None,
        }
    }

    /// Whether `value` is a case, or a set of known flags.
    pub fn is_valid(&self, value: u32) -> bool {
        match self.separator {
            Some(_) => self.cases.iter().fold(value, |rest, (_, bits)| rest & !bits) == 0,
            None => self.case_name(value).is_some(),
        }
    }

    /// The name of the case with exactly this value.
    pub fn case_name(&self, value: u32) -> Option<&'static str> {
        self.cases.iter().find(|case| case.1 == value).map(|case| case.0)
    }

    /// The value of the case called `name`.
    pub fn case(&self, name: &str) -> Option<u32> {
        self.cases.iter().find(|case| case.0 == name).map(|case| case.1)
    }

    /// The value that `text` spells: a case, or flags between separators.
    pub fn parse(&self, text: &str) -> Option<u32> {
        self.case(text).or_else(|| {
            text.split(self.separator?.trim()).try_fold(0, |value, flag| Some(value | self.case(flag.trim())?))
        })
    }

    /// The text of `value`.
    pub fn spell(&self, value: u32) -> std::borrow::Cow<'static, str> {
        self.case_name(value).map_or_else(
            || {
                let mut rest = value;
                let flags = self.cases.iter().filter(|&&(_, bits)| {
                    let present = bits.is_power_of_two() && rest & bits != 0;
                    rest &= if present { !bits } else { !0 };
                    present
                });
                flags.map(|case| case.0).collect::<Vec<_>>().join(self.separator.unwrap_or_default()).into()
            },
            Into::into,
        )
    }
}

/// Declares a Rust enum together with its [`EnumDef`]:
///
/// ```
/// spirl_ir::enumeration! {
///     /// An axis.
///     pub enum Axis("demo.axis", "::demo::Axis", "an axis", Bare) { X "x" = 0, Y "y" = 1 }
/// }
/// assert_eq!(Axis::Y.attr().to_string(), "#demo<axis y>");
/// assert_eq!(Axis::of(Axis::X.attr()), Some(Axis::X));
/// ```
#[macro_export]
macro_rules! enumeration {
    ($($(#[$doc:meta])* $visibility:vis enum $name:ident($attr:literal, $cpp:literal, $summary:literal, $style:expr) {
        $($case:ident $text:literal = $value:literal),* $(,)?
    })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        $visibility enum $name {
            $(#[doc = concat!("`", $text, "`")] $case = $value,)*
        }

        #[allow(dead_code)]
        impl $name {
            /// Its descriptor.
            pub const DEF: &$crate::EnumDef = {
                use $crate::def::EnumStyle::*;
                static DEF: $crate::EnumDef = $crate::EnumDef {
                    name: $attr, cpp_name: $cpp, summary: $summary, style: $style, separator: None,
                    cases: &[$(($text, $value)),*],
                };
                &DEF
            };

            /// The constraint on an attribute that holds one.
            pub const ATTR: &$crate::def::constraint::AttrConstraint =
                &$crate::def::constraint::AttrConstraint::of_enum(Self::DEF);

            /// The case in `attr`.
            pub fn of(attr: $crate::Attr) -> Option<Self> {
                match Self::DEF.value(attr)? {
                    $($value => Some(Self::$case),)*
                    _ => None,
                }
            }

            /// The attribute for this case.
            pub fn attr(self) -> $crate::Attr {
                Self::DEF.attr(self as u32)
            }

            /// Its spelling.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$case => $text,)*
                }
            }
        }
    )*};
}
