//! The ops of `math`.

use spirl_ir::prelude::*;

use super::DIALECT;
use super::meaning::*;
use crate::arith::{FLOAT_BINARY, FLOAT_UNARY};

type_constraints! {
    INTEGER_LIKE "signless-integer-like" = |ty| is_like(ty, |ty| ty.is_signless() || ty.is_index());
}

static INTEGER_UNARY: OpSpec = OpSpec::NEW
    .operands(&[one("operand", INTEGER_LIKE)])
    .results(&[one("result", INTEGER_LIKE)])
    .with(Traits::PURE.and(Traits::ELEMENTWISE).and(Traits::SAME_TYPES))
    .format("$operand attr-dict `:` type($result)");
static CLASSIFICATION: OpSpec = FLOAT_UNARY
    .results(&[one("result", BOOL_LIKE)])
    .without(Traits::SAME_TYPES)
    .types(&[derived("result", "operand", bool_like, "result type has i1 element type and same shape as operands")])
    .format("$operand attr-dict `:` type($operand)");
static UNFOLDED: OpSpec = FLOAT_UNARY.with(Traits::UNFOLDED);

ops! { DIALECT;
    /// A float without its sign.
    ABSF "math.absf" = FLOAT_UNARY.evaluate(|e| Some(e.float(0)?.with_sign(false).into()));
    /// An integer without its sign.
    ABSI "math.absi" = INTEGER_UNARY.evaluate(|e| Some(e.int(0)?.abs().into()));
    /// The first float with the sign of the second.
    COPYSIGN "math.copysign" = FLOAT_BINARY.evaluate(|e| e.floats(|a, b| a.with_sign(b.is_negative())));
    /// A float held between two bounds.
    CLAMPF "math.clampf" = UNFOLDED
        .operands(&[one("value", FLOAT_LIKE), one("min", FLOAT_LIKE), one("max", FLOAT_LIKE)])
        .format("$value `to` ` ` `[` $min `,` $max `]` (`fastmath` `` $fastmath^)? attr-dict `:` type($result)")
        .evaluate(clamp);
    /// `a * b + c`, rounded once.
    FMA "math.fma" = UNFOLDED
        .operands(&[one("a", FLOAT_LIKE), one("b", FLOAT_LIKE), one("c", FLOAT_LIKE)])
        .format("$a `,` $b `,` $c (`fastmath` `` $fastmath^)? attr-dict `:` type($result)")
        .evaluate(|e| Some(e.float(0)?.mul_add(&e.float(1)?, &e.float(2)?)?.into()));

    /// Rounds up to a whole number.
    CEIL "math.ceil" = FLOAT_UNARY.evaluate(|e| whole(e, f64::ceil));
    /// Rounds down to a whole number.
    FLOOR "math.floor" = FLOAT_UNARY.evaluate(|e| whole(e, f64::floor));
    /// Rounds to the nearest whole number, with halves away from zero.
    ROUND "math.round" = FLOAT_UNARY.evaluate(|e| unary(e, f64::round));
    /// Rounds to the nearest whole number, with halves to the even one.
    ROUNDEVEN "math.roundeven" = FLOAT_UNARY.evaluate(|e| unary(e, f64::round_ties_even));
    /// Rounds towards zero to a whole number.
    TRUNC "math.trunc" = FLOAT_UNARY.evaluate(|e| unary(e, f64::trunc));

    /// The sine.
    SIN "math.sin" = FLOAT_UNARY.evaluate(|e| unary(e, libm::sin));
    /// The cosine.
    COS "math.cos" = FLOAT_UNARY.evaluate(|e| unary(e, libm::cos));
    /// The sine and the cosine.
    SINCOS "math.sincos" = UNFOLDED
        .results(&[one("sin", FLOAT_LIKE), one("cos", FLOAT_LIKE)])
        .without(Traits::SAME_TYPES)
        .with(Traits::SAME_SHAPES)
        .types(&[same(&["operand", "sin", "cos"])])
        .format("$operand (`fastmath` `` $fastmath^)? attr-dict `:` type($operand)")
        .evaluate(|e| unary(e, if e.result == 0 { libm::sin } else { libm::cos }));
    /// The tangent.
    TAN "math.tan" = FLOAT_UNARY.evaluate(|e| unary(e, libm::tan));
    /// The inverse sine.
    ASIN "math.asin" = FLOAT_UNARY.evaluate(|e| unary(e, libm::asin));
    /// The inverse cosine.
    ACOS "math.acos" = FLOAT_UNARY.evaluate(|e| unary(e, libm::acos));
    /// The inverse tangent.
    ATAN "math.atan" = FLOAT_UNARY.evaluate(|e| unary(e, libm::atan));
    /// The angle of the point (`rhs`, `lhs`).
    ATAN2 "math.atan2" = FLOAT_BINARY.evaluate(|e| binary(e, libm::atan2));
    /// The hyperbolic sine.
    SINH "math.sinh" = FLOAT_UNARY.evaluate(|e| unary(e, libm::sinh));
    /// The hyperbolic cosine.
    COSH "math.cosh" = FLOAT_UNARY.evaluate(|e| unary(e, libm::cosh));
    /// The hyperbolic tangent.
    TANH "math.tanh" = FLOAT_UNARY.evaluate(|e| unary(e, libm::tanh));
    /// The inverse hyperbolic sine.
    ASINH "math.asinh" = FLOAT_UNARY.evaluate(|e| unary(e, libm::asinh));
    /// The inverse hyperbolic cosine.
    ACOSH "math.acosh" = FLOAT_UNARY.evaluate(|e| unary(e, |x| if x < 1.0 { f64::NAN } else { libm::acosh(x) }));
    /// The inverse hyperbolic tangent.
    ATANH "math.atanh" = FLOAT_UNARY.evaluate(|e| unary(e, libm::atanh));

    /// e to a power.
    EXP "math.exp" = FLOAT_UNARY.evaluate(|e| unary(e, libm::exp));
    /// 2 to a power.
    EXP2 "math.exp2" = FLOAT_UNARY.evaluate(|e| unary(e, libm::exp2));
    /// e to a power, less 1.
    EXPM1 "math.expm1" = FLOAT_UNARY.evaluate(|e| unary(e, libm::expm1));
    /// The natural logarithm.
    LOG "math.log" = FLOAT_UNARY.evaluate(|e| unary_from(e, 0.0, libm::log));
    /// The logarithm to base 2.
    LOG2 "math.log2" = FLOAT_UNARY.evaluate(|e| unary_from(e, 0.0, libm::log2));
    /// The logarithm to base 10.
    LOG10 "math.log10" = FLOAT_UNARY.evaluate(|e| unary_from(e, 0.0, libm::log10));
    /// The natural logarithm of 1 more than the operand.
    LOG1P "math.log1p" = FLOAT_UNARY.evaluate(|e| unary_from(e, -1.0, libm::log1p));
    /// A float to a float power.
    POWF "math.powf" = FLOAT_BINARY.evaluate(|e| binary(e, libm::pow));
    /// A float to a signed integer power.
    FPOWI "math.fpowi" = UNFOLDED
        .operands(&[one("lhs", FLOAT_LIKE), one("rhs", INTEGER_LIKE)])
        .without(Traits::SAME_TYPES)
        .with(Traits::SAME_SHAPES)
        .types(&[same(&["lhs", "result"])])
        .format("$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs) `,` type($rhs)")
        .evaluate(float_power);
    /// A signed integer to a signed integer power.
    IPOWI "math.ipowi" = INTEGER_UNARY
        .operands(&[one("lhs", INTEGER_LIKE), one("rhs", INTEGER_LIKE)])
        .format("$lhs `,` $rhs attr-dict `:` type($result)")
        .evaluate(|e| e.try_ints(integer_power).filter(|_| e.width > 1 || !e.is_folding));
    /// The square root.
    SQRT "math.sqrt" = FLOAT_UNARY.evaluate(|e| unary_from(e, 0.0, f64::sqrt));
    /// The reciprocal of the square root.
    RSQRT "math.rsqrt" = UNFOLDED.evaluate(|e| unary(e, |x| x.sqrt().recip()));
    /// The cube root.
    CBRT "math.cbrt" = UNFOLDED.evaluate(|e| unary(e, libm::cbrt));
    /// The error function.
    ERF "math.erf" = FLOAT_UNARY.evaluate(|e| unary(e, libm::erf));
    /// 1 less the error function.
    ERFC "math.erfc" = FLOAT_UNARY.evaluate(|e| unary(e, libm::erfc));

    /// The number of zeros above the highest set bit.
    CTLZ "math.ctlz" = INTEGER_UNARY.evaluate(|e| count(e, Int::leading_zeros));
    /// The number of zeros below the lowest set bit.
    CTTZ "math.cttz" = INTEGER_UNARY.evaluate(|e| count(e, Int::trailing_zeros));
    /// The number of set bits.
    CTPOP "math.ctpop" = INTEGER_UNARY.evaluate(|e| count(e, Int::count_ones));

    /// Whether a float is neither infinite nor a NaN.
    ISFINITE "math.isfinite" = CLASSIFICATION.evaluate(|e| Some(e.float(0)?.is_finite().into()));
    /// Whether a float is infinite.
    ISINF "math.isinf" = CLASSIFICATION.evaluate(|e| Some(e.float(0)?.is_infinite().into()));
    /// Whether a float is a NaN.
    ISNAN "math.isnan" = CLASSIFICATION.evaluate(|e| Some(e.float(0)?.is_nan().into()));
    /// Whether a float is finite, and neither zero nor subnormal.
    ISNORMAL "math.isnormal" = CLASSIFICATION.evaluate(|e| Some(e.float(0)?.is_normal().into()));
}
