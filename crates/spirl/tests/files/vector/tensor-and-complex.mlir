// RUN: opt --canonicalize %s
func.func @tensors(%x: f32, %y: f32, %n: index) -> (f32, i32, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %pair = tensor.from_elements %x, %y : tensor<2xf32>
  %second = tensor.extract %pair[%c1] : tensor<2xf32>
  %table = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>
  %loose = tensor.cast %table : tensor<2x2xi32> to tensor<?x?xi32>
  %third = tensor.extract %loose[%c1, %c0] : tensor<?x?xi32>
  %empty = tensor.empty(%n) : tensor<4x?xf32>
  %size = tensor.dim %empty, %c1 : tensor<4x?xf32>
  return %second, %third, %size : f32, i32, index
}
func.func @numbers(%z: complex<f32>) -> (complex<f32>, f32) {
  %re = complex.re %z : complex<f32>
  %im = complex.im %z : complex<f32>
  %same = complex.create %re, %im : complex<f32>
  %i = complex.constant [0.0 : f32, 1.0 : f32] : complex<f32>
  %one = complex.im %i : complex<f32>
  return %same, %one : complex<f32>, f32
}
