// RUN: opt --cse --canonicalize %s
// The masked sum is not the plain one.
func.func @sums(%v: vector<4xi32>, %on: vector<4xi1>) -> (i32, i32) {
  %all = vector.reduction <add>, %v : vector<4xi32> into i32
  %some = vector.mask %on { vector.reduction <add>, %v : vector<4xi32> into i32 } : vector<4xi1> -> i32
  return %all, %some : i32, i32
}
