//! The LLVM types of SPIR-V's, and which explicit layouts LLVM would choose itself.

use spirl_ir::prelude::*;
use spirl_pass::convert::{Converted, refuse};
use spirl_spirv::{self as spirv, Decoration, Length, MatrixType, Member, SpirvType, StorageClass, StructType};

use super::AddressSpaces;
use crate::dialect::{self as llvm, aligned, size_and_alignment};

/// How much of a type's explicit layout its LLVM type has to match.
#[derive(Clone, Copy, PartialEq)]
enum Layout {
    Ignored,
    Kept,
    KeptWithDecorations,
}

/// The bytes from one column of a matrix to the next, and from one row to the next.
#[derive(Clone, Copy)]
pub(super) struct MatrixSteps {
    pub column: u64,
    pub row: u64,
}

/// The matrix that `ty` is, or is an array of.
fn matrix_in(ty: Type) -> Option<&'static MatrixType> {
    ty.as_array().map_or(ty.downcast(), |array| matrix_in(array.element))
}

impl AddressSpaces {
    pub(super) fn number(self, storage: StorageClass) -> u32 {
        match storage {
            _ if self == Self::Flat => 0,
            StorageClass::Input | StorageClass::CrossWorkgroup => 1,
            StorageClass::UniformConstant => 2,
            StorageClass::Workgroup => 3,
            StorageClass::Generic => 4,
            StorageClass::DeviceOnlyINTEL => 5,
            StorageClass::HostOnlyINTEL => 6,
            _ => 0,
        }
    }

    /// The type of a value of type `ty`, which needs no layout.
    pub(super) fn value_type(self, ty: Type) -> Converted<Type> {
        self.convert(ty, Layout::Ignored)
    }

    /// The type that lies in memory as `ty` does, if there is one.
    pub(super) fn memory_type(self, ty: Type) -> Converted<Type> {
        self.convert(ty, Layout::Kept)
    }

    /// The type of a value that other modules pass or take, which must say all that `ty` says.
    pub(super) fn exported_type(self, ty: Type) -> Converted<Type> {
        self.convert(ty, Layout::KeptWithDecorations)
    }

    fn convert(self, ty: Type, layout: Layout) -> Converted<Type> {
        let unless_unnatural = |is_natural: bool| match is_natural || layout == Layout::Ignored {
            true => Ok(()),
            false => refuse(format_args!("the layout of '{ty}' is not the one that LLVM gives it")),
        };
        if let Some(pointer) = ty.as_pointer() {
            return Ok(llvm::pointer(self.number(pointer.storage)));
        }
        if let Some(matrix) = ty.downcast::<MatrixType>() {
            return Ok(llvm::array(matrix.columns.into(), self.convert(matrix.column, layout)?));
        }
        if let Some(array) = ty.as_array() {
            let element = self.convert(array.element, layout)?;
            unless_unnatural(array.stride == 0 || u64::from(array.stride) == size_and_alignment(element).0)?;
            return Ok(llvm::array(array_length(array.length)?, element));
        }
        if let Some(structure) = ty.as_struct() {
            let (mut members, mut end) = (Vec::new(), 0);
            for member in &structure.members {
                if layout == Layout::KeptWithDecorations && !member.decorations.is_empty() {
                    return refuse(format_args!("a member of '{ty}' has decorations"));
                }
                let converted = self.convert(member.ty, layout)?;
                let (size, alignment) = size_and_alignment(converted);
                let is_in_place = member.offset.is_none_or(|offset| u64::from(offset) == aligned(end, alignment));
                unless_unnatural(is_in_place && self.matrix_steps(member).is_none())?;
                end = aligned(end, alignment).saturating_add(size);
                members.push(converted);
            }
            return Ok(llvm::structure(&members, !structure.has_offsets()));
        }
        let signless = ty.with_element(ty.element().as_integer().map_or(ty.element(), |(width, _)| Type::int(width)));
        if llvm::is_value_type(signless) { Ok(signless) } else { refuse(format_args!("LLVM has no type for '{ty}'")) }
    }

    /// The layout of the matrices that `member` holds, if it is not LLVM's.
    pub(super) fn matrix_steps(self, member: &Member) -> Option<MatrixSteps> {
        let column = matrix_in(member.ty)?.column;
        let decoration = |kind| member.decorations.iter().find(|own| own.kind == kind);
        let stride = decoration(Decoration::MatrixStride)?.value?.as_i64()? as u32 as u64;
        let element = size_and_alignment(column.element()).0;
        match decoration(Decoration::RowMajor) {
            Some(_) => Some(MatrixSteps { column: element, row: stride }),
            None => (stride != size_and_alignment(column).0).then_some(MatrixSteps { column: stride, row: element }),
        }
    }

    /// The bytes before member `index` of a struct.
    pub(super) fn offset(self, structure: &StructType, index: usize) -> Converted<u64> {
        let mut before = structure.members[..index].iter();
        match structure.members[index].offset {
            Some(offset) => Ok(offset.into()),
            None => before.try_fold(0, |sum: u64, member| Ok(sum.saturating_add(self.member_size(member)?))),
        }
    }

    fn member_size(self, member: &Member) -> Converted<u64> {
        match self.matrix_steps(member).zip(member.ty.downcast::<MatrixType>()) {
            Some((steps, it)) => Ok((steps.column * u64::from(it.columns)).max(steps.row * u64::from(it.rows()))),
            None => self.size_in_memory(member.ty),
        }
    }

    /// The bytes that a `ty` takes in memory, without those of a runtime array.
    pub(super) fn size_in_memory(self, ty: Type) -> Converted<u64> {
        match (self.memory_type(ty), ty.as_array(), ty.as_struct()) {
            (Ok(natural), ..) => Ok(size_and_alignment(natural).0),
            (_, Some(array), _) => Ok(self.stride(array)?.saturating_mul(array_length(array.length)?)),
            (_, _, Some(structure)) => structure.members.iter().try_fold(0, |end: u64, member| {
                Ok(end.max(self.member_size(member)?.saturating_add(member.offset.map_or(end, u64::from))))
            }),
            (Err(refusal), ..) => Err(refusal),
        }
    }

    pub(super) fn stride(self, array: &spirv::ArrayType) -> Converted<u64> {
        if array.stride == 0 { self.size_in_memory(array.element) } else { Ok(array.stride.into()) }
    }

    /// A type that gives a variable of type `ty` enough room.
    pub(super) fn storage_type(self, ty: Type) -> Converted<Type> {
        self.memory_type(ty).or_else(|_| Ok(llvm::array(self.size_in_memory(ty)?.div_ceil(8), Type::I64)))
    }
}

pub(super) fn array_length(length: Length) -> Converted<u64> {
    match length {
        Length::Fixed(count) => Ok(count.into()),
        Length::Runtime => Ok(0),
        Length::Spec(name) => refuse(format_args!("the length @{name} of an array is not known")),
    }
}
