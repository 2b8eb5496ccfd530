// RUN: run %s --entry wide --groups 1 --arg 4xi24=1
// RUN: run %s --entry wide --groups 1 --arg 3xi32
// RUN: run %s --entry scalar --groups 1 --arg i256=-2
// Buffers have no packing for a width that is not a power of two.
gpu.module @m {
  gpu.func @wide(%a: memref<4xi24>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    gpu.return
  }
  gpu.func @scalar(%a: i256) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    gpu.return
  }
}
