//! The builtin dialect's ops.

use crate::prelude::*;

/// The builtin dialect, which every context has.
pub static DIALECT: Dialect = Dialect::new("builtin", &[OPS]);

/// What an erased op turns into.
pub(crate) static ERASED: OpDef = OpDef::new("<<erased>>", "", &DIALECT, OpSpec::NEW);

/// What ops that hold a table of symbols in one block share.
pub static SYMBOL_CONTAINER: OpSpec = OpSpec::NEW
    .regions(&[RegionDef::single("bodyRegion")])
    .with(Traits::ISOLATED.and(Traits::SYMBOL_TABLE).and(Traits::SINGLE_BLOCK).and(Traits::NO_TERMINATOR))
    .with(Traits::NO_REGION_ARGUMENTS.and(Traits::GRAPH_REGIONS));

ops! { DIALECT;
    /// A container of ops and symbols.
    MODULE "builtin.module" = SYMBOL_CONTAINER
        .attrs(&[optional_attr("sym_name", SYMBOL_NAME_ATTR), optional_attr("sym_visibility", STRING_ATTR)])
        .with(Traits::OPTIONAL_SYMBOL)
        .default_dialect("builtin")
        .format("($sym_name^)? attr-dict-with-keyword $bodyRegion")
        .verify(verify_module);
    /// Stands between converted and unconverted types, with no meaning of its own.
    UNREALIZED_CAST "builtin.unrealized_conversion_cast" = OpSpec::NEW
        .operands(&[many("inputs", ANY)])
        .results(&[many("outputs", ANY)])
        .with(Traits::PURE.and(Traits::CAST))
        .format("($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict")
        .verify(verify_cast)
        .fold(fold_cast);
}

/// A new, empty `builtin.module` in no block.
pub fn create_module(ir: &mut Body, loc: Loc) -> Op {
    let module = ir.create(&MODULE, loc, &[], &[]);
    let inner = ir.inner_mut(module);
    inner.add_block(inner.roots()[0], &[], loc);
    module
}

fn verify_module(op: OpRef) -> Result {
    for (name, _) in op.discardable_attrs() {
        ensure!(name.contains('.'), op, "can only contain attributes with dialect-prefixed names, found: '{name}'");
    }
    Ok(())
}

fn verify_cast(op: OpRef) -> Result {
    ensure!(!op.results().is_empty(), op, "expected at least one result for cast operation");
    Ok(())
}

fn fold_cast(b: &mut Builder, op: Op) -> Option<Folded> {
    let inner = b.defined_by(*b.operands(op).first()?, &UNREALIZED_CAST)?;
    require!(
        b.results(inner).eq(b.operands(op).iter().copied()) && b.types(b.operands(inner)) == b.types(b.results(op))
    );
    Folded::to_all(b.operands(inner).iter().copied())
}
