// Remainders of large quotients, which are exact.
// ARG: 4xf32=10000000000.0,-7.5,16777216.0,1.0000000150474662e+30
// ARG: 4xf32=3.0,2.0,0.10000000149011612,7.0
// WANT: 0 4xf32=1.0,-1.5,0.05000000447034836,1.0
gpu.module @kernels {
  gpu.func @main(%time: memref<4xf32, 1>, %period: memref<4xf32, 4>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.global_id x
    %t = memref.load %time[%i] : memref<4xf32, 1>
    %p = memref.load %period[%i] : memref<4xf32, 4>
    %phase = arith.remf %t, %p : f32
    memref.store %phase, %time[%i] : memref<4xf32, 1>
    gpu.return
  }
}
