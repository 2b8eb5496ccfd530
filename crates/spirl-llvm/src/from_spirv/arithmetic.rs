//! Arithmetic, comparisons, casts and elementary functions.

use std::f64::consts::PI;
use std::sync::LazyLock;

use spirl_dialects::arith::{FloatPredicate as F, IntPredicate as I};
use spirl_ir::prelude::*;
use spirl_pass::convert::Converted;
use spirl_spirv::{self as spirv, cl, gl};

use super::{Cv, Row, compute, each};
use crate::dialect::{self as llvm, intrinsics as intr};
use crate::expr::Code;

/// The ops that have a twin with the same operands, and its predicate if it is a comparison.
#[rustfmt::skip]
static TWINS: LazyLock<HashMap<&OpDef, (&OpDef, Option<Attr>)>> = LazyLock::new(|| {
    use spirv::*;
    let plain = [
        (&I_ADD, &llvm::ADD), (&I_SUB, &llvm::SUB), (&I_MUL, &llvm::MUL), (&S_DIV, &llvm::SDIV), (&U_DIV, &llvm::UDIV),
        (&S_REM, &llvm::SREM), (&U_MOD, &llvm::UREM), (&F_ADD, &llvm::FADD), (&F_SUB, &llvm::FSUB), (&F_MUL, &llvm::FMUL),
        (&F_DIV, &llvm::FDIV), (&F_REM, &llvm::FREM), (&F_NEGATE, &llvm::FNEG),
        (&BITWISE_AND, &llvm::AND), (&BITWISE_OR, &llvm::OR), (&BITWISE_XOR, &llvm::XOR),
        (&LOGICAL_AND, &llvm::AND), (&LOGICAL_OR, &llvm::OR), (&SELECT, &llvm::SELECT), (&BIT_REVERSE, &intr::BITREVERSE),
        (&CONVERT_F_TO_S, &llvm::FPTOSI), (&CONVERT_F_TO_U, &llvm::FPTOUI),
        (&CONVERT_S_TO_F, &llvm::SITOFP), (&CONVERT_U_TO_F, &llvm::UITOFP),
        (&CONVERT_PTR_TO_U, &llvm::PTRTOINT), (&CONVERT_U_TO_PTR, &llvm::INTTOPTR),
        (&gl::EXP2, &intr::EXP2), (&gl::LOG2, &intr::LOG2), (&cl::ATAN2, &intr::ATAN2),
    ];
    let in_both_sets = [
        (&gl::CEIL, &cl::CEIL, &intr::CEIL), (&gl::FLOOR, &cl::FLOOR, &intr::FLOOR), (&gl::ROUND, &cl::ROUND, &intr::ROUND),
        (&gl::ROUND_EVEN, &cl::RINT, &intr::ROUNDEVEN), (&gl::F_ABS, &cl::FABS, &intr::FABS), (&gl::SQRT, &cl::SQRT, &intr::SQRT),
        (&gl::SIN, &cl::SIN, &intr::SIN), (&gl::COS, &cl::COS, &intr::COS), (&gl::TAN, &cl::TAN, &intr::TAN),
        (&gl::ASIN, &cl::ASIN, &intr::ASIN), (&gl::ACOS, &cl::ACOS, &intr::ACOS), (&gl::ATAN, &cl::ATAN, &intr::ATAN),
        (&gl::SINH, &cl::SINH, &intr::SINH), (&gl::COSH, &cl::COSH, &intr::COSH), (&gl::TANH, &cl::TANH, &intr::TANH),
        (&gl::EXP, &cl::EXP, &intr::EXP), (&gl::LOG, &cl::LOG, &intr::LOG), (&gl::POW, &cl::POW, &intr::POW),
        (&gl::FMA, &cl::FMA, &intr::FMA), (&gl::F_MAX, &cl::FMAX, &intr::MAXNUM), (&gl::F_MIN, &cl::FMIN, &intr::MINNUM),
        (&gl::S_MAX, &cl::S_MAX, &intr::SMAX), (&gl::S_MIN, &cl::S_MIN, &intr::SMIN),
        (&gl::U_MAX, &cl::U_MAX, &intr::UMAX), (&gl::U_MIN, &cl::U_MIN, &intr::UMIN),
    ];
    let of_integers = [
        (&I_EQUAL, I::Eq), (&I_NOT_EQUAL, I::Ne), (&LOGICAL_EQUAL, I::Eq), (&LOGICAL_NOT_EQUAL, I::Ne),
        (&S_LESS_THAN, I::Slt), (&S_LESS_THAN_EQUAL, I::Sle), (&S_GREATER_THAN, I::Sgt), (&S_GREATER_THAN_EQUAL, I::Sge),
        (&U_LESS_THAN, I::Ult), (&U_LESS_THAN_EQUAL, I::Ule), (&U_GREATER_THAN, I::Ugt), (&U_GREATER_THAN_EQUAL, I::Uge),
    ];
    let of_floats = [
        (&F_ORD_EQUAL, F::Oeq), (&F_ORD_NOT_EQUAL, F::One), (&F_ORD_LESS_THAN, F::Olt), (&F_ORD_LESS_THAN_EQUAL, F::Ole),
        (&F_ORD_GREATER_THAN, F::Ogt), (&F_ORD_GREATER_THAN_EQUAL, F::Oge), (&ORDERED, F::Ord),
        (&F_UNORD_EQUAL, F::Ueq), (&F_UNORD_NOT_EQUAL, F::Une), (&F_UNORD_LESS_THAN, F::Ult), (&F_UNORD_LESS_THAN_EQUAL, F::Ule),
        (&F_UNORD_GREATER_THAN, F::Ugt), (&F_UNORD_GREATER_THAN_EQUAL, F::Uge), (&UNORDERED, F::Uno),
    ];
    (plain.into_iter().chain(in_both_sets.into_iter().flat_map(|(gl, cl, twin)| [(gl, twin), (cl, twin)])))
        .map(|(def, twin)| (def, (twin, None)))
        .chain(of_integers.map(|(def, predicate)| (def, (&llvm::ICMP, Some(predicate.attr())))))
        .chain(of_floats.map(|(def, predicate)| (def, (&llvm::FCMP, Some(predicate.attr())))))
        .collect()
});

pub(super) fn rows() -> Vec<Row> {
    let rows: Vec<Row> = vec![
        (&spirv::S_MOD, |cv, op| compute(cv, op, modulo)),
        (&spirv::F_MOD, |cv, op| compute(cv, op, if cv.state.is_for_dispatch { floored_modulo } else { modulo })),
        (&spirv::S_NEGATE, |cv, op| {
            compute(cv, op, |b, x, ty| from_constant(b, &llvm::SUB, Attr::splat_of(ty, 0), x[0]))
        }),
        (&spirv::I_ADD_CARRY, |cv, op| compute(cv, op, |b, x, ty| with_carry(b, &intr::UADD_WITH_OVERFLOW, x, ty))),
        (&spirv::I_SUB_BORROW, |cv, op| compute(cv, op, |b, x, ty| with_carry(b, &intr::USUB_WITH_OVERFLOW, x, ty))),
        (&spirv::S_MUL_EXTENDED, |cv, op| compute(cv, op, |b, x, ty| wide_product(b, x, ty, true))),
        (&spirv::U_MUL_EXTENDED, |cv, op| compute(cv, op, |b, x, ty| wide_product(b, x, ty, false))),
        (&spirv::VECTOR_TIMES_SCALAR, |cv, op| {
            compute(cv, op, |b, x, ty| {
                let factor = llvm::broadcast(b, x[1], ty);
                b.apply(&llvm::FMUL, &[x[0], factor])
            })
        }),
        (&spirv::BIT_COUNT, |cv, op| {
            compute(cv, op, |b, x, ty| {
                let count = b.apply(&intr::CTPOP, x);
                llvm::resize(b, count, ty, false)
            })
        }),
        (&spirv::S_CONVERT, |cv, op| compute(cv, op, |b, x, ty| llvm::resize(b, x[0], ty, true))),
        (&spirv::U_CONVERT, |cv, op| compute(cv, op, |b, x, ty| llvm::resize(b, x[0], ty, false))),
        (&spirv::F_CONVERT, |cv, op| compute(cv, op, convert_float)),
        (&spirv::IS_NAN, |cv, op| compute(cv, op, |b, x, _| llvm::fcmp(b, F::Uno, x[0], x[0]))),
        (&spirv::IS_INF, |cv, op| compute(cv, op, |b, x, _| compare_with_infinity(b, F::Oeq, x[0]))),
        (&spirv::IS_FINITE, |cv, op| compute(cv, op, |b, x, _| compare_with_infinity(b, F::One, x[0]))),
        (&gl::RADIANS, |cv, op| compute(cv, op, |b, x, _| scale(b, x[0], PI / 180.0))),
        (&gl::DEGREES, |cv, op| compute(cv, op, |b, x, _| scale(b, x[0], 180.0 / PI))),
        (&gl::F_CLAMP, |cv, op| clamp(cv, op, &intr::MAXNUM, &intr::MINNUM)),
        (&gl::S_CLAMP, |cv, op| clamp(cv, op, &intr::SMAX, &intr::SMIN)),
        (&gl::U_CLAMP, |cv, op| clamp(cv, op, &intr::UMAX, &intr::UMIN)),
        (&gl::FRACT, |cv, op| {
            compute(cv, op, |b, x, _| {
                let whole = b.apply(&intr::FLOOR, x);
                b.apply(&llvm::FSUB, &[x[0], whole])
            })
        }),
    ];
    let casts = [
        &spirv::BITCAST,
        &spirv::PTR_CAST_TO_GENERIC,
        &spirv::GENERIC_CAST_TO_PTR,
        &spirv::GENERIC_CAST_TO_PTR_EXPLICIT,
    ];
    (rows.into_iter().chain(each(TWINS.keys().copied(), twin)))
        .chain(each(casts, |cv, op| compute(cv, op, reinterpret)))
        .chain(each([&gl::INVERSE_SQRT, &cl::RSQRT], |cv, op| compute(cv, op, inverse_root)))
        .chain(each([&gl::F_MIX, &cl::MIX], |cv, op| compute(cv, op, mix)))
        .chain(each([&gl::F_SIGN, &gl::S_SIGN], |cv, op| compute(cv, op, sign)))
        .chain(each([&gl::S_ABS, &cl::S_ABS], |cv, op| {
            compute(cv, op, |b, x, ty| b.value_with(&intr::ABS, x, ty, &[("is_int_min_poison", Attr::bool(false))]))
        }))
        .collect()
}

fn twin(cv: &mut Cv, op: OpRef) -> Converted {
    let (def, predicate) = TWINS[super::own_def(op)];
    compute(cv, op, |b, operands, ty| {
        b.value_with(def, operands, ty, predicate.map(|attr| ("predicate", attr)).as_slice())
    })
}

fn from_constant(b: &mut Builder, def: &'static OpDef, constant: Attr, value: Value) -> Value {
    let constant = llvm::constant(b, constant);
    b.apply(def, &[constant, value])
}

fn float(b: &mut Builder, ty: Type, value: f64) -> Value {
    llvm::constant(b, Attr::splat(ty, Float::from_f64(ty.element().as_float().unwrap_or(FloatKind::F64), value)))
}

fn scale(b: &mut Builder, value: Value, factor: f64) -> Value {
    let factor = float(b, b.ty(value), factor);
    b.apply(&llvm::FMUL, &[value, factor])
}

/// Whether `x` is less than `y`, as floats or as signed integers.
fn is_less(b: &mut Builder, x: Value, y: Value) -> Value {
    if b.ty(x).element().is_float() { llvm::fcmp(b, F::Olt, x, y) } else { llvm::icmp(b, I::Slt, x, y) }
}

/// The remainder with the divisor's sign.
fn modulo(b: &mut Builder, x: &[Value], ty: Type) -> Value {
    let (rem, add) = if ty.element().is_float() { (&llvm::FREM, &llvm::FADD) } else { (&llvm::SREM, &llvm::ADD) };
    let (remainder, zero) = (b.apply(rem, x), llvm::splat(b, ty, 0));
    let [falls, is_positive, is_negative] =
        [(x[1], zero), (zero, remainder), (remainder, zero)].map(|(x, y)| is_less(b, x, y));
    let (has_other_sign, moved) = (llvm::select(b, falls, is_positive, is_negative), b.apply(add, &[remainder, x[1]]));
    llvm::select(b, has_other_sign, moved, remainder)
}

/// The same by Vulkan's formula, which is far quicker on vectors, and exact unless the quotient is huge.
fn floored_modulo(b: &mut Builder, x: &[Value], _: Type) -> Value {
    let code = Code::at(b);
    let (dividend, divisor) = (code.wrap(x[0]), code.wrap(x[1]));
    let rest = (-(dividend / divisor).unary(&intr::FLOOR)).fma(divisor, dividend);
    rest.unless(divisor.lt(0).select(rest.gt(0), rest.lt(0)), rest + divisor).value
}

fn sign(b: &mut Builder, x: &[Value], ty: Type) -> Value {
    let [below, zero, above] = [-1, 0, 1].map(|value| llvm::splat(b, ty, value));
    let (is_negative, is_positive) = (is_less(b, x[0], zero), is_less(b, zero, x[0]));
    let otherwise = llvm::select(b, is_negative, below, zero);
    llvm::select(b, is_positive, above, otherwise)
}

fn with_carry(b: &mut Builder, intrinsic: &'static OpDef, x: &[Value], ty: Type) -> Value {
    let [value, carry] = llvm::with_carry(b, intrinsic, x[0], x[1]);
    let carry = llvm::resize(b, carry, b.ty(value), false);
    llvm::construct(b, ty, [value, carry])
}

fn wide_product(b: &mut Builder, x: &[Value], ty: Type, signed: bool) -> Value {
    let halves = llvm::wide_product(b, x[0], x[1], signed);
    llvm::construct(b, ty, halves)
}

fn convert_float(b: &mut Builder, x: &[Value], ty: Type) -> Value {
    // Between f16 and bf16 the way leads through f32.
    let is_level = b.ty(x[0]).element().width() == ty.element().width();
    let value = if is_level { b.value(&llvm::FPEXT, x, ty.with_element(Type::F32)) } else { x[0] };
    b.value(
        if b.ty(value).element().width() < ty.element().width() { &llvm::FPEXT } else { &llvm::FPTRUNC },
        &[value],
        ty,
    )
}

fn reinterpret(b: &mut Builder, x: &[Value], ty: Type) -> Value {
    match (llvm::is_pointer(b.ty(x[0])), llvm::is_pointer(ty)) {
        (true, true) if b.ty(x[0]) == ty => x[0],
        (true, true) => b.value(&llvm::ADDRSPACECAST, x, ty),
        (false, false) => b.value(&llvm::BITCAST, x, ty),
        (from_pointer, _) => {
            let other = if from_pointer { ty } else { b.ty(x[0]) };
            let whole = Type::int(other.element().storage_width() * other.element_count().unwrap_or(1) as u32);
            let (first, second) =
                if from_pointer { (&llvm::PTRTOINT, &llvm::BITCAST) } else { (&llvm::BITCAST, &llvm::INTTOPTR) };
            let address = b.value(first, x, whole);
            b.value(second, &[address], ty)
        }
    }
}

fn compare_with_infinity(b: &mut Builder, predicate: F, value: Value) -> Value {
    let (magnitude, infinity) = (b.apply(&intr::FABS, &[value]), float(b, b.ty(value), f64::INFINITY));
    llvm::fcmp(b, predicate, magnitude, infinity)
}

fn inverse_root(b: &mut Builder, x: &[Value], ty: Type) -> Value {
    let (one, root) = (llvm::splat(b, ty, 1), b.apply(&intr::SQRT, x));
    b.apply(&llvm::FDIV, &[one, root])
}

fn clamp(cv: &mut Cv, op: OpRef, max: &'static OpDef, min: &'static OpDef) -> Converted {
    compute(cv, op, |b, x, _| {
        let raised = b.apply(max, &x[..2]);
        b.apply(min, &[raised, x[2]])
    })
}

fn mix(b: &mut Builder, x: &[Value], ty: Type) -> Value {
    let rest = from_constant(b, &llvm::FSUB, Attr::splat_of(ty, 1), x[2]);
    let shares = [[x[0], rest], [x[1], x[2]]].map(|factors| b.apply(&llvm::FMUL, &factors));
    b.apply(&llvm::FADD, &shares)
}
