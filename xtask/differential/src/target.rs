//! The targets that kernels are generated for.

use std::fmt;

use fastrand::Rng;

/// What a Vulkan device may offer, each with the extension that it needs.
const OPTIONAL: [(&str, Option<&str>); 8] = [
    ("Int8", None),
    ("Int16", None),
    ("Int64, Int64Atomics", None),
    ("Float16", None),
    ("Float64", None),
    ("StorageBuffer8BitAccess", Some("SPV_KHR_8bit_storage")),
    ("StorageBuffer16BitAccess", Some("SPV_KHR_16bit_storage")),
    ("AtomicFloat32AddEXT", Some("SPV_EXT_shader_atomic_float_add")),
];

/// A version of SPIR-V with some capabilities. It prints as its `#spirv.target_env`.
#[derive(Clone, Debug)]
pub struct Target {
    minor: u32,
    is_opencl: bool,
    optional: Vec<(&'static str, Option<&'static str>)>,
}

impl Target {
    /// The size of a workgroup, which is one subgroup on any device.
    pub const LANES: i64 = 8;

    /// A Vulkan target with every optional type, or with none.
    pub fn vulkan(has_all: bool) -> Self {
        Self { minor: 3, is_opencl: false, optional: if has_all { OPTIONAL.to_vec() } else { Vec::new() } }
    }

    pub(crate) fn random(rng: &mut Rng, may_be_opencl: bool) -> Self {
        let is_opencl = may_be_opencl && rng.u8(..5) == 0;
        let optional = OPTIONAL.into_iter().filter(|(_, extension)| rng.bool() && !(is_opencl && extension.is_some()));
        Self { optional: optional.collect(), minor: if is_opencl { rng.u32(0..=2) } else { rng.u32(0..=6) }, is_opencl }
    }

    pub(crate) fn has(&self, capability: &str) -> bool {
        self.optional.iter().any(|(names, _)| names.split(", ").any(|name| name == capability))
    }

    pub(crate) fn is_opencl(&self) -> bool {
        self.is_opencl
    }

    pub(crate) fn has_subgroups(&self) -> bool {
        self.minor >= 3
    }

    /// The environment that `spirv-val` is to judge its binaries in.
    pub fn environment(&self) -> &'static str {
        match self.minor {
            // It knows no OpenCL with the extensions for 64-bit atomics.
            _ if self.is_opencl && self.has("Int64Atomics") => "spv1.2",
            _ if self.is_opencl => "opencl2.2",
            0 => "vulkan1.0",
            1..=3 => "vulkan1.1",
            4 => "vulkan1.1spv1.4",
            5 => "vulkan1.2",
            _ => "vulkan1.3",
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (mut capabilities, mut extensions) = match self.is_opencl {
            true => (vec!["Kernel, Addresses"], Vec::new()),
            false => (
                vec!["Shader, SignedZeroInfNanPreserve"],
                vec!["SPV_KHR_storage_buffer_storage_class, SPV_KHR_float_controls"],
            ),
        };
        if self.has_subgroups() {
            capabilities.push(
                "GroupNonUniformArithmetic, GroupNonUniformClustered, GroupNonUniformShuffle, GroupNonUniformBallot",
            );
        }
        capabilities.extend(self.optional.iter().map(|(names, _)| *names));
        extensions.extend(self.optional.iter().filter_map(|(_, extension)| *extension));
        write!(
            f,
            "#spirv.target_env<#spirv.vce<v1.{}, [{}], [{}]>, #spirv.resource_limits<subgroup_size = {}>>",
            self.minor,
            capabilities.join(", "),
            extensions.join(", "),
            Self::LANES
        )
    }
}
