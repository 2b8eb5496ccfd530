//! The types that no builtin one stands for.

use spirl_ir::prelude::*;
use spirl_ir::{Child, DialectType};

/// A type of the dialect.
#[derive(Debug, PartialEq, Eq, Hash)]
pub enum LlvmType {
    /// `!llvm.void`, the result of a function that has none.
    Void,
    /// `!llvm.ptr<space>`.
    Pointer(u32),
    /// `!llvm.array<count x element>`.
    Array(u64, Type),
    /// `!llvm.struct<(members)>`, or `!llvm.struct<packed (members)>` with no padding between them.
    Struct {
        /// The types of its members.
        members: Box<[Type]>,
        /// Whether it has no padding.
        is_packed: bool,
    },
    /// `!llvm.func<result (inputs)>`.
    Function(Type, Box<[Type]>),
}

impl LlvmType {
    /// The form of `ty`, if it is one of the dialect's.
    pub fn of(ty: Type) -> Option<&'static Self> {
        ty.downcast()
    }

    /// Prints it without the dialect's prefix, as it stands inside another.
    fn print_bare(&self, p: &mut Printer) {
        match self {
            Self::Void => p.put("void"),
            Self::Pointer(space) => p.put(("ptr", (*space != 0).then_some(("<", space, ">")))),
            Self::Array(count, element) => p.put(("array<", count, " x ", Bare(element), ">")),
            Self::Struct { members, is_packed } => {
                p.put(("struct<", is_packed.then_some("packed "), "(", List(members.iter().map(Bare)), ")>"));
            }
            Self::Function(result, inputs) => p.put(("func<", Bare(result), " (", List(inputs.iter().map(Bare)), ")>")),
        }
    }
}

struct Bare<'a>(&'a Type);

impl spirl_ir::Print for Bare<'_> {
    fn print(&self, p: &mut Printer) {
        match LlvmType::of(*self.0) {
            Some(own) => own.print_bare(p),
            None => p.put(self.0),
        }
    }
}

impl DialectType for LlvmType {
    fn print(&self, p: &mut Printer) {
        p.put("!llvm.");
        self.print_bare(p);
    }

    fn for_each_child(&self, visit: &mut dyn FnMut(Child)) {
        let (first, rest): (_, &[Type]) = match self {
            Self::Void | Self::Pointer(_) => return,
            Self::Array(_, element) => (Some(element), &[]),
            Self::Struct { members, .. } => (None, members),
            Self::Function(result, inputs) => (Some(result), inputs),
        };
        first.into_iter().chain(rest).for_each(|&ty| visit(Child::Type(ty)));
    }

    fn is_element(&self) -> bool {
        matches!(self, Self::Pointer(_))
    }
}

/// A pointer into an address space.
pub fn pointer(space: u32) -> Type {
    Type::dialect(LlvmType::Pointer(space))
}

/// An array.
pub fn array(count: u64, element: Type) -> Type {
    Type::dialect(LlvmType::Array(count, element))
}

/// A struct.
pub fn structure(members: &[Type], is_packed: bool) -> Type {
    Type::dialect(LlvmType::Struct { members: members.into(), is_packed })
}

/// The type of a function with at most one result.
pub fn function(inputs: &[Type], result: Option<Type>) -> Type {
    Type::dialect(LlvmType::Function(result.unwrap_or_else(|| Type::dialect(LlvmType::Void)), inputs.into()))
}

/// The inputs and any result of a function type.
pub fn signature(ty: Type) -> Option<(&'static [Type], Option<Type>)> {
    let LlvmType::Function(result, inputs) = LlvmType::of(ty)? else { return None };
    Some((inputs, Some(*result).filter(|&result| LlvmType::of(result) != Some(&LlvmType::Void))))
}

/// The type that `position` leads to inside the arrays and structs of `ty`.
pub fn member_type(ty: Type, position: &[i64]) -> Option<Type> {
    position.iter().try_fold(ty, |ty, &index| match (LlvmType::of(ty)?, u64::try_from(index).ok()?) {
        (LlvmType::Array(count, element), index) => (index < *count).then_some(*element),
        (LlvmType::Struct { members, .. }, index) => members.get(index as usize).copied(),
        _ => None,
    })
}

/// How many members an array, a struct or a vector has.
pub fn member_count(ty: Type) -> Option<u64> {
    match LlvmType::of(ty) {
        Some(&LlvmType::Array(count, _)) => Some(count),
        Some(LlvmType::Struct { members, .. }) => Some(members.len() as u64),
        _ => ty.element_count().map(|count| count as u64),
    }
}

/// The distance between neighbours in an array of the LLVM type `ty`, and its alignment, on a 64-bit target.
///
/// Each boolean in a vector counts as a byte.
pub fn size_and_alignment(ty: Type) -> (u64, u64) {
    match LlvmType::of(ty) {
        Some(&LlvmType::Array(count, element)) => {
            let (size, alignment) = size_and_alignment(element);
            (size.saturating_mul(count), alignment)
        }
        Some(LlvmType::Struct { members, is_packed }) => {
            let (end, alignment) = members.iter().fold((0, 1), |(end, most), &member| {
                let (size, own) = size_and_alignment(member);
                let own = if *is_packed { 1 } else { own };
                (aligned(end, own).saturating_add(size), most.max(own))
            });
            (aligned(end, alignment), alignment)
        }
        _ => {
            let bits = u64::from(ty.element().storage_width().max(8)) * ty.element_count().unwrap_or(1) as u64;
            (bits.div_ceil(8).next_power_of_two(), bits.div_ceil(8).next_power_of_two())
        }
    }
}

/// The least multiple of `alignment` from `offset` on.
pub fn aligned(offset: u64, alignment: u64) -> u64 {
    offset.checked_next_multiple_of(alignment).unwrap_or(u64::MAX)
}

/// Whether `ty` is a pointer.
pub fn is_pointer(ty: Type) -> bool {
    matches!(LlvmType::of(ty), Some(LlvmType::Pointer(_)))
}

/// Whether `ty` is a float that LLVM has.
pub fn is_float(ty: Type) -> bool {
    use FloatKind::{BF16, F16, F32, F64, F80, F128};
    matches!(ty.as_float(), Some(BF16 | F16 | F32 | F64 | F80 | F128))
}

/// Whether `ty` passes `test`, or is a vector of one dimension whose elements do.
pub fn is_scalar_or_vector(ty: Type, test: impl Fn(Type) -> bool) -> bool {
    test(if ty.is_vector() && ty.dims().len() == 1 { ty.element() } else { ty })
}

/// Whether a value in LLVM can have the type `ty`.
pub fn is_value_type(ty: Type) -> bool {
    matches!(LlvmType::of(ty), Some(LlvmType::Array(..) | LlvmType::Struct { .. }))
        || is_scalar_or_vector(ty, |ty| ty.is_signless() || is_float(ty) || is_pointer(ty))
}

type_constraints! {
    pub(super) VALUE "LLVM dialect-compatible type" = is_value_type;
    pub(super) POINTER "LLVM pointer type" = is_pointer;
    pub(super) INTEGERS "signless integer or LLVM dialect-compatible vector of signless integer" =
        |ty| is_scalar_or_vector(ty, Type::is_signless);
    pub(super) FLOATS "floating point LLVM type or LLVM dialect-compatible vector of floating point LLVM type" =
        |ty| is_scalar_or_vector(ty, is_float);
    pub(super) BOOLS "1-bit signless integer or LLVM dialect-compatible vector of 1-bit signless integer" =
        |ty| is_scalar_or_vector(ty, |ty| ty == Type::I1);
}

/// A type inside another, where the dialect's prefix may be left out.
fn parse_inner(p: &mut Parser, allow_void: bool) -> Result<Type> {
    let at = p.pos();
    let ty = p.nested(|p| match ["void", "ptr", "array", "struct", "func"].into_iter().find(|word| p.eat(word)) {
        Some(name) => parse(p, name)?.ok_or_else(|| p.error(at, "unknown LLVM type")),
        None => p.ty(),
    })?;
    let is_allowed = is_value_type(ty) || allow_void && LlvmType::of(ty) == Some(&LlvmType::Void);
    if is_allowed { Ok(ty) } else { Err(p.error(at, format_args!("invalid type in an LLVM type: '{ty}'"))) }
}

pub(super) fn parse(p: &mut Parser, name: &str) -> Result<Option<Type>> {
    let list = |p: &mut Parser| p.delimited("()", |p| parse_inner(p, false)).map(Vec::into_boxed_slice);
    Ok(Some(Type::dialect(match name {
        "void" => LlvmType::Void,
        "ptr" => LlvmType::Pointer(if p.at("<") { p.enclosed("<>", |p| p.integer())? } else { 0 }),
        "array" => p.enclosed("<>", |p| match (p.pos(), &p.dimensions(false)?[..]) {
            (_, &[count]) => Ok(LlvmType::Array(count as u64, parse_inner(p, false)?)),
            (at, _) => Err(p.error(at, "expected ? x <type>")),
        })?,
        "struct" => p.enclosed("<>", |p| Ok(LlvmType::Struct { is_packed: p.eat("packed"), members: list(p)? }))?,
        "func" => p.enclosed("<>", |p| Ok(LlvmType::Function(parse_inner(p, true)?, list(p)?)))?,
        _ => return Ok(None),
    })))
}
