//! The ops by which invocations find their place and work together, and by which the host manages the device.

use spirl_ir::prelude::*;

use super::{AsyncToken, BroadcastKind, DIALECT, Dimension, Reduction, ShuffleMode, checks, rewrites, syntax};
use crate::memref::folds::skip_casts;

fn is_number(ty: Type) -> bool {
    ty.is_signless() || ty.is_float()
}

type_constraints! {
    TOKEN "async token type" = Type::is::<AsyncToken>, only Type::dialect(AsyncToken);
    pub(super) NUMBER "Integer or Float" = is_number;
    NUMBERS "Integer or Float or fixed-length vector of Integer or Float values of ranks 1" =
        |ty| is_number(if ty.is_vector() && ty.dims().len() == 1 && !ty.is_scalable() { ty.element() } else { ty });
    PRINTABLE "integer or index or floating-point" = Type::is_scalar;
    BYTES "1D memref of 8-bit signless integer values" =
        |ty| ty.is_memref() && ty.dims().len() == 1 && ty.element() == Type::I8;
    UNRANKED_MEMREF "unranked.memref of any type values" = |ty| ty.is_memref() && ty.shape().is_none();
}

attr_constraints! {
    ROTATION "32-bit signless integer attribute whose minimum value is 0" =
        |attr| is_int_attr(attr, Type::I32) && attr.as_i64() >= Some(0), AttrSyntax::OfType(|| Type::I32);
    POWER_OF_TWO "32-bit signless integer attribute whose value is a power of two > 0" =
        |attr| is_int_attr(attr, Type::I32) && attr.as_int().is_some_and(|int| int.count_ones() == 1),
        AttrSyntax::OfType(|| Type::I32);
}

pub(super) const DEPENDENCIES: ValueDef = many("asyncDependencies", TOKEN);
pub(super) const TOKEN_RESULT: ValueDef = optional("asyncToken", TOKEN);
const UPPER_BOUND: AttrDef = optional_attr("upper_bound", INDEX_ATTR);
const UNIFORM: AttrDef = optional_attr("uniform", UNIT_ATTR);

static QUERY: OpSpec = OpSpec::NEW
    .attrs(&[UPPER_BOUND])
    .results(&[one("result", INDEX)])
    .with(Traits::PURE)
    .format("(`upper_bound` $upper_bound^)? attr-dict `:` type($result)");
static AXIS_QUERY: OpSpec = QUERY
    .attrs(&[required("dimension", Dimension::ATTR), UPPER_BOUND])
    .format("$dimension (`upper_bound` $upper_bound^)? attr-dict")
    .names(|op, names| {
        let axis = dimension(op).map_or("", Dimension::name);
        names.set(op.result(0), format_args!("{}_{axis}", &op.name()["gpu.".len()..]));
    });
static REDUCTION: OpSpec =
    OpSpec::NEW.with(Traits::SAME_TYPES).directives(&[&syntax::REDUCTION]).fold(rewrites::fold_reduction);
static ASYNC: OpSpec = OpSpec::NEW.results(&[TOKEN_RESULT]).directives(&[&syntax::ASYNC]);
static REGISTRATION: OpSpec =
    OpSpec::NEW.operands(&[one("value", UNRANKED_MEMREF)]).format("$value attr-dict `:` type($value)");

ops! { DIALECT;
    /// The invocation's place in its workgroup.
    THREAD_ID "gpu.thread_id" = AXIS_QUERY;
    /// The size of a workgroup.
    BLOCK_DIM "gpu.block_dim" = AXIS_QUERY;
    /// The workgroup's place in the grid.
    BLOCK_ID "gpu.block_id" = AXIS_QUERY;
    /// The number of workgroups.
    GRID_DIM "gpu.grid_dim" = AXIS_QUERY;
    /// The invocation's place in the grid.
    GLOBAL_ID "gpu.global_id" = AXIS_QUERY;
    /// The cluster's place in the grid.
    CLUSTER_ID "gpu.cluster_id" = AXIS_QUERY;
    /// The number of clusters.
    CLUSTER_DIM "gpu.cluster_dim" = AXIS_QUERY;
    /// The workgroup's place in its cluster.
    CLUSTER_BLOCK_ID "gpu.cluster_block_id" = AXIS_QUERY;
    /// The number of workgroups in a cluster.
    CLUSTER_DIM_BLOCKS "gpu.cluster_dim_blocks" = AXIS_QUERY;
    /// The invocation's place in its subgroup.
    LANE_ID "gpu.lane_id" = QUERY.format("(`upper_bound` $upper_bound^)? attr-dict");
    /// The subgroup's place in its workgroup.
    SUBGROUP_ID "gpu.subgroup_id" = QUERY;
    /// The number of subgroups in a workgroup.
    NUM_SUBGROUPS "gpu.num_subgroups" = QUERY;
    /// The number of invocations in a subgroup.
    SUBGROUP_SIZE "gpu.subgroup_size" = QUERY;

    /// Waits for the whole workgroup, and makes its writes visible.
    BARRIER "gpu.barrier" = OpSpec::NEW.format("attr-dict").rewrites(&[rewrites::merge_barriers]);
    /// The workgroup memory whose size the launch gives.
    DYNAMIC_SHARED_MEMORY "gpu.dynamic_shared_memory" = OpSpec::NEW
        .results(&[one("resultMemref", BYTES)])
        .with(Traits::PURE)
        .format("attr-dict `:` type($resultMemref)")
        .verify(checks::dynamic_shared_memory);
    /// Prints values, as C's function of that name does.
    PRINTF "gpu.printf" = OpSpec::NEW
        .attrs(&[required("format", STRING_ATTR)])
        .operands(&[many("args", PRINTABLE)])
        .with(Traits::WRITES)
        .format("$format attr-dict (`,` $args^ `:` type($args))?");
    /// Ends a region, passing values to the op that holds it.
    YIELD "gpu.yield" = OpSpec::NEW
        .operands(&[many("values", ANY)])
        .with(Traits::PURE.and(Traits::TERMINATOR).and(Traits::RETURN_LIKE))
        .format("attr-dict ($values^ `:` type($values))?");
    /// Combines a value from each invocation of the workgroup, in a named way or by its region.
    ALL_REDUCE "gpu.all_reduce" = REDUCTION
        .operands(&[one("value", NUMBER)])
        .results(&[one("result", NUMBER)])
        .attrs(&[optional_attr("op", Reduction::ATTR), UNIFORM])
        .regions(&[RegionDef::any("body")])
        .with(Traits::ISOLATED)
        .format("custom<Reduction>($op) $value (`uniform` $uniform^)? $body attr-dict `:` functional-type(operands, results)")
        .verify_regions(checks::all_reduce);
    /// Combines a value from each invocation of the subgroup, or of each cluster of its lanes.
    SUBGROUP_REDUCE "gpu.subgroup_reduce" = REDUCTION
        .operands(&[one("value", NUMBERS)])
        .results(&[one("result", NUMBERS)])
        .attrs(&[
            required("op", Reduction::ATTR),
            UNIFORM,
            optional_attr("cluster_size", I32_ATTR),
            defaulted("cluster_stride", I32_ATTR, || Attr::i32(1)),
        ])
        .format(
            "custom<Reduction>($op) $value (`uniform` $uniform^)?
             (`cluster` `(` `size` `=` $cluster_size^ (`,` `stride` `=` $cluster_stride^)? `)`)?
             attr-dict `:` functional-type(operands, results)",
        )
        .verify(checks::subgroup_reduce);
    /// The value of another lane, and whether that lane is among the first `width`.
    SHUFFLE "gpu.shuffle" = OpSpec::NEW
        .operands(&[one("value", NUMBERS), one("offset", I32), one("width", I32)])
        .results(&[one("shuffleResult", NUMBERS), one("valid", I1)])
        .attrs(&[required("mode", ShuffleMode::ATTR)])
        .with(Traits::PURE)
        .types(&[same(&["value", "shuffleResult"])])
        .format("$mode $value `,` $offset `,` $width attr-dict `:` type($value)");
    /// The value of the lane `offset` further round a ring of `width`, and whether this lane is in the ring.
    ROTATE "gpu.rotate" = OpSpec::NEW
        .operands(&[one("value", NUMBERS)])
        .results(&[one("rotateResult", NUMBERS), one("valid", I1)])
        .attrs(&[required("offset", ROTATION), required("width", POWER_OF_TWO)])
        .with(Traits::PURE)
        .types(&[same(&["value", "rotateResult"])])
        .format("$value `,` $offset `,` $width attr-dict `:` type($value)")
        .verify(checks::rotate);
    /// One lane's value, in every lane.
    SUBGROUP_BROADCAST "gpu.subgroup_broadcast" = OpSpec::NEW
        .operands(&[one("src", ANY), optional("lane", I32)])
        .results(&[one("result", ANY)])
        .attrs(&[required("broadcast_type", BroadcastKind::ATTR)])
        .with(Traits::NO_EFFECT.and(Traits::ELEMENTWISE))
        // Which lane is the first active one depends on where the op stands.
        .speculatable(|op| op.operands().len() == 2)
        .effects(|op| Effects { reads: op.operands().len() == 1, ..Effects::NONE })
        .types(&[same(&["result", "src"])])
        .format("$src `,` $broadcast_type ($lane^)? attr-dict `:` type($result)")
        .verify(checks::broadcast)
        .fold(|b, op| b.defined_by(b.operand(op, 0), &SUBGROUP_BROADCAST).and(Folded::to(b.operand(op, 0))));
    /// Runs its region in the first lane alone, on whole vectors whose parts all the lanes hold.
    WARP_EXECUTE_ON_LANE_0 "gpu.warp_execute_on_lane_0" = OpSpec::NEW
        .operands(&[one("laneid", INDEX), many("args", ANY)])
        .results(&[many("results", ANY)])
        .attrs(&[required("warp_size", I64_ATTR)])
        .regions(&[RegionDef::single("warpRegion")])
        .with(Traits::SINGLE_BLOCK.and(Traits::RECURSIVE_EFFECTS))
        .terminator(&YIELD)
        .syntax(syntax::parse_warp, syntax::print_warp)
        .verify(checks::warp);

    /// Waits for tokens, or joins them into one.
    WAIT "gpu.wait" = ASYNC
        .operands(&[DEPENDENCIES])
        .format("custom<Async>(type($asyncToken), $asyncDependencies) attr-dict")
        .rewrites(&[rewrites::drop_ready_tokens, rewrites::drop_idle_wait]);
    /// Allocates memory on the device.
    ALLOC "gpu.alloc" = ASYNC
        .operands(&[DEPENDENCIES, many("dynamicSizes", INDEX), many("symbolOperands", INDEX)])
        .results(&[one("memref", ANY_MEMREF), TOKEN_RESULT])
        .attrs(&[optional_attr("hostShared", UNIT_ATTR)])
        .with(Traits::ALLOCATES)
        .format(
            "custom<Async>(type($asyncToken), $asyncDependencies) (` ` `host_shared` $hostShared^)? ` `
             `(` $dynamicSizes `)` (`` `[` $symbolOperands^ `]`)? attr-dict `:` type($memref)",
        )
        .verify(checks::alloc)
        .rewrites(&[rewrites::forward_allocated_sizes]);
    /// Frees memory on the device.
    DEALLOC "gpu.dealloc" = ASYNC
        .operands(&[DEPENDENCIES, one("memref", ANY_MEMREF)])
        .with(Traits::FREES)
        .format("custom<Async>(type($asyncToken), $asyncDependencies) $memref attr-dict `:` type($memref)");
    /// Copies one memref to another.
    MEMCPY "gpu.memcpy" = ASYNC
        .operands(&[DEPENDENCIES, one("dst", ANY_MEMREF), one("src", ANY_MEMREF)])
        .with(Traits::READS.and(Traits::WRITES))
        .format("custom<Async>(type($asyncToken), $asyncDependencies) $dst `,` $src `:` type($dst) `,` type($src) attr-dict")
        .verify(checks::memcpy)
        .fold(skip_casts)
        .rewrites(&[rewrites::drop_unread_copy]);
    /// Fills a memref with one value.
    MEMSET "gpu.memset" = ASYNC
        .operands(&[DEPENDENCIES, one("dst", ANY_MEMREF), one("value", ANY)])
        .with(Traits::WRITES)
        .types(&[holds(
            |op| op.ty(op.group("dst")[0]).element() == op.ty(op.group("value")[0]).element(),
            "all of {dst, value} have same element type",
        )])
        .format("custom<Async>(type($asyncToken), $asyncDependencies) $dst `,` $value `:` type($dst) `,` type($value) attr-dict")
        .fold(skip_casts);
    /// Lets the device reach memory of the host.
    HOST_REGISTER "gpu.host_register" = REGISTRATION;
    /// Undoes `gpu.host_register`.
    HOST_UNREGISTER "gpu.host_unregister" = REGISTRATION;
    /// Chooses the device that later ops use.
    SET_DEFAULT_DEVICE "gpu.set_default_device" =
        OpSpec::NEW.operands(&[one("devIndex", I32)]).with(Traits::WRITES).format("attr-dict $devIndex");
}

/// The axis that an op such as `gpu.thread_id` asks about.
pub fn dimension(op: OpRef) -> Option<Dimension> {
    Dimension::of(op.attr("dimension")?)
}
