//! The lowering of `arith`.

mod casts;
mod constant;
mod float;
pub mod integer;

use spirl_dialects::arith::{self, FloatPredicate, IntPredicate};
use spirl_spirv as spirv;

pub use self::constant::{convert_constant, lower_constant};
pub use self::float::{extreme as float_extreme, keep_precise};
use self::integer::{extreme, rounded_quotient, shift, signed_remainder, wrapping};
use crate::Row;
use crate::elementwise::formula;

/// The patterns for `arith`.
pub static PATTERNS: &[Row] = &[
    (&arith::CONSTANT, lower_constant),
    (&arith::ADDI, |cv, op| wrapping(cv, op, &spirv::I_ADD, |a| a.raw(0) + a.raw(1))),
    (&arith::SUBI, |cv, op| wrapping(cv, op, &spirv::I_SUB, |a| a.raw(0) - a.raw(1))),
    (&arith::MULI, |cv, op| wrapping(cv, op, &spirv::I_MUL, |a| a.raw(0) * a.raw(1))),
    (&arith::ANDI, |cv, op| wrapping(cv, op, &spirv::BITWISE_AND, |a| a.raw(0) & a.raw(1))),
    (&arith::ORI, |cv, op| wrapping(cv, op, &spirv::BITWISE_OR, |a| a.raw(0) | a.raw(1))),
    (&arith::XORI, |cv, op| wrapping(cv, op, &spirv::BITWISE_XOR, |a| a.raw(0) ^ a.raw(1))),
    (&arith::SHLI, |cv, op| wrapping(cv, op, &spirv::SHIFT_LEFT_LOGICAL, |a| a.bits(0) << a.int(1, false))),
    (&arith::SHRUI, |cv, op| shift(cv, op, false)),
    (&arith::SHRSI, |cv, op| shift(cv, op, true)),
    (&arith::DIVUI, |cv, op| integer::binary(cv, op, &spirv::U_DIV, false)),
    (&arith::DIVSI, |cv, op| integer::binary(cv, op, &spirv::S_DIV, true)),
    (&arith::REMUI, |cv, op| integer::binary(cv, op, &spirv::U_MOD, false)),
    (&arith::REMSI, |cv, op| formula(cv, op, signed_remainder)),
    (&arith::CEILDIVUI, |cv, op| formula(cv, op, integer::unsigned_ceiling)),
    (&arith::CEILDIVSI, |cv, op| formula(cv, op, |a| rounded_quotient(a, true))),
    (&arith::FLOORDIVSI, |cv, op| formula(cv, op, |a| rounded_quotient(a, false))),
    (&arith::MAXSI, |cv, op| extreme(cv, op, true, true)),
    (&arith::MAXUI, |cv, op| extreme(cv, op, true, false)),
    (&arith::MINSI, |cv, op| extreme(cv, op, false, true)),
    (&arith::MINUI, |cv, op| extreme(cv, op, false, false)),
    (&arith::ADDUI_EXTENDED, |cv, op| integer::with_carry(cv, op, &spirv::I_ADD_CARRY, &spirv::I_ADD)),
    (&arith::SUBUI_EXTENDED, |cv, op| integer::with_carry(cv, op, &spirv::I_SUB_BORROW, &spirv::I_SUB)),
    (&arith::MULSI_EXTENDED, |cv, op| integer::wide_product(cv, op, true)),
    (&arith::MULUI_EXTENDED, |cv, op| integer::wide_product(cv, op, false)),
    (&arith::CMPI, |cv, op| integer::compare(cv, op, IntPredicate::of_op(op).unwrap_or(IntPredicate::Eq))),
    (&arith::NEGF, |cv, op| float::arithmetic(cv, op, &spirv::F_NEGATE)),
    (&arith::ADDF, |cv, op| float::arithmetic(cv, op, &spirv::F_ADD)),
    (&arith::SUBF, |cv, op| float::arithmetic(cv, op, &spirv::F_SUB)),
    (&arith::MULF, |cv, op| float::arithmetic(cv, op, &spirv::F_MUL)),
    (&arith::DIVF, |cv, op| float::arithmetic(cv, op, &spirv::F_DIV)),
    (&arith::REMF, |cv, op| float::remainder(cv, op)),
    (&arith::MAXIMUMF, |cv, op| float::lower_extreme(cv, op, true, true)),
    (&arith::MINIMUMF, |cv, op| float::lower_extreme(cv, op, false, true)),
    (&arith::MAXNUMF, |cv, op| float::lower_extreme(cv, op, true, false)),
    (&arith::MINNUMF, |cv, op| float::lower_extreme(cv, op, false, false)),
    (&arith::CMPF, |cv, op| float::compare(cv, op, FloatPredicate::of_op(op).unwrap_or(FloatPredicate::False))),
    (&arith::SELECT, casts::select),
    (&arith::EXTUI, |cv, op| casts::resize(cv, op, false)),
    (&arith::EXTSI, |cv, op| casts::resize(cv, op, true)),
    (&arith::INDEX_CASTUI, |cv, op| casts::resize(cv, op, false)),
    (&arith::INDEX_CAST, |cv, op| casts::resize(cv, op, true)),
    (&arith::TRUNCI, casts::truncate),
    (&arith::UITOFP, |cv, op| casts::to_float(cv, op, false)),
    (&arith::SITOFP, |cv, op| casts::to_float(cv, op, true)),
    (&arith::FPTOUI, |cv, op| casts::from_float(cv, op, false)),
    (&arith::FPTOSI, |cv, op| casts::from_float(cv, op, true)),
    (&arith::EXTF, casts::extend_float),
    (&arith::TRUNCF, casts::truncate_float),
    (&arith::BITCAST, casts::bitcast),
];

/// The patterns for `index`, whose ops mean what those of `arith` do.
pub static INDEX_PATTERNS: &[Row] = {
    use spirl_dialects::index;
    &[
        (&index::CONSTANT, lower_constant),
        (&index::BOOL_CONSTANT, lower_constant),
        (&index::SIZEOF, |cv, op| formula(cv, op, |a| a.e.number(a.ty, i64::from(a.ty.storage_width())))),
        (&index::ADD, |cv, op| cv.rename(op, &spirv::I_ADD).map(drop)),
        (&index::SUB, |cv, op| cv.rename(op, &spirv::I_SUB).map(drop)),
        (&index::MUL, |cv, op| cv.rename(op, &spirv::I_MUL).map(drop)),
        (&index::AND, |cv, op| cv.rename(op, &spirv::BITWISE_AND).map(drop)),
        (&index::OR, |cv, op| cv.rename(op, &spirv::BITWISE_OR).map(drop)),
        (&index::XOR, |cv, op| cv.rename(op, &spirv::BITWISE_XOR).map(drop)),
        (&index::SHL, |cv, op| cv.rename(op, &spirv::SHIFT_LEFT_LOGICAL).map(drop)),
        (&index::SHRU, |cv, op| shift(cv, op, false)),
        (&index::SHRS, |cv, op| shift(cv, op, true)),
        (&index::DIVU, |cv, op| integer::binary(cv, op, &spirv::U_DIV, false)),
        (&index::DIVS, |cv, op| integer::binary(cv, op, &spirv::S_DIV, true)),
        (&index::REMU, |cv, op| integer::binary(cv, op, &spirv::U_MOD, false)),
        (&index::REMS, |cv, op| match cv.state.is_shader {
            true => formula(cv, op, signed_remainder),
            false => integer::binary(cv, op, &spirv::S_REM, true),
        }),
        (&index::CEILDIVU, |cv, op| formula(cv, op, integer::unsigned_ceiling)),
        (&index::CEILDIVS, |cv, op| formula(cv, op, |a| rounded_quotient(a, true))),
        (&index::FLOORDIVS, |cv, op| formula(cv, op, |a| rounded_quotient(a, false))),
        (&index::MAXS, |cv, op| extreme(cv, op, true, true)),
        (&index::MAXU, |cv, op| extreme(cv, op, true, false)),
        (&index::MINS, |cv, op| extreme(cv, op, false, true)),
        (&index::MINU, |cv, op| extreme(cv, op, false, false)),
        (&index::CASTU, |cv, op| casts::resize(cv, op, false)),
        (&index::CASTS, |cv, op| casts::resize(cv, op, true)),
        (&index::CMP, |cv, op| integer::compare(cv, op, index::predicate(op).unwrap_or(IntPredicate::Eq))),
    ]
};
