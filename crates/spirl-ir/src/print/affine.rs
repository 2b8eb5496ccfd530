//! Affine maps, sets and expressions.

use super::{List, Printer};
use crate::Value;
use crate::affine::{AffineExpr, AffineMap, AffineOp, ExprKind, IntegerSet};

/// The values that stand for the dimensions and the symbols, if any do.
type Operands<'a> = Option<(&'a [Value], &'a [Value])>;

/// A map prints without `affine_map<` and `>`.
impl super::Print for AffineMap {
    fn print(&self, p: &mut Printer) {
        p.affine_inputs(self);
        p.put(" -> (");
        p.each(&self.results, |p, &result| p.affine(result, None, false));
        p.put(")");
    }
}

impl Printer<'_> {
    pub(super) fn affine_map(&mut self, map: &AffineMap) {
        self.put(("affine_map<", map, ">"));
    }

    pub(super) fn integer_set(&mut self, set: &IntegerSet) {
        self.put("affine_set<");
        self.affine_inputs(&set.constraints);
        self.put(" : (");
        self.each(set.constraints.results.iter().zip(&set.is_equality), |p, (&constraint, &is_equality)| {
            p.affine(constraint, None, false);
            p.put(if is_equality { " == 0" } else { " >= 0" });
        });
        self.put(")>");
    }

    fn affine_inputs(&mut self, map: &AffineMap) {
        self.put(("(", List((0..map.dims).map(|position| ("d", position))), ")"));
        self.put((map.symbols > 0).then(|| ("[", List((0..map.symbols).map(|position| ("s", position))), "]")));
    }

    /// Prints the results of `map` with `operands`, its dimensions then its symbols, in place of their names.
    pub fn affine_map_of_values(&mut self, map: &AffineMap, operands: &[Value]) {
        self.each(&map.results, |p, &result| p.affine(result, Some(operands.split_at(map.dims as usize)), false));
    }

    /// Prints `expr`, in parentheses if it has an operator and `is_factor`.
    fn affine(&mut self, expr: AffineExpr, operands: Operands, is_factor: bool) {
        let (op, lhs, rhs) = match (expr.kind(), operands) {
            (ExprKind::Dim(position), None) => return self.put(("d", position)),
            (ExprKind::Symbol(position), None) => return self.put(("s", position)),
            (ExprKind::Dim(position), Some((dims, _))) => return self.put(dims[position as usize]),
            (ExprKind::Symbol(position), Some((_, symbols))) => {
                return self.put(("symbol(", symbols[position as usize], ")"));
            }
            // Its magnitude is too large for a literal.
            (ExprKind::Constant(i64::MIN), _) => return self.put(("(", i64::MIN + 1, " - 1)")),
            (ExprKind::Constant(value), _) => return self.put(value),
            (ExprKind::Binary(op, lhs, rhs), _) => (op, lhs, rhs),
        };
        self.put(if is_factor { "(" } else { "" });
        match op {
            AffineOp::Add => {
                self.affine(lhs, operands, false);
                self.affine_term(rhs, operands);
            }
            AffineOp::Mul if rhs.as_constant() == Some(-1) => {
                self.put("-");
                self.affine(lhs, operands, true);
            }
            _ => {
                self.affine(lhs, operands, true);
                self.put(match op {
                    AffineOp::Mod => " mod ",
                    AffineOp::FloorDiv => " floordiv ",
                    AffineOp::CeilDiv => " ceildiv ",
                    _ => " * ",
                });
                self.affine(rhs, operands, true);
            }
        }
        self.put(if is_factor { ")" } else { "" });
    }

    /// Prints the right side of a sum, as a subtraction if it is negative.
    fn affine_term(&mut self, term: AffineExpr, operands: Operands) {
        match (term.with_constant(AffineOp::Mul), term.as_constant()) {
            (Some((negated, -1)), _) => {
                self.put(" - ");
                self.affine(negated, operands, negated.operands_of(AffineOp::Add).is_some());
            }
            (Some((scaled, factor @ ..-1)), _) if factor != i64::MIN => {
                self.put(" - ");
                self.affine(scaled, operands, true);
                self.put((" * ", factor.unsigned_abs()));
            }
            (_, Some(value @ ..0)) if value != i64::MIN => self.put((" - ", value.unsigned_abs())),
            _ => {
                self.put(" + ");
                self.affine(term, operands, false);
            }
        }
    }
}
