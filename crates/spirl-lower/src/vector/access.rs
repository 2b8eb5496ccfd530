//! `vector.load` and `vector.store`. A shader's pointer cannot change its type, so there each element has an access.

use spirl_dialects::vector::shape;
use spirl_ir::prelude::*;
use spirl_pass::convert::{Converted, refuse};
use spirl_spirv::types::pointer;
use spirl_spirv::{self as spirv, Extension, MemoryAccess, StorageClass, Version};

use super::{construct, lane};
use crate::Cv;
use crate::memref::{Place, memory_attrs};

type Attrs = Few<(&'static str, Attr)>;

/// Where `op` starts, whose memref is its operand `first`, and how many elements of that its converted type covers.
fn extent(cv: &mut Cv, op: OpRef, first: usize, ty: Type) -> Converted<(Place, i64)> {
    let place = Place::of(cv, op, first)?;
    if place.buffer.class == StorageClass::Image {
        return refuse("an image is read one texel at a time");
    }
    let (target, extension) = (cv.state.target, Extension::SPV_KHR_storage_buffer_storage_class);
    if place.buffer.class == StorageClass::StorageBuffer
        && target.version() < Version(3)
        && !target.has_extension(extension)
    {
        return refuse(format_args!("a storage buffer needs SPIR-V 1.3 or {extension}, which the target lacks"));
    }
    Ok((place, if op.operand_type(first).element().is_vector() { 1 } else { shape::count(ty) as i64 }))
}

/// A pointer to the whole vector of type `ty` and the memory operands for it, if pointers here are addresses.
fn whole(cv: &mut Cv, op: OpRef, place: &Place, ty: Type) -> Option<(Value, Attrs)> {
    let buffer = &place.buffer;
    require!(cv.state.is_kernel || buffer.class == StorageClass::PhysicalStorageBuffer);
    require!(ty.is_vector() && buffer.packed_bits.is_none() && buffer.unit == ty.element());
    let mut attrs = memory_attrs(op, buffer);
    if attrs.iter().all(|(name, _)| *name != "alignment") {
        // Unless it is told, OpenCL takes a vector to be aligned to its size.
        let bytes = Attr::i32(buffer.unit.storage_width() as i32 / 8);
        let flags = MemoryAccess::Aligned.0 | if attrs.is_empty() { 0 } else { MemoryAccess::Nontemporal.0 };
        attrs = Few::from(&[("memory_access", MemoryAccess(flags).attr()), ("alignment", bytes)]);
    }
    let first = place.unit(cv, place.index);
    Some((cv.value(&spirv::BITCAST, &[first], pointer(ty, buffer.class)), attrs))
}

/// The place `distance` elements after `place`, and the memory operands that `op` promises there.
fn further(cv: &mut Cv, op: OpRef, place: &Place, distance: i64) -> (Place, Attrs) {
    let mut attrs = memory_attrs(op, &place.buffer);
    if distance == 0 {
        return (*place, attrs);
    }
    let natural = Attr::i32(place.buffer.unit.storage_width() as i32 / 8);
    attrs.iter_mut().filter(|(name, _)| *name == "alignment").for_each(|(_, bytes)| *bytes = natural);
    (place.advanced(cv, distance), attrs)
}

pub(super) fn lower_load(cv: &mut Cv, op: OpRef) -> Converted {
    let (ty, source) = (cv.result_type(op)?, op.result_type().element());
    let (place, count) = extent(cv, op, 0, ty)?;
    if let Some((pointer, attrs)) = whole(cv, op, &place, ty) {
        let loaded = cv.value_with(&spirv::LOAD, &[pointer], ty, &attrs);
        return cv.replace(op, &[loaded]);
    }
    let load = |distance| {
        let (place, attrs) = further(cv, op, &place, distance);
        place.load(cv, source, if count == 1 { ty } else { ty.element() }, &attrs)
    };
    let parts: Few<_> = (0..count).map(load).collect();
    if count == 1 { cv.replace(op, &parts) } else { construct(cv, op, &parts) }
}

pub(super) fn lower_store(cv: &mut Cv, op: OpRef) -> Converted {
    let (value, source) = (cv.operand(op, 0)?, op.operand_type(0).element());
    let ty = cv.ty(value);
    let (place, count) = extent(cv, op, 1, ty)?;
    if let Some((pointer, attrs)) = whole(cv, op, &place, ty) {
        cv.op_with(&spirv::STORE, &[pointer, value], &[], &attrs);
        return Ok(());
    }
    for distance in 0..count {
        let part = if count == 1 { value } else { lane(cv, value, distance) };
        let (place, attrs) = further(cv, op, &place, distance);
        place.store(cv, part, source, &attrs);
    }
    Ok(())
}
