//! Loads, stores, pointers and atomics.

use std::rc::Rc;

use spirl_dialects::arith;
use spirl_ir::prelude::*;
use spirl_spirv::{Decoration, MatrixType, SpirvType};

use super::composite;
use crate::interp::scalar::{by_lane, lane_count};
use crate::interp::value::{Pointer, Ran, Val, trap};
use crate::interp::{Cx, Handler, World};

/// The handler of the instruction `name`, whichever op stands for it.
pub(super) fn handler(name: &str) -> Option<Handler> {
    Some(match name {
        "Load" | "AtomicLoad" => |cx| {
            let value = cx.world.read(&cx.operand(0).pointer()?, cx.op.result_type())?;
            cx.give(value)
        },
        "Store" => |cx| cx.world.write(&cx.operand(0).pointer()?, cx.op.operand_type(1), cx.operand(1)),
        "AtomicStore" => {
            |cx| cx.world.write(&cx.operand(0).pointer()?, cx.op.operand_type(0).pointee(), &last_operand(cx))
        }
        "CopyMemory" => |cx| {
            let value = cx.world.read(&cx.operand(1).pointer()?, cx.op.operand_type(1).pointee())?;
            cx.world.write(&cx.operand(0).pointer()?, cx.op.operand_type(0).pointee(), &value)
        },
        "AccessChain" | "InBoundsAccessChain" => |cx| access_chain(cx, cx.operand(0).pointer()?, 1),
        "PtrAccessChain" | "InBoundsPtrAccessChain" => |cx| {
            let base = advanced(cx, 0, cx.operand(1).number()?)?;
            access_chain(cx, base, 2)
        },
        "PtrEqual" => |cx| cx.give(distance(cx)? == Some(0)),
        "PtrNotEqual" => |cx| cx.give(distance(cx)? != Some(0)),
        "PtrDiff" => |cx| {
            let step = advanced(cx, 0, 1)?.at.wrapping_sub(cx.operand(0).pointer()?.at).max(1) as i64;
            cx.give(distance(cx)?.map_or(Val::Poison, |steps| Scalar::of(cx.op.result_type(), steps / step).into()))
        },
        "vloadn" => |cx| {
            let ty = cx.op.result_type();
            cx.give(by_lane(ty, |lane| cx.world.read(&lane_pointer(cx, 0, ty, lane)?, ty.element()))?)
        },
        "vstoren" => |cx| {
            let ty = cx.op.operand_type(0);
            (0..lane_count(ty).unwrap_or(1)).try_for_each(|lane| {
                cx.world.write(&lane_pointer(cx, 1, ty, lane)?, ty.element(), &cx.operand(0).lane(lane))
            })
        },
        "ArrayLength" => array_length,
        "AtomicIAdd" => |cx| update(cx, &arith::ADDI, None),
        "AtomicISub" => |cx| update(cx, &arith::SUBI, None),
        "AtomicIIncrement" => |cx| update(cx, &arith::ADDI, Some(1)),
        "AtomicIDecrement" => |cx| update(cx, &arith::SUBI, Some(1)),
        "AtomicAnd" => |cx| update(cx, &arith::ANDI, None),
        "AtomicOr" => |cx| update(cx, &arith::ORI, None),
        "AtomicXor" => |cx| update(cx, &arith::XORI, None),
        "AtomicSMin" => |cx| update(cx, &arith::MINSI, None),
        "AtomicSMax" => |cx| update(cx, &arith::MAXSI, None),
        "AtomicUMin" => |cx| update(cx, &arith::MINUI, None),
        "AtomicUMax" => |cx| update(cx, &arith::MAXUI, None),
        "AtomicFAddEXT" => |cx| update(cx, &arith::ADDF, None),
        "AtomicFMinEXT" => |cx| update(cx, &arith::MINNUMF, None),
        "AtomicFMaxEXT" => |cx| update(cx, &arith::MAXNUMF, None),
        "AtomicExchange" => |cx| exchange(cx, |cx, _| Ok(last_operand(cx))),
        "AtomicCompareExchange" | "AtomicCompareExchangeWeak" => |cx| {
            exchange(cx, |cx, old| {
                Ok(if old.int()? == last_operand(cx).int()? {
                    cx.operand(cx.op.operands().len() - 2).clone()
                } else {
                    old
                })
            })
        },
        _ => return None,
    })
}

fn last_operand(cx: &Cx) -> Val {
    cx.operand(cx.op.operands().len() - 1).clone()
}

fn exchange(cx: &mut Cx, change: impl FnOnce(&Cx, Val) -> Ran<Val>) -> Ran {
    let (pointer, ty) = (cx.operand(0).pointer()?, cx.op.result_type());
    let old = cx.world.read(&pointer, ty)?;
    let new = change(cx, old.clone())?;
    cx.world.write(&pointer, ty, &new)?;
    cx.give(old)
}

fn update(cx: &mut Cx, def: &OpDef, by: Option<i64>) -> Ran {
    let ty = cx.op.result_type();
    exchange(cx, |cx, old| {
        cx.world.combine(def, cx.op, old, by.map_or_else(|| last_operand(cx), |by| Scalar::of(ty, by).into()), ty)
    })
}

/// The pointer in operand `operand`, moved on by `count` of what it points to.
fn advanced(cx: &Cx, operand: usize, count: i64) -> Ran<Pointer> {
    let (base, ty) = (cx.operand(operand).pointer()?, cx.op.operand_type(operand));
    let stated = ty.as_pointer().filter(|_| base.memory.is_bytes()).map_or(0, |pointer| 8 * u64::from(pointer.stride));
    let stride = if stated == 0 { natural(ty.pointee(), &|width| base.memory.step(width)).size } else { stated };
    Ok(Pointer { at: base.at.wrapping_add(stride.wrapping_mul(count as u64)), ..base })
}

/// Where a lane of a `vector` lies, whose position is in operand `operand`, counted from the pointer after that.
fn lane_pointer(cx: &Cx, operand: usize, vector: Type, lane: usize) -> Ran<Pointer> {
    let first = cx.operand(operand).number()?.wrapping_mul(lane_count(vector).unwrap_or(1) as i64);
    advanced(cx, operand + 1, first.wrapping_add(lane as i64))
}

/// The steps from the second pointer to the first, if they are into one block of memory or are both null.
fn distance(cx: &Cx) -> Ran<Option<i64>> {
    let (a, b) = (cx.operand(0).pointer()?, cx.operand(1).pointer()?);
    let is_related = Rc::ptr_eq(&a.memory.0, &b.memory.0) || a.memory.steps() == 0 && b.memory.steps() == 0;
    Ok(is_related.then(|| a.at.wrapping_sub(b.at) as i64))
}

/// The room that a value takes where no layout is stated, which is OpenCL's, in steps.
#[derive(Clone, Copy)]
struct Natural {
    size: u64,
    alignment: u64,
}

/// The room for a `ty`, where `step` gives that for a scalar of each width.
fn natural(ty: Type, step: &dyn Fn(u32) -> u64) -> Natural {
    let count = u64::from(ty.member_count().unwrap_or(0));
    match ty.member(0) {
        _ if ty.as_struct().is_some() => before_member(ty, count as usize, step),
        Some(member) if !ty.is_vector() => {
            let each = natural(member, step);
            Natural { size: each.size.saturating_mul(count), ..each }
        }
        _ => {
            let size = step(ty.element().storage_width()) * count.next_power_of_two();
            Natural { size, alignment: size }
        }
    }
}

/// The room in the struct `ty` before member `index`, or past the last member, the room for all of it.
fn before_member(ty: Type, index: usize, step: &dyn Fn(u32) -> u64) -> Natural {
    let mut all = Natural { size: 0, alignment: 1 };
    let Some(structure) = ty.as_struct() else { return all };
    let aligned = |size: u64, alignment| size.checked_next_multiple_of(alignment).unwrap_or(u64::MAX);
    for (position, member) in structure.members.iter().enumerate() {
        let own = natural(member.ty, step);
        let alignment = if structure.has(Decoration::CPacked) { 1 } else { own.alignment };
        all = Natural { size: aligned(all.size, alignment), alignment: all.alignment.max(alignment) };
        if position == index {
            return all;
        }
        all.size = all.size.saturating_add(own.size);
    }
    Natural { size: aligned(all.size, all.alignment), ..all }
}

/// The cells that a variable of type `ty` takes.
pub(super) fn cells(ty: Type) -> u64 {
    natural(ty, &|_| 1).size
}

/// A pointer to member `index` of the `ty` at `base`, and the member's type.
fn member(base: &Pointer, ty: Type, index: u64) -> Ran<(Pointer, Type)> {
    let Some(member) = ty.member(index as u32).filter(|_| ty.member_count().is_none_or(|count| index < count.into()))
    else {
        return trap(format_args!("the index {} is out of the bounds of {ty}", index as i64));
    };
    let (mut matrix, has_layout, step) = (base.matrix, base.memory.is_bytes(), |width| base.memory.step(width));
    let offset = match (ty.as_struct().map(|structure| &structure.members[index as usize]), ty.as_array(), matrix) {
        (Some(own), ..) if let Some(offset) = own.offset.filter(|_| has_layout) => {
            let decoration = |kind| own.decorations.iter().find(|decoration| decoration.kind == kind);
            matrix = decoration(Decoration::MatrixStride).and_then(|stride| stride.value?.as_i64()).map(|stride| {
                let scalar = std::iter::successors(Some(member), |ty| ty.member(0)).last().unwrap_or(member);
                let (scalar, stride) = (step(scalar.storage_width()), 8 * stride as u64);
                if decoration(Decoration::RowMajor).is_some() { [scalar, stride] } else { [stride, scalar] }
            });
            8 * u64::from(offset)
        }
        (Some(_), ..) => before_member(ty, index as usize, &step).size,
        (_, Some(array), _) if has_layout && array.stride != 0 => index.saturating_mul(8 * u64::from(array.stride)),
        (_, None, Some([column, row])) => index * if ty.is::<MatrixType>() { column } else { row },
        _ => index.saturating_mul(natural(member, &step).size),
    };
    Ok((Pointer { memory: base.memory.clone(), at: base.at.saturating_add(offset), matrix }, member))
}

impl World<'_> {
    pub(super) fn read(&self, pointer: &Pointer, ty: Type) -> Ran<Val> {
        if ty.member_count().is_some() {
            return composite(ty, |index, _| member(pointer, ty, index.into()).and_then(|(at, ty)| self.read(&at, ty)));
        }
        // After a cast of the pointer, a variable may hold another type.
        match pointer.memory.read(pointer.at, ty, ty.storage_width())? {
            Val::Scalar(scalar) => match scalar.to_bits() {
                bits if Some(bits.width()) == ty.width() => Ok(Scalar::from_bits(ty, bits).into()),
                _ => trap(format_args!("the interpreter cannot read a variable of another width as {ty}")),
            },
            other => Ok(other),
        }
    }

    pub(super) fn write(&self, pointer: &Pointer, ty: Type, value: &Val) -> Ran {
        let Some(count) = ty.member_count() else {
            return pointer.memory.write(pointer.at, ty.storage_width(), value.clone());
        };
        (0..count).try_for_each(|index| {
            member(pointer, ty, index.into()).and_then(|(at, ty)| self.write(&at, ty, &value.lane(index as usize)))
        })
    }
}

fn access_chain(cx: &mut Cx, base: Pointer, first: usize) -> Ran {
    let indices = cx.numbers(&cx.op.operands()[first..])?;
    let (pointer, _) = indices
        .into_iter()
        .try_fold((base, cx.op.operand_type(0).pointee()), |(pointer, ty), index| member(&pointer, ty, index as u64))?;
    cx.give(Val::Pointer(pointer))
}

fn array_length(cx: &mut Cx) -> Ran {
    let (block, ty) = (cx.operand(0).pointer()?, cx.op.operand_type(0).pointee());
    let (start, array) = member(&block, ty, ty.member_count().map_or(0, |count| count - 1).into())?;
    let stride = 8 * u64::from(array.as_array().map_or(1, |array| array.stride.max(1)));
    cx.give(Scalar::of(cx.op.result_type(), (block.memory.steps().saturating_sub(start.at) / stride) as i64))
}
