//! The constants that no builtin attribute can spell.

use spirl_ir::prelude::*;
use spirl_ir::{Child, DialectAttr};

/// A constant of whatever type its place demands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Special {
    /// `#spirv.null`: all zeros, or the null pointer.
    Null,
    /// `#spirv.undef`: any value.
    Undef,
}

impl Special {
    /// The attribute.
    pub fn attr(self) -> Attr {
        Attr::dialect(self)
    }
}

impl DialectAttr for Special {
    fn print(&self, p: &mut Printer) {
        p.put(if *self == Self::Null { "#spirv.null" } else { "#spirv.undef" });
    }
}

/// `#spirv.replicated<value>`: a composite with `value` in every place of that value's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Replicated(pub Attr);

impl Replicated {
    /// The attribute.
    pub fn attr(self) -> Attr {
        Attr::dialect(self)
    }
}

impl DialectAttr for Replicated {
    fn print(&self, p: &mut Printer) {
        p.put(("#spirv.replicated<", self.0, ">"));
    }

    fn for_each_child(&self, visit: &mut dyn FnMut(Child)) {
        visit(Child::Attr(self.0));
    }
}

/// `#spirv.constant<type, value>`: a constant whose value does not give its type, for a place that does not either.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Typed {
    /// Its type.
    pub ty: Type,
    /// Its value, as `spirv.ConstantComposite` would hold it.
    pub value: Attr,
}

impl Typed {
    /// `value` if that has type `ty`, or else the two together.
    pub fn attr(ty: Type, value: Attr) -> Attr {
        if value.ty() == Some(ty) { value } else { Attr::dialect(Self { ty, value }) }
    }

    pub(super) fn parse(p: &mut Parser) -> Result<Attr> {
        let ty = p.ty()?;
        p.expect(",")?;
        Ok(Self::attr(ty, p.attr()?))
    }
}

impl DialectAttr for Typed {
    fn print(&self, p: &mut Printer) {
        p.put(("#spirv.constant<", self.ty, ", ", self.value, ">"));
    }

    fn for_each_child(&self, visit: &mut dyn FnMut(Child)) {
        visit(Child::Type(self.ty));
        visit(Child::Attr(self.value));
    }

    fn ty(&self) -> Option<Type> {
        Some(self.ty)
    }
}
