//! The ops that have lately passed their declared checks. Most ops are like one of them, and need none.

use std::cell::Cell;

use crate::{Attr, OpDef, OpRef, Result, Type};

/// All that the declared checks of a small, self-contained op depend on.
#[derive(Clone, Copy, PartialEq)]
struct Signature {
    def: &'static OpDef,
    result: Option<Type>,
    operands: [Option<Type>; 3],
    slots: [Option<Attr>; 3],
}

const ENTRIES: usize = 128;

thread_local!(static PASSED: [Cell<Option<Signature>>; ENTRIES] = const { [const { Cell::new(None) }; ENTRIES] });

impl Signature {
    #[inline]
    fn of(op: OpRef) -> Option<Self> {
        let (operands, results, slots) = (op.operands(), op.results(), op.ir.slots(op.id));
        let is_small = operands.len() <= 3 && results.len() <= 1 && slots.len() <= 3;
        let is_leaf = op.ir.is_plain(op.id) || op.regions().len() == 0 && op.successors().is_empty();
        (is_small && is_leaf).then(|| Self {
            def: op.def(),
            result: results.get(0).map(|result| op.ty(result)),
            operands: std::array::from_fn(|index| operands.get(index).map(|&operand| op.ty(operand))),
            slots: std::array::from_fn(|index| slots.get(index).copied().flatten()),
        })
    }
}

/// Runs `check` on `op`, which is self-contained, unless one like it has passed.
#[inline]
pub(super) fn unless_known(op: OpRef, check: impl FnOnce(OpRef) -> Result) -> Result {
    let Some(signature) = Signature::of(op) else { return check(op) };
    let entry = crate::intern::hash_of((signature.def, signature.operands[0], signature.slots[0])) as usize % ENTRIES;
    if PASSED.with(|passed| passed[entry].get() == Some(signature)) {
        return Ok(());
    }
    check(op).map(|()| PASSED.with(|passed| passed[entry].set(Some(signature))))
}
