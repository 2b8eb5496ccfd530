//! What follows from an op's declaration: attribute slots, group positions, and how its types are inferred.

use std::ops::Range;

use super::constraint::DENSE_I32_ARRAY_ATTR;
use super::format::{self, Element};
use super::{Arity, AttrDef, Field, OpDef, Presence, TypeRule, ValueDef, required};
use crate::{Attr, Traits, Type};

/// The attribute that holds the length of each operand group, where several vary.
pub const OPERAND_SEGMENTS: &str = "operandSegmentSizes";
/// The attribute that holds the length of each result group, where several vary.
pub const RESULT_SEGMENTS: &str = "resultSegmentSizes";

/// How a list of operands or results divides into its groups.
pub(crate) struct Groups {
    defs: &'static [ValueDef],
    /// How many groups hold exactly one value.
    pub fixed: usize,
    /// How many of those come before any other group.
    pub leading: usize,
    /// The attribute slot of the groups' lengths, if they are stored.
    pub segments: Option<usize>,
}

impl Groups {
    /// Whether every group holds exactly one value.
    #[inline]
    pub fn all_fixed(&self) -> bool {
        self.fixed == self.defs.len()
    }

    /// The positions of `group` among `count` values, kept in bounds even if the op is malformed.
    #[inline]
    pub fn range(&self, group: usize, count: usize, slots: &[Option<Attr>]) -> Range<usize> {
        let (start, length) = match self.segments {
            _ if group < self.leading => (group, 1),
            Some(slot) => {
                let sizes = slots[slot].and_then(Attr::as_dense_array).unwrap_or_default();
                (sizes.iter().take(group).sum::<i64>() as usize, sizes.get(group).map_or(0, |&size| size as usize))
            }
            None => {
                let each = count.saturating_sub(self.fixed) / (self.defs.len() - self.fixed);
                let length = |def: &ValueDef| if def.arity == Arity::One { 1 } else { each };
                (self.defs[..group].iter().map(length).sum(), length(&self.defs[group]))
            }
        };
        start.min(count)..start.saturating_add(length).min(count)
    }
}

/// A [`TypeRule`] between two fields.
pub(crate) struct Rule {
    pub to: Field,
    pub from: Field,
    pub derive: Option<fn(Type) -> Type>,
    /// Its index in the op's rules.
    pub origin: usize,
}

/// How the parser finds the type of an operand or result group.
#[derive(Clone, Copy)]
pub(crate) enum Inference {
    /// The text gives it, or else the op's `infer` hook.
    Parsed,
    Fixed(Type),
    /// It is that of a field that the text gives.
    Same(Field),
    Derived(Field, fn(Type) -> Type),
}

pub(crate) struct Layout {
    /// The declared attributes, then the segment sizes.
    pub attrs: Vec<AttrDef>,
    /// The attributes of a new op.
    pub initial: Vec<Option<Attr>>,
    /// The values that the custom form leaves out.
    pub defaults: Vec<Option<Attr>>,
    pub operands: Groups,
    pub results: Groups,
    /// The operand group that each declared successor is passed.
    pub successor_groups: Vec<Option<usize>>,
    pub rules: Vec<Rule>,
    pub format: Vec<Element>,
    /// The slots that a format's `attr-dict` prints.
    pub unprinted: Vec<usize>,
    pub operand_types: Vec<Inference>,
    pub result_types: Vec<Inference>,
    /// Whether the format has `type(operands)` or `type(results)`.
    pub lists_types: bool,
    /// Whether the result types are left to the op's `infer` hook.
    pub infers_results: bool,
    /// Whether what it declares can be checked from its own types and attributes, wherever it stands.
    pub is_self_contained: bool,
}

impl Layout {
    pub fn new(def: &OpDef) -> Self {
        let mut attrs = def.attrs.to_vec();
        let mut groups = |defs: &'static [ValueDef], name| {
            let fixed = defs.iter().filter(|def| def.arity == Arity::One).count();
            let segments = (defs.len() - fixed > 1 && !def.has(Traits::SAME_VARIADIC_SIZES)).then(|| {
                attrs.push(required(name, DENSE_I32_ARRAY_ATTR));
                attrs.len() - 1
            });
            Groups { defs, fixed, leading: defs.iter().take_while(|def| def.arity == Arity::One).count(), segments }
        };
        let (operands, results) = (groups(def.operands, OPERAND_SEGMENTS), groups(def.results, RESULT_SEGMENTS));
        let (initial, defaults) = (attrs.iter())
            .map(|attr| match attr.presence {
                Presence::Defaulted(default) => (Some(default()), Some(default())),
                Presence::OptionalWithDefault(default) => (None, Some(default())),
                _ => (None, None),
            })
            .unzip();
        let (format, mentioned) = def.format.map(|text| format::compile(def, text)).unwrap_or_default();
        let holds_sizes = |name| def.operands.iter().any(|group| matches!(group.arity, Arity::Nested(n) if *n == name));
        let unprinted = (0..def.attrs.len())
            .filter(|&slot| !mentioned.contains(&Field::Attr(slot)) && !holds_sizes(attrs[slot].name))
            .collect();
        let rules = rules(def);
        let lists_types = mentioned.contains(&Field::OperandTypes) || mentioned.contains(&Field::ResultTypes);
        let (steps, infers_results) = def.format.map(|_| plan(def, &rules, mentioned)).unwrap_or_default();
        let inferences =
            |count, field: fn(usize) -> Field| (0..count).map(|group| inference_of(&steps, field(group))).collect();
        let operand_types = inferences(def.operands.len(), Field::OperandType);
        let result_types = inferences(def.results.len(), Field::ResultType);
        Self {
            attrs,
            initial,
            defaults,
            operands,
            results,
            successor_groups: (def.successors.iter())
                .map(|successor| def.operands.iter().position(|group| group.name == successor.operands))
                .collect(),
            rules,
            format,
            unprinted,
            operand_types,
            result_types,
            lists_types,
            infers_results,
            is_self_contained: def.parents.is_empty()
                && !def.has(Traits::TERMINATOR.and(Traits::SYMBOL).and(Traits::OPTIONAL_SYMBOL))
                && !def.types.iter().any(|rule| matches!(rule, TypeRule::Holds(..))),
        }
    }

    #[inline]
    pub fn slot(&self, name: &str) -> Option<usize> {
        // The linker mostly makes equal literals one, which spares a call of `memcmp`.
        self.attrs.iter().position(|attr| std::ptr::eq(attr.name, name) || attr.name == name)
    }
}

fn rules(def: &OpDef) -> Vec<Rule> {
    let field = |name| Field::named(def, name).type_of();
    let mut rules = Vec::new();
    for (origin, rule) in def.types.iter().enumerate() {
        match *rule {
            TypeRule::Same(names) => rules.extend(names[1..].iter().map(|name| Rule {
                to: field(name),
                from: field(names[0]),
                derive: None,
                origin,
            })),
            TypeRule::Derived { to, from, derive, .. } => {
                rules.push(Rule { to: field(to), from: field(from), derive: Some(derive), origin });
            }
            TypeRule::Holds(..) => {
                rules.push(Rule { to: Field::AttrDict, from: Field::AttrDict, derive: None, origin })
            }
        }
    }
    rules
}

fn inference_of(steps: &[(Field, Inference)], field: Field) -> Inference {
    steps.iter().find(|step| step.0 == field).map_or(Inference::Parsed, |step| step.1)
}

/// Finds a way to infer every type that is not among the `known` fields.
fn plan(def: &OpDef, rules: &[Rule], mut known: Vec<Field>) -> (Vec<(Field, Inference)>, bool) {
    let operands = def.operands.iter().enumerate().map(|(i, group)| (Field::OperandType(i), group));
    let results = def.results.iter().enumerate().map(|(i, group)| (Field::ResultType(i), group));
    let all: Vec<_> = operands.chain(results).collect();
    let is_operand = |field| matches!(field, Field::OperandType(_));
    for &(field, _) in &all {
        if known.contains(if is_operand(field) { &Field::OperandTypes } else { &Field::ResultTypes }) {
            known.push(field);
        }
    }
    known.extend((0..def.attrs.len()).map(Field::Attr));

    let rules = rules.iter().filter(|rule| rule.to != rule.from);
    let mut edges: Vec<_> = rules.clone().map(|rule| (rule.to, rule.from, rule.derive)).collect();
    edges.extend(rules.filter(|rule| rule.derive.is_none()).map(|rule| (rule.from, rule.to, None)));
    let is_tied = |field| def.has(Traits::SAME_TYPES) || def.has(Traits::SAME_OPERAND_TYPES) && is_operand(field);
    let tied = all.iter().map(|&(field, _)| field).filter(|&field| is_tied(field));
    edges.extend(tied.clone().flat_map(|to| tied.clone().map(move |from| (to, from, None))));

    let mut steps = Vec::new();
    loop {
        let missing = || all.iter().filter(|(field, _)| !known.contains(field));
        let fixed = missing().find_map(|(field, group)| Some((*field, Inference::Fixed(group.constraint.only?()))));
        let derived = || {
            let (to, from, derive) = edges.iter().find(|(to, from, _)| !known.contains(to) && known.contains(from))?;
            Some((
                *to,
                match (derive, inference_of(&steps, *from)) {
                    (Some(derive), _) => Inference::Derived(*from, *derive),
                    (None, Inference::Parsed) => Inference::Same(*from),
                    (None, inferred) => inferred,
                },
            ))
        };
        let Some(step) = fixed.or_else(derived) else {
            let left: Vec<_> = missing().map(|&(field, _)| field).collect();
            let inferable = def.infer.is_some() && !left.iter().any(|&field| is_operand(field));
            assert!(left.is_empty() || inferable, "the format of {} gives no way to find {left:?}", def.name);
            return (steps, !left.is_empty());
        };
        known.push(step.0);
        steps.push(step);
    }
}
