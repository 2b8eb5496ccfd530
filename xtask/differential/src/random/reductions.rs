//! Ops that combine the elements of vectors, or the values of invocations.

use spirl::ir::prelude::*;

use super::{Name, Producer, Writer, count, op, shaped};
use crate::Target;

pub(super) const PRODUCERS: &[Producer] =
    &[reduction, reduction, multi_reduction, scan, contraction, outer_product, across_lanes, across_lanes, exchange];

/// A way to combine elements of type `ty` whose result does not depend on the order, given [`operand`]s.
fn kind(w: &mut Writer, ty: Type) -> Option<&'static str> {
    match ty.element() {
        float if float.is_float() => {
            (float.storage_width() >= 16).then(|| w.word("add add mul minnumf maxnumf minimumf maximumf"))
        }
        _ => Some(w.word("add add mul minui minsi maxui maxsi and or xor")),
    }
}

fn operand(w: &mut Writer, kind: &str, ty: Type) -> Name {
    match kind {
        "add" if ty.element().is_float() => w.tame(ty, 3),
        "mul" if ty.element().is_float() => w.tame(ty, 1),
        _ => w.value(ty),
    }
}

/// `total` without the sign of a zero, where that depends on the order.
fn settled(w: &mut Writer, kind: &str, total: Name, ty: Type) -> Option<Name> {
    let is_open = ty.element().is_float() && (kind == "add" || w.leaves_zero_open(kind));
    Some(if is_open { w.without_negative_zero(total, ty) } else { total })
}

/// The op `text`, which gives `ty`, and sometimes under a mask of this shape.
fn masked(w: &mut Writer, text: String, shape: &[i64], ty: Type) -> Name {
    if !w.one_in(4) || !w.may_use(false) {
        return w.op(text);
    }
    let mask = Type::vector(shape, Type::I1);
    let bits = w.value(mask);
    op!(w, "vector.mask {bits} {{ {text} }} : {mask} -> {ty}")
}

fn reduction(w: &mut Writer, ty: Type) -> Option<Name> {
    require!(ty.is_scalar());
    let (kind, from) = (kind(w, ty)?, Type::vector(&[w.pick(&[1, 2, 3, 4, 7, 8])], ty));
    let x = operand(w, kind, from);
    let total = match w.rng.bool() {
        true => op!(w, "vector.reduction <{kind}>, {x} : {from} into {ty}"),
        false => {
            let start = operand(w, kind, ty);
            masked(w, format!("vector.reduction <{kind}>, {x}, {start} : {from} into {ty}"), from.dims(), ty)
        }
    };
    settled(w, kind, total, ty)
}

fn multi_reduction(w: &mut Writer, ty: Type) -> Option<Name> {
    require!(count(ty) <= 6 && (ty.is_scalar() || !ty.dims().is_empty()));
    let (kind, mut shape, at) = (kind(w, ty)?, ty.dims().to_vec(), w.rng.usize(..=ty.dims().len()));
    let reduced: Vec<_> = (at..at + w.rng.usize(1..=2)).collect();
    reduced.iter().for_each(|&dim| shape.insert(dim, w.rng.i64(1..=2)));
    let from = Type::vector(&shape, ty.element());
    let (x, start) = (operand(w, kind, from), operand(w, kind, ty));
    let total = masked(
        w,
        format!("vector.multi_reduction <{kind}>, {x}, {start} [{}] : {from} to {ty}", List(&reduced)),
        &shape,
        ty,
    );
    settled(w, kind, total, ty)
}

fn scan(w: &mut Writer, ty: Type) -> Option<Name> {
    require!(!ty.dims().is_empty() && w.one_in(3) && w.may_use(false));
    let (kind, dim, mut rest) = (kind(w, ty)?, w.rng.usize(..ty.dims().len()), ty.dims().to_vec());
    rest.remove(dim);
    let (rest, is_inclusive) = (Type::vector(&rest, ty.element()), w.rng.bool());
    let (x, start) = (operand(w, kind, ty), operand(w, kind, rest));
    let totals = w.one_of(2, 0, format!("vector.scan <{kind}>, {x}, {start} {{inclusive = {is_inclusive}, reduction_dim = {dim} : i64}} : {ty}, {rest}"));
    settled(w, kind, totals, ty)
}

fn contraction(w: &mut Writer, ty: Type) -> Option<Name> {
    require!(count(ty) <= 8 && kind(w, ty).is_some() && (ty.is_scalar() || matches!(ty.dims().len(), 1 | 2)));
    let loops = &["i", "j"][..ty.dims().len()];
    let (depth, mut maps, mut operands) = (w.rng.i64(1..=3), Vec::new(), Vec::new());
    for side in 0..2 {
        let mut own: Vec<_> =
            loops.iter().copied().zip(ty.dims().iter().copied()).skip(side).take(1).chain([("k", depth)]).collect();
        w.rng.shuffle(&mut own);
        let (names, shape): (Vec<_>, Vec<_>) = own.into_iter().unzip();
        let own = shaped(&shape, ty.element());
        maps.push(names);
        operands.push((operand(w, "add", own), own));
    }
    maps.push(loops.to_vec());
    let maps =
        List(maps.iter().map(|used| format!("affine_map<({}) -> ({})>", List(loops.iter().chain(&["k"])), List(used))));
    let iterators = List(loops.iter().map(|_| "\"parallel\"").chain(["\"reduction\""]));
    let (start, [(x, left), (y, right)]) = (operand(w, "add", ty), [&operands[0], &operands[1]]);
    let text = format!(
        "vector.contract {{indexing_maps = [{maps}], iterator_types = [{iterators}]}} {x}, {y}, {start} : {left}, {right} into {ty}"
    );
    let total = masked(w, text, &[ty.dims(), &[depth]].concat(), ty);
    settled(w, "add", total, ty)
}

fn outer_product(w: &mut Writer, ty: Type) -> Option<Name> {
    let (rows, columns) = ty.dims().split_first().filter(|(_, columns)| columns.len() <= 1 && kind(w, ty).is_some())?;
    let (left, right) = (Type::vector(&[*rows], ty.element()), shaped(columns, ty.element()));
    let [x, y, start] = [left, right, ty].map(|ty| operand(w, "add", ty));
    let total = op!(w, "vector.outerproduct {x}, {y}, {start} : {left}, {right}");
    settled(w, "add", total, ty)
}

fn across_lanes(w: &mut Writer, ty: Type) -> Option<Name> {
    require!(
        w.may_use(false)
            && w.is_uniform
            && !w.case.target.is_opencl()
            && (ty.is_scalar() || ty.dims().len() == 1)
            && ty.element().storage_width() <= 64
    );
    let (kind, by_subgroup) = (kind(w, ty)?, w.case.target.has_subgroups() && !w.one_in(3));
    require!(if by_subgroup {
        kind != "mul" || ty.element() != Type::I64 || w.case.target.has("Int64")
    } else {
        ty.is_scalar()
    });
    let (x, uniform) = (operand(w, kind, ty), w.pick(&["", "uniform"]));
    let cluster = w.pick(&["", "", "cluster(size = 4)", "cluster(size = 2, stride = 2)"]);
    let total = match by_subgroup {
        true => op!(w, "gpu.subgroup_reduce {kind} {x} {uniform} {cluster} : ({ty}) -> {ty}"),
        false if w.rng.bool() => op!(w, "gpu.all_reduce {kind} {x} {uniform} {{}} : ({ty}) -> {ty}"),
        false => {
            let suffix = if kind.len() > 3 {
                ""
            } else if ty.is_float() {
                "f"
            } else {
                "i"
            };
            let (op, [lhs, rhs, both]) = (format!("arith.{kind}{suffix}"), [(); 3].map(|()| w.fresh()));
            let region =
                format!("^bb0({lhs}: {ty}, {rhs}: {ty}):\n{both} = {op} {lhs}, {rhs} : {ty}\ngpu.yield {both} : {ty}");
            op!(w, "gpu.all_reduce {x} {uniform} {{\n{region}\n}} : ({ty}) -> {ty}")
        }
    };
    settled(w, kind, total, ty)
}

fn exchange(w: &mut Writer, ty: Type) -> Option<Name> {
    require!(
        w.may_use(false)
            && w.is_uniform
            && w.case.target.has_subgroups()
            && (ty.is_scalar() || ty.dims().len() == 1)
            && ty.element().storage_width() <= 64
    );
    let (x, mode, offset) = (w.value(ty), w.word("xor up down idx broadcast rotate"), w.rng.i64(0..Target::LANES));
    let [offset, width] = [offset, Target::LANES].map(|number| w.splat(Type::I32, number as f64));
    if mode == "broadcast" {
        return Some(match w.rng.bool() {
            true => op!(w, "gpu.subgroup_broadcast {x}, specific_lane {offset} : {ty}"),
            false => op!(w, "gpu.subgroup_broadcast {x}, first_active_lane : {ty}"),
        });
    }
    let text = match mode {
        "rotate" => format!("gpu.rotate {x}, {}, {} : {ty}", w.rng.u8(..4), w.pick(&[4, 8])),
        _ => format!("gpu.shuffle {mode} {x}, {offset}, {width} : {ty}"),
    };
    let value = w.one_of(2, 0, text);
    Some(op!(w, "arith.select {}, {value}, {x} : {ty}", value.replace("#0", "#1")))
}
