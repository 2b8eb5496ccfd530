//! Putting the ops of several modules into one.

use spirl_ir::prelude::*;

use crate::substitute::Substitution;
use crate::*;

/// The contents of the modules added so far.
#[derive(Default)]
pub struct Combination {
    /// The bodies that are yet to be joined. Each is renamed by itself, since only it refers to its symbols.
    parts: Vec<Body>,
    body: Body,
    /// Whether the names of entry points are the host's business, and so stay when their functions are renamed.
    pub keeps_entry_names: bool,
    /// The index of a module, a symbol of it, and the symbol's new name.
    pub renamed: Vec<(usize, Sym, Sym)>,
    /// The part that defines each symbol, and its place there.
    origins: HashMap<Sym, (usize, usize)>,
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
    pub fn add(&mut self, added: Body) {
        let (own, index) = (symbols(&added), self.parts.len());
        self.parts.push(added);
        let mut clashes: Vec<_> = own.iter().filter_map(|&(_, name)| Some((*self.origins.get(&name)?, name))).collect();
        clashes.retain(|&((part, _), name)| {
            self.parts[part].symbol(name).is_some_and(|op| !self.parts[part].is(op, &FUNC))
        });
        clashes.sort_unstable_by_key(|clash| clash.0);
        for run in clashes.chunk_by(|a, b| a.0.0 == b.0.0) {
            self.rename(run[0].0.0, run.iter().map(|clash| clash.1).collect());
        }
        self.rename(index, own.iter().map(|symbol| symbol.1).filter(|name| self.origins.contains_key(name)).collect());
        self.origins
            .extend(symbols(&self.parts[index]).into_iter().zip(0..).map(|((_, name), place)| (name, (index, place))));
    }

    /// The ops of all the modules, in one body.
    pub fn joined(&mut self) -> &mut Body {
        let block = self.body.first_block().unwrap_or_else(|| {
            let root = self.body.add_root();
            self.body.add_block(root, &[], Loc::UNKNOWN)
        });
        for mut part in self.parts.drain(..) {
            for op in part.first_block().into_iter().flat_map(|block| part.ops(block)).collect::<Vec<_>>() {
                let inner = part.take_inner(op);
                let copy = self.body.clone_op(Some(&part), op, &mut CloneMap::default());
                inner.into_iter().for_each(|inner| self.body.set_inner(copy, inner));
                self.body.insert(copy, Position::End(block));
            }
        }
        &mut self.body
    }

    /// Gives these symbols of a part names that nothing else has.
    fn rename(&mut self, part: usize, names: Vec<Sym>) {
        let (mut substitution, latest) = (Substitution::default(), self.parts.len() - 1);
        for old in names {
            let mut new = old;
            while self.origins.contains_key(&new) || self.parts[latest].symbol(new).is_some() {
                self.last_suffix += 1;
                new = Sym::new(&format!("{old}_{}", self.last_suffix));
            }
            let Some(op) = self.parts[part].symbol(old) else { continue };
            self.parts[part].set_attr(op, "sym_name", Attr::string(new));
            if let Some(origin) = (part != latest).then(|| self.origins.remove(&old)).flatten() {
                self.origins.insert(new, origin);
            }
            substitution.symbols.insert(old, new);
            self.renamed.push((part, old, new));
        }
        let body = &mut self.parts[part];
        let unnamed: Vec<_> =
            body.walk().filter(|&op| body.is(op, &ENTRY_POINT) && body.attr(op, "name").is_none()).collect();
        substitution.apply(body);
        // Two entry points cannot share a name, so unless told otherwise they follow their functions.
        unnamed.into_iter().filter(|_| !self.keeps_entry_names).for_each(|op| body.set_attr(op, "name", None));
    }

    /// The combined body, with one symbol for those that are the same thing: a constant, or a variable of the host's.
    pub fn finish(mut self) -> Body {
        let (body, mut first, mut substitution) = (self.joined(), HashMap::new(), Substitution::default());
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
