//! The ops of `vector`.

use spirl_ir::prelude::*;

use super::attrs::KIND;
use super::{DIALECT, IteratorType, Kind, Punctuation, checks, contraction, masking, memory_checks, shape, transfer};
use super::{folds, mask_rewrites, position_folds, reduction_rewrites, rewrites, slices, transfer_folds};
use crate::arith::FAST_MATH_ATTR;
use crate::memref::folds::{skip_casts_of_dense_rows, unchanged};
use crate::memref::{ACCESS_ATTRS, ALIGNMENT, INDICES, STATIC_MEMREF, name_result};
use crate::mixed;
use crate::tensor::{ELEMENTS, RANKED_TENSOR};

const fn vectors(summary: &'static str, test: fn(Type) -> bool) -> TypeConstraint {
    TypeConstraint::new(summary, test).of_kind("builtin.vector", Type::is_vector)
}

/// Whether `ty` is a vector of at least one dimension.
fn has_dims(ty: Type) -> bool {
    ty.is_vector() && shape::rank(ty) > 0
}

fn is_mask(ty: Type) -> bool {
    has_dims(ty) && ty.element() == Type::I1
}

const ANY_RANK: &TypeConstraint = &vectors("vector of any type values", Type::is_vector);
const VECTOR: &TypeConstraint = &vectors("vector of any type values", has_dims);
const FIXED: &TypeConstraint =
    &vectors("fixed-length vector of any type values", |ty| ty.is_vector() && !ty.is_scalable());
const FLOATS: &TypeConstraint =
    &vectors("vector of floating-point values", |ty| ty.is_vector() && ty.element().is_float());
const BITS: &TypeConstraint = &vectors("vector of 1-bit signless integer values", is_mask);
const ANY_RANK_MASK: &TypeConstraint = &vectors(BITS.summary, |ty| ty.is_vector() && ty.element() == Type::I1);
const FIXED_MASK: &TypeConstraint =
    &vectors("fixed-length vector of 1-bit signless integer values", |ty| is_mask(ty) && !ty.is_scalable());
const OFFSETS: &TypeConstraint = &vectors("vector of integer or index values", |ty| {
    has_dims(ty) && (ty.element().is_integer() || ty.element().is_index())
});
const ROW: &TypeConstraint = &vectors(" of ranks 1", |ty| ty.is_vector() && shape::rank(ty) == 1);
const SCALABLE_ROW: &TypeConstraint = &vectors(ROW.summary, |ty| ty.is_scalable() && shape::rank(ty) == 1);
const INDEX_ROW: &TypeConstraint =
    &vectors("vector of index values of ranks 1", |ty| (ROW.test)(ty) && ty.element().is_index());

type_constraints! {
    TENSOR_OR_MEMREF "Tensor or MemRef of any type values" = |ty| ty.is_tensor() || (ANY_MEMREF.test)(ty);
    PRINTABLE "" = |ty| ty.is_vector() || ty.is_scalar();
}

attr_constraints! {
    BOOL_ARRAY "1-bit boolean array attribute" = |attr| is_array_of(attr, BOOL_ATTR.test);
    ITERATORS "Iterator type should be an enum." = |attr| is_array_of(attr, |item| IteratorType::of(item).is_some());
    TEXT "An Attribute containing a string" = STRING_ATTR.test;
}

/// Whether operand `INDEX` has the element type of the first result.
fn shares_element<const INDEX: usize>(op: OpRef) -> bool {
    op.operand_type(INDEX).element() == op.result_type().element()
}

/// The type with the last dimension of `ty` doubled or halved.
fn scaled<const TIMES: i64, const OVER: i64>(ty: Type) -> Type {
    let mut dims = shape::of(ty);
    match dims.last_mut() {
        Some(last) => last.size = last.size.saturating_mul(TIMES) / OVER,
        None => dims.push(shape::Dim { size: TIMES, scalable: false }),
    }
    shape::vector(dims, ty.element())
}

fn is_aligned(op: OpRef, part: Type) -> bool {
    op.int_attr("pos").is_some_and(|position| position.checked_rem(shape::product(part.dims())) == Some(0))
}

const KEEPS_ELEMENT: TypeRule = holds(shares_element::<0>, "operand and result have same element type");
const KEEPS_SOURCE_ELEMENT: TypeRule = holds(shares_element::<0>, "source operand and result have same element type");
const POSITION: AttrDef = required("static_position", DENSE_I64_ARRAY_ATTR);
/// The verifiers of its ops check it, with a message of their own.
const ADDS_BY_DEFAULT: AttrDef = defaulted("kind", ANY_ATTR, || Kind::Add.attr());
const TRANSFER_ATTRS: &[AttrDef] = &[required("permutation_map", AFFINE_MAP_ATTR), required("in_bounds", BOOL_ARRAY)];

static PURE: OpSpec = OpSpec::NEW.with(Traits::PURE).directives(&[&mixed::SQUARE, &ELEMENTS]);
static MASKABLE: OpSpec = PURE.effects(masking::effects);
static CONVERSION: OpSpec = PURE
    .operands(&[one("source", ANY_RANK)])
    .results(&[one("result", ANY_RANK)])
    .format("$source attr-dict `:` type($source) `to` type($result)");
static NEW_MASK: OpSpec = PURE.results(&[one("result", ANY_RANK_MASK)]);

static MASKED_READ: OpSpec = OpSpec::NEW
    .attrs(&[ALIGNMENT])
    .results(&[one("result", VECTOR)])
    .with(Traits::READS)
    .format("$base `[` $indices `]` `,` $mask `,` $pass_thru attr-dict `:` type($base) `,` type($mask) `,` type($pass_thru) `into` type($result)")
    .verify(memory_checks::masked_access)
    .rewrites(&[mask_rewrites::known_mask]);
static MASKED_WRITE: OpSpec = OpSpec::NEW
    .attrs(&[ALIGNMENT])
    .with(Traits::WRITES)
    .format("$base `[` $indices `]` `,` $mask `,` $valueToStore attr-dict `:` type($base) `,` type($mask) `,` type($valueToStore)")
    .verify(memory_checks::masked_access)
    .rewrites(&[mask_rewrites::known_mask]);
static TRANSFER: OpSpec = OpSpec::NEW
    .attrs(TRANSFER_ATTRS)
    .syntax(transfer::parse, transfer::print)
    .verify(transfer::verify)
    .effects(transfer::effects)
    .speculatable(|op| op.ty(op.group("base")[0]).is_tensor());

ops! { DIALECT;
    /// An element, or a vector of lower rank, at a position.
    EXTRACT "vector.extract" = PURE
        .operands(&[one("source", ANY_RANK), many("dynamic_position", INDEX)])
        .attrs(&[POSITION])
        .results(&[one("result", ANY)])
        .types(&[KEEPS_ELEMENT])
        .format("$source `` custom<Mixed>($dynamic_position, $static_position) attr-dict `:` type($result) `from` type($source)")
        .verify(checks::extract)
        .fold(position_folds::extract)
        .rewrites(&[
            rewrites::extract_of_broadcast,
            mask_rewrites::extract_of_mask,
            rewrites::extract_of_shape_cast,
            rewrites::extract_of_elements,
        ]);
    /// A vector with an element, or a vector of lower rank, replaced at a position.
    INSERT "vector.insert" = PURE
        .operands(&[one("valueToStore", ANY), one("dest", ANY_RANK), many("dynamic_position", INDEX)])
        .attrs(&[POSITION])
        .results(&[one("result", ANY_RANK)])
        .types(&[KEEPS_SOURCE_ELEMENT, same(&["dest", "result"])])
        .format("$valueToStore `,` $dest custom<Mixed>($dynamic_position, $static_position) attr-dict `:` type($valueToStore) `into` type($dest)")
        .verify(checks::insert)
        .fold(position_folds::insert)
        .rewrites(&[rewrites::insert_as_broadcast, rewrites::complete_insertions]);
    /// A box of elements.
    EXTRACT_STRIDED_SLICE "vector.extract_strided_slice" = CONVERSION
        .operands(&[one("source", VECTOR)])
        .attrs(&[required("offsets", I64_ARRAY_ATTR), required("sizes", I64_ARRAY_ATTR), required("strides", I64_ARRAY_ATTR)])
        .results(&[one("result", VECTOR)])
        .types(&[KEEPS_ELEMENT])
        .verify(checks::extract_slice)
        .fold(slices::fold_extraction)
        .rewrites(&[
            slices::slice_of_create_mask,
            slices::slice_of_constant_mask,
            slices::slice_of_broadcast,
            slices::contiguous_slice,
        ]);
    /// A vector with a box of elements replaced.
    INSERT_STRIDED_SLICE "vector.insert_strided_slice" = PURE
        .operands(&[one("valueToStore", VECTOR), one("dest", VECTOR)])
        .attrs(&[required("offsets", I64_ARRAY_ATTR), required("strides", I64_ARRAY_ATTR)])
        .results(&[one("result", VECTOR)])
        .types(&[holds(shares_element::<0>, "operand #0 and result have same element type"), same(&["dest", "result"])])
        .format("$valueToStore `,` $dest attr-dict `:` type($valueToStore) `into` type($dest)")
        .verify(checks::insert_slice)
        .fold(unchanged)
        .rewrites(&[slices::idle_insertion, slices::constant_insertion]);
    /// A run of elements of a scalable vector.
    SCALABLE_EXTRACT "vector.scalable.extract" = PURE
        .operands(&[one("source", SCALABLE_ROW)])
        .attrs(&[required("pos", I64_ATTR)])
        .results(&[one("result", ROW)])
        .types(&[
            holds(shares_element::<0>, "all of {source, result} have same element type"),
            holds(|op| is_aligned(op, op.result_type()), "position is a multiple of the result length."),
        ])
        .format("$source `[` $pos `]` attr-dict `:` type($result) `from` type($source)");
    /// A scalable vector with a run of elements replaced.
    SCALABLE_INSERT "vector.scalable.insert" = PURE
        .operands(&[one("valueToStore", ROW), one("dest", SCALABLE_ROW)])
        .attrs(&[required("pos", I64_ATTR)])
        .results(&[one("result", SCALABLE_ROW)])
        .types(&[
            holds(|op| op.operand_type(0).element() == op.operand_type(1).element(), "all of {valueToStore, dest} have same element type"),
            same(&["dest", "result"]),
            holds(|op| is_aligned(op, op.operand_type(0)), "position is a multiple of the source length."),
        ])
        .format("$valueToStore `,` $dest `[` $pos `]` attr-dict `:` type($valueToStore) `into` type($dest)");
    /// A vector of these elements, in row-major order.
    FROM_ELEMENTS "vector.from_elements" = PURE
        .operands(&[many("elements", ANY)])
        .results(&[one("dest", FIXED)])
        .types(&[holds(|op| crate::tensor::are_elements(op.result_type(), &op.operand_types()), "shaped type 'dest' matches 'elements' element count and types")])
        .format("$elements attr-dict `:` custom<Elements>(type($dest), type($elements))")
        .fold(folds::from_elements)
        .rewrites(&[rewrites::equal_elements, rewrites::consecutive_elements]);
    /// The elements of a vector, in row-major order.
    TO_ELEMENTS "vector.to_elements" = PURE
        .operands(&[one("source", ANY_RANK)])
        .results(&[many("elements", ANY)])
        .types(&[holds(|op| crate::tensor::are_elements(op.operand_type(0), &op.result_types()), "shaped type 'source' matches 'elements' element count and types")])
        .format("$source attr-dict `:` custom<Elements>(type($source), type($elements))")
        .fold(folds::to_elements)
        .rewrites(&[rewrites::elements_of_broadcast]);

    /// A scalar or a vector repeated along new leading dimensions and along those of size one.
    BROADCAST "vector.broadcast" = CONVERSION
        .operands(&[one("source", ANY)])
        .types(&[KEEPS_SOURCE_ELEMENT])
        .verify(|op| shape::broadcast_fault(op.operand_type(0), op.result_type()).map_or(Ok(()), |fault| Err(op.error(fault))))
        .fold(folds::broadcast)
        .rewrites(&[rewrites::broadcast_of_broadcast]);
    /// The same elements in the same order, in another shape.
    SHAPE_CAST "vector.shape_cast" = CONVERSION.verify(checks::shape_cast)
        .fold(folds::shape_cast)
        .rewrites(&[mask_rewrites::shape_cast_of_mask, rewrites::shape_cast_of_broadcast]);
    /// The same bits as elements of another type.
    BITCAST "vector.bitcast" = CONVERSION
        .types(&[holds(|op| shape::rank(op.operand_type(0)) == shape::rank(op.result_type()), "all of {source, result} have same rank")])
        .verify(checks::bitcast)
        .fold(folds::bitcast);
    /// A vector with its dimensions in another order.
    TRANSPOSE "vector.transpose" = CONVERSION
        .attrs(&[required("permutation", DENSE_I64_ARRAY_ATTR)])
        .types(&[KEEPS_ELEMENT])
        .format("$source `,` $permutation attr-dict `:` type($source) `to` type($result)")
        .verify(checks::transpose)
        .fold(folds::transpose)
        .rewrites(&[
            mask_rewrites::transpose_of_mask,
            rewrites::transpose_of_shape_cast,
            rewrites::transpose_of_transpose,
            rewrites::transpose_of_elements,
            rewrites::transpose_of_broadcast,
        ]);
    /// Rows chosen by number from two vectors laid end to end.
    SHUFFLE "vector.shuffle" = PURE
        .operands(&[one("v1", FIXED), one("v2", FIXED)])
        .attrs(&[required("mask", DENSE_I64_ARRAY_ATTR)])
        .results(&[one("vector", VECTOR)])
        .types(&[
            holds(shares_element::<0>, "first operand v1 and result have same element type"),
            holds(shares_element::<1>, "second operand v2 and result have same element type"),
        ])
        .infer(checks::shuffle_type)
        .format("$v1 `,` $v2 $mask attr-dict `:` type(operands)")
        .verify(checks::shuffle)
        .fold(folds::shuffle)
        .rewrites(&[rewrites::shuffle_as_broadcast, rewrites::shuffle_as_interleave]);
    /// The elements of two vectors in turn, along the last dimension.
    INTERLEAVE "vector.interleave" = PURE
        .operands(&[one("lhs", ANY_RANK), one("rhs", ANY_RANK)])
        .results(&[one("result", VECTOR)])
        .types(&[same(&["lhs", "rhs"]), derived("result", "lhs", scaled::<2, 1>, "type of 'result' is double the width of the inputs")])
        .format("$lhs `,` $rhs attr-dict `:` type($lhs) `->` type($result)");
    /// The even elements and the odd elements, along the last dimension.
    DEINTERLEAVE "vector.deinterleave" = PURE
        .operands(&[one("source", VECTOR)])
        .results(&[one("res1", VECTOR), one("res2", VECTOR)])
        .types(&[
            holds(
                |op| op.operand_type(0).dims().last().is_some_and(|size| size % 2 == 0),
                "the trailing dimension of the source vector has an even number of elements",
            ),
            derived("res1", "source", scaled::<1, 2>, "the trailing dimension of the results is half the width of source trailing dimension"),
            same(&["res1", "res2"]),
        ])
        .format("$source attr-dict `:` type($source) `->` type($res1)");
    /// The indices from zero up.
    STEP "vector.step" = PURE.results(&[one("result", INDEX_ROW)]).format("attr-dict `:` type($result)")
        .rewrites(&[rewrites::step_comparison]);
    /// What the size of each scalable dimension is multiplied by.
    VSCALE "vector.vscale" = PURE.results(&[one("res", INDEX)]).format("attr-dict").names(name_result);

    /// A product and a sum, rounded once.
    FMA "vector.fma" = PURE
        .operands(&[one("lhs", FLOATS), one("rhs", FLOATS), one("acc", FLOATS)])
        .results(&[one("result", FLOATS)])
        .with(Traits::ELEMENTWISE.and(Traits::UNFOLDED))
        .types(&[same(&["lhs", "rhs", "acc", "result"])])
        .format("$lhs `,` $rhs `,` $acc attr-dict `:` type($lhs)")
        .evaluate(|e| e.float(0)?.mul_add(&e.float(1)?, &e.float(2)?).map(Scalar::Float));
    /// The elements of a one-dimensional vector combined into one.
    REDUCTION "vector.reduction" = MASKABLE
        .attrs(&[required("kind", KIND), FAST_MATH_ATTR])
        .operands(&[one("vector", ANY_RANK), optional("acc", ANY)])
        .results(&[one("dest", ANY)])
        .types(&[KEEPS_SOURCE_ELEMENT, derived("acc", "dest", |ty| ty, "dest and acc have the same type")])
        .format("$kind `,` $vector (`,` $acc^)? (`fastmath` `` $fastmath^)? attr-dict `:` type($vector) `into` type($dest)")
        .verify(checks::reduction)
        .rewrites(&[reduction_rewrites::single_element]);
    /// A vector with the elements along some dimensions combined.
    MULTI_REDUCTION "vector.multi_reduction" = MASKABLE
        .attrs(&[required("kind", KIND), required("reduction_dims", DENSE_I64_ARRAY_ATTR)])
        .operands(&[one("source", VECTOR), one("acc", ANY)])
        .results(&[one("dest", ANY)])
        .types(&[same(&["dest", "acc"]), KEEPS_SOURCE_ELEMENT])
        .format("$kind `,` $source `,` $acc attr-dict $reduction_dims `:` type($source) `to` type($dest)")
        .verify(checks::multi_reduction)
        .rewrites(&[reduction_rewrites::unit_dimensions]);
    /// The running combination along one dimension, and the last of them.
    SCAN "vector.scan" = PURE
        .attrs(&[required("kind", KIND), required("reduction_dim", I64_ATTR), required("inclusive", BOOL_ATTR)])
        .operands(&[one("source", VECTOR), one("initial_value", ANY_RANK)])
        .results(&[one("dest", VECTOR), one("accumulated_value", ANY_RANK)])
        .types(&[same(&["source", "dest"]), same(&["initial_value", "accumulated_value"])])
        .format("$kind `,` $source `,` $initial_value attr-dict `:` type($source) `,` type($initial_value)")
        .verify(checks::scan);
    /// Products of the elements of two vectors, combined into an accumulator, as in a matrix product.
    CONTRACT "vector.contract" = MASKABLE
        .operands(&[one("lhs", VECTOR), one("rhs", VECTOR), one("acc", ANY)])
        .attrs(&[required("indexing_maps", ARRAY_ATTR), required("iterator_types", ITERATORS), ADDS_BY_DEFAULT])
        .results(&[one("result", ANY)])
        .types(&[
            holds(|op| op.operand_type(0).element() == op.operand_type(1).element(), "lhs and rhs have same element type"),
            holds(shares_element::<2>, "third operand acc and result have same element type"),
        ])
        .syntax(contraction::parse, contraction::print)
        .verify(contraction::verify)
        .rewrites(&[reduction_rewrites::added_to_contraction]);
    /// The product of each element of one vector with each of another, or with a scalar.
    OUTER_PRODUCT "vector.outerproduct" = MASKABLE
        .operands(&[one("lhs", VECTOR), one("rhs", ANY), optional("acc", VECTOR)])
        .attrs(&[ADDS_BY_DEFAULT])
        .results(&[one("result", VECTOR)])
        .types(&[
            holds(shares_element::<0>, "lhs operand and result have same element type"),
            holds(shares_element::<1>, "rhs operand and result have same element type"),
        ])
        .syntax(contraction::parse_outer_product, contraction::print_outer_product)
        .verify(contraction::verify_outer_product);

    /// A mask that is true below a constant bound in each dimension.
    CONSTANT_MASK "vector.constant_mask" = NEW_MASK
        .attrs(&[required("mask_dim_sizes", DENSE_I64_ARRAY_ATTR)])
        .format("$mask_dim_sizes attr-dict `:` type(results)")
        .verify(masking::verify_constant_mask)
        .fold(folds::constant_mask);
    /// A mask that is true below a computed bound in each dimension.
    CREATE_MASK "vector.create_mask" = NEW_MASK
        .operands(&[many("operands", INDEX)])
        .format("$operands attr-dict `:` type(results)")
        .verify(masking::verify_create_mask)
        .rewrites(&[mask_rewrites::constant_bounds]);
    /// Runs the op in its region on the elements where a mask is true.
    MASK "vector.mask" = OpSpec::NEW
        .operands(&[one("mask", BITS), optional("passthru", ANY)])
        .results(&[many("results", ANY)])
        .regions(&[RegionDef::single("maskRegion")])
        .with(Traits::SINGLE_BLOCK.and(Traits::RECURSIVE_EFFECTS).and(Traits::NO_REGION_ARGUMENTS))
        .syntax(masking::parse, masking::print)
        .verify_regions(masking::verify)
        .rewrites(&[mask_rewrites::needless_mask]);
    /// Gives the results of a `vector.mask`.
    YIELD "vector.yield" = PURE
        .operands(&[many("operands", ANY)])
        .with(Traits::TERMINATOR.and(Traits::RETURN_LIKE))
        .format("attr-dict ($operands^ `:` type($operands))?");

    /// Reads a box of neighbouring elements.
    LOAD "vector.load" = OpSpec::NEW
        .operands(&[one("base", ANY_MEMREF), INDICES])
        .attrs(ACCESS_ATTRS)
        .results(&[one("result", ANY_RANK)])
        .with(Traits::READS)
        .format("$base `[` $indices `]` attr-dict `:` type($base) `,` type($result)")
        .verify(memory_checks::plain_access)
        .fold(skip_casts_of_dense_rows);
    /// Writes a box of neighbouring elements.
    STORE "vector.store" = OpSpec::NEW
        .operands(&[one("valueToStore", ANY_RANK), one("base", ANY_MEMREF), INDICES])
        .attrs(ACCESS_ATTRS)
        .with(Traits::WRITES)
        .format("$valueToStore `,` $base `[` $indices `]` attr-dict `:` type($base) `,` type($valueToStore)")
        .verify(memory_checks::plain_access)
        .fold(skip_casts_of_dense_rows);
    /// Reads the neighbouring elements where a mask is true.
    MASKED_LOAD "vector.maskedload" = MASKED_READ
        .operands(&[one("base", ANY_MEMREF), INDICES, one("mask", BITS), one("pass_thru", VECTOR)])
        .fold(skip_casts_of_dense_rows);
    /// Writes the neighbouring elements where a mask is true.
    MASKED_STORE "vector.maskedstore" = MASKED_WRITE
        .operands(&[one("base", ANY_MEMREF), INDICES, one("mask", BITS), one("valueToStore", VECTOR)])
        .fold(skip_casts_of_dense_rows);
    /// Reads consecutive elements into the places where a mask is true.
    EXPAND_LOAD "vector.expandload" = MASKED_READ
        .operands(&[one("base", ANY_MEMREF), INDICES, one("mask", FIXED_MASK), one("pass_thru", VECTOR)]);
    /// Writes the elements where a mask is true to consecutive places.
    COMPRESS_STORE "vector.compressstore" = MASKED_WRITE
        .operands(&[one("base", ANY_MEMREF), INDICES, one("mask", FIXED_MASK), one("valueToStore", VECTOR)]);
    /// Reads each element where a mask is true from an index of its own.
    GATHER "vector.gather" = MASKED_READ
        .operands(&[one("base", TENSOR_OR_MEMREF), many("offsets", INDEX), one("indices", OFFSETS), one("mask", BITS), one("pass_thru", VECTOR)])
        .format(
            "$base `[` $offsets `]` `[` $indices `]` `,` $mask `,` $pass_thru attr-dict
             `:` type($base) `,` type($indices) `,` type($mask) `,` type($pass_thru) `into` type($result)",
        )
        .rewrites(&[mask_rewrites::known_mask, mask_rewrites::consecutive_indices]);
    /// Writes each element where a mask is true to an index of its own.
    SCATTER "vector.scatter" = MASKED_WRITE
        .operands(&[one("base", TENSOR_OR_MEMREF), many("offsets", INDEX), one("indices", OFFSETS), one("mask", BITS), one("valueToStore", VECTOR)])
        .results(&[optional("result", RANKED_TENSOR)])
        .format(
            "$base `[` $offsets `]` `[` $indices `]` `,` $mask `,` $valueToStore attr-dict
             `:` type($base) `,` type($indices) `,` type($mask) `,` type($valueToStore) (`->` type($result)^)?",
        )
        .rewrites(&[mask_rewrites::known_mask, mask_rewrites::consecutive_indices]);
    /// Reads a box of elements along any dimensions, with a padding value for those out of bounds or masked off.
    TRANSFER_READ "vector.transfer_read" = TRANSFER
        .operands(&[one("base", ANY_SHAPED), INDICES, one("padding", ANY), optional("mask", BITS)])
        .results(&[one("vector", ANY_RANK)])
        .fold(transfer_folds::read)
        .rewrites(&[transfer_folds::read_after_write]);
    /// Writes a box of elements along any dimensions, but for those out of bounds or masked off.
    TRANSFER_WRITE "vector.transfer_write" = TRANSFER
        .operands(&[one("valueToStore", ANY_RANK), one("base", ANY_SHAPED), INDICES, optional("mask", BITS)])
        .results(&[optional("result", RANKED_TENSOR)])
        .fold(transfer_folds::write)
        .rewrites(&[transfer_folds::write_after_write]);
    /// A view of a memref whose elements are vectors of its inner dimensions.
    TYPE_CAST "vector.type_cast" = CONVERSION
        .operands(&[one("source", STATIC_MEMREF)])
        .results(&[one("result", ANY_MEMREF)])
        .verify(memory_checks::type_cast);

    /// Prints a value or a string.
    PRINT "vector.print" = OpSpec::NEW
        .operands(&[optional("source", PRINTABLE)])
        .attrs(&[defaulted("punctuation", Punctuation::ATTR, || Punctuation::NewLine.attr()), optional_attr("stringLiteral", TEXT)])
        .with(Traits::WRITES)
        .types(&[holds(
            |op| op.attr("stringLiteral").is_none() || op.operands().is_empty() && op.attr("punctuation") == Some(Punctuation::NewLine.attr()),
            "`source` or `punctuation` are not set when printing strings",
        )])
        .format("($source^ `:` type($source))? oilist(`str` $stringLiteral | `punctuation` $punctuation) attr-dict");
}
