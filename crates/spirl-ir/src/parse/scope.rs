//! The names of values and blocks, with their scopes and forward references.

use hashbrown::HashTable;

use super::Parser;
use crate::intern::hash_of;
use crate::{Block, Error, HashMap, Loc, OpRef, Result, Type, Value};

/// A value's name where it is used or defined, not yet looked up.
#[derive(Clone, Copy, Debug)]
pub struct ValueUse {
    slot: u32,
    /// The number after `#`.
    member: u32,
    at: u32,
}

impl ValueUse {
    /// Its offset in the text.
    pub fn pos(self) -> usize {
        self.at as usize
    }
}

/// What a name stands for: `count` values with consecutive ids.
#[derive(Clone, Copy, Default)]
struct Binding {
    first: u32,
    count: u32,
    at: u32,
    /// The nesting depth of the isolated body that it belongs to.
    body: u32,
}

/// A name that is no number. It is small, and holds its hash so that the table grows without reading the text again.
struct Named {
    hash: u32,
    /// Where the name was last seen, after its `%`, and its length.
    at: u32,
    length: u32,
    slot: u32,
}

struct BlockName {
    block: Block,
    at: usize,
    defined: bool,
}

/// A placeholder for each name and member used before its definition, with the first use.
pub(super) type Forward = HashMap<(u32, u32), (Value, ValueUse)>;

#[derive(Default)]
pub(super) struct Scopes<'a> {
    /// The slot of each `%123`, which spares those names a hash.
    numbered: Vec<Option<u32>>,
    named: HashTable<Named>,
    bindings: Vec<Binding>,
    /// The bindings to restore as regions close.
    shadowed: Vec<(u32, Binding)>,
    forward: Forward,
    body: u32,
    blocks: HashMap<&'a str, BlockName>,
}

impl Scopes<'_> {
    /// Empty scopes with room for the names of a small function.
    pub fn new() -> Self {
        let (bindings, shadowed) = (Vec::with_capacity(256), Vec::with_capacity(256));
        Self { named: HashTable::with_capacity(112), bindings, shadowed, ..Self::default() }
    }
}

impl<'a> Parser<'a> {
    /// Consumes `%name`.
    #[inline(always)]
    pub(super) fn value_name(&mut self) -> Result<ValueUse> {
        let at = self.pos;
        if self.peek() != b'%' {
            return Err(self.unexpected("expected SSA operand"));
        }
        let known = |(number, length)| Some((self.scopes.numbered.get(number).copied().flatten()?, length));
        let (slot, length) = match self.short_number(at + 1).and_then(known) {
            Some(known) => known,
            None => self.slot(at)?,
        };
        self.seek(at + 1 + length);
        Ok(ValueUse { slot, member: 0, at: at as u32 })
    }

    /// The slot of the name whose `%` is at offset `at`, made if it is new, and the name's length.
    fn slot(&mut self, at: usize) -> Result<(u32, usize)> {
        let number = self.short_number(at + 1);
        let length = number.map_or_else(|| self.name_end(at) - at - 1, |(_, length)| length);
        if length == 0 {
            return Err(self.unexpected("expected SSA operand"));
        }
        let Scopes { numbered, named, bindings, .. } = &mut self.scopes;
        let mut fresh = || {
            bindings.push(Binding::default());
            bindings.len() as u32 - 1
        };
        let slot = match number {
            Some((number, _)) => {
                if number >= numbered.len() {
                    numbered.resize(number + 256, None);
                }
                numbered[number].get_or_insert_with(fresh)
            }
            None => {
                let text = |at: u32, length: u32| &self.text.as_bytes()[at as usize..][..length as usize];
                let (at, length, spread) = (at as u32 + 1, length as u32, |hash: u32| u64::from(hash) * 0x1_0000_0001);
                let hash = hash_of(text(at, length)) as u32;
                let is_it = |other: &Named| other.hash == hash && text(other.at, other.length) == text(at, length);
                let entry = named.entry(spread(hash), is_it, |other| spread(other.hash));
                let name = entry.or_insert_with(|| Named { hash, at, length, slot: fresh() }).into_mut();
                name.at = at;
                &mut name.slot
            }
        };
        Ok((*slot, length))
    }

    /// Consumes `%name` or `%name#N`.
    #[inline(always)]
    pub fn operand(&mut self) -> Result<ValueUse> {
        let mut operand = self.value_name()?;
        if self.peek() == b'#' {
            operand.member = self.member()?;
        }
        Ok(operand)
    }

    fn member(&mut self) -> Result<u32> {
        let at = self.pos;
        self.sigil_name()?.parse().map_err(|_| self.error(at, "invalid SSA value result number"))
    }

    /// Any number of operands between commas.
    pub fn operands(&mut self) -> Result<Vec<ValueUse>> {
        if self.at("%") { self.list(Self::operand) } else { Ok(Vec::new()) }
    }

    /// Any number of operands within `brackets` such as `"[]"`.
    pub fn operands_in(&mut self, brackets: &str) -> Result<Vec<ValueUse>> {
        self.delimited_in(brackets, " in operand list", Self::operand)
    }

    fn name_of(&self, name: ValueUse) -> &'a str {
        &self.text[name.pos()..self.name_end(name.pos())]
    }

    #[inline]
    fn binding(&self, name: ValueUse) -> Option<Binding> {
        Some(self.scopes.bindings[name.slot as usize])
            .filter(|binding| binding.count > 0 && binding.body == self.scopes.body)
    }

    /// The value that `operand` names, which must have type `ty`.
    #[inline(always)]
    pub fn resolve(&mut self, operand: ValueUse, ty: Type) -> Result<Value> {
        let (value, at) = match self.binding(operand) {
            Some(binding) if operand.member < binding.count => {
                (Value::at((binding.first + operand.member) as usize), binding.at)
            }
            Some(_) => return Err(self.error(operand.pos(), "reference to invalid result number")),
            None => self.forward_reference(operand, ty),
        };
        if self.ir.ty(value) == ty { Ok(value) } else { Err(self.type_conflict(operand, ty, value, at)) }
    }

    #[inline(never)]
    fn forward_reference(&mut self, operand: ValueUse, ty: Type) -> (Value, u32) {
        let entry = self.scopes.forward.entry((operand.slot, operand.member));
        let &mut (value, first) = entry.or_insert_with(|| (self.ir.placeholder(ty), operand));
        (value, first.at)
    }

    #[cold]
    fn type_conflict(&self, operand: ValueUse, ty: Type, value: Value, prior: u32) -> Error {
        let (name, known) = (self.name_of(operand), self.ir.ty(value));
        let message = format_args!("use of value '{name}' expects different type than prior uses: '{ty}' vs '{known}'");
        self.error(operand.pos(), message).note(Loc::offset(prior as usize), "prior use here")
    }

    /// Binds `name` to `count` values from `first` on.
    #[inline]
    pub(super) fn define(&mut self, name: ValueUse, first: Value, count: u32) -> Result {
        if let Some(earlier) = self.binding(name) {
            return Err(self.redefinition(name, earlier));
        }
        let binding = Binding { first: first.index() as u32, count, at: name.at, body: self.scopes.body };
        let shadowed = std::mem::replace(&mut self.scopes.bindings[name.slot as usize], binding);
        self.scopes.shadowed.push((name.slot, shadowed));
        if self.scopes.forward.is_empty() { Ok(()) } else { self.settle_forward(name, binding) }
    }

    #[cold]
    fn redefinition(&self, name: ValueUse, earlier: Binding) -> Error {
        let error = self.error(name.pos(), format_args!("redefinition of SSA value '{}'", self.name_of(name)));
        error.note(Loc::offset(earlier.at as usize), "previously defined here")
    }

    #[inline(never)]
    fn settle_forward(&mut self, name: ValueUse, binding: Binding) -> Result {
        for member in 0..binding.count {
            let Some((placeholder, first)) = self.scopes.forward.remove(&(name.slot, member)) else { continue };
            let value = Value::at((binding.first + member) as usize);
            let (ty, used) = (self.ir.ty(value), self.ir.ty(placeholder));
            if ty != used {
                let message = format_args!("definition of SSA value '{}#{member}' has type '{ty}'", self.name_of(name));
                let note = format_args!("previously used here with type '{used}'");
                return Err(self.error(name.pos(), message).note(Loc::offset(first.pos()), note));
            }
            self.ir.replace_uses(placeholder, value);
        }
        Ok(())
    }

    /// Binds the name of a region's argument, which must be new.
    pub(super) fn define_argument(&mut self, name: ValueUse, value: Value) -> Result {
        let forward = || self.scopes.forward.get(&(name.slot, 0)).map(|(_, first)| first.at);
        if let Some(at) = self.binding(name).map(|binding| binding.at).or_else(forward) {
            let message = format_args!("region entry argument '{}' is already in use", self.name_of(name));
            return Err(self.error(name.pos(), message).note(Loc::offset(at as usize), "previously referenced here"));
        }
        self.define(name, value, 1)
    }

    /// Runs `parse` in a scope of its own for the names of values and blocks.
    pub(super) fn in_region_scope(&mut self, parse: impl FnOnce(&mut Self) -> Result) -> Result {
        let (mark, outer_blocks) = (self.scopes.shadowed.len(), std::mem::take(&mut self.scopes.blocks));
        parse(self)?;
        let Scopes { bindings, shadowed, blocks, .. } = &mut self.scopes;
        shadowed.drain(mark..).rev().for_each(|(slot, binding)| bindings[slot as usize] = binding);
        let mut undefined: Vec<_> = blocks.values().filter(|name| !name.defined).map(|name| name.at).collect();
        *blocks = outer_blocks;
        undefined.sort_unstable();
        Error::collect(undefined.into_iter().map(|at| Err(self.error(at, "reference to an undefined block"))))
            .map(|_: Vec<()>| ())
    }

    /// Runs `parse` where no outer value can be named. `owner` is the location of the isolated op.
    pub(super) fn in_isolated_scope(&mut self, owner: Loc, parse: impl FnOnce(&mut Self) -> Result) -> Result {
        let outer = std::mem::take(&mut self.scopes.forward);
        self.scopes.body += 1;
        parse(self)?;
        self.scopes.body -= 1;
        let mut undefined: Vec<_> = std::mem::replace(&mut self.scopes.forward, outer).into_values().collect();
        undefined.sort_unstable_by_key(|(_, first)| first.at);
        let errors = undefined.into_iter().map(|(placeholder, first)| match self.ir.users(placeholder).last() {
            Some(id) if self.scopes.bindings[first.slot as usize].count > 0 => {
                let error = OpRef { ir: &self.ir, id, outer: None }.error("using value defined outside the region");
                Err(error.note(owner, "required by region isolation constraints"))
            }
            _ => Err(self.error(first.pos(), "use of undeclared SSA value name")),
        });
        Error::collect(errors).map(|_: Vec<()>| ())
    }

    /// Consumes `^name`, and notes it as defined here if `defines`.
    pub(super) fn block_name(&mut self, defines: bool) -> Result<Block> {
        let at = self.pos;
        if !self.at("^") {
            return Err(self.unexpected("expected block name"));
        }
        let name = self.sigil_name()?;
        let entry = self.scopes.blocks.entry(name);
        let entry = entry.or_insert_with(|| BlockName { block: self.ir.create_block(), at, defined: false });
        let (block, again) = (entry.block, defines && std::mem::replace(&mut entry.defined, true));
        if again { Err(self.error(at, format_args!("redefinition of block '^{name}'"))) } else { Ok(block) }
    }

    /// Consumes `^name`.
    pub fn successor(&mut self) -> Result<Block> {
        self.block_name(false)
    }
}
