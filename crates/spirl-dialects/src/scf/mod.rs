//! The `scf` dialect: loops and conditionals as ops with regions.

mod branch_rewrites;
mod checks;
mod flow;
mod graph;
mod lift;
mod loop_rewrites;
mod ops;
mod reduce;
mod syntax;
mod to_cf;

pub use checks::verify_edge;
pub(crate) use flow::replace_with_region;
pub use lift::{LIFT_CF_TO_SCF, structurize};
pub use ops::*;
pub use reduce::reduce_to_for_and_if;
use spirl_ir::prelude::*;
use spirl_pass::{PassDef, hoist_invariants};
pub use to_cf::{CONVERT_TO_CF, lower_to_branches};

use crate::mixed::{self, Mixed};

/// The `scf` dialect.
pub static DIALECT: Dialect = Dialect::new("scf", &[OPS]);

/// Runs [`hoist_loop_invariants`] everywhere.
pub static LOOP_INVARIANT_CODE_MOTION: PassDef =
    PassDef::new("loop-invariant-code-motion", "Move what every round of a loop computes alike to before it", |pass| {
        pass.for_each_body(|b| {
            hoist_loop_invariants(b);
            Ok(())
        })
    });

/// Hoists the invariant ops of the `scf` and `affine` loops in one body.
pub fn hoist_loop_invariants(b: &mut Builder) {
    hoist_invariants(b, |def| {
        [&FOR, &WHILE, &PARALLEL, &FORALL, &crate::affine::FOR, &crate::affine::PARALLEL].contains(&def)
    });
}

/// The block of region `index` of `op`, which must have one.
pub fn body(ir: &Body, op: Op, index: usize) -> Block {
    ir.entry_of(op, index).expect("the region has a block")
}

/// The terminator of region `index` of `op`, which must have one.
pub fn terminator(ir: &Body, op: Op, index: usize) -> Op {
    ir.last_op(body(ir, op, index)).expect("the block has a terminator")
}

/// Adds a block to region `index` of `op`, and ends it with an `end` op of what `build` returns for its arguments.
pub fn fill_region(
    b: &mut Builder,
    (op, index): (Op, usize),
    arguments: &[Type],
    end: &'static OpDef,
    build: impl FnOnce(&mut Builder, &[Value]) -> Few<Value>,
) {
    let block = b.block(b.regions(op)[index], arguments);
    let arguments = Few::from(b.arguments(block));
    b.detour(Position::End(block), |b| {
        let operands = build(b, &arguments);
        b.op(end, &operands, &[]);
    });
}

/// A new `scf.for`. `build` is given the induction variable and the carried values, and returns the next ones.
pub fn build_for(
    b: &mut Builder,
    [lower, upper, step]: [Value; 3],
    inits: &[Value],
    build: impl FnOnce(&mut Builder, Value, &[Value]) -> Few<Value>,
) -> Op {
    let types = b.types(inits);
    let op = b.op(&FOR, &[&[lower, upper, step], inits].concat(), &types);
    let arguments = [&[b.ty(lower)], &types[..]].concat();
    fill_region(b, (op, 0), &arguments, &YIELD, |b, arguments| build(b, arguments[0], &arguments[1..]));
    op
}

/// A new `scf.if`. Each function builds one side and returns what it yields.
pub fn build_if(
    b: &mut Builder,
    condition: Value,
    results: &[Type],
    then: impl FnOnce(&mut Builder) -> Few<Value>,
    otherwise: impl FnOnce(&mut Builder) -> Few<Value>,
) -> Op {
    let op = b.op(&IF, &[condition], results);
    fill_region(b, (op, 0), &[], &YIELD, |b, _| then(b));
    fill_region(b, (op, 1), &[], &YIELD, |b, _| otherwise(b));
    op
}

/// A new `scf.if` without results or an else block.
pub fn build_when(b: &mut Builder, condition: Value, then: impl FnOnce(&mut Builder)) -> Op {
    let op = b.op(&IF, &[condition], &[]);
    fill_region(b, (op, 0), &[], &YIELD, |b, _| {
        then(b);
        Few::new()
    });
    op
}

/// The operand groups of the lower bounds, upper bounds and steps of an `scf.parallel`.
const PARALLEL_BOUNDS: [&str; 3] = ["lowerBound", "upperBound", "step"];

/// The attribute and the operand group of the lower bounds, upper bounds and steps of an `scf.forall`.
const FORALL_BOUNDS: [(&str, &str); 3] = [
    ("staticLowerBound", "dynamicLowerBound"),
    ("staticUpperBound", "dynamicUpperBound"),
    ("staticStep", "dynamicStep"),
];

/// The lower bounds, upper bounds and steps of the `scf.forall` or `scf.parallel` op `op`.
pub fn bounds(op: OpRef) -> [Few<Mixed>; 3] {
    if op.is(&PARALLEL) {
        return PARALLEL_BOUNDS.map(|name| op.group(name).iter().copied().map(Mixed::Dynamic).collect());
    }
    FORALL_BOUNDS.map(|(fixed, group)| mixed::merge(op.array_attr(fixed), op.group(group)))
}
