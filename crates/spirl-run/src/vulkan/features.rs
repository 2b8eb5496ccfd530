//! The device features that SPIR-V capabilities need.

use ash::vk;
use spirl_spirv::Capability;

/// What a physical device supports. All of it is enabled.
#[derive(Clone, Copy, Default)]
pub(super) struct Features {
    pub core: vk::PhysicalDeviceFeatures,
    pub v11: vk::PhysicalDeviceVulkan11Features<'static>,
    pub v12: vk::PhysicalDeviceVulkan12Features<'static>,
    pub v13: vk::PhysicalDeviceVulkan13Features<'static>,
    pub atomic_float: vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT<'static>,
    pub subgroup_operations: vk::SubgroupFeatureFlags,
}

impl Features {
    /// The name of the feature that `capability` needs, if the device lacks it.
    pub fn lacking(&self, capability: Capability) -> Option<&'static str> {
        use vk::SubgroupFeatureFlags as Subgroup;
        let subgroup = |name, flag| (name, self.subgroup_operations.contains(flag).into());
        let (name, supported): (_, vk::Bool32) = match capability {
            Capability::Kernel | Capability::Addresses => ("OpenCL kernels", vk::FALSE),
            Capability::Int64 => ("shaderInt64", self.core.shader_int64),
            Capability::Int16 => ("shaderInt16", self.core.shader_int16),
            Capability::Int8 => ("shaderInt8", self.v12.shader_int8),
            Capability::Float64 => ("shaderFloat64", self.core.shader_float64),
            Capability::Float16 => ("shaderFloat16", self.v12.shader_float16),
            Capability::Int64Atomics => ("shaderBufferInt64Atomics", self.v12.shader_buffer_int64_atomics),
            Capability::StorageBuffer16BitAccess => ("storageBuffer16BitAccess", self.v11.storage_buffer16_bit_access),
            Capability::StorageBuffer8BitAccess => ("storageBuffer8BitAccess", self.v12.storage_buffer8_bit_access),
            Capability::VariablePointers => ("variablePointers", self.v11.variable_pointers),
            Capability::VulkanMemoryModel => ("vulkanMemoryModel", self.v12.vulkan_memory_model),
            Capability::DotProduct => ("shaderIntegerDotProduct", self.v13.shader_integer_dot_product),
            Capability::AtomicFloat32AddEXT => {
                ("shaderBufferFloat32AtomicAdd", self.atomic_float.shader_buffer_float32_atomic_add)
            }
            Capability::BFloat16TypeKHR => ("shaderBFloat16Type", vk::FALSE),
            Capability::GroupNonUniformVote => subgroup("subgroup vote operations", Subgroup::VOTE),
            Capability::GroupNonUniformArithmetic => subgroup("subgroup arithmetic operations", Subgroup::ARITHMETIC),
            Capability::GroupNonUniformBallot => subgroup("subgroup ballot operations", Subgroup::BALLOT),
            Capability::GroupNonUniformShuffle => subgroup("subgroup shuffle operations", Subgroup::SHUFFLE),
            Capability::GroupNonUniformShuffleRelative => {
                subgroup("subgroup relative shuffle operations", Subgroup::SHUFFLE_RELATIVE)
            }
            Capability::GroupNonUniformClustered => subgroup("subgroup clustered operations", Subgroup::CLUSTERED),
            Capability::GroupNonUniformQuad => subgroup("subgroup quad operations", Subgroup::QUAD),
            _ => return None,
        };
        (supported == vk::FALSE).then_some(name)
    }
}
