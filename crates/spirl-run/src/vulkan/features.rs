//! The device features that SPIR-V capabilities need.

use std::ffi::{CStr, c_char};

use ash::vk;
use spirl_spirv::Capability;

macro_rules! features {
    ($($field:ident: $ty:ident = $vendor:ident::$extension:ident,)*) => {
        /// What a physical device supports. All of it is enabled.
        #[derive(Clone, Copy, Default)]
        pub(super) struct Features {
            pub core: vk::PhysicalDeviceFeatures,
            pub subgroup_operations: vk::SubgroupFeatureFlags,
            pub v11: vk::PhysicalDeviceVulkan11Features<'static>,
            pub v12: vk::PhysicalDeviceVulkan12Features<'static>,
            pub v13: vk::PhysicalDeviceVulkan13Features<'static>,
            $(pub $field: vk::$ty<'static>,)*
        }

        impl Features {
            /// The chain of the structures that a device with this version and these extensions knows, and the
            /// extensions to enable.
            pub fn chain(&mut self, version: u32, offered: &[&CStr]) -> (vk::PhysicalDeviceFeatures2<'_>, Vec<*const c_char>) {
                let mut chain = vk::PhysicalDeviceFeatures2::default().push_next(&mut self.v11).push_next(&mut self.v12);
                if version >= vk::API_VERSION_1_3 {
                    chain = chain.push_next(&mut self.v13);
                }
                $(if offered.contains(&ash::$vendor::$extension::NAME) {
                    chain = chain.push_next(&mut self.$field);
                })*
                let wanted = [$(ash::$vendor::$extension::NAME,)* ash::khr::shader_non_semantic_info::NAME];
                (chain, wanted.into_iter().filter(|name| offered.contains(name)).map(CStr::as_ptr).collect())
            }
        }
    };
}

features! {
    atomic_float: PhysicalDeviceShaderAtomicFloatFeaturesEXT = ext::shader_atomic_float,
    atomic_float2: PhysicalDeviceShaderAtomicFloat2FeaturesEXT = ext::shader_atomic_float2,
    clock: PhysicalDeviceShaderClockFeaturesKHR = khr::shader_clock,
    expect: PhysicalDeviceShaderExpectAssumeFeaturesKHR = khr::shader_expect_assume,
    float_controls2: PhysicalDeviceShaderFloatControls2FeaturesKHR = khr::shader_float_controls2,
    matrices: PhysicalDeviceCooperativeMatrixFeaturesKHR = khr::cooperative_matrix,
    reconvergence: PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR = khr::shader_maximal_reconvergence,
    rotate: PhysicalDeviceShaderSubgroupRotateFeaturesKHR = khr::shader_subgroup_rotate,
    shared_layout: PhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR = khr::workgroup_memory_explicit_layout,
}

impl Features {
    /// Why the device cannot take a module with `capability`, if it cannot. A driver need not refuse one by itself.
    pub fn lacking(&self, capability: Capability) -> Option<String> {
        use {Capability as Can, vk::SubgroupFeatureFlags as Subgroup};
        let Self { core, v11, v12, v13, atomic_float: float, atomic_float2: float2, shared_layout: shared, .. } = self;
        let subgroup = |flag| self.subgroup_operations.contains(flag).into();
        let supported: vk::Bool32 = match capability {
            Can::Int64 => core.shader_int64,
            Can::Int16 => core.shader_int16,
            Can::Int8 => v12.shader_int8,
            Can::Float64 => core.shader_float64,
            Can::Float16 => v12.shader_float16,
            Can::Int64Atomics => v12.shader_buffer_int64_atomics,
            Can::StorageBuffer16BitAccess => v11.storage_buffer16_bit_access,
            Can::StorageUniform16 => v11.uniform_and_storage_buffer16_bit_access,
            Can::StoragePushConstant16 => v11.storage_push_constant16,
            Can::StorageBuffer8BitAccess => v12.storage_buffer8_bit_access,
            Can::UniformAndStorageBuffer8BitAccess => v12.uniform_and_storage_buffer8_bit_access,
            Can::StoragePushConstant8 => v12.storage_push_constant8,
            Can::VariablePointers => v11.variable_pointers,
            Can::VariablePointersStorageBuffer => v11.variable_pointers_storage_buffer,
            Can::VulkanMemoryModel => v12.vulkan_memory_model,
            Can::VulkanMemoryModelDeviceScope => v12.vulkan_memory_model_device_scope,
            Can::PhysicalStorageBufferAddresses => v12.buffer_device_address,
            Can::ShaderNonUniform | Can::RuntimeDescriptorArray => v12.descriptor_indexing,
            Can::DotProduct
            | Can::DotProductInputAll
            | Can::DotProductInput4x8Bit
            | Can::DotProductInput4x8BitPacked => v13.shader_integer_dot_product,
            Can::AtomicFloat16AddEXT => float2.shader_buffer_float16_atomic_add,
            Can::AtomicFloat32AddEXT => float.shader_buffer_float32_atomic_add,
            Can::AtomicFloat64AddEXT => float.shader_buffer_float64_atomic_add,
            Can::AtomicFloat16MinMaxEXT => float2.shader_buffer_float16_atomic_min_max,
            Can::AtomicFloat32MinMaxEXT => float2.shader_buffer_float32_atomic_min_max,
            Can::AtomicFloat64MinMaxEXT => float2.shader_buffer_float64_atomic_min_max,
            Can::ShaderClockKHR => self.clock.shader_subgroup_clock,
            Can::ExpectAssumeKHR => self.expect.shader_expect_assume,
            Can::FloatControls2 => self.float_controls2.shader_float_controls2,
            Can::CooperativeMatrixKHR => self.matrices.cooperative_matrix,
            Can::WorkgroupMemoryExplicitLayoutKHR => shared.workgroup_memory_explicit_layout,
            Can::WorkgroupMemoryExplicitLayout8BitAccessKHR => shared.workgroup_memory_explicit_layout8_bit_access,
            Can::WorkgroupMemoryExplicitLayout16BitAccessKHR => shared.workgroup_memory_explicit_layout16_bit_access,
            Can::GroupNonUniformRotateKHR => self.rotate.shader_subgroup_rotate,
            Can::GroupNonUniform => subgroup(Subgroup::BASIC),
            Can::GroupNonUniformVote | Can::SubgroupVoteKHR => subgroup(Subgroup::VOTE),
            Can::GroupNonUniformArithmetic => subgroup(Subgroup::ARITHMETIC),
            Can::GroupNonUniformBallot | Can::SubgroupBallotKHR => subgroup(Subgroup::BALLOT),
            Can::GroupNonUniformShuffle => subgroup(Subgroup::SHUFFLE),
            Can::GroupNonUniformShuffleRelative => subgroup(Subgroup::SHUFFLE_RELATIVE),
            Can::GroupNonUniformClustered => subgroup(Subgroup::CLUSTERED),
            Can::GroupNonUniformQuad => subgroup(Subgroup::QUAD),
            Can::DenormPreserve | Can::DenormFlushToZero | Can::SignedZeroInfNanPreserve => vk::TRUE,
            Can::RoundingModeRTE | Can::RoundingModeRTZ => vk::TRUE,
            Can::Matrix | Can::Shader | Can::DeviceGroup => vk::TRUE,
            // Vulkan always has these, and another entry point of the module may need them.
            Can::InputAttachment | Can::Sampled1D | Can::Image1D | Can::SampledBuffer | Can::ImageBuffer => vk::TRUE,
            Can::ImageQuery | Can::DerivativeControl | Can::StorageImageExtendedFormats => vk::TRUE,
            _ => return Some(format!("is not opened with the capability {capability}, which the module declares")),
        };
        (supported == vk::FALSE).then(|| format!("lacks the capability {capability}"))
    }
}
