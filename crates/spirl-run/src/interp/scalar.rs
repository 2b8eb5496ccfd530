//! Constants, and the ops that have a meaning on scalars.

use spirl_dialects::{arith, index};
use spirl_ir::builtin::UNREALIZED_CAST;
use spirl_ir::prelude::*;

use super::value::{Ran, Val, trap};
use super::{Cx, Row, World};

pub(super) static HANDLERS: &[Row] = &[
    (&arith::SELECT, select),
    (&index::SIZEOF, |cx| cx.give(cx.index(cx.world.index_bits.into()))),
    (&UNREALIZED_CAST, |cx| cx.give_all(cx.all(cx.op.operands()))),
];

/// The number of lanes of a vector or tensor type.
pub(super) fn lane_count(ty: Type) -> Option<usize> {
    ty.element_count().filter(|_| !ty.is_memref()).map(|count| count as usize)
}

/// A value of type `ty` with `lane` for each of its lanes, or for itself if it is a scalar.
pub(super) fn by_lane(ty: Type, mut lane: impl FnMut(usize) -> Ran<Val>) -> Ran<Val> {
    match lane_count(ty) {
        Some(count) => Ok(Val::List((0..count).map(lane).collect::<Ran<_>>()?)),
        None => lane(0),
    }
}

impl World<'_> {
    /// `scalar`, a constant of type `ty`, at the width that the type has in this run.
    pub(super) fn narrowed(&self, scalar: Scalar, ty: Type) -> Val {
        match scalar {
            Scalar::Int(int) if ty.is_index() => int.resize(self.index_bits, true).into(),
            scalar => scalar.into(),
        }
    }

    /// The value of a constant of numbers.
    pub(super) fn constant(&self, value: Attr, ty: Type) -> Ran<Val> {
        match (value.as_dense(), value.as_splat()) {
            (Some(dense), _) => by_lane(ty, |lane| Ok(self.narrowed(dense.get(lane), ty.element()))),
            (_, Some(scalar)) => Ok(self.narrowed(scalar, ty)),
            _ if value.is_poison() => Ok(Val::Poison),
            _ => trap(format_args!("the interpreter has no constants like {value}")),
        }
    }

    /// Result `result`, with elements of type `ty`, of an op of kind `def` on scalars. `op` has the attributes.
    pub(super) fn apply(&self, def: &OpDef, op: OpRef, operands: &[Val], (result, ty): (usize, Type)) -> Ran<Val> {
        let Some(evaluate) = def.evaluate else {
            return trap(format_args!("the interpreter cannot run '{}'", def.name));
        };
        let scalars =
            operands.iter().map(|operand| if let Val::Scalar(scalar) = operand { Some(scalar.clone()) } else { None });
        let Some(operands) = scalars.collect::<Option<Few<_>>>() else { return Ok(Val::Poison) };
        let outcome = evaluate(&Eval { op, operands: &operands, result, ty, width: self.width(ty), is_folding: false });
        let divides = || ["div", "rem", "Div", "Rem", "Mod"].iter().any(|word| def.name.contains(word));
        match (outcome, &operands[..]) {
            (Some(_), [Scalar::Int(lhs), Scalar::Int(rhs)]) if breaks_promise(op, lhs, rhs) => Ok(Val::Poison),
            (Some(scalar), _) => Ok(scalar.into()),
            (None, [_, Scalar::Int(divisor)]) if divides() => {
                trap(if divisor.is_zero() { "division by zero" } else { "a signed division overflows" })
            }
            (None, _) => Ok(Val::Poison),
        }
    }

    /// Two scalars of type `ty` combined by an op of kind `def`.
    pub(super) fn combine(&self, def: &OpDef, op: OpRef, lhs: Val, rhs: Val, ty: Type) -> Ran<Val> {
        self.apply(def, op, &[lhs, rhs], (0, ty))
    }
}

/// Whether `op` wraps though its flags say that it does not.
fn breaks_promise(op: OpRef, lhs: &Int, rhs: &Int) -> bool {
    let operation = match op.def() {
        def if def == &arith::ADDI => Int::add,
        def if def == &arith::SUBI => Int::sub,
        def if def == &arith::MULI => Int::mul,
        _ => return false,
    };
    let flags = arith::overflow_flags(op);
    [arith::NO_SIGNED_WRAP, arith::NO_UNSIGNED_WRAP]
        .into_iter()
        .any(|flag| flags & flag != 0 && lhs.overflows(rhs, flag == arith::NO_SIGNED_WRAP, operation))
}

/// Runs a constant or an elementwise op.
pub(super) fn evaluate(cx: &mut Cx) -> Ran {
    let op = cx.op;
    if let Some(value) = op.results().next().and_then(|result| op.ir.constant(result)) {
        return cx.give(cx.world.constant(value, op.result_type())?);
    }
    if op.results().is_empty() {
        return trap(format_args!("the interpreter cannot run '{}'", op.name()));
    }
    for (position, result) in op.results().enumerate() {
        let ty = op.ty(result);
        let value = by_lane(ty, |lane| {
            let operands: Few<_> = op.operands().iter().map(|&operand| cx.get(operand).lane(lane)).collect();
            cx.world.apply(super::meaning(op.def()), op, &operands, (position, ty.element()))
        })?;
        cx.bind([result], [value]);
    }
    Ok(())
}

/// What is not selected may be poison.
pub(super) fn select(cx: &mut Cx) -> Ran {
    let arm =
        |condition: &Val| condition.truth().map_or(&Val::Poison, |holds| cx.operand(if holds { 1 } else { 2 })).clone();
    let result = match cx.operand(0) {
        Val::List(conditions) => {
            Val::list(conditions.iter().enumerate().map(|(lane, condition)| arm(condition).lane(lane)))
        }
        condition => arm(condition),
    };
    cx.give(result)
}
