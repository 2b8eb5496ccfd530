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
