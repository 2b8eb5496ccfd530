//! Unrolls short loops whose rounds can be counted.
//!
//! Indices become constants, so private arrays turn into values and repeated loads into one. By the time that LLVM
//! sees such a loop, the checks of its accesses have made it look too large.

use spirl_ir::prelude::*;

use super::flow;
use super::kernel::{BasicBlock, Edge, Id, Kernel};
use super::simplify::fold;

const MOST_ROUNDS: usize = 32;
/// The most that a loop may weigh once it is unrolled, and the weight of a kernel at which unrolling stops.
const MOST_LOOP_WEIGHT: usize = 2000;
const MOST_KERNEL_WEIGHT: usize = 8000;

/// A loop without inner ones that has one way in, one way back and one way out.
struct Loop {
    /// In order, so the header is first and the latch last.
    blocks: Vec<usize>,
    /// A block and the position of one of its edges.
    entry: (usize, usize),
    exit: (usize, usize),
}

/// Unrolls some innermost loops. Returns whether it did. The blocks must be in reverse post-order.
pub fn unroll(k: &mut Kernel) -> bool {
    let (idom, predecessors) = (flow::dominators(k), k.predecessors());
    let loops: Vec<_> = (0..k.blocks.len()).filter_map(|header| Loop::find(k, header, &idom, &predecessors)).collect();
    let (mut room, mut changed) = (MOST_KERNEL_WEIGHT.saturating_sub(k.weight(0..k.blocks.len())), false);
    let mut is_stale = vec![false; k.blocks.len()];
    for found in loops.iter().rev() {
        let weight = k.weight(found.blocks.iter().copied()).max(1);
        let Some(repeats) = found.repeats(k, MOST_ROUNDS.min(MOST_LOOP_WEIGHT.min(room) / weight)) else { continue };
        // A loop that is entered from another one has its edges copied and moved.
        if found.blocks.iter().chain([&found.entry.0]).all(|&block| !is_stale[block]) {
            found.blocks.iter().chain([&found.entry.0]).for_each(|&block| is_stale[block] = true);
            found.peel(k, repeats);
            (room, changed) = (room - repeats * weight, true);
        }
    }
    changed
}

impl Loop {
    fn find(k: &Kernel, header: usize, idom: &[usize], predecessors: &[Few<usize>]) -> Option<Self> {
        let [before, latch] = predecessors[header][..] else { return None };
        require!(before < header && latch >= header);
        let (mut inside, mut pending) = (HashSet::from([header]), vec![latch]);
        while let Some(block) = pending.pop() {
            if inside.insert(block) {
                require!(block > header && predecessors[block].iter().all(|&source| source < block));
                pending.extend(&predecessors[block]);
            }
        }
        let mut blocks: Vec<_> = inside.iter().copied().collect();
        blocks.sort_unstable();
        let edges =
            |block: usize| k.blocks[block].edges.iter().enumerate().map(move |(at, edge)| (edge.to, (block, at)));
        let exits: Few<_> =
            blocks.iter().flat_map(|&block| edges(block)).filter(|it| !inside.contains(&it.0)).collect();
        let [(_, exit)] = exits[..] else { return None };
        let mut above = std::iter::successors(Some(latch), |&block| (block > header).then(|| idom[block]));
        require!(above.any(|block| block == exit.0));
        Some(Self { blocks, entry: edges(before).find(|it| it.0 == header)?.1, exit })
    }

    /// How often it goes back to its header, if that is known and at most `most`.
    fn repeats(&self, k: &mut Kernel, most: usize) -> Option<usize> {
        let (header, latch) = (self.blocks[0], self.blocks[self.blocks.len() - 1]);
        let back = k.blocks[latch].edges.iter().find(|edge| edge.to == header)?.args.clone();
        let nodes: Vec<_> = self.blocks.iter().flat_map(|&block| k.blocks[block].nodes.clone()).collect();
        let mut args = k.blocks[self.entry.0].edges[self.entry.1].args.clone();
        for repeats in 0..=most {
            let known = k.blocks[header].params.iter().copied().zip(args);
            let mut known: HashMap<Id, Id> = known.filter(|&(_, value)| k.constant_of(value).is_some()).collect();
            for &id in &nodes {
                let mut node = k[id].clone();
                node.args.iter_mut().for_each(|arg| *arg = known.get(arg).copied().unwrap_or(*arg));
                known.extend(fold(k, &node).filter(|&value| k.constant_of(value).is_some()).map(|value| (id, value)));
            }
            let holds = !k.integer(*known.get(&k.blocks[self.exit.0].condition?)?)?.is_zero();
            if holds == (self.exit.1 == 0) {
                return Some(repeats);
            }
            args = back.iter().map(|arg| known.get(arg).copied().unwrap_or(*arg)).collect();
        }
        None
    }

    /// Puts `count` copies that never leave before it, and makes it leave at once. Later uses then need no change.
    fn peel(&self, k: &mut Kernel, count: usize) {
        let (header, mut entry) = (self.blocks[0], self.entry);
        for _ in 0..count {
            let (first, mut copies) = (k.blocks.len(), HashMap::new());
            k.blocks[entry.0].edges[entry.1].to = first;
            for &index in &self.blocks {
                let mut block = k.blocks[index].clone();
                for id in block.params.iter_mut().chain(&mut block.nodes) {
                    let args: Few<_> = k[*id].args.iter().map(|arg| *copies.get(arg).unwrap_or(arg)).collect();
                    let copy = k.loose(k[*id].kind.clone(), &args, k[*id].ty);
                    copies.insert(std::mem::replace(id, copy), copy);
                }
                if index == self.exit.0 {
                    keep_edge(&mut block, 1 - self.exit.1);
                }
                let used = block.edges.iter_mut().flat_map(|edge| &mut edge.args).chain(&mut block.condition);
                used.for_each(|id| *id = *copies.get(id).unwrap_or(id));
                for (position, Edge { to, .. }) in block.edges.iter_mut().enumerate() {
                    match self.blocks.binary_search(to) {
                        Ok(place @ 1..) => *to = first + place,
                        _ => entry = (k.blocks.len(), position),
                    }
                }
                k.blocks.push(block);
            }
        }
        debug_assert_eq!(k.blocks[entry.0].edges[entry.1].to, header);
        keep_edge(&mut k.blocks[self.exit.0], self.exit.1);
    }
}

fn keep_edge(block: &mut BasicBlock, position: usize) {
    (block.condition, block.edges) = (None, vec![block.edges[position].clone()]);
}
