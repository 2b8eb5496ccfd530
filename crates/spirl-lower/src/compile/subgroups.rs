//! Subgroup ops that SPIR-V has no instruction for, written with those that it has.

use spirl_dialects::arith::{self, IntPredicate};
use spirl_dialects::gpu::{self, Reduction, ShuffleMode};
use spirl_ir::prelude::*;
use spirl_spirv::{Capability, TargetEnv};

use super::steps::{ops_of, widest_integer};

/// The ops that [`expand`] may rewrite.
pub(super) static OPS: &[&OpDef] = &[&gpu::SHUFFLE, &gpu::ROTATE, &gpu::SUBGROUP_BROADCAST, &gpu::SUBGROUP_REDUCE];

/// Rewrites reductions of clusters, and the ops on integers that are twice as wide as the target's.
pub(super) fn expand(b: &mut Builder, target: &TargetEnv) -> Result {
    for op in ops_of(b, &[&gpu::SUBGROUP_REDUCE]) {
        if let Some(total) = butterfly(b.before(op), op, target) {
            b.replace(op, &[total]);
        }
    }
    let half = widest_integer(target);
    for op in ops_of(b, OPS) {
        if b.result_type(op) == Type::int(2 * half) {
            let results = by_parts(b.before(op), op, half);
            results.map(|results| b.replace(op, &results));
        }
    }
    Ok(())
}

/// The reduction `op` as exchanges between ever more distant lanes, if the target has no instruction for its clusters.
fn butterfly(b: &mut Builder, op: Op, target: &TargetEnv) -> Option<Value> {
    let (view, ty) = (b.view(op), b.result_type(op));
    let (size, stride) = (view.int_attr("cluster_size")?, view.int_attr("cluster_stride").unwrap_or(1));
    require!(stride > 1 || view.attr("uniform").is_some() && !target.has(Capability::GroupNonUniformClustered));
    let combine = view.attr("op").and_then(Reduction::of)?.op(ty.element());
    let width = arith::splat(b, Type::I32, target.limit("subgroup_size")?.max(size.saturating_mul(stride)));
    Some((0..size.checked_ilog2()?).fold(b.operand(op, 0), |total, step| {
        let offset = arith::splat(b, Type::I32, stride << step);
        let other =
            b.op_with(&gpu::SHUFFLE, &[total, offset, width], &[ty, Type::I1], &[("mode", ShuffleMode::Xor.attr())]);
        b.apply(combine, &[total, b.result(other, 0)])
    }))
}

/// A copy of `op` on the narrower `value`, as a reduction of this `kind` if there is one.
fn copy_on(b: &mut Builder, op: Op, value: Value, kind: Option<Reduction>) -> Op {
    let copy = b.clone_op(None, op, &mut CloneMap::default());
    b.set_operands(copy, &[&[value], &b.operands(op)[1..]].concat());
    b.set_type(b.result(copy, 0), b.ty(value));
    kind.into_iter().for_each(|kind| b.set_attr(copy, "op", kind.attr()));
    b.place(copy)
}

/// The results of `op` from copies of it on parts of its operand, as integers of `half` bits. A product has none.
fn by_parts(b: &mut Builder, op: Op, half: u32) -> Option<Few<Value>> {
    use Reduction::{Add, MaxSI, MaxUI, MinSI, MinUI, Mul};
    let (value, wide, narrow, kind) =
        (b.operand(op, 0), b.result_type(op), Type::int(half), b.attr(op, "op").and_then(Reduction::of));
    require!(kind != Some(Mul));
    // The parts of a sum leave room for their carries.
    let width = if kind == Some(Add) { half / 2 } else { half };
    let (mut total, mut results, mut higher) = (arith::splat(b, wide, 0), Few::new(), None::<[Value; 2]>);
    for start in (0..2 * half).step_by(width as usize).rev() {
        let (shift, mask) =
            (arith::splat(b, wide, start.into()), arith::splat(b, narrow, crate::narrow::low_mask(width)));
        let part = b.apply(&arith::SHRUI, &[value, shift]);
        let part = b.value(&arith::TRUNCI, &[part], narrow);
        let mut part = b.apply(&arith::ANDI, &[part, mask]);
        let mut own_kind = kind;
        if let (Some(MinSI | MinUI | MaxSI | MaxUI), Some([own, best])) = (kind, higher) {
            // Only the lanes with the best high half compete with their low one.
            let is_least = matches!(kind, Some(MinSI | MinUI));
            let (competes, worst) =
                (arith::cmpi(b, IntPredicate::Eq, own, best), arith::splat(b, narrow, -i64::from(is_least)));
            (part, own_kind) = (arith::select(b, competes, part, worst), Some(if is_least { MinUI } else { MaxUI }));
        }
        let copy = copy_on(b, op, part, own_kind);
        (results, higher) = (b.results(copy).to_few(), Some([part, b.result(copy, 0)]));
        let extended = b.value(&arith::EXTUI, &[results[0]], wide);
        let placed = b.apply(&arith::SHLI, &[extended, shift]);
        total = b.apply(&arith::ADDI, &[total, placed]);
    }
    results[0] = total;
    Some(results)
}
