// Two reductions over each workgroup, around an exponential.
// GROUPS: 8192
// ARG: 2097152xf32 -8 8
// ARG: 2097152xf32
module attributes {spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader, GroupNonUniformArithmetic], [SPV_KHR_storage_buffer_storage_class]>,
    #spirv.resource_limits<>>} {
  gpu.module @kernels {
    gpu.func @main(%in: memref<8192x256xf32>, %out: memref<8192x256xf32>) kernel
        attributes {known_block_size = array<i32: 256, 1, 1>} {
      %row = gpu.block_id x
      %column = gpu.thread_id x
      %x = memref.load %in[%row, %column] : memref<8192x256xf32>
      %peak = gpu.all_reduce maxnumf %x uniform {} : (f32) -> f32
      %below = arith.subf %x, %peak : f32
      %weight = math.exp %below : f32
      %total = gpu.all_reduce add %weight uniform {} : (f32) -> f32
      %share = arith.divf %weight, %total : f32
      memref.store %share, %out[%row, %column] : memref<8192x256xf32>
      gpu.return
    }
  }
}
