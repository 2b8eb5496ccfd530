//! The `convert-*-to-spirv` passes, each a choice of patterns.

use std::sync::LazyLock;

use spirl_dialects::{func, gpu};
use spirl_ir::parallel;
use spirl_ir::prelude::*;
use spirl_pass::OptionKind::{Flag, Int};
use spirl_pass::convert::convert;
use spirl_pass::{OptionDef, Pass, PassDef, for_each_body};
use spirl_spirv::TargetEnv;
use spirl_spirv::{self as spirv, Capability};

use crate::lowering::{self, Illegal, Lowering, Options, Patterns};
use crate::{Row, arith, composite, control, legalize, math, memref, scf, spaces, vector};

/// Every pattern.
pub(crate) fn all_patterns() -> Patterns {
    static TABLE: LazyLock<Patterns> = LazyLock::new(|| lowering::patterns(ALL_PATTERNS));
    TABLE.clone()
}

#[rustfmt::skip]
static ALL_PATTERNS: &[&[Row]] = &[
    arith::PATTERNS,
    arith::INDEX_PATTERNS,
    composite::COMPLEX_PATTERNS,
    composite::TENSOR_PATTERNS,
    control::CF_PATTERNS,
    control::FUNC_PATTERNS,
    control::UB_PATTERNS,
    crate::gpu::PATTERNS, crate::gpu::MATRIX_PATTERNS,
    math::CALL_PATTERNS,
    math::PATTERNS,
    memref::PATTERNS,
    scf::PATTERNS,
    vector::PATTERNS,
];

pub(crate) const EMULATION: &[OptionDef] = &[
    OptionDef::new("emulate-lt-32-bit-scalar-types", Flag, "true", "Emulate the narrow types that the target lacks"),
    OptionDef::new("emulate-unsupported-float-types", Flag, "true", "Carry 8-bit floats as their bits"),
];
const WIDE_INDEX: OptionDef = OptionDef::new("use-64bit-index", Flag, "false", "Make index 64 bits wide");
const ALL_AT_ONCE: &[OptionDef] = &[
    OptionDef::new("run-signature-conversion", Flag, "true", "Unroll the vectors in function signatures first"),
    OptionDef::new("run-vector-unrolling", Flag, "true", "Unroll wide vector ops first"),
    OptionDef::new("convert-gpu-modules", Flag, "false", "Convert a copy of each GPU module instead"),
    OptionDef::new("nest-in-gpu-module", Flag, "false", "Put each SPIR-V module inside its GPU module"),
];

/// The passes of this crate.
#[rustfmt::skip]
pub static PASSES: &[&PassDef] = &[
    &PassDef::new("convert-arith-to-spirv", "Convert arith ops to SPIR-V", |pass| {
        lower(pass, &[arith::PATTERNS], Options { illegal: Illegal::Dialect("arith"), ..options(pass) })
    }).options(EMULATION),
    &PassDef::new("convert-math-to-spirv", "Convert math ops to SPIR-V", |pass| run(pass, &[math::CALL_PATTERNS, math::PATTERNS])),
    &PassDef::new("convert-index-to-spirv", "Convert index ops to SPIR-V", |pass| {
        lower(pass, &[arith::INDEX_PATTERNS], Options { illegal: Illegal::Dialect("index"), ..options(pass) })
    }).options(&[WIDE_INDEX]),
    &PassDef::new("convert-ub-to-spirv", "Convert ub ops to SPIR-V", |pass| run(pass, &[control::UB_PATTERNS])),
    &PassDef::new("convert-cf-to-spirv", "Convert branches to SPIR-V", |pass| run(pass, &[control::CF_PATTERNS])).options(EMULATION),
    &PassDef::new("convert-func-to-spirv", "Convert functions to SPIR-V", |pass| run(pass, &[control::FUNC_PATTERNS])).options(EMULATION),
    &PassDef::new("convert-scf-to-spirv", "Convert scf ops, and the arith, func, index and memref ops beside them, to SPIR-V", |pass| {
        run(pass, &[scf::PATTERNS, arith::PATTERNS, arith::INDEX_PATTERNS, control::FUNC_PATTERNS, memref::PATTERNS])
    }),
    &PassDef::new("convert-memref-to-spirv", "Convert memref ops to SPIR-V", |pass| run(pass, &[memref::PATTERNS]))
        .options(&[OptionDef::new("bool-num-bits", Int, "8", "The bits that an i1 takes in a buffer"), WIDE_INDEX]),
    &PassDef::new("convert-vector-to-spirv", "Convert vector ops to SPIR-V", |pass| run(pass, &[vector::PATTERNS, control::UB_PATTERNS])),
    &PassDef::new("convert-tensor-to-spirv", "Convert reads of constant tensors, and the arith and func ops beside them, to SPIR-V", |pass| {
        run(pass, &[composite::TENSOR_PATTERNS, arith::PATTERNS, control::FUNC_PATTERNS])
    }).options(EMULATION),
    &PassDef::new("convert-complex-to-spirv", "Convert complex ops to SPIR-V", |pass| run(pass, &[composite::COMPLEX_PATTERNS])),
    &PassDef::new("convert-gpu-to-spirv", "Add a SPIR-V module for each GPU module", |pass| convert_gpu_modules(pass, None))
        .options(&[WIDE_INDEX]).on("builtin.module"),
    &PassDef::new("convert-to-spirv", "Convert the ops of every source dialect to SPIR-V", convert_all).options(ALL_AT_ONCE),
    &PassDef::new("test-convert-to-spirv", "The same as convert-to-spirv", convert_all).options(ALL_AT_ONCE),
    &legalize::FOLD_VIEWS,
    &legalize::UNROLL_VECTORS,
    &spaces::MAP_STORAGE_CLASSES,
    &crate::gpu::ATTACH_TARGET,
];

/// The options that the pass was given, whichever of them it has.
pub(crate) fn options(pass: &Pass) -> Options {
    let is_off = |name| pass.options.text(name) == "false";
    Options {
        index_bits: if pass.options.flag(WIDE_INDEX.name) { 64 } else { 32 },
        bool_bits: pass.options.text("bool-num-bits").parse().ok().filter(|bits| (1..=64).contains(bits)).unwrap_or(8),
        emulates_narrow: !is_off(EMULATION[0].name),
        emulates_small_floats: !is_off(EMULATION[1].name),
        ..Options::default()
    }
}

/// Converts what `patterns` take, and leaves the rest.
pub(crate) fn run(pass: &mut Pass, patterns: &[&[Row]]) -> Result {
    lower(pass, patterns, options(pass))
}

fn lower(pass: &mut Pass, patterns: &[&[Row]], options: Options) -> Result {
    let target = TargetEnv::lookup(*pass.op);
    let lowering =
        convert(Lowering::new(options, target, lowering::patterns(patterns), pass.resources), pass.ir, pass.op)?;
    ensure!(
        lowering.globals.is_empty(),
        pass.op,
        "needs module-level variables, so the pass must run on the module around it"
    );
    Ok(())
}

fn convert_all(pass: &mut Pass) -> Result {
    legalize::unroll_for_conversion(pass)?;
    if pass.options.flag("convert-gpu-modules") {
        return convert_gpu_modules(pass, Some(pass.options.flag("nest-in-gpu-module")));
    }
    // Without that option, each SPIR-V module takes the place of its GPU module.
    convert_gpu_modules(pass, Some(false))?;
    pass.for_each_body(|b| {
        let modules: Vec<_> = b.isolated_ops().into_iter().filter(|&op| b.is(op, &gpu::MODULE)).collect();
        modules.into_iter().for_each(|module| b.erase(module));
        Ok(())
    })?;
    let is_opencl = TargetEnv::lookup(*pass.op).has(Capability::Kernel);
    // As in MLIR, a memory space without a storage class only keeps its ops from being converted.
    pass.for_each_body(|b| spaces::map_spaces(b, is_opencl).or(Ok(())))?;
    run(pass, ALL_PATTERNS)
}

/// Converts a copy of each GPU module. It goes inside the module if `nests`, or by default for OpenCL.
fn convert_gpu_modules(pass: &mut Pass, nests: Option<bool>) -> Result {
    let options = Options { maps_spaces: true, illegal: Illegal::Everything, ..options(pass) };
    convert_modules_in(
        pass.ir,
        pass.op,
        &|module, body| {
            let target = crate::gpu::target_of(*module).unwrap_or_else(|| TargetEnv::lookup(*module));
            // Vulkan has no instruction for a reduction across a workgroup.
            if target.has(Capability::Shader) {
                for_each_body(body, module, &|b| crate::compile::expand_all_reduces(b, target))?;
            }
            let options = Options { vulkan_memory: crate::gpu::needs_vulkan_memory(body, target), ..options.clone() };
            convert(Lowering::new(options, target, all_patterns(), pass.resources), body, module)
        },
        nests,
    )
}

fn convert_modules_in(
    ir: &mut Body,
    owner: &OpRef,
    lower: &(impl Fn(&OpRef, &mut Body) -> Result<Lowering> + Sync),
    nests: Option<bool>,
) -> Result {
    let (modules, others): (Vec<_>, Vec<_>) = ir.isolated_ops().into_iter().partition(|&op| ir.is(op, &gpu::MODULE));
    Error::collect(spirl_pass::map_inner_bodies(ir, Some(owner), &others, |inner, op| {
        convert_modules_in(inner, op, lower, nests)
    }))?;
    let converted = parallel::map(modules.clone(), ir.weight(), |id| {
        let (module, mut body) = (OpRef { ir, id, outer: Some(owner) }, ir.inner(id).cloned().unwrap_or_default());
        let lowering = lower(&module, &mut body)?;
        let has_stubs = nests.is_none() && lowering.target.has(Capability::Kernel);
        let nests = nests.unwrap_or(has_stubs);
        Ok((crate::gpu::module_attrs(module, &lowering), body, nests, has_stubs))
    });
    for (module, (attrs, body, nests, has_stubs)) in
        modules.into_iter().zip(converted.into_iter().collect::<Result<Vec<_>>>()?)
    {
        let loc = ir.loc(module);
        let mut b = Builder::new(if nests { ir.inner_mut(module) } else { ir }, None);
        (b.at, b.loc) =
            (if nests { b.first_block().map(|block| b.start(block)) } else { Some(Position::Before(module)) }, loc);
        let new = b.op_with(&spirv::MODULE, &[], &[], &attrs);
        b.set_inner(new, Box::new(body));
        if has_stubs {
            replace_kernels_with_stubs(&mut b);
        }
    }
    Ok(())
}

/// For OpenCL, MLIR leaves an empty `func.func` for each kernel, so that launches still name something.
fn replace_kernels_with_stubs(b: &mut Builder) {
    for function in b.isolated_ops().into_iter().filter(|&op| b.is(op, &gpu::FUNC)).collect::<Vec<_>>() {
        let attrs: Few<_> = ["sym_name", "function_type"]
            .into_iter()
            .filter_map(|name| Some((name, b.attr(function, name)?)))
            .collect();
        let stub =
            b.before(function).op_with(&func::FUNC, &[], &[], &[&attrs[..], &[("gpu.kernel", Attr::unit())]].concat());
        let (inputs, loc) = (b.view(function).signature().map_or(&[][..], |signature| &signature.inputs), b.loc);
        let mut body = Builder { loc, ..Builder::new(b.inner_mut(stub), None) };
        let entry = body.block(body.roots()[0], inputs);
        body.append_to(entry).op(&func::RETURN, &[], &[]);
        b.erase(function);
    }
}
