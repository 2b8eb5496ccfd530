// RUN: opt --mlir-print-op-generic %s | opt --mlir-print-local-scope
// RUN: opt --canonicalize --mlir-print-local-scope %s
// RUN: opt --lower-affine --cse %s
func.func @tiles(%m: memref<?x8xf32>, %tag: memref<1xi32>, %n: index, %zero: f32) -> (f32, f32, index) {
  %c2 = arith.constant 2 : index
  %sum = affine.for %i = 0 to min affine_map<()[s] -> (s, 64)>()[%n] step 4 iter_args(%acc = %zero) -> f32 {
    %row = affine.apply affine_map<(d)[s] -> (d * s + 1)>(%i)[%c2]
    affine.for %j = 0 to 8 {
      affine.if affine_set<(d)[s] : (s - d - 1 >= 0)>(%j)[%n] {
        affine.store %acc, %m[%row + %j floordiv 8, %j mod 8] : memref<?x8xf32>
      }
    }
    %v = affine.vector_load %m[%row, 4] : memref<?x8xf32>, vector<4xf32>
    affine.prefetch %m[%row + 1, 0], read, locality<3>, data : memref<?x8xf32>
    %next = vector.reduction <add>, %v, %acc : vector<4xf32> into f32
    affine.yield %next : f32
  }
  %top = affine.parallel (%i, %j) = (0, max(%n, 1)) to (%n, 8) step (2, 1) reduce ("maximumf") -> f32 {
    %x = affine.load %m[%i, %j] : memref<?x8xf32>
    affine.yield %x : f32
  }
  affine.dma_start %m[%n, 0], %m[0, 0], %tag[0], %n : memref<?x8xf32>, memref<?x8xf32>, memref<1xi32>
  affine.dma_wait %tag[0], %n : memref<1xi32>
  %digits:2 = affine.delinearize_index %n into (%c2) : index, index
  %swapped = affine.linearize_index [%digits#1, %digits#0] by (2, 5) : index
  return %sum, %top, %swapped : f32, f32, index
}
