//! Memory spaces as storage classes, and the pass `map-memref-spirv-storage-class`.

use spirl_dialects::gpu::AddressSpace;
use spirl_ir::MemRefType;
use spirl_ir::prelude::*;
use spirl_pass::{OptionDef, OptionKind, PassDef};
use spirl_spirv::TargetEnv;
use spirl_spirv::{Capability, StorageClass};

/// The storage class that a memory space stands for, in OpenCL or in Vulkan.
pub fn storage_class(space: Option<Attr>, is_opencl: bool) -> Option<StorageClass> {
    let number = match space.map(|space| (StorageClass::of(space), AddressSpace::of(space), space.as_i64())) {
        Some((Some(class), ..)) => return Some(class),
        None | Some((_, Some(AddressSpace::Global), _)) => 0,
        Some((_, Some(AddressSpace::Workgroup), _)) => 3,
        Some((_, Some(AddressSpace::Private), _)) => 6,
        Some((.., number)) => number?,
    };
    Some(match (number, is_opencl) {
        (0, true) => StorageClass::CrossWorkgroup,
        (0, false) => StorageClass::StorageBuffer,
        (1, _) => StorageClass::Generic,
        (3, _) => StorageClass::Workgroup,
        (4, true) | (8, false) => StorageClass::UniformConstant,
        (4, false) => StorageClass::Uniform,
        (5, _) => StorageClass::Private,
        (6, _) => StorageClass::Function,
        (7, true) | (12, false) => StorageClass::Image,
        (7, false) => StorageClass::PushConstant,
        (9, false) => StorageClass::Input,
        (10, false) => StorageClass::Output,
        (11, false) => StorageClass::PhysicalStorageBuffer,
        _ => return None,
    })
}

/// Replaces the memory spaces of memrefs with storage classes.
pub static MAP_STORAGE_CLASSES: PassDef = PassDef::new(
    "map-memref-spirv-storage-class",
    "Replace numeric memory spaces with SPIR-V storage classes",
    |pass| {
        let target = TargetEnv::find(*pass.op);
        let allows = |capability| target.as_ref().is_some_and(|target| target.has(capability));
        let is_opencl =
            allows(Capability::Kernel) || pass.options.text("client-api") == "opencl" && !allows(Capability::Shader);
        pass.for_each_body(|b| map_spaces(b, is_opencl))
    },
)
.options(&[OptionDef::new(
    "client-api",
    OptionKind::Choice(&["vulkan", "opencl"]),
    "vulkan",
    "Whose numbering applies, unless the target says",
)]);

fn map_type(ty: Type, is_opencl: bool) -> Option<Type> {
    let all = |types: &[Type]| types.iter().map(|&ty| map_type(ty, is_opencl)).collect::<Option<Few<_>>>();
    Some(match ty.kind() {
        TypeKind::MemRef(memref) => {
            let space = Some(storage_class(memref.space, is_opencl)?.attr());
            Type::new(TypeKind::MemRef(MemRefType {
                space,
                element: map_type(memref.element, is_opencl)?,
                ..memref.clone()
            }))
        }
        TypeKind::Function(function) => Type::function(&all(&function.inputs)?, &all(&function.results)?),
        _ => ty,
    })
}

/// Maps the memory spaces of the values and type attributes in one body.
pub fn map_spaces(b: &mut Builder, is_opencl: bool) -> Result {
    let arguments = |b: &Builder, regions: &[Region]| -> Vec<Value> {
        regions.iter().flat_map(|&region| b.blocks(region)).flat_map(|block| b.arguments(block)).copied().collect()
    };
    let retype = |b: &mut Builder, value| map_type(b.ty(value), is_opencl).map(|ty| b.set_type(value, ty));
    // A failure here is reported at the op that has these arguments in its signature, or at one that uses them.
    arguments(b, b.roots()).into_iter().for_each(|argument| _ = retype(b, argument));
    for op in b.walk().collect::<Vec<_>>() {
        let values = b.results(op).chain(arguments(b, b.regions(op))).chain(b.operands(op).to_vec());
        let typed: Few<_> = b.attrs(op).filter_map(|(name, value)| Some((name, value.as_type()?))).collect();
        let mapped = values.into_iter().try_for_each(|value| retype(b, value)).and_then(|()| {
            typed
                .into_iter()
                .try_for_each(|(name, ty)| map_type(ty, is_opencl).map(|ty| b.set_attr(op, name, Attr::of_type(ty))))
        });
        mapped.ok_or_else(|| b.view(op).error("failed to legalize memory space"))?;
    }
    Ok(())
}
