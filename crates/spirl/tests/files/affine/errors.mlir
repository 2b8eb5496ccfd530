// RUN: opt --split-input-file --lower-affine --mlir-print-op-on-diagnostic=false %s
func.func @loaded_index(%m: memref<8xindex>) {
  affine.for %i = 0 to 8 {
    %j = affine.load %m[%i] : memref<8xindex>
    %k = affine.load %m[%j] : memref<8xindex>
  }
  return
}
// -----
func.func @no_step() {
  affine.for %i = 0 to 8 step 0 {
  }
  return
}
// -----
func.func @negative_divisor(%i: index) -> index {
  %0 = affine.apply affine_map<(d) -> (d floordiv -2)>(%i)
  return %0 : index
}
// -----
func.func @standing_still() {
  affine.parallel (%i, %j) = (0, 0) to (8, 8) step (2, 0) {
  }
  return
}
