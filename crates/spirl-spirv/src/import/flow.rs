//! The blocks of a function, and the constructs that its merge instructions make of them.

use std::ops::Range;

use spirl_ir::MAX_NESTING;
use spirl_ir::prelude::*;

use super::Regions;
use super::binary::{Binary, FunctionSpan, Inst};
use super::globals::Globals;
use crate::grammar::opcode;
use crate::ops::regular::is_exit;
use crate::types::literal_type;

/// One block of the binary.
pub struct Node<'a> {
    pub label: Inst<'a>,
    /// The instructions between its label and its terminator.
    pub instructions: Range<usize>,
    pub phis: Vec<Inst<'a>>,
    pub merge: Option<Inst<'a>>,
    pub end: Inst<'a>,
    pub successors: Few<usize>,
    /// The construct in which it is entered.
    pub outer: Option<usize>,
    /// Whether nothing leads to it from the function's entry, not even a merge instruction.
    is_stray: bool,
    /// The construct that it is the header of.
    pub heads: Option<usize>,
    /// The construct that it is the merge block of.
    pub merges: Option<usize>,
    pub is_continue_target: bool,
    /// Whether branches lead to it from the function's entry.
    pub is_live: bool,
    /// Its place among the blocks in the order that they are first named.
    pub mention: usize,
}

/// A selection or a loop. The first of a function's stands for the function.
#[derive(Clone, Default)]
pub struct Construct {
    pub parent: usize,
    pub depth: u32,
    pub header: usize,
    pub merge: usize,
    /// For a loop, the continue target.
    pub continue_target: Option<usize>,
    /// For a loop, the block that branches back.
    pub back: Option<usize>,
    /// For a loop, whether the only way to its continue target leaves no selection and has no choice but to break.
    pub falls_into_target: bool,
    target_edges: u32,
    /// Whether it is a selection that is left early, and so has no region.
    pub is_flat: bool,
    /// The innermost construct with a region that is or holds it.
    pub region: usize,
}

pub struct Flow<'a> {
    pub nodes: Vec<Node<'a>>,
    pub constructs: Vec<Construct>,
    binary: &'a Binary<'a>,
    is_shader: bool,
    regions: Regions,
}

/// How many words each literal of the `OpSwitch` `inst` has.
pub fn literal_words(globals: &Globals, inst: Inst) -> Result<usize> {
    let selector = globals.binary.defining(inst.first::<2>()?[0], inst)?;
    let width = globals
        .types
        .get(selector.ty)
        .map(literal_type)
        .and_then(Type::as_integer)
        .map(|(width, _)| width.div_ceil(32) as usize);
    width
        .filter(|words| (inst.operands.len() - 2).is_multiple_of(words + 1))
        .ok_or_else(|| inst.error("has malformed cases"))
}

impl<'a> Flow<'a> {
    pub fn new(globals: &Globals<'a>, span: &FunctionSpan, is_shader: bool) -> Result<Self> {
        let (binary, regions) = (globals.binary, globals.regions);
        let mut flow = Self { nodes: Vec::new(), constructs: Vec::new(), binary, is_shader, regions };
        flow.split(span)?;
        flow.connect(globals)?;
        if regions == Regions::None {
            flow.nodes.iter_mut().for_each(|node| node.merge = None);
        }
        match flow.structure() {
            // In a kernel merge instructions are hints, which need not make constructs.
            Err(_) if !is_shader && regions != Regions::All => {
                for node in &mut flow.nodes {
                    (node.merge, node.outer, node.heads, node.merges) = (None, None, None, None);
                    (node.is_continue_target, node.is_stray) = (false, false);
                }
                flow.structure()
            }
            other => other,
        }
        .map(|()| flow)
    }

    fn split(&mut self, span: &FunctionSpan) -> Result {
        let mut open: Option<Node> = None;
        for index in span.clone().skip(1) {
            let number = self.binary.opcode(index);
            if open.is_some() && !(opcode::Phi..=opcode::Switch).contains(&number) && !is_exit(number) {
                continue;
            }
            let inst = self.binary.get(index);
            match (inst.opcode(), &mut open) {
                (opcode::Label, None) => {
                    open = Some(Node {
                        label: inst,
                        instructions: index + 1..index + 1,
                        phis: Vec::new(),
                        merge: None,
                        end: inst,
                        successors: Few::new(),
                        outer: None,
                        is_stray: false,
                        heads: None,
                        merges: None,
                        is_continue_target: false,
                        is_live: false,
                        mention: usize::MAX,
                    });
                }
                (opcode::FunctionParameter, None) if self.nodes.is_empty() => {}
                // Debug information may stand between blocks, where it says nothing of any instruction.
                (opcode::Line | opcode::NoLine | opcode::ExtInst | opcode::Nop, None) => {}
                (_, None) => return Err(inst.error("is outside any block")),
                (opcode::Label, _) => return Err(inst.error("starts a block before the one before it has ended")),
                (opcode::Phi, Some(node)) => node.phis.push(inst),
                (opcode::SelectionMerge | opcode::LoopMerge, Some(node)) => node.merge = Some(inst),
                (number, Some(node)) if is_exit(number) || (opcode::Branch..=opcode::Switch).contains(&number) => {
                    (node.instructions.end, node.end) = (index, inst);
                    self.nodes.extend(open.take());
                }
                _ => {}
            }
        }
        open.map_or(Ok(()), |node| Err(node.label.error("starts a block without a terminator")))
    }

    fn labelled(&self, label: u32) -> Option<usize> {
        let start = self.binary.index_of(label)? + 1;
        self.nodes.binary_search_by_key(&start, |node| node.instructions.start).ok()
    }

    pub fn node(&self, label: u32, user: Inst) -> Result<usize> {
        self.labelled(label)
            .ok_or_else(|| user.error(format_args!("names id {label}, which is no block of its function")))
    }

    fn connect(&mut self, globals: &Globals) -> Result {
        let mut mentions = 0..;
        for index in 0..self.nodes.len() {
            let end = self.nodes[index].end;
            let labels: Few<u32> = match end.opcode() {
                opcode::Branch => end.first::<1>()?[..].into(),
                opcode::BranchConditional => end.first::<3>()?[1..].into(),
                opcode::Switch => {
                    end.operands.iter().copied().skip(1).step_by(literal_words(globals, end)? + 1).collect()
                }
                _ => Few::new(),
            };
            let successors: Few<_> = labels.into_iter().map(|label| self.node(label, end)).collect::<Result<_>>()?;
            if successors.contains(&0) {
                return Err(end.error("branches to the first block of its function"));
            }
            let parents = self.nodes[index].phis.iter().flat_map(|phi| phi.operands.iter().skip(1).step_by(2));
            // Without regions, the blocks that a merge instruction names are placed by that too.
            let merged = self.nodes[index].merge.iter().filter(|_| self.regions == Regions::None);
            let merged = merged
                .flat_map(|merge| merge.operands.iter().take(1 + usize::from(merge.opcode() == opcode::LoopMerge)));
            let parents: Few<_> = parents.chain(merged).filter_map(|&label| self.labelled(label)).collect();
            for named in [index].into_iter().chain(parents).chain(successors.iter().copied()) {
                self.nodes[named].mention = self.nodes[named].mention.min(mentions.next().unwrap_or_default());
            }
            self.nodes[index].successors = successors;
        }
        let mut pending = Vec::from_iter((!self.nodes.is_empty()).then_some(0));
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut self.nodes[index].is_live, true) {
                pending.extend(&self.nodes[index].successors);
            }
        }
        Ok(())
    }

    /// The innermost construct that holds the terminator of `node`.
    pub fn inside(&self, node: usize) -> usize {
        self.nodes[node].heads.or(self.nodes[node].outer).unwrap_or(0)
    }

    /// The loop that `node` is the header of.
    pub fn loop_of(&self, node: usize) -> Option<usize> {
        self.nodes[node].heads.filter(|&construct| self.constructs[construct].continue_target.is_some())
    }

    /// Whether the edge between two nodes is left out. No path takes it, and it would spoil the structure.
    pub fn is_cut(&self, from: usize, to: usize) -> bool {
        let (source, target) = (&self.nodes[from], &self.nodes[to]);
        match (source.is_stray, target.is_stray) {
            _ if source.is_live => false,
            (true, true) => self.is_shader && to <= from && self.loop_of(to).is_none(),
            _ if self.regions == Regions::All => false,
            (true, false) => self.constructs.len() > 1,
            (false, _) => {
                let is_back_edge = || self.loop_of(to).is_some_and(|it| self.reach(from, to) == Some(it));
                source.end.opcode() == opcode::Branch && source.merge.is_none() && target.is_live && !is_back_edge()
            }
        }
    }

    /// The construct that has to hold the edge between two nodes: those inside it are left by the edge.
    pub fn reach(&self, from: usize, to: usize) -> Option<usize> {
        let mut around =
            std::iter::successors(Some(self.inside(from)), |&it| (it > 0).then(|| self.constructs[it].parent));
        let target = &self.nodes[to];
        around.find(|&it| [target.merges, self.loop_of(to), target.outer.or(Some(0))].contains(&Some(it)))
    }

    /// Puts `node` in `construct` unless it has a place already, and returns whether that is where it is.
    fn place(&mut self, node: usize, construct: usize, pending: &mut Vec<usize>) -> bool {
        pending.extend(self.nodes[node].outer.is_none().then_some(node));
        *self.nodes[node].outer.get_or_insert(construct) == construct
    }

    /// The innermost construct that the stray blocks from `root` on branch into, or to the end of.
    fn home_of_strays(&self, root: usize) -> usize {
        let (mut home, mut pending, mut seen) = (0, vec![root], HashSet::new());
        while let Some(index) = pending.pop() {
            let node = &self.nodes[index];
            match node.outer.map(|outer| node.merges.unwrap_or(outer)) {
                Some(it) if self.constructs[it].depth > self.constructs[home].depth => home = it,
                None if seen.insert(index) => pending.extend(&node.successors),
                _ => {}
            }
        }
        home
    }

    /// Places `root` in `construct`, and then all that it leads to.
    fn place_from(&mut self, root: usize, construct: usize) -> Result {
        let mut pending = Vec::new();
        self.place(root, construct, &mut pending);
        while let Some(node) = pending.pop() {
            // A header places its merge block and its continue target before anything inside it can reach them.
            if let Some(inst) = self.nodes[node].merge {
                self.open_construct(node, inst, &mut pending)?;
            }
            for next in self.nodes[node].successors.clone() {
                self.place(next, self.inside(node), &mut pending);
            }
        }
        Ok(())
    }

    /// Adds the construct that the merge instruction `inst` of `header` declares.
    fn open_construct(&mut self, header: usize, inst: Inst, pending: &mut Vec<usize>) -> Result {
        let (own, parent) = (self.constructs.len(), self.inside(header));
        let merge = self.node(inst.first::<2>()?[0], inst)?;
        let continue_target =
            (inst.opcode() == opcode::LoopMerge).then(|| self.node(inst.operands[1], inst)).transpose()?;
        let is_apart = |node: usize| self.nodes[node].is_stray != self.nodes[header].is_stray;
        if is_apart(merge) || continue_target.is_some_and(is_apart) {
            self.nodes[header].merge = None;
            return Ok(());
        }
        let depth = self.constructs[parent].depth + 1;
        let is_new = self.nodes[merge].outer.is_none() || self.nodes[merge].is_continue_target;
        let mut is_placed =
            is_new && self.place(merge, parent, pending) && self.nodes[merge].merges.replace(own).is_none();
        if let Some(target) = continue_target.filter(|&target| target != header) {
            is_placed &= self.place(target, own, pending);
            self.nodes[target].is_continue_target = true;
        }
        if !is_placed || depth >= MAX_NESTING - 8 || self.nodes[header].successors.is_empty() {
            return Err(inst.error("does not make a construct that nests in the others"));
        }
        self.constructs.push(Construct { parent, depth, header, merge, continue_target, ..Construct::default() });
        self.nodes[header].heads = Some(own);
        Ok(())
    }

    fn structure(&mut self) -> Result {
        self.constructs = vec![Construct::default()];
        (0..self.nodes.len()).take(1).try_for_each(|entry| self.place_from(entry, 0))?;
        for node in &mut self.nodes {
            node.is_stray = node.outer.is_none();
            node.merge.take_if(|_| node.is_stray && self.regions != Regions::All);
        }
        for node in 1..self.nodes.len() {
            if self.nodes[node].outer.is_none() {
                self.place_from(node, if self.regions == Regions::All { self.home_of_strays(node) } else { 0 })?;
            }
        }
        (0..self.nodes.len()).try_for_each(|node| self.follow_edges(node))?;
        for index in 1..self.constructs.len() {
            let Construct { parent, header, is_flat, continue_target, back, .. } = self.constructs[index];
            self.constructs[index].region = if is_flat { self.constructs[parent].region } else { index };
            if continue_target.is_some() && back.is_none() {
                return Err(self.nodes[header].label.error("starts a loop that nothing branches back to"));
            }
        }
        Ok(())
    }

    /// Finds the selections that the edges from `node` leave early, and the loop that one goes back to.
    fn follow_edges(&mut self, node: usize) -> Result {
        let end = self.nodes[node].end;
        for next in self.nodes[node].successors.clone() {
            if self.is_cut(node, next) {
                continue;
            }
            let holder = self.reach(node, next).ok_or_else(|| end.error("branches into the middle of a construct"))?;
            let mut left = self.inside(node);
            let it = &mut self.constructs[holder];
            if it.continue_target == Some(next) {
                it.target_edges += 1;
                let only_breaks_besides =
                    self.nodes[node].successors.iter().all(|&other| other == next || other == it.merge);
                it.falls_into_target = it.target_edges == 1 && left == holder && only_breaks_besides;
            }
            while left != holder {
                if self.constructs[left].continue_target.is_some() {
                    return Err(end.error("leaves a loop other than through its merge block"));
                }
                (self.constructs[left].is_flat, left) = (true, self.constructs[left].parent);
            }
            if self.loop_of(next) == Some(holder) && *self.constructs[holder].back.get_or_insert(node) != node {
                return Err(end.error("is a second branch back to the header of a loop"));
            }
        }
        Ok(())
    }
}
