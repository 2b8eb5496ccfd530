// RUN: compile %s
gpu.module @kernels {
  gpu.func @main(%x: memref<f32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %0 = memref.load %x[] : memref<f32>
    %1 = arith.extf %0 : f32 to f64
    %2 = math.sqrt %1 : f64
    %3 = arith.truncf %2 : f64 to f32
    memref.store %3, %x[] : memref<f32>
    gpu.return
  }
}
