//! What invocations do together: barriers, shuffles and reductions.
//!
//! Each invocation runs until it waits at such an op. Then those of a subgroup that are earliest in time go on
//! together, which is the maximal reconvergence that GPUs give; a workgroup op needs all to be at one point.

use spirl_dialects::gpu::{self, Reduction, ShuffleMode};
use spirl_ir::prelude::*;
use spirl_spirv::Scope;

use super::scalar::by_lane;
use super::value::{Ran, Trap, Val, trap};
use super::{Cx, Invocation, Row, World};

pub(super) static HANDLERS: &[Row] = &[
    (&gpu::BARRIER, wait),
    (&gpu::ALL_REDUCE, wait),
    (&gpu::SUBGROUP_REDUCE, wait),
    (&gpu::SHUFFLE, wait),
    (&gpu::ROTATE, wait),
    (&gpu::SUBGROUP_BROADCAST, wait),
];

pub(super) fn wait(cx: &mut Cx) -> Ran {
    cx.it.waiting = Some(cx.op.id);
    Ok(())
}

/// The invocations that run one op together.
pub(super) struct Group {
    /// The lane and the operands of each, in order.
    pub members: Vec<(u32, Vec<Val>)>,
}

impl Group {
    /// The first operand of the member in `lane`; poison if it takes no part.
    pub fn value_in(&self, lane: i64) -> Val {
        self.members
            .iter()
            .find(|member| i64::from(member.0) == lane)
            .map(|member| member.1[0].clone())
            .unwrap_or_default()
    }

    /// The first operands of the members whose lanes `takes` accepts, combined in order.
    pub fn fold(&self, takes: impl Fn(u32) -> bool, mut combine: impl FnMut(Val, Val) -> Ran<Val>) -> Ran<Option<Val>> {
        let mut values = self.members.iter().filter(|member| takes(member.0)).map(|member| member.1[0].clone());
        values.next().map(|first| values.try_fold(first, &mut combine)).transpose()
    }
}

fn waits_at<'m>(it: &Invocation<'m>) -> Option<OpRef<'m>> {
    Some(OpRef { ir: it.frames.last()?.ir, id: it.waiting?, outer: None })
}

fn is_for_workgroup(op: OpRef) -> bool {
    op.is(&gpu::BARRIER)
        || op.is(&gpu::ALL_REDUCE)
        || super::spirv::execution_scope(op).is_some_and(|scope| scope != Scope::Subgroup)
}

/// Runs a workgroup to its end.
pub(super) fn run_workgroup<'m>(world: &mut World<'m>, members: &mut [Invocation<'m>]) -> Result {
    loop {
        members.iter_mut().try_for_each(|it| world.run(it, None))?;
        let time = |it: &Invocation<'m>| waits_at(it).map(|op| [&it.progress[..], &[(world.order(op), 0)]].concat());
        let times: Vec<_> = members.iter().map(time).collect();
        let (size, mut has_moved) = (world.dispatch.subgroup as usize, false);
        for (subgroup, times) in members.chunks_mut(size).zip(times.chunks(size)) {
            let at_subgroup_op =
                subgroup.iter().zip(times).filter(|(it, _)| waits_at(it).is_some_and(|op| !is_for_workgroup(op)));
            let Some(earliest) = at_subgroup_op.map(|(_, time)| time).min() else { continue };
            together(
                world,
                subgroup.iter_mut().zip(times).filter(|(_, time)| *time == earliest).map(|(it, _)| it).collect(),
            )?;
            has_moved = true;
        }
        if has_moved {
            continue;
        }
        let Some((first, op)) = members.iter().enumerate().find_map(|(number, it)| Some((number, waits_at(it)?)))
        else {
            return Ok(());
        };
        if let Some(absent) = times.iter().position(|time| *time != times[first]) {
            let cause =
                format!("a barrier is divergent: invocation ({}) does not come to it", List(members[absent].local));
            return Err(world.error(&members[first], op, Trap(cause)));
        }
        together(world, members.iter_mut().collect())?;
    }
}

/// Runs the op that all of `members` wait at.
fn together<'m>(world: &mut World<'m>, members: Vec<&mut Invocation<'m>>) -> Result {
    let Some(op) = members.first().and_then(|it| waits_at(it)) else { return Ok(()) };
    let lanes = if is_for_workgroup(op) { u32::MAX } else { world.dispatch.subgroup };
    let operands = |it: &Invocation| {
        op.operands().iter().map(|operand| it.frames[it.frames.len() - 1].values[operand.index()].clone()).collect()
    };
    let group = Group { members: members.iter().map(|it| (world.dispatch.number(it) % lanes, operands(it))).collect() };
    let mut shared = None;
    for (it, &(lane, _)) in members.into_iter().zip(&group.members) {
        it.waiting = None;
        let mut cx = Cx { world, it, op };
        // A reduction over all gives everyone the same, and is worked out once.
        let results = shared.clone().map_or_else(|| results_for(&mut cx, &group, lane), Ok);
        shared = results.as_ref().ok().filter(|_| op.is(&gpu::ALL_REDUCE)).cloned();
        results.and_then(|results| cx.give_all(results)).map_err(|trap| world.error(it, op, trap))?;
    }
    Ok(())
}

fn results_for(cx: &mut Cx, group: &Group, lane: u32) -> Ran<Vec<Val>> {
    let (op, own) = (cx.op, i64::from(lane));
    match op.def() {
        def if def == &gpu::BARRIER => Ok(Vec::new()),
        def if def == &gpu::SHUFFLE => {
            let (offset, width) = (cx.operand(1).number()?, cx.operand(2).number()?);
            let source = match op.attr("mode").and_then(ShuffleMode::of) {
                Some(ShuffleMode::Xor) => own ^ offset,
                Some(ShuffleMode::Up) => own - offset,
                Some(ShuffleMode::Down) => own + offset,
                _ => offset,
            };
            Ok(vec![group.value_in(source), (0..width).contains(&source).into()])
        }
        def if def == &gpu::ROTATE => {
            let [offset, width] = ["offset", "width"].map(|name| op.int_attr(name).unwrap_or(1));
            Ok(vec![group.value_in(own / width * width + (own + offset) % width), (own < width).into()])
        }
        def if def == &gpu::SUBGROUP_BROADCAST => Ok(vec![
            group.value_in(op.operands().get(1).map_or(Ok(group.members[0].0.into()), |&lane| cx.get(lane).number())?),
        ]),
        def if def == &gpu::ALL_REDUCE || def == &gpu::SUBGROUP_REDUCE => {
            reduce(cx, group, lane).map(|total| vec![total])
        }
        _ => super::spirv::group_result(cx, group, lane).map(|result| vec![result]),
    }
}

fn reduce(cx: &mut Cx, group: &Group, lane: u32) -> Ran<Val> {
    let (op, ty) = (cx.op, cx.op.result_type());
    let (size, stride) =
        (op.int_attr("cluster_size").map(|size| size as u32), op.int_attr("cluster_stride").unwrap_or(1) as u32);
    let cluster = |lane: u32| size.map(|size| (lane % stride, lane / stride / size));
    let total = group.fold(
        |other| cluster(other) == cluster(lane),
        |lhs, rhs| match op.attr("op").and_then(Reduction::of) {
            Some(kind) => by_lane(ty, |lane| {
                cx.world.combine(kind.op(ty.element()), op, lhs.lane(lane), rhs.lane(lane), ty.element())
            }),
            None => cx.run_region(vec![lhs, rhs])?.pop().map_or_else(|| trap("the reduction yields nothing"), Ok),
        },
    )?;
    Ok(total.unwrap_or_default())
}
