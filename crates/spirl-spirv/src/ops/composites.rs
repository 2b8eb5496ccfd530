//! Building composites and taking them apart.

use spirl_ir::prelude::*;

use super::constraints::*;
use super::folds;
use crate::syntax::parse_operands;
use crate::{CooperativeMatrixType, DIALECT, SpirvType, types};

const INDICES: AttrDef = required("indices", I32_ARRAY_ATTR);

ops! { DIALECT;
    /// A composite of its members. A vector may also be made of shorter ones.
    COMPOSITE_CONSTRUCT "spirv.CompositeConstruct" = OpSpec::NEW
        .operands(&[many("constituents", SPIRV)])
        .results(&[one("result", COMPOSITE)])
        .with(Traits::PURE)
        .format("$constituents attr-dict `:` `(` (type($constituents)^)? `)` `->` type($result)")
        .verify(verify_construct);
    /// The part of a composite at these indices.
    COMPOSITE_EXTRACT "spirv.CompositeExtract" = OpSpec::NEW
        .operands(&[one("composite", COMPOSITE)])
        .results(&[one("component", SPIRV)])
        .attrs(&[INDICES])
        .with(Traits::PURE)
        .syntax(parse_extract, print_indexed)
        .verify(verify_extract)
        .fold(folds::composite_extract);
    /// A composite with the part at these indices replaced.
    COMPOSITE_INSERT "spirv.CompositeInsert" = OpSpec::NEW
        .operands(&[one("object", SPIRV), one("composite", COMPOSITE)])
        .results(&[one("result", COMPOSITE)])
        .attrs(&[INDICES])
        .with(Traits::PURE)
        .syntax(parse_insert, print_indexed)
        .verify(verify_insert);
    /// The element of a vector at a computed index.
    VECTOR_EXTRACT_DYNAMIC "spirv.VectorExtractDynamic" = OpSpec::NEW
        .operands(&[one("vector", VECTOR), one("index", INTEGER)])
        .results(&[one("result", SCALAR)])
        .types(&[derived("result", "vector", Type::element, "type of 'result' matches element type of 'vector'")])
        .with(Traits::PURE)
        .format("$vector `[` $index `]` attr-dict `:` type($vector) `,` type($index)");
    /// A vector with the element at a computed index replaced.
    VECTOR_INSERT_DYNAMIC "spirv.VectorInsertDynamic" = OpSpec::NEW
        .operands(&[one("vector", VECTOR), one("component", SCALAR), one("index", INTEGER)])
        .results(&[one("result", VECTOR)])
        .types(&[
            derived("component", "vector", Type::element, "type of 'component' matches element type of 'vector'"),
            same(&["vector", "result"]),
        ])
        .with(Traits::PURE)
        .format("$component `,` $vector `[` $index `]` attr-dict `:` type($vector) `,` type($index)");
    /// A vector of elements picked from two.
    VECTOR_SHUFFLE "spirv.VectorShuffle" = OpSpec::NEW
        .operands(&[one("vector1", VECTOR), one("vector2", VECTOR)])
        .results(&[one("result", VECTOR)])
        .attrs(&[required("components", I32_ARRAY_ATTR)])
        .types(&[holds(has_one_element_type, "all of {vector1, vector2, result} have same element type")])
        .with(Traits::PURE)
        .format("attr-dict $components $vector1 `,` $vector2 `:` type($vector1) `,` type($vector2) `->` type($result)")
        .verify(verify_shuffle);
}

/// The type of the part of `ty` at `indices`.
fn part_type(ty: Type, indices: Attr) -> Result<Type, String> {
    let indices = indices.as_array().ok_or("expected a 32-bit integer array attribute for 'indices'")?;
    if indices.is_empty() {
        return Err("expected at least one index for spirv.CompositeExtract".into());
    }
    indices.iter().try_fold(ty, |ty, index| {
        let index =
            index.as_i64().ok_or_else(|| format!("expected an 32-bit integer for index, but found '{index}'"))?;
        if !types::is_composite(ty) {
            return Err(format!("cannot extract from non-composite type '{ty}' with index {index}"));
        }
        let within = u32::try_from(index).ok().filter(|&index| ty.member_count().is_none_or(|count| index < count));
        within.and_then(|index| ty.member(index)).ok_or_else(|| format!("index {index} out of bounds for '{ty}'"))
    })
}

fn part_of(op: OpRef, composite: Type) -> Result<Type> {
    part_type(composite, op.attr("indices").unwrap_or_else(Attr::unit)).map_err(|complaint| op.bare_error(complaint))
}

fn parse_extract(p: &mut Parser, state: &mut OpState) -> Result {
    let (composite, at, indices) = (p.operand()?, p.pos(), p.attr()?);
    state.set_attr("indices", indices);
    p.attr_dict(state)?;
    let ty = p.colon_type()?;
    p.add_operand(state, composite, ty)?;
    state.results.push(part_type(ty, indices).map_err(|complaint| p.op_error(at, complaint))?);
    Ok(())
}

fn parse_insert(p: &mut Parser, state: &mut OpState) -> Result {
    let operands = parse_operands::<2>(p)?;
    state.set_attr("indices", p.attr()?);
    p.attr_dict(state)?;
    let object = p.colon_type()?;
    p.expect("into")?;
    let composite = p.ty()?;
    state.results.push(composite);
    p.add_operands(state, &operands, &[object, composite])
}

fn print_indexed(p: &mut Printer, op: OpRef) {
    p.put((" ", op.operands(), op.attr("indices")));
    p.attr_dict(op, &["indices"]);
    p.put((" : ", op.operand_type(0), op.operands().get(1).map(|&composite| (" into ", op.ty(composite)))));
}

fn verify_extract(op: OpRef) -> Result {
    let (wanted, found) = (part_of(op, op.operand_type(0))?, op.result_type());
    ensure!(wanted == found, op, "invalid result type: expected '{wanted}' but provided '{found}'");
    Ok(())
}

fn verify_insert(op: OpRef) -> Result {
    let (found, composite, ty) = (op.operand_type(0), op.operand_type(1), op.result_type());
    let wanted = part_of(op, composite)?;
    ensure!(wanted == found, op, "object operand type should be '{wanted}', but found '{found}'");
    ensure!(
        composite == ty,
        op,
        "result type should be the same as the composite type, but found '{composite}' vs '{ty}'"
    );
    Ok(())
}

fn verify_construct(op: OpRef) -> Result {
    let (ty, count) = (op.result_type(), op.operands().len());
    let parts = op.operands().iter().map(|&operand| op.ty(operand));
    let members = if ty.is::<CooperativeMatrixType>() { Some(1) } else { ty.member_count() };
    if members.is_none_or(|members| members as usize == count) {
        for (found, wanted) in parts.zip((0..).map_while(|index| ty.member(index))) {
            ensure!(
                found == wanted,
                op,
                "operand type mismatch: expected operand type '{wanted}', but provided '{found}'"
            );
        }
        return Ok(());
    }
    let members = members.unwrap_or_default();
    if ty.is::<CooperativeMatrixType>() {
        return Err(op.error(format_args!("has incorrect number of operands: expected 1, but provided {count}")));
    }
    ensure!(
        ty.is_vector(),
        op,
        "expected to return a vector or cooperative matrix when the number of constituents is less than what the result needs"
    );
    let (wanted, mut total) = (ty.element(), 0);
    for part in parts {
        ensure!(
            part.is_vector() || part.is_scalar(),
            op,
            "operand type mismatch: expected operand to have a scalar or vector type, but provided '{part}'"
        );
        let found = part.element();
        ensure!(
            found == wanted,
            op,
            "operand element type mismatch: expected to be '{wanted}', but provided '{found}'"
        );
        total += part.member_count().unwrap_or(1);
    }
    ensure!(total == members, op, "has incorrect number of operands: expected {members}, but provided {total}");
    Ok(())
}

fn verify_shuffle(op: OpRef) -> Result {
    let selectors = op.attr("components").and_then(Attr::as_array).unwrap_or_default();
    let (size, count) = (op.result_type().dims()[0], selectors.len());
    ensure!(
        size as usize == count,
        op,
        "result type element count ({size}) mismatch with the number of component selectors ({count})"
    );
    let total = op.operand_type(0).dims()[0] + op.operand_type(1).dims()[0];
    for selector in selectors.iter().filter_map(|selector| selector.as_i64()) {
        let shown = selector as u32;
        ensure!(
            (-1..total).contains(&selector),
            op,
            "component selector {shown} out of range: expected to be in [0, {total}) or 0xffffffff"
        );
    }
    Ok(())
}
