// RUN: opt --allow-unregistered-dialect --canonicalize %s
// In a graph region, ops that only use each other are dead.
func.func @f(%x: f32) {
  "demo.graph"() ({
    %0 = arith.addf %x, %1 : f32
    %1 = math.exp %0 : f32
    %2 = arith.mulf %2, %x : f32
    "demo.use"(%2) : (f32) -> ()
  }) : () -> ()
  return
}
