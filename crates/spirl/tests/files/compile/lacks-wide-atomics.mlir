// RUN: compile %s
gpu.module @kernels {
  gpu.func @main(%n: i64, %total: memref<i64>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %0 = memref.atomic_rmw addi %n, %total[] : (i64, memref<i64>) -> i64
    gpu.return
  }
}
