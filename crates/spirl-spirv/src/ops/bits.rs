//! Bitwise logic, shifts and bit fields.

use spirl_ir::prelude::*;

use super::constraints::*;
use super::{folds, meaning};
use crate::DIALECT;

static ON_TWO: OpSpec = OpSpec::NEW
    .operands(&[one("operand1", INTEGERS), one("operand2", INTEGERS)])
    .results(&[one("result", INTEGERS)])
    .with(Traits::PURE);

static BITWISE: OpSpec = ON_TWO
    .with(Traits::SAME_TYPES.and(Traits::COMMUTATIVE))
    .format("$operand1 `,` $operand2 attr-dict `:` type($result)");

static SHIFT: OpSpec = ON_TWO
    .with(Traits::SAME_SHAPES)
    .types(&[same(&["operand1", "result"])])
    .format("$operand1 `,` $operand2 attr-dict `:` type($operand1) `,` type($operand2)")
    .fold(folds::zero_is_neutral);

static ON_ONE: OpSpec = OpSpec::NEW
    .operands(&[one("operand", INTEGERS)])
    .results(&[one("result", INTEGERS)])
    .with(Traits::PURE.and(Traits::SAME_TYPES))
    .format("$operand `:` type($operand) attr-dict");

static EXTRACT: OpSpec = OpSpec::NEW
    .operands(&[one("base", INTEGERS), one("offset", INTEGER), one("count", INTEGER)])
    .results(&[one("result", INTEGERS)])
    .types(&[same(&["base", "result"])])
    .with(Traits::PURE.and(Traits::UNFOLDED))
    .format("$base `,` $offset `,` $count attr-dict `:` type($base) `,` type($offset) `,` type($count)");

ops! { DIALECT;
    /// The bits set in both.
    BITWISE_AND "spirv.BitwiseAnd" = BITWISE.fold(folds::bitwise_and).evaluate(|e| e.ints(Int::and));
    /// The bits set in either.
    BITWISE_OR "spirv.BitwiseOr" = BITWISE.fold(folds::bitwise_or).evaluate(|e| e.ints(Int::or));
    /// The bits set in exactly one.
    BITWISE_XOR "spirv.BitwiseXor" = BITWISE.fold(folds::bitwise_xor).evaluate(|e| e.ints(Int::xor));
    /// Every bit inverted.
    NOT "spirv.Not" = ON_ONE.with(Traits::INVOLUTION).evaluate(|e| Some(e.int(0)?.not().into()));
    /// Shifted left.
    SHIFT_LEFT_LOGICAL "spirv.ShiftLeftLogical" = SHIFT.evaluate(|e| meaning::shift(e, Int::shl));
    /// Shifted right, filling with zeros.
    SHIFT_RIGHT_LOGICAL "spirv.ShiftRightLogical" = SHIFT.evaluate(|e| meaning::shift(e, Int::lshr));
    /// Shifted right, filling with the sign.
    SHIFT_RIGHT_ARITHMETIC "spirv.ShiftRightArithmetic" = SHIFT.evaluate(|e| meaning::shift(e, Int::ashr));
    /// The number of set bits.
    BIT_COUNT "spirv.BitCount" =
        ON_ONE.with(Traits::UNFOLDED).evaluate(|e| meaning::count(e, |a| a.count_ones().into()));
    /// The bits in reverse order.
    BIT_REVERSE "spirv.BitReverse" = ON_ONE
        .with(Traits::UNFOLDED)
        .evaluate(|e| meaning::count(e, |a| (a.low_u64().reverse_bits() >> (64 - a.width())) as i64));
    /// A field of bits, sign-extended.
    BIT_FIELD_S_EXTRACT "spirv.BitFieldSExtract" = EXTRACT.evaluate(|e| meaning::extract_field(e, true));
    /// A field of bits, zero-extended.
    BIT_FIELD_U_EXTRACT "spirv.BitFieldUExtract" = EXTRACT.evaluate(|e| meaning::extract_field(e, false));
    /// An integer with a field of bits replaced.
    BIT_FIELD_INSERT "spirv.BitFieldInsert" = EXTRACT
        .operands(&[one("base", INTEGERS), one("insert", INTEGERS), one("offset", INTEGER), one("count", INTEGER)])
        .types(&[same(&["base", "insert", "result"])])
        .format("$base `,` $insert `,` $offset `,` $count attr-dict `:` type($base) `,` type($offset) `,` type($count)")
        .evaluate(meaning::insert_field);
}
