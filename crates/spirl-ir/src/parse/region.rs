//! Regions and blocks.

use super::{OpState, Parser, ValueUse};
use crate::{Attr, Block, Body, Loc, Op, OpDef, Position, Region, Result, Traits, Type, require};

/// How deep in the nesting a body may be and still be left for another thread.
const DEEPEST_SCAN: u32 = 6;

/// The length of text below which a body costs more to leave for another thread than to parse.
const TINY_BODY: usize = 256;

/// An argument of a region, declared before it.
#[derive(Clone, Copy, Debug)]
pub struct Argument {
    /// Its name.
    pub name: ValueUse,
    /// Its type.
    pub ty: Type,
    /// Its attributes, for a function's argument.
    pub attrs: Option<Attr>,
    /// Its location.
    pub loc: Loc,
}

/// The body of an isolated op that was skipped, for another thread to parse.
pub(super) struct Deferred {
    pub text: std::ops::Range<usize>,
    owner: Owner,
    depth: u32,
    /// Each argument, with the offset of its name.
    arguments: Box<[(u32, Loc, Type)]>,
    /// The op, then the isolated ops that hold it.
    pub path: crate::Few<Op>,
}

/// What a region needs to know of its op.
#[derive(Clone, Copy)]
struct Owner {
    def: &'static OpDef,
    loc: Loc,
    is_custom: bool,
    default_dialect: &'static str,
}

impl Parser<'_> {
    /// `%name`, perhaps with a location, for an argument whose type is known or is set later.
    pub fn argument_of(&mut self, ty: Type) -> Result<Argument> {
        let name = self.value_name()?;
        Ok(Argument { name, ty, attrs: None, loc: self.optional_location()?.unwrap_or(Loc::offset(name.pos())) })
    }

    /// `%name: type`, perhaps with attributes and a location.
    pub fn argument(&mut self, allow_attrs: bool) -> Result<Argument> {
        let name = self.value_name()?;
        let ty = self.colon_type()?;
        let attrs = (allow_attrs && self.at("{")).then(|| self.dict()).transpose()?.map(Attr::dict);
        Ok(Argument { name, ty, attrs, loc: self.optional_location()?.unwrap_or(Loc::offset(name.pos())) })
    }

    /// `(%argument = %value, …)`. The types of the arguments are left to be set.
    pub fn assignments(&mut self) -> Result<(Vec<Argument>, Vec<ValueUse>)> {
        let pairs =
            self.delimited("()", |p| Ok((p.argument_of(Type::NONE)?, p.expect("=").and_then(|()| p.operand())?)))?;
        Ok(pairs.into_iter().unzip())
    }

    /// Parses `{…}` as the op's next region. In a custom form, it adds the block and terminator that are implied.
    pub fn region(&mut self, state: &mut OpState, arguments: &[Argument]) -> Result {
        let (def, is_custom) = (state.def, self.current.is_some());
        let inherited = if is_custom { "" } else { self.default_dialect };
        let owner =
            Owner { def, loc: state.loc(), is_custom, default_dialect: def.default_dialect.unwrap_or(inherited) };
        if !def.has(Traits::ISOLATED) {
            let region = self.ir.create_region();
            state.regions.push(region);
            return self.region_contents(region, owner, arguments);
        }
        let may_defer = def.regions.len() == 1 && !def.regions[0].variadic && state.inner.is_none();
        let reach = if def.has(Traits::SYMBOL_TABLE) && self.deferred.is_none() { 0 } else { self.text.len() / 8 };
        let (start, end) = (self.pos, self.scan_region(reach));
        if let Some((deferred, end)) =
            self.deferred.as_mut().zip(end.filter(|end| may_defer && end - start > TINY_BODY))
        {
            let arguments = arguments.iter().map(|it| (it.name.pos() as u32, it.loc, it.ty)).collect();
            deferred.push(Deferred { text: start..end, owner, depth: self.depth, arguments, path: crate::Few::new() });
            self.seek(end);
            self.add_empty_region(state);
            return Ok(());
        }
        let body = state.inner.get_or_insert_default();
        if self.scans_left > 0 && self.depth < DEEPEST_SCAN {
            // A region whose end is out of sight is a good part of the rest of the file.
            self.reserve(body, owner, start..end.unwrap_or(self.text.len()), arguments.len());
        }
        self.isolated_region(body, owner, arguments)?;
        if end.map_or(self.pos - start < reach, |end| end > self.pos) {
            self.scans_left = self.scans_left.saturating_sub(1);
        }
        Ok(())
    }

    /// The end of the region that is next, if it is at most `reach` bytes long.
    ///
    /// Braces in strings and comments can mislead the scan. A parallel parse then fails, and is repeated serially.
    fn scan_region(&self, reach: usize) -> Option<usize> {
        let (rest, mut open) = (&self.text.as_bytes()[self.pos..], 0);
        require!(self.scans_left > 0 && self.depth < DEEPEST_SCAN && self.at("{"));
        let close = memchr::memchr2_iter(b'{', b'}', &rest[..rest.len().min(reach)]).find(|&at| {
            open += if rest[at] == b'{' { 1 } else { -1 };
            open == 0
        });
        close.map(|close| self.pos + close + 1)
    }

    /// Makes room in a function's body for an op on each line of `text`, so that its vectors need not move.
    fn reserve(&self, body: &mut Body, owner: Owner, text: std::ops::Range<usize>, arguments: usize) {
        const SHORTEST_OP: usize = 16;
        if !owner.def.has(Traits::SYMBOL_TABLE) {
            let text = &self.text.as_bytes()[text];
            let lines = memchr::memchr_iter(b'\n', text).count().saturating_sub(1);
            body.reserve(lines.min(text.len() / SHORTEST_OP), arguments);
        }
    }

    fn isolated_region(&mut self, body: &mut Body, owner: Owner, arguments: &[Argument]) -> Result {
        std::mem::swap(&mut self.ir, body);
        let region = self.ir.add_root();
        let result = self.in_isolated_scope(owner.loc, |p| p.region_contents(region, owner, arguments));
        std::mem::swap(&mut self.ir, body);
        body.trim();
        result
    }

    /// Parses a body that was skipped.
    pub(super) fn deferred_body(&mut self, deferred: &Deferred) -> Result<Body> {
        let mut arguments = crate::Few::new();
        for &(at, loc, ty) in &deferred.arguments {
            self.seek(at as usize);
            arguments.push(Argument { name: self.value_name()?, ty, attrs: None, loc });
        }
        self.seek(deferred.text.end);
        let expected = self.pos;
        self.seek(deferred.text.start);
        self.depth = deferred.depth;
        let mut body = Body::default();
        self.reserve(&mut body, deferred.owner, deferred.text.clone(), arguments.len());
        self.isolated_region(&mut body, deferred.owner, &arguments)?;
        if self.pos == expected { Ok(body) } else { Err(self.error(self.pos, "expected the region to end elsewhere")) }
    }

    fn region_contents(&mut self, region: Region, owner: Owner, arguments: &[Argument]) -> Result {
        self.expect_or("{", "expected '{' to begin a region")?;
        if !arguments.is_empty() || !self.at("}") {
            let outer = (std::mem::replace(&mut self.default_dialect, owner.default_dialect), self.current.take());
            self.nested(|p| p.in_region_scope(|p| p.blocks(region, arguments)))?;
            (self.default_dialect, self.current) = outer;
        }
        self.expect("}")?;
        if owner.is_custom
            && (owner.def.terminator.is_some()
                || owner.def.has(Traits::SINGLE_BLOCK) && owner.def.has(Traits::NO_TERMINATOR))
        {
            let block = self.ir.last_block(region).unwrap_or_else(|| self.ir.add_block(region, &[], owner.loc));
            let is_terminated = self.ir.last_op(block).is_some_and(|last| self.ir.def(last).has(Traits::TERMINATOR));
            if let Some(def) = owner.def.terminator.filter(|_| !is_terminated) {
                let terminator = self.ir.create(def, owner.loc, &[], &[]);
                self.ir.insert(terminator, Position::End(block));
            }
        }
        Ok(())
    }

    fn blocks(&mut self, region: Region, arguments: &[Argument]) -> Result {
        let mut state = self.spare_states.pop().unwrap_or_else(|| Box::new(OpState::new()));
        let mut block = match self.peek() {
            b'^' if arguments.is_empty() => self.block_header(region)?,
            b'^' => return Err(self.error(self.pos, "invalid block name in region with named arguments")),
            _ => self.ir.add_block(region, &[], Loc::UNKNOWN),
        };
        for argument in arguments {
            let value = self.ir.add_argument(block, argument.ty, argument.loc);
            self.define_argument(argument.name, value)?;
        }
        loop {
            match self.peek() {
                b'}' => break,
                b'^' => block = self.block_header(region)?,
                _ => self.op(block, &mut state)?,
            }
        }
        self.spare_states.push(state);
        Ok(())
    }

    fn block_header(&mut self, region: Region) -> Result<Block> {
        let block = self.block_name(true)?;
        self.ir.move_block(block, region, None);
        if self.at("(") {
            self.delimited("()", |p| {
                let name = p.value_name()?;
                p.expect_or(":", "expected ':' and type for SSA operand")?;
                let (ty, loc) = (p.ty()?, p.optional_location()?);
                let value = p.ir.add_argument(block, ty, loc.unwrap_or(Loc::offset(name.pos())));
                p.define(name, value, 1)
            })?;
        }
        self.expect_or(":", "expected ':' after block name")?;
        Ok(block)
    }
}
