//! Arm's graphs of tensor operations.

use spirl_ir::function::verify_entry_block;
use spirl_ir::prelude::*;

use super::constraints::*;
use super::structure::*;
use crate::{DIALECT, SpirvType, TensorArmType};

spirl_ir::attr_constraints! {
    GRAPH_TYPE_ATTR "type attribute of graph type" = |attr| attr.as_type().and_then(Type::as_function).is_some();
}

spirl_ir::type_constraints! {
    INTERFACE_TYPE "any SPIR-V tensorArm type" = is_interface;
}

/// Whether a graph can take or give a value of this type: a tensor, or an array of them.
fn is_interface(ty: Type) -> bool {
    ty.as_array().map_or(ty, |array| array.element).is::<TensorArmType>()
}

const IN_GRAPH: TypeRule =
    holds(|op| op.outer.is_some_and(|outer| outer.is(&ARM_GRAPH)), "op must appear in a spirv.ARM.Graph op's block");

ops! { DIALECT;
    /// A function from tensors to tensors.
    ARM_GRAPH "spirv.ARM.Graph" = CALLABLE
        .attrs(&[
            NAME,
            required("function_type", GRAPH_TYPE_ATTR),
            ARG_ATTRS,
            RES_ATTRS,
            optional_attr("entry_point", BOOL_ATTR),
        ])
        .verify(verify_graph);
    /// A tensor that the host provides under an id.
    ARM_GRAPH_CONSTANT "spirv.ARM.GraphConstant" = OpSpec::NEW
        .attrs(&[required("graph_constant_id", I32_ATTR)])
        .results(&[one("output", TENSOR)])
        .types(&[IN_GRAPH])
        .with(Traits::PURE)
        .format("attr-dict `:` type($output)");
    /// Offers a graph to the host, with the variables of its inputs and outputs.
    ARM_GRAPH_ENTRY_POINT "spirv.ARM.GraphEntryPoint" =
        IN_A_MODULE.attrs(&[FUNCTION, INTERFACE, ENTRY_NAME]).syntax(parse_entry_point, print_entry_point);
    /// Gives the results of a graph.
    ARM_GRAPH_OUTPUTS "spirv.ARM.GraphOutputs" = OpSpec::NEW
        .operands(&[many("value", INTERFACE_TYPE)])
        .types(&[IN_GRAPH])
        .with(Traits::PURE.and(Traits::TERMINATOR))
        .format("$value attr-dict `:` type($value)")
        .verify(verify_outputs);
}

fn verify_graph(op: OpRef) -> Result {
    let Some(signature) = op.signature() else { return Ok(()) };
    ensure!(!signature.results.is_empty(), op, "there should be at least one result");
    for (what, types) in [("argument", &signature.inputs), ("result", &signature.results)] {
        for (index, ty) in types.iter().enumerate() {
            ensure!(is_interface(*ty), op, "type of {what} #{index} must be a TensorArmType, but got '{ty}'");
        }
    }
    verify_entry_block(op)
}

fn verify_outputs(op: OpRef) -> Result {
    let Some(signature) = op.outer.and_then(|graph| graph.signature()) else { return Ok(()) };
    let (found, wanted) = (op.operands().len(), signature.results.len());
    ensure!(
        found == wanted,
        op,
        "is returning {found} value(s) but enclosing spirv.ARM.Graph requires {wanted} result(s)"
    );
    for (index, (found, &wanted)) in op.operand_types().into_iter().zip(&signature.results).enumerate() {
        ensure!(
            found == wanted,
            op,
            "type of return operand {index} ('{found}') doesn't match graph result type ('{wanted}')"
        );
    }
    Ok(())
}
