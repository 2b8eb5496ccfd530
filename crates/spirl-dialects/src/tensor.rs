//! The `tensor` dialect, as far as making a tensor value and reading its elements.

use spirl_ir::prelude::*;

use crate::complex;
use crate::memref::folds::{asked_dimension, has_dimension, rank};
use crate::memref::{INDICES, name_result};
use crate::mixed::{dynamic_count, verify_dynamic_sizes};
use crate::vector::shape;

/// The `tensor` dialect.
pub static DIALECT: Dialect = Dialect::new("tensor", &[OPS]).constants(complex::materialize);

type_constraints! {
    pub(crate) RANKED_TENSOR "ranked tensor of any type values" = |ty| ty.is_tensor() && ty.shape().is_some();
    STATIC_TENSOR "statically shaped tensor of any type values" = |ty| ty.is_tensor() && ty.element_count().is_some();
    WITH_DIMENSIONS "non-0-ranked or unranked tensor" = |ty| ty.is_tensor() && ty.shape() != Some(&[]);
}

/// `custom<Elements>(type($whole), type($elements))`: a shaped type, which gives a type for each of its elements.
pub(crate) static ELEMENTS: Directive =
    Directive { name: "Elements", parse: parse_elements, print: |p, op, fields| p.field(op, fields[0]) };

fn parse_elements(p: &mut Parser, state: &mut OpState, fields: &[Field]) -> Result {
    /// The most elements that an op may list.
    const MOST: usize = 1 << 16;
    let ty = p.ty()?;
    let whole = match fields[0] {
        Field::ResultType(_) => state.def.results[0],
        _ => state.def.operands[0],
    };
    if !(whole.constraint.test)(ty) {
        return Err(p.op_error(
            state.pos,
            format_args!("'{}' must be {}, but got '{ty}'", whole.name, whole.constraint.summary),
        ));
    }
    if shape::count(ty) > MOST {
        return Err(p.op_error(state.pos, format_args!("cannot list more than {MOST} elements")));
    }
    state.set_types(fields[0], &[ty]);
    state.set_types(fields[1], &vec![ty.element(); shape::count(ty)]);
    Ok(())
}

/// Whether `elements` are the types of all the elements of `whole`.
pub(crate) fn are_elements(whole: Type, elements: &[Type]) -> bool {
    elements.len() == shape::count(whole) && elements.iter().all(|&ty| ty == whole.element())
}

static PURE: OpSpec = OpSpec::NEW.with(Traits::PURE).names(name_result);

ops! { DIALECT;
    /// An element.
    EXTRACT "tensor.extract" = PURE
        .operands(&[one("tensor", RANKED_TENSOR), INDICES])
        .results(&[one("result", ANY)])
        .types(&[derived("result", "tensor", Type::element, "result type matches element type of tensor")])
        .format("$tensor `[` $indices `]` attr-dict `:` type($tensor)")
        .verify(|op| verify_indices(op, 0, " for extract_element"))
        .fold(fold_extract)
        .rewrites(&[extract_before_cast])
        .names(|op, names| names.set(op.result(0), format_args!("extracted")));
    /// A tensor with one element replaced.
    INSERT "tensor.insert" = PURE
        .operands(&[one("scalar", ANY), one("dest", RANKED_TENSOR), INDICES])
        .results(&[one("result", RANKED_TENSOR)])
        .types(&[
            derived("result", "dest", |ty| ty, "result type matches type of dest"),
            derived("scalar", "dest", Type::element, "scalar type matches element type of dest"),
        ])
        .format("$scalar `into` $dest `[` $indices `]` attr-dict `:` type($dest)")
        .verify(|op| verify_indices(op, 1, ""))
        .fold(fold_insert)
        .names(|op, names| names.set(op.result(0), format_args!("inserted")));
    /// A tensor of these elements, in row-major order.
    FROM_ELEMENTS "tensor.from_elements" = PURE
        .operands(&[many("elements", ANY)])
        .results(&[one("result", STATIC_TENSOR)])
        .types(&[holds(|op| are_elements(op.result_type(), &op.operand_types()), "operand types match result element type")])
        .directives(&[&ELEMENTS])
        .format("$elements attr-dict `:` custom<Elements>(type($result), type($elements))")
        .fold(|b, op| Folded::to(dense_of_operands(b, op)?));
    /// A tensor with one value in every element.
    SPLAT "tensor.splat" = PURE
        .operands(&[one("input", ANY), many("dynamicSizes", INDEX)])
        .results(&[one("aggregate", RANKED_TENSOR)])
        .types(&[derived("input", "aggregate", Type::element, "operand type matches element type of result")])
        .format("$input (`[` $dynamicSizes^ `]`)? attr-dict `:` type($aggregate)")
        .verify(|op| verify_dynamic_sizes(op, op.result_type(), op.operands().len() - 1))
        .fold(|b, op| Folded::to(dense_of_operands(b, op).filter(|_| b.operands(op).len() == 1)?));
    /// A tensor whose elements are not specified.
    EMPTY "tensor.empty" = OpSpec::NEW
        .operands(&[many("dynamicSizes", INDEX)])
        .results(&[one("result", RANKED_TENSOR)])
        .with(Traits::PURE)
        .format("`(` $dynamicSizes `)` attr-dict `:` type($result)")
        .verify(|op| verify_dynamic_sizes(op, op.result_type(), op.operands().len()));
    /// The same tensor under a type that knows more or less about its shape.
    CAST "tensor.cast" = PURE
        .operands(&[one("source", ANY_TENSOR)])
        .results(&[one("dest", ANY_TENSOR)])
        .with(Traits::CAST)
        .format("$source attr-dict `:` type($source) `to` type($dest)")
        .verify(verify_cast);
    /// The size of a dimension.
    DIM "tensor.dim" = PURE
        .operands(&[one("source", WITH_DIMENSIONS), one("index", INDEX)])
        .results(&[one("result", INDEX)])
        .speculatable(has_dimension)
        .format("attr-dict $source `,` $index `:` type($source)")
        .fold(fold_dim);
    /// The number of dimensions.
    RANK "tensor.rank" = PURE
        .operands(&[one("tensor", ANY_TENSOR)])
        .results(&[one("result", INDEX)])
        .format("$tensor attr-dict `:` type($tensor)")
        .fold(rank);
}

fn verify_indices(op: OpRef, tensor: usize, purpose: &str) -> Result {
    ensure!(
        op.group("indices").len() == op.operand_type(tensor).dims().len(),
        op,
        "incorrect number of indices{purpose}"
    );
    Ok(())
}

fn verify_cast(op: OpRef) -> Result {
    let (from, to) = (op.operand_type(0), op.result_type());
    let is_valid = from.element() == to.element() && from.has_compatible_shape(to);
    ensure!(is_valid, op, "operand type '{from}' and result type '{to}' are cast incompatible");
    Ok(())
}

/// The constant of the result type of `op` whose elements are its operands, if those are all numbers.
pub(crate) fn dense_of_operands(ir: &Body, op: Op) -> Option<Attr> {
    let scalars =
        ir.operands(op).iter().map(|&operand| ir.constant(operand).filter(|_| ir.ty(operand).is_scalar())?.as_splat());
    Some(Attr::dense(ir.result_type(op), scalars.collect::<Option<Vec<_>>>()?))
}

/// Element `number` of a dense constant, as a constant of its own.
pub(crate) fn element_attr(dense: &Dense, number: usize) -> Attr {
    let element = dense.ty().element();
    match element.as_complex() {
        Some(part) => Attr::array([0, 1].map(|half| Attr::splat(part, dense.get(2 * number + half)))),
        None => Attr::splat(element, dense.get(number)),
    }
}

fn fold_extract(b: &mut Builder, op: Op) -> Option<Folded> {
    let (tensor, indices) = (b.operand(op, 0), b.group(op, "indices"));
    let dense = b.constant(tensor).and_then(Attr::as_dense);
    if let Some(dense) = dense.filter(|dense| dense.is_splat()) {
        return Folded::to(element_attr(dense, 0));
    }
    if let Some(insert) = b.defined_by(tensor, &INSERT).filter(|&insert| b.group(insert, "indices") == indices) {
        return Folded::to(b.operand(insert, 0));
    }
    let shape = b.ty(tensor).dims();
    let within = |(&index, &size): (&Value, &i64)| b.constant_i64(index).filter(|index| (0..size).contains(index));
    let number = shape::linear(shape, &indices.iter().zip(shape).map(within).collect::<Option<Few<_>>>()?) as usize;
    match dense {
        Some(dense) => Folded::to(element_attr(dense, number)),
        None => Folded::to(b.operand(b.defined_by(tensor, &FROM_ELEMENTS)?, number)),
    }
}

/// The source of a `tensor.cast` of a ranked tensor.
pub(crate) fn before_cast(ir: &Body, value: Value) -> Option<Value> {
    Some(ir.operand(ir.defined_by(value, &CAST)?, 0)).filter(|&source| ir.ty(source).shape().is_some())
}

fn extract_before_cast(b: &mut Builder, op: Op) -> Option<()> {
    b.set_operand(op, 0, before_cast(b, b.operand(op, 0))?);
    Some(())
}

fn fold_insert(b: &mut Builder, op: Op) -> Option<Folded> {
    let dest = b.constant(b.operand(op, 1))?;
    require!(dest.as_splat()? == b.constant(b.operand(op, 0))?.as_splat()?);
    Folded::to(dest)
}

fn fold_dim(b: &mut Builder, op: Op) -> Option<Folded> {
    let (dimension, tensor) = (asked_dimension(b.view(op))?, b.operand(op, 0));
    let shape = b.ty(tensor).dims();
    if shape[dimension] != DYNAMIC {
        return Folded::to(Attr::index(shape[dimension]));
    }
    if let Some(maker) = b.defined_by(tensor, &EMPTY).or(b.defined_by(tensor, &SPLAT)) {
        return Folded::to(b.group(maker, "dynamicSizes")[dynamic_count(&shape[..dimension])]);
    }
    b.set_operand(op, 0, before_cast(b, tensor)?);
    Folded::in_place()
}
