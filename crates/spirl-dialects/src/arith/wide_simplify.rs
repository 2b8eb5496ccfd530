//! The harder ops on wide integers in terms of the simpler wide ones that have an emulation of their own.

use spirl_ir::prelude::*;

use super::IntPredicate::{Eq, Ne, Slt, Uge, Ult};
use super::expand::{cast, compare_with, float_constant, with_constant};
use super::*;
use crate::{cf, index, math, scf, tensor};

/// Builds the results of `op`, which has a wide operand or result, if it is one of the harder ops.
pub(super) fn simplify(b: &mut Builder, op: Op, half: u32) -> Option<Few<Value>> {
    let (def, operands) = (b.def(op), Few::from(b.operands(op)));
    let one = |value| Some([value].into());
    if let Some(value) = expand_division(b, op).or_else(|| expand_extreme(b, op)) {
        return one(value);
    }
    match operands[..] {
        [lower, ..] if def == &scf::FOR && b.ty(lower).width() > Some(half) => Some(count_with_while(b, op)),
        [flag, ..] if def == &cf::SWITCH && b.ty(flag).width() > Some(half) => switch_on_number(b, op, half),
        [table, ..] if def == &tensor::EXTRACT => one(look_up(b, op, table, half)?),
        [x] if def == &index::CASTS || def == &index::CASTU => {
            require!([b.ty(x), b.result_type(op)].iter().any(|ty| ty.is_signless()));
            one(b.value(if def == &index::CASTS { &INDEX_CAST } else { &INDEX_CASTUI }, &[x], b.result_type(op)))
        }
        [x] if def == &SITOFP => {
            let zero = splat(b, b.ty(x), 0);
            let (is_negative, negated) = (cmpi(b, Slt, x, zero), b.apply(&SUBI, &[zero, x]));
            let magnitude = select(b, is_negative, negated, x);
            let converted = b.value(&UITOFP, &[magnitude], b.result_type(op));
            let negated = b.apply(&NEGF, &[converted]);
            one(select(b, is_negative, negated, converted))
        }
        [x] if def == &FPTOSI => {
            let (float_zero, zero) = (float_constant(b, b.ty(x), 0.0), splat(b, b.result_type(op), 0));
            let (is_negative, negated) = (cmpf(b, FloatPredicate::Olt, x, float_zero), b.apply(&NEGF, &[x]));
            let magnitude = select(b, is_negative, negated, x);
            let converted = b.value(&FPTOUI, &[magnitude], b.result_type(op));
            let negated = b.apply(&SUBI, &[zero, converted]);
            one(select(b, is_negative, negated, converted))
        }
        [x] if def == &math::ABSI => one(magnitude(b, x).0),
        [x] if [&math::CTPOP, &math::CTLZ, &math::CTTZ].contains(&def) => one(count_bits(b, def, x, half)),
        [x, y] if def == &math::IPOWI => one(power(b, x, y)),
        [x, y] if def == &math::FPOWI && half >= 32 && b.ty(x).element().storage_width() <= 32 => {
            // From 2^30 on, only the sign and the parity of the exponent matter.
            let (limited, parity) = (with_constant(b, &MINSI, y, 1 << 30), with_constant(b, &ANDI, y, 1));
            let limited = with_constant(b, &MAXSI, limited, -1 << 30);
            let exponent = b.apply(&ORI, &[limited, parity]);
            let known = b.constant_int(y).and_then(|known| i32::try_from(known.to_i64()?).ok());
            let short = b.ty(y).with_element(Type::I32);
            let exponent = match known {
                Some(known) => splat(b, short, known.into()),
                None => b.value(&TRUNCI, &[exponent], short),
            };
            one(b.value_with(def, &[x, exponent], b.ty(x), &b.attrs(op).collect::<Few<_>>()))
        }
        [x, y] if def == &DIVUI || def == &REMUI => one(divide(b, x, y)[usize::from(def == &REMUI)]),
        [x, y] if def == &DIVSI || def == &REMSI => {
            let ((x, x_sign), (y, y_sign)) = (magnitude(b, x), magnitude(b, y));
            let [quotient, remainder] = divide(b, x, y);
            let (value, sign) =
                if def == &REMSI { (remainder, x_sign) } else { (quotient, cmpi(b, Ne, x_sign, y_sign)) };
            one(negate_if(b, sign, value))
        }
        [x, y] if def == &ADDUI_EXTENDED => {
            let sum = b.apply(&ADDI, &[x, y]);
            Some([sum, cmpi(b, Ult, sum, x)].into())
        }
        [x, y] if def == &SUBUI_EXTENDED => Some([b.apply(&SUBI, &[x, y]), cmpi(b, Ult, x, y)].into()),
        [x, y] if def == &MULUI_EXTENDED || def == &MULSI_EXTENDED => {
            let mut high = high_product(b, x, y, half);
            // Read as unsigned, a negative factor is too large by the modulus.
            for (factor, other) in [(x, y), (y, x)].into_iter().filter(|_| def == &MULSI_EXTENDED) {
                let (is_negative, corrected) = (compare_with(b, Slt, factor, 0), b.apply(&SUBI, &[high, other]));
                high = select(b, is_negative, corrected, high);
            }
            Some([b.apply(&MULI, &[x, y]), high].into())
        }
        _ => None,
    }
}

/// The element that `op` takes from the constant tensor `table`, from a tensor for each half.
fn look_up(b: &mut Builder, op: Op, table: Value, half: u32) -> Option<Value> {
    let (values, maker, narrow) = (b.constant(table)?.as_dense()?, b.defining_op(table)?, Type::int(half));
    let [low, high] = [0, half].map(|shift| {
        let halves = values.iter().map(|value| value.to_bits().lshr(shift).resize(half, false).into());
        let halves = constant(b, Attr::dense(b.ty(table).with_element(narrow), halves));
        let part = b.value(&tensor::EXTRACT, &[&[halves], &b.operands(op)[1..]].concat(), narrow);
        b.set_operand(op, 0, halves);
        cast(b, &EXTUI, part, Type::int(2 * half))
    });
    if b.is_unused(maker) {
        b.erase(maker);
    }
    let high = with_constant(b, &SHLI, high, half.into());
    Some(b.apply(&ORI, &[low, high]))
}

fn negate_if(b: &mut Builder, condition: Value, value: Value) -> Value {
    let zero = splat(b, b.ty(value), 0);
    let negated = b.apply(&SUBI, &[zero, value]);
    select(b, condition, negated, value)
}

/// `value` without its sign, and whether it had one.
fn magnitude(b: &mut Builder, value: Value) -> (Value, Value) {
    let is_negative = compare_with(b, Slt, value, 0);
    (negate_if(b, is_negative, value), is_negative)
}

/// The low and the high half of `value`.
fn halves(b: &mut Builder, value: Value, half: u32) -> [Value; 2] {
    [value, with_constant(b, &SHRUI, value, half.into())].map(|part| cast(b, &TRUNCI, part, Type::int(half)))
}

fn count_bits(b: &mut Builder, def: &'static OpDef, value: Value, half: u32) -> Value {
    let parts = halves(b, value, half);
    let counts = parts.map(|part| b.apply(def, &[part]));
    let counts = counts.map(|count| cast(b, &EXTUI, count, Type::int(2 * half)));
    let (sum, first) = (b.apply(&ADDI, &counts), usize::from(def == &math::CTLZ));
    if def == &math::CTPOP {
        return sum;
    }
    let goes_on = compare_with(b, Eq, parts[first], 0);
    select(b, goes_on, sum, counts[first])
}

/// The high half of the unsigned product, from products of halves, none of whose sums can wrap.
fn high_product(b: &mut Builder, x: Value, y: Value, half: u32) -> Value {
    let split = |b: &mut Builder, value| halves(b, value, half).map(|part| cast(b, &EXTUI, part, Type::int(2 * half)));
    let ([x_low, x_high], [y_low, y_high]) = (split(b, x), split(b, y));
    let multiply_add = |b: &mut Builder, factors: [Value; 2], addend| {
        let product = b.apply(&MULI, &factors);
        b.apply(&ADDI, &[product, addend])
    };
    let lowest = b.apply(&MULI, &[x_low, y_low]);
    let carry = split(b, lowest)[1];
    let first = multiply_add(b, [x_high, y_low], carry);
    let [first_low, first_high] = split(b, first);
    let second = multiply_add(b, [x_low, y_high], first_low);
    let (carry, top) = (split(b, second)[1], multiply_add(b, [x_high, y_high], first_high));
    b.apply(&ADDI, &[top, carry])
}

/// The unsigned quotient and remainder, a bit at a time: the dividend leaves one value as the quotient enters it.
fn divide(b: &mut Builder, dividend: Value, divisor: Value) -> [Value; 2] {
    let (ty, zero) = (b.ty(dividend), splat(b, b.ty(dividend), 0));
    let bounds = [0, ty.element().storage_width().into(), 1].map(|bound| index(b, bound));
    let shift_in = |b: &mut Builder, value, bit| {
        let (doubled, bit) = (b.apply(&ADDI, &[value, value]), b.value(&EXTUI, &[bit], ty));
        b.apply(&ORI, &[doubled, bit])
    };
    let op = scf::build_for(b, bounds, &[dividend, zero], |b, _, state| {
        let [top, spills] = [0, 1].map(|which| cmpi(b, Slt, state[which], zero));
        let partial = shift_in(b, state[1], top);
        let (reaches, reduced) = (cmpi(b, Uge, partial, divisor), b.apply(&SUBI, &[partial, divisor]));
        let fits = b.apply(&ORI, &[spills, reaches]);
        [shift_in(b, state[0], fits), select(b, fits, reduced, partial)].into()
    });
    [0, 1].map(|which| b.result(op, which))
}

/// Squares and multiplies once for each bit of the exponent. A negative one gives zero, but for a base of 1 or -1.
fn power(b: &mut Builder, base: Value, exponent: Value) -> Value {
    let (ty, size) = (b.ty(base), magnitude(b, base).0);
    let bounds = [0, ty.element().storage_width().into(), 1].map(|bound| index(b, bound));
    let (is_negative, is_fraction) = (compare_with(b, Slt, exponent, 0), compare_with(b, Ne, size, 1));
    let vanishes = b.apply(&ANDI, &[is_negative, is_fraction]);
    let [zero, one] = [0, 1].map(|number| splat(b, ty, number));
    let start = select(b, vanishes, zero, one);
    let op = scf::build_for(b, bounds, &[start, exponent], |b, _, state| {
        let (square, has_bit) = (b.apply(&MULI, &[state[0], state[0]]), compare_with(b, Slt, state[1], 0));
        let factor = select(b, has_bit, base, one);
        [b.apply(&MULI, &[square, factor]), b.apply(&ADDI, &[state[1], state[1]])].into()
    });
    b.result(op, 0)
}

/// An `scf.for` cannot count in halves, but an `scf.while` can.
fn count_with_while(b: &mut Builder, op: Op) -> Few<Value> {
    let (operands, below) = (Few::from(b.operands(op)), if b.attr(op, "unsignedCmp").is_some() { Ult } else { Slt });
    let (inits, body, end) =
        ([&operands[..1], &operands[3..]].concat(), scf::body(b, op, 0), scf::terminator(b, op, 0));
    let (types, counter) = (b.types(&inits), b.arguments(body)[0]);
    let new = b.op(&scf::WHILE, &inits, &types);
    scf::fill_region(b, (new, 0), &types, &scf::CONDITION, |b, state| {
        [&[cmpi(b, below, state[0], operands[1])], state].concat().into()
    });
    let next = b.detour(Position::Before(end), |b| b.apply(&ADDI, &[counter, operands[2]]));
    b.set_operands(end, &[&[next], b.operands(end)].concat());
    b.move_blocks(b.regions(op)[0], b.regions(new)[1], None);
    b.results(new).skip(1).collect()
}

/// Switches on the number of the case that matches, counted from 1.
fn switch_on_number(b: &mut Builder, op: Op, half: u32) -> Option<Few<Value>> {
    let (flag, mut cases, ty) = (b.operand(op, 0), cf::cases(b.view(op)), Type::int(half));
    require!(cases.len().checked_shr(half).unwrap_or(0) == 0);
    let mut chosen = splat(b, ty, 0);
    for (index, (value, _)) in cases.iter_mut().enumerate().rev() {
        let (wide, number) = (constant(b, Attr::splat(b.ty(flag), value.clone())), splat(b, ty, index as i64 + 1));
        let matches = cmpi(b, Eq, flag, wide);
        (chosen, *value) = (select(b, matches, number, chosen), Int::new(half, index as i64 + 1));
    }
    cf::switch(b, chosen, &cf::target(b, op, 0), &cases);
    Some(Few::new())
}
