//! Dominator trees of regions, and dominance between ops and values.

use std::cell::RefCell;
use std::iter::successors;
use std::rc::Rc;

use crate::{Block, Body, Few, HashMap, Op, Region, Traits, Value};

/// The dominator tree of the blocks that a region's entry reaches.
pub struct DomTree {
    /// The blocks, each after those that dominate it.
    order: Vec<Block>,
    numbers: HashMap<Block, usize>,
    parents: Vec<usize>,
    /// For each block, its number in a pre-order of the tree, and the size of its subtree.
    spans: Vec<(usize, usize)>,
}

/// The blocks that the entry of `region` reaches in depth-first order, their numbers, and the number of the immediate
/// dominator of each, by Lengauer and Tarjan's method with path compression.
fn immediate_dominators(ir: &Body, region: Region) -> (Vec<Block>, HashMap<Block, usize>, Vec<usize>) {
    let count = ir.blocks(region).count();
    let (mut order, mut numbers, mut tree) = (Vec::with_capacity(count), HashMap::with_capacity(count), Vec::new());
    let mut pending: Vec<_> = ir.entry(region).map(|entry| (entry, 0)).into_iter().collect();
    while let Some((block, parent)) = pending.pop() {
        if numbers.try_insert(block, order.len()).is_ok() {
            pending.extend(ir.block_successors(block).iter().map(|&next| (next, order.len())));
            order.push(block);
            tree.push(parent);
        }
    }
    let mut semi: Vec<_> = (0..order.len()).collect();
    let (mut best, mut ancestors, mut parents, mut path) = (semi.clone(), tree.clone(), tree.clone(), Vec::new());
    // The block of least semidominator on the way up from `start`, among those numbered `done` or more.
    let mut least = |start: usize, done: usize, semi: &[usize]| {
        path.extend(successors(Some(start), |&at| Some(ancestors[at])).take_while(|&at| ancestors[at] >= done));
        while let Some(at) = path.pop() {
            let above = ancestors[at];
            best[at] = if semi[best[above]] < semi[best[at]] { best[above] } else { best[at] };
            ancestors[at] = ancestors[above];
        }
        best[start]
    };
    let mut buckets = vec![Few::new(); order.len()];
    for number in (1..order.len()).rev() {
        for &from in ir.predecessors(order[number]).filter_map(|from| numbers.get(&from)) {
            semi[number] = semi[number].min(semi[least(from, number + 1, &semi)]);
        }
        buckets[semi[number]].push(number);
        for waiting in std::mem::take(&mut buckets[tree[number]]) {
            let found = least(waiting, number, &semi);
            parents[waiting] = if semi[found] < semi[waiting] { found } else { tree[number] };
        }
    }
    for number in 1..order.len() {
        if parents[number] != semi[number] {
            parents[number] = parents[parents[number]];
        }
    }
    (order, numbers, parents)
}

impl DomTree {
    /// The tree of `region`.
    pub fn new(ir: &Body, region: Region) -> Self {
        let (order, numbers, parents) = immediate_dominators(ir, region);
        let mut spans = vec![(0, 1); order.len()];
        (1..order.len()).rev().for_each(|number| spans[parents[number]].1 += spans[number].1);
        let mut taken = vec![1; order.len()];
        for number in 1..order.len() {
            spans[number].0 = spans[parents[number]].0 + taken[parents[number]];
            taken[parents[number]] += spans[number].1;
        }
        Self { order, numbers, parents, spans }
    }

    /// Whether the entry reaches `block`.
    pub fn is_reachable(&self, block: Block) -> bool {
        self.numbers.contains_key(&block)
    }

    /// The nearest block other than `block` that dominates it.
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.numbers.get(&block).filter(|&&number| number != 0).map(|&number| self.order[self.parents[number]])
    }

    /// Whether every path from the entry to `b` passes through `a`.
    pub fn dominates(&self, a: Block, b: Block) -> bool {
        match [a, b].map(|block| self.numbers.get(&block).map(|&number| self.spans[number])) {
            [Some((start, size)), Some((inner, _))] => (start..start + size).contains(&inner),
            [_, b] => b.is_none(),
        }
    }

    /// The reachable blocks in a pre-order of the tree.
    pub fn pre_order(&self) -> Vec<Block> {
        let mut blocks = self.order.clone();
        self.order.iter().zip(&self.spans).for_each(|(&block, span)| blocks[span.0] = block);
        blocks
    }
}

impl Body {
    /// The blocks that the entry of `region` reaches, each before its successors apart from back edges.
    pub fn reverse_post_order(&self, region: Region) -> Vec<Block> {
        let mut seen: crate::HashSet<Block> = self.entry(region).into_iter().collect();
        let mut path: Vec<_> = seen.iter().map(|&entry| (entry, self.block_successors(entry).iter())).collect();
        let mut order = Vec::new();
        while let Some((block, rest)) = path.last_mut() {
            match rest.find(|&&next| seen.insert(next)) {
                Some(&next) => path.push((next, self.block_successors(next).iter())),
                None => {
                    order.push(*block);
                    path.pop();
                }
            }
        }
        order.reverse();
        order
    }

    /// Whether values in `region` can be used before their definition. `owner` is the kind of this body's op.
    pub fn is_graph_region(&self, region: Region, owner: Option<&crate::OpDef>) -> bool {
        let def = self.region_owner(region).map(|op| self.def(op)).or(owner);
        !self.has_many_blocks(region) && def.is_none_or(|def| def.might_have(Traits::GRAPH_REGIONS))
    }
}

/// Dominance in one body, with the tree of each region built on first use. Editing its control flow outdates it.
#[derive(Default)]
pub struct Dominance {
    trees: RefCell<HashMap<Region, Rc<DomTree>>>,
}

impl Dominance {
    /// The tree of `region`.
    pub fn tree(&self, ir: &Body, region: Region) -> Rc<DomTree> {
        self.trees.borrow_mut().entry(region).or_insert_with(|| Rc::new(DomTree::new(ir, region))).clone()
    }

    /// Whether `value` is defined on every path to `op`, reading each block in order.
    pub fn value_dominates(&self, ir: &Body, value: Value, op: Op) -> bool {
        let Some((home, region)) = ir.defining_block(value).and_then(|block| Some((block, ir.region_of(block)?)))
        else {
            return false;
        };
        let mut holders = ir.ancestors(op).filter_map(|holder| Some((holder, ir.block_of(holder)?)));
        match holders.find(|&(_, block)| ir.region_of(block) == Some(region)) {
            Some((holder, block)) if block == home => {
                ir.defining_op(value).is_none_or(|def| def != holder && ir.is_before(def, holder))
            }
            Some((_, block)) => self.tree(ir, region).dominates(home, block),
            None => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Loc, OpDef, Position};

    #[test]
    fn a_block_dominates_those_that_cannot_be_reached_without_it() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let mut ir = Body::default();
            let region = ir.add_root();
            let blocks: Vec<_> = (0..rng.usize(2..14)).map(|_| ir.add_block(region, &[], Loc::UNKNOWN)).collect();
            for &block in &blocks {
                let branch = ir.create(OpDef::unregistered("test.branch"), Loc::UNKNOWN, &[], &[]);
                let targets: Vec<_> = (0..rng.usize(1..4)).map(|_| blocks[rng.usize(1..blocks.len())]).collect();
                ir.set_successors(branch, &targets);
                ir.insert(branch, Position::End(block));
            }
            let tree = DomTree::new(&ir, region);
            for &avoided in &blocks {
                let (mut seen, mut pending) = (vec![avoided], vec![blocks[0]]);
                while let Some(block) = pending.pop() {
                    if !seen.contains(&block) {
                        seen.push(block);
                        pending.extend(ir.block_successors(block));
                    }
                }
                blocks.iter().for_each(|b| assert_eq!(tree.dominates(avoided, *b), !seen[1..].contains(b)));
            }
        }
    }
}
