// RUN: opt --split-input-file --mlir-print-op-on-diagnostic=false %s
func.func @past_the_end(%m: memref<8xf32>) {
  %0 = memref.subview %m[2] [4] [2] : memref<8xf32> to memref<4xf32, strided<[2], offset: 2>>
  return
}
// -----
func.func @gaps(%m: memref<2x4xf32, strided<[8, 1]>>) {
  %0 = memref.collapse_shape %m [[0, 1]] : memref<2x4xf32, strided<[8, 1]>> into memref<8xf32>
  return
}
// -----
func.func @atomic_without_indices(%m: memref<8xf32>) {
  %0 = memref.generic_atomic_rmw %m[] : memref<8xf32> {
  ^bb0(%x: f32):
    memref.atomic_yield %x : f32
  }
  return
}
