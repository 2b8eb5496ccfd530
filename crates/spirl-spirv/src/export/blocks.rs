//! Control flow: the order of blocks, merge instructions, branches and phis.

use smallvec::SmallVec;
use spirl_ir::prelude::*;

use super::constants::number_words;
use super::decorations::name_in;
use super::functions::Function;
use super::{Words, encode};
use crate::grammar::operands::{self, Item};
use crate::grammar::{Count, Kind, opcode};
use crate::*;

/// A branch to a block with arguments.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub target: Block,
    /// The label of the block that it leaves.
    from: u32,
    values: EdgeValues,
}

#[derive(Clone, Copy)]
enum EdgeValues {
    /// What a terminator passes to its successor with this index.
    Passed(Op, usize),
    /// Consecutive ids, from this one.
    Joined(u32),
}

pub(super) struct Flow {
    /// The label of the block being written.
    pub label: u32,
    /// Whether the block being written can run more than once.
    pub may_repeat: bool,
    /// The block whose ops go on in the one being written.
    falls_into: Option<Block>,
    is_ordered: Vec<bool>,
    pub edges: Vec<Edge>,
    /// The blocks with arguments, and where in the code their phis go.
    pub phis: Vec<(usize, Block)>,
}

impl Flow {
    pub fn new(ir: &Body) -> Self {
        let is_ordered = vec![false; ir.block_limit()];
        Self { label: 0, may_repeat: false, falls_into: None, is_ordered, edges: Vec::new(), phis: Vec::new() }
    }
}

/// The merge instruction that a header's terminator has before it.
struct Merge {
    opcode: u32,
    operands: Words,
}

/// The merge block of the selection without a region that `block` is the header of.
fn marked_merge(ir: &Body, block: Block) -> Option<Block> {
    let header = ir.previous(ir.last_op(block)?).filter(|&op| ir.is(op, &SELECTION_HEADER))?;
    ir.block_of(ir.users(ir.result(header, 0)).next()?)
}

impl Function<'_, '_> {
    pub fn body(&mut self, region: Region) -> Result {
        for (index, block) in self.order(region, &[]).into_iter().enumerate() {
            self.flow.may_repeat = index > 0 && (self.flow.may_repeat || self.ir.branches_to(block).len() > 1);
            self.start(block, index > 0)?;
            self.contents(block, None, None)?;
        }
        Ok(())
    }

    /// The blocks of `region`, each after those that dominate it and a construct's merge after the construct.
    /// What only the blocks in `last` lead to comes last, and the first of those at the very end.
    fn order(&mut self, region: Region, last: &[Block]) -> SmallVec<Block, 8> {
        let (ir, mut order) = (self.ir, SmallVec::new());
        let is_empty =
            |block| ir.branches_to(block).is_empty() && ir.first_op(block).is_some_and(|op| ir.is(op, &UNREACHABLE));
        let header = ir.blocks(region).nth(usize::from(last.len() > 1));
        ir.blocks(region).take(1).chain(header).for_each(|block| self.flow.is_ordered[block.index()] = true);
        last.iter().for_each(|&block| self.post_order(block, &mut order));
        let kept_last = order.len();
        if let Some(header) = header {
            self.flow.is_ordered[header.index()] = false;
            self.post_order(header, &mut order);
        }
        order.reverse();
        let (mut unreached, at) = (SmallVec::new(), order.len() - kept_last.min(1));
        for block in ir.blocks(region).filter(|&block| !is_empty(block)) {
            let start = unreached.len();
            self.post_order(block, &mut unreached);
            unreached[start..].reverse();
        }
        order.insert_from_slice_copy(at, &unreached);
        order
    }

    fn post_order(&mut self, root: Block, out: &mut SmallVec<Block, 8>) {
        let ir = self.ir;
        let next = |block| marked_merge(ir, block).into_iter().chain(ir.block_successors(block).iter().rev().copied());
        let mut enter = |block: Block| !std::mem::replace(&mut self.flow.is_ordered[block.index()], true);
        let mut stack: SmallVec<_, 8> = enter(root).then(|| (root, next(root))).into_iter().collect();
        while let Some((block, successors)) = stack.last_mut() {
            match successors.find(|&successor| enter(successor)) {
                Some(successor) => stack.push((successor, next(successor))),
                None => {
                    out.push(*block);
                    stack.pop();
                }
            }
        }
    }

    fn start_label(&mut self, label: u32) -> Result {
        (self.flow.label, self.line) = (label, None);
        self.emit(opcode::Label, &[label])
    }

    /// Ends the block being written with a branch to a new one.
    fn split(&mut self) -> Result {
        let label = self.module.new_id();
        self.emit(opcode::Branch, &[label])?;
        self.start_label(label)
    }

    fn start(&mut self, block: Block, has_phis: bool) -> Result {
        if self.flow.falls_into.take() == Some(block) {
            return Ok(());
        }
        let label = self.label(block);
        self.start_label(label)?;
        if has_phis && !self.ir.arguments(block).is_empty() {
            self.flow.phis.push((self.code.len(), block));
        }
        Ok(())
    }

    /// Writes the ops of `block`. `continue_target` is that of the loop whose region holds it.
    fn contents(&mut self, block: Block, mut merge: Option<Merge>, continue_target: Option<Block>) -> Result {
        let (ir, mut unreachable_merge) = (self.ir, None);
        for id in ir.ops(block) {
            let def = ir.def(id);
            if !def.has(Traits::KEEPS_BLOCKS) && ir.successors(id).is_empty() && def != &SELECTION_HEADER {
                self.instruction(id)?;
            } else if def == &SELECTION_HEADER {
                let label = marked_merge(ir, block).map(|merge| self.label(merge));
                let label = label.unwrap_or_else(|| *unreachable_merge.insert(self.module.new_id()));
                merge = Some(selection_merge(self.op.with(id), label));
            } else if def.has(Traits::KEEPS_BLOCKS) {
                self.construct(self.op.with(id))?;
            } else {
                self.branch(self.op.with(id), merge.take(), continue_target)?;
            }
        }
        unreachable_merge
            .map_or(Ok(()), |label| self.start_label(label).and_then(|()| self.emit(opcode::Unreachable, &[])))
    }

    fn construct(&mut self, op: OpRef) -> Result {
        let (ir, region) = (self.ir, op.region(0).id);
        let Some((entry, merge_block)) = ir.entry(region).zip(ir.last_block(region)) else { return Ok(()) };
        if !ir.arguments(entry).is_empty() {
            return Err(op.error("cannot be serialized with arguments on its first block"));
        }
        let merge_label = self.label(merge_block);
        let repeated = self.flow.may_repeat;
        let (order, continue_target) = if op.is(&LOOP) {
            let target = marked_continue_target(ir, region).or(ir.previous_block(merge_block)).unwrap_or(merge_block);
            let order = self.order(region, &[merge_block, target]);
            self.contents(entry, None, Some(order[0]))?;
            self.flow.may_repeat = true;
            self.loop_header(op, order[0], merge_label, target)?;
            (order, Some(target))
        } else {
            self.split()?;
            self.contents(entry, Some(selection_merge(op, merge_label)), None)?;
            (self.order(region, &[merge_block]), None)
        };
        for &block in &order[1..order.len() - 1] {
            self.start(block, true)?;
            self.contents(block, None, continue_target)?;
        }
        self.flow.may_repeat = repeated;
        self.start(merge_block, true)?;
        let given = ir.last_op(merge_block).map_or(&[][..], |merge| ir.operands(merge));
        op.results().zip(given).try_for_each(|(result, &value)| self.forward(result, value))
    }

    /// Makes the id of `from` stand for `to`.
    pub fn forward(&mut self, to: Value, from: Value) -> Result {
        let id = self.id(from);
        self.alias(to, id)
    }

    fn loop_header(&mut self, op: OpRef, header: Block, merge_label: u32, target: Block) -> Result {
        let ir = self.ir;
        let parameters = op.attr("parameters").and_then(Attr::as_array).unwrap_or_default();
        let items = op.attr("loop_control").into_iter().chain(parameters.iter().copied()).map(Item::Attr);
        let pieces = operands::write(&[(Kind::Enum(LoopControl::KIND), Count::One)], items);
        let pieces = pieces.map_err(|complaint| op.error(format_args!("control {complaint}")))?;
        let mut merge = Merge { opcode: opcode::LoopMerge, operands: Words::from(&[merge_label, self.label(target)]) };
        self.module.push_pieces(&mut merge.operands, merge.opcode, &pieces, |_, _| 0)?;
        self.start(header, true)?;
        // The back edge has to reach the block with the merge instruction, which has to end in a plain branch.
        let is_simple =
            |op| !ir.def(op).has(Traits::KEEPS_BLOCKS) && !ir.is(op, &SELECTION_HEADER) && !ir.is(op, &SWITCH);
        if ir.ops(header).all(is_simple)
            && matches!(ir.block_successors(header), [_] | [_, _] if !self.needs_join(header))
        {
            return self.contents(header, Some(merge), Some(target));
        }
        self.emit(merge.opcode, &merge.operands)?;
        self.split()?;
        self.contents(header, None, Some(target))
    }

    /// Whether `block` ends in a conditional branch whose two edges reach one block, which a binary cannot say.
    fn needs_join(&self, block: Block) -> bool {
        let (ir, Some(end)) = (self.ir, self.ir.last_op(block)) else { return false };
        matches!(ir.successors(end), [first, second] if first == second && ir.is(end, &BRANCH_CONDITIONAL))
            && (ir.successor_operands(end, 0) != ir.successor_operands(end, 1) || self.module.version >= Version(6))
    }

    fn passes_the_same(&mut self, op: OpRef, first: usize, second: usize) -> bool {
        op.successor_operands(first).iter().zip(op.successor_operands(second)).all(|(&a, &b)| self.id(a) == self.id(b))
    }

    fn record(&mut self, target: Block, values: EdgeValues) {
        if !self.ir.arguments(target).is_empty() {
            self.flow.edges.push(Edge { target, from: self.flow.label, values });
        }
    }

    fn branch(&mut self, op: OpRef, mut merge: Option<Merge>, structural: Option<Block>) -> Result {
        let (ir, targets) = (self.ir, op.successors());
        self.locate(op.loc())?;
        if op.is(&BRANCH) {
            merge.take_if(|merge| merge.opcode == opcode::SelectionMerge);
            // A construct starts a block anyway, so one that is entered from here alone needs no label besides.
            let starts_construct = ir.first_op(targets[0]).is_some_and(|first| ir.def(first).has(Traits::KEEPS_BLOCKS));
            let is_next = ir.branches_to(targets[0]).len() == 1
                && structural != Some(targets[0])
                && self.labels[targets[0].index()] == 0;
            if merge.is_none() && starts_construct && is_next {
                self.flow.falls_into = Some(targets[0]);
                return ir
                    .arguments(targets[0])
                    .iter()
                    .zip(op.operands())
                    .try_for_each(|(&to, &from)| self.forward(to, from));
            }
        }
        let needs_join = ir.block_of(op.id).is_some_and(|block| self.needs_join(block));
        if needs_join && merge.is_none() {
            return self.join(op);
        }
        // A phi names a block once, so a second edge from it with other values goes through a block of its own.
        let (mut labels, mut detours, mut first_edges) = (Words::new(), Vec::new(), HashMap::new());
        for (index, &target) in targets.iter().enumerate() {
            let first = match targets {
                [first, _] | [first] => {
                    if *first == target {
                        0
                    } else {
                        index
                    }
                }
                _ => *first_edges.entry(target).or_insert(index),
            };
            if first != index && (needs_join || !self.passes_the_same(op, first, index)) {
                labels.push(self.module.new_id());
                detours.push((labels[index], index));
                continue;
            }
            labels.push(self.label(target));
            if first == index {
                self.record(target, EdgeValues::Passed(op.id, index));
            }
        }
        merge.map_or(Ok(()), |merge| self.emit(merge.opcode, &merge.operands))?;
        self.terminator(op, &labels)?;
        for (label, index) in detours {
            self.start_label(label)?;
            self.record(targets[index], EdgeValues::Passed(op.id, index));
            let target = self.label(targets[index]);
            self.emit(opcode::Branch, &[target])?;
        }
        Ok(())
    }

    fn terminator(&mut self, op: OpRef, labels: &[u32]) -> Result {
        if op.is(&BRANCH) {
            return self.emit(opcode::Branch, labels);
        }
        let mut words = Words::from(&[self.id(op.operand(0)), labels[0]]);
        if op.is(&BRANCH_CONDITIONAL) {
            let weights = op.ir.slots(op.id)[0].and_then(Attr::as_array).unwrap_or_default();
            words.extend(
                std::iter::once(labels[1]).chain(weights.iter().filter_map(|&weight| operands::word_of(weight))),
            );
            return self.emit(opcode::BranchConditional, &words);
        }
        if !op.is(&SWITCH) {
            return Err(super::globals::unhandled(op));
        }
        for (literal, &label) in switch_literals(op).zip(&labels[1..]) {
            words.extend(number_words(&literal, op.operand_type(0)).into_iter().chain([label]));
        }
        self.emit(opcode::Switch, &words)
    }

    /// Writes a conditional branch whose edges reach one block as a selection that picks the values, then a branch.
    fn join(&mut self, op: OpRef) -> Result {
        let (header, [arm, merge], target) =
            (self.flow.label, [(); 2].map(|()| self.module.new_id()), op.successors()[0]);
        self.emit(opcode::SelectionMerge, &[merge, 0])?;
        self.terminator(op, &[arm, merge])?;
        self.start_label(arm)?;
        self.emit(opcode::Branch, &[merge])?;
        self.start_label(merge)?;
        let first = self.module.bound;
        self.module.bound += op.successor_operands(0).len() as u32;
        for (id, (&if_true, &if_false)) in (first..).zip(op.successor_operands(0).iter().zip(op.successor_operands(1)))
        {
            let operands = [self.module.type_id(op.ty(if_true))?, id, self.id(if_true), arm, self.id(if_false), header];
            self.emit(opcode::Phi, &operands)?;
        }
        self.record(target, EdgeValues::Joined(first));
        let target = self.label(target);
        self.emit(opcode::Branch, &[target])
    }

    /// Writes the phis of `block`, once the edges are sorted.
    pub fn phis(&mut self, block: Block, out: &mut Vec<u32>) -> Result {
        let (ir, start) = (self.ir, self.flow.edges.partition_point(|edge| edge.target < block));
        let edges = start..self.flow.edges.partition_point(|edge| edge.target <= block);
        for (position, &argument) in ir.arguments(block).iter().enumerate() {
            let mut words = Words::from(&[self.module.type_id(ir.ty(argument))?, self.id(argument)]);
            for index in edges.clone() {
                let edge = self.flow.edges[index];
                let value = match edge.values {
                    EdgeValues::Passed(op, successor) => self.id(ir.successor_operands(op, successor)[position]),
                    EdgeValues::Joined(first) => first + position as u32,
                };
                words.extend([value, edge.from]);
            }
            self.module.name(words[1], name_in(ir.value_loc(argument)))?;
            if !encode(out, if edges.is_empty() { opcode::Undef } else { opcode::Phi }, &words) {
                return Err(self.module.too_long());
            }
        }
        Ok(())
    }
}

fn selection_merge(op: OpRef, label: u32) -> Merge {
    let control = SelectionControl::of(op.ir.slots(op.id)[0]).map_or(0, |control| control.0);
    Merge { opcode: opcode::SelectionMerge, operands: Words::from(&[label, control]) }
}
