//! The test passes of MLIR that pipelines have come to use.

use std::io::Write;

use spirl_ir::prelude::*;
use spirl_pass::OptionKind::{Int, Ints};
use spirl_pass::{OptionDef, Pass, PassDef};

use crate::link::Combination;
use crate::*;

/// Gives each kernel of a `gpu.module` a `spirv.entry_point_abi`, unless it has one.
pub static SET_ENTRY_POINT_ABI: PassDef =
    PassDef::new("test-spirv-entry-point-abi", "Give kernels a spirv.entry_point_abi", set_abi)
        .options(&[
            OptionDef::new("workgroup-size", Ints, "", "The size of a workgroup, with 1 for each dimension left out"),
            OptionDef::new("subgroup-size", Int, "0", "The size of a subgroup, or 0 for any"),
            OptionDef::new(
                "target-width",
                Int,
                "0",
                "The width of the floats whose special values are preserved, or 0",
            ),
        ])
        .on("gpu.module");

/// Combines the `spirv.module`s of a module into one.
pub static COMBINE_MODULES: PassDef =
    PassDef::new("test-spirv-module-combiner", "Combine all the spirv.modules into one", combine).on("builtin.module");

fn set_abi(pass: &mut Pass) -> Result {
    let mut sizes = pass.options.ints("workgroup-size");
    sizes.resize(3, 1);
    let [subgroup_size, target_width] =
        ["subgroup-size", "target-width"].map(|name| Some(pass.options.int(name)).filter(|&it| it != 0));
    let abi = EntryPointAbi { workgroup_size: Some(sizes), subgroup_size, target_width }.attr();
    for op in pass.ir.isolated_ops() {
        let is_kernel = pass.ir.def(op).name == "gpu.func"
            && pass.ir.attr(op, "gpu.kernel").or(pass.ir.attr(op, "kernel")).is_some();
        if is_kernel && pass.ir.attr(op, ENTRY_POINT_ABI_ATTR).is_none() {
            pass.ir.set_attr(op, ENTRY_POINT_ABI_ATTR, abi);
        }
    }
    Ok(())
}

fn combine(pass: &mut Pass) -> Result {
    let mut b = pass.builder();
    let modules: Vec<_> = b.isolated_ops().into_iter().filter(|&op| b.is(op, &MODULE)).collect();
    let Some(&first) = modules.first() else { return Ok(()) };
    let header = |b: &Builder, op| {
        ["addressing_model", "memory_model", "vce_triple"].map(|name| Some((name, b.attr(op, name)?)))
    };
    if let Some(&other) = modules.iter().find(|&&op| header(&b, op) != header(&b, first)) {
        return Err(b
            .view(other)
            .bare_error("input modules differ in addressing model, memory model, and/or VCE triple"));
    }
    let (attrs, mut combination) =
        (header(&b, first).into_iter().flatten().collect::<Few<_>>(), Combination::default());
    modules.iter().for_each(|&op| combination.add(*b.take_inner(op).unwrap_or_default()));
    for &(index, old, new) in &combination.renamed {
        // Tools read this list from standard output, ahead of the IR.
        let _ = writeln!(
            std::io::stdout(),
            "[{}] {old} -> {new}",
            b.symbol_name(modules[index]).map_or("None", Sym::as_str)
        );
    }
    let combined = b.before(first).op_with(&MODULE, &[], &[], &attrs);
    b.set_inner(combined, Box::new(combination.finish()));
    modules.into_iter().for_each(|op| b.erase(op));
    Ok(())
}
