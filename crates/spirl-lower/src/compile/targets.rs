//! The targets that can be asked for by name.

use spirl_spirv::{Capability, Extension};
use spirl_spirv::{TargetEnv, Vce, Version};

/// An API version, which offers what every implementation of it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    /// Its name, as in `--target`.
    pub name: &'static str,
    version: Version,
    capabilities: &'static [Capability],
}

const VULKAN: &[Capability] = &[Capability::Shader, Capability::GroupNonUniform];
const OPENCL: &[Capability] = &[
    Capability::Kernel,
    Capability::Addresses,
    Capability::Int8,
    Capability::Int16,
    Capability::Int64,
    Capability::Vector16,
];

impl Target {
    /// Every target, the default first.
    pub const ALL: [Self; 7] = [
        Self { name: "vulkan1.1", version: Version(3), capabilities: VULKAN },
        Self { name: "vulkan1.0", version: Version(0), capabilities: &[Capability::Shader] },
        Self { name: "vulkan1.2", version: Version(5), capabilities: VULKAN },
        Self { name: "vulkan1.3", version: Version(6), capabilities: VULKAN },
        Self { name: "vulkan1.4", version: Version(6), capabilities: VULKAN },
        Self { name: "opencl", version: Version(0), capabilities: OPENCL },
        Self { name: "opencl2.2", version: Version(2), capabilities: OPENCL },
    ];

    /// The target called `name`.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|target| target.name == name)
    }

    /// The environment that a module `declared`, or else this target's, with `added` and the extensions they need.
    pub(super) fn environment(self, declared: Option<&'static TargetEnv>, added: &[Capability]) -> &'static TargetEnv {
        if let Some(declared) = declared.filter(|_| added.is_empty()) {
            return declared;
        }
        let mut vce = declared.map_or_else(
            || Vce {
                version: self.version,
                capabilities: self.capabilities.to_vec(),
                extensions: vec![Extension::SPV_KHR_storage_buffer_storage_class],
                other_extensions: Vec::new(),
            },
            |declared| declared.vce.clone(),
        );
        vce.capabilities.extend(added);
        vce.extensions.extend(
            added.iter().filter_map(|&capability| crate::types::enabling_extensions(capability).first().copied()),
        );
        let mut environment = TargetEnv::new(vce);
        environment.limits = declared.map_or(environment.limits, |declared| declared.limits);
        TargetEnv::of(environment.attr()).expect("the attribute holds the environment")
    }
}

impl Default for Target {
    fn default() -> Self {
        Self::ALL[0]
    }
}
