// RUN: opt --canonicalize %s
func.func @constant_slice(%m: memref<8x8xf32>) -> (memref<?xf32, strided<[?], offset: ?>>, index) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %loose = memref.cast %m : memref<8x8xf32> to memref<?x?xf32>
  %0 = memref.subview %loose[%c2, %c0] [1, %c2] [1, %c2] : memref<?x?xf32> to memref<?xf32, strided<[?], offset: ?>>
  %size = memref.dim %0, %c0 : memref<?xf32, strided<[?], offset: ?>>
  return %0, %size : memref<?xf32, strided<[?], offset: ?>>, index
}
func.func @reshapes_merge(%m: memref<2x3x4xf32>) -> memref<6x4xf32> {
  %0 = memref.collapse_shape %m [[0, 1, 2]] : memref<2x3x4xf32> into memref<24xf32>
  %1 = memref.expand_shape %0 [[0, 1]] output_shape [6, 4] : memref<24xf32> into memref<6x4xf32>
  return %1 : memref<6x4xf32>
}
func.func @unread_buffer(%x: f32) {
  %0 = memref.alloc() : memref<f32>
  memref.store %x, %0[] : memref<f32>
  memref.dealloc %0 : memref<f32>
  return
}
