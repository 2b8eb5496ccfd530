//! The aggressive simplifications of control flow: merging blocks that are alike, and arguments that never vary.

use spirl_ir::{Attr, Block, Body, Few, HashMap, Op, OpDef, Region, Type, Value};

use crate::regions::{branching_regions, edges_to, reshapeable_regions, retain_block_arguments};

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
    edges_to(ir, block).into_iter().all(|(branch, index)| ir.successor_range(branch, index).is_some())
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
    for (row, &block) in alike.iter().enumerate() {
        for (branch, index) in edges_to(ir, block) {
            if !passed.is_empty() {
                let given = ir.successor_operands(branch, index).iter().copied();
                let all: Few<_> = given.chain(passed.iter().map(|column| column[row])).collect();
                ir.set_successor_operands(branch, index, &all);
            }
            ir.set_successor(branch, index, leader);
        }
    }
    alike[1..].iter().for_each(|&block| ir.erase_block(block));
    true
}

fn merge_in_region(ir: &mut Body, region: Region) -> bool {
    let (mut numbers, mut groups) = (HashMap::new(), Vec::<Vec<Block>>::new());
    for (block, description) in ir.blocks(region).skip(1).filter_map(|block| Some((block, describe(ir, block)?))) {
        let number = *numbers.entry(description).or_insert(groups.len());
        groups.resize_with(groups.len().max(number + 1), Vec::new);
        groups[number].push(block);
    }
    groups.iter().filter(|alike| alike.len() > 1).fold(false, |changed, alike| merge(ir, alike) | changed)
}

/// Merges the blocks that do the same. Returns whether there were any.
pub(crate) fn merge_identical_blocks(ir: &mut Body) -> bool {
    let mut changed = false;
    for region in reshapeable_regions(ir) {
        while merge_in_region(ir, region) {
            changed = true;
        }
    }
    changed
}

/// Replaces each block argument that every branch passes the same value for. Returns whether there were any.
pub(crate) fn drop_redundant_arguments(ir: &mut Body) -> bool {
    let blocks = branching_regions(ir).into_iter().flat_map(|region| ir.blocks(region).skip(1));
    let blocks: Vec<_> =
        blocks.filter(|&block| !ir.arguments(block).is_empty() && has_known_branches(ir, block)).collect();
    let mut changed = false;
    for block in blocks {
        let (edges, mut keep) = (edges_to(ir, block), Few::new());
        for (position, argument) in Few::from_slice(ir.arguments(block)).into_iter().enumerate() {
            let mut given = edges.iter().map(|&(branch, index)| ir.successor_operands(branch, index)[position]);
            let only = given.next().filter(|&first| first != argument && given.all(|value| value == first));
            only.into_iter().for_each(|value| ir.replace_uses(argument, value));
            keep.push(only.is_none());
        }
        if keep.contains(&false) {
            retain_block_arguments(ir, block, &keep);
            changed = true;
        }
    }
    changed
}
