// RUN: opt --convert-gpu-to-spirv %s
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    // The barrier must order the write to the buffer too.
    gpu.func @writes(%m: memref<4xf32>, %x: f32) kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [4, 1, 1]>} {
      %i = gpu.thread_id x
      memref.store %x, %m[%i] : memref<4xf32>
      gpu.barrier
      gpu.return
    }
    gpu.func @waits() kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [4, 1, 1]>} {
      gpu.barrier
      gpu.return
    }
  }
}
