//! Dispatches: the ids of invocations, and running each workgroup.

use spirl_dialects::gpu;
use spirl_ir::prelude::*;
use spirl_spirv::BuiltIn;

use super::value::{Memory, Ran, Val, View, trap};
use super::{Cx, Invocation, Name, Row, World, address, groups};
use crate::Binding;

/// The sizes of a dispatch.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dispatch {
    /// The number of workgroups.
    pub groups: [u32; 3],
    /// The size of each.
    pub size: [u32; 3],
    /// The size of a subgroup.
    pub subgroup: u32,
    /// The width of `index`.
    pub index_bits: u32,
}

pub(super) static HANDLERS: &[Row] = &[
    (&gpu::THREAD_ID, |cx| id(cx, BuiltIn::LocalInvocationId)),
    (&gpu::BLOCK_ID, |cx| id(cx, BuiltIn::WorkgroupId)),
    (&gpu::GLOBAL_ID, |cx| id(cx, BuiltIn::GlobalInvocationId)),
    (&gpu::BLOCK_DIM, |cx| id(cx, BuiltIn::WorkgroupSize)),
    (&gpu::GRID_DIM, |cx| id(cx, BuiltIn::NumWorkgroups)),
    (&gpu::LANE_ID, |cx| id(cx, BuiltIn::SubgroupLocalInvocationId)),
    (&gpu::SUBGROUP_ID, |cx| id(cx, BuiltIn::SubgroupId)),
    (&gpu::SUBGROUP_SIZE, |cx| id(cx, BuiltIn::SubgroupSize)),
    (&gpu::NUM_SUBGROUPS, |cx| id(cx, BuiltIn::NumSubgroups)),
];

impl Dispatch {
    /// The number of an invocation in its workgroup.
    pub(super) fn number(&self, it: &Invocation) -> u32 {
        (it.local[2] * self.size[1] + it.local[1]) * self.size[0] + it.local[0]
    }

    /// The value of a built-in for `it`: three numbers, or one.
    pub(super) fn built_in(&self, which: BuiltIn, it: &Invocation) -> Ran<Few<u32>> {
        let one = |number| Ok([number].into());
        Ok(match which {
            BuiltIn::LocalInvocationId => it.local,
            BuiltIn::WorkgroupId => it.group,
            BuiltIn::GlobalInvocationId => {
                std::array::from_fn(|dim| it.group[dim].wrapping_mul(self.size[dim]).wrapping_add(it.local[dim]))
            }
            BuiltIn::WorkgroupSize => self.size,
            BuiltIn::NumWorkgroups => self.groups,
            BuiltIn::LocalInvocationIndex => return one(self.number(it)),
            BuiltIn::SubgroupLocalInvocationId => return one(self.number(it) % self.subgroup),
            BuiltIn::SubgroupId => return one(self.number(it) / self.subgroup),
            BuiltIn::SubgroupSize => return one(self.subgroup),
            BuiltIn::NumSubgroups => return one(self.size.iter().product::<u32>().div_ceil(self.subgroup)),
            _ => return trap(format_args!("the interpreter has no built-in {which}")),
        }[..]
            .into())
    }
}

fn id(cx: &mut Cx, which: BuiltIn) -> Ran {
    let number =
        cx.world.dispatch.built_in(which, cx.it)?[gpu::dimension(cx.op).map_or(0, |dimension| dimension as usize)];
    cx.give(cx.index(number.into()))
}

fn ids([x, y, z]: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    (0..z).flat_map(move |z| (0..y).flat_map(move |y| (0..x).map(move |x| [x, y, z])))
}

impl<'m> World<'m> {
    /// Runs `function` in every invocation, with the arguments that `arguments` gives each.
    pub(super) fn run_dispatch(
        &mut self,
        function: OpRef<'m>,
        arguments: impl Fn(&mut Self) -> Ran<Vec<Val>>,
    ) -> Result {
        const MAX_INVOCATIONS: u64 = 1 << 16;
        if self.dispatch.size.iter().fold(1u64, |count, &size| count.saturating_mul(size.into())) > MAX_INVOCATIONS {
            return Err(function.bare_error(format_args!("a workgroup may have at most {MAX_INVOCATIONS} invocations")));
        }
        let body = function.ir.inner(function.id).ok_or_else(|| function.bare_error("the kernel has no body"))?;
        for group in ids(self.dispatch.groups) {
            self.shared.clear();
            let members = ids(self.dispatch.size).map(|local| {
                let mut it = Invocation { local, group, ..Invocation::default() };
                arguments(self)
                    .and_then(|arguments| it.enter(body, arguments))
                    .map_err(|trap| self.error(&it, function, trap))?;
                Ok(it)
            });
            let mut members = members.collect::<Result<Vec<_>>>()?;
            groups::run_workgroup(self, &mut members)?;
        }
        Ok(())
    }
}

/// Runs the `gpu.func` `kernel`, a member of `module`, on one binding for each argument.
pub fn run_gpu_kernel(module: &OpRef, kernel: OpRef, dispatch: Dispatch, bindings: &mut [Binding]) -> Result {
    let memories: Vec<_> =
        bindings.iter_mut().map(|binding| Memory::bytes(std::mem::take(&mut binding.bytes))).collect();
    let (body, mut world) = (kernel.region(0), World::new(module, dispatch.index_bits, dispatch));
    let outcome = world.run_dispatch(kernel, |world| {
        let values = body.arguments().iter().enumerate().map(|(position, &argument)| {
            let ty = body.ir.ty(argument);
            let Some((memory, binding)) = memories.get(position).zip(bindings.get(position)) else {
                return world.variable(Name::Value(address(body.ir), argument), ty, ty.dims());
            };
            let view = View {
                memory: memory.clone(),
                offset: binding.layout.offset,
                sizes: binding.sizes[..].into(),
                strides: binding.layout.strides[..].into(),
            };
            if ty.is_memref() { Ok(view.into()) } else { world.load(&view, 0, ty) }
        });
        values.collect()
    });
    bindings.iter_mut().zip(memories).for_each(|(binding, memory)| binding.bytes = memory.take_bytes());
    outcome
}
