//! Conversions, and selection.

use spirl_dialects::arith::{FastMath, RoundingMode};
use spirl_ir::prelude::*;
use spirl_pass::convert::{Converted, refuse};
use spirl_spirv::{self as spirv, Capability, FPRoundingMode, Version};

use crate::Cv;
use crate::elementwise::{Args, exact_formula, formula, native};
use crate::expr::{Expr, emit};
use crate::narrow::low_mask;

fn result_width(a: &Args) -> u32 {
    a.op.result_type().element().width().unwrap_or(a.ty.element().storage_width())
}

pub(super) fn resize(cv: &mut Cv, op: OpRef, signed: bool) -> Converted {
    formula(cv, op, |a| match a.raw(0) {
        input if a.ty.element() == Type::I1 => input,
        input if input.is_bool() => input.bool_to(a.ty.element(), signed),
        input => {
            let input = if result_width(a) > a.width(0) { a.int(0, signed) } else { input };
            input.resized(a.ty.element(), signed)
        }
    })
}

pub(super) fn truncate(cv: &mut Cv, op: OpRef) -> Converted {
    formula(cv, op, |a| match a.raw(0) {
        input if a.ty.element() == Type::I1 => {
            let bit = input.low_bit();
            let zero = bit.like(0);
            bit.select(bit.like(1), zero)
        }
        input if input.ty == a.ty => input & low_mask(result_width(a)),
        input => input.resized(a.ty.element(), true),
    })
}

pub(super) fn to_float(cv: &mut Cv, op: OpRef, signed: bool) -> Converted {
    let def = if signed { &spirv::CONVERT_S_TO_F } else { &spirv::CONVERT_U_TO_F };
    // A device may round to f16 either way, and need not overflow to an infinity.
    let is_half =
        op.result_type().element() == Type::F16 && cv.state.is_careful(cv.state.allowed(op), FastMath::APPROXIMATE);
    if !is_half && native(cv, op, def).is_some() {
        return Ok(());
    }
    formula(cv, op, |a| {
        let is_bf16 = a.op.result_type().element() == Type::BF16;
        let element = if is_bf16 || is_half { Type::F32 } else { a.ty.element() };
        if !element.is_float() {
            a.e.refuse(format_args!("SPIR-V has no conversion to {}", a.op.result_type().element()));
        }
        if a.raw(0).is_bool() {
            return a.raw(0).bool_to(element, signed);
        }
        let input = a.int(0, signed);
        if !is_bf16 || a.width(0) <= FloatKind::F32.precision() {
            return input.convert(def, element);
        }
        // A large number is first rounded to odd in at most 24 bits, so that only the rounding to bf16 counts.
        let (magnitude, width) = (if signed { input.abs() } else { input }, i64::from(a.width(0)));
        let shorten = |short, dropped: i64| {
            let low = input & ((1 << dropped) - 1);
            let odd = (input - low) | low.ne(0).select(input.like(1 << dropped), 0);
            magnitude.below(1 << (dropped + 10)).select(short, odd)
        };
        [14, 28, 42].into_iter().filter(|dropped| dropped + 10 < width).fold(input, shorten).convert(def, element)
    })
}

pub(super) fn from_float(cv: &mut Cv, op: OpRef, signed: bool) -> Converted {
    let def = if signed { &spirv::CONVERT_F_TO_S } else { &spirv::CONVERT_F_TO_U };
    formula(cv, op, |a| {
        a.float(0).convert(def, Some(a.ty.element()).filter(|&element| element != Type::I1).unwrap_or(Type::I32))
    })
}

pub(super) fn extend_float(cv: &mut Cv, op: OpRef) -> Converted {
    exact_formula(cv, op, |a| a.float(0))
}

pub(super) fn truncate_float(cv: &mut Cv, op: OpRef) -> Converted {
    let (source, target) = (op.result_type().element(), cv.result_type(op)?.element());
    let Some(kind) = source.as_float().filter(|_| target.is_float()) else {
        return refuse(format_args!("SPIR-V has no conversion to {source}"));
    };
    let mode = op.attr("roundingmode").and_then(RoundingMode::of);
    // A shader may only state a rounding mode for a store, and otherwise leaves it to the device.
    let may_round_otherwise = cv.state.is_careful(cv.state.allowed(op), FastMath::APPROXIMATE)
        && !cv.state.target.has(Capability::RoundingModeRTE);
    let is_one_op = match mode {
        None | Some(RoundingMode::NearestEven) if kind.width() < 32 && may_round_otherwise => false,
        _ => source == target && (mode.is_none() || !cv.state.options.is_complete),
    };
    if is_one_op {
        let decoration = match mode {
            None => None,
            Some(RoundingMode::NearestEven) => Some(FPRoundingMode::RTE),
            Some(RoundingMode::TowardZero) => Some(FPRoundingMode::RTZ),
            Some(RoundingMode::Upward) => Some(FPRoundingMode::RTP),
            Some(RoundingMode::Downward) => Some(FPRoundingMode::RTN),
            Some(mode) => return refuse(format_args!("SPIR-V has no rounding mode like {}", mode.name())),
        };
        let new = cv.rename(op, &spirv::F_CONVERT)?;
        cv.set_attr(new, "fp_rounding_mode", decoration.map(FPRoundingMode::attr));
        return Ok(());
    }
    exact_formula(cv, op, |a| {
        let exact = a.float(0);
        let mut nearest = exact.convert(&spirv::F_CONVERT, Type::F32);
        if kind.width() < 32 && exact.width() > 32 {
            let back = nearest.convert(&spirv::F_CONVERT, exact.ty.element());
            nearest = nearest.rounded_to_odd(back.ne(exact), back.abs().gt(exact.abs()));
        }
        let nearest = if kind.width() < 32 { nearest.rounded_to(kind) } else { nearest };
        mode.map_or(nearest, |mode| rounded_as(mode, exact, nearest, kind))
    })
}

/// `exact` rounded to the format `kind` as `mode` says: the f32 `nearest`, or one of its neighbours in that format.
fn rounded_as<'e>(mode: RoundingMode, exact: Expr<'e>, nearest: Expr<'e>, kind: FloatKind) -> Expr<'e> {
    if mode == RoundingMode::NearestEven {
        return nearest;
    }
    let is_single = kind == FloatKind::F32;
    let bits = if is_single { nearest.bitcast(Type::I32) } else { nearest.packed(kind) };
    let value = |bits: Expr<'e>| if is_single { bits.bitcast(Type::F32) } else { bits.unpacked(kind) };
    let excess = |value: Expr<'e>| value.abs().convert(&spirv::F_CONVERT, exact.ty.element()) - exact.abs();
    let (error, outer, inner) = (excess(nearest), value(bits + 1), value(bits - 1));
    let goes_out = match mode {
        RoundingMode::Upward => exact.gt(0),
        RoundingMode::Downward => exact.lt(0),
        RoundingMode::TowardZero => return nearest.unless(error.gt(0), inner),
        _ => return nearest.unless(error.lt(0) & excess(outer).eq(-error), outer),
    };
    nearest.unless(error.lt(0) & goes_out, outer).unless(error.gt(0) & !goes_out, inner)
}

pub(super) fn bitcast(cv: &mut Cv, op: OpRef) -> Converted {
    exact_formula(cv, op, |a| {
        let (input, element) = (a.raw(0), a.ty.element());
        let [from, to] = [a.op.operand_type(0), a.op.result_type()].map(Type::element);
        if input.ty.element() == from && element == to {
            return input.bitcast(element);
        }
        // The target lacks one type or both, so the bits go through a word.
        let word = match from.as_float().filter(|_| input.ty.element().is_float()) {
            Some(kind) => input.convert(&spirv::F_CONVERT, Type::F32).packed(kind),
            None => input,
        };
        match to.as_float().filter(|_| element.is_float()) {
            Some(kind) => word.resized(Type::I32, false).unpacked(kind),
            None => word.resized(element, false),
        }
    })
}

pub(super) fn select(cv: &mut Cv, op: OpRef) -> Converted {
    let (mut operands, ty) = (cv.operands(op)?, cv.result_type(op)?);
    if ty.is_vector() && !cv.ty(operands[0]).is_vector() && cv.state.target.version() < Version(4) {
        operands[0] = emit(cv, |e| e.of(operands[0]).splat(ty).value);
    }
    if op.result_type().is_memref() && cv.state.options.is_complete {
        return refuse("a selection between memrefs needs variable pointers; select between the loaded values instead");
    }
    let result = cv.value(&spirv::SELECT, &operands, ty);
    cv.replace(op, &[result])
}
