//! Variables, access chains, loads, stores and atomics.

use spirl_ir::prelude::*;
use spirl_pass::convert::{Converted, Pattern, refuse};
use spirl_spirv::{self as spirv, MemoryAccess, SpirvType};

use super::places::{Place, boolean_in_vector, chain_indices, element_pointer};
use super::{Cv, FromSpirv, calls, compute};
use crate::dialect::{self as llvm, AtomicOrdering, AtomicUpdate as Update, DYNAMIC_INDEX, LlvmType};
use crate::expr::Code;

/// The pattern of the instruction `name`, whichever op stands for it.
pub(super) fn pattern(name: &str) -> Option<Pattern<FromSpirv>> {
    Some(match name {
        "Variable" => variable,
        "AccessChain" | "InBoundsAccessChain" | "PtrAccessChain" | "InBoundsPtrAccessChain" => access_chain,
        "Load" => load,
        "Store" => store,
        "CopyMemory" => |cv, op| {
            let (target, source) = (Place::of(cv, op, 0)?, Place::of(cv, op, 1)?);
            let (reads, writes) = (qualifier(cv, op, 1, "source_"), qualifier(cv, op, 0, ""));
            let value = source.read(cv, &reads)?;
            target.write(cv, value, &writes)
        },
        "CopyMemorySized" => copy_bytes,
        "ArrayLength" => array_length,
        "PtrDiff" => |cv, op| {
            let stride = element_stride(cv, op.operand_type(0))?;
            compute(cv, op, |b, x, ty| {
                let code = Code::at(b);
                let [end, start] = [x[0], x[1]].map(|pointer| code.wrap(pointer).cast(&llvm::PTRTOINT, Type::I64));
                (end - start).binary(&llvm::SDIV, stride.max(1)).resize(ty, true).value
            })
        },
        "SizeOf" => |cv, op| {
            let size = cv.state.spaces.size_in_memory(op.operand_type(0).pointee())?;
            compute(cv, op, |b, _, ty| llvm::splat(b, ty, size as i64))
        },
        "MemoryBarrier" => |cv, _| {
            cv.op_with(&llvm::FENCE, &[], &[], &[("ordering", AtomicOrdering::Sequential.attr())]);
            Ok(())
        },
        "AtomicLoad" => |cv, op| {
            let value = Place::of(cv, op, 0)?.read(cv, &make_atomic)?;
            cv.replace(op, &[value])
        },
        "AtomicStore" => |cv, op| {
            let value = cv.operand(op, op.operands().len() - 1)?;
            Place::of(cv, op, 0)?.write(cv, value, &make_atomic)
        },
        "AtomicFlagClear" => |cv, op| {
            let zero = llvm::splat(cv, Type::I32, 0);
            Place::of(cv, op, 0)?.write(cv, zero, &make_atomic)
        },
        "AtomicFlagTestAndSet" => |cv, op| {
            compute(cv, op, |b, x, _| {
                let one = llvm::splat(b, Type::I32, 1);
                let old = llvm::atomic_update(b, Update::Exchange, x[0], one);
                Code::at(b).wrap(old).ne(0).value
            })
        },
        "AtomicCompareExchange" | "AtomicCompareExchangeWeak" => {
            |cv, op| compute(cv, op, |b, x, _| llvm::compare_exchange(b, x[0], x[x.len() - 1], x[x.len() - 2]))
        }
        "AtomicIIncrement" => |cv, op| update(cv, op, Update::Add, Some(1)),
        "AtomicIDecrement" => |cv, op| update(cv, op, Update::Sub, Some(1)),
        "AtomicIAdd" => |cv, op| update(cv, op, Update::Add, None),
        "AtomicISub" => |cv, op| update(cv, op, Update::Sub, None),
        "AtomicAnd" => |cv, op| update(cv, op, Update::And, None),
        "AtomicOr" => |cv, op| update(cv, op, Update::Or, None),
        "AtomicXor" => |cv, op| update(cv, op, Update::Xor, None),
        "AtomicSMin" => |cv, op| update(cv, op, Update::Min, None),
        "AtomicSMax" => |cv, op| update(cv, op, Update::Max, None),
        "AtomicUMin" => |cv, op| update(cv, op, Update::UMin, None),
        "AtomicUMax" => |cv, op| update(cv, op, Update::UMax, None),
        "AtomicExchange" => |cv, op| update(cv, op, Update::Exchange, None),
        "AtomicFAddEXT" => |cv, op| update(cv, op, Update::FAdd, None),
        "AtomicFMinEXT" => |cv, op| update(cv, op, Update::FMin, None),
        "AtomicFMaxEXT" => |cv, op| update(cv, op, Update::FMax, None),
        _ => return None,
    })
}

fn variable(cv: &mut Cv, op: OpRef) -> Converted {
    let (initial, ty, source) = (cv.operands(op)?, cv.result_type(op)?, op.result_type().pointee());
    let (held, count) = (cv.state.spaces.storage_type(source)?, llvm::splat(cv, Type::I32, 1));
    let address = cv.value_with(&llvm::ALLOCA, &[count], ty, &[("elem_type", Attr::of_type(held))]);
    initial.into_iter().try_for_each(|value| Place::new(address, source).write(cv, value, &|_, _, _| {}))?;
    cv.replace(op, &[address])
}

/// The bytes that arithmetic on a pointer of type `ty` steps by.
fn element_stride(cv: &Cv, ty: Type) -> Converted<u64> {
    match ty.as_pointer().map_or(0, |pointer| pointer.stride) {
        0 => cv.state.spaces.size_in_memory(ty.pointee()),
        stride => Ok(stride.into()),
    }
}

fn access_chain(cv: &mut Cv, op: OpRef) -> Converted {
    let (mut base, indices) = (Place::of(cv, op, 0)?, chain_indices(op).unwrap_or_default());
    if indices.len() + 1 < op.operands().len() {
        let (count, element) = (cv.operand(op, 1)?, llvm::array(element_stride(cv, op.operand_type(0))?, Type::I8));
        base.address = element_pointer(cv, &[base.address, count], element, &[DYNAMIC_INDEX]);
    }
    let address = base.follow(cv, op, indices)?;
    cv.replace(op, &[address])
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

/// What gives a load or a store the memory operands that `op` has, under `prefix`, for its operand `pointer`.
fn qualifier(cv: &Cv, op: OpRef, pointer: usize, prefix: &str) -> impl Fn(&mut Builder, Op, Type) + use<> {
    let literals = op.attr("literals").and_then(Attr::as_array).unwrap_or_default();
    let flags = MemoryAccess::of(op.attr(&format!("{prefix}memory_access")));
    let flags = flags.or(literals.iter().find_map(|&literal| MemoryAccess::of(literal))).unwrap_or(MemoryAccess::None);
    // Any flag of the Vulkan memory model means that other invocations see the access.
    let is_shared = MemoryAccess::Volatile | MemoryAccess::MakePointerAvailable | MemoryAccess::MakePointerVisible;
    let is_own_variable = op.ir.defined_by(op.operand(pointer), &spirv::VARIABLE).is_some();
    let stated = op.int_attr(&format!("{prefix}alignment"));
    let whole = cv.state.spaces.memory_type(op.operand_type(pointer).pointee()).ok();
    move |b, new, held| {
        b.set_attr(new, "volatile_", flags.has(is_shared).then(Attr::unit));
        b.set_attr(new, "nontemporal", flags.has(MemoryAccess::Nontemporal).then(Attr::unit));
        // LLVM would take a vector to be aligned to its whole size, which SPIR-V does not promise.
        let implied = vector_element_size(held).filter(|_| !is_own_variable).map(i64::from);
        // A stated alignment is that of the whole, and not of its parts.
        b.set_attr(new, "alignment", stated.filter(|_| Some(held) == whole).or(implied).map(Attr::i64));
    }
}

fn load(cv: &mut Cv, op: OpRef) -> Converted {
    let (address, finish) = (cv.operand(op, 0)?, qualifier(cv, op, 0, ""));
    let value = match boolean_in_vector(op, op.operand(0)) {
        Some((ty, index)) => {
            let operands = [Place::new(address, ty).read(cv, &finish)?, cv.get(op, index)?];
            cv.value(&llvm::EXTRACT_ELEMENT, &operands, Type::I1)
        }
        None => Place::of(cv, op, 0)?.read(cv, &finish)?,
    };
    cv.replace(op, &[value])
}

fn store(cv: &mut Cv, op: OpRef) -> Converted {
    let (address, value, finish) = (cv.operand(op, 0)?, cv.operand(op, 1)?, qualifier(cv, op, 0, ""));
    let Some((ty, index)) = boolean_in_vector(op, op.operand(0)) else {
        return Place::of(cv, op, 0)?.write(cv, value, &finish);
    };
    let operands = [Place::new(address, ty).read(cv, &finish)?, value, cv.get(op, index)?];
    let changed = cv.apply(&llvm::INSERT_ELEMENT, &operands);
    Place::new(address, ty).write(cv, changed, &finish)
}

fn copy_bytes(cv: &mut Cv, op: OpRef) -> Converted {
    let (operands, first_new) = (cv.operands(op)?, cv.op_limit());
    let (size, code) = (spirv::constant_index(op.ir, op.operand(2)), Code::at(&mut cv.b));
    let [target, source, count] = [0, 1, 2].map(|index| code.wrap(operands[index]));
    match size.filter(|&size| size <= 1 << 12) {
        Some(size) => target.store(source.load(llvm::array(size.into(), Type::I8))),
        None => {
            let [target, source] = [target, source].map(|pointer| pointer.cast(&llvm::ADDRSPACECAST, llvm::pointer(0)));
            code.call("memmove", &[target, source, count.resize(Type::I64, false)], Some(llvm::pointer(0)));
        }
    }
    calls::note_calls(cv, op, first_new)
}

fn array_length(cv: &mut Cv, op: OpRef) -> Converted {
    let block = op.operand_type(0).pointee().as_struct();
    let Some((block, array)) = block.and_then(|block| Some((block, block.members.last()?.ty.as_array()?))) else {
        return refuse("it does not point to a struct that ends in an array");
    };
    let (start, stride) = (cv.state.spaces.offset(block, block.members.len() - 1)?, cv.state.spaces.stride(array)?);
    let first_new = cv.op_limit();
    compute(cv, op, |b, x, ty| {
        let code = Code::at(b);
        let size = code.call(calls::BUFFER_SIZE, &[code.wrap(x[0])], Some(Type::I64)).expect("the call has a result");
        ((size - start) / stride.max(1)).unless(size.below(start), 0).resize(ty, false).value
    })?;
    calls::note_calls(cv, op, first_new)
}

/// Every atomic gets the strongest ordering, which is right for any semantics.
fn make_atomic(b: &mut Builder, access: Op, held: Type) {
    b.set_attr(access, "ordering", AtomicOrdering::Sequential.attr());
    b.set_attr(access, "alignment", Attr::i64(llvm::size_and_alignment(held).0 as i64));
}

fn update(cv: &mut Cv, op: OpRef, kind: Update, by: Option<i64>) -> Converted {
    compute(cv, op, |b, x, ty| {
        let value = by.map_or(x[x.len() - 1], |by| llvm::splat(b, ty, by));
        llvm::atomic_update(b, kind, x[0], value)
    })
}
