//! Affine maps, sets and expressions.

use super::{Parser, ValueUse};
use crate::affine::{AffineExpr, AffineMap, AffineOp, IntegerSet};
use crate::{AttrKind, HashMap, MAX_NESTING, Result};

/// What the names in an affine expression stand for.
#[derive(Default)]
struct Names<'a> {
    known: HashMap<&'a str, AffineExpr>,
    /// The values met as dimensions and as symbols, where SSA values may appear.
    values: Option<[Vec<ValueUse>; 2]>,
}

impl<'a> Parser<'a> {
    /// What follows `affine_map` or `affine_set`.
    pub(super) fn affine_attr(&mut self, start: usize, wants_set: bool) -> Result<AttrKind> {
        let what = if wants_set { "integer set" } else { "affine map" };
        self.expect_or("<", format_args!("expected '<' in {what}"))?;
        let kind = self.bare_affine(wants_set, start)?;
        self.expect_or(">", format_args!("expected '>' in {what}"))?;
        Ok(kind)
    }

    /// `(dims)[symbols] -> (results)`, without `affine_map<` and `>`.
    pub fn bare_affine_map(&mut self) -> Result<crate::Attr> {
        self.bare_affine(false, self.pos).map(crate::Attr::new)
    }

    fn bare_affine(&mut self, wants_set: bool, start: usize) -> Result<AttrKind> {
        let mut names = Names::default();
        let dims = self.affine_names("()", " in dimensional identifier list", &mut names, AffineExpr::dim)?;
        let symbols =
            if self.at("[") { self.affine_names("[]", " in symbol list", &mut names, AffineExpr::symbol)? } else { 0 };
        let kind = if self.eat("->") {
            let results = self.delimited_in("()", " in affine map range", |p| p.affine_sum(&mut names))?;
            AttrKind::AffineMap(AffineMap::new(dims, symbols, results))
        } else {
            self.expect_or(":", "expected '->' or ':'")?;
            let mut all =
                self.delimited_in("()", " in integer set constraint list", |p| p.affine_constraint(&mut names))?;
            if all.is_empty() {
                all.push((AffineExpr::constant(0), true));
            }
            let constraints = AffineMap::new(dims, symbols, all.iter().map(|constraint| constraint.0));
            AttrKind::IntegerSet(IntegerSet {
                constraints,
                is_equality: all.iter().map(|constraint| constraint.1).collect(),
            })
        };
        match (&kind, wants_set) {
            (AttrKind::AffineMap(_), true) => Err(self.error(start, "expected IntegerSet, but got AffineMap")),
            (AttrKind::IntegerSet(_), false) => Err(self.error(start, "expected AffineMap, but got IntegerSet")),
            _ => Ok(kind),
        }
    }

    /// Expressions over `%dim` and `symbol(%value)` within `brackets`: the map, and its dimensions then its symbols.
    pub fn affine_map_of_values(&mut self, brackets: &str) -> Result<(AffineMap, Vec<ValueUse>)> {
        self.affine_map_with(|p, expr| p.delimited_in(brackets, " in affine map", expr))
    }

    /// As [`Parser::affine_map_of_values`], for the results that `list` reads with the parser of one that it is given.
    pub fn affine_map_with(
        &mut self,
        list: impl FnOnce(&mut Self, &mut dyn FnMut(&mut Self) -> Result<AffineExpr>) -> Result<Vec<AffineExpr>>,
    ) -> Result<(AffineMap, Vec<ValueUse>)> {
        let mut names = Names { values: Some(Default::default()), ..Names::default() };
        let results = list(self, &mut |p| p.affine_sum(&mut names))?;
        let [dims, symbols] = names.values.unwrap_or_default();
        Ok((AffineMap::new(dims.len() as u32, symbols.len() as u32, results), [dims, symbols].concat()))
    }

    fn affine_names(
        &mut self,
        brackets: &str,
        place: &str,
        names: &mut Names<'a>,
        make: fn(u32) -> AffineExpr,
    ) -> Result<u32> {
        let mut count = 0;
        self.delimited_in(brackets, place, |p| {
            let at = p.pos;
            let name = p.optional_keyword().ok_or_else(|| p.unexpected("expected bare identifier"))?;
            count += 1;
            match names.known.insert(name, make(count - 1)) {
                Some(_) => Err(p.error(at, format_args!("redefinition of identifier '{name}'"))),
                None => Ok(()),
            }
        })?;
        Ok(count)
    }

    fn affine_constraint(&mut self, names: &mut Names<'a>) -> Result<(AffineExpr, bool)> {
        let lhs = self.affine_sum(names)?;
        let relation = [">", "<", "="].into_iter().find(|relation| self.eat(relation)).filter(|_| self.eat("="));
        let message = "expected '== affine-expr' or '>= affine-expr' at end of affine constraint";
        let relation = relation.ok_or_else(|| self.error(self.pos, message))?;
        let rhs = self.affine_sum(names)?;
        Ok((if relation == "<" { rhs - lhs } else { lhs - rhs }, relation == "="))
    }

    fn affine_sum(&mut self, names: &mut Names<'a>) -> Result<AffineExpr> {
        let mut sum = self.affine_product(names, false)?;
        while let Some(sign) = ["+", "-"].into_iter().find(|sign| self.eat(sign)) {
            let term = self.affine_product(names, true)?;
            sum = self.shallow(if sign == "+" { sum + term } else { sum - term })?;
        }
        Ok(sum)
    }

    fn shallow(&self, expr: AffineExpr) -> Result<AffineExpr> {
        if expr.depth() > MAX_NESTING { Err(self.too_deep(self.pos)) } else { Ok(expr) }
    }

    fn affine_product(&mut self, names: &mut Names<'a>, is_right: bool) -> Result<AffineExpr> {
        use AffineOp::{CeilDiv, FloorDiv, Mod, Mul};
        let mut product = self.affine_operand(names, is_right)?;
        loop {
            let at = self.pos;
            let operators = [("*", Mul), ("floordiv", FloorDiv), ("ceildiv", CeilDiv), ("mod", Mod)];
            let Some((word, op)) = operators.into_iter().find(|(word, _)| self.eat(word)) else { return Ok(product) };
            let rhs = self.affine_operand(names, true)?;
            if !(rhs.is_symbolic() || op == Mul && product.is_symbolic()) {
                let what = if op == Mul {
                    "at least one of the multiply operands".into()
                } else {
                    format!("right operand of {word}")
                };
                return Err(self
                    .error(at, format_args!("non-affine expression: {what} has to be either a constant or symbolic")));
            }
            product = self.shallow(product.binary(op, rhs))?;
        }
    }

    fn affine_operand(&mut self, names: &mut Names<'a>, is_right: bool) -> Result<AffineExpr> {
        let at = self.pos;
        let problem = match self.peek() {
            b'%' => return self.affine_value(names, false),
            b'(' => {
                self.expect("(")?;
                if self.at(")") {
                    return Err(self.error(self.pos, "no expression inside parentheses"));
                }
                let inner = self.nested(|p| p.affine_sum(names))?;
                return self.expect(")").map(|()| inner);
            }
            b'-' if self.eat("-") => {
                return self.nested(|p| match p.affine_operand(names, is_right) {
                    Ok(operand) => Ok(-operand),
                    Err(error) => Err(error.and(p.error(p.pos, "missing operand of negation"))),
                });
            }
            b'0'..=b'9' => match self.optional_integer() {
                Ok(Some(value)) => return Ok(AffineExpr::constant(value)),
                _ => "constant too large for index",
            },
            b'+' | b'*' if is_right => "missing right operand of binary operator",
            b'+' | b'*' => "missing left operand of binary operator",
            _ if names.values.is_some() && self.eat("symbol") => {
                return self.enclosed("()", |p| p.affine_value(names, true));
            }
            _ => match self.optional_keyword().map(|name| names.known.get(name)) {
                Some(Some(&expr)) => return Ok(expr),
                Some(None) => "use of undeclared identifier",
                None if is_right => "missing right operand of binary operator",
                None => "expected affine expression",
            },
        };
        Err(self.error(at, problem))
    }

    fn affine_value(&mut self, names: &mut Names<'a>, is_symbol: bool) -> Result<AffineExpr> {
        let start = self.pos;
        let Some(values) = &mut names.values else { return Err(self.unexpected("unexpected ssa identifier")) };
        let (value, values) = (self.operand()?, &mut values[usize::from(is_symbol)]);
        Ok(*names.known.entry(self.text[start..self.pos].trim_end()).or_insert_with(|| {
            values.push(value);
            (if is_symbol { AffineExpr::symbol } else { AffineExpr::dim })(values.len() as u32 - 1)
        }))
    }
}
