// RUN: opt --convert-gpu-to-spirv --cse --split-input-file --mlir-print-op-on-diagnostic=false %s
// The first factor is signed, the bytes lie in words, and the module is under the Vulkan memory model.
!a = !gpu.mma_matrix<16x16xsi8, "AOp">
!b = !gpu.mma_matrix<16x16xui8, "BOp">
!c = !gpu.mma_matrix<16x16xi32, "COp">
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.6, [Shader, CooperativeMatrixKHR, VulkanMemoryModel, Int8], [SPV_KHR_cooperative_matrix]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @product(%bytes: memref<16x32xi8>, %out: memref<256xi32>) kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [32, 1, 1]>} {
      %c0 = arith.constant 0 : index
      %a = gpu.subgroup_mma_load_matrix %bytes[%c0, %c0] {leadDimension = 32 : index} : memref<16x32xi8> -> !a
      %b = gpu.subgroup_mma_load_matrix %bytes[%c0, %c0] {leadDimension = 32 : index, transpose} : memref<16x32xi8> -> !b
      %start = memref.load %out[%c0] : memref<256xi32>
      gpu.barrier
      %c = gpu.subgroup_mma_constant_matrix %start : !c
      %d = gpu.subgroup_mma_compute %a, %b, %c : !a, !b -> !c
      gpu.subgroup_mma_store_matrix %d, %out[%c0] {leadDimension = 16 : index} : !c, memref<256xi32>
      gpu.barrier
      %old = memref.atomic_rmw addi %start, %out[%c0] : (i32, memref<256xi32>) -> i32
      gpu.return
    }
  }
}

// -----

!c = !gpu.mma_matrix<16x16xf32, "COp">
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.6, [Shader, CooperativeMatrixKHR], [SPV_KHR_cooperative_matrix]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @elementwise(%m: memref<256xf32>) kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [32, 1, 1]>} {
      %c0 = arith.constant 0 : index
      %c = gpu.subgroup_mma_load_matrix %m[%c0] {leadDimension = 16 : index} : memref<256xf32> -> !c
      %first = gpu.subgroup_mma_extract_thread_local %c[%c0] : !c -> f32
      %factor = gpu.subgroup_mma_constant_matrix %first : !c
      %scaled = gpu.subgroup_mma_elementwise mulf %factor, %c : (!c, !c) -> !c
      %negated = gpu.subgroup_mma_elementwise negatef %scaled : (!c) -> !c
      %kept = gpu.subgroup_mma_insert_thread_local %first, %negated[%c0] : f32, !c -> !c
      gpu.subgroup_mma_store_matrix %kept, %m[%c0] {leadDimension = 16 : index} : !c, memref<256xf32>
      gpu.return
    }
  }
}

// -----

!c = !gpu.mma_matrix<16x16xf32, "COp">
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.6, [Shader, CooperativeMatrixKHR], [SPV_KHR_cooperative_matrix]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @no_instruction(%x: f32) kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [32, 1, 1]>} {
      %c0 = arith.constant 0 : index
      %c = gpu.subgroup_mma_constant_matrix %x : !c
      %most = gpu.subgroup_mma_elementwise maxf %c, %c : (!c, !c) -> !c
      gpu.return
    }
  }
}
