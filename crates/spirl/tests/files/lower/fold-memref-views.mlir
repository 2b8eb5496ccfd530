// RUN: opt --fold-memref-views --cse --split-input-file --mlir-print-op-on-diagnostic=false %s
func.func @column(%m: memref<4x8xf32>, %out: memref<4xf32>, %j: index) {
  %column = memref.subview %m[0, %j] [4, 1] [1, 1] : memref<4x8xf32> to memref<4xf32, strided<[8], offset: ?>>
  memref.copy %column, %out : memref<4xf32, strided<[8], offset: ?>> to memref<4xf32>
  return
}
func.func @either(%a: memref<4xf32>, %b: memref<4xf32>, %which: i1, %i: index) -> f32 {
  %m = arith.select %which, %a, %b : memref<4xf32>
  %x = memref.load %m[%i] : memref<4xf32>
  return %x : f32
}
// -----
func.func @escapes(%a: memref<4xf32>, %b: memref<4xf32>, %which: i1) -> memref<4xf32> {
  %m = scf.if %which -> memref<4xf32> {
    scf.yield %a : memref<4xf32>
  } else {
    scf.yield %b : memref<4xf32>
  }
  return %m : memref<4xf32>
}
