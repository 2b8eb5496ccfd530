//! Simplifications of control flow that know no dialect: unreachable blocks, and values that are only passed around.

use spirl_ir::{Block, Body, Builder, Few, HashSet, Op, Region, Traits, Value};

use crate::blocks::{drop_redundant_arguments, merge_identical_blocks};

/// How far blocks are simplified.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Simplification {
    /// Not at all.
    Disabled,
    /// Unreachable blocks and dead block arguments go.
    Normal,
    /// Identical blocks are merged too, and block arguments that never vary go.
    Aggressive,
}

/// Simplifies the regions in one body. Returns whether anything changed.
pub fn simplify(b: &mut Builder, level: Simplification) -> bool {
    if level == Simplification::Disabled || !b.may_have_many_blocks() && !may_have_graphs(b) {
        return false;
    }
    let changed = erase_unreachable_blocks(b) | erase_dead_values(b);
    changed | (level == Simplification::Aggressive && merge_identical_blocks(b) | drop_redundant_arguments(b))
}

/// Whether a value in this body might be used before it is defined.
pub(crate) fn may_have_graphs(b: &Builder) -> bool {
    b.outer.is_some_and(|owner| owner.def().has(Traits::GRAPH_REGIONS)) || b.may_hold_graphs()
}

/// The regions in `ir` that have several blocks, outer ones first.
pub fn branching_regions(ir: &Body) -> Vec<Region> {
    let all = ir.roots().iter().chain(ir.walk().flat_map(|op| ir.regions(op)));
    all.copied().filter(|&region| ir.has_many_blocks(region)).collect()
}

/// As [`branching_regions`], without those whose blocks must all stay.
pub fn reshapeable_regions(ir: &Body) -> Vec<Region> {
    let is_free =
        |region: &Region| ir.region_owner(*region).is_none_or(|owner| !ir.def(owner).has(Traits::KEEPS_BLOCKS));
    if !ir.regions_of_many_blocks().any(|region| is_free(&region)) {
        return Vec::new();
    }
    branching_regions(ir).into_iter().filter(is_free).collect()
}

/// Erases the blocks that no path from their region's entry reaches.
pub fn erase_unreachable_blocks(ir: &mut Body) -> bool {
    let unreachable = reshapeable_regions(ir).into_iter().flat_map(|region| {
        let reached: HashSet<_> = ir.reverse_post_order(region).into_iter().collect();
        ir.blocks(region).filter(move |block| !reached.contains(block))
    });
    let unreachable: Vec<Block> = unreachable.collect();
    unreachable.iter().for_each(|&block| ir.erase_block(block));
    !unreachable.is_empty()
}

/// Erases the ops and block arguments that nothing observable depends on, though they may depend on each other.
fn erase_dead_values(b: &mut Builder) -> bool {
    let ops: Vec<_> = b.walk().collect();
    let (live_ops, live_values) = liveness(b, &ops);
    let is_present = |region: &Region| b.region_owner(*region).is_none_or(|owner| !b.is_erased(owner));
    let blocks: Vec<_> =
        b.regions_of_many_blocks().filter(is_present).flat_map(|region| b.blocks(region).skip(1)).collect();
    let mut changed = retain_block_arguments(b, &blocks, |argument| live_values[argument.index()]);
    for op in ops.into_iter().rev().filter(|op| !live_ops[op.index()]) {
        b.ir.erase(op);
        changed = true;
    }
    changed
}

/// Each branch to `block`, with the index of `block` among its successors.
pub fn edges_to(ir: &Body, block: Block) -> Vec<(Op, usize)> {
    let mut seen = HashSet::new();
    let branches = ir.branches_to(block).iter().filter(|&&branch| seen.insert(branch));
    let indices = |branch| ir.successors(branch).iter().enumerate().filter(move |&(_, &target)| target == block);
    branches.flat_map(|&branch| indices(branch).map(move |(index, _)| (branch, index))).collect()
}

/// Drops the arguments of `blocks` that `keep` refuses, and the operands that branches pass for them. Returns whether
/// there were any.
pub fn retain_block_arguments(ir: &mut Body, blocks: &[Block], keep: impl Fn(Value) -> bool) -> bool {
    let shrinking: Vec<_> =
        blocks.iter().copied().filter(|&block| !ir.arguments(block).iter().all(|&own| keep(own))).collect();
    let mut branches: Vec<_> = shrinking.iter().flat_map(|&block| ir.branches_to(block)).copied().collect();
    branches.sort_unstable();
    branches.dedup();
    for branch in branches {
        let kept = |(index, &target): (usize, &Block)| {
            let pairs = ir.successor_operands(branch, index).iter().zip(ir.arguments(target));
            pairs.filter(|pair| keep(*pair.1)).map(|pair| *pair.0).collect()
        };
        let lists: Vec<_> = ir.successors(branch).iter().enumerate().map(kept).collect();
        ir.set_all_successor_operands(branch, &lists);
    }
    for &block in &shrinking {
        let kept: Few<_> = ir.arguments(block).iter().map(|&argument| keep(argument)).collect();
        ir.retain_arguments(block, |position| kept[position]);
    }
    !shrinking.is_empty()
}

/// The values that the declared branches of a body pass to each block argument.
pub(crate) struct Passed(Vec<(Value, Value)>);

impl Passed {
    pub fn new(ir: &Body, ops: impl Iterator<Item = Op>) -> Self {
        let mut pairs = Vec::new();
        for branch in ops {
            for (index, &target) in ir.successors(branch).iter().enumerate() {
                pairs.extend(
                    ir.arguments(target).iter().copied().zip(ir.successor_operands(branch, index).iter().copied()),
                );
            }
        }
        pairs.sort_unstable();
        Self(pairs)
    }

    pub fn to(&self, argument: Value) -> impl Iterator<Item = Value> {
        let rest = &self.0[self.0.partition_point(|pair| pair.0 < argument)..];
        rest.iter().take_while(move |pair| pair.0 == argument).map(|pair| pair.1)
    }
}

/// Which of `ops`, all those of a body, and which values are live, by index.
fn liveness(b: &Builder, ops: &[Op]) -> (Vec<bool>, Vec<bool>) {
    let (mut live_ops, mut live_values) = (vec![false; b.op_limit()], vec![false; b.value_limit()]);
    let (mut pending, passed): (Vec<Value>, _) = (Vec::new(), Passed::new(b, ops.iter().copied()));
    let mut mark_op = |op: Op, pending: &mut Vec<Value>| {
        if std::mem::replace(&mut live_ops[op.index()], true) {
            return;
        }
        if b.successors(op).is_empty() {
            return pending.extend(b.operands(op));
        }
        // What a branch only passes on is live if the argument that takes it is.
        let mut is_needed: smallvec::SmallVec<_, 16> = std::iter::repeat_n(true, b.operands(op).len()).collect();
        for (index, &target) in b.successors(op).iter().enumerate() {
            match b.successor_range(op, index) {
                Some(passed) => is_needed[passed].fill(false),
                None => pending.extend(b.arguments(target)),
            }
        }
        pending.extend(b.operands(op).iter().zip(is_needed).filter(|pair| pair.1).map(|pair| pair.0));
    };
    ops.iter()
        .copied()
        .filter(|&op| b.def(op).has(Traits::TERMINATOR) || !b.view(op).is_removable())
        .for_each(|op| mark_op(op, &mut pending));
    while let Some(value) = pending.pop() {
        if std::mem::replace(&mut live_values[value.index()], true) {
            continue;
        }
        b.defining_op(value).into_iter().for_each(|op| mark_op(op, &mut pending));
        pending.extend(b.argument_block(value).into_iter().flat_map(|_| passed.to(value)));
    }
    (live_ops, live_values)
}

/// The values that `region` uses from outside it, in the order of their first uses, with nested ops before their own.
pub fn captured_values(ir: &Body, region: Region) -> Vec<Value> {
    fn visit(ir: &Body, region: Region, inside: &mut HashSet<Block>, used: &mut Vec<Value>) {
        inside.extend(ir.blocks(region));
        for op in ir.blocks(region).flat_map(|block| ir.ops(block)) {
            ir.regions(op).iter().for_each(|&nested| visit(ir, nested, inside, used));
            used.extend(ir.operands(op));
        }
    }
    let (mut inside, mut used, mut seen) = (HashSet::new(), Vec::new(), HashSet::new());
    visit(ir, region, &mut inside, &mut used);
    used.retain(|&value| ir.defining_block(value).is_none_or(|block| !inside.contains(&block)) && seen.insert(value));
    used
}
