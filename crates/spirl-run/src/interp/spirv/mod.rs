//! The spirv dialect.

mod compute;
mod groups;
mod memory;
mod parts;
mod variables;

use spirl_ir::prelude::*;
use spirl_spirv::{self as spirv, Instruction, SpirvType, StorageClass};

pub(super) use self::groups::{execution_scope, group_result};
use self::variables::start;
use super::control::{self, branch};
use super::value::{MAX_CELLS, Memory, Ran, Trap, Val, trap};
use super::{Cx, Dispatch, Handler, Invocation, Row, World};
use crate::interface::{EntryPoint, Inputs, for_each_reachable};

pub(super) static HANDLERS: &[&[Row]] = &[CONTROL, variables::HANDLERS];

static CONTROL: &[Row] = &[
    (&spirv::FUNCTION_CALL, control::call),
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
    (&spirv::CONSTANT, own_constant),
    (&spirv::CONSTANT_COMPOSITE, own_constant),
    (&spirv::EXT_CONSTANT_COMPOSITE_REPLICATE, |cx| {
        give_constant(cx, spirv::Replicated(cx.op.attr("value").unwrap_or_else(Attr::unit)).attr())
    }),
];

/// The handler of an op that has no descriptor of its own in the dialect, or that many descriptors share.
pub(super) fn by_instruction(def: &'static OpDef) -> Option<Handler> {
    let row = Instruction::of(def)?.row;
    Some(match row.name {
        "AssumeTrueKHR" | "MemoryBarrier" | "Undef" | "LifetimeStart" | "LifetimeStop" | "prefetch" => nothing,
        // Only the sets without a meaning get past the check before the start.
        "ExtInst" | "ExtInstWithForwardRefsKHR" => nothing,
        "ConstantNull" => |cx| give_constant(cx, spirv::Special::Null.attr()),
        "Return" | "ReturnValue" => control::return_from,
        "Unreachable" => control::unreachable,
        "Variable" => variables::VARIABLE,
        name => {
            let families = [groups::handler, compute::handler, memory::handler, parts::handler];
            return families.into_iter().find_map(|family| family(name));
        }
    })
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

fn own_constant(cx: &mut Cx) -> Ran {
    give_constant(cx, cx.op.ir.slots(cx.op.id)[0].unwrap_or_else(Attr::unit))
}

fn give_constant(cx: &mut Cx, value: Attr) -> Ran {
    let value = constant(cx.world, value, cx.op.result_type())?;
    cx.give(value)
}

/// A composite of type `ty` with the members that `member` gives for each index and type.
fn composite(ty: Type, mut member: impl FnMut(u32, Type) -> Ran<Val>) -> Ran<Val> {
    if memory::cells(ty) > MAX_CELLS {
        return trap(format_args!("a value is over the interpreter's limit of {MAX_CELLS} scalars"));
    }
    let members = (0..ty.member_count().unwrap_or(0)).map_while(|index| Some((index, ty.member(index)?)));
    Ok(Val::List(members.map(|(index, ty)| member(index, ty)).collect::<Ran<_>>()?))
}

/// The value of a constant of type `ty`.
fn constant(world: &mut World, value: Attr, ty: Type) -> Ran<Val> {
    if let Some(known) = world.constants.get(&(value, ty)) {
        return Ok(known.clone());
    }
    let result = match value.downcast::<spirv::Typed>() {
        Some(typed) => constant(world, typed.value, ty)?,
        _ if value.as_symbol().is_some() => return trap(format_args!("the interpreter cannot work out {value}")),
        _ if value == spirv::Special::Undef.attr() => Val::Poison,
        _ if ty.is_scalar() => value.as_splat().unwrap_or_else(|| Scalar::of(ty, 0)).into(),
        // Nothing lies at the null pointer.
        _ if ty.as_pointer().is_some() => Val::Pointer(start(Memory::cells(0, Val::Poison)?)),
        _ => composite(ty, |index, member| {
            constant(world, spirv::member_of(value, ty, index).unwrap_or(spirv::Special::Undef.attr()), member)
        })?,
    };
    Ok(world.constants.entry((value, ty)).or_insert(result).clone())
}

/// What keeps the interpreter from running `op` of `module`, if anything does.
fn obstacle(module: &OpRef, op: OpRef, dispatch: Dispatch) -> Option<String> {
    let instruction = Instruction::of(op.def()).map_or("", |instruction| instruction.row.name);
    let first = op.ir.slots(op.id).first().copied().flatten();
    let opaque = |ty: Type| ty.is::<spirv::CooperativeMatrixType>() || ty.is::<spirv::OtherType>();
    if !super::can_run(op.def()) {
        Some(format!("the interpreter cannot run '{}'", op.name()))
    } else if let Some(ty) = op.result_types().into_iter().find(|&ty| opaque(ty.pointee())) {
        Some(format!("the interpreter has no values of type {ty}"))
    } else if instruction.starts_with("ExtInst") {
        let set = first?.as_array()?.first()?.as_str()?;
        (!spirv::grammar::is_informative(set)).then(|| format!("the interpreter cannot run the instructions of {set}"))
    } else if op.is(&spirv::FUNCTION_CALL) {
        let callee = module.member(first?.as_symbol()?)?;
        callee.region(0).is_empty().then(|| format!("{} is imported; link it with spirl link", List(first)))
    } else if op.is(&spirv::ADDRESS_OF) {
        let lanes = variables::built_in(module.member(first?.as_symbol()?)?, dispatch, &Invocation::default())?;
        lanes.err().map(|Trap(cause)| cause)
    } else {
        None
    }
}

/// Runs `entry` of the specialized `spirv.module` `module`. It fails before it starts if it could come to an op that
/// it lacks.
pub(crate) fn run_spirv_kernel(module: &OpRef, entry: &EntryPoint, dispatch: Dispatch, inputs: &mut Inputs) -> Result {
    let mut lacking = None;
    for_each_reachable(module, entry.function, |op| {
        lacking = lacking.take().or_else(|| obstacle(module, op, dispatch).map(|cause| op.bare_error(cause)));
    });
    lacking.map_or(Ok(()), Err)?;
    let memories: Vec<_> =
        inputs.buffers.iter_mut().map(|(place, bytes)| (*place, Memory::bytes(std::mem::take(bytes)))).collect();
    let start = |memory: &Memory| Val::Pointer(start(memory.clone()));
    let bound = |place| memories.iter().find(|(own, _)| *own == place).map(|(_, memory)| start(memory));
    let mut world = World::new(module, dispatch.index_bits, dispatch);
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
