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
    let is_graph = || b.outer.is_some_and(|owner| owner.def().has(Traits::GRAPH_REGIONS)) || b.may_hold_graphs();
    if level == Simplification::Disabled || !b.may_have_many_blocks() && !is_graph() {
        return false;
    }
    let changed = erase_unreachable_blocks(b) | erase_dead_values(b);
    changed | (level == Simplification::Aggressive && merge_identical_blocks(b) | drop_redundant_arguments(b))
}

/// The regions in `ir` that have several blocks, outer ones first.
pub fn branching_regions(ir: &Body) -> Vec<Region> {
    let all = ir.roots().iter().chain(ir.walk().flat_map(|op| ir.regions(op)));
    all.copied().filter(|&region| ir.has_many_blocks(region)).collect()
}

/// As [`branching_regions`], without those whose blocks must all stay.
pub fn reshapeable_regions(ir: &Body) -> Vec<Region> {
    let mut regions = branching_regions(ir);
    regions.retain(|&region| ir.region_owner(region).is_none_or(|owner| !ir.def(owner).has(Traits::KEEPS_BLOCKS)));
    regions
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
    let (live_ops, live_values) = liveness(b);
    let mut changed = false;
    for region in branching_regions(b) {
        for block in b.blocks(region).skip(1).collect::<Vec<_>>() {
            let keep: Few<_> = b.arguments(block).iter().map(|argument| live_values[argument.index()]).collect();
            if keep.contains(&false) {
                retain_block_arguments(b, block, &keep);
                changed = true;
            }
        }
    }
    for op in b.walk_post_order().into_iter().rev().filter(|op| !live_ops[op.index()]) {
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

/// Drops the arguments of `block` that `keep` marks false, and the operands that branches pass for them.
pub fn retain_block_arguments(ir: &mut Body, block: Block, keep: &[bool]) {
    for (branch, index) in edges_to(ir, block) {
        let kept: Few<_> =
            ir.successor_operands(branch, index).iter().zip(keep).filter(|pair| *pair.1).map(|pair| *pair.0).collect();
        ir.set_successor_operands(branch, index, &kept);
    }
    ir.retain_arguments(block, |position| keep[position]);
}

/// Which ops and values are live, by index.
fn liveness(b: &Builder) -> (Vec<bool>, Vec<bool>) {
    let (mut live_ops, mut live_values) = (vec![false; b.op_limit()], vec![false; b.value_limit()]);
    let mut pending: Vec<Value> = Vec::new();
    let mut mark_op = |op: Op, pending: &mut Vec<Value>| {
        if std::mem::replace(&mut live_ops[op.index()], true) {
            return;
        }
        // What a branch only passes on is live if the argument that takes it is.
        let mut is_needed = smallvec::SmallVec::<[bool; 16]>::from_elem(true, b.operands(op).len());
        for (index, &target) in b.successors(op).iter().enumerate() {
            match b.successor_range(op, index) {
                Some(passed) => is_needed[passed].fill(false),
                None => pending.extend(b.arguments(target)),
            }
        }
        pending.extend(b.operands(op).iter().zip(is_needed).filter(|pair| pair.1).map(|pair| pair.0));
    };
    b.walk()
        .filter(|&op| b.def(op).has(Traits::TERMINATOR) || !b.view(op).is_removable())
        .for_each(|op| mark_op(op, &mut pending));
    while let Some(value) = pending.pop() {
        if std::mem::replace(&mut live_values[value.index()], true) {
            continue;
        }
        b.defining_op(value).into_iter().for_each(|op| mark_op(op, &mut pending));
        for (branch, index) in b.argument_block(value).map(|block| edges_to(b, block)).unwrap_or_default() {
            pending.extend(b.successor_operands(branch, index).get(b.position(value)));
        }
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
