//! The `func` dialect: functions and calls.

use spirl_ir::function::verify_entry_block;
use spirl_ir::prelude::*;
use spirl_ir::symbol::Visibility;
use spirl_pass::Inlinable;

/// The `func` dialect.
pub static DIALECT: Dialect = Dialect::new("func", &[OPS]).constants(|b, value, ty| {
    (value.as_symbol().is_some() && ty.as_function().is_some())
        .then(|| b.op_with(&CONSTANT, &[], &[ty], &[("value", value)]))
});

type_constraints! {
    FUNCTION_TYPE "function type" = |ty| ty.as_function().is_some();
}

const ARG_ATTRS: AttrDef = optional_attr("arg_attrs", DICT_ARRAY_ATTR);
const RES_ATTRS: AttrDef = optional_attr("res_attrs", DICT_ARRAY_ATTR);

ops! { DIALECT;
    /// A named function, or the declaration of one.
    FUNC "func.func" = OpSpec::NEW
        .attrs(&[
            required("sym_name", SYMBOL_NAME_ATTR),
            required("function_type", FUNCTION_TYPE_ATTR),
            optional_attr("sym_visibility", STRING_ATTR),
            ARG_ATTRS,
            RES_ATTRS,
            optional_attr("no_inline", UNIT_ATTR),
        ])
        .regions(&[RegionDef::any("body")])
        .with(Traits::ISOLATED.and(Traits::SYMBOL).and(Traits::FUNCTION).and(Traits::ALLOCATION_SCOPE))
        .interfaces(&[&Inlinable { returns: &[&RETURN], branch: &crate::cf::BR, prepare: None }])
        .default_dialect("func")
        .syntax(|p, state| p.function(state), |p, op| p.function(op))
        .verify(verify_func);
    /// Returns from the function.
    RETURN "func.return" = OpSpec::NEW
        .operands(&[many("operands", ANY)])
        .with(Traits::PURE.and(Traits::TERMINATOR).and(Traits::RETURN_LIKE))
        .parents(&["func.func"])
        .format("attr-dict ($operands^ `:` type($operands))?")
        .verify(verify_return);
    /// Calls a function by name.
    CALL "func.call" = OpSpec::NEW
        .attrs(&[required("callee", FLAT_SYMBOL_ATTR), ARG_ATTRS, RES_ATTRS, optional_attr("no_inline", UNIT_ATTR)])
        .operands(&[many("operands", ANY)])
        .results(&[many("results", ANY)])
        .with(Traits::CALL)
        .format("$callee `(` $operands `)` attr-dict `:` functional-type($operands, results)")
        .verify_symbols(verify_callee);
    /// Calls a value of function type.
    CALL_INDIRECT "func.call_indirect" = OpSpec::NEW
        .attrs(&[ARG_ATTRS, RES_ATTRS])
        .operands(&[one("callee", FUNCTION_TYPE), many("callee_operands", ANY)])
        .results(&[many("results", ANY)])
        .syntax(parse_call_indirect, print_call_indirect)
        .verify(verify_call_indirect)
        .rewrites(&[call_directly]);
    /// A function as a value.
    CONSTANT "func.constant" = OpSpec::NEW
        .attrs(&[required("value", FLAT_SYMBOL_ATTR)])
        .results(&[one("result", ANY)])
        .with(Traits::PURE.and(Traits::CONSTANT))
        .format("attr-dict $value `:` type(results)")
        .names(|op, names| names.set(op.result(0), format_args!("f")))
        .verify_symbols(verify_constant);
}

fn verify_func(op: OpRef) -> Result {
    let is_public_declaration = op.region(0).is_empty() && op.visibility() == Visibility::Public;
    ensure!(!is_public_declaration, op, "symbol declaration cannot have public visibility");
    verify_entry_block(op)
}

fn verify_return(op: OpRef) -> Result {
    let Some((name, signature)) = op.parent().and_then(|function| function.symbol_name().zip(function.signature()))
    else {
        return Ok(());
    };
    let (found, wanted) = (op.operands().len(), signature.results.len());
    ensure!(found == wanted, op, "has {found} operands, but enclosing function (@{name}) returns {wanted}");
    for (index, (found, wanted)) in op.operand_types().iter().zip(&signature.results).enumerate() {
        if found != wanted {
            return Err(op.bare_error(format_args!(
                "type of return operand {index} ('{found}') doesn't match function result type ('{wanted}') in function @{name}"
            )));
        }
    }
    Ok(())
}

/// The type of the `func.func` that the attribute `name` refers to.
fn referenced_type(op: OpRef, name: &str) -> Option<Type> {
    op.lookup_attr(name).filter(|function| function.is(&FUNC))?.attr("function_type")?.as_type()
}

fn referenced_name(op: OpRef, name: &str) -> &'static str {
    op.attr(name).and_then(Attr::as_symbol).map_or("", Sym::as_str)
}

fn verify_callee(op: OpRef) -> Result {
    let Some(signature) = referenced_type(op, "callee").and_then(Type::as_function) else {
        return Err(op.error(format_args!("'{}' does not reference a valid function", referenced_name(op, "callee"))));
    };
    ensure!(signature.inputs.len() == op.operands().len(), op, "incorrect number of operands for callee");
    for (index, (wanted, found)) in signature.inputs.iter().zip(op.operand_types()).enumerate() {
        ensure!(
            *wanted == found,
            op,
            "operand type mismatch: expected operand type '{wanted}', but provided '{found}' for operand number {index}"
        );
    }
    let results = op.result_types();
    ensure!(signature.results.len() == results.len(), op, "incorrect number of results for callee");
    let Some(index) = signature.results.iter().zip(&results).position(|(wanted, found)| wanted != found) else {
        return Ok(());
    };
    Err(op
        .error(format_args!("result type mismatch at index {index}"))
        .note(op.loc(), format_args!("      op result types: {}", spirl_ir::print::Quoted(&results)))
        .note(op.loc(), format_args!("function result types: {}", spirl_ir::print::Quoted(&signature.results))))
}

fn verify_constant(op: OpRef) -> Result {
    let ty = referenced_type(op, "value");
    ensure!(ty.is_some(), op, "reference to undefined function '{}'", referenced_name(op, "value"));
    ensure!(ty == Some(op.result_type()), op, "reference to function with mismatched type");
    Ok(())
}

fn parse_call_indirect(p: &mut Parser, state: &mut OpState) -> Result {
    let (callee, arguments) = (p.operand()?, p.operands_in("()")?);
    p.attr_dict(state)?;
    p.expect(":")?;
    let signature = p.function_type()?;
    state.results.extend_from_slice(&signature.results);
    p.add_operand(state, callee, Type::function(&signature.inputs, &signature.results))?;
    p.add_operands(state, &arguments, &signature.inputs)
}

fn print_call_indirect(p: &mut Printer, op: OpRef) {
    p.put((" ", op.operand(0), "(", &op.operands()[1..], ")"));
    p.attr_dict(op, &[]);
    p.put((" : ", op.operand_type(0)));
}

fn verify_call_indirect(op: OpRef) -> Result {
    let Some(signature) = op.operand_type(0).as_function() else { return Ok(()) };
    ensure!(
        *signature.inputs == op.operand_types()[1..],
        op,
        "failed to verify that callee input types match argument types"
    );
    ensure!(
        *signature.results == *op.result_types(),
        op,
        "failed to verify that callee result types match result types"
    );
    Ok(())
}

fn call_directly(b: &mut Builder, op: Op) -> Option<()> {
    let callee = b.constant(b.operand(op, 0)).filter(|callee| callee.as_symbol().is_some())?;
    b.replace_with(op, &CALL, &Few::from(&b.operands(op)[1..]), &[("callee", callee)])
}
