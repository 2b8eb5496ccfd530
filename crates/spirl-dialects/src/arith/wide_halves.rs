//! Arithmetic on wide integers that are vectors whose last dimension holds their halves.
//!
//! The half of a scalar is a scalar. The half of a vector keeps that last dimension, with a size of 1.

use spirl_ir::prelude::*;

use super::IntPredicate::{Eq, Ne, Slt, Uge, Ult};
use super::expand::{cast, compare_with, float_constant, with_constant};
use super::*;
use crate::vector;

/// Builds the result of `op`, whose wide operands, and result if `gives_halves`, already have their new types.
pub(super) fn on_halves(b: &mut Builder, op: Op, half: u32, gives_halves: bool) -> Option<Value> {
    let (def, ty, narrow) = (b.def(op), b.result_type(op), Type::int(half));
    require!(!ty.is_memref() || def == &SELECT);
    Some(match *b.operands(op) {
        [] => {
            let value = b.constant(b.result(op, 0))?;
            let all = match value.as_dense() {
                Some(dense) => Attr::dense(ty, split_all(dense.iter(), half)),
                None => Attr::dense(ty, split_all(std::iter::once(value.as_splat()?), half)),
            };
            constant(b, all)
        }
        [x] if def == &EXTSI || def == &EXTUI => extend(b, x, ty, def),
        [x] if def == &TRUNCI => {
            let low = plain_half(b, x, 0);
            cast(b, def, low, ty.element())
        }
        [x] if (def == &INDEX_CAST || def == &INDEX_CASTUI) && gives_halves => {
            let low = cast(b, def, x, narrow);
            extend(b, low, ty, if def == &INDEX_CAST { &EXTSI } else { &EXTUI })
        }
        [x] if def == &INDEX_CAST || def == &INDEX_CASTUI => {
            let low = plain_half(b, x, 0);
            cast(b, def, low, Type::INDEX)
        }
        [x] if def == &UITOFP => to_float(b, x, ty)?,
        [x] if def == &FPTOUI => from_float(b, x, ty)?,
        [x] if def == &BITCAST => bitcast(b, x, ty, gives_halves),
        [x, y] if def == &CMPI => compare(b, IntPredicate::of_op(b.view(op))?, x, y),
        [x, y] if def == &SHLI || def == &SHRUI => shift(b, def, x, y),
        [x, y] if def == &SHRSI => shift_with_sign(b, x, y),
        [x, y] => binary(b, def, x, y)?,
        [condition, x, y] if ty.is_memref() => select(b, condition, x, y),
        [condition, x, y] => choose(b, condition, x, y),
        _ => return None,
    })
}

/// The low and then the high half of each of `values`.
pub(super) fn split_all(values: impl Iterator<Item = Scalar>, half: u32) -> impl Iterator<Item = Scalar> {
    values
        .map(|value| value.to_bits())
        .flat_map(move |int| [int.resize(half, false), int.lshr(half).resize(half, false)])
        .map(Scalar::Int)
}

fn half_of(b: &mut Builder, value: Value, which: i64) -> Value {
    let [shape @ .., _] = b.ty(value).dims() else { return value };
    if shape.is_empty() {
        return vector::extract(b, value, &[which]);
    }
    vector::extract_slice(b, value, &[vec![0; shape.len()], vec![which]].concat(), &[shape, &[1]].concat())
}

fn halves(b: &mut Builder, value: Value) -> [Value; 2] {
    [0, 1].map(|which| half_of(b, value, which))
}

/// A value of type `ty` with these halves; any that is left out is zero.
fn pack(b: &mut Builder, ty: Type, parts: &[Value]) -> Value {
    let zero = splat(b, ty, 0);
    parts.iter().zip(0..).fold(zero, |packed, (&part, which)| match ty.dims().len() {
        1 => vector::insert(b, part, packed, &[which]),
        rank => vector::insert_slice(b, part, packed, &[vec![0; rank - 1], vec![which]].concat()),
    })
}

fn reshape(b: &mut Builder, value: Value, shape: impl FnOnce(&'static [i64]) -> Vec<i64>) -> Value {
    let ty = b.ty(value);
    if ty.is_vector() {
        b.value(&vector::SHAPE_CAST, &[value], Type::vector(&shape(ty.dims()), ty.element()))
    } else {
        value
    }
}

/// An ordinary value in the shape of a half.
fn like_half(b: &mut Builder, value: Value) -> Value {
    reshape(b, value, |shape| [shape, &[1]].concat())
}

/// A value in the shape of a half as an ordinary one.
fn plain(b: &mut Builder, value: Value) -> Value {
    reshape(b, value, |shape| shape[..shape.len() - 1].into())
}

fn plain_half(b: &mut Builder, value: Value, which: i64) -> Value {
    let half = half_of(b, value, which);
    plain(b, half)
}

/// All ones if `half` is negative, or else zero.
fn sign_of(b: &mut Builder, half: Value) -> Value {
    let is_negative = compare_with(b, Slt, half, 0);
    b.value(&EXTSI, &[is_negative], b.ty(half))
}

fn extend(b: &mut Builder, value: Value, ty: Type, def: &'static OpDef) -> Value {
    let low = like_half(b, value);
    let low = cast(b, def, low, ty.element());
    let parts: Few<_> = std::iter::once(low).chain((def == &EXTSI).then(|| sign_of(b, low))).collect();
    pack(b, ty, &parts)
}

fn binary(b: &mut Builder, def: &'static OpDef, x: Value, y: Value) -> Option<Value> {
    let ([x_low, x_high], [y_low, y_high]) = (halves(b, x), halves(b, y));
    let ty = b.ty(x_low);
    let chain = |b: &mut Builder, def, [first, second, third]: [Value; 3]| {
        let partial = b.apply(def, &[first, second]);
        b.apply(def, &[partial, third])
    };
    let parts = if def == &ADDI {
        let sum = b.op(&ADDUI_EXTENDED, &[x_low, y_low], &[ty, bool_like(ty)]);
        let carry = b.value(&EXTUI, &[b.result(sum, 1)], ty);
        [b.result(sum, 0), chain(b, def, [carry, x_high, y_high])]
    } else if def == &SUBI {
        let (low, borrow) = (b.apply(def, &[x_low, y_low]), cmpi(b, Ult, x_low, y_low));
        let borrow = b.value(&EXTUI, &[borrow], ty);
        [low, chain(b, def, [x_high, borrow, y_high])]
    } else if def == &MULI {
        let lowest = b.op(&MULUI_EXTENDED, &[x_low, y_low], &[ty, ty]);
        let crossed = [[x_low, y_high], [x_high, y_low]].map(|factors| b.apply(def, &factors));
        [b.result(lowest, 0), chain(b, &ADDI, [b.result(lowest, 1), crossed[0], crossed[1]])]
    } else {
        require!([&ANDI, &ORI, &XORI].contains(&def));
        [[x_low, y_low], [x_high, y_high]].map(|pair| b.apply(def, &pair))
    };
    Some(pack(b, b.ty(x), &parts))
}

fn compare(b: &mut Builder, predicate: IntPredicate, x: Value, y: Value) -> Value {
    let ([x_low, x_high], [y_low, y_high]) = (halves(b, x), halves(b, y));
    let unsigned = IntPredicate::accepting(false, |order| predicate.accepts(order)).unwrap_or(predicate);
    let (by_low, by_high) = (cmpi(b, unsigned, x_low, y_low), cmpi(b, predicate, x_high, y_high));
    let verdict = match predicate {
        Eq => b.apply(&ANDI, &[by_low, by_high]),
        Ne => b.apply(&ORI, &[by_low, by_high]),
        _ => {
            let is_tied = cmpi(b, Eq, x_high, y_high);
            select(b, is_tied, by_low, by_high)
        }
    };
    plain(b, verdict)
}

fn choose(b: &mut Builder, condition: Value, x: Value, y: Value) -> Value {
    let (if_true, if_false, condition) = (halves(b, x), halves(b, y), like_half(b, condition));
    let parts = [0, 1].map(|which| select(b, condition, if_true[which], if_false[which]));
    pack(b, b.ty(x), &parts)
}

/// A shift that fills with zeros. Any shift of a half by its width or more is poison, and is never selected.
fn shift(b: &mut Builder, def: &'static OpDef, value: Value, count: Value) -> Value {
    let ([low, high], count, is_left) = (halves(b, value), half_of(b, count, 0), def == &SHLI);
    // Bits leave the giving half and enter the taking one.
    let (giver, taker, back) = if is_left { (low, high, &SHRUI) } else { (high, low, &SHLI) };
    let ty = b.ty(low);
    let (zero, width) = (splat(b, ty, 0), splat(b, ty, ty.element().storage_width().into()));
    let is_far = cmpi(b, Uge, count, width);
    let near_shift = |b: &mut Builder, half| {
        let shifted = b.apply(def, &[half, count]);
        select(b, is_far, zero, shifted)
    };
    // The low half goes first.
    let early = (!is_left).then(|| near_shift(b, taker));
    let left_behind = near_shift(b, giver);
    let (rest, is_still) = (b.apply(&SUBI, &[width, count]), cmpi(b, Eq, count, zero));
    let crossing = b.apply(back, &[giver, rest]);
    let (crossing, excess) = (select(b, is_still, zero, crossing), b.apply(&SUBI, &[count, width]));
    let (far, own) = (b.apply(def, &[giver, excess]), early.unwrap_or_else(|| near_shift(b, taker)));
    let arrived = select(b, is_far, far, crossing);
    let taken = b.apply(&ORI, &[arrived, own]);
    pack(b, b.ty(value), &if is_left { [left_behind, taken] } else { [taken, left_behind] })
}

/// A right shift, with copies of the sign shifted left into the places that it empties.
fn shift_with_sign(b: &mut Builder, value: Value, count: Value) -> Value {
    let (ty, high, amount) = (b.ty(value), half_of(b, value, 1), half_of(b, count, 0));
    let sign = sign_of(b, high);
    let (signs, width) =
        (pack(b, ty, &[sign, sign]), splat(b, b.ty(amount), (2 * ty.element().storage_width()).into()));
    let kept = b.apply(&SUBI, &[width, amount]);
    let kept = pack(b, ty, &[kept]);
    let (filling, shifted) = (shift(b, &SHLI, signs, kept), shift(b, &SHRUI, value, count));
    let (filled, is_still) = (binary(b, &ORI, shifted, filling).unwrap_or(shifted), compare_with(b, Eq, amount, 0));
    let is_still = plain(b, is_still);
    choose(b, is_still, value, filled)
}

/// Two to the power of the width of a half, as a float of type `ty`.
fn modulus(b: &mut Builder, ty: Type, half: Type) -> Value {
    float_constant(b, ty, libm::ldexp(1.0, half.storage_width() as i32))
}

fn to_float(b: &mut Builder, value: Value, ty: Type) -> Option<Value> {
    let (kind, half) = (ty.element().as_float()?, b.ty(value).element());
    let [low, high] = halves(b, value).map(|half| plain(b, half));
    let (is_small, small) = (compare_with(b, Eq, high, 0), b.value(&UITOFP, &[low], ty));
    // A sum of the converted halves rounds once if they are exact, and is right anyway if it overflows.
    let large = if kind.precision() >= half.storage_width() || kind.max_exponent() < half.storage_width() as i32 {
        let (high, modulus) = (b.value(&UITOFP, &[high], ty), modulus(b, ty, half));
        let scaled = b.apply(&MULF, &[high, modulus]);
        b.apply(&ADDF, &[small, scaled])
    } else {
        require!(kind.precision() + 2 <= half.storage_width());
        round_once(b, [low, high], ty)
    };
    Some(select(b, is_small, small, large))
}

/// Converts a value whose high half is not zero from its leading bits, with the others as one sticky bit.
fn round_once(b: &mut Builder, [low, high]: [Value; 2], ty: Type) -> Value {
    let (narrow, width) = (b.ty(low), i64::from(b.ty(low).element().storage_width()));
    // The position of the highest set bit, by bisection.
    let mut top = splat(b, narrow, 0);
    for step in (0..width.ilog2()).rev() {
        let further = with_constant(b, &ORI, top, 1 << step);
        let above = b.apply(&SHRUI, &[high, further]);
        let is_past = compare_with(b, Eq, above, 0);
        top = select(b, is_past, top, further);
    }
    let (room, one) = (with_constant(b, &XORI, top, width - 1), splat(b, narrow, 1));
    let [leading, lost] = [high, low].map(|half| b.apply(&SHLI, &[half, room]));
    let following = b.apply(&SHRUI, &[low, top]);
    let (following, is_inexact) = (b.apply(&SHRUI, &[following, one]), compare_with(b, Ne, lost, 0));
    let (kept, sticky) = (b.apply(&ORI, &[leading, following]), b.value(&EXTUI, &[is_inexact], narrow));
    let factors =
        [b.apply(&ORI, &[kept, sticky]), b.apply(&SHLI, &[one, top])].map(|factor| b.value(&UITOFP, &[factor], ty));
    let halved = b.apply(&MULF, &factors);
    b.apply(&ADDF, &[halved, halved])
}

fn from_float(b: &mut Builder, value: Value, ty: Type) -> Option<Value> {
    let (float, half) = (b.ty(value), ty.element());
    if float.element().as_float()?.max_exponent() < half.storage_width() as i32 {
        let low = cast(b, &FPTOUI, value, half);
        return Some(extend(b, low, ty, &EXTUI));
    }
    let modulus = modulus(b, float, half);
    let [high, low] = [&DIVF, &REMF].map(|def| {
        let part = b.apply(def, &[value, modulus]);
        cast(b, &FPTOUI, part, half)
    });
    let parts = [high, low].map(|part| like_half(b, part));
    Some(pack(b, ty, &[parts[1], parts[0]]))
}

fn bitcast(b: &mut Builder, value: Value, ty: Type, gives_halves: bool) -> Value {
    match (b.ty(value), gives_halves) {
        (from, _) if from == ty => value,
        (from, true) => {
            let floats = if from.is_vector() {
                like_half(b, value)
            } else {
                b.value(&vector::BROADCAST, &[value], Type::vector(&[1], from))
            };
            b.value(&vector::BITCAST, &[floats], ty)
        }
        _ => {
            let floats = b.value(&vector::BITCAST, &[value], Type::vector(&[ty.dims(), &[1]].concat(), ty.element()));
            if ty.is_vector() { plain(b, floats) } else { vector::extract(b, floats, &[0]) }
        }
    }
}
