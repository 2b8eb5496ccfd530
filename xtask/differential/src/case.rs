//! One kernel with its buffers.

use spirl::ir::prelude::*;
use spirl::run::Array;

use crate::Target;
use crate::accuracy::Function;

/// What a check gives, or why it fails.
pub type Outcome<T = ()> = std::result::Result<T, String>;

/// A kernel and what to run it on.
#[derive(Clone, Debug)]
pub struct Case {
    /// What tells it from the others.
    pub name: String,
    /// What it is compiled for.
    pub target: Target,
    /// The functions and tables that it uses.
    pub declarations: String,
    /// The name and the type of each argument.
    pub parameters: Vec<(String, Type)>,
    /// Its ops, which have the number of their invocation in `%id`.
    pub body: String,
    /// The number of workgroups.
    pub groups: u32,
    /// The contents of its buffers.
    pub arguments: Vec<Array>,
    /// The function whose results fill the last buffer, which are not exact.
    pub approximated: Option<&'static Function>,
    /// Whether it avoids what Vulkan leaves to the device: subnormal numbers, and whether `fma` is fused.
    pub is_portable: bool,
    /// Whether MLIR 22 can lower it for the CPU.
    pub suits_mlir: bool,
}

impl Case {
    /// Its parameters as a signature lists them.
    pub fn signature(&self) -> String {
        List(self.parameters.iter().map(|(name, ty)| format!("{name}: {ty}"))).to_string()
    }

    /// Its module.
    pub fn text(&self) -> String {
        let Self { target, declarations, body, .. } = self;
        let size = format!("#spirv.entry_point_abi<workgroup_size = [{}, 1, 1]>", Target::LANES);
        format!(
            "module attributes {{gpu.container_module, spirv.target_env = {target}}} {{\ngpu.module @kernels {{\n{declarations}\
             gpu.func @main({}) kernel attributes {{spirv.entry_point_abi = {size}}} {{\n\
             %id = gpu.global_id x\n{body}gpu.return\n}}\n}}\n}}\n",
            self.signature()
        )
    }

    /// Checks the buffers that a run leaves against those `wanted`, and returns the largest error of an approximation.
    pub fn compare(&self, got: &[Array], wanted: &[Array]) -> Outcome<f64> {
        let mut worst = 0f64;
        for (number, (got, wanted)) in got.iter().zip(wanted).enumerate().filter(|(_, (got, wanted))| got != wanted) {
            let function = self.approximated.filter(|_| number + 1 == self.arguments.len());
            for (index, got, wanted) in (0..wanted.count()).map(|index| (index, got.get(index), wanted.get(index))) {
                let agrees = match (got.as_float().zip(wanted.as_float()), function) {
                    (Some((got, wanted)), Some(function)) => {
                        worst = worst.max(function.error(got, wanted));
                        worst <= function.bound(wanted.kind())
                    }
                    (Some((got, wanted)), None) if wanted.is_nan() => got.is_nan(),
                    _ => got.to_bits() == wanted.to_bits(),
                };
                if !agrees {
                    let (name, ty) = &self.parameters[number];
                    let [got, wanted] = [got, wanted].map(|scalar| Attr::splat(ty.element().element(), scalar));
                    return Err(format!("element {index} of {name} is {got}, not {wanted}"));
                }
            }
        }
        Ok(worst)
    }
}
