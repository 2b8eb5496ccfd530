// An integer is rounded once to bf16, and each sum is rounded too.
// ARG: 4xi32=-1,16842753,257,3
// ARG: 4xf32
// WANT: 1 4xf32=4294967296,16908288,256,4
gpu.module @kernels {
  gpu.func @main(%n: memref<4xi32>, %out: memref<4xf32>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.global_id x
    %count = memref.load %n[%i] : memref<4xi32>
    %rounded = arith.uitofp %count : i32 to bf16
    %one = arith.constant 1.0 : bf16
    %more = arith.addf %rounded, %one : bf16
    %wide = arith.extf %more : bf16 to f32
    memref.store %wide, %out[%i] : memref<4xf32>
    gpu.return
  }
}
