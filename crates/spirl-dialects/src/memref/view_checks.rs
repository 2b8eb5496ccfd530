//! The checks of the ops that make views.

use spirl_ir::prelude::*;

use super::checks::{same_space, same_space_and_elements};
use super::layout::{self, is_identity};
use super::{CAST, Groups, SLICE_LISTS, Slice, groups, permutation};
use crate::demand;
use crate::mixed::{self, dynamic_count, size_product, size_sum};

pub(super) fn cast(op: OpRef) -> Result {
    let (from, to) = (op.operand_type(0), op.result_type());
    let is_valid = if op.is(&CAST) { layout::can_cast(from, to) } else { layout::differ_in_space_alone(from, to) };
    ensure!(is_valid, op, "operand type '{from}' and result type '{to}' are cast incompatible");
    Ok(())
}

pub(super) fn metadata_types(operands: &[Type], _: &dyn Fn(&str) -> Option<Attr>) -> Result<Few<Type>, String> {
    let indices = std::iter::repeat_n(Type::INDEX, 1 + 2 * operands[0].dims().len());
    Ok(std::iter::once(layout::relaid(operands[0], &[], None)).chain(indices).collect())
}

/// Checks that the offsets, sizes and strides are well formed and of these `lengths`.
fn lists(op: OpRef, lengths: [usize; 3]) -> Result {
    let lists = SLICE_LISTS.map(|(_, attr)| op.array_attr(attr));
    for (group, attr) in SLICE_LISTS {
        let (found, wanted) = (op.group(group).len(), dynamic_count(op.array_attr(attr)));
        demand(
            op,
            found == wanted,
            format_args!(
                "expected the number of '{group}' to match the number of dynamic entries in '{attr}' ({found} vs {wanted})"
            ),
        )?;
    }
    for first in usize::from(lengths[0] == 1 && lists[0].len() == 1)..2 {
        let [(a, found), (b, wanted)] = [first, first + 1].map(|index| (SLICE_LISTS[index].0, lists[index].len()));
        demand(
            op,
            found == wanted,
            format_args!(
                "expected mixed {a} rank to match mixed {b} rank ({found} vs {wanted}) so the rank of the result type is well-formed."
            ),
        )?;
    }
    for ((name, list), wanted) in ["offset", "size", "stride"].into_iter().zip(lists).zip(lengths) {
        demand(op, list.len() == wanted, format_args!("expected {wanted} {name} values, got {}", list.len()))?;
    }
    for (name, list) in ["offsets", "sizes"].into_iter().zip(lists) {
        if let Some(value) = list.iter().find(|&&value| value < 0 && value != DYNAMIC) {
            return Err(op.bare_error(format_args!("expected {name} to be non-negative, but got {value}")));
        }
    }
    Ok(())
}

/// Why `slice` is known to reach outside `shape`, if it is.
pub(super) fn out_of_bounds(shape: &[i64], slice: &Slice) -> Option<String> {
    shape.iter().enumerate().filter(|(_, size)| **size != DYNAMIC).find_map(|(dimension, &size)| {
        let offset = slice.offsets[dimension].as_static()?;
        if offset >= size {
            return Some(format!("offset {dimension} is out-of-bounds: {offset} >= {size}"));
        }
        let steps = size_product(slice.sizes[dimension].as_static()? - 1, slice.strides[dimension].as_static()?);
        let last = size_sum(offset, steps);
        (last >= size).then(|| format!("slice along dimension {dimension} runs out-of-bounds: {last} >= {size}"))
    })
}

pub(super) fn subview(op: OpRef) -> Result {
    let (source, result) = (op.operand_type(0), op.result_type());
    lists(op, [source.dims().len(); 3])?;
    same_space(op, ["base memref", "subview"])?;
    let slice = Slice::of(op);
    let full = layout::sliced(source, &slice)
        .ok_or_else(|| op.bare_error(format_args!("base type '{source}' is not strided")))?;
    let matches = |holds, part| {
        demand(
            op,
            holds,
            format_args!(
                "expected result type to be '{full}' or a rank-reduced version. (mismatch of result {part}), but got '{result}'"
            ),
        )
    };
    let fits = result.dims().len() <= source.dims().len();
    demand(
        op,
        fits,
        format_args!("expected result rank to be smaller or equal to the source rank, but got '{result}'"),
    )?;
    matches(layout::is_reduction(full.dims(), result.dims()), "sizes")?;
    let element = source.element();
    demand(
        op,
        element == result.element(),
        format_args!("expected result element type to be '{element}', but got '{result}'"),
    )?;
    let offset = |ty| layout::strided(ty).map(|layout| layout.offset);
    matches(offset(full) == offset(result) && layout::dropped_dimensions(full, result).is_some(), "layout")?;
    out_of_bounds(source.dims(), &slice).map_or(Ok(()), |message| Err(op.bare_error(message)))
}

pub(super) fn reinterpret_cast(op: OpRef) -> Result {
    let result = op.result_type();
    lists(op, [1, result.dims().len(), result.dims().len()])?;
    same_space_and_elements(op, "source")?;
    let Some(layout) = layout::strided(result) else { return Ok(()) };
    let parts = [
        ("size", result.dims(), "static_sizes"),
        ("offset", &[layout.offset], "static_offsets"),
        ("stride", &layout.strides, "static_strides"),
    ];
    for (part, declared, attr) in parts {
        let mut pairs = declared.iter().zip(op.array_attr(attr)).enumerate();
        if let Some((dimension, (found, &wanted))) =
            pairs.find(|(_, (found, wanted))| **found != DYNAMIC && found != wanted)
        {
            let wanted = if wanted == DYNAMIC { "dynamic".into() } else { wanted.to_string() };
            let place = if part == "offset" { String::new() } else { format!(" in dim = {dimension}") };
            return Err(
                op.bare_error(format_args!("expected result type with {part} = {wanted} instead of {found}{place}"))
            );
        }
    }
    Ok(())
}

/// Checks that `groups` take the dimensions of `expanded` in order and multiply to those of `collapsed`.
fn grouping(op: OpRef, collapsed: &[i64], expanded: &[i64], groups: &Groups) -> Result {
    let (found, wanted) = (groups.len(), collapsed.len());
    ensure!(found == wanted, op, "invalid number of reassociation groups: found {found}, expected {wanted}");
    let mut next = 0;
    for (index, (group, &size)) in groups.iter().zip(collapsed).enumerate() {
        ensure!(!group.is_empty(), op, "reassociation indices must be contiguous");
        for &dimension in group {
            ensure!(dimension == next, op, "reassociation indices must be contiguous");
            ensure!(dimension < expanded.len(), op, "reassociation index {dimension} is out of bounds");
            next += 1;
        }
        let product = layout::collapsed_shape(expanded, &vec![group.clone()])[0];
        ensure!(
            (size == DYNAMIC) == (product == DYNAMIC),
            op,
            "collapsed dim ({index}) must be dynamic if and only if reassociation group is dynamic"
        );
        ensure!(size == product, op, "collapsed dim size ({size}) must equal reassociation group size ({product})");
    }
    let rank = expanded.len();
    match collapsed {
        [] => ensure!(
            expanded.iter().all(|&size| size == 1),
            op,
            "rank 0 memrefs can only be extended/collapsed with/from ones"
        ),
        _ => ensure!(
            next == rank,
            op,
            "expanded rank ({rank}) inconsistent with number of reassociation indices ({next})"
        ),
    }
    Ok(())
}

pub(super) fn expand_shape(op: OpRef) -> Result {
    let (source, result, groups) = (op.operand_type(0), op.result_type(), groups(op));
    let (from, to) = (source.dims().len(), result.dims().len());
    ensure!(from <= to, op, "has source rank {from} and result rank {to}. This is not an expansion ({from} > {to}).");
    grouping(op, source.dims(), result.dims(), &groups)?;
    let wanted =
        layout::expanded(source, result.dims(), &groups).ok_or_else(|| op.error("invalid source layout map"))?;
    ensure!(wanted == result, op, "expected expanded type to be '{wanted}' but found '{result}'");
    let sizes = op.array_attr("static_output_shape");
    ensure!(
        sizes.len() == to,
        op,
        "expected number of static shape bounds to be equal to the output rank ({to}) but found {} inputs instead",
        sizes.len()
    );
    let (wanted, found) = (dynamic_count(sizes), op.operands().len() - 1);
    ensure!(
        wanted == found,
        op,
        "mismatch in dynamic dims in output_shape and static_output_shape: static_output_shape has {wanted} dynamic dims while output_shape has {found} values"
    );
    match result.dims().iter().zip(sizes).position(|(&declared, &size)| declared != DYNAMIC && declared != size) {
        Some(position) => Err(op.error(format_args!("invalid output shape provided at pos {position}"))),
        None => Ok(()),
    }
}

pub(super) fn collapse_shape(op: OpRef) -> Result {
    let (source, result, groups) = (op.operand_type(0), op.result_type(), groups(op));
    let (from, to) = (source.dims().len(), result.dims().len());
    ensure!(from >= to, op, "has source rank {from} and result rank {to}. This is not a collapse ({from} < {to}).");
    grouping(op, result.dims(), source.dims(), &groups)?;
    let wanted = layout::collapsed(source, &groups)
        .ok_or_else(|| op.error("invalid source layout map or collapsing non-contiguous dims"))?;
    ensure!(wanted == result, op, "expected collapsed type to be '{wanted}' but found '{result}'");
    Ok(())
}

pub(super) fn reshape(op: OpRef) -> Result {
    let (source, length, result) = (op.operand_type(0), op.operand_type(1).dims()[0], op.result_type());
    ensure!(
        source.element() == result.element(),
        op,
        "element types of source and destination memref types should be the same"
    );
    ensure!(is_identity(source), op, "source memref type should have identity affine map");
    let Some(shape) = result.shape() else { return Ok(()) };
    ensure!(is_identity(result), op, "result memref type should have identity affine map");
    ensure!(
        length != DYNAMIC,
        op,
        "cannot use shape operand with dynamic length to reshape to statically-ranked memref type"
    );
    ensure!(length == shape.len() as i64, op, "length of shape operand differs from the result's memref rank");
    Ok(())
}

pub(super) fn transpose(op: OpRef) -> Result {
    let (source, result, order) = (op.operand_type(0), op.result_type(), permutation(op));
    let is_square =
        op.attr("permutation").and_then(Attr::as_affine_map).is_some_and(|map| map.dims as usize == order.len());
    ensure!(
        is_square && (0..order.len()).all(|dimension| order.contains(&dimension)),
        op,
        "expected a permutation map"
    );
    ensure!(order.len() == source.dims().len(), op, "expected a permutation map of same rank as the input");
    let wanted = layout::transposed(source, &order).unwrap_or(source);
    if layout::relaid(result, result.dims(), layout::strided(result)) == wanted {
        return Ok(());
    }
    let wanted =
        Type::memref(wanted.dims(), wanted.element(), layout::strided(wanted).map(linear_map), layout::space(wanted));
    Err(op.error(format_args!(
        "result type '{result}' is not equivalent to the canonical transposed input type '{wanted}'"
    )))
}

/// A strided layout as an affine map, with a symbol for each entry that is not known.
fn linear_map(layout: spirl_ir::Strided) -> Attr {
    use spirl_ir::affine::{AffineExpr, AffineMap};
    let mut symbols = 0;
    let mut term = |size| {
        symbols += u32::from(size == DYNAMIC);
        if size == DYNAMIC { AffineExpr::symbol(symbols - 1) } else { AffineExpr::constant(size) }
    };
    let offset = term(layout.offset);
    let sum = (0..)
        .zip(&layout.strides)
        .fold(offset, |sum, (dimension, &stride)| sum + AffineExpr::dim(dimension) * term(stride));
    Attr::affine_map(AffineMap::new(layout.strides.len() as u32, symbols, [sum]))
}

pub(super) fn view(op: OpRef) -> Result {
    for (role, ty) in [("base", op.operand_type(0)), ("result", op.result_type())] {
        demand(op, is_identity(ty), format_args!("unsupported map for {role} memref type '{ty}'"))?;
    }
    same_space(op, ["base memref", "view"])?;
    mixed::verify_dynamic_sizes(op, op.result_type(), op.operands().len() - 2)
}
