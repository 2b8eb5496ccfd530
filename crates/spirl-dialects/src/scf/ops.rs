//! The ops of `scf`.

use spirl_ir::prelude::*;

use super::flow::{drop_unused, forward_invariants, merge_duplicates};
use super::{DIALECT, branch_rewrites, checks, loop_rewrites, syntax};
use crate::tensor::RANKED_TENSOR;

attr_constraints! {
    MAPPING_ATTR "Device Mapping array attribute" =
        |attr| is_array_of(attr, |item| crate::gpu::is_mapping(item) || crate::gpu::is_mask(item));
}

static HOLDER: OpSpec = OpSpec::NEW.results(&[many("results", ANY)]).with(Traits::RECURSIVE_EFFECTS);
static STRUCTURED: OpSpec = HOLDER.with(Traits::SINGLE_BLOCK).terminator(&YIELD);
static LOOP: OpSpec = STRUCTURED.regions(&[RegionDef::single("region")]).with(Traits::ALLOCATION_SCOPE);
static END: OpSpec = OpSpec::NEW.with(Traits::PURE.and(Traits::TERMINATOR));

ops! { DIALECT;
    /// Counts from a lower bound to below an upper one in positive steps, carrying values from round to round.
    FOR "scf.for" = LOOP
        .operands(&[
            one("lowerBound", SIGNLESS_OR_INDEX),
            one("upperBound", SIGNLESS_OR_INDEX),
            one("step", SIGNLESS_OR_INDEX),
            many("initArgs", ANY),
        ])
        .attrs(&[optional_attr("unsignedCmp", UNIT_ATTR)])
        .types(&[same(&["lowerBound", "upperBound", "step"])])
        .with(Traits::RECURSIVELY_SPECULATABLE)
        // Any other step might wrap past the upper bound, and never end.
        .speculatable(|op| op.ir.constant_i64(op.operand(2)) == Some(1))
        .syntax(syntax::parse_for, syntax::print_for)
        .verify(checks::for_counts)
        .verify_regions(checks::for_body)
        .rewrites(&[
            loop_rewrites::drop_trivial_loop,
            forward_invariants, merge_duplicates, drop_unused,
        ]);
    /// Runs one of two regions.
    IF "scf.if" = STRUCTURED
        .operands(&[one("condition", I1)])
        .regions(&[RegionDef::single("thenRegion"), RegionDef::any("elseRegion").blocks(0, 1)])
        .with(Traits::RECURSIVELY_SPECULATABLE.and(Traits::NO_REGION_ARGUMENTS))
        .syntax(syntax::parse_if, syntax::print_if)
        .verify(checks::if_has_else)
        .verify_regions(checks::yields_results)
        .fold(branch_rewrites::fold_negation)
        .rewrites(&[
            branch_rewrites::join_neighbours,
            branch_rewrites::join_with_nested,
            branch_rewrites::propagate_condition,
            branch_rewrites::select_outside_values,
            branch_rewrites::drop_empty_else,
            branch_rewrites::decide_constant_condition,
            branch_rewrites::yield_condition,
            forward_invariants, merge_duplicates, drop_unused,
        ]);
    /// Runs its first region, and while that says so, its second and then its first again.
    WHILE "scf.while" = HOLDER
        .operands(&[many("inits", ANY)])
        .regions(&[RegionDef::single("before"), RegionDef::single("after")])
        .with(Traits::SINGLE_BLOCK)
        .syntax(syntax::parse_while, syntax::print_while)
        .verify(checks::while_terminators)
        .verify_regions(checks::while_edges)
        .rewrites(&[
            loop_rewrites::know_condition,
            loop_rewrites::know_comparison,
            loop_rewrites::align_arguments,
            loop_rewrites::move_if_down,
            forward_invariants, merge_duplicates, drop_unused,
        ]);
    /// Ends the first region of an `scf.while`, passing values to the second or to the results.
    CONDITION "scf.condition" = END
        .operands(&[one("condition", I1), many("args", ANY)])
        .parents(&["scf.while"])
        .format("`(` $condition `)` attr-dict ($args^ `:` type($args))?");
    /// Ends a region, passing values to the op that holds it.
    YIELD "scf.yield" = END
        .operands(&[many("results", ANY)])
        .with(Traits::RETURN_LIKE)
        .parents(&["scf.execute_region", "scf.for", "scf.if", "scf.index_switch", "scf.while"])
        .format("attr-dict ($results^ `:` type($results))?");
    /// Runs a region once, which may have many blocks.
    EXECUTE_REGION "scf.execute_region" = HOLDER
        .attrs(&[optional_attr("no_inline", UNIT_ATTR)])
        .regions(&[RegionDef::any("region")])
        .syntax(syntax::parse_execute_region, syntax::print_execute_region)
        .verify(checks::execute_region)
        .verify_regions(checks::yields_results)
        .rewrites(&[
            branch_rewrites::inline_region,
            forward_invariants, merge_duplicates, drop_unused,
        ]);
    /// Runs the region of the case that equals an index, or a default region.
    INDEX_SWITCH "scf.index_switch" = STRUCTURED
        .operands(&[one("arg", INDEX)])
        .attrs(&[required("cases", DENSE_I64_ARRAY_ATTR)])
        .regions(&[RegionDef::single("defaultRegion"), RegionDef::single("caseRegions").variadic()])
        .syntax(syntax::parse_index_switch, syntax::print_index_switch)
        .verify(checks::index_switch)
        .verify_regions(checks::yields_results)
        .rewrites(&[
            branch_rewrites::decide_constant_case,
            forward_invariants, merge_duplicates, drop_unused,
        ]);

    /// Runs a region for each point of a grid in any order, and combines what the runs give.
    PARALLEL "scf.parallel" = LOOP
        .operands(&[many("lowerBound", INDEX), many("upperBound", INDEX), many("step", INDEX), many("initVals", ANY)])
        .terminator(&REDUCE)
        .syntax(syntax::parse_parallel, syntax::print_parallel)
        .verify(checks::parallel)
        .rewrites(&[
            loop_rewrites::drop_trivial_dimensions,
            loop_rewrites::merge_nested_grids,
        ]);
    /// Ends an `scf.parallel`, with a region for each value that says how two of them combine.
    REDUCE "scf.reduce" = OpSpec::NEW
        .operands(&[many("operands", ANY)])
        .regions(&[RegionDef::single("reductions").variadic()])
        .with(Traits::TERMINATOR.and(Traits::RECURSIVE_EFFECTS))
        .parents(&["scf.parallel"])
        .format("(`(` $operands^ `:` type($operands) `)`)? $reductions attr-dict")
        .verify_regions(checks::reduce);
    /// Gives the combination of two values in an `scf.reduce`.
    REDUCE_RETURN "scf.reduce.return" = END
        .operands(&[one("result", ANY)])
        .parents(&["scf.reduce"])
        .format("$result attr-dict `:` type($result)")
        .verify(checks::reduce_return);

    /// Runs a region for each point of a grid in parallel, each run filling its part of shared tensors.
    FORALL "scf.forall" = LOOP
        .operands(&[
            many("dynamicLowerBound", INDEX),
            many("dynamicUpperBound", INDEX),
            many("dynamicStep", INDEX),
            many("outputs", RANKED_TENSOR),
        ])
        .attrs(&[
            required("staticLowerBound", DENSE_I64_ARRAY_ATTR),
            required("staticUpperBound", DENSE_I64_ARRAY_ATTR),
            required("staticStep", DENSE_I64_ARRAY_ATTR),
            optional_attr("mapping", MAPPING_ATTR),
        ])
        .terminator(&IN_PARALLEL)
        .syntax(syntax::parse_forall, syntax::print_forall)
        .verify(checks::forall)
        .rewrites(&[
            loop_rewrites::fold_constant_bounds,
            loop_rewrites::drop_idle_outputs,
            loop_rewrites::drop_trivial_dimensions,
        ]);
    /// Ends an `scf.forall`, holding the ops that fill its tensors.
    IN_PARALLEL "scf.forall.in_parallel" = END
        .regions(&[RegionDef::single("region")])
        .with(Traits::SINGLE_BLOCK.and(Traits::NO_TERMINATOR).and(Traits::GRAPH_REGIONS))
        .parents(&["scf.forall"])
        .format("$region attr-dict")
        .verify(checks::in_parallel);
}
