//! Polynomials, with as many terms as the type of their argument needs.

use crate::expr::Expr;

/// The polynomial in `x` with these coefficients, the constant one first.
pub(super) fn polynomial(x: Expr, coefficients: impl DoubleEndedIterator<Item = f64>) -> Expr {
    coefficients
        .rev()
        .fold(None, |sum: Option<Expr>, coefficient| {
            Some(sum.map_or_else(|| x.like(coefficient), |sum| sum * x + coefficient))
        })
        .unwrap_or(x)
}

/// The first terms of a power series in `x`: `single` of them for an f32, and `double` for an f64.
pub(super) fn series(x: Expr, [single, double]: [i32; 2], coefficient: impl Fn(i32) -> f64) -> Expr {
    polynomial(x, (0..if x.width() > 32 { double } else { single }).map(coefficient))
}

pub(super) fn factorial(n: i32) -> f64 {
    (1..=n).map(f64::from).product()
}

/// 1 for an even `n`, and -1 for an odd one.
pub(super) fn alternating(n: i32) -> f64 {
    (-1f64).powi(n)
}
