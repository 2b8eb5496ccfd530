//! `--spirv-webgpu-prepare`: replaces the ops that WGSL lacks.

use spirl_ir::prelude::*;
use spirl_pass::PassDef;

use crate::*;

/// Expands extended 32-bit arithmetic, and takes every float to be finite, as WebGPU does.
pub static WEBGPU_PREPARE: PassDef =
    PassDef::new("spirv-webgpu-prepare", "Expand the ops that WebGPU lacks", |pass| super::rewrite_all(pass, expand))
        .on("spirv.module");

fn expand(b: &mut Builder, op: Op) -> Option<()> {
    if b.is(op, &IS_INF) || b.is(op, &IS_NAN) {
        let ty = b.result_type(op);
        let never = splat(b, ty, 0);
        return b.replace(op, &[never]);
    }
    require!([&U_MUL_EXTENDED, &S_MUL_EXTENDED, &I_ADD_CARRY].contains(&b.def(op)));
    let (lhs, rhs, ty) = (b.operand(op, 0), b.operand(op, 1), b.ty(b.operand(op, 0)));
    require!(ty.element().width() == Some(32));
    let halves = if b.is(op, &I_ADD_CARRY) {
        let [one, zero] = [1, 0].map(|value| splat(b, ty, value));
        let sum = b.apply(&I_ADD, &[lhs, rhs]);
        let wrapped = b.value(&U_LESS_THAN, &[sum, lhs], bool_like(ty));
        [sum, b.value(&SELECT, &[wrapped, one, zero], ty)]
    } else {
        let is_signed = b.is(op, &S_MUL_EXTENDED);
        long_product(b, [lhs, rhs], is_signed)
    };
    b.replace_with(op, &COMPOSITE_CONSTRUCT, &halves, &[])
}

/// The low and high words of a product, by long multiplication of 16-bit digits.
fn long_product(b: &mut Builder, factors: [Value; 2], is_signed: bool) -> [Value; 2] {
    let ty = b.ty(factors[0]);
    let [mask, sixteen, zero] = [0xffff, 16, 0].map(|value| splat(b, ty, value));
    let low = |b: &mut Builder, word| b.apply(&BITWISE_AND, &[word, mask]);
    let high = |b: &mut Builder, word| b.apply(&SHIFT_RIGHT_LOGICAL, &[word, sixteen]);
    let [lhs, rhs] = factors.map(|word| {
        let mut digits = vec![low(b, word), high(b, word)];
        if is_signed {
            let extended = b.apply(&SHIFT_RIGHT_ARITHMETIC, &[word, sixteen]);
            digits.extend([high(b, extended); 2]);
        }
        digits
    });
    let mut digits = [zero; 4];
    for (i, &x) in lhs.iter().enumerate() {
        for (place, &y) in (i..4).zip(&rhs) {
            let product = b.apply(&I_MUL, &[x, y]);
            let sum = b.apply(&I_ADD, &[digits[place], product]);
            digits[place] = low(b, sum);
            if place < 3 {
                let carry = high(b, sum);
                digits[place + 1] = b.apply(&I_ADD, &[digits[place + 1], carry]);
            }
        }
    }
    [0, 2].map(|place| {
        let shifted = b.apply(&SHIFT_LEFT_LOGICAL, &[digits[place + 1], sixteen]);
        b.apply(&BITWISE_OR, &[digits[place], shifted])
    })
}
