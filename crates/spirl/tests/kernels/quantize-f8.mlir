// Weights rounded to f8E4M3FN in a packed buffer, and read back.
// ARG: 4xf32=0.3,-19,0.003,460
// ARG: 4xi8
// WANT: 0 4xf32=0.3125,-20,0.00390625,448
// WANT: 1 4xi8=42,-38,2,126
gpu.module @kernels {
  gpu.func @main(%weights: memref<4xf32>, %packed: memref<4xf8E4M3FN>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.global_id x
    %weight = memref.load %weights[%i] : memref<4xf32>
    %small = arith.truncf %weight : f32 to f8E4M3FN
    memref.store %small, %packed[%i] : memref<4xf8E4M3FN>
    %stored = memref.load %packed[%i] : memref<4xf8E4M3FN>
    %back = arith.extf %stored : f8E4M3FN to f32
    memref.store %back, %weights[%i] : memref<4xf32>
    gpu.return
  }
}
