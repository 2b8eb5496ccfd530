//! The members of arrays and structs, and the elements of vectors.

use spirl_ir::prelude::*;

use super::*;

type_constraints! {
    VECTOR "LLVM dialect-compatible vector type" = |ty| ty.is_vector() && is_value_type(ty);
}

const POSITION: AttrDef = required("position", DENSE_I64_ARRAY_ATTR);
const SAME_ELEMENT: &str = "the scalar has the vector's element type";

static PURE: OpSpec = OpSpec::NEW.results(&[one("res", VALUE)]).with(Traits::PURE);
static MEMBER: OpSpec = PURE.attrs(&[POSITION]).directives(&[&MEMBER_TYPE]).verify(verify_member);

ops! { DIALECT;
    /// A member of an array or a struct.
    EXTRACT_VALUE "llvm.extractvalue" = MEMBER
        .operands(&[one("container", VALUE)])
        .format("$container `` $position attr-dict `:` type($container) custom<Member>(type($res), ref(type($container)))");
    /// An array or a struct with one member replaced.
    INSERT_VALUE "llvm.insertvalue" = MEMBER
        .operands(&[one("container", VALUE), one("value", VALUE)])
        .types(&[same(&["container", "res"])])
        .format("$value `,` $container `` $position attr-dict `:` type($container) custom<Member>(type($value), ref(type($container)))");
    /// An element of a vector.
    EXTRACT_ELEMENT "llvm.extractelement" = PURE
        .operands(&[one("vector", VECTOR), one("position", ANY_SIGNLESS)])
        .types(&[derived("res", "vector", Type::element, SAME_ELEMENT)])
        .format("$vector `[` $position `:` type($position) `]` attr-dict `:` type($vector)");
    /// A vector with one element replaced.
    INSERT_ELEMENT "llvm.insertelement" = PURE
        .operands(&[one("vector", VECTOR), one("value", VALUE), one("position", ANY_SIGNLESS)])
        .types(&[derived("value", "vector", Type::element, SAME_ELEMENT), same(&["res", "vector"])])
        .format("$value `,` $vector `[` $position `:` type($position) `]` attr-dict `:` type($vector)");
    /// Elements of two vectors, picked by their places in the two together; -1 gives poison.
    SHUFFLE_VECTOR "llvm.shufflevector" = PURE
        .operands(&[one("v1", VECTOR), one("v2", VECTOR)])
        .attrs(&[required("mask", DENSE_I32_ARRAY_ATTR)])
        .types(&[same(&["v1", "v2"])])
        .format("$v1 `,` $v2 $mask attr-dict `:` type($v1) ` `")
        .infer(shuffled_type).verify(verify_shuffle);
}

/// Prints nothing, and gives the first field the type of the member that `position` names in the second.
static MEMBER_TYPE: Directive = Directive {
    name: "Member",
    parse: |p, state, fields| {
        let position = state.attr("position").and_then(Attr::as_dense_array).unwrap_or_default();
        let ty = state.types(fields[1]).first().and_then(|&container| member_type(container, position));
        state.set_types(fields[0], &[ty.ok_or_else(|| p.op_error(state.pos, "position out of bounds"))?]);
        Ok(())
    },
    print: |_, _, _| {},
};

fn verify_member(op: OpRef) -> Result {
    let (container, position) = (op.operand_type(0), op.array_attr("position"));
    let member = op.operands().get(1).map_or(op.result_type(), |&value| op.ty(value));
    let is_member = !position.is_empty() && member_type(container, position) == Some(member);
    ensure!(is_member, op, "'{container}' has no '{member}' at [{}]", List(position));
    Ok(())
}

fn verify_shuffle(op: OpRef) -> Result {
    let wanted = shuffled_type(&op.operand_types(), &|name| op.attr(name)).map_err(|problem| op.error(problem))?;
    ensure!(wanted == op.result_types(), op, "result must have an element for each place in the mask");
    Ok(())
}

fn shuffled_type(operands: &[Type], attr: &dyn Fn(&str) -> Option<Attr>) -> Result<Few<Type>, String> {
    let mask = attr("mask").and_then(Attr::as_dense_array).unwrap_or_default();
    let (Some(source), Some(count)) = (operands.first(), operands.first().and_then(|ty| ty.element_count())) else {
        return Err("expected a vector type".into());
    };
    if mask.is_empty() || mask.iter().any(|place| !(-1..count.saturating_mul(2)).contains(place)) {
        return Err("expected a mask of places in the two vectors".into());
    }
    Ok([Type::vector(&[mask.len() as i64], source.element())].into())
}
