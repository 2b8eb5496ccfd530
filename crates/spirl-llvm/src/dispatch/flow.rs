//! Dominators and loops, and an order of the blocks in which each loop and each block's subtree is one run.

use spirl_ir::prelude::*;

use super::kernel::{Edge, Kernel, Kind};
use super::simplify;

/// Puts the blocks that can be reached in reverse post-order, and drops the others.
pub fn sort(k: &mut Kernel) {
    let (mut order, mut seen, mut path) = (Vec::new(), vec![false; k.blocks.len()], vec![0]);
    while let Some(&block) = path.last() {
        match k.blocks[block].edges.iter().rev().find(|edge| !seen[edge.to]) {
            Some(edge) => {
                seen[edge.to] = true;
                path.push(edge.to);
            }
            None => order.extend(path.pop()),
        }
    }
    order.reverse();
    k.reorder(&order);
}

/// The immediate dominator of each block. Each block must come after some predecessor.
pub fn dominators(k: &Kernel) -> Vec<usize> {
    const UNKNOWN: usize = usize::MAX;
    let (predecessors, mut idom, mut changed) = (k.predecessors(), vec![UNKNOWN; k.blocks.len()], true);
    idom[0] = 0;
    while std::mem::take(&mut changed) {
        for block in 1..idom.len() {
            let known = predecessors[block].iter().copied().filter(|&source| idom[source] != UNKNOWN);
            let common = known.reduce(|mut a, mut b| {
                while a != b {
                    (a, b) = (a.min(b), idom[a.max(b)]);
                }
                a
            });
            changed |= std::mem::replace(&mut idom[block], common.unwrap_or(0)) != common.unwrap_or(0);
        }
    }
    idom
}

/// The loops of a kernel. Each is entered from a block that does nothing else, and repeats from one, its latch.
pub struct Nest {
    /// The immediate dominator of each block.
    pub idom: Vec<usize>,
    /// The nearest dominator of each block that is in no loop that the block is outside of.
    pub parent: Vec<usize>,
    /// The header of the innermost loop that each block is in.
    pub header: Vec<Option<usize>>,
    /// For each header, its latch.
    pub latch: Vec<Option<usize>>,
}

impl Nest {
    fn new(k: &Kernel) -> Self {
        let (idom, predecessors, count) = (dominators(k), k.predecessors(), k.blocks.len());
        let latch = (0..count).map(|block| predecessors[block].iter().copied().find(|&from| from >= block)).collect();
        let mut nest = Self { parent: idom.clone(), idom, header: vec![None; count], latch };
        for header in (0..count).rev() {
            let mut pending = Vec::from_iter(nest.latch[header]);
            nest.header[header] = nest.latch[header].and(Some(header));
            while let Some(block) = pending.pop() {
                match nest.loops(block).last() {
                    None => {
                        nest.header[block] = Some(header);
                        pending.extend(&predecessors[block]);
                    }
                    Some(inner) if inner != header => pending.push(nest.parent[inner]),
                    Some(_) => {}
                }
            }
        }
        for block in 1..count {
            if let Some(left) = nest.left(nest.parent[block], block).last() {
                nest.parent[block] = nest.parent[left];
            }
        }
        nest
    }

    /// The headers of the loops that `block` is in, the innermost first.
    pub fn loops(&self, block: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.header[block], |&header| self.header[self.parent[header]])
    }

    /// The headers of the loops that `from` is in and `to` is not, the innermost first.
    pub fn left(&self, from: usize, to: usize) -> impl Iterator<Item = usize> {
        self.loops(from).take_while(move |&header| self.loops(to).all(|other| other != header))
    }
}

/// Orders the blocks, with an empty exit last, and makes each use of a value after its loop a [`Kind::Carry`].
///
/// `None` if a loop has several entries.
pub fn arrange(k: &mut Kernel) -> Option<Nest> {
    let (idom, predecessors) = (dominators(k), k.predecessors());
    for (header, sources) in predecessors.iter().enumerate().filter(|(block, all)| all.iter().any(|from| from >= block))
    {
        let types: Vec<_> = k.blocks[header].params.iter().map(|&param| k[param].ty).collect();
        let [entry, latch] = [(); 2].map(|()| {
            k.at = k.block(types.iter().copied());
            k.end(None, [Edge { to: header, args: k.blocks[k.at].params.clone() }]);
            k.at
        });
        for &source in sources {
            let above = std::iter::successors(Some(source), |&block| (block > header).then(|| idom[block])).last();
            require!(source < header || above == Some(header));
            let edges = k.blocks[source].edges.iter_mut().filter(|edge| edge.to == header);
            edges.for_each(|edge| edge.to = if source < header { entry } else { latch });
        }
    }
    if let Some(last) =
        k.blocks.iter().position(|block| block.edges.is_empty()).filter(|&it| it == 0 || !k.blocks[it].nodes.is_empty())
    {
        let exit = k.block([]);
        k.blocks[last].edges.push(Edge { to: exit, args: Vec::new() });
    }
    simplify::fold_and_sweep(k);

    let (nest, mut children) = (Nest::new(k), vec![Vec::new(); k.blocks.len()]);
    let exit = k.blocks.iter().position(|block| block.edges.is_empty());
    (1..k.blocks.len()).filter(|&block| Some(block) != exit).for_each(|block| children[nest.parent[block]].push(block));
    let (mut order, mut pending) = (Vec::new(), Vec::from_iter(exit.into_iter().chain([0])));
    while let Some(block) = pending.pop() {
        order.push(block);
        pending.extend(children[block].iter().rev());
    }
    k.reorder(&order);
    let nest = Nest::new(k);
    carry_values(k, &nest);
    Some(nest)
}

fn carry_values(k: &mut Kernel, nest: &Nest) {
    let mut home = vec![0; k.nodes.len()];
    for (index, block) in k.blocks.iter().enumerate() {
        block.params.iter().chain(&block.nodes).for_each(|&id| home[id] = index);
    }
    for index in 0..k.blocks.len() {
        let (mut known, mut carries) = (HashMap::new(), Vec::new());
        k.map_uses(index, |k, id| {
            let Some(header) = nest.left(home[id], index).last() else { return id };
            *known.entry(id).or_insert_with(|| *carries.push_mut(k.loose(Kind::Carry(header), &[id], k[id].ty)))
        });
        k.blocks[index].nodes.splice(..0, carries);
    }
}
