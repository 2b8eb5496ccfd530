//! Shifts, bit fields and searches for bits.

use spirl_dialects::arith::IntPredicate::Eq;
use spirl_ir::prelude::*;
use spirl_pass::convert::Converted;
use spirl_spirv::{self as spirv, gl};

use super::{Cv, Row, compute};
use crate::dialect::{self as llvm, intrinsics};

pub(super) fn rows() -> Vec<Row> {
    vec![
        (&spirv::SHIFT_LEFT_LOGICAL, |cv, op| shift(cv, op, &llvm::SHL)),
        (&spirv::SHIFT_RIGHT_LOGICAL, |cv, op| shift(cv, op, &llvm::LSHR)),
        (&spirv::SHIFT_RIGHT_ARITHMETIC, |cv, op| shift(cv, op, &llvm::ASHR)),
        (&spirv::NOT, |cv, op| compute(cv, op, |b, x, _| not(b, x[0]))),
        (&spirv::LOGICAL_NOT, |cv, op| compute(cv, op, |b, x, _| not(b, x[0]))),
        (&spirv::BIT_FIELD_INSERT, |cv, op| compute(cv, op, insert_field)),
        (&spirv::BIT_FIELD_U_EXTRACT, |cv, op| compute(cv, op, unsigned_field)),
        (&spirv::BIT_FIELD_S_EXTRACT, |cv, op| compute(cv, op, signed_field)),
        (&gl::FIND_U_MSB, |cv, op| compute(cv, op, |b, x, _| highest_bit(b, x[0]))),
        (&gl::FIND_S_MSB, |cv, op| {
            compute(cv, op, |b, x, ty| {
                let top = llvm::splat(b, ty, i64::from(ty.element().storage_width()) - 1);
                let signs = b.apply(&llvm::ASHR, &[x[0], top]);
                let differing = b.apply(&llvm::XOR, &[x[0], signs]);
                highest_bit(b, differing)
            })
        }),
        (&gl::FIND_I_LSB, |cv, op| {
            compute(cv, op, |b, x, ty| {
                let (zeros, none) = (count_zeros(b, &intrinsics::CTTZ, x[0]), llvm::splat(b, ty, -1));
                unless_equal(b, x[0], 0, none, zeros)
            })
        }),
    ]
}

fn shift(cv: &mut Cv, op: OpRef, def: &'static OpDef) -> Converted {
    compute(cv, op, |b, x, ty| {
        let count = llvm::resize(b, x[1], ty, !op.operand_type(1).element().is_unsigned());
        b.apply(def, &[x[0], count])
    })
}

fn not(b: &mut Builder, value: Value) -> Value {
    let ones = llvm::splat(b, b.ty(value), -1);
    b.apply(&llvm::XOR, &[value, ones])
}

fn count_zeros(b: &mut Builder, def: &'static OpDef, value: Value) -> Value {
    b.value_with(def, &[value], b.ty(value), &[("is_zero_poison", Attr::bool(false))])
}

/// The position of the highest set bit, or -1.
fn highest_bit(b: &mut Builder, value: Value) -> Value {
    let (zeros, top) = (
        count_zeros(b, &intrinsics::CTLZ, value),
        llvm::splat(b, b.ty(value), i64::from(b.ty(value).element().storage_width()) - 1),
    );
    b.apply(&llvm::SUB, &[top, zeros])
}

/// `usual`, unless `tested` is `edge`, in which case `special`.
fn unless_equal(b: &mut Builder, tested: Value, edge: i64, special: Value, usual: Value) -> Value {
    let edge = llvm::splat(b, b.ty(tested), edge);
    let is_edge = llvm::icmp(b, Eq, tested, edge);
    llvm::select(b, is_edge, special, usual)
}

/// The offset and the count, which are the last two of `operands`, in the type `ty`.
fn offset_and_count(b: &mut Builder, operands: &[Value], ty: Type) -> [Value; 2] {
    [2, 1].map(|from_end| {
        let spread = llvm::broadcast(b, operands[operands.len() - from_end], ty);
        llvm::resize(b, spread, ty, false)
    })
}

/// Chooses by `count` among the results for no bits, all bits and some. The first two would shift by the whole width.
fn by_count(b: &mut Builder, count: Value, [none, all, some]: [Value; 3]) -> Value {
    let unless_all = unless_equal(b, count, b.ty(count).element().storage_width().into(), all, some);
    unless_equal(b, count, 0, none, unless_all)
}

/// All ones, and a mask of the low `count` bits.
fn low_mask(b: &mut Builder, count: Value) -> [Value; 2] {
    let ones = llvm::splat(b, b.ty(count), -1);
    let high = b.apply(&llvm::SHL, &[ones, count]);
    [ones, b.apply(&llvm::XOR, &[high, ones])]
}

fn insert_field(b: &mut Builder, x: &[Value], ty: Type) -> Value {
    let [offset, count] = offset_and_count(b, x, ty);
    let [ones, low] = low_mask(b, count);
    let field = b.apply(&llvm::SHL, &[low, offset]);
    let outside = b.apply(&llvm::XOR, &[field, ones]);
    let (kept, shifted) = (b.apply(&llvm::AND, &[x[0], outside]), b.apply(&llvm::SHL, &[x[1], offset]));
    let merged = b.apply(&llvm::OR, &[kept, shifted]);
    // The inserted value may have more bits than the field.
    let inside = b.apply(&llvm::AND, &[merged, field]);
    let inserted = b.apply(&llvm::OR, &[kept, inside]);
    by_count(b, count, [x[0], x[1], inserted])
}

fn unsigned_field(b: &mut Builder, x: &[Value], ty: Type) -> Value {
    let [offset, count] = offset_and_count(b, x, ty);
    let ([_, low], shifted) = (low_mask(b, count), b.apply(&llvm::LSHR, &[x[0], offset]));
    let (field, zero) = (b.apply(&llvm::AND, &[shifted, low]), llvm::splat(b, ty, 0));
    by_count(b, count, [zero, x[0], field])
}

fn signed_field(b: &mut Builder, x: &[Value], ty: Type) -> Value {
    let [offset, count] = offset_and_count(b, x, ty);
    let (width, end) = (llvm::splat(b, ty, ty.element().storage_width().into()), b.apply(&llvm::ADD, &[count, offset]));
    let above = b.apply(&llvm::SUB, &[width, end]);
    let (raised, others) = (b.apply(&llvm::SHL, &[x[0], above]), b.apply(&llvm::ADD, &[offset, above]));
    let (field, zero) = (b.apply(&llvm::ASHR, &[raised, others]), llvm::splat(b, ty, 0));
    unless_equal(b, count, 0, zero, field)
}
