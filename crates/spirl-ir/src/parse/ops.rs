//! Ops: their results, their names, and the generic form.

use super::{OpState, Parser};
use crate::def::PROPERTIES;
use crate::{Block, Error, List, Loc, Op, OpDef, Position, Result, Traits, Value};

impl<'a> Parser<'a> {
    /// Parses one op onto the end of `block`.
    #[inline]
    pub(super) fn op(&mut self, block: Block, state: &mut OpState) -> Result {
        let start = self.pos;
        state.names.clear();
        if self.peek() == b'%' {
            self.result_names(state)?;
        }
        if self.pos > self.resident + super::EVICTED_BYTES {
            self.evict();
        }
        let first_deferred = self.deferred.as_ref().map_or(0, Vec::len);
        if self.peek() == b'"' {
            self.generic_op(state)?
        } else {
            self.custom_op(state)?
        }
        let loc = self.optional_location()?.unwrap_or(state.loc());
        let op = state.finish(&mut self.ir, loc);
        self.ir.insert(op, Position::End(block));
        if let Some(deferred) = self.deferred.as_mut().filter(|_| state.def.has(Traits::ISOLATED)) {
            deferred[first_deferred..].iter_mut().for_each(|body| body.path.push(op));
        }

        let (named, defined) =
            (state.names.iter().map(|&(_, count)| count as usize).sum::<usize>(), state.results.len());
        if named != defined && named != 0 {
            return Err(match defined {
                0 => self.error(start, "cannot name an operation with no results"),
                _ => self
                    .error(start, format_args!("operation defines {defined} results but was provided {named} to bind")),
            });
        }
        let mut next = self.ir.value_limit() - defined;
        for &(name, count) in &state.names {
            self.define(name, Value::at(next), count)?;
            next += count as usize;
        }
        Ok(())
    }

    /// Parses an op in generic form, without names for its results, as the start of the next region of `holder`.
    pub fn generic_op_in_region(&mut self, holder: &mut OpState) -> Result<(Block, Op)> {
        if self.peek() != b'"' {
            return Err(self.unexpected("expected operation name in quotes"));
        }
        let mut state = OpState::new();
        self.nested(|p| p.generic_op(&mut state))?;
        let (loc, region) = (state.loc(), self.ir.create_region());
        let (op, block) = (state.finish(&mut self.ir, loc), self.ir.add_block(region, &[], loc));
        self.ir.insert(op, Position::End(block));
        holder.regions.push(region);
        Ok((block, op))
    }

    #[inline]
    fn result_names(&mut self, state: &mut OpState) -> Result {
        loop {
            if self.peek() != b'%' {
                return Err(self.unexpected("expected valid ssa identifier"));
            }
            let name = self.value_name()?;
            state.names.push((name, if self.eat(":") { self.result_count()? } else { 1 }));
            if !self.eat(",") {
                return self.expect_or("=", "expected '=' after SSA name");
            }
        }
    }

    #[inline(never)]
    fn result_count(&mut self) -> Result<u32> {
        let at = self.pos;
        match self.peek().is_ascii_digit().then(|| self.integer()).transpose()? {
            None => Err(self.unexpected("expected integer number of results")),
            Some(0) => Err(self.error(at, "expected named operation to have at least 1 result")),
            Some(count) => Ok(count),
        }
    }

    #[inline]
    fn custom_op(&mut self, state: &mut OpState) -> Result {
        let at = self.pos;
        let name = self.optional_keyword().ok_or_else(|| self.unexpected("expected operation name in quotes"))?;
        let def = match self.known_ops.get(name) {
            Some(def) => def,
            None => self.find_custom_op(at, name)?,
        };
        state.begin(def, at);
        let outer = self.current.replace(def);
        match (def.parse, def.format) {
            (_, Some(_)) => self.formatted_op(state)?,
            (Some(parse), None) => parse(self, state)?,
            (None, None) => return Err(self.op_error(at, "has no custom assembly form")),
        }
        self.current = outer;
        while state.region_count() < def.regions.len() && !def.regions[state.region_count()].variadic {
            self.add_empty_region(state);
        }
        Ok(())
    }

    #[inline(never)]
    fn find_custom_op(&mut self, at: usize, name: &'a str) -> Result<&'static OpDef> {
        let known =
            self.short_ops.iter().find(|(short, def)| *short == name && def.dialect.name == self.default_dialect);
        if let Some(&(_, def)) = known {
            return Ok(def);
        }
        if super::types::integer_parts(name).is_some() {
            self.seek(at);
            return Err(self.unexpected("expected operation name in quotes"));
        }
        if let Some(def) = self.context.op(name) {
            self.known_ops.insert(name, def);
            return Ok(def);
        }
        let full = if name.contains('.') { name.to_owned() } else { format!("{}.{name}", self.default_dialect) };
        let def = self.context.op(&full).ok_or_else(|| self.unknown_custom_op(at, name, &full))?;
        self.short_ops.push((name, def));
        Ok(def)
    }

    #[cold]
    fn unknown_custom_op(&self, at: usize, name: &str, full: &str) -> Error {
        let tried = if name == full { String::new() } else { format!(" (tried '{full}' as well)") };
        if self.context.dialect_of(full).is_some() {
            return self.error(at, format_args!("custom op '{name}' is unknown{tried}{}", self.op_suggestion(full)));
        }
        let dialect = full.split('.').next().unwrap_or_default();
        let mut names: Vec<_> = self.context.dialects().iter().map(|dialect| dialect.name).collect();
        names.sort_unstable();
        let advice = if name == full { format!("- {}", self.unregistered_advice(dialect)) } else { tried };
        self.error(at, format_args!("Dialect `{dialect}' not found for custom op '{name}' {advice}"))
            .note(Loc::offset(at), format_args!("Available dialects: {}", List(names)))
    }

    fn op_suggestion(&self, name: &str) -> String {
        let ops = self.context.dialects().iter().flat_map(|dialect| dialect.all_ops());
        crate::nearest(name, ops.map(|def| def.name))
            .map(|near| format!("; did you mean '{near}'?"))
            .unwrap_or_default()
    }

    fn generic_def(&mut self) -> Result<&'static OpDef> {
        let at = self.pos;
        let written = self.raw_string()?;
        if let Some(def) = self.known_ops.get(written) {
            return Ok(def);
        }
        self.seek(at);
        let name = self.string()?;
        let problem = match (self.context.op(&name), self.context.dialect_of(&name)) {
            (Some(def), _) => return Ok(*self.known_ops.entry(written).or_insert(def)),
            _ if name.is_empty() => "empty operation name is invalid".into(),
            _ if name.contains('\0') => "null character not allowed in operation name".into(),
            (None, Some(dialect)) => format!(
                "unregistered operation '{name}' found in dialect ('{}') that does not allow unknown operations{}",
                dialect.name,
                self.op_suggestion(&name)
            ),
            (None, None) if self.context.allow_unregistered => return Ok(OpDef::unregistered(&name)),
            (None, None) => {
                let advice = self.unregistered_advice(name.split('.').next().unwrap_or_default());
                format!("operation being parsed with an unregistered dialect. {advice}")
            }
        };
        Err(self.error(at, problem))
    }

    #[inline(never)]
    fn generic_op(&mut self, state: &mut OpState) -> Result {
        let at = self.pos;
        let def = self.generic_def()?;
        state.begin(def, at);
        let outer = self.current.take();
        self.expect_or("(", "expected '(' to start operand list")?;
        let operands = self.operands()?;
        self.expect_or(")", "expected ')' to end operand list")?;
        if self.at("[") {
            if !def.might_have(Traits::TERMINATOR) {
                return Err(self.error(self.pos, "successors in non-terminator"));
            }
            state.successors = self.delimited("[]", Self::successor)?;
        }
        if self.eat("<") {
            let properties = self.attr()?;
            match properties.as_dict() {
                _ if def.has(Traits::UNREGISTERED) => state.set_attr(PROPERTIES, properties),
                Some(entries) => state.set_attrs(entries.iter().copied()),
                None => return Err(self.error(at, "expected DictionaryAttr to set properties")),
            }
            self.expect_or(">", "expected '>' to close properties")?;
        }
        if self.eat("(") {
            self.list(|p| p.region(state, &[]))?;
            self.expect_or(")", "expected ')' to end region list")?;
        }
        self.attr_dict(state)?;
        self.expect_or(":", "expected ':' followed by operation type")?;
        let at = self.pos;
        let signature = self.ty()?.as_function().ok_or_else(|| self.error(at, "expected function type"))?;
        let (wanted, found) = (operands.len(), signature.inputs.len());
        if wanted != found {
            let plural = if wanted == 1 { "" } else { "s" };
            return Err(self.error(at, format_args!("expected {wanted} operand type{plural} but had {found}")));
        }
        state.results.extend_from_slice(&signature.results);
        self.current = outer;
        self.add_operands(state, &operands, &signature.inputs)
    }
}
