//! `--spirv-unify-signedness`: MLIR's ops in place of the regular ones that mix signed and unsigned integers.

use spirl_ir::prelude::*;
use spirl_ir::{Context, verify};
use spirl_pass::PassDef;

use crate::instruction::Step;
use crate::*;

/// Replaces an op such as `spirv.OpIAdd` with `spirv.IAdd` between bitcasts, for what knows only MLIR's ops.
pub static UNIFY_SIGNEDNESS: PassDef = PassDef::new(
    "spirv-unify-signedness",
    "Cast integers of mixed signedness so that MLIR's ops can take them",
    |pass| {
        let context = pass.context;
        super::rewrite_once(pass, |b, op| unify(context, b, op))
    },
);

fn signless(ty: Type) -> Type {
    ty.element()
        .as_integer()
        .filter(|_| types::is_scalar_or_vector(ty))
        .map_or(ty, |(width, _)| ty.with_element(Type::int(width)))
}

fn unify(context: &Context, b: &mut Builder, op: Op) -> Option<()> {
    let own = Instruction::of(b.def(op)).filter(|it| it.is_regular() && b.attr(op, "literals").is_none())?.own_op()?;
    require!(Instruction::of(own)?.steps.as_deref()?.iter().all(|step| matches!(step, Step::Value | Step::Values)));
    let (first_new, ty) = (b.op_limit(), b.ty(b.results(op).get(0)?));
    let operands: Few<_> =
        Few::from(b.operands(op)).into_iter().map(|it| bitcast(b, it, signless(b.ir.ty(it)))).collect();
    let new = b.op(own, &operands, &[signless(ty)]);
    if verify::verify_alone(context, b.view(new)).is_err() {
        b.ops_since(first_new).rev().for_each(|op| b.erase(op));
        return None;
    }
    let (decorations, result) = (b.discardable_attrs(op), b.result(new, 0));
    b.set_discardable_attrs(new, decorations.iter().copied());
    let result = bitcast(b, result, ty);
    b.replace(op, &[result])
}
