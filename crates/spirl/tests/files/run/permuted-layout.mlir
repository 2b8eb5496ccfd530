// RUN: run %s --groups 1 --arg 2x2xf32=1,2,3,4

gpu.module @kernels {
  gpu.func @main(%m: memref<2x2xf32, affine_map<(i, j) -> (j, i)>>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    gpu.return
  }
}
