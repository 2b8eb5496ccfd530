//! `--cse`: common subexpression elimination over the dominator tree.

use std::hash::{BuildHasher, Hash, Hasher};

use hashbrown::{DefaultHashBuilder, HashTable};
use spirl_ir::{Block, Body, Builder, DomTree, Effects, HashMap, Loc, Op, Region, Traits, Value};

use crate::PassDef;

/// Replaces each op with an equal one that dominates it.
pub static CSE: PassDef = PassDef::new("cse", "Eliminate common subexpressions", |pass| {
    pass.for_each_body(|b| {
        eliminate_common_subexpressions(b);
        Ok(())
    })
});

/// Replaces each op in one body with an equal one that dominates it, and erases ops that were already dead.
pub fn eliminate_common_subexpressions(b: &mut Builder) {
    let mut cse = Cse::default();
    for index in 0..b.roots().len() {
        cse.region(b, b.roots()[index]);
    }
    cse.dead.into_iter().for_each(|op| b.ir.erase(op));
}

#[derive(Clone, Copy, PartialEq)]
struct Known {
    hash: u64,
    op: Op,
    /// For an op that reads memory, its stretch of a block without writes; zero for others.
    stretch: u32,
}

#[derive(Default)]
struct Cse {
    known: HashTable<Known>,
    /// The entries of `known` in the order made, to be dropped as scopes close.
    history: Vec<Known>,
    hasher: DefaultHashBuilder,
    stretches: u32,
    dead: Vec<Op>,
}

impl Cse {
    /// Returns whether anything in `region` may write memory.
    fn region(&mut self, b: &mut Builder, region: Region) -> bool {
        let (mark, mut writes) = (self.history.len(), false);
        if b.has_many_blocks(region) {
            let tree = DomTree::new(b, region);
            let mut path: Vec<(Block, usize)> = Vec::new();
            for block in tree.pre_order() {
                while let Some((_, mark)) = path.pop_if(|(top, _)| Some(*top) != tree.parent(block)) {
                    self.forget_since(mark);
                }
                path.push((block, self.history.len()));
                writes |= self.block(b, block);
            }
        } else if let Some(block) = b.entry(region) {
            writes = self.block(b, block);
        }
        if b.region_owner(region).is_some() || b.roots().len() > 1 {
            self.forget_since(mark);
        }
        writes
    }

    fn forget_since(&mut self, mark: usize) {
        for known in self.history.drain(mark..) {
            _ = self.known.find_entry(known.hash, |&other| other == known).map(|entry| entry.remove());
        }
    }

    fn new_stretch(&mut self) -> u32 {
        self.stretches += 1;
        self.stretches
    }

    fn block(&mut self, b: &mut Builder, block: Block) -> bool {
        let (mut stretch, mut writes, mut next) = (self.new_stretch(), false, b.first_op(block));
        while let Some(op) = next {
            next = b.next(op);
            let inner_writes = !b.is_plain(op) && self.regions_of(b, op);
            let (view, def) = (b.view(op), b.def(op));
            let effects = view.own_effects();
            if effects.writes || effects.frees || inner_writes && def.has(Traits::RECURSIVE_EFFECTS) {
                (stretch, writes) = (self.new_stretch(), true);
            } else if view.is_dead() {
                self.dead.push(op);
            } else if def.has(Traits::TERMINATOR) || b.inner(op).is_some() {
                continue;
            } else if view.is_effect_free() {
                self.visit(b, op, 0);
            } else if effects == Effects::READ && !def.has(Traits::RECURSIVE_EFFECTS) {
                self.visit(b, op, stretch);
            }
        }
        writes
    }

    fn regions_of(&mut self, b: &mut Builder, op: Op) -> bool {
        // An unregistered op might be isolated, so nothing from outside may be used in it.
        let hidden = b.def(op).has(Traits::UNREGISTERED.and(Traits::STAGED)).then(|| std::mem::take(&mut self.known));
        let writes =
            (0..b.regions(op).len()).fold(false, |writes, index| writes | self.region(b, b.regions(op)[index]));
        hidden.into_iter().for_each(|known| self.known = known);
        writes
    }

    #[inline]
    fn visit(&mut self, b: &mut Builder, op: Op, stretch: u32) {
        let hash = self.hash(b, op, stretch);
        let is_equal = |known: &Known| {
            known.hash == hash && known.stretch == stretch && are_equivalent(b, known.op, op, &mut None)
        };
        let Some(&Known { op: first, .. }) = self.known.find(hash, is_equal) else {
            let known = Known { hash, op, stretch };
            self.known.insert_unique(hash, known, |known| known.hash);
            return self.history.push(known);
        };
        for (old, new) in b.results(op).zip(b.results(first)) {
            b.replace_uses(old, new);
        }
        if b.loc(first) == Loc::UNKNOWN {
            b.ir.set_loc(first, b.ir.loc(op));
        }
        self.dead.push(op);
    }

    #[inline]
    fn hash(&self, ir: &Body, op: Op, stretch: u32) -> u64 {
        let mut hasher = self.hasher.build_hasher();
        (ir.def(op), stretch).hash(&mut hasher);
        ir.slots(op).iter().flatten().for_each(|attr| attr.hash(&mut hasher));
        ir.results(op).for_each(|result| ir.ty(result).hash(&mut hasher));
        match *ir.operands(op) {
            [a, b] if ir.def(op).has(Traits::COMMUTATIVE) => (a.min(b), a.max(b)).hash(&mut hasher),
            ref operands => operands.iter().for_each(|operand| operand.hash(&mut hasher)),
        }
        if !ir.is_plain(op) {
            ir.discardable_attrs(op).hash(&mut hasher);
            for block in ir.regions(op).iter().filter_map(|&region| ir.entry(region)) {
                for child in ir.ops(block) {
                    let outside = ir.operands(child).iter().filter(|&&value| ir.defining_block(value) != Some(block));
                    (ir.def(child), ir.slots(child), outside.map(|value| value.index()).sum::<usize>())
                        .hash(&mut hasher);
                }
            }
        }
        hasher.finish()
    }
}

/// Whether two ops compute the same. `pairs` maps the values defined so far inside `a` to those inside `b`.
fn are_equivalent(ir: &Body, a: Op, b: Op, pairs: &mut Option<HashMap<Value, Value>>) -> bool {
    let same_types = |x: Value, y: Value| ir.ty(x) == ir.ty(y);
    let matches = |x: &Value, y: &Value| pairs.as_ref().and_then(|pairs| pairs.get(x)).unwrap_or(x) == y;
    let (left, right) = (ir.operands(a), ir.operands(b));
    let in_order = left.len() == right.len() && left.iter().zip(right).all(|(x, y)| matches(x, y));
    let swapped = || matches!((left, right), ([x0, x1], [y0, y1]) if matches(x0, y1) && matches(x1, y0));
    let same_shell = ir.def(a) == ir.def(b)
        && (in_order || ir.def(a).has(Traits::COMMUTATIVE) && swapped())
        && ir.slots(a) == ir.slots(b)
        && ir.discardable_attrs(a) == ir.discardable_attrs(b)
        && ir.results(a).len() == ir.results(b).len()
        && ir.results(a).zip(ir.results(b)).all(|(x, y)| same_types(x, y))
        && ir.regions(a).len() == ir.regions(b).len()
        && ir.inner(a).is_none();
    same_shell
        && ir.regions(a).iter().zip(ir.regions(b)).all(|(&left, &right)| match (ir.entry(left), ir.entry(right)) {
            _ if ir.has_many_blocks(left) || ir.has_many_blocks(right) => false,
            (Some(left), Some(right)) => {
                pairs
                    .get_or_insert_default()
                    .extend(ir.arguments(left).iter().copied().zip(ir.arguments(right).iter().copied()));
                ir.types(ir.arguments(left)) == ir.types(ir.arguments(right))
                    && ir.ops(left).count() == ir.ops(right).count()
                    && ir.ops(left).zip(ir.ops(right)).all(|(x, y)| {
                        pairs.get_or_insert_default().extend(ir.results(x).zip(ir.results(y)));
                        are_equivalent(ir, x, y, pairs)
                    })
            }
            (left, right) => left == right,
        })
}
