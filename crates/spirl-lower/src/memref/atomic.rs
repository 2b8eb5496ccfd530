//! Atomic updates: one instruction where SPIR-V has it, and otherwise a loop of compare-and-exchange.

use spirl_dialects::arith::AtomicKind;
use spirl_ir::prelude::*;
use spirl_pass::convert::{Converted, Refusal, refuse};
use spirl_spirv::TargetEnv;
use spirl_spirv::{self as spirv, Capability, MemorySemantics, Scope, StorageClass};

use super::access::{Place, bit_offset, field, from_storage, to_field, to_storage};
use crate::Cv;
use crate::expr::{Expr, emit};
use crate::narrow::low_mask;

/// Whether other invocations can reach memory of this class.
pub fn is_shared(class: StorageClass) -> bool {
    !matches!(class, StorageClass::Function | StorageClass::Private)
}

/// The scope and the semantics of an atomic op on memory of this class. Vulkan wants the class among the semantics.
fn ordering(cv: &Cv, class: StorageClass) -> (Attr, Attr) {
    let (scope, memory) = match class {
        StorageClass::Workgroup => (Scope::Workgroup, MemorySemantics::WorkgroupMemory),
        // Under the Vulkan memory model, the scope of the device is an optional feature.
        _ if cv.state.options.vulkan_memory => (Scope::QueueFamily, MemorySemantics::UniformMemory),
        _ => (Scope::Device, MemorySemantics::UniformMemory),
    };
    (scope.attr(), cv.state.ordering(if cv.state.is_shader { memory.0 } else { 0 }))
}

/// The atomic op `def` on `pointer`, which gives the old value.
pub(super) fn update<'e>(def: &'static OpDef, pointer: Expr<'e>, value: Expr<'e>, class: StorageClass) -> Expr<'e> {
    let (scope, semantics) = pointer.e.with(|cv| ordering(cv, class));
    pointer.e.op_with(def, &[pointer, value], value.ty, &[("memory_scope", scope), ("semantics", semantics)])
}

/// The instruction for an update of this kind on whole units of type `ty`.
fn instruction(kind: AtomicKind, ty: Type, target: &TargetEnv) -> Option<&'static OpDef> {
    Some(match kind {
        _ if ty.storage_width() < 32 => return None,
        AtomicKind::AddI => &spirv::ATOMIC_I_ADD,
        AtomicKind::AndI => &spirv::ATOMIC_AND,
        AtomicKind::OrI => &spirv::ATOMIC_OR,
        AtomicKind::XorI => &spirv::ATOMIC_XOR,
        AtomicKind::MaxS => &spirv::ATOMIC_S_MAX,
        AtomicKind::MaxU => &spirv::ATOMIC_U_MAX,
        AtomicKind::MinS => &spirv::ATOMIC_S_MIN,
        AtomicKind::MinU => &spirv::ATOMIC_U_MIN,
        AtomicKind::Assign if !ty.is_float() => &spirv::ATOMIC_EXCHANGE,
        AtomicKind::AddF if ty == Type::F32 && crate::types::can_declare(target, Capability::AtomicFloat32AddEXT) => {
            &spirv::EXT_ATOMIC_F_ADD
        }
        _ => return None,
    })
}

/// Whether the `memref.atomic_rmw` op `op` is one instruction on this target.
pub fn is_native_atomic(op: OpRef, target: &TargetEnv) -> bool {
    op.attr("kind").and_then(AtomicKind::of).and_then(|kind| instruction(kind, op.result_type(), target)).is_some()
}

pub(super) fn lower_atomic(cv: &mut Cv, op: OpRef) -> Converted {
    let (value, ty) = (cv.operand(op, 0)?, cv.result_type(op)?);
    let (place, kind) = (Place::of(cv, op, 1)?, op.attr("kind").and_then(AtomicKind::of).ok_or(Refusal(None))?);
    let (class, source) = (place.buffer.class, op.result_type());
    let result = match (place.buffer.packed_bits, instruction(kind, place.buffer.unit, cv.state.target)) {
        _ if !is_shared(class) => return refuse("an atomic op needs memory that invocations share"),
        (None, Some(def)) if place.buffer.unit == ty => {
            let pointer = place.unit(cv, place.index);
            emit(cv, |e| update(def, e.of(pointer), e.of(value), class).value)
        }
        // These leave the neighbours alone if given the right bits for them.
        (Some(bits), Some(def)) if matches!(kind, AtomicKind::AndI | AtomicKind::OrI | AtomicKind::XorI) => {
            emit(cv, |e| {
                let (position, mask) = (e.of(place.index), e.number(place.buffer.unit, low_mask(bits)));
                let offset = bit_offset(position, bits);
                let moved = to_field(e.of(value), source, mask) << offset;
                let operand = if kind == AtomicKind::AndI { moved | !(mask << offset) } else { moved };
                from_storage(field(update(def, place.word(position, bits), operand, class), offset, bits), source, ty)
                    .value
            })
        }
        _ => return refuse(format_args!("the target has no atomic {} on {source}", kind.name())),
    };
    cv.replace(op, &[result])
}

pub(super) fn lower_generic_atomic(cv: &mut Cv, op: OpRef) -> Converted {
    let (place, source, ty) = (Place::of(cv, op, 0)?, op.result_type(), cv.result_type(op)?);
    let (unit, class, body) = (place.buffer.unit, place.buffer.class, op.region(0));
    if !is_shared(class) {
        let old = place.load(cv, source, ty, &[]);
        cv.map(body.arguments()[0], old);
        let updated = *crate::scf::inline_ops(cv, body)?.first().ok_or(Refusal(None))?;
        place.store(cv, updated, source, &[]);
        return cv.replace(op, &[old]);
    }
    if !unit.is_integer() || unit.storage_width() < 32 {
        return refuse(format_args!("the target has no compare-and-exchange on {source} in this memory"));
    }
    let (word, packing) = match place.buffer.packed_bits {
        None => (place.unit(cv, place.index), None),
        Some(bits) => emit(cv, |e| {
            (place.word(e.of(place.index), bits).value, Some((bit_offset(e.of(place.index), bits).value, bits)))
        }),
    };
    let (result, guess) = (crate::scf::variable(cv, ty), cv.value(&spirv::LOAD, &[word], unit));
    let (construct, region, header, merge) = crate::scf::begin_loop(cv, &[guess]);
    let expected = cv.arguments(header)[0];
    let current = emit(cv, |e| {
        from_storage(
            packing.map_or(e.of(expected), |(offset, bits)| field(e.of(expected), e.of(offset), bits)),
            source,
            ty,
        )
        .value
    });
    cv.op(&spirv::STORE, &[result, current], &[]);
    cv.map(body.arguments()[0], current);
    let updated = *crate::scf::inline_ops(cv, body)?.first().ok_or(Refusal(None))?;
    let (scope, semantics) = ordering(cv, class);
    let (seen, has_lost) = emit(cv, |e| {
        let (expected, updated) = (e.of(expected), e.of(updated));
        let desired = packing.map_or_else(
            || to_storage(updated, source, unit),
            |(offset, bits)| {
                let mask = expected.like(low_mask(bits));
                (expected & !(mask << e.of(offset))) | (to_field(updated, source, mask) << e.of(offset))
            },
        );
        let attrs = [
            ("memory_scope", scope),
            ("equal_semantics", semantics),
            ("unequal_semantics", MemorySemantics::None.attr()),
        ];
        let seen = e.op_with(&spirv::ATOMIC_COMPARE_EXCHANGE, &[e.of(word), desired, expected], unit, &attrs);
        (seen.value, seen.ne(expected).value)
    });
    let retry = cv.block(region, &[]);
    cv.branch(&spirv::BRANCH_CONDITIONAL, &[has_lost], &[(retry, &[]), (merge, &[])]);
    cv.append_to(retry).branch(&spirv::BRANCH, &[], &[(header, &[seen])]);
    crate::scf::close(cv, construct, merge);
    let old = cv.value(&spirv::LOAD, &[result], ty);
    cv.replace(op, &[old])
}
