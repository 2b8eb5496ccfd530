//! The passes that replace a few ops with one that says the same.

use spirl_ir::prelude::*;
use spirl_pass::PassDef;

use super::{rewrite_all, rewrite_once};
use crate::*;

/// Turns pairs of comparisons and selections into clamps, and the length of a scalar into its magnitude.
pub static CANONICALIZE_GL: PassDef =
    PassDef::new("spirv-canonicalize-gl", "Use the ops of GLSL.std.450 where they fit", |pass| {
        rewrite_all(pass, |b, op| clamp(b, op).or_else(|| scalar_length(b, op)))
    });

/// Turns a chain of insertions that fills a composite into one construction.
pub static REWRITE_INSERTS: PassDef = PassDef::new(
    "spirv-rewrite-inserts",
    "Turn chains of spirv.CompositeInsert into spirv.CompositeConstruct",
    |pass| rewrite_once(pass, filled_composite),
)
.on("spirv.module");

/// Turns constants that repeat one value into `spirv.EXT.ConstantCompositeReplicate`.
pub static PROMOTE_TO_REPLICATED: PassDef = PassDef::new(
    "spirv-promote-to-replicated-constants",
    "Write constants that repeat one value as that value",
    |pass| rewrite_once(pass, replicate),
)
.on("spirv.module");

/// The clamp for the comparison that `select` tests, and `[a, b, if_true, if_false]` of `a < b ? if_true : if_false`.
fn choice(b: &Builder, select: Op) -> Option<(&'static OpDef, &'static OpDef, [Value; 4])> {
    static CLAMPS: [(&OpDef, [&OpDef; 2]); 3] = [
        (&gl::F_CLAMP, [&F_ORD_LESS_THAN, &F_ORD_LESS_THAN_EQUAL]),
        (&gl::S_CLAMP, [&S_LESS_THAN, &S_LESS_THAN_EQUAL]),
        (&gl::U_CLAMP, [&U_LESS_THAN, &U_LESS_THAN_EQUAL]),
    ];
    require!(b.is(select, &SELECT));
    let compare = b.defining_op(b.operand(select, 0))?;
    let (clamp, _) = CLAMPS.iter().find(|entry| entry.1.contains(&b.def(compare)))?;
    Some((
        clamp,
        b.def(compare),
        [b.operand(compare, 0), b.operand(compare, 1), b.operand(select, 1), b.operand(select, 2)],
    ))
}

fn clamp(b: &mut Builder, op: Op) -> Option<()> {
    let (clamp, compare, [left, right, if_true, if_false]) = choice(b, op)?;
    let inner = |value| choice(b, b.defining_op(value)?).filter(|inner| inner.1 == compare).map(|inner| inner.2);
    let operands = match (inner(if_true), inner(if_false)) {
        (Some([low, x, kept, raised]), _) if [kept, raised, left, if_false] == [x, low, if_true, right] => {
            [x, low, right]
        }
        (_, Some([x, low, raised, kept])) if [kept, raised, right, if_true] == [x, low, x, left] => [x, low, left],
        _ => return None,
    };
    b.replace_with(op, clamp, &operands, &[])
}

fn scalar_length(b: &mut Builder, op: Op) -> Option<()> {
    require!(b.is(op, &gl::LENGTH) && b.ty(b.operand(op, 0)).is_scalar());
    b.replace_with(op, &gl::F_ABS, &[b.operand(op, 0)], &[])
}

fn filled_composite(b: &mut Builder, last: Op) -> Option<()> {
    let index_of = |b: &Builder, op| match b.attr(op, "indices").filter(|_| b.is(op, &COMPOSITE_INSERT))?.as_array()? {
        [index] => index.as_i64(),
        _ => None,
    };
    let count = index_of(b, last)? + 1;
    require!(
        b.result_type(last).member_count() == u32::try_from(count).ok() && !b.result_type(last).is::<TensorArmType>()
    );
    let mut chain = vec![last];
    for index in (0..count - 1).rev() {
        chain.push(b.defining_op(b.operand(*chain.last()?, 1)).filter(|&op| index_of(b, op) == Some(index))?);
    }
    let members: Vec<_> = chain.iter().rev().map(|&op| b.operand(op, 0)).collect();
    b.replace_with(last, &COMPOSITE_CONSTRUCT, &members, &[]);
    for &op in &chain[1..] {
        if b.is_unused(op) {
            b.erase(op);
        }
    }
    Some(())
}

/// The innermost value that `value` is made of alone, and how often it has it.
fn repeated(value: Attr) -> Option<(Attr, usize)> {
    if let Some(dense) = value.as_dense().filter(|dense| dense.is_splat() && dense.len() > 1) {
        return Some((Attr::splat(dense.ty().element(), dense.get(0)), dense.len()));
    }
    let items = value.as_array().filter(|items| items.iter().all(|item| *item == items[0]))?;
    let (part, count) = repeated(*items.first()?).unwrap_or((items[0], 1));
    Some((part, count.saturating_mul(items.len())))
}

fn replicate(b: &mut Builder, op: Op) -> Option<()> {
    if b.is(op, &CONSTANT) {
        let (value, _) = repeated(b.attr(op, "value")?).filter(|&(_, count)| count > 1)?;
        require!(ops::constants::nested_members(b.result_type(op)).any(|member| ops::constants::spells(value, member)));
        return b.replace_with(op, &EXT_CONSTANT_COMPOSITE_REPLICATE, &[], &[("value", value)]);
    }
    require!(b.is(op, &SPEC_CONSTANT_COMPOSITE));
    let parts = ops::constants::constituents(b.view(op));
    require!(parts.len() > 1 && parts.iter().all(|&part| part == parts[0]));
    let attrs: Few<_> =
        b.attrs(op).filter(|attr| attr.0 != "constituents").chain([("constituent", parts[0])]).collect();
    let after = b.after(op);
    b.erase(op);
    b.seek(after).op_with(&EXT_SPEC_CONSTANT_COMPOSITE_REPLICATE, &[], &[], &attrs);
    Some(())
}
