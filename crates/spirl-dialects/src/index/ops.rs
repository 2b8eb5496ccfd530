//! The ops of `index`.

use std::cmp::Ordering::{Greater, Less};

use spirl_ir::prelude::*;

use super::folds::{self, binary, extreme, shift};
use super::{DIALECT, PREDICATE};

type_constraints! {
    INTEGER_OR_INDEX "integer or index" = |ty| ty.is_integer() || ty.is_index();
}

static DIVISION: OpSpec = OpSpec::NEW
    .operands(&[one("lhs", INDEX), one("rhs", INDEX)])
    .results(&[one("result", INDEX)])
    .with(Traits::NO_EFFECT)
    .format("$lhs `,` $rhs attr-dict");
static BINARY: OpSpec = DIVISION.with(Traits::PURE);
static ASSOCIATIVE: OpSpec = BINARY.with(Traits::COMMUTATIVE).rewrites(&[folds::merge_constants]);
static CAST: OpSpec = OpSpec::NEW
    .operands(&[one("input", INTEGER_OR_INDEX)])
    .results(&[one("output", INTEGER_OR_INDEX)])
    .with(Traits::PURE)
    .format("$input attr-dict `:` type($input) `to` type($output)")
    .verify(verify_cast);
static LITERAL: OpSpec = OpSpec::NEW.with(Traits::PURE.and(Traits::CONSTANT)).format("attr-dict $value");

ops! { DIALECT;
    /// The sum, which wraps.
    ADD "index.add" = ASSOCIATIVE.evaluate(|e| e.ints(Int::add)).fold(folds::zero_offset);
    /// The difference, which wraps.
    SUB "index.sub" = BINARY.evaluate(|e| e.ints(Int::sub)).fold(folds::zero_offset);
    /// The product, which wraps.
    MUL "index.mul" = ASSOCIATIVE.evaluate(|e| e.ints(Int::mul)).fold(folds::mul);
    /// The signed quotient, rounded towards zero.
    DIVS "index.divs" = DIVISION.evaluate(|e| binary(e, |a, b| a.div(b, true)));
    /// The unsigned quotient.
    DIVU "index.divu" = DIVISION.evaluate(|e| binary(e, |a, b| a.div(b, false)));
    /// The signed quotient, rounded up.
    CEILDIVS "index.ceildivs" = DIVISION.evaluate(|e| binary(e, |a, b| a.ceil_div(b, true)));
    /// The unsigned quotient, rounded up.
    CEILDIVU "index.ceildivu" = DIVISION.evaluate(|e| binary(e, |a, b| a.ceil_div(b, false)));
    /// The signed quotient, rounded down.
    FLOORDIVS "index.floordivs" = DIVISION.evaluate(|e| binary(e, Int::floor_div));
    /// The signed remainder, with the dividend's sign.
    REMS "index.rems" = DIVISION.evaluate(|e| binary(e, |a, b| a.rem(b, true)));
    /// The unsigned remainder.
    REMU "index.remu" = DIVISION.evaluate(|e| binary(e, |a, b| a.rem(b, false)));
    /// The signed maximum.
    MAXS "index.maxs" = ASSOCIATIVE.evaluate(|e| extreme(e, Greater, true));
    /// The unsigned maximum.
    MAXU "index.maxu" = ASSOCIATIVE.evaluate(|e| extreme(e, Greater, false));
    /// The signed minimum.
    MINS "index.mins" = ASSOCIATIVE.evaluate(|e| extreme(e, Less, true));
    /// The unsigned minimum.
    MINU "index.minu" = ASSOCIATIVE.evaluate(|e| extreme(e, Less, false));
    /// A left shift; poison from the width on.
    SHL "index.shl" = BINARY.evaluate(|e| shift(e, Int::shl));
    /// A right shift that fills with the sign; poison from the width on.
    SHRS "index.shrs" = BINARY.evaluate(|e| shift(e, Int::ashr));
    /// A right shift that fills with zeros; poison from the width on.
    SHRU "index.shru" = BINARY.evaluate(|e| shift(e, Int::lshr));
    /// Bitwise and.
    AND "index.and" = ASSOCIATIVE.evaluate(|e| e.ints(Int::and));
    /// Bitwise or.
    OR "index.or" = ASSOCIATIVE.evaluate(|e| e.ints(Int::or));
    /// Bitwise exclusive or.
    XOR "index.xor" = ASSOCIATIVE.evaluate(|e| e.ints(Int::xor));
    /// Converts between `index` and an integer, extending with the sign.
    CASTS "index.casts" = CAST.evaluate(folds::cast::<true>);
    /// Converts between `index` and an integer, extending with zeros.
    CASTU "index.castu" = CAST.evaluate(folds::cast::<false>);
    /// Compares two indices.
    CMP "index.cmp" = BINARY
        .attrs(&[required("pred", &AttrConstraint::of_enum(&PREDICATE))])
        .results(&[one("result", I1)])
        .format("`` $pred `(` $lhs `,` $rhs `)` attr-dict")
        .evaluate(folds::compare)
        .fold(folds::cmp)
        .rewrites(&[folds::compare_difference]);
    /// The width of `index` in bits.
    SIZEOF "index.sizeof" = OpSpec::NEW
        .results(&[one("result", INDEX)])
        .with(Traits::PURE.and(Traits::UNFOLDED))
        .format("attr-dict")
        .evaluate(|e| Some(Int::new(e.width, e.width.into()).into()));
    /// A constant index.
    CONSTANT "index.constant" = LITERAL
        .attrs(&[required("value", INDEX_ATTR)])
        .results(&[one("result", INDEX)])
        .names(|op, names| names.set(op.result(0), format_args!("idx{}", op.int_attr("value").unwrap_or(0))));
    /// `true` or `false`.
    BOOL_CONSTANT "index.bool.constant" = LITERAL
        .attrs(&[required("value", BOOL_ATTR)])
        .results(&[one("result", I1)])
        .names(|op, names| names.set(op.result(0), format_args!("{}", op.int_attr("value") != Some(0))));
}

fn verify_cast(op: OpRef) -> Result {
    let (from, to) = (op.operand_type(0), op.result_type());
    ensure!(from.is_index() != to.is_index(), op, "operand type '{from}' and result type '{to}' are cast incompatible");
    Ok(())
}
