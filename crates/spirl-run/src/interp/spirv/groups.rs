//! The instructions that invocations run together.

use spirl_dialects::vector::Kind;
use spirl_ir::prelude::*;
use spirl_spirv::{GroupOperation, Instruction, Scope, grammar};

use crate::interp::groups::{Group, wait};
use crate::interp::scalar::by_lane;
use crate::interp::value::{Ran, Val, trap};
use crate::interp::{Cx, Handler};

/// The name of a group instruction without what all have in common.
fn stem(name: &str) -> Option<&str> {
    Some(
        name.strip_prefix("Group")
            .or(name.strip_prefix("Subgroup"))?
            .trim_start_matches("NonUniform")
            .trim_end_matches("KHR"),
    )
}

fn reduction(stem: &str) -> Option<Kind> {
    let name = match stem {
        "IAdd" | "FAdd" => "add",
        "IMul" | "FMul" => "mul",
        "SMin" => "minsi",
        "UMin" => "minui",
        "FMin" => "minnumf",
        "SMax" => "maxsi",
        "UMax" => "maxui",
        "FMax" => "maxnumf",
        "BitwiseAnd" | "LogicalAnd" | "All" => "and",
        "BitwiseOr" | "LogicalOr" | "Any" => "or",
        "BitwiseXor" | "LogicalXor" => "xor",
        _ => return None,
    };
    Kind::of(Kind::DEF.attr(Kind::DEF.case(name)?))
}

/// The handler of the instruction `name`, if it is one of these.
pub(super) fn handler(name: &str) -> Option<Handler> {
    const OTHERS: &[&str] = &[
        "Elect",
        "AllEqual",
        "Ballot",
        "BallotBitCount",
        "BallotFindLSB",
        "BallotFindMSB",
        "Broadcast",
        "BroadcastFirst",
        "Shuffle",
        "ShuffleXor",
        "ShuffleUp",
        "ShuffleDown",
        "Rotate",
        "InverseBallot",
        "BallotBitExtract",
        "FirstInvocation",
        "ReadInvocation",
        "QuadBroadcast",
        "QuadSwap",
        "QuadAll",
        "QuadAny",
    ];
    (name == "ControlBarrier" || stem(name).is_some_and(|stem| OTHERS.contains(&stem) || reduction(stem).is_some()))
        .then_some(wait)
}

/// Whether the first operand of `op` is its scope, which MLIR's ops hold in an attribute.
fn has_scope_operand(op: OpRef) -> bool {
    Instruction::of(op.def()).is_some_and(|instruction| {
        instruction.is_regular() && matches!(instruction.row.operands.first(), Some((grammar::Kind::IdOf(_), _)))
    })
}

/// The invocations that run `op` together.
pub(in crate::interp) fn execution_scope(op: OpRef) -> Option<Scope> {
    if has_scope_operand(op) {
        return spirl_spirv::constant_index(op.ir, *op.operands().first()?).map(Scope);
    }
    Scope::of(op.attr("execution_scope"))
}

/// Whether two values compare as equal, which a NaN never does and zeros of either sign do.
fn are_equal(a: &Val, b: &Val) -> bool {
    match (a, b) {
        (Val::List(a), Val::List(b)) => a.iter().zip(b.iter()).all(|(a, b)| are_equal(a, b)),
        (Val::Scalar(Scalar::Float(a)), Val::Scalar(Scalar::Float(b))) => a.compare(b).is_some_and(|it| it.is_eq()),
        _ => a == b,
    }
}

/// What the op gives the member of `group` in `lane`.
pub(in crate::interp) fn group_result(cx: &mut Cx, group: &Group, lane: u32) -> Ran<Val> {
    let (op, own) = (cx.op, i64::from(lane));
    let Some(stem) = Instruction::of(op.def()).and_then(|instruction| stem(instruction.row.name)) else {
        return Ok(Val::Poison);
    };
    let unscoped = has_scope_operand(op).then(|| Group {
        members: group.members.iter().map(|(lane, operands)| (*lane, operands[1..].to_vec())).collect(),
    });
    let group = unscoped.as_ref().unwrap_or(group);
    let (ty, operands) =
        (op.result_type(), group.members.iter().find(|member| member.0 == lane).map_or(&[][..], |member| &member.1));
    let operation = GroupOperation::of(op.attr("group_operation"))
        .or_else(|| op.attr("literals")?.as_array()?.iter().find_map(|&literal| GroupOperation::of(literal)));
    let number = |position: usize| operands.get(position).map_or_else(|| trap("an operand is missing"), Val::number);
    let cluster = if operation == Some(GroupOperation::ClusteredReduce) { number(1)?.max(1) as u32 } else { u32::MAX };
    let takes = |other: u32| match operation {
        Some(GroupOperation::InclusiveScan) => other <= lane,
        Some(GroupOperation::ExclusiveScan) => other < lane,
        _ => other / cluster == lane / cluster,
    };
    if let Some((kind, def)) = reduction(stem).and_then(|kind| Some((kind, kind.op(ty.element())?))) {
        let combine = |lhs: Val, rhs: Val| {
            by_lane(ty, |lane| cx.world.combine(def, op, lhs.lane(lane), rhs.lane(lane), ty.element()))
        };
        let identity = |_| {
            Ok(match (stem, ty.element().as_float()) {
                ("FMin", Some(format)) => Float::from_f64(format, f64::INFINITY).into(),
                ("FMax", Some(format)) => Float::from_f64(format, f64::NEG_INFINITY).into(),
                _ => kind.neutral(ty.element()).into(),
            })
        };
        return group.fold(takes, combine)?.map_or_else(|| by_lane(ty, identity), Ok);
    }
    let bits = || {
        (0..cx.world.dispatch.subgroup)
            .filter(|&bit| operands[0].lane(bit as usize / 32).int().is_ok_and(|word| word.bit(bit % 32)))
    };
    let count = |count: Option<u32>| count.map_or(Val::Poison, |count| Scalar::of(ty, count.into()).into());
    Ok(match stem {
        "Elect" => (group.members[0].0 == lane).into(),
        "AllEqual" => group.members.iter().all(|member| are_equal(&member.1[0], &operands[0])).into(),
        "Ballot" => {
            let votes = group
                .members
                .iter()
                .try_fold(0u128, |votes, (lane, operands)| Ok(votes | u128::from(operands[0].truth()?) << lane))?;
            by_lane(ty, |word| Ok(Int::from_u128(32, votes >> (32 * word)).into()))?
        }
        "BallotBitCount" => count(Some(bits().filter(|&bit| takes(bit)).count() as u32)),
        "BallotFindLSB" => count(bits().min()),
        "BallotFindMSB" => count(bits().max()),
        "InverseBallot" => bits().any(|bit| bit == lane).into(),
        "BallotBitExtract" => number(1).map(|wanted| bits().any(|bit| i64::from(bit) == wanted))?.into(),
        "QuadBroadcast" => group.value_in((own & !3).saturating_add(number(1)?)),
        "QuadSwap" => group.value_in(own ^ number(1)?.wrapping_add(1)),
        "QuadAll" | "QuadAny" => {
            let quad = group.members.iter().filter(|member| member.0 / 4 == lane / 4);
            let votes = quad.map(|member| member.1[0].truth()).collect::<Ran<Few<_>>>()?;
            if stem == "QuadAny" { votes.contains(&true) } else { !votes.contains(&false) }.into()
        }
        "BroadcastFirst" | "FirstInvocation" => group.value_in(group.members[0].0.into()),
        // A workgroup names its member by an id of two or three dimensions.
        "Broadcast" if let Some(Val::List(id)) = operands.get(1) => {
            let mut digits = id.iter().zip(cx.world.dispatch.size).rev();
            let shift =
                |sum: i64, (digit, base): (&Val, u32)| Ok(sum.wrapping_mul(base.into()).wrapping_add(digit.number()?));
            group.value_in(digits.try_fold(0, shift)?)
        }
        "Broadcast" | "Shuffle" | "ReadInvocation" => group.value_in(number(1)?),
        "ShuffleXor" => group.value_in(own ^ number(1)?),
        "ShuffleUp" => group.value_in(own - number(1)?),
        "ShuffleDown" => group.value_in(own + number(1)?),
        "Rotate" => {
            let size = if operands.len() > 2 { number(2)?.max(1) } else { cx.world.dispatch.subgroup.into() };
            group.value_in(own / size * size + (own + number(1)?).rem_euclid(size))
        }
        _ => return trap(format_args!("the interpreter cannot run '{}'", op.name())),
    })
}
