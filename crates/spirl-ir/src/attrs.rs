//! Interned attributes: the builtin ones, and the hook for a dialect's own.

use std::any::Any;
use std::fmt;

use crate::affine::{AffineMap, IntegerSet};
use crate::intern::{Summary, by_address, by_payload, interner};
use crate::{Child, DYNAMIC, Dense, EnumDef, Float, Int, Loc, Payload, Printer, Scalar, Sym, Type};

/// A compile-time value. Copying is free, and equal attributes are the same address.
#[derive(Clone, Copy)]
pub struct Attr(&'static AttrData);

struct AttrData {
    kind: AttrKind,
    summary: Summary,
}

interner!(ATTRS: AttrData);
by_address!(Attr, attr => attr.0);
by_payload!(dyn DialectAttr);

/// The forms of an [`Attr`].
#[derive(Debug, PartialEq, Eq, Hash)]
pub enum AttrKind {
    /// `unit`, whose presence is its meaning.
    Unit,
    /// `#ub.poison`, the constant that every dialect's folds pass on.
    Poison,
    /// An integer, index or boolean.
    Int(Type, Int),
    /// A float.
    Float(Type, Float),
    /// A string, with an optional type.
    Str(Sym, Option<Type>),
    /// A type.
    Type(Type),
    /// `[…]`.
    Array(Box<[Attr]>),
    /// `{…}`, sorted by name.
    Dict(Box<[(Sym, Attr)]>),
    /// `@a::@b`: never empty.
    Symbol(Box<[Sym]>),
    /// `array<T: …>`.
    DenseArray(DenseArray),
    /// `dense<…>` of numbers.
    Dense(Dense),
    /// `dense<…>` of strings; one string is a splat.
    DenseStrings(Type, Box<[Sym]>),
    /// `sparse<indices, values>`.
    Sparse(Type, Attr, Attr),
    /// `dense_resource<name>`.
    Resource(Type, Sym),
    /// `affine_map<…>`.
    AffineMap(AffineMap),
    /// `affine_set<…>`.
    IntegerSet(IntegerSet),
    /// `strided<…>`.
    Strided(Strided),
    /// `loc(…)`.
    Loc(Loc),
    /// `distinct[N]<…>`.
    Distinct(u64, Attr),
    /// A case, or a set of flags, of a dialect's enumeration.
    Enum(&'static EnumDef, u32),
    /// An attribute of an unregistered dialect: the dialect's name, the text after it, and an optional type.
    Opaque(Sym, Sym, Option<Type>),
    /// An attribute of a registered dialect.
    Dialect(Box<dyn DialectAttr>),
}

/// The contents of `array<T: …>`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DenseArray {
    /// An integer or float type.
    pub element: Type,
    /// Each element's bits, sign-extended. One wider than 64 bits takes several words, the low one first.
    pub words: Box<[i64]>,
}

/// A memref layout in elements. Any entry may be [`DYNAMIC`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Strided {
    /// The distance between neighbours in each dimension.
    pub strides: Box<[i64]>,
    /// Where the first element lies.
    pub offset: i64,
}

impl Strided {
    /// The row-major layout of `shape`.
    pub fn contiguous(shape: &[i64]) -> Self {
        let mut strides = vec![1i64; shape.len()];
        for i in (1..shape.len()).rev() {
            let known = strides[i] != DYNAMIC && shape[i] > 0;
            strides[i - 1] = strides[i].checked_mul(shape[i]).filter(|_| known).unwrap_or(DYNAMIC);
        }
        Self { strides: strides.into(), offset: 0 }
    }
}

/// A dialect's own attribute: a plain struct of its parameters.
pub trait DialectAttr: Payload {
    /// Prints it whole, from the `#`.
    fn print(&self, p: &mut Printer);

    /// Visits the types and attributes directly inside it.
    fn for_each_child(&self, _visit: &mut dyn FnMut(Child)) {}

    /// Its type, if it is a typed constant.
    fn ty(&self) -> Option<Type> {
        None
    }
}

impl AttrKind {
    /// The fewest bytes of text that it takes, roughly, without the types and attributes inside.
    fn length(&self) -> usize {
        let total = |names: &[Sym]| names.iter().map(|name| name.bytes().len() + 1).sum();
        match self {
            Self::Str(text, _) | Self::Opaque(_, text, _) | Self::Resource(_, text) => text.bytes().len(),
            Self::Symbol(names) | Self::DenseStrings(_, names) => total(names),
            Self::Dict(entries) => entries.iter().map(|entry| entry.0.bytes().len()).sum(),
            Self::DenseArray(array) => array.words.len() / array.element.storage_width().div_ceil(64).max(1) as usize,
            Self::Dense(dense) => dense.bytes().len() / Dense::element_size(dense.ty()) / 4,
            Self::Sparse(_, indices, _) => indices.summary().nodes as usize,
            Self::Strided(layout) => layout.strides.len(),
            Self::AffineMap(map) | Self::IntegerSet(IntegerSet { constraints: map, .. }) => map.size(),
            _ => 1,
        }
    }

    /// Visits the types and attributes directly inside.
    pub fn for_each_child(&self, visit: &mut dyn FnMut(Child)) {
        match self {
            Self::Str(_, Some(ty)) | Self::Opaque(_, _, Some(ty)) | Self::Type(ty) => visit(Child::Type(*ty)),
            Self::DenseStrings(ty, _) | Self::Sparse(ty, ..) | Self::Resource(ty, _) => visit(Child::Type(*ty)),
            Self::Dense(dense) => visit(Child::Type(dense.ty())),
            Self::Array(items) => items.iter().for_each(|&item| visit(Child::Attr(item))),
            Self::Dict(entries) => entries.iter().for_each(|&(_, value)| visit(Child::Attr(value))),
            Self::Distinct(_, inner) => visit(Child::Attr(*inner)),
            Self::Dialect(payload) => payload.for_each_child(visit),
            _ => {}
        }
    }
}

impl Attr {
    /// The attribute of this form.
    pub fn new(kind: AttrKind) -> Self {
        let make = |kind: AttrKind| {
            use AttrKind::{AffineMap, Distinct, IntegerSet, Resource, Symbol};
            let contextual = matches!(kind, AffineMap(_) | IntegerSet(_) | Distinct(..) | Resource(..));
            let mut summary =
                Summary { contextual, has_symbols: matches!(kind, Symbol(_)), ..Summary::of_length(kind.length()) };
            if let AttrKind::Loc(loc) = kind {
                summary.include(loc.summary());
            }
            kind.for_each_child(&mut |child| summary.include_child(child));
            AttrData { kind, summary }
        };
        Self(ATTRS.intern(kind, |entry, kind| entry.kind == *kind, make))
    }

    /// `unit`.
    pub fn unit() -> Self {
        Self::new(AttrKind::Unit)
    }

    /// `#ub.poison`.
    pub fn poison() -> Self {
        Self::new(AttrKind::Poison)
    }

    /// `true` or `false`.
    pub fn bool(value: bool) -> Self {
        Self::int(Type::I1, value.into())
    }

    /// An integer of the integer or index type `ty`, wrapped to its width.
    pub fn int(ty: Type, value: i64) -> Self {
        Self::new(AttrKind::Int(ty, Int::new(ty.storage_width(), value)))
    }

    /// An `i32`.
    pub fn i32(value: i32) -> Self {
        Self::int(Type::I32, value.into())
    }

    /// An `i64`.
    pub fn i64(value: i64) -> Self {
        Self::int(Type::I64, value)
    }

    /// An `index`.
    pub fn index(value: i64) -> Self {
        Self::int(Type::INDEX, value)
    }

    /// The constant of a scalar type, or of a shaped type with `value` in every element.
    pub fn splat(ty: Type, value: impl Into<Scalar>) -> Self {
        match value.into() {
            value if ty.is_shaped() => Self::dense(ty, [value]),
            Scalar::Int(int) => Self::new(AttrKind::Int(ty, int)),
            Scalar::Float(float) => Self::new(AttrKind::Float(ty, float)),
        }
    }

    /// The constant of a scalar or shaped type with the small whole number `value` in every element.
    pub fn splat_of(ty: Type, value: i64) -> Self {
        Self::splat(ty, Scalar::of(ty.element(), value))
    }

    /// The constant of the shaped type `ty` with these elements in row-major order, or with one for all.
    pub fn dense(ty: Type, elements: impl IntoIterator<Item = Scalar>) -> Self {
        Self::new(AttrKind::Dense(Dense::new(ty, elements)))
    }

    /// A string.
    pub fn string(text: impl Into<Sym>) -> Self {
        Self::new(AttrKind::Str(text.into(), None))
    }

    /// A type as an attribute.
    pub fn of_type(ty: Type) -> Self {
        Self::new(AttrKind::Type(ty))
    }

    /// An array.
    pub fn array(items: impl IntoIterator<Item = Attr>) -> Self {
        Self::new(AttrKind::Array(items.into_iter().collect()))
    }

    /// A dictionary. Of entries with one name, the last is kept.
    pub fn dict(entries: impl IntoIterator<Item = (Sym, Attr)>) -> Self {
        let mut entries: Vec<_> = entries.into_iter().collect();
        entries.reverse();
        entries.sort_by_key(|(name, _)| name.bytes());
        entries.dedup_by_key(|(name, _)| *name);
        Self::new(AttrKind::Dict(entries.into()))
    }

    /// `@name`.
    pub fn symbol(name: impl Into<Sym>) -> Self {
        Self::new(AttrKind::Symbol([name.into()].into()))
    }

    /// `array<T: …>` of an integer type of at most 64 bits.
    pub fn dense_array(element: Type, values: impl IntoIterator<Item = i64>) -> Self {
        interner!(ARRAYS: Attr);
        let (mut words, unused) = (smallvec::SmallVec::<i64, 12>::new(), 64 - element.storage_width().clamp(1, 64));
        values.into_iter().for_each(|value| words.push(value << unused >> unused));
        let matches = |attr: &Attr, _: &_| matches!(attr.kind(), AttrKind::DenseArray(own) if own.element == element && *own.words == *words);
        let make = |_| Self::new(AttrKind::DenseArray(DenseArray { element, words: words[..].into() }));
        *ARRAYS.intern((element, &words[..]), matches, make)
    }

    /// An affine map as an attribute.
    pub fn affine_map(map: AffineMap) -> Self {
        Self::new(AttrKind::AffineMap(map))
    }

    /// A location as an attribute.
    pub fn loc(loc: Loc) -> Self {
        Self::new(AttrKind::Loc(loc))
    }

    /// A dialect's attribute.
    pub fn dialect(payload: impl DialectAttr) -> Self {
        Self::new(AttrKind::Dialect(Box::new(payload)))
    }

    /// Its form.
    #[inline]
    pub fn kind(self) -> &'static AttrKind {
        &self.0.kind
    }

    #[inline]
    pub(crate) fn summary(self) -> Summary {
        self.0.summary
    }

    /// Its type, if it is a typed constant.
    pub fn ty(self) -> Option<Type> {
        match self.kind() {
            AttrKind::Int(ty, _) | AttrKind::Float(ty, _) | AttrKind::DenseStrings(ty, _) => Some(*ty),
            AttrKind::Sparse(ty, ..) | AttrKind::Resource(ty, _) => Some(*ty),
            AttrKind::Str(_, ty) | AttrKind::Opaque(_, _, ty) => Some(ty.unwrap_or(Type::NONE)),
            AttrKind::Dense(dense) => Some(dense.ty()),
            AttrKind::Dialect(payload) => payload.ty(),
            _ => None,
        }
    }

    /// The parameters of a dialect's attribute, if it is a `T`.
    pub fn downcast<T: DialectAttr>(self) -> Option<&'static T> {
        let AttrKind::Dialect(payload) = self.kind() else { return None };
        (&**payload as &dyn Any).downcast_ref()
    }

    /// Whether it is `#ub.poison`.
    #[inline]
    pub fn is_poison(self) -> bool {
        matches!(self.kind(), AttrKind::Poison)
    }

    /// The value of an integer attribute.
    #[inline]
    pub fn as_int(self) -> Option<&'static Int> {
        if let AttrKind::Int(_, int) = self.kind() { Some(int) } else { None }
    }

    /// The value of an integer attribute, read as signed unless its type is unsigned.
    #[inline]
    pub fn as_i64(self) -> Option<i64> {
        let AttrKind::Int(ty, int) = self.kind() else { return None };
        if ty.is_unsigned() { int.to_u64()?.try_into().ok() } else { int.to_i64() }
    }

    /// The value of `true` or `false`.
    pub fn as_bool(self) -> Option<bool> {
        self.as_int().filter(|_| self.ty() == Some(Type::I1)).map(|int| !int.is_zero())
    }

    /// The value of a float attribute.
    pub fn as_float(self) -> Option<Float> {
        if let AttrKind::Float(_, float) = self.kind() { Some(*float) } else { None }
    }

    /// The value of a scalar constant, or of every element of a splat.
    #[inline]
    pub fn as_splat(self) -> Option<Scalar> {
        match self.kind() {
            AttrKind::Int(_, int) => Some(int.clone().into()),
            AttrKind::Float(_, float) => Some((*float).into()),
            AttrKind::Dense(dense) if dense.is_splat() && dense.ty().element().is_scalar() => Some(dense.get(0)),
            _ => None,
        }
    }

    /// The text of a string.
    pub fn as_str(self) -> Option<Sym> {
        if let AttrKind::Str(text, _) = self.kind() { Some(*text) } else { None }
    }

    /// The type that a type attribute holds.
    pub fn as_type(self) -> Option<Type> {
        if let AttrKind::Type(ty) = self.kind() { Some(*ty) } else { None }
    }

    /// The items of an array.
    pub fn as_array(self) -> Option<&'static [Attr]> {
        if let AttrKind::Array(items) = self.kind() { Some(items) } else { None }
    }

    /// The entries of a dictionary.
    pub fn as_dict(self) -> Option<&'static [(Sym, Attr)]> {
        if let AttrKind::Dict(entries) = self.kind() { Some(entries) } else { None }
    }

    /// The entry `name` of a dictionary.
    pub fn get(self, name: &str) -> Option<Attr> {
        let entries = self.as_dict()?;
        entries.binary_search_by(|(key, _)| key.bytes().cmp(name.as_bytes())).ok().map(|index| entries[index].1)
    }

    /// The names in a symbol reference, outermost first.
    pub fn as_symbol_path(self) -> Option<&'static [Sym]> {
        if let AttrKind::Symbol(path) = self.kind() { Some(path) } else { None }
    }

    /// The name in a symbol reference that has only one.
    pub fn as_symbol(self) -> Option<Sym> {
        if let [name] = self.as_symbol_path()? { Some(*name) } else { None }
    }

    /// The values of `array<T: …>`, sign-extended.
    pub fn as_dense_array(self) -> Option<&'static [i64]> {
        if let AttrKind::DenseArray(array) = self.kind() { Some(&array.words) } else { None }
    }

    /// The contents of a dense constant of numbers.
    pub fn as_dense(self) -> Option<&'static Dense> {
        if let AttrKind::Dense(dense) = self.kind() { Some(dense) } else { None }
    }

    /// The map that an affine map attribute holds.
    pub fn as_affine_map(self) -> Option<&'static AffineMap> {
        if let AttrKind::AffineMap(map) = self.kind() { Some(map) } else { None }
    }

    /// Whether it is a dense, sparse or resource constant.
    pub fn is_elements(self) -> bool {
        use AttrKind::{Dense, DenseStrings, Resource, Sparse};
        matches!(self.kind(), Dense(_) | DenseStrings(..) | Sparse(..) | Resource(..))
    }
}

impl fmt::Display for Attr {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&Printer::render(|p| p.put(*self)))
    }
}

impl fmt::Debug for Attr {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
