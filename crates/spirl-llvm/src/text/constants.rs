//! Constants, which LLVM writes where they are used.

use spirl_ir::prelude::*;

use super::{Quoted, Spelt, referenced};
use crate::dialect::{self as llvm, LlvmType};

/// The most members that are spelt out one by one.
const MOST_MEMBERS: u64 = 1 << 24;

fn number(scalar: &Scalar, ty: Type) -> String {
    let bits = scalar.to_bits();
    let raw = bits.low_u128();
    match ty.as_float() {
        None if ty == Type::I1 => bits.bit(0).to_string(),
        None => bits.resize(ty.storage_width(), true).to_big(true).to_string(),
        Some(FloatKind::F16) => format!("0xH{raw:04X}"),
        Some(FloatKind::BF16) => format!("0xR{raw:04X}"),
        // A float is written as the double of the same value, or with the same payload.
        Some(FloatKind::F32) if f32::from_bits(raw as u32).is_nan() => {
            format!("0x{:016X}", raw >> 31 << 63 | 0x7ff << 52 | (raw & 0x7f_ffff) << 29)
        }
        Some(FloatKind::F32) => format!("0x{:016X}", f64::from(f32::from_bits(raw as u32)).to_bits()),
        Some(FloatKind::F64) => format!("0x{raw:016X}"),
        Some(FloatKind::F80) => format!("0xK{raw:020X}"),
        Some(_) => format!("0xL{:016X}{:016X}", raw as u64, raw >> 64),
    }
}

/// The array, struct or vector `ty` with the members that `member` spells, from the index and type of each.
fn aggregate(op: OpRef, ty: Type, mut member: impl FnMut(i64, Type) -> Result<String>) -> Result<String> {
    let count = llvm::member_count(ty).filter(|&count| count <= MOST_MEMBERS && !ty.is_scalable());
    let members =
        (0..count.ok_or_else(|| op.error("has a constant that is too large to write"))? as i64).map(|index| {
            let ty = llvm::member_type(ty, &[index]).unwrap_or(ty.element());
            Ok(format!("{} {}", Spelt(ty), member(index, ty)?))
        });
    let members = members.collect::<Result<Vec<_>>>()?.join(", ");
    Ok(match LlvmType::of(ty) {
        Some(LlvmType::Struct { is_packed: true, .. }) => format!("<{{ {members} }}>"),
        Some(LlvmType::Struct { .. }) => format!("{{ {members} }}"),
        Some(_) => format!("[{members}]"),
        None => format!("<{members}>"),
    })
}

/// The constant of type `ty` that the attribute `value` of `op` holds.
pub(super) fn of_attr(op: OpRef, value: Attr, ty: Type) -> Result<String> {
    if let Some(text) = value.as_str().filter(|text| ty == llvm::array(text.bytes().len() as u64, Type::I8)) {
        return Ok(format!("c{}", Quoted(text.bytes())));
    }
    ensure!(llvm::holds_constant(ty, value), op, "has a value that does not fit its type");
    let splat = value.as_splat();
    match (&splat, value.as_dense()) {
        (Some(scalar), _) if ty.is_scalar() => Ok(number(scalar, ty)),
        (Some(scalar), _) if scalar.to_bits().is_zero() => Ok("zeroinitializer".into()),
        (Some(scalar), _) if ty.is_scalable() => {
            Ok(format!("splat ({} {})", Spelt(ty.element()), number(scalar, ty.element())))
        }
        (_, Some(dense)) if dense.len() as u64 <= MOST_MEMBERS => nested(op, ty, &mut dense.iter()),
        (Some(scalar), None) => nested(op, ty, &mut std::iter::once(scalar.clone())),
        _ => Err(op.error("has a constant that cannot be written as LLVM IR")),
    }
}

fn nested(op: OpRef, ty: Type, scalars: &mut dyn Iterator<Item = Scalar>) -> Result<String> {
    if ty.is_scalar() {
        return Ok(scalars.next().map_or("poison".into(), |scalar| number(&scalar, ty)));
    }
    aggregate(op, ty, |_, member| nested(op, member, scalars))
}

/// Whether `op` is written at each use of its result, and not as an instruction.
pub(super) fn is_inline(op: OpRef) -> bool {
    [&llvm::CONSTANT, &llvm::POISON, &llvm::UNDEF, &llvm::ZERO, &llvm::ADDRESS_OF].contains(&op.def())
}

/// The result of such an op.
pub(super) fn inline(op: OpRef) -> Result<String> {
    Ok(match op.attr("value") {
        Some(value) if op.is(&llvm::CONSTANT) => of_attr(op, value, op.result_type())?,
        _ if op.is(&llvm::ADDRESS_OF) => referenced(op, "global_name").to_string(),
        _ if op.is(&llvm::ZERO) => "zeroinitializer".into(),
        _ => op.name()["llvm.mlir.".len()..].into(),
    })
}

/// `value`, which is beside `op` in the region of a global, as one constant.
pub(super) fn computed(op: OpRef, value: Value) -> Result<String> {
    let (mut base, mut inserted) = (op.defining(value), Vec::new());
    while let Some(insert) = base.filter(|base| base.is(&llvm::INSERT_VALUE) || base.is(&llvm::INSERT_ELEMENT)) {
        let index = insert.operands().get(2).and_then(|&index| op.defining(index)?.int_attr("value"));
        let position = index.map_or_else(|| insert.array_attr("position").to_vec(), |index| vec![index]);
        ensure!(!position.is_empty(), insert, "must have a constant position in a global");
        inserted.push((position, insert.operand(1)));
        base = op.defining(insert.operand(0));
    }
    let base = base.unwrap_or(op);
    let is_uniform = [&llvm::POISON, &llvm::UNDEF, &llvm::ZERO].contains(&base.def());
    ensure!(is_uniform || inserted.is_empty() && is_inline(base), base, "cannot give the first value of a global");
    let inserted: Vec<_> = inserted.iter().map(|(position, value)| (&position[..], *value)).collect();
    patched(op, op.ty(value), &inline(base)?, &inserted)
}

/// A `ty` that is `rest` but for what is `inserted` at some positions, the latest first.
fn patched(op: OpRef, ty: Type, rest: &str, inserted: &[(&[i64], Value)]) -> Result<String> {
    match inserted {
        [] => return Ok(rest.into()),
        [([], value), ..] => return computed(op, *value),
        _ => {}
    }
    let mut by_member: HashMap<i64, Vec<_>> = HashMap::new();
    for &(position, value) in inserted {
        let (first, inner) = position.split_first().ok_or_else(|| op.error("overwrites a part of a constant"))?;
        by_member.entry(*first).or_default().push((inner, value));
    }
    aggregate(op, ty, |index, member| patched(op, member, rest, by_member.get(&index).map_or(&[], Vec::as_slice)))
}
