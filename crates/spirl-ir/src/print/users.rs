//! The comments that say where each value is used.

use super::Printer;
use crate::{BlockRef, Body, HashSet, Op, OpRef, Value};

fn distinct(users: impl Iterator<Item = Op>) -> Vec<Op> {
    let mut seen = HashSet::new();
    users.filter(|&user| seen.insert(user)).collect()
}

impl Printer<'_> {
    /// Ends the line of `op` with its users, or with the number that stands for it if it has no results.
    #[cold]
    pub(super) fn users_of_op(&mut self, op: OpRef) {
        let (ir, count) = (op.ir, op.results().len());
        match distinct(op.results().flat_map(|result| ir.users(result)))[..] {
            [] if count == 0 && op.operands().is_empty() => return,
            [] if count == 0 => return self.put((" // id: %", self.op_number(op.id))),
            [] => return self.put(" // unused"),
            [only] if count == 1 && ir.results(only).len() < 2 => self.put(" // user: "),
            _ => self.put(" // users: "),
        }
        self.each(op.results(), |p, result| {
            p.put((count > 1).then_some("("));
            if ir.has_uses(result) {
                p.users(ir, result)
            } else {
                p.put("unused")
            }
            p.put((count > 1).then_some(")"));
        });
    }

    /// A line for each argument of `block`.
    #[cold]
    pub(super) fn users_of_arguments(&mut self, block: BlockRef) {
        for &argument in block.arguments() {
            self.newline();
            self.put(("// ", argument, if block.ir.has_uses(argument) { " is used by " } else { " is unused" }));
            self.users(block.ir, argument);
        }
    }

    fn users(&mut self, ir: &Body, value: Value) {
        self.each(distinct(ir.users(value)), |p, user| match ir.results(user) {
            results if results.is_empty() => p.put(("%", p.op_number(user))),
            results => p.put(results.to_few()),
        });
    }

    fn op_number(&self, op: Op) -> Option<u32> {
        self.names.as_ref()?.op_number(op)
    }
}
