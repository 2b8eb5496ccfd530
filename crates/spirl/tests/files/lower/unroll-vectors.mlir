// RUN: opt --unroll-vectors --cse %s
// RUN: opt --convert-to-spirv --cse %s
func.func private @elsewhere(vector<6xf32> {demo.note}, i32) -> vector<2x2xf32>
func.func @sum_of_rows(%m: vector<2x6xf32>, %n: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %first = vector.extract %m[0] : vector<6xf32> from vector<2x6xf32>
  %second = vector.extract %m[1] : vector<6xf32> from vector<2x6xf32>
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %first) -> vector<6xf32> {
    %next = arith.addf %acc, %second : vector<6xf32>
    scf.yield %next : vector<6xf32>
  }
  %last = vector.extract %sum[5] : f32 from vector<6xf32>
  return %last : f32
}
