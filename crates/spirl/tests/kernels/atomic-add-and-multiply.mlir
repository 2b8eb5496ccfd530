// The target can add floats atomically, but the product makes their buffer one of words.
// ARG: 4xf32=1,2,3,4
// ARG: 2xf32=0.5,1
// WANT: 1 2xf32=10.5,24
gpu.module @kernels [#spirv.target_env<#spirv.vce<v1.3, [Shader, AtomicFloat32AddEXT],
    [SPV_KHR_storage_buffer_storage_class, SPV_EXT_shader_atomic_float_add]>, #spirv.resource_limits<>>] {
  gpu.func @main(%values: memref<4xf32>, %totals: memref<2xf32>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.global_id x
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %own = memref.load %values[%i] : memref<4xf32>
    %sum = memref.atomic_rmw addf %own, %totals[%c0] : (f32, memref<2xf32>) -> f32
    %product = memref.atomic_rmw mulf %own, %totals[%c1] : (f32, memref<2xf32>) -> f32
    gpu.return
  }
}
