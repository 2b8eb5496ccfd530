//! Dominator trees of regions, and dominance between ops and values.

use std::cell::RefCell;
use std::rc::Rc;

use crate::{Block, Body, HashMap, Op, Region, Traits, Value};

/// The dominator tree of the blocks that a region's entry reaches.
pub struct DomTree {
    /// The blocks in reverse post-order.
    order: Vec<Block>,
    numbers: HashMap<Block, usize>,
    parents: Vec<usize>,
    /// For each block, its number in a pre-order of the tree, and the size of its subtree.
    spans: Vec<(usize, usize)>,
}

impl DomTree {
    /// The tree of `region`, by Cooper, Harvey and Kennedy's iteration.
    pub fn new(ir: &Body, region: Region) -> Self {
        let order = ir.reverse_post_order(region);
        let numbers: HashMap<_, _> = order.iter().copied().zip(0..).collect();
        let mut parents: Vec<Option<usize>> = (0..order.len()).map(|number| (number == 0).then_some(0)).collect();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (number, &block) in order.iter().enumerate().skip(1) {
                let mut known: Vec<_> = ir.predecessors(block).filter_map(|from| numbers.get(&from).copied()).collect();
                // Deepest first, so that the walks up the tree do not retrace each other.
                known.sort_unstable_by(|a, b| b.cmp(a));
                let parent = known.into_iter().filter(|&from| parents[from].is_some()).reduce(|mut a, mut b| {
                    while a != b {
                        let deeper = if a > b { &mut a } else { &mut b };
                        *deeper = parents[*deeper].unwrap_or(0);
                    }
                    a
                });
                changed |= std::mem::replace(&mut parents[number], parent) != parent;
            }
        }
        let parents: Vec<_> = parents.into_iter().map(|parent| parent.unwrap_or(0)).collect();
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
