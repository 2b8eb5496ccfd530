//! Symbols: finding their definitions and their uses.

use crate::{Attr, AttrKind, Body, Child, Op, OpRef, Sym, Traits};

/// Who can refer to a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    /// Anyone.
    Public,
    /// Only its own symbol table.
    Private,
    /// Anything in the IR at hand.
    Nested,
}

impl<'a> OpRef<'a> {
    /// Whether it defines a symbol.
    pub fn is_symbol(self) -> bool {
        self.def().has(Traits::SYMBOL.and(Traits::OPTIONAL_SYMBOL)) && self.symbol_name().is_some()
    }

    /// The visibility of the symbol that it defines.
    pub fn visibility(self) -> Visibility {
        match self.attr("sym_visibility").and_then(Attr::as_str).map(Sym::as_str) {
            Some("private") => Visibility::Private,
            Some("nested") => Visibility::Nested,
            _ => Visibility::Public,
        }
    }

    /// The symbol `name` in the nearest symbol table that holds this op.
    pub fn lookup(self, name: Sym) -> Option<OpRef<'a>> {
        let mut inside = self;
        while !inside.outer?.def().has(Traits::SYMBOL_TABLE) {
            inside = *inside.outer?;
        }
        Some(inside.with(inside.ir.symbol(name)?))
    }

    /// The symbol that the flat reference in its attribute `name` refers to.
    pub fn lookup_attr(self, name: &str) -> Option<OpRef<'a>> {
        self.lookup(self.attr(name)?.as_symbol()?)
    }

    /// The symbol `name` directly in this symbol table.
    pub fn member(&self, name: Sym) -> Option<OpRef<'_>> {
        let ir = self.ir.inner(self.id).filter(|_| self.def().has(Traits::SYMBOL_TABLE))?;
        Some(OpRef { ir, id: ir.symbol(name)?, outer: Some(self) })
    }

    /// Calls `found` with the symbol at `path` from the nearest symbol table that holds this op.
    pub fn with_symbol<T>(self, path: &[Sym], found: impl FnOnce(OpRef) -> T) -> Option<T> {
        fn descend<T>(op: OpRef, path: &[Sym], found: impl FnOnce(OpRef) -> T) -> Option<T> {
            match path.split_first() {
                None => Some(found(op)),
                Some((&name, rest)) => descend(op.member(name)?, rest, found),
            }
        }
        descend(self.lookup(*path.first()?)?, &path[1..], found)
    }
}

impl Attr {
    /// Visits the path of each symbol reference in it.
    pub fn for_each_symbol(self, visit: &mut dyn FnMut(&'static [Sym])) {
        fn search(child: Child, visit: &mut dyn FnMut(&'static [Sym])) {
            match child {
                Child::Attr(attr) => attr.for_each_symbol(visit),
                Child::Type(ty) if ty.summary().has_symbols => {
                    ty.kind().for_each_child(&mut |child| search(child, visit))
                }
                Child::Type(_) => {}
            }
        }
        match self.kind() {
            AttrKind::Symbol(path) => visit(path),
            kind if self.summary().has_symbols => kind.for_each_child(&mut |child| search(child, visit)),
            _ => {}
        }
    }

    /// It with the first name of each symbol reference, in arrays and dictionaries too, replaced as `rename` says.
    pub fn rename_symbols(self, rename: &impl Fn(Sym) -> Sym) -> Attr {
        match self.kind() {
            _ if !self.summary().has_symbols => self,
            AttrKind::Symbol(path) => Attr::new(AttrKind::Symbol([&[rename(path[0])], &path[1..]].concat().into())),
            AttrKind::Array(items) => Attr::array(items.iter().map(|item| item.rename_symbols(rename))),
            AttrKind::Dict(entries) => {
                Attr::dict(entries.iter().map(|(key, value)| (*key, value.rename_symbols(rename))))
            }
            _ => self,
        }
    }
}

impl Body {
    /// `name` if no symbol here has it, or else `name_N` for the lowest free N from `counter` on.
    pub fn unique_symbol(&self, name: &str, counter: &mut usize) -> Sym {
        let mut candidate = Sym::new(name);
        while self.symbol(candidate).is_some() {
            candidate = Sym::new(&format!("{name}_{counter}"));
            *counter += 1;
        }
        candidate
    }

    /// Renames the references to the symbols of this table, as `rename` says, leaving their definitions alone.
    pub fn rename_symbol_uses(&mut self, rename: &impl Fn(Sym) -> Sym) {
        for op in self.walk().collect::<Vec<Op>>() {
            let changed: Vec<_> = self.attrs(op).filter(|(_, value)| value.summary().has_symbols).collect();
            changed.into_iter().for_each(|(name, value)| self.set_attr(op, name, value.rename_symbols(rename)));
            if self.inner(op).is_some() && !self.def(op).has(Traits::SYMBOL_TABLE) {
                self.inner_mut(op).rename_symbol_uses(rename);
            }
        }
    }
}
