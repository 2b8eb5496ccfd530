//! Masks: what is known of one, the checks of the ops that make them, and `vector.mask`.

use spirl_ir::prelude::*;

use super::shape::{self, rank};
use super::*;

/// What is known of all the elements of a mask.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MaskState {
    /// All are true.
    AllTrue,
    /// All are false.
    AllFalse,
    /// They differ, or are not known.
    Unknown,
}

impl MaskState {
    /// That of `mask`.
    pub fn of(ir: &Body, mask: Value) -> Self {
        if let Some(bit) = ir.constant_int(mask) {
            return if bit.is_zero() { Self::AllFalse } else { Self::AllTrue };
        }
        if let Some(create) = ir.defined_by(mask, &CREATE_MASK) {
            let is_empty =
                ir.operands(create).iter().any(|&bound| ir.constant_i64(bound).is_some_and(|bound| bound <= 0));
            return if is_empty { Self::AllFalse } else { Self::Unknown };
        }
        ir.defined_by(mask, &CONSTANT_MASK).map_or(Self::Unknown, |op| Self::of_bounds(bounds(ir, op), ir.ty(mask)))
    }

    pub(super) fn of_bounds(bounds: &[i64], ty: Type) -> Self {
        match bounds.iter().zip(ty.dims()).all(|(bound, size)| bound >= size) {
            _ if bounds.contains(&0) => Self::AllFalse,
            true => Self::AllTrue,
            false => Self::Unknown,
        }
    }
}

/// The bounds of a `vector.constant_mask`.
pub(super) fn bounds(ir: &Body, op: Op) -> &'static [i64] {
    ir.attr(op, "mask_dim_sizes").and_then(Attr::as_dense_array).unwrap_or_default()
}

/// The `vector.mask` that holds `op`.
pub fn masking(ir: &Body, op: Op) -> Option<Op> {
    ir.parent(op).filter(|&parent| ir.is(parent, &MASK))
}

/// A masked op reads its mask, so it is not the same as one elsewhere with the same operands.
pub(super) fn effects(op: OpRef) -> Effects {
    Effects { reads: masking(op.ir, op.id).is_some(), ..Effects::NONE }
}

/// The op that a `vector.mask` holds, unless it is empty.
pub fn masked_op(ir: &Body, mask: Op) -> Option<Op> {
    ir.first_op(ir.entry_of(mask, 0)?).filter(|&first| ir.next(first).is_some())
}

/// The type of the mask for `op`, if it is an op that can be masked.
pub fn mask_type(op: OpRef) -> Option<Type> {
    match op.def() {
        def if [&TRANSFER_READ, &TRANSFER_WRITE].contains(&def) => Some(Transfer::of(op).mask_type(op.ir)),
        def if [&REDUCTION, &MULTI_REDUCTION].contains(&def) => Some(bool_like(op.operand_type(0))),
        def if [&GATHER, &OUTER_PRODUCT].contains(&def) => Some(bool_like(op.result_type())),
        _ => op.is(&CONTRACT).then(|| shape::vector(Contraction::of(op).extents(op), Type::I1)),
    }
}

pub(super) fn verify_constant_mask(op: OpRef) -> Result {
    let (bounds, dims) = (bounds(op.ir, op.id), shape::of(op.result_type()));
    if dims.is_empty() {
        ensure!(bounds.len() == 1, op, "array attr must have length 1 for 0-D vectors");
        ensure!(matches!(bounds[0], 0 | 1), op, "mask dim size must be either 0 or 1 for 0-D vectors");
        return Ok(());
    }
    ensure!(bounds.len() == dims.len(), op, "must specify array attr of size equal vector result rank");
    for (bound, dim) in bounds.iter().zip(dims) {
        ensure!((0..=dim.size).contains(bound), op, "array attr of size out of bounds of vector result dimension size");
        ensure!(
            !dim.scalable || [0, dim.size].contains(bound),
            op,
            "only supports 'none set' or 'all set' scalable dimensions"
        );
    }
    let is_consistent = !bounds.contains(&0) || bounds.iter().all(|&bound| bound == 0);
    ensure!(
        is_consistent,
        op,
        "expected all mask dim sizes to be zeros, as a result of conjunction with zero mask dim"
    );
    Ok(())
}

pub(super) fn verify_create_mask(op: OpRef) -> Result {
    match (rank(op.result_type()), op.operands().len()) {
        (0, count) => ensure!(count == 1, op, "must specify exactly one operand for 0-D create_mask"),
        (rank, count) => ensure!(count == rank, op, "must specify an operand for each result vector dimension"),
    }
    Ok(())
}

pub(super) fn parse(p: &mut Parser, state: &mut OpState) -> Result {
    let (mask, passthru) = (p.operand()?, p.eat(",").then(|| p.operand()).transpose()?);
    p.region(state, &[])?;
    let (ir, loc) = (p.ir(), state.loc());
    let block = ir.last_block(state.regions()[0]).unwrap_or_else(|| ir.add_block(state.regions()[0], &[], loc));
    if ir.last_op(block).is_none_or(|last| !ir.is(last, &YIELD)) {
        let only = ir.first_op(block).filter(|&first| ir.next(first).is_none());
        let end = ir.create(&YIELD, loc, &only.map(|op| ir.results(op).to_few()).unwrap_or_default(), &[]);
        ir.insert(end, Position::End(block));
    }
    p.attr_dict(state)?;
    let mask_type = p.colon_type()?;
    state.results = p.optional_arrow_types()?;
    p.add_operand(state, mask, mask_type)?;
    let Some(passthru) = passthru else { return Ok(()) };
    let ty = state
        .results
        .first()
        .ok_or_else(|| p.op_error(state.pos, "expects a result if passthru operand is provided"))?;
    p.add_operand(state, passthru, *ty)
}

pub(super) fn print(p: &mut Printer, op: OpRef) {
    p.put((" ", op.operands(), " { "));
    op.children().take(1).for_each(|first| p.op_form(first));
    p.put(" }");
    p.attr_dict(op, &[]);
    p.put((" : ", op.operand_type(0)));
    if !op.results().is_empty() {
        p.put((" -> ", op.result_types()));
    }
}

pub(super) fn verify(op: OpRef) -> Result {
    ensure!(op.children().count() <= 2, op, "expects only one operation to mask");
    let end = op.region(0).terminator().filter(|end| end.is(&YIELD));
    let end = end.ok_or_else(|| op.error("expects a terminator within the mask region"))?;
    let results = op.result_types();
    ensure!(end.operands().len() == results.len(), op, "expects number of results to match mask region yielded values");
    let Some(inner) = masked_op(op.ir, op.id).map(|inner| op.with(inner)) else {
        ensure!(end.operand_types() == results, op, "expects mask terminator operand types to match mask result types");
        return Ok(());
    };
    let wanted = mask_type(inner).ok_or_else(|| op.error("expects a MaskableOpInterface within the mask region"))?;
    ensure!(
        inner.results().len() == results.len(),
        op,
        "expects number of results to match maskable operation number of results"
    );
    ensure!(
        *inner.results().to_few() == *end.operands(),
        op,
        "expects all the results from the MaskableOpInterface to match all the values returned by the terminator"
    );
    ensure!(inner.result_types() == results, op, "expects result type to match maskable operation result type");
    ensure!(op.operand_type(0) == wanted, op, "expects a '{wanted}' mask for the maskable operation");
    if let Some(&passthru) = op.group("passthru").first() {
        ensure!(inner.is(&TRANSFER_READ), op, "doesn't expect a passthru argument for this maskable operation");
        ensure!(op.ty(passthru) == results[0], op, "expects passthru type to match result type");
    }
    Ok(())
}

/// Replaces `op` with a `vector.constant_mask` of these bounds, which may lie outside the vector.
pub(super) fn constant_mask(b: &mut Builder, op: Op, bounds: &[i64]) -> Option<()> {
    let (sizes, is_empty) = (b.result_type(op).dims().iter().chain(&[1]), bounds.iter().any(|&bound| bound <= 0));
    let bounds: Few<_> =
        bounds.iter().zip(sizes).map(|(&bound, &size)| if is_empty { 0 } else { bound.min(size) }).collect();
    b.replace_with(op, &CONSTANT_MASK, &[], &[("mask_dim_sizes", mixed::i64_array(&bounds))])
}
