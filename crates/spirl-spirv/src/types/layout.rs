//! Sizes, alignments and offsets by Vulkan's base alignment rules (std430).

use spirl_ir::{Attr, Type};

use super::{ArrayType, Decorated, Length, MatrixType, Member, SpirvType, StructType, is_scalar, is_vector_of};
use crate::{Decoration, StorageClass};

/// A type with every offset and stride in it given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// The type.
    pub ty: Type,
    /// Its size in bytes, without any runtime array at its end.
    pub size: u32,
    /// What its offset must be a multiple of.
    pub alignment: u32,
}

impl Layout {
    /// The bytes from one element to the next in an array of this type.
    pub fn stride(self) -> Option<u32> {
        self.size.checked_next_multiple_of(self.alignment)
    }
}

/// Whether what is stored in `storage` must have explicit offsets and strides.
pub fn needs_layout(storage: StorageClass) -> bool {
    use StorageClass as Class;
    matches!(storage, Class::Uniform | Class::StorageBuffer | Class::PushConstant | Class::PhysicalStorageBuffer)
}

/// The layout of `ty`. Offsets and strides that it already has are kept. `None` if it cannot have one.
pub fn lay_out(ty: Type) -> Option<Layout> {
    if is_scalar(ty) {
        let size = ty.width()?.div_ceil(8);
        return Some(Layout { ty, size, alignment: size });
    }
    if is_vector_of(ty, is_scalar) {
        let (each, count) = (lay_out(ty.element())?.size, ty.member_count()?);
        return Some(Layout { ty, size: each * count, alignment: each * count.next_power_of_two() });
    }
    if let Some(matrix) = ty.downcast::<MatrixType>() {
        let column = lay_out(matrix.column)?;
        return Some(Layout { ty, size: column.stride()? * matrix.columns, ..column });
    }
    if let Some(array) = ty.as_array() {
        let element = lay_out(array.element)?;
        let stride = if array.stride > 0 { array.stride } else { element.stride()? };
        let size = match array.length {
            Length::Fixed(count) => stride.checked_mul(count)?,
            Length::Runtime => 0,
            Length::Spec(_) => return None,
        };
        let ty = Type::dialect(ArrayType { element: element.ty, stride, ..array.clone() });
        return Some(Layout { ty, size, ..element });
    }
    if ty.as_pointer().is_some_and(|pointer| pointer.storage == StorageClass::PhysicalStorageBuffer) {
        return Some(Layout { ty, size: 8, alignment: 8 });
    }
    lay_out_struct(ty.as_struct()?)
}

fn lay_out_struct(structure: &StructType) -> Option<Layout> {
    let (mut end, mut alignment, mut members) = (0u32, 1, Vec::new());
    for member in &structure.members {
        let layout = lay_out(member.ty)?;
        let offset = member.offset.or(end.checked_next_multiple_of(layout.alignment))?;
        (end, alignment) = (end.max(offset.checked_add(layout.size)?), alignment.max(layout.alignment));
        let mut decorations = member.decorations.clone();
        let has = |kind| member.decorations.iter().any(|decoration| decoration.kind == kind);
        if let Some(matrix) =
            member.ty.without_arrays().downcast::<MatrixType>().filter(|_| !has(Decoration::MatrixStride))
        {
            // The size above is that of columns one after another.
            if has(Decoration::RowMajor) {
                return None;
            }
            let stride = Some(Attr::i64(lay_out(matrix.column)?.stride()?.into()));
            decorations.push(Decorated { kind: Decoration::MatrixStride, value: stride });
            decorations.extend((!has(Decoration::ColMajor)).then(|| Decorated::from(Decoration::ColMajor)));
        }
        members.push(Member { ty: layout.ty, offset: Some(offset), decorations });
    }
    // One name cannot stand for the struct both with and without its layout.
    if structure.name.is_some() && *members != *structure.members {
        return None;
    }
    let ty = StructType::new(structure.name, members, structure.decorations.iter().copied()).intern();
    Some(Layout { ty, size: end.checked_next_multiple_of(alignment)?, alignment })
}
