//! Arithmetic on integers and floats, and dot products.

use spirl_ir::prelude::*;

use super::constraints::*;
use super::{folds, meaning, rewrites};
use crate::syntax::parse_operands;
use crate::{DIALECT, PackedVectorFormat, SpirvType};

macro_rules! binary {
    ($values:expr) => {
        OpSpec::NEW
            .operands(&[one("operand1", $values), one("operand2", $values)])
            .results(&[one("result", $values)])
            .types(&[same(&["operand1", "operand2", "result"])])
            .with(Traits::PURE)
            .format("$operand1 `,` $operand2 attr-dict `:` type($result)")
    };
}

macro_rules! unary {
    ($values:expr) => {
        OpSpec::NEW
            .operands(&[one("operand", $values)])
            .results(&[one("result", $values)])
            .types(&[same(&["operand", "result"])])
            .with(Traits::PURE)
            .format("$operand attr-dict `:` type($result)")
    };
}

static ON_FLOATS: OpSpec = binary!(SHARED_FLOATS).with(Traits::UNFOLDED);
static FLOAT_REMAINDER: OpSpec = binary!(FLOATS).with(Traits::UNFOLDED);
static ON_INTEGERS: OpSpec = binary!(SHARED_INTEGERS);
static REMAINDER: OpSpec = binary!(INTEGERS).fold(folds::remainder);

static EXTENDED: OpSpec = OpSpec::NEW
    .operands(&[one("operand1", INTEGERS), one("operand2", INTEGERS)])
    .results(&[one("result", STRUCT)])
    .with(Traits::PURE)
    .syntax(parse_extended, print_extended)
    .verify(verify_extended);

const FORMAT: AttrDef = optional_attr("format", PackedVectorFormat::ATTR);

static INTEGER_DOT: OpSpec = OpSpec::NEW
    .operands(&[one("vector1", INTEGERS), one("vector2", INTEGERS)])
    .results(&[one("result", INTEGER)])
    .attrs(&[FORMAT])
    .types(&[same(&["vector1", "vector2"])])
    .with(Traits::PURE)
    .format("$vector1 `,` $vector2 (`,` $format^)? attr-dict `:` type($vector1) `->` type($result)")
    .verify(verify_integer_dot);

static ACCUMULATED_DOT: OpSpec = INTEGER_DOT
    .operands(&[one("vector1", INTEGERS), one("vector2", INTEGERS), one("accumulator", INTEGER)])
    .types(&[same(&["vector1", "vector2"]), same(&["accumulator", "result"])])
    .format("$vector1 `,` $vector2 `,` $accumulator (`,` $format^)? attr-dict `:` type($vector1) `->` type($result)");

ops! { DIALECT;
    /// The sum of floats.
    F_ADD "spirv.FAdd" = ON_FLOATS.with(Traits::COMMUTATIVE).evaluate(|e| e.floats(Float::add));
    /// The difference of floats.
    F_SUB "spirv.FSub" = ON_FLOATS.evaluate(|e| e.floats(Float::sub));
    /// The product of floats.
    F_MUL "spirv.FMul" = ON_FLOATS.with(Traits::COMMUTATIVE).evaluate(|e| e.floats(Float::mul));
    /// The quotient of floats.
    F_DIV "spirv.FDiv" = ON_FLOATS.evaluate(|e| e.floats(Float::div));
    /// The remainder of floats, with the dividend's sign.
    F_REM "spirv.FRem" = FLOAT_REMAINDER.evaluate(|e| meaning::real(e, |[a, b]| a % b));
    /// The remainder of floats, with the divisor's sign.
    F_MOD "spirv.FMod" = FLOAT_REMAINDER.evaluate(|e| meaning::real(e, meaning::float_modulo));
    /// The negation of a float.
    F_NEGATE "spirv.FNegate" =
        unary!(SHARED_FLOATS).with(Traits::UNFOLDED).evaluate(|e| Some(e.float(0)?.neg().into()));
    /// The wrapped sum.
    I_ADD "spirv.IAdd" =
        ON_INTEGERS.with(Traits::COMMUTATIVE).fold(folds::zero_is_neutral).evaluate(|e| e.ints(Int::add));
    /// The wrapped difference.
    I_SUB "spirv.ISub" = ON_INTEGERS.fold(folds::cancels_itself).evaluate(|e| e.ints(Int::sub));
    /// The wrapped product.
    I_MUL "spirv.IMul" = ON_INTEGERS.with(Traits::COMMUTATIVE).fold(folds::product).evaluate(|e| e.ints(Int::mul));
    /// The signed quotient, rounded towards zero.
    S_DIV "spirv.SDiv" = ON_INTEGERS.fold(folds::one_is_neutral).evaluate(|e| e.try_ints(|a, b| a.div(b, true)));
    /// The unsigned quotient.
    U_DIV "spirv.UDiv" = ON_INTEGERS.fold(folds::one_is_neutral).evaluate(|e| e.try_ints(|a, b| a.div(b, false)));
    /// The signed remainder, with the dividend's sign.
    S_REM "spirv.SRem" = REMAINDER.evaluate(|e| e.try_ints(|a, b| a.div(b, true).and(a.rem(b, true))));
    /// The signed remainder, with the divisor's sign.
    S_MOD "spirv.SMod" = REMAINDER.evaluate(|e| e.try_ints(|a, b| Some(a.sub(&a.floor_div(b)?.mul(b)))));
    /// The unsigned remainder.
    U_MOD "spirv.UMod" =
        REMAINDER.rewrites(&[rewrites::nested_modulo]).evaluate(|e| e.try_ints(|a, b| a.rem(b, false)));
    /// The wrapped negation.
    S_NEGATE "spirv.SNegate" =
        unary!(SHARED_INTEGERS).with(Traits::INVOLUTION).evaluate(|e| Some(e.int(0)?.neg().into()));
    /// The wrapped sum and its carry.
    I_ADD_CARRY "spirv.IAddCarry" = EXTENDED.with(Traits::COMMUTATIVE).rewrites(&[rewrites::extended]);
    /// The wrapped difference and its borrow.
    I_SUB_BORROW "spirv.ISubBorrow" = EXTENDED;
    /// The low and high halves of the signed product.
    S_MUL_EXTENDED "spirv.SMulExtended" = EXTENDED.with(Traits::COMMUTATIVE).rewrites(&[rewrites::extended]);
    /// The low and high halves of the unsigned product.
    U_MUL_EXTENDED "spirv.UMulExtended" = EXTENDED.with(Traits::COMMUTATIVE).rewrites(&[rewrites::extended]);
    /// The dot product of float vectors.
    DOT "spirv.Dot" = OpSpec::NEW
        .operands(&[one("vector1", ANY_FLOAT_VECTOR), one("vector2", ANY_FLOAT_VECTOR)])
        .results(&[one("result", FLOAT_OR_BF16)])
        .types(&[
            same(&["vector1", "vector2"]),
            holds(has_one_element_type, "all of {vector1, result} have same element type"),
        ])
        .with(Traits::PURE)
        .format("$vector1 `,` $vector2 attr-dict `:` type($vector1) `->` type($result)");
    /// A float vector scaled.
    VECTOR_TIMES_SCALAR "spirv.VectorTimesScalar" = OpSpec::NEW
        .operands(&[one("vector", SHORT_FLOAT_VECTOR), one("scalar", FLOAT)])
        .results(&[one("result", SHORT_FLOAT_VECTOR)])
        .with(Traits::PURE)
        .format("$vector `,` $scalar attr-dict `:` `(` type(operands) `)` `->` type($result)")
        .verify(verify_vector_times_scalar);
    /// The dot product of signed integers.
    S_DOT "spirv.SDot" = INTEGER_DOT.with(Traits::COMMUTATIVE);
    /// The dot product of unsigned integers.
    U_DOT "spirv.UDot" = INTEGER_DOT.with(Traits::COMMUTATIVE);
    /// The dot product of signed integers with unsigned ones.
    SU_DOT "spirv.SUDot" = INTEGER_DOT;
    /// A signed dot product added to an accumulator, with saturation.
    S_DOT_ACC_SAT "spirv.SDotAccSat" = ACCUMULATED_DOT;
    /// An unsigned dot product added to an accumulator, with saturation.
    U_DOT_ACC_SAT "spirv.UDotAccSat" = ACCUMULATED_DOT;
    /// A mixed dot product added to an accumulator, with saturation.
    SU_DOT_ACC_SAT "spirv.SUDotAccSat" = ACCUMULATED_DOT;
}

fn parse_extended(p: &mut Parser, state: &mut OpState) -> Result {
    p.attr_dict(state)?;
    let operands = parse_operands::<2>(p)?;
    p.expect(":")?;
    let (at, ty) = (p.pos(), p.ty()?);
    let pair = ty.as_struct().map(|it| it.member_types()).filter(|members| members.len() == 2);
    let pair = pair.ok_or_else(|| p.op_error(at, "expected spirv.struct type with two members"))?;
    state.results.push(ty);
    p.add_operands(state, &operands, pair)
}

fn print_extended(p: &mut Printer, op: OpRef) {
    p.attr_dict(op, &[]);
    p.put((" ", op.operands(), " : ", op.result_type()));
}

fn verify_extended(op: OpRef) -> Result {
    let (ty, first) = (op.result_type(), op.operand_type(0));
    ensure!(ty.member_count() == Some(2), op, "expected result struct type containing two members");
    let are_same = [ty.member(0), ty.member(1), Some(op.operand_type(1))] == [Some(first); 3];
    ensure!(are_same, op, "expected all operand types and struct member types are the same");
    Ok(())
}

fn verify_vector_times_scalar(op: OpRef) -> Result {
    ensure!(op.operand_type(0) == op.result_type(), op, "vector operand and result type mismatch");
    ensure!(op.operand_type(1) == op.result_type().element(), op, "scalar operand and result element type match");
    Ok(())
}

fn verify_integer_dot(op: OpRef) -> Result {
    let (factor, format) = (op.operand_type(0), PackedVectorFormat::of(op.attr("format")));
    match format {
        None => ensure!(factor.is_vector(), op, "requires Packed Vector Format attribute for integer vector operands"),
        Some(_) if factor.is_vector() => {
            return Err(op.error(format_args!("with invalid format attribute for vector operands of type '{factor}'")));
        }
        Some(format) => ensure!(
            factor.width() == Some(32),
            op,
            "with specified Packed Vector Format ({format}) requires integer vector operands to be 32-bits wide"
        ),
    }
    let (wanted, found) = (super::casts::bit_width(factor), op.result_type().storage_width());
    ensure!(
        wanted <= found,
        op,
        "result type has insufficient bit-width ({found} bits) for the specified vector operand type ({wanted} bits)"
    );
    Ok(())
}
