//! The checks that the declarations of `arith` ops do not imply.

use std::mem::discriminant;

use spirl_ir::prelude::*;
use spirl_ir::print::Quoted;

use super::{BITCAST, EXTF, EXTSI, EXTUI, INDEX_CAST, INDEX_CASTUI, SCALING_EXTF, SCALING_TRUNCF, TRUNCF, TRUNCI};

pub(super) fn constant(op: OpRef) -> Result {
    let (ty, Some(value)) = (op.result_type(), op.ir.constant(op.result(0))) else { return Ok(()) };
    ensure!(ty.is_signless() || !ty.is_integer(), op, "integer return type must be signless");
    let is_number = matches!(value.kind(), AttrKind::Int(..) | AttrKind::Float(..)) || value.is_elements();
    ensure!(is_number, op, "value must be an integer, float, or elements attribute");
    ensure!(
        !ty.is_scalable() || value.as_splat().is_some(),
        op,
        // Spelt as MLIR spells it.
        "intializing scalable vectors with elements attribute is not supported unless it's a vector splat"
    );
    Ok(())
}

pub(super) fn keeps_tensor_shape(op: OpRef) -> bool {
    let sizes = |ty: Type| if ty.is_tensor() { ty.dims() } else { &[] };
    sizes(op.operand_type(0)) == sizes(op.result_type())
}

pub(super) fn cast(op: OpRef) -> Result {
    let (from, to) = (op.operand_type(0), op.result_type());
    let (source, target) = (from.element(), to.element());
    let is_any = |defs: &[&OpDef]| defs.contains(&op.def());
    let elements_fit = match source.width().cmp(&target.width()) {
        _ if is_any(&[&INDEX_CAST, &INDEX_CASTUI]) => source.is_index() != target.is_index(),
        order if is_any(&[&EXTUI, &EXTSI, &EXTF, &SCALING_EXTF]) => order.is_lt(),
        order if is_any(&[&TRUNCI, &TRUNCF, &SCALING_TRUNCF]) => order.is_gt(),
        order => order.is_eq() || !op.is(&BITCAST),
    };
    let encoding = |ty: Type| ty.as_tensor().and_then(|tensor| tensor.encoding);
    let containers_fit =
        !from.is_shaped() || discriminant(from.kind()) == discriminant(to.kind()) && encoding(from) == encoding(to);
    if elements_fit && containers_fit {
        return Ok(());
    }
    let (operands, plural) = (op.operand_types(), if op.operands().len() > 1 { "s" } else { "" });
    Err(op
        .error(format_args!("operand type{plural} {} and result type '{to}' are cast incompatible", Quoted(&operands))))
}

pub(super) fn has_fitting_condition(op: OpRef) -> bool {
    op.operand_type(0) == Type::I1 || op.operand_type(0).shape() == op.result_type().shape()
}

pub(super) fn select(op: OpRef) -> Result {
    let (condition, result) = (op.operand_type(0), op.result_type());
    if condition == Type::I1 {
        return Ok(());
    }
    ensure!(
        result.is_vector() || result.is_tensor(),
        op,
        "expected condition to be a signless i1, but got '{condition}'"
    );
    let wanted = bool_like(result);
    ensure!(
        condition == wanted,
        op,
        "expected condition type to have the same shape as the result type, expected '{wanted}', but got '{condition}'"
    );
    Ok(())
}
