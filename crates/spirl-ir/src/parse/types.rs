//! Builtin types.

use super::Parser;
use crate::{
    Attr, AttrKind, DYNAMIC, FloatKind, FunctionType, MAX_RANK, MemRefType, Result, Signedness, TensorType, Type,
    TypeKind,
};

/// The widest integer type, as in MLIR.
const MAX_INTEGER_WIDTH: u32 = (1 << 24) - 1;

/// The signedness and the digits of `iN`, `siN` or `uiN`.
pub(super) fn integer_parts(keyword: &str) -> Option<(Signedness, &str)> {
    let (signedness, digits) = match keyword.split_once('i')? {
        ("", digits) => (Signedness::Signless, digits),
        ("s", digits) => (Signedness::Signed, digits),
        ("u", digits) => (Signedness::Unsigned, digits),
        _ => return None,
    };
    (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())).then_some((signedness, digits))
}

fn is_dialect_element(ty: Type) -> bool {
    matches!(ty.kind(), TypeKind::Dialect(payload) if payload.is_element())
}

impl<'a> Parser<'a> {
    /// Whether a type is next.
    pub fn at_type(&self) -> bool {
        let keyword = self.peek_keyword();
        matches!(self.peek(), b'(' | b'!')
            || matches!(keyword, "index" | "none" | "memref" | "vector" | "tensor" | "complex" | "tuple")
            || integer_parts(keyword).is_some()
            || FloatKind::from_name(keyword).is_some()
    }

    /// A type.
    #[inline]
    pub fn ty(&mut self) -> Result<Type> {
        let (common, length) = match self.text.as_bytes()[self.pos..] {
            [b'f', b'3', b'2', b' ' | b',' | b'\n' | b')', ..] => (Type::F32, 3),
            [b'i', b'3', b'2', b' ' | b',' | b'\n' | b')', ..] => (Type::I32, 3),
            [b'i', b'n', b'd', b'e', b'x', b' ' | b',' | b'\n' | b')', ..] => (Type::INDEX, 5),
            _ => return self.remembered_type(),
        };
        self.seek(self.pos + length);
        Ok(common)
    }

    /// `: type`.
    pub fn colon_type(&mut self) -> Result<Type> {
        self.expect(":")?;
        self.ty()
    }

    /// One or more types between commas.
    pub fn types(&mut self) -> Result<Vec<Type>> {
        self.list(Self::ty)
    }

    /// `-> type` or `-> (types)` if an arrow is next.
    pub fn optional_arrow_types(&mut self) -> Result<Vec<Type>> {
        if self.eat("->") { self.result_types() } else { Ok(Vec::new()) }
    }

    /// `(inputs) -> results`.
    pub fn function_type(&mut self) -> Result<&'static FunctionType> {
        let at = self.pos;
        let ty = self.ty()?;
        ty.as_function().ok_or_else(|| self.wrong_kind(at, "builtin.function", ty))
    }

    /// The error that the type `found` at offset `at` is not of the kind `wanted`, such as `builtin.vector`.
    #[cold]
    pub fn wrong_kind(&self, at: usize, wanted: &str, found: Type) -> crate::Error {
        self.op_error(at, format_args!("invalid kind of type specified: expected {wanted}, but found '{found}'"))
    }

    /// What follows the arrow of a function type.
    pub fn result_types(&mut self) -> Result<Vec<Type>> {
        if self.at("(") { self.delimited("()", Self::ty) } else { Ok(vec![self.ty()?]) }
    }

    /// The text of the type that seems to be next: a keyword, or up to the `>` that closes the first `<` if that is near.
    fn type_text(&self, keyword: &'a str) -> Option<&'a str> {
        const LONGEST: usize = 400;
        let open = if self.peek() == b'!' { self.name_end(self.pos) } else { self.pos + keyword.len() };
        let Some(rest) = self.text.as_bytes()[open..].strip_prefix(b"<") else {
            return Some(keyword).filter(|keyword| keyword.starts_with(['i', 'f']));
        };
        let rest = &rest[..rest.len().min(LONGEST)];
        let mut depth = 1;
        let close = memchr::memchr2_iter(b'<', b'>', rest).find(|&at| {
            depth += if rest[at] == b'<' { 1 } else { -1 };
            depth == 0
        })?;
        Some(&self.text[self.pos..open + close + 2])
    }

    #[inline(never)]
    fn remembered_type(&mut self) -> Result<Type> {
        let keyword = self.peek_keyword();
        let (start, text) = (self.pos, self.type_text(keyword).filter(|_| self.open_types.is_empty()));
        if let Some((text, &ty)) = text.and_then(|text| Some((text, self.known_types.get(text)?))) {
            self.seek(start + text.len());
            return Ok(ty);
        }
        let ty = self.nested(|p| p.uncommon_type(keyword))?;
        self.check_expansion(start, ty.summary())?;
        if ty.dims().len() > MAX_RANK {
            return Err(self.error(start, format_args!("shaped types are limited to {MAX_RANK} dimensions")));
        }
        if let Some(text) = text {
            // The guess at its end holds only if the parse stopped there too.
            let end = self.pos;
            self.seek(start + text.len());
            if std::mem::replace(&mut self.pos, end) == end && !text.contains("//") {
                self.known_types.insert(text, ty);
            }
        }
        Ok(ty)
    }

    fn uncommon_type(&mut self, keyword: &'a str) -> Result<Type> {
        let start = self.pos;
        match self.peek() {
            b'!' => return self.dialect_type(),
            b'(' => {
                let inputs = self.delimited("()", Self::ty)?;
                self.expect_or("->", "expected '->' in function type")?;
                return Ok(Type::function(&inputs, &self.result_types()?));
            }
            _ if !self.at_type() => return Err(self.unexpected("expected non-function type")),
            _ => self.seek(start + keyword.len()),
        }
        if let Some((signedness, digits)) = integer_parts(keyword) {
            return match digits.parse() {
                Ok(width @ ..=MAX_INTEGER_WIDTH) => Ok(Type::new(TypeKind::Integer(width, signedness))),
                Ok(_) => {
                    Err(self.error(start, format_args!("integer bitwidth is limited to {MAX_INTEGER_WIDTH} bits")))
                }
                Err(_) => Err(self.error(start, "invalid integer width")),
            };
        }
        let contents = match keyword {
            "memref" => Self::memref_contents,
            "vector" => Self::vector_contents,
            "tensor" => Self::tensor_contents,
            "complex" => Self::complex_contents,
            "tuple" => Self::tuple_contents,
            "none" => return Ok(Type::NONE),
            _ => return Ok(FloatKind::from_name(keyword).map_or(Type::INDEX, Type::float)),
        };
        self.expect_or("<", format_args!("expected '<' in {keyword} type"))?;
        let ty = contents(self, start)?;
        self.expect_or(">", format_args!("expected '>' in {keyword} type"))?;
        Ok(ty)
    }

    fn element_type(&mut self, is_valid: impl Fn(Type) -> bool, message: &str) -> Result<Type> {
        let at = self.pos;
        let element = self.ty()?;
        if is_valid(element) { Ok(element) } else { Err(self.error(at, message)) }
    }

    fn tuple_contents(&mut self, _: usize) -> Result<Type> {
        Ok(Type::new(TypeKind::Tuple(if self.at(">") { Vec::new() } else { self.types()? }.into())))
    }

    fn complex_contents(&mut self, _: usize) -> Result<Type> {
        let part = self.element_type(|ty| ty.width().is_some(), "invalid element type for complex")?;
        Ok(Type::new(TypeKind::Complex(part)))
    }

    /// The `x` after a dimension.
    pub fn dimension_separator(&mut self) -> Result {
        if self.peek() != b'x' {
            return Err(self.unexpected("expected 'x' in dimension list"));
        }
        self.seek(self.pos + 1);
        Ok(())
    }

    fn dimension(&mut self) -> Result<i64> {
        let at = self.pos;
        self.digits().parse().map_err(|_| self.error(at, "invalid dimension"))
    }

    /// Sizes that are each followed by `x`, as in `4x?x`.
    pub fn dimensions(&mut self, allow_dynamic: bool) -> Result<Vec<i64>> {
        let mut shape = Vec::new();
        while matches!(self.peek(), b'0'..=b'9' | b'?') {
            if self.at("?") && !allow_dynamic {
                return Err(self.error(self.pos, "expected static shape"));
            }
            shape.push(if self.eat("?") { DYNAMIC } else { self.dimension()? });
            self.dimension_separator()?;
        }
        Ok(shape)
    }

    /// Dimensions, or `*x` for no rank.
    pub fn shape(&mut self) -> Result<Option<Box<[i64]>>> {
        if self.eat("*") { self.dimension_separator().map(|()| None) } else { Ok(Some(self.dimensions(true)?.into())) }
    }

    fn vector_contents(&mut self, start: usize) -> Result<Type> {
        let (mut shape, mut scalable) = (Vec::new(), Vec::new());
        while matches!(self.peek(), b'0'..=b'9' | b'[') {
            let is_scalable = self.eat("[");
            shape.push(self.dimension()?);
            if is_scalable {
                self.expect_or("]", "missing ']' closing scalable dimension")?;
            }
            scalable.push(is_scalable);
            self.dimension_separator()?;
        }
        let message = "failed to verify 'elementType': VectorElementTypeInterface instance";
        let element = self.element_type(|ty| ty.is_scalar() || is_dialect_element(ty), message)?;
        if shape.contains(&0) {
            let sizes = crate::List(&shape);
            return Err(
                self.error(start, format_args!("vector types must have positive constant sizes but got {sizes}"))
            );
        }
        let ty = Type::scalable_vector(&shape, &scalable, element);
        let fits = ty.element_count().is_some_and(|count| count <= 1 << 32);
        if fits { Ok(ty) } else { Err(self.error(start, "vector types are limited to 2^32 elements")) }
    }

    fn tensor_contents(&mut self, _: usize) -> Result<Type> {
        use TypeKind::{Function, MemRef, None, Tensor, Tuple};
        let shape = self.shape()?;
        let is_valid = |ty: Type| !matches!(ty.kind(), Function(_) | MemRef(_) | None | Tensor(_) | Tuple(_));
        let element = self.element_type(is_valid, "invalid tensor element type")?;
        let encoding = self.eat(",").then(|| self.attr()).transpose()?;
        if shape.is_none() && encoding.is_some() {
            return Err(self.error(self.pos, "cannot apply encoding to unranked tensor"));
        }
        Ok(Type::new(TypeKind::Tensor(TensorType { shape, element, encoding })))
    }

    fn memref_contents(&mut self, start: usize) -> Result<Type> {
        let shape = self.shape()?;
        let is_valid = |ty: Type| {
            ty.is_scalar() || ty.is_vector() || ty.is_memref() || ty.as_complex().is_some() || is_dialect_element(ty)
        };
        let element = self.element_type(is_valid, "invalid memref element type")?;
        let (mut layout, mut space) = (None, None);
        while self.eat(",") {
            if self.at(">") {
                return Err(self.unexpected("expected list element"));
            }
            let attr = self.attr()?;
            let problem = match attr.kind() {
                AttrKind::AffineMap(_) | AttrKind::Strided(_) => match (layout.replace(attr), space, &shape) {
                    (_, _, None) => Some("cannot have affine map for unranked memref type"),
                    (_, Some(_), _) => Some("expected memory space to be last in memref type"),
                    (earlier, ..) => earlier.and(Some("multiple layouts specified in memref type")),
                },
                _ => space.replace(attr).and(Some("multiple memory spaces specified in memref type")),
            };
            if let Some(problem) = problem {
                return Err(self.error(self.pos, problem));
            }
        }
        if !self.at(">") {
            return Err(self.unexpected("expected ',' or '>' in memref type"));
        }
        let memref = MemRefType { shape, element, layout, space };
        memref_problem(&memref)
            .map_or_else(|| Ok(Type::new(TypeKind::MemRef(memref))), |text| Err(self.error(start, text)))
    }
}

fn memref_problem(memref: &MemRefType) -> Option<String> {
    use AttrKind::{AffineMap, Dialect, Dict, Enum, Int, Opaque, Str, Strided};
    let rank = memref.shape.as_ref().map_or(0, |shape| shape.len());
    match (memref.layout.map(Attr::kind), memref.space.map(Attr::kind)) {
        (Some(AffineMap(map)), _) if map.dims as usize != rank => {
            Some(format!("memref layout mismatch between rank and affine map: {rank} != {}", map.dims))
        }
        (Some(Strided(layout)), _) if layout.strides.len() != rank => {
            Some("expected the number of strides to match the rank".into())
        }
        (_, None | Some(Int(..) | Str(..) | Dict(_) | Enum(..) | Opaque(..) | Dialect(_))) => None,
        _ => Some("unsupported memory space Attribute".into()),
    }
}
