//! Matrices that the invocations of a subgroup hold and multiply together.

use spirl_ir::prelude::*;
use spirl_ir::{Child, DialectType};

use super::ops::NUMBER;
use super::{DIALECT, MmaElementwise};

/// `!gpu.mma_matrix<16x16xf16, "AOp">`.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct MmaMatrix {
    /// Its rows and columns.
    pub shape: [i64; 2],
    /// The element type.
    pub element: Type,
    /// Its role in `C += A * B`: `AOp`, `BOp` or `COp`.
    pub role: &'static str,
}

const ROLES: [&str; 3] = ["AOp", "BOp", "COp"];

impl DialectType for MmaMatrix {
    fn print(&self, p: &mut Printer) {
        p.put(("!gpu.mma_matrix<", self.shape[0], "x", self.shape[1], "x", self.element, ", \"", self.role, "\">"));
    }

    fn for_each_child(&self, visit: &mut dyn FnMut(Child)) {
        visit(Child::Type(self.element));
    }
}

impl MmaMatrix {
    pub(super) fn parse(p: &mut Parser) -> Result<Self> {
        let at = p.pos();
        let (shape, element, role) =
            p.enclosed("<>", |p| Ok((p.dimensions(false)?, p.ty()?, p.expect(",").and_then(|()| p.string())?)))?;
        let role = ROLES.into_iter().find(|known| *known == role.as_str());
        let role = role.ok_or_else(|| p.error(at, "operand expected to be one of AOp, BOp or COp"))?;
        let shape = shape.try_into().map_err(|_| p.error(at, "MMAMatrixType must have exactly two dimensions"))?;
        if !is_factor(element) && element != Type::I32 {
            return Err(p.error(at, "MMAMatrixType elements must be SI8, UI8, I32, F16, F32, or F64"));
        }
        Ok(Self { shape, element, role })
    }
}

fn is_float(ty: Type) -> bool {
    [Type::F16, Type::F32, Type::F64].contains(&ty)
}

fn is_factor(ty: Type) -> bool {
    is_float(ty) || ty.width() == Some(8) && ty.is_integer() && !ty.is_signless()
}

fn element_of(ty: Type) -> Type {
    ty.downcast::<MmaMatrix>().map_or(Type::NONE, |matrix| matrix.element)
}

fn is_matrix_buffer(ty: Type) -> bool {
    let element = ty.element();
    let scalar = if element.is_vector() && element.dims().len() == 1 { element.element() } else { element };
    (ANY_MEMREF.test)(ty) && (is_float(scalar) || scalar == Type::I8 || scalar == Type::I32)
}

type_constraints! {
    MATRIX "MMAMatrix type" = Type::is::<MmaMatrix>;
    FACTOR "gpu.mma_matrix of 8-bit signed integer or 8-bit unsigned integer or 16-bit float or 32-bit float or 64-bit float values" =
        |ty| is_factor(element_of(ty));
    ACCUMULATOR "gpu.mma_matrix of 32-bit signless integer or 16-bit float or 32-bit float or 64-bit float values" =
        |ty| is_float(element_of(ty)) || element_of(ty) == Type::I32;
    STORED "gpu.mma_matrix of 8-bit signed integer or 8-bit unsigned integer or 32-bit signless integer or 16-bit float or 32-bit float or 64-bit float values" =
        Type::is::<MmaMatrix>;
    FILLER "8-bit signed integer or 8-bit unsigned integer or 32-bit signless integer or 16-bit float or 32-bit float" =
        |ty| is_factor(ty) && ty != Type::F64 || ty == Type::I32;
    BUFFER "memref of 8-bit signless integer or 32-bit signless integer or 16-bit float or 32-bit float or 64-bit float or vector of 8-bit signless integer or 32-bit signless integer or 16-bit float or 32-bit float or 64-bit float values of ranks 1 values" =
        is_matrix_buffer;
}

const SAME_ELEMENT: &str = "value type matches element type of mma_matrix";

static TRANSFER: OpSpec =
    OpSpec::NEW.attrs(&[required("leadDimension", INDEX_ATTR), optional_attr("transpose", UNIT_ATTR)]);
static PRODUCER: OpSpec = OpSpec::NEW.results(&[one("res", MATRIX)]).with(Traits::PURE);

ops! { DIALECT;
    /// Loads a matrix whose rows lie `leadDimension` elements apart.
    MMA_LOAD "gpu.subgroup_mma_load_matrix" = TRANSFER
        .operands(&[one("srcMemref", BUFFER), many("indices", INDEX)])
        .results(&[one("res", MATRIX)])
        .with(Traits::READS)
        .format("$srcMemref `[` $indices `]` attr-dict `:` type($srcMemref) `->` type($res)")
        .verify(|op| verify_unit_stride(op, 0, "source"));
    /// Stores a matrix with its rows `leadDimension` elements apart.
    MMA_STORE "gpu.subgroup_mma_store_matrix" = TRANSFER
        .operands(&[one("src", STORED), one("dstMemref", BUFFER), many("indices", INDEX)])
        .with(Traits::WRITES)
        .format("$src `,` $dstMemref `[` $indices `]` attr-dict `:` type($src) `,` type($dstMemref)")
        .verify(verify_store);
    /// `A * B + C`.
    MMA_COMPUTE "gpu.subgroup_mma_compute" = PRODUCER
        .operands(&[one("opA", FACTOR), one("opB", FACTOR), one("opC", ACCUMULATOR)])
        .attrs(&[optional_attr("a_transpose", UNIT_ATTR), optional_attr("b_transpose", UNIT_ATTR)])
        .types(&[same(&["opC", "res"])])
        .format("$opA `,` $opB `,` $opC attr-dict `:` type($opA) `,` type($opB) `->` type($res)")
        .verify(verify_product);
    /// A matrix with one value in every element.
    MMA_CONSTANT "gpu.subgroup_mma_constant_matrix" = PRODUCER
        .operands(&[one("value", FILLER)])
        .types(&[derived("value", "res", element_of, SAME_ELEMENT)])
        .format("$value attr-dict `:` type($res)");
    /// One of the elements that this invocation holds.
    MMA_EXTRACT "gpu.subgroup_mma_extract_thread_local" = PRODUCER
        .operands(&[one("matrix", MATRIX), many("indices", INDEX)])
        .results(&[one("res", NUMBER)])
        .types(&[derived("res", "matrix", element_of, SAME_ELEMENT)])
        .format("$matrix `[` $indices `]` attr-dict `:` type($matrix) `->` type($res)");
    /// A matrix with one of the elements that this invocation holds replaced.
    MMA_INSERT "gpu.subgroup_mma_insert_thread_local" = PRODUCER
        .operands(&[one("value", NUMBER), one("matrix", MATRIX), many("indices", INDEX)])
        .types(&[derived("value", "matrix", element_of, SAME_ELEMENT)])
        .format("$value `,` $matrix `[` $indices `]` attr-dict `:` type($value) `,` type($matrix) `->` type($res)");
    /// Arithmetic on each element of matrices.
    MMA_ELEMENTWISE "gpu.subgroup_mma_elementwise" = PRODUCER
        .operands(&[many("args", MATRIX)])
        .attrs(&[required("opType", MmaElementwise::ATTR)])
        .format("$opType $args attr-dict `:` functional-type($args, $res)");
}

fn verify_unit_stride(op: OpRef, buffer: usize, what: &str) -> Result {
    let layout = op.operand_type(buffer).as_memref().and_then(|memref| memref.strided());
    if layout.is_some_and(|layout| layout.strides.last().is_none_or(|&stride| stride == 1)) {
        return Ok(());
    }
    Err(op.bare_error(format_args!("expected {what} memref most minor dim must have unit stride")))
}

fn verify_store(op: OpRef) -> Result {
    verify_unit_stride(op, 1, "destination")?;
    match op.operand_type(0).downcast::<MmaMatrix>() {
        Some(MmaMatrix { role: "COp", .. }) => Ok(()),
        _ => Err(op.bare_error("expected the operand matrix being stored to have 'COp' operand type")),
    }
}

fn verify_product(op: OpRef) -> Result {
    let [Some(a), Some(b), Some(c)] = [0, 1, 2].map(|index| op.operand_type(index).downcast::<MmaMatrix>()) else {
        return Ok(());
    };
    if [a.role, b.role, c.role] != ROLES {
        return Err(op.bare_error("operands must be in the order AOp, BOp, COp"));
    }
    if a.shape[1] != b.shape[0] || c.shape != [a.shape[0], b.shape[1]] {
        return Err(op.bare_error("operand shapes do not satisfy matmul constraints"));
    }
    Ok(())
}
