//! GPU modules and their kernels.

use spirl_dialects::gpu;
use spirl_ir::prelude::*;
use spirl_ir::{Severity, function};
use spirl_pass::convert::{Conversion, Converted, Refusal};
use spirl_spirv::{AddressingModel, MemoryModel, StorageClass};
use spirl_spirv::{
    ENTRY_POINT_ABI_ATTR, EntryPointAbi, INTERFACE_VAR_ABI_ATTR, InterfaceVarAbi, TARGET_ENV_ATTR, TargetEnv,
};

use crate::Cv;
use crate::control::lower_function;
use crate::lowering::Lowering;

/// The attributes of a `gpu.func` that a `spirv.func` does not take over.
const GPU_ATTRS: [&str; 3] = [gpu::KERNEL, "workgroup_attrib_attrs", "private_attrib_attrs"];

pub(super) fn is_host_visible(class: StorageClass) -> bool {
    matches!(class, StorageClass::StorageBuffer | StorageClass::PhysicalStorageBuffer | StorageClass::CrossWorkgroup)
}

/// The `#spirv.target_env` among the targets of a `gpu.module`.
fn listed_target(module: OpRef) -> Option<&'static TargetEnv> {
    module.attr("targets")?.as_array()?.iter().copied().find_map(TargetEnv::of)
}

/// The target of a `gpu.module`: one that it lists, or the nearest `spirv.target_env`.
pub fn target_of(module: OpRef) -> Option<&'static TargetEnv> {
    listed_target(module).or_else(|| TargetEnv::find(module))
}

/// The workgroup size that a function's `spirv.entry_point_abi` gives.
pub fn workgroup_size(function: OpRef) -> Option<[i64; 3]> {
    let size = EntryPointAbi::of(function.attr(ENTRY_POINT_ABI_ATTR))?.workgroup_size?;
    Some(std::array::from_fn(|dimension| size.get(dimension).copied().unwrap_or(1)))
}

/// The attributes of the `spirv.module` for the `gpu.module` `module`.
pub fn module_attrs(module: OpRef, lowering: &Lowering) -> Vec<(&'static str, Attr)> {
    let addressing = match lowering.options.is_complete && lowering.is_shader {
        true => AddressingModel::Logical,
        false => lowering.target.addressing_model(lowering.options.index_bits == 64),
    };
    let memory = match lowering.options.vulkan_memory {
        true => MemoryModel::Vulkan,
        false => lowering.target.memory_model().unwrap_or(MemoryModel::GLSL450),
    };
    let name = Attr::string(&*format!("__spv__{}", module.symbol_name().map_or("", Sym::as_str)));
    let target = module
        .attr(TARGET_ENV_ATTR)
        .or(listed_target(module).map(TargetEnv::attr))
        .map(|target| (TARGET_ENV_ATTR, target));
    [("addressing_model", addressing.attr()), ("memory_model", memory.attr()), ("sym_name", name)]
        .into_iter()
        .chain(target)
        .collect()
}

pub(super) fn lower_kernel(cv: &mut Cv, op: OpRef) -> Converted {
    let is_complete = cv.state.options.is_complete;
    if !gpu::is_kernel(op) {
        return lower_function(cv, op, &GPU_ATTRS).map(drop);
    }
    let mut missing = |what: String| {
        let error = cv.state.failure(op, Refusal(None)).with(
            Severity::Remark,
            op.loc(),
            format_args!("match failure: missing {what}"),
        );
        cv.fail(error)
    };
    let inputs = &op.signature().ok_or(Refusal(None))?.inputs;
    let has_binding = |index| op.argument_attrs(index).and_then(|attrs| attrs.get(INTERFACE_VAR_ABI_ATTR)).is_some();
    if let Some(index) = (0..inputs.len())
        .find(|&index| !has_binding(index))
        .filter(|_| !is_complete && (0..inputs.len()).any(has_binding))
    {
        return missing(format!("'{INTERFACE_VAR_ABI_ATTR}' attribute at argument {index}"));
    }
    if op.attr(ENTRY_POINT_ABI_ATTR).is_none() {
        return missing(format!("'{ENTRY_POINT_ABI_ATTR}' attribute"));
    }
    let new = lower_function(cv, op, &GPU_ATTRS)?;
    if cv.state.target.needs_interface_vars() {
        let dicts = inputs.iter().enumerate().map(|(index, ty)| {
            let class = ty.is_scalar().then_some(StorageClass::StorageBuffer);
            let default = (
                Sym::new(INTERFACE_VAR_ABI_ATTR),
                InterfaceVarAbi { set: 0, binding: index as u32, storage: class }.attr(),
            );
            let own = op.argument_attrs(index).and_then(Attr::as_dict).unwrap_or_default();
            Some(Attr::dict([default].into_iter().chain(own.iter().copied())))
        });
        cv.set_attr(new, "arg_attrs", function::attr_dicts(dicts));
    }
    Ok(())
}
