//! Ops that give integers.

use spirl::ir::prelude::*;

use super::{Name, Producer, Writer, op};

/// The predicates of `arith.cmpi`.
pub(crate) const INTEGER_PREDICATES: [&str; 10] = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];

pub(super) const PRODUCERS: &[Producer] = &[
    total,
    total,
    total,
    flagged,
    division,
    division,
    shift,
    bits,
    extended,
    power,
    select,
    on_index,
    compare,
    compare,
    compare,
    carry,
    super::floats::compare,
    super::floats::compare,
];

fn total(w: &mut Writer, ty: Type) -> Option<Name> {
    let (name, x, y) =
        (w.word("addi addi subi subi muli andi ori xori minsi minui maxsi maxui"), w.value(ty), w.value(ty));
    Some(op!(w, "arith.{name} {x}, {y} : {ty}"))
}

/// A sum of halved numbers cannot wrap.
fn flagged(w: &mut Writer, ty: Type) -> Option<Name> {
    require!(ty.element().storage_width() > 1);
    let ((shift, name, flag), one) =
        (w.pick(&[("shrsi", "addi", "nsw"), ("shrsi", "subi", "nsw"), ("shrui", "addi", "nuw")]), w.splat(ty, 1.0));
    let [x, y] = [w.value(ty), w.value(ty)].map(|value| op!(w, "arith.{shift} {value}, {one} : {ty}"));
    Some(op!(w, "arith.{name} {x}, {y} overflow<{flag}> : {ty}"))
}

/// A dividend, and a divisor that is not zero and does not make the quotient overflow.
fn divisible(w: &mut Writer, ty: Type, signed: bool) -> Option<[Name; 2]> {
    let width = ty.element().storage_width();
    require!(width > 1 || !signed);
    let (x, y, zero, one) = (w.value(ty), w.value(ty), w.splat(ty, 0.0), w.splat(ty, 1.0));
    let mut is_bad = op!(w, "arith.cmpi eq, {y}, {zero} : {ty}");
    if signed {
        let (least, all) = (op!(w, "arith.constant {}", Attr::splat(ty, Int::signed_min(width))), w.splat(ty, -1.0));
        let [is_least, negates] =
            [(&x, least), (&y, all)].map(|(value, edge)| op!(w, "arith.cmpi eq, {value}, {edge} : {ty}"));
        let overflows = op!(w, "arith.andi {is_least}, {negates} : {}", bool_like(ty));
        is_bad = op!(w, "arith.ori {is_bad}, {overflows} : {}", bool_like(ty));
    }
    Some([x, w.select(&is_bad, &one, &y, ty)])
}

fn division(w: &mut Writer, ty: Type) -> Option<Name> {
    let name = w.word("divui divsi remui remsi ceildivui ceildivsi floordivsi");
    let [x, y] = divisible(w, ty, name.ends_with("si"))?;
    Some(op!(w, "arith.{name} {x}, {y} : {ty}"))
}

/// A number below the width of `ty`.
fn shift_count(w: &mut Writer, ty: Type) -> Name {
    let (any, width) = (w.value(ty), w.splat(ty, ty.element().storage_width().into()));
    op!(w, "arith.remui {any}, {width} : {ty}")
}

fn shift(w: &mut Writer, ty: Type) -> Option<Name> {
    let (name, x, count) = (w.word("shli shrui shrsi"), w.value(ty), shift_count(w, ty));
    Some(op!(w, "arith.{name} {x}, {count} : {ty}"))
}

fn bits(w: &mut Writer, ty: Type) -> Option<Name> {
    require!(w.may_use(ty.dims().len() < 2));
    let (name, x) = (w.word("absi ctlz cttz ctpop"), w.value(ty));
    Some(op!(w, "math.{name} {x} : {ty}"))
}

fn sum_or_difference(w: &mut Writer, ty: Type, chosen: usize) -> Option<Name> {
    let name = w.word("addui addui subui");
    require!(w.may_use(name == "addui" && (ty.is_scalar() || ty.dims().len() == 1)));
    let (x, y) = (w.value(ty), w.value(ty));
    Some(w.one_of(2, chosen, format!("arith.{name}_extended {x}, {y} : {ty}, {}", bool_like(ty))))
}

fn extended(w: &mut Writer, ty: Type) -> Option<Name> {
    if w.one_in(3) {
        return sum_or_difference(w, ty, 0);
    }
    require!(w.may_use(ty.is_scalar() || ty.dims().len() == 1));
    let (name, x, y, chosen) = (w.word("mulsi mului"), w.value(ty), w.value(ty), w.pick(&[0, 1, 1]));
    Some(w.one_of(2, chosen, format!("arith.{name}_extended {x}, {y} : {ty}")))
}

fn carry(w: &mut Writer, ty: Type) -> Option<Name> {
    let element = w.element(Type::is_integer).filter(|_| ty.element() == Type::I1)?;
    sum_or_difference(w, ty.with_element(element), 1)
}

fn power(w: &mut Writer, ty: Type) -> Option<Name> {
    require!((3..=64).contains(&ty.element().storage_width()) && w.one_in(3));
    let [exponent, base] = divisible(w, ty, false)?;
    Some(op!(w, "math.ipowi {base}, {exponent} : {ty}"))
}

pub(super) fn select(w: &mut Writer, ty: Type) -> Option<Name> {
    let (x, y) = (w.value(ty), w.value(ty));
    if w.rng.bool() {
        let condition = w.value(Type::I1);
        return Some(op!(w, "arith.select {condition}, {x}, {y} : {ty}"));
    }
    let condition = w.value(bool_like(ty));
    Some(w.select(&condition, &x, &y, ty))
}

fn compare(w: &mut Writer, ty: Type) -> Option<Name> {
    let from = ty.with_element(w.element(Type::is_integer).filter(|_| ty.element() == Type::I1)?);
    let (predicate, x, y) = (w.pick(&INTEGER_PREDICATES), w.value(from), w.value(from));
    Some(op!(w, "arith.cmpi {predicate}, {x}, {y} : {from}"))
}

/// One op of `index` on operands that are extended to suit it, so that its low bits are the same for any width.
fn on_index(w: &mut Writer, ty: Type) -> Option<Name> {
    require!(ty.is_scalar() && ty.storage_width() <= 32);
    let (from, predicate) = (w.small_integer(), w.pick(&INTEGER_PREDICATES));
    let name = w.word(
        "add sub mul and or xor shl shrs shru divs divu rems remu ceildivs ceildivu floordivs mins minu maxs maxu",
    );
    let compares = ty == Type::I1 && w.rng.bool();
    let signed = if compares { predicate.starts_with('s') } else { name.ends_with('s') };
    let [x, y] = match name {
        _ if name.starts_with("sh") => [w.value(from), shift_count(w, from)],
        _ if name.contains("div") || name.contains("rem") => divisible(w, from, signed)?,
        _ => [w.value(from), w.value(from)],
    };
    let cast = w.word(if signed { "index.casts arith.index_cast" } else { "index.castu arith.index_castui" });
    let [x, y] = [x, y].map(|value| op!(w, "{cast} {value} : {from} to index"));
    if compares {
        return Some(op!(w, "index.cmp {predicate}({x}, {y})"));
    }
    let result = op!(w, "index.{name} {x}, {y}");
    Some(op!(w, "{cast} {result} : index to {ty}"))
}
