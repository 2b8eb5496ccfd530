// The inverse hyperbolic sine of the largest f64 is finite, erfc of an f16 is worked out in f32, and a negative number
// has no inverse hyperbolic cosine.
// ARG: 1xf64=1.7976931348623157e308
// ARG: 1xf16=0.0147552490234375
// ARG: 1xf32=-107.25
// WANT: 2 1xf32=1
// WANT: 0 1xf64=710.47586007394386
// WANT: 1 1xf16=0.9833984375
gpu.module @kernels [#spirv.target_env<#spirv.vce<v1.0, [Kernel, Addresses, Float16, Float64], []>,
    #spirv.resource_limits<>>] {
  gpu.func @main(%large: memref<1xf64>, %small: memref<1xf16>, %negative: memref<1xf32>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %x = memref.load %large[%c0] : memref<1xf64>
    %angle = math.asinh %x : f64
    memref.store %angle, %large[%c0] : memref<1xf64>
    %y = memref.load %small[%c0] : memref<1xf16>
    %tail = math.erfc %y : f16
    memref.store %tail, %small[%c0] : memref<1xf16>
    %z = memref.load %negative[%c0] : memref<1xf32>
    %none = math.acosh %z : f32
    %is_nan = math.isnan %none : f32
    %flag = arith.uitofp %is_nan : i1 to f32
    memref.store %flag, %negative[%c0] : memref<1xf32>
    gpu.return
  }
}
