// RUN: opt %s --spirv-attach-target '--spirv-attach-target=module=^fast ver=v1.3 caps=Shader,Int8 exts=SPV_KHR_8bit_storage client_api=Vulkan vendor=Intel device_type=CPU device_id=7'
// RUN: opt %s --spirv-attach-target=ver=v9
gpu.module @fast_one [#spirv.target_env<#spirv.vce<v1.0, [], []>, #spirv.resource_limits<>>] {}
module {
  gpu.module @not_fast {}
}
