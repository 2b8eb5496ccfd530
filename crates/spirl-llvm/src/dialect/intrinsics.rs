//! The intrinsic functions, as ops.

use spirl_ir::prelude::*;

use super::{DIALECT, Exceptions, FAST_MATH_FLAGS, FLOATS, INTEGERS, Rounding, VALUE, structure};

/// An intrinsic of one integer that is written in generic form.
static GENERIC: OpSpec = OpSpec::NEW
    .operands(&[one("in", INTEGERS)])
    .results(&[one("res", VALUE)])
    .with(Traits::PURE.and(Traits::SAME_TYPES));
static ZERO_COUNT: OpSpec = GENERIC.attrs(&[required("is_zero_poison", BOOL_ATTR)]);
static WITH_OVERFLOW: OpSpec = GENERIC
    .operands(&[one("a", INTEGERS), one("b", INTEGERS)])
    .without(Traits::SAME_TYPES)
    .types(&[same(&["a", "b"]), derived("res", "a", with_overflow, "the result is a struct of the value and a flag")]);
static INTEGER_UNARY: OpSpec = GENERIC.format("`(` $in `)` attr-dict `:` functional-type(operands, results)");
static INTEGER_BINARY: OpSpec = INTEGER_UNARY
    .operands(&[one("a", INTEGERS), one("b", INTEGERS)])
    .format("`(` $a `,` $b `)` attr-dict `:` functional-type(operands, results)");
static FLOAT_UNARY: OpSpec = INTEGER_UNARY.operands(&[one("in", FLOATS)]).attrs(&[FAST_MATH_FLAGS]);
static FLOAT_BINARY: OpSpec = INTEGER_BINARY.operands(&[one("a", FLOATS), one("b", FLOATS)]).attrs(&[FAST_MATH_FLAGS]);

/// The result type of an intrinsic that says whether it wrapped, on operands of type `ty`.
pub fn with_overflow(ty: Type) -> Type {
    structure(&[ty, bool_like(ty)], false)
}

ops! { DIALECT;
    /// A float without its sign.
    FABS "llvm.intr.fabs" = FLOAT_UNARY;
    /// Rounds up to a whole number.
    CEIL "llvm.intr.ceil" = FLOAT_UNARY;
    /// Rounds down to a whole number.
    FLOOR "llvm.intr.floor" = FLOAT_UNARY;
    /// Rounds towards zero to a whole number.
    TRUNC "llvm.intr.trunc" = FLOAT_UNARY;
    /// Rounds to the nearest whole number, with halves away from zero.
    ROUND "llvm.intr.round" = FLOAT_UNARY;
    /// Rounds to the nearest whole number, with halves to the even one.
    ROUNDEVEN "llvm.intr.roundeven" = FLOAT_UNARY;
    /// The square root.
    SQRT "llvm.intr.sqrt" = FLOAT_UNARY;
    /// The sine.
    SIN "llvm.intr.sin" = FLOAT_UNARY;
    /// The cosine.
    COS "llvm.intr.cos" = FLOAT_UNARY;
    /// The tangent.
    TAN "llvm.intr.tan" = FLOAT_UNARY;
    /// The inverse sine.
    ASIN "llvm.intr.asin" = FLOAT_UNARY;
    /// The inverse cosine.
    ACOS "llvm.intr.acos" = FLOAT_UNARY;
    /// The inverse tangent.
    ATAN "llvm.intr.atan" = FLOAT_UNARY;
    /// The hyperbolic sine.
    SINH "llvm.intr.sinh" = FLOAT_UNARY;
    /// The hyperbolic cosine.
    COSH "llvm.intr.cosh" = FLOAT_UNARY;
    /// The hyperbolic tangent.
    TANH "llvm.intr.tanh" = FLOAT_UNARY;
    /// e to a power.
    EXP "llvm.intr.exp" = FLOAT_UNARY;
    /// 2 to a power.
    EXP2 "llvm.intr.exp2" = FLOAT_UNARY;
    /// The natural logarithm.
    LOG "llvm.intr.log" = FLOAT_UNARY;
    /// The logarithm to base 2.
    LOG2 "llvm.intr.log2" = FLOAT_UNARY;
    /// The logarithm to base 10.
    LOG10 "llvm.intr.log10" = FLOAT_UNARY;
    /// A float to a float power.
    POW "llvm.intr.pow" = FLOAT_BINARY;
    /// The angle of the point (`b`, `a`).
    ATAN2 "llvm.intr.atan2" = FLOAT_BINARY;
    /// The first float with the sign of the second.
    COPYSIGN "llvm.intr.copysign" = FLOAT_BINARY;
    /// The greater float; the other if one is a NaN.
    MAXNUM "llvm.intr.maxnum" = FLOAT_BINARY;
    /// The lesser float; the other if one is a NaN.
    MINNUM "llvm.intr.minnum" = FLOAT_BINARY;
    /// The greater float; a NaN if either is one.
    MAXIMUM "llvm.intr.maximum" = FLOAT_BINARY;
    /// The lesser float; a NaN if either is one.
    MINIMUM "llvm.intr.minimum" = FLOAT_BINARY;
    /// `a * b + c`, rounded once.
    FMA "llvm.intr.fma" = FLOAT_UNARY
        .operands(&[one("a", FLOATS), one("b", FLOATS), one("c", FLOATS)])
        .format("`(` $a `,` $b `,` $c `)` attr-dict `:` functional-type(operands, results)");
    /// The signed maximum.
    SMAX "llvm.intr.smax" = INTEGER_BINARY;
    /// The signed minimum.
    SMIN "llvm.intr.smin" = INTEGER_BINARY;
    /// The unsigned maximum.
    UMAX "llvm.intr.umax" = INTEGER_BINARY;
    /// The unsigned minimum.
    UMIN "llvm.intr.umin" = INTEGER_BINARY;
    /// The number of set bits.
    CTPOP "llvm.intr.ctpop" = INTEGER_UNARY;
    /// The bits in the opposite order.
    BITREVERSE "llvm.intr.bitreverse" = INTEGER_UNARY;
    /// The number of zeros above the highest set bit.
    CTLZ "llvm.intr.ctlz" = ZERO_COUNT;
    /// The number of zeros below the lowest set bit.
    CTTZ "llvm.intr.cttz" = ZERO_COUNT;
    /// An integer without its sign.
    ABS "llvm.intr.abs" = GENERIC.attrs(&[required("is_int_min_poison", BOOL_ATTR)]);
    /// The sum, and whether it wrapped as unsigned.
    UADD_WITH_OVERFLOW "llvm.intr.uadd.with.overflow" = WITH_OVERFLOW;
    /// The difference, and whether it wrapped as unsigned.
    USUB_WITH_OVERFLOW "llvm.intr.usub.with.overflow" = WITH_OVERFLOW;
    /// Rounds a float to a narrower format in a given way.
    CONSTRAINED_FPTRUNC "llvm.intr.experimental.constrained.fptrunc" = OpSpec::NEW
        .operands(&[one("arg_0", FLOATS)])
        .results(&[one("res", FLOATS)])
        .attrs(&[required("roundingmode", Rounding::ATTR), required("fpExceptionBehavior", Exceptions::ATTR)])
        .with(Traits::SAME_SHAPES)
        .format("$arg_0 $roundingmode $fpExceptionBehavior attr-dict `:` type($arg_0) `to` type($res)");
}
