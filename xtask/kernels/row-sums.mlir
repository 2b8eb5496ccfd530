// Each invocation walks its own row, so neighbours never access neighbours.
// GROUPS: 128
// ARG: 4096000xf32 -1 1
// ARG: 500xf32 -1 1
// ARG: 8192xf32
gpu.module @kernels {
  gpu.func @main(%a: memref<8192x500xf32>, %x: memref<500xf32>, %y: memref<8192xf32>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %n = arith.constant 500 : index
    %zero = arith.constant 0.0 : f32
    %row = gpu.global_id x
    %total = scf.for %k = %c0 to %n step %c1 iter_args(%sum = %zero) -> f32 {
      %entry = memref.load %a[%row, %k] : memref<8192x500xf32>
      %weight = memref.load %x[%k] : memref<500xf32>
      %next = math.fma %entry, %weight, %sum : f32
      scf.yield %next : f32
    }
    memref.store %total, %y[%row] : memref<8192xf32>
    gpu.return
  }
}
