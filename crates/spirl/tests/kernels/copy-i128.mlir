// A copy of 128-bit integers, which are split twice on a target without Int64.
// ARG: 2xi32=-7,9
// WANT: 0 2xi32=-7,-1
gpu.module @kernels [#spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>,
    #spirv.resource_limits<>>] {
  gpu.func @main(%data: memref<2xi32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %shift = arith.constant 100 : i128
    %from = memref.alloca() : memref<2x2xi128>
    %to = memref.alloca() : memref<2x2xi128>
    %x = memref.load %data[%c0] : memref<2xi32>
    %wide = arith.extsi %x : i32 to i128
    memref.store %shift, %from[%c0, %c0] : memref<2x2xi128>
    memref.store %shift, %from[%c0, %c1] : memref<2x2xi128>
    memref.store %wide, %from[%c1, %c0] : memref<2x2xi128>
    memref.store %shift, %from[%c1, %c1] : memref<2x2xi128>
    memref.copy %from, %to : memref<2x2xi128> to memref<2x2xi128>
    %copied = memref.load %to[%c1, %c0] : memref<2x2xi128>
    %top = arith.shrsi %copied, %shift : i128
    %sign = arith.trunci %top : i128 to i32
    memref.store %sign, %data[%c1] : memref<2xi32>
    gpu.return
  }
}
