// RUN: opt --canonicalize %s
// The old buffer is still freed.
func.func @unread_realloc(%m: memref<2xf32>) {
  %0 = memref.realloc %m : memref<2xf32> to memref<4xf32>
  memref.dealloc %0 : memref<4xf32>
  return
}
// The types agree, but the strides may not.
func.func @other_stride(%m: memref<4xf32, strided<[?]>>, %stride: index) -> memref<4xf32, strided<[?]>> {
  %0 = memref.reinterpret_cast %m to offset: [0], sizes: [4], strides: [%stride]
      : memref<4xf32, strided<[?]>> to memref<4xf32, strided<[?]>>
  return %0 : memref<4xf32, strided<[?]>>
}
