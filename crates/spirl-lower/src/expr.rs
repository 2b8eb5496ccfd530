//! Formulas over spirv values, written with Rust's operators. Each operator writes one op as it is evaluated.

use std::cell::RefCell;
use std::fmt::Display;

use spirl_dialects::arith::FastMath;
use spirl_ir::prelude::*;
use spirl_spirv as spirv;

use crate::Cv;

/// Hides the converter's lifetimes, so that an [`Expr`] has only one.
trait Sink {
    fn lend(&self, work: &mut dyn FnMut(&mut Cv));
}

impl Sink for RefCell<&mut Cv<'_>> {
    fn lend(&self, work: &mut dyn FnMut(&mut Cv)) {
        work(&mut self.borrow_mut());
    }
}

/// The converter, shared among the values of a formula.
#[derive(Clone, Copy)]
pub struct Emitter<'e>(&'e dyn Sink);

/// A value of the new body that further ops can be written on.
///
/// Operators follow its type: `+` is `IAdd` or `FAdd`, `&` is `BitwiseAnd` or `LogicalAnd`, and `>>` fills with
/// zeros. A number on the right becomes a constant of the same type.
#[derive(Clone, Copy)]
pub struct Expr<'e> {
    /// Where its ops go.
    pub e: Emitter<'e>,
    /// The value.
    pub value: Value,
    /// Its type.
    pub ty: Type,
}

/// Runs `write` with an emitter on `cv`.
pub fn emit<T>(cv: &mut Cv, write: impl FnOnce(Emitter) -> T) -> T {
    write(Emitter(&RefCell::new(cv)))
}

impl<'e> Emitter<'e> {
    /// Runs `work` on the converter. It must not use an [`Expr`].
    pub fn with<T>(self, work: impl FnOnce(&mut Cv) -> T) -> T {
        let (mut work, mut result) = (Some(work), None);
        self.0.lend(&mut |cv| result = work.take().map(|work| work(cv)));
        result.expect("the sink runs the work")
    }

    /// A new value as an expression.
    pub fn of(self, value: Value) -> Expr<'e> {
        Expr { e: self, value, ty: self.with(|cv| cv.ty(value)) }
    }

    /// A new op with one result.
    pub fn op(self, def: &'static OpDef, operands: &[Expr], ty: Type) -> Expr<'e> {
        self.op_with(def, operands, ty, &[])
    }

    /// A new op with attributes and one result.
    pub fn op_with(self, def: &'static OpDef, operands: &[Expr], ty: Type, attrs: &[(&str, Attr)]) -> Expr<'e> {
        let operands: Few<_> = operands.iter().map(|operand| operand.value).collect();
        let value = self.with(|cv| {
            let op = cv.op_with(def, &operands, &[ty], attrs);
            crate::arith::keep_precise(cv, op);
            cv.result(op, 0)
        });
        Expr { e: self, value, ty }
    }

    /// A constant with `number` in every element.
    pub fn number(self, ty: Type, number: impl Number) -> Expr<'e> {
        Expr { e: self, value: self.with(|cv| constant(cv, Attr::splat(ty, number.to_scalar(ty.element())))), ty }
    }

    /// Notes that the formula cannot be used, which the pattern reports once it is written.
    pub fn refuse(self, cause: impl Display) {
        self.with(|cv| _ = cv.state.refusal.get_or_insert_with(|| cause.to_string()));
    }

    /// Whether the formula must make up for what a shader's instruction leaves open, as its op lacks the `excuse`.
    pub fn is_careful(self, excuse: FastMath) -> bool {
        self.with(|cv| cv.state.is_careful(cv.state.flags, excuse))
    }

    /// Whether the target is OpenCL rather than a shader.
    pub fn is_kernel(self) -> bool {
        self.with(|cv| cv.state.is_kernel)
    }
}

/// A `spirv.Constant` with this typed value. Where MLIR's output need not be kept, a function has one of each.
#[inline]
pub fn constant(cv: &mut Cv, value: Attr) -> Value {
    let make =
        |b: &mut Builder| b.value_with(&spirv::CONSTANT, &[], value.ty().unwrap_or(Type::NONE), &[("value", value)]);
    let Some(entry) = cv.first_block().filter(|_| cv.state.options.is_complete) else { return make(cv) };
    let shared = cv.state.constants.get(&value).copied().filter(|&shared| cv.defining_block(shared).is_some());
    shared.unwrap_or_else(|| {
        let shared = cv.b.detour(cv.b.start(entry), make);
        cv.state.constants.insert(value, shared);
        shared
    })
}

/// The op for an instruction that MLIR has none for.
pub fn regular(name: &str) -> &'static OpDef {
    spirv::DIALECT.op(name).expect("the grammar has this instruction")
}

/// A number that can become a constant of any scalar type.
pub trait Number: Copy {
    /// The nearest scalar of type `ty`.
    fn to_scalar(self, ty: Type) -> Scalar;
}

impl Number for i64 {
    fn to_scalar(self, ty: Type) -> Scalar {
        Scalar::of(ty, self)
    }
}

impl Number for f64 {
    fn to_scalar(self, ty: Type) -> Scalar {
        ty.as_float().map_or_else(|| Scalar::of(ty, self as i64), |kind| Float::from_f64(kind, self).into())
    }
}

/// An expression, or a number to be given the type of the one beside it.
pub trait Operand<'e> {
    /// It as an expression, of the type of `other` if it is a number.
    fn beside(self, other: Expr<'e>) -> Expr<'e>;
}

impl<'e> Operand<'e> for Expr<'e> {
    fn beside(self, _: Expr<'e>) -> Expr<'e> {
        self
    }
}

impl<'e, N: Number> Operand<'e> for N {
    fn beside(self, other: Expr<'e>) -> Expr<'e> {
        other.like(self)
    }
}

/// Defines a method or an operator that picks its op by whether the type is a float, a boolean or an integer.
macro_rules! binary {
    (operators { $($trait:ident $method:ident: $float:ident $bool:ident $int:ident,)* }) => {$(
        impl<'e, R: Operand<'e>> std::ops::$trait<R> for Expr<'e> {
            type Output = Self;

            fn $method(self, rhs: R) -> Self {
                self.binary(self.pick(&spirv::$float, &spirv::$bool, &spirv::$int), rhs)
            }
        }
    )*};
    (comparisons { $($(#[$doc:meta])* $method:ident: $float:ident $bool:ident $int:ident,)* }) => {$(
        $(#[$doc])*
        pub fn $method(self, rhs: impl Operand<'e>) -> Self {
            self.compare(self.pick(&spirv::$float, &spirv::$bool, &spirv::$int), rhs)
        }
    )*};
}

binary! {
    operators {
        Add add: F_ADD LOGICAL_NOT_EQUAL I_ADD,
        Sub sub: F_SUB LOGICAL_NOT_EQUAL I_SUB,
        Mul mul: F_MUL LOGICAL_AND I_MUL,
        Div div: F_DIV U_DIV U_DIV,
        Rem rem: F_REM U_MOD U_MOD,
        BitAnd bitand: BITWISE_AND LOGICAL_AND BITWISE_AND,
        BitOr bitor: BITWISE_OR LOGICAL_OR BITWISE_OR,
        BitXor bitxor: BITWISE_XOR LOGICAL_NOT_EQUAL BITWISE_XOR,
        Shl shl: SHIFT_LEFT_LOGICAL SHIFT_LEFT_LOGICAL SHIFT_LEFT_LOGICAL,
        Shr shr: SHIFT_RIGHT_LOGICAL SHIFT_RIGHT_LOGICAL SHIFT_RIGHT_LOGICAL,
    }
}

impl std::ops::Neg for Expr<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.unary(self.pick(&spirv::F_NEGATE, &spirv::S_NEGATE, &spirv::S_NEGATE))
    }
}

impl std::ops::Not for Expr<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.unary(self.pick(&spirv::NOT, &spirv::LOGICAL_NOT, &spirv::NOT))
    }
}

impl<'e> Expr<'e> {
    fn pick(self, float: &'static OpDef, boolean: &'static OpDef, int: &'static OpDef) -> &'static OpDef {
        match self.ty.element() {
            element if element.is_float() => float,
            _ if self.is_bool() => boolean,
            _ => int,
        }
    }

    /// Whether its elements are booleans.
    pub fn is_bool(self) -> bool {
        self.ty.element() == Type::I1
    }

    /// The width of its elements.
    pub fn width(self) -> u32 {
        self.ty.element().storage_width()
    }

    /// A constant of its type.
    pub fn like(self, number: impl Number) -> Self {
        self.e.number(self.ty, number)
    }

    /// The integer that it is known to be in every element.
    pub fn known(self) -> Option<Int> {
        self.e.with(|cv| cv.constant_int(self.value))
    }

    /// What the op that has just made it folds to.
    pub fn folded(self) -> Self {
        Self { value: self.e.with(|cv| cv.folded(self.value)), ..self }
    }

    /// An op on it, of its type.
    pub fn unary(self, def: &'static OpDef) -> Self {
        self.e.op(def, &[self], self.ty)
    }

    /// An op on it and `rhs`, of its type.
    pub fn binary(self, def: &'static OpDef, rhs: impl Operand<'e>) -> Self {
        self.e.op(def, &[self, rhs.beside(self)], self.ty)
    }

    /// An op on it that gives booleans.
    pub fn test(self, def: &'static OpDef) -> Self {
        self.convert(def, Type::I1)
    }

    /// An op on it and `rhs` that gives booleans.
    pub fn compare(self, def: &'static OpDef, rhs: impl Operand<'e>) -> Self {
        self.e.op(def, &[self, rhs.beside(self)], bool_like(self.ty))
    }

    /// An op on it that gives elements of type `element`, unless it already has those.
    pub fn convert(self, def: &'static OpDef, element: Type) -> Self {
        if self.ty.element() == element { self } else { self.e.op(def, &[self], self.ty.with_element(element)) }
    }

    /// This integer with elements of the integer type `element`, extended as `signed` says if those are wider.
    pub fn resized(self, element: Type, signed: bool) -> Self {
        let width = element.storage_width();
        // A conversion must change the width, and `UConvert` cannot give a signed type.
        match (signed, matches!(element.as_integer(), Some((_, Signedness::Signed)))) {
            _ if width == self.width() => self.bitcast(element),
            (false, false) => self.convert(&spirv::U_CONVERT, element),
            (false, true) if width > self.width() => self.convert(&spirv::U_CONVERT, Type::int(width)).bitcast(element),
            _ => self.convert(&spirv::S_CONVERT, element),
        }
    }

    /// The same bits with elements of type `element`.
    pub fn bitcast(self, element: Type) -> Self {
        self.convert(&spirv::BITCAST, element)
    }

    /// Shifted right, filling with the sign.
    pub fn shr_signed(self, count: impl Operand<'e>) -> Self {
        self.binary(&spirv::SHIFT_RIGHT_ARITHMETIC, count)
    }

    /// `if_true` where this condition holds, and `if_false` elsewhere.
    pub fn select(self, if_true: Self, if_false: impl Operand<'e>) -> Self {
        self.e.op(&spirv::SELECT, &[self, if_true, if_false.beside(if_true)], if_true.ty)
    }

    /// It, with `replacement` where `condition` holds.
    pub fn unless(self, condition: Self, replacement: impl Operand<'e>) -> Self {
        condition.select(replacement.beside(self), self)
    }

    /// Element `index` of a vector, or member `index` of a struct, of type `ty`.
    pub fn extract(self, index: usize, ty: Type) -> Self {
        self.e.op_with(&spirv::COMPOSITE_EXTRACT, &[self], ty, &[("indices", Attr::array([Attr::i32(index as i32)]))])
    }

    /// This scalar in the shape of `ty`.
    pub fn splat(self, ty: Type) -> Self {
        match ty.element_count() {
            Some(count) => {
                self.e.op(&spirv::COMPOSITE_CONSTRUCT, &vec![self; count as usize], ty.with_element(self.ty))
            }
            None => self,
        }
    }

    /// A function of the target's library, `GLSL.std.450` or `OpenCL.std`, of it and `others`.
    pub fn call(self, [gl, cl]: [&'static OpDef; 2], others: &[Self]) -> Self {
        let operands: Few<_> = std::iter::once(&self).chain(others).copied().collect();
        self.e.op(if self.e.is_kernel() { cl } else { gl }, &operands, self.ty)
    }

    /// Its magnitude.
    pub fn abs(self) -> Self {
        let is_float = self.ty.element().is_float();
        self.call(
            if is_float { [&spirv::gl::F_ABS, &spirv::cl::FABS] } else { [&spirv::gl::S_ABS, &spirv::cl::S_ABS] },
            &[],
        )
    }

    /// Whether any of its booleans is true.
    pub fn any(self) -> Self {
        if self.ty.is_vector() { self.e.op(regular("spirv.Any"), &[self], Type::I1) } else { self }
    }

    /// Whether it is an infinity.
    pub fn is_infinite(self) -> Self {
        self.test(&spirv::IS_INF)
    }

    /// Whether it is a NaN.
    pub fn is_nan(self) -> Self {
        self.test(&spirv::IS_NAN)
    }

    /// Whether the sign bit of this float is set.
    pub fn has_sign(self) -> Self {
        self.convert(&spirv::F_CONVERT, Type::F32).bitcast(Type::I32).lt(0)
    }

    binary! {
        comparisons {
            /// Equal; for floats, ordered too.
            eq: F_ORD_EQUAL LOGICAL_EQUAL I_EQUAL,
            /// Unequal; for floats, ordered too.
            ne: F_ORD_NOT_EQUAL LOGICAL_NOT_EQUAL I_NOT_EQUAL,
            /// Less, as signed.
            lt: F_ORD_LESS_THAN S_LESS_THAN S_LESS_THAN,
            /// Greater, as signed.
            gt: F_ORD_GREATER_THAN S_GREATER_THAN S_GREATER_THAN,
            /// At least, as signed.
            ge: F_ORD_GREATER_THAN_EQUAL S_GREATER_THAN_EQUAL S_GREATER_THAN_EQUAL,
            /// Less, as unsigned.
            below: F_ORD_LESS_THAN U_LESS_THAN U_LESS_THAN,
        }
    }
}
