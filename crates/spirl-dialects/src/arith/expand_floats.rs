//! Conversions of the float formats that few targets have, in terms of integer ops and `f32`.

use spirl_ir::FloatKind::{BF16, F4E2M1FN, F8E8M0FNU, F32};
use spirl_ir::prelude::*;

use super::expand::{cast, compare_with, float_constant, to_bits, with_constant};
use super::*;

/// The new result, or why there can be none.
type Expanded = Result<Value, &'static str>;

/// Converts `value` to the same shape of the float type `element`, with the fast-math flags of `op`.
fn convert(b: &mut Builder, op: Op, value: Value, element: Type) -> Value {
    let ty = b.ty(value);
    if ty.element() == element {
        return value;
    }
    let def = if element.width() > ty.element().width() { &EXTF } else { &TRUNCF };
    let flags = b.attr(op, "fastmath").map(|flags| ("fastmath", flags));
    b.value_with(def, &[value], ty.with_element(element), flags.as_slice())
}

/// Builds the result of `op` with plain conversions, if it is a `scaling_extf` or a `scaling_truncf`.
pub(super) fn expand_scaling(b: &mut Builder, op: Op) -> Option<Expanded> {
    let widens = b.is(op, &SCALING_EXTF);
    require!(widens || b.is(op, &SCALING_TRUNCF));
    let (input, mut scale, result) = (b.operand(op, 0), b.operand(op, 1), b.result_type(op).element());
    match (b.ty(input), b.ty(scale).is_shaped()) {
        (ty, false) if ty.is_vector() => {
            scale = b.value(&crate::vector::BROADCAST, &[scale], ty.with_element(b.ty(scale)))
        }
        (ty, is_shaped) if ty.is_shaped() != is_shaped => {
            return Some(Err("its scale must have the shape of its operand"));
        }
        _ => {}
    }
    if b.ty(scale).element().width() >= Some(16) {
        scale = convert(b, op, scale, Type::float(F8E8M0FNU));
    }
    let wide = if widens { result } else { b.ty(input).element() };
    if b.ty(scale).element().as_float() != Some(F8E8M0FNU) || wide.width() <= Some(8) {
        return Some(Err("its scale must be f8E8M0FNU or have 16 bits or more, and its wider type more than 8 bits"));
    }
    let (scale, input) = (convert(b, op, scale, wide), convert(b, op, input, wide));
    let flags = b.attr(op, "fastmath").map(|flags| ("fastmath", flags));
    let scaled = b.value_with(if widens { &MULF } else { &DIVF }, &[input, scale], b.ty(input), flags.as_slice());
    let converted = convert(b, op, scaled, result);
    if !widens {
        b.set_attr(b.defining_op(converted)?, "roundingmode", b.attr(op, "roundingmode"));
    }
    Some(Ok(converted))
}

/// Builds the result of `op` with integer ops, if it is an `extf` from one of `formats` or a `truncf` to one.
pub(super) fn expand_conversion(b: &mut Builder, op: Op, formats: &[FloatKind]) -> Option<Expanded> {
    let widens = b.is(op, &EXTF);
    require!(widens || b.is(op, &TRUNCF));
    let (input, result) = (b.operand(op, 0), b.result_type(op).element());
    let kinds = (b.ty(input).element().as_float()?, result.as_float()?);
    let (narrow, wide) = if widens { kinds } else { (kinds.1, kinds.0) };
    require!(formats.contains(&narrow) && (narrow != BF16 || wide == F32));
    if b.attr(op, "roundingmode").is_some_and(|mode| narrow == F8E8M0FNU || mode != RoundingMode::NearestEven.attr()) {
        return Some(Err("only its default rounding can be expanded"));
    }
    if widens {
        let bits = to_bits(b, input);
        let bits = match narrow {
            BF16 => shifted_into_word(b, bits, 16),
            F8E8M0FNU => widen_exponent(b, bits),
            F4E2M1FN => widen_f4(b, bits),
            _ => return Some(Err("its format cannot be expanded")),
        };
        let single = cast(b, &BITCAST, bits, Type::F32);
        return Some(Ok(convert(b, op, single, result)));
    }
    // Rounding to f32 first would round twice.
    let input = if narrow == F4E2M1FN && wide.width() >= 32 { input } else { convert(b, op, input, Type::F32) };
    let bits = match narrow {
        BF16 => round_to_bf16(b, input),
        F8E8M0FNU => {
            let bits = to_bits(b, input);
            let exponent = with_constant(b, &SHRUI, bits, 23);
            cast(b, &TRUNCI, exponent, Type::I8)
        }
        F4E2M1FN => round_to_f4(b, input),
        _ => return Some(Err("its format cannot be expanded")),
    };
    Some(Ok(cast(b, &BITCAST, bits, result)))
}

fn shifted_into_word(b: &mut Builder, bits: Value, count: i64) -> Value {
    let word = cast(b, &EXTUI, bits, Type::I32);
    with_constant(b, &SHLI, word, count)
}

fn widen_exponent(b: &mut Builder, bits: Value) -> Value {
    let mut word = shifted_into_word(b, bits, 23);
    // The least power is subnormal in f32, and the greatest pattern is a NaN.
    for (pattern, special) in [(0, 1 << 22), (-1, -1)] {
        let (matches, special) = (compare_with(b, IntPredicate::Eq, bits, pattern), splat(b, b.ty(word), special));
        word = select(b, matches, special, word);
    }
    word
}

fn widen_f4(b: &mut Builder, bits: Value) -> Value {
    const HALF: i64 = 0x3F00_0000;
    let word = cast(b, &EXTUI, bits, Type::I32);
    let (magnitude, sign) = (with_constant(b, &ANDI, word, 7), with_constant(b, &ANDI, word, 8));
    let (subnormal, shifted) = (with_constant(b, &MULI, magnitude, HALF), with_constant(b, &SHLI, magnitude, 22));
    let (normal, is_subnormal) =
        (with_constant(b, &ADDI, shifted, HALF), compare_with(b, IntPredicate::Ult, magnitude, 2));
    let (magnitude, sign) = (select(b, is_subnormal, subnormal, normal), with_constant(b, &SHLI, sign, 28));
    b.apply(&ORI, &[magnitude, sign])
}

/// Adding just under half a unit, and one more if the kept part is odd, rounds to the nearest even.
fn round_to_bf16(b: &mut Builder, input: Value) -> Value {
    let is_nan = cmpf(b, FloatPredicate::Une, input, input);
    let [word, half] = [Type::I32, Type::I16].map(|element| b.ty(input).with_element(element));
    let [under_half, nan, sixteen, one] =
        [(word, 0x7FFF), (half, 0x7FC0), (word, 16), (word, 1)].map(|(ty, n)| splat(b, ty, n));
    let bits = to_bits(b, input);
    let kept = b.apply(&SHRUI, &[bits, sixteen]);
    let is_odd = b.apply(&ANDI, &[kept, one]);
    let bias = b.apply(&ADDI, &[is_odd, under_half]);
    let biased = b.apply(&ADDI, &[bits, bias]);
    let rounded = b.apply(&SHRUI, &[biased, sixteen]);
    let rounded = b.value(&TRUNCI, &[rounded], half);
    select(b, is_nan, nan, rounded)
}

/// The magnitude's pattern is the number of midpoints that it has passed. A NaN passes all.
fn round_to_f4(b: &mut Builder, input: Value) -> Value {
    const MIDPOINTS: [f64; 7] = [0.25, 0.75, 1.25, 1.75, 2.5, 3.5, 5.0];
    let (ty, nibble, bits) = (b.ty(input), Type::int(4), to_bits(b, input));
    let (is_negative, negated) = (compare_with(b, IntPredicate::Slt, bits, 0), b.apply(&NEGF, &[input]));
    let (magnitude, sign) = (select(b, is_negative, negated, input), cast(b, &EXTUI, is_negative, nibble));
    let sign = with_constant(b, &SHLI, sign, 3);
    MIDPOINTS.into_iter().enumerate().fold(sign, |pattern, (below, midpoint)| {
        let (passes, midpoint) =
            (if below % 2 == 0 { FloatPredicate::Ugt } else { FloatPredicate::Uge }, float_constant(b, ty, midpoint));
        let has_passed = cmpf(b, passes, magnitude, midpoint);
        let step = cast(b, &EXTUI, has_passed, nibble);
        b.apply(&ADDI, &[pattern, step])
    })
}
