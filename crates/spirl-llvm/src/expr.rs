//! Formulas over llvm ops, written with Rust's operators.

use std::cell::{RefCell, RefMut};

use spirl_dialects::arith::{FloatPredicate, IntPredicate};
use spirl_ir::prelude::*;

use crate::dialect::{self as llvm, DYNAMIC_INDEX, intrinsics as intr};

/// Where the ops of formulas go.
pub struct Code<'c>(RefCell<Builder<'c>>);

/// A value, with the way to compute more from it.
#[derive(Clone, Copy)]
pub struct Expr<'c> {
    pub code: &'c Code<'c>,
    pub value: Value,
}

/// A second operand: an [`Expr`], or a number that takes the type of the first.
pub trait Operand<'c>: Copy {
    fn beside(self, first: Expr<'c>) -> Expr<'c>;
}

impl<'c> Operand<'c> for Expr<'c> {
    /// A scalar is spread over the elements of a vector.
    fn beside(self, first: Self) -> Self {
        first.ty().element_count().filter(|_| !self.ty().is_vector()).map_or(self, |count| self.spread(count as usize))
    }
}

impl<'c> Operand<'c> for f64 {
    fn beside(self, first: Expr<'c>) -> Expr<'c> {
        let kind = first.ty().element().as_float().unwrap_or(FloatKind::F64);
        first.code.constant(Attr::splat(first.ty(), Float::from_f64(kind, self)))
    }
}

macro_rules! whole_operands {
    ($($ty:ty),*) => {$(
        impl<'c> Operand<'c> for $ty {
            fn beside(self, first: Expr<'c>) -> Expr<'c> {
                first.code.int(first.ty(), self as i64)
            }
        }
    )*};
}
whole_operands!(i32, u32, i64, u64, usize);

impl<'c> Code<'c> {
    /// Writes at the position of `b`.
    pub fn at(b: &'c mut Builder) -> Self {
        Self(RefCell::new(Builder { ir: b.ir, outer: None, at: b.at, loc: b.loc }))
    }

    pub fn builder(&self) -> RefMut<'_, Builder<'c>> {
        self.0.borrow_mut()
    }

    pub fn wrap(&'c self, value: Value) -> Expr<'c> {
        Expr { code: self, value }
    }

    pub fn build(&'c self, build: impl FnOnce(&mut Builder) -> Value) -> Expr<'c> {
        let value = build(&mut self.builder());
        self.wrap(value)
    }

    pub fn op(&'c self, def: &'static OpDef, operands: &[Expr], ty: Type, attrs: &[(&str, Attr)]) -> Expr<'c> {
        self.build(|b| b.value_with(def, &values(operands), ty, attrs))
    }

    pub fn constant(&'c self, value: Attr) -> Expr<'c> {
        self.build(|b| llvm::constant(b, value))
    }

    /// The whole number `value` in every element of a `ty`.
    pub fn int(&'c self, ty: Type, value: i64) -> Expr<'c> {
        self.constant(Attr::splat_of(ty, value))
    }

    /// A constant vector of whole numbers.
    pub fn ints(&'c self, element: Type, numbers: impl IntoIterator<Item = i64>) -> Expr<'c> {
        let scalars: Vec<_> = numbers.into_iter().map(|number| Scalar::of(element, number)).collect();
        self.constant(Attr::dense(vector(scalars.len(), element), scalars))
    }

    /// The array, struct or vector of type `ty` with these members. A scalar is its one member.
    pub fn construct(&'c self, ty: Type, members: impl IntoIterator<Item = Expr<'c>>) -> Expr<'c> {
        let members: Few<_> = members.into_iter().collect();
        members
            .first()
            .copied()
            .filter(|_| ty.is_scalar())
            .unwrap_or_else(|| self.build(|b| llvm::construct(b, ty, values(&members))))
    }

    /// Calls the function `name`, which something else has to declare.
    pub fn call(&'c self, name: &str, arguments: &[Expr], result: Option<Type>) -> Option<Expr<'c>> {
        let (mut b, attrs) = (self.builder(), [("callee", Attr::symbol(name))]);
        let call = b.op_groups(&llvm::CALL, &[&values(arguments), &[]], result.as_slice(), &attrs);
        b.results(call).next().map(|value| self.wrap(value))
    }
}

pub fn values(exprs: &[Expr]) -> Few<Value> {
    exprs.iter().map(|expr| expr.value).collect()
}

pub fn vector(count: usize, element: Type) -> Type {
    Type::vector(&[count as i64], element)
}

/// The function `name` of the C library, on each element of the arguments. Narrow floats go through `f32`.
pub fn library<'c>(name: &str, arguments: &[Expr<'c>]) -> Expr<'c> {
    let (code, ty) = (arguments[0].code, arguments[0].ty());
    let (wide, suffix) = if ty.element() == Type::F64 { (Type::F64, "") } else { (Type::F32, "f") };
    let elements: Few<_> = arguments.iter().map(|argument| argument.to_float(wide).elements()).collect();
    let results = (0..elements[0].len()).filter_map(|index| {
        let arguments: Few<_> = elements.iter().map(|all| all[index % all.len()]).collect();
        code.call(&format!("{name}{suffix}"), &arguments, Some(wide))
    });
    code.construct(ty.with_element(wide), results).to_float(ty.element())
}

macro_rules! operators {
    ($($name:ident $method:ident $integer:ident $float:ident,)*) => {$(
        impl<'c, T: Operand<'c>> std::ops::$name<T> for Expr<'c> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.binary(if self.is_float() { &llvm::$float } else { &llvm::$integer }, other)
            }
        }
    )*};
}

// Those that have a signed and an unsigned form are unsigned.
operators! {
    Add add ADD FADD, Sub sub SUB FSUB, Mul mul MUL FMUL, Div div UDIV FDIV, Rem rem UREM FREM,
    BitAnd bitand AND AND, BitOr bitor OR OR, BitXor bitxor XOR XOR, Shl shl SHL SHL, Shr shr LSHR LSHR,
}

impl std::ops::Neg for Expr<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        if self.is_float() { self.unary(&llvm::FNEG) } else { self.like(0) - self }
    }
}

impl std::ops::Not for Expr<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self ^ -1
    }
}

macro_rules! comparisons {
    ($($method:ident $integer:ident $float:ident,)*) => {$(
        pub fn $method(self, other: impl Operand<'c>) -> Self {
            let other = other.beside(self).value;
            match self.is_float() {
                true => self.code.build(|b| llvm::fcmp(b, FloatPredicate::$float, self.value, other)),
                false => self.code.build(|b| llvm::icmp(b, IntPredicate::$integer, self.value, other)),
            }
        }
    )*};
}

impl<'c> Expr<'c> {
    // Integers are signed but for `below`. With a NaN, only `ne` and `below` hold.
    comparisons! { eq Eq Oeq, ne Ne Une, lt Slt Olt, le Sle Ole, gt Sgt Ogt, ge Sge Oge, below Ult Ult, }

    pub fn ty(self) -> Type {
        self.code.builder().ty(self.value)
    }

    pub fn is_float(self) -> bool {
        self.ty().element().is_float()
    }

    /// The bits in each element.
    pub fn width(self) -> u32 {
        self.ty().element().storage_width()
    }

    /// The number of elements.
    pub fn count(self) -> usize {
        self.ty().element_count().unwrap_or(1) as usize
    }

    /// `other` in this type.
    pub fn like(self, other: impl Operand<'c>) -> Self {
        other.beside(self)
    }

    pub fn unary(self, def: &'static OpDef) -> Self {
        self.code.op(def, &[self], self.ty(), &[])
    }

    pub fn binary(self, def: &'static OpDef, other: impl Operand<'c>) -> Self {
        self.code.op(def, &[self, other.beside(self)], self.ty(), &[])
    }

    /// `self * factor + addend`, rounded once.
    pub fn fma(self, factor: impl Operand<'c>, addend: impl Operand<'c>) -> Self {
        self.code.op(&intr::FMA, &[self, self.like(factor), self.like(addend)], self.ty(), &[])
    }

    pub fn abs(self) -> Self {
        self.unary(&intr::FABS)
    }

    pub fn sqrt(self) -> Self {
        self.unary(&intr::SQRT)
    }

    pub fn copysign(self, sign: Self) -> Self {
        self.binary(&intr::COPYSIGN, sign)
    }

    pub fn is_nan(self) -> Self {
        self.ne(self)
    }

    /// The float within two bounds, or a NaN if it is one.
    pub fn clamp(self, low: f64, high: f64) -> Self {
        let raised = self.unless(self.lt(low), low);
        raised.unless(raised.gt(high), high)
    }

    /// Of a condition: `if_true` where it holds, and `if_false` elsewhere.
    pub fn select(self, if_true: Self, if_false: impl Operand<'c>) -> Self {
        let if_false = if_false.beside(if_true);
        self.code.build(|b| llvm::select(b, self.value, if_true.value, if_false.value))
    }

    /// This, but `other` where `condition` holds.
    pub fn unless(self, condition: Self, other: impl Operand<'c>) -> Self {
        condition.select(other.beside(self), self)
    }

    /// The cast `def` of each element to `element`.
    pub fn cast(self, def: &'static OpDef, element: Type) -> Self {
        if self.ty().element() == element {
            return self;
        }
        self.code.op(def, &[self], self.ty().with_element(element), &[])
    }

    /// Each integer cut or extended to `element`.
    pub fn resize(self, element: Type, signed: bool) -> Self {
        let ty = self.ty().with_element(element);
        self.code.build(|b| llvm::resize(b, self.value, ty, signed))
    }

    /// Each float rounded or extended to `element`.
    pub fn to_float(self, element: Type) -> Self {
        self.cast(if self.width() < element.storage_width() { &llvm::FPEXT } else { &llvm::FPTRUNC }, element)
    }

    /// The same bits as a `ty`.
    pub fn bitcast(self, ty: Type) -> Self {
        if self.ty() == ty { self } else { self.code.op(&llvm::BITCAST, &[self], ty, &[]) }
    }

    /// Each element's bits as an integer.
    pub fn bits(self) -> Self {
        self.cast(&llvm::BITCAST, Type::int(self.width()))
    }

    /// A member of an array, a struct or a vector.
    pub fn member(self, index: usize) -> Self {
        self.code.build(|b| llvm::extract(b, self.value, &[index as i64]))
    }

    /// The element of a vector at a computed index.
    pub fn element_at(self, index: Self) -> Self {
        self.code.op(&llvm::EXTRACT_ELEMENT, &[self, index], self.ty().element(), &[])
    }

    /// The members of an array, a struct or a vector, or a scalar alone.
    pub fn elements(self) -> Vec<Self> {
        match llvm::member_count(self.ty()) {
            Some(count) => (0..count as usize).map(|index| self.member(index)).collect(),
            None => vec![self],
        }
    }

    /// Elements of this vector and `other`, by their places in the two together.
    pub fn shuffle(self, other: Self, places: impl IntoIterator<Item = usize>) -> Self {
        let places: Vec<_> = places.into_iter().map(|place| place as i64).collect();
        let ty = vector(places.len(), self.ty().element());
        self.code.op(&llvm::SHUFFLE_VECTOR, &[self, other], ty, &[("mask", Attr::dense_array(Type::I32, places))])
    }

    /// Elements of this vector by their places.
    pub fn pick(self, places: impl IntoIterator<Item = usize>) -> Self {
        self.shuffle(self, places)
    }

    /// A vector of `count` copies of a scalar.
    pub fn spread(self, count: usize) -> Self {
        self.code.construct(vector(count, self.ty()), [self]).pick(std::iter::repeat_n(0, count))
    }

    /// The address that lies `bytes` after this one.
    pub fn offset(self, bytes: Self) -> Self {
        let indices = Attr::dense_array(Type::I32, [DYNAMIC_INDEX]);
        let attrs = [("elem_type", Attr::of_type(Type::I8)), ("rawConstantIndices", indices)];
        self.code.op(&llvm::GET_ELEMENT_PTR, &[self, bytes], self.ty(), &attrs)
    }

    /// As [`Expr::offset`], by a constant.
    pub fn after(self, bytes: i64) -> Self {
        if bytes == 0 { self } else { self.offset(self.code.int(Type::I64, bytes)) }
    }

    /// The `ty` at this address, which need only be aligned to one element of it.
    pub fn load(self, ty: Type) -> Self {
        self.code.op(&llvm::LOAD, &[self], ty, &[element_alignment(ty)])
    }

    /// Writes `value` at this address, which need only be aligned to one element of it.
    pub fn store(self, value: Self) {
        let alignment = element_alignment(value.ty());
        self.code.builder().op_with(&llvm::STORE, &[value.value, self.value], &[], &[alignment]);
    }
}

fn element_alignment(ty: Type) -> (&'static str, Attr) {
    ("alignment", Attr::i64(llvm::size_and_alignment(ty.element()).1 as i64))
}
