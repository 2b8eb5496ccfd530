//! The ops that LLVM leaves undefined for some operands, in forms that give some value for all.

use spirl_ir::prelude::*;

use super::structure::Odds;
use crate::dialect::{self as llvm, intrinsics as intr};
use crate::expr::Expr;

/// The op `name`, if it needs care. `last` is its last operand if that is a constant, and `is_uniform` whether all
/// lanes agree on it.
pub fn guarded<'c>(name: &str, x: &[Expr<'c>], last: Option<Scalar>, is_uniform: bool) -> Option<Expr<'c>> {
    let constant = last.as_ref().and_then(Scalar::as_int);
    let shift = |def| x[0].binary(def, x[1] % x[0].width());
    Some(match name {
        "shl" if x[0].width() > 1 => shift(&llvm::SHL),
        "lshr" if x[0].width() > 1 => shift(&llvm::LSHR),
        "ashr" if x[0].width() > 1 => shift(&llvm::ASHR),
        "udiv" | "urem" | "sdiv" | "srem" if constant.is_none_or(|by| by.is_zero() || by.is_all_ones()) => {
            let divisor = if is_uniform && x[1].ty().is_vector() { x[1].member(0) } else { x[1] };
            divide(x[0], divisor, name.starts_with('s'), name.ends_with("rem"))
        }
        "frem" if x[0].width() <= 32 => {
            let [dividend, divisor] = [x[0], x[1]].map(|it| it.to_float(Type::F32));
            remainder(dividend, divisor).to_float(x[0].ty().element())
        }
        _ => return None,
    })
}

/// The `result` of an op of kind `def`, which must not be poison, since it may become an address or a condition.
pub fn settled<'c>(def: &OpDef, result: Expr<'c>) -> Expr<'c> {
    if def == &llvm::FPTOSI || def == &llvm::FPTOUI { result.unary(&llvm::FREEZE) } else { result }
}

fn divide<'c>(dividend: Expr<'c>, divisor: Expr<'c>, signed: bool, wants_rest: bool) -> Expr<'c> {
    let mut divisor = divisor.unless(divisor.eq(0), 1);
    let quotient = if dividend.ty().is_vector() && dividend.width() <= 32 {
        divide_as_doubles(dividend, divisor, signed)
    } else {
        divisor = dividend.like(divisor);
        if signed {
            let least = dividend.code.constant(Attr::splat(dividend.ty(), Int::signed_min(dividend.width())));
            divisor = divisor.unless(divisor.eq(-1) & dividend.eq(least), 1);
        }
        dividend.binary(if signed { &llvm::SDIV } else { &llvm::UDIV }, divisor)
    };
    if wants_rest { dividend - quotient * divisor } else { quotient }
}

/// There is no division of integer vectors, and that of doubles is exact enough. The divisor may be a scalar.
fn divide_as_doubles<'c>(dividend: Expr<'c>, divisor: Expr<'c>, signed: bool) -> Expr<'c> {
    // Lifts a product with a rounded reciprocal to a whole quotient that it just misses, but never to the next.
    const NUDGE: f64 = 1.0 + 1.0 / (1u64 << 40) as f64;
    // Adding this leaves a whole number in the low bits, which is quicker than converting it to unsigned.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    let [x, y] = [dividend, divisor].map(|it| it.cast(if signed { &llvm::SITOFP } else { &llvm::UITOFP }, Type::F64));
    let ratio = if y.ty().is_vector() { x / y } else { x * (y.like(NUDGE) / y) };
    (ratio.unary(&intr::TRUNC) + ROUNDER).bits().resize(dividend.ty().element(), false)
}

/// The exact remainder, without a call that would make LLVM save every register.
fn remainder<'c>(dividend: Expr<'c>, divisor: Expr<'c>) -> Expr<'c> {
    // Below this, a rounded quotient is at most one too large.
    const HUGE: i32 = 1 << 22;
    let rest_of = |x: Expr<'c>, y: Expr<'c>| {
        let quotient = (x / y).unary(&intr::TRUNC);
        let rest = (-quotient).fma(y, x);
        rest.unless(rest.lt(0), rest + y)
    };
    let (code, x, y) = (dividend.code, dividend.abs(), divisor.abs());
    let is_far = |x: Expr<'c>| x.ge(y * HUGE) & y.gt(0) & x.lt(f64::INFINITY);
    // Takes away large multiples of the divisor first.
    let step = |state: &[Expr<'c>]| {
        let (grows, shrinks) = (state[0].ge(state[1] * HUGE), is_far(state[0]));
        let x = state[0].unless(shrinks & !grows, rest_of(state[0], state[1]));
        Few::from(&[x, (grows & shrinks).select(state[1] * (HUGE / 4), y)])
    };
    let reduced = || code.repeat(&[x, y], |state| is_far(state[0]).any(), step)[0];
    let x = code.either(!x.ge(y * HUGE).any(), Odds::Likely, || x, reduced);
    rest_of(x, y).unless(y.eq(f64::INFINITY) & x.lt(y), x).copysign(dividend)
}
