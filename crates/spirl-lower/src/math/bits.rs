//! The integer ops of `math`.

use spirl_ir::prelude::*;
use spirl_spirv as spirv;

use crate::elementwise::Args;
use crate::expr::Expr;

/// Vulkan only counts the bits of 32-bit integers.
pub(super) fn count_ones(x: Expr) -> Expr {
    let count = |part: Expr<'_>| part.resized(Type::I32, false).unary(&spirv::BIT_COUNT).value;
    let low = x.e.of(count(x));
    if x.width() > 32 { low + x.e.of(count(x >> 32)) } else { low }.resized(x.ty.element(), false)
}

pub(super) fn leading_zeros<'e>(a: &Args<'e, '_>) -> Expr<'e> {
    let (x, width) = (a.int(0, false), i64::from(a.width(0)));
    if x.width() == 32 && !a.e.is_kernel() {
        let (one, top, all) = (x.like(1), x.like(width - 1), x.like(width));
        // Some drivers get `FindUMsb` of zero wrong, so the two smallest values go another way.
        let (usual, smallest) = (top - x.call([&spirv::gl::FIND_U_MSB; 2], &[]), all - x);
        return x.compare(&spirv::U_LESS_THAN_EQUAL, one).select(smallest, usual);
    }
    let smeared = (0..6).map(|step| 1 << step).take_while(|&shift| shift < width).fold(x, |x, shift| x | (x >> shift));
    x.like(width) - count_ones(smeared)
}

pub(super) fn trailing_zeros<'e>(a: &Args<'e, '_>) -> Expr<'e> {
    let x = a.bits(0);
    count_ones((!x & (x - 1)).extended(a.width(0), false))
}

/// Squares and multiplies once for each bit of the exponent. A negative one gives zero, but for a base of 1 or -1.
pub(super) fn power<'e>(a: &Args<'e, '_>) -> Expr<'e> {
    let (base, exponent) = a.ints(true);
    let bits = exponent.known().filter(|known| !known.is_negative()).map_or(a.width(1), |known| known.active_bits());
    let (result, _) = (0..i64::from(bits)).fold((base.like(1), base), |(result, square), bit| {
        (result.unless((exponent >> bit).low_bit(), result * square), square * square)
    });
    result.unless(exponent.lt(0) & base.abs().ne(1), 0)
}
