//! The custom forms of `memref` that no format describes.

use spirl_ir::prelude::*;

/// `custom<Contents>($type, $initial_value)`: the type of a global, and perhaps `= value` or `= uninitialized`.
pub(super) static CONTENTS: Directive = Directive { name: "Contents", parse: parse_contents, print: print_contents };

fn parse_contents(p: &mut Parser, state: &mut OpState, fields: &[Field]) -> Result {
    let ty = p.ty()?;
    if !(super::STATIC_MEMREF.test)(ty) {
        return Err(p.op_error(state.pos, format_args!("type should be static shaped memref, but got '{ty}'")));
    }
    state.set_field_attr(fields[0], Attr::of_type(ty));
    if p.eat("=") {
        let value = match p.eat("uninitialized") {
            true => Attr::unit(),
            false => Some(p.attr_of_type(Some(Type::tensor(ty.dims(), ty.element())))?)
                .filter(|value| value.is_elements())
                .ok_or_else(|| p.op_error(state.pos, "initial value should be a unit or elements attribute"))?,
        };
        state.set_field_attr(fields[1], value);
    }
    Ok(())
}

fn print_contents(p: &mut Printer, op: OpRef, fields: &[Field]) {
    p.put(op.field_attr(fields[0]));
    if let Some(value) = op.field_attr(fields[1]) {
        p.put(" = ");
        if value.is_elements() { p.attr_without_type(value) } else { p.put("uninitialized") }
    }
}

/// Parses `, read, locality<3>, data`, and the attributes after it.
pub(crate) fn parse_hints(p: &mut Parser, state: &mut OpState) -> Result {
    let choice = |p: &mut Parser, state: &mut OpState, name, what, [no, yes]: [&str; 2], order: [&str; 2]| {
        p.expect(",")?;
        let word = p.keyword()?;
        state.set_attr(name, Attr::bool(word == yes));
        match word == no || word == yes {
            true => Ok(()),
            false => Err(p.op_error(state.pos, format_args!("{what} has to be '{}' or '{}'", order[0], order[1]))),
        }
    };
    choice(p, state, "isWrite", "rw specifier", ["read", "write"], ["read", "write"])?;
    p.expect(",")?;
    p.expect("locality")?;
    state.set_attr("localityHint", p.enclosed("<>", |p| p.attr_of_type(Some(Type::I32)))?);
    choice(p, state, "isDataCache", "cache type", ["instr", "data"], ["data", "instr"])?;
    p.attr_dict(state)
}

/// Prints what follows the indices of a prefetch.
pub(crate) fn print_hints(p: &mut Printer, op: OpRef) {
    let choice = |name, no, yes| if op.attr(name).and_then(Attr::as_bool) == Some(true) { yes } else { no };
    p.put((", ", choice("isWrite", "read", "write"), ", locality<", op.int_attr("localityHint"), ">, "));
    p.put(choice("isDataCache", "instr", "data"));
    p.attr_dict(op, &["isWrite", "localityHint", "isDataCache", "map"]);
    p.put((" : ", op.operand_type(0)));
}

pub(super) fn parse_prefetch(p: &mut Parser, state: &mut OpState) -> Result {
    let (memref, indices) = (p.operand()?, p.operands_in("[]")?);
    parse_hints(p, state)?;
    let ty = p.colon_type()?;
    p.add_operand(state, memref, ty)?;
    p.add_operands_of(state, &indices, Type::INDEX)
}

pub(super) fn print_prefetch(p: &mut Printer, op: OpRef) {
    p.put((" ", op.operand(0), "[", &op.operands()[1..], "]"));
    print_hints(p, op);
}

pub(super) fn parse_dma_start(p: &mut Parser, state: &mut OpState) -> Result {
    /// Which operands are the source, the destination and the tag.
    const MEMREFS: [usize; 3] = [0, 1, 3];
    let mut operands = Vec::new();
    while operands.is_empty() || p.eat(",") {
        let (operand, which) = (p.operand()?, MEMREFS.iter().position(|&place| place == operands.len()));
        operands.push((operand, which, if which.is_some() { p.operands_in("[]")? } else { Vec::new() }));
    }
    if !matches!(operands.len(), 4 | 6) {
        return Err(p.op_error(state.pos, "expected two stride related operands"));
    }
    p.attr_dict(state)?;
    p.expect(":")?;
    let types = p.types()?;
    if types.len() != 3 {
        return Err(p.op_error(state.pos, "fewer/more types expected"));
    }
    operands.into_iter().try_for_each(|(operand, which, indices)| {
        p.add_operand(state, operand, which.map_or(Type::INDEX, |which| types[which]))?;
        p.add_operands_of(state, &indices, Type::INDEX)
    })
}

pub(super) fn print_dma_start(p: &mut Printer, op: OpRef) {
    let (mut rest, mut separator) = (op.operands(), " ");
    while let Some((&first, after)) = rest.split_first() {
        let indices;
        (indices, rest) = after.split_at(op.ty(first).dims().len());
        p.put((
            std::mem::replace(&mut separator, ", "),
            first,
            op.ty(first).is_memref().then_some(("[", indices, "]")),
        ));
    }
    p.attr_dict(op, &[]);
    p.put((" : ", List(op.operand_types().iter().filter(|ty| ty.is_memref()))));
}

pub(super) fn parse_alloca_scope(p: &mut Parser, state: &mut OpState) -> Result {
    state.results = p.optional_arrow_types()?;
    p.region(state, &[])?;
    p.attr_dict(state)
}

pub(super) fn print_alloca_scope(p: &mut Printer, op: OpRef) {
    let has_results = !op.results().is_empty();
    p.put((" ", has_results.then(|| (" -> (", op.result_types(), ")")), " "));
    p.region(op.region(0), RegionStyle::NO_ARGUMENTS.terminator(has_results));
    p.attr_dict(op, &[]);
}

pub(super) fn parse_transpose(p: &mut Parser, state: &mut OpState) -> Result {
    let source = p.operand()?;
    state.set_attr("permutation", p.bare_affine_map()?);
    p.attr_dict(state)?;
    let ty = p.colon_type()?;
    p.expect("to")?;
    state.results.push(p.ty()?);
    p.add_operand(state, source, ty)
}

pub(super) fn print_transpose(p: &mut Printer, op: OpRef) {
    p.put((" ", op.operand(0), " ", op.attr("permutation").and_then(Attr::as_affine_map)));
    p.attr_dict(op, &["permutation"]);
    p.put((" : ", op.operand_type(0), " to ", op.result_type()));
}
