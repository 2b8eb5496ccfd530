//! Conversions, and selection.

use spirl_dialects::arith::RoundingMode;
use spirl_ir::prelude::*;
use spirl_pass::convert::{Converted, refuse};
use spirl_spirv::Version;
use spirl_spirv::{self as spirv, FPRoundingMode};

use crate::Cv;
use crate::elementwise::{Args, exact_formula, formula, native};
use crate::expr::emit;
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
            input.convert(if signed { &spirv::S_CONVERT } else { &spirv::U_CONVERT }, a.ty.element())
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
        input => input.convert(&spirv::S_CONVERT, a.ty.element()),
    })
}

pub(super) fn to_float(cv: &mut Cv, op: OpRef, signed: bool) -> Converted {
    let def = if signed { &spirv::CONVERT_S_TO_F } else { &spirv::CONVERT_U_TO_F };
    if native(cv, op, def).is_some() {
        return Ok(());
    }
    formula(cv, op, |a| {
        let is_bf16 = a.op.result_type().element() == Type::BF16;
        let element = if is_bf16 { Type::F32 } else { a.ty.element() };
        if !element.is_float() {
            a.e.refuse(format_args!("SPIR-V has no conversion to {}", a.op.result_type().element()));
        }
        if a.raw(0).is_bool() {
            return a.raw(0).bool_to(element, signed);
        }
        let input = a.int(0, signed);
        let converted = input.convert(def, element);
        if !is_bf16 || a.width(0) <= FloatKind::F32.precision() {
            return converted;
        }
        let magnitude = if signed { input.abs() } else { input };
        let back = converted.abs().convert(&spirv::CONVERT_F_TO_U, input.ty.element());
        converted.rounded_to_odd(back.ne(magnitude), magnitude.below(back))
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
    let mode = match op.attr("roundingmode").and_then(RoundingMode::of) {
        _ if !target.is_float() => return refuse(format_args!("SPIR-V has no conversion to {source}")),
        None => None,
        Some(RoundingMode::NearestEven) => Some(FPRoundingMode::RTE),
        Some(RoundingMode::TowardZero) => Some(FPRoundingMode::RTZ),
        Some(RoundingMode::Upward) => Some(FPRoundingMode::RTP),
        Some(RoundingMode::Downward) => Some(FPRoundingMode::RTN),
        Some(mode) => return refuse(format_args!("SPIR-V has no rounding mode like {}", mode.name())),
    };
    if source == target {
        let new = cv.rename(op, &spirv::F_CONVERT)?;
        cv.set_attr(new, "fp_rounding_mode", mode.map(FPRoundingMode::attr));
        return Ok(());
    }
    if mode.is_some_and(|mode| mode != FPRoundingMode::RTE) {
        return refuse(format_args!("the target lacks {source}, which is then only rounded to nearest"));
    }
    formula(cv, op, |a| match a.float(0) {
        input if input.ty.element() == target => input,
        input => {
            let single = input.convert(&spirv::F_CONVERT, target);
            let back = single.convert(&spirv::F_CONVERT, input.ty.element());
            single.rounded_to_odd(back.ne(input), back.abs().gt(input.abs()))
        }
    })
}

pub(super) fn bitcast(cv: &mut Cv, op: OpRef) -> Converted {
    exact_formula(cv, op, |a| {
        let narrow = |source: Type, converted: Type| {
            source.element().as_float().filter(|_| converted.element() == Type::F32 && source.element() != Type::F32)
        };
        let (input, element) = (a.raw(0), a.ty.element());
        let bits = narrow(a.op.operand_type(0), input.ty).map_or(input, |kind| input.packed(kind));
        // The target may have one of two 16-bit types and lack the other.
        let word = match (bits.width(), element.storage_width()) {
            (16, 32) if bits.ty.element().is_float() => bits
                .convert(&spirv::F_CONVERT, Type::F32)
                .packed(bits.ty.element().as_float().unwrap_or(FloatKind::F16)),
            (16, 32) => bits.convert(&spirv::U_CONVERT, Type::I32),
            (32, 16) => {
                return element
                    .as_float()
                    .map_or_else(|| bits.convert(&spirv::U_CONVERT, element), |kind| bits.unpacked(kind));
            }
            _ => bits,
        };
        narrow(a.op.result_type(), a.ty).map_or_else(|| word.bitcast(element), |kind| word.unpacked(kind))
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
