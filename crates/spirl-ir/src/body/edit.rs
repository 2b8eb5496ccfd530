//! Changing a body. Use lists, predecessor lists, the symbol table and the journal are kept up to date.

use super::{
    ArgumentData, Block, BlockData, Body, Extra, ExtraId, Op, OpData, Owner, Position, Region, RegionData, Span, Use,
    UseData, Value, ValueData, ValueRange,
};
use crate::builtin::ERASED;
use crate::def::{Arity, OPERAND_SEGMENTS};
use crate::{Attr, Few, Loc, OpDef, Sym, Traits, Type};

/// Making and placing ops.
impl Body {
    /// An empty body with room for about as much as `other` holds.
    pub fn with_capacity_of(other: &Body) -> Self {
        // Lowering makes more ops, and room to spare costs a small body less than growing does.
        let (mut body, ops) = (Self::default(), other.ops.len());
        body.reserve(if (16..200).contains(&ops) { 3 * ops } else { ops }, other.arguments.len());
        body
    }

    /// Makes room for about `ops` more ops, one of them a terminator, and for `arguments` more block arguments.
    pub fn reserve(&mut self, ops: usize, arguments: usize) {
        let operands = (2 * ops).saturating_sub(1);
        self.ops.reserve_exact(ops);
        self.values.reserve_exact(ops.saturating_sub(1) + arguments);
        self.arguments.reserve_exact(arguments);
        self.slots.reserve_exact(ops + ops / 4);
        self.operands.reserve_exact(operands);
        self.uses.reserve_exact(operands);
    }

    /// Gives back the room that is not in use, if the body is large enough for that to be worth the time.
    pub fn trim(&mut self) {
        if self.ops.len() <= 500 {
            return;
        }
        self.ops.shrink_to_fit();
        self.extras.shrink_to_fit();
        self.values.shrink_to_fit();
        self.slots.shrink_to_fit();
        self.operands.shrink_to_fit();
        self.uses.shrink_to_fit();
        self.blocks.shrink_to_fit();
        self.arguments.shrink_to_fit();
    }

    /// A new op in no block, with its default attributes and its declared regions, which are empty.
    #[inline]
    pub fn create(&mut self, def: &'static OpDef, loc: Loc, operands: &[Value], results: &[Type]) -> Op {
        let op = self.create_bare(def, loc, operands, results, &def.layout().initial);
        for _ in def.regions.iter().filter(|region| !region.variadic) {
            self.add_region(op);
        }
        op
    }

    /// A new op in no block, with these inherent attributes and no regions.
    #[inline]
    pub fn create_bare(
        &mut self,
        def: &'static OpDef,
        loc: Loc,
        operands: &[Value],
        results: &[Type],
        slots: &[Option<Attr>],
    ) -> Op {
        debug_assert_eq!(slots.len(), def.layout().attrs.len());
        let op = Op::at(self.ops.len());
        let data = OpData {
            def,
            loc,
            block: None,
            previous: None,
            next: None,
            operands: self.append_operands(op, operands),
            results: self.append_results(op, results),
            slots: self.slots.len() as u32,
            extra: None,
        };
        self.ops.push(data);
        // Loops, since the lists are too short for a call of `memcpy` to pay.
        slots.iter().for_each(|&slot| self.slots.push(slot));
        op
    }

    #[inline]
    fn append_results(&mut self, op: Op, types: &[Type]) -> Span {
        let results = Span::new(self.values.len(), types.len());
        for &ty in types {
            self.values.push(ValueData { ty, owner: Owner(op.index() as u32), first_use: None });
        }
        results
    }

    /// Gives results of these types to `op`, which must have none.
    pub fn give_results(&mut self, op: Op, types: &[Type]) -> ValueRange {
        assert!(self.results(op).is_empty(), "the op has results already");
        self.mark_edited();
        self.ops[op].results = self.append_results(op, types);
        self.results(op)
    }

    /// Puts `op`, which is in no block, at `position`.
    #[inline]
    pub fn insert(&mut self, op: Op, position: Position) {
        let block = self.block_at(position);
        let (previous, next) = match position {
            Position::Before(next) => (self.ops[next].previous.replace(op), Some(next)),
            Position::End(block) => (self.blocks[block].last.replace(op), None),
        };
        match previous {
            Some(previous) => self.ops[previous].next = Some(op),
            None => self.blocks[block].first = Some(op),
        }
        let data = &mut self.ops[op];
        (data.block, data.previous, data.next) = (Some(block), previous, next);
        self.track_symbol(op, true);
        self.touch(op);
    }

    /// Takes `op` out of its block, leaving it otherwise whole.
    pub fn detach(&mut self, op: Op) {
        self.mark_edited();
        self.track_symbol(op, false);
        let data = &mut self.ops[op];
        let (Some(block), previous, next) = (data.block.take(), data.previous.take(), data.next.take()) else { return };
        match previous {
            Some(previous) => self.ops[previous].next = next,
            None => self.blocks[block].first = next,
        }
        match next {
            Some(next) => self.ops[next].previous = previous,
            None => self.blocks[block].last = previous,
        }
    }

    /// Moves `op` to `position`.
    pub fn move_op(&mut self, op: Op, position: Position) {
        if position != Position::Before(op) {
            self.detach(op);
            self.insert(op, position);
        }
    }

    /// Erases `op` and everything in it. Its results must have no uses left outside what is being erased.
    pub fn erase(&mut self, op: Op) {
        self.detach(op);
        if self.regions(op).is_empty() {
            return self.discard(op);
        }
        let nested: Vec<_> = self.walk_regions(self.regions(op)).collect();
        nested.into_iter().rev().chain([op]).for_each(|op| self.discard(op));
    }

    fn discard(&mut self, op: Op) {
        self.mark_edited();
        self.release_operands(op);
        if let Some(id) = self.ops[op].extra.filter(|&id| !self.extras[id].is_shared()) {
            self.set_successors(op, &[]);
            self.extras[id] = Extra::default();
        }
        let data = &mut self.ops[op];
        self.slots[data.slots as usize..][..data.def.layout().attrs.len()].fill(None);
        (data.def, data.block, data.extra) = (&ERASED, None, None);
    }

    /// Replaces each result of `op` with the value at its position, and erases it.
    pub fn replace_op(&mut self, op: Op, values: &[Value]) {
        debug_assert_eq!(self.results(op).len(), values.len());
        for (result, &value) in self.results(op).zip(values) {
            self.replace_uses(result, value);
        }
        self.erase(op);
    }

    /// Sets where `op` came from.
    pub fn set_loc(&mut self, op: Op, loc: Loc) {
        self.ops[op].loc = loc;
    }

    /// Replaces the location of every op and block argument, here and in the bodies inside.
    pub fn map_locs(&mut self, map: &mut impl FnMut(Loc) -> Loc) {
        self.ops.iter_mut().for_each(|op| op.loc = map(op.loc));
        self.arguments.iter_mut().for_each(|argument| argument.loc = map(argument.loc));
        self.extras.iter_mut().filter_map(|extra| extra.inner.as_mut()).for_each(|inner| inner.map_locs(map));
    }

    pub(super) fn extra_mut(&mut self, op: Op) -> &mut Extra {
        let id = self.ops[op].extra.filter(|&id| !self.extras[id].is_shared()).unwrap_or_else(|| {
            self.extras.push(Extra { attrs: self.discardable_attrs(op), ..Extra::default() });
            *self.ops[op].extra.insert(ExtraId::at(self.extras.len() - 1))
        });
        &mut self.extras[id]
    }

    /// Gives `op` these discardable attributes, which are sorted.
    pub(super) fn set_sorted_attrs(&mut self, op: Op, attrs: &'static [(Sym, Attr)]) {
        self.mark_edited();
        match self.shared_extra.filter(|&id| self.is_plain(op) && std::ptr::eq(self.extras[id].attrs, attrs)) {
            Some(id) => self.ops[op].extra = Some(id),
            None => {
                self.extra_mut(op).attrs = attrs;
                self.shared_extra = self.ops[op].extra.filter(|&id| self.extras[id].is_shared()).or(self.shared_extra);
            }
        }
    }

    /// The body of the isolated op `op`, made if it has none.
    pub fn inner_mut(&mut self, op: Op) -> &mut Body {
        self.extra_mut(op).inner.get_or_insert_default()
    }

    /// Takes the body out of the isolated op `op`, to work on it while this one is only read.
    pub fn take_inner(&mut self, op: Op) -> Option<Box<Body>> {
        self.extras[self.ops[op].extra?].inner.take()
    }

    /// Gives the isolated op `op` this body.
    pub fn set_inner(&mut self, op: Op, inner: Box<Body>) {
        self.extra_mut(op).inner = Some(inner);
    }
}

/// Attributes.
impl Body {
    /// Sets the attribute `name` of `op`, inherent or discardable; `None` removes it.
    pub fn set_attr(&mut self, op: Op, name: &str, value: impl Into<Option<Attr>>) {
        let value = value.into();
        let renames = name == "sym_name";
        self.mark_changed(op);
        if renames {
            self.track_symbol(op, false);
        }
        match self.def(op).layout().slot(name) {
            Some(slot) => self.slots[self.ops[op].slots as usize + slot] = value,
            None => {
                let others = self.discardable_attrs(op).iter().copied().filter(|(key, _)| key.as_str() != name);
                self.set_discardable_attrs(op, others.chain(value.map(|value| (Sym::new(name), value))));
            }
        }
        if renames {
            self.track_symbol(op, true);
        }
        self.touch(op);
    }

    /// Replaces all the discardable attributes of `op`.
    pub fn set_discardable_attrs(&mut self, op: Op, attrs: impl IntoIterator<Item = (Sym, Attr)>) {
        let attrs: Few<_> = attrs.into_iter().collect();
        match self.shared_extra.map(|id| self.extras[id].attrs) {
            _ if attrs.is_empty() && self.is_plain(op) => {}
            Some(latest) if *latest == *attrs => self.set_sorted_attrs(op, latest),
            _ => self.set_discardable_dict(op, Attr::dict(attrs)),
        }
    }

    /// Replaces all the discardable attributes of `op` with the entries of a dictionary.
    pub fn set_discardable_dict(&mut self, op: Op, dict: Attr) {
        self.set_sorted_attrs(op, dict.as_dict().unwrap_or_default());
    }

    #[inline]
    fn track_symbol(&mut self, op: Op, present: bool) {
        if self.symbols.get().is_some() {
            self.update_symbol(op, present);
        }
    }

    fn update_symbol(&mut self, op: Op, present: bool) {
        let name =
            self.symbol_name(op).filter(|_| self.block_of(op).is_some() && self.block_of(op) == self.first_block());
        let (Some(name), Some(table)) = (name, self.symbols.get_mut()) else { return };
        if present {
            table.insert(name, op);
        } else if table.get(&name) == Some(&op) {
            table.remove(&name);
        }
    }
}

/// Operands and values.
impl Body {
    #[inline]
    fn append_operands(&mut self, user: Op, values: &[Value]) -> Span {
        let span = Span::new(self.operands.len(), values.len());
        for &value in values {
            let next = self.push_use(Use::at(self.uses.len()), value);
            self.uses.push(UseData { user, previous: None, next });
            self.operands.push(value);
        }
        span
    }

    /// Makes `operand` the head of the use list of `value`, and returns the old head.
    #[inline]
    fn push_use(&mut self, operand: Use, value: Value) -> Option<Use> {
        let next = self.values[value].first_use.replace(operand)?;
        self.uses[next].previous = Some(operand);
        Some(next)
    }

    fn unlink(&mut self, operand: Use) {
        let UseData { previous, next, .. } = self.uses[operand];
        match previous {
            Some(previous) => self.uses[previous].next = next,
            None => self.values[self.operands[operand.index()]].first_use = next,
        }
        if let Some(next) = next {
            self.uses[next].previous = previous;
        }
    }

    fn release_operands(&mut self, op: Op) {
        for index in std::mem::take(&mut self.ops[op].operands).range() {
            self.unlink(Use::at(index));
            // An op left with at most one use may have become dead, or open to a rewrite.
            let value = self.operands[index];
            if let Some(def) = self.defining_op(value).filter(|_| self.uses(value).nth(1).is_none()) {
                self.touch(def);
            }
        }
    }

    /// Makes this operand `value`.
    pub fn set_use(&mut self, operand: Use, value: Value) {
        self.unlink(operand);
        let old = std::mem::replace(&mut self.operands[operand.index()], value);
        if self.ty(old) != self.ty(value) {
            self.mark_changed(self.user(operand));
        }
        let next = self.push_use(operand, value);
        let data = &mut self.uses[operand];
        (data.previous, data.next) = (None, next);
        self.touch(self.user(operand));
    }

    /// Makes operand `index` of `op` `value`.
    pub fn set_operand(&mut self, op: Op, index: usize, value: Value) {
        assert!(index < self.operands(op).len());
        self.set_use(Use::at(self.ops[op].operands.start as usize + index), value);
    }

    /// Replaces all the operands of `op`, leaving any segment sizes as they are.
    pub fn set_operands(&mut self, op: Op, values: &[Value]) {
        self.release_operands(op);
        self.mark_changed(op);
        self.ops[op].operands = self.append_operands(op, values);
        self.touch(op);
    }

    /// Replaces the operands of `op` in the group called `name`.
    pub fn set_group(&mut self, op: Op, name: &str, values: &[Value]) {
        self.splice_group(op, name, self.group_range(op, name), values);
    }

    /// Replaces the operands that `op` passes to successor `index`.
    pub fn set_successor_operands(&mut self, op: Op, index: usize, values: &[Value]) {
        let (def, range) = (self.def(op), self.successor_range(op, index).expect("the op declares its successors"));
        let declared = index.min(def.successors.len() - 1);
        let name = def.successors[declared].operands;
        self.splice_group(op, name, range, values);
        if let Some(Arity::Nested(sizes)) =
            def.operands.iter().find(|group| group.name == name).map(|group| group.arity)
        {
            self.edit_size(op, sizes, index - declared, |_| values.len() as i64);
        }
    }

    /// Replaces the operands that `op` passes to each of its successors, in time linear in their number.
    pub fn set_all_successor_operands(&mut self, op: Op, lists: &[Few<Value>]) {
        let def = self.def(op);
        for (index, successor) in def.successors.iter().enumerate() {
            let own = if successor.variadic { &lists[index..] } else { &lists[index..=index] };
            self.set_group(op, successor.operands, &own.iter().flatten().copied().collect::<Vec<_>>());
            let arity = def.operands.iter().find(|group| group.name == successor.operands).map(|group| group.arity);
            if let Some(Arity::Nested(sizes)) = arity {
                self.set_attr(op, sizes, Attr::dense_array(Type::I32, own.iter().map(|list| list.len() as i64)));
            }
        }
    }

    fn splice_group(&mut self, op: Op, name: &str, range: std::ops::Range<usize>, values: &[Value]) {
        let (def, old) = (self.def(op), self.operands(op));
        self.set_operands(op, &[&old[..range.start], values, &old[range.end..]].concat());
        if let (Some(_), Some(group)) =
            (def.layout().operands.segments, def.operands.iter().position(|g| g.name == name))
        {
            self.edit_size(op, OPERAND_SEGMENTS, group, |size| size + values.len() as i64 - range.len() as i64);
        }
    }

    fn edit_size(&mut self, op: Op, name: &str, index: usize, edit: impl Fn(i64) -> i64) {
        let sizes = self.attr(op, name).and_then(Attr::as_dense_array).unwrap_or_default().iter().enumerate();
        let sizes = sizes.map(|(i, &size)| if i == index { edit(size) } else { size });
        self.set_attr(op, name, Attr::dense_array(Type::I32, sizes));
    }

    /// Makes every use of `old` a use of `new`.
    pub fn replace_uses(&mut self, old: Value, new: Value) {
        while let Some(operand) = self.values[old].first_use.filter(|_| old != new) {
            self.set_use(operand, new);
        }
    }

    /// Makes the uses of `old` that `accept` picks uses of `new`.
    pub fn replace_uses_if(&mut self, old: Value, new: Value, accept: impl Fn(&Body, Use) -> bool) {
        let chosen: Few<Use> = self.uses(old).filter(|&operand| accept(self, operand)).collect();
        chosen.into_iter().for_each(|operand| self.set_use(operand, new));
    }

    /// Changes the type of `value`.
    pub fn set_type(&mut self, value: Value, ty: Type) {
        self.checked = Default::default();
        self.values[value].ty = ty;
    }

    /// A value that nothing defines, to stand in for one until [`Body::replace_uses`] replaces it.
    pub fn placeholder(&mut self, ty: Type) -> Value {
        self.values.push(ValueData { ty, owner: Owner::NONE, first_use: None });
        Value::at(self.values.len() - 1)
    }
}

/// Blocks and regions.
impl Body {
    /// A new region that belongs to no op yet.
    pub fn create_region(&mut self) -> Region {
        self.mark_edited();
        self.regions.push(RegionData::default());
        Region::at(self.regions.len() - 1)
    }

    /// Adds an empty region to the op that this is the body of.
    pub fn add_root(&mut self) -> Region {
        let region = self.create_region();
        self.roots.push(region);
        region
    }

    /// Adds an empty region to `op`. If `op` is isolated, the region is in its inner body.
    pub fn add_region(&mut self, op: Op) -> Region {
        if self.def(op).has(Traits::ISOLATED) {
            return self.inner_mut(op).add_root();
        }
        let region = self.create_region();
        self.attach_region(op, region);
        region
    }

    /// Gives `op`, which is not isolated, a region from [`Body::create_region`].
    pub fn attach_region(&mut self, op: Op, region: Region) {
        self.mark_edited();
        self.regions[region].owner = Some(op);
        self.extra_mut(op).regions.push(region);
    }

    /// A new block in no region.
    pub fn create_block(&mut self) -> Block {
        self.blocks.push(BlockData::default());
        Block::at(self.blocks.len() - 1)
    }

    /// Adds a block with arguments of these types at the end of `region`.
    pub fn add_block(&mut self, region: Region, arguments: &[Type], loc: Loc) -> Block {
        let block = self.create_block();
        self.move_block(block, region, None);
        arguments.iter().for_each(|&ty| _ = self.add_argument(block, ty, loc));
        block
    }

    /// Moves `block` into `region`: before the block `before`, or to the end.
    pub fn move_block(&mut self, block: Block, region: Region, before: Option<Block>) {
        self.detach_block(block);
        let previous = match before {
            Some(next) => self.blocks[next].previous.replace(block),
            None => self.regions[region].last.replace(block),
        };
        match previous {
            Some(previous) => self.blocks[previous].next = Some(block),
            None => self.regions[region].first = Some(block),
        }
        let data = &mut self.blocks[block];
        (data.region, data.previous, data.next) = (Some(region), previous, before);
    }

    /// Moves every block of `from` into `region`: before the block `before`, or to the end.
    pub fn move_blocks(&mut self, from: Region, region: Region, before: Option<Block>) {
        while let Some(block) = self.entry(from) {
            self.move_block(block, region, before);
        }
    }

    fn detach_block(&mut self, block: Block) {
        self.mark_edited();
        let data = &mut self.blocks[block];
        let (Some(region), previous, next) = (data.region.take(), data.previous.take(), data.next.take()) else {
            return;
        };
        match previous {
            Some(previous) => self.blocks[previous].next = next,
            None => self.regions[region].first = next,
        }
        match next {
            Some(next) => self.blocks[next].previous = previous,
            None => self.regions[region].last = previous,
        }
    }

    /// Erases `block` and everything in it.
    pub fn erase_block(&mut self, block: Block) {
        while let Some(op) = self.last_op(block) {
            self.erase(op);
        }
        self.detach_block(block);
    }

    /// Moves the ops of `block` to `position`, with `values` for its arguments, and erases it.
    pub fn inline_block(&mut self, block: Block, position: Position, values: &[Value]) {
        for (index, &value) in values.iter().enumerate() {
            self.replace_uses(self.arguments(block)[index], value);
        }
        while let Some(op) = self.first_op(block) {
            self.move_op(op, position);
        }
        self.detach_block(block);
    }

    /// Moves the ops from `position` to the end of its block into a new block after it.
    pub fn split_block(&mut self, position: Position) -> Block {
        let (block, rest) = (self.block_at(position), self.create_block());
        if let Some(region) = self.region_of(block) {
            self.move_block(rest, region, self.next_block(block));
        }
        let mut next = if let Position::Before(op) = position { Some(op) } else { None };
        while let Some(op) = next {
            next = self.next(op);
            self.move_op(op, Position::End(rest));
        }
        rest
    }

    /// Adds an argument to `block`.
    pub fn add_argument(&mut self, block: Block, ty: Type, loc: Loc) -> Value {
        self.mark_edited();
        let value = self.placeholder(ty);
        self.values[value].owner = Owner(Owner::ARGUMENT | self.arguments.len() as u32);
        self.arguments.push(ArgumentData { block, position: self.arguments(block).len() as u32, loc });
        self.blocks[block].arguments.push(value);
        value
    }

    /// Keeps the arguments of `block` whose position `keep` accepts. The others must be unused.
    pub fn retain_arguments(&mut self, block: Block, keep: impl Fn(usize) -> bool) {
        self.mark_edited();
        let old = std::mem::take(&mut self.blocks[block].arguments);
        for (_, value) in old.into_iter().enumerate().filter(|&(position, _)| keep(position)) {
            if let Some(index) = self.argument_index(value) {
                self.arguments[index].position = self.arguments(block).len() as u32;
            }
            self.blocks[block].arguments.push(value);
        }
    }

    /// Replaces the blocks that `op` can branch to.
    pub fn set_successors(&mut self, op: Op, blocks: &[Block]) {
        for old in std::mem::replace(&mut self.extra_mut(op).successors, blocks.into()) {
            self.remove_edge(op, old);
        }
        blocks.iter().for_each(|&block| self.blocks[block].branches.push(op));
        self.touch(op);
    }

    /// Makes successor `index` of `op` `block`.
    pub fn set_successor(&mut self, op: Op, index: usize, block: Block) {
        let old = std::mem::replace(&mut self.extra_mut(op).successors[index], block);
        self.remove_edge(op, old);
        self.blocks[block].branches.push(op);
        self.touch(op);
    }

    fn remove_edge(&mut self, op: Op, block: Block) {
        let branches = &mut self.blocks[block].branches;
        // Edges mostly go oldest first or newest first.
        let oldest = (branches.first() == Some(&op)).then_some(0);
        if let Some(edge) = oldest.or_else(|| branches.iter().rposition(|&branch| branch == op)) {
            branches.remove(edge);
        }
    }
}

/// The journal.
impl Body {
    /// Starts or stops recording the ops that edits touch.
    pub fn set_journaling(&mut self, on: bool) {
        self.journal = on.then(Box::default);
    }

    /// Records that `op` is worth another look, if a rewrite driver is listening.
    #[inline]
    pub fn touch(&mut self, op: Op) {
        self.mark_edited();
        if let Some(journal) = &mut self.journal {
            journal.push(op);
        }
    }

    /// Swaps the ops touched since the last call with the empty list `touched`.
    pub fn take_journal(&mut self, touched: &mut Vec<Op>) {
        if let Some(journal) = &mut self.journal {
            std::mem::swap(&mut **journal, touched);
        }
    }
}
