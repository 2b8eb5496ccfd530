// One dot product for each invocation, straight from the buffers.
// GROUPS: 64,64
// ARG: 262144xf32 -1 1
// ARG: 262144xf32 -1 1
// ARG: 262144xf32
gpu.module @kernels {
  gpu.func @main(%a: memref<512x512xf32>, %b: memref<512x512xf32>, %c: memref<512x512xf32>) kernel
      attributes {known_block_size = array<i32: 8, 8, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %n = arith.constant 512 : index
    %zero = arith.constant 0.0 : f32
    %column = gpu.global_id x
    %row = gpu.global_id y
    %total = scf.for %k = %c0 to %n step %c1 iter_args(%sum = %zero) -> f32 {
      %lhs = memref.load %a[%row, %k] : memref<512x512xf32>
      %rhs = memref.load %b[%k, %column] : memref<512x512xf32>
      %next = math.fma %lhs, %rhs, %sum : f32
      scf.yield %next : f32
    }
    memref.store %total, %c[%row, %column] : memref<512x512xf32>
    gpu.return
  }
}
