//! The LLVM types of SPIR-V's, and which explicit layouts LLVM would choose itself.

use spirl_ir::prelude::*;
use spirl_pass::convert::{Converted, refuse};
use spirl_spirv::{self as spirv, Decoration, Length, MatrixType, Member, SpirvType, StorageClass};

use super::AddressSpaces;
use crate::dialect::{self as llvm, LlvmType};

/// The distance between neighbours in an array of the LLVM type `ty`, and its alignment, on a 64-bit target.
pub(super) fn size_and_alignment(ty: Type) -> (u64, u64) {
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
            let bits = u64::from(ty.element().storage_width()) * ty.element_count().unwrap_or(1) as u64;
            (bits.div_ceil(8).next_power_of_two(), bits.div_ceil(8).next_power_of_two())
        }
    }
}

fn aligned(offset: u64, alignment: u64) -> u64 {
    offset.checked_next_multiple_of(alignment).unwrap_or(u64::MAX)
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

    /// The type of a value of type `ty`. As in MLIR, a struct with decorated members has none.
    pub(super) fn value_type(self, ty: Type) -> Converted<Type> {
        self.convert(ty, false)
    }

    /// The type that lies in memory as `ty` does, if there is one.
    pub(super) fn memory_type(self, ty: Type) -> Converted<Type> {
        self.convert(ty, true)
    }

    fn convert(self, ty: Type, allows_decorations: bool) -> Converted<Type> {
        let unnatural = || refuse(format_args!("the layout of '{ty}' is not the one that LLVM gives it"));
        if let Some(pointer) = ty.as_pointer() {
            return Ok(llvm::pointer(self.number(pointer.storage)));
        }
        if let Some(matrix) = ty.downcast::<MatrixType>() {
            return Ok(llvm::array(matrix.columns.into(), self.convert(matrix.column, false)?));
        }
        if let Some(array) = ty.as_array() {
            let element = self.convert(array.element, allows_decorations)?;
            let is_natural = array.stride == 0 || u64::from(array.stride) == size_and_alignment(element).0;
            return if is_natural { Ok(llvm::array(count(array.length)?, element)) } else { unnatural() };
        }
        if let Some(structure) = ty.as_struct() {
            let (mut members, mut end) = (Vec::new(), 0);
            for member in &structure.members {
                if !allows_decorations && !member.decorations.is_empty() {
                    return refuse(format_args!("a member of '{ty}' has decorations"));
                }
                self.check_matrix_layout(member)?;
                let converted = self.convert(member.ty, allows_decorations)?;
                let (size, alignment) = size_and_alignment(converted);
                if member.offset.is_some_and(|offset| u64::from(offset) != aligned(end, alignment)) {
                    return unnatural();
                }
                end = aligned(end, alignment).saturating_add(size);
                members.push(converted);
            }
            return Ok(llvm::structure(&members, !structure.has_offsets()));
        }
        let signless = ty.with_element(ty.element().as_integer().map_or(ty.element(), |(width, _)| Type::int(width)));
        if llvm::is_value_type(signless) { Ok(signless) } else { refuse(format_args!("LLVM has no type for '{ty}'")) }
    }

    /// A matrix's layout is on the member that holds it, where a pointer to the matrix cannot see it.
    pub(super) fn check_matrix_layout(self, member: &Member) -> Converted {
        let Some(matrix) = matrix_in(member.ty) else { return Ok(()) };
        let natural = size_and_alignment(self.convert(matrix.column, false)?).0 as i64;
        let is_unnatural = |own: &spirv::Decorated| {
            own.kind == Decoration::RowMajor
                || own.kind == Decoration::MatrixStride && own.value.and_then(Attr::as_i64) != Some(natural)
        };
        if member.decorations.iter().any(is_unnatural) {
            refuse("a matrix is row-major or has gaps between its columns")
        } else {
            Ok(())
        }
    }

    /// The bytes that a `ty` takes in memory, without those of a runtime array.
    pub(super) fn size_in_memory(self, ty: Type) -> Converted<u64> {
        match (self.memory_type(ty), ty.as_array(), ty.as_struct()) {
            (Ok(natural), ..) => Ok(size_and_alignment(natural).0),
            (_, Some(array), _) => Ok(self.stride(array)?.saturating_mul(count(array.length)?)),
            (_, _, Some(structure)) if structure.has_offsets() => {
                structure.members.iter().try_fold(0, |size: u64, member| {
                    Ok(size.max(self.size_in_memory(member.ty)?.saturating_add(member.offset.unwrap_or(0).into())))
                })
            }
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

fn count(length: Length) -> Converted<u64> {
    match length {
        Length::Fixed(count) => Ok(count.into()),
        Length::Runtime => Ok(0),
        Length::Spec(name) => refuse(format_args!("the length @{name} of an array is not known")),
    }
}
