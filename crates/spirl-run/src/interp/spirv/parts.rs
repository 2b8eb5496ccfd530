//! The instructions that take numbers apart or put them together: integer dot products, and fractions and exponents.

use spirl_ir::prelude::*;
use spirl_spirv::SpirvType;

use crate::interp::scalar::{by_lane, lane_count};
use crate::interp::value::{Ran, Val};
use crate::interp::vector::rebit;
use crate::interp::{Cx, Handler};

/// The handler of the instruction `name`, whichever op stands for it.
pub(super) fn handler(name: &str) -> Option<Handler> {
    Some(match name {
        "SDot" | "SDotAccSat" => |cx| integer_dot(cx, [true, true]),
        "UDot" | "UDotAccSat" => |cx| integer_dot(cx, [false, false]),
        "SUDot" | "SUDotAccSat" => |cx| integer_dot(cx, [true, false]),
        "Modf" | "ModfStruct" | "modf" => {
            |cx| split(cx, |x| [if x.is_infinite() { 0.0 } else { x.fract() }.copysign(x), x.trunc()])
        }
        "Frexp" | "FrexpStruct" | "frexp" => |cx| {
            split(cx, |x| {
                let (significand, exponent) = libm::frexp(x);
                [significand, exponent.into()]
            })
        },
        "fract" => |cx| split(cx, |x| [x - x.floor(), x.floor()]),
        "sincos" => |cx| split(cx, |x| x.sin_cos().into()),
        _ => return None,
    })
}

/// A scalar operand holds four bytes. With an accumulator, the sum saturates.
fn integer_dot(cx: &mut Cx, signed: [bool; 2]) -> Ran {
    const WIDE: u32 = 192;
    let [lhs, rhs] = [0, 1].map(|operand| match (cx.operand(operand), cx.op.operand_type(operand)) {
        (vector, ty) if ty.is_vector() => Ok(vector.clone()),
        (word, ty) => rebit(cx, word, ty, Type::vector(&[4], Type::I8)),
    });
    let (lhs, rhs, width) = (lhs?, rhs?, cx.op.result_type().storage_width());
    let wide = |value: &Val, signed| value.int().ok().map(|int| int.resize(WIDE, signed));
    let product = |lane| Some(wide(&lhs.lane(lane), signed[0])?.mul(&wide(&rhs.lane(lane), signed[1])?));
    let mut products = (0..lane_count(cx.op.operand_type(0)).unwrap_or(4)).map(product);
    let mut sum = products.try_fold(Int::new(WIDE, 0), |sum, product| Some(sum.add(&product?)));
    if let Some(&accumulator) = cx.op.operands().get(2) {
        sum = sum.zip(wide(cx.get(accumulator), signed[0])).map(|(sum, accumulator)| {
            let sum = sum.add(&accumulator);
            match (sum.resize(width, false).resize(WIDE, signed[0]) == sum, signed[0]) {
                (true, _) => sum,
                (_, false) => Int::new(width, -1),
                _ if sum.is_negative() => Int::signed_min(width),
                _ => Int::signed_max(width),
            }
        });
    }
    cx.give(sum.map_or(Val::Poison, |sum| sum.resize(width, false).into()))
}

/// Gives both `parts` of each float as a struct, or else the first, with the second stored through a pointer.
fn split(cx: &mut Cx, parts: fn(f64) -> [f64; 2]) -> Ran {
    let (pointer, input) = (cx.op.operands().get(1).copied(), cx.op.operand_type(0));
    let second = pointer.map(|pointer| cx.op.ty(pointer).pointee()).or(cx.op.result_type().member(1)).unwrap_or(input);
    let [first, other] = [(0, input), (1, second)].map(|(which, ty)| {
        by_lane(ty, |lane| {
            let Val::Scalar(Scalar::Float(float)) = cx.operand(0).lane(lane) else { return Ok(Val::Poison) };
            let part = parts(float.to_f64())[which];
            Ok(match ty.element().as_float() {
                Some(kind) => Float::from_f64_result(kind, part).into(),
                None => Scalar::of(ty.element(), part as i64).into(),
            })
        })
    });
    let Some(pointer) = pointer else { return cx.give(Val::list([first?, other?])) };
    cx.world.write(&cx.get(pointer).pointer()?, second, &other?)?;
    cx.give(first?)
}
