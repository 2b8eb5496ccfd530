//! Ops that move the elements of vectors.

use spirl::ir::prelude::*;

use super::{Name, Producer, SHAPES, Writer, count, op, shaped};

pub(super) const PRODUCERS: &[Producer] = &[
    broadcast,
    extract,
    extract,
    insert,
    from_elements,
    to_elements,
    shuffle,
    reshape,
    transpose,
    slice,
    insert_slice,
    interleave,
    deinterleave,
    mask,
    mask,
    step,
];

/// The most elements in a vector that is only made to be taken apart.
const LARGEST: i64 = 24;

fn broadcast(w: &mut Writer, ty: Type) -> Option<Name> {
    require!(ty.is_vector());
    let kept = &ty.dims()[w.rng.usize(..=ty.dims().len())..];
    let from = shaped(&kept.iter().map(|&size| if w.one_in(3) { 1 } else { size }).collect::<Vec<_>>(), ty.element());
    let x = w.value(from);
    Some(op!(w, "vector.broadcast {x} : {from} to {ty}"))
}

/// A position in these leading dimensions. The last is known only at run time if `may_vary`.
fn position(w: &mut Writer, sizes: &[i64], may_vary: bool) -> String {
    let varies = may_vary && w.one_in(3);
    let index = |(dim, &size): (usize, &i64)| {
        if varies && dim + 1 == sizes.len() { w.index(size) } else { w.rng.i64(0..size).to_string() }
    };
    sizes.iter().enumerate().map(index).collect::<Vec<_>>().join(", ")
}

fn extract(w: &mut Writer, ty: Type) -> Option<Name> {
    let outer = w.pick(SHAPES);
    let from = Type::vector(&[outer, ty.dims()].concat(), ty.element());
    require!(count(from) <= LARGEST && (ty.is_scalar() || !ty.dims().is_empty() && !outer.is_empty()));
    let (x, position) = (w.value(from), position(w, outer, ty.is_scalar()));
    Some(op!(w, "vector.extract {x}[{position}] : {ty} from {from}"))
}

fn insert(w: &mut Writer, ty: Type) -> Option<Name> {
    require!(!ty.dims().is_empty());
    let (outer, inner) = ty.dims().split_at(w.rng.usize(1..=ty.dims().len()));
    let part = shaped(inner, ty.element());
    let (x, dest, position) = (w.value(part), w.value(ty), position(w, outer, inner.is_empty()));
    Some(op!(w, "vector.insert {x}, {dest}[{position}] : {part} into {ty}"))
}

fn from_elements(w: &mut Writer, ty: Type) -> Option<Name> {
    require!(ty.is_vector() && count(ty) <= 6);
    let scalars: Vec<_> = (0..count(ty)).map(|_| w.value(ty.element())).collect();
    Some(op!(w, "vector.from_elements {} : {ty}", List(&scalars)))
}

fn to_elements(w: &mut Writer, ty: Type) -> Option<Name> {
    require!(ty.is_scalar());
    let from = w.vector_of(ty);
    let (x, chosen) = (w.value(from), w.rng.usize(..count(from) as usize));
    Some(w.one_of(count(from) as usize, chosen, format!("vector.to_elements {x} : {from}")))
}

fn shuffle(w: &mut Writer, ty: Type) -> Option<Name> {
    let (&length, inner) = ty.dims().split_first()?;
    let rows = [w.rng.i64(1..=4), w.rng.i64(1..=4)];
    let [first, second] = rows.map(|rows| Type::vector(&[&[rows], inner].concat(), ty.element()));
    let (x, y) = (w.value(first), w.value(second));
    let picks: Vec<_> = (0..length).map(|_| w.rng.i64(0..rows[0] + rows[1])).collect();
    Some(op!(w, "vector.shuffle {x}, {y} [{}] : {first}, {second}", List(&picks)))
}

fn reshape(w: &mut Writer, ty: Type) -> Option<Name> {
    let shapes: Vec<_> =
        SHAPES.iter().filter(|shape| ty.is_vector() && shape.iter().product::<i64>() == count(ty)).collect();
    let from = Type::vector(w.rng.choice(shapes)?, ty.element());
    let x = w.value(from);
    Some(op!(w, "vector.shape_cast {x} : {from} to {ty}"))
}

fn transpose(w: &mut Writer, ty: Type) -> Option<Name> {
    require!(ty.dims().len() >= 2);
    let (mut order, mut shape): (Vec<_>, _) = ((0..ty.dims().len()).collect(), ty.dims().to_vec());
    w.rng.shuffle(&mut order);
    order.iter().zip(ty.dims()).for_each(|(&source, &size)| shape[source] = size);
    let from = Type::vector(&shape, ty.element());
    let x = w.value(from);
    Some(op!(w, "vector.transpose {x}, [{}] : {from} to {ty}", List(&order)))
}

/// The attributes of a slice of shape `part` somewhere in a vector of shape `whole`.
fn area(w: &mut Writer, part: &[i64], whole: &[i64]) -> String {
    let offsets: Vec<_> = part.iter().zip(whole).map(|(part, whole)| w.rng.i64(0..=whole - part)).collect();
    format!("offsets = [{}], strides = [{}]", List(&offsets), List(part.iter().map(|_| 1)))
}

fn slice(w: &mut Writer, ty: Type) -> Option<Name> {
    let from = Type::vector(&ty.dims().iter().map(|size| size + w.rng.i64(0..=2)).collect::<Vec<_>>(), ty.element());
    require!(!ty.dims().is_empty() && count(from) <= LARGEST);
    let (x, area) = (w.value(from), area(w, ty.dims(), from.dims()));
    Some(op!(w, "vector.extract_strided_slice {x} {{{area}, sizes = [{}]}} : {from} to {ty}", List(ty.dims())))
}

fn insert_slice(w: &mut Writer, ty: Type) -> Option<Name> {
    require!(!ty.dims().is_empty());
    let part = Type::vector(&ty.dims().iter().map(|&size| w.rng.i64(1..=size)).collect::<Vec<_>>(), ty.element());
    let (x, dest, area) = (w.value(part), w.value(ty), area(w, part.dims(), ty.dims()));
    Some(op!(w, "vector.insert_strided_slice {x}, {dest} {{{area}}} : {part} into {ty}"))
}

fn interleave(w: &mut Writer, ty: Type) -> Option<Name> {
    let (last, outer) = ty.dims().split_last().filter(|(last, _)| *last % 2 == 0)?;
    let half = Type::vector(&[outer, &[last / 2]].concat(), ty.element());
    let (x, y) = (w.value(half), w.value(half));
    Some(op!(w, "vector.interleave {x}, {y} : {half} -> {ty}"))
}

fn deinterleave(w: &mut Writer, ty: Type) -> Option<Name> {
    let (last, outer) = ty.dims().split_last().filter(|_| 2 * count(ty) <= LARGEST)?;
    let from = Type::vector(&[outer, &[2 * last]].concat(), ty.element());
    let (x, chosen) = (w.value(from), w.rng.usize(..2));
    Some(w.one_of(2, chosen, format!("vector.deinterleave {x} : {from} -> {ty}")))
}

fn mask(w: &mut Writer, ty: Type) -> Option<Name> {
    require!(ty.element() == Type::I1 && !ty.dims().is_empty());
    if w.one_in(3) {
        let sizes: Vec<_> = ty.dims().iter().map(|&size| w.rng.i64(1..=size)).collect();
        return Some(op!(w, "vector.constant_mask [{}] : {ty}", List(&sizes)));
    }
    let bound = |&size: &i64| {
        let (index, one) = (w.index(size + 3), w.splat(Type::INDEX, 1.0));
        op!(w, "arith.subi {index}, {one} : index")
    };
    let bounds: Vec<_> = ty.dims().iter().map(bound).collect();
    Some(op!(w, "vector.create_mask {} : {ty}", List(&bounds)))
}

fn step(w: &mut Writer, ty: Type) -> Option<Name> {
    require!(ty.dims().len() == 1 && ty.element().is_integer());
    let indices = ty.with_element(Type::INDEX);
    let steps = op!(w, "vector.step : {indices}");
    Some(op!(w, "arith.index_cast {steps} : {indices} to {ty}"))
}
