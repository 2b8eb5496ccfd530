// WHAT: Atomics on f32, i8, f16 and i1, none of which is an instruction.
// ARG: 4xf32=0.5,0.25,0.75,0.125
// ARG: 2xf32=1,1
// ARG: 2xi8
// ARG: 2xf16
// ARG: 4xi1
// WANT: 1 2xf32=0.25,0.125
// WANT: 2 2xi8=-56,-56
// WANT: 3 2xf16=0.75,0.875
// WANT: 4 4xi1=0,1,0,1
gpu.module @m {
  gpu.func @k(%d: memref<4xf32>, %z: memref<2xf32>, %c: memref<2xi8>, %h: memref<2xf16>, %hit: memref<4xi1>) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.thread_id x
    %p = affine.apply affine_map<()[s] -> (s floordiv 2)>()[%i]
    %x = memref.load %d[%i] : memref<4xf32>
    %0 = memref.atomic_rmw minimumf %x, %z[%p] : (f32, memref<2xf32>) -> f32
    %one = arith.constant 100 : i8
    %1 = memref.atomic_rmw addi %one, %c[%p] : (i8, memref<2xi8>) -> i8
    %t = arith.truncf %x : f32 to f16
    %2 = memref.atomic_rmw addf %t, %h[%p] : (f16, memref<2xf16>) -> f16
    gpu.barrier
    %m = memref.load %z[%p] : memref<2xf32>
    %e = arith.cmpf oeq, %m, %x : f32
    %3 = memref.atomic_rmw ori %e, %hit[%i] : (i1, memref<4xi1>) -> i1
    gpu.return
  }
}
