//! The `index` dialect: arithmetic on `index`, whose width is 32 or 64 bits. What folds is the same for both.

mod folds;
mod ops;

pub use ops::*;
use spirl_ir::def::EnumStyle;
use spirl_ir::prelude::*;

use crate::arith::IntPredicate;

/// The `index` dialect.
pub static DIALECT: Dialect = Dialect::new("index", &[OPS]).enums(&[&PREDICATE]).constants(materialize);

/// `#index<cmp_predicate …>`, which has the cases of [`IntPredicate`].
pub static PREDICATE: EnumDef = EnumDef {
    name: "index.cmp_predicate",
    cpp_name: "::mlir::index::IndexCmpPredicate",
    summary: "index comparison predicate kind",
    style: EnumStyle::Bare,
    separator: None,
    cases: IntPredicate::DEF.cases,
};

/// What the `index.cmp` op `op` asks.
pub fn predicate(op: OpRef) -> Option<IntPredicate> {
    IntPredicate::of(IntPredicate::DEF.attr(PREDICATE.value(op.attr("pred")?)?))
}

fn materialize(b: &mut Builder, value: Attr, ty: Type) -> Option<Op> {
    require!(value.ty() == Some(ty) && (ty.is_index() || ty == Type::I1));
    Some(b.op_with(if ty.is_index() { &CONSTANT } else { &BOOL_CONSTANT }, &[], &[ty], &[("value", value)]))
}
