//! The normal form of an affine map and its operands.

use spirl_ir::affine::{AffineOp, ExprKind};
use spirl_ir::prelude::*;

use super::validity::is_symbol;
use super::*;

/// The most nodes in an expression that is substituted into another, or that has one substituted into it.
const LARGEST_COMPOSED: usize = 200;

/// A sum of multiples of dimensions, symbols and quotients.
#[derive(Clone, Default)]
pub(super) struct Sum {
    pub terms: Few<(AffineExpr, i64)>,
    pub constant: i64,
}

impl Sum {
    /// `None` if a coefficient overflows.
    pub fn of(expr: AffineExpr) -> Option<Self> {
        let term = |expr| Some(Self { terms: [(expr, 1)].into(), constant: 0 });
        let ExprKind::Binary(op, lhs, rhs) = expr.kind() else {
            return expr
                .as_constant()
                .map_or_else(|| term(expr), |constant| Some(Self { constant, ..Self::default() }));
        };
        let (lhs, rhs) = (Self::of(lhs)?, Self::of(rhs)?);
        match (op, rhs.terms.is_empty().then_some(rhs.constant)) {
            (AffineOp::Add, _) => lhs.plus(&rhs, 1),
            (AffineOp::Mul, Some(factor)) => Self::default().plus(&lhs, factor),
            (AffineOp::Mod, Some(divisor @ 1..)) => {
                lhs.clone().plus(&lhs.quotient(AffineOp::FloorDiv, divisor), -divisor)
            }
            (_, Some(divisor @ 1..)) => Some(lhs.quotient(op, divisor)),
            _ => term(lhs.expr().binary(op, rhs.expr())),
        }
    }

    fn plus(mut self, other: &Self, factor: i64) -> Option<Self> {
        for &(term, coefficient) in &other.terms {
            let scaled = coefficient.checked_mul(factor)?;
            match self.terms.iter_mut().find(|own| own.0 == term) {
                Some(own) => own.1 = own.1.checked_add(scaled)?,
                None => self.terms.push((term, scaled)),
            }
        }
        self.terms.retain(|term| term.1 != 0);
        self.terms.sort_by_key(|term| match term.0.kind() {
            ExprKind::Dim(position) => (0, position),
            ExprKind::Symbol(position) => (1, position),
            _ => (2, 0),
        });
        self.constant = self.constant.checked_add(other.constant.checked_mul(factor)?)?;
        Some(self)
    }

    /// It divided by a positive constant, in lowest terms.
    fn quotient(mut self, op: AffineOp, divisor: i64) -> Self {
        let coefficients = self.terms.iter().map(|term| term.1).chain([self.constant]);
        let common = coefficients
            .fold(divisor as u64, |common, value| spirl_ir::affine::gcd(common, value.unsigned_abs()))
            as i64;
        self.terms.iter_mut().for_each(|term| term.1 /= common);
        self.constant /= common;
        match self.expr().binary(op, (divisor / common).into()) {
            _ if common == divisor => self,
            quotient => match quotient.as_constant() {
                Some(constant) => Self { constant, ..Self::default() },
                None => Self { terms: [(quotient, 1)].into(), constant: 0 },
            },
        }
    }

    fn expr(&self) -> AffineExpr {
        self.terms.iter().fold(AffineExpr::constant(0), |sum, &(term, factor)| sum + term * factor) + self.constant
    }
}

impl Applied {
    /// The dimension or symbol that operand `index` is the value of.
    fn input(&self, index: usize) -> AffineExpr {
        (index as u32).checked_sub(self.map.dims).map_or_else(|| AffineExpr::dim(index as u32), AffineExpr::symbol)
    }

    /// The operand that a dimension or a symbol stands for.
    pub(super) fn operand(&self, expr: AffineExpr) -> Option<Value> {
        match expr.kind() {
            ExprKind::Dim(position) => Some(self.operands[position as usize]),
            ExprKind::Symbol(position) => Some(self.operands[(self.map.dims + position) as usize]),
            _ => None,
        }
    }

    /// Its results with `inputs` in place of its dimensions and symbols.
    fn substituted(&self, inputs: &[AffineExpr]) -> Box<[AffineExpr]> {
        let (dims, symbols) = inputs.split_at(self.map.dims as usize);
        self.map.results.iter().map(|result| result.substitute(dims, symbols)).collect()
    }

    /// Appends the operands of `other`, and returns the results of `other` in terms of them.
    pub(super) fn adopt(&mut self, other: &Self) -> Box<[AffineExpr]> {
        let (dims, symbols) = other.operands.split_at(other.map.dims as usize);
        let new_dims = (self.map.dims..).map(AffineExpr::dim).take(dims.len());
        let inputs: Few<_> = new_dims.chain((self.map.symbols..).map(AffineExpr::symbol).take(symbols.len())).collect();
        self.operands.insert_from_slice_copy(self.map.dims as usize, dims);
        self.operands.extend(symbols);
        (self.map.dims, self.map.symbols) = (self.map.dims + other.map.dims, self.map.symbols + other.map.symbols);
        other.substituted(&inputs)
    }

    /// It with each operand that is the result of an `affine.apply` replaced by that op's expression.
    fn composed(&self, ir: &Body) -> Self {
        let mut wider = self.clone();
        let inputs = self.operands.iter().enumerate().map(|(index, &operand)| {
            let inner = ir.defined_by(operand, &APPLY).map(|apply| Self::of(ir, apply));
            let inner = inner.filter(|inner| inner.map.size().max(self.map.size()) <= LARGEST_COMPOSED);
            inner.map_or(self.input(index), |inner| wider.adopt(&inner)[0])
        });
        let results = self.substituted(&inputs.collect::<Few<_>>());
        wider.with_results(&results)
    }

    /// It without constant, repeated and unused operands, and with each that can be a symbol as one.
    pub(super) fn tidied(&self, user: OpRef) -> Self {
        let mut used = HashSet::new();
        self.map.results.iter().for_each(|result| result.walk(&mut |expr| _ = used.insert(expr)));
        let ([mut dims, mut symbols], mut inputs) =
            (<[Few<Value>; 2]>::default(), vec![AffineExpr::constant(0); self.operands.len()]);
        let place = |list: &mut Few<Value>, value| {
            list.iter().position(|&own| own == value).unwrap_or_else(|| (list.len(), list.push(value)).0) as u32
        };
        let old_dims = self.map.dims as usize;
        for index in (old_dims..inputs.len()).chain(0..old_dims).filter(|&index| used.contains(&self.input(index))) {
            inputs[index] = match (self.operands[index], user.ir.constant_i64(self.operands[index])) {
                (_, Some(constant)) => constant.into(),
                (value, _) if is_symbol(user, value) => AffineExpr::symbol(place(&mut symbols, value)),
                (value, _) => AffineExpr::dim(place(&mut dims, value)),
            };
        }
        let map = AffineMap::new(dims.len() as u32, symbols.len() as u32, self.substituted(&inputs));
        Self { map, operands: dims.into_iter().chain(symbols).collect() }
    }

    /// The least and the greatest value of `expr`, if its operands are counters of loops with constant bounds.
    fn range(&self, ir: &Body, expr: AffineExpr) -> Option<(i64, i64)> {
        let sum = Sum::of(expr)?;
        sum.terms.iter().try_fold((sum.constant, sum.constant), |(low, high), &(term, factor)| {
            let counter = self.operand(term).filter(|&value| ir.position(value) == 0)?;
            let owner = ir.block_owner(ir.argument_block(counter)?).filter(|&owner| ir.is(owner, &FOR))?;
            let ([first, end], step) = (constant_bounds(ir, owner)?, ir.attr(owner, "step")?.as_i64()?);
            let last = first + end.checked_sub(first).filter(|&span| span > 0).map(|span| (span - 1) / step * step)?;
            let (a, b) = (first.checked_mul(factor)?, last.checked_mul(factor)?);
            Some((low.checked_add(a.min(b))?, high.checked_add(a.max(b))?))
        })
    }

    /// `expr` without the divisions whose quotient the bounds of loops decide.
    fn within_bounds(&self, ir: &Body, expr: AffineExpr) -> AffineExpr {
        let ExprKind::Binary(op, lhs, rhs) = expr.kind() else { return expr };
        let (lhs, rhs) = (self.within_bounds(ir, lhs), self.within_bounds(ir, rhs));
        let rounding = if op == AffineOp::Mod { AffineOp::FloorDiv } else { op };
        let decided = rhs
            .as_constant()
            .filter(|&divisor| divisor > 0 && !matches!(op, AffineOp::Add | AffineOp::Mul))
            .and_then(|divisor| {
                let (low, high) = self.range(ir, lhs)?;
                rounding.apply(low, divisor).filter(|&quotient| rounding.apply(high, divisor) == Some(quotient))
            });
        decided.map_or_else(
            || lhs.binary(op, rhs),
            |quotient| if op == AffineOp::Mod { lhs - rhs * quotient } else { quotient.into() },
        )
    }

    /// Its normal form as operands of `user`.
    pub(super) fn simplified(&self, user: OpRef) -> Self {
        let tidy = self.composed(user.ir).tidied(user);
        let flat = |&result: &AffineExpr| tidy.within_bounds(user.ir, Sum::of(result).map_or(result, |sum| sum.expr()));
        tidy.with_results(&tidy.map.results.iter().map(flat).collect::<Few<_>>()).tidied(user)
    }

    /// Its results, with the constants among its operands put in.
    pub(super) fn evaluated(&self, ir: &Body) -> Box<[AffineExpr]> {
        let input = |(index, &operand): (usize, &Value)| {
            ir.constant_i64(operand).map_or(self.input(index), AffineExpr::constant)
        };
        self.substituted(&self.operands.iter().enumerate().map(input).collect::<Few<_>>())
    }

    /// The least or the greatest of its results, if all are known.
    pub(super) fn extreme(&self, ir: &Body, is_least: bool) -> Option<i64> {
        let values = self.evaluated(ir).iter().map(|result| result.as_constant()).collect::<Option<Few<_>>>()?;
        values.into_iter().reduce(if is_least { i64::min } else { i64::max })
    }
}

/// The lower and the upper bound of an `affine.for`, if both are known.
pub(super) fn constant_bounds(ir: &Body, op: Op) -> Option<[i64; 2]> {
    let bound = |side: usize| Applied::named(ir, op, BOUNDS[side]).extreme(ir, side == 1);
    Some([bound(0)?, bound(1)?])
}
