//! Structs. One with a name is its name and its body, and names itself from inside with a [`StructRef`].

use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use spirl_ir::prelude::*;
use spirl_ir::{Child, DialectType};
use spirl_pass::graph;

use super::{Decorated, SpirvType, print_decorations, visit_decorations};
use crate::Decoration;

/// One member of a struct.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    /// Its type as written, which may hold references. See [`StructType::member_types`].
    pub ty: Type,
    /// Its offset in bytes. Either all members have one or none has.
    pub offset: Option<u32>,
    /// Its other decorations.
    pub decorations: Vec<Decorated>,
}

impl Member {
    /// A member without other decorations.
    pub fn new(ty: Type, offset: Option<u32>) -> Self {
        Self { ty, offset, decorations: Vec::new() }
    }
}

/// What is worked out from a struct's members on first use, and so takes no part in comparing structs.
#[derive(Debug, Default)]
struct Derived {
    member_types: OnceLock<Box<[Type]>>,
    is_cyclic: OnceLock<bool>,
}

impl PartialEq for Derived {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Derived {}

impl Hash for Derived {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

/// `!spirv.struct<name, (members), decorations>`.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct StructType {
    /// Its name, if it is identified.
    pub name: Option<Sym>,
    /// Its members.
    pub members: Box<[Member]>,
    /// Its decorations.
    pub decorations: Box<[Decorated]>,
    derived: Derived,
}

/// `!spirv.struct<name>`: the struct of that name that this type is written inside.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StructRef(pub Sym);

impl StructType {
    /// A struct. As in MLIR, the decorations of one without a name are put in order.
    pub fn new(
        name: Option<Sym>,
        members: impl IntoIterator<Item = Member>,
        decorations: impl IntoIterator<Item = Decorated>,
    ) -> Self {
        let (mut members, mut decorations): (Box<[_]>, Box<[_]>) =
            (members.into_iter().collect(), decorations.into_iter().collect());
        if name.is_none() {
            members.iter_mut().for_each(|member| member.decorations.sort_by_key(|decoration| decoration.kind));
            decorations.sort_by_key(|decoration| decoration.kind);
        }
        Self { name, members, decorations, derived: Derived::default() }
    }

    /// The type.
    pub fn intern(self) -> Type {
        Type::dialect(self)
    }

    /// Whether it has this decoration.
    pub fn has(&self, kind: Decoration) -> bool {
        self.decorations.iter().any(|decoration| decoration.kind == kind)
    }

    /// Whether its members have offsets.
    pub fn has_offsets(&self) -> bool {
        self.members.first().is_some_and(|member| member.offset.is_some())
    }

    /// Whether it, or a struct that it leads to, holds a reference.
    pub fn is_cyclic(&self) -> bool {
        *self.derived.is_cyclic.get_or_init(|| self.members.iter().any(|member| leads_to_reference(member.ty)))
    }

    /// The types of its members as they are written outside it, with references to it spelt out.
    pub fn member_types(&'static self) -> &'static [Type] {
        self.derived.member_types.get_or_init(|| {
            let mut known = HashMap::from_iter(self.name.map(|name| (name, self)));
            self.members.iter().map(|member| unfold(member.ty, &mut known, &mut Vec::new())).collect()
        })
    }
}

/// Whether `ty` is, or leads to, a [`StructRef`].
pub(crate) fn leads_to_reference(ty: Type) -> bool {
    match (ty.as_struct(), ty.as_pointer(), ty.as_array()) {
        (Some(structure), ..) => structure.is_cyclic(),
        (_, Some(pointer), _) => leads_to_reference(pointer.pointee),
        (.., Some(array)) => leads_to_reference(array.element),
        _ if let Some(it) = ty.as_function() => it.inputs.iter().chain(&it.results).copied().any(leads_to_reference),
        _ => ty.is::<StructRef>(),
    }
}

/// Fails if a struct that `ty` leads to holds itself with no pointer between, and so would have no end.
pub(crate) fn check_finite(ty: Type) -> Result<(), String> {
    // Structs go by name, since a cycle may spell one out more than once.
    let (mut nodes, mut names, mut held) = (HashMap::new(), Vec::new(), Vec::<Vec<usize>>::new());
    let (mut pending, mut seen) = (vec![(ty, None::<usize>)], HashSet::new());
    while let Some((ty, mut holder)) = pending.pop() {
        if !leads_to_reference(ty) || !seen.insert((ty, holder)) {
            continue;
        }
        if let Some(name) = ty.downcast::<StructRef>().map(|it| it.0).or_else(|| ty.as_struct()?.name) {
            let node = *nodes.entry(name).or_insert_with(|| {
                names.push(name);
                held.push(Vec::new());
                names.len() - 1
            });
            holder.replace(node).into_iter().for_each(|holder| held[holder].push(node));
        }
        ty.map_members(&mut |member| {
            pending.push((member, holder.filter(|_| ty.as_pointer().is_none())));
            member
        });
    }
    let components = graph::components(held.len(), |node| &held[node]);
    match components.iter().find(|nodes| nodes.len() > 1 || held[nodes[0]].contains(&nodes[0])) {
        Some(cycle) => Err(format!("struct '{}' holds itself with no pointer between", names[cycle[0]])),
        None => Ok(()),
    }
}

/// `ty` with a reference for each struct that is `open` around it, and a body for every other that is `known`.
fn unfold(ty: Type, known: &mut HashMap<Sym, &'static StructType>, open: &mut Vec<Sym>) -> Type {
    let referred = ty.downcast::<StructRef>().and_then(|reference| known.get(&reference.0).copied());
    match referred.or(ty.as_struct()) {
        _ if !leads_to_reference(ty) => ty,
        Some(&StructType { name: Some(name), .. }) if open.contains(&name) => Type::dialect(StructRef(name)),
        Some(it @ &StructType { name: Some(name), .. }) => {
            known.entry(name).or_insert(it);
            open.push(name);
            let members = it.members.iter().map(|old| Member { ty: unfold(old.ty, known, open), ..old.clone() });
            let unfolded = StructType::new(it.name, members, it.decorations.iter().copied()).intern();
            open.pop();
            unfolded
        }
        _ => ty.map_members(&mut |member| unfold(member, known, open)),
    }
}

impl DialectType for StructType {
    fn print(&self, p: &mut Printer) {
        p.put("!spirv.struct<");
        if let Some(name) = self.name {
            p.keyword_or_string(name.bytes());
            p.put(", ");
        }
        p.put("(");
        p.each(&self.members, |p, member| {
            p.put(member.ty);
            if member.offset.is_some() || !member.decorations.is_empty() {
                p.put((" [", member.offset));
                print_decorations(p, if member.offset.is_some() { ", " } else { "" }, &member.decorations);
                p.put("]");
            }
        });
        p.put(")");
        print_decorations(p, ", ", &self.decorations);
        p.put(">");
    }

    fn for_each_child(&self, visit: &mut dyn FnMut(Child)) {
        for member in &self.members {
            visit(Child::Type(member.ty));
            visit_decorations(&member.decorations, visit);
        }
        visit_decorations(&self.decorations, visit);
    }
}

impl DialectType for StructRef {
    fn print(&self, p: &mut Printer) {
        p.put("!spirv.struct<");
        p.keyword_or_string(self.0.bytes());
        p.put(">");
    }
}
