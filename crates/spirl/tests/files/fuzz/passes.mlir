// RUN: opt --split-input-file --convert-scf-to-cf --mlir-disable-diagnostic-notes %s
func.func @branches_in_one_block(%c: i1) {
  affine.for %i = 0 to 4 {
    scf.if %c {}
  }
  return
}
// -----
// RUN: opt --split-input-file --canonicalize %s
func.func @arith_has_no_i0(%v: vector<1xi0>, %x: i0) -> i0 {
  %0 = vector.reduction <add>, %v, %x : vector<1xi0> into i0
  return %0 : i0
}
// -----
// RUN: opt --split-input-file --lift-cf-to-scf %s
func.func @switch_on_i0(%flag: i0, %x: i32, %y: i32) -> i32 {
  cf.switch %flag : i0, [default: ^done(%x : i32), 0: ^other]
^other:
  cf.br ^done(%y : i32)
^done(%result: i32):
  return %result : i32
}
