//! Constants, and the ops that make composites and take them apart.

use spirl_ir::prelude::*;
use spirl_pass::convert::{Converted, refuse};
use spirl_spirv::{self as spirv, Special, SpirvType};

use super::{Cv, Row, compute};
use crate::dialect as llvm;

pub(super) fn rows() -> Vec<Row> {
    vec![
        (&spirv::CONSTANT, literal),
        (&spirv::CONSTANT_COMPOSITE, literal),
        (&spirv::UNDEF, |cv, op| cv.rename(op, &llvm::UNDEF).map(drop)),
        (&spirv::COMPOSITE_EXTRACT, |cv, op| {
            compute(cv, op, |b, x, _| llvm::extract(b, x[0], &integers(op, "indices")))
        }),
        (&spirv::COMPOSITE_INSERT, |cv, op| {
            compute(cv, op, |b, x, _| llvm::insert(b, x[0], x[1], &integers(op, "indices")))
        }),
        (&spirv::COMPOSITE_CONSTRUCT, |cv, op| compute(cv, op, construct)),
        (&spirv::VECTOR_EXTRACT_DYNAMIC, |cv, op| cv.rename(op, &llvm::EXTRACT_ELEMENT).map(drop)),
        (&spirv::VECTOR_INSERT_DYNAMIC, |cv, op| cv.rename(op, &llvm::INSERT_ELEMENT).map(drop)),
        (&spirv::VECTOR_SHUFFLE, |cv, op| compute(cv, op, |b, x, ty| shuffle(b, x, &integers(op, "components"), ty))),
    ]
}

fn integers(op: OpRef, name: &str) -> Few<i64> {
    op.attr(name).and_then(Attr::as_array).unwrap_or_default().iter().filter_map(|item| item.as_i64()).collect()
}

fn literal(cv: &mut Cv, op: OpRef) -> Converted {
    let value = constant(cv, op.attr("value"), op.result_type())?;
    cv.replace(op, &[value])
}

fn constant(cv: &mut Cv, value: Option<Attr>, source: Type) -> Converted<Value> {
    let (ty, Some(value)) = (cv.convert_type(source)?, value) else { return refuse("a member of it is not a literal") };
    if let Some(special) = value.downcast::<Special>() {
        return Ok(cv.value(if *special == Special::Null { &llvm::ZERO } else { &llvm::UNDEF }, &[], ty));
    }
    let plain = match value.as_dense() {
        Some(dense) if ty.is_vector() => Some(Attr::new(AttrKind::Dense(dense.reshape(ty)))),
        _ => value.as_splat().filter(|_| ty.is_scalar()).map(|scalar| Attr::splat(ty, scalar)),
    };
    if let Some(plain) = plain {
        return Ok(llvm::constant(cv, plain));
    }
    let Some(count) = source.member_count() else { return refuse("its value is not a literal") };
    let member = |index| constant(cv, spirv::member_of(value, source, index), source.member(index).unwrap_or(source));
    let members = (0..count).map(member).collect::<Converted<Vec<_>>>()?;
    Ok(llvm::construct(cv, ty, members))
}

/// The elements of a vector, or a scalar alone.
pub(super) fn elements(b: &mut Builder, value: Value) -> Few<Value> {
    match b.ty(value).element_count() {
        Some(count) => (0..count).map(|index| llvm::extract(b, value, &[index])).collect(),
        None => [value][..].into(),
    }
}

fn construct(b: &mut Builder, parts: &[Value], ty: Type) -> Value {
    let members: Few<_> =
        if ty.is_vector() { parts.iter().flat_map(|&part| elements(b, part)).collect() } else { parts.into() };
    llvm::construct(b, ty, members)
}

fn shuffle(b: &mut Builder, vectors: &[Value], places: &[i64], ty: Type) -> Value {
    if b.ty(vectors[0]) == b.ty(vectors[1]) {
        return b.value_with(
            &llvm::SHUFFLE_VECTOR,
            vectors,
            ty,
            &[("mask", Attr::dense_array(Type::I32, places.iter().copied()))],
        );
    }
    let (empty, first_count) = (b.value(&llvm::POISON, &[], ty), b.ty(vectors[0]).dims()[0]);
    places.iter().zip(0..).filter(|pair| *pair.0 >= 0).fold(empty, |result, (&place, target)| {
        let (source, place) = if place < first_count { (vectors[0], place) } else { (vectors[1], place - first_count) };
        let target = llvm::splat(b, Type::I32, target);
        let element = llvm::extract(b, source, &[place]);
        b.apply(&llvm::INSERT_ELEMENT, &[result, element, target])
    })
}
