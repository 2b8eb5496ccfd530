//! What follows `!` and `#`: aliases, the types and attributes of dialects, and enumerations.

use super::Parser;
use super::lex::{IN_NAME, byte_at, string_end};
use crate::def::EnumStyle;
use crate::{Attr, AttrKind, Dialect, EnumDef, Error, List, Result, Sym, Type, TypeKind};

/// The dialects of MLIR that an error can name as lacking, rather than as unknown.
const MLIR_DIALECTS: &str = "acc amdgpu amx arm_neon arm_sme arm_sve async bufferization emitc irdl linalg ml_program \
    mpi nvgpu nvvm omp pdl pdl_interp ptr quant rocdl shape shard smt sparse_tensor tosa transform wasmssa x86vector \
    xegpu xevm";

enum Extended<'a, T> {
    Alias(&'a str),
    Parsed(T),
    /// The name of an unregistered dialect, and the text after it.
    Opaque(Sym, Sym),
}

/// Parses what follows a dialect's name and a mnemonic; `None` if the dialect lacks the mnemonic.
type Hook<T> = fn(&mut Parser, &Dialect, &str) -> Result<Option<T>>;

/// The offset just past the `>` that closes the `<` at `start`.
pub(crate) fn balanced_end(text: &str, start: usize) -> Result<usize> {
    let unbalanced = |at, mark: u8| {
        Error::new(
            crate::Loc::offset(at),
            format_args!("unbalanced '{}' character in pretty dialect name", mark as char),
        )
    };
    let (mut open, mut at) = (vec![b'<'], start + 1);
    while let Some(&innermost) = open.last() {
        match byte_at(text, at) {
            _ if at >= text.len() => return Err(unbalanced(start, innermost)),
            mark @ (b'<' | b'[' | b'(' | b'{') => open.push(mark),
            b'-' if byte_at(text, at + 1) == b'>' => at += 1,
            mark @ (b'>' | b']' | b')' | b'}') if [*b"<>", *b"[]", *b"()", *b"{}"].contains(&[innermost, mark]) => {
                _ = open.pop()
            }
            b'>' | b']' | b')' | b'}' => return Err(unbalanced(start, innermost)),
            b'"' => at = string_end(text, at)? - 1,
            _ => {}
        }
        at += 1;
    }
    Ok(at)
}

impl<'a> Parser<'a> {
    /// What to add to an error about the unregistered dialect `name`.
    pub(super) fn unregistered_advice(&self, name: &str) -> String {
        let advice = "If this is intended, use --allow-unregistered-dialect";
        match crate::nearest(name, self.context.dialects().iter().map(|dialect| dialect.name)) {
            _ if MLIR_DIALECTS.split(' ').any(|known| known == name) => {
                format!("spirl does not have MLIR's '{name}' dialect")
            }
            Some(near) => format!("Did you mean '{near}'? {advice}"),
            None => advice.into(),
        }
    }

    fn extended<T>(&mut self, what: &str, hook: Hook<T>) -> Result<Extended<'a, T>> {
        let start = self.pos;
        let name = self.sigil_name()?;
        let name_end = start + 1 + name.len();
        let has_body = self.byte_at(name_end) == b'<';
        let (dialect_name, mnemonic) = match name.split_once('.') {
            Some((dialect, mnemonic)) => (dialect, Some(mnemonic)),
            None if has_body => (name, None),
            None => return Ok(Extended::Alias(name)),
        };
        let Some(dialect) = self.context.dialect(dialect_name) else {
            let end = if has_body { balanced_end(self.text, name_end)? } else { name_end };
            if dialect_name.contains('-') || !dialect_name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
                return Err(self.error(start, format_args!("invalid dialect namespace '\"{dialect_name}\"'")));
            }
            if !self.context.allow_unregistered {
                let (text, advice) = (&self.text[start..end], self.unregistered_advice(dialect_name));
                return Err(
                    self.error(start, format_args!("`{text}` {what} created with unregistered dialect. {advice}"))
                );
            }
            self.seek(end);
            let data = if mnemonic.is_some() { start + dialect_name.len() + 2..end } else { name_end + 1..end - 1 };
            return Ok(Extended::Opaque(Sym::new(dialect_name), Sym::new(&self.text[data])));
        };
        let outer = self.current.take();
        let mut at = start + dialect_name.len() + 2;
        let keyword = mnemonic.unwrap_or_else(|| {
            self.seek(name_end + 1);
            at = self.pos;
            let keyword = &self.text[at..self.skip(at, IN_NAME)];
            self.seek(at + keyword.len());
            keyword
        });
        let parsed = hook(self, dialect, keyword)
            .map_err(|error| has_body.then(|| balanced_end(self.text, name_end).err()).flatten().unwrap_or(error))?;
        let parsed = parsed
            .ok_or_else(|| self.error(at, format_args!("unknown {what} `{keyword}` in dialect `{dialect_name}`")))?;
        if mnemonic.is_none() {
            self.expect(">")?;
        }
        self.current = outer;
        Ok(Extended::Parsed(parsed))
    }

    fn alias<T: Copy>(&self, start: usize, name: &str, entry: Option<&(T, usize)>) -> Result<T> {
        let defined = entry.filter(|&&(_, from)| from <= start).map(|&(value, _)| value);
        defined.ok_or_else(|| self.error(start, format_args!("undefined symbol alias id '{name}'")))
    }

    pub(super) fn dialect_type(&mut self) -> Result<Type> {
        let start = self.pos;
        match self.extended("type", |p, dialect, name| dialect.parse_type.map_or(Ok(None), |parse| parse(p, name)))? {
            Extended::Alias(name) => self.alias(start, name, self.aliases.types.get(name)),
            Extended::Parsed(ty) => Ok(ty),
            Extended::Opaque(dialect, data) => Ok(Type::new(TypeKind::Opaque(dialect, data))),
        }
    }

    pub(super) fn dialect_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        let start = self.pos;
        let hook: Hook<Attr> = |p, dialect, name| {
            let is_named = |def: &&&EnumDef| def.name.split_once('.').is_some_and(|(_, own)| own == name);
            match dialect.parse_attr.map_or(Ok(None), |parse| parse(p, name))? {
                None => dialect.enums.iter().find(is_named).map(|def| p.enum_attr(def)).transpose(),
                parsed => Ok(parsed),
            }
        };
        match self.extended("attribute", hook)? {
            Extended::Alias(name) => self.alias(start, name, self.aliases.attrs.get(name)),
            Extended::Parsed(attr) => Ok(attr),
            Extended::Opaque(dialect, data) => {
                let ty = self.optional_colon_type(ty)?.filter(|&ty| ty != Type::NONE);
                Ok(Attr::new(AttrKind::Opaque(dialect, data, ty)))
            }
        }
    }

    /// A case of an enumeration, or flags between its separators.
    pub fn enum_value(&mut self, def: &EnumDef) -> Result<u32> {
        let mut value = 0;
        loop {
            let at = self.pos;
            let name = if self.peek() == b'"' { Some(self.string()?.as_str()) } else { self.optional_keyword() };
            let name = name.ok_or_else(|| self.op_error(at, "expected valid keyword or string"))?;
            value |= def.parse(name).ok_or_else(|| {
                let cases =
                    List(def.cases.iter().filter(|case| def.case_name(case.1) == Some(case.0)).map(|case| case.0));
                self.op_error(at, format_args!("expected {} to be one of: {cases}", def.cpp_name))
            })?;
            if !def.separator.is_some_and(|separator| self.eat(separator.trim())) {
                return Ok(value);
            }
        }
    }

    /// An enumeration's attribute as an op's format writes it, or in full.
    pub fn enum_attr(&mut self, def: &'static EnumDef) -> Result<Attr> {
        let value = match def.style {
            _ if self.peek() == b'#' => return self.attr(),
            EnumStyle::Angled => self.enclosed("<>", |p| p.enum_value(def))?,
            _ => self.enum_value(def)?,
        };
        Ok(def.attr(value))
    }
}
