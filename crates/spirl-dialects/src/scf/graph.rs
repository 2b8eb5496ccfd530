//! What structurizing needs to know of a region: its nest of cycles, and the values that each block needs.

use spirl_ir::prelude::*;
use spirl_pass::graph::components;

/// A place that control can go to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Node {
    /// A block; or if it is an entry of a cycle, that cycle from outside or its next round from inside.
    Block(Block),
    /// An entry of a cycle, in this round.
    Start(Block),
}

impl Node {
    pub fn block(self) -> Block {
        let (Self::Block(block) | Self::Start(block)) = self;
        block
    }
}

struct Cycle {
    entries: Few<Node>,
    /// How many edges lead into it.
    edges: usize,
    around: Option<usize>,
}

#[derive(Default)]
struct Facts {
    edges: usize,
    /// The innermost cycle that it is in.
    cycle: Option<usize>,
    is_entry: bool,
    /// Its arguments, and the values from earlier blocks that it or later ones use; sorted.
    needed: Vec<Value>,
}

pub(super) struct Graph {
    blocks: HashMap<Block, Facts>,
    cycles: Vec<Cycle>,
}

impl Graph {
    /// `None` if the cycles nest too deep.
    pub fn new(ir: &Body, region: Region) -> Option<Self> {
        let facts = |block| (block, Facts { edges: ir.branches_to(block).len(), ..Facts::default() });
        let mut graph = Self { blocks: ir.blocks(region).map(facts).collect(), cycles: Vec::new() };
        graph.find_cycles(ir, ir.blocks(region).collect())?;
        graph.find_needs(ir, region);
        Some(graph)
    }

    fn facts(&mut self, block: Block) -> &mut Facts {
        self.blocks.entry(block).or_default()
    }

    /// The cycles inside a cycle are those that remain without the edges to its entries.
    fn find_cycles(&mut self, ir: &Body, all: Vec<Block>) -> Option<()> {
        const DEEPEST: usize = 100;
        let mut pending = vec![(all, None, 0)];
        while let Some((blocks, around, depth)) = pending.pop() {
            require!(depth <= DEEPEST);
            let numbers: HashMap<_, _> = blocks.iter().zip(0..).filter(|pair| !self.blocks[pair.0].is_entry).collect();
            let targets =
                |&block| ir.block_successors(block).iter().filter_map(|target| numbers.get(target).copied()).collect();
            let edges: Vec<Few<usize>> = blocks.iter().map(targets).collect();
            for mut members in components(blocks.len(), |node| &edges[node]) {
                if members.len() == 1 && !edges[members[0]].contains(&members[0]) {
                    continue;
                }
                members.sort_unstable();
                let (members, number): (Vec<_>, _) =
                    (members.iter().map(|&node| blocks[node]).collect(), Some(self.cycles.len()));
                members.iter().for_each(|&block| self.facts(block).cycle = number);
                let mut cycle = Cycle { entries: Few::new(), edges: 0, around };
                for &block in &members {
                    let from_outside =
                        ir.predecessors(block).filter(|source| self.blocks[source].cycle != number).count();
                    self.facts(block).is_entry = from_outside > 0;
                    cycle.entries.extend((from_outside > 0).then_some(Node::Block(block)));
                    cycle.edges += from_outside;
                }
                self.cycles.push(cycle);
                pending.push((members, number, depth + 1));
            }
        }
        Some(())
    }

    fn find_needs(&mut self, ir: &Body, region: Region) {
        let block_in_region =
            |op| ir.ancestors(op).filter_map(|op| ir.block_of(op)).find(|&block| ir.region_of(block) == Some(region));
        // The first block's values stay in sight of all others.
        for home in ir.blocks(region).skip(1) {
            self.facts(home).needed.extend(ir.arguments(home));
            for value in ir.arguments(home).iter().copied().chain(ir.ops(home).flat_map(|op| ir.results(op))) {
                let mut pending: Few<_> = ir.users(value).filter_map(block_in_region).collect();
                while let Some(block) = pending.pop() {
                    if block != home && self.facts(block).needed.last() != Some(&value) {
                        self.facts(block).needed.push(value);
                        pending.extend(ir.predecessors(block));
                    }
                }
            }
        }
        self.blocks.values_mut().for_each(|facts| facts.needed.sort_unstable());
    }

    /// What is written together with `block`: its entries, the number of edges to them, and the cycle around it.
    pub fn unit(&self, block: Block) -> (Few<Node>, usize, Option<usize>) {
        match self.cycle_entered_at(Node::Block(block)).map(|cycle| &self.cycles[cycle]) {
            Some(cycle) => (cycle.entries.clone(), cycle.edges, cycle.around),
            None => ([Node::Block(block)].into(), self.blocks[&block].edges, self.blocks[&block].cycle),
        }
    }

    pub fn cycle_entered_at(&self, node: Node) -> Option<usize> {
        let Node::Block(block) = node else { return None };
        self.blocks[&block].cycle.filter(|_| self.blocks[&block].is_entry)
    }

    pub fn needs(&self, node: Node, value: Value) -> bool {
        self.blocks[&node.block()].needed.binary_search(&value).is_ok()
    }

    pub fn needed_by(&self, nodes: impl Iterator<Item = Node>) -> Vec<Value> {
        let mut all: Vec<_> = nodes.flat_map(|node| &self.blocks[&node.block()].needed).copied().collect();
        all.sort_unstable();
        all.dedup();
        all
    }
}
