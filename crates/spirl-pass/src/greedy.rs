//! The rewrite driver: folds, rewrites and erases ops until nothing changes.
//!
//! It visits ops and gathers constants in the order that MLIR's greedy driver does, since that shows in the output.

use spirl_ir::def::Rewrite;
use spirl_ir::{Attr, Block, Builder, Few, HashMap, Loc, Op, OpDef, Position, Traits, Type};

use crate::graph::components;
use crate::regions::{self, Simplification};

/// How many ops a rewrite follows back along a chain, so that time stays linear in the length of the chain.
pub const LOOKBACK: usize = 256;

/// How the driver works.
#[derive(Clone, Copy, Debug)]
pub struct Config {
    /// Whether each round starts from the first op rather than the last.
    pub top_down: bool,
    /// What is done to blocks after each round.
    pub simplification: Simplification,
    /// The most rounds.
    pub max_rounds: u64,
    /// The most rewrites in a round.
    pub max_rewrites: u64,
}

impl Default for Config {
    fn default() -> Self {
        Self { top_down: false, simplification: Simplification::Aggressive, max_rounds: 10, max_rewrites: u64::MAX }
    }
}

/// Rewrites, or other rules, found by the kind of op.
pub struct Table<T = Rewrite>(HashMap<&'static OpDef, Few<T>>);

impl<T: Copy> Table<T> {
    /// A table of these rows. Those for one op are tried in order.
    pub fn new(rows: impl IntoIterator<Item = (&'static OpDef, T)>) -> Self {
        let mut table = HashMap::<_, Few<T>>::new();
        rows.into_iter().for_each(|(def, rule)| table.entry(def).or_default().push(rule));
        Self(table)
    }

    /// The rules for this kind of op.
    #[inline]
    pub fn get(&self, def: &OpDef) -> &[T] {
        self.0.get(def).map_or(&[], |rules| rules)
    }
}

impl Table {
    /// Applies the first rewrite that matches `op`.
    pub fn apply(&self, b: &mut Builder, op: Op) -> Option<()> {
        first_match(self.get(b.def(op)), b, op)
    }
}

#[inline]
fn first_match(rewrites: &[Rewrite], b: &mut Builder, op: Op) -> Option<()> {
    rewrites.iter().find_map(|rewrite| rewrite(b.before(op), op))
}

/// Applies the first of the canonicalizations of `op` that matches.
#[inline]
pub fn canonicalize_op(b: &mut Builder, op: Op) -> Option<()> {
    first_match(b.def(op).rewrites, b, op)
}

/// Folds the ops in one body and applies `rewrite` to them until nothing changes. Returns whether that point came.
pub fn run(b: &mut Builder, config: &Config, rewrite: impl Fn(&mut Builder, Op) -> Option<()>) -> bool {
    let mut worklist = Worklist::default();
    for round in 0..config.max_rounds {
        // An op that cannot run may use its own result, on which rewrites would never end.
        if round == 0 || config.simplification != Simplification::Normal {
            regions::erase_unreachable_blocks(b);
        }
        worklist.fill(b, config.top_down);
        b.set_journaling(true);
        // So may an op in a graph region, unless it is dead and the end of this round erases it.
        let changed = !has_ring(b, &worklist.stack) && worklist.drain(b, config.max_rewrites, &rewrite);
        b.set_journaling(false);
        if !(regions::simplify(b, config.simplification) | changed) {
            return true;
        }
    }
    false
}

/// Whether one of `ops` depends on its own result, through its operands or the ops inside it.
fn has_ring(b: &Builder, ops: &[Op]) -> bool {
    if !regions::may_have_graphs(b) || ops.iter().all(|&op| b.operands(op).is_empty()) {
        return false;
    }
    let mut needs = vec![Few::new(); b.op_limit()];
    for &op in ops.iter().filter(|&&op| b.block_of(op).is_some()) {
        needs[op.index()].extend(b.operands(op).iter().filter_map(|&value| Some(b.defining_op(value)?.index())));
        b.parent(op).into_iter().for_each(|parent| needs[parent.index()].push(op.index()));
    }
    let mut cycles = components(needs.len(), |op| &needs[op][..]).into_iter();
    cycles.any(|cycle| cycle.len() > 1 || needs[cycle[0]].contains(&cycle[0]))
}

#[derive(Default)]
struct Worklist {
    stack: Vec<Op>,
    queued: Vec<bool>,
    touched: Vec<Op>,
}

impl Worklist {
    fn fill(&mut self, b: &mut Builder, top_down: bool) {
        self.stack.clear();
        if top_down {
            self.stack.extend(b.walk())
        } else {
            self.stack = b.walk_post_order()
        }
        let mut constants = Constants::new(b, &self.stack);
        self.stack.retain(|&op| !b.def(op).has(Traits::CONSTANT) || constants.gather(b, op));
        if top_down {
            self.stack.reverse();
        }
        self.queued.clear();
        self.queued.resize(b.op_limit(), false);
        self.stack.iter().for_each(|op| self.queued[op.index()] = true);
    }

    fn drain(&mut self, b: &mut Builder, mut budget: u64, rewrite: &impl Fn(&mut Builder, Op) -> Option<()>) -> bool {
        let mut changed = false;
        while let Some(op) = self.stack.pop().filter(|_| budget > 0) {
            self.queued[op.index()] = false;
            if b.block_of(op).is_none() {
                continue;
            }
            if simplify(b, op).or_else(|| rewrite(b, op).inspect(|()| budget -= 1)).is_some() {
                changed = true;
                self.queue_touched(b);
            }
        }
        changed
    }

    /// Queues what the last change touched, and the ops around that.
    fn queue_touched(&mut self, b: &mut Builder) {
        b.take_journal(&mut self.touched);
        self.queued.resize(b.op_limit(), false);
        for op in self.touched.drain(..) {
            for (level, holder) in b.ancestors(op).enumerate() {
                match std::mem::replace(&mut self.queued[holder.index()], true) {
                    false => self.stack.push(holder),
                    true if level > 0 => break,
                    true => {}
                }
            }
        }
    }
}

/// Erases `op` if it is dead, or else folds it.
#[inline]
fn simplify(b: &mut Builder, op: Op) -> Option<()> {
    if b.view(op).is_dead() {
        b.ir.erase(op);
        return Some(());
    }
    if b.def(op).has(Traits::CONSTANT) {
        return None;
    }
    let folded = b.fold(op)?;
    if folded.0.is_empty() {
        b.touch(op);
        return Some(());
    }
    let values = b.before(op).materialize_fold(op, &folded)?;
    b.replace(op, &values)
}

/// The constants gathered so far, one of each value at the start of each region that may be isolated.
struct Constants {
    known: HashMap<(Block, &'static str, Option<Attr>, Type), Op>,
    is_gathered: Vec<bool>,
    /// Whether some op in the body might be isolated for all that is known of it.
    has_unknown_holders: bool,
}

impl Constants {
    fn new(b: &Builder, ops: &[Op]) -> Self {
        let has_unknown_holders =
            b.roots().len() > 1 || ops.iter().any(|&op| !b.is_plain(op) && b.def(op).has(Traits::UNREGISTERED));
        Self { known: HashMap::new(), is_gathered: vec![false; b.op_limit()], has_unknown_holders }
    }

    fn home(&self, b: &Builder, op: Op) -> Option<Block> {
        if !self.has_unknown_holders {
            return b.first_block();
        }
        let outermost = b
            .ancestors(op)
            .find(|&inner| b.parent(inner).is_none_or(|holder| b.def(holder).has(Traits::UNREGISTERED)))?;
        b.entry(b.region_of(b.block_of(outermost)?)?)
    }

    /// Moves the constant `op` to its home, or replaces it with the one there. Returns whether it remains.
    fn gather(&mut self, b: &mut Builder, op: Op) -> bool {
        let (Some(home), result) = (self.home(b, op), b.result(op, 0)) else { return true };
        let first = *self.known.entry((home, b.def(op).dialect.name, b.constant(result), b.ty(result))).or_insert(op);
        if first != op {
            b.ir.replace_op(op, &[b.result(first, 0)]);
            b.set_loc(first, Loc::UNKNOWN);
            return false;
        }
        if b.block_of(op) != Some(home) || b.previous(op).is_some_and(|previous| !self.is_gathered[previous.index()]) {
            let start: Position = b.start(home);
            b.move_op(op, start);
            b.set_loc(op, Loc::UNKNOWN);
        }
        self.is_gathered[op.index()] = true;
        true
    }
}
