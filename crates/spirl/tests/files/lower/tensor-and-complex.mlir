// RUN: opt --convert-complex-to-spirv --convert-tensor-to-spirv --reconcile-unrealized-casts --cse %s
func.func @parts(%x: f32, %i: index, %j: index) -> f32 {
  %table = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %y = tensor.extract %table[%i, %j] : tensor<2x2xf32>
  %z = complex.create %x, %y : complex<f32>
  %unit = complex.constant [0.0 : f32, 1.0 : f32] : complex<f32>
  %is_zero = arith.cmpi eq, %i, %j : index
  %either = arith.select %is_zero, %z, %unit : complex<f32>
  %im = complex.im %either : complex<f32>
  return %im : f32
}
