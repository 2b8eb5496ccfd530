// RUN: compile %s --emit mlir

gpu.module @kernels {
  gpu.func @sum(%x: i32) kernel attributes {known_block_size = array<i32: 16, 2147483647, 2147483647>} {
    %0 = gpu.all_reduce add %x {} : (i32) -> i32
    gpu.return
  }
}
