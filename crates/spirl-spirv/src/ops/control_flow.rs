//! Branches, returns and calls.

use spirl_ir::prelude::*;

use super::constraints::*;
use crate::types::literal_type;
use crate::{DIALECT, FUNC, SpirvType, StorageClass};

spirl_ir::attr_constraints! {
    LITERALS_ATTR "integer elements attribute" =
        |attr| attr.as_dense().is_some_and(|it| it.ty().element().is_integer());
}

static END: OpSpec = OpSpec::NEW.with(Traits::TERMINATOR).types(&[IN_FUNCTION]).format("attr-dict");

ops! { DIALECT;
    /// Goes to a block.
    BRANCH "spirv.Branch" = END
        .operands(&[many("targetOperands", SPIRV)])
        .successors(&[SuccessorDef::one("target", "targetOperands")])
        .with(Traits::PURE)
        .format("$target (`(` $targetOperands^ `:` type($targetOperands) `)`)? attr-dict");
    /// Goes to one of two blocks.
    BRANCH_CONDITIONAL "spirv.BranchConditional" = END
        .operands(&[one("condition", BOOL), many("trueTargetOperands", SPIRV), many("falseTargetOperands", SPIRV)])
        .attrs(&[optional_attr("branch_weights", I32_ARRAY_ATTR)])
        .successors(&[
            SuccessorDef::one("trueTarget", "trueTargetOperands"),
            SuccessorDef::one("falseTarget", "falseTargetOperands"),
        ])
        .with(Traits::PURE)
        .syntax(parse_conditional, print_conditional)
        .verify(verify_conditional);
    /// Goes to the block whose literal equals an integer, or to the default.
    SWITCH "spirv.Switch" = END
        .operands(&[
            one("selector", SELECTOR),
            many("defaultOperands", ANY),
            nested("targetOperands", ANY, &"case_operand_segments"),
        ])
        .attrs(&[optional_attr("literals", LITERALS_ATTR), required("case_operand_segments", DENSE_I32_ARRAY_ATTR)])
        .successors(&[
            SuccessorDef::one("defaultTarget", "defaultOperands"),
            SuccessorDef::many("targets", "targetOperands"),
        ])
        .with(Traits::PURE)
        .syntax(parse_switch, print_switch)
        .verify(verify_switch);
    /// Returns from a function without a result.
    RETURN "spirv.Return" = END.with(Traits::PURE.and(Traits::RETURN_LIKE)).verify(verify_return);
    /// Returns a value from a function.
    RETURN_VALUE "spirv.ReturnValue" = END
        .operands(&[one("value", SPIRV)])
        .with(Traits::PURE.and(Traits::RETURN_LIKE))
        .format("$value attr-dict `:` type($value)")
        .verify(verify_return);
    /// Ends a block that never runs to its end.
    UNREACHABLE "spirv.Unreachable" = END.verify(verify_unreachable);
    /// Ends a fragment's invocation and discards its outputs.
    KILL "spirv.Kill" = END.types(&[]);
    /// Calls a function by name.
    FUNCTION_CALL "spirv.FunctionCall" = OpSpec::NEW
        .attrs(&[
            required("callee", FLAT_SYMBOL_ATTR),
            optional_attr("arg_attrs", DICT_ARRAY_ATTR),
            optional_attr("res_attrs", DICT_ARRAY_ATTR),
        ])
        .operands(&[many("arguments", SPIRV)])
        .results(&[optional("return_value", SPIRV)])
        .types(&[IN_FUNCTION])
        .with(Traits::CALL)
        .format("$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, results)")
        .verify_symbols(verify_callee);
    /// Promises that a condition holds.
    KHR_ASSUME_TRUE "spirv.KHR.AssumeTrue" =
        OpSpec::NEW.operands(&[one("condition", BOOL)]).format("$condition attr-dict");
    /// Emits the outputs as a vertex of the current primitive.
    EMIT_VERTEX "spirv.EmitVertex" = OpSpec::NEW.format("attr-dict");
    /// Ends the current primitive.
    END_PRIMITIVE "spirv.EndPrimitive" = OpSpec::NEW.format("attr-dict");
    /// Ends a task shader, launching a grid of mesh workgroups.
    EXT_EMIT_MESH_TASKS "spirv.EXT.EmitMeshTasks" = OpSpec::NEW
        .operands(&[
            one("group_count_x", WORD),
            one("group_count_y", WORD),
            one("group_count_z", WORD),
            optional("payload", POINTER),
        ])
        .with(Traits::TERMINATOR)
        .syntax(parse_typed_operands, print_typed_operands)
        .verify(verify_payload);
    /// Says how many vertices and primitives a mesh workgroup emits.
    EXT_SET_MESH_OUTPUTS "spirv.EXT.SetMeshOutputs" = OpSpec::NEW
        .operands(&[one("vertex_count", WORD), one("primitive_count", WORD)])
        .syntax(parse_typed_operands, print_typed_operands);
}

fn parse_typed_operands(p: &mut Parser, state: &mut OpState) -> Result {
    let operands = p.operands()?;
    p.attr_dict(state)?;
    p.expect(":")?;
    let types = p.types()?;
    p.add_operands(state, &operands, &types)
}

fn print_typed_operands(p: &mut Printer, op: OpRef) {
    p.put((" ", op.operands()));
    p.attr_dict(op, &[]);
    p.put((" : ", op.operand_types()));
}

/// Parses `^block(values : types)`, and returns how many values there are.
fn parse_target(p: &mut Parser, state: &mut OpState) -> Result<usize> {
    state.successors.push(p.successor()?);
    if !p.eat("(") {
        return Ok(0);
    }
    let values = p.operands()?;
    if !values.is_empty() {
        p.expect(":")?;
        let types = p.types()?;
        p.add_operands(state, &values, &types)?;
    }
    p.expect(")").map(|()| values.len())
}

fn print_target(p: &mut Printer, op: OpRef, index: usize) {
    p.successor(op, op.successors()[index], op.successor_operands(index));
}

fn parse_conditional(p: &mut Parser, state: &mut OpState) -> Result {
    let condition = p.operand()?;
    p.add_operand(state, condition, Type::I1)?;
    if p.eat("[") {
        let first = p.attr_of_type(Some(Type::I32))?;
        p.expect(",")?;
        state.set_attr("branch_weights", Attr::array([first, p.attr_of_type(Some(Type::I32))?]));
        p.expect("]")?;
    }
    let mut target = || p.expect(",").and_then(|()| parse_target(p, state));
    let sizes = [1, target()?, target()?];
    state.set_segments(sizes);
    p.attr_dict(state)
}

fn print_conditional(p: &mut Printer, op: OpRef) {
    let weights = op.attr("branch_weights").and_then(Attr::as_array);
    p.put((" ", op.operand(0), weights.map(|weights| (" [", List(weights.iter().map(|it| it.as_i64())), "]")), ", "));
    p.each(0..2, |p, index| print_target(p, op, index));
    p.attr_dict(op, &["branch_weights", "operandSegmentSizes"]);
}

fn verify_conditional(op: OpRef) -> Result {
    let Some(weights) = op.attr("branch_weights").and_then(Attr::as_array) else { return Ok(()) };
    ensure!(weights.len() == 2, op, "must have exactly two branch weights");
    ensure!(weights.iter().any(|weight| weight.as_i64() != Some(0)), op, "branch weights cannot both be zero");
    Ok(())
}

fn parse_switch(p: &mut Parser, state: &mut OpState) -> Result {
    let (selector, at, ty) = (p.operand()?, p.pos(), p.colon_type()?);
    p.add_operand(state, selector, ty)?;
    let ty = literal_type(ty);
    let (width, _) = ty.as_integer().ok_or_else(|| {
        p.op_error(at, format_args!("invalid kind of type specified: expected builtin.integer, but found '{ty}'"))
    })?;
    p.expect(",").and_then(|()| p.expect("["))?;
    if !p.eat("default") {
        return Err(p.op_error(p.pos(), "expected 'default'"));
    }
    p.expect(":")?;
    let (default_count, mut literals, mut counts) = (parse_target(p, state)?, Vec::new(), Vec::new());
    while p.eat(",") {
        let (at, is_wide) = (p.pos(), width > 64);
        let literal = match is_wide {
            true => p.attr_of_type(Some(ty))?.as_int().filter(|literal| literal.width() == width).cloned(),
            false => Some(Int::from_u128(width, p.integer::<i128>()? as u128)),
        };
        literals.push(Scalar::Int(literal.ok_or_else(|| p.op_error(at, "expected integer value"))?));
        p.expect(":")?;
        counts.push(parse_target(p, state)?);
    }
    p.expect("]")?;
    if !literals.is_empty() {
        state.set_attr("literals", Attr::dense(Type::vector(&[literals.len() as i64], ty), literals));
    }
    state.set_segments([1, default_count, counts.iter().sum()]);
    state.set_attr("case_operand_segments", Attr::dense_array(Type::I32, counts.iter().map(|&count| count as i64)));
    p.attr_dict(state)
}

/// The literal of each case of a `spirv.Switch`.
pub fn switch_literals(op: OpRef) -> impl Iterator<Item = Int> + use<> {
    op.attr("literals").and_then(Attr::as_dense).into_iter().flat_map(Dense::iter).map(|literal| literal.to_bits())
}

fn print_switch(p: &mut Printer, op: OpRef) {
    p.put((" ", op.operand(0), " : ", op.operand_type(0), ", ["));
    p.newline();
    p.put("  default: ");
    print_target(p, op, 0);
    let is_signed = literal_type(op.operand_type(0)).as_integer().is_some_and(|(_, sign)| sign == Signedness::Signed);
    for (index, literal) in switch_literals(op).enumerate() {
        p.put(",");
        p.newline();
        match literal.width() {
            ..=64 => p.put(("  ", literal.low_u64(), ": ")),
            _ => p.put(("  ", literal.to_big(is_signed).to_string(), ": ")),
        }
        print_target(p, op, index + 1);
    }
    if op.successors().len() > 1 {
        p.newline();
    }
    p.put("]");
    p.attr_dict(op, &["literals", "case_operand_segments", "operandSegmentSizes"]);
}

fn verify_switch(op: OpRef) -> Result {
    let (literals, targets) = (op.attr("literals").and_then(Attr::as_dense), op.successors().len() - 1);
    let (selector, count) = (literal_type(op.operand_type(0)), literals.map_or(0, Dense::len));
    let ty = literals.map_or(selector, |literals| literals.ty().element());
    ensure!(ty == selector, op, "'selector' type ('{selector}') must match literals type ('{ty}')");
    ensure!(count == targets, op, "number of literals ({count}) must match number of targets ({targets})");
    Ok(())
}

fn verify_return(op: OpRef) -> Result {
    let Some(signature) = op.outer.filter(|outer| outer.is(&FUNC)).and_then(|function| function.signature()) else {
        return Ok(());
    };
    match (op.operands().first().map(|&value| op.ty(value)), &*signature.results) {
        (None, results) => ensure!(results.is_empty(), op, "cannot be used in functions returning value"),
        (Some(found), &[wanted]) => {
            ensure!(
                found == wanted,
                op,
                " return value's type ('{found}') mismatch with function's result type ('{wanted}')"
            );
        }
        (_, results) => {
            return Err(
                op.error(format_args!("returns 1 value but enclosing function requires {} results", results.len()))
            );
        }
    }
    Ok(())
}

fn verify_unreachable(op: OpRef) -> Result {
    let is_first = op.block().is_some_and(|block| op.ir.previous_block(block.id).is_none());
    ensure!(!is_first, op, "cannot be used in reachable block");
    Ok(())
}

fn verify_callee(op: OpRef) -> Result {
    let Some(signature) = op.lookup_attr("callee").filter(|callee| callee.is(&FUNC)).and_then(OpRef::signature) else {
        let name = op.attr("callee").and_then(Attr::as_symbol).map_or("", Sym::as_str);
        return Err(op.error(format_args!("callee function '{name}' not found in nearest symbol table")));
    };
    let (wanted, found) = (signature.inputs.len(), op.operands().len());
    ensure!(
        wanted == found,
        op,
        "has incorrect number of operands for callee: expected {wanted}, but provided {found}"
    );
    for (index, (&wanted, found)) in signature.inputs.iter().zip(op.operand_types()).enumerate() {
        ensure!(
            wanted == found,
            op,
            "operand type mismatch: expected operand type '{wanted}', but provided '{found}' for operand number {index}"
        );
    }
    let (wanted, found) = (signature.results.len(), op.results().len());
    ensure!(
        wanted == found,
        op,
        "has incorrect number of results has for callee: expected {wanted}, but provided {found}"
    );
    for (&wanted, found) in signature.results.iter().zip(op.result_types()) {
        ensure!(wanted == found, op, "result type mismatch: expected '{wanted}', but provided '{found}'");
    }
    Ok(())
}

fn verify_payload(op: OpRef) -> Result {
    let storage = op.operands().get(3).and_then(|&payload| op.ty(payload).as_pointer()).map(|it| it.storage);
    let is_payload = storage.is_none_or(|storage| storage == StorageClass::TaskPayloadWorkgroupEXT);
    ensure!(is_payload, op, "payload must be a variable with a storage class of TaskPayloadWorkgroupEXT");
    Ok(())
}
