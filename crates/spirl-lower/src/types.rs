//! The types that values get.

use spirl_ir::prelude::*;
use spirl_pass::convert::{Converted, refuse};
use spirl_spirv::TargetEnv;
use spirl_spirv::{Capability, Extension, types};

use crate::lowering::Setting;

/// The extensions of which one brings `capability` to a version that lacks it.
pub fn enabling_extensions(capability: Capability) -> &'static [Extension] {
    capability.row().map_or(&[], |row| &row.extensions)
}

/// Whether the target offers `capability`, and a version or an extension that has it.
pub fn can_declare(target: &TargetEnv, capability: Capability) -> bool {
    let is_core = || capability.row().and_then(|row| row.version).is_some_and(|version| version <= target.version());
    target.has(capability)
        && (is_core() || enabling_extensions(capability).iter().any(|&extension| target.has_extension(extension)))
}

/// The cause to give for a missing capability.
pub fn lacks<T>(what: impl std::fmt::Display, capability: Capability) -> Converted<T> {
    refuse(format_args!("{what} needs the {capability} capability, which the target lacks"))
}

/// The capability that a scalar type of SPIR-V needs, if it is one and needs any.
fn needed_by(ty: Type) -> Option<Option<Capability>> {
    Some(match (ty.as_float(), ty.width()?) {
        (None, 1 | 32) | (Some(FloatKind::F32), _) => None,
        (None, 8) => Some(Capability::Int8),
        (None, 16) => Some(Capability::Int16),
        (None, 64) => Some(Capability::Int64),
        (Some(FloatKind::F16), _) => Some(Capability::Float16),
        (Some(FloatKind::BF16), _) => Some(Capability::BFloat16TypeKHR),
        (Some(FloatKind::F64), _) => Some(Capability::Float64),
        _ => return None,
    })
}

impl Setting {
    /// Whether the target has the scalar type `ty`.
    pub fn has_scalar(&self, ty: Type) -> bool {
        needed_by(ty).is_some_and(|needed| needed.is_none_or(|capability| self.target.has(capability)))
    }

    /// Whether `ty` is a number or a vector of numbers that the target computes with as they are.
    #[inline]
    pub fn is_native(&self, ty: Type) -> bool {
        let element = if ty.is_vector() { ty.element() } else { ty };
        element == Type::F32
            || element == Type::I32
            || element.is_index()
            || element != Type::I1 && element != Type::BF16 && self.has_scalar(element)
    }

    /// The size of a subgroup that the target states.
    pub fn subgroup_size(&self) -> i64 {
        self.target.limit("subgroup_size").unwrap_or_default()
    }

    /// The type of `index`.
    pub fn index_type(&self) -> Type {
        Type::int(self.options.index_bits)
    }

    /// The type that a value of type `ty` gets.
    pub fn value_type(&self, ty: Type) -> Converted<Type> {
        match ty.kind() {
            TypeKind::Index => Ok(self.index_type()),
            TypeKind::Integer(..) | TypeKind::Float(_) => self.scalar_type(ty),
            TypeKind::Vector(_) => self.vector_type(ty),
            TypeKind::Complex(part) if self.has_scalar(*part) => Ok(Type::vector(&[2], *part)),
            TypeKind::Complex(part) => refuse(format_args!("{ty} needs {part}, which the target lacks")),
            TypeKind::Tensor(_) => match ty.element_count().and_then(|count| u32::try_from(count).ok()) {
                Some(count @ 1..)
                    if needed_by(ty.element()).is_some() && ty.element() != Type::I1
                        || ty.element().is_index()
                        || self.is_small_float(ty.element())
                        || self.options.is_complete && ty.element().is_scalar() =>
                {
                    Ok(types::array(self.value_type(ty.element())?, count, 0))
                }
                _ => refuse(format_args!("SPIR-V has no array like {ty}")),
            },
            TypeKind::MemRef(_) => self.buffer(ty).map(|buffer| buffer.pointer),
            _ if types::is_own(ty) => Ok(ty),
            _ => match ty.downcast() {
                Some(matrix) => self.matrix_type(matrix),
                None => refuse(format_args!("SPIR-V has no type like {ty}")),
            },
        }
    }

    /// Whether `ty` is an 8-bit float that is carried as its bits.
    pub fn is_small_float(&self, ty: Type) -> bool {
        // `compile` computes with them instead, but for the one that is only an exponent.
        let is_computed = self.options.is_complete && ty.as_float() != Some(FloatKind::F8E8M0FNU);
        self.options.emulates_small_floats && ty.is_float() && ty.width() == Some(8) && !is_computed
    }

    fn scalar_type(&self, ty: Type) -> Converted<Type> {
        let width = ty.storage_width();
        let holder =
            |bits| ty.as_integer().map_or(Type::F32, |(_, signedness)| Type::new(TypeKind::Integer(bits, signedness)));
        match needed_by(ty) {
            _ if self.has_scalar(ty) => Ok(ty),
            Some(Some(_)) if width < 32 && self.options.emulates_narrow => Ok(holder(32)),
            Some(Some(capability)) => lacks(ty, capability),
            _ if self.is_small_float(ty) => {
                Ok(Type::I8).and_then(|bits| if self.options.is_complete { self.scalar_type(bits) } else { Ok(bits) })
            }
            _ if ty.is_integer() && matches!(width, 2 | 4) => Ok(holder(32)),
            _ if ty.is_float() && self.options.is_complete && width <= 8 => Ok(Type::F32),
            _ if ty.is_integer() && self.options.is_complete && (1..64).contains(&width) => {
                self.scalar_type(holder(width.next_multiple_of(32)))
            }
            _ => refuse(format_args!("SPIR-V has no type like {ty}")),
        }
    }

    fn vector_type(&self, ty: Type) -> Converted<Type> {
        let element = self.value_type(ty.element())?;
        match ty.dims() {
            _ if ty.is_scalable() => refuse("SPIR-V has no scalable vectors"),
            [] | [1] => Ok(element),
            [2..=4] => Ok(ty.with_element(element)),
            [8 | 16] if self.target.has(Capability::Vector16) => Ok(ty.with_element(element)),
            [8 | 16] => lacks(ty, Capability::Vector16),
            _ => refuse(format_args!("SPIR-V has no vector like {ty}")),
        }
    }
}
