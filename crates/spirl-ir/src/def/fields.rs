//! The operands, results, attributes, regions and successors that an op declares.

use super::constraint::{AttrConstraint, TypeConstraint};
use crate::{Attr, Type};

/// How many values a group of operands or results holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    /// Exactly one.
    One,
    /// None or one.
    Optional,
    /// Any number.
    Many,
    /// Any number of lists, whose lengths are in the named `array<i32>` attribute.
    Nested(&'static &'static str),
}

/// A named group of operands or results.
#[derive(Clone, Copy)]
pub struct ValueDef {
    /// Its name in formats, type rules and accessors.
    pub name: &'static str,
    /// What its types must be.
    pub constraint: &'static TypeConstraint,
    /// How many values it holds.
    pub arity: Arity,
}

/// Exactly one operand or result.
pub const fn one(name: &'static str, constraint: &'static TypeConstraint) -> ValueDef {
    ValueDef { name, constraint, arity: Arity::One }
}

/// An operand or result that may be absent.
pub const fn optional(name: &'static str, constraint: &'static TypeConstraint) -> ValueDef {
    ValueDef { name, constraint, arity: Arity::Optional }
}

/// Any number of operands or results.
pub const fn many(name: &'static str, constraint: &'static TypeConstraint) -> ValueDef {
    ValueDef { name, constraint, arity: Arity::Many }
}

/// Any number of operand lists, with their lengths in the attribute `sizes`, which the op must declare.
pub const fn nested(name: &'static str, constraint: &'static TypeConstraint, sizes: &'static &'static str) -> ValueDef {
    ValueDef { name, constraint, arity: Arity::Nested(sizes) }
}

/// Whether an op must have an attribute.
#[derive(Clone, Copy)]
pub enum Presence {
    /// It must.
    Required,
    /// It need not.
    Optional,
    /// It gets this value unless given another, and its custom form leaves that value out.
    Defaulted(fn() -> Attr),
    /// It need not, and its custom form leaves this value out.
    OptionalWithDefault(fn() -> Attr),
}

/// An inherent attribute.
#[derive(Clone, Copy)]
pub struct AttrDef {
    /// Its name.
    pub name: &'static str,
    /// What it must be, and how it is written.
    pub constraint: &'static AttrConstraint,
    /// Whether it must be there.
    pub presence: Presence,
}

/// An attribute that must be there.
pub const fn required(name: &'static str, constraint: &'static AttrConstraint) -> AttrDef {
    AttrDef { name, constraint, presence: Presence::Required }
}

/// An attribute that may be absent.
pub const fn optional_attr(name: &'static str, constraint: &'static AttrConstraint) -> AttrDef {
    AttrDef { name, constraint, presence: Presence::Optional }
}

/// An attribute with a default value.
pub const fn defaulted(name: &'static str, constraint: &'static AttrConstraint, default: fn() -> Attr) -> AttrDef {
    AttrDef { name, constraint, presence: Presence::Defaulted(default) }
}

impl AttrDef {
    /// Makes a defaulted attribute stay absent until it is given.
    pub const fn or_absent(mut self) -> Self {
        if let Presence::Defaulted(default) = self.presence {
            self.presence = Presence::OptionalWithDefault(default);
        }
        self
    }
}

/// A region, or as the last one, any number of them.
#[derive(Clone, Copy)]
pub struct RegionDef {
    /// Its name in formats.
    pub name: &'static str,
    /// The fewest and the most blocks it may have.
    pub blocks: (u32, u32),
    /// Whether it stands for any number of regions.
    pub variadic: bool,
}

impl RegionDef {
    /// A region with any number of blocks.
    pub const fn any(name: &'static str) -> Self {
        Self { name, blocks: (0, u32::MAX), variadic: false }
    }

    /// A region with exactly one block.
    pub const fn single(name: &'static str) -> Self {
        Self::any(name).blocks(1, 1)
    }

    /// Limits its number of blocks.
    pub const fn blocks(mut self, fewest: u32, most: u32) -> Self {
        self.blocks = (fewest, most);
        self
    }

    /// Makes it stand for any number of regions.
    pub const fn variadic(mut self) -> Self {
        self.variadic = true;
        self
    }
}

/// A successor block, or as the last one, any number of them.
#[derive(Clone, Copy)]
pub struct SuccessorDef {
    /// Its name in formats.
    pub name: &'static str,
    /// The operand group that becomes its arguments; a [`nested`] one if it is variadic.
    pub operands: &'static str,
    /// Whether it stands for any number of successors.
    pub variadic: bool,
}

impl SuccessorDef {
    /// One successor.
    pub const fn one(name: &'static str, operands: &'static str) -> Self {
        Self { name, operands, variadic: false }
    }

    /// Any number of successors.
    pub const fn many(name: &'static str, operands: &'static str) -> Self {
        Self { name, operands, variadic: true }
    }
}

/// A relation between the types of named operands, results and attributes. The verifier checks it, and the parser
/// uses it to fill in the types that a format leaves out.
#[derive(Clone, Copy)]
pub enum TypeRule {
    /// They all have one type.
    Same(&'static [&'static str]),
    /// One type follows from another.
    Derived {
        /// The value whose type follows.
        to: &'static str,
        /// The value or attribute it follows from.
        from: &'static str,
        /// The relation. It may be given any type.
        derive: fn(Type) -> Type,
        /// What the verifier says after "failed to verify that".
        summary: &'static str,
    },
    /// A condition that infers nothing, with what the verifier says after "failed to verify that".
    Holds(fn(crate::OpRef) -> bool, &'static str),
}

/// A [`TypeRule::Holds`].
pub const fn holds(test: fn(crate::OpRef) -> bool, summary: &'static str) -> TypeRule {
    TypeRule::Holds(test, summary)
}

/// A [`TypeRule::Same`].
pub const fn same(names: &'static [&'static str]) -> TypeRule {
    TypeRule::Same(names)
}

/// A [`TypeRule::Derived`].
pub const fn derived(
    to: &'static str,
    from: &'static str,
    derive: fn(Type) -> Type,
    summary: &'static str,
) -> TypeRule {
    TypeRule::Derived { to, from, derive, summary }
}
