// RUN: opt --allow-unregistered-dialect --mlir-print-value-users %s
// RUN: opt --allow-unregistered-dialect --mlir-use-nameloc-as-prefix --mlir-elide-resource-strings-if-larger=8 %s
// RUN: opt --allow-unregistered-dialect --mlir-print-debuginfo --mlir-pretty-debuginfo --mlir-print-local-scope %s
// RUN: opt --allow-unregistered-dialect --mlir-print-op-generic %s
func.func @f(%a: index loc("count"), %b: index) -> index {
  %0 = arith.addi %a, %a : index loc("twice"("f.c":3:4))
  %1:2 = "demo.pair"(%0) {blob = dense_resource<bytes> : tensor<1xi8>} : (index) -> (index, index)
      loc(callsite("pair" at "g.c":1:1))
  "demo.use"(%1#0) : (index) -> () loc(callsite("h.c":1:1 at fused["a", "b"]))
  %2 = affine.apply affine_map<(d0) -> (d0 + 1)>(%0) {a = affine_map<(d0) -> (d0 + 2)>} loc(unknown)
  return %0 : index
}
{-# dialect_resources: {builtin: {bytes: "0x01000000FF"}} #-}
