// RUN: opt --allow-unregistered-dialect --mlir-print-op-generic %s
// In generic form, aliases are numbered by regions, then types, then attributes.
func.func @order(%n: index) {
  affine.for %i = 0 to affine_map<(d0) -> (d0 + 1)>(%n) {
    %j = affine.apply affine_map<(d0) -> (d0 + 2)>(%i)
    %m = "demo.make"() {map = affine_map<(d0) -> (d0 + 3)>} : () -> memref<4xf32, affine_map<(d0) -> (d0 + 4)>>
  }
  return
}
