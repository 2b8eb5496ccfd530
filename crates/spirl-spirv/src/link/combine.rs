//! Putting the ops of several modules into one.

use spirl_ir::prelude::*;

use crate::substitute::Substitution;
use crate::*;

/// The contents of the modules added so far.
#[derive(Default)]
pub struct Combination {
    pub body: Body,
    /// Whether the names of entry points are the host's business, and so stay when their functions are renamed.
    pub keeps_entry_names: bool,
    /// The index of a module, a symbol of it, and the symbol's new name.
    pub renamed: Vec<(usize, Sym, Sym)>,
    /// The module that each symbol came from.
    origins: HashMap<Sym, usize>,
    count: usize,
    last_suffix: usize,
}

fn symbols(body: &Body) -> Vec<(Op, Sym)> {
    body.first_block()
        .into_iter()
        .flat_map(|block| body.ops(block))
        .filter_map(|op| Some((op, body.symbol_name(op)?)))
        .collect()
}

impl Combination {
    /// Adds the body of a module. Of two symbols with one name, a function that was here first keeps it.
    pub fn add(&mut self, mut added: Body) {
        if self.body.first_block().is_none() {
            let root = self.body.add_root();
            self.body.add_block(root, &[], Loc::UNKNOWN);
        }
        let mut own = std::mem::take(&mut self.body);
        self.rename(&mut own, &added, true);
        self.rename(&mut added, &own, false);
        self.origins.extend(symbols(&added).into_iter().map(|(_, name)| (name, self.count)));
        for (op, block) in added
            .first_block()
            .into_iter()
            .flat_map(|block| added.ops(block))
            .zip(own.first_block().into_iter().cycle())
        {
            let copy = own.clone_op(Some(&added), op, &mut CloneMap::default());
            own.insert(copy, Position::End(block));
        }
        (self.body, self.count) = (own, self.count + 1);
    }

    /// Renames the symbols of `body` that `other` has too.
    fn rename(&mut self, body: &mut Body, other: &Body, is_earlier: bool) {
        let mut substitution = Substitution::default();
        for (op, old) in symbols(body) {
            if other.symbol(old).is_none() || is_earlier && body.is(op, &FUNC) {
                continue;
            }
            let mut new = old;
            while other.symbol(new).or(body.symbol(new)).is_some() {
                self.last_suffix += 1;
                new = Sym::new(&format!("{old}_{}", self.last_suffix));
            }
            let origin = if is_earlier { self.origins.remove(&old).unwrap_or_default() } else { self.count };
            body.set_attr(op, "sym_name", Attr::string(new));
            substitution.symbols.insert(old, new);
            self.origins.insert(new, origin);
            self.renamed.push((origin, old, new));
        }
        let unnamed: Vec<_> =
            body.walk().filter(|&op| body.is(op, &ENTRY_POINT) && body.attr(op, "name").is_none()).collect();
        substitution.apply(body);
        // Two entry points cannot share a name, so unless told otherwise they follow their functions.
        unnamed.into_iter().filter(|_| !self.keeps_entry_names).for_each(|op| body.set_attr(op, "name", None));
    }

    /// The combined body, with one symbol for those that are the same thing: a constant, or a variable of the host's.
    pub fn finish(mut self) -> Body {
        let (body, mut first, mut substitution) = (&mut self.body, HashMap::new(), Substitution::default());
        for (op, name) in symbols(body) {
            let is_hosts = ["binding", "built_in", "location"].iter().any(|name| body.attr(op, name).is_some());
            if body.def(op).has(Traits::FUNCTION) || body.is(op, &GLOBAL) || body.is(op, &GLOBAL_VARIABLE) && !is_hosts
            {
                continue;
            }
            let attrs = body
                .attrs(op)
                .filter(|attr| attr.0 != "sym_name")
                .map(|(name, value)| (name, value.rename_symbols(&|it| *substitution.symbols.get(&it).unwrap_or(&it))));
            let kept = *first.entry((body.def(op).name, attrs.collect::<Vec<_>>())).or_insert(name);
            if kept != name {
                substitution.symbols.insert(name, kept);
                body.erase(op);
            }
        }
        substitution.apply(body);
        passes::interface::drop_repeats(body);
        self.body
    }
}
