// RUN: compile --emit mlir --capability SignedZeroInfNanPreserve %s

// Two logarithms share one function, an approximate one is a bare instruction, and special values are asked for.
gpu.module @kernels {
  gpu.func @logs(%x: memref<f32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %0 = memref.load %x[] : memref<f32>
    %1 = math.log %0 : f32
    %2 = math.log %1 : f32
    %3 = math.log %2 fastmath<fast> : f32
    memref.store %3, %x[] : memref<f32>
    gpu.return
  }
}
