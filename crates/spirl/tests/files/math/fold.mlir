// RUN: opt --canonicalize %s
// The angle of the origin is 0, as in C. MLIR 22 folds it to a NaN.
func.func @origin() -> f32 {
  %zero = arith.constant 0.0 : f32
  %0 = math.atan2 %zero, %zero : f32
  return %0 : f32
}
func.func @floats() -> (vector<2xf64>, f16, f32, i1) {
  %v = arith.constant dense<[2.5, -3.5]> : vector<2xf64>
  %h = arith.constant -1.25 : f16
  %two = arith.constant 2.0 : f32
  %0 = math.roundeven %v : vector<2xf64>
  %1 = math.floor %h : f16
  %2 = math.powf %two, %two : f32
  %3 = math.isnormal %h : f16
  return %0, %1, %2, %3 : vector<2xf64>, f16, f32, i1
}
func.func @integers() -> (vector<4xi8>, i32) {
  %bases = arith.constant dense<[3, -1, 2, 0]> : vector<4xi8>
  %exponents = arith.constant dense<[4, -3, -1, 0]> : vector<4xi8>
  %n = arith.constant 48 : i32
  %0 = math.ipowi %bases, %exponents : vector<4xi8>
  %1 = math.cttz %n : i32
  return %0, %1 : vector<4xi8>, i32
}
func.func @left_to_run_time() -> (f32, f32) {
  %below = arith.constant -1.0 : f32
  %0 = math.log %below : f32
  %1 = math.fma %below, %below, %below : f32
  return %0, %1 : f32, f32
}
