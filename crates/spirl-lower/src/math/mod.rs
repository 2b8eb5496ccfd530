//! The lowering of `math`.

mod bits;
mod functions;

use spirl_dialects::math;
use spirl_ir::prelude::*;
use spirl_pass::convert::Converted;
use spirl_spirv as spirv;

use crate::elementwise::{exact_formula, formula, formulas, native};
use crate::{Cv, Row};

/// Rows for the functions that both libraries have: `OP => GL CL`.
macro_rules! library {
    ($($op:ident => $gl:ident $cl:ident,)*) => {
        &[$((&math::$op, |cv, op| call(cv, op, [&spirv::gl::$gl, &spirv::cl::$cl])),)*]
    };
}

/// The patterns for the ops of `math` that are one function of the target's library.
pub static CALL_PATTERNS: &[Row] = library! {
    ABSF => F_ABS FABS,
    CEIL => CEIL CEIL,
    FLOOR => FLOOR FLOOR,
    ROUNDEVEN => ROUND_EVEN RINT,
    FMA => FMA FMA,
    SQRT => SQRT SQRT,
    RSQRT => INVERSE_SQRT RSQRT,
    EXP => EXP EXP,
    LOG => LOG LOG,
    SIN => SIN SIN,
    COS => COS COS,
    TAN => TAN TAN,
    ASIN => ASIN ASIN,
    ACOS => ACOS ACOS,
    ATAN => ATAN ATAN,
    SINH => SINH SINH,
    COSH => COSH COSH,
    TANH => TANH TANH,
    ASINH => ASINH ASINH,
    ACOSH => ACOSH ACOSH,
    ATANH => ATANH ATANH,
};

/// The patterns for the other ops of `math`.
pub static PATTERNS: &[Row] = &[
    (&math::ABSI, |cv, op| formula(cv, op, |a| a.int(0, true).abs())),
    (&math::CTPOP, |cv, op| formula(cv, op, |a| bits::count_ones(a.int(0, false)))),
    (&math::CTLZ, |cv, op| formula(cv, op, bits::leading_zeros)),
    (&math::CTTZ, |cv, op| formula(cv, op, bits::trailing_zeros)),
    (&math::IPOWI, |cv, op| formula(cv, op, bits::power)),
    (&math::COPYSIGN, |cv, op| exact_formula(cv, op, |a| functions::copy_sign(a.float(0), a.float(1)))),
    (&math::ISNAN, |cv, op| formula(cv, op, |a| a.float(0).is_nan())),
    (&math::ISINF, |cv, op| formula(cv, op, |a| a.float(0).test(&spirv::IS_INF))),
    (&math::ISFINITE, |cv, op| formula(cv, op, |a| functions::is_finite(a.float(0)))),
    (&math::ISNORMAL, |cv, op| formula(cv, op, functions::is_normal)),
    (&math::ROUND, |cv, op| exact_formula(cv, op, |a| functions::round(a.float(0)))),
    (&math::TRUNC, |cv, op| exact_formula(cv, op, |a| functions::truncate(a.float(0)))),
    (&math::CLAMPF, |cv, op| exact_formula(cv, op, functions::clamp)),
    (&math::EXP2, |cv, op| formula(cv, op, |a| functions::exp2(a.float(0)))),
    (&math::EXPM1, |cv, op| formula(cv, op, |a| functions::exp_minus_one(a.float(0)))),
    (&math::LOG1P, |cv, op| formula(cv, op, |a| functions::log_one_plus(a.float(0)))),
    (&math::LOG2, |cv, op| formula(cv, op, |a| functions::scaled_log(a.float(0), std::f64::consts::LOG2_E))),
    (&math::LOG10, |cv, op| formula(cv, op, |a| functions::scaled_log(a.float(0), std::f64::consts::LOG10_E))),
    (&math::POWF, |cv, op| formula(cv, op, functions::float_power)),
    (&math::FPOWI, |cv, op| formula(cv, op, functions::integer_power)),
    (&math::CBRT, |cv, op| formula(cv, op, |a| functions::cube_root(a.float(0)))),
    (&math::ATAN2, |cv, op| formula(cv, op, |a| functions::angle(a.float(0), a.float(1)))),
    (&math::ERF, |cv, op| formula(cv, op, |a| functions::erf(a.float(0)))),
    (&math::ERFC, |cv, op| formula(cv, op, |a| functions::erfc(a.float(0)))),
    (&math::SINCOS, |cv, op| {
        let functions = [[&spirv::gl::SIN, &spirv::cl::SIN], [&spirv::gl::COS, &spirv::cl::COS]];
        formulas(cv, op, true, |a| functions.map(|function| functions::call(a.float(0), function, &[])))
    }),
];

fn call(cv: &mut Cv, op: OpRef, function: [&'static OpDef; 2]) -> Converted {
    let is_plain = cv.state.is_shader && !cv.state.is_kernel && op.result_type() == Type::F32 && !op.is(&math::FMA);
    if is_plain && native(cv, op, function[0]).is_some() {
        return Ok(());
    }
    formula(cv, op, |a| {
        functions::call(a.float(0), function, &(1..op.operands().len()).map(|index| a.float(index)).collect::<Few<_>>())
    })
}
