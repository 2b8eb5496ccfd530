//! The instructions that move numbers: into and out of words, between types of one shape, and through pointers.

use spirl_ir::prelude::*;
use spirl_pass::convert::{Converted, refuse};
use spirl_spirv::FPRoundingMode;

use super::Rows;
use crate::dialect::{self as llvm, intrinsics as intr};
use crate::expr::{Expr, vector};

pub(super) static ROWS: Rows = &[
    ("CopyObject ExpectKHR", |x, _| x[0]),
    ("CopyLogical", |x, ty| copy(x[0], ty)),
    ("CompositeConstructReplicateEXT", |x, ty| {
        x[0].code.construct(ty, (0..llvm::member_count(ty).unwrap_or(1)).map(|_| x[0]))
    }),
    ("PtrEqual", |x, _| x[0].eq(x[1])),
    ("PtrNotEqual", |x, _| x[0].ne(x[1])),
    ("GL.PackHalf2x16", |x, ty| x[0].to_float(Type::F16).bitcast(ty)),
    ("GL.UnpackHalf2x16", |x, _| x[0].bitcast(vector(2, Type::F16)).to_float(Type::F32)),
    ("GL.PackDouble2x32 GL.UnpackDouble2x32", |x, ty| x[0].bitcast(ty)),
    ("GL.PackSnorm4x8 GL.PackSnorm2x16", |x, ty| pack(x[0], true).bitcast(ty)),
    ("GL.PackUnorm4x8 GL.PackUnorm2x16", |x, ty| pack(x[0], false).bitcast(ty)),
    ("GL.UnpackSnorm4x8 GL.UnpackSnorm2x16", |x, ty| unpack(x[0], ty, true).binary(&intr::MAXNUM, -1)),
    ("GL.UnpackUnorm4x8 GL.UnpackUnorm2x16", |x, ty| unpack(x[0], ty, false)),
    ("CL.vloadn", |x, ty| address(x[1], x[0], ty, false).load(ty)),
    ("CL.vload_half CL.vload_halfn", |x, ty| load_halves(x, ty, false)),
    ("CL.vloada_halfn", |x, ty| load_halves(x, ty, true)),
];

fn copy(x: Expr, ty: Type) -> Expr {
    if x.ty() == ty {
        return x;
    }
    let members = x.elements().into_iter().zip(0..);
    x.code.construct(ty, members.filter_map(|(member, at)| Some(copy(member, llvm::member_type(ty, &[at])?))))
}

/// The integer type of one of `count` fields of a word, and the field that stands for one.
fn field(count: usize, signed: bool) -> (Type, i32) {
    let width = 32 / count as u32;
    (Type::int(width), (1 << (width - u32::from(signed))) - 1)
}

fn pack(x: Expr, signed: bool) -> Expr {
    let (field, one) = field(x.count(), signed);
    let scaled = x.binary(&intr::MAXNUM, -i32::from(signed)).binary(&intr::MINNUM, 1) * one;
    scaled.unary(&intr::ROUNDEVEN).cast(&llvm::FPTOSI, Type::I32).resize(field, false)
}

fn unpack(word: Expr, ty: Type, signed: bool) -> Expr {
    let count = ty.dims()[0] as usize;
    let (field, one) = field(count, signed);
    word.bitcast(vector(count, field)).resize(Type::I32, signed).cast(&llvm::SITOFP, Type::F32) / one
}

/// The address of the `ty` at `index` from `base`. If they are `padded`, three elements take the room of four.
fn address<'c>(base: Expr<'c>, index: Expr<'c>, ty: Type, padded: bool) -> Expr<'c> {
    let count = ty.element_count().unwrap_or(1) as u32;
    let bytes = ty.element().storage_width() / 8 * if padded { count.next_power_of_two() } else { count };
    base.offset(index.resize(Type::I64, false) * bytes)
}

fn load_halves<'c>(x: &[Expr<'c>], ty: Type, padded: bool) -> Expr<'c> {
    let halves = ty.with_element(Type::F16);
    address(x[1], x[0], halves, padded).load(halves).to_float(ty.element())
}

/// `x` as a half, rounded by `mode`.
fn to_half(x: Expr, mode: Option<FPRoundingMode>) -> Expr {
    let nearest = x.to_float(Type::F16);
    let back = nearest.to_float(x.ty().element());
    let is_wrong = match mode {
        Some(FPRoundingMode::RTZ) => back.abs().gt(x.abs()),
        Some(FPRoundingMode::RTP) => back.lt(x),
        Some(FPRoundingMode::RTN) => back.gt(x),
        _ => return nearest,
    };
    let bits = nearest.bits();
    bits.unless(is_wrong, back.abs().gt(x.abs()).select(bits - 1, bits + 1)).bitcast(nearest.ty())
}

/// One of OpenCL's `vstore` functions, by its name.
pub(super) fn store_vector(op: OpRef, name: &str, operands: &[Expr]) -> Converted {
    let &[data, index, base] = operands else { return refuse("it needs a value, an index and a pointer") };
    let mode = op.attr("literals").and_then(|all| FPRoundingMode::of(*all.as_array()?.last()?));
    let data = if name.contains("half") { to_half(data, mode) } else { data };
    address(base, index, data.ty(), name.starts_with("vstorea")).store(data);
    Ok(())
}
