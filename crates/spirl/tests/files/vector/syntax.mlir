// RUN: opt --mlir-print-op-generic %s | opt --mlir-print-local-scope
func.func @values(%v: vector<4xf32>, %m: vector<2x4xf32>, %x: f32, %i: index, %on: vector<4xi1>) {
  %row = vector.extract %m[%i] : vector<4xf32> from vector<2x4xf32>
  %new = vector.insert %x, %m[1, %i] : f32 into vector<2x4xf32>
  %parts:4 = vector.to_elements %v : vector<4xf32>
  %pair = vector.from_elements %parts#0, %x : vector<2xf32>
  %mixed = vector.shuffle %v, %pair [5, -1, 0] : vector<4xf32>, vector<2xf32>
  %even, %odd = vector.deinterleave %v : vector<4xf32> -> vector<2xf32>
  %outer = vector.outerproduct %pair, %v, %m {kind = #vector.kind<mul>} : vector<2xf32>, vector<4xf32>
  %dot = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>],
      iterator_types = ["reduction"]} %v, %v, %x : vector<4xf32>, vector<4xf32> into f32
  %top = vector.mask %on { vector.reduction <maximumf>, %v fastmath<nnan> : vector<4xf32> into f32 } : vector<4xi1> -> f32
  vector.print %v : vector<4xf32> punctuation <comma>
  return
}
func.func @memory(%m: memref<?x?xf32>, %i: index, %x: f32, %on: vector<2x4xi1>) {
  %v = vector.transfer_read %m[%i, %i], %x, %on {permutation_map = affine_map<(a, b) -> (b, a)>}
      : memref<?x?xf32>, vector<4x2xf32>
  vector.transfer_write %v, %m[%i, %i] {in_bounds = [true, false]} : vector<4x2xf32>, memref<?x?xf32>
  return
}
