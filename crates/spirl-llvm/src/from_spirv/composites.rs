//! Constants, and the ops that make composites and take them apart.

use spirl_ir::MAX_REPEATS;
use spirl_ir::prelude::*;
use spirl_pass::convert::{Converted, refuse};
use spirl_spirv::{self as spirv, Replicated, Special, SpirvType, Typed};

use super::{AddressSpaces, Cv, Row, compute};
use crate::dialect as llvm;

pub(super) fn rows() -> Vec<Row> {
    vec![
        (&spirv::CONSTANT, literal),
        (&spirv::CONSTANT_COMPOSITE, literal),
        (&spirv::EXT_CONSTANT_COMPOSITE_REPLICATE, literal),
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

/// The numbers in the attribute `name`, or among the literals of a regular op.
fn integers(op: OpRef, name: &str) -> Few<i64> {
    let items = op.attr(name).or(op.attr("literals")).and_then(Attr::as_array).unwrap_or_default();
    items.iter().filter_map(|item| item.as_i64()).map(|number| (number as i32).into()).collect()
}

pub(super) fn literal(cv: &mut Cv, op: OpRef) -> Converted {
    let value = op.attr("value").unwrap_or(Special::Null.attr());
    let value = if op.is(&spirv::EXT_CONSTANT_COMPOSITE_REPLICATE) { Replicated(value).attr() } else { value };
    let value = constant(&mut cv.b, cv.state.spaces, value, op.result_type())?;
    cv.replace(op, &[value])
}

/// The constant `value` of the SPIR-V type `source`.
pub(super) fn constant(b: &mut Builder, spaces: AddressSpaces, value: Attr, source: Type) -> Converted<Value> {
    if let Some(typed) = value.downcast::<Typed>() {
        return constant(b, spaces, typed.value, source);
    }
    let ty = spaces.value_type(source)?;
    if let Some(special) = value.downcast::<Special>() {
        return Ok(b.value(if *special == Special::Null { &llvm::ZERO } else { &llvm::UNDEF }, &[], ty));
    }
    let plain = match value.as_dense() {
        Some(dense) if ty.is_vector() => Some(Attr::new(AttrKind::Dense(dense.reshape(ty)))),
        _ => value.as_splat().filter(|_| ty.is_scalar()).map(|scalar| Attr::splat(ty, scalar)),
    };
    if let Some(plain) = plain {
        return Ok(llvm::constant(b, plain));
    }
    let Some(count) = source.member_count() else { return refuse("its value is not a literal") };
    let is_repeated = value.as_splat().is_some() || value.downcast::<Replicated>().is_some();
    if is_repeated && leaf_count(source) > MAX_REPEATS {
        return refuse(format_args!("it repeats a value more than {MAX_REPEATS} times"));
    }
    let member = |index| match spirv::member_of(value, source, index).zip(source.member(index)) {
        Some((member, ty)) => constant(b, spaces, member, ty),
        None => refuse("a member of it is not a literal"),
    };
    let members = (0..count).map(member).collect::<Converted<Vec<_>>>()?;
    Ok(llvm::construct(b, ty, members))
}

/// How many values that are no array or struct make up a `ty`.
fn leaf_count(ty: Type) -> usize {
    match (ty.as_array(), ty.as_struct()) {
        (Some(array), _) => leaf_count(array.element).max(1).saturating_mul(ty.member_count().unwrap_or(1) as usize),
        (_, Some(it)) => it.members.iter().map(|member| leaf_count(member.ty)).fold(0, usize::saturating_add),
        _ => 1,
    }
}

/// The elements of a vector, or a scalar alone.
fn elements(b: &mut Builder, value: Value) -> Few<Value> {
    match b.ty(value).element_count() {
        Some(count) => (0..count).map(|index| llvm::extract(b, value, &[index])).collect(),
        None => [value].into(),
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
    let (empty, first_count) = (b.value(&llvm::POISON, &[], ty), b.ty(vectors[0]).element_count().unwrap_or(0));
    places.iter().zip(0..).filter(|pair| *pair.0 >= 0).fold(empty, |result, (&place, target)| {
        let (source, place) = if place < first_count { (vectors[0], place) } else { (vectors[1], place - first_count) };
        let target = llvm::splat(b, Type::I32, target);
        let element = llvm::extract(b, source, &[place]);
        b.apply(&llvm::INSERT_ELEMENT, &[result, element, target])
    })
}
