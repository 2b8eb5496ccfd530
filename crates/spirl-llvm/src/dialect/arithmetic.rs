//! Constants, arithmetic, comparisons and casts.

use spirl_dialects::arith::{FloatPredicate, IntPredicate};
use spirl_ir::prelude::*;

use super::*;

type_constraints! {
    COMPARABLE "signless integer or LLVM pointer type, or a vector of them" =
        |ty| is_scalar_or_vector(ty, |ty| ty.is_signless() || is_pointer(ty));
    NOT_AGGREGATE "LLVM-compatible non-aggregate type" = |ty| is_value_type(ty) && (is_pointer(ty) || LlvmType::of(ty).is_none());
    POINTERS "LLVM pointer type or LLVM dialect-compatible vector of LLVM pointer type" = |ty| is_scalar_or_vector(ty, is_pointer);
}

// The predicates have the values of arith's, and are written in quotes.
attr_constraints! {
    INT_PREDICATE "llvm.icmp comparison predicate" = |attr| IntPredicate::of(attr).is_some(), AttrSyntax::Custom(
        |p| p.enum_attr(IntPredicate::DEF),
        |p, attr| p.put(("\"", IntPredicate::of(attr).map(IntPredicate::name), "\"")),
    );
    FLOAT_PREDICATE "llvm.fcmp comparison predicate" = |attr| FloatPredicate::of(attr).is_some(), AttrSyntax::Custom(
        |p| {
            let (at, name) = (p.pos(), p.string()?);
            let value = FloatPredicate::DEF.case(name.trim_start_matches('_'));
            value.map(|value| FloatPredicate::DEF.attr(value)).ok_or_else(|| p.op_error(at, format_args!("unknown predicate '{name}'")))
        },
        |p, attr| {
            let name = FloatPredicate::of(attr).map_or("", FloatPredicate::name);
            p.put(("\"", matches!(name, "true" | "false").then_some("_"), name, "\""));
        },
    );
}

const OVERFLOW_ATTR: &AttrConstraint = &AttrConstraint::of_enum(&OVERFLOW);
const OVERFLOW_FLAGS: AttrDef = defaulted("overflowFlags", OVERFLOW_ATTR, || OVERFLOW.attr(0));

static NULLARY: OpSpec =
    OpSpec::NEW.results(&[one("res", VALUE)]).with(Traits::PURE).format("attr-dict `:` type($res)");
static INTEGER: OpSpec = NULLARY
    .operands(&[one("lhs", INTEGERS), one("rhs", INTEGERS)])
    .with(Traits::SAME_TYPES)
    .format("$lhs `,` $rhs attr-dict `:` type($res)");
static WRAPPING: OpSpec = INTEGER
    .attrs(&[OVERFLOW_FLAGS])
    .format("$lhs `,` $rhs (`overflow` `<` $overflowFlags^ `>`)? attr-dict `:` type($res)");
static EXACT: OpSpec = INTEGER
    .attrs(&[optional_attr("isExact", UNIT_ATTR)])
    .format("(`exact` $isExact^)? $lhs `,` $rhs attr-dict `:` type($res)");
static FLOAT: OpSpec = INTEGER.operands(&[one("lhs", FLOATS), one("rhs", FLOATS)]).attrs(&[FAST_MATH_FLAGS]);
static COMPARISON: OpSpec = NULLARY
    .results(&[one("res", BOOLS)])
    .with(Traits::SAME_OPERAND_TYPES)
    .types(&[derived("res", "lhs", bool_like, "result type has i1 element type and same shape as operands")])
    .format("$predicate $lhs `,` $rhs attr-dict `:` type($lhs)");
static CAST: OpSpec = NULLARY.with(Traits::SAME_SHAPES).format("$arg attr-dict `:` type($arg) `to` type($res)");
static INTEGER_CAST: OpSpec = CAST.operands(&[one("arg", INTEGERS)]).results(&[one("res", INTEGERS)]);
static FLOAT_CAST: OpSpec = CAST.operands(&[one("arg", FLOATS)]).results(&[one("res", FLOATS)]);
static TO_FLOAT: OpSpec = INTEGER_CAST.results(&[one("res", FLOATS)]);
static FROM_FLOAT: OpSpec = FLOAT_CAST.results(&[one("res", INTEGERS)]);

ops! { DIALECT;
    /// A number, or a vector or array of numbers.
    CONSTANT "llvm.mlir.constant" = NULLARY
        .attrs(&[required("value", ANY_ATTR)])
        .format("`(` $value `)` attr-dict `:` type($res)")
        .verify(verify_constant);
    /// A value that makes whatever depends on it poison.
    POISON "llvm.mlir.poison" = NULLARY;
    /// Any value, which may differ at each use.
    UNDEF "llvm.mlir.undef" = NULLARY;
    /// The value whose bits are all zero.
    ZERO "llvm.mlir.zero" = NULLARY;
    /// The operand, or some fixed value if that is poison.
    FREEZE "llvm.freeze" = INTEGER.operands(&[one("val", VALUE)]).format("$val attr-dict `:` type($val)");

    /// The sum, which wraps.
    ADD "llvm.add" = WRAPPING;
    /// The difference, which wraps.
    SUB "llvm.sub" = WRAPPING;
    /// The product, which wraps.
    MUL "llvm.mul" = WRAPPING;
    /// The unsigned quotient.
    UDIV "llvm.udiv" = EXACT.without(Traits::SPECULATABLE);
    /// The signed quotient, rounded towards zero.
    SDIV "llvm.sdiv" = EXACT.without(Traits::SPECULATABLE);
    /// The unsigned remainder.
    UREM "llvm.urem" = INTEGER.without(Traits::SPECULATABLE);
    /// The signed remainder, with the dividend's sign.
    SREM "llvm.srem" = INTEGER.without(Traits::SPECULATABLE);
    /// Bitwise and.
    AND "llvm.and" = INTEGER;
    /// Bitwise or.
    OR "llvm.or" = INTEGER;
    /// Bitwise exclusive or.
    XOR "llvm.xor" = INTEGER;
    /// A left shift; poison from the width on.
    SHL "llvm.shl" = WRAPPING;
    /// A right shift that fills with zeros; poison from the width on.
    LSHR "llvm.lshr" = EXACT;
    /// A right shift that fills with the sign; poison from the width on.
    ASHR "llvm.ashr" = EXACT;

    /// The float sum.
    FADD "llvm.fadd" = FLOAT;
    /// The float difference.
    FSUB "llvm.fsub" = FLOAT;
    /// The float product.
    FMUL "llvm.fmul" = FLOAT;
    /// The float quotient.
    FDIV "llvm.fdiv" = FLOAT;
    /// The float remainder, with the dividend's sign.
    FREM "llvm.frem" = FLOAT;
    /// The float with the other sign.
    FNEG "llvm.fneg" = FLOAT.operands(&[one("operand", FLOATS)]).format("$operand attr-dict `:` type($res)");

    /// Compares integers or pointers.
    ICMP "llvm.icmp" =
        COMPARISON.operands(&[one("lhs", COMPARABLE), one("rhs", COMPARABLE)]).attrs(&[required("predicate", INT_PREDICATE)]);
    /// Compares floats.
    FCMP "llvm.fcmp" = COMPARISON
        .operands(&[one("lhs", FLOATS), one("rhs", FLOATS)])
        .attrs(&[required("predicate", FLOAT_PREDICATE), FAST_MATH_FLAGS]);
    /// One of two values, by a condition for the whole or for each element.
    SELECT "llvm.select" = NULLARY
        .operands(&[one("condition", BOOLS), one("trueValue", VALUE), one("falseValue", VALUE)])
        .attrs(&[FAST_MATH_FLAGS])
        .types(&[
            same(&["trueValue", "falseValue", "res"]),
            holds(|op| [Type::I1, bool_like(op.result_type())].contains(&op.operand_type(0)), "condition has a matching shape"),
        ])
        .format("$condition `,` $trueValue `,` $falseValue attr-dict `:` type($condition) `,` type($res)");

    /// The low bits of an integer.
    TRUNC "llvm.trunc" = INTEGER_CAST
        .attrs(&[OVERFLOW_FLAGS])
        .format("$arg (`overflow` `<` $overflowFlags^ `>`)? attr-dict `:` type($arg) `to` type($res)")
        .verify(verify_resize::<false>);
    /// Widens an integer with zeros.
    ZEXT "llvm.zext" = INTEGER_CAST.verify(verify_resize::<true>);
    /// Widens an integer with its sign.
    SEXT "llvm.sext" = INTEGER_CAST.verify(verify_resize::<true>);
    /// Rounds a float to a narrower format.
    FPTRUNC "llvm.fptrunc" = FLOAT_CAST.verify(verify_resize::<false>);
    /// Widens a float.
    FPEXT "llvm.fpext" = FLOAT_CAST.verify(verify_resize::<true>);
    /// The float nearest to an unsigned integer.
    UITOFP "llvm.uitofp" = TO_FLOAT;
    /// The float nearest to a signed integer.
    SITOFP "llvm.sitofp" = TO_FLOAT;
    /// A float rounded towards zero, as an unsigned integer; poison if it does not fit.
    FPTOUI "llvm.fptoui" = FROM_FLOAT;
    /// A float rounded towards zero, as a signed integer; poison if it does not fit.
    FPTOSI "llvm.fptosi" = FROM_FLOAT;
    /// The same bits as another type.
    BITCAST "llvm.bitcast" = CAST
        .operands(&[one("arg", NOT_AGGREGATE)])
        .results(&[one("res", NOT_AGGREGATE)])
        .without(Traits::SAME_SHAPES)
        .verify(verify_bitcast);
    /// A pointer's address.
    PTRTOINT "llvm.ptrtoint" = INTEGER_CAST.operands(&[one("arg", POINTERS)]);
    /// The pointer with an address.
    INTTOPTR "llvm.inttoptr" = INTEGER_CAST.results(&[one("res", POINTERS)]);
    /// A pointer to the same place in another address space.
    ADDRSPACECAST "llvm.addrspacecast" = CAST.operands(&[one("arg", POINTERS)]).results(&[one("res", POINTERS)]);
}

fn verify_resize<const WIDENS: bool>(op: OpRef) -> Result {
    let (from, to) = (op.operand_type(0).element().width(), op.result_type().element().width());
    let relation = if WIDENS { "wider" } else { "narrower" };
    ensure!(if WIDENS { to > from } else { to < from }, op, "result type must be {relation} than the operand type");
    Ok(())
}

fn verify_bitcast(op: OpRef) -> Result {
    let (from, to) = (op.operand_type(0), op.result_type());
    let bits = |ty: Type| Some(i64::from(ty.element().width()?).saturating_mul(ty.element_count().unwrap_or(1)));
    ensure!(from == to || bits(from).is_some() && bits(from) == bits(to), op, "cannot cast '{from}' to '{to}'");
    Ok(())
}

fn verify_constant(op: OpRef) -> Result {
    let fits = op.attr("value").is_some_and(|value| holds_constant(op.result_type(), value));
    ensure!(fits, op, "attribute and type are incompatible");
    Ok(())
}

/// Whether `value` has as many numbers as a `ty`, and of the right type.
pub fn holds_constant(mut ty: Type, value: Attr) -> bool {
    // The innermost type, and how many of those there are.
    let mut count = 1i64;
    while let Some(&LlvmType::Array(length, element)) = LlvmType::of(ty) {
        (ty, count) = (element, count.saturating_mul(length as i64));
    }
    let (own, count) = (value.ty().unwrap_or(Type::NONE), count.saturating_mul(ty.element_count().unwrap_or(1)));
    let (given, wanted) = (own.element(), ty.element());
    // A float that LLVM lacks stands for its bits.
    let fits = given == wanted
        || wanted.is_signless() && given.is_scalar() && (!given.is_float() || given.width() == wanted.width());
    fits && own.element_count().unwrap_or(1) == count
}
