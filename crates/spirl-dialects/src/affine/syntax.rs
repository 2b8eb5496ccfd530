//! The custom forms of the ops that compute indices and access memory.

use spirl_ir::prelude::*;

use super::*;
use crate::memref::syntax::{parse_hints, print_hints};

/// Adds `(dimensions)[symbols]` as operands, and returns how many there are of each.
pub(super) fn parse_inputs(p: &mut Parser, state: &mut OpState) -> Result<[u32; 2]> {
    let dims = p.operands_in("()")?;
    let symbols = if p.at("[") { p.operands_in("[]")? } else { Vec::new() };
    [&dims, &symbols].into_iter().try_for_each(|uses| p.add_operands_of(state, uses, Type::INDEX))?;
    Ok([dims.len() as u32, symbols.len() as u32])
}

pub(super) fn print_inputs(p: &mut Printer, applied: &Applied) {
    let (dims, symbols) = applied.operands.split_at(applied.map.dims as usize);
    p.put(("(", dims, ")", (!symbols.is_empty()).then_some(("[", symbols, "]"))));
}

pub(super) fn parse_function(p: &mut Parser, state: &mut OpState) -> Result {
    let attr = p.attr_of(&state.def.attrs[0])?;
    state.set_attr("map", attr);
    let counts = parse_inputs(p, state)?;
    p.attr_dict(state)?;
    state.results.push(Type::INDEX);
    match *state.def == APPLY && attr.as_affine_map().is_some_and(|map| [map.dims, map.symbols] != counts) {
        true => Err(p.op_error(state.pos, "dimension or symbol index mismatch")),
        false => Ok(()),
    }
}

pub(super) fn print_function(p: &mut Printer, op: OpRef) {
    p.put((" ", op.attr("map")));
    print_inputs(p, &Applied::of(op.ir, op.id));
    p.attr_dict(op, &["map"]);
}

/// Parses `[…]` into the map attribute `name`, and returns its operands.
fn parse_indices(p: &mut Parser, state: &mut OpState, name: &str) -> Result<Vec<ValueUse>> {
    let (map, operands) = p.affine_map_of_values("[]")?;
    state.set_attr(name, Attr::affine_map(map));
    Ok(operands)
}

fn print_indexed(p: &mut Printer, memref: Value, indices: &Applied) {
    p.put((memref, "["));
    p.affine_map_of_values(&indices.map, &indices.operands);
    p.put("]");
}

fn is_vector_access(def: &OpDef) -> bool {
    [&VECTOR_LOAD, &VECTOR_STORE].contains(&def)
}

pub(super) fn parse_access(p: &mut Parser, state: &mut OpState) -> Result {
    let def = state.def;
    let value = if def.has(Traits::WRITES) { Some((p.operand()?, p.expect(",")?).0) } else { None };
    let (memref, indices) = (p.operand()?, parse_indices(p, state, "map")?);
    if *def == PREFETCH {
        parse_hints(p, state)?
    } else {
        p.attr_dict(state)?
    }
    let ty = p.colon_type()?;
    let value_type = if is_vector_access(def) { (p.expect(",")?, p.ty()?).1 } else { ty.element() };
    state.results.extend(def.has(Traits::READS).then_some(value_type));
    p.add_operands_of(state, value.as_slice(), value_type)?;
    p.add_operand(state, memref, ty)?;
    p.add_operands_of(state, &indices, Type::INDEX)
}

pub(super) fn print_access(p: &mut Printer, op: OpRef) {
    let (memref, value) = (op.group("memref")[0], op.results().next().unwrap_or(op.operand(0)));
    p.put((" ", op.def().has(Traits::WRITES).then_some((value, ", "))));
    print_indexed(p, memref, &Applied::of(op.ir, op.id));
    if op.is(&PREFETCH) {
        return print_hints(p, op);
    }
    p.attr_dict(op, &["map"]);
    p.put((" : ", op.ty(memref), is_vector_access(op.def()).then(|| (", ", op.ty(value)))));
}

pub(super) fn parse_dma(p: &mut Parser, state: &mut OpState) -> Result {
    let (names, mut accesses) = (dma_maps(state.def), Vec::new());
    for name in names {
        accesses.push((p.operand()?, parse_indices(p, state, name)?));
        p.expect(",")?;
    }
    let counts = p.operands()?;
    if !matches!(counts.len(), 1 | 3) {
        return Err(p.op_error(state.pos, "expected two stride related operands"));
    }
    p.expect(":")?;
    let types = p.types()?;
    if types.len() != names.len() {
        return Err(p.op_error(state.pos, if names.len() == 3 { "expected three types" } else { "expected one type" }));
    }
    for ((memref, indices), ty) in accesses.into_iter().zip(types) {
        p.add_operand(state, memref, ty)?;
        p.add_operands_of(state, &indices, Type::INDEX)?;
    }
    p.add_operands_of(state, &counts, Type::INDEX)
}

pub(super) fn print_dma(p: &mut Printer, op: OpRef) {
    let accesses = dma_accesses(op).unwrap_or_default();
    p.put(" ");
    p.each(&accesses, |p, (memref, indices)| print_indexed(p, *memref, indices));
    p.put((", ", dma_counts(op, &accesses), " : ", List(accesses.iter().map(|access| op.ty(access.0)))));
}
