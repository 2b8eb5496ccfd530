// RUN: compile --target opencl --emit mlir %s
// The target has no instructions for groups, so the sum goes through workgroup memory.
gpu.module @device {
  gpu.func @sum(%m: memref<2xi32>) kernel attributes {known_block_size = array<i32: 2, 1, 1>} {
    %i = gpu.thread_id x
    %x = memref.load %m[%i] : memref<2xi32>
    %sum = gpu.all_reduce add %x {} : (i32) -> i32
    memref.store %sum, %m[%i] : memref<2xi32>
    gpu.return
  }
}
