//! Builtin attributes other than elements, affine structures and locations.

use super::Parser;
use super::lex::Number;
use crate::{
    Attr, AttrKind, DYNAMIC, DenseArray, Float, FloatKind, Int, Loc, MAX_CONSTANT_WIDTH, Result, Strided, Sym, Type,
    TypeKind,
};

/// The integer of type `ty` that a literal spells, if it is in range.
#[inline]
pub(super) fn integer_literal(number: Number, negative: bool, ty: Type) -> Option<Int> {
    let magnitude = number.magnitude(ty.storage_width())?;
    if negative {
        return Some(magnitude.neg()).filter(|value| value.is_negative() || value.is_zero());
    }
    let is_signed = !ty.is_signless() && !ty.is_unsigned();
    Some(magnitude).filter(|value| !(is_signed && value.is_negative()))
}

impl Parser<'_> {
    /// Whether an attribute is next.
    pub fn at_attr(&self) -> bool {
        const KEYWORDS: &[&str] = &[
            "affine_map",
            "affine_set",
            "array",
            "dense",
            "dense_resource",
            "distinct",
            "false",
            "loc",
            "sparse",
            "strided",
            "true",
            "unit",
        ];
        matches!(self.peek(), b'0'..=b'9' | b'"' | b'#' | b'@' | b'[' | b'{')
            || self.at("-")
            || KEYWORDS.contains(&self.peek_keyword())
            || self.at_type()
    }

    /// An attribute.
    pub fn attr(&mut self) -> Result<Attr> {
        self.attr_of_type(None)
    }

    /// An attribute. If `ty` is given, it stands for the `: type` that would follow.
    pub fn attr_of_type(&mut self, ty: Option<Type>) -> Result<Attr> {
        let start = self.pos;
        let attr = self.nested(|p| p.any_attr(ty))?;
        self.check_expansion(start, attr.summary())?;
        Ok(attr)
    }

    pub(super) fn optional_colon_type(&mut self, given: Option<Type>) -> Result<Option<Type>> {
        if given.is_none() && self.eat(":") { self.ty().map(Some) } else { Ok(given) }
    }

    fn any_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        let start = self.pos;
        let kind = match self.peek() {
            b'0'..=b'9' | b'-' => self.number_attr(ty)?,
            b'"' => AttrKind::Str(self.string()?, self.optional_colon_type(ty)?.filter(|&ty| ty != Type::NONE)),
            b'#' => return self.dialect_attr(ty),
            b'@' => self.symbol_path()?,
            b'{' => return self.dict().map(Attr::dict),
            b'[' => {
                self.expect("[")?;
                let items = if self.at("]") { Vec::new() } else { self.list(Self::attr)? };
                self.expect_or("]", "expected ',' or ']'")?;
                AttrKind::Array(items.into())
            }
            _ if self.at_type() => AttrKind::Type(self.ty()?),
            _ => match self.optional_keyword().unwrap_or_default() {
                keyword @ ("true" | "false") => return Ok(Attr::bool(keyword == "true")),
                "unit" => AttrKind::Unit,
                "affine_map" => self.affine_attr(start, false)?,
                "affine_set" => self.affine_attr(start, true)?,
                "array" => self.dense_array()?,
                "dense" => self.dense_attr(start, ty)?,
                "dense_resource" => self.resource_attr(ty)?,
                "sparse" => self.sparse_attr(start, ty)?,
                "strided" => self.strided()?,
                "distinct" => self.distinct(start)?,
                "loc" => {
                    self.expect_or("(", "expected '(' in inline location")?;
                    let loc = self.location()?;
                    self.expect_or(")", "expected ')' in inline location")?;
                    AttrKind::Loc(loc)
                }
                _ => {
                    self.seek(start);
                    return Err(self.unexpected("expected attribute value"));
                }
            },
        };
        Ok(Attr::new(kind))
    }

    /// `{name = value, …}`, in the order written.
    pub fn dict(&mut self) -> Result<Vec<(Sym, Attr)>> {
        let mut seen = crate::HashSet::new();
        self.delimited_in("{}", " in attribute dictionary", |p| {
            let at = p.pos;
            let name = p.optional_keyword_or_string()?.ok_or_else(|| p.unexpected("expected attribute name"))?;
            if name.is_empty() {
                return Err(p.error(at, "expected valid attribute name"));
            }
            if !seen.insert(name) {
                return Err(p.error(at, format_args!("duplicate key '{name}' in dictionary attribute")));
            }
            Ok((name, if p.eat("=") { p.attr()? } else { Attr::unit() }))
        })
    }

    fn symbol_path(&mut self) -> Result<AttrKind> {
        let mut path = vec![self.symbol_name()?];
        while self.eat("::") {
            let name = self.optional_symbol_name()?;
            path.push(name.ok_or_else(|| self.error(self.pos, "expected nested symbol reference identifier"))?);
        }
        Ok(AttrKind::Symbol(path.into()))
    }

    /// Checks that the scalar type `ty` is narrow enough to have constants.
    #[inline]
    pub(super) fn check_width(&self, at: usize, ty: Type) -> Result {
        if ty.storage_width() <= MAX_CONSTANT_WIDTH {
            return Ok(());
        }
        Err(self.error(
            at,
            format_args!("constants are limited to {MAX_CONSTANT_WIDTH} bits, but this one is of type '{ty}'"),
        ))
    }

    fn number_attr(&mut self, ty: Option<Type>) -> Result<AttrKind> {
        let negative = self.eat("-");
        let at = self.pos;
        let number =
            self.number().ok_or_else(|| self.unexpected("expected constant integer or floating point value"))?;
        let ty = self.optional_colon_type(ty)?.unwrap_or(if number.is_float { Type::F64 } else { Type::I64 });
        self.check_width(at, ty)?;
        let problem = match ty.kind() {
            TypeKind::Float(kind) => return Ok(AttrKind::Float(ty, self.float_literal(at, number, negative, *kind)?)),
            _ if number.is_float => {
                return Err(self.error(self.pos, "floating point value not valid for specified type"));
            }
            _ if !ty.is_scalar() => "integer literal not valid for specified type",
            _ if negative && ty.is_unsigned() => "negative integer literal not valid for unsigned integer type",
            _ => match integer_literal(number, negative, ty) {
                Some(int) => return Ok(AttrKind::Int(ty, int)),
                None => "integer constant out of range for attribute",
            },
        };
        Err(self.error(at, problem))
    }

    /// The float that a decimal, or the bits in hex, spell. As in MLIR, a decimal is read as an f64 first.
    pub(super) fn float_literal(&self, at: usize, number: Number, negative: bool, kind: FloatKind) -> Result<Float> {
        if let Some(value) = number.is_float.then(|| number.text.parse::<f64>().ok()).flatten() {
            return Ok(Float::from_f64(kind, if negative { -value } else { value }));
        }
        if !number.is_hex() {
            let error = self.error(at, "unexpected decimal integer literal for a floating point value");
            return Err(error.note(Loc::offset(at), "add a trailing dot to make the literal a float"));
        }
        match number.magnitude(kind.width()) {
            _ if negative => Err(self.error(at, "hexadecimal float literal should not have a leading minus")),
            Some(bits) => Ok(Float::from_bits(kind, bits.low_u128())),
            None => Err(self.error(at, "hexadecimal float constant out of range for type")),
        }
    }

    /// One number or boolean of the scalar type `ty`, as its bits.
    #[inline]
    pub(super) fn element_literal(&mut self, ty: Type) -> Result<Int> {
        let negative = self.eat("-");
        let at = self.pos;
        let problem = match (self.number(), ty.as_float()) {
            (Some(number), Some(kind)) => {
                return Ok(Int::from_u128(kind.width(), self.float_literal(at, number, negative, kind)?.bits()));
            }
            (None, Some(_)) => "expected floating point literal",
            (Some(Number { is_float: true, .. }), None) => "expected integer elements, but parsed floating-point",
            (Some(_), None) if negative && ty.is_unsigned() => {
                "expected unsigned integer elements, but parsed negative value"
            }
            (Some(number), None) => match integer_literal(number, negative, ty) {
                Some(int) => return Ok(int),
                None => "integer constant out of range for type",
            },
            (None, None) => match self.optional_keyword() {
                Some(keyword @ ("true" | "false")) if ty.width() == Some(1) => {
                    return Ok(Int::new(1, (keyword == "true").into()));
                }
                Some("true" | "false") => "expected i1 type for 'true' or 'false' values",
                _ => "expected integer literal",
            },
        };
        Err(self.error(at, problem))
    }

    fn dense_array(&mut self) -> Result<AttrKind> {
        self.expect_or("<", "expected '<' after 'array'")?;
        let at = self.pos;
        let element = self.ty()?;
        self.check_width(at, element)?;
        match element.width() {
            None => return Err(self.error(at, format_args!("expected integer or float type, got: '{element}'"))),
            Some(width) if element != Type::I1 && (width % 8 != 0 || width == 0) => {
                return Err(self.error(at, "element type bitwidth must be a multiple of 8"));
            }
            Some(_) => {}
        }
        let mut values = Vec::new();
        if !self.eat(">") {
            self.expect_or(":", "expected ':' after dense array type")?;
            values = self.list(|p| match p.peek() {
                b'0'..=b'9' | b'-' if element == Type::I1 => {
                    Err(p.error(p.pos, "expected 'true' or 'false' values for i1 type"))
                }
                _ => p.element_literal(element),
            })?;
            self.expect_or(">", "expected '>' to close an array attribute")?;
        }
        Ok(dense_array(element, &values))
    }

    /// `[1, 2]` as a dense array of this element type.
    pub fn dense_list(&mut self, element: Type) -> Result<Attr> {
        let mut values = crate::Few::new();
        self.delimited("[]", |p| p.element_literal(element).map(|value| values.push(value)))?;
        if element.storage_width() <= 64 {
            return Ok(Attr::dense_array(element, values.iter().map(Int::low_i64)));
        }
        Ok(Attr::new(dense_array(element, &values)))
    }

    fn strided(&mut self) -> Result<AttrKind> {
        let entry = |p: &mut Self| {
            let at = p.pos;
            let value = if p.eat("?") { Some(DYNAMIC) } else { p.optional_integer().ok().flatten() };
            value.ok_or_else(|| p.error(at, "expected a 64-bit signed integer or '?'"))
        };
        self.expect_or("<", "expected '<' after 'strided'")?;
        let strides = self.delimited("[]", entry)?.into();
        let mut offset = 0;
        if !self.at(">") {
            self.expect(",")?;
            self.expect_or("offset", "expected 'offset' after comma")?;
            self.expect_or(":", "expected ':' after 'offset'")?;
            offset = entry(self)?;
        }
        self.expect(">")?;
        Ok(AttrKind::Strided(Strided { strides, offset }))
    }

    fn distinct(&mut self, start: usize) -> Result<AttrKind> {
        self.expect_or("[", "expected '[' after 'distinct'")?;
        if !self.peek().is_ascii_digit() {
            return Err(self.unexpected("expected distinct ID"));
        }
        let id: u64 = self.integer().map_err(|_| self.error(self.pos, "expected an unsigned 64-bit integer"))?;
        self.expect_or("]", "expected ']' to close distinct ID")?;
        self.expect_or("<", "expected '<' after distinct ID")?;
        let referenced = if self.at(">") { Attr::unit() } else { self.attr()? };
        self.expect_or(">", "expected '>' to close distinct attribute")?;
        let first = self.declare(Attr::i64(id as i64), referenced);
        if first != referenced {
            return Err(
                self.error(start, format_args!("referenced attribute does not match previous definition: {first}"))
            );
        }
        Ok(AttrKind::Distinct(id, referenced))
    }
}

fn dense_array(element: Type, values: &[Int]) -> AttrKind {
    let words = values.iter().flat_map(|int| (0..int.width()).step_by(64).map(|shift| int.ashr(shift).low_i64()));
    AttrKind::DenseArray(DenseArray { element, words: words.collect() })
}
