//! The `gpu.subgroup_mma_*` ops, as cooperative matrices of a subgroup.

use spirl_dialects::gpu::{self, MmaElementwise, MmaMatrix};
use spirl_ir::prelude::*;
use spirl_pass::convert::{Converted, Refusal, refuse};
use spirl_spirv::types::CooperativeMatrixType;
use spirl_spirv::{self as spirv, Capability, MemoryAccess, Scope, TargetEnv};
use spirl_spirv::{CooperativeMatrixLayout, CooperativeMatrixOperands, CooperativeMatrixUse};

use crate::expr::{constant, emit};
use crate::lowering::Setting;
use crate::memref::{Place, is_shared};
use crate::types::lacks;
use crate::{Cv, Row};

/// The patterns for matrices.
pub static MATRIX_PATTERNS: &[Row] = &[
    (&gpu::MMA_LOAD, load),
    (&gpu::MMA_STORE, store),
    (&gpu::MMA_COMPUTE, multiply_add),
    (&gpu::MMA_CONSTANT, |cv, op| cv.rename(op, &spirv::COMPOSITE_CONSTRUCT).map(drop)),
    (&gpu::MMA_EXTRACT, |cv, op| own_element(cv, op, &spirv::COMPOSITE_EXTRACT, 1)),
    (&gpu::MMA_INSERT, |cv, op| own_element(cv, op, &spirv::COMPOSITE_INSERT, 2)),
    (&gpu::MMA_ELEMENTWISE, elementwise),
];

/// Whether the module with the body `ir` gets the Vulkan memory model, which a shader needs for matrices.
pub fn needs_vulkan_memory(ir: &Body, target: &TargetEnv) -> bool {
    let has_matrices = |function: &Body| {
        function.walk().flat_map(|op| function.results(op)).any(|value| function.ty(value).is::<MmaMatrix>())
    };
    [Capability::Shader, Capability::CooperativeMatrixKHR, Capability::VulkanMemoryModel]
        .into_iter()
        .all(|capability| target.has(capability))
        && ir.isolated_ops().into_iter().filter_map(|function| ir.inner(function)).any(has_matrices)
}

impl Setting {
    /// The type that a value of the type `matrix` gets.
    pub fn matrix_type(&self, matrix: &MmaMatrix) -> Converted<Type> {
        if !self.target.has(Capability::CooperativeMatrixKHR) {
            return lacks("a gpu.mma_matrix", Capability::CooperativeMatrixKHR);
        }
        if self.options.is_complete && self.is_shader && !self.options.vulkan_memory {
            return lacks("a gpu.mma_matrix", Capability::VulkanMemoryModel);
        }
        if !self.has_scalar(matrix.element) {
            return refuse(format_args!(
                "a cooperative matrix cannot emulate {}, which the target lacks",
                matrix.element
            ));
        }
        let usage = match matrix.role {
            "AOp" => CooperativeMatrixUse::MatrixA,
            "BOp" => CooperativeMatrixUse::MatrixB,
            _ => CooperativeMatrixUse::MatrixAcc,
        };
        Ok(Type::dialect(CooperativeMatrixType {
            shape: matrix.shape,
            element: matrix.element,
            scope: Scope::Subgroup,
            usage,
        }))
    }
}

/// The pointer and the stride for `op`, whose memref is its operand `first`. Both count units of the buffer.
fn placement(cv: &mut Cv, op: OpRef, first: usize) -> Converted<[Value; 2]> {
    let (place, elements) = (Place::of(cv, op, first)?, op.int_attr("leadDimension").unwrap_or_default());
    if !is_shared(place.buffer.class) {
        return refuse("a cooperative matrix needs memory that invocations share");
    }
    let Ok(elements) = i32::try_from(elements) else { return refuse("the leading dimension does not fit in 32 bits") };
    let (pointer, stride) = match place.buffer.packed_bits {
        None => (place.unit(cv, place.index), elements),
        Some(bits) => {
            let row_bits = i64::from(elements) * i64::from(bits * place.buffer.lanes);
            if row_bits % 32 != 0 {
                return refuse("the rows of a matrix in a buffer of words must be whole words apart");
            }
            let word =
                emit(cv, |e| place.word((e.of(place.index) * i64::from(place.buffer.lanes)).folded(), bits).value);
            (word, (row_bits / 32) as i32)
        }
    };
    Ok([pointer, constant(cv, Attr::i32(stride))])
}

fn transfer_attrs(cv: &Cv, op: OpRef) -> Few<(&'static str, Attr)> {
    let layout =
        op.attr("transpose").map_or(CooperativeMatrixLayout::RowMajor, |_| CooperativeMatrixLayout::ColumnMajor);
    let access = cv.state.options.vulkan_memory.then(|| ("memory_operand", MemoryAccess::NonPrivatePointer.attr()));
    std::iter::once(("matrix_layout", layout.attr())).chain(access).collect()
}

fn load(cv: &mut Cv, op: OpRef) -> Converted {
    let (ty, operands) = (cv.result_type(op)?, placement(cv, op, 0)?);
    let attrs = transfer_attrs(cv, op);
    let matrix = cv.value_with(&spirv::KHR_COOPERATIVE_MATRIX_LOAD, &operands, ty, &attrs);
    cv.replace(op, &[matrix])
}

fn store(cv: &mut Cv, op: OpRef) -> Converted {
    let (matrix, [pointer, stride]) = (cv.operand(op, 0)?, placement(cv, op, 1)?);
    let attrs = transfer_attrs(cv, op);
    cv.op_with(&spirv::KHR_COOPERATIVE_MATRIX_STORE, &[pointer, matrix, stride], &[], &attrs);
    Ok(())
}

/// The instruction reads integers as unsigned, whatever their type, unless its operands say otherwise.
fn multiply_add(cv: &mut Cv, op: OpRef) -> Converted {
    use CooperativeMatrixOperands as Flags;
    let is_signed = |index| {
        let element = op.operand_type(index).downcast::<MmaMatrix>().and_then(|matrix| matrix.element.as_integer());
        matches!(element, Some((_, Signedness::Signed)))
    };
    let signed = [Flags::ASigned, Flags::BSigned].into_iter().enumerate().filter(|&(index, _)| is_signed(index));
    let flags = signed.fold(0, |flags, (_, own)| flags | own.0 | Flags::CSigned.0 | Flags::ResultSigned.0);
    let new = cv.rename(op, &spirv::KHR_COOPERATIVE_MATRIX_MUL_ADD)?;
    cv.set_attr(new, "matrix_operands", (flags != 0).then(|| Flags(flags).attr()));
    Ok(())
}

/// Extracts or inserts an element of this invocation, whose index follows the `leading` operands of `op`.
fn own_element(cv: &mut Cv, op: OpRef, def: &'static OpDef, leading: usize) -> Converted {
    let (operands, indices) = op.operands().split_at(leading);
    let index = if let &[only] = indices { op.ir.constant_i64(only) } else { None };
    let Some(index @ 0..) = index.and_then(|index| i32::try_from(index).ok()) else {
        return refuse("an element of a cooperative matrix needs one constant index");
    };
    let (operands, ty) = (cv.get_all(op, operands)?, cv.result_type(op)?);
    let result = cv.value_with(def, &operands, ty, &[("indices", Attr::array([Attr::i32(index)]))]);
    cv.replace(op, &[result])
}

fn elementwise(cv: &mut Cv, op: OpRef) -> Converted {
    use MmaElementwise::*;
    let kind = op.attr("opType").and_then(MmaElementwise::of).ok_or(Refusal(None))?;
    let (def, arity) = match kind {
        AddF => (&spirv::F_ADD, 2),
        SubF => (&spirv::F_SUB, 2),
        MulF => (&spirv::F_MUL, 2),
        DivF => (&spirv::F_DIV, 2),
        AddI => (&spirv::I_ADD, 2),
        SubI => (&spirv::I_SUB, 2),
        MulI => (&spirv::I_MUL, 2),
        DivS => (&spirv::S_DIV, 2),
        DivU => (&spirv::U_DIV, 2),
        NegateF => (&spirv::F_NEGATE, 1),
        NegateS => (&spirv::S_NEGATE, 1),
        ExtF => (&spirv::F_CONVERT, 1),
        MaxF | MinF => return refuse(format_args!("SPIR-V has no {} of cooperative matrices", kind.name())),
    };
    let (operands, ty) = (cv.operands(op)?, cv.result_type(op)?);
    if operands.len() != arity || operands.iter().any(|&operand| (cv.ty(operand) == ty) == (kind == ExtF)) {
        return refuse(format_args!("these are not the operands of {}", kind.name()));
    }
    let scalar =
        |side: usize| Some((side, cv.b.operand(cv.defined_by(operands[side], &spirv::COMPOSITE_CONSTRUCT)?, 0)));
    let result = match (kind == MulF).then(|| scalar(0).or_else(|| scalar(1))).flatten() {
        Some((side, scalar)) => cv.value(&spirv::MATRIX_TIMES_SCALAR, &[operands[1 - side], scalar], ty),
        None => cv.value(def, &operands, ty),
    };
    cv.replace(op, &[result])
}
