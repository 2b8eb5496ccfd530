//! The ops of `GLSL.std.450` that MLIR has.

use std::cmp::Ordering::{Greater, Less};

use spirl_ir::prelude::*;

use super::constraints::*;
use super::meaning::{self, extreme, real, unary};
use crate::syntax::parse_operands;
use crate::{DIALECT, SpirvType};

static MATH: OpSpec = OpSpec::NEW.with(Traits::PURE.and(Traits::UNFOLDED));

macro_rules! family {
    ($values:expr, $format:literal, $($name:literal),*) => {
        MATH.operands(&[$(one($name, $values)),*])
            .results(&[one("result", $values)])
            .with(Traits::SAME_TYPES)
            .format($format)
    };
    (unary $values:expr) => { family!($values, "$operand `:` type($operand) attr-dict", "operand") };
    (binary $values:expr) => { family!($values, "$lhs `,` $rhs attr-dict `:` type($result)", "lhs", "rhs") };
    (ternary $values:expr) => { family!($values, "$x `,` $y `,` $z attr-dict `:` type($result)", "x", "y", "z") };
}

pub(super) static FLOAT_UNARY: OpSpec = family!(unary FLOATS);
pub(super) static FLOAT_BINARY: OpSpec = family!(binary FLOATS);
pub(super) static FLOAT_TERNARY: OpSpec = family!(ternary FLOATS);
pub(super) static INTEGER_UNARY: OpSpec = family!(unary INTEGERS);
pub(super) static INTEGER_BINARY: OpSpec = family!(binary INTEGERS);
static SHORT_FLOAT_UNARY: OpSpec = family!(unary SHORT_FLOATS);
static WORD_UNARY: OpSpec = family!(unary INT32S);

// The operands of these may differ in type, and then a function type is written.
static FLOAT_TRIPLE: OpSpec = FLOAT_TERNARY.without(Traits::SAME_TYPES).syntax(parse_triple, print_triple);
static INTEGER_TRIPLE: OpSpec =
    family!(ternary INTEGERS).without(Traits::SAME_TYPES).syntax(parse_triple, print_triple);

static PACK: OpSpec =
    MATH.results(&[one("result", INT32)]).format("attr-dict $operand `:` type($operand) `->` type($result)");
static UNPACK: OpSpec = PACK.operands(&[one("operand", INT32)]);

const OF_ELEMENT: &str = "result type must match operand element type";

ops! { DIALECT;
    /// The nearest whole number, with halves going either way.
    ROUND "spirv.GL.Round" = FLOAT_UNARY.evaluate(|e| unary(e, f64::round));
    /// The nearest whole number, with halves going to the even one.
    ROUND_EVEN "spirv.GL.RoundEven" = FLOAT_UNARY.evaluate(|e| unary(e, f64::round_ties_even));
    /// The greatest whole number not above a float.
    FLOOR "spirv.GL.Floor" = FLOAT_UNARY.evaluate(|e| unary(e, f64::floor));
    /// The least whole number not below a float.
    CEIL "spirv.GL.Ceil" = FLOAT_UNARY.evaluate(|e| unary(e, f64::ceil));
    /// The square root.
    SQRT "spirv.GL.Sqrt" = FLOAT_UNARY.evaluate(|e| unary(e, f64::sqrt));
    /// The reciprocal of the square root.
    INVERSE_SQRT "spirv.GL.InverseSqrt" = FLOAT_UNARY.evaluate(|e| unary(e, |x| x.sqrt().recip()));
    /// The sine.
    SIN "spirv.GL.Sin" = SHORT_FLOAT_UNARY.evaluate(|e| unary(e, f64::sin));
    /// The cosine.
    COS "spirv.GL.Cos" = SHORT_FLOAT_UNARY.evaluate(|e| unary(e, f64::cos));
    /// The tangent.
    TAN "spirv.GL.Tan" = SHORT_FLOAT_UNARY.evaluate(|e| unary(e, f64::tan));
    /// The inverse sine.
    ASIN "spirv.GL.Asin" = SHORT_FLOAT_UNARY.evaluate(|e| unary(e, f64::asin));
    /// The inverse cosine.
    ACOS "spirv.GL.Acos" = SHORT_FLOAT_UNARY.evaluate(|e| unary(e, f64::acos));
    /// The inverse tangent.
    ATAN "spirv.GL.Atan" = SHORT_FLOAT_UNARY.evaluate(|e| unary(e, f64::atan));
    /// The hyperbolic sine.
    SINH "spirv.GL.Sinh" = SHORT_FLOAT_UNARY.evaluate(|e| unary(e, f64::sinh));
    /// The hyperbolic cosine.
    COSH "spirv.GL.Cosh" = SHORT_FLOAT_UNARY.evaluate(|e| unary(e, f64::cosh));
    /// The hyperbolic tangent.
    TANH "spirv.GL.Tanh" = SHORT_FLOAT_UNARY.evaluate(|e| unary(e, f64::tanh));
    /// The inverse hyperbolic sine.
    ASINH "spirv.GL.Asinh" = SHORT_FLOAT_UNARY.evaluate(|e| unary(e, libm::asinh));
    /// The inverse hyperbolic cosine.
    ACOSH "spirv.GL.Acosh" = SHORT_FLOAT_UNARY.evaluate(|e| unary(e, meaning::acosh));
    /// The inverse hyperbolic tangent.
    ATANH "spirv.GL.Atanh" = SHORT_FLOAT_UNARY.evaluate(|e| unary(e, libm::atanh));
    /// The natural exponential.
    EXP "spirv.GL.Exp" = SHORT_FLOAT_UNARY.evaluate(|e| unary(e, f64::exp));
    /// The natural logarithm.
    LOG "spirv.GL.Log" = SHORT_FLOAT_UNARY.evaluate(|e| unary(e, f64::ln));
    /// Two to a power.
    EXP2 "spirv.GL.Exp2" = SHORT_FLOAT_UNARY.evaluate(|e| unary(e, f64::exp2));
    /// The logarithm to base two.
    LOG2 "spirv.GL.Log2" = SHORT_FLOAT_UNARY.evaluate(|e| unary(e, f64::log2));
    /// Degrees as radians.
    RADIANS "spirv.GL.Radians" = SHORT_FLOAT_UNARY.evaluate(|e| unary(e, f64::to_radians));
    /// Radians as degrees.
    DEGREES "spirv.GL.Degrees" = SHORT_FLOAT_UNARY.evaluate(|e| unary(e, f64::to_degrees));
    /// A float less its floor.
    FRACT "spirv.GL.Fract" = FLOAT_UNARY.evaluate(|e| unary(e, |x| x - x.floor()));
    /// The sign of a float, as -1, 0 or 1.
    F_SIGN "spirv.GL.FSign" = FLOAT_UNARY.evaluate(|e| unary(e, |x| if x == 0.0 { x } else { x.signum() }));
    /// The magnitude of a float.
    F_ABS "spirv.GL.FAbs" = FLOAT_UNARY.evaluate(|e| Some(e.float(0)?.with_sign(false).into()));
    /// The wrapped magnitude of a signed integer.
    S_ABS "spirv.GL.SAbs" = INTEGER_UNARY.evaluate(|e| Some(e.int(0)?.abs().into()));
    /// The lesser float.
    F_MIN "spirv.GL.FMin" = FLOAT_BINARY.evaluate(|e| e.floats(|a, b| a.extreme(b, Less, false)));
    /// The lesser signed integer.
    S_MIN "spirv.GL.SMin" = INTEGER_BINARY.evaluate(|e| e.ints(|a, b| extreme(a, b, Less, true)));
    /// The lesser unsigned integer.
    U_MIN "spirv.GL.UMin" = INTEGER_BINARY.evaluate(|e| e.ints(|a, b| extreme(a, b, Less, false)));
    /// The greater float.
    F_MAX "spirv.GL.FMax" = FLOAT_BINARY.evaluate(|e| e.floats(|a, b| a.extreme(b, Greater, false)));
    /// The greater signed integer.
    S_MAX "spirv.GL.SMax" = INTEGER_BINARY.evaluate(|e| e.ints(|a, b| extreme(a, b, Greater, true)));
    /// The greater unsigned integer.
    U_MAX "spirv.GL.UMax" = INTEGER_BINARY.evaluate(|e| e.ints(|a, b| extreme(a, b, Greater, false)));
    /// The sign of an integer, as -1, 0 or 1.
    S_SIGN "spirv.GL.SSign" = INTEGER_UNARY.evaluate(|e| meaning::count(e, |a| a.low_i64().signum()));
    /// A positive float to a power.
    POW "spirv.GL.Pow" = family!(binary SHORT_FLOATS).evaluate(|e| real(e, |[x, y]| x.powf(y)));
    /// A float held between two bounds.
    F_CLAMP "spirv.GL.FClamp" = FLOAT_TRIPLE.evaluate(meaning::clamp_float);
    /// A signed integer held between two bounds.
    S_CLAMP "spirv.GL.SClamp" = INTEGER_TRIPLE.evaluate(|e| meaning::clamp(e, true));
    /// An unsigned integer held between two bounds.
    U_CLAMP "spirv.GL.UClamp" = INTEGER_TRIPLE.evaluate(|e| meaning::clamp(e, false));
    /// `x * y + z`.
    FMA "spirv.GL.Fma" = FLOAT_TRIPLE.evaluate(meaning::multiply_add);
    /// `x * (1 - a) + y * a`.
    F_MIX "spirv.GL.FMix" = MATH
        .operands(&[one("x", FLOATS), one("y", FLOATS), one("a", FLOATS)])
        .results(&[one("result", FLOATS)])
        .types(&[same(&["x", "y", "a", "result"])])
        .format("attr-dict $x `:` type($x) `,` $y `:` type($y) `,` $a `:` type($a) `->` type($result)")
        .evaluate(|e| real(e, |[x, y, a]| x * (1.0 - a) + y * a));
    /// A float's significand, from a half up to one, and its exponent.
    FREXP_STRUCT "spirv.GL.FrexpStruct" = MATH
        .operands(&[one("operand", FLOATS)])
        .results(&[one("result", STRUCT)])
        .format("attr-dict $operand `:` type($operand) `->` type($result)")
        .verify(verify_frexp);
    /// A float times two to an integer power.
    LDEXP "spirv.GL.Ldexp" = MATH
        .operands(&[one("x", FLOATS), one("exp", INTEGERS)])
        .results(&[one("y", FLOATS)])
        .types(&[same(&["x", "y"])])
        .format("attr-dict $x `:` type($x) `,` $exp `:` type($exp) `->` type($y)")
        .verify(verify_ldexp)
        .evaluate(meaning::scale);
    /// The length of a vector.
    LENGTH "spirv.GL.Length" = MATH
        .operands(&[one("operand", FLOATS)])
        .results(&[one("result", FLOAT)])
        .types(&[derived("result", "operand", Type::element, OF_ELEMENT)])
        .format("$operand attr-dict `:` type($operand) `->` type($result)");
    /// The distance between two points.
    DISTANCE "spirv.GL.Distance" = MATH
        .operands(&[one("p0", FLOATS), one("p1", FLOATS)])
        .results(&[one("result", FLOAT)])
        .types(&[same(&["p0", "p1"]), derived("result", "p0", Type::element, OF_ELEMENT)])
        .format("$p0 `,` $p1 attr-dict `:` type($p0) `,` type($p1) `->` type($result)");
    /// The cross product.
    CROSS "spirv.GL.Cross" = FLOAT_BINARY;
    /// The vector of length one in the same direction.
    NORMALIZE "spirv.GL.Normalize" = FLOAT_UNARY;
    /// A direction mirrored in the plane with this normal.
    REFLECT "spirv.GL.Reflect" = FLOAT_BINARY;
    /// The position of the lowest set bit, or -1.
    FIND_I_LSB "spirv.GL.FindILsb" = INTEGER_UNARY
        .evaluate(|e| meaning::count(e, |a| if a.is_zero() { -1 } else { a.trailing_zeros().into() }));
    /// The position of the highest bit that differs from the sign, or -1.
    FIND_S_MSB "spirv.GL.FindSMsb" = WORD_UNARY
        .evaluate(
            |e| meaning::count(e, |a| i64::from(if a.is_negative() { a.not() } else { a.clone() }.active_bits()) - 1),
        );
    /// The position of the highest set bit, or -1.
    FIND_U_MSB "spirv.GL.FindUMsb" = WORD_UNARY.evaluate(|e| meaning::count(e, |a| i64::from(a.active_bits()) - 1));
    /// Two floats as halves in one word.
    PACK_HALF_2X16 "spirv.GL.PackHalf2x16" = PACK.operands(&[one("operand", TWO_FLOAT32)]);
    /// The two halves in a word as floats.
    UNPACK_HALF_2X16 "spirv.GL.UnpackHalf2x16" = UNPACK.results(&[one("result", TWO_FLOAT32)]);
    /// Four floats from -1 to 1 as signed bytes in one word.
    PACK_SNORM_4X8 "spirv.GL.PackSnorm4x8" = PACK.operands(&[one("operand", FOUR_FLOAT32)]);
    /// The four signed bytes in a word as floats from -1 to 1.
    UNPACK_SNORM_4X8 "spirv.GL.UnpackSnorm4x8" = UNPACK.results(&[one("result", FOUR_FLOAT32)]);
}

fn parse_triple(p: &mut Parser, state: &mut OpState) -> Result {
    let operands = if p.at("(") { p.enclosed("()", parse_operands::<3>) } else { parse_operands(p) }?;
    p.attr_dict(state)?;
    let ty = p.colon_type()?;
    state.results.extend(ty.as_function().map_or(&[ty][..], |function| &function.results));
    p.add_operands(state, &operands, ty.as_function().map_or(&[ty; 3][..], |function| &function.inputs))
}

fn print_triple(p: &mut Printer, op: OpRef) {
    let is_uniform = op.operands().iter().all(|&operand| op.ty(operand) == op.result_type());
    p.put((if is_uniform { " " } else { "(" }, op.operands(), if is_uniform { "" } else { ")" }));
    p.attr_dict(op, &[]);
    p.put(" : ");
    match is_uniform {
        true => p.put(op.result_type()),
        false => p.function_type(&op.operand_types(), &[op.result_type()]),
    }
}

fn verify_frexp(op: OpRef) -> Result {
    let (input, ty) = (op.operand_type(0), op.result_type());
    let (Some(2), Some(significand), Some(exponent)) = (ty.member_count(), ty.member(0), ty.member(1)) else {
        return Err(op.bare_error("result type must be a struct type with two memebers"));
    };
    let complaint = match () {
        () if significand != input => "zero of the resulting struct type must be the same type as the operand",
        () if !exponent.element().is_integer() || exponent.element().width() != Some(32) => {
            "one of the resulting struct type must be a scalar or vector of 32 bit integer type"
        }
        () if exponent.shape() != input.shape() => {
            "one of the resulting struct type must have the same number of components as the operand type"
        }
        () => return Ok(()),
    };
    Err(op.bare_error(format_args!("member {complaint}")))
}

fn verify_ldexp(op: OpRef) -> Result {
    let (float, exponent) = (op.operand_type(0), op.operand_type(1));
    ensure!(float.is_vector() == exponent.is_vector(), op, "operands must both be scalars or vectors");
    ensure!(float.dims() == exponent.dims(), op, "operands must have the same number of elements");
    Ok(())
}
