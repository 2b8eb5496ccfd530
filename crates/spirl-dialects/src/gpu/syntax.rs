//! The custom forms and directives that no format can describe.

use spirl_ir::def::OPERAND_SEGMENTS;
use spirl_ir::function::attr_dicts;
use spirl_ir::prelude::*;

use super::*;

/// Parses `async [%dependencies]`, each part if it is there, and returns the token's type and the dependencies.
fn parse_async(p: &mut Parser, state: &OpState) -> Result<(Option<Type>, Vec<ValueUse>)> {
    let (at, is_async) = (p.pos(), p.eat("async"));
    if is_async && !state.names_results() {
        return Err(p.op_error(at, "needs to be named when marked 'async'"));
    }
    Ok((is_async.then(|| Type::dialect(AsyncToken)), if p.at("[") { p.operands_in("[]")? } else { Vec::new() }))
}

fn print_async(p: &mut Printer, is_async: bool, dependencies: &[Value]) {
    p.put((
        is_async.then_some("async"),
        (!dependencies.is_empty()).then(|| (is_async.then_some(" "), "[", dependencies, "]")),
    ));
}

pub(super) static ASYNC: Directive = Directive {
    name: "Async",
    parse: |p, state, fields| {
        let (token, dependencies) = parse_async(p, state)?;
        state.set_types(fields[0], token.as_slice());
        state.set_uses(fields[1], &dependencies);
        Ok(())
    },
    print: |p, op, fields| print_async(p, op.field_types(fields[0]).next().is_some(), op.field_operands(fields[1])),
};

/// `: type` of a launch's sizes, unless that is `index`.
pub(super) static SIZE_TYPE: Directive = Directive {
    name: "SizeType",
    parse: |p, state, fields| {
        let ty = if p.eat(":") { p.ty()? } else { Type::INDEX };
        let clustered = if state.uses(fields[1]).is_empty() { &[] } else { &fields[2..] };
        fields[..1].iter().chain(clustered).for_each(|&field| state.set_types(field, &[ty]));
        Ok(())
    },
    print: |p, op, fields| p.put(op.field_types(fields[0]).find(|ty| !ty.is_index()).map(|ty| (": ", ty))),
};

fn print_typed(p: &mut Printer, op: OpRef, values: &[Value]) {
    p.put(List(values.iter().map(|&value| (value, " : ", op.ty(value)))));
}

/// `args(%value : type, …)`.
pub(super) static KERNEL_ARGUMENTS: Directive = Directive {
    name: "KernelArguments",
    parse: |p, state, fields| {
        if p.eat("args") {
            let pairs = p.delimited_in("()", " in argument list", |p| Ok((p.operand()?, p.colon_type()?)))?;
            let (uses, types): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
            state.set_uses(fields[0], &uses);
            state.set_types(fields[1], &types);
        }
        Ok(())
    },
    print: |p, op, fields| {
        if !op.field_operands(fields[0]).is_empty() {
            p.put("args(");
            print_typed(p, op, op.field_operands(fields[0]));
            p.put(")");
        }
    },
};

pub(super) static REDUCTION: Directive = Directive {
    name: "Reduction",
    parse: |p, state, fields| {
        if let Some(word) = p.optional_keyword() {
            let kind = Reduction::DEF.case(word).ok_or_else(|| p.op_error(p.pos(), "invalid op kind"))?;
            state.set_field_attr(fields[0], Reduction::DEF.attr(kind));
        }
        Ok(())
    },
    print: |p, op, fields| p.put(op.field_attr(fields[0]).and_then(Reduction::of).map(|kind| (" ", kind.name()))),
};

/// Parses `@name`, and `<handler>` if it is there.
fn parse_name_and_handler(p: &mut Parser, state: &mut OpState) -> Result {
    state.set_attr("sym_name", Attr::string(p.symbol_name()?));
    if p.at("<") {
        state.set_attr("offloadingHandler", p.enclosed("<>", Parser::attr)?);
    }
    Ok(())
}

fn print_name(p: &mut Printer, op: OpRef) {
    p.put((" ", op.symbol_name().map(Attr::symbol)));
}

pub(super) fn parse_module(p: &mut Parser, state: &mut OpState) -> Result {
    parse_name_and_handler(p, state)?;
    if p.at("[") {
        state.set_attr("targets", p.attr()?);
    }
    p.attr_dict_with_keyword(state)?;
    p.region(state, &[])
}

pub(super) fn print_module(p: &mut Printer, op: OpRef) {
    print_name(p, op);
    p.put((
        op.attr("offloadingHandler").map(|handler| ("<", handler, ">")),
        op.attr("targets").map(|list| (" ", list)),
    ));
    p.attr_dict_with_keyword(op, &["sym_name", "offloadingHandler", "targets"]);
    p.put(" ");
    p.region(op.region(0), RegionStyle::FULL);
}

pub(super) fn parse_binary(p: &mut Parser, state: &mut OpState) -> Result {
    state.set_attr("offloadingHandler", Attr::dialect(SelectObject(None)));
    parse_name_and_handler(p, state)?;
    p.attr_dict(state)?;
    state.set_attr("objects", p.attr()?);
    Ok(())
}

pub(super) fn print_binary(p: &mut Printer, op: OpRef) {
    print_name(p, op);
    let handler = op.attr("offloadingHandler").filter(|handler| handler.downcast() != Some(&SelectObject(None)));
    p.put((" ", handler.map(|handler| ("<", handler, ">"))));
    p.attr_dict(op, &["sym_name", "offloadingHandler", "objects"]);
    p.put((" ", op.attr("objects")));
}

/// The keyword of each kind of attribution, and the attribute that holds their dictionaries.
const ATTRIBUTIONS: [(&str, &str); 2] = [("workgroup", "workgroup_attrib_attrs"), ("private", "private_attrib_attrs")];

fn parse_attributions(p: &mut Parser, state: &mut OpState, arguments: &mut Vec<Argument>) -> Result {
    let has_attrs = state.def == &FUNC;
    for (keyword, dicts) in ATTRIBUTIONS {
        let list = if p.eat(keyword) { p.delimited("()", |p| p.argument(has_attrs))? } else { Vec::new() };
        if keyword == "workgroup" {
            state.set_attr(WORKGROUP_COUNT, Attr::i64(list.len() as i64));
        }
        attr_dicts(list.iter().map(|argument| argument.attrs)).into_iter().for_each(|all| state.set_attr(dicts, all));
        arguments.extend(list);
    }
    Ok(())
}

fn print_attributions(p: &mut Printer, op: OpRef) {
    let ir = op.region(0).ir;
    for ((keyword, dicts), values) in ATTRIBUTIONS.into_iter().zip(attributions(&op)).filter(|pair| !pair.1.is_empty())
    {
        let dicts = op.attr(dicts).and_then(Attr::as_array).unwrap_or_default();
        let dict = |index: usize| dicts.get(index).filter(|dict| dict.as_dict() != Some(&[])).map(|dict| (" ", dict));
        let items = values.iter().enumerate().map(|(index, &value)| (value, " : ", ir.ty(value), dict(index)));
        let print = |p: &mut Printer| p.put((" ", keyword, "(", List(items), ")"));
        if op.is(&FUNC) { p.inside(print) } else { print(p) }
    }
}

pub(super) fn parse_func(p: &mut Parser, state: &mut OpState) -> Result {
    state.set_attr("sym_name", Attr::string(p.symbol_name()?));
    let (at, mut arguments) = (p.pos(), p.signature(state)?);
    let signature = state.attr("function_type").and_then(Attr::as_type).and_then(Type::as_function);
    if signature.is_some_and(|signature| signature.inputs.len() != arguments.len()) {
        return Err(p.op_error(at, "gpu.func requires named arguments"));
    }
    parse_attributions(p, state, &mut arguments)?;
    if p.eat("kernel") {
        state.set_attr(KERNEL, Attr::unit());
    }
    p.attr_dict_with_keyword(state)?;
    p.region(state, &arguments)
}

pub(super) fn print_func(p: &mut Printer, op: OpRef) {
    print_name(p, op);
    p.signature(op);
    print_attributions(p, op);
    p.put(is_kernel(op).then_some(" kernel"));
    let [(_, workgroup), (_, private)] = ATTRIBUTIONS;
    let spelled = ["sym_name", "function_type", "arg_attrs", "res_attrs", WORKGROUP_COUNT, KERNEL, workgroup, private];
    p.attr_dict_with_keyword(op, &spelled);
    p.function_body(op);
}

/// Parses `(%x, %y, %z) in (%size = %value, …)` into the ids, the sizes and the values.
fn parse_level(p: &mut Parser) -> Result<([Vec<Argument>; 2], Vec<ValueUse>)> {
    let (at, ids) = (p.pos(), p.delimited("()", |p| p.argument_of(Type::INDEX))?);
    p.expect("in")?;
    let (mut sizes, values) = p.assignments()?;
    if ids.len() != 3 || sizes.len() != 3 {
        return Err(p.op_error(at, "expected 3 operands"));
    }
    sizes.iter_mut().for_each(|size| size.ty = Type::INDEX);
    Ok(([ids, sizes], values))
}

pub(super) fn parse_launch(p: &mut Parser, state: &mut OpState) -> Result {
    let (token, dependencies) = parse_async(p, state)?;
    state.results.extend(token);
    p.add_operands_of(state, &dependencies, Type::dialect(AsyncToken))?;
    let (clusters, cluster_sizes) = if p.eat("clusters") { parse_level(p)? } else { Default::default() };
    let ([block_ids, grid], grid_sizes) = p.expect("blocks").and_then(|()| parse_level(p))?;
    let ([thread_ids, block], block_sizes) = p.expect("threads").and_then(|()| parse_level(p))?;
    let clustered = cluster_sizes.len() / 3;
    p.add_operands_of(state, &[grid_sizes, block_sizes, cluster_sizes].concat(), Type::INDEX)?;
    let shared = p.eat("dynamic_shared_memory_size").then(|| p.operand()).transpose()?;
    p.add_operands_of(state, shared.as_slice(), Type::I32)?;
    state.set_segments(
        [dependencies.len()].into_iter().chain([1; 6]).chain([clustered; 3]).chain([shared.iter().len()]),
    );
    for name in ["module", "function"] {
        if p.eat(name) {
            state.set_attr(name, Attr::symbol(p.enclosed("()", Parser::symbol_name)?));
        }
    }
    let mut arguments = [block_ids, thread_ids, grid, block, clusters.concat()].concat();
    parse_attributions(p, state, &mut arguments)?;
    p.region(state, &arguments)?;
    p.attr_dict(state)
}

pub(super) fn print_launch(p: &mut Printer, op: OpRef) {
    let (body, sizes, dependencies) = (op.region(0), launch_sizes(op), op.group("asyncDependencies"));
    if !op.results().is_empty() || !dependencies.is_empty() {
        p.put(" ");
        print_async(p, !op.results().is_empty(), dependencies);
    }
    for (keyword, ids, names, first) in [("clusters", 12, 15, 6), ("blocks", 0, 6, 0), ("threads", 3, 9, 3)] {
        let Some(values) = sizes.get(first..first + 3) else { continue };
        let assignments = body.arguments()[names..].iter().zip(values).map(|(name, value)| (name, " = ", value));
        p.put((" ", keyword, "(", &body.arguments()[ids..ids + 3], ") in (", List(assignments), ")"));
    }
    p.put(op.group("dynamicSharedMemorySize").first().map(|size| (" dynamic_shared_memory_size ", size)));
    ["module", "function"]
        .into_iter()
        .for_each(|name| p.put(op.attr(name).map(|symbol| (" ", name, "(", symbol, ")"))));
    print_attributions(p, op);
    p.function_body(op);
    p.attr_dict(op, &[OPERAND_SEGMENTS, WORKGROUP_COUNT, "module", "function"]);
}

pub(super) fn parse_warp(p: &mut Parser, state: &mut OpState) -> Result {
    let lane = p.enclosed("()", Parser::operand)?;
    p.add_operand(state, lane, Type::INDEX)?;
    state.set_attr("warp_size", Attr::i64(p.enclosed("[]", Parser::integer)?));
    if p.eat("args") {
        let (values, types) = p.enclosed("()", |p| Ok((p.operands()?, p.expect(":").and_then(|()| p.types())?)))?;
        p.add_operands(state, &values, &types)?;
    }
    state.results.extend(p.optional_arrow_types()?);
    p.region(state, &[])?;
    p.attr_dict(state)
}

pub(super) fn print_warp(p: &mut Printer, op: OpRef) {
    let (arguments, has_results) = (op.group("args"), !op.results().is_empty());
    p.put(("(", op.operand(0), ")[", op.int_attr("warp_size"), "]"));
    p.put((!arguments.is_empty()).then(|| (" args(", arguments, " : ", op.ir.types(arguments), ")")));
    p.put((has_results.then(|| (" -> (", op.result_types(), ")")), " "));
    p.region(op.region(0), RegionStyle::FULL.terminator(has_results));
    p.attr_dict(op, &["warp_size"]);
}
