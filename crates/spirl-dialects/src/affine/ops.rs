//! The ops of `affine`.

use spirl_ir::prelude::*;

use super::{DIALECT, checks, control_syntax, digit_rewrites, folds, syntax};
use crate::arith::AtomicKind;
use crate::memref::folds::{skip_casts, skip_casts_after_first};
use crate::memref::{INDICES, PREFETCH_HINTS};
use crate::mixed;

type_constraints! {
    VECTOR "vector of any type values" = |ty| ty.is_vector() && !ty.dims().is_empty();
}

attr_constraints! {
    FLAG "unit property" = |attr| attr == Attr::unit() || attr.as_bool().is_some(), AttrSyntax::Unit;
    SET "IntegerSet attribute" = |attr| matches!(attr.kind(), AttrKind::IntegerSet(_));
    REDUCTIONS "Reduction ops" = |attr| is_array_of(attr, |item| AtomicKind::of(item).is_some());
    GROUPS "32-bit signless integer elements attribute" =
        |attr| attr.as_dense().is_some_and(|dense| dense.ty().element() == Type::I32 && dense.len() < 1 << 16);
}

const MAP: AttrDef = required("map", AFFINE_MAP_ATTR);
const BASIS: AttrDef = required("static_basis", DENSE_I64_ARRAY_ATTR);

static FUNCTION: OpSpec = OpSpec::NEW
    .attrs(&[MAP])
    .operands(&[INDICES])
    .results(&[one("result", INDEX)])
    .with(Traits::PURE)
    .syntax(syntax::parse_function, syntax::print_function)
    .verify(checks::function)
    .fold(folds::function);

static ACCESS: OpSpec = OpSpec::NEW
    .attrs(&[MAP])
    .syntax(syntax::parse_access, syntax::print_access)
    .verify(checks::access)
    .rewrites(&[folds::simplify_map]);
static READ: OpSpec = ACCESS.operands(&[one("memref", ANY_MEMREF), INDICES]).with(Traits::READS);
static WRITE: OpSpec = ACCESS.with(Traits::WRITES);
static DMA: OpSpec = OpSpec::NEW
    .operands(&[many("operands", ANY)])
    .with(Traits::READS.and(Traits::WRITES))
    .syntax(syntax::parse_dma, syntax::print_dma)
    .verify(checks::dma)
    .fold(skip_casts);

static CONTROL: OpSpec = OpSpec::NEW
    .results(&[many("results", ANY)])
    .regions(&[RegionDef::single("region")])
    .with(Traits::SINGLE_BLOCK.and(Traits::RECURSIVE_EFFECTS).and(Traits::RECURSIVELY_SPECULATABLE))
    .terminator(&YIELD);

ops! { DIALECT;
    /// The value of an affine expression.
    APPLY "affine.apply" = FUNCTION
        .rewrites(&[folds::simplify_map]);
    /// The least of several affine expressions.
    MIN "affine.min" = FUNCTION
        .rewrites(&[folds::merge_extremes, folds::simplify_map]);
    /// The greatest of several affine expressions.
    MAX "affine.max" = FUNCTION
        .rewrites(&[folds::merge_extremes, folds::simplify_map]);
    /// One index from several, as digits in a mixed basis.
    LINEARIZE_INDEX "affine.linearize_index" = OpSpec::NEW
        .operands(&[many("multi_index", INDEX), many("dynamic_basis", INDEX)])
        .attrs(&[BASIS, defaulted("disjoint", FLAG, || Attr::bool(false))])
        .results(&[one("linear_index", INDEX)])
        .with(Traits::PURE)
        .directives(&[&mixed::ROUND])
        .format("(`disjoint` $disjoint^)? ` ` `[` $multi_index `]` `by` custom<Mixed>($dynamic_basis, $static_basis) attr-dict `:` type($linear_index)")
        .verify(checks::basis)
        .fold(folds::linearize)
        .rewrites(&[digit_rewrites::join_of_split, digit_rewrites::join_without_zeros]);
    /// The digits of an index in a mixed basis.
    DELINEARIZE_INDEX "affine.delinearize_index" = OpSpec::NEW
        .operands(&[one("linear_index", INDEX), many("dynamic_basis", INDEX)])
        .attrs(&[BASIS])
        .results(&[many("multi_index", INDEX)])
        .with(Traits::PURE)
        .directives(&[&mixed::ROUND])
        .format("$linear_index `into` custom<Mixed>($dynamic_basis, $static_basis) attr-dict `:` type($multi_index)")
        .verify(checks::basis)
        .fold(folds::delinearize)
        .rewrites(&[digit_rewrites::split_without_units, digit_rewrites::split_of_join]);

    /// Reads the element at affine indices.
    LOAD "affine.load" = READ.results(&[one("result", ANY)]).fold(folds::load);
    /// Writes the element at affine indices.
    STORE "affine.store" = WRITE.operands(&[one("value", ANY), one("memref", ANY_MEMREF), INDICES]).fold(skip_casts_after_first);
    /// Reads a vector that starts at affine indices.
    VECTOR_LOAD "affine.vector_load" = READ.results(&[one("result", VECTOR)]);
    /// Writes a vector that starts at affine indices.
    VECTOR_STORE "affine.vector_store" = WRITE.operands(&[one("value", VECTOR), one("memref", ANY_MEMREF), INDICES]);
    /// Hints that the element at affine indices will be used soon.
    PREFETCH "affine.prefetch" = READ
        .without(Traits::READS)
        .attrs(&[PREFETCH_HINTS[0], PREFETCH_HINTS[1], PREFETCH_HINTS[2], MAP])
        .fold(skip_casts);
    /// Starts a copy between affine indices that goes on in the background.
    DMA_START "affine.dma_start" = DMA;
    /// Waits for the copy with this tag.
    DMA_WAIT "affine.dma_wait" = DMA;

    /// A loop with affine bounds and a constant step.
    FOR "affine.for" = CONTROL
        .operands(&[many("lowerBoundOperands", INDEX), many("upperBoundOperands", INDEX), many("inits", ANY)])
        .attrs(&[required("lowerBoundMap", AFFINE_MAP_ATTR), required("upperBoundMap", AFFINE_MAP_ATTR), required("step", INDEX_ATTR)])
        .with(Traits::ALLOCATION_SCOPE)
        .speculatable(|op| op.int_attr("step") == Some(1))
        .syntax(control_syntax::parse_for, control_syntax::print_for)
        .verify_regions(checks::for_loop)
        .fold(folds::loop_bounds)
        .rewrites(&[folds::idle_loop]);
    /// Runs one region if a point lies in an affine set, and the other if not.
    IF "affine.if" = CONTROL
        .operands(&[many("indices", ANY)])
        .attrs(&[required("condition", SET)])
        .regions(&[RegionDef::single("thenRegion"), RegionDef::any("elseRegion")])
        .with(Traits::NO_REGION_ARGUMENTS)
        .syntax(control_syntax::parse_if, control_syntax::print_if)
        .verify(checks::condition)
        .fold(folds::condition)
        .rewrites(&[folds::empty_else, folds::decided_condition]);
    /// Nested loops with affine bounds whose iterations may run in any order.
    PARALLEL "affine.parallel" = CONTROL
        .operands(&[many("mapOperands", INDEX)])
        .attrs(&[
            required("reductions", REDUCTIONS),
            required("lowerBoundsMap", AFFINE_MAP_ATTR),
            required("lowerBoundsGroups", GROUPS),
            required("upperBoundsMap", AFFINE_MAP_ATTR),
            required("upperBoundsGroups", GROUPS),
            required("steps", I64_ARRAY_ATTR),
        ])
        .with(Traits::ALLOCATION_SCOPE)
        .syntax(control_syntax::parse_parallel, control_syntax::print_parallel)
        .verify(checks::parallel)
        .fold(folds::parallel_bounds);
    /// Ends a region, with the values that it gives.
    YIELD "affine.yield" = OpSpec::NEW
        .operands(&[many("operands", ANY)])
        .with(Traits::PURE.and(Traits::TERMINATOR).and(Traits::RETURN_LIKE))
        .format("attr-dict ($operands^ `:` type($operands))?")
        .verify(checks::yielded);
}
