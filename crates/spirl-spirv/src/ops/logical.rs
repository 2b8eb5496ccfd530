//! Comparisons, boolean logic and selection.

use std::cmp::Ordering;

use spirl_ir::prelude::*;

use super::constraints::*;
use super::{folds, rewrites};
use crate::DIALECT;

const AS_BOOL: &str = "type of result to correspond to the `i1` equivalent of the operand";

static PREDICATE: OpSpec = OpSpec::NEW
    .results(&[one("result", BOOLS)])
    .with(Traits::PURE.and(Traits::SAME_OPERAND_TYPES).and(Traits::SAME_SHAPES));
static OF_TWO: OpSpec = PREDICATE
    .types(&[derived("result", "operand1", bool_like, AS_BOOL)])
    .format("$operand1 `,` $operand2 `:` type($operand1) attr-dict");
static OF_ONE: OpSpec = PREDICATE
    .types(&[derived("result", "operand", bool_like, AS_BOOL)])
    .format("$operand `:` type($operand) attr-dict");

static ON_FLOATS: OpSpec = OF_TWO.operands(&[one("operand1", FLOATS), one("operand2", FLOATS)]).with(Traits::UNFOLDED);
static ON_INTEGERS: OpSpec =
    OF_TWO.operands(&[one("operand1", INTEGERS), one("operand2", INTEGERS)]).fold(folds::compared_with_itself);
static ON_BOOLS: OpSpec = OF_TWO.operands(&[one("operand1", BOOLS), one("operand2", BOOLS)]).with(Traits::COMMUTATIVE);
static ON_FLOAT: OpSpec = OF_ONE.operands(&[one("operand", FLOATS)]).with(Traits::UNFOLDED);

fn floats(e: &Eval, test: fn(Ordering) -> bool, if_unordered: bool) -> Option<Scalar> {
    e.floats(|a, b| a.compare(b).map_or(if_unordered, test))
}

fn integers(e: &Eval, test: fn(Ordering) -> bool, signed: bool) -> Option<Scalar> {
    e.ints(|a, b| test(a.compare(b, signed)))
}

ops! { DIALECT;
    /// Whether the floats are equal; false if either is a NaN.
    F_ORD_EQUAL "spirv.FOrdEqual" = ON_FLOATS.with(Traits::COMMUTATIVE).evaluate(|e| floats(e, Ordering::is_eq, false));
    /// Whether the floats differ; false if either is a NaN.
    F_ORD_NOT_EQUAL "spirv.FOrdNotEqual" =
        ON_FLOATS.with(Traits::COMMUTATIVE).evaluate(|e| floats(e, Ordering::is_ne, false));
    /// Whether the first float is less; false if either is a NaN.
    F_ORD_LESS_THAN "spirv.FOrdLessThan" = ON_FLOATS.evaluate(|e| floats(e, Ordering::is_lt, false));
    /// Whether the first float is less or equal; false if either is a NaN.
    F_ORD_LESS_THAN_EQUAL "spirv.FOrdLessThanEqual" = ON_FLOATS.evaluate(|e| floats(e, Ordering::is_le, false));
    /// Whether the first float is greater; false if either is a NaN.
    F_ORD_GREATER_THAN "spirv.FOrdGreaterThan" = ON_FLOATS.evaluate(|e| floats(e, Ordering::is_gt, false));
    /// Whether the first float is greater or equal; false if either is a NaN.
    F_ORD_GREATER_THAN_EQUAL "spirv.FOrdGreaterThanEqual" = ON_FLOATS.evaluate(|e| floats(e, Ordering::is_ge, false));
    /// Whether the floats are equal; true if either is a NaN.
    F_UNORD_EQUAL "spirv.FUnordEqual" =
        ON_FLOATS.with(Traits::COMMUTATIVE).evaluate(|e| floats(e, Ordering::is_eq, true));
    /// Whether the floats differ; true if either is a NaN.
    F_UNORD_NOT_EQUAL "spirv.FUnordNotEqual" =
        ON_FLOATS.with(Traits::COMMUTATIVE).evaluate(|e| floats(e, Ordering::is_ne, true));
    /// Whether the first float is less; true if either is a NaN.
    F_UNORD_LESS_THAN "spirv.FUnordLessThan" = ON_FLOATS.evaluate(|e| floats(e, Ordering::is_lt, true));
    /// Whether the first float is less or equal; true if either is a NaN.
    F_UNORD_LESS_THAN_EQUAL "spirv.FUnordLessThanEqual" = ON_FLOATS.evaluate(|e| floats(e, Ordering::is_le, true));
    /// Whether the first float is greater; true if either is a NaN.
    F_UNORD_GREATER_THAN "spirv.FUnordGreaterThan" = ON_FLOATS.evaluate(|e| floats(e, Ordering::is_gt, true));
    /// Whether the first float is greater or equal; true if either is a NaN.
    F_UNORD_GREATER_THAN_EQUAL "spirv.FUnordGreaterThanEqual" =
        ON_FLOATS.evaluate(|e| floats(e, Ordering::is_ge, true));
    /// Whether the integers are equal.
    I_EQUAL "spirv.IEqual" = ON_INTEGERS.with(Traits::COMMUTATIVE).evaluate(|e| integers(e, Ordering::is_eq, false));
    /// Whether the integers differ.
    I_NOT_EQUAL "spirv.INotEqual" =
        ON_INTEGERS.with(Traits::COMMUTATIVE).evaluate(|e| integers(e, Ordering::is_ne, false));
    /// Whether the first signed integer is less.
    S_LESS_THAN "spirv.SLessThan" = ON_INTEGERS.evaluate(|e| integers(e, Ordering::is_lt, true));
    /// Whether the first signed integer is less or equal.
    S_LESS_THAN_EQUAL "spirv.SLessThanEqual" = ON_INTEGERS.evaluate(|e| integers(e, Ordering::is_le, true));
    /// Whether the first signed integer is greater.
    S_GREATER_THAN "spirv.SGreaterThan" = ON_INTEGERS.evaluate(|e| integers(e, Ordering::is_gt, true));
    /// Whether the first signed integer is greater or equal.
    S_GREATER_THAN_EQUAL "spirv.SGreaterThanEqual" = ON_INTEGERS.evaluate(|e| integers(e, Ordering::is_ge, true));
    /// Whether the first unsigned integer is less.
    U_LESS_THAN "spirv.ULessThan" = ON_INTEGERS.evaluate(|e| integers(e, Ordering::is_lt, false));
    /// Whether the first unsigned integer is less or equal.
    U_LESS_THAN_EQUAL "spirv.ULessThanEqual" = ON_INTEGERS.evaluate(|e| integers(e, Ordering::is_le, false));
    /// Whether the first unsigned integer is greater.
    U_GREATER_THAN "spirv.UGreaterThan" = ON_INTEGERS.evaluate(|e| integers(e, Ordering::is_gt, false));
    /// Whether the first unsigned integer is greater or equal.
    U_GREATER_THAN_EQUAL "spirv.UGreaterThanEqual" = ON_INTEGERS.evaluate(|e| integers(e, Ordering::is_ge, false));
    /// Whether neither float is a NaN.
    ORDERED "spirv.Ordered" = ON_FLOATS.with(Traits::COMMUTATIVE).evaluate(|e| floats(e, |_| true, false));
    /// Whether either float is a NaN.
    UNORDERED "spirv.Unordered" = ON_FLOATS.with(Traits::COMMUTATIVE).evaluate(|e| floats(e, |_| false, true));
    /// Whether a float is neither an infinity nor a NaN.
    IS_FINITE "spirv.IsFinite" = ON_FLOAT.evaluate(|e| Some(e.float(0)?.is_finite().into()));
    /// Whether a float is an infinity.
    IS_INF "spirv.IsInf" = ON_FLOAT.evaluate(|e| Some(e.float(0)?.is_infinite().into()));
    /// Whether a float is a NaN.
    IS_NAN "spirv.IsNan" = ON_FLOAT.evaluate(|e| Some(e.float(0)?.is_nan().into()));
    /// Whether both are true.
    LOGICAL_AND "spirv.LogicalAnd" =
        ON_BOOLS.with(Traits::UNFOLDED).fold(folds::logical_and).evaluate(|e| e.ints(Int::and));
    /// Whether either is true.
    LOGICAL_OR "spirv.LogicalOr" =
        ON_BOOLS.with(Traits::UNFOLDED).fold(folds::logical_or).evaluate(|e| e.ints(Int::or));
    /// Whether the booleans are equal.
    LOGICAL_EQUAL "spirv.LogicalEqual" = ON_BOOLS.fold(folds::compared_with_itself).evaluate(|e| e.ints(|a, b| a == b));
    /// Whether the booleans differ.
    LOGICAL_NOT_EQUAL "spirv.LogicalNotEqual" = ON_BOOLS.fold(folds::bitwise_xor).evaluate(|e| e.ints(Int::xor));
    /// The opposite of a boolean.
    LOGICAL_NOT "spirv.LogicalNot" = OF_ONE
        .operands(&[one("operand", BOOLS)])
        .with(Traits::INVOLUTION)
        .rewrites(&[rewrites::negated_equality])
        .evaluate(|e| Some(e.int(0)?.not().into()));
    /// One of two values, as a condition says.
    SELECT "spirv.Select" = OpSpec::NEW
        .operands(&[
            one("condition", BOOLS),
            one("true_value", SCALAR_VECTOR_OR_POINTER),
            one("false_value", SCALAR_VECTOR_OR_POINTER),
        ])
        .results(&[one("result", SCALAR_VECTOR_OR_POINTER)])
        .types(&[same(&["true_value", "false_value", "result"])])
        .with(Traits::PURE)
        .format("$condition `,` $true_value `,` $false_value attr-dict `:` type($condition) `,` type($result)")
        .verify(verify_select)
        .fold(folds::select)
        .evaluate(|e| e.operands.get(if e.int(0)?.is_zero() { 2 } else { 1 }).cloned());
}

fn verify_select(op: OpRef) -> Result {
    let (condition, ty) = (op.operand_type(0), op.result_type());
    if condition.is_vector() {
        ensure!(ty.is_vector(), op, "result expected to be of vector type when condition is of vector type");
        let message =
            "result should have the same number of elements as the condition when condition is of vector type";
        ensure!(ty.dims() == condition.dims(), op, "{message}");
    }
    Ok(())
}
