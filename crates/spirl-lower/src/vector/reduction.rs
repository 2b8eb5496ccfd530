//! `vector.reduction`.

use spirl_dialects::arith;
use spirl_dialects::vector::{Kind, masking, shape};
use spirl_ir::prelude::*;
use spirl_pass::convert::{Converted, refuse};
use spirl_spirv::{self as spirv, Capability};

use crate::Cv;
use crate::arith::{float_extreme, integer};
use crate::elementwise::{Args, exact_formula};
use crate::expr::{Expr, constant};

pub(super) fn lower_reduction(cv: &mut Cv, op: OpRef) -> Converted {
    if masking(op.ir, op.id).is_some() {
        return refuse("a masked reduction must be unrolled first");
    }
    let (kind, ty) = (Kind::of_op(op), op.result_type());
    let has_dot =
        if ty == Type::BF16 { cv.state.target.has(Capability::BFloat16DotProductKHR) } else { cv.state.has_scalar(ty) };
    if kind == Kind::Add && ty.is_float() && has_dot && cv.result_type(op)? == ty {
        return sum(cv, op);
    }
    exact_formula(cv, op, |a| {
        let operand = |index| match kind {
            _ if ty.is_float() => a.float(index),
            Kind::MinSI | Kind::MaxSI | Kind::MinUI | Kind::MaxUI if ty != Type::I1 => a.int(index, is_signed(kind)),
            _ => a.raw(index),
        };
        let source = operand(0);
        let lane = |lane| a.e.of(a.e.with(|cv| super::lane(cv, source.value, lane)));
        let scalars: Few<_> =
            (0..shape::count(source.ty) as i64).map(lane).chain((1..op.operands().len()).map(operand)).collect();
        scalars[1..].iter().fold(scalars[0], |total, &scalar| combine(a, kind, total, scalar))
    })
}

fn is_signed(kind: Kind) -> bool {
    matches!(kind, Kind::MinSI | Kind::MaxSI)
}

fn combine<'e>(a: &Args<'e, '_>, kind: Kind, lhs: Expr<'e>, rhs: Expr<'e>) -> Expr<'e> {
    let narrow = a.op.result_type().as_float().filter(|_| lhs.ty != a.op.result_type());
    let rounded = |exact: Expr<'e>| narrow.map_or(exact, |kind| exact.rounded_to(kind));
    let greater = matches!(kind, Kind::MaxSI | Kind::MaxUI | Kind::MaxNumF | Kind::MaximumF);
    match kind {
        Kind::Add => rounded(lhs + rhs),
        Kind::Mul => rounded(lhs * rhs),
        Kind::And => lhs & rhs,
        Kind::Or => lhs | rhs,
        Kind::Xor => lhs ^ rhs,
        Kind::MinSI | Kind::MaxSI | Kind::MinUI | Kind::MaxUI => integer::pick(lhs, rhs, greater, is_signed(kind)),
        Kind::MinNumF | Kind::MaxNumF | Kind::MinimumF | Kind::MaximumF => {
            float_extreme(lhs, rhs, greater, matches!(kind, Kind::MinimumF | Kind::MaximumF), |flags| a.allows(flags))
        }
    }
}

/// A sum of floats is a dot product: of the factors of its operand if that is a product, or else with ones.
fn sum(cv: &mut Cv, op: OpRef) -> Converted {
    let (operands, ty) = (cv.operands(op)?, op.result_type());
    let mut total = operands[0];
    if cv.ty(total).is_vector() {
        let factors = match op.ir.defined_by(op.operand(0), &arith::MULF) {
            Some(product) => cv.operands(op.with(product))?,
            None => [total, constant(cv, Attr::splat_of(cv.ty(total), 1))].into(),
        };
        total = cv.value(&spirv::DOT, &factors, ty);
    }
    let total = operands.get(1).map_or(total, |&acc| cv.apply(&spirv::F_ADD, &[acc, total]));
    cv.replace(op, &[total])
}
