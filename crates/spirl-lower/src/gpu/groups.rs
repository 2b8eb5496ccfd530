//! Barriers, shuffles and reductions.

use spirl_dialects::gpu::{self, Reduction, ShuffleMode};
use spirl_ir::prelude::*;
use spirl_pass::convert::{Converted, Refusal, refuse};
use spirl_spirv::{self as spirv, BuiltIn, Capability, GroupOperation, MemorySemantics, Scope};

use super::built_in;
use crate::Cv;
use crate::elementwise::{Args, formula, formulas};
use crate::expr::{Expr, regular};
use crate::types::lacks;

/// Whether the function that holds `op` may write to a buffer, or be called from one that does.
fn may_write_buffers(cv: &mut Cv, op: OpRef) -> bool {
    let mut is_buffer = |ty: Type| {
        ty.is_memref() && cv.state.buffer_of(ty).is_ok_and(|buffer| super::modules::is_host_visible(buffer.class))
    };
    let mut writes =
        |other: OpRef| other.own_effects().writes && other.operands().iter().any(|&operand| is_buffer(op.ty(operand)));
    !op.outer.is_some_and(|&function| gpu::is_kernel(function)) || op.ir.walk().any(|other| writes(op.with(other)))
}

/// A barrier makes all earlier writes visible to the workgroup, those to buffers too.
pub(super) fn lower_barrier(cv: &mut Cv, op: OpRef) -> Converted {
    let writes_buffers = cv.state.writes_buffers.unwrap_or_else(|| may_write_buffers(cv, op));
    cv.state.writes_buffers = Some(writes_buffers);
    let buffers =
        if cv.state.is_kernel { MemorySemantics::CrossWorkgroupMemory } else { MemorySemantics::UniformMemory };
    let semantics = cv.state.ordering(MemorySemantics::WorkgroupMemory.0 | if writes_buffers { buffers.0 } else { 0 });
    let scope = Scope::Workgroup.attr();
    cv.op_with(
        &spirv::CONTROL_BARRIER,
        &[],
        &[],
        &[("execution_scope", scope), ("memory_scope", scope), ("memory_semantics", semantics)],
    );
    Ok(())
}

fn need(cv: &Cv, op: OpRef, capability: Capability) -> Converted {
    if cv.state.target.has(capability) { Ok(()) } else { lacks(op.name(), capability) }
}

fn in_subgroup<'e>(def: &'static OpDef, operands: &[Expr<'e>]) -> Expr<'e> {
    operands[0].e.op_with(def, operands, operands[0].ty, &[("execution_scope", Scope::Subgroup.attr())])
}

fn lane<'e>(a: &Args<'e, '_>) -> Expr<'e> {
    a.e.of(a.e.with(|cv| built_in(cv, BuiltIn::SubgroupLocalInvocationId, Type::I32)))
}

pub(super) fn lower_shuffle(cv: &mut Cv, op: OpRef) -> Converted {
    let mode = op.attr("mode").and_then(ShuffleMode::of).ok_or(Refusal(None))?;
    let is_whole = op.ir.constant_i64(op.operand(2)) == Some(cv.state.subgroup_size());
    let is_complete = cv.state.options.is_complete;
    if !is_whole && !is_complete {
        return refuse("the width must be a constant equal to the target's subgroup size");
    }
    let (def, capability) = match mode {
        ShuffleMode::Xor => (&spirv::GROUP_NON_UNIFORM_SHUFFLE_XOR, Capability::GroupNonUniformShuffle),
        ShuffleMode::Idx => (&spirv::GROUP_NON_UNIFORM_SHUFFLE, Capability::GroupNonUniformShuffle),
        ShuffleMode::Up => (&spirv::GROUP_NON_UNIFORM_SHUFFLE_UP, Capability::GroupNonUniformShuffleRelative),
        ShuffleMode::Down => (&spirv::GROUP_NON_UNIFORM_SHUFFLE_DOWN, Capability::GroupNonUniformShuffleRelative),
    };
    let by_index = is_complete && !cv.state.target.has(capability);
    need(cv, op, if by_index { Capability::GroupNonUniformShuffle } else { capability })?;
    formulas(cv, op, false, |a| {
        let (offset, width) = (a.raw(1), a.raw(2));
        let source = || match mode {
            ShuffleMode::Xor => lane(a) ^ offset,
            ShuffleMode::Idx => offset,
            ShuffleMode::Up => lane(a) - offset,
            ShuffleMode::Down => lane(a) + offset,
        };
        let value = if by_index {
            in_subgroup(&spirv::GROUP_NON_UNIFORM_SHUFFLE, &[a.raw(0), source()])
        } else {
            in_subgroup(def, &[a.raw(0), offset])
        };
        let stays_inside = is_whole
            && offset
                .known()
                .is_some_and(|offset| width.known().is_some_and(|width| offset.compare(&width, false).is_lt()));
        let is_valid = match mode {
            ShuffleMode::Xor | ShuffleMode::Idx if stays_inside => a.e.number(Type::I1, 1),
            ShuffleMode::Up if is_whole => source().ge(0),
            _ => source().below(width),
        };
        [value, is_valid]
    })
}

pub(super) fn lower_rotate(cv: &mut Cv, op: OpRef) -> Converted {
    let (offset, width) = op.int_attr("offset").zip(op.int_attr("width")).ok_or(Refusal(None))?;
    let size = cv.state.subgroup_size();
    if width > size {
        return refuse("the width is more than the target's subgroup size");
    }
    let by_index = cv.state.options.is_complete && !cv.state.target.has(Capability::GroupNonUniformRotateKHR);
    need(cv, op, if by_index { Capability::GroupNonUniformShuffle } else { Capability::GroupNonUniformRotateKHR })?;
    formulas(cv, op, false, |a| {
        let [offset, cluster] = [offset, width].map(|number| a.e.number(Type::I32, number));
        let value = match by_index.then(|| lane(a)) {
            Some(own) => in_subgroup(
                &spirv::GROUP_NON_UNIFORM_SHUFFLE,
                &[a.raw(0), (own & -width) | ((own + offset) & (width - 1))],
            ),
            None => in_subgroup(&spirv::GROUP_NON_UNIFORM_ROTATE_KHR, &[a.raw(0), offset, cluster]),
        };
        [value, if width == size { a.e.number(Type::I1, 1) } else { lane(a).below(cluster) }]
    })
}

pub(super) fn lower_broadcast(cv: &mut Cv, op: OpRef) -> Converted {
    // `OpGroupNonUniformBroadcast` takes only a constant lane before SPIR-V 1.5.
    let (def, capability) = match *op.operands() {
        [_, lane] if op.ir.constant(lane).is_some() && cv.state.target.has(Capability::GroupNonUniformBallot) => {
            (&spirv::GROUP_NON_UNIFORM_BROADCAST, Capability::GroupNonUniformBallot)
        }
        [_, _] => (&spirv::GROUP_NON_UNIFORM_SHUFFLE, Capability::GroupNonUniformShuffle),
        _ => (regular("spirv.GroupNonUniformBroadcastFirst"), Capability::GroupNonUniformBallot),
    };
    need(cv, op, capability)?;
    formulas(cv, op, false, |a| match op.operands().len() {
        1 => [a.e.op(def, &[a.e.number(Type::I32, i64::from(Scope::Subgroup.0)), a.raw(0)], a.ty)],
        _ => [in_subgroup(def, &[a.raw(0), a.raw(1)])],
    })
}

/// The instruction for a reduction by all of a group, if there is one, and that for a reduction by some.
fn reductions(kind: Reduction, element: Type) -> (Option<&'static OpDef>, &'static OpDef) {
    use Reduction::*;
    match (kind, element.is_float()) {
        (Add | Xor, _) if element == Type::I1 => (None, &spirv::GROUP_NON_UNIFORM_LOGICAL_XOR),
        (Mul | And | MinUI | MaxSI, _) if element == Type::I1 => (None, &spirv::GROUP_NON_UNIFORM_LOGICAL_AND),
        _ if element == Type::I1 => (None, &spirv::GROUP_NON_UNIFORM_LOGICAL_OR),
        (Add, true) => (Some(&spirv::GROUP_F_ADD), &spirv::GROUP_NON_UNIFORM_F_ADD),
        (Add, false) => (Some(&spirv::GROUP_I_ADD), &spirv::GROUP_NON_UNIFORM_I_ADD),
        (Mul, true) => (Some(&spirv::KHR_GROUP_F_MUL), &spirv::GROUP_NON_UNIFORM_F_MUL),
        (Mul, false) => (Some(&spirv::KHR_GROUP_I_MUL), &spirv::GROUP_NON_UNIFORM_I_MUL),
        (MinUI, _) => (Some(&spirv::GROUP_U_MIN), &spirv::GROUP_NON_UNIFORM_U_MIN),
        (MinSI, _) => (Some(&spirv::GROUP_S_MIN), &spirv::GROUP_NON_UNIFORM_S_MIN),
        (MaxUI, _) => (Some(&spirv::GROUP_U_MAX), &spirv::GROUP_NON_UNIFORM_U_MAX),
        (MaxSI, _) => (Some(&spirv::GROUP_S_MAX), &spirv::GROUP_NON_UNIFORM_S_MAX),
        (MinNumF | MinimumF, _) => (Some(&spirv::GROUP_F_MIN), &spirv::GROUP_NON_UNIFORM_F_MIN),
        (MaxNumF | MaximumF, _) => (Some(&spirv::GROUP_F_MAX), &spirv::GROUP_NON_UNIFORM_F_MAX),
        (And, _) => (None, &spirv::GROUP_NON_UNIFORM_BITWISE_AND),
        (Or, _) => (None, &spirv::GROUP_NON_UNIFORM_BITWISE_OR),
        (Xor, _) => (None, &spirv::GROUP_NON_UNIFORM_BITWISE_XOR),
    }
}

pub(super) fn lower_reduce(cv: &mut Cv, op: OpRef) -> Converted {
    use Reduction::{MaxSI, MaxUI, MaximumF, MinSI, MinUI, MinimumF};
    let Some(kind) = op.attr("op").and_then(Reduction::of) else {
        return refuse("SPIR-V has no reduction by a region");
    };
    let (ty, cluster) = (cv.result_type(op)?, op.int_attr("cluster_size"));
    if op.int_attr("cluster_stride").is_some_and(|stride| stride > 1) {
        return refuse("SPIR-V has no clusters with a stride");
    }
    if !cv.state.options.is_complete && (ty == Type::I1 || ty.is_vector()) {
        return refuse("only reductions of one number are converted");
    }
    let (by_all, by_some) = reductions(kind, ty.element());
    let has_groups = cv.state.target.has(Capability::Groups) && !cv.state.is_shader;
    let def = by_all.filter(|_| has_groups && op.attr("uniform").is_some() && cluster.is_none()).unwrap_or(by_some);
    if def == by_some && (cluster.is_none() || cv.state.options.is_complete) {
        need(
            cv,
            op,
            if cluster.is_some() {
                Capability::GroupNonUniformClustered
            } else {
                Capability::GroupNonUniformArithmetic
            },
        )?;
    }
    let scope = if op.is(&gpu::ALL_REDUCE) { Scope::Workgroup } else { Scope::Subgroup };
    let operation = if cluster.is_some() { GroupOperation::ClusteredReduce } else { GroupOperation::Reduce };
    let attrs = [("execution_scope", scope.attr()), ("group_operation", operation.attr())];
    formula(cv, op, |a| {
        let reduce = |def, value: Expr<'_>| {
            let operands: Few<_> =
                [a.e.of(value.value)].into_iter().chain(cluster.map(|size| a.e.number(Type::I32, size))).collect();
            a.e.op_with(def, &operands, value.ty, &attrs)
        };
        match kind {
            MinSI | MaxSI | MinUI | MaxUI if !a.raw(0).is_bool() => {
                reduce(def, a.int(0, matches!(kind, MinSI | MaxSI)))
            }
            // The instructions let a NaN lose, and need not tell the zeros apart.
            MinimumF | MaximumF => {
                let (value, any) = (a.float(0), |condition| reduce(&spirv::GROUP_NON_UNIFORM_LOGICAL_OR, condition));
                let (result, wanted_sign) = (reduce(def, value), if kind == MinimumF { -0.0 } else { 0.0 });
                let is_wanted_zero = value.eq(0) & value.has_sign().eq(i64::from(kind == MinimumF));
                result.unless(result.eq(0) & any(is_wanted_zero), wanted_sign).unless(any(value.is_nan()), f64::NAN)
            }
            _ => reduce(def, if ty.element().is_float() { a.float(0) } else { a.raw(0) }),
        }
    })
}
