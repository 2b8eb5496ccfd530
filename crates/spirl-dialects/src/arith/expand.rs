//! `--arith-expand`: the rarer ops in terms of common ones.

use spirl_ir::prelude::*;
use spirl_ir::verify::with_current_op;
use spirl_pass::OptionKind::Flag;
use spirl_pass::{OptionDef, Pass, PassDef};

use super::expand_floats::{expand_conversion, expand_scaling};
use super::*;

/// Runs [`expand`] everywhere.
pub static EXPAND: PassDef =
    PassDef::new("arith-expand", "Rewrite the rarer arith ops with common ones", run).options(&[
        OptionDef::new("include-bf16", Flag, "false", "Convert between bf16 and f32 with integer ops"),
        OptionDef::new("include-f8e8m0", Flag, "false", "Convert to and from f8E8M0FNU with integer ops"),
        OptionDef::new("include-f4e2m1", Flag, "false", "Convert to and from f4E2M1FN with integer ops"),
    ]);

fn run(pass: &mut Pass) -> Result {
    let options = [
        ("include-bf16", FloatKind::BF16),
        ("include-f8e8m0", FloatKind::F8E8M0FNU),
        ("include-f4e2m1", FloatKind::F4E2M1FN),
    ];
    let formats: Few<_> =
        options.into_iter().filter(|option| pass.options.flag(option.0)).map(|option| option.1).collect();
    pass.for_each_body(|b| expand(b, &formats))
}

/// Rewrites, in one body, rounded divisions, minima and maxima, scaling conversions, and conversions of `formats`.
pub fn expand(b: &mut Builder, formats: &[FloatKind]) -> Result {
    rewrite_deeply(b, |b, op| {
        let simple = expand_division(b, op).or_else(|| expand_extreme(b, op)).map(Ok);
        let expanded = simple.or_else(|| expand_scaling(b, op)).or_else(|| expand_conversion(b, op, formats));
        let value = expanded.transpose().map_err(|cause| illegal(b.view(op), cause))?;
        Ok(value.map(|value| [value].into()))
    })
}

/// The error for an op that a pass must convert and cannot.
pub(super) fn illegal(op: OpRef, cause: impl std::fmt::Display) -> Error {
    let message =
        format_args!("failed to legalize operation '{}' that was explicitly marked illegal: {cause}", op.name());
    with_current_op(op.bare_error(message), op)
}

/// Replaces each op of one body with the values that `rewrite` builds for it, if any, and so with the new ops.
pub(super) fn rewrite_deeply(
    b: &mut Builder,
    rewrite: impl Fn(&mut Builder, Op) -> Result<Option<Few<Value>>>,
) -> Result {
    let mut pending: Vec<_> = b.walk().collect();
    pending.reverse();
    while let Some(op) = pending.pop() {
        let first_new = b.op_limit();
        if let Some(values) = if b.is_erased(op) { None } else { rewrite(b.before(op), op)? } {
            b.replace(op, &values);
            pending.extend(b.ops_since(first_new).rev());
        }
    }
    Ok(())
}

/// Builds the result of `op` with truncating division, if it is a `ceildivui`, `ceildivsi` or `floordivsi`.
pub fn expand_division(b: &mut Builder, op: Op) -> Option<Value> {
    use IntPredicate::{Eq, Ne, Slt};
    let def = b.def(op);
    require!([&CEILDIVUI, &CEILDIVSI, &FLOORDIVSI].contains(&def));
    let (x, y, ty) = (b.operand(op, 0), b.operand(op, 1), b.result_type(op));
    if def == &CEILDIVUI {
        let zero = splat(b, ty, 0);
        let (is_zero, one) = (cmpi(b, Eq, x, zero), splat(b, ty, 1));
        let less = b.apply(&SUBI, &[x, one]);
        let quotient = b.apply(&DIVUI, &[less, y]);
        let rounded = b.apply(&ADDI, &[quotient, one]);
        return Some(select(b, is_zero, zero, rounded));
    }
    let upward = (def == &CEILDIVSI).then(|| (splat(b, ty, 0), splat(b, ty, 1)));
    let quotient = b.apply(&DIVSI, &[x, y]);
    let product = b.apply(&MULI, &[quotient, y]);
    let is_inexact = cmpi(b, Ne, x, product);
    let zero = upward.map_or_else(|| splat(b, ty, 0), |constants| constants.0);
    let signs = [x, y].map(|value| cmpi(b, Slt, value, zero));
    let was_cut_the_other_way = cmpi(b, if upward.is_some() { Eq } else { Ne }, signs[0], signs[1]);
    let must_step = b.apply(&ANDI, &[is_inexact, was_cut_the_other_way]);
    let step = upward.map_or_else(|| splat(b, ty, -1), |constants| constants.1);
    let stepped = b.apply(&ADDI, &[quotient, step]);
    Some(select(b, must_step, stepped, quotient))
}

/// Builds the result of `op` with comparisons and selections, if it is a minimum or a maximum.
pub fn expand_extreme(b: &mut Builder, op: Op) -> Option<Value> {
    use FloatPredicate::{Oeq, Ugt, Ult, Uno};
    let (def, &[x, y]) = (b.def(op), b.operands(op)) else { return None };
    let integers = [
        (&MAXSI, IntPredicate::Sgt),
        (&MAXUI, IntPredicate::Ugt),
        (&MINSI, IntPredicate::Slt),
        (&MINUI, IntPredicate::Ult),
    ];
    if let Some((_, predicate)) = integers.into_iter().find(|row| row.0 == def) {
        let is_first = cmpi(b, predicate, x, y);
        return Some(select(b, is_first, x, y));
    }
    let floats =
        [(&MAXIMUMF, Ugt, Some(&ANDI)), (&MINIMUMF, Ult, Some(&ORI)), (&MAXNUMF, Ugt, None), (&MINNUMF, Ult, None)];
    let (_, predicate, merge_signs) = floats.into_iter().find(|row| row.0 == def)?;
    let is_first = cmpf(b, predicate, x, y);
    let mut chosen = select(b, is_first, x, y);
    if let Some(merge) = merge_signs.filter(|_| !FastMath::of(b.view(op)).has(FastMath::NO_SIGNED_ZERO)) {
        // The two zeros compare equal, but the negative one is the lesser.
        let (are_equal, bits) = (cmpf(b, Oeq, x, y), [x, y].map(|value| to_bits(b, value)));
        let merged = b.apply(merge, &bits);
        let merged = b.value(&BITCAST, &[merged], b.ty(x));
        chosen = select(b, are_equal, merged, chosen);
    }
    let tested = if merge_signs.is_some() { y } else { x };
    let is_nan = cmpf(b, Uno, tested, tested);
    Some(select(b, is_nan, y, chosen))
}

/// A float, or each of many, as an integer with the same bits.
pub(super) fn to_bits(b: &mut Builder, value: Value) -> Value {
    let ty = b.ty(value);
    b.value(&BITCAST, &[value], ty.with_element(Type::int(ty.element().storage_width())))
}

/// Applies an op to `value` and a small constant of its type.
pub(super) fn with_constant(b: &mut Builder, def: &'static OpDef, value: Value, constant: i64) -> Value {
    let constant = splat(b, b.ty(value), constant);
    b.apply(def, &[value, constant])
}

/// Compares `value` with a small constant of its type.
pub(super) fn compare_with(b: &mut Builder, predicate: IntPredicate, value: Value, constant: i64) -> Value {
    let constant = splat(b, b.ty(value), constant);
    cmpi(b, predicate, value, constant)
}

/// Converts `value` with `def` to the same shape of `element`, unless it has that type.
pub(super) fn cast(b: &mut Builder, def: &'static OpDef, value: Value, element: Type) -> Value {
    let ty = b.ty(value).with_element(element);
    if b.ty(value) == ty { value } else { b.value(def, &[value], ty) }
}

/// A constant of the float type `ty`, or of a shaped type of floats.
pub(super) fn float_constant(b: &mut Builder, ty: Type, value: f64) -> Value {
    constant(b, Attr::splat(ty, Float::from_f64(ty.element().as_float().unwrap_or(FloatKind::F64), value)))
}
