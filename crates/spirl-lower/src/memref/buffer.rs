//! How the elements of a memref are stored. Buffers keep the source's packed layout whatever the target lacks.

use spirl_ir::prelude::*;
use spirl_pass::convert::{Converted, Refusal, refuse};
use spirl_spirv::types::pointer;
use spirl_spirv::{Capability, StorageClass, types};

use crate::lowering::{Lowering, Setting};

/// The storage behind a memref type.
#[derive(Clone, Copy)]
pub struct Buffer {
    /// The type of the memref's value.
    pub pointer: Type,
    /// What that points to.
    pub pointee: Type,
    pub class: StorageClass,
    /// What one load gives: an element, or a word that holds scalars.
    pub unit: Type,
    /// A pointer to a unit.
    pub unit_pointer: Type,
    /// The number of units, if it is known.
    pub length: Option<u32>,
    /// Whether the pointee holds an array, rather than being the first unit.
    pub is_array: bool,
    /// Whether a struct stands around that array.
    pub is_wrapped: bool,
    /// Whether an access must say that other invocations may see it.
    pub is_non_private: bool,
    /// The bits of each scalar, if several share a word.
    pub packed_bits: Option<u32>,
    /// The scalars from one element to the next.
    pub lanes: u32,
}

impl Lowering {
    /// The storage behind the memref type `ty`.
    #[inline]
    pub fn buffer_of(&mut self, ty: Type) -> Converted<Buffer> {
        if let Some(known) = self.buffers.get(&ty) {
            return known.clone();
        }
        let buffer = self.buffer(ty);
        self.buffers.entry(ty).or_insert(buffer).clone()
    }
}

/// The number of elements from the start of a memref's buffer to just past its last element.
pub fn extent(ty: Type) -> Converted<Option<i64>> {
    let Some(count) = ty.element_count() else { return Ok(None) };
    let strided = ty.as_memref().and_then(|memref| memref.strided());
    let strided = strided.ok_or_else(|| Refusal(Some(format!("the layout of {ty} is not strided").into())))?;
    if strided.offset == DYNAMIC || strided.strides.contains(&DYNAMIC) {
        return Ok((count == 0).then_some(0));
    }
    let spans = ty.dims().iter().zip(&strided.strides).map(|(&size, &stride)| (i128::from(size), i128::from(stride)));
    // MLIR takes the widest span, which is enough unless dimensions overlap.
    let widest = spans.clone().map(|(size, stride)| size * stride).max().unwrap_or(1);
    let last = spans.map(|(size, stride)| (size - 1) * stride.max(0)).sum::<i128>();
    Ok(Some(if count == 0 {
        0
    } else {
        (widest.max(last + 1) + i128::from(strided.offset)).try_into().unwrap_or(i64::MAX)
    }))
}

impl Setting {
    /// Whether a buffer of this class can hold scalars of the type `ty` as they are.
    fn stores(&self, ty: Type, class: StorageClass) -> bool {
        let capability = match (class, ty.storage_width()) {
            _ if ty.is_float() && ty != Type::F16 && !self.has_scalar(ty) => return false,
            (StorageClass::StorageBuffer | StorageClass::PhysicalStorageBuffer, 8) => {
                Capability::StorageBuffer8BitAccess
            }
            (StorageClass::StorageBuffer | StorageClass::PhysicalStorageBuffer, 16) => {
                Capability::StorageBuffer16BitAccess
            }
            (StorageClass::Uniform, 8) => Capability::UniformAndStorageBuffer8BitAccess,
            (StorageClass::Uniform, 16) => Capability::StorageUniform16,
            (StorageClass::PushConstant, 8) => Capability::StoragePushConstant8,
            (StorageClass::PushConstant, 16) => Capability::StoragePushConstant16,
            (StorageClass::Input | StorageClass::Output, 16) => Capability::StorageInputOutput16,
            _ => return self.has_scalar(ty),
        };
        crate::types::can_declare(self.target, capability)
    }

    /// The unit of storage for elements of type `element`, the bits of each scalar if they are packed, and the
    /// scalars from one element to the next.
    fn unit(&self, element: Type, class: StorageClass) -> Converted<(Type, Option<u32>, u32)> {
        let source = Dense::scalar_type(element);
        // A target may store a type that it cannot compute with.
        let shape = match element.as_complex() {
            Some(part) if self.stores(part, class) => Type::vector(&[2], part),
            _ if source == element && self.stores(source, class) => self.value_type(element).unwrap_or(element),
            _ => self.value_type(element)?,
        };
        let scalar = match source {
            _ if source == Type::I1 => Type::int(self.options.bool_bits),
            _ if source.is_index() => self.index_type(),
            _ if self.is_small_float(source) => Type::I8,
            _ if source.is_scalar() && !element.is_tensor() && !element.is_memref() => source,
            _ => return refuse(format_args!("a SPIR-V buffer cannot hold {element}")),
        };
        let (bits, lanes) = (scalar.storage_width(), (shape.element_count().unwrap_or(1) as u32).next_power_of_two());
        let needs_words = self.options.stored_as_words.contains(&source);
        let is_private = matches!(class, StorageClass::Function | StorageClass::Private) && self.options.is_complete;
        let is_odd_and_shared = class == StorageClass::Workgroup && self.options.is_complete && !bits.is_power_of_two();
        let unit = match [scalar, Type::int(bits)].into_iter().find(|&ty| self.stores(ty, class)) {
            // Nothing else sees these, so they need no packing.
            _ if is_private || is_odd_and_shared => shape.element(),
            _ if needs_words && bits >= 32 => Type::int(bits),
            Some(stored) if !needs_words => stored,
            _ if bits >= 32 || !bits.is_power_of_two() => {
                return refuse(format_args!("the target cannot store {element} in a buffer"));
            }
            _ if bits >= 8 && !self.options.emulates_narrow => {
                return refuse(format_args!("the target cannot store {element}, and emulation is off"));
            }
            _ => {
                return Ok((
                    scalar.as_integer().map_or(Type::I32, |(_, sign)| Type::new(TypeKind::Integer(32, sign))),
                    Some(bits),
                    lanes,
                ));
            }
        };
        Ok((shape.with_element(unit), None, lanes))
    }

    /// The storage behind the memref type `ty`.
    pub fn buffer(&self, ty: Type) -> Converted<Buffer> {
        let Some(memref) = ty.as_memref().filter(|memref| memref.shape.is_some()) else {
            return refuse("SPIR-V has no unranked memrefs");
        };
        let class = match memref.space.and_then(StorageClass::of) {
            // These are the global and the constant memory of other GPU targets.
            None if self.options.is_complete && matches!(memref.space.and_then(Attr::as_i64), Some(1 | 4)) => {
                crate::spaces::storage_class(None, self.is_kernel)
            }
            None if self.options.maps_spaces => crate::spaces::storage_class(memref.space, self.is_kernel),
            class => class,
        };
        let Some(class) = class else {
            return refuse(format_args!("the memory space of {ty} is not a SPIR-V storage class"));
        };
        if class == StorageClass::Image {
            return super::image::buffer(ty);
        }
        let (unit, packed_bits, lanes) = self.unit(memref.element, class)?;
        let units = |elements: i64| {
            packed_bits.map_or(Some(elements as u64), |bits| {
                Some((elements as u64).checked_mul((bits * lanes).into())?.div_ceil(32))
            })
        };
        let length = match extent(ty)?.map(|elements| units(elements).and_then(|units| u32::try_from(units).ok())) {
            Some(Some(0)) => return refuse("SPIR-V has no empty arrays"),
            Some(None) => return refuse(format_args!("{ty} has more elements than a SPIR-V array can")),
            length => length.flatten(),
        };
        let bytes = unit.element().storage_width() / 8 * if packed_bits.is_some() { 1 } else { lanes };
        let stride = if types::layout::needs_layout(class) { bytes } else { 0 };
        let array =
            length.map_or_else(|| types::runtime_array(unit, stride), |length| types::array(unit, length, stride));
        let is_wrapped = !self.target.has(Capability::Kernel);
        let pointee = match (is_wrapped, length) {
            (true, _) if types::layout::needs_layout(class) => types::structure_at(&[(array, 0)]),
            (true, _) => spirl_spirv::types::structure(&[array]),
            (false, Some(_)) => array,
            (false, None) => unit,
        };
        let (pointer, unit_pointer, is_array) =
            (pointer(pointee, class), pointer(unit, class), is_wrapped || length.is_some());
        let is_non_private = self.options.vulkan_memory
            && matches!(
                class,
                StorageClass::Workgroup | StorageClass::StorageBuffer | StorageClass::PhysicalStorageBuffer
            );
        Ok(Buffer {
            pointer,
            pointee,
            class,
            unit,
            unit_pointer,
            length,
            is_array,
            is_wrapped,
            is_non_private,
            packed_bits,
            lanes,
        })
    }
}
