//! Matrices and cooperative matrices.

use spirl_ir::prelude::*;

use super::constraints::*;
use super::memory::ALIGNMENT;
use crate::*;

spirl_ir::attr_constraints! {
    MATRIX_TYPE_ATTR "type attribute of any SPIR-V cooperative matrix type" =
        |attr| attr.as_type().is_some_and(Type::is::<CooperativeMatrixType>);
}

static PURE: OpSpec = OpSpec::NEW.with(Traits::PURE);
static WITH_VECTOR: OpSpec = PURE.results(&[one("result", FLOAT_VECTOR)]).types(&[holds(
    |op| op.group("vector").iter().all(|&vector| op.ty(vector).element() == op.result_type().element()),
    "all of {vector, result} have same element type",
)]);
static TRANSFER: OpSpec = OpSpec::NEW.attrs(&[
    required("matrix_layout", CooperativeMatrixLayout::ATTR),
    optional_attr("memory_operand", MemoryAccess::ATTR),
    ALIGNMENT,
]);

ops! { DIALECT;
    /// The product of two matrices.
    MATRIX_TIMES_MATRIX "spirv.MatrixTimesMatrix" = PURE
        .operands(&[one("leftmatrix", MATRIX), one("rightmatrix", MATRIX)])
        .results(&[one("result", MATRIX)])
        .format(
            "$leftmatrix `,` $rightmatrix attr-dict `:` type($leftmatrix) `,` type($rightmatrix) `->` type($result)",
        )
        .verify(verify_product);
    /// A matrix scaled.
    MATRIX_TIMES_SCALAR "spirv.MatrixTimesScalar" = PURE
        .operands(&[one("matrix", ANY_FLOAT_MATRIX), one("scalar", FLOAT)])
        .results(&[one("result", ANY_FLOAT_MATRIX)])
        .types(&[same(&["matrix", "result"])])
        .format("$matrix `,` $scalar attr-dict `:` type($matrix) `,` type($scalar)")
        .verify(verify_scaling);
    /// A matrix times a column.
    MATRIX_TIMES_VECTOR "spirv.MatrixTimesVector" = WITH_VECTOR
        .operands(&[one("matrix", FLOAT_MATRIX), one("vector", FLOAT_VECTOR)])
        .format("$matrix `,` $vector attr-dict `:` type($matrix) `,` type($vector) `->` type($result)")
        .verify(verify_times_column);
    /// A row times a matrix.
    VECTOR_TIMES_MATRIX "spirv.VectorTimesMatrix" = WITH_VECTOR
        .operands(&[one("vector", FLOAT_VECTOR), one("matrix", FLOAT_MATRIX)])
        .format("$vector `,` $matrix attr-dict `:` type($vector) `,` type($matrix) `->` type($result)")
        .verify(verify_row_times);
    /// A matrix with its rows as columns.
    TRANSPOSE "spirv.Transpose" = PURE
        .operands(&[one("matrix", MATRIX)])
        .results(&[one("result", MATRIX)])
        .format("$matrix attr-dict `:` type($matrix) `->` type($result)")
        .verify(verify_transpose);
    /// How many elements of a cooperative matrix each invocation holds.
    KHR_COOPERATIVE_MATRIX_LENGTH "spirv.KHR.CooperativeMatrixLength" = PURE
        .attrs(&[required("cooperative_matrix_type", MATRIX_TYPE_ATTR)])
        .results(&[one("result", INT32)])
        .format("attr-dict `:` $cooperative_matrix_type");
    /// Reads a cooperative matrix.
    KHR_COOPERATIVE_MATRIX_LOAD "spirv.KHR.CooperativeMatrixLoad" = TRANSFER
        .operands(&[one("pointer", POINTER), one("stride", INTEGER)])
        .results(&[one("result", COOPERATIVE_MATRIX)])
        .format(
            "$pointer `,` $stride `,` $matrix_layout (`,` $memory_operand^)? (`,` $alignment^)? attr-dict `:` \
            type(operands) `->` type($result)",
        )
        .verify(|op| verify_transfer(op, MemoryAccess::MakePointerAvailable));
    /// Writes a cooperative matrix.
    KHR_COOPERATIVE_MATRIX_STORE "spirv.KHR.CooperativeMatrixStore" = TRANSFER
        .operands(&[one("pointer", POINTER), one("object", COOPERATIVE_MATRIX), one("stride", INTEGER)])
        .format(
            "$pointer `,` $object `,` $stride `,` $matrix_layout (`,` $memory_operand^)? (`,` $alignment^)? attr-dict `:` \
            type(operands)",
        )
        .verify(|op| verify_transfer(op, MemoryAccess::MakePointerVisible));
    /// `a * b + c` of cooperative matrices.
    KHR_COOPERATIVE_MATRIX_MUL_ADD "spirv.KHR.CooperativeMatrixMulAdd" = PURE
        .operands(&[one("a", COOPERATIVE_MATRIX), one("b", COOPERATIVE_MATRIX), one("c", COOPERATIVE_MATRIX)])
        .results(&[one("result", COOPERATIVE_MATRIX)])
        .attrs(&[optional_attr("matrix_operands", CooperativeMatrixOperands::ATTR)])
        .types(&[same(&["c", "result"])])
        .format("$a `,` $b `,` $c (`,` $matrix_operands^)? attr-dict `:` type($a) `,` type($b) `->` type($c)")
        .verify(verify_multiply_add);
}

/// The rows, the columns and the element type of a matrix, or of a vector as one column.
fn form(ty: Type) -> (u32, u32, Type) {
    match ty.downcast::<MatrixType>() {
        Some(matrix) => (matrix.rows(), matrix.columns, matrix.column.element()),
        None => (ty.member_count().unwrap_or_default(), 1, ty.element()),
    }
}

/// Fails with the message of the first condition that does not hold.
fn all_hold<const N: usize>(op: OpRef, conditions: [(bool, &str); N]) -> Result {
    conditions.iter().find(|condition| !condition.0).map_or(Ok(()), |condition| Err(op.bare_error(condition.1)))
}

fn verify_product(op: OpRef) -> Result {
    let [left, right, result] = [op.operand_type(0), op.operand_type(1), op.result_type()].map(form);
    all_hold(
        op,
        [
            (left.1 == right.0, "left matrix columns' count must be equal to the right matrix rows' count"),
            (right.1 == result.1, "right and result matrices must have equal columns' count"),
            (right.2 == result.2, "right and result matrices' component type must be the same"),
            (left.2 == result.2, "left and result matrices' component type must be the same"),
            (left.0 == result.0, "left and result matrices must have equal rows' count"),
        ],
    )
}

fn verify_scaling(op: OpRef) -> Result {
    let is_same = form(op.operand_type(0)).2 == op.operand_type(1);
    ensure!(is_same, op, "input matrix components' type and scaling value must have the same type");
    Ok(())
}

fn verify_transpose(op: OpRef) -> Result {
    let [input, output] = [op.operand_type(0), op.result_type()].map(form);
    all_hold(
        op,
        [
            (input.0 == output.1, "input matrix rows count must be equal to output matrix columns count"),
            (input.1 == output.0, "input matrix columns count must be equal to output matrix rows count"),
            (input.2 == output.2, "input and output matrices must have the same component type"),
        ],
    )
}

fn verify_times_column(op: OpRef) -> Result {
    let [matrix, vector, result] = [op.operand_type(0), op.operand_type(1), op.result_type()].map(form);
    ensure!(matrix.1 == vector.0, op, "matrix columns ({}) must match vector operand size ({})", matrix.1, vector.0);
    ensure!(result.0 == matrix.0, op, "result size ({}) must match the matrix rows ({})", result.0, matrix.0);
    ensure!(matrix.2 == result.2, op, "matrix and result element types must match");
    Ok(())
}

fn verify_row_times(op: OpRef) -> Result {
    let [vector, matrix, result] = [op.operand_type(0), op.operand_type(1), op.result_type()].map(form);
    ensure!(
        matrix.0 == vector.0,
        op,
        "number of components in vector must equal the number of components in each column in matrix"
    );
    ensure!(result.0 == matrix.1, op, "number of columns in matrix must equal the number of components in result");
    ensure!(
        matrix.2 == result.2,
        op,
        "matrix must be a matrix with the same component type as the component type in result"
    );
    Ok(())
}

fn verify_transfer(op: OpRef, refused: MemoryAccess) -> Result {
    let pointee = op.operand_type(0).pointee();
    ensure!(
        pointee.is_scalar() || pointee.is_vector(),
        op,
        "Pointer must point to a scalar or vector type but provided '{pointee}'"
    );
    let access = MemoryAccess::of(op.attr("memory_operand")).unwrap_or(MemoryAccess::None);
    ensure!(!access.has(refused), op, "not compatible with memory operand '{refused}'");
    match (access.has(MemoryAccess::Aligned), op.attr("alignment")) {
        (true, None) => Err(op.error("missing value for the 'Aligned' memory operand")),
        (false, Some(_)) => Err(op.error("found alignment attribute for non-'Aligned' memory operand")),
        _ => Ok(()),
    }
}

fn verify_multiply_add(op: OpRef) -> Result {
    let [Some(a), Some(b), Some(c)] = [0, 1, 2].map(|index| op.operand_type(index).downcast::<CooperativeMatrixType>())
    else {
        return Ok(());
    };
    for (index, matrix) in [a, b, c].into_iter().enumerate() {
        let wanted = CooperativeMatrixUse(index as u32);
        ensure!(matrix.usage == wanted, op, "operand #{index} must be of use '{wanted}'");
    }
    ensure!(a.scope == b.scope && a.scope == c.scope, op, "matrix scope mismatch");
    for (name, first, second) in
        [('M', a.shape[0], c.shape[0]), ('N', b.shape[1], c.shape[1]), ('K', a.shape[1], b.shape[0])]
    {
        ensure!(first == second, op, "matrix size mismatch on dimension '{name}'");
    }
    let are_integers = [a, b, c].iter().all(|matrix| matrix.element.is_integer());
    let message = "Matrix Operands require all matrix element types to be Integer Types";
    ensure!(are_integers || op.attr("matrix_operands").is_none(), op, "{message}");
    Ok(())
}
