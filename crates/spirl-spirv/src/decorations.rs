//! Decorations as the attributes of ops: under their names in snake case, with their operands as the value.

use std::sync::LazyLock;

use spirl_ir::prelude::*;

use crate::Decoration;
use crate::grammar::{Kind, snake_case};

impl Decoration {
    /// Whether its operands are ids rather than literals.
    pub(crate) fn has_ids(self) -> bool {
        self.row().is_some_and(|row| row.operands.iter().any(|it| matches!(it.0, Kind::Id | Kind::IdOf(_))))
    }

    /// The name of its attribute.
    pub fn attr_name(self) -> Sym {
        Sym::new(&snake_case(&self.to_string()))
    }

    /// The decoration that the attribute `name` stands for.
    pub fn of_attr_name(name: Sym) -> Option<Self> {
        static ALL: LazyLock<HashMap<String, u32>> =
            LazyLock::new(|| Decoration::DEF.cases.iter().map(|&(name, value)| (snake_case(name), value)).collect());
        match name.as_str() {
            // The ones that a compiled kernel has, which spare it the table.
            "no_contraction" => Some(Self::NoContraction),
            "binding" => Some(Self::Binding),
            "descriptor_set" => Some(Self::DescriptorSet),
            "built_in" => Some(Self::BuiltIn),
            name if name.contains('.') => None,
            name => ALL.get(name).copied().map(Self),
        }
    }
}
