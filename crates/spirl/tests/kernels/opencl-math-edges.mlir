// The inverse hyperbolic sine of the largest f64 is finite, and erfc of an f16 is worked out in f32.
// ARG: 1xf64=1.7976931348623157e308
// ARG: 1xf16=0.0147552490234375
// WANT: 0 1xf64=710.47586007394386
// WANT: 1 1xf16=0.9833984375
gpu.module @kernels [#spirv.target_env<#spirv.vce<v1.0, [Kernel, Addresses, Float16, Float64], []>,
    #spirv.resource_limits<>>] {
  gpu.func @main(%large: memref<1xf64>, %small: memref<1xf16>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %x = memref.load %large[%c0] : memref<1xf64>
    %angle = math.asinh %x : f64
    memref.store %angle, %large[%c0] : memref<1xf64>
    %y = memref.load %small[%c0] : memref<1xf16>
    %tail = math.erfc %y : f16
    memref.store %tail, %small[%c0] : memref<1xf16>
    gpu.return
  }
}
