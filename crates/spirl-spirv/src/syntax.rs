//! The pieces of syntax that several ops and types share.

use spirl_ir::prelude::*;

/// Prints an attribute, leaving out the type `i64`, which an integer has unless it says otherwise.
pub fn print_literal(p: &mut Printer, attr: Attr) {
    if is_int_attr(attr, Type::I64) { p.attr_without_type(attr) } else { p.put(attr) }
}

/// `"Case"`, for the attribute `name`.
pub fn parse_quoted_case(p: &mut Parser, def: &EnumDef, name: &str) -> Result<u32> {
    let at = p.pos();
    let text = if p.at("\"") { Some(p.string()?) } else { p.attr_of_type(Some(Type::NONE))?.as_str() };
    let text = text.ok_or_else(|| p.op_error(at, format_args!("expected {name} attribute specified as string")))?;
    def.parse(&text)
        .ok_or_else(|| p.op_error(at, format_args!("invalid {name} attribute specification: {}", Attr::string(text))))
}

/// Parses `"Case"` into the attribute `name`.
pub fn parse_quoted_attr(p: &mut Parser, state: &mut OpState, def: &'static EnumDef, name: &str) -> Result<u32> {
    parse_quoted_case(p, def, name).inspect(|&value| state.set_attr(name, def.attr(value)))
}

/// Parses `Case` into the attribute `name`.
pub fn parse_keyword_attr(p: &mut Parser, state: &mut OpState, def: &'static EnumDef, name: &str) -> Result {
    let (at, mut value) = (p.pos(), 0);
    loop {
        let keyword = p.optional_keyword().ok_or_else(|| p.op_error(at, "expected valid keyword"))?;
        let complaint = format_args!("invalid {name} attribute specification: {keyword}");
        value |= def.case(keyword).ok_or_else(|| p.op_error(at, complaint))?;
        if def.separator.is_none() || !p.eat("|") {
            state.set_attr(name, def.attr(value));
            return Ok(());
        }
    }
}

/// The text of the enumeration attribute `name` of `op`.
pub fn case_of(op: OpRef, name: &str) -> std::borrow::Cow<'static, str> {
    match op.attr(name).map(Attr::kind) {
        Some(AttrKind::Enum(def, value)) => def.spell(*value),
        _ => "".into(),
    }
}

/// Prints ` "Case"` for the attribute `name`.
pub fn print_quoted_attr(p: &mut Printer, op: OpRef, name: &str) {
    p.put((" \"", &*case_of(op, name), "\""));
}

/// Exactly `N` operands between commas.
#[inline]
pub fn parse_operands<const N: usize>(p: &mut Parser) -> Result<[ValueUse; N]> {
    let at = p.pos();
    let mut operands = [if p.at("%") { p.operand()? } else { return Err(p.error(at, "expected operand")) }; N];
    let miscounted = |p: &Parser| p.op_error(at, format_args!("expected {N} operands"));
    for operand in &mut operands[1..] {
        *operand = if p.eat(",") { p.operand()? } else { return Err(miscounted(p)) };
    }
    if p.at(",") { Err(miscounted(p)) } else { Ok(operands) }
}

/// Parses `bind(set, binding)` or `built_in("Name")` if one is next, then an attribute dictionary.
pub fn parse_variable_decorations(p: &mut Parser, state: &mut OpState) -> Result {
    if p.eat("bind") {
        p.expect("(")?;
        state.set_attr("descriptor_set", p.attr_of_type(Some(Type::I32))?);
        p.expect(",")?;
        state.set_attr("binding", p.attr_of_type(Some(Type::I32))?);
        p.expect(")")?;
    }
    if p.eat("built_in") {
        state.set_attr("built_in", Attr::string(p.enclosed("()", Parser::string)?));
    }
    p.attr_dict(state)
}

/// Prints what [`parse_variable_decorations`] parses, without the attributes that are `elided`.
pub fn print_variable_decorations(p: &mut Printer, op: OpRef, elided: &[&str]) {
    let mut elided = smallvec::SmallVec::<&str, 8>::from(elided);
    if let Some((set, binding)) = op.int_attr("descriptor_set").zip(op.int_attr("binding")) {
        p.put((" bind(", set, ", ", binding, ")"));
        elided.extend(["descriptor_set", "binding"]);
    }
    if let Some(name) = op.attr("built_in").filter(|name| name.as_str().is_some()) {
        p.put((" built_in(", name, ")"));
        elided.push("built_in");
    }
    p.attr_dict(op, &elided);
}
