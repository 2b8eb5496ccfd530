//! `--lift-cf-to-scf`: any graph of `cf` branches as nested `scf.if` and `scf.while`.
//!
//! Blocks are written out one after another. What has been written so far ends in some *exits*: the blocks that may
//! come next, each with a flag that says whether it does. A block is written once all the edges to it are among the
//! exits, under its flag unless it is the only one. A cycle is written once all the edges into it are, as a loop that
//! repeats while the flag of one of its entries is set. No block is copied, so barriers stay single.

use spirl_ir::prelude::*;
use spirl_pass::PassDef;
use spirl_pass::regions::{branching_regions, erase_unreachable_blocks};

use super::flow::yielded;
use super::graph::{Graph, Node};
use super::*;
use crate::arith::{self, IntPredicate};
use crate::{cf, ub};

/// Runs [`structurize`] everywhere.
pub static LIFT_CF_TO_SCF: PassDef =
    PassDef::new("lift-cf-to-scf", "Turn branches into scf.if and scf.while", |pass| {
        pass.for_each_body(|b| {
            let size = b.op_limit();
            structurize(b);
            // The erased branches and blocks can take more room than all that is left.
            if b.op_limit() > size + size / 4 {
                b.compact();
            }
            Ok(())
        })
    });

/// Beyond this depth, blocks follow each other under their flags rather than nesting further.
const DEEPEST: usize = 64;

/// Makes one block of each region in one body whose branches are all `cf` ops, whose returns are of one kind, and
/// whose cycles nest at most 100 deep.
///
/// The result has flags and unused results that canonicalization removes. Where a value is undefined because its
/// definition was not reached, it is a `ub.poison`. A region that never returns ends in `ub.unreachable`.
pub fn structurize(b: &mut Builder) {
    erase_unreachable_blocks(b);
    for region in branching_regions(b).into_iter().rev() {
        let ends: Vec<_> = b.blocks(region).filter_map(|block| b.last_op(block)).collect();
        let (returns, branches): (Vec<_>, Vec<_>) = ends.into_iter().partition(|&end| b.successors(end).is_empty());
        let returns: Vec<_> = returns.into_iter().filter(|&end| !b.is(end, &ub::UNREACHABLE)).collect();
        let is_like_first =
            |&end: &Op| b.def(end) == b.def(returns[0]) && b.types(b.operands(end)) == b.types(b.operands(returns[0]));
        if returns.iter().all(is_like_first) && branches.iter().all(|&end| b.def(end).dialect.name == cf::DIALECT.name)
        {
            branches.into_iter().for_each(|branch| expand_switch(b, branch));
            let last = join_returns(b, region, &returns);
            lift_region(b, region, last);
        }
    }
}

/// If `op` is a `cf.switch`, replaces it with a chain of `cf.cond_br`.
fn expand_switch(b: &mut Builder, op: Op) {
    if !b.is(op, &cf::SWITCH) {
        return;
    }
    let (flag, (default, arguments), here) = (b.operand(op, 0), cf::target(b, op, 0), b.block_at(Position::Before(op)));
    b.before(op).append_to(here);
    for (value, (block, passed)) in cf::cases(b.view(op)) {
        // arith cannot compare an `i0`, which has but one value.
        let matches = if b.ty(flag).width() == Some(0) {
            arith::constant(b, Attr::bool(true))
        } else {
            let value = arith::constant(b, Attr::splat(b.ty(flag), value));
            arith::cmpi(b, IntPredicate::Eq, flag, value)
        };
        let next = b.ir.split_block(b.at.unwrap_or(Position::End(here)));
        cf::cond_br(b, matches, (block, &passed), (next, &[]));
        b.append_to(next);
    }
    cf::br(b, default, &arguments);
    b.erase(op);
}

/// Makes all of `returns` branch to a new block that holds the only one.
fn join_returns(b: &mut Builder, region: Region, returns: &[Op]) -> Option<Block> {
    let &first = returns.first()?;
    let last = b.block(region, &b.types(b.operands(first)));
    let arguments = Few::from(b.arguments(last));
    let only = b.clone_without_regions(None, first, &arguments);
    b.insert(only, Position::End(last));
    for &end in returns {
        let values = Few::from(b.operands(end));
        cf::br(b.before(end), last, &values);
        b.erase(end);
    }
    Some(last)
}

fn lift_region(b: &mut Builder, region: Region, last: Option<Block>) {
    let Some(graph) = Graph::new(b, region) else { return };
    let blocks: Vec<_> = b.blocks(region).collect();
    let mut lifter = Lifter { b, graph, last, current: None, depth: 0 };
    lifter.b.append_to(blocks[0]);
    let mut exits = lifter.terminator(blocks[0], Values::new());
    exits = lifter.advance(exits);
    match last {
        Some(last) => lifter.move_ops(last, &exits.values),
        None => _ = lifter.b.op(&ub::UNREACHABLE, &[], &[]),
    }
    blocks[1..].iter().for_each(|&block| b.erase_block(block));
}

/// What stands for the values and block arguments of the original. One without an entry stands for itself.
type Values = HashMap<Value, Value>;

fn current(values: &Values, value: Value) -> Value {
    values.get(&value).copied().unwrap_or(value)
}

#[derive(Clone, Copy, PartialEq)]
enum Flag {
    Known(bool),
    Computed(Value),
}

#[derive(Clone, Copy)]
struct Exit {
    target: Node,
    flag: Flag,
    /// How many edges of the original it stands for.
    edges: usize,
}

/// The ways on from what has been written. At run time exactly one flag is set.
#[derive(Clone, Default)]
struct Exits {
    all: Vec<Exit>,
    values: Values,
}

impl Exits {
    fn to(target: Node, values: Values) -> Self {
        Self { all: vec![Exit { target, flag: Flag::Known(true), edges: 1 }], values }
    }

    fn find(&self, target: Node) -> Option<&Exit> {
        self.all.iter().find(|exit| exit.target == target)
    }

    fn flag(&self, target: Node) -> Flag {
        self.find(target)
            .map_or(Flag::Known(false), |exit| if self.all.len() == 1 { Flag::Known(true) } else { exit.flag })
    }
}

struct Lifter<'a, 'b> {
    b: &'a mut Builder<'b>,
    graph: Graph,
    /// The block that returns, which is left for the end.
    last: Option<Block>,
    /// The cycle being written.
    current: Option<usize>,
    depth: usize,
}

impl Lifter<'_, '_> {
    fn value_of(&mut self, flag: Flag) -> Value {
        match flag {
            Flag::Known(truth) => arith::constant(self.b, Attr::bool(truth)),
            Flag::Computed(value) => value,
        }
    }

    /// Whether `exits` goes to any of `targets`.
    fn any_of(&mut self, exits: &Exits, targets: &[Node]) -> Value {
        if exits.all.iter().all(|exit| targets.contains(&exit.target)) {
            return self.value_of(Flag::Known(!exits.all.is_empty()));
        }
        let flags: Few<_> =
            targets.iter().filter_map(|&target| exits.find(target)).map(|exit| self.value_of(exit.flag)).collect();
        let any = flags.into_iter().reduce(|x, y| self.b.apply(&arith::ORI, &[x, y]));
        any.unwrap_or_else(|| self.value_of(Flag::Known(false)))
    }

    /// What stands for `original` on the way to `exits`; `None` if none of them needs it.
    fn needed(&self, exits: &Exits, original: Value) -> Option<Value> {
        exits.all.iter().any(|exit| self.graph.needs(exit.target, original)).then(|| current(&exits.values, original))
    }

    fn or_poison(&mut self, value: Option<Value>, like: Value) -> Value {
        value.unwrap_or_else(|| self.b.value(&ub::POISON, &[], self.b.ty(like)))
    }

    /// Moves the ops of `block` to the builder's position.
    fn move_ops(&mut self, block: Block, values: &Values) {
        let b = &mut *self.b;
        for op in b.ops(block).collect::<Vec<_>>() {
            for user in std::iter::once(op).chain(b.walk_regions(b.regions(op))).collect::<Few<_>>() {
                for index in 0..b.operands(user).len() {
                    values.get(&b.operand(user, index)).into_iter().for_each(|&new| b.set_operand(user, index, new));
                }
            }
            b.detach(op);
            b.place(op);
        }
    }

    /// Replaces the branch at the end of `block`, which is where the builder stands.
    fn terminator(&mut self, block: Block, values: Values) -> Exits {
        let Some(end) = self.b.last_op(block) else { return Exits::default() };
        let targets: Few<_> = (0..self.b.successors(end).len()).map(|index| cf::target(self.b, end, index)).collect();
        let condition = self.b.operands(end).first().copied();
        self.b.loc = self.b.ir.loc(end);
        self.b.erase(end);
        let follow = |this: &mut Self, side: usize, mut values: Values| {
            let (block, passed) = &targets[side];
            values.extend(this.b.arguments(*block).iter().copied().zip(passed.iter().copied()));
            Exits::to(Node::Block(*block), values)
        };
        match (targets.len(), condition) {
            (2, Some(condition)) => self.choose(condition, |this, side| {
                let exits = follow(this, side, values.clone());
                if this.depth < DEEPEST { this.advance(exits) } else { exits }
            }),
            (1, _) => follow(self, 0, values),
            _ => Exits::default(),
        }
    }

    /// Writes all that `exits` leads to and nothing else does.
    fn advance(&mut self, mut exits: Exits) -> Exits {
        while let Some(targets) = exits.all.iter().find_map(|exit| self.ready(&exits, exit.target)) {
            let (taken, rest): (Vec<_>, Vec<_>) = exits.all.iter().partition(|exit| targets.contains(&exit.target));
            if rest.is_empty() {
                exits = self.enter(&targets, exits);
                continue;
            }
            let (is_taken, sides) = (self.any_of(&exits, &targets), [taken, rest]);
            exits = self.choose(is_taken, |this, side| {
                let exits = Exits { all: sides[side].clone(), values: exits.values.clone() };
                if side == 1 {
                    return exits;
                }
                let exits = this.enter(&targets, exits);
                if this.depth < DEEPEST { this.advance(exits) } else { exits }
            });
        }
        exits
    }

    /// `target`, or the entries of its cycle, if they can be written now.
    fn ready(&self, exits: &Exits, target: Node) -> Option<Few<Node>> {
        let Node::Block(block) = target else { return Some([target].into()) };
        let (entries, edges, around) = self.graph.unit(block);
        let counted: usize = entries.iter().filter_map(|&entry| exits.find(entry)).map(|exit| exit.edges).sum();
        (Some(block) != self.last && around == self.current && counted == edges).then_some(entries)
    }

    /// Writes the block or the cycle that `targets` stand for.
    fn enter(&mut self, targets: &[Node], exits: Exits) -> Exits {
        match (targets[0], self.graph.cycle_entered_at(targets[0])) {
            (_, Some(cycle)) => self.repeat(cycle, targets, exits),
            (Node::Block(block) | Node::Start(block), None) => {
                self.move_ops(block, &exits.values);
                self.terminator(self.b.block_at(self.b.at.unwrap_or(Position::End(block))), exits.values)
            }
        }
    }

    /// Writes an `scf.if` whose sides `arm` writes, and joins their exits.
    fn choose(&mut self, condition: Value, mut arm: impl FnMut(&mut Self, usize) -> Exits) -> Exits {
        let (op, position) = (self.b.op(&IF, &[condition], &[]), self.b.at);
        let blocks = [0, 1].map(|side| self.b.block(self.b.regions(op)[side], &[]));
        self.depth += 1;
        let sides = [0, 1].map(|side| {
            self.b.append_to(blocks[side]);
            arm(self, side)
        });
        self.depth -= 1;

        let mut joined = Exits { all: sides[0].all.clone(), values: Values::new() };
        for exit in &sides[1].all {
            match joined.all.iter_mut().find(|known| known.target == exit.target) {
                Some(known) => known.edges += exit.edges,
                None => joined.all.push(*exit),
            }
        }
        // The exits and the values that need a result.
        let (mut flagged, mut carried, is_single) = (Vec::new(), Vec::new(), joined.all.len() == 1);
        for (index, exit) in joined.all.iter_mut().enumerate() {
            match sides.each_ref().map(|side| side.flag(exit.target)) {
                _ if is_single => exit.flag = Flag::Known(true),
                [Flag::Known(true), Flag::Known(false)] => exit.flag = Flag::Computed(condition),
                _ => flagged.push(index),
            }
        }
        for original in self.graph.needed_by(joined.all.iter().map(|exit| exit.target)) {
            match sides.each_ref().map(|side| self.needed(side, original)) {
                [Some(x), Some(y)] if x != y => carried.push(original),
                [Some(only), _] | [_, Some(only)] if !self.b.is_defined_inside(only, op) => {
                    joined.values.extend((only != original).then_some((original, only)));
                }
                _ => carried.push(original),
            }
        }
        for (side, block) in sides.iter().zip(blocks) {
            self.b.append_to(block);
            let mut yielded: Vec<_> =
                flagged.iter().map(|&index| self.value_of(side.flag(joined.all[index].target))).collect();
            yielded.extend(carried.iter().map(|&original| self.or_poison(self.needed(side, original), original)));
            self.b.op(&YIELD, &yielded, &[]);
        }
        self.b.at = position;
        let types = self.b.types(yielded(self.b, op, 0));
        self.take_results(op, joined, &flagged, &carried, &types)
    }

    /// Gives `op` results of these types, of which the first stand for these flags and values of `exits`.
    fn take_results(
        &mut self,
        op: Op,
        mut exits: Exits,
        flagged: &[usize],
        carried: &[Value],
        types: &[Type],
    ) -> Exits {
        let mut results = self.b.give_results(op, types);
        flagged.iter().zip(&mut results).for_each(|(&index, result)| exits.all[index].flag = Flag::Computed(result));
        exits.values.extend(carried.iter().copied().zip(results));
        exits
    }

    /// Writes a cycle as an `scf.while` that does all its work in its first region.
    fn repeat(&mut self, cycle: usize, entries: &[Node], outside: Exits) -> Exits {
        let starts = if entries.len() > 1 { entries } else { &[] };
        let parameters: Vec<_> = entries.iter().flat_map(|entry| self.b.arguments(entry.block())).copied().collect();
        // What a round starts from: which entry, if there is a choice, and the arguments of all of them.
        let state = |this: &mut Self, exits: &Exits| -> Vec<Value> {
            let mut state: Vec<_> = starts.iter().map(|&entry| this.value_of(exits.flag(entry))).collect();
            state.extend(parameters.iter().map(|&parameter| this.or_poison(this.needed(exits, parameter), parameter)));
            state
        };
        let inits = state(self, &outside);
        let (op, position) = (self.b.op(&WHILE, &inits, &[]), self.b.at);
        let before = self.b.block(self.b.regions(op)[0], &self.b.types(&inits));
        let arguments = self.b.arguments(before).to_vec();
        let start = |(index, entry): (usize, &Node)| {
            let flag = arguments[..starts.len()].get(index).map_or(Flag::Known(true), |&flag| Flag::Computed(flag));
            Exit { target: Node::Start(entry.block()), flag, edges: 0 }
        };
        let mut exits = Exits { all: entries.iter().enumerate().map(start).collect(), values: outside.values };
        exits.values.extend(parameters.iter().copied().zip(arguments[starts.len()..].iter().copied()));
        self.b.append_to(before);
        let around = self.current.replace(cycle);
        let exits = self.advance(exits);
        self.current = around;

        let mut leaving = Exits { all: exits.all.clone(), values: Values::new() };
        leaving.all.retain(|exit| !entries.contains(&exit.target));
        let flagged: Vec<_> = (0..leaving.all.len()).filter(|_| leaving.all.len() > 1).collect();
        let mut carried = self.graph.needed_by(leaving.all.iter().map(|exit| exit.target));
        carried.retain(|&original| {
            let value = current(&exits.values, original);
            self.b.is_defined_inside(value, op) || leaving.values.insert(original, value).is_some()
        });
        let mut passed = vec![self.any_of(&exits, entries)];
        passed.extend(flagged.iter().map(|&index| self.value_of(leaving.all[index].flag)));
        passed.extend(carried.iter().map(|&original| current(&exits.values, original)));
        let count = passed.len() - 1;
        passed.extend(state(self, &exits));
        self.b.op(&CONDITION, &passed, &[]);
        let types = self.b.types(&passed[1..]);
        fill_region(self.b, (op, 1), &types, &YIELD, |_, arguments| arguments[count..].into());
        self.b.at = position;
        self.take_results(op, leaving, &flagged, &carried, &types)
    }
}
