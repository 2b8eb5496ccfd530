//! Composites as lists of scalars, and the ops on them that touch no memory.

use spirl_dialects::arith::{FloatPredicate, IntPredicate};
use spirl_ir::prelude::*;

use super::flatten::unsupported;
use super::kernel::{Id, Kernel, Kind};
use crate::dialect::{self as llvm, LlvmType, intrinsics as intr};

/// The most scalars in one value, and the most nodes in a kernel.
pub const MOST_SCALARS: u64 = 1 << 21;

/// How many scalars a `ty` has.
pub fn count(ty: Type) -> u64 {
    match LlvmType::of(ty) {
        Some(&LlvmType::Array(length, element)) => length.saturating_mul(count(element)),
        Some(LlvmType::Struct { members, .. }) => members.iter().fold(0, |sum, &it| sum.saturating_add(count(it))),
        _ => ty.element_count().unwrap_or(1) as u64,
    }
}

/// The offset in bytes and the type of each member of an array or a struct.
pub fn members(ty: Type) -> impl Iterator<Item = (u64, Type)> {
    let is_packed = matches!(LlvmType::of(ty), Some(LlvmType::Struct { is_packed: true, .. }));
    (0..).map_while(move |index| llvm::member_type(ty, &[index])).scan(0, move |end, member| {
        let (size, alignment) = llvm::size_and_alignment(member);
        let start = if is_packed { *end } else { llvm::aligned(*end, alignment) };
        *end = start.saturating_add(size);
        Some((start, member))
    })
}

/// The type of each scalar of a `ty`, which `op` has. A `bf16` is its bits, since few processors have the type.
pub fn types(op: OpRef, ty: Type) -> Result<Vec<Type>> {
    Ok(match (count(ty), LlvmType::of(ty)) {
        (MOST_SCALARS.., _) => return Err(unsupported(op, format_args!("a value of {MOST_SCALARS} numbers or more"))),
        (0, _) => Vec::new(),
        (_, Some(LlvmType::Pointer(_))) => vec![Type::I64],
        (_, Some(&LlvmType::Array(length, element))) => types(op, element)?.repeat(length as usize),
        (_, Some(_)) => members(ty).map(|member| types(op, member.1)).collect::<Result<Vec<_>>>()?.concat(),
        (count, None) => vec![if ty.element() == Type::BF16 { Type::I16 } else { ty.element() }; count as usize],
    })
}

/// The result of `op`, if it reads or replaces a member of an array or a struct.
pub fn member_op(op: OpRef, values: &mut HashMap<Value, Vec<Id>>) -> Option<Vec<Id>> {
    require!(op.is(&llvm::EXTRACT_VALUE) || op.is(&llvm::INSERT_VALUE));
    let (whole, mut ty, mut start) = (op.operand(0), op.operand_type(0), 0);
    for &index in op.array_attr("position") {
        start += match LlvmType::of(ty)? {
            &LlvmType::Array(_, element) => index as u64 * count(element),
            _ => members(ty).take(index as usize).map(|member| count(member.1)).sum(),
        } as usize;
        ty = llvm::member_type(ty, &[index])?;
    }
    let range = start..start + count(ty) as usize;
    let Some(part) = op.operands().get(1) else { return Some(values[&whole][range].to_vec()) };
    // Taking the list over keeps the building of a large constant linear.
    let mut scalars = if op.ir.has_one_use(whole) { values.remove(&whole)? } else { values[&whole].clone() };
    scalars[range].copy_from_slice(&values[part]);
    Some(scalars)
}

/// The result of any other op without effects. Nothing is poison: what may be anything is zero.
pub fn compute(k: &mut Kernel, op: OpRef, x: &[&[Id]]) -> Result<Vec<Id>> {
    let types = types(op, op.result_type())?;
    Ok(match op.name().trim_start_matches("llvm.") {
        "mlir.poison" | "mlir.undef" | "mlir.zero" => types.into_iter().map(|ty| k.int(ty, 0)).collect(),
        "mlir.constant" => {
            let value = op.attr("value").unwrap_or_else(Attr::unit);
            let scalar = |index| value.as_splat().or_else(|| Some(value.as_dense()?.get(index)));
            let constant = |(index, ty)| {
                Attr::splat(ty, Scalar::from_bits(ty, scalar(index).unwrap_or(Scalar::of(ty, 0)).to_bits()))
            };
            types.into_iter().enumerate().map(|it| k.constant(constant(it))).collect()
        }
        "extractelement" => {
            let zero = k.int(types[0], 0);
            vec![x[0].iter().enumerate().fold(zero, |rest, (place, &element)| at(k, x[1][0], place, element, rest))]
        }
        "insertelement" => x[0].iter().enumerate().map(|(place, &old)| at(k, x[2][0], place, x[1][0], old)).collect(),
        "shufflevector" => {
            let both = x.concat();
            op.array_attr("mask").iter().map(|&place| both.get(place as usize).copied().unwrap_or(both[0])).collect()
        }
        "bitcast" => reinterpret(k, x[0], &types),
        "ptrtoint" | "inttoptr" | "addrspacecast" => x[0].iter().map(|&it| k.resize(it, types[0], false)).collect(),
        "intr.uadd.with.overflow" | "intr.usub.with.overflow" => {
            let adds = op.is(&intr::UADD_WITH_OVERFLOW);
            let each = x[0].iter().zip(x[1]).map(|(&lhs, &rhs)| {
                let value = k.op(if adds { &llvm::ADD } else { &llvm::SUB }, &[lhs, rhs]);
                (value, k.compare(IntPredicate::Ult, if adds { value } else { lhs }, rhs))
            });
            let (values, flags): (Vec<_>, Vec<_>) = each.unzip();
            [values, flags].concat()
        }
        _ => types.into_iter().enumerate().map(|(index, ty)| elementwise(k, op, x, index, ty)).collect(),
    })
}

/// `chosen` if `index` is `place`, and `other` if not.
fn at(k: &mut Kernel, index: Id, place: usize, chosen: Id, other: Id) -> Id {
    if let Some(known) = k.integer(index) {
        return if known.low_u64() == place as u64 { chosen } else { other };
    }
    let place = k.int(k[index].ty, place as i64);
    let is_here = k.compare(IntPredicate::Eq, index, place);
    k.op(&llvm::SELECT, &[is_here, chosen, other])
}

/// The same bits as scalars of other types, the lowest first.
pub fn reinterpret(k: &mut Kernel, scalars: &[Id], types: &[Type]) -> Vec<Id> {
    let (from, to) = (k[scalars[0]].ty.storage_width(), types[0].storage_width());
    let (bits, ty): (Few<_>, _) = (scalars.iter().map(|&scalar| k.bits(scalar)).collect(), Type::int(to));
    let result = |index: u32| {
        let first = (index * to / from) as usize;
        let parts = bits[first..].iter().zip((0..to).step_by(from as usize)).map(|(&part, place)| {
            let part = k.with(&llvm::LSHR, part, index * to % from);
            let part = k.resize(part, ty, false);
            k.with(&llvm::SHL, part, place)
        });
        let parts: Few<_> = parts.collect();
        let whole = parts[1..].iter().fold(parts[0], |whole, &part| k.op(&llvm::OR, &[whole, part]));
        k.cast(&llvm::BITCAST, whole, types[0])
    };
    (0..types.len() as u32).map(result).collect()
}

fn elementwise(k: &mut Kernel, op: OpRef, x: &[&[Id]], index: usize, ty: Type) -> Id {
    let is_brain = |ty: Type| ty.element() == Type::BF16 && !op.is(&llvm::SELECT);
    let argument = |(scalars, ty): (&&[Id], Type)| {
        // One condition may choose for a whole composite.
        let scalar = scalars[index.min(scalars.len() - 1)];
        if !is_brain(ty) {
            return scalar;
        }
        let word = k.resize(scalar, Type::I32, false);
        let word = k.with(&llvm::SHL, word, 16);
        k.cast(&llvm::BITCAST, word, Type::F32)
    };
    let args: Few<_> = x.iter().zip(op.operand_types()).map(argument).collect();
    let names = ["predicate", "is_zero_poison", "is_int_min_poison"];
    let attr = names.into_iter().find_map(|name| Some((name, op.attr(name)?)));
    let ty = if is_brain(op.result_type()) { Type::F32 } else { ty };
    let result = match op.is(&llvm::FPEXT) || op.is(&llvm::FPTRUNC) {
        true => k.cast(op.def(), args[0], ty),
        false => k.push(Kind::Op(op.def(), attr), &args, ty),
    };
    if is_brain(op.result_type()) { round_to_brain_float(k, result) } else { result }
}

fn round_to_brain_float(k: &mut Kernel, value: Id) -> Id {
    let bits = k.bits(value);
    let (high, raised) = (k.with(&llvm::LSHR, bits, 16), k.with(&llvm::ADD, bits, 0x7fff));
    let (odd, quiet) = (k.with(&llvm::AND, high, 1), k.with(&llvm::OR, high, 0x40));
    let rounded = k.op(&llvm::ADD, &[raised, odd]);
    let rounded = k.with(&llvm::LSHR, rounded, 16);
    let is_nan = k.push(Kind::Op(&llvm::FCMP, Some(("predicate", FloatPredicate::Uno.attr()))), &[value; 2], Type::I1);
    let word = k.op(&llvm::SELECT, &[is_nan, quiet, rounded]);
    k.resize(word, Type::I16, false)
}
