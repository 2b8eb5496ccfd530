//! Variables, addresses, loads, stores and atomics.

use spirl_ir::prelude::*;
use spirl_pass::convert::{Converted, refuse};
use spirl_spirv::{self as spirv, MemoryAccess, SpirvType};

use super::{Cv, Row, each};
use crate::dialect::{self as llvm, AtomicOrdering, AtomicUpdate, DYNAMIC_INDEX, LlvmType};

#[rustfmt::skip]
static UPDATES: [(&OpDef, AtomicUpdate); 13] = [
    (&spirv::ATOMIC_AND, AtomicUpdate::And), (&spirv::ATOMIC_OR, AtomicUpdate::Or), (&spirv::ATOMIC_XOR, AtomicUpdate::Xor),
    (&spirv::ATOMIC_I_ADD, AtomicUpdate::Add), (&spirv::ATOMIC_I_SUB, AtomicUpdate::Sub),
    (&spirv::ATOMIC_I_INCREMENT, AtomicUpdate::Add), (&spirv::ATOMIC_I_DECREMENT, AtomicUpdate::Sub),
    (&spirv::ATOMIC_S_MIN, AtomicUpdate::Min), (&spirv::ATOMIC_S_MAX, AtomicUpdate::Max),
    (&spirv::ATOMIC_U_MIN, AtomicUpdate::UMin), (&spirv::ATOMIC_U_MAX, AtomicUpdate::UMax),
    (&spirv::ATOMIC_EXCHANGE, AtomicUpdate::Exchange), (&spirv::EXT_ATOMIC_F_ADD, AtomicUpdate::FAdd),
];

pub(super) fn rows() -> Vec<Row> {
    let rows: [Row; 5] = [
        (&spirv::VARIABLE, variable),
        (&spirv::ACCESS_CHAIN, access_chain),
        (&spirv::LOAD, access),
        (&spirv::STORE, access),
        (&spirv::MEMORY_BARRIER, |cv, _| {
            cv.op_with(&llvm::FENCE, &[], &[], &[("ordering", AtomicOrdering::Sequential.attr())]);
            Ok(())
        }),
    ];
    let exchanges = each([&spirv::ATOMIC_COMPARE_EXCHANGE, &spirv::ATOMIC_COMPARE_EXCHANGE_WEAK], compare_exchange);
    rows.into_iter().chain(each(UPDATES.map(|row| row.0), update)).chain(exchanges).collect()
}

fn variable(cv: &mut Cv, op: OpRef) -> Converted {
    let (initial, ty, held) =
        (cv.operands(op)?, cv.result_type(op)?, cv.state.spaces.storage_type(op.result_type().pointee())?);
    let count = llvm::splat(cv, Type::I32, 1);
    let address = cv.value_with(&llvm::ALLOCA, &[count], ty, &[("elem_type", Attr::of_type(held))]);
    initial.into_iter().for_each(|value| _ = cv.op(&llvm::STORE, &[value, address], &[]));
    cv.replace(op, &[address])
}

fn element_pointer(
    b: &mut Builder,
    operands: &[Value],
    element: Type,
    indices: impl IntoIterator<Item = i64>,
) -> Value {
    let attrs = [("elem_type", Attr::of_type(element)), ("rawConstantIndices", Attr::dense_array(Type::I32, indices))];
    b.value_with(&llvm::GET_ELEMENT_PTR, operands, b.ty(operands[0]), &attrs)
}

/// Steps by bytes through the types whose layout is not LLVM's, and from the first that is, by type.
fn access_chain(cv: &mut Cv, op: OpRef) -> Converted {
    let (spaces, mut address, mut ty, mut indices) =
        (cv.state.spaces, cv.operand(op, 0)?, op.operand_type(0).pointee(), &op.operands()[1..]);
    while let [index, rest @ ..] = indices {
        if let Ok(natural) = spaces.memory_type(ty) {
            address = typed_chain(cv, op, address, natural, indices)?;
            break;
        }
        let member =
            ty.as_struct().and_then(|structure| structure.members.get(spirv::constant_index(op.ir, *index)? as usize));
        (address, ty) = match (ty.as_array(), member.and_then(|member| Some((member, member.offset?)))) {
            (Some(array), _) => {
                let (index, step) = (cv.get(op, *index)?, llvm::array(spaces.stride(array)?, Type::I8));
                (element_pointer(cv, &[address, index], step, [DYNAMIC_INDEX]), array.element)
            }
            (_, Some((member, offset))) => {
                spaces.check_matrix_layout(member)?;
                let offset = llvm::splat(cv, Type::I64, offset.into());
                (element_pointer(cv, &[address, offset], Type::I8, [DYNAMIC_INDEX]), member.ty)
            }
            _ => return spaces.memory_type(ty).map(drop),
        };
        indices = rest;
    }
    cv.replace(op, &[address])
}

fn typed_chain(cv: &mut Cv, op: OpRef, base: Value, whole: Type, indices: &[Value]) -> Converted<Value> {
    let index_type = cv.convert_type(op.ty(indices[0]))?;
    let (mut operands, mut raw, mut ty) = (vec![base, llvm::splat(cv, index_type, 0)], vec![DYNAMIC_INDEX], whole);
    for &index in indices {
        let member = spirv::constant_index(op.ir, index).map(i64::from);
        let (step, inner) =
            match (LlvmType::of(ty), member.and_then(|member| Some((member, llvm::member_type(ty, &[member])?)))) {
                (Some(&LlvmType::Array(_, element)), _) => (DYNAMIC_INDEX, element),
                (_, Some(member)) => member,
                (None, _) if ty.element() != Type::I1 => (DYNAMIC_INDEX, ty.element()),
                _ => return refuse(format_args!("a part of '{ty}' has no address")),
            };
        if step == DYNAMIC_INDEX {
            operands.push(cv.get(op, index)?);
        }
        raw.push(step);
        ty = inner;
    }
    Ok(element_pointer(cv, &operands, whole, raw))
}

/// The size of the smallest element of any vector in the LLVM type `ty`.
fn vector_element_size(ty: Type) -> Option<u32> {
    match LlvmType::of(ty) {
        Some(LlvmType::Array(_, element)) => vector_element_size(*element),
        Some(LlvmType::Struct { members, .. }) => {
            members.iter().filter_map(|&member| vector_element_size(member)).min()
        }
        _ => ty.is_vector().then(|| ty.element().storage_width().div_ceil(8)),
    }
}

fn access(cv: &mut Cv, op: OpRef) -> Converted {
    let (mut operands, results, held) =
        (cv.operands(op)?, cv.result_types(op)?, cv.convert_type(op.operand_type(0).pointee())?);
    operands.reverse();
    let new = cv.op(if op.is(&spirv::LOAD) { &llvm::LOAD } else { &llvm::STORE }, &operands, &results);
    let flags = MemoryAccess::of(op.attr("memory_access")).unwrap_or(MemoryAccess::None);
    // Any flag of the Vulkan memory model means that other invocations see the access.
    let is_shared = MemoryAccess::Volatile | MemoryAccess::MakePointerAvailable | MemoryAccess::MakePointerVisible;
    cv.set_attr(new, "volatile_", flags.has(is_shared).then(Attr::unit));
    cv.set_attr(new, "nontemporal", flags.has(MemoryAccess::Nontemporal).then(Attr::unit));
    // LLVM would take a vector to be aligned to its whole size, which SPIR-V does not promise.
    let is_own_variable = op.ir.defined_by(op.operand(0), &spirv::VARIABLE).is_some();
    let implied = vector_element_size(held).filter(|_| !is_own_variable).map(i64::from);
    cv.set_attr(new, "alignment", op.int_attr("alignment").or(implied).map(Attr::i64));
    cv.replace_by(op, new)
}

/// Every atomic gets the strongest ordering, which is right for any semantics.
fn update(cv: &mut Cv, op: OpRef) -> Converted {
    let kind = UPDATES.iter().find(|row| op.is(row.0)).map_or(AtomicUpdate::Exchange, |row| row.1);
    super::compute(cv, op, |b, operands, ty| {
        let value = operands.get(1).copied().unwrap_or_else(|| llvm::splat(b, ty, 1));
        b.value_with(
            &llvm::ATOMIC_RMW,
            &[operands[0], value],
            ty,
            &[("bin_op", kind.attr()), ("ordering", AtomicOrdering::Sequential.attr())],
        )
    })
}

fn compare_exchange(cv: &mut Cv, op: OpRef) -> Converted {
    super::compute(cv, op, |b, operands, ty| {
        let attrs = ["success_ordering", "failure_ordering"].map(|name| (name, AtomicOrdering::Sequential.attr()));
        let outcome = b.value_with(
            &llvm::CMPXCHG,
            &[operands[0], operands[2], operands[1]],
            llvm::structure(&[ty, Type::I1], false),
            &attrs,
        );
        llvm::extract(b, outcome, &[0])
    })
}
