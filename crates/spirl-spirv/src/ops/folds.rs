//! The folds that go beyond evaluating an op on constants.

use spirl_ir::prelude::*;
use spirl_pass::greedy::LOOKBACK;

use crate::{BITCAST, COMPOSITE_CONSTRUCT, COMPOSITE_INSERT, SpirvType, U_CONVERT};

/// Operand `keep` of `op`, if its right operand is a constant that passes `test`.
fn operand_if(b: &Builder, op: Op, keep: usize, test: fn(&Int) -> bool) -> Option<Folded> {
    require!(test(&b.constant_int(b.operand(op, 1))?));
    Folded::to(b.operand(op, keep))
}

fn has_equal_operands(b: &Builder, op: Op) -> bool {
    b.operand(op, 0) == b.operand(op, 1)
}

fn zero(b: &Builder, op: Op) -> Option<Folded> {
    Folded::to(Attr::splat_of(b.result_type(op), 0))
}

pub fn zero_is_neutral(b: &mut Builder, op: Op) -> Option<Folded> {
    operand_if(b, op, 0, Int::is_zero)
}

pub fn one_is_neutral(b: &mut Builder, op: Op) -> Option<Folded> {
    operand_if(b, op, 0, Int::is_one)
}

pub fn product(b: &mut Builder, op: Op) -> Option<Folded> {
    operand_if(b, op, 1, Int::is_zero).or_else(|| one_is_neutral(b, op))
}

pub fn cancels_itself(b: &mut Builder, op: Op) -> Option<Folded> {
    require!(has_equal_operands(b, op));
    zero(b, op)
}

pub fn remainder(b: &mut Builder, op: Op) -> Option<Folded> {
    one_is_neutral(b, op).and_then(|_| zero(b, op))
}

pub fn logical_and(b: &mut Builder, op: Op) -> Option<Folded> {
    operand_if(b, op, 1, Int::is_zero).or_else(|| operand_if(b, op, 0, Int::is_all_ones))
}

pub fn logical_or(b: &mut Builder, op: Op) -> Option<Folded> {
    operand_if(b, op, 0, Int::is_zero).or_else(|| operand_if(b, op, 1, Int::is_all_ones))
}

pub fn bitwise_and(b: &mut Builder, op: Op) -> Option<Folded> {
    let lhs = b.operand(op, 0);
    // A mask that keeps all the bits of a zero-extended value does nothing.
    let keeps_all = || {
        let width = b.ty(b.operand(b.defined_by(lhs, &U_CONVERT)?, 0)).element().width()?;
        let mask = b.constant_int(b.operand(op, 1))?;
        Some(mask.resize(width, false).is_all_ones())
    };
    if has_equal_operands(b, op) || keeps_all() == Some(true) { Folded::to(lhs) } else { logical_and(b, op) }
}

pub fn bitwise_or(b: &mut Builder, op: Op) -> Option<Folded> {
    if has_equal_operands(b, op) { Folded::to(b.operand(op, 0)) } else { logical_or(b, op) }
}

pub fn bitwise_xor(b: &mut Builder, op: Op) -> Option<Folded> {
    zero_is_neutral(b, op).or_else(|| cancels_itself(b, op))
}

pub fn compared_with_itself(b: &mut Builder, op: Op) -> Option<Folded> {
    require!(has_equal_operands(b, op));
    let any = Attr::splat_of(b.ty(b.operand(op, 0)), 0);
    Folded::to(b.view(op).evaluate(&[any, any], 0)?)
}

pub fn select(b: &mut Builder, op: Op) -> Option<Folded> {
    let &[condition, if_true, if_false] = b.operands(op) else { return None };
    Folded::to(if if_true == if_false || !b.constant_int(condition)?.is_zero() { if_true } else { if_false })
}

pub fn bitcast(b: &mut Builder, op: Op) -> Option<Folded> {
    let (input, ty) = (b.operand(op, 0), b.result_type(op));
    if b.ty(input) == ty {
        return Folded::to(input);
    }
    let source = b.operand(b.defined_by(input, &BITCAST)?, 0);
    if b.ty(source) == ty {
        return Folded::to(source);
    }
    b.set_operand(op, 0, source);
    Folded::in_place()
}

pub fn composite_extract(b: &mut Builder, op: Op) -> Option<Folded> {
    let (mut composite, indices) = (b.operand(op, 0), b.attr(op, "indices")?.as_array()?);
    for _ in 0..LOOKBACK {
        let Some(insert) = b.defined_by(composite, &COMPOSITE_INSERT) else { break };
        let written = b.attr(insert, "indices")?.as_array()?;
        if written == indices {
            return Folded::to(b.operand(insert, 0));
        }
        // An insertion into or around the extracted part changes it.
        require!(written.iter().zip(indices).any(|(a, b)| a != b));
        composite = b.operand(insert, 1);
    }
    if let (Some(construct), [index]) = (b.defined_by(composite, &COMPOSITE_CONSTRUCT), indices) {
        require!(b.ty(composite).member_count()? as usize == b.operands(construct).len());
        return Folded::to(*b.operands(construct).get(index.as_i64()? as usize)?);
    }
    let mut part = (b.constant(composite)?, b.ty(composite));
    for index in indices {
        let index = index.as_i64()? as u32;
        part = (super::constants::member_of(part.0, part.1, index)?, part.1.member(index)?);
    }
    Folded::to(part.0)
}
