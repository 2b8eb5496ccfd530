//! Copying ops with a map, within one body or from another: the primitive behind inlining, outlining and linking.

use super::{Block, Body, Op, Region, Value};
use crate::{Few, HashMap};

/// What stands in a copy for each value and block of the original.
///
/// Within one body, anything without an entry stands for itself. Across bodies, every operand must have one.
#[derive(Default)]
pub struct CloneMap {
    /// The values. A block argument that already has an entry is left out of its block's copy.
    pub values: HashMap<Value, Value>,
    /// The blocks.
    pub blocks: HashMap<Block, Block>,
}

impl CloneMap {
    /// What stands for `value`.
    pub fn get(&self, value: Value) -> Value {
        self.values.get(&value).copied().unwrap_or(value)
    }
}

impl Body {
    /// A copy of `op` and everything in it, in no block. It is taken from `source`, or else from this body.
    pub fn clone_op(&mut self, source: Option<&Body>, op: Op, map: &mut CloneMap) -> Op {
        let mut copies = Vec::new();
        let copy = self.clone_shell(source, op, map, &mut copies);
        self.connect(source, &copies, map);
        copy
    }

    /// Copies the blocks of `from` into `region`: before the block `before`, or to the end.
    pub fn clone_region(
        &mut self,
        source: Option<&Body>,
        from: Region,
        region: Region,
        before: Option<Block>,
        map: &mut CloneMap,
    ) {
        let mut copies = Vec::new();
        self.clone_blocks(source, from, region, before, map, &mut copies);
        self.connect(source, &copies, map);
    }

    /// Frees the room of all that has been erased. Every op, value, block and region gets a new id.
    pub fn compact(&mut self) {
        let (mut fresh, mut map) = (Self::default(), CloneMap::default());
        fresh.reserve(self.walk().count(), 0);
        for &root in self.roots() {
            let region = fresh.add_root();
            fresh.clone_region(Some(self), root, region, None, &mut map);
        }
        fresh.trim();
        *self = fresh;
    }

    /// A copy of the kind, location, result types and attributes of `op`, with these operands, in no block.
    pub fn clone_without_regions(&mut self, source: Option<&Body>, op: Op, operands: &[Value]) -> Op {
        let from = source.unwrap_or(self);
        let (slots, attrs) = (Few::from(from.slots(op)), from.discardable_attrs(op));
        let copy = self.create_bare(from.def(op), from.loc(op), operands, &from.types(from.results(op)), &slots);
        if !attrs.is_empty() {
            self.set_sorted_attrs(copy, attrs);
        }
        copy
    }

    /// Copies all but operands and successors, which may refer to what has no copy yet.
    fn clone_shell(&mut self, source: Option<&Body>, op: Op, map: &mut CloneMap, copies: &mut Vec<(Op, Op)>) -> Op {
        let copy = self.clone_without_regions(source, op, &[]);
        let from = source.unwrap_or(self);
        map.values.extend(from.results(op).zip(self.results(copy)));
        copies.push((op, copy));
        let (regions, inner) = (Few::from(from.regions(op)), from.inner(op).cloned());
        for original in regions {
            let region = self.add_region(copy);
            self.clone_blocks(source, original, region, None, map, copies);
        }
        if let Some(inner) = inner {
            self.set_inner(copy, Box::new(inner));
        }
        copy
    }

    fn clone_blocks(
        &mut self,
        source: Option<&Body>,
        from: Region,
        region: Region,
        before: Option<Block>,
        map: &mut CloneMap,
        copies: &mut Vec<(Op, Op)>,
    ) {
        for original in source.unwrap_or(self).blocks(from).collect::<Few<_>>() {
            let block = self.create_block();
            self.move_block(block, region, before);
            map.blocks.insert(original, block);
            for argument in Few::from(source.unwrap_or(self).arguments(original)) {
                let (ty, loc) = (source.unwrap_or(self).ty(argument), source.unwrap_or(self).value_loc(argument));
                map.values.entry(argument).or_insert_with(|| self.add_argument(block, ty, loc));
            }
            for op in source.unwrap_or(self).ops(original).collect::<Vec<_>>() {
                let copy = self.clone_shell(source, op, map, copies);
                self.insert(copy, super::Position::End(block));
            }
        }
    }

    fn connect(&mut self, source: Option<&Body>, copies: &[(Op, Op)], map: &CloneMap) {
        for &(original, copy) in copies {
            let from = source.unwrap_or(self);
            let operands: Few<_> = from.operands(original).iter().map(|&value| map.get(value)).collect();
            let blocks: Few<_> =
                from.successors(original).iter().map(|old| *map.blocks.get(old).unwrap_or(old)).collect();
            self.set_operands(copy, &operands);
            if !blocks.is_empty() {
                self.set_successors(copy, &blocks);
            }
        }
    }
}
