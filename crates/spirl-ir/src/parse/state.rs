//! The parts of an op that is being parsed.

use std::ops::Range;

use super::{Parser, ValueUse};
use crate::def::{Field, OPERAND_SEGMENTS};
use crate::{Attr, Block, Body, Loc, Op, OpDef, Region, Result, Sym, Traits, Type, Value};

/// What has been parsed of an op.
///
/// A `parse` hook fills the public lists. A custom directive uses [`OpState::set_uses`] and [`OpState::set_types`]
/// instead, and the operands are resolved once the whole format has been read.
pub struct OpState {
    /// Its kind.
    pub def: &'static OpDef,
    /// The offset of its name.
    pub pos: usize,
    /// Its operands.
    pub operands: Vec<Value>,
    /// Its result types.
    pub results: Vec<Type>,
    /// Its successors.
    pub successors: Vec<Block>,
    pub(super) slots: Vec<Option<Attr>>,
    pub(super) discardable: Vec<(Sym, Attr)>,
    pub(super) regions: Vec<Region>,
    pub(super) inner: Option<Box<Body>>,
    /// The names of its results, each with a count.
    pub(super) names: Vec<(ValueUse, u32)>,
    pub(super) uses: Vec<ValueUse>,
    pub(super) types: Vec<Type>,
    /// For each field of a format, its part of `uses` or `types`.
    spans: Vec<(u32, u32)>,
}

impl OpState {
    pub(super) fn new() -> Self {
        Self {
            def: &crate::builtin::MODULE,
            pos: 0,
            operands: Vec::new(),
            results: Vec::new(),
            successors: Vec::new(),
            slots: Vec::new(),
            discardable: Vec::new(),
            regions: Vec::new(),
            inner: None,
            names: Vec::new(),
            uses: Vec::new(),
            types: Vec::new(),
            spans: Vec::new(),
        }
    }

    /// Starts on an op of this kind.
    #[inline]
    pub(super) fn begin(&mut self, def: &'static OpDef, pos: usize) {
        (self.def, self.pos) = (def, pos);
        self.operands.clear();
        self.results.clear();
        self.uses.clear();
        self.types.clear();
        self.slots.clear();
        def.layout().initial.iter().for_each(|&slot| self.slots.push(slot));
        self.spans.clear();
        self.spans.resize(2 * def.operands.len() + def.results.len() + 2, (0, 0));
    }

    /// Makes the op, in no block.
    #[inline]
    pub(super) fn finish(&mut self, ir: &mut Body, loc: Loc) -> Op {
        let op = ir.create_bare(self.def, loc, &self.operands, &self.results, &self.slots);
        if !self.discardable.is_empty() {
            ir.set_discardable_attrs(op, self.discardable.drain(..));
        }
        if !self.successors.is_empty() {
            ir.set_successors(op, &self.successors);
            self.successors.clear();
        }
        if !self.regions.is_empty() {
            self.regions.drain(..).for_each(|region| ir.attach_region(op, region));
        }
        if let Some(inner) = self.inner.take() {
            ir.set_inner(op, inner);
        }
        op
    }

    /// Its location, unless a trailing one follows.
    pub fn loc(&self) -> Loc {
        Loc::offset(self.pos)
    }

    /// The attribute `name`, inherent or discardable.
    pub fn attr(&self, name: &str) -> Option<Attr> {
        match self.def.layout().slot(name) {
            Some(slot) => self.slots[slot],
            None => self.discardable.iter().rfind(|(key, _)| key.as_str() == name).map(|entry| entry.1),
        }
    }

    /// Sets the attribute `name`, inherent or discardable.
    pub fn set_attr(&mut self, name: &str, value: Attr) {
        match self.def.layout().slot(name) {
            Some(slot) => self.slots[slot] = Some(value),
            None => self.discardable.push((Sym::new(name), value)),
        }
    }

    /// Sets each of these attributes.
    pub fn set_attrs(&mut self, attrs: impl IntoIterator<Item = (Sym, Attr)>) {
        for (name, value) in attrs {
            match self.def.layout().slot(&name) {
                Some(slot) => self.slots[slot] = Some(value),
                None => self.discardable.push((name, value)),
            }
        }
    }

    /// Sets the length of each operand group.
    pub fn set_segments(&mut self, sizes: impl IntoIterator<Item = usize>) {
        self.set_attr(OPERAND_SEGMENTS, Attr::dense_array(Type::I32, sizes.into_iter().map(|size| size as i64)));
    }

    /// How many regions it has so far.
    pub fn region_count(&self) -> usize {
        self.inner.as_ref().map_or(self.regions.len(), |inner| inner.roots().len())
    }

    /// Whether the text names its results.
    pub fn names_results(&self) -> bool {
        !self.names.is_empty()
    }

    /// Makes its last region take the place of region `index`, for an op whose text has them in another order.
    pub fn replace_region_with_last(&mut self, index: usize) {
        self.regions.swap_remove(index);
    }

    /// Its regions so far, in [`Parser::ir`]. An isolated op has none there.
    pub fn regions(&self) -> &[Region] {
        &self.regions
    }

    #[inline]
    fn span_index(&self, field: Field) -> usize {
        match field {
            Field::OperandTypes => 0,
            Field::ResultTypes => 1,
            Field::Operand(group) => 2 + 2 * group,
            Field::OperandType(group) => 3 + 2 * group,
            Field::ResultType(group) => 2 + 2 * self.def.operands.len() + group,
            _ => panic!("{field:?} of {} holds neither operands nor types", self.def.name),
        }
    }

    #[inline]
    pub(super) fn span(&self, field: Field) -> Range<usize> {
        let (start, end) = self.spans[self.span_index(field)];
        start as usize..end as usize
    }

    #[inline]
    pub(super) fn set_span(&mut self, field: Field, span: Range<usize>) {
        let index = self.span_index(field);
        self.spans[index] = (span.start as u32, span.end as u32);
    }

    /// The operands parsed for a field of the format.
    #[inline]
    pub fn uses(&self, field: Field) -> &[ValueUse] {
        &self.uses[self.span(field)]
    }

    /// Sets the operands of a field of the format.
    pub fn set_uses(&mut self, field: Field, uses: &[ValueUse]) {
        self.set_span(field, self.uses.len()..self.uses.len() + uses.len());
        self.uses.extend_from_slice(uses);
    }

    /// The types parsed for a field of the format.
    #[inline]
    pub fn types(&self, field: Field) -> &[Type] {
        &self.types[self.span(field)]
    }

    /// Sets the types of a field of the format.
    pub fn set_types(&mut self, field: Field, types: &[Type]) {
        self.set_span(field, self.types.len()..self.types.len() + types.len());
        self.types.extend_from_slice(types);
    }

    /// The attribute that a field of the format names.
    pub fn field_attr(&self, field: Field) -> Option<Attr> {
        if let Field::Attr(slot) = field { self.slots[slot] } else { None }
    }

    /// Sets the attribute that a field of the format names.
    pub fn set_field_attr(&mut self, field: Field, value: Attr) {
        if let Field::Attr(slot) = field {
            self.slots[slot] = Some(value);
        }
    }
}

impl Parser<'_> {
    /// Adds `uses` as operands, each of the type at its position.
    pub fn add_operands(&mut self, state: &mut OpState, uses: &[ValueUse], types: &[Type]) -> Result {
        if uses.len() != types.len() {
            return Err(self.count_mismatch(
                uses.first().map_or(state.pos, |first| first.pos()),
                uses.len(),
                types.len(),
            ));
        }
        uses.iter().zip(types).try_for_each(|(&operand, &ty)| self.add_operand(state, operand, ty))
    }

    #[cold]
    pub(super) fn count_mismatch(&self, at: usize, operands: usize, types: usize) -> crate::Error {
        self.op_error(
            at,
            format_args!("number of operands and types do not match: got {operands} operands and {types} types"),
        )
    }

    /// Adds `uses` as operands, all of type `ty`.
    pub fn add_operands_of(&mut self, state: &mut OpState, uses: &[ValueUse], ty: Type) -> Result {
        uses.iter().try_for_each(|&operand| self.add_operand(state, operand, ty))
    }

    /// Adds one operand.
    #[inline(always)]
    pub fn add_operand(&mut self, state: &mut OpState, operand: ValueUse, ty: Type) -> Result {
        state.operands.push(self.resolve(operand, ty)?);
        Ok(())
    }

    /// Adds the attributes of a dictionary if one is next.
    #[inline]
    pub fn attr_dict(&mut self, state: &mut OpState) -> Result {
        if self.at("{") {
            state.set_attrs(self.dict()?);
        }
        Ok(())
    }

    /// Adds the attributes of `attributes {…}` if that is next.
    pub fn attr_dict_with_keyword(&mut self, state: &mut OpState) -> Result {
        if self.eat("attributes") {
            state.set_attrs(self.dict()?);
        }
        Ok(())
    }

    /// Adds a region without blocks.
    pub fn add_empty_region(&mut self, state: &mut OpState) {
        if state.def.has(Traits::ISOLATED) {
            state.inner.get_or_insert_default().add_root();
        } else {
            state.regions.push(self.ir.create_region());
        }
    }
}
