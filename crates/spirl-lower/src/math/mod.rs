//! The lowering of `math`.
//!
//! A shader's library is exact or good for a few functions, loose for the others, and has almost none for f64. The
//! conversion uses what there is, as MLIR does; `compile` builds the loose ones from the good ones.

mod bits;
mod error_function;
mod exact;
mod exponential;
mod power;
mod series;
mod trigonometry;

use spirl_dialects::arith::FastMath;
use spirl_dialects::math;
use spirl_ir::prelude::*;
use spirl_pass::convert::Converted;
use spirl_spirv as spirv;

use crate::elementwise::{exact_formula, formula, formulas, native};
use crate::expr::Expr;
use crate::{Cv, Row};

type Function = for<'e> fn(Expr<'e>) -> Expr<'e>;

/// Rows for the functions that both libraries have: `OP => GL CL`, then any formula that is to replace a loose one.
macro_rules! library {
    ($($op:ident => $gl:ident $cl:ident $(else $formula:path)?,)*) => {
        &[$((&math::$op, |cv, op| call(cv, op, [&spirv::gl::$gl, &spirv::cl::$cl], None$(.or(Some($formula as Function)))?)),)*]
    };
}

/// The patterns for the ops of `math` that are one function of the target's library.
pub static CALL_PATTERNS: &[Row] = library! {
    ABSF => F_ABS FABS,
    CEIL => CEIL CEIL,
    FLOOR => FLOOR FLOOR,
    ROUNDEVEN => ROUND_EVEN RINT,
    FMA => FMA FMA,
    TAN => TAN TAN else trigonometry::tan,
    ASIN => ASIN ASIN else trigonometry::asin,
    ACOS => ACOS ACOS else trigonometry::acos,
    ATAN => ATAN ATAN else trigonometry::atan,
    SINH => SINH SINH else exponential::sinh,
    COSH => COSH COSH else exponential::cosh,
    TANH => TANH TANH else exponential::tanh,
    ASINH => ASINH ASINH else exponential::asinh,
    ACOSH => ACOSH ACOSH else exponential::acosh,
    ATANH => ATANH ATANH else exponential::atanh,
};

/// The patterns for the other ops of `math`.
pub static PATTERNS: &[Row] = &[
    (&math::ABSI, |cv, op| formula(cv, op, |a| a.int(0, true).abs())),
    (&math::CTPOP, |cv, op| formula(cv, op, |a| bits::count_ones(a.int(0, false)))),
    (&math::CTLZ, |cv, op| formula(cv, op, bits::leading_zeros)),
    (&math::CTTZ, |cv, op| formula(cv, op, bits::trailing_zeros)),
    (&math::IPOWI, |cv, op| formula(cv, op, bits::power)),
    (&math::COPYSIGN, |cv, op| exact_formula(cv, op, |a| exact::copy_sign(a.float(0), a.float(1)))),
    (&math::ISNAN, |cv, op| formula(cv, op, |a| a.float(0).is_nan())),
    (&math::ISINF, |cv, op| formula(cv, op, |a| a.float(0).is_infinite())),
    (&math::ISFINITE, |cv, op| formula(cv, op, |a| exact::is_finite(a.float(0)))),
    (&math::ISNORMAL, |cv, op| formula(cv, op, exact::is_normal)),
    (&math::ROUND, |cv, op| exact_formula(cv, op, |a| exact::round(a.float(0)))),
    (&math::TRUNC, |cv, op| exact_formula(cv, op, |a| exact::truncate(a.float(0)))),
    (&math::CLAMPF, |cv, op| exact_formula(cv, op, exact::clamp)),
    (&math::SQRT, |cv, op| unary(cv, op, power::square_root)),
    (&math::RSQRT, |cv, op| unary(cv, op, power::inverse_square_root)),
    (&math::CBRT, |cv, op| unary(cv, op, power::cube_root)),
    (&math::POWF, |cv, op| formula(cv, op, power::float_power)),
    (&math::FPOWI, |cv, op| formula(cv, op, power::integer_power)),
    (&math::EXP, |cv, op| unary(cv, op, exponential::exp)),
    (&math::EXP2, |cv, op| unary(cv, op, exponential::exp2)),
    (&math::EXPM1, |cv, op| unary(cv, op, exponential::exp_minus_one)),
    (&math::LOG, |cv, op| unary(cv, op, exponential::log)),
    (&math::LOG1P, |cv, op| unary(cv, op, exponential::log_one_plus)),
    (&math::LOG2, |cv, op| unary(cv, op, exponential::log2)),
    (&math::LOG10, |cv, op| unary(cv, op, |x| exponential::scaled_log(x, std::f64::consts::LOG10_E))),
    (&math::SIN, |cv, op| unary(cv, op, trigonometry::sin)),
    (&math::COS, |cv, op| unary(cv, op, trigonometry::cos)),
    (&math::SINCOS, |cv, op| {
        formulas(cv, op, true, |a| [trigonometry::sin, trigonometry::cos].map(|function| function(a.wide_float(0))))
    }),
    (&math::ATAN2, |cv, op| formula(cv, op, |a| trigonometry::atan2(a.wide_float(0), a.wide_float(1)))),
    (&math::ERF, |cv, op| unary(cv, op, error_function::erf)),
    (&math::ERFC, |cv, op| unary(cv, op, error_function::erfc)),
];

/// Whether the target's library lacks the transcendental functions of `x`.
fn is_missing(x: Expr) -> bool {
    x.width() > 32 && !x.e.is_kernel()
}

fn unary(cv: &mut Cv, op: OpRef, function: Function) -> Converted {
    formula(cv, op, |a| {
        let is_widened = a.e.is_kernel() || a.e.is_careful(FastMath::APPROXIMATE);
        function(if is_widened { a.wide_float(0) } else { a.float(0) })
    })
}

fn call(cv: &mut Cv, op: OpRef, function: [&'static OpDef; 2], replacement: Option<Function>) -> Converted {
    let is_double = op.result_type().element() == Type::F64 && !cv.state.is_kernel;
    if let Some(formula) =
        replacement.filter(|_| is_double || cv.state.is_careful(cv.state.allowed(op), FastMath::APPROXIMATE))
    {
        return unary(cv, op, formula);
    }
    if !cv.state.is_kernel
        && op.result_type() == Type::F32
        && !op.is(&math::FMA)
        && native(cv, op, function[0]).is_some()
    {
        return Ok(());
    }
    formula(cv, op, |a| {
        a.float(0).call(function, &(1..op.operands().len()).map(|index| a.float(index)).collect::<Few<_>>())
    })
}
