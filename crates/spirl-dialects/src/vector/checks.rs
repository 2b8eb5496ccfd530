//! The checks of the ops that rearrange and combine elements.

use spirl_ir::prelude::*;

use super::shape::{self, Dim, rank};
use super::{Kind, POISON_INDEX, integers};
use crate::mixed::dynamic_count;

fn is_zero_dimensional(ty: Type) -> bool {
    ty.is_vector() && rank(ty) == 0
}

/// Checks each index of the position of `op` in a vector of type `ty`, which the message calls `dimension`.
fn position(op: OpRef, ty: Type, dimension: &str) -> Result {
    let indices = op.array_attr("static_position");
    ensure!(
        dynamic_count(indices) == op.group("dynamic_position").len(),
        op,
        "mismatch between dynamic and static positions (kDynamic marker but no corresponding dynamic position) -- this can \
         only happen due to an incorrect fold/rewrite"
    );
    for (number, (&index, &size)) in (1..).zip(indices.iter().zip(ty.dims())) {
        ensure!(
            index == DYNAMIC || (POISON_INDEX..size).contains(&index),
            op,
            "expected position attribute #{number} to be a non-negative integer smaller than the corresponding {dimension}"
        );
    }
    Ok(())
}

pub(super) fn extract(op: OpRef) -> Result {
    let (source, result, depth) = (op.operand_type(0), op.result_type(), op.array_attr("static_position").len());
    ensure!(!is_zero_dimensional(result), op, "expected a scalar instead of a 0-d vector as the result type");
    ensure!(depth <= rank(source), op, "expected position attribute of rank no greater than vector rank");
    position(op, source, "vector dimension or poison (-1)")?;
    let wanted = shape::inner(source, depth);
    // One element may come as a scalar or as a vector of one.
    let is_single = |ty: Type| ty == source.element() || ty.is_vector() && *shape::of(ty) == [Dim::UNIT];
    if result == wanted || is_single(result) && is_single(wanted) {
        return Ok(());
    }
    let error = op.error(format_args!(
        "inferred type(s) '{wanted}' are incompatible with return type(s) of operation '{result}'"
    ));
    Err(error.and(op.error("failed to infer returned types")))
}

pub(super) fn insert(op: OpRef) -> Result {
    let (value, dest, depth) = (op.operand_type(0), op.operand_type(1), op.array_attr("static_position").len());
    ensure!(!is_zero_dimensional(value), op, "expected a scalar instead of a 0-d vector as the source operand");
    ensure!(depth <= rank(dest), op, "expected position attribute of rank no greater than dest vector rank");
    let source = if value.is_vector() { " + source rank to match" } else { " to match the" };
    ensure!(
        depth + shape::of(value).len() == rank(dest),
        op,
        "expected position attribute rank{source} dest vector rank"
    );
    position(op, dest, "dest vector dimension")?;
    let wanted = shape::inner(dest, depth);
    ensure!(value == wanted, op, "expected a value of type '{wanted}' at this position, but got '{value}'");
    Ok(())
}

/// Checks that each of `values` is at least `least`, and below the size in `shape` plus `least`.
fn confined(op: OpRef, name: &str, values: &[i64], shape: &[i64], least: i64) -> Result {
    for (index, (value, size)) in values.iter().zip(shape).enumerate() {
        let end = size.saturating_add(least);
        ensure!(
            (least..end).contains(value),
            op,
            "expected {name} dimension {index} to be confined to [{least}, {end})"
        );
    }
    Ok(())
}

/// Checks that a box with these offsets and sizes, which the message calls `name`, lies within `shape`.
fn fits(op: OpRef, name: &str, offsets: &[i64], sizes: &[i64], shape: &[i64]) -> Result {
    ensure!(
        integers(op.ir, op.id, "strides").iter().all(|&stride| stride == 1),
        op,
        "expected strides to be confined to [1, 2)"
    );
    let ends: Few<_> = offsets.iter().zip(sizes).map(|(offset, size)| offset.saturating_add(*size)).collect();
    confined(op, &format!("sum(offsets, {name})"), &ends, shape, 1)
}

/// Checks that a slice takes the whole of each scalable dimension.
fn whole_if_scalable(op: OpRef, part: &[Dim], whole: &[Dim]) -> Result {
    for (index, (part, whole)) in part.iter().zip(whole).enumerate() {
        ensure!(part.scalable == whole.scalable, op, "mismatching scalable flags (at source vector idx={index})");
        ensure!(
            !part.scalable || part == whole,
            op,
            "expected size at idx={index} to match the corresponding base size from the input vector ({} vs {})",
            part.size,
            whole.size
        );
    }
    Ok(())
}

pub(super) fn extract_slice(op: OpRef) -> Result {
    let ([offsets, sizes, strides], source) =
        (["offsets", "sizes", "strides"].map(|name| integers(op.ir, op.id, name)), op.operand_type(0));
    let agree = offsets.len() == sizes.len() && offsets.len() == strides.len();
    ensure!(agree, op, "expected offsets, sizes and strides attributes of same size");
    ensure!(offsets.len() <= rank(source), op, "expected offsets attribute of rank no greater than vector rank");
    confined(op, "offsets", &offsets, source.dims(), 0)?;
    confined(op, "sizes", &sizes, source.dims(), 1)?;
    fits(op, "sizes", &offsets, &sizes, source.dims())?;
    let wanted = shape::sliced(source, &sizes);
    ensure!(op.result_type() == wanted, op, "expected result type to be '{wanted}'");
    whole_if_scalable(op, &shape::of(wanted), &shape::of(source))
}

pub(super) fn insert_slice(op: OpRef) -> Result {
    let (value, dest, offsets) = (op.operand_type(0), op.operand_type(1), integers(op.ir, op.id, "offsets"));
    ensure!(offsets.len() == rank(dest), op, "expected offsets of same size as destination vector rank");
    ensure!(
        integers(op.ir, op.id, "strides").len() == rank(value),
        op,
        "expected strides of same size as source vector rank"
    );
    ensure!(rank(value) <= rank(dest), op, "expected source rank to be no greater than destination rank");
    confined(op, "offsets", &offsets, dest.dims(), 0)?;
    let leading = rank(dest) - rank(value);
    fits(op, "source vector shape", &offsets, &[&vec![1; leading], value.dims()].concat(), dest.dims())?;
    whole_if_scalable(op, &shape::of(value), &shape::of(dest)[leading..])
}

pub(super) fn shape_cast(op: OpRef) -> Result {
    let types = [op.operand_type(0), op.result_type()];
    ensure!(types[0].element() == types[1].element(), op, "has different source and result element types");
    let scalable = |ty| shape::of(ty).iter().filter(|dim| dim.scalable).count();
    for (what, [from, to]) in [("elements", types.map(shape::count)), ("scalable dims", types.map(scalable))] {
        ensure!(from == to, op, "has different number of {what} at source ({from}) and result ({to})");
    }
    Ok(())
}

pub(super) fn bitcast(op: OpRef) -> Result {
    let (source, result) = (op.operand_type(0), op.result_type());
    let leading = source.dims().iter().zip(result.dims()).take(rank(source).saturating_sub(1));
    if let Some(dimension) = leading.into_iter().position(|(from, to)| from != to) {
        return Err(op.error(format_args!("dimension size mismatch at: {dimension}")));
    }
    let bits = |ty: Type| i128::from(ty.element().storage_width()) * i128::from(*ty.dims().last().unwrap_or(&1));
    let what = if rank(source) == 0 { "0-D vector element types" } else { "minor 1-D vectors" };
    ensure!(bits(source) == bits(result), op, "source/result bitwidth of the {what} must be equal");
    Ok(())
}

pub(super) fn transpose(op: OpRef) -> Result {
    let (source, result, order) = (op.operand_type(0), op.result_type(), op.array_attr("permutation"));
    ensure!(rank(source) == rank(result), op, "vector result rank mismatch: {}", rank(result));
    ensure!(order.len() == rank(result), op, "transposition length mismatch: {}", order.len());
    for (index, &from) in order.iter().enumerate() {
        ensure!((0..order.len() as i64).contains(&from), op, "transposition index out of range: {from}");
        ensure!(!order[..index].contains(&from), op, "duplicate position index: {from}");
        ensure!(result.dims()[index] == source.dims()[from as usize], op, "dimension size mismatch at: {from}");
    }
    Ok(())
}

pub(super) fn shuffle_type(operands: &[Type], attr: &dyn Fn(&str) -> Option<Attr>) -> Result<Few<Type>, String> {
    let rows = attr("mask").and_then(Attr::as_dense_array).map_or(0, <[i64]>::len);
    let first = operands.first().filter(|ty| ty.is_vector()).ok_or("expected vector type")?;
    if rows == 0 {
        return Err("'vector.shuffle' op invalid mask length".into());
    }
    let shape: Few<_> = std::iter::once(rows as i64).chain(first.dims().iter().skip(1).copied()).collect();
    Ok(Few::from(&[Type::vector(&shape, first.element())]))
}

pub(super) fn shuffle(op: OpRef) -> Result {
    let ([first, second], result, mask) =
        ([0, 1].map(|index| op.operand_type(index).dims()), op.result_type().dims(), op.array_attr("mask"));
    ensure!(first.len() == second.len() && result.len() == first.len().max(1), op, "rank mismatch");
    ensure!(first.is_empty() || first[1..] == result[1..] && second[1..] == result[1..], op, "dimension mismatch");
    ensure!(!mask.is_empty(), op, "invalid mask length");
    ensure!(mask.len() as i64 == result[0], op, "mask length mismatch");
    let rows = first.first().unwrap_or(&1).saturating_add(*second.first().unwrap_or(&1));
    match mask.iter().position(|index| !(POISON_INDEX..rows).contains(index)) {
        Some(index) => Err(op.error(format_args!("mask index #{} out of range", index + 1))),
        None => Ok(()),
    }
}

fn kind_applies(op: OpRef) -> Result {
    let (kind, element) = (Kind::of_op(op), op.result_type().element());
    ensure!(kind.op(element).is_some(), op, "unsupported reduction type '{element}' for kind '{}'", kind.name());
    Ok(())
}

pub(super) fn reduction(op: OpRef) -> Result {
    let (rank, (kind, ty)) = (rank(op.operand_type(0)), (Kind::of_op(op), op.result_type()));
    ensure!(rank <= 1, op, "unsupported reduction rank: {rank}");
    ensure!(kind.op(ty).is_some(), op, "unsupported reduction type ''{ty}'' for kind '{}'", kind.name());
    Ok(())
}

pub(super) fn multi_reduction(op: OpRef) -> Result {
    let (source, result, reduced) = (op.operand_type(0), op.result_type(), op.array_attr("reduction_dims"));
    let kept: Few<_> =
        (0..).zip(shape::of(source)).filter(|(index, _)| !reduced.contains(index)).map(|(_, dim)| dim).collect();
    let is_valid = result == shape::vector_or_scalar(&kept, source.element());
    ensure!(is_valid, op, "destination type '{result}' is incompatible with source type '{source}'");
    Ok(())
}

pub(super) fn scan(op: OpRef) -> Result {
    let (source, initial, along) =
        (op.operand_type(0).dims(), op.operand_type(1), op.int_attr("reduction_dim").unwrap_or(0));
    ensure!(
        (0..source.len() as i64).contains(&along),
        op,
        "reduction dimension {along} has to be less than {}",
        source.len()
    );
    ensure!(
        rank(initial) == source.len() - 1,
        op,
        "initial value rank {} has to be equal to {}",
        rank(initial),
        source.len() - 1
    );
    let others = [&source[..along as usize], &source[along as usize + 1..]].concat();
    let matches = initial.dims() == others && initial.element() == op.result_type().element();
    ensure!(matches, op, "incompatible input/initial value shapes");
    kind_applies(op)
}
