// RUN: opt --arith-expand=include-bf16 --arith-expand=include-f8e8m0 --arith-expand=include-f4e2m1 --canonicalize %s
// Each expansion folds, so the output shows the values that it computes.
// What is said of MLIR 22 holds where it cannot fold the op before expanding it.

// -0 is less than +0. MLIR 22 gives the second operand.
func.func @zeros() -> (vector<2xf32>, vector<2xf32>) {
  %x = arith.constant dense<[0.0, -0.0]> : vector<2xf32>
  %y = arith.constant dense<[-0.0, 0.0]> : vector<2xf32>
  %0 = arith.maximumf %x, %y : vector<2xf32>
  %1 = arith.minimumf %x, %y : vector<2xf32>
  return %0, %1 : vector<2xf32>, vector<2xf32>
}
func.func @divisions() -> (vector<4xi8>, vector<4xi8>, vector<4xi8>) {
  %x = arith.constant dense<[-128, 7, -7, 0]> : vector<4xi8>
  %y = arith.constant dense<[3, -2, -2, 5]> : vector<4xi8>
  %0 = arith.ceildivsi %x, %y : vector<4xi8>
  %1 = arith.floordivsi %x, %y : vector<4xi8>
  %2 = arith.ceildivui %x, %y : vector<4xi8>
  return %0, %1, %2 : vector<4xi8>, vector<4xi8>, vector<4xi8>
}
// The pattern 0 is 2^-127. MLIR 22 gives 0.
func.func @powers() -> vector<3xf32> {
  %bits = arith.constant dense<[0, 127, 255]> : vector<3xi8>
  %x = arith.bitcast %bits : vector<3xi8> to vector<3xf8E8M0FNU>
  %0 = arith.extf %x : vector<3xf8E8M0FNU> to vector<3xf32>
  return %0 : vector<3xf32>
}
// Ties go to the even pattern.
func.func @rounding() -> (vector<10xf32>, vector<2xbf16>) {
  %x = arith.constant dense<[0.25, 0.26, 0.75, -1.25, 1.75, 2.5, 3.5, 5.0, -5.1, 100.0]> : vector<10xf64>
  %narrow = arith.truncf %x : vector<10xf64> to vector<10xf4E2M1FN>
  %0 = arith.extf %narrow : vector<10xf4E2M1FN> to vector<10xf32>
  %y = arith.constant dense<[257.0, 259.0]> : vector<2xf32>
  %1 = arith.truncf %y : vector<2xf32> to vector<2xbf16>
  return %0, %1 : vector<10xf32>, vector<2xbf16>
}
