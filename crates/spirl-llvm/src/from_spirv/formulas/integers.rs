//! Functions of integers and booleans.

use spirl_ir::prelude::*;

use super::Rows;
use crate::dialect::{self as llvm, intrinsics as intr};
use crate::expr::{Expr, vector};

pub(super) static ROWS: Rows = &[
    ("Any", |x, _| x[0].elements().into_iter().reduce(|a, b| a | b).unwrap_or(x[0])),
    ("All", |x, _| x[0].elements().into_iter().reduce(|a, b| a & b).unwrap_or(x[0])),
    ("SatConvertSToU", |x, ty| saturate(doubled(x[0], ty, true), ty, false)),
    ("SatConvertUToS", |x, ty| saturate(doubled(x[0], ty, false), ty, true)),
    ("SDot", |x, ty| dot(x, ty, [true, true])),
    ("UDot", |x, ty| dot(x, ty, [false, false])),
    ("SUDot", |x, ty| dot(x, ty, [true, false])),
    ("SDotAccSat", |x, ty| saturating(&[dot(x, ty, [true, true]), x[2]], true, |x| x[0] + x[1])),
    ("UDotAccSat", |x, ty| saturating(&[dot(x, ty, [false, false]), x[2]], false, |x| x[0] + x[1])),
    ("SUDotAccSat", |x, ty| saturating(&[dot(x, ty, [true, false]), x[2]], true, |x| x[0] + x[1])),
    ("CL.u_abs", |x, _| x[0]),
    ("CL.s_abs_diff", |x, _| x[0].binary(&intr::SMAX, x[1]) - x[0].binary(&intr::SMIN, x[1])),
    ("CL.u_abs_diff", |x, _| x[0].binary(&intr::UMAX, x[1]) - x[0].binary(&intr::UMIN, x[1])),
    ("CL.s_add_sat", |x, _| saturating(x, true, |x| x[0] + x[1])),
    ("CL.u_add_sat", |x, _| saturating(x, false, |x| x[0] + x[1])),
    ("CL.s_sub_sat", |x, _| saturating(x, true, |x| x[0] - x[1])),
    ("CL.u_sub_sat", |x, _| x[0] - x[0].binary(&intr::UMIN, x[1])),
    ("CL.s_mad_sat", |x, _| saturating(x, true, |x| x[0] * x[1] + x[2])),
    ("CL.u_mad_sat", |x, ty| {
        let [a, b, c] = [x[0], x[1], x[2]].map(|x| doubled(x, ty, false));
        (a * b + c).binary(&intr::UMIN, doubled(x[0].like(-1), ty, false)).resize(ty.element(), false)
    }),
    ("CL.s_hadd", |x, _| (x[0] & x[1]) + (x[0] ^ x[1]).binary(&llvm::ASHR, 1)),
    ("CL.u_hadd", |x, _| (x[0] & x[1]) + ((x[0] ^ x[1]) >> 1)),
    ("CL.s_rhadd", |x, _| (x[0] | x[1]) - (x[0] ^ x[1]).binary(&llvm::ASHR, 1)),
    ("CL.u_rhadd", |x, _| (x[0] | x[1]) - ((x[0] ^ x[1]) >> 1)),
    ("CL.s_clamp", |x, _| x[0].binary(&intr::SMAX, x[1]).binary(&intr::SMIN, x[2])),
    ("CL.u_clamp", |x, _| x[0].binary(&intr::UMAX, x[1]).binary(&intr::UMIN, x[2])),
    ("CL.clz", |x, ty| x[0].code.op(&intr::CTLZ, x, ty, &[("is_zero_poison", Attr::bool(false))])),
    ("CL.ctz", |x, ty| x[0].code.op(&intr::CTTZ, x, ty, &[("is_zero_poison", Attr::bool(false))])),
    ("CL.popcount", |x, _| x[0].unary(&intr::CTPOP)),
    ("CL.s_mul_hi", |x, _| high_product(x, true)),
    ("CL.u_mul_hi", |x, _| high_product(x, false)),
    ("CL.s_mad_hi", |x, _| high_product(x, true) + x[2]),
    ("CL.u_mad_hi", |x, _| high_product(x, false) + x[2]),
    ("CL.s_mul24 CL.u_mul24", |x, _| x[0] * x[1]),
    ("CL.s_mad24 CL.u_mad24", |x, _| x[0] * x[1] + x[2]),
    ("CL.rotate", |x, _| x[0] << (x[1] & (x[0].width() - 1)) | x[0] >> (-x[1] & (x[0].width() - 1))),
    ("CL.s_upsample CL.u_upsample", |x, ty| {
        x[0].resize(ty.element(), false) << x[0].width() | x[1].resize(ty.element(), false)
    }),
    ("CL.bitselect", |x, ty| (x[0].bits() & !x[2].bits() | x[1].bits() & x[2].bits()).bitcast(ty)),
    ("CL.select", |x, ty| x[0].unless(if ty.is_vector() { x[2].lt(0) } else { x[2].ne(0) }, x[1])),
    ("CL.shuffle", |x, ty| shuffle(x[0], x[1], ty)),
    ("CL.shuffle2", |x, ty| shuffle(x[0].shuffle(x[1], 0..2 * x[0].count()), x[2], ty)),
];

/// `x` with twice the bits of itself or of `ty`, whichever is wider.
fn doubled(x: Expr, ty: Type, signed: bool) -> Expr {
    x.resize(Type::int(2 * x.width().max(ty.element().storage_width())), signed)
}

/// The wide signed integer `x` as the nearest `ty`.
fn saturate(x: Expr, ty: Type, signed: bool) -> Expr {
    let width = ty.element().storage_width();
    let bounds = match signed {
        true => [Int::signed_min(width), Int::signed_max(width)],
        false => [Int::new(width, 0), Int::new(width, -1)],
    };
    let [low, high] = bounds.map(|bound| x.code.constant(Attr::splat(x.ty(), bound.resize(x.width(), signed))));
    x.binary(&intr::SMAX, low).binary(&intr::SMIN, high).resize(ty.element(), false)
}

fn saturating<'c>(x: &[Expr<'c>], signed: bool, apply: fn(&[Expr<'c>]) -> Expr<'c>) -> Expr<'c> {
    let ty = x[0].ty();
    saturate(apply(&x.iter().map(|&x| doubled(x, ty, signed)).collect::<Few<_>>()), ty, signed)
}

fn high_product<'c>(x: &[Expr<'c>], signed: bool) -> Expr<'c> {
    x[0].code.build(|b| llvm::wide_product(b, x[0].value, x[1].value, signed)[1])
}

/// A scalar operand holds four bytes.
fn dot<'c>(x: &[Expr<'c>], ty: Type, signed: [bool; 2]) -> Expr<'c> {
    let unpacked = |x: Expr<'c>| if x.ty().is_vector() { x } else { x.bitcast(vector(4, Type::I8)) };
    let products = unpacked(x[0]).resize(ty, signed[0]) * unpacked(x[1]).resize(ty, signed[1]);
    products.elements().into_iter().reduce(|a, b| a + b).unwrap_or(products)
}

fn shuffle<'c>(source: Expr<'c>, places: Expr<'c>, ty: Type) -> Expr<'c> {
    source.code.construct(ty, (places & (source.count() - 1)).elements().into_iter().map(|at| source.element_at(at)))
}
