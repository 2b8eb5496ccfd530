//! The parser of MLIR text. It reads bytes directly, and its cursor always rests on the start of a token.

mod affine;
mod attrs;
mod dialect;
mod elements;
mod file;
mod format;
mod lex;
mod location;
mod ops;
mod region;
mod scope;
mod state;
mod types;

use std::fmt::Display;
use std::sync::{Arc, Mutex, PoisonError};

pub(crate) use dialect::balanced_end;
pub use file::{ParseOptions, parse, parse_unverified};
pub use region::Argument;
pub use scope::ValueUse;
pub use state::OpState;

use crate::intern::Summary;
use crate::source::Eviction;
use crate::{Attr, Body, Context, Error, HashMap, Loc, MAX_NESTING, OpDef, Result, Sym, Type};

/// How much text is evicted at a time.
const EVICTED_BYTES: usize = 1 << 20;

/// The aliases of a file, each with the offset from which it can be used.
#[derive(Clone, Default)]
struct Aliases<'a> {
    attrs: HashMap<&'a str, (Attr, usize)>,
    types: HashMap<&'a str, (Type, usize)>,
}

/// The state of a parse, as the hooks of ops, types and attributes see it.
pub struct Parser<'a> {
    context: &'a Context,
    text: &'a str,
    pos: usize,
    eviction: Option<&'a Eviction>,
    /// Where the text starts that has not been evicted.
    resident: usize,
    depth: u32,
    aliases: Arc<Aliases<'a>>,
    declarations: &'a Mutex<HashMap<Attr, Attr>>,
    /// Types by their text, so that each is parsed once.
    known_types: HashMap<&'a str, Type>,
    known_ops: HashMap<&'a str, &'static OpDef>,
    /// The ops that have been written without their dialect.
    short_ops: Vec<(&'a str, &'static OpDef)>,
    /// The body being filled.
    ir: Body,
    scopes: scope::Scopes<'a>,
    /// The op whose custom form is being parsed.
    current: Option<&'static OpDef>,
    default_dialect: &'static str,
    /// Kept for their allocations.
    #[expect(clippy::vec_box, reason = "states are taken and returned for every op, and a box is cheaper to move")]
    spare_states: Vec<Box<OpState>>,
    /// Bodies left for other threads; `None` in a serial parse.
    deferred: Option<Vec<region::Deferred>>,
    /// How many more scans for the end of a region may go too far. Each can cost a good part of the file.
    scans_left: u8,
    has_forward_locs: bool,
    /// The names of the recursive types whose bodies are being parsed, for a dialect to push and pop.
    pub open_types: Vec<Sym>,
}

impl<'a> Parser<'a> {
    fn new(context: &'a Context, text: &'a str, declarations: &'a Mutex<HashMap<Attr, Attr>>) -> Self {
        Self {
            context,
            text,
            pos: 0,
            eviction: None,
            resident: 0,
            depth: 0,
            aliases: Arc::default(),
            declarations,
            known_types: HashMap::with_capacity(14),
            known_ops: HashMap::with_capacity(56),
            short_ops: Vec::new(),
            ir: Body::default(),
            scopes: scope::Scopes::new(),
            current: None,
            default_dialect: "builtin",
            spare_states: Vec::new(),
            deferred: None,
            scans_left: 4,
            has_forward_locs: false,
            open_types: Vec::new(),
        }
    }

    /// Parses all of `text` with `parse`, as for a type or an attribute in a pass option.
    pub fn fragment<T>(context: &Context, text: &str, parse: impl FnOnce(&mut Parser) -> Result<T>) -> Result<T> {
        let declarations = Mutex::default();
        let mut p = Parser::new(context, text, &declarations);
        p.seek(0);
        let value = parse(&mut p)?;
        if p.at_end() { Ok(value) } else { Err(p.error(p.pos, "found trailing characters")) }
    }

    /// The offset of the next token.
    #[inline]
    pub fn pos(&self) -> usize {
        self.pos
    }

    /// Evicts the text that has been passed, unless some of it is left for other threads.
    #[cold]
    fn evict(&mut self) {
        let passed = std::mem::replace(&mut self.resident, self.pos)..self.pos;
        if let Some(evict) = self.eviction.filter(|_| self.deferred.as_ref().is_none_or(Vec::is_empty)) {
            evict(passed);
        }
    }

    /// The body being filled, which knows the types of resolved operands.
    pub fn ir(&mut self) -> &mut Body {
        &mut self.ir
    }

    /// Records what `key` stands for in this file, and returns what it stood for first.
    pub fn declare(&self, key: Attr, value: Attr) -> Attr {
        *self.declarations.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_insert(value)
    }

    /// An error at offset `at`.
    #[cold]
    pub fn error(&self, at: usize, message: impl Display) -> Error {
        self.bad_token().unwrap_or_else(|| Error::new(Loc::offset(at), message))
    }

    /// An error at offset `at` that names the op being parsed, if there is one.
    #[cold]
    pub fn op_error(&self, at: usize, message: impl Display) -> Error {
        match self.current {
            Some(def) => self.error(at, format_args!("custom op '{}' {message}", def.name)),
            None => self.error(at, message),
        }
    }

    /// An error that something else was expected next. It points just past the previous token.
    #[cold]
    pub fn unexpected(&self, message: impl Display) -> Error {
        self.error(self.previous_token_end(), message)
    }

    /// Runs `parse` one level deeper, unless that is too deep.
    #[inline]
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= MAX_NESTING {
            return Err(self.too_deep(self.pos));
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    #[cold]
    fn too_deep(&self, at: usize) -> Error {
        self.error(at, format_args!("nesting is deeper than the limit of {MAX_NESTING} levels"))
    }

    /// Refuses what aliases have made much deeper or larger than the text could spell out.
    #[inline]
    fn check_expansion(&self, at: usize, summary: Summary) -> Result {
        const ALLOWANCE: usize = 1 << 20;
        if summary.depth > MAX_NESTING {
            return Err(self.too_deep(at));
        }
        if summary.nodes as usize > self.text.len() + ALLOWANCE {
            return Err(self.error(at, "aliases expand to over a million more parts than the input has bytes"));
        }
        Ok(())
    }

    /// One or more items between commas.
    #[inline]
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Any number of items between commas, within `brackets` such as `"()"`.
    pub fn delimited<T>(&mut self, brackets: &str, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.delimited_in(brackets, "", item)
    }

    /// As [`Parser::delimited`], with words such as `" in operand list"` for errors about the brackets.
    pub fn delimited_in<T>(
        &mut self,
        brackets: &str,
        place: &str,
        item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let (open, close) = brackets.split_at(1);
        self.expect_or(open, format_args!("expected '{open}'{place}"))?;
        let items = if self.at(close) { Vec::new() } else { self.list(item)? };
        self.expect_or(close, format_args!("expected '{close}'{place}"))?;
        Ok(items)
    }

    /// One thing within `brackets` such as `"<>"`.
    pub fn enclosed<T>(&mut self, brackets: &str, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (open, close) = brackets.split_at(1);
        self.expect(open)?;
        let value = inner(self)?;
        self.expect(close)?;
        Ok(value)
    }
}
