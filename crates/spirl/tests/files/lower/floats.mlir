// RUN: opt --convert-arith-to-spirv --convert-math-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts --cse %s

// Equal operands are told apart by their sign.
func.func @maximum(%x: f32, %y: f32) -> f32 {
  %0 = arith.maximumf %x, %y fastmath<nnan> : f32
  return %0 : f32
}

// The target lacks f16, so the f32 sum is rounded.
func.func @half(%x: f16, %y: f16) -> f16 {
  %0 = arith.addf %x, %y : f16
  return %0 : f16
}

// A zero exponent, a base of one, zeros and infinities each have a case.
func.func @power(%x: f32, %y: f32) -> f32 {
  %0 = math.powf %x, %y : f32
  return %0 : f32
}

// Near zero, these use a series.
func.func @log1p(%x: f32) -> f32 {
  %0 = math.log1p %x : f32
  return %0 : f32
}
func.func @expm1(%x: f32) -> f32 {
  %0 = math.expm1 %x : f32
  return %0 : f32
}
