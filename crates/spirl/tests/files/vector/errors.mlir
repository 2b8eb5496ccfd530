// RUN: opt --split-input-file --mlir-print-op-on-diagnostic=false %s
func.func @row_of_another_length(%row: vector<3xf32>, %m: vector<2x4xf32>) {
  %0 = vector.insert %row, %m[0] : vector<3xf32> into vector<2x4xf32>
  return
}
// -----
func.func @scalar(%x: f32) {
  %0 = vector.shape_cast %x : f32 to vector<1xf32>
  return
}

// -----

func.func @kind_of_another_type(%v: vector<4xf32>) {
  %0 = vector.outerproduct %v, %v {kind = "add"} : vector<4xf32>, vector<4xf32>
  return
}
