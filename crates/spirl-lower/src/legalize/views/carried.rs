//! The buffers under the memrefs that control flow carries. Each has a number, and is visible everywhere.

use spirl_dialects::arith::{self, IntPredicate};
use spirl_dialects::memref;
use spirl_ir::prelude::*;

use super::VIEWS;
use crate::legalize::split::carries;

/// The numbered buffers of one body.
#[derive(Default)]
pub(super) struct Carried {
    pub buffers: Vec<Value>,
    pub numbers: HashMap<Value, usize>,
    /// The allocations in loops whose buffers from earlier rounds may still be in use.
    pub pools: HashMap<Op, Pool>,
}

/// The buffers that one allocation chooses from: one more than there are memrefs that could be holding one.
pub(super) struct Pool {
    /// The number of the first buffer. The others follow it.
    first: usize,
    /// The arguments of the loops around the allocation that are memrefs of its elements.
    pub holders: Few<Value>,
}

impl Pool {
    /// The number of a buffer that is none of `held`, which has at most one number for each holder.
    pub fn free_number(&self, b: &mut Builder, held: &[Value]) -> Value {
        let last = arith::index(b, (self.first + held.len()) as i64);
        (self.first..self.first + held.len()).fold(last, |other, candidate| {
            let candidate = arith::index(b, candidate as i64);
            held.iter().fold(candidate, |chosen, &number| {
                let is_held = arith::cmpi(b, IntPredicate::Eq, number, candidate);
                arith::select(b, is_held, other, chosen)
            })
        })
    }
}

/// Whether `memref` is poison, which structurizing leaves on the paths that never use it.
pub(super) fn is_poison(ir: &Body, memref: Value) -> bool {
    ir.constant(memref).is_some_and(Attr::is_poison)
}

impl Carried {
    /// Finds them, and moves the ops that make them to the start of the body.
    pub fn gather(b: &mut Builder, wanted: &dyn Fn(Type) -> bool) -> Result<Self> {
        let chooses = |op: Op| carries(b.def(op)) || b.is(op, &arith::SELECT);
        let source =
            |&view: &Value| b.defining_op(view).filter(|&op| VIEWS.contains(&b.def(op))).map(|op| b.operand(op, 0));
        let is_chosen = |buffer| b.defining_op(buffer).map_or(b.argument_block(buffer) != b.first_block(), chooses);
        let passed = b
            .walk()
            .filter(|&op| chooses(op))
            .flat_map(|op| b.operands(op))
            .filter(|&&value| b.ty(value).is_memref() && wanted(b.ty(value)));
        let (mut carried, mut seen) = (Self::default(), HashSet::new());
        let buffers: Vec<_> = passed
            .filter_map(|&memref| std::iter::successors(Some(memref), source).last())
            .filter(|&buffer| !is_chosen(buffer) && !is_poison(b, buffer) && seen.insert(buffer))
            .collect();
        buffers.into_iter().try_for_each(|buffer| carried.add(b, buffer))?;
        Ok(carried)
    }

    fn add(&mut self, b: &mut Builder, buffer: Value) -> Result {
        let first = self.buffers.len();
        if let Some((maker, entry)) = b.defining_op(buffer).zip(b.first_block()) {
            let problem = "makes a memref that a branch or a loop carries, so it";
            ensure!(b.operands(maker).is_empty(), b.view(maker), "{problem} can have no operands");
            let mut holders = Few::new();
            if b.is(maker, &memref::ALLOC) || b.is(maker, &memref::ALLOCA) {
                let is_alike =
                    |value: &Value| b.ty(*value).is_memref() && b.ty(*value).element() == b.ty(buffer).element();
                for block in b.ancestors(maker).filter_map(|op| b.block_of(op)).filter(|&block| block != entry) {
                    ensure!(b.branches_to(block).is_empty(), b.view(maker), "{problem} needs --lift-cf-to-scf first");
                    holders.extend(b.arguments(block).iter().copied().filter(is_alike));
                }
            }
            if !holders.is_empty() {
                for _ in 0..=holders.len() {
                    let copy = b.clone_op(None, maker, &mut CloneMap::default());
                    let start = b.start(entry);
                    b.insert(copy, start);
                    self.buffers.push(b.result(copy, 0));
                }
                self.pools.insert(maker, Pool { first, holders });
                return Ok(());
            }
            if b.first_op(entry) != Some(maker) {
                b.move_op(maker, b.start(entry));
            }
        }
        self.numbers.insert(buffer, first);
        self.buffers.push(buffer);
        Ok(())
    }
}
