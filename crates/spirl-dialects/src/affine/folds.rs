//! The folds and canonicalizations of `affine`.

use spirl_ir::affine::ExprKind;
use spirl_ir::prelude::*;

use super::simplify::{Sum, constant_bounds};
use super::*;
use crate::memref::folds::skip_casts;
use crate::vector::shape;

/// Gives `op` the map `new` in place of `old`, under the names of an attribute and a group, if they differ.
fn update(b: &mut Builder, op: Op, (attr, group): (&str, &str), old: &Applied, new: Applied) -> Option<()> {
    require!(*old != new);
    let value = match b.attr(op, attr)?.kind() {
        AttrKind::IntegerSet(set) => AttrKind::IntegerSet(IntegerSet { constraints: new.map, ..set.clone() }),
        _ => AttrKind::AffineMap(new.map),
    };
    b.set_attr(op, attr, Attr::new(value));
    b.set_group(op, group, &new.operands);
    Some(())
}

const MAP: (&str, &str) = ("map", "indices");

pub(super) fn simplify_map(b: &mut Builder, op: Op) -> Option<()> {
    let old = Applied::of(b, op);
    update(b, op, MAP, &old, old.simplified(b.view(op)))
}

pub(super) fn function(b: &mut Builder, op: Op) -> Option<Folded> {
    let applied = Applied::of(b, op);
    match *applied.map.results {
        [only] if applied.operand(only).is_some() => Folded::to(applied.operand(only)?),
        _ => Folded::to(Attr::index(applied.extreme(b, b.is(op, &MIN))?)),
    }
}

/// A minimum or maximum takes in those of its kind among its results, has each result once, and has them in order.
pub(super) fn merge_extremes(b: &mut Builder, op: Op) -> Option<()> {
    const MOST_MERGED: usize = 32;
    let old = Applied::of(b, op);
    if old.map.results.len() == 1 {
        return b.replace_with(op, &APPLY, &old.operands, &[("map", Attr::affine_map(old.map))]);
    }
    let (mut wider, mut results) = (old.clone(), Vec::new());
    for &result in &old.map.results {
        let inner = old.operand(result).and_then(|operand| b.defined_by(operand, b.def(op)));
        let inner = inner.filter(|&inner| old.map.results.len() + map_of(b, inner, "map").results.len() <= MOST_MERGED);
        for part in inner.map_or_else(|| [result].into(), |inner| wider.adopt(&Applied::of(b, inner))) {
            results.extend((!results.contains(&part)).then_some(part));
        }
    }
    let inputs = (0..wider.map.dims).map(AffineExpr::dim).chain((0..wider.map.symbols).map(AffineExpr::symbol));
    let key = |&result: &AffineExpr| {
        let sum = Sum::of(result).filter(|sum| sum.terms.iter().all(|term| wider.operand(term.0).is_some()))?;
        let coefficient = |input| sum.terms.iter().find(|term| term.0 == input).map_or(0, |term| term.1);
        Some(inputs.clone().map(coefficient).chain([sum.constant]).collect::<Vec<_>>())
    };
    if results.iter().all(|result| key(result).is_some()) {
        results.sort_by_cached_key(key);
    }
    update(b, op, MAP, &old, wider.with_results(&results))
}

/// An element of a constant global is a constant.
pub(super) fn load(b: &mut Builder, op: Op) -> Option<Folded> {
    skip_casts(b, op).or_else(|| {
        let address = b.view(b.defined_by(b.operand(op, 0), &crate::memref::GET_GLOBAL)?);
        let dense = address
            .lookup_attr("name")
            .filter(|global| global.attr("constant").is_some())?
            .attr("initial_value")?
            .as_dense()?;
        let (indices, sizes) = (Applied::of(b, op).evaluated(b), dense.ty().dims());
        let known = |(index, &size): (&AffineExpr, &i64)| index.as_constant().filter(|index| (0..size).contains(index));
        let position: Few<_> =
            if dense.is_splat() { Few::new() } else { indices.iter().zip(sizes).map(known).collect::<Option<_>>()? };
        Folded::to(crate::tensor::element_attr(dense, shape::linear(sizes, &position) as usize))
    })
}

/// The sizes of all digits but the first, if they are known and positive.
fn known_basis(op: OpRef, digits: usize) -> Option<Few<i64>> {
    let basis = basis(op);
    basis[basis.len() + 1 - digits..].iter().map(|size| size.known(op.ir).filter(|&size| size > 0)).collect()
}

/// Moves the constants among the operands of a basis into its attribute.
fn constant_basis(b: &mut Builder, op: Op) -> Option<Folded> {
    let old = basis(b.view(op));
    let new: Few<_> = old.iter().map(|size| size.folded_if(b, |size| size > 0)).collect();
    require!(new != old);
    let (values, constants) = mixed::split(&new);
    b.set_group(op, "dynamic_basis", &values);
    b.set_attr(op, "static_basis", constants);
    Folded::in_place()
}

pub(super) fn linearize(b: &mut Builder, op: Op) -> Option<Folded> {
    constant_basis(b, op).or_else(|| {
        let (&first, rest) = b.group(op, "multi_index").split_first()?;
        if rest.is_empty() {
            return Folded::to(first);
        }
        let append =
            |sum: i64, (&digit, size): (&Value, i64)| sum.checked_mul(size)?.checked_add(b.constant_i64(digit)?);
        Folded::to(Attr::index(
            rest.iter().zip(known_basis(b.view(op), rest.len() + 1)?).try_fold(b.constant_i64(first)?, append)?,
        ))
    })
}

pub(super) fn delinearize(b: &mut Builder, op: Op) -> Option<Folded> {
    constant_basis(b, op).or_else(|| {
        let (index, count) = (b.operand(op, 0), b.results(op).len());
        if count == 1 {
            return Folded::to(index);
        }
        let is_inverse = |&op_before: &Op| is_disjoint(b, op_before) && basis(b.view(op_before)) == basis(b.view(op));
        if let Some(digits) =
            b.defined_by(index, &LINEARIZE_INDEX).filter(is_inverse).map(|op| b.group(op, "multi_index"))
        {
            return Folded::to_all(Some(digits).filter(|digits| digits.len() == count)?.iter().copied());
        }
        let mut digits = vec![b.constant_i64(index)?];
        for size in known_basis(b.view(op), count)?.into_iter().rev() {
            let rest = digits.pop()?;
            digits.extend([rest.rem_euclid(size), rest.div_euclid(size)]);
        }
        Folded::to_all(digits.into_iter().rev().map(Attr::index))
    })
}

/// Whether a bound is a constant, or a value that nothing is known of, as most are.
fn is_plain_bound(ir: &Body, op: Op, (attr, group): (&str, &str)) -> bool {
    let Some(map) = ir.attr(op, attr).and_then(Attr::as_affine_map) else { return false };
    match (&*map.results, ir.group(op, group)) {
        ([only], []) => only.as_constant().is_some(),
        ([only], &[value]) => {
            matches!(only.kind(), ExprKind::Symbol(_))
                && ir.constant(value).is_none()
                && ir.defined_by(value, &APPLY).is_none()
        }
        _ => false,
    }
}

pub(super) fn loop_bounds(b: &mut Builder, op: Op) -> Option<Folded> {
    let has_constant_bounds =
        BOUNDS.iter().flat_map(|names| b.group(op, names.1)).all(|&bound| b.constant(bound).is_some());
    if has_constant_bounds
        && !b.results(op).is_empty()
        && constant_bounds(b, op).is_some_and(|[lower, upper]| lower >= upper)
    {
        return Folded::to_all(b.group(op, "inits").iter().copied());
    }
    let changed = [0, 1].map(|side| {
        if is_plain_bound(b, op, BOUNDS[side]) {
            return false;
        }
        let old = Applied::named(b, op, BOUNDS[side]);
        let mut results = Vec::new();
        let new = old
            .extreme(b, side == 1)
            .map_or_else(|| old.simplified(b.view(op)), |bound| old.with_results(&[bound.into()]).tidied(b.view(op)));
        new.map.results.iter().for_each(|result| results.extend((!results.contains(result)).then_some(*result)));
        update(b, op, BOUNDS[side], &old, new.with_results(&results)).is_some()
    });
    changed.contains(&true).then(Folded::default)
}

pub(super) fn parallel_bounds(b: &mut Builder, op: Op) -> Option<Folded> {
    let old = Applied::parallel_bounds(b, op);
    let new = old.each_ref().map(|bounds| bounds.simplified(b.view(op)));
    require!(new != old);
    b.set_operands(op, &[&new[0].operands[..], &new[1].operands].concat());
    PARALLEL_BOUNDS
        .into_iter()
        .zip(new)
        .for_each(|((name, _), bounds)| b.set_attr(op, name, Attr::affine_map(bounds.map)));
    Folded::in_place()
}

/// A loop that only passes its values on, gives its initial values.
pub(super) fn idle_loop(b: &mut Builder, op: Op) -> Option<()> {
    let (body, inits) = (b.entry_of(op, 0)?, Few::from(b.group(op, "inits")));
    let (runs, end) = (constant_bounds(b, op).map(|[lower, upper]| lower < upper), b.last_op(body)?);
    require!(runs != Some(false) && b.first_op(body) == Some(end));
    let result = |((&given, &carried), &init): ((&Value, &Value), &Value)| match given == carried {
        true => Some(init),
        false => (runs == Some(true) && !b.is_defined_inside(given, op)).then_some(given),
    };
    b.replace(
        op,
        &b.operands(end).iter().zip(&b.arguments(body)[1..]).zip(&inits).map(result).collect::<Option<Few<_>>>()?,
    )
}

pub(super) fn condition(b: &mut Builder, op: Op) -> Option<Folded> {
    let old = Applied::of(b, op);
    let composes = old.operands.iter().any(|&operand| b.defined_by(operand, &APPLY).is_some());
    let new = if composes { old.simplified(b.view(op)) } else { old.tidied(b.view(op)) };
    update(b, op, ("condition", "indices"), &old, new).map(|()| Folded::default())
}

pub(super) fn empty_else(b: &mut Builder, op: Op) -> Option<()> {
    let block = b.entry_of(op, 1).filter(|&block| b.results(op).is_empty() && b.first_op(block) == b.last_op(block))?;
    b.erase_block(block);
    Some(())
}

/// A condition that always or never holds leaves one region.
pub(super) fn decided_condition(b: &mut Builder, op: Op) -> Option<()> {
    let AttrKind::IntegerSet(set) = b.attr(op, "condition")?.kind() else { return None };
    let holds = |(constraint, &is_equality): (&AffineExpr, &bool)| {
        constraint.as_constant().map(|value| value == 0 || value > 0 && !is_equality)
    };
    let answers: Few<_> = set.constraints.results.iter().zip(&set.is_equality).map(holds).collect();
    let fails = answers.contains(&Some(false));
    require!(fails || !answers.contains(&None));
    crate::scf::replace_with_region(b, op, fails.into(), &[])
}
