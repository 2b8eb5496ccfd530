//! How a gang goes through the blocks when its lanes disagree.
//!
//! The gang always runs the first block, in their order, that some lane may be waiting at. A branch on which the
//! lanes agree thus stays a branch. This is the partial linearization of Moll and Hack (PLDI 2018).

use std::collections::BTreeSet;

use super::flow::Nest;
use super::kernel::Kernel;

/// Which lanes run a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lanes {
    /// All that the gang has.
    All,
    /// Those that ran the block's parent.
    Inherited,
    /// Those that the edges to it bring, which may be none.
    Gathered,
}

pub struct Plan {
    /// Whether the lanes may disagree on the branch of each block.
    pub splits: Vec<bool>,
    /// The later blocks at which lanes may be waiting while each block runs.
    pub waiting: Vec<BTreeSet<usize>>,
    /// Whether lanes may come to each block by different edges or in different rounds of a loop.
    pub is_join: Vec<bool>,
    /// For each header, whether some lanes may leave its loop before others.
    pub is_ragged: Vec<bool>,
    pub lanes: Vec<Lanes>,
}

impl Plan {
    pub fn new(k: &Kernel, nest: &Nest, splits: Vec<bool>) -> Self {
        let count = k.blocks.len();
        let (waiting, is_join, is_ragged) = (vec![BTreeSet::new(); count], vec![false; count], vec![false; count]);
        let mut plan = Self { splits, waiting, is_join, is_ragged, lanes: Vec::new() };
        while plan.spread_waiting(k) {}
        for (from, block) in k.blocks.iter().enumerate() {
            for edge in &block.edges {
                let is_double = plan.splits[from] && block.edges[0].to == block.edges[1].to;
                plan.is_join[edge.to] |= is_double || plan.waiting[from].contains(&edge.to);
                for header in nest.left(from, edge.to) {
                    let has_company = plan.waiting[from].first().is_some_and(|&next| Some(next) <= nest.latch[header]);
                    plan.is_ragged[header] |= plan.splits[from] || has_company;
                }
            }
        }
        let predecessors = k.predecessors();
        plan.lanes = (0..count).map(|block| plan.lanes_of(k, nest, block, &predecessors[block])).collect();
        plan
    }

    /// The block that runs after `from` has sent lanes to `targets`.
    pub fn next(&self, from: usize, targets: impl IntoIterator<Item = usize>) -> Option<usize> {
        targets.into_iter().chain(self.waiting[from].first().copied()).min()
    }

    /// One round over the blocks. Returns whether it taught a loop's header anything.
    fn spread_waiting(&mut self, k: &Kernel) -> bool {
        let mut changed = false;
        for (from, block) in k.blocks.iter().enumerate() {
            let targets: Vec<_> = block.edges.iter().map(|edge| edge.to).collect();
            // No targets stand for passing the block by.
            for sent in targets.chunks(if self.splits[from] { 2 } else { 1 }).chain([&[][..]]) {
                let Some(next) = self.next(from, sent.iter().copied()) else { continue };
                let others: Vec<_> = self.waiting[from].iter().chain(sent).copied().filter(|&it| it != next).collect();
                others.into_iter().for_each(|other| changed |= self.waiting[next].insert(other) && next <= from);
            }
        }
        changed
    }

    fn lanes_of(&self, k: &Kernel, nest: &Nest, block: usize, predecessors: &[usize]) -> Lanes {
        let parent = nest.parent[block];
        let is_inherited = match nest.latch[block] {
            _ if self.waiting[block].is_empty() => return Lanes::All,
            Some(_) => !self.is_ragged[block],
            None => {
                predecessors == [parent] && !self.splits[parent]
                    || !self.splits[parent..block].contains(&true)
                    || k.blocks[parent..block].iter().flat_map(|between| &between.edges).all(|edge| edge.to <= block)
            }
        };
        if is_inherited { Lanes::Inherited } else { Lanes::Gathered }
    }
}
