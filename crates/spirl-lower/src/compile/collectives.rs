//! Reductions and atomic updates that SPIR-V has no instruction for, written with the ops that it has.

use spirl_dialects::arith::{self, AtomicKind, IntPredicate};
use spirl_dialects::gpu::{self, AddressSpace, Dimension, Reduction};
use spirl_dialects::vector::{Kind, shape};
use spirl_dialects::{memref, scf};
use spirl_ir::prelude::*;
use spirl_spirv::{Capability, TargetEnv};

use super::steps::ops_of;

/// Turns each atomic update that is not one instruction into the general form, which becomes a loop.
/// No instruction updates the floats `in_words`, whose buffers hold integers.
pub(super) fn expand_atomics(b: &mut Builder, target: &TargetEnv, in_words: &[Type]) -> Result {
    for op in ops_of(b, &[&memref::ATOMIC_RMW, &memref::GENERIC_ATOMIC_RMW]) {
        let (view, ty) = (b.view(op), b.result_type(op));
        let space =
            view.operands().iter().find_map(|&operand| b.ty(operand).as_memref()).and_then(|memref| memref.space);
        let is_shared = crate::spaces::storage_class(space, false).is_none_or(crate::memref::is_shared);
        if is_shared && ty.storage_width() == 64 && !target.has(Capability::Int64Atomics) {
            return Err(view.bare_error(format_args!(
                "an atomic op on {ty} needs the Int64Atomics capability, which the target lacks"
            )));
        }
        let is_native =
            is_shared && crate::memref::is_native_atomic(view, target) && !(ty.is_float() && in_words.contains(&ty));
        let Some(kind) = view.attr("kind").and_then(AtomicKind::of).filter(|_| !is_native) else { continue };
        let operands = Few::from(b.operands(op));
        let general = b.before(op).op(&memref::GENERIC_ATOMIC_RMW, &operands[1..], &[ty]);
        let block = b.block(b.regions(general)[0], &[ty]);
        b.detour(Position::End(block), |b| {
            let updated = Kind::of_atomic(kind)
                .and_then(|kind| kind.op(ty))
                .map_or(operands[0], |def| b.apply(def, &[b.arguments(block)[0], operands[0]]));
            b.op(&memref::ATOMIC_YIELD, &[updated], &[]);
        });
        b.replace_by(op, general);
    }
    Ok(())
}

/// Writes each reduction across a workgroup as a tree of steps through workgroup memory. In OpenCL, where a kernel
/// need not fix its size, one that does not is left to the instructions for groups.
pub(crate) fn expand_all_reduces(b: &mut Builder, target: &TargetEnv) -> Result {
    for op in ops_of(b, &[&gpu::ALL_REDUCE]) {
        let size = match b.view(op).isolated_ancestors().find_map(crate::gpu::workgroup_size) {
            Some(size) => size,
            None if !target.has(Capability::Shader) && b.attr(op, "op").is_some() => continue,
            None => return Err(b.view(op).bare_error("gpu.all_reduce needs the workgroup size of its kernel")),
        };
        let (value, ty, count) = (b.operand(op, 0), b.result_type(op), shape::product(&size));
        if size.iter().any(|&extent| extent < 1) || count > i32::MAX.into() {
            return Err(b.view(op).bare_error("gpu.all_reduce needs a workgroup of 1 to 2^31 - 1 invocations"));
        }
        let mut region = b.take_inner(op).unwrap_or_default();
        scf::structurize(&mut Builder::new(&mut region, None));
        let shared = b.before(op).op_groups(
            &memref::ALLOC,
            &[&[], &[]],
            &[Type::memref(&[count], ty, None, Some(AddressSpace::Workgroup.attr()))],
            &[],
        );
        let (shared, zero) = (b.result(shared, 0), arith::index(b, 0));
        let own = Dimension::ALL.into_iter().rev().filter(|&dimension| size[dimension as usize] > 1).fold(
            zero,
            |outer, dimension| {
                let (extent, id) = (
                    arith::index(b, size[dimension as usize]),
                    b.value_with(&gpu::THREAD_ID, &[], Type::INDEX, &[("dimension", dimension.attr())]),
                );
                let rows = b.apply(&arith::MULI, &[outer, extent]);
                b.apply(&arith::ADDI, &[rows, id])
            },
        );
        b.op(&memref::STORE, &[value, shared, own], &[]);
        b.op(&gpu::BARRIER, &[], &[]);
        let mut remaining = count;
        while remaining > 1 {
            let kept = (remaining + 1) / 2;
            let [distance, pairs] = [kept, remaining - kept].map(|number| arith::index(b, number));
            let has_partner = arith::cmpi(b, IntPredicate::Ult, own, pairs);
            scf::build_when(b, has_partner, |b| {
                let partner = b.apply(&arith::ADDI, &[own, distance]);
                let operands = [own, partner].map(|index| b.value(&memref::LOAD, &[shared, index], ty));
                let combined = combine(b, op, &region, operands);
                b.op(&memref::STORE, &[combined, shared, own], &[]);
            });
            b.op(&gpu::BARRIER, &[], &[]);
            remaining = kept;
        }
        let total = b.value(&memref::LOAD, &[shared, zero], ty);
        // In a loop, the next round must not overwrite the total before all have read it.
        b.op(&gpu::BARRIER, &[], &[]);
        b.replace(op, &[total]);
    }
    Ok(())
}

/// Two values combined as the reduction `op` says: by its kind, or else by the ops of its `region`.
fn combine(b: &mut Builder, op: Op, region: &Body, operands: [Value; 2]) -> Value {
    let Some(block) = region.first_block() else {
        let kind = b.attr(op, "op").and_then(Reduction::of).expect("a reduction has a kind or a region");
        return b.apply(kind.op(b.ty(operands[0])), &operands);
    };
    let mut map =
        CloneMap { values: region.arguments(block).iter().copied().zip(operands).collect(), ..CloneMap::default() };
    let mut ops: Vec<_> = region.ops(block).collect();
    let yielded = ops.pop().and_then(|terminator| region.operands(terminator).first().copied());
    for inner in ops {
        let copy = b.clone_op(Some(region), inner, &mut map);
        b.place(copy);
    }
    yielded.map_or(operands[0], |value| map.get(value))
}
