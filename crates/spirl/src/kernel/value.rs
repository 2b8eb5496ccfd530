//! Typed values, and what can be computed from them.

use std::marker::PhantomData;
use std::ops;

use super::element::{Class, Sealed};
use super::{Bits, Element, Integer, Kernel, Number, Real};
use crate::dialects::arith::{self, FloatPredicate, IntPredicate};
use crate::dialects::math;
use crate::ir::{self, Builder, OpDef, Type};

/// A `T` that the kernel computes when it runs.
#[derive(Clone, Copy)]
pub struct Value<'k, T> {
    kernel: Kernel<'k>,
    id: ir::Value,
    element: PhantomData<T>,
}

/// A [`Value`], or a plain `T` that becomes a constant.
pub trait Operand<'k, T> {
    /// It as a value of `kernel`.
    #[track_caller]
    fn value(self, kernel: Kernel<'k>) -> Value<'k, T>;
}

impl<'k, T> Operand<'k, T> for Value<'k, T> {
    fn value(self, _: Kernel<'k>) -> Self {
        self
    }
}

impl<'k, T: Element> Operand<'k, T> for T {
    fn value(self, kernel: Kernel<'k>) -> Value<'k, T> {
        kernel.constant(self)
    }
}

macro_rules! comparisons {
    ($($(#[$doc:meta])* $name:ident = $float:ident, $signed:ident, $unsigned:ident;)*) => {$(
        $(#[$doc])*
        #[track_caller]
        pub fn $name(self, other: impl Operand<'k, T>) -> Value<'k, bool> {
            let other = other.value(self.kernel).id;
            self.kernel.typed(|b| match T::CLASS {
                Class::Float => arith::cmpf(b, FloatPredicate::$float, self.id, other),
                Class::Signed => arith::cmpi(b, IntPredicate::$signed, self.id, other),
                Class::Unsigned => arith::cmpi(b, IntPredicate::$unsigned, self.id, other),
            })
        }
    )*};
}

impl<'k, T: Element> Value<'k, T> {
    pub(super) fn new(kernel: Kernel<'k>, id: ir::Value) -> Self {
        Self { kernel, id, element: PhantomData }
    }

    /// It for [`Kernel::emit`].
    pub fn untyped(self) -> ir::Value {
        self.id
    }

    #[track_caller]
    fn with(self, defs: [&'static OpDef; 3], other: impl Operand<'k, T>) -> Self {
        let other = other.value(self.kernel).id;
        self.kernel.typed(|b| b.apply(T::CLASS.pick(defs), &[self.id, other]))
    }

    comparisons! {
        /// `self == other`.
        equals = Oeq, Eq, Eq;
        /// `self != other`.
        differs = Une, Ne, Ne;
        /// `self < other`.
        less = Olt, Slt, Ult;
        /// `self <= other`.
        at_most = Ole, Sle, Ule;
        /// `self > other`.
        greater = Ogt, Sgt, Ugt;
        /// `self >= other`.
        at_least = Oge, Sge, Uge;
    }

    /// `self as U`, except that a float outside the range of an integer gives poison.
    #[track_caller]
    pub fn cast<U: Number>(self) -> Value<'k, U> {
        self.kernel.typed(|b| convert(b, self.id, T::CLASS, (U::TYPE, <U as Sealed>::CLASS)))
    }
}

fn convert(b: &mut Builder, value: ir::Value, class: Class, (to, new_class): (Type, Class)) -> ir::Value {
    let from = b.ty(value);
    let is_wider = to.width() > from.width();
    let def = match (class, new_class) {
        _ if from == to => return value,
        // An index has no conversions to and from floats.
        _ if from.is_index() && to.is_float() || from.is_float() && to.is_index() => {
            let word = convert(b, value, class, (Type::I32, Class::Unsigned));
            return convert(b, word, Class::Unsigned, (to, new_class));
        }
        (Class::Float, _) => {
            new_class.pick([if is_wider { &arith::EXTF } else { &arith::TRUNCF }, &arith::FPTOSI, &arith::FPTOUI])
        }
        (Class::Signed, Class::Float) => &arith::SITOFP,
        (Class::Unsigned, Class::Float) => &arith::UITOFP,
        (Class::Signed, _) if to.is_index() => &arith::INDEX_CAST,
        _ if from.is_index() || to.is_index() => &arith::INDEX_CASTUI,
        _ if !is_wider => &arith::TRUNCI,
        (Class::Signed, _) => &arith::EXTSI,
        (Class::Unsigned, _) => &arith::EXTUI,
    };
    b.value(def, &[value], to)
}

impl<'k, T: Number> Value<'k, T> {
    /// The lesser of the two. A NaN gives way to a number.
    #[track_caller]
    pub fn min(self, other: impl Operand<'k, T>) -> Self {
        self.with([&arith::MINNUMF, &arith::MINSI, &arith::MINUI], other)
    }

    /// The greater of the two. A NaN gives way to a number.
    #[track_caller]
    pub fn max(self, other: impl Operand<'k, T>) -> Self {
        self.with([&arith::MAXNUMF, &arith::MAXSI, &arith::MAXUI], other)
    }
}

impl<'k> Value<'k, bool> {
    /// `if_true` if it holds, or else `if_false`.
    #[track_caller]
    pub fn select<T: Element>(self, if_true: Value<'k, T>, if_false: impl Operand<'k, T>) -> Value<'k, T> {
        let if_false = if_false.value(self.kernel).id;
        self.kernel.typed(|b| arith::select(b, self.id, if_true.id, if_false))
    }
}

macro_rules! functions {
    ($($name:ident = $def:ident),*) => {
        impl<T: Real> Value<'_, T> {$(
            #[doc = concat!("As [`f32::", stringify!($name), "`], with the accuracy of the device.")]
            #[track_caller]
            pub fn $name(self) -> Self {
                self.kernel.typed(|b| b.apply(&math::$def, &[self.id]))
            }
        )*}
    };
}

functions!(abs = ABSF, floor = FLOOR, ceil = CEIL, sqrt = SQRT, exp = EXP, ln = LOG, sin = SIN, cos = COS, tanh = TANH);

macro_rules! operators {
    ($($trait:ident::$method:ident for $bound:ident = $float:ident, $signed:ident, $unsigned:ident;)*) => {$(
        impl<'k, T: $bound, Other: Operand<'k, T>> ops::$trait<Other> for Value<'k, T> {
            type Output = Self;

            #[track_caller]
            fn $method(self, other: Other) -> Self {
                self.with([&arith::$float, &arith::$signed, &arith::$unsigned], other)
            }
        }
    )*};
}

operators! {
    Add::add for Number = ADDF, ADDI, ADDI;
    Sub::sub for Number = SUBF, SUBI, SUBI;
    Mul::mul for Number = MULF, MULI, MULI;
    Div::div for Number = DIVF, DIVSI, DIVUI;
    Rem::rem for Number = REMF, REMSI, REMUI;
    BitAnd::bitand for Bits = ANDI, ANDI, ANDI;
    BitOr::bitor for Bits = ORI, ORI, ORI;
    BitXor::bitxor for Bits = XORI, XORI, XORI;
    Shl::shl for Integer = SHLI, SHLI, SHLI;
    Shr::shr for Integer = SHRSI, SHRSI, SHRUI;
}

impl<T: Number> ops::Neg for Value<'_, T> {
    type Output = Self;

    #[track_caller]
    fn neg(self) -> Self {
        self.kernel.typed(|b| {
            if T::CLASS == Class::Float {
                return b.apply(&arith::NEGF, &[self.id]);
            }
            let zero = arith::splat(b, T::TYPE, 0);
            b.apply(&arith::SUBI, &[zero, self.id])
        })
    }
}

impl<T: Bits> ops::Not for Value<'_, T> {
    type Output = Self;

    #[track_caller]
    fn not(self) -> Self {
        self.kernel.typed(|b| {
            let ones = arith::splat(b, T::TYPE, -1);
            b.apply(&arith::XORI, &[self.id, ones])
        })
    }
}
