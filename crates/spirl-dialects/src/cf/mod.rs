//! The `cf` dialect: branches between blocks.

mod ops;
mod rewrites;

pub use ops::*;
use spirl_ir::prelude::*;

/// The `cf` dialect.
pub static DIALECT: Dialect = Dialect::new("cf", &[OPS]);

/// A block to branch to, with its arguments.
pub type Target = (Block, Few<Value>);

/// Successor `index` of the branch `op`.
pub fn target(ir: &Body, op: Op, index: usize) -> Target {
    (ir.successors(op)[index], ir.successor_operands(op, index).into())
}

/// Makes each operand of `user` that is `old` be `new`.
pub(crate) fn replace_operand(ir: &mut Body, user: Op, old: Value, new: Value) {
    for position in 0..ir.operands(user).len() {
        if ir.operand(user, position) == old {
            ir.set_operand(user, position, new);
        }
    }
}

/// A new `cf.br`.
pub fn br(b: &mut Builder, block: Block, arguments: &[Value]) -> Op {
    b.branch(&BR, &[], &[(block, arguments)])
}

/// A new `cf.cond_br`.
pub fn cond_br(b: &mut Builder, condition: Value, if_true: (Block, &[Value]), if_false: (Block, &[Value])) -> Op {
    b.branch(&COND_BR, &[condition], &[if_true, if_false])
}

/// A new `cf.switch`.
pub fn switch(b: &mut Builder, flag: Value, default: &Target, cases: &[(Int, Target)]) -> Op {
    let targets = std::iter::once(default).chain(cases.iter().map(|case| &case.1));
    let op = b.branch(&SWITCH, &[flag], &targets.map(|target| (target.0, &target.1[..])).collect::<Vec<_>>());
    b.set_attr(op, "case_values", case_values(b.ty(flag), cases.iter().map(|case| case.0.clone()).collect()));
    op
}

/// The `case_values` of a switch on a flag of type `ty`.
pub fn case_values(ty: Type, values: Vec<Int>) -> Option<Attr> {
    let shape = [values.len() as i64];
    (!values.is_empty()).then(|| Attr::dense(Type::vector(&shape, ty), values.into_iter().map(Scalar::Int)))
}

/// The cases of the `cf.switch` op `op`, without its default.
pub fn cases(op: OpRef) -> Vec<(Int, Target)> {
    let values = op.attr("case_values").and_then(Attr::as_dense).into_iter().flat_map(Dense::iter);
    let mut rest = op.group("caseOperands");
    let operands = op.array_attr("case_operand_segments").iter().map_while(|&size| rest.split_off(..size as usize));
    let targets = op.successors()[1..].iter().copied().zip(operands.map(Few::from));
    values.map(|value| value.to_bits()).zip(targets).collect()
}
