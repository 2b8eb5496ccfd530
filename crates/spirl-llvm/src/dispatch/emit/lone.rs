//! Scalar copies of loops, for a lane that runs one alone.
//!
//! A gang pays for all its lanes in each round, however few are left. So the last one in a loop finishes it in code
//! where every value is uniform, and rejoins the gang where the loop ends.

use std::ops::RangeInclusive;

use spirl_ir::prelude::*;

use super::blocks::Walk;
use super::structure::Odds;
use crate::dispatch::kernel::{Edge, Id, Kind};
use crate::dispatch::plan::Lanes;
use crate::expr::Expr;

/// The most that a loop may weigh to get a copy, which bounds the code that nested loops add.
const MOST_LOOP_WEIGHT: usize = 4000;

/// The lane that runs alone.
pub(super) struct Lone<'c> {
    /// Its number, as an `i64`.
    pub lane: Expr<'c>,
    /// What each node is in it.
    pub values: HashMap<Id, Expr<'c>>,
}

impl<'c> Walk<'_, 'c> {
    /// Goes from `from` to the block `next` with the lanes of `mask`, or to its copy if that is a loop and they are one.
    pub(super) fn go_on(&mut self, from: usize, next: usize, mask: Expr<'c>) {
        let (job, code) = (self.e.job, self.e.code);
        let copy = match job.nest.latch[next] {
            Some(latch) if from < next && self.is_worth_copying(next..=latch) => Some(self.copy(next..=latch, mask)),
            _ => self.copies.get(&next).copied().filter(|_| job.plan.is_ragged[next]),
        };
        let Some(copy) = copy else { return code.go(self.starts[next], &[]) };
        let running = mask.lt(0).packed();
        code.branch((running & (running - 1)).ne(0), Odds::Likely, [self.starts[next], copy]);
    }

    fn is_worth_copying(&self, blocks: RangeInclusive<usize>) -> bool {
        let (k, lanes) = (self.e.job.kernel, self.e.job.plan.lanes[*blocks.start()]);
        let needs_others =
            |&id: &Id| matches!(k[id].kind, Kind::Barrier | Kind::Reduce(_) | Kind::Shuffle | Kind::Ballot);
        lanes != Lanes::All
            && k.weight(blocks.clone()) <= MOST_LOOP_WEIGHT
            && !k.blocks[blocks].iter().flat_map(|block| &block.nodes).any(needs_others)
    }

    /// Writes the copy of a loop that the lanes of `entering` come to, and gives the block that it starts with.
    fn copy(&mut self, blocks: RangeInclusive<usize>, entering: Expr<'c>) -> Block {
        let (k, code, header) = (self.e.job.kernel, self.e.code, *blocks.start());
        let (resumed, start) = (code.here(), code.block(&[]));
        code.enter(start);
        self.e.mask = self.gatherers[header].as_ref().map_or(entering, |gatherer| Self::read(gatherer)[0]);
        self.e.is_alone = false;
        let mut lone = self.single_out(blocks.clone());
        let types = |index: usize| k.blocks[index].params.iter().map(|&param| k[param].ty).collect::<Few<_>>();
        let starts: Vec<_> = blocks.clone().map(|index| code.block(&types(index))).collect();
        let first: Vec<_> = k.blocks[header].params.iter().filter_map(|param| lone.values.remove(param)).collect();
        code.go(starts[0], &first);
        self.e.lone = Some(lone);
        for (index, &start) in blocks.clone().zip(&starts) {
            self.copy_nodes(index, start);
            let block = &k.blocks[index];
            let arms: Few<_> = block.edges.iter().map(|_| code.block(&[])).collect();
            match block.condition {
                Some(condition) => code.branch(self.e.scalar(condition, 0), Odds::Even, [arms[0], arms[1]]),
                None => code.go(arms[0], &[]),
            }
            for (arm, edge) in arms.into_iter().zip(&block.edges) {
                code.enter(arm);
                if blocks.contains(&edge.to) {
                    let args: Vec<_> = edge.args.iter().map(|&arg| self.e.scalar(arg, 0)).collect();
                    code.go(starts[edge.to - header], &args);
                } else {
                    self.rejoin(blocks.clone(), index, edge);
                }
            }
        }
        self.e.lone = None;
        code.enter(resumed);
        *self.copies.entry(header).or_insert(start)
    }

    /// The running lane, with what it has for the parameters of the loop's header and for the values from outside.
    fn single_out(&mut self, blocks: RangeInclusive<usize>) -> Lone<'c> {
        let (k, lane) = (self.e.job.kernel, self.e.running().packed().lowest_bit());
        let blocks = &k.blocks[blocks];
        let inside: HashSet<_> = blocks.iter().flat_map(|it| it.params.iter().chain(&it.nodes)).copied().collect();
        // Those that are in variables: the parameters, and what earlier loops have left.
        let mut stored = blocks[0].params.clone();
        let mut used = Vec::new();
        for block in blocks {
            for &id in &block.nodes {
                match k[id].kind {
                    Kind::Carry(_) => stored.extend((!inside.contains(&k[id].args[0])).then_some(id)),
                    _ => used.extend(&k[id].args),
                }
            }
            used.extend(block.edges.iter().flat_map(|edge| &edge.args).chain(&block.condition));
        }
        stored.iter().for_each(|&id| self.e.values[id] = Self::read(&self.slots[&id]));
        let mut values = HashMap::new();
        for id in used.into_iter().filter(|id| !inside.contains(id)).chain(stored) {
            values.entry(id).or_insert_with(|| match self.e.job.shapes[id].is_uniform() {
                true => self.e.scalar(id, 0),
                false => self.e.vector(id).element_at(lane),
            });
        }
        Lone { lane, values }
    }

    /// Writes the nodes of the block `index` into its copy `start`.
    fn copy_nodes(&mut self, index: usize, start: Block) {
        let (k, arguments) = (self.e.job.kernel, self.e.code.enter(start));
        let block = &k.blocks[index];
        self.e.lone.iter_mut().for_each(|lone| lone.values.extend(block.params.iter().copied().zip(arguments.clone())));
        let mut accesses = Vec::new();
        for &id in &block.nodes {
            let value = match k[id].kind {
                Kind::Carry(_) => self.e.lone.as_ref().and_then(|lone| lone.values.get(&k[id].args[0]).copied()),
                _ => {
                    accesses.extend((!self.e.parts.contains_key(&id)).then_some(id));
                    self.e.node(id);
                    self.e.values[id].pop()
                }
            };
            self.e.lone.iter_mut().for_each(|lone| lone.values.extend(value.map(|value| (id, value))));
        }
        // The gang's own code has yet to make them.
        accesses.iter().for_each(|id| _ = self.e.parts.remove(id));
    }

    /// Takes the lane out of the loop by `edge` of `from`, and goes where the gang would once the loop is empty.
    fn rejoin(&mut self, blocks: RangeInclusive<usize>, from: usize, edge: &Edge) {
        let (job, mask) = (self.e.job, self.e.mask);
        let above = |&block: &usize| (block > *blocks.start()).then(|| job.nest.idom[block]);
        for block in std::iter::successors(Some(from), above).map(|index| &job.kernel.blocks[index]) {
            block.params.iter().chain(&block.nodes).for_each(|&id| self.carry(id, mask));
        }
        self.send(edge, mask, job.plan.is_join[edge.to]);
        let edges = job.kernel.blocks[from].edges.iter().filter(|&other| job.plan.splits[from] || other == edge);
        let first = job.plan.next(from, edges.map(|edge| edge.to));
        let mut passed = std::iter::successors(first, |&block| job.plan.next(block, []));
        let next = passed.find(|block| !blocks.contains(block)).expect("the lane waits after the loop");
        self.e.code.go(self.starts[next], &[]);
    }
}
