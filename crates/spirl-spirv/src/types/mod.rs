//! The types of the dialect, and what can be asked of any type that SPIR-V has.

pub mod layout;
pub(crate) mod parse;
mod structs;

use std::cell::RefCell;

use spirl_ir::prelude::*;
use spirl_ir::{Child, DialectType, FunctionType};
pub use structs::{Member, StructRef, StructType};
pub(crate) use structs::{check_finite, leads_to_reference};

use crate::grammar::operands::word_of;
use crate::grammar::{CORE, snake_case};
use crate::{AccessQualifier, CooperativeMatrixUse, Decoration, Dim, FPEncoding, ImageFormat, Scope, StorageClass};

/// A decoration on a type or on a member.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Decorated {
    /// Which one.
    pub kind: Decoration,
    /// Its operand, or an array of them.
    pub value: Option<Attr>,
}

impl From<Decoration> for Decorated {
    fn from(kind: Decoration) -> Self {
        Self { kind, value: None }
    }
}

fn print_decorations(p: &mut Printer, mut separator: &str, decorations: &[Decorated]) {
    for decoration in decorations {
        p.put((std::mem::replace(&mut separator, ", "), &*decoration.kind.to_string()));
        if let Some(value) = decoration.value {
            p.put("=");
            crate::syntax::print_literal(p, value);
        }
    }
}

fn print_stride(p: &mut Printer, stride: u32, decorations: &[Decorated]) {
    p.put((stride > 0).then_some((", stride=", stride)));
    print_decorations(p, ", ", decorations);
    p.put(">");
}

fn visit_decorations(decorations: &[Decorated], visit: &mut dyn FnMut(Child)) {
    decorations.iter().filter_map(|decoration| decoration.value).for_each(|value| visit(Child::Attr(value)));
}

/// `!spirv.ptr<T, Class>`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PointerType {
    /// What it points to.
    pub pointee: Type,
    /// Where that is.
    pub storage: StorageClass,
    /// The bytes between the elements that pointer arithmetic steps over, or zero.
    pub stride: u32,
    /// Its other decorations.
    pub decorations: Box<[Decorated]>,
}

impl PointerType {
    /// Whether it points to storage buffers that are declared in the way that SPIR-V 1.4 has dropped.
    pub(crate) fn leads_to_buffer_block(&self) -> bool {
        self.pointee.without_arrays().as_struct().is_some_and(|block| block.has(Decoration::BufferBlock))
    }
}

impl DialectType for PointerType {
    fn print(&self, p: &mut Printer) {
        p.put(("!spirv.ptr<", self.pointee, ", ", &*self.storage.to_string()));
        print_stride(p, self.stride, &self.decorations);
    }

    fn for_each_child(&self, visit: &mut dyn FnMut(Child)) {
        visit(Child::Type(self.pointee));
        visit_decorations(&self.decorations, visit);
    }

    fn is_element(&self) -> bool {
        true
    }
}

/// How many elements an array has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Length {
    /// This many.
    Fixed(u32),
    /// As many as the specialization constant with this name says.
    Spec(Sym),
    /// As many as the buffer holds.
    Runtime,
}

/// `!spirv.array<N x T>` or `!spirv.rtarray<T>`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ArrayType {
    /// The type of each element.
    pub element: Type,
    /// How many there are.
    pub length: Length,
    /// The bytes from one element to the next, or zero without an explicit layout.
    pub stride: u32,
    /// Its other decorations.
    pub decorations: Box<[Decorated]>,
}

impl DialectType for ArrayType {
    fn print(&self, p: &mut Printer) {
        match self.length {
            Length::Fixed(count) => p.put(("!spirv.array<", count, " x ")),
            Length::Spec(name) => p.put(("!spirv.array<", Attr::symbol(name), " x ")),
            Length::Runtime => p.put("!spirv.rtarray<"),
        }
        p.put(self.element);
        print_stride(p, self.stride, &self.decorations);
    }

    fn for_each_child(&self, visit: &mut dyn FnMut(Child)) {
        visit(Child::Type(self.element));
        visit_decorations(&self.decorations, visit);
        if let Length::Spec(name) = self.length {
            visit(Child::Attr(Attr::symbol(name)));
        }
    }
}

/// `!spirv.matrix<N x vector<…>>`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MatrixType {
    /// The vector type of each column.
    pub column: Type,
    /// How many columns there are.
    pub columns: u32,
}

impl MatrixType {
    /// How many rows there are.
    pub fn rows(&self) -> u32 {
        self.column.dims()[0] as u32
    }
}

impl DialectType for MatrixType {
    fn print(&self, p: &mut Printer) {
        p.put(("!spirv.matrix<", self.columns, " x ", self.column, ">"));
    }
}

/// `!spirv.coopmatrix<RxCxT, Scope, Use>`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CooperativeMatrixType {
    /// The rows and the columns.
    pub shape: [i64; 2],
    /// The type of each element.
    pub element: Type,
    /// The invocations that share it.
    pub scope: Scope,
    /// Its place in a product.
    pub usage: CooperativeMatrixUse,
}

impl DialectType for CooperativeMatrixType {
    fn print(&self, p: &mut Printer) {
        p.put(("!spirv.coopmatrix<", self.shape[0], "x", self.shape[1], "x", self.element));
        p.put(&*format!(", {}, {}>", self.scope, self.usage));
    }

    fn shaped(&self) -> Option<(Option<&[i64]>, Type)> {
        Some((Some(&self.shape), self.element))
    }
}

/// `!spirv.arm.tensor<…>`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TensorArmType {
    /// The sizes, which are all known or all dynamic; `None` if it is unranked.
    pub shape: Option<Box<[i64]>>,
    /// The type of each element.
    pub element: Type,
}

impl DialectType for TensorArmType {
    fn print(&self, p: &mut Printer) {
        p.put("!spirv.arm.tensor<");
        p.shape(self.shape.as_deref());
        p.put((self.element, ">"));
    }

    fn shaped(&self) -> Option<(Option<&[i64]>, Type)> {
        Some((self.shape.as_deref(), self.element))
    }
}

enumeration! {
    /// Whether an image holds depths.
    pub enum ImageDepth("spirv.image_depth_info", "::mlir::spirv::ImageDepthInfo", "image depth", Angled) {
        NoDepth "NoDepth" = 0, IsDepth "IsDepth" = 1, Unknown "DepthUnknown" = 2,
    }
    /// Whether an image has layers.
    pub enum ImageArrayed("spirv.image_arrayed_info", "::mlir::spirv::ImageArrayedInfo", "image layers", Angled) {
        NonArrayed "NonArrayed" = 0, Arrayed "Arrayed" = 1,
    }
    /// Whether an image has several samples for each texel.
    pub enum ImageSampling("spirv.image_sampling_info", "::mlir::spirv::ImageSamplingInfo", "image sampling", Angled) {
        Single "SingleSampled" = 0, Multi "MultiSampled" = 1,
    }
    /// Whether an image is read through a sampler.
    pub enum SamplerUse("spirv.image_sampler_use_info", "::mlir::spirv::ImageSamplerUseInfo", "sampler use", Angled) {
        Unknown "SamplerUnknown" = 0, Needed "NeedSampler" = 1, NoSampler "NoSampler" = 2,
    }
}

/// `!spirv.image<…>`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ImageType {
    /// The type of each component of a texel, or `none`.
    pub element: Type,
    /// Its dimensionality.
    pub dim: Dim,
    /// Whether it holds depths.
    pub depth: ImageDepth,
    /// Whether it has layers.
    pub arrayed: ImageArrayed,
    /// Whether it has several samples for each texel.
    pub sampling: ImageSampling,
    /// Whether it is read through a sampler.
    pub sampler_use: SamplerUse,
    /// The format of its texels.
    pub format: ImageFormat,
    /// Whether a kernel may read or write it.
    pub access: Option<AccessQualifier>,
}

impl DialectType for ImageType {
    fn print(&self, p: &mut Printer) {
        let middle = List([self.depth.name(), self.arrayed.name(), self.sampling.name(), self.sampler_use.name()]);
        let access = self.access.map(|access| format!(", {access}")).unwrap_or_default();
        p.put(("!spirv.image<", self.element, &*format!(", {}, {middle}, {}{access}>", self.dim, self.format)));
    }
}

/// `!spirv.sampled_image<!spirv.image<…>>`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SampledImageType(pub Type);

impl DialectType for SampledImageType {
    fn print(&self, p: &mut Printer) {
        p.put(("!spirv.sampled_image<", self.0, ">"));
    }
}

/// Any other type of the grammar, such as `!spirv.sampler` or `!spirv.pipe<"ReadOnly">`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OtherType {
    /// The opcode that declares it.
    pub opcode: u32,
    /// The operands of that instruction.
    pub operands: Box<[Attr]>,
    /// Its decorations.
    pub decorations: Box<[Decorated]>,
}

impl OtherType {
    /// What follows `!spirv.` for the type that the instruction `name` declares.
    pub(crate) fn mnemonic(name: &str) -> Option<String> {
        let name = name.strip_prefix("Type")?;
        let is_taken = ["Array", "Struct", "Matrix", "Image", "SampledImage"].contains(&name);
        Some(snake_case(name) + if is_taken { "_type" } else { "" })
    }
}

impl DialectType for OtherType {
    fn print(&self, p: &mut Printer) {
        p.put(("!spirv.", CORE.get(self.opcode).and_then(|row| Self::mnemonic(row.name)).as_deref()));
        if !self.operands.is_empty() || !self.decorations.is_empty() {
            p.put("<");
            p.each(&self.operands, |p, &operand| crate::syntax::print_literal(p, operand));
            print_decorations(p, if self.operands.is_empty() { "[" } else { " [" }, &self.decorations);
            p.put(if self.decorations.is_empty() { ">" } else { "]>" });
        }
    }

    fn for_each_child(&self, visit: &mut dyn FnMut(Child)) {
        self.operands.iter().for_each(|&operand| visit(Child::Attr(operand)));
        visit_decorations(&self.decorations, visit);
    }
}

/// `!spirv.ptr<pointee, storage>`.
pub fn pointer(pointee: Type, storage: StorageClass) -> Type {
    // Every load and store names one, and interning it would allocate.
    thread_local!(static KNOWN: RefCell<HashMap<(Type, StorageClass), Type>> = RefCell::default());
    let make = || Type::dialect(PointerType { pointee, storage, stride: 0, decorations: Box::default() });
    KNOWN.with_borrow_mut(|known| *known.entry((pointee, storage)).or_insert_with(make))
}

/// `!spirv.array<count x element, stride=…>`, where a stride of zero is none.
pub fn array(element: Type, count: u32, stride: u32) -> Type {
    Type::dialect(ArrayType { element, length: Length::Fixed(count), stride, decorations: Box::default() })
}

/// `!spirv.rtarray<element, stride=…>`, where a stride of zero is none.
pub fn runtime_array(element: Type, stride: u32) -> Type {
    Type::dialect(ArrayType { element, length: Length::Runtime, stride, decorations: Box::default() })
}

/// A struct without a name or a layout.
pub fn structure(members: &[Type]) -> Type {
    StructType::new(None, members.iter().map(|&ty| Member::new(ty, None)), []).intern()
}

/// A struct without a name, of members with their offsets.
pub fn structure_at(members: &[(Type, u32)]) -> Type {
    StructType::new(None, members.iter().map(|&(ty, offset)| Member::new(ty, Some(offset))), []).intern()
}

/// Whether `ty` is an integer of 8, 16, 32 or 64 bits.
#[inline]
pub fn is_integer(ty: Type) -> bool {
    matches!(ty.kind(), TypeKind::Integer(8 | 16 | 32 | 64, _))
}

/// Whether `ty` is `f16`, `f32` or `f64`.
#[inline]
pub fn is_float(ty: Type) -> bool {
    ty == Type::F32 || ty == Type::F16 || ty == Type::F64
}

/// Whether `ty` is such a float, or `bf16`.
#[inline]
pub fn is_any_float(ty: Type) -> bool {
    is_float(ty) || ty == Type::BF16
}

/// The float formats that are not IEEE 754's, by their names in a binary.
pub(crate) const FLOAT_ENCODINGS: [(FPEncoding, &str); 3] =
    [(FPEncoding::BFloat16KHR, "bf16"), (FPEncoding::Float8E4M3EXT, "f8E4M3FN"), (FPEncoding::Float8E5M2EXT, "f8E5M2")];

pub(crate) fn float_encoding(kind: FloatKind) -> Option<FPEncoding> {
    FLOAT_ENCODINGS.iter().find(|entry| entry.1 == kind.name()).map(|entry| entry.0)
}

/// Whether `ty` is a boolean, an integer or a float that SPIR-V has.
#[inline]
pub fn is_scalar(ty: Type) -> bool {
    is_integer(ty) || is_any_float(ty) || ty == Type::I1
}

/// Whether arrays, pointers, matrices and tensors can be made of `ty`.
pub(crate) fn is_part(ty: Type) -> bool {
    is_value(ty) || ty.is_float() || ty.is_vector() && ty.dims() == [1] && is_scalar(ty.element())
}

/// Whether `ty` is a vector of 2, 3, 4, 8 or 16 elements that pass `test`.
#[inline]
pub fn is_vector_of(ty: Type, test: impl Fn(Type) -> bool) -> bool {
    ty.as_vector().is_some_and(|it| matches!(*it.shape, [2 | 3 | 4 | 8 | 16]) && !it.scalable[0] && test(it.element))
}

/// Whether `ty` is a scalar or a vector that SPIR-V has.
#[inline]
pub fn is_scalar_or_vector(ty: Type) -> bool {
    is_scalar(ty) || is_vector_of(ty, is_scalar)
}

/// Whether `ty` is a vector, an array, a struct, a matrix or a tensor that SPIR-V has.
pub fn is_composite(ty: Type) -> bool {
    is_vector_of(ty, is_scalar)
        || ty.is::<ArrayType>()
        || ty.is::<StructType>()
        || ty.is::<MatrixType>()
        || ty.is::<CooperativeMatrixType>()
        || ty.is::<TensorArmType>()
}

/// Whether `ty` is one of the dialect's own.
#[inline]
pub fn is_own(ty: Type) -> bool {
    matches!(ty.kind(), TypeKind::Dialect(_))
        && (ty.is::<PointerType>()
            || is_composite(ty)
            || ty.is::<ImageType>()
            || ty.is::<SampledImageType>()
            || ty.is::<OtherType>()
            || ty.is::<StructRef>())
}

/// Whether SPIR-V has `ty`.
#[inline]
pub fn is_spirv(ty: Type) -> bool {
    is_scalar_or_vector(ty) || is_own(ty)
}

/// The storage class of a pointer, typed or not.
#[inline]
pub fn storage_of(ty: Type) -> Option<StorageClass> {
    ty.as_pointer().map(|pointer| pointer.storage).or_else(|| {
        let untyped = ty.downcast::<OtherType>().filter(|it| it.opcode == crate::opcode::TypeUntypedPointerKHR)?;
        StorageClass::named(&untyped.operands.first()?.as_str()?)
    })
}

/// Whether a value of an imported module can have the type `ty`, which takes in the numbers that MLIR lacks.
#[inline]
pub(crate) fn is_value(ty: Type) -> bool {
    let is_narrow = |ty: Type| {
        ty.as_float().is_some_and(|kind| float_encoding(kind).is_some()) || ty.is_integer() && ty.width() == Some(4)
    };
    is_spirv(ty) || is_narrow(ty) || is_vector_of(ty, is_narrow)
}

/// The type of the attribute that holds a number of type `ty`, which is `ty` unless that is a `!spirv.int`.
pub(crate) fn literal_type(ty: Type) -> Type {
    let other = ty.downcast::<OtherType>().filter(|it| it.opcode == crate::opcode::TypeInt);
    let word = |index| word_of(*other?.operands.get(index)?);
    word(0).zip(word(1)).and_then(|(width, sign)| integer_of(width, sign)).unwrap_or(ty)
}

/// The builtin type for an `OpTypeInt` with these operands.
pub(crate) fn integer_of(width: u32, sign: u32) -> Option<Type> {
    let sign = *[Signedness::Signless, Signedness::Signed].get(sign as usize)?;
    (2..=4096).contains(&width).then(|| Type::new(TypeKind::Integer(width, sign)))
}

/// The dialect's view of a [`Type`].
pub trait SpirvType: Copy {
    /// The parameters of a pointer.
    fn as_pointer(self) -> Option<&'static PointerType>;
    /// The parameters of an array, of any kind of length.
    fn as_array(self) -> Option<&'static ArrayType>;
    /// The parameters of a struct.
    fn as_struct(self) -> Option<&'static StructType>;
    /// The parameters of an image, or of the image in a sampled image.
    fn as_image(self) -> Option<&'static ImageType>;
    /// What a pointer points to; any other type itself.
    fn pointee(self) -> Type;
    /// The element of an array, through any arrays inside; any other type itself.
    fn without_arrays(self) -> Type;
    /// The number of members of a composite, if it is known.
    fn member_count(self) -> Option<u32>;
    /// The type of member `index` of a composite. Only a struct's index is checked.
    fn member(self, index: u32) -> Option<Type>;
    /// It with each type directly inside replaced as `map` says.
    fn map_members(self, map: &mut dyn FnMut(Type) -> Type) -> Type;
}

impl SpirvType for Type {
    #[inline]
    fn as_pointer(self) -> Option<&'static PointerType> {
        self.downcast()
    }

    #[inline]
    fn as_array(self) -> Option<&'static ArrayType> {
        self.downcast()
    }

    #[inline]
    fn as_struct(self) -> Option<&'static StructType> {
        self.downcast()
    }

    fn as_image(self) -> Option<&'static ImageType> {
        self.downcast::<SampledImageType>().map_or(self, |sampled| sampled.0).downcast()
    }

    #[inline]
    fn pointee(self) -> Type {
        self.as_pointer().map_or(self, |pointer| pointer.pointee)
    }

    fn without_arrays(self) -> Type {
        self.as_array().map_or(self, |array| array.element.without_arrays())
    }

    fn member_count(self) -> Option<u32> {
        match (self.as_array(), self.as_struct(), self.downcast::<MatrixType>()) {
            (Some(&ArrayType { length: Length::Fixed(count), .. }), ..) => Some(count),
            (_, Some(structure), _) => Some(structure.members.len() as u32),
            (.., Some(matrix)) => Some(matrix.columns),
            _ if self.is_vector() || self.is::<TensorArmType>() => self.element_count()?.try_into().ok(),
            _ => None,
        }
    }

    fn member(self, index: u32) -> Option<Type> {
        if let Some(structure) = self.as_struct() {
            return structure.member_types().get(index as usize).copied();
        }
        (self.as_array().map(|array| array.element))
            .or_else(|| self.downcast::<MatrixType>().map(|matrix| matrix.column))
            .or_else(|| is_composite(self).then(|| self.element()))
    }

    fn map_members(self, map: &mut dyn FnMut(Type) -> Type) -> Type {
        if let Some(pointer) = self.as_pointer() {
            Type::dialect(PointerType { pointee: map(pointer.pointee), ..pointer.clone() })
        } else if let Some(array) = self.as_array() {
            Type::dialect(ArrayType { element: map(array.element), ..array.clone() })
        } else if let Some(it) = self.as_struct() {
            let members = it.members.iter().map(|member| Member { ty: map(member.ty), ..member.clone() });
            StructType::new(it.name, members, it.decorations.iter().copied()).intern()
        } else if let Some(FunctionType { inputs, results }) = self.as_function() {
            let [inputs, results] = [inputs, results].map(|types| types.iter().map(|&ty| map(ty)).collect::<Few<_>>());
            Type::function(&inputs, &results)
        } else {
            self
        }
    }
}
