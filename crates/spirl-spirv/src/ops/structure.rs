//! Modules, functions, global variables and entry points.

use spirl_ir::function::{SIGNATURE_ATTRS, verify_entry_block};
use spirl_ir::prelude::*;

use super::constraints::*;
use super::memory::is_buffer_address;
use crate::grammar::CORE;
use crate::grammar::operands::{self, Item};
use crate::syntax::*;
use crate::*;

spirl_ir::attr_constraints! {
    INITIALIZER_ATTR "flat symbol reference attribute" = |attr| attr.as_symbol().is_some() || attr.ty().is_some();
}

pub(super) const NAME: AttrDef = required("sym_name", SYMBOL_NAME_ATTR);
pub(super) const FUNCTION: AttrDef = required("fn", FLAT_SYMBOL_ATTR);
pub(super) const INTERFACE: AttrDef = required("interface", SYMBOLS_ATTR);
pub(super) const ENTRY_NAME: AttrDef = optional_attr("name", STRING_ATTR);
pub(super) const ARG_ATTRS: AttrDef = optional_attr("arg_attrs", DICT_ARRAY_ATTR);
pub(super) const RES_ATTRS: AttrDef = optional_attr("res_attrs", DICT_ARRAY_ATTR);
const LINKAGE: AttrDef = optional_attr("linkage_attributes", LINKAGE_ATTR);
const MODE: AttrDef = required("execution_mode", ExecutionMode::ATTR);

pub(super) static IN_A_MODULE: OpSpec = OpSpec::NEW.types(&[IN_MODULE]);
pub(super) static CALLABLE: OpSpec = IN_A_MODULE
    .regions(&[RegionDef::any("body")])
    .with(Traits::ISOLATED.and(Traits::SYMBOL).and(Traits::FUNCTION).and(Traits::ALLOCATION_SCOPE))
    .syntax(parse_function, print_function);

ops! { DIALECT;
    /// What becomes one binary.
    MODULE "spirv.module" = OpSpec::NEW
        .attrs(&[
            required("addressing_model", AddressingModel::ATTR),
            required("memory_model", MemoryModel::ATTR),
            optional_attr("vce_triple", VCE_ATTR),
            optional_attr("sym_name", SYMBOL_NAME_ATTR),
        ])
        .regions(&[RegionDef::any("body")])
        .with(spirl_ir::builtin::SYMBOL_CONTAINER.traits.without(Traits::GRAPH_REGIONS).and(Traits::OPTIONAL_SYMBOL))
        .syntax(parse_module, print_module)
        .verify_regions(verify_module);
    /// A function, or the declaration of one that another module exports.
    FUNC "spirv.func" = CALLABLE
        .attrs(&[
            NAME,
            required("function_type", FUNCTION_TYPE_ATTR),
            required("function_control", FunctionControl::ATTR),
            ARG_ATTRS,
            RES_ATTRS,
            LINKAGE,
        ])
        .interfaces(&[&super::inlining::INLINABLE])
        .verify(verify_function);
    /// A variable outside any function.
    GLOBAL_VARIABLE "spirv.GlobalVariable" = IN_A_MODULE
        .attrs(&[
            required("type", TYPE_ATTR),
            NAME,
            optional_attr("initializer", INITIALIZER_ATTR),
            optional_attr("location", I32_ATTR),
            optional_attr("binding", I32_ATTR),
            optional_attr("descriptor_set", I32_ATTR),
            optional_attr("built_in", STRING_ATTR),
            LINKAGE,
        ])
        .with(Traits::SYMBOL)
        .syntax(parse_variable, print_variable)
        .verify(verify_variable);
    /// The pointer to a global variable.
    ADDRESS_OF "spirv.mlir.addressof" = OpSpec::NEW
        .attrs(&[required("variable", FLAT_SYMBOL_ATTR)])
        .results(&[one("pointer", POINTER)])
        .types(&[IN_FUNCTION])
        .with(Traits::PURE)
        .format("$variable attr-dict `:` type($pointer)")
        .verify(verify_address)
        .names(|op, names| names.set(op.result(0), format_args!("{}_addr", symbol_in(op, "variable"))));
    /// Offers a function to the host, with the global variables of its interface.
    ENTRY_POINT "spirv.EntryPoint" = IN_A_MODULE
        .attrs(&[required("execution_model", ExecutionModel::ATTR), FUNCTION, INTERFACE, ENTRY_NAME])
        .syntax(parse_entry_point, print_entry_point);
    /// Says how an entry point runs, with literals.
    EXECUTION_MODE "spirv.ExecutionMode" =
        IN_A_MODULE.attrs(&[FUNCTION, MODE, required("values", I32_ARRAY_ATTR)]).syntax(parse_mode, print_mode);
    /// Says how an entry point runs, with constants or specialization constants.
    EXECUTION_MODE_ID "spirv.ExecutionModeId" =
        IN_A_MODULE.attrs(&[FUNCTION, MODE, required("values", ARRAY_ATTR)]).syntax(parse_mode, print_mode);
    /// Any other instruction outside the functions, such as `OpSpecConstantOp`.
    GLOBAL "spirv.Global" = IN_A_MODULE
        .attrs(&[
            optional_attr("sym_name", SYMBOL_NAME_ATTR),
            required("instruction", STRING_ATTR),
            required("operands", ARRAY_ATTR),
            optional_attr("type", TYPE_ATTR),
        ])
        .with(Traits::OPTIONAL_SYMBOL)
        .syntax(parse_global, print_global)
        .verify(verify_global);
}

/// The name in the symbol reference `attr` of `op`.
pub(crate) fn symbol_in(op: OpRef, attr: &str) -> Sym {
    op.attr(attr).and_then(Attr::as_symbol).unwrap_or_else(|| Sym::new(""))
}

/// The name that the host knows an entry point by.
pub fn entry_point_name(op: OpRef) -> Sym {
    op.attr("name").and_then(Attr::as_str).unwrap_or_else(|| symbol_in(op, "fn"))
}

/// The type of a `spirv.GlobalVariable`.
pub fn variable_type(op: OpRef) -> Option<Type> {
    op.ir.slots(op.id).first().copied().flatten().filter(|_| op.is(&GLOBAL_VARIABLE))?.as_type()
}

fn parse_module(p: &mut Parser, state: &mut OpState) -> Result {
    if let Some(name) = p.optional_symbol_name()? {
        state.set_attr("sym_name", Attr::string(name));
    }
    parse_keyword_attr(p, state, AddressingModel::DEF, "addressing_model")?;
    parse_keyword_attr(p, state, MemoryModel::DEF, "memory_model")?;
    if p.eat("requires") {
        state.set_attr("vce_triple", p.attr()?);
    }
    p.attr_dict_with_keyword(state)?;
    p.region(state, &[])
}

fn print_module(p: &mut Printer, op: OpRef) {
    p.put(op.symbol_name().map(|name| (" ", Attr::symbol(name))));
    p.put((" ", &*case_of(op, "addressing_model"), " ", &*case_of(op, "memory_model")));
    p.put(op.attr("vce_triple").map(|vce| (" requires ", vce)));
    p.attr_dict_with_keyword(op, &["addressing_model", "memory_model", "vce_triple", "sym_name"]);
    p.put(" ");
    p.region(op.region(0), RegionStyle::FULL);
}

fn verify_module(module: OpRef) -> Result {
    let mut entry_points = HashSet::new();
    for op in module.children() {
        if !std::ptr::eq(op.def().dialect, &DIALECT) {
            return Err(op.bare_error("'spirv.module' can only contain spirv.* ops"));
        }
        if op.is(&ENTRY_POINT) {
            verify_entry_point(op)?;
            if !entry_points.insert((symbol_in(op, "fn"), entry_point_name(op), op.attr("execution_model"))) {
                return Err(op.bare_error("duplicate of a previous EntryPointOp"));
            }
        } else if op.is(&FUNC) {
            let is_import = Linkage::of(op.attr("linkage_attributes")).is_some_and(|it| it.kind == LinkageType::Import);
            if op.region(0).is_empty() && !is_import {
                return Err(op.bare_error(
                    "'spirv.module' cannot contain external functions without 'Import' linkage_attributes (LinkageAttributes)",
                ));
            }
            if let Some(foreign) = op.children().find(|inner| !std::ptr::eq(inner.def().dialect, &DIALECT)) {
                return Err(foreign.bare_error("functions in 'spirv.module' can only contain spirv.* ops"));
            }
        }
    }
    Ok(())
}

fn verify_entry_point(op: OpRef) -> Result {
    if !op.lookup_attr("fn").is_some_and(|function| function.is(&FUNC)) {
        return Err(op.bare_error(format_args!("function '{}' not found in 'spirv.module'", symbol_in(op, "fn"))));
    }
    for variable in op.attr("interface").and_then(Attr::as_array).unwrap_or_default() {
        let found = variable.as_symbol().and_then(|name| op.lookup(name));
        if !found.is_some_and(|it| it.is(&GLOBAL_VARIABLE) || it.is(&GLOBAL)) {
            return Err(
                op.bare_error(format_args!("expected spirv.GlobalVariable symbol reference instead of'{variable}'"))
            );
        }
    }
    Ok(())
}

fn parse_function(p: &mut Parser, state: &mut OpState) -> Result {
    state.set_attr("sym_name", Attr::string(p.symbol_name()?));
    let arguments = p.signature(state)?;
    if state.def == &FUNC {
        parse_quoted_attr(p, state, FunctionControl::DEF, "function_control")?;
    }
    p.attr_dict_with_keyword(state)?;
    if p.at("{") {
        return p.region(state, &arguments);
    }
    p.add_empty_region(state);
    Ok(())
}

fn print_function(p: &mut Printer, op: OpRef) {
    p.put((" ", op.symbol_name().map(Attr::symbol)));
    p.signature(op);
    if op.is(&FUNC) {
        print_quoted_attr(p, op, "function_control");
    }
    let [name, _, ty, arguments, results] = SIGNATURE_ATTRS;
    p.attr_dict_with_keyword(op, &[name, ty, arguments, results, "function_control"]);
    p.function_body(op);
}

/// The decorations of which an argument of type `ty` has to have one, if it leads into a physical buffer.
pub(crate) fn aliasing_choices(ty: Type) -> Option<[Decoration; 2]> {
    let pointee = ty.as_pointer()?.pointee;
    if pointee.is::<PointerType>() && is_buffer_address(pointee) {
        return Some([Decoration::AliasedPointer, Decoration::RestrictPointer]);
    }
    is_buffer_address(if pointee.is::<ArrayType>() { pointee } else { ty })
        .then_some([Decoration::Aliased, Decoration::Restrict])
}

fn verify_function(op: OpRef) -> Result {
    let Some(signature) = op.signature() else { return Ok(()) };
    ensure!(signature.results.len() <= 1, op, "cannot have more than one result");
    for (index, [aliased, restricted]) in
        signature.inputs.iter().enumerate().filter_map(|(index, &ty)| Some((index, aliasing_choices(ty)?)))
    {
        let attr = |name| op.argument_attrs(index).and_then(|attrs| attrs.get(name));
        let is_said = attr(DECORATIONS_ATTR).is_some()
            || Decoration::of(attr(DECORATION_ATTR)).is_some_and(|it| it == aliased || it == restricted);
        let what = if aliased == Decoration::Aliased { "" } else { "a pointer points to a " };
        ensure!(
            is_said,
            op,
            "with {what}physical buffer pointer must be decorated either '{aliased}' or '{restricted}'"
        );
    }
    verify_entry_block(op)
}

fn parse_variable(p: &mut Parser, state: &mut OpState) -> Result {
    state.set_attr("sym_name", Attr::string(p.symbol_name()?));
    if p.eat("initializer") {
        state.set_attr("initializer", p.enclosed("()", Parser::attr)?);
    }
    parse_variable_decorations(p, state)?;
    let (at, ty) = (p.pos(), p.colon_type()?);
    state.set_attr("type", Attr::of_type(ty));
    ty.as_pointer().map(drop).ok_or_else(|| p.op_error(at, "expected spirv.ptr type"))
}

fn print_variable(p: &mut Printer, op: OpRef) {
    p.put((" ", op.symbol_name().map(Attr::symbol), op.attr("initializer").map(|it| (" initializer(", it, ")"))));
    print_variable_decorations(p, op, &["sym_name", "initializer", "type"]);
    p.put((" : ", op.attr("type")));
}

fn verify_variable(op: OpRef) -> Result {
    let pointer =
        variable_type(op).and_then(Type::as_pointer).ok_or_else(|| op.error("result must be of a !spv.ptr type"))?;
    let storage = pointer.storage;
    ensure!(
        !matches!(storage, StorageClass::Generic | StorageClass::Function),
        op,
        "storage class cannot be '{storage}'"
    );
    let is_constant = |initializer: Attr| match initializer.as_symbol() {
        Some(name) => op
            .lookup(name)
            .is_some_and(|it| referenced_type(it).is_some() || variable_type(it) == Some(pointer.pointee)),
        None => initializer.ty() == Some(pointer.pointee),
    };
    ensure!(
        op.attr("initializer").is_none_or(is_constant),
        op,
        "initializer must be result of a spirv.SpecConstant or spirv.SpecConstantCompositeOp op"
    );
    Ok(())
}

/// Checks that the result of `op` has the type `wanted` of the symbol that it names.
pub(super) fn verify_known(op: OpRef, wanted: Option<Type>, ops: &str, what: &str) -> Result {
    ensure!(wanted.is_some(), op, "expected {ops} symbol");
    ensure!(wanted == Some(op.result_type()), op, "result type mismatch with the referenced {what}'s type");
    Ok(())
}

fn verify_address(op: OpRef) -> Result {
    verify_known(op, op.lookup_attr("variable").and_then(variable_type), "spirv.GlobalVariable", "global variable")
}

pub(super) fn parse_entry_point(p: &mut Parser, state: &mut OpState) -> Result {
    if state.def == &ENTRY_POINT {
        parse_quoted_attr(p, state, ExecutionModel::DEF, "execution_model")?;
    }
    state.set_attr("fn", p.attr()?);
    if p.eat("as") {
        state.set_attr("name", Attr::string(p.string()?));
    }
    let interface = if p.eat(",") { p.list(Parser::attr)? } else { Vec::new() };
    state.set_attr("interface", Attr::array(interface));
    Ok(())
}

pub(super) fn print_entry_point(p: &mut Printer, op: OpRef) {
    if op.is(&ENTRY_POINT) {
        print_quoted_attr(p, op, "execution_model");
    }
    p.put((" ", op.attr("fn"), op.attr("name").map(|name| (" as ", name))));
    op.attr("interface").and_then(Attr::as_array).unwrap_or_default().iter().for_each(|it| p.put((", ", it)));
}

fn parse_mode(p: &mut Parser, state: &mut OpState) -> Result {
    state.set_attr("fn", p.attr()?);
    parse_quoted_attr(p, state, ExecutionMode::DEF, "execution_mode")?;
    let values = match state.def == &EXECUTION_MODE_ID {
        true => p.list(Parser::attr)?,
        false if p.eat(",") => p.list(|p| p.attr_of_type(Some(Type::I32)))?,
        false => Vec::new(),
    };
    state.set_attr("values", Attr::array(values));
    Ok(())
}

fn print_mode(p: &mut Printer, op: OpRef) {
    p.put((" ", op.attr("fn")));
    print_quoted_attr(p, op, "execution_mode");
    let values = op.attr("values").and_then(Attr::as_array).unwrap_or_default();
    match op.is(&EXECUTION_MODE_ID) {
        true => p.put((" ", values)),
        false => values.iter().for_each(|value| p.put((", ", value.as_i64()))),
    }
}

fn parse_global(p: &mut Parser, state: &mut OpState) -> Result {
    if let Some(name) = p.optional_symbol_name()? {
        state.set_attr("sym_name", Attr::string(name));
        p.expect("=")?;
    }
    state.set_attr("instruction", Attr::string(p.keyword()?));
    state.set_attr("operands", Attr::array(p.delimited("()", Parser::attr)?));
    p.attr_dict(state)?;
    if p.at(":") {
        state.set_attr("type", Attr::of_type(p.colon_type()?));
    }
    Ok(())
}

fn print_global(p: &mut Printer, op: OpRef) {
    p.put((
        " ",
        op.symbol_name().map(|name| (Attr::symbol(name), " = ")),
        op.attr("instruction").and_then(Attr::as_str),
        "(",
    ));
    p.each(op.attr("operands").and_then(Attr::as_array).unwrap_or_default(), |p, &operand| print_literal(p, operand));
    p.put(")");
    p.attr_dict(op, &["sym_name", "instruction", "operands", "type"]);
    p.put(op.attr("type").map(|ty| (" : ", ty)));
}

/// The instruction of a `spirv.Global`, and its operands.
pub(crate) fn global_instruction(op: OpRef) -> Result<(&'static grammar::Row, &'static [Attr])> {
    let name = op.attr("instruction").and_then(Attr::as_str).map_or("", Sym::as_str);
    let row = CORE.named(name).ok_or_else(|| op.error(format_args!("names the unknown instruction '{name}'")))?;
    Ok((row, op.attr("operands").and_then(Attr::as_array).unwrap_or_default()))
}

fn verify_global(op: OpRef) -> Result {
    let ((row, items), ty) = (global_instruction(op)?, op.attr("type").and_then(Attr::as_type));
    let must = |needed| if needed { "must" } else { "cannot" };
    ensure!(row.has_result == op.is_symbol(), op, "{} have a name for '{}'", must(row.has_result), row.name);
    ensure!(row.has_type == ty.is_some(), op, "{} have a type for '{}'", must(row.has_type), row.name);
    match (items, ty) {
        (&[value], Some(ty)) if matches!(row.name, "Constant" | "SpecConstant") => {
            super::constants::check_value(value, ty, true)
        }
        _ => operands::write_instruction(row, items.iter().copied().map(Item::Attr)).map(drop),
    }
    .map_err(|complaint| op.error(complaint))
}
