//! Compiles an op's assembly format, in MLIR's notation, into the elements that the parser and printer follow.
//!
//! Supported: literals, `$name`, `attr-dict`, `attr-dict-with-keyword`, `operands`, `results`, `regions`,
//! `successors`, `type()`, `functional-type()`, `qualified()`, `ref()`, `custom<>()`, `oilist()` and optional groups.

use super::OpDef;
use super::constraint::AttrSyntax;
use crate::print::Snippet;
use crate::{OpRef, OpState, Parser, Printer, Result};

/// A part of an op that a format or a type rule names. Indices count the op's declared groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    /// `$operand`.
    Operand(usize),
    /// `type($operand)`.
    OperandType(usize),
    /// `type($result)`.
    ResultType(usize),
    /// `$attr`.
    Attr(usize),
    /// `$region`.
    Region(usize),
    /// `$successor`.
    Successor(usize),
    /// `type(operands)`.
    OperandTypes,
    /// `type(results)`.
    ResultTypes,
    /// `attr-dict`, as an argument of a custom directive.
    AttrDict,
}

impl Field {
    pub(crate) fn named(def: &OpDef, name: &str) -> Self {
        (def.operands.iter().position(|group| group.name == name).map(Self::Operand))
            .or_else(|| def.results.iter().position(|group| group.name == name).map(Self::ResultType))
            .or_else(|| def.attrs.iter().position(|attr| attr.name == name).map(Self::Attr))
            .or_else(|| def.regions.iter().position(|region| region.name == name).map(Self::Region))
            .or_else(|| def.successors.iter().position(|successor| successor.name == name).map(Self::Successor))
            .unwrap_or_else(|| panic!("{} has no field called {name}", def.name))
    }

    pub(crate) fn type_of(self) -> Self {
        if let Self::Operand(group) = self { Self::OperandType(group) } else { self }
    }
}

/// A `custom<Name>(…)` in a format: a pair of functions that are given the fields in its parentheses.
pub struct Directive {
    /// Its name in formats.
    pub name: &'static str,
    /// Parses the fields into the state. At the start of an optional group, consuming nothing means absent.
    pub parse: fn(&mut Parser, &mut OpState, &[Field]) -> Result,
    /// Prints the fields.
    pub print: fn(&mut Printer, OpRef, &[Field]),
}

pub(crate) enum Element {
    /// The token to parse, which is empty for white space, and the text to print, with any space around it.
    Literal(&'static str, Snippet),
    Newline,
    AttrDict {
        keyword: bool,
    },
    Field(Field),
    /// An attribute in full, whatever its constraint's syntax.
    Qualified(usize),
    /// A unit attribute, set by reaching this point.
    Flag(usize),
    FunctionalType(Field, Field),
    Custom(&'static Directive, Box<[Field]>),
    Optional {
        anchors: Box<[Field]>,
        /// The first byte of the group, where any other means that there is nothing to parse.
        opener: Option<u8>,
        then: Box<[Element]>,
        otherwise: Box<[Element]>,
    },
    /// Clauses in any order, each with the fields whose presence prints it.
    Clauses(Box<[(Box<[Field]>, Box<[Element]>)]>),
}

/// The elements of `text`, and the fields that it mentions.
pub(super) fn compile(def: &OpDef, text: &'static str) -> (Vec<Element>, Vec<Field>) {
    let mut compiler =
        Compiler { def, rest: text, mentioned: Vec::new(), anchors: Vec::new(), wants_space: true, after_mark: false };
    let elements = compiler.sequence();
    assert!(compiler.rest.trim().is_empty(), "the format of {} has a stray {}", def.name, compiler.rest);
    (elements, compiler.mentioned)
}

struct Compiler<'a> {
    def: &'a OpDef,
    rest: &'static str,
    mentioned: Vec<Field>,
    /// The fields marked with `^` in the current optional group.
    anchors: Vec<Field>,
    /// Spacing follows from the format alone, whichever optional parts are printed.
    wants_space: bool,
    after_mark: bool,
}

impl Compiler<'_> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) {
        assert!(self.eat(token), "the format of {} lacks {token} before {}", self.def.name, self.rest);
    }

    fn take_while(&mut self, accept: impl Fn(char) -> bool) -> &'static str {
        let (taken, rest) = self.rest.split_at(self.rest.find(|c| !accept(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    fn name(&mut self) -> &'static str {
        self.take_while(|c| c.is_alphanumeric() || c == '_')
    }

    fn parenthesized<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        self.expect("(");
        let value = inner(self);
        self.expect(")");
        value
    }

    fn sequence(&mut self) -> Vec<Element> {
        let mut elements = Vec::new();
        while !self.rest.trim_start().starts_with([')', '|']) && !self.rest.trim().is_empty() {
            let first_mention = self.mentioned.len();
            self.element(&mut elements);
            if self.eat("^") {
                self.anchors.extend_from_slice(&self.mentioned[first_mention..]);
            }
        }
        elements
    }

    fn element(&mut self, out: &mut Vec<Element>) {
        if self.eat("`") {
            let token = self.take_while(|c| c != '`');
            self.expect("`");
            out.push(self.literal(token));
        } else if self.eat("attr-dict") {
            out.push(Element::AttrDict { keyword: self.eat("-with-keyword") });
            self.after_mark = false;
        } else if self.rest.trim_start().starts_with('(') {
            out.push(self.optional_group());
        } else if self.eat("oilist") {
            out.push(self.parenthesized(Self::clauses));
        } else {
            let element = self.value_element();
            if !matches!(element, Element::Flag(_)) {
                if self.wants_space || !self.after_mark {
                    match out.last_mut() {
                        Some(Element::Literal(_, text)) => *text = Snippet::new(&[text.as_str(), " "].concat()),
                        _ => out.push(Element::Literal("", Snippet::new(" "))),
                    }
                }
                (self.wants_space, self.after_mark) = (true, false);
            }
            out.push(element);
        }
    }

    fn literal(&mut self, token: &'static str) -> Element {
        if matches!(token, "" | " " | "\\n") {
            (self.wants_space, self.after_mark) = (false, token.is_empty());
            return if token == "\\n" { Element::Newline } else { Element::Literal("", Snippet::new(token)) };
        }
        let hugs = if self.after_mark { ">)}]," } else { "<>(){}[]," };
        let space = if self.wants_space && !(token.len() == 1 && hugs.contains(token)) { " " } else { "" };
        self.wants_space = !matches!(token, "<" | "(" | "{" | "[");
        self.after_mark = !token.starts_with(|c: char| c.is_alphabetic() || c == '_');
        Element::Literal(token, Snippet::new(&[space, token].concat()))
    }

    fn optional_group(&mut self) -> Element {
        let outer = std::mem::take(&mut self.anchors);
        let then: Box<[_]> = self.parenthesized(Self::sequence).into();
        let anchors: Box<[_]> = std::mem::replace(&mut self.anchors, outer).into();
        let otherwise: Box<[_]> = if self.eat(":") { self.parenthesized(Self::sequence) } else { Vec::new() }.into();
        self.expect("?");
        assert!(!anchors.is_empty(), "an optional group of {} has no anchor", self.def.name);
        let opener = if let (Some(Element::Literal(token, _)), []) = (then.first(), &*otherwise) {
            token.bytes().next()
        } else {
            None
        };
        Element::Optional { anchors, opener, then, otherwise }
    }

    fn clauses(&mut self) -> Element {
        let mut clauses = Vec::new();
        while clauses.is_empty() || self.eat("|") {
            let first_mention = self.mentioned.len();
            let elements = self.sequence();
            clauses.push((self.mentioned[first_mention..].into(), elements.into()));
        }
        Element::Clauses(clauses.into())
    }

    fn value_element(&mut self) -> Element {
        if self.eat("functional-type") {
            return self.parenthesized(|this| {
                let inputs = this.typed_field();
                this.expect(",");
                Element::FunctionalType(inputs, this.typed_field())
            });
        }
        if self.eat("custom<") {
            let (name, def) = (self.name(), self.def);
            let directive = def.directives.iter().find(|directive| directive.name == name);
            self.expect(">");
            self.expect("(");
            let fields = std::iter::from_fn(|| (!self.eat(")")).then(|| (self.field(), self.eat(",")).0)).collect();
            return Element::Custom(directive.unwrap_or_else(|| panic!("{} lacks {name}", def.name)), fields);
        }
        let qualified = self.rest.trim_start().starts_with("qualified");
        match self.field() {
            Field::Attr(slot) if qualified => Element::Qualified(slot),
            Field::Attr(slot) if matches!(self.def.attrs[slot].constraint.syntax, AttrSyntax::Unit) => {
                Element::Flag(slot)
            }
            field => Element::Field(field),
        }
    }

    fn field(&mut self) -> Field {
        if self.eat("qualified") || self.eat("ref") {
            return self.parenthesized(Self::field);
        }
        if self.eat("type") {
            return self.parenthesized(Self::typed_field);
        }
        let only = |count: usize, field| {
            assert!(count == 1, "a format can only abbreviate a single group");
            field
        };
        let field = match () {
            () if self.eat("attr-dict") => Field::AttrDict,
            () if self.eat("operands") => only(self.def.operands.len(), Field::Operand(0)),
            () if self.eat("regions") => only(self.def.regions.len(), Field::Region(0)),
            () if self.eat("successors") => only(self.def.successors.len(), Field::Successor(0)),
            () => self.variable(),
        };
        self.mentioned.push(field);
        field
    }

    fn typed_field(&mut self) -> Field {
        let field = match () {
            () if self.eat("operands") => Field::OperandTypes,
            () if self.eat("results") => Field::ResultTypes,
            () => self.variable().type_of(),
        };
        self.mentioned.push(field);
        field
    }

    fn variable(&mut self) -> Field {
        self.expect("$");
        Field::named(self.def, self.name())
    }
}
