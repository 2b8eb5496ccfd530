//! The ops of `arith`.

use std::cmp::Ordering::{Greater, Less};

use spirl_ir::prelude::*;

use super::attrs::{FAST_MATH_ATTR, FAST_MATH_FLAGS, OVERFLOW_ATTR};
use super::{
    DIALECT, FloatPredicate, IntPredicate, RoundingMode, cast_rewrites, checks, compare_rewrites, folds, meaning,
    rewrites,
};

fn is_sized_integer(ty: Type) -> bool {
    ty.is_signless() && ty.width() != Some(0)
}

fn is_integer_like(ty: Type) -> bool {
    is_like(ty, |ty| is_sized_integer(ty) || ty.is_index())
}

type_constraints! {
    INTEGER_LIKE "signless-non-zero-bitwidth-integer-like" = is_integer_like;
    FIXED_INTEGER_LIKE "signless-fixed-width-integer-like" = |ty| is_like(ty, is_sized_integer);
    INDEX_CASTABLE "signless-non-zero-bitwidth-integer-like or memref of signless-integer" =
        |ty| is_integer_like(if ty.is_memref() { ty.element() } else { ty });
    BITCASTABLE "signless-integer-or-float-like or memref of signless-integer or float" =
        |ty| is_sized_integer(ty.element()) || ty.element().is_float();
}

static ELEMENTWISE: OpSpec = OpSpec::NEW.with(Traits::PURE.and(Traits::ELEMENTWISE));

static INTEGER: OpSpec = ELEMENTWISE
    .operands(&[one("lhs", INTEGER_LIKE), one("rhs", INTEGER_LIKE)])
    .results(&[one("result", INTEGER_LIKE)])
    .with(Traits::SAME_TYPES)
    .format("$lhs `,` $rhs attr-dict `:` type($result)");
static SYMMETRIC: OpSpec = INTEGER.with(Traits::COMMUTATIVE);
static WRAPPING: OpSpec = INTEGER
    .attrs(&[OVERFLOW_ATTR])
    .format("$lhs `,` $rhs (`overflow` `` $overflowFlags^)? attr-dict `:` type($result)");
static EXACT: OpSpec = INTEGER
    .attrs(&[optional_attr("isExact", UNIT_ATTR)])
    .format("$lhs `,` $rhs (`exact` $isExact^)? attr-dict `:` type($result)");

static WITH_CARRY: OpSpec = INTEGER.without(Traits::SAME_TYPES);
static WIDE_PRODUCT: OpSpec = WITH_CARRY
    .results(&[one("low", INTEGER_LIKE), one("high", INTEGER_LIKE)])
    .with(Traits::COMMUTATIVE)
    .types(&[same(&["lhs", "rhs", "low", "high"])])
    .format("$lhs `,` $rhs attr-dict `:` type($lhs)")
    .fold(folds::wide_product);

/// An elementwise op of two floats of one type, with fast-math flags.
pub static FLOAT_BINARY: OpSpec = ELEMENTWISE
    .operands(&[one("lhs", FLOAT_LIKE), one("rhs", FLOAT_LIKE)])
    .results(&[one("result", FLOAT_LIKE)])
    .attrs(&[FAST_MATH_ATTR])
    .with(Traits::SAME_TYPES)
    .format("$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)");
/// An elementwise op of one float, with fast-math flags.
pub static FLOAT_UNARY: OpSpec = FLOAT_BINARY
    .operands(&[one("operand", FLOAT_LIKE)])
    .format("$operand (`fastmath` `` $fastmath^)? attr-dict `:` type($result)");
static FLOAT_EXTREME: OpSpec = FLOAT_BINARY.with(Traits::COMMUTATIVE).fold(folds::float_extreme);

static CAST: OpSpec = ELEMENTWISE
    .with(Traits::SAME_SHAPES)
    .types(&[holds(checks::keeps_tensor_shape, "input and output have the same tensor dimensions")])
    .format("$in attr-dict `:` type($in) `to` type($out)")
    .verify(checks::cast);
static INTEGER_CAST: OpSpec = CAST
    .operands(&[one("in", FIXED_INTEGER_LIKE)])
    .results(&[one("out", FIXED_INTEGER_LIKE)])
    .evaluate(meaning::resize::<false>);
static FLOAT_CAST: OpSpec = CAST.operands(&[one("in", FLOAT_LIKE)]).results(&[one("out", FLOAT_LIKE)]);
static TO_FLOAT: OpSpec = FLOAT_CAST.operands(&[one("in", FIXED_INTEGER_LIKE)]);
static FROM_FLOAT: OpSpec = FLOAT_CAST.results(&[one("out", FIXED_INTEGER_LIKE)]);
static TO_OR_FROM_INDEX: OpSpec = CAST
    .operands(&[one("in", INDEX_CASTABLE)])
    .results(&[one("out", INDEX_CASTABLE)])
    .rewrites(&[cast_rewrites::index_round_trip, cast_rewrites::index_of_extension]);
static SCALING_CAST: OpSpec =
    FLOAT_CAST.operands(&[one("in", FLOAT_LIKE), one("scale", FLOAT_LIKE)]).without(Traits::SAME_SHAPES);
const OPTIONAL_FAST_MATH: AttrDef = optional_attr("fastmath", FAST_MATH_FLAGS);
const ROUNDING: AttrDef = optional_attr("roundingmode", RoundingMode::ATTR);

static COMPARISON: OpSpec = ELEMENTWISE
    .results(&[one("result", BOOL_LIKE)])
    .with(Traits::SAME_OPERAND_TYPES)
    .types(&[derived("result", "lhs", bool_like, "result type has i1 element type and same shape as operands")]);

ops! { DIALECT;
    /// An integer, float or elements constant.
    CONSTANT "arith.constant" = OpSpec::NEW
        .attrs(&[required("value", TYPED_ATTR)])
        .results(&[one("result", ANY)])
        .with(Traits::PURE.and(Traits::CONSTANT))
        .types(&[same(&["value", "result"])])
        .format("attr-dict $value")
        .verify(checks::constant)
        .names(name_constant);

    /// The sum, which wraps.
    ADDI "arith.addi" = WRAPPING.with(Traits::COMMUTATIVE).evaluate(|e| e.ints(Int::add)).fold(folds::addi)
        .rewrites(&[rewrites::merge_offsets, rewrites::add_negated]);
    /// The difference, which wraps.
    SUBI "arith.subi" = WRAPPING.evaluate(|e| e.ints(Int::sub)).fold(folds::subi)
        .rewrites(&[rewrites::merge_offsets, rewrites::subtract_minuend]);
    /// The product, which wraps.
    MULI "arith.muli" = WRAPPING.with(Traits::COMMUTATIVE).evaluate(|e| e.ints(Int::mul)).fold(folds::muli)
        .rewrites(&[rewrites::merge_factors]);
    /// The unsigned quotient.
    DIVUI "arith.divui" = EXACT.evaluate(|e| e.try_ints(|a, b| a.div(b, false))).fold(folds::divide)
        .speculatable(meaning::has_safe_divisor::<false>);
    /// The signed quotient, rounded towards zero.
    DIVSI "arith.divsi" = EXACT.evaluate(|e| e.try_ints(|a, b| a.div(b, true))).fold(folds::divide)
        .speculatable(meaning::has_safe_divisor::<true>);
    /// The unsigned quotient, rounded up.
    CEILDIVUI "arith.ceildivui" = INTEGER.evaluate(|e| e.try_ints(|a, b| a.ceil_div(b, false))).fold(folds::divide)
        .speculatable(meaning::has_safe_divisor::<false>);
    /// The signed quotient, rounded up.
    CEILDIVSI "arith.ceildivsi" = INTEGER.evaluate(|e| e.try_ints(|a, b| a.ceil_div(b, true))).fold(folds::divide)
        .speculatable(meaning::has_safe_divisor::<true>);
    /// The signed quotient, rounded down.
    FLOORDIVSI "arith.floordivsi" = INTEGER.evaluate(|e| e.try_ints(Int::floor_div)).fold(folds::divide)
        .speculatable(meaning::has_safe_divisor::<true>);
    /// The unsigned remainder.
    REMUI "arith.remui" = INTEGER.evaluate(|e| e.try_ints(|a, b| a.rem(b, false))).fold(folds::remainder)
        .speculatable(meaning::has_safe_divisor::<false>);
    /// The signed remainder, with the dividend's sign.
    REMSI "arith.remsi" = INTEGER.evaluate(|e| e.try_ints(|a, b| a.rem(b, true))).fold(folds::remainder)
        .speculatable(meaning::has_safe_divisor::<true>);
    /// Bitwise and.
    ANDI "arith.andi" = SYMMETRIC.with(Traits::IDEMPOTENT).evaluate(|e| e.ints(Int::and)).fold(folds::andi)
        .rewrites(&[cast_rewrites::narrow_bitwise]);
    /// Bitwise or.
    ORI "arith.ori" = SYMMETRIC.with(Traits::IDEMPOTENT).evaluate(|e| e.ints(Int::or)).fold(folds::ori)
        .rewrites(&[cast_rewrites::narrow_bitwise]);
    /// Bitwise exclusive or.
    XORI "arith.xori" = SYMMETRIC.evaluate(|e| e.ints(Int::xor)).fold(folds::xori)
        .rewrites(&[compare_rewrites::invert_comparison, cast_rewrites::narrow_bitwise]);
    /// A left shift; poison from the width on.
    SHLI "arith.shli" = WRAPPING.evaluate(|e| meaning::shift(e, Int::shl)).fold(folds::shift);
    /// A right shift that fills with zeros; poison from the width on.
    SHRUI "arith.shrui" = EXACT.evaluate(|e| meaning::shift(e, Int::lshr)).fold(folds::shift);
    /// A right shift that fills with the sign; poison from the width on.
    SHRSI "arith.shrsi" = EXACT.evaluate(|e| meaning::shift(e, Int::ashr)).fold(folds::shift);
    /// The signed maximum.
    MAXSI "arith.maxsi" = SYMMETRIC.evaluate(|e| meaning::extreme(e, Greater, true)).fold(|b, op| folds::extreme(b, op, Greater, true));
    /// The unsigned maximum.
    MAXUI "arith.maxui" = SYMMETRIC.evaluate(|e| meaning::extreme(e, Greater, false)).fold(|b, op| folds::extreme(b, op, Greater, false));
    /// The signed minimum.
    MINSI "arith.minsi" = SYMMETRIC.evaluate(|e| meaning::extreme(e, Less, true)).fold(|b, op| folds::extreme(b, op, Less, true));
    /// The unsigned minimum.
    MINUI "arith.minui" = SYMMETRIC.evaluate(|e| meaning::extreme(e, Less, false)).fold(|b, op| folds::extreme(b, op, Less, false));

    /// The sum, and whether it wrapped as unsigned.
    ADDUI_EXTENDED "arith.addui_extended" = WITH_CARRY
        .results(&[one("sum", INTEGER_LIKE), one("overflow", BOOL_LIKE)])
        .with(Traits::COMMUTATIVE)
        .types(&[same(&["lhs", "rhs", "sum"])])
        .format("$lhs `,` $rhs attr-dict `:` type($sum) `,` type($overflow)")
        .evaluate(|e| meaning::with_carry(e, Int::add))
        .fold(folds::with_carry)
        .rewrites(&[|b, op| rewrites::drop_second_result(b, op, &ADDI)]);
    /// The difference, and whether it wrapped as unsigned.
    SUBUI_EXTENDED "arith.subui_extended" = WITH_CARRY
        .results(&[one("diff", INTEGER_LIKE), one("borrow", BOOL_LIKE)])
        .types(&[same(&["lhs", "rhs", "diff"])])
        .format("$lhs `,` $rhs attr-dict `:` type($diff) `,` type($borrow)")
        .evaluate(|e| meaning::with_carry(e, Int::sub))
        .fold(folds::with_carry)
        .rewrites(&[|b, op| rewrites::drop_second_result(b, op, &SUBI)]);
    /// Both halves of the signed product.
    MULSI_EXTENDED "arith.mulsi_extended" = WIDE_PRODUCT.evaluate(meaning::wide_product::<true>)
        .rewrites(&[|b, op| rewrites::drop_second_result(b, op, &MULI), rewrites::signed_product_by_one]);
    /// Both halves of the unsigned product.
    MULUI_EXTENDED "arith.mului_extended" = WIDE_PRODUCT.evaluate(meaning::wide_product::<false>)
        .rewrites(&[|b, op| rewrites::drop_second_result(b, op, &MULI)]);

    /// The float with the other sign.
    NEGF "arith.negf" = FLOAT_UNARY.with(Traits::INVOLUTION).evaluate(|e| Some(e.float(0)?.neg().into()));
    /// The float sum.
    ADDF "arith.addf" = FLOAT_BINARY.with(Traits::COMMUTATIVE).evaluate(|e| e.floats(Float::add))
        .fold(|b, op| folds::float_identity(b, op, -0.0));
    /// The float difference.
    SUBF "arith.subf" = FLOAT_BINARY.evaluate(|e| e.floats(Float::sub)).fold(|b, op| folds::float_identity(b, op, 0.0));
    /// The float product.
    MULF "arith.mulf" = FLOAT_BINARY.with(Traits::COMMUTATIVE).evaluate(|e| e.floats(Float::mul)).fold(folds::mulf)
        .rewrites(&[rewrites::cancel_negations]);
    /// The float quotient.
    DIVF "arith.divf" = FLOAT_BINARY.evaluate(|e| e.floats(Float::div)).fold(|b, op| folds::float_identity(b, op, 1.0))
        .rewrites(&[rewrites::cancel_negations]);
    /// The float remainder, with the dividend's sign.
    REMF "arith.remf" = FLOAT_BINARY.evaluate(|e| e.floats(Float::rem));
    /// The greater float; a NaN if either is one.
    MAXIMUMF "arith.maximumf" = FLOAT_EXTREME.evaluate(|e| e.floats(|a, b| a.extreme(b, Greater, true)));
    /// The lesser float; a NaN if either is one.
    MINIMUMF "arith.minimumf" = FLOAT_EXTREME.evaluate(|e| e.floats(|a, b| a.extreme(b, Less, true)));
    /// The greater float; the other if one is a NaN.
    MAXNUMF "arith.maxnumf" = FLOAT_EXTREME.evaluate(|e| e.floats(|a, b| a.extreme(b, Greater, false)));
    /// The lesser float; the other if one is a NaN.
    MINNUMF "arith.minnumf" = FLOAT_EXTREME.evaluate(|e| e.floats(|a, b| a.extreme(b, Less, false)));

    /// Widens an integer with zeros.
    EXTUI "arith.extui" = INTEGER_CAST.fold(folds::extend_twice);
    /// Widens an integer with its sign.
    EXTSI "arith.extsi" = INTEGER_CAST.evaluate(meaning::resize::<true>).fold(folds::extend_twice)
        .rewrites(&[cast_rewrites::sign_of_zero_extension]);
    /// The low bits of an integer.
    TRUNCI "arith.trunci" = INTEGER_CAST
        .attrs(&[OVERFLOW_ATTR])
        .format("$in (`overflow` `` $overflowFlags^)? attr-dict `:` type($in) `to` type($out)")
        .fold(folds::trunci)
        .rewrites(&[cast_rewrites::extend_less, cast_rewrites::truncate_shifted]);
    /// Widens a float.
    EXTF "arith.extf" = FLOAT_CAST
        .attrs(&[OPTIONAL_FAST_MATH])
        .format("$in (`fastmath` `` $fastmath^)? attr-dict `:` type($in) `to` type($out)")
        .evaluate(meaning::convert)
        .fold(folds::extf);
    /// Rounds a float to a narrower format.
    TRUNCF "arith.truncf" = FLOAT_CAST
        .attrs(&[ROUNDING, OPTIONAL_FAST_MATH])
        .format("$in ($roundingmode^)? (`fastmath` `` $fastmath^)? attr-dict `:` type($in) `to` type($out)")
        .evaluate(meaning::convert)
        .fold(folds::truncf)
        .rewrites(&[cast_rewrites::convert_directly]);
    /// Widens a float and multiplies it by a scale.
    SCALING_EXTF "arith.scaling_extf" = SCALING_CAST
        .attrs(&[OPTIONAL_FAST_MATH])
        .format("$in `,` $scale (`fastmath` `` $fastmath^)? attr-dict `:` type($in) `,` type($scale) `to` type($out)");
    /// Divides a float by a scale and rounds it to a narrower format.
    SCALING_TRUNCF "arith.scaling_truncf" = SCALING_CAST
        .attrs(&[ROUNDING, OPTIONAL_FAST_MATH])
        .format("$in `,` $scale ($roundingmode^)? (`fastmath` `` $fastmath^)? attr-dict `:` type($in) `,` type($scale) `to` type($out)");
    /// The float nearest to an unsigned integer.
    UITOFP "arith.uitofp" = TO_FLOAT.evaluate(|e| Some(Float::from_int(e.float_kind()?, e.int(0)?, false).into()));
    /// The float nearest to a signed integer.
    SITOFP "arith.sitofp" = TO_FLOAT.evaluate(|e| Some(Float::from_int(e.float_kind()?, e.int(0)?, true).into()));
    /// A float rounded towards zero, as an unsigned integer; poison if it does not fit.
    FPTOUI "arith.fptoui" = FROM_FLOAT.evaluate(|e| Some(e.float(0)?.to_int(e.width, false)?.into()));
    /// A float rounded towards zero, as a signed integer; poison if it does not fit.
    FPTOSI "arith.fptosi" = FROM_FLOAT.evaluate(|e| Some(e.float(0)?.to_int(e.width, true)?.into()));
    /// Converts between `index` and an integer, extending with the sign.
    INDEX_CAST "arith.index_cast" = TO_OR_FROM_INDEX.evaluate(meaning::resize::<true>);
    /// Converts between `index` and an integer, extending with zeros.
    INDEX_CASTUI "arith.index_castui" = TO_OR_FROM_INDEX.evaluate(meaning::resize::<false>);
    /// The same bits as another type.
    BITCAST "arith.bitcast" = CAST
        .operands(&[one("in", BITCASTABLE)])
        .results(&[one("out", BITCASTABLE)])
        .with(Traits::CAST)
        .evaluate(|e| Some(Scalar::from_bits(e.ty, e.operands.first()?.to_bits())))
        .rewrites(&[cast_rewrites::bitcast_twice]);

    /// Compares integers.
    CMPI "arith.cmpi" = COMPARISON
        .attrs(&[required("predicate", IntPredicate::ATTR)])
        .operands(&[one("lhs", INTEGER_LIKE), one("rhs", INTEGER_LIKE)])
        .format("$predicate `,` $lhs `,` $rhs attr-dict `:` type($lhs)")
        .evaluate(|e| IntPredicate::of_op(e.op).and_then(|predicate| e.ints(|a, b| predicate.holds(a, b))))
        .fold(folds::cmpi)
        .rewrites(&[compare_rewrites::compare_unextended]);
    /// Compares floats.
    CMPF "arith.cmpf" = COMPARISON
        .attrs(&[required("predicate", FloatPredicate::ATTR), FAST_MATH_ATTR])
        .operands(&[one("lhs", FLOAT_LIKE), one("rhs", FLOAT_LIKE)])
        .format("$predicate `,` $lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs)")
        .evaluate(|e| FloatPredicate::of_op(e.op).and_then(|predicate| e.floats(|a, b| predicate.accepts(a.compare(b)))))
        .fold(folds::cmpf)
        .rewrites(&[compare_rewrites::compare_as_integers]);
    /// One of two values, by a condition for the whole or for each element.
    SELECT "arith.select" = ELEMENTWISE
        .operands(&[one("condition", BOOL_LIKE), one("true_value", ANY), one("false_value", ANY)])
        .results(&[one("result", ANY)])
        .types(&[
            same(&["true_value", "false_value", "result"]),
            holds(checks::has_fitting_condition, "condition is signless i1 or has matching shape"),
        ])
        .directives(&[&SELECT_TYPES])
        .format("$condition `,` $true_value `,` $false_value attr-dict `:` custom<Types>(type($condition), type($result))")
        .verify(checks::select)
        .evaluate(|e| e.operands.get(if e.int(0)?.is_zero() { 2 } else { 1 }).cloned())
        .fold(folds::select)
        .rewrites(&[compare_rewrites::select_again, compare_rewrites::select_on_complement, compare_rewrites::select_bit]);
}

/// The result's type, after the condition's if that is not `i1`.
static SELECT_TYPES: Directive = Directive {
    name: "Types",
    parse: |p, state, fields| {
        let first = p.ty()?;
        let (condition, result) = if p.eat(",") { (first, p.ty()?) } else { (Type::I1, first) };
        state.set_types(fields[0], &[condition]);
        state.set_types(fields[1], &[result]);
        Ok(())
    },
    print: |p, op, _| {
        p.put((Some(op.operand_type(0)).filter(|ty| ty.is_shaped()).map(|ty| (ty, ", ")), op.result_type()))
    },
};

fn name_constant(op: OpRef, names: &mut Namer) {
    let (result, ty) = (op.result(0), op.result_type());
    match op.ir.constant(result).and_then(Attr::as_int).map(|int| (int, int.to_i64())) {
        None => names.set(result, format_args!("cst")),
        Some((int, _)) if ty == Type::I1 => names.set(result, format_args!("{}", !int.is_zero())),
        Some((_, Some(value))) if ty.is_index() => names.set(result, format_args!("c{value}")),
        Some((_, Some(value))) => names.set(result, format_args!("c{value}_{ty}")),
        Some((int, None)) => names.set(result, format_args!("c{}_{ty}", int.to_big(true))),
    }
}
