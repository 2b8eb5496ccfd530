//! Dialects as static tables, and the context that lists them.

use std::sync::OnceLock;

use crate::{Attr, Builder, EnumDef, HashMap, Op, OpDef, OpRef, Parser, Result, Sym, Type};

/// Checks an attribute whose name has the dialect's prefix, on the given op.
type AttrCheck = fn(OpRef, Sym, Attr) -> Result;

/// A dialect: its ops, and hooks for its types, attributes and constants.
pub struct Dialect {
    /// The prefix of its ops, types and attributes.
    pub name: &'static str,
    /// Its ops, as the `OPS` lists that [`ops!`](crate::ops) makes.
    pub ops: &'static [&'static [&'static OpDef]],
    unlisted_ops: Option<fn(&str) -> Option<&'static OpDef>>,
    pub(crate) enums: &'static [&'static EnumDef],
    pub(crate) parse_type: Option<fn(&mut Parser, &str) -> Result<Option<Type>>>,
    pub(crate) parse_attr: Option<fn(&mut Parser, &str) -> Result<Option<Attr>>>,
    pub(crate) constant: Option<fn(&mut Builder, Attr, Type) -> Option<Op>>,
    pub(crate) verify_attr: Option<AttrCheck>,
    pub(crate) verify_argument_attr: Option<fn(OpRef, usize, Sym, Attr) -> Result>,
    pub(crate) verify_result_attr: Option<AttrCheck>,
    by_name: OnceLock<HashMap<&'static str, &'static OpDef>>,
}

impl Dialect {
    /// A dialect with only ops.
    pub const fn new(name: &'static str, ops: &'static [&'static [&'static OpDef]]) -> Self {
        Self {
            name,
            ops,
            unlisted_ops: None,
            enums: &[],
            parse_type: None,
            parse_attr: None,
            constant: None,
            verify_attr: None,
            verify_argument_attr: None,
            verify_result_attr: None,
            by_name: OnceLock::new(),
        }
    }

    /// Sets how to find, by its full name, an op that is not in its lists because it is made on first use.
    pub const fn unlisted_ops(mut self, find: fn(&str) -> Option<&'static OpDef>) -> Self {
        self.unlisted_ops = Some(find);
        self
    }

    /// Adds enumerations, whose attributes then parse without a hook.
    pub const fn enums(mut self, enums: &'static [&'static EnumDef]) -> Self {
        self.enums = enums;
        self
    }

    /// Sets the parser of what follows `!dialect.name`. It is given the name, and returns `None` for an unknown one.
    pub const fn types(mut self, parse: fn(&mut Parser, &str) -> Result<Option<Type>>) -> Self {
        self.parse_type = Some(parse);
        self
    }

    /// Sets the parser of what follows `#dialect.name`. It is given the name, and returns `None` for an unknown one.
    pub const fn attrs(mut self, parse: fn(&mut Parser, &str) -> Result<Option<Attr>>) -> Self {
        self.parse_attr = Some(parse);
        self
    }

    /// Sets how the result of a fold becomes a constant op.
    pub const fn constants(mut self, build: fn(&mut Builder, Attr, Type) -> Option<Op>) -> Self {
        self.constant = Some(build);
        self
    }

    /// Sets the check of its discardable attributes on any op.
    pub const fn verify_attr(mut self, check: AttrCheck) -> Self {
        self.verify_attr = Some(check);
        self
    }

    /// Sets the check of its attributes on a function's argument, given by index.
    pub const fn verify_argument_attr(mut self, check: fn(OpRef, usize, Sym, Attr) -> Result) -> Self {
        self.verify_argument_attr = Some(check);
        self
    }

    /// Sets the check of its attributes on a function's result.
    pub const fn verify_result_attr(mut self, check: AttrCheck) -> Self {
        self.verify_result_attr = Some(check);
        self
    }

    /// All its ops.
    pub fn all_ops(&self) -> impl Iterator<Item = &'static OpDef> + use<> {
        self.ops.iter().copied().flatten().copied()
    }

    /// The op with this full name.
    pub fn op(&self, name: &str) -> Option<&'static OpDef> {
        self.listed_op(name).or_else(|| self.unlisted_ops?(name))
    }

    /// The op in its lists with this full name.
    pub fn listed_op(&self, name: &str) -> Option<&'static OpDef> {
        self.by_name.get_or_init(|| self.all_ops().map(|def| (def.name, def)).collect()).get(name).copied()
    }
}

/// The dialects that text may use.
#[derive(Clone)]
pub struct Context {
    dialects: Vec<&'static Dialect>,
    /// Whether ops, types and attributes of other dialects are accepted as opaque.
    pub allow_unregistered: bool,
}

impl Context {
    /// A context with the builtin dialect and `dialects`.
    pub fn new(dialects: impl IntoIterator<Item = &'static Dialect>) -> Self {
        let dialects = std::iter::once(&crate::builtin::DIALECT).chain(dialects).collect();
        Self { dialects, allow_unregistered: false }
    }

    /// Adds a dialect.
    pub fn register(&mut self, dialect: &'static Dialect) {
        self.dialects.push(dialect);
    }

    /// Its dialects.
    pub fn dialects(&self) -> &[&'static Dialect] {
        &self.dialects
    }

    /// The dialect called `name`.
    pub fn dialect(&self, name: &str) -> Option<&'static Dialect> {
        self.dialects.iter().find(|dialect| dialect.name == name).copied()
    }

    /// The dialect named by the part of `name` before its first dot.
    pub fn dialect_of(&self, name: &str) -> Option<&'static Dialect> {
        self.dialect(&name[..name.bytes().position(|byte| byte == b'.')?])
    }

    /// The op with this full name.
    pub fn op(&self, name: &str) -> Option<&'static OpDef> {
        self.dialect_of(name)?.op(name)
    }
}
