//! The lowering of `gpu`.

mod attach;
mod globals;
mod groups;
mod matrices;
mod modules;

use spirl_dialects::gpu;
use spirl_ir::prelude::*;
use spirl_pass::convert::{Converted, Refusal, refuse};
use spirl_spirv::types::pointer;
use spirl_spirv::{self as spirv, BuiltIn, StorageClass};

pub use self::attach::ATTACH_TARGET;
pub use self::globals::{address_of, declare_globals};
pub use self::matrices::{MATRIX_PATTERNS, needs_vulkan_memory};
pub use self::modules::{module_attrs, target_of, workgroup_size};
use crate::expr::{constant, emit};
use crate::lowering::Global;
use crate::{Cv, Row};

/// The patterns for `gpu`.
pub static PATTERNS: &[Row] = &[
    (&gpu::FUNC, modules::lower_kernel),
    (&gpu::RETURN, crate::control::lower_return),
    (&gpu::THREAD_ID, |cv, op| lower_id(cv, op, BuiltIn::LocalInvocationId)),
    (&gpu::BLOCK_ID, |cv, op| lower_id(cv, op, BuiltIn::WorkgroupId)),
    (&gpu::GLOBAL_ID, |cv, op| lower_id(cv, op, BuiltIn::GlobalInvocationId)),
    (&gpu::GRID_DIM, |cv, op| lower_id(cv, op, BuiltIn::NumWorkgroups)),
    (&gpu::BLOCK_DIM, lower_block_dim),
    (&gpu::SUBGROUP_ID, |cv, op| lower_count(cv, op, BuiltIn::SubgroupId)),
    (&gpu::NUM_SUBGROUPS, |cv, op| lower_count(cv, op, BuiltIn::NumSubgroups)),
    (&gpu::SUBGROUP_SIZE, |cv, op| lower_count(cv, op, BuiltIn::SubgroupSize)),
    (&gpu::LANE_ID, |cv, op| lower_count(cv, op, BuiltIn::SubgroupLocalInvocationId)),
    (&gpu::BARRIER, groups::lower_barrier),
    (&gpu::SHUFFLE, groups::lower_shuffle),
    (&gpu::ROTATE, groups::lower_rotate),
    (&gpu::SUBGROUP_BROADCAST, groups::lower_broadcast),
    (&gpu::ALL_REDUCE, groups::lower_reduce),
    (&gpu::SUBGROUP_REDUCE, groups::lower_reduce),
    (&gpu::DYNAMIC_SHARED_MEMORY, |_, _| {
        refuse("SPIR-V has no workgroup memory of a size that a launch chooses; allocate a fixed size instead")
    }),
    (&gpu::PRINTF, globals::lower_printf),
];

/// The value of a built-in variable of type `ty`.
fn built_in(cv: &mut Cv, which: BuiltIn, ty: Type) -> Value {
    let address = address_of(cv, Global::BuiltIn(which), pointer(ty, StorageClass::Input));
    cv.value(&spirv::LOAD, &[address], ty)
}

fn dimension(op: OpRef) -> Converted<usize> {
    gpu::dimension(op).map(|dimension| dimension as usize).ok_or(Refusal(None))
}

fn lower_id(cv: &mut Cv, op: OpRef, which: BuiltIn) -> Converted {
    let (index, dimension) = (cv.state.index_type(), dimension(op)?);
    let element = if cv.state.is_shader { Type::I32 } else { index };
    let all = built_in(cv, which, Type::vector(&[3], element));
    let id = emit(cv, |e| e.of(all).extract(dimension, element).resized(index, false).value);
    cv.replace(op, &[id])
}

fn lower_block_dim(cv: &mut Cv, op: OpRef) -> Converted {
    let Some(size) = op.isolated_ancestors().find_map(workgroup_size) else {
        return lower_id(cv, op, BuiltIn::WorkgroupSize);
    };
    let size = constant(cv, Attr::int(cv.state.index_type(), size[dimension(op)?]));
    cv.replace(op, &[size])
}

fn lower_count(cv: &mut Cv, op: OpRef, which: BuiltIn) -> Converted {
    let (count, index) = (built_in(cv, which, Type::I32), cv.state.index_type());
    let count = emit(cv, |e| e.of(count).resized(index, false).value);
    cv.replace(op, &[count])
}
