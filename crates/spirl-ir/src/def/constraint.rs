//! What an operand, result or attribute must be, with the words that diagnostics use for it.

use crate::{Attr, AttrKind, EnumDef, Parser, Printer, Result, Type};

type TypeTest = fn(Type) -> bool;

/// A set of types.
#[derive(Clone, Copy)]
pub struct TypeConstraint {
    /// What follows "must be" in a diagnostic.
    pub summary: &'static str,
    /// Whether a type is in the set.
    pub test: fn(Type) -> bool,
    /// The only type in the set, which a format can then leave out.
    pub only: Option<fn() -> Type>,
    /// The kind of type that a format's parser demands: its name, and a test for it.
    pub kind: Option<(&'static str, TypeTest)>,
}

impl TypeConstraint {
    /// The types that pass `test`.
    pub const fn new(summary: &'static str, test: fn(Type) -> bool) -> Self {
        Self { summary, test, only: None, kind: None }
    }

    /// Makes a format's parser refuse a type of another kind than `name`, such as `builtin.vector`.
    pub const fn of_kind(mut self, name: &'static str, test: fn(Type) -> bool) -> Self {
        self.kind = Some((name, test));
        self
    }

    /// Names the type to assume where a format gives none.
    pub const fn only(mut self, build: fn() -> Type) -> Self {
        self.only = Some(build);
        self
    }
}

/// How an attribute is written where a format names it.
#[derive(Clone, Copy)]
pub enum AttrSyntax {
    /// In full.
    Full,
    /// Without this type after it.
    OfType(fn() -> Type),
    /// `@name`, for a string.
    SymbolName,
    /// `[1, 2]`, for a dense array of this element type.
    List(fn() -> Type),
    /// As its enumeration's style says.
    Enum(&'static EnumDef),
    /// By these functions.
    Custom(fn(&mut Parser) -> Result<Attr>, fn(&mut Printer, Attr)),
    /// By its presence alone: it anchors an optional group.
    Unit,
}

/// A set of attributes, and how they are written.
#[derive(Clone, Copy)]
pub struct AttrConstraint {
    /// What follows "failed to satisfy constraint:" in a diagnostic.
    pub summary: &'static str,
    /// Whether an attribute is in the set.
    pub test: fn(Attr) -> bool,
    /// How a format writes it.
    pub syntax: AttrSyntax,
}

impl AttrConstraint {
    /// The attributes that pass `test`, written in full.
    pub const fn new(summary: &'static str, test: fn(Attr) -> bool) -> Self {
        Self { summary, test, syntax: AttrSyntax::Full }
    }

    /// The values of an enumeration.
    pub const fn of_enum(def: &'static EnumDef) -> Self {
        Self::new(def.summary, |_| true).syntax(AttrSyntax::Enum(def))
    }

    /// Sets how a format writes it.
    pub const fn syntax(mut self, syntax: AttrSyntax) -> Self {
        self.syntax = syntax;
        self
    }

    /// Whether `attr` is in the set.
    #[inline]
    pub fn accepts(&self, attr: Attr) -> bool {
        match self.syntax {
            AttrSyntax::Enum(def) => def.value(attr).is_some(),
            _ => (self.test)(attr),
        }
    }
}

/// Whether `ty` passes `test`, or is a vector or tensor of elements that do.
#[inline]
pub fn is_like(ty: Type, test: impl Fn(Type) -> bool) -> bool {
    test(ty) || (ty.is_vector() || ty.is_tensor()) && test(ty.element())
}

/// `i1` in the shape of `ty`.
pub fn bool_like(ty: Type) -> Type {
    ty.with_element(Type::I1)
}

/// Whether `attr` is an integer of type `ty`.
pub fn is_int_attr(attr: Attr, ty: Type) -> bool {
    matches!(attr.kind(), AttrKind::Int(own, _) if *own == ty)
}

/// Whether `attr` is an array whose items all pass `test`.
pub fn is_array_of(attr: Attr, test: impl Fn(Attr) -> bool) -> bool {
    attr.as_array().is_some_and(|items| items.iter().all(|&item| test(item)))
}

/// Whether `attr` is an `array<element: …>`.
pub fn is_dense_array(attr: Attr, element: Type) -> bool {
    matches!(attr.kind(), AttrKind::DenseArray(array) if array.element == element)
}

/// Declares type constraints: `NAME "summary" = test;`, with `, only TYPE` after the test if there is just one.
#[macro_export]
macro_rules! type_constraints {
    ($($visibility:vis $name:ident $summary:literal = $test:expr $(, only $only:expr)?;)*) => {$(
        #[doc = concat!("`", $summary, "`")]
        $visibility const $name: &$crate::def::constraint::TypeConstraint =
            &$crate::def::constraint::TypeConstraint::new($summary, $test)$(.only(|| $only))?;
    )*};
}

/// Declares attribute constraints: `NAME "summary" = test;`, with `, SYNTAX` after the test unless written in full.
#[macro_export]
macro_rules! attr_constraints {
    ($($visibility:vis $name:ident $summary:literal = $test:expr $(, $syntax:expr)?;)*) => {$(
        #[doc = concat!("`", $summary, "`")]
        $visibility const $name: &$crate::def::constraint::AttrConstraint =
            &$crate::def::constraint::AttrConstraint::new($summary, $test)$(.syntax($syntax))?;
    )*};
}
pub use {attr_constraints, type_constraints};

type_constraints! {
    pub ANY "any type" = |_| true;
    pub I1 "1-bit signless integer" = |ty| ty == Type::I1, only Type::I1;
    pub I32 "32-bit signless integer" = |ty| ty == Type::I32, only Type::I32;
    pub I64 "64-bit signless integer" = |ty| ty == Type::I64, only Type::I64;
    pub INDEX "index" = Type::is_index, only Type::INDEX;
    pub ANY_INTEGER "integer" = Type::is_integer;
    pub ANY_SIGNLESS "signless integer" = Type::is_signless;
    pub SIGNLESS_OR_INDEX "signless integer or index" = |ty| ty.is_signless() || ty.is_index();
    pub ANY_FLOAT "floating-point" = Type::is_float;
    pub BOOL_LIKE "bool-like" = |ty| is_like(ty, |ty| ty == Type::I1);
    pub FLOAT_LIKE "floating-point-like" = |ty| is_like(ty, Type::is_float);
    pub ANY_VECTOR "vector of any type values" = Type::is_vector;
    pub ANY_RANK_MEMREF "ranked or unranked memref of any type values" = Type::is_memref;
    pub ANY_TENSOR "tensor of any type values" = Type::is_tensor;
    pub ANY_SHAPED "shaped of any type values" = Type::is_shaped;
}

attr_constraints! {
    pub ANY_ATTR "any attribute" = |_| true;
    pub TYPED_ATTR "TypedAttr instance" = |attr| attr.ty().is_some();
    pub UNIT_ATTR "unit attribute" = |attr| matches!(attr.kind(), AttrKind::Unit), AttrSyntax::Unit;
    pub BOOL_ATTR "bool attribute" = |attr| attr.as_bool().is_some();
    pub I32_ATTR "32-bit signless integer attribute" =
        |attr| is_int_attr(attr, Type::I32), AttrSyntax::OfType(|| Type::I32);
    pub I64_ATTR "64-bit signless integer attribute" =
        |attr| is_int_attr(attr, Type::I64), AttrSyntax::OfType(|| Type::I64);
    pub INDEX_ATTR "index attribute" = |attr| is_int_attr(attr, Type::INDEX), AttrSyntax::OfType(|| Type::INDEX);
    pub STRING_ATTR "string attribute" = |attr| attr.as_str().is_some(), AttrSyntax::OfType(|| Type::NONE);
    pub SYMBOL_NAME_ATTR "string attribute" = |attr| attr.as_str().is_some(), AttrSyntax::SymbolName;
    pub SYMBOL_ATTR "symbol reference attribute" = |attr| attr.as_symbol_path().is_some();
    pub FLAT_SYMBOL_ATTR "flat symbol reference attribute" = |attr| attr.as_symbol().is_some();
    pub TYPE_ATTR "any type attribute" = |attr| attr.as_type().is_some();
    pub FUNCTION_TYPE_ATTR "type attribute of function type" =
        |attr| attr.as_type().and_then(Type::as_function).is_some();
    pub ARRAY_ATTR "array attribute" = |attr| attr.as_array().is_some();
    pub I32_ARRAY_ATTR "32-bit integer array attribute" = |attr| is_array_of(attr, |item| is_int_attr(item, Type::I32));
    pub I64_ARRAY_ATTR "64-bit integer array attribute" = |attr| is_array_of(attr, |item| is_int_attr(item, Type::I64));
    pub DICT_ARRAY_ATTR "Array of dictionary attributes" = |attr| is_array_of(attr, |item| item.as_dict().is_some());
    pub DENSE_I32_ARRAY_ATTR "i32 dense array attribute" =
        |attr| is_dense_array(attr, Type::I32), AttrSyntax::List(|| Type::I32);
    pub DENSE_I64_ARRAY_ATTR "i64 dense array attribute" =
        |attr| is_dense_array(attr, Type::I64), AttrSyntax::List(|| Type::I64);
    pub AFFINE_MAP_ATTR "AffineMap attribute" = |attr| attr.as_affine_map().is_some();
}

/// `memref of any type values`
pub const ANY_MEMREF: &TypeConstraint = &memrefs("memref of any type values", is_ranked_memref);

fn is_ranked_memref(ty: Type) -> bool {
    ty.is_memref() && ty.shape().is_some()
}

/// A constraint on ranked memrefs, whose formats take no other kind of type.
pub const fn memrefs(summary: &'static str, test: fn(Type) -> bool) -> TypeConstraint {
    TypeConstraint::new(summary, test).of_kind("builtin.memref", is_ranked_memref)
}
