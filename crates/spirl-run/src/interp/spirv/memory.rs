//! Variables, pointers and atomics.

use spirl_dialects::arith;
use spirl_ir::prelude::*;
use spirl_spirv::{self as spirv, BuiltIn, Decoration, MatrixType, SpirvType, StorageClass};

use crate::interp::value::{Memory, Pointer, Ran, Val, trap};
use crate::interp::{Cx, Handler, Name, Row, World};

pub(super) static HANDLERS: &[Row] = &[
    (&spirv::VARIABLE, |cx| {
        let initial = cx.op.operands().first().map(|&value| cx.get(value).clone());
        let variable = cx.world.new_variable(cx.op.result_type().pointee(), initial)?;
        cx.give(variable)
    }),
    (&spirv::ADDRESS_OF, address_of),
];

/// The handler of the instruction `name`, whichever op stands for it.
pub(super) fn handler(name: &str) -> Option<Handler> {
    Some(match name {
        "Load" | "AtomicLoad" => |cx| {
            let value = cx.world.read(&cx.operand(0).pointer()?, cx.op.result_type())?;
            cx.give(value)
        },
        "Store" | "AtomicStore" => {
            |cx| cx.world.write(&cx.operand(0).pointer()?, cx.op.operand_type(0).pointee(), &last_operand(cx))
        }
        "CopyMemory" => |cx| {
            let value = cx.world.read(&cx.operand(1).pointer()?, cx.op.operand_type(1).pointee())?;
            cx.world.write(&cx.operand(0).pointer()?, cx.op.operand_type(0).pointee(), &value)
        },
        "AccessChain" | "InBoundsAccessChain" => |cx| access_chain(cx, cx.operand(0).pointer()?, 1),
        "PtrAccessChain" | "InBoundsPtrAccessChain" => |cx| {
            let (mut base, ty) = (cx.operand(0).pointer()?, cx.op.operand_type(0));
            let stated = ty.as_pointer().map_or(0, |pointer| 8 * u64::from(pointer.stride));
            let stride = if stated == 0 { cx.world.steps(&base.memory, ty.pointee())? } else { stated };
            base.at = base.at.wrapping_add(stride.wrapping_mul(cx.operand(1).number()? as u64));
            access_chain(cx, base, 2)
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

impl World<'_> {
    /// The steps that a value of type `ty` takes in `memory` where no layout is stated.
    fn steps(&mut self, memory: &Memory, ty: Type) -> Ran<u64> {
        match (ty.as_struct(), ty.member(0)) {
            (Some(members), _) => members.members.iter().map(|member| self.steps(memory, member.ty)).sum(),
            (_, Some(member)) => {
                let count = self.member_count(ty)?.unwrap_or(0);
                Ok(self
                    .steps(memory, member)?
                    .saturating_mul(if ty.is_vector() { count.next_power_of_two() } else { count }.into()))
            }
            _ => Ok(memory.step(ty.storage_width())),
        }
    }

    /// A pointer to member `index` of the `ty` at `base`, and the member's type.
    fn member(&mut self, base: &Pointer, ty: Type, index: u64) -> Ran<(Pointer, Type)> {
        let count = self.member_count(ty)?;
        let Some(member) = ty.member(index as u32).filter(|_| count.is_none_or(|count| index < count.into())) else {
            return trap(format_args!("the index {} is out of the bounds of {ty}", index as i64));
        };
        let (mut matrix, has_layout) = (base.matrix, base.memory.is_bytes());
        let offset = match (ty.as_struct().map(|members| &members.members[..=index as usize]), ty.as_array(), matrix) {
            (Some([.., own]), ..) if has_layout && own.offset.is_some() => {
                let decoration = |kind| own.decorations.iter().find(|decoration| decoration.kind == kind);
                let innermost = std::iter::successors(Some(member), |ty| ty.member(0))
                    .last()
                    .map_or(32, |scalar| scalar.storage_width().into());
                matrix = decoration(Decoration::MatrixStride)
                    .and_then(|stride| stride.value?.as_i64())
                    .map(|stride| 8 * stride as u64)
                    .map(|stride| {
                        if decoration(Decoration::RowMajor).is_some() {
                            [innermost, stride]
                        } else {
                            [stride, innermost]
                        }
                    });
                8 * u64::from(own.offset.unwrap_or(0))
            }
            (Some([before @ .., _]), ..) => {
                before.iter().map(|member| self.steps(&base.memory, member.ty)).sum::<Ran<u64>>()?
            }
            (_, Some(array), _) if has_layout && array.stride != 0 => index.saturating_mul(8 * u64::from(array.stride)),
            (_, None, Some([column, row])) => index * if ty.is::<MatrixType>() { column } else { row },
            _ => index.saturating_mul(self.steps(&base.memory, member)?),
        };
        Ok((Pointer { memory: base.memory.clone(), at: base.at.saturating_add(offset), matrix }, member))
    }

    pub(super) fn read(&mut self, pointer: &Pointer, ty: Type) -> Ran<Val> {
        if ty.member(0).is_none() {
            return pointer.memory.read(pointer.at, ty, ty.storage_width());
        }
        self.composite(ty, |world, index, _| {
            world.member(pointer, ty, index.into()).and_then(|(pointer, ty)| world.read(&pointer, ty))
        })
    }

    fn write(&mut self, pointer: &Pointer, ty: Type, value: &Val) -> Ran {
        let Some(count) = self.member_count(ty)? else {
            return pointer.memory.write(pointer.at, ty.storage_width(), value.clone());
        };
        (0..count).try_for_each(|index| {
            self.member(pointer, ty, index.into())
                .and_then(|(pointer, ty)| self.write(&pointer, ty, &value.lane(index as usize)))
        })
    }

    /// A pointer to new memory for a `ty`. Integers start as zero, since a word may be written a part at a time.
    fn new_variable(&mut self, ty: Type, initial: Option<Val>) -> Ran<Val> {
        let cells = self.steps(&Memory::cells(0, Val::Poison)?, ty)?;
        let is_uniform = |ty: &Type| ty.as_struct().is_none_or(|members| members.members.len() == 1);
        let word = std::iter::successors(Some(ty), |ty| Some(*ty).filter(is_uniform)?.member(0))
            .last()
            .filter(|word| word.is_integer() && *word != ty);
        let pointer = Pointer {
            memory: Memory::cells(cells, word.map_or(Val::Poison, |word| Scalar::of(word, 0).into()))?,
            at: 0,
            matrix: None,
        };
        initial.map_or(Ok(()), |initial| self.write(&pointer, ty, &initial))?;
        Ok(Val::Pointer(pointer))
    }
}

fn address_of(cx: &mut Cx) -> Ran {
    let (name, ty) = (cx.op.attr("variable").and_then(Attr::as_symbol).unwrap_or(Sym::new("")), cx.op.result_type());
    if let Some(known) =
        cx.world.globals.get(&name).or(cx.world.shared.get(&Name::Symbol(name))).or(cx.it.private.get(&name))
    {
        return cx.give(known.clone());
    }
    let attr = |attr| cx.world.module.member(name).and_then(|variable| variable.attr(attr));
    let initial =
        match (attr("built_in").and_then(Attr::as_str).and_then(|name| BuiltIn::named(&name)), attr("initializer")) {
            (Some(which), _) => {
                let mut numbers = cx
                    .world
                    .dispatch
                    .built_in(which, cx.it)?
                    .into_iter()
                    .map(|number| Scalar::of(ty.pointee().element(), number.into()).into());
                if ty.pointee().is_vector() { Some(Val::list(numbers)) } else { numbers.next() }
            }
            (_, initializer) => initializer.map(|value| cx.world.spirv_constant(value, ty.pointee())).transpose()?,
        };
    let variable = cx.world.new_variable(ty.pointee(), initial)?;
    match ty.as_pointer().map(|pointer| pointer.storage) {
        Some(StorageClass::Workgroup) => cx.world.shared.insert(Name::Symbol(name), variable.clone()),
        _ => cx.it.private.insert(name, variable.clone()),
    };
    cx.give(variable)
}

fn access_chain(cx: &mut Cx, base: Pointer, first: usize) -> Ran {
    let indices = cx.numbers(&cx.op.operands()[first..])?;
    let (pointer, _) =
        indices.into_iter().try_fold((base, cx.op.operand_type(0).pointee()), |(pointer, ty), index| {
            cx.world.member(&pointer, ty, index as u64)
        })?;
    cx.give(Val::Pointer(pointer))
}

fn array_length(cx: &mut Cx) -> Ran {
    let (block, ty) = (cx.operand(0).pointer()?, cx.op.operand_type(0).pointee());
    let (start, array) = cx.world.member(&block, ty, ty.member_count().map_or(0, |count| count - 1).into())?;
    let stride = 8 * array.as_array().map_or(1, |array| array.stride.max(1));
    cx.give(Scalar::of(cx.op.result_type(), (block.memory.steps().saturating_sub(start.at) / u64::from(stride)) as i64))
}
