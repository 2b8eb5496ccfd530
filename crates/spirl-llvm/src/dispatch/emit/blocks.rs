//! The blocks of a kernel, as its plan has them. Values cross edges in variables, which LLVM turns into phis.

use spirl_ir::prelude::*;

use super::structure::Odds;
use super::{Emitter, Held};
use crate::dispatch::kernel::{Edge, Id, Kind};
use crate::dispatch::plan::Lanes;
use crate::expr::Expr;

/// The variables of one value, and their type.
pub(super) type Slots<'c> = (Held<'c>, Type);

pub(super) struct Walk<'e, 'c> {
    pub e: &'e mut Emitter<'c>,
    /// The llvm block that each block starts with.
    pub starts: Vec<Block>,
    /// The same for the copy of each loop that has one for a lone lane, by its header.
    pub copies: HashMap<usize, Block>,
    masks: Vec<Expr<'c>>,
    /// The variable that gathers the lanes for each block that has one.
    pub gatherers: Vec<Option<Slots<'c>>>,
    /// The variables of each parameter and each carry.
    pub slots: HashMap<Id, Slots<'c>>,
    /// The carries of each value.
    carries: HashMap<Id, Few<Id>>,
    /// The variables to clear at the end of each block, so that LLVM need not keep what they held before.
    cleared: Vec<Vec<Slots<'c>>>,
    /// Whether an edge to each block has been written.
    is_reached: Vec<bool>,
}

impl<'c> Emitter<'c> {
    /// Writes the whole kernel from the current block on, and goes to `exit`.
    pub(super) fn blocks(&mut self, exit: Block) {
        let (k, code, all) = (self.job.kernel, self.code, self.mask);
        let count = k.blocks.len();
        let mut walk = Walk {
            starts: (0..count).map(|index| if index == 0 { code.here() } else { code.block(&[]) }).collect(),
            copies: HashMap::new(),
            masks: vec![all; count],
            gatherers: vec![None; count],
            slots: HashMap::new(),
            carries: HashMap::new(),
            cleared: vec![Vec::new(); count],
            is_reached: vec![false; count],
            e: self,
        };
        walk.declare();
        for index in 0..count {
            code.enter(walk.starts[index]);
            if k.blocks[index].edges.is_empty() { code.go(exit, &[]) } else { walk.block(index) }
        }
    }
}

impl<'c> Walk<'_, 'c> {
    fn new_slots(&mut self, count: Option<usize>, ty: Type) -> Slots<'c> {
        let ty = if count.is_some() { ty } else { self.e.wide(ty) };
        let slots: Held = (0..count.unwrap_or(1)).map(|_| self.e.code.variable(ty)).collect();
        self.e.slots.extend(&slots);
        (slots, ty)
    }

    fn slots_for(&mut self, id: Id) -> Slots<'c> {
        self.new_slots(self.e.scalars(self.e.job.shapes[id]), self.e.job.kernel[id].ty)
    }

    fn declare(&mut self) {
        let (k, nest, plan, shapes) = (self.e.job.kernel, self.e.job.nest, self.e.job.plan, self.e.job.shapes);
        for (index, block) in k.blocks.iter().enumerate() {
            if plan.lanes[index] == Lanes::Gathered {
                self.gatherers[index] = Some(self.new_slots(None, Type::I32));
                self.cleared[nest.parent[index]].extend(self.gatherers[index].clone());
            }
            for &param in &block.params {
                let slots = self.slots_for(param);
                self.cleared[nest.parent[index]].extend(plan.is_join[index].then(|| slots.clone()));
                self.slots.insert(param, slots);
            }
            for (id, node) in block.nodes.iter().map(|&id| (id, &k[id])) {
                let Kind::Carry(header) = node.kind else { continue };
                let mut others = self.carries.get(&node.args[0]).into_iter().flatten();
                let twin = others.find(|&&other| k[other].kind == node.kind && shapes[other] == shapes[id]).copied();
                let slots = twin.map(|twin| self.slots[&twin].clone()).unwrap_or_else(|| self.slots_for(id));
                if twin.is_none() {
                    self.carries.entry(node.args[0]).or_default().push(id);
                    self.cleared[nest.parent[header]].push(slots.clone());
                }
                self.slots.insert(id, slots);
            }
        }
    }

    pub fn read((slots, ty): &Slots<'c>) -> Held<'c> {
        slots.iter().map(|slot| slot.load(*ty)).collect()
    }

    /// Gives the variables of `target` the value `source`: in the lanes of `mask`, or else in all.
    fn write(&self, target: Id, source: Id, mask: Option<Expr<'c>>) {
        let (slots, ty) = &self.slots[&target];
        for (slot, value) in slots.iter().zip(self.e.held_as(source, self.e.job.shapes[target])) {
            slot.store(mask.filter(|_| ty.is_vector()).map_or(value, |mask| mask.lt(0).select(value, slot.load(*ty))));
        }
    }

    /// Keeps what `id` is in the lanes of `mask` for its uses after its loop.
    pub fn carry(&self, id: Id, mask: Expr<'c>) {
        self.carries.get(&id).into_iter().flatten().for_each(|&carry| self.write(carry, id, Some(mask)));
    }

    /// Sends the lanes of `mask` along `edge`, to where other lanes may be waiting if it `joins_others`.
    pub fn send(&self, edge: &Edge, mask: Expr<'c>, joins_others: bool) {
        if let Some(gatherer) = &self.gatherers[edge.to] {
            gatherer.0[0].store(if joins_others { mask | Self::read(gatherer)[0] } else { mask });
        }
        for (&param, &arg) in self.e.job.kernel.blocks[edge.to].params.iter().zip(&edge.args) {
            self.write(param, arg, joins_others.then_some(mask));
        }
    }

    fn block(&mut self, index: usize) {
        let (k, nest, plan, code) = (self.e.job.kernel, self.e.job.nest, self.e.job.plan, self.e.code);
        let (block, waiting) = (&k.blocks[index], plan.next(index, []));
        if let Some(gatherer) = &self.gatherers[index] {
            self.masks[index] = Self::read(gatherer)[0];
            // Only lanes that run can come to a header.
            if let Some(next) = waiting.filter(|_| nest.latch[index].is_none()) {
                let body = code.block(&[]);
                code.branch(self.masks[index].lt(0).any(), Odds::Even, [body, self.starts[next]]);
                code.enter(body);
            }
        } else if plan.lanes[index] == Lanes::Inherited {
            self.masks[index] = self.masks[nest.parent[index]];
        }
        let mask = self.masks[index];
        (self.e.mask, self.e.is_alone) = (mask, waiting.is_none_or(|next| k.blocks[next].edges.is_empty()));
        for &id in block.params.iter().chain(&block.nodes) {
            match self.slots.get(&id) {
                Some(slots) => self.e.values[id] = Self::read(slots),
                None => self.e.node(id),
            }
            self.carry(id, mask);
        }
        for (slots, ty) in &self.cleared[index] {
            slots.iter().for_each(|slot| slot.store(code.int(*ty, 0)));
        }
        match block.condition {
            Some(condition) if plan.splits[index] => {
                let holds = self.e.vector(condition).resize(Type::I32, true);
                self.leave(index, &[(&block.edges[0], mask & holds), (&block.edges[1], mask & !holds)]);
            }
            Some(condition) => {
                let arms = [code.block(&[]), code.block(&[])];
                code.branch(self.e.scalar(condition, 0), Odds::Even, arms);
                for (arm, edge) in arms.into_iter().zip(&block.edges) {
                    code.enter(arm);
                    self.leave(index, &[(edge, mask)]);
                }
            }
            None => self.leave(index, &[(&block.edges[0], mask)]),
        }
    }

    /// Sends the lanes of each mask along its edge, and goes to the next block.
    fn leave(&mut self, from: usize, edges: &[(&Edge, Expr<'c>)]) {
        let (nest, plan) = (self.e.job.nest, self.e.job.plan);
        for &(edge, mask) in edges {
            let is_first = !std::mem::replace(&mut self.is_reached[edge.to], true);
            let joins_others = plan.is_join[edge.to] && !(is_first && nest.header[from] == nest.header[edge.to]);
            self.send(edge, mask, joins_others);
        }
        let next = plan.next(from, edges.iter().map(|edge| edge.0.to)).expect("there is an edge");
        self.go_on(from, next, edges[0].1);
    }
}
