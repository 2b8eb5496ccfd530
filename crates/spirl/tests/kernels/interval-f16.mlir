// Bounds of intervals, rounded outwards to f16.
// ARG: 4xf32=0.1,-0.1,70000,2
// ARG: 4xf16
// ARG: 4xf16
// WANT: 1 4xf16=0.0999755859375,-0.10003662109375,65504,2
// WANT: 2 4xf16=0.10003662109375,-0.0999755859375,inf,2
gpu.module @kernels {
  gpu.func @main(%x: memref<4xf32>, %low: memref<4xf16>, %high: memref<4xf16>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.global_id x
    %v = memref.load %x[%i] : memref<4xf32>
    %down = arith.truncf %v downward : f32 to f16
    %up = arith.truncf %v upward : f32 to f16
    memref.store %down, %low[%i] : memref<4xf16>
    memref.store %up, %high[%i] : memref<4xf16>
    gpu.return
  }
}
