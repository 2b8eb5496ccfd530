// RUN: compile %s
gpu.module @kernels {
  memref.global @table : memref<f32> = dense<1.0>
  gpu.func @main(%x: f32) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %table = memref.get_global @table : memref<f32>
    memref.store %x, %table[] : memref<f32>
    gpu.return
  }
}
