// RUN: opt --canonicalize %s
// The accumulator counts even if no dimension is reduced.
func.func @no_dimensions(%v: vector<2xf32>, %acc: vector<2xf32>) -> vector<2xf32> {
  %0 = vector.multi_reduction <add>, %v, %acc [] : vector<2xf32> to vector<2xf32>
  return %0 : vector<2xf32>
}
// An element that is masked off leaves the accumulator, or the neutral value.
func.func @masked_off(%v: vector<2x1xi32>, %acc: vector<2xi32>, %on: vector<2x1xi1>, %w: vector<1xi32>, %bit: vector<1xi1>)
    -> (vector<2xi32>, i32) {
  %0 = vector.mask %on { vector.multi_reduction <add>, %v, %acc [1] : vector<2x1xi32> to vector<2xi32> }
      : vector<2x1xi1> -> vector<2xi32>
  %1 = vector.mask %bit { vector.reduction <mul>, %w : vector<1xi32> into i32 } : vector<1xi1> -> i32
  return %0, %1 : vector<2xi32>, i32
}
// One broadcast would put the elements in another order.
func.func @other_runs(%v: vector<2x1xf32>) -> vector<2x2x3xf32> {
  %0 = vector.broadcast %v : vector<2x1xf32> to vector<3x2x2xf32>
  %1 = vector.shape_cast %0 : vector<3x2x2xf32> to vector<2x2x3xf32>
  return %1 : vector<2x2x3xf32>
}
// The slice starts before the last insertion, but reaches into it.
func.func @overlap(%v: vector<4xf32>, %a: vector<3xf32>, %b: vector<2xf32>) -> vector<3xf32> {
  %0 = vector.insert_strided_slice %a, %v {offsets = [0], strides = [1]} : vector<3xf32> into vector<4xf32>
  %1 = vector.insert_strided_slice %b, %0 {offsets = [2], strides = [1]} : vector<2xf32> into vector<4xf32>
  %2 = vector.extract_strided_slice %1 {offsets = [0], sizes = [3], strides = [1]} : vector<4xf32> to vector<3xf32>
  return %2 : vector<3xf32>
}
