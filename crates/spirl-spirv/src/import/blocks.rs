//! The body of a function: its blocks and regions, and the branches between them.
//!
//! The op of a construct starts the block that follows it, as in MLIR. A value that is used after its construct
//! becomes a result, so those ops are made last, and until then placeholders stand for their results.

use spirl_ir::prelude::*;

use super::binary::{FunctionSpan, Inst};
use super::flow::{Flow, literal_words};
use super::globals::Globals;
use super::instructions::Code;
use crate::grammar::opcode;
use crate::grammar::operands::{self, Read};
use crate::*;

/// The blocks that a construct with a region has besides those of its nodes.
#[derive(Clone, Copy)]
struct Frame {
    entry: Block,
    merge: Block,
    /// The block outside that its op starts.
    after: Block,
}

struct Assembly<'a, 'g> {
    code: Code<'a, 'g>,
    flow: &'a Flow<'g>,
    /// The block with the instructions of each node, and the line in force at its end.
    blocks: Vec<(Block, Loc)>,
    frames: Vec<Option<Frame>>,
    /// The blocks of each construct's region, apart from its frame.
    members: Vec<Vec<Block>>,
    /// For each loop, the block that branches back.
    backs: Vec<Option<Block>>,
    /// For each construct, whether MLIR makes its region before those around it.
    is_early: Vec<bool>,
    /// The ops of those constructs.
    early_ops: HashSet<Op>,
    /// For each block, the construct whose ordering has last seen it.
    seen: Vec<usize>,
    /// The ids that the phis of the second node take from the first.
    incoming: HashMap<(usize, usize), Few<u32>>,
}

pub fn build(globals: &Globals, span: &FunctionSpan, ir: &mut Body, op: &OpRef) -> Result {
    ir.reserve(span.len() * 3 / 2, 0);
    let is_shader = op
        .outer
        .and_then(|module| Vce::of(module.attr("vce_triple")))
        .is_none_or(|vce| !vce.capabilities.contains(&Capability::Kernel));
    let instructions = span.clone().skip(1).map(|index| globals.binary.get(index));
    if op.is(&ARM_GRAPH) {
        return Code::new(globals, span, ir, op, &[Default::default()]).graph(instructions);
    }
    let flow = Flow::new(globals, span, is_shader)?;
    if flow.nodes.is_empty() {
        return Ok(());
    }
    let count = flow.constructs.len();
    let mut assembly = Assembly {
        code: Code::new(globals, span, ir, op, &flow.constructs),
        flow: &flow,
        blocks: Vec::new(),
        frames: Vec::new(),
        members: vec![Vec::new(); count],
        backs: vec![None; count],
        is_early: Vec::new(),
        early_ops: HashSet::new(),
        seen: Vec::new(),
        incoming: HashMap::new(),
    };
    assembly.make_blocks();
    for parameter in instructions.take_while(|inst| inst.opcode() != opcode::Label) {
        if parameter.opcode() == opcode::FunctionParameter {
            let argument = assembly.argument(assembly.blocks[0].0, parameter)?;
            assembly.code.define(parameter, argument);
        }
    }
    (0..flow.nodes.len()).try_for_each(|node| assembly.fill(node))?;
    assembly.find_early();
    (0..flow.nodes.len()).try_for_each(|node| assembly.terminate(node))?;
    (1..count).rev().try_for_each(|construct| assembly.close(construct))?;
    assembly.close_function();
    ir.trim();
    Ok(())
}

impl<'g> Assembly<'_, 'g> {
    /// The construct whose region holds the instructions of `node`.
    fn home(&self, node: usize) -> usize {
        self.flow.loop_of(node).unwrap_or_else(|| self.flow.constructs[self.flow.nodes[node].outer.unwrap_or(0)].region)
    }

    /// The construct with a region whose op starts the block of `node`.
    fn started_by(&self, node: usize) -> Option<usize> {
        let it = &self.flow.nodes[node];
        let has_other_edges = it.is_continue_target || self.flow.loop_of(node).is_some();
        it.merges.filter(|&construct| !self.flow.constructs[construct].is_flat && !has_other_edges)
    }

    fn new_block(&mut self, construct: usize) -> Block {
        let block = self.code.b.create_block();
        self.members[construct].push(block);
        block
    }

    fn make_blocks(&mut self) {
        let flow = self.flow;
        self.blocks = (0..flow.nodes.len()).map(|node| (self.new_block(self.home(node)), Loc::UNKNOWN)).collect();
        for (index, it) in flow.constructs.iter().enumerate() {
            let frame = (index > 0 && !it.is_flat).then(|| Frame {
                entry: self.code.b.create_block(),
                merge: self.code.b.create_block(),
                after: match self.started_by(it.merge) {
                    Some(_) => self.blocks[it.merge].0,
                    None => self.new_block(flow.constructs[it.parent].region),
                },
            });
            self.frames.push(frame);
        }
    }

    /// The block that a branch from outside the constructs of `node` goes to.
    fn entrance(&self, node: usize) -> Block {
        self.flow.loop_of(node).and_then(|it| self.frames[it]).map_or(self.blocks[node].0, |frame| frame.after)
    }

    fn argument(&mut self, block: Block, inst: Inst) -> Result<Value> {
        let (ty, loc) = (self.code.ty(inst)?, self.code.globals.loc(inst, Loc::UNKNOWN));
        Ok(self.code.b.add_argument(block, ty, loc))
    }

    fn arguments(&mut self, block: Block, node: usize) -> Result<Few<Value>> {
        self.flow.nodes[node].phis.iter().map(|&phi| self.argument(block, phi)).collect()
    }

    fn enter(&mut self, node: usize) {
        (self.code.region, self.code.is_live) = (self.home(node), self.flow.nodes[node].is_live);
        self.code.line = self.blocks[node].1;
        self.code.b.append_to(self.blocks[node].0);
    }

    /// Makes the arguments and the ops of a node, but for its terminator.
    fn fill(&mut self, node: usize) -> Result {
        let (flow, block) = (self.flow, self.blocks[node].0);
        let it = &flow.nodes[node];
        let mut merged = Few::new();
        if let Some((construct, frame)) = it.merges.and_then(|construct| Some((construct, self.frames[construct]?))) {
            merged = self
                .arguments(frame.merge, node)?
                .into_iter()
                .map(|value| self.code.result_for(construct, value))
                .collect();
        }
        let values = if self.started_by(node).is_some() { merged } else { self.arguments(block, node)? };
        if let Some(frame) = flow.loop_of(node).and_then(|it| self.frames[it]) {
            let initial = self.arguments(frame.after, node)?;
            self.code.b.loc = self.code.globals.loc(Inst { id: 0, ..it.label }, Loc::UNKNOWN);
            self.code.b.append_to(frame.entry).branch(&BRANCH, &[], &[(block, &initial)]);
        }
        self.enter(node);
        for (&phi, value) in it.phis.iter().zip(values) {
            if node == 0 || !phi.operands.len().is_multiple_of(2) {
                return Err(phi.error("is malformed, or in the first block of its function"));
            }
            self.code.define(phi, value);
            self.code.decorate_argument(phi, value);
            for &[value, parent] in phi.operands.as_chunks().0 {
                self.incoming.entry((flow.node(parent, phi)?, node)).or_default().push(value);
            }
        }
        for inst in it.instructions.clone().map(|index| self.code.globals.binary.get(index)) {
            if !matches!(inst.opcode(), opcode::Phi | opcode::SelectionMerge | opcode::LoopMerge) {
                self.code.instruction(inst)?;
            }
        }
        self.blocks[node].1 = self.code.line;
        Ok(())
    }

    /// MLIR makes the regions from the outside in, but first splits off the branch of each selection whose header has
    /// more in it, which puts that selection last. A construct that has only such selections around it comes first.
    fn find_early(&mut self) {
        let mut is_late = vec![true];
        self.is_early = vec![false];
        for it in &self.flow.constructs[1..] {
            let header = &self.flow.nodes[it.header];
            // A condition from outside the function gets an op in the header.
            let is_bare = self.code.b.first_op(self.blocks[it.header].0).is_none()
                && header.merges.is_none()
                && header.end.operands.first().is_some_and(|&id| self.code.globals.binary.function_of(id).is_some());
            let is_split = it.continue_target.is_none() && !is_bare;
            self.is_early.push(is_late[it.parent] && !is_split);
            is_late.push(is_late[it.parent] && is_split);
        }
    }

    /// The block that the edge between two nodes goes to, and the values that it passes.
    fn edge(&mut self, from: usize, to: usize) -> Result<(Block, Few<Value>)> {
        let (flow, end) = (self.flow, self.flow.nodes[from].end);
        if flow.is_cut(from, to) {
            let block = self.new_block(flow.constructs[flow.inside(from)].region);
            self.code.b.detour(Position::End(block), |b| b.op(&UNREACHABLE, &[], &[]));
            return Ok((block, Few::new()));
        }
        let holder = flow.reach(from, to);
        let target = match holder.and_then(|it| self.frames[it]) {
            Some(frame) if holder == flow.nodes[to].merges => frame.merge,
            Some(_) if holder == flow.loop_of(to) => self.blocks[to].0,
            _ => self.entrance(to),
        };
        let phis = &flow.nodes[to].phis;
        let ids = phis.first().and_then(|_| self.incoming.get(&(from, to)).cloned()).unwrap_or_default();
        if ids.len() != phis.len() {
            return Err(phis
                .first()
                .unwrap_or(&end)
                .error("does not have one value for each block that branches to it"));
        }
        Ok((target, ids.into_iter().zip(phis).map(|(id, &phi)| self.code.value(id, phi)).collect::<Result<_>>()?))
    }

    fn terminate(&mut self, node: usize) -> Result {
        let (flow, it) = (self.flow, &self.flow.nodes[node]);
        self.enter(node);
        self.code.b.loc = self.code.globals.loc(it.end, self.code.line);
        if it.end.opcode() == opcode::Branch && it.heads.is_none() && flow.is_cut(node, it.successors[0]) {
            self.code.b.op(&UNREACHABLE, &[], &[]);
            return Ok(());
        } else if it.successors.is_empty() {
            return self.code.exit(it.end, node == 0);
        }
        let selector: Few<_> = match it.end.opcode() {
            opcode::Branch => Few::new(),
            _ => [self.code.value(it.end.operands[0], it.end)?].into(),
        };
        // The cases of a switch that share a block share the values that they pass.
        let mut distinct = it.successors.clone();
        distinct.sort_unstable();
        distinct.dedup();
        let mut edges: Few<_> = std::iter::repeat_n(None, distinct.len()).collect();
        let position = |next| distinct.partition_point(|&other| other < next);
        for &next in &it.successors {
            if edges[position(next)].is_none() {
                edges[position(next)] = Some(self.edge(node, next)?);
            }
        }
        self.open_terminator_block(node)?;
        let targets = it.successors.iter().filter_map(|&next| edges[position(next)].as_ref());
        let targets: Few<_> = targets.map(|(block, values)| (*block, &values[..])).collect();
        let (def, attr) = match (it.end.opcode(), selector.first()) {
            (opcode::Switch, Some(&selector)) => {
                (&SWITCH, ("literals", self.literals(it.end, types::literal_type(self.code.b.ty(selector)))?))
            }
            (opcode::BranchConditional, _) => {
                let weights = Some(&it.end.operands[3..]).filter(|weights| weights.iter().any(|&weight| weight > 0));
                (
                    &BRANCH_CONDITIONAL,
                    ("branch_weights", weights.map(|all| words_attr(all.iter().map(|&it| it as i32)))),
                )
            }
            _ => (&BRANCH, ("", None)),
        };
        let op = self.code.b.branch(def, &selector, &targets);
        attr.1.into_iter().for_each(|value| self.code.b.set_attr(op, attr.0, value));
        let goes_back = |&construct: &usize| flow.constructs[construct].back == Some(node);
        if let Some(construct) = it.successors.iter().filter_map(|&next| flow.loop_of(next)).find(goes_back) {
            self.backs[construct] = self.code.b.block_of(op);
        }
        Ok(())
    }

    fn literals(&self, inst: Inst, ty: Type) -> Result<Option<Attr>> {
        let words = literal_words(self.code.globals, inst)?;
        let literals = inst.operands[2..].chunks(words + 1).map(|case| super::constants::number(ty, &case[..words]));
        let literals: Vec<_> = literals.collect::<Option<_>>().ok_or_else(|| inst.error("has no integer selector"))?;
        Ok((!literals.is_empty()).then(|| Attr::dense(Type::vector(&[literals.len() as i64], ty), literals)))
    }

    /// Moves on to where the terminator of a header goes, or marks it as a header where it is.
    fn open_terminator_block(&mut self, node: usize) -> Result {
        let (flow, it) = (self.flow, &self.flow.nodes[node]);
        let Some((construct, merge)) = it.heads.zip(it.merge) else { return Ok(()) };
        let (through, next) = match self.frames[construct] {
            // A loop of one block needs another to branch back from.
            Some(_) if flow.constructs[construct].back == Some(node) => [self.new_block(construct); 2].into(),
            Some(frame) if merge.opcode() == opcode::SelectionMerge => (frame.after, frame.entry),
            Some(_) => return Ok(()),
            None if it.end.opcode() == opcode::Branch => return Ok(()),
            None => {
                let control = [("selection_control", control_of(merge)?.0)];
                let token = self.code.b.value_with(&SELECTION_HEADER, &[], Type::NONE, &control);
                let start = self.code.b.start(self.entrance(flow.constructs[construct].merge));
                self.code.b.detour(start, |b| b.op(&SELECTION_MERGE, &[token], &[]));
                return Ok(());
            }
        };
        self.code.b.branch(&BRANCH, &[], &[(through, &[])]);
        self.code.b.append_to(next);
        Ok(())
    }

    /// Makes the op of a construct, once all in it is made.
    fn close(&mut self, construct: usize) -> Result {
        let (flow, it) = (self.flow, &self.flow.constructs[construct]);
        let (Some(frame), Some(inst)) = (self.frames[construct], flow.nodes[it.header].merge) else { return Ok(()) };
        let order = self.order(construct, frame);
        let ranked = if self.code.results[construct].len() > 1 { &order[..] } else { &[] };
        let position: HashMap<_, _> = ranked.iter().zip(1..).map(|(&block, index)| (block, index)).collect();
        let (b, mut results) = (&mut self.code.b, std::mem::take(&mut self.code.results[construct]));
        let phis = b.arguments(frame.merge).len();
        let merged: Few<_> = results.extract_if(.., |pair| b.argument_block(pair.0) == Some(frame.merge)).collect();
        // An inner result that has been made since it was asked for stands in for its placeholder.
        results.iter_mut().for_each(|pair| pair.0 = self.code.made.get(&pair.0).copied().unwrap_or(pair.0));
        // MLIR's order: the results of ops block by block, and then arguments.
        results.sort_by_key(|&(value, _)| {
            let (op, block) = (b.defining_op(value), b.defining_block(value).and_then(|block| position.get(&block)));
            (op.is_none(), block, op.is_some_and(|op| b.regions(op).is_empty()), value)
        });
        let (values, placeholders): (Few<_>, Few<_>) = merged.into_iter().chain(results).unzip();

        b.loc = self.code.globals.loc(inst, self.blocks[it.header].1);
        b.append_to(frame.merge).op(&MERGE, &values, &[]);
        let is_marker = |op| b.is(op, &SELECTION_MERGE) || b.is(op, &CONTINUE_TARGET);
        let start = b.ops(frame.after).find(|&op| !is_marker(op)).map_or(Position::End(frame.after), Position::Before);
        let ((control, parameters), types) = (control_of(inst)?, b.types(&values));
        let def = if it.continue_target.is_some() { &LOOP } else { &SELECTION };
        let op = b.seek(start).op_with(def, &[], &types, &[(def.attrs[0].name, control)]);
        parameters.into_iter().for_each(|parameters| b.set_attr(op, "parameters", parameters));
        self.early_ops.extend(self.is_early[construct].then_some(op));
        let region = b.regions(op)[0];
        order.into_iter().for_each(|block| b.move_block(block, region, None));
        for (placeholder, result) in placeholders.into_iter().zip(b.results(op)) {
            b.replace_uses(placeholder, result);
            self.code.made.insert(placeholder, result);
        }
        if self.started_by(it.merge).is_none() {
            let (next, b) = (self.entrance(it.merge), &mut self.code.b);
            let passed = b.results(op).slice(0..phis).to_few();
            b.append_to(frame.after).branch(&BRANCH, &[], &[(next, &passed)]);
        }
        Ok(())
    }

    /// Drops the blocks of a construct that only lead on to a selection, which MLIR does not make.
    fn skip_empty_headers(&mut self, construct: usize, kept: &[Block]) {
        let b = &mut self.code.b;
        self.members[construct].retain(|&block| {
            let only = b
                .first_op(block)
                .filter(|&op| b.is(op, &BRANCH) && b.arguments(block).is_empty() && !kept.contains(&block));
            let next = only
                .map(|op| b.successors(op)[0])
                .filter(|&next| b.first_op(next).is_some_and(|op| b.is(op, &SELECTION)));
            let Some((only, next)) = only.zip(next).filter(|&(_, next)| next != block) else { return true };
            for (branch, index) in spirl_pass::regions::edges_to(b, block) {
                b.set_successor(branch, index, next);
            }
            b.erase(only);
            false
        });
    }

    /// The blocks of a construct's region, as MLIR orders them: breadth first, and through the constructs inside too
    /// unless it has made their regions already.
    fn order(&mut self, construct: usize, frame: Frame) -> Vec<Block> {
        let it = &self.flow.constructs[construct];
        let (header, back) = (it.continue_target.map(|_| self.blocks[it.header].0), self.backs[construct]);
        // Where the body simply runs into the continue target, the block that branches back serves as well.
        let is_needed = |&target: &usize| target != it.header && !it.falls_into_target;
        let target = it.continue_target.filter(is_needed).map(|target| self.entrance(target));
        if let Some(target) = target.filter(|&target| Some(target) != back) {
            let start = self.code.b.start(target);
            self.code.b.seek(start).op(&CONTINUE_TARGET, &[], &[]);
        }
        self.skip_empty_headers(construct, header.as_slice());
        let (ir, mut visited) = (&self.code.b, vec![frame.entry]);
        self.seen.resize(ir.block_limit(), 0);
        let mut is_new = |block: Block| std::mem::replace(&mut self.seen[block.index()], construct) != construct;
        back.into_iter().chain([frame.entry, frame.merge]).for_each(|block| _ = is_new(block));
        let (mut others, mut done) = (self.members[construct].iter(), 0);
        while let Some(&block) = visited.get(done) {
            let successors = ir.block_successors(block).iter().map(|&next| step(ir, next, &self.early_ops));
            visited.extend(successors.filter(|&next| is_new(next)));
            done += 1;
            if done == visited.len() {
                visited.extend(others.find(|&&block| is_new(block)));
            }
        }
        let mut order: Vec<_> = visited.into_iter().filter(|&block| ir.region_of(block).is_none()).collect();
        order.extend(back.into_iter().chain([frame.merge]));
        order
    }

    fn close_function(&mut self) {
        self.skip_empty_headers(0, &[self.blocks[0].0]);
        let flow = self.flow;
        let mut mention = vec![usize::MAX; self.code.b.block_limit()];
        self.blocks.iter().zip(&flow.nodes).for_each(|(block, node)| mention[block.0.index()] = node.mention);
        for (frame, it) in self.frames.iter().zip(&flow.constructs) {
            // A construct stands where its header did.
            frame.iter().for_each(|frame| mention[frame.after.index()] = flow.nodes[it.header].mention);
        }
        let (mut order, b) = (std::mem::take(&mut self.members[0]), &mut self.code.b);
        order.sort_by_cached_key(|&block| {
            let has_regions = b.first_op(block).is_some_and(|op| !b.regions(op).is_empty());
            (mention[block.index()], has_regions && block != self.blocks[0].0)
        });
        let root = b.roots()[0];
        order.into_iter().for_each(|block| b.move_block(block, root, None));
    }
}

/// The block that stands for the target of a branch to `block` in the binary: the header of a construct that starts it,
/// unless that is `closed`, or for a merge block, the block that its construct starts.
fn step(ir: &Body, block: Block, closed: &HashSet<Op>) -> Block {
    let inner = match ir.first_op(block) {
        Some(op) if ir.is(op, &MERGE) => ir.parent(op).and_then(|construct| ir.block_of(construct)),
        Some(op) if ir.def(op).has(Traits::KEEPS_BLOCKS) && !closed.contains(&op) => {
            ir.blocks(ir.regions(op)[0]).nth(usize::from(ir.is(op, &LOOP)))
        }
        _ => None,
    };
    inner.unwrap_or(block)
}

/// The control of a merge instruction, and its parameters.
fn control_of(inst: Inst) -> Result<(Attr, Option<Attr>)> {
    let read = operands::read(&inst.row.operands, inst.operands).map_err(|complaint| inst.error(complaint))?;
    if inst.opcode() == opcode::SelectionMerge {
        return Ok((SelectionControl(inst.operands[1]).attr(), None));
    }
    let parameters =
        read[3..].iter().filter_map(|operand| if let Read::Literal(word) = operand { Some(*word) } else { None });
    Ok((LoopControl(inst.operands[2]).attr(), (read.len() > 3).then(|| Attr::array(parameters))))
}
