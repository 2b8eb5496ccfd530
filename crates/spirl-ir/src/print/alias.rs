//! Aliases such as `#map1` and `#loc`, and the resources at the end of a file.

use super::attrs::Typing;
use super::{AliasMode, Printer};
use crate::{Attr, AttrKind, Child, HashMap, HashSet, LocKind, Resource, Sym, Type, TypeKind};

struct Visit {
    item: Child,
    /// How many aliases deep its definition reaches. Definitions are printed in this order.
    depth: u32,
    /// Whether it is only used where an alias may be defined later.
    deferrable: bool,
}

/// What a file's text needs beside its ops.
#[derive(Default)]
pub(super) struct Aliases {
    visits: Vec<Visit>,
    visited: HashMap<Child, usize>,
    names: HashMap<Child, String>,
    distinct_ids: HashMap<Attr, u64>,
    resources: HashSet<Sym>,
}

fn stem(item: Child) -> Option<&'static str> {
    match item {
        Child::Type(ty) => {
            matches!(ty.kind(), TypeKind::Tuple(types) if types.len() > Type::LONG_TUPLE).then_some("!tuple")
        }
        Child::Attr(attr) => match attr.kind() {
            AttrKind::AffineMap(_) => Some("#map"),
            AttrKind::IntegerSet(_) => Some("#set"),
            AttrKind::Loc(_) => Some("#loc"),
            AttrKind::Distinct(_, referenced) if *referenced != Attr::unit() => Some("#distinct"),
            _ => None,
        },
    }
}

fn contextual_children(item: Child) -> Vec<Child> {
    let mut children = Vec::new();
    match item {
        Child::Type(ty) => ty.kind().for_each_child(&mut |child| children.push(child)),
        Child::Attr(attr) => match attr.kind() {
            AttrKind::Loc(loc) => {
                if let LocKind::Fused(_, Some(metadata)) = loc.kind() {
                    children.push(Child::Attr(metadata));
                }
                loc.kind().for_each_inner(|inner| children.push(Child::Attr(Attr::loc(inner))));
            }
            kind => kind.for_each_child(&mut |child| children.push(child)),
        },
    }
    children.retain(|child| match child {
        Child::Type(ty) => ty.summary().contextual,
        Child::Attr(attr) => attr.summary().contextual,
    });
    children
}

impl Aliases {
    /// The aliases for what a first printing collected; with `named` off, only its distinct ids and resources.
    pub fn new(collected: &[(Child, bool)], named: bool) -> Self {
        let mut aliases = Self::default();
        collected.iter().for_each(|&(item, deferrable)| _ = aliases.visit(item, deferrable));
        let distinct: Vec<_> = aliases.visits.iter().map(|visit| visit.item).collect();
        aliases.visits.retain(|visit| named && stem(visit.item).is_some());
        aliases.visits.sort_by_key(|visit| (visit.depth, stem(visit.item)));
        let mut counts = HashMap::<&str, u32>::new();
        for visit in &aliases.visits {
            let stem = stem(visit.item).unwrap_or_default();
            let count = counts.entry(stem).or_default();
            aliases.names.insert(visit.item, if *count == 0 { stem.into() } else { format!("{stem}{count}") });
            *count += 1;
        }
        // Distinct ids count up in the order of the text, where definitions come first.
        for item in aliases.visits.iter().map(|visit| visit.item).chain(distinct) {
            let Child::Attr(attr) = item else { continue };
            let next = aliases.distinct_ids.len() as u64;
            match attr.kind() {
                AttrKind::Distinct(..) => _ = aliases.distinct_ids.entry(attr).or_insert(next),
                AttrKind::Resource(_, name) => _ = aliases.resources.insert(*name),
                _ => {}
            }
        }
        aliases
    }

    /// Notes `item` and what is in it, and returns its depth.
    fn visit(&mut self, item: Child, deferrable: bool) -> u32 {
        let index = *self.visited.entry(item).or_insert(self.visits.len());
        match self.visits.get_mut(index) {
            Some(visit) if deferrable || !visit.deferrable => return visit.depth,
            Some(visit) => visit.deferrable = false,
            None => self.visits.push(Visit { item, depth: 0, deferrable }),
        }
        let inner = contextual_children(item).into_iter().map(|child| self.visit(child, deferrable)).max().unwrap_or(0);
        self.visits[index].depth = inner + u32::from(inner > 0 || stem(item).is_some());
        self.visits[index].depth
    }

    pub fn distinct_id(&self, attr: Attr) -> u64 {
        self.distinct_ids.get(&attr).copied().unwrap_or_default()
    }
}

impl Printer<'_> {
    /// Prints or collects the alias of `item`. Returns false if it is to be spelt out.
    pub(super) fn alias(&mut self, item: Child, deferrable: bool) -> bool {
        match self.aliases {
            AliasMode::Inline => false,
            AliasMode::Collect => {
                self.collected.push((item, deferrable));
                true
            }
            AliasMode::Use(aliases) => aliases.names.get(&item).inspect(|name| self.put(name)).is_some(),
        }
    }

    pub(super) fn alias_definitions(&mut self, aliases: &Aliases, deferred: bool) {
        for visit in aliases.visits.iter().filter(|visit| visit.deferrable == deferred) {
            self.put((&aliases.names[&visit.item], " = "));
            match visit.item {
                Child::Type(ty) => self.type_in_full(ty),
                Child::Attr(attr) => self.attr_in_full(attr, Typing::Always),
            }
            self.put("\n");
            self.spill();
        }
    }

    /// Prints the resources that the text refers to, and all external ones.
    pub(super) fn resources(&mut self, aliases: &Aliases, resources: &[Resource]) {
        let is_kept =
            |resource: &&Resource| &*resource.group != "builtin" || aliases.resources.contains(&resource.name);
        let fits =
            |resource: &&Resource| self.options.elide_resources_over.is_none_or(|most| resource.text.len() <= most);
        let kept: Vec<_> = resources.iter().filter(is_kept).filter(fits).collect();
        if kept.is_empty() {
            return;
        }
        let comma = |index| if index == 0 { "\n" } else { ",\n" };
        self.put("\n{-#");
        for (index, section) in kept.chunk_by(|a, b| a.section == b.section).enumerate() {
            self.put((comma(index), "  ", section[0].section, ": {"));
            for (index, group) in section.chunk_by(|a, b| a.group == b.group).enumerate() {
                self.put((comma(index), "    "));
                self.keyword_or_string(group[0].group.bytes());
                self.put(": {");
                for (index, resource) in group.iter().enumerate() {
                    self.put((comma(index), "      "));
                    self.keyword_or_string(resource.name.bytes());
                    self.put((": ", &resource.text));
                }
                self.put("\n    }");
            }
            self.put("\n  }");
        }
        self.put("\n#-}\n");
    }
}
