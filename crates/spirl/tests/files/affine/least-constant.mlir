// The least constant has no literal, yet what is printed can be read again.
// RUN: opt %s --mlir-print-op-generic | opt --mlir-print-local-scope

func.func @f(%i: index) {
  affine.for %k = 0 to -9223372036854775808 {
  }
  %0 = affine.apply affine_map<(i) -> (i - 9223372036854775807 - 1)>(%i)
  %1 = affine.apply affine_map<(i, j) -> (i + j * (-9223372036854775807 - 1))>(%i, %i)
  return
}
