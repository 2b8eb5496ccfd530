//! The spirv dialect.

mod compute;
mod groups;
mod memory;

use spirl_ir::prelude::*;
use spirl_spirv::{self as spirv, Instruction, SpirvType, StorageClass};

pub(super) use self::groups::group_result;
use super::control::{self, branch};
use super::value::{Memory, Pointer, Ran, Val, trap};
use super::{Cx, Dispatch, Handler, Row, World};
use crate::interface::{EntryPoint, Inputs, for_each_reachable, specialized};

pub(super) static HANDLERS: &[&[Row]] = &[CONTROL, compute::HANDLERS, memory::HANDLERS];

static CONTROL: &[Row] = &[
    (&spirv::FUNCTION_CALL, control::call),
    (&spirv::RETURN, control::return_from),
    (&spirv::RETURN_VALUE, control::return_from),
    (&spirv::UNREACHABLE, control::unreachable),
    (&spirv::BRANCH, |cx| go(cx, 0)),
    (&spirv::BRANCH_CONDITIONAL, |cx| go(cx, usize::from(!cx.operand(0).truth()?))),
    (&spirv::SWITCH, |cx| {
        let selector = cx.operand(0).int()?;
        go(
            cx,
            spirv::switch_literals(cx.op)
                .position(|literal| literal.resize(selector.width(), true) == *selector)
                .map_or(0, |case| case + 1),
        )
    }),
    (&spirv::SELECTION, |cx| control::enter(cx, 0)),
    (&spirv::LOOP, |cx| {
        cx.begin(cx.op.id);
        control::enter(cx, 0)
    }),
    (&spirv::MERGE, |cx| {
        let parent = control::parent(cx)?;
        cx.it.progress.truncate(cx.it.progress.len() - usize::from(parent.is(&spirv::LOOP)));
        cx.leave(parent.id, cx.all(cx.op.operands()))
    }),
    (&spirv::SELECTION_HEADER, nothing),
    (&spirv::SELECTION_MERGE, nothing),
    (&spirv::CONTINUE_TARGET, nothing),
    (&spirv::DECORATE, nothing),
    (&spirv::KHR_ASSUME_TRUE, nothing),
    (&spirv::MEMORY_BARRIER, nothing),
    (&spirv::UNDEF, nothing),
    (&spirv::CONSTANT, constant),
    (&spirv::CONSTANT_COMPOSITE, constant),
    (&spirv::EXT_CONSTANT_COMPOSITE_REPLICATE, |cx| {
        let (ty, value) = (cx.op.result_type(), cx.op.attr("value").unwrap_or_else(Attr::unit));
        let value = cx.world.replicated(value, ty)?;
        cx.give(value)
    }),
    (&spirv::REFERENCE_OF, |cx| {
        let value =
            cx.world.spirv_constant(cx.op.attr("spec_const").unwrap_or_else(Attr::unit), cx.op.result_type())?;
        cx.give(value)
    }),
    (&spirv::SPEC_CONSTANT_OPERATION, |cx| {
        let results = cx.run_region(Vec::new())?;
        cx.give_all(results)
    }),
    (&spirv::YIELD, nothing),
];

/// The handler of an op that has no descriptor of its own in the dialect, or that many descriptors share.
pub(super) fn by_instruction(def: &'static OpDef) -> Option<Handler> {
    let row = Instruction::of(def)?.row;
    groups::handler(row.name).or_else(|| compute::handler(row.name)).or_else(|| memory::handler(row.name))
}

fn nothing(_: &mut Cx) -> Ran {
    Ok(())
}

/// A branch to the header of a loop starts a round.
fn go(cx: &mut Cx, index: usize) -> Ran {
    let (ir, target) = (cx.op.ir, cx.op.successors()[index]);
    let entry = cx.op.parent().filter(|parent| parent.is(&spirv::LOOP)).and_then(|parent| ir.entry_of(parent.id, 0));
    if entry.and_then(|entry| ir.next_block(entry)) == Some(target) {
        cx.repeat();
    }
    branch(cx, index)
}

fn constant(cx: &mut Cx) -> Ran {
    let value = cx.world.spirv_constant(cx.op.ir.slots(cx.op.id)[0].unwrap_or_else(Attr::unit), cx.op.result_type())?;
    cx.give(value)
}

impl World<'_> {
    /// The number of members of a composite, which for an array may be a specialization constant.
    fn member_count(&mut self, ty: Type) -> Ran<Option<u32>> {
        match ty.as_array().map(|array| &array.length) {
            Some(&spirv::Length::Spec(name)) => {
                Ok(Some(self.spirv_constant(Attr::symbol(name), Type::I32)?.number()? as u32))
            }
            _ => Ok(ty.member_count()),
        }
    }

    /// A composite with the members that `member` gives for each index and type.
    fn composite(&mut self, ty: Type, mut member: impl FnMut(&mut Self, u32, Type) -> Ran<Val>) -> Ran<Val> {
        let members = (0..self.member_count(ty)?.unwrap_or(0)).map_while(|index| Some((index, ty.member(index)?)));
        Ok(Val::List(members.map(|(index, ty)| member(self, index, ty)).collect::<Ran<_>>()?))
    }

    fn replicated(&mut self, value: Attr, ty: Type) -> Ran<Val> {
        let is_leaf =
            |member: Type| member.member(0).is_none() || value.ty() == Some(member) || value.as_array().is_some();
        self.composite(ty, |world, _, member| {
            if is_leaf(member) { world.spirv_constant(value, member) } else { world.replicated(value, member) }
        })
    }

    /// The value of a constant of type `ty`, which may name specialization constants.
    fn spirv_constant(&mut self, value: Attr, ty: Type) -> Ran<Val> {
        if let Some(known) = self.constants.get(&(value, ty)) {
            return Ok(known.clone());
        }
        let result = match (value.as_symbol(), value.downcast::<spirv::Typed>()) {
            (Some(name), _) => self.named_constant(name, ty)?,
            (_, Some(typed)) => self.spirv_constant(typed.value, ty)?,
            _ if value == spirv::Special::Undef.attr() => Val::Poison,
            _ if ty.is_scalar() => value.as_splat().unwrap_or_else(|| Scalar::of(ty, 0)).into(),
            _ => self.composite(ty, |world, index, member| {
                world.spirv_constant(spirv::member_of(value, ty, index).unwrap_or(spirv::Special::Null.attr()), member)
            })?,
        };
        Ok(self.constants.entry((value, ty)).or_insert(result).clone())
    }

    fn named_constant(&mut self, name: Sym, ty: Type) -> Ran<Val> {
        let Some(op) = self.module.member(name) else { return trap(format_args!("@{name} is not defined")) };
        if let Some(scalar) = specialized(self.module, name, &self.specializations) {
            return Ok(scalar.into());
        }
        match (op.attr("constituents"), op.attr("constituent")) {
            (Some(parts), _) => self.spirv_constant(parts, ty),
            (_, Some(part)) => self.replicated(part, ty),
            _ => compute::spec_operation(self, op, ty),
        }
    }
}

/// Runs `entry` of the `spirv.module` `module`. It fails before it starts if it could come to an op that it lacks.
pub(crate) fn run_spirv_kernel(module: &OpRef, entry: &EntryPoint, dispatch: Dispatch, inputs: &mut Inputs) -> Result {
    let mut lacking = Ok(());
    for_each_reachable(module, entry.function, |op| {
        if lacking.is_ok() && !super::can_run(op.def()) {
            lacking = Err(op.bare_error(format_args!("the interpreter cannot run '{}'", op.name())));
        }
    });
    lacking?;
    let memories: Vec<_> =
        inputs.buffers.iter_mut().map(|(place, bytes)| (*place, Memory::bytes(std::mem::take(bytes)))).collect();
    let start = |memory: &Memory| Val::Pointer(Pointer { memory: memory.clone(), at: 0, matrix: None });
    let bound = |place| memories.iter().find(|(own, _)| *own == place).map(|(_, memory)| start(memory));
    let mut world =
        World { specializations: entry.specializations.clone(), ..World::new(module, dispatch.index_bits, dispatch) };
    world.globals.extend(entry.resources.iter().filter_map(|resource| Some((resource.name, bound(resource.place)?))));
    let is_pushed = |op: &OpRef| {
        spirv::variable_type(*op)
            .and_then(Type::as_pointer)
            .is_some_and(|pointer| pointer.storage == StorageClass::PushConstant)
    };
    world.globals.extend(
        module
            .children()
            .filter(is_pushed)
            .filter_map(|op| Some((op.symbol_name()?, start(&Memory::bytes(inputs.push.clone()))))),
    );
    let function = module.member(entry.function).unwrap_or(*module);
    // An OpenCL kernel takes its buffers and numbers as arguments.
    let outcome = world.run_dispatch(function, |world| {
        let arguments =
            function.signature().into_iter().flat_map(|signature| &signature.inputs).zip(0..).map(|(&ty, position)| {
                let Some(buffer) = bound([0, position]) else {
                    return trap(format_args!("argument {position} is not given"));
                };
                if ty.as_pointer().is_some() { Ok(buffer) } else { world.read(&buffer.pointer()?, ty) }
            });
        arguments.collect()
    });
    inputs.buffers.iter_mut().zip(memories).for_each(|((_, bytes), (_, memory))| *bytes = memory.take_bytes());
    outcome
}
