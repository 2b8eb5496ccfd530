//! The lowering of the `vector` ops on one dimension. A vector of one element is a scalar in SPIR-V.

mod access;
mod reduction;

use spirl_dialects::vector::{self, POISON_INDEX, shape};
use spirl_ir::prelude::*;
use spirl_pass::convert::{Converted, refuse};
use spirl_spirv as spirv;

use crate::elementwise::formula;
use crate::expr::{constant, emit};
use crate::{Cv, Row};

/// The patterns for `vector`.
pub static PATTERNS: &[Row] = &[
    (&vector::EXTRACT, extract),
    (&vector::INSERT, insert),
    (&vector::FROM_ELEMENTS, |cv, op| cv.operands(op).and_then(|scalars| construct(cv, op, &scalars))),
    (&vector::TO_ELEMENTS, to_elements),
    (&vector::BROADCAST, broadcast),
    (&vector::SHAPE_CAST, broadcast),
    (&vector::BITCAST, bitcast),
    (&vector::STEP, step),
    (&vector::SHUFFLE, |cv, op| select(cv, op, [0, 1], &[op.array_attr("mask").iter().copied()])),
    (&vector::INTERLEAVE, |cv, op| {
        let length = shape::count(op.operand_type(0)) as i64;
        select(cv, op, [0, 1], &[(0..length).flat_map(|lane| [lane, length + lane])])
    }),
    (&vector::DEINTERLEAVE, |cv, op| {
        select(cv, op, [0, 0], &[0, 1].map(|first| (first..shape::count(op.operand_type(0)) as i64).step_by(2)))
    }),
    (&vector::EXTRACT_STRIDED_SLICE, |cv, op| select(cv, op, [0, 0], &[sliced_lanes(op)])),
    (&vector::INSERT_STRIDED_SLICE, insert_slice),
    (&vector::FMA, |cv, op| {
        formula(cv, op, |a| a.float(0).call([&spirv::gl::FMA, &spirv::cl::FMA], &[a.float(1), a.float(2)]))
    }),
    (&vector::REDUCTION, reduction::lower_reduction),
    (&vector::LOAD, access::lower_load),
    (&vector::STORE, access::lower_store),
];

fn lane_attr(lane: i64) -> [(&'static str, Attr); 1] {
    [("indices", Attr::array([Attr::i32(lane as i32)]))]
}

/// One element of the new value `source`, which is itself if it is a scalar.
pub(crate) fn lane(cv: &mut Cv, source: Value, lane: i64) -> Value {
    let ty = cv.ty(source);
    if ty.is_vector() {
        cv.value_with(&spirv::COMPOSITE_EXTRACT, &[source], ty.element(), &lane_attr(lane))
    } else {
        source
    }
}

/// A value of the converted type `ty` with these elements.
fn assemble(cv: &mut Cv, scalars: &[Value], ty: Type) -> Value {
    if ty.is_vector() { cv.value(&spirv::COMPOSITE_CONSTRUCT, scalars, ty) } else { scalars[0] }
}

/// Replaces `op` with a value that has these elements.
pub(crate) fn construct(cv: &mut Cv, op: OpRef, scalars: &[Value]) -> Converted {
    let ty = cv.result_type(op)?;
    let whole = assemble(cv, scalars, ty);
    cv.replace(op, &[whole])
}

/// The dynamic index of `op` into `vector`, kept from being the poison index, on which SPIR-V is undefined.
fn safe_index(cv: &mut Cv, op: OpRef, vector: Value) -> Converted<Value> {
    let (index, length) = (cv.operand(op, op.operands().len() - 1)?, shape::count(cv.ty(vector)));
    Ok(emit(cv, |e| {
        let index = e.of(index);
        if length.is_power_of_two() { index & (length as i64 - 1) } else { index.unless(index.eq(POISON_INDEX), 0) }
            .value
    }))
}

fn extract(cv: &mut Cv, op: OpRef) -> Converted {
    let (source, ty) = (cv.operand(op, 0)?, cv.result_type(op)?);
    let element = match *op.array_attr("static_position") {
        _ if cv.ty(source) == ty => source,
        [POISON_INDEX] => cv.value(&spirv::UNDEF, &[], ty),
        [index] if index != DYNAMIC => lane(cv, source, index),
        _ => safe_index(cv, op, source).map(|index| cv.value(&spirv::VECTOR_EXTRACT_DYNAMIC, &[source, index], ty))?,
    };
    cv.replace(op, &[element])
}

fn insert(cv: &mut Cv, op: OpRef) -> Converted {
    let (value, dest, ty) = (cv.operand(op, 0)?, cv.operand(op, 1)?, cv.result_type(op)?);
    let result = match *op.array_attr("static_position") {
        _ if cv.ty(value) == ty => value,
        [POISON_INDEX] => cv.value(&spirv::UNDEF, &[], ty),
        [index] if index != DYNAMIC => cv.value_with(&spirv::COMPOSITE_INSERT, &[value, dest], ty, &lane_attr(index)),
        _ => {
            safe_index(cv, op, dest).map(|index| cv.value(&spirv::VECTOR_INSERT_DYNAMIC, &[dest, value, index], ty))?
        }
    };
    cv.replace(op, &[result])
}

fn to_elements(cv: &mut Cv, op: OpRef) -> Converted {
    let source = cv.operand(op, 0)?;
    for (index, result) in (0..).zip(op.results()).filter(|&(_, result)| op.ir.has_uses(result)) {
        let element = lane(cv, source, index);
        cv.map(result, element);
    }
    Ok(())
}

fn broadcast(cv: &mut Cv, op: OpRef) -> Converted {
    let (source, ty) = (cv.operand(op, 0)?, cv.result_type(op)?);
    if cv.ty(source) == ty {
        cv.replace(op, &[source])
    } else {
        construct(cv, op, &std::iter::repeat_n(source, shape::count(ty)).collect::<Few<_>>())
    }
}

fn bitcast(cv: &mut Cv, op: OpRef) -> Converted {
    let has_its_bits = |ty: &Type| cv.state.has_scalar(ty.element()) && ty.element() != Type::I1;
    match [op.operand_type(0), op.result_type()].into_iter().find(|ty| !has_its_bits(ty)) {
        Some(ty) => refuse(format_args!("the target lacks {}, so a vector of that has other bits there", ty.element())),
        None => cv.rename(op, &spirv::BITCAST).map(drop),
    }
}

fn step(cv: &mut Cv, op: OpRef) -> Converted {
    let ty = cv.result_type(op)?;
    let indices: Few<_> =
        (0..shape::count(ty) as i64).map(|index| constant(cv, Attr::int(ty.element(), index))).collect();
    construct(cv, op, &indices)
}

/// Replaces each result of `op` with the elements that its list picks from two of its operands, laid end to end.
fn select<L: Iterator<Item = i64> + Clone>(cv: &mut Cv, op: OpRef, sources: [usize; 2], lists: &[L]) -> Converted {
    let (sources, ty) = ([cv.operand(op, sources[0])?, cv.operand(op, sources[1])?], cv.result_type(op)?);
    let length = shape::count(cv.ty(sources[0])) as i64;
    let pick = |list: &L| {
        if ty.is_vector() && sources.iter().all(|&source| cv.ty(source).is_vector()) {
            let components = Attr::array(list.clone().map(|index| Attr::i32(index as i32)));
            return cv.value_with(&spirv::VECTOR_SHUFFLE, &sources, ty, &[("components", components)]);
        }
        let element = |index| match index {
            POISON_INDEX => cv.value(&spirv::UNDEF, &[], ty.element()),
            _ if index < length => lane(cv, sources[0], index),
            _ => lane(cv, sources[1], index - length),
        };
        let scalars: Few<_> = list.clone().map(element).collect();
        assemble(cv, &scalars, ty)
    };
    let results: Few<_> = lists.iter().map(pick).collect();
    cv.replace(op, &results)
}

/// The lanes of the whole vector that a slice of one dimension covers.
fn sliced_lanes(op: OpRef) -> std::ops::Range<i64> {
    let area = vector::Area::of(op.ir, op.id);
    area.start[0]..area.start[0] + area.sizes[0]
}

fn insert_slice(cv: &mut Cv, op: OpRef) -> Converted {
    let (part, dest, lanes) = (cv.operand(op, 0)?, cv.operand(op, 1)?, sliced_lanes(op));
    let (ty, length) = (cv.ty(dest), shape::count(cv.ty(dest)) as i64);
    if cv.ty(part).is_vector() || !ty.is_vector() {
        return select(
            cv,
            op,
            [1, 0],
            &[(0..length).map(|lane| if lanes.contains(&lane) { length + lane - lanes.start } else { lane })],
        );
    }
    let result = cv.value_with(&spirv::COMPOSITE_INSERT, &[part, dest], ty, &lane_attr(lanes.start));
    cv.replace(op, &[result])
}
