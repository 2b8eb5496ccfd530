// RUN: opt --canonicalize --gpu-launch-sink-index-computations --gpu-kernel-outlining=data-layout-str=#dlti.dl_spec<index=32> %s
func.func private @twice(%x: f32) -> f32 {
  %0 = arith.addf %x, %x : f32
  return %0 : f32
}
func.func @host(%m: memref<?xf32>, %groups: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %size = memref.dim %m, %c0 : memref<?xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %groups, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %x = memref.load %m[%ty] : memref<?xf32>
    %sum = gpu.all_reduce add %x {} : (f32) -> f32
    gpu.barrier
    gpu.barrier
    %y = func.call @twice(%sum) : (f32) -> f32
    %from_end = arith.subi %size, %tx : index
    memref.store %y, %m[%from_end] : memref<?xf32>
    gpu.terminator
  }
  return
}
