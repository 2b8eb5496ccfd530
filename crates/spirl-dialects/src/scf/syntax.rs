//! The custom forms that no format can describe.

use spirl_ir::def::OPERAND_SEGMENTS;
use spirl_ir::prelude::*;

use super::{FORALL_BOUNDS, bounds};
use crate::mixed::{Mixed, dynamic_count};

fn set_types(arguments: &mut [Argument], types: &[Type]) {
    arguments.iter_mut().zip(types).for_each(|(argument, &ty)| argument.ty = ty);
}

/// Prints `prefix(%argument = %value, …)`, unless there are none.
fn print_assignments(p: &mut Printer, prefix: &str, arguments: &[Value], values: &[Value]) {
    if !values.is_empty() {
        p.put((prefix, "(", List(arguments.iter().zip(values).map(|(argument, value)| (argument, " = ", value))), ")"));
    }
}

/// Prints ` {…}`, without a terminator that the parser would put back.
fn print_body(p: &mut Printer, region: RegionRef) {
    let says_something = |end: OpRef| {
        !end.operands().is_empty() || !end.discardable_attrs().is_empty() || end.children().next().is_some()
    };
    p.put(" ");
    p.region(region, RegionStyle::NO_ARGUMENTS.terminator(region.terminator().is_some_and(says_something)));
}

fn print_result_list(p: &mut Printer, op: OpRef) {
    p.put((!op.results().is_empty()).then(|| (" -> (", List(op.results().map(|result| op.ty(result))), ")")));
}

pub(super) fn parse_for(p: &mut Parser, state: &mut OpState) -> Result {
    if p.eat("unsigned") {
        state.set_attr("unsignedCmp", Attr::unit());
    }
    let mut counter = p.argument_of(Type::INDEX)?;
    let mut after = |word| p.expect(word).and_then(|()| p.operand());
    let bounds = [after("=")?, after("to")?, after("step")?];
    let (mut arguments, mut inits, mut types) = Default::default();
    if p.eat("iter_args") {
        (arguments, inits) = p.assignments()?;
        p.expect("->")?;
        types = p.result_types()?;
    }
    if arguments.len() != types.len() {
        return Err(p.op_error(state.pos, "mismatch in number of loop-carried values and defined values"));
    }
    if p.eat(":") {
        counter.ty = p.ty()?;
    }
    set_types(&mut arguments, &types);
    p.region(state, &std::iter::once(counter).chain(arguments).collect::<Few<_>>())?;
    p.add_operands_of(state, &bounds, counter.ty)?;
    p.add_operands(state, &inits, &types)?;
    state.results.extend(types);
    p.attr_dict(state)
}

pub(super) fn print_for(p: &mut Printer, op: OpRef) {
    let (body, ty) = (op.region(0), op.operand_type(0));
    p.put((op.attr("unsignedCmp").map(|_| " unsigned"), " ", body.arguments()[0]));
    p.put((" = ", op.operand(0), " to ", op.operand(1), " step ", op.operand(2)));
    print_assignments(p, " iter_args", &body.arguments()[1..], &op.operands()[3..]);
    print_result_list(p, op);
    p.put((!ty.is_index()).then_some(("  : ", ty)));
    print_body(p, body);
    p.attr_dict(op, &["unsignedCmp"]);
}

pub(super) fn parse_if(p: &mut Parser, state: &mut OpState) -> Result {
    let condition = p.operand()?;
    p.add_operand(state, condition, Type::I1)?;
    state.results.extend(p.optional_arrow_types()?);
    p.region(state, &[])?;
    if p.eat("else") {
        p.region(state, &[])?;
    } else {
        p.add_empty_region(state);
    }
    p.attr_dict(state)
}

pub(super) fn print_if(p: &mut Printer, op: OpRef) {
    p.put((" ", op.operand(0)));
    print_result_list(p, op);
    print_body(p, op.region(0));
    if !op.region(1).is_empty() {
        p.put(" else");
        print_body(p, op.region(1));
    }
    p.attr_dict(op, &[]);
}

pub(super) fn parse_while(p: &mut Parser, state: &mut OpState) -> Result {
    let (mut arguments, inits) = if p.at("(") { p.assignments()? } else { Default::default() };
    let at = p.pos();
    p.expect(":")?;
    let signature = p.function_type()?;
    let (wanted, found) = (inits.len(), signature.inputs.len());
    if wanted != found {
        let message = format_args!("expected as many input types as operands (expected {wanted} got {found})");
        return Err(p.op_error(at, message));
    }
    p.add_operands(state, &inits, &signature.inputs)?;
    state.results.extend_from_slice(&signature.results);
    set_types(&mut arguments, &signature.inputs);
    p.region(state, &arguments)?;
    p.expect("do")?;
    p.region(state, &[])?;
    p.attr_dict_with_keyword(state)
}

pub(super) fn print_while(p: &mut Printer, op: OpRef) {
    print_assignments(p, " ", op.region(0).arguments(), op.operands());
    p.put(" : ");
    p.function_type(&op.operand_types(), &op.result_types());
    p.put(" ");
    p.region(op.region(0), RegionStyle::NO_ARGUMENTS);
    p.put(" do ");
    p.region(op.region(1), RegionStyle::FULL);
    p.attr_dict_with_keyword(op, &[]);
}

pub(super) fn parse_execute_region(p: &mut Parser, state: &mut OpState) -> Result {
    state.results.extend(p.optional_arrow_types()?);
    if p.eat("no_inline") {
        state.set_attr("no_inline", Attr::unit());
    }
    p.region(state, &[])?;
    p.attr_dict(state)
}

pub(super) fn print_execute_region(p: &mut Printer, op: OpRef) {
    p.optional_arrow_types(&op.result_types());
    p.put((" ", op.attr("no_inline").map(|_| "no_inline ")));
    p.region(op.region(0), RegionStyle::NO_ARGUMENTS);
    p.attr_dict(op, &["no_inline"]);
}

pub(super) fn parse_index_switch(p: &mut Parser, state: &mut OpState) -> Result {
    let flag = p.operand()?;
    p.add_operand(state, flag, Type::INDEX)?;
    p.attr_dict(state)?;
    if p.eat("->") {
        state.results.extend(p.types()?);
    }
    // The default comes last in the text, and first among the regions.
    p.add_empty_region(state);
    let mut cases = Vec::new();
    while p.eat("case") {
        cases.push(p.integer()?);
        p.region(state, &[])?;
    }
    state.set_attr("cases", Attr::dense_array(Type::I64, cases));
    p.expect("default")?;
    p.region(state, &[])?;
    state.replace_region_with_last(0);
    Ok(())
}

pub(super) fn print_index_switch(p: &mut Printer, op: OpRef) {
    p.put((" ", op.operand(0)));
    p.attr_dict(op, &["cases"]);
    p.put(((!op.results().is_empty()).then(|| (" -> ", op.result_types())), " "));
    for (value, region) in op.array_attr("cases").iter().zip(op.regions().skip(1)) {
        p.newline();
        p.put(("case ", value, " "));
        p.region(region, RegionStyle::NO_ARGUMENTS);
    }
    p.newline();
    p.put("default");
    print_body(p, op.region(0));
}

fn parse_counters(p: &mut Parser) -> Result<Vec<Argument>> {
    p.delimited("()", |p| p.argument_of(Type::INDEX))
}

pub(super) fn parse_parallel(p: &mut Parser, state: &mut OpState) -> Result {
    let counters = parse_counters(p)?;
    for word in ["=", "to", "step"] {
        p.expect(word)?;
        let (at, bounds) = (p.pos(), p.operands_in("()")?);
        if bounds.len() != counters.len() {
            return Err(p.op_error(at, format_args!("expected {} operands", counters.len())));
        }
        p.add_operands_of(state, &bounds, Type::INDEX)?;
    }
    let inits = if p.eat("init") { p.operands_in("()")? } else { Vec::new() };
    let types = p.optional_arrow_types()?;
    p.region(state, &counters)?;
    state.set_segments([counters.len(), counters.len(), counters.len(), inits.len()]);
    p.attr_dict(state)?;
    p.add_operands(state, &inits, &types)?;
    state.results.extend(types);
    Ok(())
}

pub(super) fn print_parallel(p: &mut Printer, op: OpRef) {
    p.put((" (", op.region(0).arguments(), ") = (", op.group("lowerBound"), ") to (", op.group("upperBound")));
    p.put((") step (", op.group("step"), ")"));
    p.put(Some(op.group("initVals")).filter(|inits| !inits.is_empty()).map(|inits| (" init (", inits, ")")));
    p.optional_arrow_types(&op.result_types());
    p.put(" ");
    p.region(op.region(0), RegionStyle::NO_ARGUMENTS);
    p.attr_dict(op, &[OPERAND_SEGMENTS]);
}

/// Parses `(1, %n)`, adding the values as operands.
fn parse_bounds(p: &mut Parser, state: &mut OpState) -> Result<Vec<i64>> {
    p.delimited("()", |p| match p.at("%") {
        true => p.operand().and_then(|value| p.add_operand(state, value, Type::INDEX)).map(|()| DYNAMIC),
        false => p.optional_integer()?.ok_or_else(|| p.op_error(p.pos(), "expected SSA value or integer")),
    })
}

pub(super) fn parse_forall(p: &mut Parser, state: &mut OpState) -> Result {
    let mut arguments = parse_counters(p)?;
    let bounds = if p.eat("in") {
        [vec![0; arguments.len()], parse_bounds(p, state)?, vec![1; arguments.len()]]
    } else {
        let mut after = |word| p.expect(word).and_then(|()| parse_bounds(p, state));
        [after("=")?, after("to")?, after("step")?]
    };
    if p.eat("shared_outs") {
        let (at, (mut shared, outputs), types) = (p.pos(), p.assignments()?, p.optional_arrow_types()?);
        if outputs.len() != types.len() {
            return Err(p.op_error(at, "mismatch between out operands and types"));
        }
        p.add_operands(state, &outputs, &types)?;
        set_types(&mut shared, &types);
        arguments.extend(shared);
        state.results.extend(types);
    }
    p.region(state, &arguments)?;
    let (ir, loc) = (p.ir(), state.loc());
    let implied = ir.last_block(state.regions()[0]).and_then(|block| ir.regions(ir.last_op(block)?).first().copied());
    if let Some(region) = implied.filter(|&region| ir.entry(region).is_none()) {
        ir.add_block(region, &[], loc);
    }
    let dynamic = bounds.each_ref().map(|list| dynamic_count(list));
    state.set_segments(dynamic.into_iter().chain([state.results.len()]));
    for ((name, _), list) in FORALL_BOUNDS.into_iter().zip(bounds) {
        state.set_attr(name, Attr::dense_array(Type::I64, list));
    }
    p.attr_dict(state)
}

pub(super) fn print_forall(p: &mut Printer, op: OpRef) {
    let (body, [lower, upper, step]) = (op.region(0), bounds(op));
    let (counters, shared) = body.arguments().split_at(lower.len());
    let all_are = |list: &[Mixed], value| list.iter().all(|&bound| bound == Mixed::Static(value));
    let lists: &[_] = match all_are(&lower, 0) && all_are(&step, 1) {
        true => &[(" in (", &upper)],
        false => &[(" = (", &lower), (" to (", &upper), (" step (", &step)],
    };
    p.put((" (", counters, ")"));
    for (before, list) in lists {
        p.put(before);
        p.each(*list, |p, bound| match bound {
            Mixed::Static(value) => p.put(value),
            Mixed::Dynamic(value) => p.put(value),
        });
        p.put(")");
    }
    print_assignments(p, " shared_outs", shared, op.group("outputs"));
    print_result_list(p, op);
    p.put(" ");
    p.region(body, RegionStyle::NO_ARGUMENTS.terminator(!shared.is_empty()));
    p.attr_dict(op, &[OPERAND_SEGMENTS, "staticLowerBound", "staticUpperBound", "staticStep"]);
}
