//! How a kernel meets its host, and a module other modules.

use spirl_ir::DialectAttr;
use spirl_ir::prelude::*;

use super::Record;
use crate::{LinkageType, StorageClass};

/// The attribute that makes a function an entry point.
pub const ENTRY_POINT_ABI_ATTR: &str = "spirv.entry_point_abi";
/// The attribute that says where an argument of an entry point is bound.
pub const INTERFACE_VAR_ABI_ATTR: &str = "spirv.interface_var_abi";

/// `#spirv.entry_point_abi<…>`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct EntryPointAbi {
    /// The size of a workgroup in each dimension.
    pub workgroup_size: Option<Vec<i64>>,
    /// The size of a subgroup.
    pub subgroup_size: Option<i64>,
    /// The width of the floats whose NaNs, infinities and signed zeros are to be preserved.
    pub target_width: Option<i64>,
}

impl EntryPointAbi {
    /// The contents of `attr`.
    pub fn of(attr: impl Into<Option<Attr>>) -> Option<Self> {
        let record = Record::of(attr.into()?, "entry_point_abi")?;
        Some(Self {
            workgroup_size: record.get("workgroup_size").and_then(Attr::as_dense_array).map(<[_]>::to_vec),
            subgroup_size: record.int("subgroup_size"),
            target_width: record.int("target_width"),
        })
    }

    /// The ABI of the function that is or holds `op`.
    pub fn lookup(op: OpRef) -> Option<Self> {
        Self::of(op.ancestors().find(|op| op.def().has(Traits::FUNCTION))?.attr(ENTRY_POINT_ABI_ATTR))
    }

    /// The attribute.
    pub fn attr(&self) -> Attr {
        let sizes = self.workgroup_size.as_ref().map(|sizes| Attr::dense_array(Type::I32, sizes.iter().copied()));
        Record::attr("entry_point_abi", [sizes, self.subgroup_size.map(Attr::i64), self.target_width.map(Attr::i64)])
    }
}

/// `#spirv.interface_var_abi<(set, binding), Class>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InterfaceVarAbi {
    /// The descriptor set.
    pub set: u32,
    /// The binding in it.
    pub binding: u32,
    /// Where a scalar is stored.
    pub storage: Option<StorageClass>,
}

impl InterfaceVarAbi {
    /// The contents of `attr`.
    pub fn of(attr: impl Into<Option<Attr>>) -> Option<Self> {
        attr.into()?.downcast().copied()
    }

    /// The attribute.
    pub fn attr(self) -> Attr {
        Attr::dialect(self)
    }

    pub(super) fn parse(p: &mut Parser) -> Result<Self> {
        let number = |p: &mut Parser, what| {
            let at = p.pos();
            p.optional_integer()?.ok_or_else(|| p.error(at, format_args!("missing {what}")))
        };
        p.expect("(")?;
        let set = number(p, "descriptor set")?;
        p.expect(",")?;
        let binding = number(p, "binding")?;
        p.expect(")")?;
        let storage = p.eat(",").then(|| super::target::case(p, "storage class", StorageClass::named)).transpose()?;
        Ok(Self { set, binding, storage })
    }
}

impl DialectAttr for InterfaceVarAbi {
    fn print(&self, p: &mut Printer) {
        let storage = self.storage.map(|storage| format!(", {storage}"));
        p.put(("#spirv.interface_var_abi<(", self.set, ", ", self.binding, ")", storage.as_deref(), ">"));
    }
}

/// `#spirv.linkage_attributes<…>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Linkage {
    /// The name that modules are linked by.
    pub name: Sym,
    /// Whether it is imported or exported.
    pub kind: LinkageType,
}

impl Linkage {
    /// The contents of `attr`.
    pub fn of(attr: impl Into<Option<Attr>>) -> Option<Self> {
        let record = Record::of(attr.into()?, "linkage_attributes")?;
        Some(Self { name: record.get("linkage_name")?.as_str()?, kind: LinkageType::of(record.get("linkage_type"))? })
    }

    /// The attribute.
    pub fn attr(self) -> Attr {
        Record::attr("linkage_attributes", [Some(Attr::string(self.name)), Some(self.kind.attr())])
    }
}
