//! The canonicalizations of conversions.

use spirl_ir::prelude::*;

use super::folds::{input_of, pair, pair_of};
use super::*;

fn width(ir: &Body, value: Value) -> u32 {
    ir.ty(value).element().storage_width()
}

/// The kind of extension that defines both operands of `op`, and their inputs, if those have one type.
pub(super) fn extended_pair(ir: &Body, op: Op) -> Option<(&'static OpDef, [Value; 2])> {
    let (lhs, rhs) = pair(ir, op);
    let def = Some(ir.def(ir.defining_op(lhs)?)).filter(|def| [&EXTUI, &EXTSI].contains(def))?;
    let inputs = [input_of(ir, lhs, def)?, input_of(ir, rhs, def)?];
    (ir.ty(inputs[0]) == ir.ty(inputs[1])).then_some((def, inputs))
}

/// A bitwise op of two extended values is the extension of the narrow op.
pub(super) fn narrow_bitwise(b: &mut Builder, op: Op) -> Option<()> {
    let (extension, inputs) = extended_pair(b, op)?;
    let narrow = b.apply(b.def(op), &inputs);
    b.replace_with(op, extension, &[narrow], &[])
}

/// A zero-extended value has no sign to extend.
pub(super) fn sign_of_zero_extension(b: &mut Builder, op: Op) -> Option<()> {
    b.replace_with(op, &EXTUI, &[input_of(b, b.operand(op, 0), &EXTUI)?], &[])
}

/// An extension that is partly cut off again is a shorter extension.
pub(super) fn extend_less(b: &mut Builder, op: Op) -> Option<()> {
    let extension = b.defining_op(b.operand(op, 0)).filter(|&inner| [&EXTUI, &EXTSI].contains(&b.def(inner)))?;
    let input = b.operand(extension, 0);
    require!(width(b, input) < width(b, b.result(op, 0)));
    b.replace_with(op, b.def(extension), &[input], &[])
}

/// If exactly the bits that a right shift fills are cut off, it may fill them with zeros.
pub(super) fn truncate_shifted(b: &mut Builder, op: Op) -> Option<()> {
    let shifted = b.operand(op, 0);
    let (value, count) = pair_of(b, shifted, &SHRSI)?;
    require!(b.constant_int(count)?.to_u64() == Some((width(b, value) - width(b, b.result(op, 0))).into()));
    let exact: Few<_> = b.attr(b.defining_op(shifted)?, "isExact").map(|flag| ("isExact", flag)).into_iter().collect();
    let shifted = b.value_with(&SHRUI, &[value, count], b.ty(value), &exact);
    b.replace_with(op, &TRUNCI, &[shifted], &[])
}

/// An integer that a float holds exactly can be rounded straight to a narrower one.
pub(super) fn convert_directly(b: &mut Builder, op: Op) -> Option<()> {
    let wide = b.operand(op, 0);
    let conversion = b.defining_op(wide).filter(|&inner| [&SITOFP, &UITOFP].contains(&b.def(inner)))?;
    let input = b.operand(conversion, 0);
    let magnitude_bits = width(b, input) - u32::from(b.is(conversion, &SITOFP));
    require!(b.attr(op, "roundingmode").is_none() && magnitude_bits <= b.ty(wide).element().as_float()?.precision());
    b.replace_with(op, b.def(conversion), &[input], &[])
}

/// A cast there and back is the value, unless the type in between is narrower.
pub(super) fn index_round_trip(b: &mut Builder, op: Op) -> Option<()> {
    let between = b.operand(op, 0);
    let input = input_of(b, between, b.def(op))?;
    require!(b.ty(input) == b.result_type(op) && width(b, between) >= width(b, input));
    b.replace(op, &[input])
}

/// A cast to `index` makes an extension of the same kind needless.
pub(super) fn index_of_extension(b: &mut Builder, op: Op) -> Option<()> {
    let input = input_of(b, b.operand(op, 0), if b.is(op, &INDEX_CAST) { &EXTSI } else { &EXTUI })?;
    b.replace_with(op, b.def(op), &[input], &[])
}

/// Two bit casts are one.
pub(super) fn bitcast_twice(b: &mut Builder, op: Op) -> Option<()> {
    b.replace_with(op, &BITCAST, &[input_of(b, b.operand(op, 0), &BITCAST)?], &[])
}
