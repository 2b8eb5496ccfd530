//! The ops of `memref`.

use spirl_ir::prelude::*;

use super::{DIALECT, checks, folds, layout, reshape_rewrites, rewrites, syntax, view_checks, view_rewrites};
use crate::arith::AtomicKind;
use crate::mixed;

fn is_ranked(ty: Type) -> bool {
    ty.is_memref() && ty.shape().is_some()
}

fn is_linear(ty: Type) -> bool {
    ty.is_memref() && ty.dims().len() == 1
}

fn is_atomic(ty: Type) -> bool {
    ty.is_signless() || ty.is_float()
}

pub(crate) const STATIC_MEMREF: &TypeConstraint =
    &memrefs("statically shaped memref of any type values", |ty| is_ranked(ty) && !ty.dims().contains(&DYNAMIC));
const STRIDED: &TypeConstraint = &memrefs("strided memref of any type values", |ty| layout::strided(ty).is_some());
const LINEAR: &TypeConstraint = &memrefs("1D memref of any type values", is_linear);
const BYTES: &TypeConstraint =
    &memrefs("1D memref of 8-bit signless integer values", |ty| is_linear(ty) && ty.element() == Type::I8);

type_constraints! {
    BASE_BUFFER "strided memref of any type values of rank 0" = |ty| is_ranked(ty) && ty.dims().is_empty();
    SHAPE "1D memref of signless integer or index values" =
        |ty| is_linear(ty) && (SIGNLESS_OR_INDEX.test)(ty.element());
    WITH_DIMENSIONS "unranked.memref of any type values or non-0-ranked.memref of any type values" =
        |ty| ty.is_memref() && ty.shape() != Some(&[]);
    ATOMIC "signless integer or floating-point" = is_atomic;
    ATOMIC_MEMREF "memref of signless integer or floating-point values" = |ty| is_ranked(ty) && is_atomic(ty.element());
}

attr_constraints! {
    POWER_OF_TWO "64-bit signless integer attribute whose value is positive and whose value is a power of two > 0" =
        |attr| is_int_attr(attr, Type::I64) && attr.as_i64().is_some_and(|value| value > 0 && value.count_ones() == 1);
    POSITIVE "32-bit signless integer attribute whose value is positive" =
        |attr| is_int_attr(attr, Type::I32) && attr.as_i64() > Some(0), AttrSyntax::OfType(|| Type::I32);
    LOCALITY "32-bit signless integer attribute whose minimum value is 0 whose maximum value is 3" =
        |attr| is_int_attr(attr, Type::I32) && matches!(attr.as_i64(), Some(0..=3));
    MEMREF_TYPE "memref type attribute" = |attr| attr.as_type().is_some_and(is_ranked);
    REASSOCIATION "Array of 64-bit integer array attributes" = |attr| is_array_of(attr, I64_ARRAY_ATTR.test);
}

pub(crate) const ALIGNMENT: AttrDef = optional_attr("alignment", POWER_OF_TWO);
pub(crate) const ACCESS_ATTRS: &[AttrDef] =
    &[defaulted("nontemporal", BOOL_ATTR, || Attr::bool(false)).or_absent(), ALIGNMENT];
pub(crate) const INDICES: ValueDef = many("indices", INDEX);
pub(crate) const PREFETCH_HINTS: [AttrDef; 3] =
    [required("isWrite", BOOL_ATTR), required("localityHint", LOCALITY), required("isDataCache", BOOL_ATTR)];

/// Names the result after the op.
pub(crate) fn name_result(op: OpRef, names: &mut Namer) {
    names.set(op.result(0), format_args!("{}", &op.name()[op.def().dialect.name.len() + 1..]));
}

static ACCESS: OpSpec = OpSpec::NEW.fold(folds::skip_casts);
static READ_MODIFY_WRITE: OpSpec =
    OpSpec::NEW.results(&[one("result", ATOMIC)]).with(Traits::READS.and(Traits::WRITES));
static YIELD: OpSpec = OpSpec::NEW.with(Traits::PURE.and(Traits::TERMINATOR).and(Traits::RETURN_LIKE));

static ALLOCATION: OpSpec = OpSpec::NEW
    .operands(&[many("dynamicSizes", INDEX), many("symbolOperands", INDEX)])
    .attrs(&[ALIGNMENT])
    .results(&[one("memref", ANY_MEMREF)])
    .with(Traits::ALLOCATES)
    .format("`(` $dynamicSizes `)` (`` `[` $symbolOperands^ `]`)? attr-dict `:` type($memref)")
    .verify(checks::allocation)
    .rewrites(&[rewrites::constant_sizes, rewrites::unread_allocation])
    .names(name_result);

static ALIAS: OpSpec = OpSpec::NEW.with(Traits::PURE).directives(&[&mixed::SQUARE]).names(name_result);
static CONVERSION: OpSpec = ALIAS
    .operands(&[one("source", ANY_RANK_MEMREF)])
    .results(&[one("dest", ANY_RANK_MEMREF)])
    .with(Traits::CAST)
    .format("$source attr-dict `:` type($source) `to` type($dest)")
    .verify(view_checks::cast);
static SLICE: OpSpec = ALIAS.attrs(&[
    required("static_offsets", DENSE_I64_ARRAY_ATTR),
    required("static_sizes", DENSE_I64_ARRAY_ATTR),
    required("static_strides", DENSE_I64_ARRAY_ATTR),
]);
static INSPECTION: OpSpec =
    OpSpec::NEW.with(Traits::PURE).format("$source `:` type($source) `->` type(results) attr-dict");

ops! { DIALECT;
    /// Reads an element.
    LOAD "memref.load" = ACCESS
        .operands(&[one("memref", ANY_MEMREF), INDICES])
        .attrs(ACCESS_ATTRS)
        .results(&[one("result", ANY)])
        .with(Traits::READS)
        .types(&[derived("result", "memref", Type::element, "result type matches element type of 'memref'")])
        .format("$memref `[` $indices `]` attr-dict `:` type($memref)")
        .verify(checks::load);
    /// Writes an element.
    STORE "memref.store" = ACCESS
        .operands(&[one("value", ANY), one("memref", ANY_MEMREF), INDICES])
        .attrs(ACCESS_ATTRS)
        .with(Traits::WRITES)
        .types(&[derived("value", "memref", Type::element, "type of 'value' matches element type of 'memref'")])
        .format("$value `,` $memref `[` $indices `]` attr-dict `:` type($memref)")
        .verify(checks::store)
        .fold(folds::skip_casts_after_first);
    /// Combines a value into an element atomically, and returns what the element held.
    ATOMIC_RMW "memref.atomic_rmw" = READ_MODIFY_WRITE
        .attrs(&[required("kind", AtomicKind::ATTR)])
        .operands(&[one("value", ATOMIC), one("memref", ATOMIC_MEMREF), INDICES])
        .types(&[
            same(&["value", "result"]),
            derived("value", "memref", Type::element, "value type matches element type of memref"),
        ])
        .format("$kind $value `,` $memref `[` $indices `]` attr-dict `:` `(` type($value) `,` type($memref) `)` `->` type($result)")
        .verify(checks::atomic_rmw)
        .fold(folds::skip_casts);
    /// Replaces an element atomically with what its region makes of it.
    GENERIC_ATOMIC_RMW "memref.generic_atomic_rmw" = READ_MODIFY_WRITE
        .operands(&[one("memref", ATOMIC_MEMREF), INDICES])
        .regions(&[RegionDef::any("atomic_body")])
        .with(Traits::SINGLE_BLOCK)
        .terminator(&ATOMIC_YIELD)
        .types(&[derived("result", "memref", Type::element, "result type matches element type of memref")])
        .format("$memref `[` $indices `]` `:` type($memref) $atomic_body attr-dict")
        .verify(checks::generic_atomic_rmw);
    /// Gives the new element of a `memref.generic_atomic_rmw`.
    ATOMIC_YIELD "memref.atomic_yield" = YIELD
        .operands(&[one("result", ANY)])
        .parents(&["memref.generic_atomic_rmw"])
        .format("$result attr-dict `:` type($result)")
        .verify(checks::atomic_yield);
    /// Copies every element to a memref of the same shape.
    COPY "memref.copy" = OpSpec::NEW
        .operands(&[one("source", ANY_RANK_MEMREF), one("target", ANY_RANK_MEMREF)])
        .with(Traits::READS.and(Traits::WRITES))
        .format("$source `,` $target attr-dict `:` type($source) `to` type($target)")
        .verify(checks::copy)
        .fold(folds::copy)
        .rewrites(&[rewrites::idle_copy]);
    /// Hints that an element will be used soon.
    PREFETCH "memref.prefetch" = ACCESS
        .operands(&[one("memref", ANY_MEMREF), INDICES])
        .attrs(&PREFETCH_HINTS)
        .with(Traits::WRITES)
        .syntax(syntax::parse_prefetch, syntax::print_prefetch)
        .verify(checks::prefetch);
    /// Starts a copy that goes on in the background.
    DMA_START "memref.dma_start" = ACCESS
        .operands(&[many("operands", ANY)])
        .syntax(syntax::parse_dma_start, syntax::print_dma_start)
        .verify(checks::dma_start);
    /// Waits for the copy with this tag.
    DMA_WAIT "memref.dma_wait" = ACCESS
        .operands(&[one("tagMemRef", ANY_MEMREF), many("tagIndices", INDEX), one("numElements", INDEX)])
        .format("$tagMemRef `[` $tagIndices `]` `,` $numElements attr-dict `:` type($tagMemRef)")
        .verify(checks::dma_wait);

    /// A new buffer that lasts until it is freed.
    ALLOC "memref.alloc" = ALLOCATION;
    /// A new buffer that lasts until the function or allocation scope ends.
    ALLOCA "memref.alloca" = ALLOCATION.verify(checks::alloca);
    /// A buffer of another length with the same leading elements. The old one is freed.
    REALLOC "memref.realloc" = OpSpec::NEW
        .operands(&[one("source", LINEAR), optional("dynamicResultSize", INDEX)])
        .attrs(&[ALIGNMENT])
        .results(&[one("result", LINEAR)])
        .with(Traits::FREES.and(Traits::ALLOCATES))
        .format("$source (`(` $dynamicResultSize^ `)`)? attr-dict `:` type($source) `to` type($result)")
        .verify(checks::realloc)
        .rewrites(&[rewrites::unread_allocation]);
    /// Frees a buffer.
    DEALLOC "memref.dealloc" = ACCESS
        .operands(&[one("memref", ANY_RANK_MEMREF)])
        .with(Traits::FREES)
        .format("$memref attr-dict `:` type($memref)");
    /// Runs its region, and frees what `memref.alloca` made there.
    ALLOCA_SCOPE "memref.alloca_scope" = OpSpec::NEW
        .results(&[many("results", ANY)])
        .regions(&[RegionDef::single("bodyRegion")])
        .with(Traits::ALLOCATION_SCOPE.and(Traits::SINGLE_BLOCK).and(Traits::RECURSIVE_EFFECTS))
        .with(Traits::NO_REGION_ARGUMENTS)
        .terminator(&ALLOCA_SCOPE_RETURN)
        .syntax(syntax::parse_alloca_scope, syntax::print_alloca_scope)
        .verify_regions(checks::alloca_scope)
        .rewrites(&[rewrites::inline_scope, rewrites::hoist_allocations]);
    /// Gives the results of a `memref.alloca_scope`.
    ALLOCA_SCOPE_RETURN "memref.alloca_scope.return" = YIELD
        .operands(&[many("results", ANY)])
        .parents(&["memref.alloca_scope"])
        .format("attr-dict ($results^ `:` type($results))?");
    /// A named buffer that lasts as long as the program, or the declaration of one.
    GLOBAL "memref.global" = OpSpec::NEW
        .attrs(&[
            required("sym_name", SYMBOL_NAME_ATTR),
            optional_attr("sym_visibility", STRING_ATTR),
            required("type", MEMREF_TYPE),
            optional_attr("initial_value", ANY_ATTR),
            optional_attr("constant", UNIT_ATTR),
            ALIGNMENT,
        ])
        .with(Traits::SYMBOL)
        .directives(&[&syntax::CONTENTS])
        .format("($sym_visibility^)? (`constant` $constant^)? $sym_name `:` custom<Contents>($type, $initial_value) attr-dict")
        .verify(checks::global);
    /// The buffer of a `memref.global`.
    GET_GLOBAL "memref.get_global" = OpSpec::NEW
        .attrs(&[required("name", FLAT_SYMBOL_ATTR)])
        .results(&[one("result", STATIC_MEMREF)])
        .with(Traits::PURE)
        .format("$name `:` type($result) attr-dict")
        .verify_symbols(checks::get_global);

    /// The size of a dimension.
    DIM "memref.dim" = OpSpec::NEW
        .operands(&[one("source", WITH_DIMENSIONS), one("index", INDEX)])
        .results(&[one("result", INDEX)])
        .with(Traits::NO_EFFECT)
        .speculatable(folds::has_dimension)
        .format("attr-dict $source `,` $index `:` type($source)")
        .names(name_result)
        .fold(folds::dim)
        .rewrites(&[view_rewrites::dim_of_reshape]);
    /// The number of dimensions.
    RANK "memref.rank" = OpSpec::NEW
        .operands(&[one("memref", ANY_RANK_MEMREF)])
        .results(&[one("result", INDEX)])
        .with(Traits::PURE)
        .format("$memref attr-dict `:` type($memref)")
        .fold(folds::rank);
    /// The address of the underlying buffer.
    EXTRACT_ALIGNED_POINTER_AS_INDEX "memref.extract_aligned_pointer_as_index" = INSPECTION
        .operands(&[one("source", ANY_RANK_MEMREF)])
        .results(&[one("aligned_pointer", INDEX)])
        .names(|op, names| names.set(op.result(0), format_args!("intptr")));
    /// The underlying buffer, and the offset, sizes and strides of a view of it.
    EXTRACT_STRIDED_METADATA "memref.extract_strided_metadata" = INSPECTION
        .operands(&[one("source", STRIDED)])
        .results(&[one("base_buffer", BASE_BUFFER), one("offset", INDEX), many("sizes", INDEX), many("strides", INDEX)])
        .with(Traits::SAME_VARIADIC_SIZES)
        .infer(view_checks::metadata_types)
        .rewrites(&[view_rewrites::constant_metadata, view_rewrites::metadata_of_cast]);

    /// The same memref under a type that knows more or less about its sizes and layout.
    CAST "memref.cast" = CONVERSION.fold(folds::cast);
    /// The same memref as seen from another memory space.
    MEMORY_SPACE_CAST "memref.memory_space_cast" = CONVERSION.names(|op, names| names.set(op.result(0), format_args!("memspacecast")))
        .fold(folds::memory_space_cast);
    /// The same memref, with a promise that its buffer is aligned to so many bytes.
    ASSUME_ALIGNMENT "memref.assume_alignment" = ALIAS
        .operands(&[one("memref", ANY_MEMREF)])
        .attrs(&[required("alignment", POSITIVE)])
        .results(&[one("result", ANY_MEMREF)])
        .with(Traits::SAME_TYPES)
        .format("$memref `,` $alignment attr-dict `:` type($memref)")
        .verify(checks::assume_alignment)
        .names(|op, names| names.set(op.result(0), format_args!("assume_align")))
        .fold(folds::assume_alignment);
    /// The same memrefs, with a promise that no two overlap.
    DISTINCT_OBJECTS "memref.distinct_objects" = OpSpec::NEW
        .operands(&[many("operands", ANY_MEMREF)])
        .results(&[many("results", ANY_MEMREF)])
        .with(Traits::PURE)
        .infer(|types, _| Ok(types.into()))
        .format("$operands attr-dict `:` type($operands)")
        .verify(checks::distinct_objects);
    /// A view of a box of elements, perhaps with steps, that may drop dimensions of size one.
    SUBVIEW "memref.subview" = SLICE
        .operands(&[one("source", ANY_MEMREF), many("offsets", INDEX), many("sizes", INDEX), many("strides", INDEX)])
        .results(&[one("result", ANY_MEMREF)])
        .format(
            "$source `` custom<Mixed>($offsets, $static_offsets) custom<Mixed>($sizes, $static_sizes)
             custom<Mixed>($strides, $static_strides) attr-dict `:` type($source) `to` type($result)",
        )
        .verify(view_checks::subview)
        .fold(folds::subview)
        .rewrites(&[view_rewrites::constant_subview, view_rewrites::subview_of_cast, view_rewrites::whole_subview]);
    /// A view of the underlying buffer with a new offset, sizes and strides.
    REINTERPRET_CAST "memref.reinterpret_cast" = SLICE
        .operands(&[one("source", ANY_RANK_MEMREF), many("offsets", INDEX), many("sizes", INDEX), many("strides", INDEX)])
        .results(&[one("result", STRIDED)])
        .format(
            "$source `to` `offset` `` `:` custom<Mixed>($offsets, $static_offsets) `` `,`
             `sizes` `` `:` custom<Mixed>($sizes, $static_sizes) `` `,`
             `strides` `` `:` custom<Mixed>($strides, $static_strides) attr-dict `:` type($source) `to` type($result)",
        )
        .verify(view_checks::reinterpret_cast)
        .fold(folds::reinterpret_cast)
        .rewrites(&[view_rewrites::cast_of_buffer, view_rewrites::constant_reinterpretation]);
    /// A view that splits dimensions.
    EXPAND_SHAPE "memref.expand_shape" = ALIAS
        .operands(&[one("src", STRIDED), many("output_shape", INDEX)])
        .attrs(&[required("reassociation", REASSOCIATION), required("static_output_shape", DENSE_I64_ARRAY_ATTR)])
        .results(&[one("result", STRIDED)])
        .format(
            "$src $reassociation `output_shape` custom<Mixed>($output_shape, $static_output_shape) attr-dict
             `:` type($src) `into` type($result)",
        )
        .verify(view_checks::expand_shape)
        .fold(folds::reshape)
        .rewrites(&[reshape_rewrites::merge_alike, reshape_rewrites::expand_of_collapse, reshape_rewrites::reshape_of_cast]);
    /// A view that merges neighbouring dimensions.
    COLLAPSE_SHAPE "memref.collapse_shape" = ALIAS
        .operands(&[one("src", STRIDED)])
        .attrs(&[required("reassociation", REASSOCIATION)])
        .results(&[one("result", STRIDED)])
        .format("$src $reassociation attr-dict `:` type($src) `into` type($result)")
        .verify(view_checks::collapse_shape)
        .fold(folds::reshape)
        .rewrites(&[reshape_rewrites::merge_alike, reshape_rewrites::collapse_of_expand, reshape_rewrites::reshape_of_cast]);
    /// A view of a contiguous memref with the sizes that another memref holds.
    RESHAPE "memref.reshape" = ALIAS
        .operands(&[one("source", ANY_RANK_MEMREF), one("shape", SHAPE)])
        .results(&[one("result", ANY_RANK_MEMREF)])
        .with(Traits::READS)
        .format("$source `(` $shape `)` attr-dict `:` functional-type(operands, results)")
        .verify(view_checks::reshape);
    /// A view with the dimensions in another order.
    TRANSPOSE "memref.transpose" = ALIAS
        .operands(&[one("in", STRIDED)])
        .attrs(&[required("permutation", AFFINE_MAP_ATTR)])
        .results(&[one("result", STRIDED)])
        .syntax(syntax::parse_transpose, syntax::print_transpose)
        .verify(view_checks::transpose)
        .fold(folds::transpose);
    /// A view of bytes as elements of another type.
    VIEW "memref.view" = ALIAS
        .operands(&[one("source", BYTES), one("byte_shift", INDEX), many("sizes", INDEX)])
        .results(&[one("result", ANY_MEMREF)])
        .format("$source `[` $byte_shift `]` `` `[` $sizes `]` attr-dict `:` type($source) `to` type($result)")
        .verify(view_checks::view)
        .fold(folds::view)
        .rewrites(&[rewrites::constant_sizes]);
}
