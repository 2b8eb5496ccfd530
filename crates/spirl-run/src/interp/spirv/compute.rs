//! The computing instructions that are not elementwise: composites, carries, geometry, matrices and packing.

use spirl_dialects::arith;
use spirl_ir::prelude::*;
use spirl_spirv::SpirvType;

use crate::interp::scalar::{by_lane, lane_count, select};
use crate::interp::value::{Ran, Val};
use crate::interp::vector::rebit;
use crate::interp::{Cx, Handler};

/// The handler of the instruction `name`, whichever op stands for it.
pub(super) fn handler(name: &str) -> Option<Handler> {
    Some(match name {
        "Select" => select,
        "CopyObject" | "CopyLogical" | "PtrCastToGeneric" | "GenericCastToPtr" | "ExpectKHR" => {
            |cx| cx.give(cx.operand(0).clone())
        }
        "Bitcast" | "PackDouble2x32" | "UnpackDouble2x32" => |cx| match cx.operand(0) {
            pointer @ Val::Pointer(_) => cx.give(pointer.clone()),
            value => cx.give(rebit(cx, value, cx.op.operand_type(0), cx.op.result_type())?),
        },
        "CompositeConstruct" => |cx| {
            let is_flat = cx.op.result_type().is_vector();
            let parts = |&part: &Value| {
                lane_count(cx.op.ty(part))
                    .filter(|_| is_flat)
                    .map_or_else(|| vec![cx.get(part).clone()], |count| cx.get(part).lanes(count))
            };
            cx.give(Val::list(cx.op.operands().iter().flat_map(parts)))
        },
        "CompositeConstructReplicateEXT" => {
            |cx| cx.give(super::composite(cx.op.result_type(), |_, _| Ok(cx.operand(0).clone()))?)
        }
        "CompositeExtract" => {
            |cx| cx.give(literals(cx.op).fold(cx.operand(0).clone(), |value, index| value.lane(index)))
        }
        "CompositeInsert" => |cx| {
            cx.give(inserted(cx.operand(1), cx.op.result_type(), &literals(cx.op).collect::<Few<_>>(), cx.operand(0)))
        },
        "VectorExtractDynamic" => |cx| cx.give(cx.operand(0).lane(cx.operand(1).number()? as usize)),
        "VectorInsertDynamic" => |cx| {
            cx.give(inserted(cx.operand(0), cx.op.result_type(), &[cx.operand(2).number()? as usize], cx.operand(1)))
        },
        "VectorShuffle" => |cx| {
            let both =
                Val::list((0..2).flat_map(|operand| {
                    cx.operand(operand).lanes(lane_count(cx.op.operand_type(operand)).unwrap_or(1))
                }));
            cx.give(Val::list(literals(cx.op).map(|lane| both.lane(lane))))
        },
        "IAddCarry" => |cx| pair(cx, &arith::ADDUI_EXTENDED),
        "ISubBorrow" => |cx| pair(cx, &arith::SUBUI_EXTENDED),
        "SMulExtended" => |cx| pair(cx, &arith::MULSI_EXTENDED),
        "UMulExtended" => |cx| pair(cx, &arith::MULUI_EXTENDED),
        "Any" => |cx| vote(cx, &arith::ORI),
        "All" => |cx| vote(cx, &arith::ANDI),
        "Transpose" => |cx| floats(cx, |[matrix, ..]| transposed(&matrix)),
        "VectorTimesScalar" | "MatrixTimesScalar" => {
            |cx| floats(cx, |[matrix, factor, _]| matrix.iter().map(|column| scaled(column, factor[0][0])).collect())
        }
        "MatrixTimesVector" | "MatrixTimesMatrix" => |cx| floats(cx, |[lhs, rhs, _]| product(&lhs, &rhs)),
        "VectorTimesMatrix" => |cx| floats(cx, |[lhs, rhs, _]| product(&transposed(&rhs), &lhs)),
        "OuterProduct" => |cx| floats(cx, |[lhs, rhs, _]| product(&lhs, &transposed(&rhs))),
        "Determinant" => |cx| floats(cx, |[matrix, ..]| vec![vec![determinant(&matrix)]]),
        "MatrixInverse" => |cx| floats(cx, |[matrix, ..]| inverse(&matrix)),
        "Dot" => |cx| vectors(cx, |[a, b, _]| vec![dot(a, b)]),
        "Length" | "length" | "fast_length" => |cx| vectors(cx, |[a, ..]| vec![dot(a, a).sqrt()]),
        "Distance" | "distance" | "fast_distance" => {
            |cx| vectors(cx, |[a, b, _]| vec![dot(&along(a, b, -1.0), &along(a, b, -1.0)).sqrt()])
        }
        "Normalize" => |cx| vectors(cx, |[a, ..]| scaled(a, dot(a, a).sqrt().recip())),
        // OpenCL's leaves a vector of zeros as it is.
        "normalize" | "fast_normalize" => {
            |cx| vectors(cx, |[a, ..]| scaled(a, if dot(a, a) == 0.0 { 1.0 } else { dot(a, a).sqrt().recip() }))
        }
        "Cross" | "cross" => |cx| {
            vectors(cx, |[a, b, _]| {
                let lanes = (1..4).map(|lane| a[lane % 3] * b[(lane + 1) % 3] - a[(lane + 1) % 3] * b[lane % 3]);
                // OpenCL's vectors may have a fourth lane.
                if a.len() < 3 || b.len() < 3 { Vec::new() } else { lanes.chain([0.0]).collect() }
            })
        },
        "Reflect" => |cx| vectors(cx, |[incident, normal, _]| along(incident, normal, -2.0 * dot(normal, incident))),
        "FaceForward" => |cx| {
            vectors(cx, |[normal, incident, reference]| {
                scaled(normal, if dot(reference, incident) < 0.0 { 1.0 } else { -1.0 })
            })
        },
        "Refract" => |cx| {
            vectors(cx, |[incident, normal, ratio]| {
                let (cosine, ratio) = (dot(normal, incident), ratio[0]);
                let square = 1.0 - ratio * ratio * (1.0 - cosine * cosine);
                if square < 0.0 {
                    scaled(incident, 0.0)
                } else {
                    along(&scaled(incident, ratio), normal, -(ratio * cosine + square.sqrt()))
                }
            })
        },
        "PackHalf2x16" => |cx| pack(cx, |value, _| Float::from_f64(FloatKind::F16, value).bits() as i64),
        "PackUnorm4x8" | "PackUnorm2x16" => {
            |cx| pack(cx, |value, most| (value.clamp(0.0, 1.0) * most).round_ties_even() as i64)
        }
        "PackSnorm4x8" | "PackSnorm2x16" => {
            |cx| pack(cx, |value, most| (value.clamp(-1.0, 1.0) * (most / 2.0).floor()).round_ties_even() as i64)
        }
        "UnpackHalf2x16" => |cx| unpack(cx, |bits, _| Float::from_bits(FloatKind::F16, bits.low_u128()).to_f64()),
        "UnpackUnorm4x8" | "UnpackUnorm2x16" => |cx| unpack(cx, |bits, most| bits.low_u64() as f64 / most),
        "UnpackSnorm4x8" | "UnpackSnorm2x16" => {
            |cx| unpack(cx, |bits, most| (bits.low_i64() as f64 / (most / 2.0).floor()).max(-1.0))
        }
        _ => return None,
    })
}

/// The indices or components of an op.
fn literals(op: OpRef) -> impl Iterator<Item = usize> {
    let list = op.ir.slots(op.id).first().copied().flatten().and_then(Attr::as_array).unwrap_or_default();
    list.iter().filter_map(|literal| literal.as_i64()).map(|index| index as u32 as usize)
}

fn inserted(composite: &Val, ty: Type, path: &[usize], part: &Val) -> Val {
    let Some((&first, rest)) = path.split_first() else { return part.clone() };
    let mut members = composite.lanes(if let Val::List(members) = composite {
        members.len()
    } else {
        ty.member_count().unwrap_or(0) as usize
    });
    let Some((member, ty)) = members.get_mut(first).zip(ty.member(first as u32)) else { return Val::Poison };
    *member = inserted(member, ty, rest, part);
    Val::list(members)
}

/// A struct of both results of the `arith` op `def`.
fn pair(cx: &mut Cx, def: &OpDef) -> Ran {
    let ty = cx.op.operand_type(0);
    let member = |result| {
        by_lane(ty, |lane| {
            let value = cx.world.apply(
                def,
                cx.op,
                &[0, 1].map(|operand| cx.operand(operand).lane(lane)),
                (result, ty.element()),
            )?;
            Ok(value.int().map_or(Val::Poison, |int| int.resize(ty.element().storage_width(), false).into()))
        })
    };
    cx.give(Val::list([member(0)?, member(1)?]))
}

fn vote(cx: &mut Cx, def: &OpDef) -> Ran {
    let mut lanes = cx.operand(0).lanes(lane_count(cx.op.operand_type(0)).unwrap_or(1)).into_iter();
    let first = lanes.next().unwrap_or_default();
    cx.give(lanes.try_fold(first, |all, lane| cx.world.combine(def, cx.op, all, lane, Type::I1))?)
}

/// A matrix as its columns. A vector is one column, and a scalar one of one.
type Columns = Vec<Vec<f64>>;

fn flatten(value: &Val, numbers: &mut Vec<f64>) -> Option<()> {
    match value {
        Val::List(members) => members.iter().try_for_each(|member| flatten(member, numbers)),
        Val::Scalar(scalar) => scalar.as_float().map(|float| numbers.push(float.to_f64())),
        _ => None,
    }
}

fn columns(cx: &Cx, operand: usize) -> Option<Columns> {
    let Some(&value) = cx.op.operands().get(operand) else { return Some(vec![Vec::new()]) };
    let (mut numbers, ty) = (Vec::new(), cx.op.ty(value));
    flatten(cx.get(value), &mut numbers)?;
    Some(numbers.chunks(ty.member(0).and_then(lane_count).unwrap_or(numbers.len())).map(<[_]>::to_vec).collect())
}

/// Gives what `compute` makes of the float operands. It works in f64 and rounds once, as SPIR-V allows.
fn floats(cx: &mut Cx, compute: impl FnOnce([Columns; 3]) -> Columns) -> Ran {
    fn shaped(ty: Type, numbers: &mut impl Iterator<Item = f64>) -> Val {
        match (ty.as_float(), ty.member(0).zip(ty.member_count())) {
            (_, Some((member, count))) => Val::list((0..count).map(|_| shaped(member, numbers))),
            (kind, _) => kind
                .zip(numbers.next())
                .map_or(Val::Poison, |(kind, number)| Float::from_f64_result(kind, number).into()),
        }
    }
    let [Some(a), Some(b), Some(c)] = [0, 1, 2].map(|operand| columns(cx, operand)) else {
        return cx.give(Val::Poison);
    };
    cx.give(shaped(cx.op.result_type(), &mut compute([a, b, c]).into_iter().flatten()))
}

fn vectors(cx: &mut Cx, compute: impl FnOnce([&[f64]; 3]) -> Vec<f64>) -> Ran {
    floats(cx, |operands| vec![compute(operands.each_ref().map(|columns| &columns[0][..]))])
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn scaled(vector: &[f64], factor: f64) -> Vec<f64> {
    vector.iter().map(|number| number * factor).collect()
}

/// `start + factor * direction`.
fn along(start: &[f64], direction: &[f64], factor: f64) -> Vec<f64> {
    start.iter().zip(direction).map(|(start, direction)| start + factor * direction).collect()
}

fn transposed(matrix: &Columns) -> Columns {
    (0..matrix[0].len()).map(|row| matrix.iter().map(|column| column[row]).collect()).collect()
}

fn product(lhs: &Columns, rhs: &Columns) -> Columns {
    let rows = transposed(lhs);
    rhs.iter().map(|column| rows.iter().map(|row| dot(row, column)).collect()).collect()
}

fn cofactor(matrix: &Columns, column: usize, row: usize) -> f64 {
    let mut minor = matrix.clone();
    minor.remove(column);
    minor.iter_mut().for_each(|column| _ = column.remove(row));
    determinant(&minor) * if (column + row).is_multiple_of(2) { 1.0 } else { -1.0 }
}

fn determinant(matrix: &Columns) -> f64 {
    matrix
        .first()
        .map_or(1.0, |first| first.iter().enumerate().map(|(row, number)| number * cofactor(matrix, 0, row)).sum())
}

fn inverse(matrix: &Columns) -> Columns {
    let (whole, size) = (determinant(matrix), matrix.len());
    (0..size).map(|column| (0..size).map(|row| cofactor(matrix, row, column) / whole).collect()).collect()
}

/// Packs the lanes into a word, with the bits that `encode` gives for each and the largest that fit.
fn pack(cx: &mut Cx, encode: fn(f64, f64) -> i64) -> Ran {
    let Some(lanes) = columns(cx, 0).and_then(|mut columns| columns.pop()) else { return cx.give(Val::Poison) };
    let width = 32 / lanes.len() as u32;
    let most = (1 << width) - 1;
    cx.give(Int::new(32, lanes.iter().rev().fold(0, |word, &lane| word << width | encode(lane, most as f64) & most)))
}

fn unpack(cx: &mut Cx, decode: fn(Int, f64) -> f64) -> Ran {
    let width = 32 / lane_count(cx.op.result_type()).unwrap_or(1) as u32;
    let lane = |word: &Int, lane| {
        Float::from_f64(
            FloatKind::F32,
            decode(word.lshr(lane as u32 * width).resize(width, false), 2f64.powi(width as i32) - 1.0),
        )
    };
    cx.give(by_lane(cx.op.result_type(), |index| {
        Ok(cx.operand(0).int().map_or(Val::Poison, |word| lane(word, index).into()))
    })?)
}
