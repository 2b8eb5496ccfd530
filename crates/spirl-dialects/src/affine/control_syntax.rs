//! The custom forms of loops and conditions.

use spirl_ir::affine::ExprKind;
use spirl_ir::def::OPERAND_SEGMENTS;
use spirl_ir::prelude::*;

use super::syntax::{parse_inputs, print_inputs};
use super::*;
use crate::vector::integers;

/// What combines several lower bounds, and what combines several upper bounds.
const COMBINERS: [&str; 2] = ["max", "min"];

/// Adds the operands of `map`, which the messages call `what`.
fn parse_checked_inputs(p: &mut Parser, state: &mut OpState, map: &AffineMap, what: &str) -> Result {
    let [dims, symbols] = parse_inputs(p, state)?;
    match [("dim", dims == map.dims), ("symbol", symbols == map.symbols)].into_iter().find(|count| !count.1) {
        Some((kind, _)) => {
            Err(p.op_error(state.pos, format_args!("{kind} operand count and {what} {kind} count must match")))
        }
        None => Ok(()),
    }
}

/// Parses the lower (0) or upper (1) bound of an `affine.for`, and returns its number of operands.
fn parse_bound(p: &mut Parser, state: &mut OpState, side: usize) -> Result<usize> {
    let (has_combiner, at) = (p.eat(COMBINERS[side]), p.pos());
    let map = if p.at("%") {
        let [value] = p.operands()?[..] else {
            return Err(p.op_error(state.pos, "expected only one loop bound operand"));
        };
        p.add_operand(state, value, Type::INDEX)?;
        AffineMap::new(0, 1, [AffineExpr::symbol(0)])
    } else {
        match p.attr_of_type(Some(Type::INDEX))?.kind() {
            AttrKind::Int(_, bound) => AffineMap::new(0, 0, [bound.low_i64().into()]),
            AttrKind::AffineMap(map) => parse_checked_inputs(p, state, map, "affine map").map(|()| map.clone())?,
            _ => return Err(p.op_error(state.pos, "expected valid affine map representation for loop bounds")),
        }
    };
    if map.results.len() > 1 && !has_combiner {
        let (which, combiner) = (["lower", "upper"][side], COMBINERS[side]);
        return Err(p.op_error(
            at,
            format_args!("{which} loop bound affine map with multiple results requires '{combiner}' prefix"),
        ));
    }
    let count = input_count(&map);
    state.set_attr(BOUNDS[side].0, Attr::affine_map(map));
    Ok(count)
}

fn print_bound(p: &mut Printer, op: OpRef, side: usize) {
    let bound = Applied::named(op.ir, op.id, BOUNDS[side]);
    match (
        bound.map.dims,
        &bound.operands[..],
        &bound.map.results.iter().map(|result| result.kind()).collect::<Few<_>>()[..],
    ) {
        (0, [], [ExprKind::Constant(value)]) => p.put(value),
        (0, [value], [ExprKind::Symbol(_)]) => p.put(value),
        (_, _, results) => {
            p.put(((results.len() > 1).then_some((COMBINERS[side], " ")), op.attr(BOUNDS[side].0)));
            print_inputs(p, &bound);
        }
    }
}

pub(super) fn parse_for(p: &mut Parser, state: &mut OpState) -> Result {
    let counter = p.argument_of(Type::INDEX)?;
    p.expect("=")?;
    let lower = parse_bound(p, state, 0)?;
    if !p.eat("to") {
        return Err(p.op_error(p.pos(), "expected 'to' between bounds"));
    }
    let (upper, has_step, at) = (parse_bound(p, state, 1)?, p.eat("step"), p.pos());
    let step = if has_step { p.attr_of_type(Some(Type::INDEX))? } else { Attr::index(1) };
    if step.as_i64().is_none_or(|step| step < 0) {
        return Err(p.op_error(at, "expected step to be representable as a positive signed integer"));
    }
    state.set_attr("step", step);
    let (mut arguments, inits) = if p.eat("iter_args") { p.assignments()? } else { Default::default() };
    let types = if inits.is_empty() { Vec::new() } else { p.optional_arrow_types()? };
    if types.len() != inits.len() {
        return Err(p.op_error(state.pos, "mismatch between the number of loop-carried values and results"));
    }
    p.add_operands(state, &inits, &types)?;
    arguments.iter_mut().zip(&types).for_each(|(argument, &ty)| argument.ty = ty);
    arguments.insert(0, counter);
    state.set_segments([lower, upper, inits.len()]);
    state.results = types;
    p.region(state, &arguments)?;
    p.attr_dict(state)
}

fn print_region(p: &mut Printer, op: OpRef, index: usize) {
    p.put(" ");
    p.region(op.region(index), RegionStyle::NO_ARGUMENTS.terminator(!op.results().is_empty()));
}

pub(super) fn print_for(p: &mut Printer, op: OpRef) {
    let region = op.region(0);
    p.put(" ");
    p.argument_name(region, region.arguments()[0]);
    for (side, before) in [" = ", " to "].into_iter().enumerate() {
        p.put(before);
        print_bound(p, op, side);
    }
    p.put(op.int_attr("step").filter(|&step| step != 1).map(|step| (" step ", step)));
    if !op.results().is_empty() {
        let carried =
            region.arguments()[1..].iter().zip(op.group("inits")).map(|(argument, init)| (argument, " = ", init));
        p.put((" iter_args(", List(carried), ") -> (", op.result_types(), ")"));
    }
    print_region(p, op, 0);
    p.attr_dict(op, &[BOUNDS[0].0, BOUNDS[1].0, "step", OPERAND_SEGMENTS]);
}

pub(super) fn parse_if(p: &mut Parser, state: &mut OpState) -> Result {
    let (at, condition) = (p.pos(), p.attr()?);
    let AttrKind::IntegerSet(set) = condition.kind() else {
        return Err(p.op_error(at, "invalid kind of attribute specified"));
    };
    state.set_attr("condition", condition);
    parse_checked_inputs(p, state, &set.constraints, "integer set")?;
    state.results = p.optional_arrow_types()?;
    p.region(state, &[])?;
    if p.eat("else") {
        p.region(state, &[])?
    } else {
        p.add_empty_region(state)
    }
    p.attr_dict(state)
}

pub(super) fn print_if(p: &mut Printer, op: OpRef) {
    p.put((" ", op.attr("condition")));
    print_inputs(p, &Applied::of(op.ir, op.id));
    p.optional_arrow_types(&op.result_types());
    print_region(p, op, 0);
    if !op.region(1).is_empty() {
        p.put(" else");
        print_region(p, op, 1);
    }
    p.attr_dict(op, &["condition"]);
}

/// Parses `(a, max(b, c), …)`, the lower (0) or upper (1) bounds of an `affine.parallel`.
fn parse_bound_groups(p: &mut Parser, state: &mut OpState, side: usize) -> Result {
    let mut sizes = Vec::new();
    let (map, operands) = p.affine_map_with(|p, expr| {
        let groups = p.delimited("()", |p| match p.eat(COMBINERS[side]) {
            true => p.delimited("()", &mut *expr),
            false => Ok(vec![expr(p)?]),
        })?;
        sizes.extend(groups.iter().map(|group| Scalar::of(Type::I32, group.len() as i64)));
        Ok(groups.concat())
    })?;
    state.set_attr(PARALLEL_BOUNDS[side].0, Attr::affine_map(map));
    state.set_attr(PARALLEL_BOUNDS[side].1, Attr::dense(Type::tensor(&[sizes.len() as i64], Type::I32), sizes));
    p.add_operands_of(state, &operands, Type::INDEX)
}

pub(super) fn parse_parallel(p: &mut Parser, state: &mut OpState) -> Result {
    let counters = p.delimited("()", |p| p.argument_of(Type::INDEX))?;
    for (side, before) in ["=", "to"].into_iter().enumerate() {
        p.expect(before)?;
        parse_bound_groups(p, state, side)?;
    }
    let steps = match p.eat("step") {
        true => p.affine_map_of_values("()")?.0.results.iter().map(|step| step.as_constant()).collect(),
        false => Some(vec![1; counters.len()]),
    };
    let steps = steps.ok_or_else(|| p.op_error(state.pos, "steps must be constant integers"))?;
    state.set_attr("steps", Attr::array(steps.into_iter().map(Attr::i64)));
    let kind = |p: &mut Parser| {
        let (at, name) = (p.pos(), p.string()?);
        let kind = AtomicKind::DEF.case(&name).map(|kind| AtomicKind::DEF.attr(kind));
        kind.ok_or_else(|| p.op_error(at, format_args!("invalid reduction value: \"{name}\"")))
    };
    let kinds = if p.eat("reduce") { p.delimited("()", kind)? } else { Vec::new() };
    state.set_attr("reductions", Attr::array(kinds));
    state.results = p.optional_arrow_types()?;
    p.region(state, &counters)?;
    p.attr_dict(state)
}

pub(super) fn print_parallel(p: &mut Printer, op: OpRef) {
    p.put((" (", op.region(0).arguments()));
    for (side, before) in [") = (", ") to ("].into_iter().enumerate() {
        p.put(before);
        p.each(bound_groups(op, side), |p, group| {
            let is_several = group.map.results.len() > 1;
            p.put(is_several.then_some((COMBINERS[side], "(")));
            p.affine_map_of_values(&group.map, &group.operands);
            p.put(is_several.then_some(")"));
        });
    }
    let steps = integers(op.ir, op.id, "steps");
    p.put((")", steps.iter().any(|&step| step != 1).then_some((" step (", &steps, ")"))));
    if !op.results().is_empty() {
        p.put((
            " reduce (",
            List(reductions(op).iter().map(|kind| ("\"", kind.name(), "\""))),
            ") -> (",
            op.result_types(),
            ")",
        ));
    }
    print_region(p, op, 0);
    p.attr_dict(op, &op.def().attrs.iter().map(|attr| attr.name).collect::<Few<_>>());
}
