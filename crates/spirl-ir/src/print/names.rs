//! The names that values and blocks get in print.

use std::fmt::{Arguments, Write};
use std::sync::Arc;

use hashbrown::HashTable;

use super::{PrintOptions, Printer};
use crate::intern::hash_of;
use crate::{Block, Body, Few, HashMap, HashSet, Op, OpRef, Region, RegionRef, Traits, Value};

#[derive(Clone, Copy, Default, PartialEq)]
enum Form {
    #[default]
    Unnamed,
    /// `%N`.
    Number,
    /// `%argN`.
    Argument,
    /// A suggested name, of this length, in the text pool.
    Text(u16),
}

#[derive(Clone, Copy, Default)]
struct Name {
    form: Form,
    /// The number, or the offset in the text pool.
    id: u32,
    /// For one of several results under one name, its position among them plus one.
    member: u32,
}

/// Where the naming of a region starts from.
#[derive(Clone, Default)]
struct Start {
    counters: Counters,
    taken: Option<Arc<Taken>>,
}

/// The suggested names in a region and in those around it.
struct Taken {
    names: HashSet<String>,
    outside: Option<Arc<Taken>>,
}

impl Taken {
    fn contains(&self, name: &str) -> bool {
        std::iter::successors(Some(self), |taken| taken.outside.as_deref()).any(|taken| taken.names.contains(name))
    }
}

#[derive(Clone, Copy, Default)]
struct Counters {
    values: u32,
    arguments: u32,
    conflicts: u32,
}

/// The names in one body.
pub(super) struct Names {
    values: Vec<Name>,
    blocks: Vec<u32>,
    text: String,
    /// The names in the isolated ops, if they are unique across bodies.
    inner: HashMap<Op, Arc<Names>>,
    /// Otherwise, where those in each region start from. They are named as they are printed, by any thread.
    starts: HashMap<Region, Start>,
    /// The numbers of the ops without results, for comments on the users of values.
    ops: HashMap<Op, u32>,
}

/// Takes an op's suggestions for the names of its results.
pub struct Namer<'a> {
    names: Names,
    options: &'a PrintOptions,
    counters: Counters,
    taken_outside: Option<Arc<Taken>>,
    /// Where the names of each open region end in `history`.
    ends: Few<usize>,
    /// Copies of the first parts of `history` for isolated ops, each with where it ends.
    shared: Vec<(usize, Arc<Taken>)>,
    /// The suggested names in scope, as spans of the text pool, and the order in which they came.
    taken: HashTable<(u32, u16)>,
    history: Vec<(u32, u16)>,
    ir: &'a Body,
}

impl Names {
    /// Names the values in `ir`, the body of `outer`.
    pub fn new(ir: &Body, outer: Option<&OpRef>, options: &PrintOptions) -> Self {
        Self::from_start(ir, outer, options, Start::default()).0
    }

    fn from_start(ir: &Body, outer: Option<&OpRef>, options: &PrintOptions, start: Start) -> (Self, Counters) {
        let names = Self {
            values: vec![Name::default(); ir.value_limit()],
            blocks: vec![0; ir.block_limit()],
            text: String::new(),
            inner: HashMap::new(),
            starts: HashMap::new(),
            ops: HashMap::new(),
        };
        let (counters, taken_outside) = (start.counters, start.taken);
        let (taken, history) = (HashTable::new(), Vec::new());
        let mut namer =
            Namer { names, options, counters, taken_outside, ends: Few::new(), shared: Vec::new(), taken, history, ir };
        ir.roots().iter().rev().for_each(|&id| namer.region(RegionRef { ir, id, outer }));
        (namer.names, namer.counters)
    }

    /// The names in the body of the isolated op `op`.
    pub fn inner(&self, op: &OpRef, options: &PrintOptions) -> Option<Arc<Names>> {
        let ir = op.ir.inner(op.id)?;
        let start = || self.starts.get(&op.ir.region_of(op.ir.block_of(op.id)?)?).cloned();
        let name = || Arc::new(Self::from_start(ir, Some(op), options, start().unwrap_or_default()).0);
        Some(self.inner.get(&op.id).cloned().unwrap_or_else(name))
    }

    /// For each name among the results of `op`, the first value that has it and how many do.
    #[inline]
    pub fn result_groups(&self, op: OpRef) -> impl Iterator<Item = (Value, usize)> {
        let member = |value: Value| self.values[value.index()].member;
        let mut results = op.results().peekable();
        std::iter::from_fn(move || {
            let first = results.next()?;
            Some((first, 1 + std::iter::from_fn(|| results.next_if(|&next| member(next) > 1)).count()))
        })
    }

    pub fn op_number(&self, op: Op) -> Option<u32> {
        self.ops.get(&op).copied()
    }

    pub fn block_number(&self, block: Block) -> u32 {
        self.blocks[block.index()]
    }
}

fn span(text: &str, (start, length): (u32, u16)) -> &str {
    &text[start as usize..][..length as usize]
}

impl Namer<'_> {
    /// Names a region's own values, then those of the regions in it, each of which starts from the same counts.
    fn region(&mut self, region: RegionRef) {
        let (outer_counters, outer_names) = (self.counters, self.history.len());
        let is_unique = self.options.generic || self.options.unique_ids;
        let (mut holders, mut has_isolated) = (Few::new(), false);
        for (number, block) in region.blocks().enumerate() {
            self.names.blocks[block.id.index()] = number as u32;
            for &argument in block.arguments() {
                match self.names.values[argument.index()].form {
                    Form::Unnamed if number == 0 => self.entry_argument(argument),
                    Form::Unnamed => self.by_location(argument).unwrap_or_else(|| self.number(argument)),
                    _ => {}
                }
            }
            for op in block.ops() {
                self.results(op);
                match op.ir.inner(op.id) {
                    Some(_) if is_unique => holders.push(op),
                    Some(_) => has_isolated = true,
                    None if op.ir.regions(op.id).is_empty() => {}
                    None => holders.push(op),
                }
            }
        }
        self.ends.push(self.history.len());
        if has_isolated {
            let start = self.start();
            self.names.starts.insert(region.id, start);
        }
        for holder in holders.into_iter().rev() {
            match holder.ir.inner(holder.id) {
                None => holder.regions().rev().for_each(|region| self.region(region)),
                Some(inner) => {
                    let names;
                    (names, self.counters) = Names::from_start(inner, Some(&holder), self.options, self.start());
                    self.names.inner.insert(holder.id, Arc::new(names));
                }
            }
        }
        self.ends.pop();
        self.shared.pop_if(|shared| shared.0 > outer_names);
        for name in self.history.drain(outer_names..) {
            _ = self
                .taken
                .find_entry(hash_of(span(&self.names.text, name)), |&other| other == name)
                .map(|entry| entry.remove());
        }
        if !is_unique {
            self.counters = outer_counters;
        }
    }

    /// Where the naming of an isolated op in the open region starts from.
    fn start(&mut self) -> Start {
        let latest = |shared: &[(usize, Arc<Taken>)]| match shared.last() {
            Some((end, taken)) => (*end, Some(taken.clone())),
            None => (0, self.taken_outside.clone()),
        };
        for &end in &self.ends {
            let (start, outside) = latest(&self.shared);
            if end > start {
                let names = self.history[start..end].iter().map(|&name| span(&self.names.text, name).to_owned());
                self.shared.push((end, Arc::new(Taken { names: names.collect(), outside })));
            }
        }
        Start { counters: self.counters, taken: latest(&self.shared).1 }
    }

    #[inline]
    fn number(&mut self, value: Value) {
        self.names.values[value.index()] = Name { form: Form::Number, id: self.counters.values, member: 0 };
        self.counters.values += 1;
    }

    fn entry_argument(&mut self, value: Value) {
        let id = self.counters.arguments;
        self.counters.arguments += 1;
        self.names.values[value.index()] = Name { form: Form::Argument, id, member: 0 };
        self.by_location(value);
    }

    /// Names `value` after its location, if that is asked for and has a name.
    #[inline]
    fn by_location(&mut self, value: Value) -> Option<()> {
        let name = self.options.names_from_locations.then(|| self.ir.value_loc(value).name())??;
        self.take_name(value, format_args!("{name}"));
        Some(())
    }

    #[inline]
    fn results(&mut self, op: OpRef) {
        let (def, mut results) = (op.def(), op.results());
        let Some(first) = results.next() else {
            if self.options.value_users {
                self.names.ops.insert(op.id, self.counters.values);
                self.counters.values += 1;
            }
            return;
        };
        match def.names {
            _ if self.options.generic => {}
            Some(suggest) => suggest(op, self),
            None if def.results.len() > 1 && !def.has(Traits::UNREGISTERED) => {
                for (group, declared) in def.results.iter().enumerate() {
                    let first = op.ir.result_group(op.id, group).next();
                    first.into_iter().for_each(|first| self.set(first, format_args!("{}", declared.name)));
                }
            }
            None => {}
        }
        if self.names.values[first.index()].form == Form::Unnamed && self.by_location(first).is_none() {
            self.number(first);
        }
        // A result without a name joins the group of the one before it.
        for result in results {
            let [previous, own] = &mut self.names.values[result.index() - 1..=result.index()] else { continue };
            if own.form == Form::Unnamed {
                previous.member = previous.member.max(1);
                *own = Name { member: previous.member + 1, ..*previous };
            }
        }
    }

    /// Names a result of the op; an empty name gives it a number. A name that is taken gets a suffix.
    pub fn set(&mut self, result: Value, name: Arguments) {
        self.by_location(result).unwrap_or_else(|| self.take_name(result, name));
    }

    fn take_name(&mut self, value: Value, name: Arguments) {
        const LONGEST: usize = 1000;
        let (start, text) = (self.names.text.len(), &mut self.names.text);
        let _ = text.write_fmt(name);
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"$._-".contains(&byte);
        if text[start..].starts_with(|c: char| c.is_ascii_digit()) || !text[start..].bytes().all(is_plain) {
            let raw = text.split_off(start);
            let starts_with_digit = |byte: u8| byte.is_ascii_digit() || !is_plain(byte) && byte != b' ' && byte < 0xa0;
            text.push_str(if raw.bytes().next().is_some_and(starts_with_digit) { "_" } else { "" });
            raw.bytes().for_each(|byte| match byte {
                b' ' => text.push('_'),
                _ if is_plain(byte) => text.push(byte as char),
                _ => _ = write!(text, "{byte:X}"),
            });
        }
        text.truncate(start + LONGEST);
        let stem_end = text.len();
        if stem_end == start {
            return self.number(value);
        }
        let is_argument = |name: &str| name.strip_prefix("arg").is_some_and(|rest| rest.parse::<u32>().is_ok());
        let hash = loop {
            let (name, hash) = (&text[start..], hash_of(&text[start..]));
            let is_taken = self.taken.find(hash, |&other| span(text, other) == name).is_some()
                || self.taken_outside.as_ref().is_some_and(|names| names.contains(name));
            if !is_taken && !is_argument(name) {
                break hash;
            }
            text.truncate(stem_end);
            text.push('_');
            text.push_str(itoa::Buffer::new().format(self.counters.conflicts));
            self.counters.conflicts += 1;
        };
        let name = (start as u32, (text.len() - start) as u16);
        self.taken.insert_unique(hash, name, |&other| hash_of(span(text, other)));
        self.history.push(name);
        self.names.values[value.index()] = Name { form: Form::Text(name.1), id: name.0, member: 0 };
    }
}

impl Printer<'_> {
    /// Prints the name of `value` without any `#N`, and returns that number plus one, or zero.
    #[inline]
    pub(super) fn value_group(&mut self, value: Value) -> u32 {
        let Some(names) = &self.names else { return 0 };
        let name = names.values.get(value.index()).copied().unwrap_or_default();
        self.out.push(b'%');
        match name.form {
            Form::Number => self.out.push_number(name.id),
            Form::Text(length) => self.out.push_str(span(&names.text, (name.id, length))),
            Form::Argument => {
                self.out.push_str("arg");
                self.out.push_number(name.id);
            }
            Form::Unnamed => self.put("<<UNKNOWN SSA VALUE>>"),
        }
        name.member
    }

    #[inline]
    pub(super) fn value(&mut self, value: Value) {
        if let member @ 1.. = self.value_group(value) {
            self.put(("#", member - 1));
        }
    }

    pub(super) fn block_name(&mut self, block: Block) {
        self.put(("^bb", self.names.as_ref().map(|names| names.block_number(block))));
    }
}
