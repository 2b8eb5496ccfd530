// RUN: opt --convert-gpu-to-spirv --cse %s
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, GroupNonUniformArithmetic], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    // Further reductions find a NaN, and the sign of a zero.
    gpu.func @largest(%x: f32, %out: memref<f32>) kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [32, 1, 1]>} {
      %0 = gpu.subgroup_reduce maximumf %x : (f32) -> f32
      memref.store %0, %out[] : memref<f32>
      gpu.return
    }
  }
}
