//! Loads and stores. Where several scalars share a word, a store is atomic and leaves its neighbours alone.

use spirl_ir::prelude::*;
use spirl_pass::convert::{Converted, refuse};
use spirl_spirv::{self as spirv, MemoryAccess, StorageClass};

use super::{Buffer, linear_index};
use crate::Cv;
use crate::expr::{Expr, constant, emit};
use crate::narrow::low_mask;

/// An element of a memref.
#[derive(Clone, Copy)]
pub struct Place {
    pub buffer: Buffer,
    base: Value,
    /// The constant that picks the array out of its struct.
    zero: Value,
    /// Its position in elements.
    pub index: Value,
}

impl Place {
    /// The element that `op` names with the memref that is its operand `first` and the indices after it.
    #[inline]
    pub fn of(cv: &mut Cv, op: OpRef, first: usize) -> Converted<Self> {
        let (memref, operands) = (op.operand(first), cv.get_all(op, &op.operands()[first..])?);
        Self::new(cv, op, memref, operands[0], &operands[1..])
    }

    #[inline]
    fn new(cv: &mut Cv, op: OpRef, memref: Value, base: Value, indices: &[Value]) -> Converted<Self> {
        let buffer = cv.state.buffer_of(op.ty(memref))?;
        let zero = if buffer.is_wrapped { constant(cv, cv.state.zero_index) } else { base };
        Ok(Self { buffer, base, zero, index: linear_index(cv, op, memref, indices)? })
    }

    /// The element `distance` further on.
    pub fn advanced(self, cv: &mut Cv, distance: i64) -> Self {
        Self { index: emit(cv, |e| (e.of(self.index) + distance).folded().value), ..self }
    }

    /// A pointer to the unit at position `index`.
    #[inline]
    pub fn unit(&self, cv: &mut Cv, index: Value) -> Value {
        let (def, operands): (_, &[Value]) = match (self.buffer.is_wrapped, self.buffer.is_array) {
            (true, _) => (&spirv::ACCESS_CHAIN, &[self.base, self.zero, index]),
            (false, true) => (&spirv::ACCESS_CHAIN, &[self.base, index]),
            (false, false) => (&spirv::PTR_ACCESS_CHAIN, &[self.base, index]),
        };
        cv.value(def, operands, self.buffer.unit_pointer)
    }

    /// A pointer to the word that holds the packed scalar at `position`.
    pub fn word<'e>(&self, position: Expr<'e>, bits: u32) -> Expr<'e> {
        let index = position.binary(&spirv::S_DIV, i64::from(32 / bits)).folded();
        position.e.of(position.e.with(|cv| self.unit(cv, index.value)))
    }

    /// The position of each scalar of a packed element of the converted type `ty`.
    fn scalars<'e>(&self, index: Expr<'e>, ty: Type) -> Few<Expr<'e>> {
        let Some(count) = ty.element_count() else { return [index].into_iter().collect() };
        let first = (index * i64::from(self.buffer.lanes)).folded();
        (0..count).map(|lane| (first + lane).folded()).collect()
    }
}

/// The bit at which the packed scalar at `position` starts in its word.
pub(super) fn bit_offset(position: Expr, bits: u32) -> Expr {
    let (per_word, bits) = (position.like(i64::from(32 / bits)), position.like(i64::from(bits)));
    ((position % per_word).folded() * bits).folded()
}

/// The memory operands of an access by `op` to a unit of `buffer`.
#[inline]
pub fn memory_attrs(op: OpRef, buffer: &Buffer) -> Few<(&'static str, Attr)> {
    let natural = || {
        (buffer.class == StorageClass::PhysicalStorageBuffer)
            .then(|| i64::from(buffer.unit.element().storage_width() / 8))
    };
    // What is promised of a scalar says less of the word around it.
    let alignment = op
        .int_attr("alignment")
        .map(|bytes| if buffer.packed_bits.is_some() { bytes.max(4) } else { bytes })
        .or_else(natural);
    let is_nontemporal = op.attr("nontemporal").and_then(Attr::as_bool) == Some(true);
    let flags = alignment.map_or(0, |_| MemoryAccess::Aligned.0)
        | if is_nontemporal { MemoryAccess::Nontemporal.0 } else { 0 }
        | if buffer.is_non_private { MemoryAccess::NonPrivatePointer.0 } else { 0 };
    let access = (flags != 0).then(|| ("memory_access", MemoryAccess(flags).attr()));
    access.into_iter().chain(alignment.map(|bytes| ("alignment", Attr::i32(bytes as i32)))).collect()
}

/// The value, with elements of type `element`, of what was stored for scalars of the source type `source`.
pub(super) fn from_storage(stored: Expr, source: Type, element: Type) -> Expr {
    match source.as_float().filter(|_| element.is_float()) {
        _ if source == Type::I1 => {
            let is_computable = stored.e.with(|cv| cv.state.has_scalar(stored.ty.element()));
            if is_computable { stored } else { stored.resized(Type::I32, false) }.ne(0)
        }
        Some(_) if stored.ty.element().is_float() => stored.convert(&spirv::F_CONVERT, element),
        Some(kind) if kind.width() < 32 => {
            stored.resized(Type::I32, false).unpacked(kind).convert(&spirv::F_CONVERT, element)
        }
        Some(_) => stored.bitcast(element),
        None if stored.width() > element.storage_width() => stored.resized(element, false),
        None => stored.resized(element, true),
    }
}

/// What to store, with elements of type `unit`, for `value`, whose scalars have the source type `source`.
pub(super) fn to_storage(value: Expr, source: Type, unit: Type) -> Expr {
    match source.as_float().filter(|_| value.ty.element().is_float()) {
        _ if value.is_bool() => {
            let has_unit = value.e.with(|cv| cv.state.has_scalar(unit));
            value.bool_to(if has_unit { unit } else { Type::I32 }, false).folded().resized(unit, false)
        }
        Some(_) if unit.is_float() => value.convert(&spirv::F_CONVERT, unit),
        Some(kind) if kind.width() < 32 => {
            value.convert(&spirv::F_CONVERT, Type::F32).packed(kind).resized(unit, false)
        }
        Some(_) => value.bitcast(unit),
        None => value.resized(unit, false),
    }
}

/// The scalar of `bits` bits at `offset` in `word`, extended with its sign.
pub(super) fn field<'e>(word: Expr<'e>, offset: Expr<'e>, bits: u32) -> Expr<'e> {
    let masked = (word.shr_signed(offset).folded() & low_mask(bits)).folded();
    let spare = word.like(i64::from(32 - bits));
    (masked << spare).shr_signed(spare)
}

pub(super) fn lower_load(cv: &mut Cv, op: OpRef) -> Converted {
    if cv.state.buffer_of(op.operand_type(0))?.class == StorageClass::Image {
        return super::image::lower_load(cv, op);
    }
    let (place, ty) = (Place::of(cv, op, 0)?, cv.result_type(op)?);
    let loaded = place.load(cv, Dense::scalar_type(op.result_type()), ty, &memory_attrs(op, &place.buffer));
    cv.replace(op, &[loaded])
}

/// `value` in the low `bits` bits of a word, with zeros above.
pub(super) fn to_field<'e>(value: Expr<'e>, source: Type, mask: Expr<'e>) -> Expr<'e> {
    let word = to_storage(value, source, mask.ty);
    if value.ty == mask.ty { (word & mask).folded() } else { word }
}

pub(super) fn lower_store(cv: &mut Cv, op: OpRef) -> Converted {
    let value = cv.operand(op, 0)?;
    let (place, source) = (Place::of(cv, op, 1)?, Dense::scalar_type(op.operand_type(0)));
    if place.buffer.class == StorageClass::Image {
        return refuse("images can only be read");
    }
    place.store(cv, value, source, &memory_attrs(op, &place.buffer));
    Ok(())
}

impl Place {
    /// Loads it as the converted type `ty`. Its scalars have the source type `source`.
    #[inline]
    pub fn load(&self, cv: &mut Cv, source: Type, ty: Type, attrs: &[(&str, Attr)]) -> Value {
        let load = |cv: &mut Cv, pointer| cv.value_with(&spirv::LOAD, &[pointer], self.buffer.unit, attrs);
        let Some(bits) = self.buffer.packed_bits else {
            let pointer = self.unit(cv, self.index);
            let loaded = load(cv, pointer);
            return if self.buffer.unit == ty {
                loaded
            } else {
                emit(cv, |e| from_storage(e.of(loaded), source, ty.element()).value)
            };
        };
        emit(cv, |e| {
            let scalars = self.scalars(e.of(self.index), ty).into_iter().map(|position| {
                let pointer = self.word(position, bits).value;
                let scalar = field(e.of(e.with(|cv| load(cv, pointer))), bit_offset(position, bits), bits);
                if source == Type::I1 { scalar.eq(1) } else { from_storage(scalar, source, ty.element()) }
            });
            let scalars: Few<_> = scalars.collect();
            if ty.is_vector() { e.op(&spirv::COMPOSITE_CONSTRUCT, &scalars, ty) } else { scalars[0] }.value
        })
    }

    /// Stores the converted `value`, whose scalars have the source type `source`.
    #[inline]
    pub fn store(&self, cv: &mut Cv, value: Value, source: Type, attrs: &[(&str, Attr)]) {
        let Some(bits) = self.buffer.packed_bits else {
            let (pointer, unit) = (self.unit(cv, self.index), self.buffer.unit);
            let value = if cv.ty(value) == unit {
                value
            } else {
                emit(cv, |e| to_storage(e.of(value), source, unit.element()).value)
            };
            cv.op_with(&spirv::STORE, &[pointer, value], &[], attrs);
            return;
        };
        emit(cv, |e| {
            let value = e.of(value);
            for (lane, position) in self.scalars(e.of(self.index), value.ty).into_iter().enumerate() {
                let offset = bit_offset(position, bits);
                let mask = e.number(self.buffer.unit, low_mask(bits));
                let others = (!(mask << offset).folded()).folded();
                let scalar = if value.ty.is_vector() { value.extract(lane, value.ty.element()) } else { value };
                let moved = (to_field(scalar, source, mask) << offset).folded();
                let word = self.word(position, bits);
                if super::atomic::is_shared(self.buffer.class) {
                    super::atomic::update(&spirv::ATOMIC_AND, word, others, self.buffer.class);
                    super::atomic::update(&spirv::ATOMIC_OR, word, moved, self.buffer.class);
                } else {
                    let merged = (e.op(&spirv::LOAD, &[word], mask.ty) & others) | moved;
                    e.with(|cv| cv.op(&spirv::STORE, &[word.value, merged.value], &[]));
                }
            }
        });
    }
}
