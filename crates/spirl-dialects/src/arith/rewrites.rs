//! The canonicalizations of integer and float arithmetic.

use spirl_ir::prelude::*;

use super::folds::{filled, input_of, pair, pair_of};
use super::*;

/// A sum or difference of one value and a scalar constant.
struct Offset {
    value: Value,
    constant: &'static Int,
    negates_value: bool,
    negates_constant: bool,
}

impl Offset {
    fn of(ir: &Body, op: Op) -> Option<Self> {
        let subtracts = ir.is(op, &SUBI);
        require!(subtracts || ir.is(op, &ADDI));
        let (lhs, rhs) = pair(ir, op);
        let int = |value| ir.constant(value)?.as_int();
        match int(rhs) {
            Some(constant) => Some(Self { value: lhs, constant, negates_value: false, negates_constant: subtracts }),
            None => Some(Self {
                value: rhs,
                constant: int(lhs).filter(|_| subtracts)?,
                negates_value: true,
                negates_constant: false,
            }),
        }
    }
}

/// The flags that both ops have, less those that combining their constants with `combine` would make false.
fn merged_flags(b: &Builder, ops: [Op; 2], constants: [&Int; 2], combine: fn(&Int, &Int) -> Int) -> u32 {
    let shared = overflow_flags(b.view(ops[0])) & overflow_flags(b.view(ops[1]));
    let holds = |flag| shared & flag != 0 && !constants[0].overflows(constants[1], flag == NO_SIGNED_WRAP, combine);
    [NO_SIGNED_WRAP, NO_UNSIGNED_WRAP].into_iter().filter(|&flag| holds(flag)).sum()
}

fn replace_flagged(b: &mut Builder, op: Op, def: &'static OpDef, operands: [Value; 2], flags: u32) -> Option<()> {
    b.replace_with(op, def, &operands, &[("overflowFlags", OVERFLOW.attr(flags))])
}

/// `(x ± a) ± b`, with `x` on either side of either op, is `x` and one constant.
pub(super) fn merge_offsets(b: &mut Builder, op: Op) -> Option<()> {
    let outer = Offset::of(b, op)?;
    let inner_op = b.defining_op(outer.value)?;
    let inner = Offset::of(b, inner_op)?;
    let negates_value = inner.negates_value != outer.negates_value;
    let (constants, combine): (_, fn(&Int, &Int) -> Int) =
        match (inner.negates_constant != outer.negates_value, outer.negates_constant) {
            (true, false) => ([outer.constant, inner.constant], Int::sub),
            (false, true) => ([inner.constant, outer.constant], Int::sub),
            _ => ([inner.constant, outer.constant], Int::add),
        };
    let mut flags = merged_flags(b, [op, inner_op], constants, combine);
    if negates_value && (inner.negates_constant != outer.negates_value) != outer.negates_constant {
        // If `a - b` wraps as unsigned in `(a - b) - x`, the original wrapped for every `x`.
        flags |= overflow_flags(b.view(op)) & overflow_flags(b.view(inner_op)) & NO_UNSIGNED_WRAP;
    }
    let merged = constant(b, Attr::splat(b.result_type(op), combine(constants[0], constants[1])));
    match negates_value {
        true => replace_flagged(b, op, &SUBI, [merged, inner.value], flags),
        false if inner.negates_constant && outer.negates_constant => {
            replace_flagged(b, op, &SUBI, [inner.value, merged], flags)
        }
        false => replace_flagged(b, op, &ADDI, [inner.value, merged], flags),
    }
}

/// `(x * a) * b` is `x * (a * b)`.
pub(super) fn merge_factors(b: &mut Builder, op: Op) -> Option<()> {
    let inner = b.defined_by(b.operand(op, 0), &MULI)?;
    let factors = [b.constant(b.operand(inner, 1))?.as_int()?, b.constant(b.operand(op, 1))?.as_int()?];
    let flags = merged_flags(b, [op, inner], factors, Int::mul);
    let merged = constant(b, Attr::splat(b.result_type(op), factors[0].mul(factors[1])));
    replace_flagged(b, op, &MULI, [b.operand(inner, 0), merged], flags)
}

/// `x + y * -1` is `x - y`.
pub(super) fn add_negated(b: &mut Builder, op: Op) -> Option<()> {
    let negated =
        |value| pair_of(b, value, &MULI).filter(|pair| b.constant_int(pair.1).is_some_and(|int| int.is_all_ones()));
    let (lhs, rhs) = pair(b, op);
    let operands = negated(rhs).map(|pair| [lhs, pair.0]).or_else(|| negated(lhs).map(|pair| [rhs, pair.0]))?;
    b.replace_with(op, &SUBI, &operands, &[])
}

/// `(x - y) - x` is `0 - y`.
pub(super) fn subtract_minuend(b: &mut Builder, op: Op) -> Option<()> {
    let inner = b.defined_by(b.operand(op, 0), &SUBI).filter(|&inner| b.operand(inner, 0) == b.operand(op, 1))?;
    let flags = overflow_flags(b.view(op)) & overflow_flags(b.view(inner));
    let zero = constant(b, filled(b.result_type(op), 0)?);
    replace_flagged(b, op, &SUBI, [zero, b.operand(inner, 1)], flags)
}

/// An op whose carry or high half is unused is the `plain` op.
pub(super) fn drop_second_result(b: &mut Builder, op: Op, plain: &'static OpDef) -> Option<()> {
    require!(!b.has_uses(b.result(op, 1)));
    let (lhs, rhs) = pair(b, op);
    let value = b.apply(plain, &[lhs, rhs]);
    b.replace(op, &[value, value])
}

/// The high half of the signed `x * 1` is the sign of `x`.
pub(super) fn signed_product_by_one(b: &mut Builder, op: Op) -> Option<()> {
    let (lhs, rhs) = pair(b, op);
    require!(b.constant_int(rhs)?.to_i64() == Some(1) && !b.ty(lhs).element().is_index());
    let zero = constant(b, filled(b.ty(lhs), 0)?);
    let is_negative = cmpi(b, IntPredicate::Slt, lhs, zero);
    let high = b.value(&EXTSI, &[is_negative], b.ty(lhs));
    b.replace(op, &[lhs, high])
}

/// `-x * -y` is `x * y`, and so for a quotient.
pub(super) fn cancel_negations(b: &mut Builder, op: Op) -> Option<()> {
    let (lhs, rhs) = pair(b, op);
    let operands = [input_of(b, lhs, &NEGF)?, input_of(b, rhs, &NEGF)?];
    b.replace_with(op, b.def(op), &operands, &[("fastmath", b.attr(op, "fastmath")?)])
}
