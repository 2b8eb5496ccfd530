//! The aggressive simplifications of control flow: merging blocks that are alike, and arguments that never vary.

use spirl_ir::{Attr, Block, Body, Few, HashMap, HashSet, Op, OpDef, Type, Value};

use crate::regions::{Passed, branching_regions, reshapeable_regions, retain_block_arguments};

/// One item in the description of a block. Blocks with equal descriptions differ only in values from outside.
#[derive(PartialEq, Eq, Hash)]
enum Part {
    Op(&'static OpDef),
    Attr(&'static str, Attr),
    Defines(Type),
    /// A use of the block's nth value.
    Local(usize),
    Outside(Type),
    Successor(Block),
}

/// The description of `block`, unless it holds regions or a value of it is used elsewhere.
fn describe(ir: &Body, block: Block) -> Option<Vec<Part>> {
    let values = ir.arguments(block).iter().copied().chain(ir.ops(block).flat_map(|op| ir.results(op)));
    let numbers: HashMap<Value, usize> = values.zip(0..).collect();
    numbers.keys().flat_map(|&value| ir.users(value)).all(|user| ir.block_of(user) == Some(block)).then_some(())?;
    let mut parts: Vec<_> = ir.types(ir.arguments(block)).into_iter().map(Part::Defines).collect();
    for op in ir.ops(block) {
        (ir.inner(op).is_none() && ir.regions(op).iter().all(|&region| ir.entry(region).is_none())).then_some(())?;
        let operand = |value| numbers.get(value).map_or(Part::Outside(ir.ty(*value)), |&number| Part::Local(number));
        parts.push(Part::Op(ir.def(op)));
        parts.extend(ir.attrs(op).map(|(name, value)| Part::Attr(name, value)));
        parts.extend(ir.operands(op).iter().map(operand));
        parts.extend(ir.results(op).map(|result| Part::Defines(ir.ty(result))));
        parts.extend(ir.successors(op).iter().copied().map(Part::Successor));
    }
    Some(parts)
}

/// Whether every branch to `block` declares the operands that it passes.
fn has_known_branches(ir: &Body, block: Block) -> bool {
    let declares = |def: &OpDef| def.successors.first().is_some_and(|successor| !successor.operands.is_empty());
    ir.branches_to(block).iter().all(|&branch| declares(ir.def(branch)))
}

/// Makes the first of `alike` stand for all, with a new argument for each way in which they differ.
fn merge(ir: &mut Body, alike: &[Block]) -> bool {
    let leader = alike[0];
    let operands = |block| ir.ops(block).flat_map(|op| ir.operands(op)).copied().collect::<Vec<_>>();
    let rows: Vec<_> = alike.iter().copied().map(operands).collect();
    let places = ir.ops(leader).flat_map(|op| (0..ir.operands(op).len()).map(move |index| (op, index)));
    let columns = places.enumerate().map(|(n, place)| (place, rows.iter().map(|row| row[n]).collect::<Few<_>>()));
    let differs = |column: &[Value]| column.iter().any(|&value| value != column[0]);
    let varying: Vec<((Op, usize), Few<Value>)> =
        columns.filter(|(_, column)| ir.defining_block(column[0]) != Some(leader) && differs(column)).collect();
    // A branch cannot pass its own result.
    let is_from_branch = |&value| ir.defining_op(value).is_some_and(|op| !ir.successors(op).is_empty());
    let can_pass = || alike.iter().all(|&block| has_known_branches(ir, block));
    if !varying.is_empty() && (!can_pass() || varying.iter().flat_map(|entry| &entry.1).any(is_from_branch)) {
        return false;
    }
    let (mut arguments, mut passed) = (HashMap::new(), Vec::new());
    for ((op, index), column) in &varying {
        let argument = *arguments.entry(column).or_insert_with(|| {
            passed.push(column);
            ir.add_argument(leader, ir.ty(column[0]), ir.value_loc(column[0]))
        });
        ir.set_operand(*op, *index, argument);
    }
    let rows: HashMap<_, _> = alike.iter().copied().zip(0..).collect();
    let (mut branches, mut seen): (Vec<_>, _) =
        (alike.iter().flat_map(|&block| ir.branches_to(block)).copied().collect(), HashSet::new());
    branches.retain(|&branch| seen.insert(branch));
    for branch in branches {
        let rows: Vec<Option<&usize>> = ir.successors(branch).iter().map(|target| rows.get(target)).collect();
        if !passed.is_empty() {
            let list = |(index, row): (usize, &Option<&usize>)| {
                let added = row.iter().flat_map(|&&row| passed.iter().map(move |column| column[row]));
                ir.successor_operands(branch, index).iter().copied().chain(added).collect()
            };
            let lists: Vec<_> = rows.iter().enumerate().map(list).collect();
            ir.set_all_successor_operands(branch, &lists);
        }
        (0..rows.len())
            .filter(|&index| rows[index].is_some())
            .for_each(|index| ir.set_successor(branch, index, leader));
    }
    alike[1..].iter().for_each(|&block| ir.erase_block(block));
    true
}

/// Merges those of `blocks` that do the same, and returns the ones that now stand for several.
fn merge_among(ir: &mut Body, blocks: &[Block]) -> Vec<Block> {
    let (mut numbers, mut groups) = (HashMap::new(), Vec::<Vec<Block>>::new());
    for (block, description) in blocks.iter().filter_map(|&block| Some((block, describe(ir, block)?))) {
        let number = *numbers.entry(description).or_insert(groups.len());
        groups.resize_with(groups.len().max(number + 1), Vec::new);
        groups[number].push(block);
    }
    groups.iter().filter(|alike| alike.len() > 1 && merge(ir, alike)).map(|alike| alike[0]).collect()
}

/// Merges the blocks that do the same. Returns whether there were any.
pub(crate) fn merge_identical_blocks(ir: &mut Body) -> bool {
    let mut changed = false;
    for region in reshapeable_regions(ir) {
        let mut blocks: Vec<_> = ir.blocks(region).skip(1).collect();
        let places: HashMap<_, _> = blocks.iter().copied().zip(0..).collect();
        while !blocks.is_empty() {
            let merged = merge_among(ir, &blocks);
            changed |= !merged.is_empty();
            // Only blocks that now branch to the same one can have become alike.
            blocks = merged
                .iter()
                .flat_map(|&block| ir.predecessors(block))
                .filter(|block| places.contains_key(block))
                .collect();
            blocks.sort_unstable_by_key(|block| places[block]);
            blocks.dedup();
        }
    }
    changed
}

/// Replaces each block argument that every branch passes the same value for. Returns whether there were any.
pub(crate) fn drop_redundant_arguments(ir: &mut Body) -> bool {
    let blocks = branching_regions(ir).into_iter().flat_map(|region| ir.blocks(region).skip(1));
    let blocks: Vec<_> = blocks.filter(|&block| has_known_branches(ir, block)).collect();
    let (passed, mut dropped) = (Passed::new(ir, ir.walk()), HashMap::<Value, Value>::new());
    for argument in blocks.iter().flat_map(|&block| ir.arguments(block)).copied().collect::<Vec<_>>() {
        let current = |value| std::iter::successors(Some(value), |value| dropped.get(value).copied()).last();
        let mut given = passed.to(argument).filter_map(current);
        let only = given.next().filter(|&first| first != argument && given.all(|value| value == first));
        drop(given);
        if let Some(value) = only {
            ir.replace_uses(argument, value);
            dropped.insert(argument, value);
        }
    }
    retain_block_arguments(ir, &blocks, |argument| !dropped.contains_key(&argument))
}
