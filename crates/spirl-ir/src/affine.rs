//! Affine expressions, maps and sets. Expressions are simplified as they are built, to the form that MLIR prints.

use std::ops::{Add, Mul, Neg, Sub};

use crate::intern::{by_address, interner};
use crate::{DYNAMIC, Strided};

/// An interned affine expression.
#[derive(Clone, Copy, Debug)]
pub struct AffineExpr(&'static ExprData);

#[derive(Debug)]
struct ExprData {
    kind: ExprKind,
    depth: u32,
    symbolic: bool,
    /// The largest integer known to divide it.
    divisor: u64,
}

interner!(EXPRS: ExprData);
by_address!(AffineExpr, expr => expr.0);

/// The operators of affine expressions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AffineOp {
    /// `+`.
    Add,
    /// `*`.
    Mul,
    /// `mod`, which is never negative.
    Mod,
    /// `floordiv`.
    FloorDiv,
    /// `ceildiv`.
    CeilDiv,
}

/// The forms of an [`AffineExpr`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ExprKind {
    /// `dN`.
    Dim(u32),
    /// `sN`.
    Symbol(u32),
    /// An integer.
    Constant(i64),
    /// An operator and its operands.
    Binary(AffineOp, AffineExpr, AffineExpr),
}

impl AffineOp {
    /// The result on integers, unless it is undefined or overflows.
    pub fn apply(self, lhs: i64, rhs: i64) -> Option<i64> {
        let inexact = || lhs % rhs != 0;
        match self {
            Self::Add => lhs.checked_add(rhs),
            Self::Mul => lhs.checked_mul(rhs),
            Self::Mod => (rhs > 0).then(|| lhs.rem_euclid(rhs)),
            Self::FloorDiv => Some(lhs.checked_div(rhs)? - i64::from(inexact() && (lhs < 0) != (rhs < 0))),
            Self::CeilDiv => Some(lhs.checked_div(rhs)? + i64::from(inexact() && (lhs < 0) == (rhs < 0))),
        }
    }
}

/// The greatest common divisor.
pub fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl AffineExpr {
    fn new(kind: ExprKind) -> Self {
        let make = |kind| match kind {
            ExprKind::Dim(_) => ExprData { kind, depth: 1, symbolic: false, divisor: 1 },
            ExprKind::Symbol(_) => ExprData { kind, depth: 1, symbolic: true, divisor: 1 },
            ExprKind::Constant(value) => ExprData { kind, depth: 1, symbolic: true, divisor: value.unsigned_abs() },
            ExprKind::Binary(op, lhs, rhs) => {
                let (a, b) = (lhs.0.divisor, rhs.0.divisor);
                let divisor = match op {
                    AffineOp::Mul => a.checked_mul(b).unwrap_or(1),
                    AffineOp::Add | AffineOp::Mod => gcd(a, b),
                    _ if rhs.as_constant().is_some() && b != 0 && a % b == 0 => a / b,
                    _ => 1,
                };
                let depth = lhs.depth().max(rhs.depth()) + 1;
                ExprData { kind, depth, symbolic: lhs.is_symbolic() && rhs.is_symbolic(), divisor }
            }
        };
        Self(EXPRS.intern(kind, |entry, kind| entry.kind == *kind, make))
    }

    /// `dN`.
    pub fn dim(position: u32) -> Self {
        Self::new(ExprKind::Dim(position))
    }

    /// `sN`.
    pub fn symbol(position: u32) -> Self {
        Self::new(ExprKind::Symbol(position))
    }

    /// An integer.
    pub fn constant(value: i64) -> Self {
        Self::new(ExprKind::Constant(value))
    }

    /// Its form.
    pub fn kind(self) -> ExprKind {
        self.0.kind
    }

    pub(crate) fn depth(self) -> u32 {
        self.0.depth
    }

    /// Whether it has no dimensions.
    pub fn is_symbolic(self) -> bool {
        self.0.symbolic
    }

    /// Its value, if it is an integer.
    pub fn as_constant(self) -> Option<i64> {
        if let ExprKind::Constant(value) = self.kind() { Some(value) } else { None }
    }

    /// Its position, if it is a dimension.
    pub fn as_dim(self) -> Option<u32> {
        if let ExprKind::Dim(position) = self.kind() { Some(position) } else { None }
    }

    /// Its operands, if its operator is `op`.
    pub fn operands_of(self, op: AffineOp) -> Option<(Self, Self)> {
        match self.kind() {
            ExprKind::Binary(own, lhs, rhs) if own == op => Some((lhs, rhs)),
            _ => None,
        }
    }

    /// Its operands, if its operator is `op` and the right one is an integer.
    pub fn with_constant(self, op: AffineOp) -> Option<(Self, i64)> {
        let (lhs, rhs) = self.operands_of(op)?;
        Some((lhs, rhs.as_constant()?))
    }

    /// `self op rhs`, simplified.
    pub fn binary(self, op: AffineOp, rhs: Self) -> Self {
        let simplified = match (self.as_constant(), rhs.as_constant(), op) {
            (Some(lhs), Some(rhs), _) => op.apply(lhs, rhs).map(Self::constant),
            (_, _, AffineOp::Add) => self.simplify_sum(rhs),
            (_, _, AffineOp::Mul) => self.simplify_product(rhs),
            (_, Some(divisor), _) => self.simplify_division(op, divisor),
            _ => None,
        };
        simplified.unwrap_or_else(|| {
            let swap = match (self.kind(), rhs.kind()) {
                (ExprKind::Dim(a), ExprKind::Dim(b)) | (ExprKind::Symbol(a), ExprKind::Symbol(b)) => a > b,
                (ExprKind::Symbol(_), ExprKind::Dim(_)) => true,
                _ => false,
            };
            let commutes = matches!(op, AffineOp::Add | AffineOp::Mul);
            Self::new(if swap && commutes { ExprKind::Binary(op, rhs, self) } else { ExprKind::Binary(op, self, rhs) })
        })
    }

    fn scaled(self) -> (Self, i64) {
        self.with_constant(AffineOp::Mul).unwrap_or((self, 1))
    }

    /// Sums keep dimensions left of symbols and a constant last, merge like terms, and recognize `mod`.
    fn simplify_sum(self, rhs: Self) -> Option<Self> {
        if self.as_constant().is_some() || self.is_symbolic() && !rhs.is_symbolic() {
            return Some(rhs + self);
        }
        let trailing = self.with_constant(AffineOp::Add);
        match (trailing, rhs.as_constant()) {
            (_, Some(0)) => return Some(self),
            (Some((rest, a)), Some(b)) => return Some(rest + a.checked_add(b)?),
            _ => {}
        }
        let ((left, a), (right, b)) = (self.scaled(), rhs.scaled());
        if left == right {
            return Some(left * a.checked_add(b)?);
        }
        if let Some((rest, constant)) = trailing {
            return Some(rest + rhs + constant);
        }
        // e - (e floordiv q) * q is e mod q.
        let (quotient, divisor) = match right.operands_of(AffineOp::Mul) {
            Some(product) if b == -1 => product,
            _ => (right, Self::constant(b.checked_neg().filter(|&divisor| divisor > 0)?)),
        };
        (quotient.operands_of(AffineOp::FloorDiv) == Some((self, divisor))).then(|| self.binary(AffineOp::Mod, divisor))
    }

    /// Products keep the symbolic factor on the right and a constant last.
    fn simplify_product(self, rhs: Self) -> Option<Self> {
        if self.as_constant().is_some() || !rhs.is_symbolic() {
            return self.is_symbolic().then(|| rhs * self);
        }
        match (self.with_constant(AffineOp::Mul), rhs.as_constant()) {
            (_, Some(1)) => Some(self),
            (_, Some(0)) => Some(rhs),
            (Some((rest, a)), Some(b)) => Some(rest * a.checked_mul(b)?),
            (Some((rest, constant)), None) => Some(rest * rhs * constant),
            (None, _) => None,
        }
    }

    fn simplify_division(self, op: AffineOp, divisor: i64) -> Option<Self> {
        let divides = |expr: Self| expr.0.divisor.is_multiple_of(divisor.unsigned_abs());
        let again = |expr: Self| expr.binary(op, Self::constant(divisor));
        let multiple = |of| self.with_constant(of).filter(|&(_, factor)| factor.checked_rem(divisor) == Some(0));
        match (op, self.operands_of(AffineOp::Add)) {
            _ if divisor == 0 || op == AffineOp::Mod && divisor < 0 => None,
            (AffineOp::Mod, _) if divides(self) => Some(Self::constant(0)),
            (AffineOp::Mod, Some((lhs, rhs))) if divides(lhs) => Some(again(rhs)),
            (AffineOp::Mod, Some((lhs, rhs))) if divides(rhs) => Some(again(lhs)),
            (AffineOp::Mod, _) => multiple(AffineOp::Mod).filter(|&(_, inner)| inner > 0).map(|(rest, _)| again(rest)),
            _ if divisor == 1 => Some(self),
            (AffineOp::FloorDiv, Some((lhs, rhs))) if divides(lhs) || divides(rhs) => Some(again(lhs) + again(rhs)),
            _ => multiple(AffineOp::Mul).map(|(rest, factor)| rest * (factor / divisor)),
        }
    }

    /// The expression with each dimension and symbol that has an entry replaced by it.
    pub fn substitute(self, dims: &[Self], symbols: &[Self]) -> Self {
        match self.kind() {
            ExprKind::Dim(position) => dims.get(position as usize).copied().unwrap_or(self),
            ExprKind::Symbol(position) => symbols.get(position as usize).copied().unwrap_or(self),
            ExprKind::Constant(_) => self,
            ExprKind::Binary(op, lhs, rhs) => lhs.substitute(dims, symbols).binary(op, rhs.substitute(dims, symbols)),
        }
    }

    /// Visits it and everything in it, operands first.
    pub fn walk(self, visit: &mut impl FnMut(Self)) {
        if let ExprKind::Binary(_, lhs, rhs) = self.kind() {
            lhs.walk(visit);
            rhs.walk(visit);
        }
        visit(self);
    }
}

impl From<i64> for AffineExpr {
    fn from(value: i64) -> Self {
        Self::constant(value)
    }
}

impl<T: Into<AffineExpr>> Add<T> for AffineExpr {
    type Output = Self;

    fn add(self, rhs: T) -> Self {
        self.binary(AffineOp::Add, rhs.into())
    }
}

impl<T: Into<AffineExpr>> Mul<T> for AffineExpr {
    type Output = Self;

    fn mul(self, rhs: T) -> Self {
        self.binary(AffineOp::Mul, rhs.into())
    }
}

impl<T: Into<AffineExpr>> Sub<T> for AffineExpr {
    type Output = Self;

    fn sub(self, rhs: T) -> Self {
        self.binary(AffineOp::Add, -rhs.into())
    }
}

impl Neg for AffineExpr {
    type Output = Self;

    fn neg(self) -> Self {
        self * -1
    }
}

/// `(dims)[symbols] -> (results)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AffineMap {
    /// The number of dimensions.
    pub dims: u32,
    /// The number of symbols.
    pub symbols: u32,
    /// The results.
    pub results: Box<[AffineExpr]>,
}

impl AffineMap {
    /// The number of nodes in its results.
    pub fn size(&self) -> usize {
        let mut nodes = 0;
        self.results.iter().for_each(|result| result.walk(&mut |_| nodes += 1));
        nodes
    }

    /// A map with these results.
    pub fn new(dims: u32, symbols: u32, results: impl IntoIterator<Item = AffineExpr>) -> Self {
        Self { dims, symbols, results: results.into_iter().collect() }
    }

    /// The map that returns its `rank` dimensions.
    pub fn identity(rank: u32) -> Self {
        Self::new(rank, 0, (0..rank).map(AffineExpr::dim))
    }

    /// Whether it returns its dimensions.
    pub fn is_identity(&self) -> bool {
        self.results.iter().map(|result| result.as_dim()).eq((0..self.dims).map(Some))
    }

    /// The strides and offset of a map with one result that is linear in its dimensions.
    pub fn as_strided(&self) -> Option<Strided> {
        /// Adds `expr * factor` to the coefficient of its dimension, or to the last one, which is the offset.
        fn add(expr: AffineExpr, factor: AffineExpr, terms: &mut [AffineExpr]) -> Option<()> {
            let (slot, term) = match expr.kind() {
                _ if expr.is_symbolic() => (terms.last_mut()?, expr * factor),
                ExprKind::Dim(position) => (terms.get_mut(position as usize)?, factor),
                ExprKind::Binary(AffineOp::Mul, lhs, rhs) => return add(lhs, factor * rhs, terms),
                ExprKind::Binary(AffineOp::Add, lhs, rhs) => {
                    return add(lhs, factor, terms).and(add(rhs, factor, terms));
                }
                _ => return None,
            };
            *slot = *slot + term;
            Some(())
        }
        let &[result] = &*self.results else { return None };
        let mut terms = vec![AffineExpr::constant(0); self.dims as usize + 1];
        add(result, AffineExpr::constant(1), &mut terms)?;
        let mut strides: Vec<_> = terms.iter().map(|term| term.as_constant().unwrap_or(DYNAMIC)).collect();
        Some(Strided { offset: strides.pop()?, strides: strides.into() })
    }
}

/// `(dims)[symbols] : (constraints)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct IntegerSet {
    /// The expressions that are compared with zero.
    pub constraints: AffineMap,
    /// For each constraint, whether it is `== 0` rather than `>= 0`.
    pub is_equality: Box<[bool]>,
}
