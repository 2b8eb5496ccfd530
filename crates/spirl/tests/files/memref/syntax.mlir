// RUN: opt --mlir-print-op-generic %s | opt
memref.global "private" constant @table : memref<2xi32> = dense<[1, 2]> {alignment = 8}
memref.global @scratch : memref<4xf32, 3> = uninitialized
func.func @access(%m: memref<4x?xf32>, %tag: memref<1xi32>, %i: index, %x: f32) {
  %table = memref.get_global @table : memref<2xi32>
  %v = memref.load %m[%i, %i] {nontemporal = true} : memref<4x?xf32>
  memref.store %v, %m[%i, %i] : memref<4x?xf32>
  %old = memref.atomic_rmw maximumf %x, %m[%i, %i] : (f32, memref<4x?xf32>) -> f32
  %new = memref.generic_atomic_rmw %m[%i, %i] : memref<4x?xf32> {
  ^bb0(%current: f32):
    memref.atomic_yield %current : f32
  }
  memref.prefetch %m[%i, %i], write, locality<2>, instr : memref<4x?xf32>
  memref.dma_start %m[%i, %i], %m[%i, %i], %i, %tag[%i], %i, %i : memref<4x?xf32>, memref<4x?xf32>, memref<1xi32>
  memref.dma_wait %tag[%i], %i : memref<1xi32>
  %kept = memref.alloca_scope -> f32 {
    %local = memref.alloca(%i) : memref<?xf32>
    memref.alloca_scope.return %x : f32
  }
  return
}
func.func @views(%m: memref<6x8xf32>, %bytes: memref<64xi8>, %i: index) {
  %row = memref.subview %m[%i, 2] [1, 3] [1, 2] : memref<6x8xf32> to memref<3xf32, strided<[2], offset: ?>>
  %flat = memref.collapse_shape %m [[0, 1]] : memref<6x8xf32> into memref<48xf32>
  %cube = memref.expand_shape %m [[0], [1, 2]] output_shape [6, 2, 4] : memref<6x8xf32> into memref<6x2x4xf32>
  %turned = memref.transpose %m (i, j) -> (j, i) : memref<6x8xf32> to memref<8x6xf32, strided<[1, 8]>>
  %floats = memref.view %bytes[%i][%i] : memref<64xi8> to memref<?x2xf32>
  %base, %offset, %size, %stride = memref.extract_strided_metadata %row
      : memref<3xf32, strided<[2], offset: ?>> -> memref<f32>, index, index, index
  %again = memref.reinterpret_cast %base to offset: [%offset], sizes: [3], strides: [%stride]
      : memref<f32> to memref<3xf32, strided<[?], offset: ?>>
  return
}
