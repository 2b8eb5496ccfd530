//! Replacing symbols and types wherever a module names them, inside types too.

use spirl_ir::prelude::*;

use crate::*;

/// What replaces some symbols and some types.
#[derive(Default)]
pub struct Substitution {
    pub symbols: HashMap<Sym, Sym>,
    /// This also remembers what each type that has been seen becomes.
    pub types: HashMap<Type, Type>,
    /// The symbols that become constants, each of which has its type.
    pub constants: HashMap<Sym, Attr>,
    /// One of those that has turned out to be the length of an array, which it cannot be.
    pub bad_length: Option<Sym>,
}

impl Substitution {
    fn symbol(&self, name: Sym) -> Sym {
        self.symbols.get(&name).copied().unwrap_or(name)
    }

    fn length(&mut self, name: Sym) -> Length {
        let Some(value) = self.constants.get(&name) else { return Length::Spec(self.symbol(name)) };
        let count = value.as_i64().and_then(|count| u32::try_from(count).ok()).filter(|&count| count > 0);
        self.bad_length = self.bad_length.or(count.is_none().then_some(name));
        Length::Fixed(count.unwrap_or(1))
    }

    fn decorations(&mut self, all: &[Decorated]) -> Vec<Decorated> {
        all.iter().map(|it| Decorated { value: it.value.map(|value| self.attr(value)), ..*it }).collect()
    }

    pub fn ty(&mut self, ty: Type) -> Type {
        if let Some(&known) = self.types.get(&ty) {
            return known;
        }
        let mapped = ty.map_members(&mut |member| self.ty(member));
        let new = match () {
            () if let Some(it) = mapped.as_array() => {
                let length = if let Length::Spec(name) = it.length { self.length(name) } else { it.length };
                Type::dialect(ArrayType { length, decorations: self.decorations(&it.decorations).into(), ..*it })
            }
            () if let Some(it) = mapped.as_struct() => {
                let member = |old: &Member| Member { decorations: self.decorations(&old.decorations), ..*old };
                StructType::new(it.name, it.members.iter().map(member), it.decorations.iter().copied()).intern()
            }
            () if let Some(it) = mapped.downcast::<OtherType>() => Type::dialect(OtherType {
                operands: it.operands.iter().map(|&it| self.attr(it)).collect(),
                ..it.clone()
            }),
            () => mapped,
        };
        self.types.insert(ty, new);
        new
    }

    pub fn attr(&mut self, attr: Attr) -> Attr {
        match attr.kind() {
            AttrKind::Type(ty) => Attr::of_type(self.ty(*ty)),
            AttrKind::Array(items) => Attr::array(items.iter().map(|&item| self.attr(item))),
            _ if let Some(&value) = attr.as_symbol().and_then(|name| self.constants.get(&name)) => self.attr(value),
            _ if let Some(typed) = attr.downcast::<Typed>() => Typed::attr(self.ty(typed.ty), self.attr(typed.value)),
            _ => attr.rename_symbols(&|name| self.symbol(name)),
        }
    }

    /// Applies it to every use in `body` and in the bodies inside. An entry point keeps the name that hosts know.
    pub fn apply(&mut self, body: &mut Body) {
        if self.symbols.is_empty() && self.types.is_empty() && self.constants.is_empty() {
            return;
        }
        let regions: Vec<_> = body.roots().iter().chain(body.walk().flat_map(|op| body.regions(op))).copied().collect();
        let arguments = regions.iter().flat_map(|&region| body.blocks(region)).flat_map(|block| body.arguments(block));
        let values: Vec<_> = arguments.copied().chain(body.walk().flat_map(|op| body.results(op))).collect();
        values.into_iter().for_each(|value| body.set_type(value, self.ty(body.ty(value))));
        for op in body.walk().collect::<Vec<_>>() {
            let is_entry_point = body.is(op, &ENTRY_POINT) || body.is(op, &ARM_GRAPH_ENTRY_POINT);
            let function = body
                .attr(op, "fn")
                .and_then(Attr::as_symbol)
                .filter(|&name| is_entry_point && self.symbol(name) != name);
            if let Some(function) = function.filter(|_| body.attr(op, "name").is_none()) {
                body.set_attr(op, "name", Attr::string(function));
            }
            for (name, old) in body.attrs(op).collect::<Few<_>>() {
                Some(self.attr(old)).filter(|&new| new != old).into_iter().for_each(|new| body.set_attr(op, name, new));
            }
            if body.inner(op).is_some() {
                self.apply(body.inner_mut(op));
            }
        }
    }
}
