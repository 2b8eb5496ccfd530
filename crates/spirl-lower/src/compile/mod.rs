//! The pipeline behind `spirl compile`: from kernels as people write them to one `spirv.module`.
//!
//! The GPU modules are merged and their kernels given an ABI. Each function then goes through the [`steps`] that
//! rewrite what the conversion does not take, and the conversion. Last come the interface and the version.

pub mod abi;
mod collectives;
mod float_controls;
mod inlining;
mod kernels;
mod launches;
mod memory;
mod sharing;
mod steps;
mod subgroups;
mod targets;

use spirl_dialects::gpu;
use spirl_ir::prelude::*;
use spirl_ir::{Context, Module};
use spirl_pass::convert::convert;
use spirl_pass::{PassManager, Pipeline, Registry};
use spirl_spirv::{self as spirv, Capability};
use spirl_spirv::{TARGET_ENV_ATTR, TargetEnv};

pub(crate) use self::collectives::expand_all_reduces;
pub use self::kernels::{missing_size, stated_size};
pub use self::launches::outline;
pub use self::steps::simplify_for_interpreter;
pub use self::targets::Target;
pub use crate::gpu::target_of;
use crate::lowering::{self, Illegal, Lowering};
use crate::passes::all_patterns;

/// How to compile.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The target of a module that names none.
    pub target: Target,
    /// Capabilities to add to the target.
    pub capabilities: Vec<Capability>,
    /// Lets every float op be fused and reordered, and assume that there are no NaNs, infinities or signed zeros.
    pub fast_math: bool,
    /// Makes `index` 64 bits wide rather than 32.
    pub wide_index: bool,
    /// The only GPU or SPIR-V module to take.
    pub module: Option<String>,
}

/// A compiled module.
pub struct Compiled {
    /// The IR, whose top-level op is the `spirv.module`.
    pub module: Module,
    /// The push constants of each kernel that has any, by the name of its entry point.
    pub push_constants: HashMap<Sym, Vec<abi::PushConstant>>,
}

/// Compiles the verified `module`, which holds GPU modules, `gpu.launch` ops, or a `spirv.module`.
pub fn compile(context: &Context, mut module: Module, options: &Options) -> Result<Compiled> {
    outline(&mut module)?;
    let mut unit = kernels::gather(&mut module, options)?;
    let declared = TargetEnv::of(unit.op().attr(TARGET_ENV_ATTR));
    let target = options.target.environment(declared, &options.capabilities);
    let mut push_constants = HashMap::new();
    // A module that states its requirements and no target keeps them.
    if declared.map_or(unit.op().attr("vce_triple").is_none(), |declared| !std::ptr::eq(declared, target)) {
        unit.ir.set_attr(unit.top, TARGET_ENV_ATTR, target.attr());
    }
    if unit.op().is(&gpu::MODULE) {
        push_constants = kernels::prepare(unit.ir.inner_mut(unit.top), target)?;
        unit = lower(unit, target, options)?;
    }
    if unit.op().attr(TARGET_ENV_ATTR).is_some() {
        let registry = Registry(spirl_spirv::PASSES.to_vec());
        let pipeline = Pipeline::parse_steps(spirv::MODULE.name, "spirv-lower-abi-attrs,spirv-update-vce", &registry)?;
        PassManager { verify_each: cfg!(debug_assertions), ..PassManager::new(context, &registry) }
            .run(&pipeline, &mut unit)?;
    }
    Ok(Compiled { module: unit, push_constants })
}

/// Takes the one GPU module that `unit` is to a `spirv.module`.
fn lower(mut unit: Module, target: &'static TargetEnv, options: &Options) -> Result<Module> {
    let mut body = unit.ir.take_inner(unit.top).unwrap_or_default();
    let owner = unit.op();
    let steps::Findings { types, stored_as_words, sites } = steps::legalize(&mut body, &owner, target)?;
    let kernels: Vec<_> = body.isolated_ops().into_iter().filter_map(|kernel| body.symbol_name(kernel)).collect();
    let is_careful = !options.fast_math && target.has(Capability::Shader);
    if is_careful {
        sharing::share(&mut body, &owner, &sites);
    }
    drop(sites);
    let options = lowering::Options {
        index_bits: if options.wide_index { 64 } else { 32 },
        maps_spaces: true,
        is_complete: true,
        fast_math: options.fast_math,
        stored_as_words,
        vulkan_memory: crate::gpu::needs_vulkan_memory(&body, target),
        illegal: Illegal::Everything,
        ..Default::default()
    };
    let lowering = convert(Lowering::new(options, target, all_patterns(), &unit.resources), &mut body, &owner)?;
    if is_careful {
        float_controls::request(&mut body, &kernels, &types, target);
    }
    let lowered = Module::build(|ir| {
        let mut b = Builder { loc: owner.loc(), ..Builder::new(ir, None) };
        let module = b.op_with(&spirv::MODULE, &[], &[], &crate::gpu::module_attrs(owner, &lowering));
        b.set_inner(module, body);
        module
    });
    Ok(Module { source: unit.source, ..lowered })
}
