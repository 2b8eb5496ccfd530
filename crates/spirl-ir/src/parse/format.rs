//! Parsing an op's custom form by its format.

use super::{OpState, Parser};
use crate::def::constraint::AttrSyntax;
use crate::def::format::Element;
use crate::def::{Arity, AttrDef, EnumStyle, Field, Inference, Layout};
use crate::{Attr, List, Result, Type};

impl Parser<'_> {
    #[inline]
    pub(super) fn formatted_op(&mut self, state: &mut OpState) -> Result {
        let layout = state.def.layout();
        self.elements(&layout.format, state)?;
        self.resolve_format(state, layout)
    }

    #[inline]
    fn elements(&mut self, elements: &[Element], state: &mut OpState) -> Result {
        for element in elements {
            match element {
                Element::Literal("", _) | Element::Newline => {}
                Element::Literal(token, _) if matches!(*token.as_bytes(), [mark @ (b',' | b':' | b'[' | b']')] if mark == self.peek()) => {
                    self.seek(self.pos + 1)
                }
                Element::Literal(token, _) => self.expect(token)?,
                Element::AttrDict { keyword: false } if !self.at("{") => {}
                Element::AttrDict { keyword: false } => self.checked_attr_dict(state)?,
                Element::Field(field) => self.field(state, *field)?,
                Element::Optional { opener, .. } if opener.is_some_and(|byte| byte != self.peek()) => {}
                _ => self.compound(element, state)?,
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn compound(&mut self, element: &Element, state: &mut OpState) -> Result {
        match element {
            Element::Optional { then, otherwise, .. } => {
                if !self.optional_elements(then, state)? && !otherwise.is_empty() {
                    self.elements(otherwise, state)?;
                }
            }
            Element::AttrDict { .. } => self.attr_dict_with_keyword(state)?,
            Element::Qualified(slot) => state.slots[*slot] = Some(self.attr()?),
            Element::Flag(slot) => state.slots[*slot] = Some(Attr::unit()),
            Element::Custom(directive, fields) => (directive.parse)(self, state, fields)?,
            Element::FunctionalType(inputs, results) => {
                let signature = self.function_type()?;
                self.set_checked_types(state, *inputs, &signature.inputs)?;
                self.set_checked_types(state, *results, &signature.results)?;
            }
            Element::Clauses(clauses) => {
                let mut seen = Vec::new();
                while let Some((index, keyword)) = self.next_clause(clauses) {
                    if seen.contains(&index) {
                        let message = format_args!(
                            "`{keyword}` clause can appear at most once in the expansion of the oilist directive"
                        );
                        return Err(self.op_error(state.pos, message));
                    }
                    seen.push(index);
                    self.elements(&clauses[index].1, state)?;
                }
            }
            Element::Literal(..) | Element::Newline | Element::Field(_) => {}
        }
        Ok(())
    }

    /// Parses a dictionary, and reports there any inherent attribute in it that breaks its constraint.
    #[inline(never)]
    fn checked_attr_dict(&mut self, state: &mut OpState) -> Result {
        let (at, entries, def) = (self.pos, self.dict()?, state.def);
        let breaks = |attr: &&AttrDef| {
            entries.iter().any(|(name, value)| name.as_str() == attr.name && !attr.constraint.accepts(*value))
        };
        if let Some(AttrDef { name, constraint, .. }) = def.attrs.iter().find(breaks) {
            let (op, summary) = (def.name, constraint.summary);
            return Err(
                self.op_error(at, format_args!("'{op}' op attribute '{name}' failed to satisfy constraint: {summary}"))
            );
        }
        state.set_attrs(entries);
        Ok(())
    }

    fn next_clause(&self, clauses: &[(Box<[Field]>, Box<[Element]>)]) -> Option<(usize, &'static str)> {
        clauses.iter().enumerate().find_map(|(index, (_, elements))| match elements.first() {
            Some(&Element::Literal(keyword, _)) if self.at(keyword) => Some((index, keyword)),
            _ => None,
        })
    }

    fn set_checked_types(&self, state: &mut OpState, field: Field, types: &[Type]) -> Result {
        if matches!(field, Field::ResultType(_)) && arity(state, field) == Arity::One && types.len() != 1 {
            return Err(self.op_error(state.pos, format_args!("expected 1 result type, but got {}", types.len())));
        }
        state.set_types(field, types);
        Ok(())
    }

    /// Parses an optional group if its first element is next.
    #[inline]
    fn optional_elements(&mut self, elements: &[Element], state: &mut OpState) -> Result<bool> {
        let is_silent =
            |element: &Element| matches!(element, Element::Literal("", _) | Element::Newline | Element::Flag(_));
        let first = elements.iter().position(|element| !is_silent(element)).unwrap_or_default();
        let present = match &elements[first] {
            Element::Literal(token, _) => self.at(token),
            Element::Field(Field::Operand(_)) => self.at("%"),
            Element::Field(Field::Region(_)) => self.at("{"),
            Element::Field(Field::Successor(_)) => self.at("^"),
            Element::Field(Field::Attr(slot)) => self.at_attr_of(&state.def.attrs[*slot]),
            Element::Qualified(_) => self.at_attr(),
            Element::Custom(directive, fields) => {
                let start = self.pos;
                (directive.parse)(self, state, fields)?;
                return if self.pos == start { Ok(false) } else { self.group(&elements[first + 1..], state) };
            }
            _ => self.at_type(),
        };
        if present { self.group(elements, state) } else { Ok(false) }
    }

    #[inline(never)]
    fn group(&mut self, elements: &[Element], state: &mut OpState) -> Result<bool> {
        self.elements(elements, state).map(|()| true)
    }

    #[inline]
    fn field(&mut self, state: &mut OpState, field: Field) -> Result {
        match field {
            Field::Operand(group) => {
                let (start, arity) = (state.uses.len(), state.def.operands[group].arity);
                let mut more = arity == Arity::One || self.at("%");
                while more {
                    state.uses.push(self.operand()?);
                    more = arity == Arity::Many && self.eat(",");
                }
                state.set_span(field, start..state.uses.len());
            }
            Field::OperandType(_) | Field::ResultType(_) | Field::OperandTypes | Field::ResultTypes => {
                let (at, start, arity) = (self.pos, state.types.len(), arity(state, field));
                let mut more = arity != Arity::Optional || self.at_type();
                while more {
                    state.types.push(self.ty()?);
                    more = arity == Arity::Many && self.eat(",");
                }
                state.set_span(field, start..state.types.len());
                if let Some((kind, test)) = group(state, field).and_then(|group| group.constraint.kind) {
                    self.check_kind(at, state.types(field), kind, test)?;
                }
            }
            _ => self.uncommon_field(state, field)?,
        }
        Ok(())
    }

    #[inline]
    fn check_kind(&self, at: usize, types: &[Type], kind: &str, test: fn(Type) -> bool) -> Result {
        types.iter().find(|&&ty| !test(ty)).map_or(Ok(()), |&ty| Err(self.wrong_kind(at, kind, ty)))
    }

    #[inline(never)]
    fn uncommon_field(&mut self, state: &mut OpState, field: Field) -> Result {
        match field {
            Field::Attr(slot) => state.slots[slot] = Some(self.attr_of(&state.def.attrs[slot])?),
            Field::Region(index) => {
                while state.region_count() < index {
                    self.add_empty_region(state);
                }
                match state.def.regions[index].variadic {
                    true if self.at("{") => _ = self.list(|p| p.region(state, &[]))?,
                    true => {}
                    false => self.region(state, &[])?,
                }
            }
            Field::Successor(index) => match state.def.successors[index].variadic {
                true if self.at("^") => state.successors.extend(self.list(Self::successor)?),
                true => {}
                false => state.successors.push(self.successor()?),
            },
            _ => self.attr_dict(state)?,
        }
        Ok(())
    }

    fn at_attr_of(&self, def: &AttrDef) -> bool {
        match def.constraint.syntax {
            AttrSyntax::SymbolName => self.at("@"),
            AttrSyntax::List(_) => self.at("["),
            AttrSyntax::Enum(def) if def.style == EnumStyle::Angled => self.at("<") || self.at("#"),
            AttrSyntax::Enum(def) => self.at("\"") || def.case(self.peek_keyword()).is_some(),
            AttrSyntax::Custom(..) => self.at("<") || self.at_attr(),
            // A dictionary here is the op's own, and a type such as `(i32)` is more likely its next part.
            _ if def.constraint.summary.contains("symbol") => self.at("@"),
            AttrSyntax::OfType(ty) if ty() == Type::NONE => self.at("\""),
            _ => self.at_attr() && !self.at("{"),
        }
    }

    /// An attribute as its constraint writes it in a format.
    pub fn attr_of(&mut self, def: &AttrDef) -> Result<Attr> {
        let at = self.pos;
        let attr = match def.constraint.syntax {
            AttrSyntax::SymbolName => return self.symbol_name().map(Attr::string),
            AttrSyntax::Enum(cases) if matches!(cases.style, EnumStyle::Integer(_)) => {
                let quoted = self.at("\"").then(|| self.string()).transpose()?;
                let value = match quoted {
                    Some(text) => cases.parse(&text),
                    None => cases.case(self.peek_keyword()).inspect(|_| _ = self.optional_keyword()),
                };
                let (name, all) = (def.name, List(cases.cases.iter().map(|case| case.0)));
                return value.map(|value| cases.attr(value)).ok_or_else(|| match quoted {
                    Some(text) => self.op_error(at, format_args!("invalid {name} attribute specification: \"{text}\"")),
                    None => self.op_error(at, format_args!(
                        "expected string or keyword containing one of the following enum values for attribute '{name}' [{all}]"
                    )),
                });
            }
            AttrSyntax::Enum(def) => self.enum_attr(def)?,
            AttrSyntax::OfType(ty) => self.attr_of_type(Some(ty()))?,
            AttrSyntax::List(element) if self.at("[") => self.dense_list(element())?,
            AttrSyntax::Custom(parse, _) if !self.at("#") => parse(self)?,
            _ => self.attr()?,
        };
        // Its contents are for the verifier to judge, but the printer could not write another kind of attribute.
        let is_other_kind = !def.constraint.accepts(attr)
            && attr.as_array().is_none()
            && attr.as_int().is_none()
            && attr.as_type().is_none()
            && attr.as_dense_array().is_none()
            && !attr.is_elements();
        if is_other_kind { Err(self.op_error(at, "invalid kind of attribute specified")) } else { Ok(attr) }
    }

    /// The type of a field, parsed or inferred; of its first value if it has several.
    #[inline(always)]
    fn field_type(
        &self,
        state: &OpState,
        layout: &Layout,
        field: Field,
        inference: &Inference,
    ) -> Result<Option<Type>> {
        match *inference {
            Inference::Parsed => Ok(parsed_type(state, field)),
            Inference::Fixed(ty) => Ok(Some(ty)),
            Inference::Same(from) => Ok(parsed_type(state, from)),
            Inference::Derived(from, derive) => Ok(self.checked_source(state, layout, from)?.map(derive)),
        }
    }

    /// The type that another is derived from, which must meet its own constraint for that to make sense.
    fn checked_source(&self, state: &OpState, layout: &Layout, from: Field) -> Result<Option<Type>> {
        let (group, inference) = match from {
            Field::OperandType(group) => (&state.def.operands[group], &layout.operand_types[group]),
            Field::ResultType(group) => (&state.def.results[group], &layout.result_types[group]),
            _ => return Ok(parsed_type(state, from)),
        };
        match self.field_type(state, layout, from, inference)? {
            Some(ty) if !(group.constraint.test)(ty) => Err(self.op_error(
                state.pos,
                format_args!("'{}' must be {}, but got '{ty}'", group.name, group.constraint.summary),
            )),
            ty => Ok(ty),
        }
    }

    #[inline]
    fn resolve_format(&mut self, state: &mut OpState, layout: &Layout) -> Result {
        if layout.lists_types {
            self.split_type_lists(state)?;
        }
        for (group, inference) in layout.operand_types.iter().enumerate() {
            let (uses, field) = (state.span(Field::Operand(group)), Field::OperandType(group));
            if let Inference::Parsed = inference {
                let types = state.span(field);
                if uses.len() != types.len() {
                    let at = state.uses[uses.clone()].first().map_or(state.pos, |first| first.pos());
                    return Err(self.count_mismatch(at, uses.len(), types.len()));
                }
                uses.zip(types)
                    .try_for_each(|(operand, ty)| self.add_operand(state, state.uses[operand], state.types[ty]))?;
            } else if !uses.is_empty() {
                let ty = self.field_type(state, layout, field, inference)?;
                let ty = ty.ok_or_else(|| self.count_mismatch(state.pos, uses.len(), 0))?;
                for operand in uses {
                    self.add_operand(state, state.uses[operand], ty)?;
                }
            }
        }
        for (group, inference) in layout.result_types.iter().enumerate() {
            let field = Field::ResultType(group);
            match inference {
                Inference::Parsed => state.span(field).for_each(|ty| state.results.push(state.types[ty])),
                _ => {
                    self.field_type(state, layout, field, inference)?.into_iter().for_each(|ty| state.results.push(ty))
                }
            }
        }
        if layout.operands.segments.is_some() || layout.results.segments.is_some() || layout.infers_results {
            self.complete(state, layout)?;
        }
        Ok(())
    }

    /// Shares out `type(operands)` and `type(results)` among the groups. The last result group takes what is left.
    fn split_type_lists(&self, state: &mut OpState) -> Result {
        let (def, mut types) = (state.def, state.span(Field::OperandTypes));
        if !types.is_empty() && types.len() != state.uses.len() {
            return Err(self.count_mismatch(state.pos, state.uses.len(), types.len()));
        }
        for group in (0..def.operands.len()).take(if types.is_empty() { 0 } else { usize::MAX }) {
            let end = types.start + state.span(Field::Operand(group)).len();
            state.set_span(Field::OperandType(group), std::mem::replace(&mut types.start, end)..end);
        }
        let mut types = state.span(Field::ResultTypes);
        for group in (0..def.results.len()).take(types.len()) {
            let end = if group + 1 == def.results.len() { types.end } else { types.start + 1 };
            state.set_span(Field::ResultType(group), std::mem::replace(&mut types.start, end)..end);
        }
        Ok(())
    }

    fn complete(&mut self, state: &mut OpState, layout: &Layout) -> Result {
        let sizes = |state: &OpState, count, field: fn(usize) -> Field| {
            Some(Attr::dense_array(Type::I32, (0..count).map(|group| state.span(field(group)).len() as i64)))
        };
        if let Some(slot) = layout.operands.segments {
            state.slots[slot] = sizes(state, state.def.operands.len(), Field::Operand);
        }
        if let Some(slot) = layout.results.segments {
            state.slots[slot] = sizes(state, state.def.results.len(), Field::ResultType);
        }
        if let Some(infer) = state.def.infer.filter(|_| layout.infers_results) {
            let inferred = infer(&self.ir.types(&state.operands), &|name| state.attr(name));
            state.results = inferred.map_err(|message| self.error(state.pos, message))?.to_vec();
        }
        Ok(())
    }
}

#[inline]
fn group(state: &OpState, field: Field) -> Option<&'static crate::def::ValueDef> {
    match field {
        Field::OperandType(group) => Some(&state.def.operands[group]),
        Field::ResultType(group) => Some(&state.def.results[group]),
        _ => None,
    }
}

#[inline]
fn arity(state: &OpState, field: Field) -> Arity {
    group(state, field).map_or(Arity::Many, |group| group.arity)
}

#[inline(always)]
fn parsed_type(state: &OpState, field: Field) -> Option<Type> {
    if let Field::Attr(slot) = field { state.slots[slot]?.ty() } else { state.types(field).first().copied() }
}
