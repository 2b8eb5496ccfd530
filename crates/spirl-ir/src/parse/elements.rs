//! `dense<…>`, `sparse<…>` and `dense_resource<…>`.

use super::Parser;
use crate::{Attr, AttrKind, Dense, List, Result, Type, parallel};

/// A literal whose type comes after it: where its scalars are, and the shape that its brackets give.
#[derive(Default)]
struct Literal {
    scalars: Vec<u32>,
    shape: Vec<i64>,
}

impl Parser<'_> {
    fn literal(&mut self) -> Result<Literal> {
        let mut literal = Literal::default();
        literal.shape = self.literal_part(&mut literal.scalars)?;
        Ok(literal)
    }

    /// Notes the scalars of one element or list, and returns its shape.
    fn literal_part(&mut self, scalars: &mut Vec<u32>) -> Result<Vec<i64>> {
        if self.eat("(") {
            self.skip_scalar(scalars)?;
            self.expect_or(",", "expected ',' between complex elements")?;
            self.skip_scalar(scalars)?;
            self.expect_or(")", "expected ')' after complex elements")?;
        } else if self.at("[") {
            let mut inner = None;
            let items = self.delimited("[]", |p| {
                let shape = p.nested(|p| p.literal_part(scalars))?;
                if *inner.get_or_insert_with(|| shape.clone()) == shape {
                    return Ok(());
                }
                Err(p.error(p.pos, "tensor literal is invalid; ranks are not consistent between elements"))
            })?;
            return Ok([items.len() as i64].into_iter().chain(inner.into_iter().flatten()).collect());
        } else {
            self.skip_scalar(scalars)?;
        }
        Ok(Vec::new())
    }

    #[inline]
    fn skip_scalar(&mut self, scalars: &mut Vec<u32>) -> Result {
        scalars.push(self.pos as u32);
        let negative = self.eat("-");
        match self.number() {
            Some(_) => Ok(()),
            None if negative => Err(self.error(self.pos, "expected integer or floating point literal")),
            None if self.peek() == b'"' => self.raw_string().map(drop),
            None if self.eat("true") || self.eat("false") => Ok(()),
            None => Err(self.error(self.pos, "expected element literal of primitive type")),
        }
    }

    fn elements_type(&mut self, start: usize, given: Option<Type>) -> Result<Type> {
        let ty = given.map_or_else(|| self.colon_type(), Ok)?;
        match ty.element_count() {
            _ if !ty.is_shaped() => Err(self.error(start, "elements literal must be a shaped type")),
            None => Err(self.error(start, "elements literal type must have static shape")),
            Some(_) => self.check_width(start, Dense::scalar_type(ty)).map(|()| ty),
        }
    }

    /// Reads the literal again as a constant of type `ty`.
    fn literal_value(&mut self, at: usize, literal: &Literal, ty: Type) -> Result<AttrKind> {
        let resume = self.pos;
        let (scalar, count) = (Dense::scalar_type(ty), ty.element_count().unwrap_or_default() as usize);
        let (parsed, is_single) = (literal.scalars.len(), literal.shape.is_empty());
        let is_hex = |at: &&u32| is_single && parsed == 1 && scalar.is_scalar() && self.byte_at(**at as usize) == b'"';
        let value = if let Some(&start) = literal.scalars.first().filter(is_hex) {
            self.seek(start as usize);
            AttrKind::Dense(Dense::from_bytes(ty, self.hex_elements(at, ty, count)?))
        } else if !is_single && literal.shape != ty.dims() {
            let (found, wanted) = (List(&literal.shape), List(ty.dims()));
            let message =
                format_args!("inferred shape of elements literal ([{found}]) does not match type ([{wanted}])");
            return Err(self.error(at, message));
        } else if parsed == 0 && count != 0 {
            return Err(self.error(at, format_args!("parsed zero elements, but type ('{ty}') expected at least 1")));
        } else if scalar.is_scalar() {
            let parts = Dense::element_size(ty) / Dense::scalar_size(ty);
            let (wanted, named) = if is_single { (parts, ty.element()) } else { (parts * count, ty) };
            if parsed != wanted && parsed != 0 {
                let message = format_args!("parsed {parsed} elements, but type ('{named}') expected {wanted} elements");
                return Err(self.error(at, message));
            }
            let size = Dense::scalar_size(ty);
            let mut bytes = Vec::with_capacity(parsed);
            for &offset in &literal.scalars {
                self.pos = offset as usize;
                self.element_literal(scalar)?.write_le_bytes(size, &mut bytes);
            }
            AttrKind::Dense(Dense::from_bytes(ty, bytes))
        } else {
            self.string_elements(literal, ty)?
        };
        self.seek(resume);
        Ok(value)
    }

    fn string_elements(&mut self, literal: &Literal, ty: Type) -> Result<AttrKind> {
        let mut strings = Vec::new();
        for &offset in &literal.scalars {
            self.pos = offset as usize;
            if self.peek() != b'"' {
                let found = self.number().map_or(self.peek_keyword(), |number| number.text);
                return Err(self.error(offset as usize, format_args!("expected string token, got {found}")));
            }
            strings.push(self.string()?);
        }
        if strings.windows(2).all(|pair| pair[0] == pair[1]) {
            strings.truncate(1);
        }
        Ok(AttrKind::DenseStrings(ty, strings.into()))
    }

    /// The bytes that `digits`, which are at offset `at`, stand for.
    fn decode_hex(&self, at: usize, digits: &[u8]) -> Option<Vec<u8>> {
        const PIECE: usize = 8 << 20;
        let (mut bytes, eviction) = (vec![0; digits.len().div_ceil(2)], self.eviction.filter(|_| digits.len() > PIECE));
        let pieces = (at..).step_by(PIECE).zip(digits.chunks(PIECE).zip(bytes.chunks_mut(PIECE / 2)));
        let outcomes =
            parallel::map(pieces.collect(), usize::MAX, |(at, (digits, bytes)): (usize, (&[u8], &mut [u8]))| {
                let is_decoded = faster_hex::hex_decode(digits, bytes).is_ok();
                eviction.into_iter().for_each(|evict| evict(at..at + digits.len()));
                is_decoded
            });
        (!outcomes.contains(&false)).then_some(bytes)
    }

    fn hex_elements(&mut self, at: usize, ty: Type, count: usize) -> Result<Vec<u8>> {
        let start = self.pos;
        let digits = self.raw_string()?.strip_prefix("0x");
        let bytes = digits.and_then(|digits| self.decode_hex(start + "\"0x".len(), digits.as_bytes()));
        let mut bytes =
            bytes.ok_or_else(|| self.error(start, "expected string containing hex digits starting with `0x`"))?;
        let (size, width) = (Dense::element_size(ty), Dense::scalar_type(ty).storage_width());
        match (ty.element().width(), &bytes[..]) {
            // Booleans are written eight to a byte.
            (Some(1), &[all @ (0 | 0xFF)]) => return Ok(vec![all & 1]),
            (Some(1), _) if bytes.len() == count.div_ceil(8) => {
                return Ok((0..count).map(|index| bytes[index / 8] >> (index % 8) & 1).collect());
            }
            (width, _) if width != Some(1) && [Some(size), size.checked_mul(count)].contains(&Some(bytes.len())) => {}
            _ => {
                return Err(self.error(at, format_args!("elements hex data size is invalid for provided type: '{ty}'")));
            }
        }
        if width % 8 != 0 {
            let top_bytes = bytes.chunks_exact_mut(Dense::scalar_size(ty)).filter_map(|scalar| scalar.last_mut());
            top_bytes.for_each(|top| *top &= (1 << (width % 8)) - 1);
        }
        Ok(bytes)
    }

    pub(super) fn dense_attr(&mut self, start: usize, ty: Option<Type>) -> Result<AttrKind> {
        self.expect_or("<", "expected '<' after 'dense'")?;
        let literal = if self.at(">") { Literal::default() } else { self.literal()? };
        self.expect(">")?;
        let ty = self.elements_type(start, ty)?;
        self.literal_value(start, &literal, ty)
    }

    pub(super) fn sparse_attr(&mut self, start: usize, ty: Option<Type>) -> Result<AttrKind> {
        self.expect_or("<", "Expected '<' after 'sparse'")?;
        let (mut indices, mut values) = (Literal::default(), Literal::default());
        if !self.at(">") {
            indices = self.literal()?;
            self.expect(",")?;
            values = self.literal()?;
        }
        self.expect(">")?;
        let ty = self.elements_type(start, ty)?;
        let rank = ty.dims().len() as i64;
        let index_shape =
            if indices.shape.is_empty() { vec![indices.scalars.len() as i64, rank] } else { indices.shape.clone() };
        let value_shape = if values.shape.is_empty() { vec![index_shape[0]] } else { values.shape.clone() };
        let indices = Attr::new(self.literal_value(start, &indices, Type::tensor(&index_shape, Type::I64))?);
        let values = Attr::new(self.literal_value(start, &values, Type::tensor(&value_shape, ty.element()))?);
        let &[count] = &value_shape[..] else {
            return Err(self.error(start, "expected 1-d tensor for sparse element values"));
        };
        if index_shape != [count, rank] && (index_shape != [count] || rank != 1) {
            let (wanted, indices, values) = (List(ty.dims()), List(&index_shape), List(&value_shape));
            let found = format!("indices literal ([{indices}]); inferred shape of values literal ([{values}])");
            return Err(self.error(start, format_args!("expected shape ([{wanted}]); inferred shape of {found}")));
        }
        let coordinates: Vec<_> =
            indices.as_dense().into_iter().flat_map(Dense::iter).map(|c| c.to_bits().low_i64()).collect();
        let is_outside = |index: &[i64]| index.iter().zip(ty.dims()).any(|(at, &size)| !(0..size).contains(at));
        if let Some((n, index)) =
            coordinates.chunks(rank.max(1) as usize).enumerate().find(|(_, index)| is_outside(index))
        {
            let place = format!("with index=[{}], and type='{ty}'", List(index));
            return Err(
                self.error(start, format_args!("sparse index #{n} is not contained within the value shape, {place}"))
            );
        }
        Ok(AttrKind::Sparse(ty, indices, values))
    }

    pub(super) fn resource_attr(&mut self, ty: Option<Type>) -> Result<AttrKind> {
        self.expect_or("<", "expected '<' after 'dense_resource'")?;
        let name = self.optional_keyword_or_string()?;
        let name = name.ok_or_else(|| self.error(self.pos, "expected identifier key for 'resource' entry"))?;
        self.expect(">")?;
        let at = self.pos;
        let ty = ty.map_or_else(|| self.colon_type(), Ok)?;
        if !ty.is_shaped() {
            return Err(self.error(at, "`dense_resource` expected a shaped type"));
        }
        Ok(AttrKind::Resource(ty, name))
    }
}
