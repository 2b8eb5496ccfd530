//! A whole file: its ops, aliases and resources, with the bodies of isolated ops parsed in parallel.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use super::region::Deferred;
use super::{EVICTED_BYTES, OpState, Parser};
use crate::{Body, Context, Error, HashMap, Loc, LocKind, Module, Resource, Result, Source, builtin, parallel};

/// How to read a file.
#[derive(Clone, Debug, Default)]
pub struct ParseOptions {
    /// Takes the file's one op as the top-level op, rather than putting a `builtin.module` around other ops.
    pub no_implicit_module: bool,
    /// The bytes to read, if not all.
    pub range: Option<Range<usize>>,
}

/// Parses and verifies `source`.
pub fn parse(context: &Context, source: &Arc<Source>, options: &ParseOptions) -> Result<Module> {
    let module = parse_unverified(context, source, options)?;
    crate::verify::verify(context, module.op())?;
    Ok(module)
}

/// Parses `source`. Until it is verified, the result is only fit to be printed in generic form.
pub fn parse_unverified(context: &Context, source: &Arc<Source>, options: &ParseOptions) -> Result<Module> {
    const BYTES_PER_OP: usize = 50;
    if source.text().len() > Source::MAX_BYTES {
        return Err(Error::new(Loc::file(source.name(), 1, 0), "the input is larger than the limit of 2 GiB"));
    }
    let range = options.range.clone().unwrap_or(0..source.text().len());
    let attempt = |in_parallel: bool| {
        let declarations = Mutex::default();
        let mut p = Parser::new(context, &source.text()[..range.end], &declarations);
        p.deferred = in_parallel.then(Vec::new);
        (p.eviction, p.resident) = (source.eviction.as_deref(), range.start);
        p.seek(range.start);
        p.file()
    };
    let in_parallel = parallel::is_worthwhile(range.len() / BYTES_PER_OP);
    // A serial parse decides what the error is.
    let (ir, resources) = in_parallel.then(|| attempt(true).ok()).flatten().map_or_else(|| attempt(false), Ok)?;
    source.eviction.iter().filter(|_| range.len() > EVICTED_BYTES).for_each(|evict| evict(range.clone()));

    let start = Loc::file(source.name(), 0, 0);
    let (first, count) = ir.first_block().map_or((None, 0), |block| (ir.first_op(block), ir.ops(block).count()));
    let mut module = match (first, count) {
        (Some(top), 1) if options.no_implicit_module || ir.is(top, &builtin::MODULE) => {
            Module { ir, top, source: Arc::default(), resources: Arc::default() }
        }
        (_, count) if options.no_implicit_module => {
            let start = if range.start == 0 { start } else { Loc::offset(range.start) };
            return Err(Error::new(
                start,
                format_args!("source must contain a single top-level operation, found: {count}"),
            ));
        }
        _ => Module::build(|outer| {
            let top = outer.create(&builtin::MODULE, start, &[], &[]);
            outer.set_inner(top, Box::new(ir));
            top
        }),
    };
    (module.source, module.resources) = (source.clone(), resources.into());
    Ok(module)
}

impl<'a> Parser<'a> {
    fn file(&mut self) -> Result<(Body, Vec<Resource>)> {
        let (root, mut resources, mut state) = (self.ir.add_root(), Vec::new(), OpState::new());
        let block = self.ir.add_block(root, &[], Loc::UNKNOWN);
        let items = |p: &mut Self| {
            while !p.at_end() {
                match p.peek() {
                    b'#' => p.alias_definition("attribute", Self::attr, |aliases| &mut aliases.attrs)?,
                    b'!' => p.alias_definition("type", Self::ty, |aliases| &mut aliases.types)?,
                    b'{' if p.eat("{-#") => p.resources(&mut resources)?,
                    _ => p.op(block, &mut state)?,
                }
            }
            Ok(())
        };
        self.in_isolated_scope(Loc::UNKNOWN, |p| p.in_region_scope(items))?;
        self.deferred_bodies()?;
        let mut ir = std::mem::take(&mut self.ir);
        if self.has_forward_locs {
            self.resolve_forward_locs(&mut ir)?;
        }
        Ok((ir, resources))
    }

    fn deferred_bodies(&mut self) -> Result {
        /// Enough pieces to even out the threads' loads, and few enough that each parser's caches pay.
        const BATCHES: usize = 32;
        let deferred = self.deferred.take().unwrap_or_default();
        let batches: Vec<_> = deferred.chunks(deferred.len().div_ceil(BATCHES).max(1)).collect();
        let (context, text, declarations, aliases) = (self.context, self.text, self.declarations, &self.aliases);
        let eviction = self.eviction;
        let parsed = parallel::map(batches, usize::MAX, |batch: &[Deferred]| {
            let (aliases, resident) = (aliases.clone(), batch[0].text.start);
            let mut p = Parser { aliases, eviction, resident, ..Parser::new(context, text, declarations) };
            let bodies = batch.iter().map(|body| p.deferred_body(body).map(Box::new)).collect::<Result<Vec<_>>>()?;
            p.evict();
            Ok((bodies, p.has_forward_locs))
        });
        let parsed = Error::collect(parsed)?;
        self.has_forward_locs |= parsed.iter().any(|batch| batch.1);
        for (deferred, body) in deferred.iter().zip(parsed.into_iter().flat_map(|batch| batch.0)) {
            let holder = deferred.path[1..].iter().rev().fold(&mut self.ir, |ir, &op| ir.inner_mut(op));
            holder.set_inner(deferred.path[0], body);
        }
        Ok(())
    }

    fn resolve_forward_locs(&self, ir: &mut Body) -> Result {
        let mut first_failure = usize::MAX;
        ir.map_locs(&mut |loc| match loc.kind() {
            LocKind::Offset(at) if self.byte_at(at) == b'#' => self.aliased_location(at).unwrap_or_else(|_| {
                first_failure = first_failure.min(at);
                loc
            }),
            _ => loc,
        });
        if first_failure == usize::MAX { Ok(()) } else { self.aliased_location(first_failure).map(drop) }
    }

    fn alias_definition<T>(
        &mut self,
        what: &str,
        parse: fn(&mut Self) -> Result<T>,
        table: for<'t> fn(&'t mut super::Aliases<'a>) -> &'t mut HashMap<&'a str, (T, usize)>,
    ) -> Result {
        let at = self.pos;
        let name = self.sigil_name()?;
        if table(Arc::make_mut(&mut self.aliases)).contains_key(name) {
            return Err(self.error(at, format_args!("redefinition of {what} alias id '{name}'")));
        }
        if name.contains('.') {
            return Err(self.error(at, format_args!("{what} names with a '.' are reserved for dialect-defined names")));
        }
        self.expect_or("=", format_args!("expected '=' in {what} alias definition"))?;
        let value = parse(self)?;
        table(Arc::make_mut(&mut self.aliases)).insert(name, (value, self.pos));
        Ok(())
    }

    /// Checks that a string in hex is next, and that its first four bytes are an alignment.
    fn check_blob(&self, name: crate::Sym) -> Result {
        let fault = |more| self.error(self.pos, format_args!("expected hex string blob for key '{name}'{more}"));
        let end = if self.at("\"") { super::lex::string_end(self.text, self.pos)? - 1 } else { self.pos };
        let is_hex = |digits: &&str| digits.len().is_multiple_of(2) && faster_hex::hex_check(digits.as_bytes());
        let digits =
            self.text[self.pos..end].strip_prefix("\"0x").filter(is_hex).ok_or_else(|| fault(String::new()))?;
        let purpose = " to encode alignment in first 4 bytes";
        match digits.get(..8).and_then(|word| u32::from_str_radix(word, 16).ok()).map(u32::swap_bytes) {
            Some(alignment) if alignment == 0 || alignment.is_power_of_two() => Ok(()),
            Some(alignment) => Err(fault(format!("{purpose}, but got non-power-of-2 value: {alignment}"))),
            None => Err(fault(purpose.into())),
        }
    }

    /// What follows `{-#`.
    fn resources(&mut self, resources: &mut Vec<Resource>) -> Result {
        let key = |p: &mut Self, what: &str| {
            let key = p.optional_keyword_or_string()?;
            let key = key.ok_or_else(|| p.error(p.pos, format_args!("expected identifier key {what}")))?;
            p.expect(":").map(|()| key)
        };
        while !self.eat("#-}") {
            let at = self.pos;
            let section = key(self, "in file metadata dictionary")?;
            if !matches!(&*section, "dialect_resources" | "external_resources") {
                return Err(self.error(at, format_args!("unknown key '{section}' in file metadata dictionary")));
            }
            self.delimited("{}", |p| {
                let at = p.pos;
                let group = key(p, "for 'resource' entry")?;
                let holds_blobs = &*section == "dialect_resources";
                if holds_blobs && &*group != "builtin" {
                    return Err(match p.context.dialect(&group) {
                        Some(_) => p.error(at, format_args!("unexpected 'resource' section for dialect '{group}'")),
                        None => p.error(at, format_args!("dialect '{group}' is unknown")),
                    });
                }
                p.delimited("{}", |p| {
                    let name = key(p, "for 'resource' entry")?;
                    if holds_blobs {
                        p.check_blob(name)?;
                    }
                    let text = match ["true", "false"].into_iter().find(|word| p.eat(word)) {
                        Some(word) => word.to_owned(),
                        None => format!("\"{}\"", p.raw_string()?),
                    };
                    resources.push(Resource { section, group, name, text });
                    Ok(())
                })
            })?;
            if !self.at("#-}") {
                self.expect_or(",", "expected ',' or '#-}'")?;
            }
        }
        Ok(())
    }
}
