//! The ops that define, hold and launch kernels.

use spirl_ir::builtin::SYMBOL_CONTAINER;
use spirl_ir::prelude::*;

use super::objects::{Object, SelectObject, is_target};
use super::ops::{DEPENDENCIES, TOKEN_RESULT};
use super::{DIALECT, checks, rewrites, syntax};

/// The unit attribute of a function that the host can launch.
pub const KERNEL: &str = "gpu.kernel";
/// The unit attribute of a module that holds launches of the kernels in it.
pub const CONTAINER_MODULE: &str = "gpu.container_module";
/// The attribute that says how many of the attributions of a `gpu.func` or `gpu.launch` are workgroup memory.
pub const WORKGROUP_COUNT: &str = "workgroup_attributions";

type_constraints! {
    SIZE "index or 32-bit signless integer or 64-bit signless integer" =
        |ty| [Type::INDEX, Type::I32, Type::I64].contains(&ty);
}

fn is_list_of(attr: Attr, test: fn(Attr) -> bool) -> bool {
    is_array_of(attr, test) && attr.as_array() != Some(&[])
}

attr_constraints! {
    SIZE_HINT "i32 dense array attribute with 3 elements (if present)" =
        |attr| is_dense_array(attr, Type::I32) && attr.as_dense_array().is_some_and(|sizes| sizes.len() == 3);
    TARGETS "array of GPU target attributes with at least 1 elements" = |attr| is_list_of(attr, is_target);
    OBJECTS "an array of GPU object attributes with at least 1 elements" =
        |attr| is_list_of(attr, |item| item.downcast::<Object>().is_some());
    HANDLER "any attribute with the `OffloadingTranslationAttrTrait` trait." =
        |attr| attr.downcast::<SelectObject>().is_some();
}

static END: OpSpec = OpSpec::NEW.with(Traits::PURE.and(Traits::TERMINATOR));

ops! { DIALECT;
    /// A container of code that runs on the device.
    MODULE "gpu.module" = SYMBOL_CONTAINER
        .attrs(&[
            required("sym_name", SYMBOL_NAME_ATTR),
            optional_attr("targets", TARGETS),
            optional_attr("offloadingHandler", HANDLER),
        ])
        .with(Traits::SYMBOL)
        .syntax(syntax::parse_module, syntax::print_module);
    /// A compiled `gpu.module`.
    BINARY "gpu.binary" = OpSpec::NEW
        .attrs(&[
            required("sym_name", SYMBOL_NAME_ATTR),
            optional_attr("offloadingHandler", HANDLER),
            required("objects", OBJECTS),
        ])
        .with(Traits::SYMBOL)
        .syntax(syntax::parse_binary, syntax::print_binary);
    /// A function on the device, with any workgroup and private memory as further arguments of its body.
    FUNC "gpu.func" = OpSpec::NEW
        .attrs(&[
            required("function_type", FUNCTION_TYPE_ATTR),
            optional_attr("arg_attrs", DICT_ARRAY_ATTR),
            optional_attr("res_attrs", DICT_ARRAY_ATTR),
            optional_attr("workgroup_attrib_attrs", DICT_ARRAY_ATTR),
            optional_attr("private_attrib_attrs", DICT_ARRAY_ATTR),
            optional_attr("known_block_size", SIZE_HINT),
            optional_attr("known_grid_size", SIZE_HINT),
            optional_attr("known_cluster_size", SIZE_HINT),
        ])
        .regions(&[RegionDef::any("body")])
        .with(Traits::ISOLATED.and(Traits::SYMBOL).and(Traits::FUNCTION).and(Traits::ALLOCATION_SCOPE))
        .parents(&["gpu.module"])
        .syntax(syntax::parse_func, syntax::print_func)
        .verify(checks::func);
    /// Returns from a `gpu.func`.
    RETURN "gpu.return" = END
        .operands(&[many("operands", ANY)])
        .parents(&["gpu.func"])
        .format("attr-dict ($operands^ `:` type($operands))?")
        .verify(checks::returned);
    /// Runs its region on a grid of invocations.
    LAUNCH "gpu.launch" = OpSpec::NEW
        .operands(&[
            DEPENDENCIES,
            one("gridSizeX", INDEX), one("gridSizeY", INDEX), one("gridSizeZ", INDEX),
            one("blockSizeX", INDEX), one("blockSizeY", INDEX), one("blockSizeZ", INDEX),
            optional("clusterSizeX", INDEX), optional("clusterSizeY", INDEX), optional("clusterSizeZ", INDEX),
            optional("dynamicSharedMemorySize", I32),
        ])
        .results(&[TOKEN_RESULT])
        .attrs(&[optional_attr("module", FLAT_SYMBOL_ATTR), optional_attr("function", FLAT_SYMBOL_ATTR)])
        .regions(&[RegionDef::any("body")])
        .with(Traits::RECURSIVE_EFFECTS.and(Traits::ALLOCATION_SCOPE))
        .syntax(syntax::parse_launch, syntax::print_launch)
        .verify(checks::cluster_sizes)
        .verify_regions(checks::launch_body)
        .rewrites(&[rewrites::zero_only_ids]);
    /// Ends the region of a `gpu.launch`.
    TERMINATOR "gpu.terminator" = END.parents(&["gpu.launch"]).format("attr-dict");
    /// Runs a named kernel on a grid of invocations.
    LAUNCH_FUNC "gpu.launch_func" = OpSpec::NEW
        .operands(&[
            DEPENDENCIES,
            one("gridSizeX", SIZE), one("gridSizeY", SIZE), one("gridSizeZ", SIZE),
            one("blockSizeX", SIZE), one("blockSizeY", SIZE), one("blockSizeZ", SIZE),
            optional("clusterSizeX", SIZE), optional("clusterSizeY", SIZE), optional("clusterSizeZ", SIZE),
            optional("dynamicSharedMemorySize", I32),
            many("kernelOperands", ANY),
            optional("asyncObject", ANY),
        ])
        .results(&[TOKEN_RESULT])
        .attrs(&[required("kernel", SYMBOL_ATTR)])
        .types(&[same(&["gridSizeX", "gridSizeY", "gridSizeZ", "blockSizeX", "blockSizeY", "blockSizeZ"])])
        .directives(&[&syntax::ASYNC, &syntax::SIZE_TYPE, &syntax::KERNEL_ARGUMENTS])
        .format(
            "custom<Async>(type($asyncToken), $asyncDependencies) (`<` $asyncObject^ `:` type($asyncObject) `>`)? $kernel
             (`clusters` `in` ` ` `(` $clusterSizeX^ `,` $clusterSizeY `,` $clusterSizeZ `)`)?
             `blocks` `in` ` ` `(` $gridSizeX `,` $gridSizeY `,` $gridSizeZ `)`
             `threads` `in` ` ` `(` $blockSizeX `,` $blockSizeY `,` $blockSizeZ `)`
             custom<SizeType>(type($gridSizeX), ref($clusterSizeX), type($clusterSizeX), type($clusterSizeY), type($clusterSizeZ))
             (`dynamic_shared_memory_size` $dynamicSharedMemorySize^)?
             custom<KernelArguments>($kernelOperands, type($kernelOperands)) attr-dict",
        )
        .verify(checks::launch_func)
        .verify_symbols(checks::launched_kernel);
}

/// Whether the function `op` can be launched.
pub fn is_kernel(op: OpRef) -> bool {
    op.attr(KERNEL).is_some()
}

/// The grid sizes, block sizes and any cluster sizes of a `gpu.launch` or `gpu.launch_func`, three of each.
pub fn launch_sizes(op: OpRef<'_>) -> &[Value] {
    &op.operands()[op.ir.group_range(op.id, "gridSizeX").start..op.ir.group_range(op.id, "clusterSizeZ").end]
}

/// The number of arguments in the body of a `gpu.func` or `gpu.launch` that come before its attributions.
pub(super) fn leading_arguments(op: OpRef) -> usize {
    if op.is(&LAUNCH) {
        2 * launch_sizes(op).len()
    } else {
        op.signature().map_or(0, |signature| signature.inputs.len())
    }
}

/// The arguments that stand for the workgroup memory and the private memory of a `gpu.func` or `gpu.launch`.
pub fn attributions<'a>(op: &'a OpRef) -> [&'a [Value]; 2] {
    attributions_among(*op, op.region(0).arguments())
}

/// As [`attributions`], given all the `arguments` of the first block of `op`.
pub fn attributions_among<'a>(op: OpRef, arguments: &'a [Value]) -> [&'a [Value]; 2] {
    let all = arguments.get(leading_arguments(op)..).unwrap_or_default();
    all.split_at((op.int_attr(WORKGROUP_COUNT).unwrap_or(0) as usize).min(all.len())).into()
}
