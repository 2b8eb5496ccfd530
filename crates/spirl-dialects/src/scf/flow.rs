//! The canonicalizations that follow values through an op's regions, whatever the op: they drop the results and
//! block arguments that are always one value from outside, that are unused, or that repeat others.

use spirl_ir::prelude::*;

use super::*;

/// Parallel lists of values that are handed on together. Position `n` of every source goes to position `n` of every sink.
struct Channels {
    /// The ops that pass the values, each with the number of operands before them.
    sources: Few<(Op, usize)>,
    /// The block that takes them, with the number of arguments before them.
    block: Option<(Block, usize)>,
    /// Whether the op's results take them.
    has_results: bool,
    count: usize,
}

impl Channels {
    fn of(ir: &Body, op: Op) -> smallvec::SmallVec<Self, 2> {
        let new = |sources: &[(Op, usize)], block, has_results| {
            let count = if has_results { ir.results(op).len() } else { ir.operands(op).len() };
            Self { sources: sources.into(), block, has_results, count }
        };
        let mut all = smallvec::SmallVec::new();
        if ir.is(op, &WHILE) {
            all.push(new(&[(op, 0), (terminator(ir, op, 1), 0)], Some((body(ir, op, 0), 0)), false));
            all.push(new(&[(terminator(ir, op, 0), 1)], Some((body(ir, op, 1), 0)), true));
        } else if ir.results(op).is_empty() {
        } else if ir.is(op, &FOR) {
            all.push(new(&[(op, 3), (terminator(ir, op, 0), 0)], Some((body(ir, op, 0), 1)), true));
        } else {
            let ends =
                ir.regions(op).iter().flat_map(|&region| ir.blocks(region)).filter_map(|block| ir.last_op(block));
            all.push(new(&ends.filter(|&end| ir.is(end, &YIELD)).map(|end| (end, 0)).collect::<Few<_>>(), None, true));
        }
        all
    }

    fn given(&self, ir: &Body, position: usize) -> impl Iterator<Item = Value> {
        self.sources.iter().map(move |&(source, skipped)| ir.operand(source, skipped + position))
    }

    fn takers(&self, ir: &Body, op: Op, position: usize) -> impl Iterator<Item = Value> + use<> {
        let argument = self.block.map(|(block, skipped)| ir.arguments(block)[skipped + position]);
        argument.into_iter().chain(self.has_results.then(|| ir.result(op, position)))
    }

    /// The position of `value`, if it is one of the block arguments.
    fn position_of(&self, ir: &Body, value: Value) -> Option<usize> {
        let (_, skipped) = self.block.filter(|&(block, _)| ir.argument_block(value) == Some(block))?;
        ir.position(value).checked_sub(skipped)
    }
}

/// What a channel may carry.
#[derive(Clone, Copy, PartialEq)]
enum Carried {
    Nothing,
    Only(Value),
    Anything,
}

impl Carried {
    fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Nothing, either) | (either, Self::Nothing) => either,
            _ if self == other => self,
            _ => Self::Anything,
        }
    }
}

/// A result or argument that can only be one value from outside is that value.
pub(super) fn forward_invariants(b: &mut Builder, op: Op) -> Option<()> {
    let all = Channels::of(b, op);
    let mut carried: Few<Few<_>> =
        all.iter().map(|group| std::iter::repeat_n(Carried::Nothing, group.count).collect()).collect();
    let each = || all.iter().enumerate().flat_map(|(group, channels)| (0..channels.count).map(move |n| (group, n)));
    let mut pending: Few<_> = each().collect();
    while let Some((group, position)) = pending.pop() {
        let origin =
            |value| match all.iter().zip(&carried).find_map(|(own, list)| Some(list[own.position_of(b, value)?])) {
                Some(passed_on) => passed_on,
                None if b.is_defined_inside(value, op) => Carried::Anything,
                None => Carried::Only(value),
            };
        let new = all[group].given(b, position).map(origin).fold(Carried::Nothing, Carried::or);
        let is_changed = std::mem::replace(&mut carried[group][position], new) != new;
        let Some((block, skipped)) = all[group].block.filter(|_| is_changed) else { continue };
        for operand in b.uses(b.arguments(block)[skipped + position]) {
            for (group, own) in all.iter().enumerate() {
                let source = own.sources.iter().find(|source| source.0 == b.user(operand));
                pending.extend(source.and_then(|source| Some((group, b.use_position(operand).checked_sub(source.1)?))));
            }
        }
    }
    let mut changed = None;
    for (group, position) in each() {
        let Carried::Only(value) = carried[group][position] else { continue };
        all[group].takers(b, op, position).for_each(|taker| changed = redirect(b, taker, value).or(changed));
    }
    changed
}

/// Makes the uses of `old` uses of `new`, if there are any.
pub(super) fn redirect(b: &mut Builder, old: Value, new: Value) -> Option<()> {
    b.has_uses(old).then(|| b.replace_uses(old, new))
}

/// Drops the channels that nothing takes from.
pub(super) fn drop_unused(b: &mut Builder, op: Op) -> Option<()> {
    let is_used = |channels: &Channels, position| channels.takers(b, op, position).any(|taker| b.has_uses(taker));
    let channels =
        Channels::of(b, op).into_iter().find(|own| (0..own.count).any(|position| !is_used(own, position)))?;
    let keep: Few<_> = (0..channels.count).map(|position| is_used(&channels, position)).collect();
    let is_kept = |index: usize, skipped| index.checked_sub(skipped).is_none_or(|position| keep[position]);
    for &(source, skipped) in &channels.sources {
        let kept = b.operands(source).iter().enumerate().filter(|&(index, _)| is_kept(index, skipped));
        b.set_operands(source, &kept.map(|pair| *pair.1).collect::<Few<_>>());
    }
    if let Some((block, skipped)) = channels.block {
        b.retain_arguments(block, |index| is_kept(index, skipped));
    }
    if channels.has_results {
        let kept: Few<_> = b.results(op).zip(&keep).filter(|pair| *pair.1).map(|pair| pair.0).collect();
        replace_results(b, op, &kept, &[]);
    }
    Some(())
}

/// Of channels that are given the same values, the first serves for all.
pub(super) fn merge_duplicates(b: &mut Builder, op: Op) -> Option<()> {
    let mut changed = None;
    for channels in Channels::of(b, op).iter().filter(|channels| channels.count > 1 && !channels.sources.is_empty()) {
        let compare = |&x: &usize, &y: &usize| channels.given(b, x).cmp(channels.given(b, y));
        let mut order: Few<_> = (0..channels.count).collect();
        order.sort_by(compare);
        let runs = order.chunk_by(|x, y| compare(x, y).is_eq());
        let repeats: Few<_> = runs.flat_map(|run| run[1..].iter().map(|&repeat| (repeat, run[0]))).collect();
        for (repeat, first) in repeats {
            for (old, new) in channels.takers(b, op, repeat).zip(channels.takers(b, op, first)) {
                changed = redirect(b, old, new).or(changed);
            }
        }
    }
    changed
}

/// Replaces `op` with one that takes over its operands, attributes and blocks. The new op's results stand for `kept`,
/// which must be all that are used, and then have the types `added`.
pub(super) fn replace_results(b: &mut Builder, op: Op, kept: &[Value], added: &[Type]) -> Op {
    let types = [&b.types(kept), added].concat();
    let (def, loc, operands, slots) = (b.def(op), b.ir.loc(op), Few::from(b.operands(op)), Few::from(b.slots(op)));
    let (new, attrs) = (b.create_bare(def, loc, &operands, &types, &slots), b.discardable_attrs(op));
    b.set_discardable_attrs(new, attrs.iter().copied());
    for old in Few::from(b.regions(op)) {
        let region = b.add_region(new);
        b.move_blocks(old, region, None);
    }
    b.insert(new, Position::Before(op));
    kept.iter().zip(b.results(new)).for_each(|(&old, result)| b.replace_uses(old, result));
    b.erase(op);
    new
}

/// Moves the ops of `block` but its terminator to `position`, and returns the terminator's operands.
pub(super) fn splice(b: &mut Builder, block: Block, position: Position, arguments: &[Value]) -> Few<Value> {
    let end = b.last_op(block).expect("the block has a terminator");
    b.inline_block(block, position, arguments);
    let operands = Few::from(b.operands(end));
    b.erase(end);
    operands
}

/// Replaces `op` with one run of its region `index`.
pub(crate) fn replace_with_region(b: &mut Builder, op: Op, index: usize, arguments: &[Value]) -> Option<()> {
    let results = b.entry_of(op, index).map(|block| splice(b, block, Position::Before(op), arguments));
    b.replace(op, &results.unwrap_or_default())
}

/// Whether `block` holds only its terminator.
pub(super) fn is_bare(ir: &Body, block: Block) -> bool {
    ir.first_op(block) == ir.last_op(block)
}

/// The operands of the terminator of region `index` of `op`; none if the region is empty.
pub(super) fn yielded(ir: &Body, op: Op, index: usize) -> &[Value] {
    ir.entry_of(op, index).and_then(|block| ir.last_op(block)).map_or(&[], |end| ir.operands(end))
}

/// Whether `op` is in `region`, at any depth.
pub(super) fn is_within(ir: &Body, op: Op, region: Region) -> bool {
    ir.ancestors(op).any(|ancestor| ir.block_of(ancestor).and_then(|block| ir.region_of(block)) == Some(region))
}

/// Makes the uses of `old` in `region` uses of `new`.
pub(super) fn replace_within(ir: &mut Body, region: Region, old: Value, new: Value) {
    ir.replace_uses_if(old, new, |ir, operand| is_within(ir, ir.user(operand), region));
}
