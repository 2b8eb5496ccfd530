//! The `ub` dialect: undefined behaviour.

use spirl_ir::prelude::*;

/// The `ub` dialect.
pub static DIALECT: Dialect =
    Dialect::new("ub", &[OPS]).attrs(|_, name| Ok((name == "poison").then(Attr::poison))).constants(materialize);

attr_constraints! {
    POISON_ATTR "PoisonAttrInterface instance" = Attr::is_poison;
}

ops! { DIALECT;
    /// A value that makes whatever depends on it poison, and whose use in a branch or a store is undefined.
    POISON "ub.poison" = OpSpec::NEW
        .attrs(&[defaulted("value", POISON_ATTR, Attr::poison)])
        .results(&[one("result", ANY)])
        .with(Traits::PURE.and(Traits::CONSTANT))
        .format("attr-dict (`<` $value^ `>`)? `:` type($result)");
    /// Ends a block that is never run.
    UNREACHABLE "ub.unreachable" = OpSpec::NEW.with(Traits::TERMINATOR).format("attr-dict");
}

/// A `ub.poison` op, if `value` is poison.
pub fn materialize(b: &mut Builder, value: Attr, ty: Type) -> Option<Op> {
    value.is_poison().then(|| b.op(&POISON, &[], &[ty]))
}
