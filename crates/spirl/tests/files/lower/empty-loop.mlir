// RUN: opt --convert-scf-to-spirv %s

// The result's variable holds %start before the loop, which may not run.
func.func @sum(%n: index, %start: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %start) -> f32 {
    %next = arith.addf %sum, %sum : f32
    scf.yield %next : f32
  }
  return %0 : f32
}
