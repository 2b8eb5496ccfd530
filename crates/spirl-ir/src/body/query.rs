//! Reading a body.

use std::iter::successors;
use std::ops::Range;

use super::{Block, Body, Extra, Op, Owner, Position, Region, Use, Value, ValueRange};
use crate::builtin::ERASED;
use crate::def::Arity;
use crate::parallel::WORTHWHILE_OPS;
use crate::{Attr, Few, Float, HashMap, Int, Loc, OpDef, Scalar, Sym, Traits, Type};

/// Ops.
impl Body {
    /// The kind of `op`.
    #[inline]
    pub fn def(&self, op: Op) -> &'static OpDef {
        self.ops[op].def
    }

    /// Whether `op` is of this kind.
    #[inline]
    pub fn is(&self, op: Op, def: &OpDef) -> bool {
        self.def(op) == def
    }

    /// Whether `op` has been erased.
    #[inline]
    pub fn is_erased(&self, op: Op) -> bool {
        self.is(op, &ERASED)
    }

    /// Where `op` came from.
    #[inline]
    pub fn loc(&self, op: Op) -> Loc {
        self.ops[op].loc
    }

    /// The operands of `op`.
    #[inline]
    pub fn operands(&self, op: Op) -> &[Value] {
        &self.operands[self.ops[op].operands.range()]
    }

    /// Operand `index` of `op`.
    #[inline]
    pub fn operand(&self, op: Op, index: usize) -> Value {
        self.operands(op)[index]
    }

    /// The results of `op`.
    #[inline]
    pub fn results(&self, op: Op) -> ValueRange {
        ValueRange(self.ops[op].results)
    }

    /// Result `index` of `op`.
    #[inline]
    pub fn result(&self, op: Op, index: usize) -> Value {
        self.results(op).get(index).expect("the op has this result")
    }

    /// The type of the first result of `op`.
    #[inline]
    pub fn result_type(&self, op: Op) -> Type {
        self.ty(self.result(op, 0))
    }

    /// The positions of the operands in the declared group `group` of `op`.
    #[inline]
    pub fn operand_range(&self, op: Op, group: usize) -> Range<usize> {
        self.def(op).layout().operands.range(group, self.operands(op).len(), self.slots(op))
    }

    /// The positions of the operands in the group called `name`.
    pub fn group_range(&self, op: Op, name: &str) -> Range<usize> {
        let group = self.def(op).operands.iter().position(|group| group.name == name);
        self.operand_range(op, group.expect("the op declares this operand group"))
    }

    /// The operands in the group called `name`.
    pub fn group(&self, op: Op, name: &str) -> &[Value] {
        &self.operands(op)[self.group_range(op, name)]
    }

    /// The results in the declared group `group` of `op`.
    #[inline]
    pub fn result_group(&self, op: Op, group: usize) -> ValueRange {
        let results = self.results(op);
        results.slice(self.def(op).layout().results.range(group, results.len(), self.slots(op)))
    }

    /// The inherent attributes of `op`, in the order of their declaration.
    #[inline]
    pub fn slots(&self, op: Op) -> &[Option<Attr>] {
        let data = &self.ops[op];
        &self.slots[data.slots as usize..][..data.def.layout().attrs.len()]
    }

    #[inline]
    pub(super) fn extra(&self, op: Op) -> Option<&Extra> {
        self.ops[op].extra.map(|id| &self.extras[id])
    }

    /// Whether `op` has no regions, successors or discardable attributes. It may answer false though it has none.
    #[inline]
    pub fn is_plain(&self, op: Op) -> bool {
        self.ops[op].extra.is_none()
    }

    /// The attributes of `op` that it does not declare, sorted by name.
    #[inline]
    pub fn discardable_attrs(&self, op: Op) -> &'static [(Sym, Attr)] {
        self.extra(op).map_or(&[], |extra| extra.attrs)
    }

    /// The attribute `name` of `op`, inherent or discardable.
    #[inline]
    pub fn attr(&self, op: Op, name: &str) -> Option<Attr> {
        let data = &self.ops[op];
        match data.def.layout().slot(name) {
            Some(slot) => self.slots[data.slots as usize + slot],
            None => self.discardable_attrs(op).iter().find(|(key, _)| key.as_str() == name).map(|entry| entry.1),
        }
    }

    /// Every attribute of `op`: the inherent ones, then the discardable ones.
    pub fn attrs(&self, op: Op) -> impl Iterator<Item = (&'static str, Attr)> {
        let inherent = self.def(op).layout().attrs.iter().zip(self.slots(op));
        let discardable = self.discardable_attrs(op).iter().map(|(name, value)| (name.as_str(), *value));
        inherent.filter_map(|(def, value)| Some((def.name, (*value)?))).chain(discardable)
    }

    /// The regions of `op` in this body. An isolated op has none here.
    #[inline]
    pub fn regions(&self, op: Op) -> &[Region] {
        self.extra(op).map_or(&[], |extra| &extra.regions)
    }

    /// The first block of region `index` of `op`.
    pub fn entry_of(&self, op: Op, index: usize) -> Option<Block> {
        self.entry(*self.regions(op).get(index)?)
    }

    /// The body of the isolated op `op`, unless it is taken out.
    #[inline]
    pub fn inner(&self, op: Op) -> Option<&Body> {
        self.extra(op)?.inner.as_deref()
    }

    /// The blocks that `op` can branch to.
    #[inline]
    pub fn successors(&self, op: Op) -> &[Block] {
        self.extra(op).map_or(&[], |extra| &extra.successors)
    }

    /// The positions of the operands that `op` passes to successor `index`, if it declares them.
    pub fn successor_range(&self, op: Op, index: usize) -> Option<Range<usize>> {
        let def = self.def(op);
        let declared = index.min(def.successors.len().checked_sub(1)?);
        let group = def.layout().successor_groups[declared]?;
        let range = self.operand_range(op, group);
        let Arity::Nested(sizes) = def.operands[group].arity else { return Some(range) };
        let sizes = self.attr(op, sizes)?.as_dense_array()?.get(..=index - declared)?;
        let end = range.start + sizes.iter().sum::<i64>() as usize;
        Some(end - *sizes.last()? as usize..end)
    }

    /// The operands that `op` passes to successor `index`.
    pub fn successor_operands(&self, op: Op, index: usize) -> &[Value] {
        &self.operands(op)[self.successor_range(op, index).unwrap_or_default()]
    }

    /// The block that holds `op`.
    #[inline]
    pub fn block_of(&self, op: Op) -> Option<Block> {
        self.ops[op].block
    }

    /// The op in this body that holds `op`.
    #[inline]
    pub fn parent(&self, op: Op) -> Option<Op> {
        self.block_owner(self.block_of(op)?)
    }

    /// `op`, then the ops in this body that hold it, innermost first.
    pub fn ancestors(&self, op: Op) -> impl Iterator<Item = Op> {
        successors(Some(op), |&op| self.parent(op))
    }

    /// The op after `op` in its block.
    #[inline]
    pub fn next(&self, op: Op) -> Option<Op> {
        self.ops[op].next
    }

    /// The op before `op` in its block.
    #[inline]
    pub fn previous(&self, op: Op) -> Option<Op> {
        self.ops[op].previous
    }

    /// Whether `a` comes before `b` in the block that holds both. It takes time in proportion to their distance.
    pub fn is_before(&self, a: Op, b: Op) -> bool {
        let (mut from_a, mut from_b) = (a, b);
        loop {
            match (self.next(from_a), self.next(from_b)) {
                (None, _) => return false,
                (_, None) => return true,
                (Some(x), Some(y)) if x == b || y == a || x == y => return x == b,
                (Some(x), Some(y)) => (from_a, from_b) = (x, y),
            }
        }
    }

    /// The position just after the attached op `op`.
    pub fn after(&self, op: Op) -> Position {
        self.next(op).map_or_else(|| Position::End(self.block_of(op).expect("the op is in a block")), Position::Before)
    }

    /// Whether no result of `op` is used.
    #[inline]
    pub fn is_unused(&self, op: Op) -> bool {
        self.results(op).all(|result| !self.has_uses(result))
    }

    /// The `sym_name` of `op`.
    pub fn symbol_name(&self, op: Op) -> Option<Sym> {
        self.attr(op, "sym_name")?.as_str()
    }

    /// The op in this body's first block that defines the symbol `name`.
    pub fn symbol(&self, name: Sym) -> Option<Op> {
        self.symbol_table().get(&name).copied()
    }

    /// How many different symbols this body's first block defines.
    pub(crate) fn symbol_count(&self) -> usize {
        self.symbol_table().len()
    }

    fn symbol_table(&self) -> &HashMap<Sym, Op> {
        self.symbols.get_or_init(|| {
            let ops = self.first_block().into_iter().flat_map(|block| self.ops_reversed(block));
            let mut table = HashMap::with_capacity(ops.clone().count());
            table.extend(ops.filter_map(|op| Some((self.symbol_name(op)?, op))));
            Box::new(table)
        })
    }
}

/// Values.
impl Body {
    /// The type of `value`.
    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.values[value].ty
    }

    /// The types of `values`.
    pub fn types(&self, values: impl IntoIterator<Item = impl std::borrow::Borrow<Value>>) -> Few<Type> {
        // For short lists, pushing beats collecting.
        let mut types = Few::new();
        values.into_iter().for_each(|value| types.push(self.ty(*value.borrow())));
        types
    }

    /// The op that defines `value`, unless it is a block argument.
    #[inline]
    pub fn defining_op(&self, value: Value) -> Option<Op> {
        let Owner(owner) = self.values[value].owner;
        (owner < Owner::ARGUMENT).then(|| Op::at(owner as usize))
    }

    /// The op that defines `value`, if it is of this kind.
    #[inline]
    pub fn defined_by(&self, value: Value, def: &OpDef) -> Option<Op> {
        self.defining_op(value).filter(|&op| self.is(op, def))
    }

    pub(super) fn argument_index(&self, value: Value) -> Option<usize> {
        let index = self.values[value].owner.0.checked_sub(Owner::ARGUMENT)? as usize;
        (index < self.arguments.len()).then_some(index)
    }

    /// The block whose argument `value` is.
    #[inline]
    pub fn argument_block(&self, value: Value) -> Option<Block> {
        self.argument_index(value).map(|index| self.arguments[index].block)
    }

    /// The block in which `value` is defined.
    #[inline]
    pub fn defining_block(&self, value: Value) -> Option<Block> {
        self.defining_op(value).map_or_else(|| self.argument_block(value), |op| self.block_of(op))
    }

    /// The position of `value` among the results of its op or the arguments of its block.
    pub fn position(&self, value: Value) -> usize {
        match self.defining_op(value) {
            Some(op) => value.index() - self.ops[op].results.start as usize,
            None => self.argument_index(value).map_or(0, |index| self.arguments[index].position as usize),
        }
    }

    /// Where `value` came from.
    pub fn value_loc(&self, value: Value) -> Loc {
        match self.defining_op(value) {
            Some(op) => self.loc(op),
            None => self.argument_index(value).map_or(Loc::UNKNOWN, |index| self.arguments[index].loc),
        }
    }

    /// The position just after the definition of `value`.
    pub fn after_value(&self, value: Value) -> Position {
        match self.defining_op(value) {
            Some(op) => self.after(op),
            None => self.start(self.argument_block(value).expect("the value is defined")),
        }
    }

    /// Whether `value` is defined somewhere in the regions of `op`.
    pub fn is_defined_inside(&self, value: Value, op: Op) -> bool {
        let owner = self.defining_block(value).and_then(|block| self.block_owner(block));
        owner.is_some_and(|owner| self.ancestors(owner).any(|ancestor| ancestor == op))
    }

    /// Whether anything uses `value`.
    #[inline]
    pub fn has_uses(&self, value: Value) -> bool {
        self.values[value].first_use.is_some()
    }

    /// Whether `value` is used exactly once.
    pub fn has_one_use(&self, value: Value) -> bool {
        self.values[value].first_use.is_some_and(|first| self.uses[first].next.is_none())
    }

    /// The uses of `value`, newest first.
    pub fn uses(&self, value: Value) -> impl Iterator<Item = Use> {
        successors(self.values[value].first_use, |&current| self.uses[current].next)
    }

    /// The op of each use of `value`, newest first.
    pub fn users(&self, value: Value) -> impl Iterator<Item = Op> {
        self.uses(value).map(|operand| self.user(operand))
    }

    /// The op that has this operand.
    #[inline]
    pub fn user(&self, operand: Use) -> Op {
        self.uses[operand].user
    }

    /// The position of this operand in its op.
    pub fn use_position(&self, operand: Use) -> usize {
        operand.index() - self.ops[self.user(operand)].operands.start as usize
    }

    /// The constant that `value` is.
    #[inline]
    pub fn constant(&self, value: Value) -> Option<Attr> {
        let data = &self.ops[self.defining_op(value)?];
        if data.def.has(Traits::CONSTANT) { self.slots[data.slots as usize] } else { None }
    }

    /// The integer that `value` is, or that all its elements are.
    #[inline]
    pub fn constant_int(&self, value: Value) -> Option<Int> {
        if let Scalar::Int(int) = self.constant(value)?.as_splat()? { Some(int) } else { None }
    }

    /// The float that `value` is, or that all its elements are.
    #[inline]
    pub fn constant_float(&self, value: Value) -> Option<Float> {
        self.constant(value)?.as_splat()?.as_float()
    }

    /// The signed value of the scalar integer constant `value`.
    #[inline]
    pub fn constant_i64(&self, value: Value) -> Option<i64> {
        self.constant(value)?.as_int()?.to_i64()
    }
}

/// Blocks and regions.
impl Body {
    /// The regions of the op that this is the body of.
    pub fn roots(&self) -> &[Region] {
        &self.roots
    }

    /// The first block of the first root region.
    pub fn first_block(&self) -> Option<Block> {
        self.entry(*self.roots.first()?)
    }

    /// The first block of `region`.
    #[inline]
    pub fn entry(&self, region: Region) -> Option<Block> {
        self.regions[region].first
    }

    /// The last block of `region`.
    pub fn last_block(&self, region: Region) -> Option<Block> {
        self.regions[region].last
    }

    /// Whether `region` has more than one block.
    pub fn has_many_blocks(&self, region: Region) -> bool {
        self.entry(region) != self.last_block(region)
    }

    /// The blocks of `region`.
    pub fn blocks(&self, region: Region) -> impl Iterator<Item = Block> + Clone {
        successors(self.entry(region), |&block| self.next_block(block))
    }

    /// The block after `block` in its region.
    pub fn next_block(&self, block: Block) -> Option<Block> {
        self.blocks[block].next
    }

    /// The block before `block` in its region.
    pub fn previous_block(&self, block: Block) -> Option<Block> {
        self.blocks[block].previous
    }

    /// The op in this body that has `region`.
    pub fn region_owner(&self, region: Region) -> Option<Op> {
        self.regions[region].owner
    }

    /// The region that holds `block`.
    #[inline]
    pub fn region_of(&self, block: Block) -> Option<Region> {
        self.blocks[block].region
    }

    /// The op in this body that holds `block`.
    #[inline]
    pub fn block_owner(&self, block: Block) -> Option<Op> {
        self.region_owner(self.region_of(block)?)
    }

    /// The arguments of `block`.
    #[inline]
    pub fn arguments(&self, block: Block) -> &[Value] {
        &self.blocks[block].arguments
    }

    /// The first op of `block`.
    #[inline]
    pub fn first_op(&self, block: Block) -> Option<Op> {
        self.blocks[block].first
    }

    /// The last op of `block`, which in valid IR is its terminator if it needs one.
    #[inline]
    pub fn last_op(&self, block: Block) -> Option<Op> {
        self.blocks[block].last
    }

    /// The ops of `block`.
    #[inline]
    pub fn ops(&self, block: Block) -> impl Iterator<Item = Op> + Clone {
        successors(self.first_op(block), |&op| self.next(op))
    }

    /// The ops of `block`, last first.
    pub fn ops_reversed(&self, block: Block) -> impl Iterator<Item = Op> + Clone {
        successors(self.last_op(block), |&op| self.previous(op))
    }

    /// The position at the start of `block`.
    pub fn start(&self, block: Block) -> Position {
        self.first_op(block).map_or(Position::End(block), Position::Before)
    }

    /// The block that `position` is in.
    #[inline]
    pub fn block_at(&self, position: Position) -> Block {
        match position {
            Position::Before(op) => self.block_of(op).expect("the position is before an op in a block"),
            Position::End(block) => block,
        }
    }

    /// The terminators that branch to `block`, once for each edge, oldest first.
    pub fn branches_to(&self, block: Block) -> &[Op] {
        &self.blocks[block].branches
    }

    /// The blocks that branch to `block`, once for each edge.
    pub fn predecessors(&self, block: Block) -> impl Iterator<Item = Block> {
        self.branches_to(block).iter().filter_map(|&op| self.block_of(op))
    }

    /// The blocks that the last op of `block` can branch to.
    pub fn block_successors(&self, block: Block) -> &[Block] {
        self.last_op(block).map_or(&[], |op| self.successors(op))
    }
}

/// Walks and sizes.
impl Body {
    /// The ops in `regions` at any depth, each before those in it.
    pub fn walk_regions<'a>(&'a self, regions: &[Region]) -> impl Iterator<Item = Op> + use<'a> {
        let push_blocks = move |pending: &mut smallvec::SmallVec<Op, 8>, regions: &[Region]| {
            for &region in regions.iter().rev() {
                let blocks = successors(self.last_block(region), |&block| self.previous_block(block));
                pending.extend(blocks.filter_map(|block| self.first_op(block)));
            }
        };
        let mut pending = smallvec::SmallVec::new();
        push_blocks(&mut pending, regions);
        let mut next = None;
        std::iter::from_fn(move || {
            let op = next.or_else(|| pending.pop())?;
            next = self.next(op);
            if !self.regions(op).is_empty() {
                pending.extend(next.take());
                push_blocks(&mut pending, self.regions(op));
            }
            Some(op)
        })
    }

    /// Every op in this body, each before those in it.
    pub fn walk(&self) -> impl Iterator<Item = Op> {
        self.walk_regions(&self.roots)
    }

    /// Every op in this body, each after those in it.
    pub fn walk_post_order(&self) -> Vec<Op> {
        let (mut order, mut open) = (Vec::with_capacity(self.ops.len()), Vec::new());
        for op in self.walk() {
            let parent = self.parent(op);
            while let Some(done) = open.pop_if(|top| Some(*top) != parent) {
                order.push(done);
            }
            open.push(op);
        }
        order.extend(open.into_iter().rev());
        order
    }

    /// The isolated ops in this body, in order.
    pub fn isolated_ops(&self) -> Vec<Op> {
        let has_any = self.extras.iter().any(|extra| extra.inner.is_some());
        if has_any { self.walk().filter(|&op| self.inner(op).is_some()).collect() } else { Vec::new() }
    }

    /// Whether `test` holds for the kind of any op here or in the bodies inside, in a block or not.
    pub(crate) fn has_kind(&self, test: fn(&OpDef) -> bool) -> bool {
        self.ops.iter().any(|op| test(op.def)) || self.inner_bodies().any(|inner| inner.has_kind(test))
    }

    /// The regions that have, or had when they were erased, several blocks. They are in no particular order.
    pub fn regions_of_many_blocks(&self) -> impl Iterator<Item = Region> {
        (0..self.regions.len()).map(Region::at).filter(|&region| self.has_many_blocks(region))
    }

    /// Whether any region has, or had when it was erased, several blocks.
    pub fn may_have_many_blocks(&self) -> bool {
        self.regions_of_many_blocks().next().is_some()
    }

    /// Whether an op here has a region in which a value might be used before it is defined.
    pub fn may_hold_graphs(&self) -> bool {
        self.regions.iter().filter_map(|region| region.owner).any(|op| self.def(op).might_have(Traits::GRAPH_REGIONS))
    }

    /// Whether a type or an attribute here or in the bodies inside may be printed through an alias.
    pub(crate) fn may_need_aliases(&self) -> bool {
        let mut attrs =
            self.slots.iter().flatten().chain(self.extras.iter().flat_map(|extra| extra.attrs).map(|entry| &entry.1));
        attrs.any(|attr| attr.summary().contextual)
            || self.values.iter().any(|value| value.ty.summary().contextual)
            || self.inner_bodies().any(Self::may_need_aliases)
    }

    /// Roughly how many ops are here and in the bodies inside.
    pub fn weight(&self) -> usize {
        self.ops.len() + self.inner_bodies().map(Self::weight).sum::<usize>()
    }

    /// As [`Body::weight`] of all `bodies`, but counted only as far as it decides whether threads are worth using.
    pub fn workload<'a>(bodies: impl IntoIterator<Item = &'a Body>) -> usize {
        let mut total = 0;
        for body in bodies {
            total += body.ops.len();
            if total < WORTHWHILE_OPS && !body.extras.is_empty() {
                let inner: &mut dyn Iterator<Item = &Body> = &mut body.inner_bodies();
                total += Self::workload(inner);
            }
            if total >= WORTHWHILE_OPS {
                break;
            }
        }
        total
    }

    /// The bodies of the isolated ops here, in a block or not.
    pub(super) fn inner_bodies(&self) -> impl Iterator<Item = &Body> {
        self.extras.iter().filter_map(|extra| extra.inner.as_deref())
    }

    /// One more than the highest [`Op::index`].
    pub fn op_limit(&self) -> usize {
        self.ops.len()
    }

    /// The ops made since [`Body::op_limit`] was `limit`, erased ones too.
    pub fn ops_since(&self, limit: usize) -> impl DoubleEndedIterator<Item = Op> + use<> {
        (limit..self.ops.len()).map(Op::at)
    }

    /// One more than the highest [`Value::index`].
    pub fn value_limit(&self) -> usize {
        self.values.len()
    }

    /// One more than the highest [`Block::index`].
    pub fn block_limit(&self) -> usize {
        self.blocks.len()
    }
}
