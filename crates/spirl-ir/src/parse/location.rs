//! Locations.

use super::Parser;
use crate::{AttrKind, Loc, LocKind, Result, Sym};

impl Parser<'_> {
    /// A trailing `loc(…)` if one is next.
    ///
    /// It may name an alias that is defined later. It then stands as the offset of that `#` until the file ends.
    #[inline(always)]
    pub fn optional_location(&mut self) -> Result<Option<Loc>> {
        if self.eat("loc") { self.trailing_location().map(Some) } else { Ok(None) }
    }

    #[inline(never)]
    fn trailing_location(&mut self) -> Result<Loc> {
        self.expect_or("(", "expected '(' in location")?;
        let at = self.pos;
        let name = if self.peek() == b'#' { &self.text[at + 1..self.name_end(at)] } else { "" };
        let loc = if !name.is_empty() && !name.contains('.') && !self.aliases.attrs.contains_key(name) {
            self.has_forward_locs = true;
            self.sigil_name().map(|_| Loc::offset(at))?
        } else if !name.is_empty() && !name.contains('.') {
            self.sigil_name().and_then(|_| self.aliased_location(at))?
        } else {
            self.location()?
        };
        self.expect_or(")", "expected ')' in location")?;
        Ok(loc)
    }

    /// The location that the alias at offset `at` names.
    pub(super) fn aliased_location(&self, at: usize) -> Result<Loc> {
        match self.aliases.attrs.get(&self.text[at + 1..self.name_end(at)]).map(|(attr, _)| (attr, attr.kind())) {
            Some((_, AttrKind::Loc(loc))) => Ok(*loc),
            Some((attr, _)) => Err(self.error(at, format_args!("expected location, but found '{attr}'"))),
            None => Err(self.error(at, "operation location alias was never defined")),
        }
    }

    /// What stands between the parentheses of `loc(…)`.
    pub(super) fn location(&mut self) -> Result<Loc> {
        let start = self.pos;
        let loc = self.nested(|p| match p.peek() {
            b'"' => p.named_location(),
            b'#' => p.attr().and_then(|attr| match attr.kind() {
                AttrKind::Loc(loc) => Ok(*loc),
                _ => Err(p.error(start, format_args!("expected location attribute, but got {attr}"))),
            }),
            _ if p.eat("unknown") => Ok(Loc::UNKNOWN),
            _ if p.eat("callsite") => p.call_site(),
            _ if p.eat("fused") => p.fused_location(),
            _ => Err(p.unexpected("expected location instance")),
        })?;
        self.check_expansion(start, loc.summary()).map(|()| loc)
    }

    fn named_location(&mut self) -> Result<Loc> {
        let name = self.string()?;
        if self.eat(":") {
            return self.file_location(name);
        }
        let mut inner = Loc::UNKNOWN;
        if self.eat("(") {
            inner = self.location()?;
            self.expect_or(")", "expected ')' after child location of NameLoc")?;
        }
        Ok(Loc::new(LocKind::Name(name, inner)))
    }

    fn file_location(&mut self, name: Sym) -> Result<Loc> {
        let number = |p: &mut Self, what: &str| {
            let value = p.optional_integer::<u32>().ok().flatten();
            value.ok_or_else(|| p.unexpected(format_args!("expected integer {what} number in FileLineColRange")))
        };
        let line = number(self, "line")?;
        let column = if self.eat(":") { number(self, "column")? } else { 0 };
        let mut end = [line, column];
        if self.eat("to") {
            if !self.at(":") {
                end[0] = number(self, "line")?;
            }
            self.expect_or(":", "expected either integer or `:` post `to` in FileLineColRange")?;
            end[1] = number(self, "column")?;
        }
        Ok(Loc::new(LocKind::File(name, [line, column, end[0], end[1]])))
    }

    fn call_site(&mut self) -> Result<Loc> {
        self.expect_or("(", "expected '(' in callsite location")?;
        let callee = self.location()?;
        self.expect_or("at", "expected 'at' in callsite location")?;
        let caller = self.location()?;
        self.expect_or(")", "expected ')' in callsite location")?;
        Ok(Loc::new(LocKind::CallSite(callee, caller)))
    }

    fn fused_location(&mut self) -> Result<Loc> {
        let mut metadata = None;
        if self.eat("<") {
            metadata = Some(self.attr()?);
            self.expect_or(">", "expected '>' after fused location metadata")?;
        }
        Ok(Loc::fused(&self.delimited_in("[]", " in fused location", Self::location)?, metadata))
    }
}
