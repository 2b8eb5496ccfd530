//! Moves what a gang needs after a barrier into its frame, since the other gangs run the same code meanwhile.

use spirl_ir::Use;
use spirl_ir::prelude::*;

use super::{Emitter, Frame};
use crate::dialect as llvm;
use crate::expr::{Code, Expr};

/// Everything in scratch memory starts a cache line.
pub const ALIGNMENT: u64 = 64;
/// The most ops that are run again after a barrier to save keeping their result.
const MOST_REPEATED_OPS: usize = 24;

/// Where the next thing goes after one of `bytes` at `offset`.
pub fn end_of(offset: u64, bytes: u64) -> u64 {
    llvm::aligned(offset.saturating_add(bytes), ALIGNMENT)
}

impl<'c> Frame<'c> {
    /// The address of more room in it.
    pub fn reserve(&mut self, (bytes, alignment): (u64, u64)) -> Expr<'c> {
        let offset = llvm::aligned(self.size, alignment.min(ALIGNMENT));
        self.size = offset.saturating_add(bytes);
        self.base.code.aside(Position::End(self.prologue), || self.base.after(offset as i64))
    }
}

/// The code of a gang, while each barrier is still a plain branch.
struct Flow {
    /// The blocks before this one run each time that a gang starts or goes on.
    first: usize,
    resumes: HashSet<Block>,
}

impl Flow {
    /// Whether there is a barrier on some way to the start of the blocks `pending` since the last that `defines`.
    fn crosses(&self, ir: &Body, mut pending: Vec<Block>, defines: impl Fn(Block) -> bool) -> bool {
        let mut seen = HashSet::new();
        while let Some(block) = pending.pop() {
            if self.resumes.contains(&block) {
                return true;
            }
            pending.extend(ir.predecessors(block).filter(|&source| !defines(source) && seen.insert(source)));
        }
        false
    }

    fn is_outside(&self, ir: &Body, value: Value) -> bool {
        ir.defining_block(value).is_none_or(|block| block.index() < self.first)
    }

    /// Whether a few ops make `value` from what a gang always has. LLVM then also knows its range.
    fn is_repeatable(&self, ir: &Body, value: Value, budget: &mut usize) -> bool {
        self.is_outside(ir, value)
            || ir.defining_op(value).is_some_and(|op| {
                let is_pure = ir.def(op).has(Traits::SPECULATABLE) || ir.is(op, &llvm::UDIV) || ir.is(op, &llvm::UREM);
                *budget = budget.saturating_sub(usize::from(!ir.operands(op).is_empty()));
                is_pure
                    && *budget > 0
                    && !ir.is(op, &llvm::FREEZE)
                    && ir.operands(op).iter().all(|&operand| self.is_repeatable(ir, operand, budget))
            })
    }

    fn repeat(&self, b: &mut Builder, value: Value) -> Value {
        let Some(op) = b.defining_op(value).filter(|_| !self.is_outside(b, value)) else { return value };
        let operands: Few<_> = Few::from(b.operands(op)).into_iter().map(|operand| self.repeat(b, operand)).collect();
        let copy = b.clone_without_regions(None, op, &operands);
        b.place(copy);
        b.result(copy, 0)
    }

    fn variable_crosses(&self, ir: &Body, variable: Value) -> bool {
        let mut firsts: HashMap<Block, Op> = HashMap::new();
        let mut written = HashSet::new();
        for (user, block) in ir.users(variable).filter_map(|user| Some((user, ir.block_of(user)?))) {
            // Within a block, ops were made in their order.
            firsts.entry(block).and_modify(|first| *first = user.min(*first)).or_insert(user);
            written.extend(ir.is(user, &llvm::STORE).then_some(block));
        }
        let readers = firsts.into_iter().filter(|&(_, first)| ir.is(first, &llvm::LOAD)).map(|first| first.0);
        self.crosses(ir, readers.collect(), |block| written.contains(&block))
    }

    /// The values that are used after a barrier, each with its uses in other blocks and whether it can be made again.
    fn crossing_values(&self, ir: &Body) -> Vec<(Value, Vec<(Block, Use)>, bool)> {
        let blocks = ir.blocks(ir.roots()[0]).filter(|block| block.index() >= self.first);
        let defined = |block| ir.arguments(block).iter().copied().chain(ir.ops(block).flat_map(|op| ir.results(op)));
        let crossing = |(home, value): (Block, Value)| {
            let uses = ir.uses(value).filter_map(|operand| Some((ir.block_of(ir.user(operand))?, operand)));
            let uses: Vec<_> = uses.filter(|&(block, _)| block != home).collect();
            require!(self.crosses(ir, uses.iter().map(|it| it.0).collect(), |block| block == home));
            Some((value, uses, self.is_repeatable(ir, value, &mut { MOST_REPEATED_OPS })))
        };
        blocks.flat_map(|block| defined(block).map(move |value| (block, value))).filter_map(crossing).collect()
    }
}

impl<'c> Emitter<'c> {
    /// The gang's code is the blocks from `first` on.
    pub(super) fn keep_across_barriers(&self, frame: &mut Frame<'c>, first: Block) {
        let code: &'c Code<'c> = self.code;
        let flow = Flow { first: first.index(), resumes: self.barriers.iter().map(|barrier| barrier[1]).collect() };
        let kept: Vec<_> =
            self.slots.iter().filter(|slot| flow.variable_crosses(&code.builder(), slot.value)).collect();
        for slot in kept {
            let variable = code.builder().defining_op(slot.value);
            let ty = variable.and_then(|op| code.builder().attr(op, "elem_type")?.as_type());
            let address = frame.reserve(llvm::size_and_alignment(ty.unwrap_or(Type::I64)));
            code.builder().replace_uses(slot.value, address.value);
        }
        let crossing = flow.crossing_values(&code.builder());
        for (value, uses, is_repeatable) in crossing {
            let (value, after) = (code.wrap(value), code.builder().after_value(value));
            let address = (!is_repeatable).then(|| frame.reserve(llvm::size_and_alignment(value.ty())));
            code.aside(after, || address.into_iter().for_each(|address| address.store(value)));
            let mut copies = HashMap::new();
            for (block, operand) in uses {
                let start = code.builder().start(block);
                let copy =
                    || address.map_or_else(|| code.build(|b| flow.repeat(b, value.value)), |at| at.load(value.ty()));
                let copy = *copies.entry(block).or_insert_with(|| code.aside(start, copy));
                code.builder().set_use(operand, copy.value);
            }
        }
    }
}
