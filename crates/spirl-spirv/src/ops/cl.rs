//! The ops of `OpenCL.std` that MLIR has.

use std::cmp::Ordering::{Greater, Less};

use spirl_ir::prelude::*;

use super::constraints::*;
use super::gl::{FLOAT_BINARY, FLOAT_TERNARY, FLOAT_UNARY, INTEGER_BINARY, INTEGER_UNARY};
use super::meaning::{self, extreme, real, unary};
use crate::DIALECT;

ops! { DIALECT;
    /// The nearest whole number, with halves going away from zero.
    ROUND "spirv.CL.round" = FLOAT_UNARY.evaluate(|e| unary(e, f64::round));
    /// The nearest whole number, with halves going to the even one.
    RINT "spirv.CL.rint" = FLOAT_UNARY.evaluate(|e| unary(e, f64::round_ties_even));
    /// The greatest whole number not above a float.
    FLOOR "spirv.CL.floor" = FLOAT_UNARY.evaluate(|e| unary(e, f64::floor));
    /// The least whole number not below a float.
    CEIL "spirv.CL.ceil" = FLOAT_UNARY.evaluate(|e| unary(e, f64::ceil));
    /// The square root.
    SQRT "spirv.CL.sqrt" = FLOAT_UNARY.evaluate(|e| unary(e, f64::sqrt));
    /// The reciprocal of the square root.
    RSQRT "spirv.CL.rsqrt" = FLOAT_UNARY.evaluate(|e| unary(e, |x| x.sqrt().recip()));
    /// The sine.
    SIN "spirv.CL.sin" = FLOAT_UNARY.evaluate(|e| unary(e, f64::sin));
    /// The cosine.
    COS "spirv.CL.cos" = FLOAT_UNARY.evaluate(|e| unary(e, f64::cos));
    /// The tangent.
    TAN "spirv.CL.tan" = FLOAT_UNARY.evaluate(|e| unary(e, f64::tan));
    /// The inverse sine.
    ASIN "spirv.CL.asin" = FLOAT_UNARY.evaluate(|e| unary(e, f64::asin));
    /// The inverse cosine.
    ACOS "spirv.CL.acos" = FLOAT_UNARY.evaluate(|e| unary(e, f64::acos));
    /// The inverse tangent.
    ATAN "spirv.CL.atan" = FLOAT_UNARY.evaluate(|e| unary(e, f64::atan));
    /// The hyperbolic sine.
    SINH "spirv.CL.sinh" = FLOAT_UNARY.evaluate(|e| unary(e, f64::sinh));
    /// The hyperbolic cosine.
    COSH "spirv.CL.cosh" = FLOAT_UNARY.evaluate(|e| unary(e, f64::cosh));
    /// The hyperbolic tangent.
    TANH "spirv.CL.tanh" = FLOAT_UNARY.evaluate(|e| unary(e, f64::tanh));
    /// The inverse hyperbolic sine.
    ASINH "spirv.CL.asinh" = FLOAT_UNARY.evaluate(|e| unary(e, libm::asinh));
    /// The inverse hyperbolic cosine.
    ACOSH "spirv.CL.acosh" = FLOAT_UNARY.evaluate(|e| unary(e, meaning::acosh));
    /// The inverse hyperbolic tangent.
    ATANH "spirv.CL.atanh" = FLOAT_UNARY.evaluate(|e| unary(e, libm::atanh));
    /// The natural exponential.
    EXP "spirv.CL.exp" = FLOAT_UNARY.evaluate(|e| unary(e, f64::exp));
    /// The natural logarithm.
    LOG "spirv.CL.log" = FLOAT_UNARY.evaluate(|e| unary(e, f64::ln));
    /// The error function.
    ERF "spirv.CL.erf" = FLOAT_UNARY.evaluate(|e| unary(e, libm::erf));
    /// The magnitude of a float.
    FABS "spirv.CL.fabs" = FLOAT_UNARY.evaluate(|e| Some(e.float(0)?.with_sign(false).into()));
    /// The wrapped magnitude of a signed integer.
    S_ABS "spirv.CL.s_abs" = INTEGER_UNARY.evaluate(|e| Some(e.int(0)?.abs().into()));
    /// The lesser float.
    FMIN "spirv.CL.fmin" = FLOAT_BINARY.evaluate(|e| e.floats(|a, b| a.extreme(b, Less, false)));
    /// The lesser signed integer.
    S_MIN "spirv.CL.s_min" = INTEGER_BINARY.evaluate(|e| e.ints(|a, b| extreme(a, b, Less, true)));
    /// The lesser unsigned integer.
    U_MIN "spirv.CL.u_min" = INTEGER_BINARY.evaluate(|e| e.ints(|a, b| extreme(a, b, Less, false)));
    /// The greater float.
    FMAX "spirv.CL.fmax" = FLOAT_BINARY.evaluate(|e| e.floats(|a, b| a.extreme(b, Greater, false)));
    /// The greater signed integer.
    S_MAX "spirv.CL.s_max" = INTEGER_BINARY.evaluate(|e| e.ints(|a, b| extreme(a, b, Greater, true)));
    /// The greater unsigned integer.
    U_MAX "spirv.CL.u_max" = INTEGER_BINARY.evaluate(|e| e.ints(|a, b| extreme(a, b, Greater, false)));
    /// The angle of the point with these y and x.
    ATAN2 "spirv.CL.atan2" = FLOAT_BINARY.evaluate(|e| real(e, |[y, x]| y.atan2(x)));
    /// A float to a power.
    POW "spirv.CL.pow" = FLOAT_BINARY.evaluate(|e| real(e, |[x, y]| x.powf(y)));
    /// `x * y + z`, rounded once.
    FMA "spirv.CL.fma" = FLOAT_TERNARY.evaluate(meaning::multiply_add);
    /// `x + (y - x) * z`.
    MIX "spirv.CL.mix" = FLOAT_TERNARY.evaluate(|e| real(e, |[x, y, z]| x + (y - x) * z));
    /// Prints values as a format string says.
    PRINTF "spirv.CL.printf" = OpSpec::NEW
        .operands(&[one("format", POINTER), many("arguments", SPIRV)])
        .results(&[one("result", INTEGER)])
        .format("$format ($arguments^)? attr-dict `:` type($format) (`,` type($arguments)^)? `->` type($result)");
}
