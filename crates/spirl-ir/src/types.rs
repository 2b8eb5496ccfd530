//! Interned types: the builtin ones, and the hook for a dialect's own.

use std::any::Any;
use std::fmt;
use std::sync::OnceLock;

use crate::intern::{Summary, by_address, by_payload, interner};
use crate::print::Snippet;
use crate::{Attr, AttrKind, Child, FloatKind, Payload, Printer, Strided, Sym};

/// A size, stride or offset that is not known until run time, written `?`.
pub const DYNAMIC: i64 = i64::MIN;

/// A type. Copying is free, and equal types are the same address.
#[derive(Clone, Copy)]
pub struct Type(&'static TypeData);

struct TypeData {
    kind: TypeKind,
    summary: Summary,
    text: OnceLock<Snippet>,
}

interner!(TYPES: TypeData);
by_address!(Type, ty => ty.0);
by_payload!(dyn DialectType);

/// How an integer type reads its top bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signedness {
    /// `iN`: each op decides.
    Signless,
    /// `siN`.
    Signed,
    /// `uiN`.
    Unsigned,
}

/// The forms of a [`Type`].
#[derive(Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    /// An integer of a width in bits.
    Integer(u32, Signedness),
    /// `index`.
    Index,
    /// A float.
    Float(FloatKind),
    /// `none`.
    None,
    /// `complex<T>`.
    Complex(Type),
    /// `tuple<…>`.
    Tuple(Box<[Type]>),
    /// `(…) -> …`.
    Function(FunctionType),
    /// `vector<…>`.
    Vector(VectorType),
    /// `tensor<…>`.
    Tensor(TensorType),
    /// `memref<…>`.
    MemRef(MemRefType),
    /// A type of an unregistered dialect: the dialect's name, and the text after it.
    Opaque(Sym, Sym),
    /// A type of a registered dialect.
    Dialect(Box<dyn DialectType>),
}

/// The parameters of a function type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FunctionType {
    /// The argument types.
    pub inputs: Box<[Type]>,
    /// The result types.
    pub results: Box<[Type]>,
}

/// The parameters of a vector type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct VectorType {
    /// The size of each dimension.
    pub shape: Box<[i64]>,
    /// Whether each dimension is scalable.
    pub scalable: Box<[bool]>,
    /// The element type.
    pub element: Type,
}

/// The parameters of a tensor type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TensorType {
    /// The size of each dimension, or `None` if unranked.
    pub shape: Option<Box<[i64]>>,
    /// The element type.
    pub element: Type,
    /// The encoding attribute.
    pub encoding: Option<Attr>,
}

/// The parameters of a memref type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MemRefType {
    /// The size of each dimension, or `None` if unranked.
    pub shape: Option<Box<[i64]>>,
    /// The element type.
    pub element: Type,
    /// A strided layout or an affine map; `None` is the identity.
    pub layout: Option<Attr>,
    /// The memory space; `None` is the default one.
    pub space: Option<Attr>,
}

/// A dialect's own type: a plain struct of its parameters.
pub trait DialectType: Payload {
    /// Prints it whole, from the `!`.
    fn print(&self, p: &mut Printer);

    /// Visits the types and attributes directly inside it.
    fn for_each_child(&self, _visit: &mut dyn FnMut(Child)) {}

    /// Its shape (`None` if unranked) and element type, if it is a shaped type.
    fn shaped(&self) -> Option<(Option<&[i64]>, Type)> {
        None
    }

    /// Whether it may be the element of a vector or a memref.
    fn is_element(&self) -> bool {
        false
    }
}

macro_rules! common_types {
    ($($name:ident $text:literal = [$($kind:tt)*],)*) => {
        impl Type {
            $(
                #[doc = concat!("`", $text, "`")]
                pub const $name: Type = {
                    static DATA: TypeData = TypeData { kind: $($kind)*, summary: Summary::LEAF, text: OnceLock::new() };
                    Type(&DATA)
                };
            )*

            #[inline]
            fn common(kind: &TypeKind) -> Option<Type> {
                match kind {
                    $($($kind)* => Some(Self::$name),)*
                    _ => None,
                }
            }
        }
    };
}

common_types! {
    I1 "i1" = [TypeKind::Integer(1, Signedness::Signless)],
    I8 "i8" = [TypeKind::Integer(8, Signedness::Signless)],
    I16 "i16" = [TypeKind::Integer(16, Signedness::Signless)],
    I32 "i32" = [TypeKind::Integer(32, Signedness::Signless)],
    I64 "i64" = [TypeKind::Integer(64, Signedness::Signless)],
    INDEX "index" = [TypeKind::Index],
    BF16 "bf16" = [TypeKind::Float(FloatKind::BF16)],
    F16 "f16" = [TypeKind::Float(FloatKind::F16)],
    F32 "f32" = [TypeKind::Float(FloatKind::F32)],
    F64 "f64" = [TypeKind::Float(FloatKind::F64)],
    NONE "none" = [TypeKind::None],
}

impl TypeKind {
    /// Visits the types and attributes directly inside.
    pub fn for_each_child(&self, visit: &mut dyn FnMut(Child)) {
        let (types, more, attrs): (&[Type], &[Type], _) = match self {
            Self::Complex(element) | Self::Vector(VectorType { element, .. }) => (&[*element], &[], [None; 2]),
            Self::Tuple(types) => (types, &[], [None; 2]),
            Self::Function(function) => (&function.inputs, &function.results, [None; 2]),
            Self::Tensor(tensor) => (&[tensor.element], &[], [tensor.encoding, None]),
            Self::MemRef(memref) => (&[memref.element], &[], [memref.layout, memref.space]),
            Self::Dialect(payload) => return payload.for_each_child(visit),
            _ => return,
        };
        types.iter().chain(more).for_each(|&ty| visit(Child::Type(ty)));
        attrs.into_iter().flatten().for_each(|attr| visit(Child::Attr(attr)));
    }
}

impl Type {
    /// Tuples longer than this are printed through an alias.
    pub(crate) const LONG_TUPLE: usize = 16;

    /// The type of this form. A memref's identity layout and zero memory space are dropped.
    #[inline]
    pub fn new(kind: TypeKind) -> Self {
        Self::common(&kind).unwrap_or_else(|| Self::intern(kind))
    }

    fn intern(mut kind: TypeKind) -> Self {
        if let TypeKind::MemRef(memref) = &mut kind {
            memref.layout.take_if(|layout| layout.as_affine_map().is_some_and(|map| map.is_identity()));
            memref.space.take_if(|space| space.as_i64() == Some(0));
        }
        let make = |kind: TypeKind| {
            let contextual = matches!(&kind, TypeKind::Tuple(types) if types.len() > Self::LONG_TUPLE);
            let length = if let TypeKind::Opaque(_, text) = kind { text.len() } else { 1 };
            let mut summary = Summary { contextual, ..Summary::of_length(length) };
            kind.for_each_child(&mut |child| summary.include_child(child));
            TypeData { kind, summary, text: OnceLock::new() }
        };
        Self(TYPES.intern(kind, |entry, kind| entry.kind == *kind, make))
    }

    /// The signless integer type of `width` bits.
    pub fn int(width: u32) -> Self {
        Self::new(TypeKind::Integer(width, Signedness::Signless))
    }

    /// A float type.
    pub fn float(kind: FloatKind) -> Self {
        Self::new(TypeKind::Float(kind))
    }

    /// A function type.
    pub fn function(inputs: &[Type], results: &[Type]) -> Self {
        // This and the like find a type from borrowed parts, so that a known one costs no allocation.
        interner!(FUNCTIONS: Type);
        let matches =
            |ty: &Type, _: &_| ty.as_function().is_some_and(|own| *own.inputs == *inputs && *own.results == *results);
        let make = |_| Self::new(TypeKind::Function(FunctionType { inputs: inputs.into(), results: results.into() }));
        *FUNCTIONS.intern((inputs, results), matches, make)
    }

    /// A vector type of fixed size.
    pub fn vector(shape: &[i64], element: Type) -> Self {
        Self::scalable_vector(shape, &shape.iter().map(|_| false).collect::<crate::Few<_>>(), element)
    }

    /// A vector type with a flag for each dimension that says whether it is scalable.
    pub fn scalable_vector(shape: &[i64], scalable: &[bool], element: Type) -> Self {
        interner!(VECTORS: Type);
        let matches = |ty: &Type, _: &_| {
            ty.as_vector()
                .is_some_and(|own| own.element == element && *own.shape == *shape && *own.scalable == *scalable)
        };
        let make =
            |_| Self::new(TypeKind::Vector(VectorType { shape: shape.into(), scalable: scalable.into(), element }));
        *VECTORS.intern((shape, scalable, element), matches, make)
    }

    /// A ranked tensor type without an encoding.
    pub fn tensor(shape: &[i64], element: Type) -> Self {
        Self::new(TypeKind::Tensor(TensorType { shape: Some(shape.into()), element, encoding: None }))
    }

    /// A ranked memref type.
    pub fn memref(shape: &[i64], element: Type, layout: Option<Attr>, space: Option<Attr>) -> Self {
        Self::new(TypeKind::MemRef(MemRefType { shape: Some(shape.into()), element, layout, space }))
    }

    /// A dialect's type.
    pub fn dialect(payload: impl DialectType) -> Self {
        Self::new(TypeKind::Dialect(Box::new(payload)))
    }

    /// Its form.
    #[inline]
    pub fn kind(self) -> &'static TypeKind {
        &self.0.kind
    }

    #[inline]
    pub(crate) fn summary(self) -> Summary {
        self.0.summary
    }

    /// Its text without aliases, made once.
    #[inline]
    pub(crate) fn text(self) -> &'static Snippet {
        self.0.text.get_or_init(|| Snippet::new(&Printer::render(|p| p.type_in_full(self))))
    }

    /// The parameters of a dialect's type, if it is a `T`.
    #[inline]
    pub fn downcast<T: DialectType>(self) -> Option<&'static T> {
        let TypeKind::Dialect(payload) = self.kind() else { return None };
        (&**payload as &dyn Any).downcast_ref()
    }

    /// Whether it is the dialect type `T`.
    #[inline]
    pub fn is<T: DialectType>(self) -> bool {
        self.downcast::<T>().is_some()
    }

    /// The width and signedness of an integer type.
    #[inline]
    pub fn as_integer(self) -> Option<(u32, Signedness)> {
        if let TypeKind::Integer(width, signedness) = self.kind() { Some((*width, *signedness)) } else { None }
    }

    /// The format of a float type.
    #[inline]
    pub fn as_float(self) -> Option<FloatKind> {
        if let TypeKind::Float(kind) = self.kind() { Some(*kind) } else { None }
    }

    /// The type of each part of a complex type.
    pub fn as_complex(self) -> Option<Type> {
        if let TypeKind::Complex(part) = self.kind() { Some(*part) } else { None }
    }

    /// The parameters of a function type.
    #[inline]
    pub fn as_function(self) -> Option<&'static FunctionType> {
        if let TypeKind::Function(function) = self.kind() { Some(function) } else { None }
    }

    /// The parameters of a vector type.
    #[inline]
    pub fn as_vector(self) -> Option<&'static VectorType> {
        if let TypeKind::Vector(vector) = self.kind() { Some(vector) } else { None }
    }

    /// The parameters of a tensor type, ranked or not.
    #[inline]
    pub fn as_tensor(self) -> Option<&'static TensorType> {
        if let TypeKind::Tensor(tensor) = self.kind() { Some(tensor) } else { None }
    }

    /// The parameters of a memref type, ranked or not.
    #[inline]
    pub fn as_memref(self) -> Option<&'static MemRefType> {
        if let TypeKind::MemRef(memref) = self.kind() { Some(memref) } else { None }
    }

    /// Whether it is an integer type of any signedness; `index` is not.
    #[inline]
    pub fn is_integer(self) -> bool {
        self.as_integer().is_some()
    }

    /// Whether it is `iN`.
    #[inline]
    pub fn is_signless(self) -> bool {
        matches!(self.kind(), TypeKind::Integer(_, Signedness::Signless))
    }

    /// Whether it is `uiN`.
    pub fn is_unsigned(self) -> bool {
        matches!(self.kind(), TypeKind::Integer(_, Signedness::Unsigned))
    }

    /// Whether it is `index`.
    #[inline]
    pub fn is_index(self) -> bool {
        self == Self::INDEX
    }

    /// Whether it is a float type.
    #[inline]
    pub fn is_float(self) -> bool {
        self.as_float().is_some()
    }

    /// Whether it is an integer, index or float type.
    #[inline]
    pub fn is_scalar(self) -> bool {
        matches!(self.kind(), TypeKind::Integer(..) | TypeKind::Index | TypeKind::Float(_))
    }

    /// Whether it is a vector type.
    #[inline]
    pub fn is_vector(self) -> bool {
        self.as_vector().is_some()
    }

    /// Whether it is a tensor type, ranked or not.
    #[inline]
    pub fn is_tensor(self) -> bool {
        self.as_tensor().is_some()
    }

    /// Whether it is a memref type, ranked or not.
    #[inline]
    pub fn is_memref(self) -> bool {
        self.as_memref().is_some()
    }

    /// Whether it is a vector with a scalable dimension.
    pub fn is_scalable(self) -> bool {
        self.as_vector().is_some_and(|vector| vector.scalable.contains(&true))
    }

    /// The width in bits of an integer or float type.
    #[inline]
    pub fn width(self) -> Option<u32> {
        self.as_integer().map(|(width, _)| width).or_else(|| self.as_float().map(FloatKind::width))
    }

    /// The bits in a constant of this scalar type: its width, or 64 for `index`.
    #[inline]
    pub fn storage_width(self) -> u32 {
        self.width().unwrap_or(64)
    }

    #[inline]
    fn shaped(self) -> Option<(Option<&'static [i64]>, Type)> {
        match self.kind() {
            TypeKind::Vector(vector) => Some((Some(&vector.shape), vector.element)),
            TypeKind::Tensor(tensor) => Some((tensor.shape.as_deref(), tensor.element)),
            TypeKind::MemRef(memref) => Some((memref.shape.as_deref(), memref.element)),
            TypeKind::Dialect(payload) => payload.shaped(),
            _ => None,
        }
    }

    /// Whether it has an element type and, perhaps, a shape.
    #[inline]
    pub fn is_shaped(self) -> bool {
        self.shaped().is_some()
    }

    /// The shape of a ranked shaped type.
    #[inline]
    pub fn shape(self) -> Option<&'static [i64]> {
        self.shaped()?.0
    }

    /// The shape, which is empty for a type that has none.
    #[inline]
    pub fn dims(self) -> &'static [i64] {
        self.shape().unwrap_or_default()
    }

    /// The element type of a shaped type, or the type itself.
    #[inline]
    pub fn element(self) -> Type {
        self.shaped().map_or(self, |(_, element)| element)
    }

    /// The number of elements, if the shape is static and the count fits.
    pub fn element_count(self) -> Option<i64> {
        self.shape()?.iter().try_fold(1i64, |count, &size| count.checked_mul(size).filter(|_| size >= 0))
    }

    /// The same builtin shaped type with another element type, or `element` itself.
    pub fn with_element(self, element: Type) -> Type {
        match self.kind() {
            TypeKind::Vector(vector) => Self::scalable_vector(&vector.shape, &vector.scalable, element),
            TypeKind::Tensor(tensor) => Self::new(TypeKind::Tensor(TensorType { element, ..tensor.clone() })),
            TypeKind::MemRef(memref) => Self::new(TypeKind::MemRef(MemRefType { element, ..memref.clone() })),
            _ => element,
        }
    }

    /// Whether the shapes could be equal at run time. Two types without shapes also qualify.
    pub fn has_compatible_shape(self, other: Type) -> bool {
        match (self.shaped(), other.shaped()) {
            (Some((Some(a), _)), Some((Some(b), _))) => {
                a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| a == b || a == DYNAMIC || b == DYNAMIC)
            }
            (a, b) => a.is_some() == b.is_some(),
        }
    }
}

impl MemRefType {
    /// The strides and offset in elements, if the layout can be put that way.
    pub fn strided(&self) -> Option<Strided> {
        let shape = self.shape.as_deref()?;
        match self.layout.map(Attr::kind) {
            None => Some(Strided::contiguous(shape)),
            Some(AttrKind::Strided(strided)) => Some(strided.clone()),
            Some(AttrKind::AffineMap(map)) => map.as_strided(),
            Some(_) => None,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.text().as_str())
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.text().as_str())
    }
}
