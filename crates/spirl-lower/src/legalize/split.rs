//! The walk that replaces each value of some types with several, through branches, loops and calls too.

use spirl_dialects::{cf, func, scf};
use spirl_ir::prelude::*;
use spirl_pass::regions::erase_unreachable_blocks;

/// How values are split. It is shown each definition before any use.
pub(super) trait Splitter {
    /// Whether the arguments and results of functions are split.
    fn splits_calls(&self) -> bool;

    /// The types of the parts of a value of type `ty`, if such values are split where control flow carries them.
    fn part_types(&self, ty: Type) -> Option<Vec<Type>>;

    /// The parts of `value`.
    fn parts(&mut self, b: &mut Builder, value: Value) -> Result<Vec<Value>>;

    /// Notes that `value` now consists of `parts`.
    fn join(&mut self, b: &Builder, value: Value, parts: &[Value]);

    /// Writes what `op` does in terms of parts, if it has to do with them. It is then erased unless still used.
    fn rewrite(&mut self, b: &mut Builder, op: Op) -> Result<bool>;
}

/// Whether this kind of op only passes values on to its regions, its successors or the op around it.
pub(super) fn carries(def: &OpDef) -> bool {
    let structured =
        [&scf::FOR, &scf::IF, &scf::WHILE, &scf::INDEX_SWITCH, &scf::EXECUTE_REGION, &scf::CONDITION, &scf::YIELD];
    structured.contains(&def) || [&cf::BR, &cf::COND_BR, &cf::SWITCH].contains(&def)
}

/// `types`, with those that `splitter` splits replaced by the types of their parts.
pub(super) fn flat_types(splitter: &impl Splitter, types: &[Type]) -> Vec<Type> {
    types.iter().flat_map(|&ty| splitter.part_types(ty).unwrap_or_else(|| vec![ty])).collect()
}

/// Applies `splitter` to one body.
pub(super) fn run<S: Splitter>(b: &mut Builder, splitter: S) -> Result {
    erase_unreachable_blocks(b);
    let mut walk = Walk { splitter, replaced: Vec::new(), blocks: Vec::new(), retired: Vec::new() };
    let splits_arguments = walk.splitter.splits_calls() && b.outer.is_some_and(|owner| owner.is(&func::FUNC));
    b.roots().to_vec().into_iter().try_for_each(|region| walk.region(b, region, splits_arguments))?;
    for op in walk.replaced.into_iter().rev() {
        if b.is_unused(op) {
            b.erase(op);
        }
    }
    if let Some((value, user)) = walk.retired.into_iter().find_map(|value| Some((value, b.users(value).next()?))) {
        return Err(b
            .view(user)
            .error(format_args!("cannot take a {} that comes through a branch, a loop or a call", b.ty(value))));
    }
    walk.blocks.into_iter().for_each(|(block, old)| b.retain_arguments(block, |position| position >= old));
    Ok(())
}

struct Walk<S> {
    splitter: S,
    replaced: Vec<Op>,
    /// The blocks that have new arguments after their old ones, with the number of those.
    blocks: Vec<(Block, usize)>,
    /// The values that nothing defines any more.
    retired: Vec<Value>,
}

impl<S: Splitter> Walk<S> {
    fn splits_any(&self, b: &Builder, mut values: impl Iterator<Item = Value>) -> bool {
        values.any(|value| self.splitter.part_types(b.ty(value)).is_some())
    }

    fn region(&mut self, b: &mut Builder, region: Region, splits_entry: bool) -> Result {
        for (number, block) in b.reverse_post_order(region).into_iter().enumerate() {
            let old = Few::from(b.arguments(block));
            if (number > 0 || splits_entry) && self.splits_any(b, old.iter().copied()) {
                let (types, loc) = (flat_types(&self.splitter, &b.types(&old)), b.value_loc(old[0]));
                let new: Vec<_> = types.into_iter().map(|ty| b.add_argument(block, ty, loc)).collect();
                self.distribute(b, &old, &new);
                self.blocks.push((block, old.len()));
            }
            b.ops(block).collect::<Vec<_>>().into_iter().try_for_each(|op| self.op(b.before(op), op))?;
        }
        Ok(())
    }

    /// Makes `new` stand for `old`, each of which takes one of them or as many as it has parts.
    fn distribute(&mut self, b: &mut Builder, old: &[Value], mut new: &[Value]) {
        for &value in old {
            let own;
            let types = self.splitter.part_types(b.ty(value));
            (own, new) = new.split_at(types.as_ref().map_or(1, Vec::len));
            if types.is_some() {
                self.splitter.join(b, value, own);
                self.retired.push(value);
            } else {
                b.replace_uses(value, own[0]);
            }
        }
    }

    fn flatten(&mut self, b: &mut Builder, values: Few<Value>) -> Result<Vec<Value>> {
        let mut flat = Vec::new();
        for value in values {
            match self.splitter.part_types(b.ty(value)) {
                Some(_) => flat.extend(self.splitter.parts(b, value)?),
                None => flat.push(value),
            }
        }
        Ok(flat)
    }

    fn op(&mut self, b: &mut Builder, mut op: Op) -> Result {
        let def = b.def(op);
        let is_carrier = carries(def) || self.splitter.splits_calls() && [&func::CALL, &func::RETURN].contains(&def);
        if is_carrier {
            op = self.carrier(b, op)?;
        }
        for region in Few::from(b.regions(op)) {
            self.region(b, region, is_carrier)?;
        }
        if !is_carrier && self.splitter.rewrite(b.before(op), op)? {
            self.replaced.push(op);
        }
        Ok(())
    }

    /// Splits the operands and results of `op`, and returns the op that stands for it.
    fn carrier(&mut self, b: &mut Builder, op: Op) -> Result<Op> {
        if self.splits_any(b, b.operands(op).iter().copied()) {
            for index in 0..b.successors(op).len() {
                let flat = self.flatten(b, b.successor_operands(op, index).into())?;
                b.set_successor_operands(op, index, &flat);
            }
            if b.successors(op).is_empty() {
                let flat = self.flatten(b, b.operands(op).into())?;
                b.set_operands(op, &flat);
            }
        }
        if !self.splits_any(b, b.results(op)) {
            return Ok(op);
        }
        let (old, operands, attrs) =
            (b.results(op).to_few(), Few::from(b.operands(op)), b.attrs(op).collect::<Few<_>>());
        let new = b.op_with(b.def(op), &operands, &flat_types(&self.splitter, &b.types(&old)), &attrs);
        for (index, region) in Few::from(b.regions(op)).into_iter().enumerate() {
            let home = b.regions(new).get(index).copied().unwrap_or_else(|| b.add_region(new));
            b.move_blocks(region, home, None);
        }
        self.distribute(b, &old, &b.results(new).to_few());
        self.replaced.push(op);
        Ok(new)
    }
}
