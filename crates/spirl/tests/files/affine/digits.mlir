// RUN: opt --canonicalize=test-convergence %s
func.func @split_by_units(%i: index, %n: index) -> (index, index, index, index, index) {
  %0:5 = affine.delinearize_index %i into (1, %n, 1, 8) : index, index, index, index, index
  return %0#0, %0#1, %0#2, %0#3, %0#4 : index, index, index, index, index
}
func.func @same_tail(%a: index, %b: index, %c: index, %n: index) -> (index, index, index) {
  %0 = affine.linearize_index disjoint [%a, %b, %c] by (4, 6, %n) : index
  %1:3 = affine.delinearize_index %0 into (8, 3, %n) : index, index, index
  return %1#0, %1#1, %1#2 : index, index, index
}
func.func @finer_tail(%a: index, %b: index) -> (index, index, index) {
  %0 = affine.linearize_index disjoint [%a, %b] by (4, 32) : index
  %1:3 = affine.delinearize_index %0 into (8, 4) : index, index, index
  return %1#0, %1#1, %1#2 : index, index, index
}
func.func @digits_that_may_carry(%a: index, %b: index) -> (index, index) {
  %0 = affine.linearize_index [%a, %b] by (4, 8) : index
  %1:2 = affine.delinearize_index %0 into (4, 8) : index, index
  return %1#0, %1#1 : index, index
}
func.func @join_zeros(%a: index, %b: index, %c: index) -> (index, index, index) {
  %z = arith.constant 0 : index
  %0 = affine.linearize_index [%z, %a, %b] by (2, 4, 8) : index
  %1 = affine.linearize_index disjoint [%a, %b, %c] by (3, 1, 8) : index
  %2 = affine.linearize_index [%a, %b, %z, %c] by (3, 1, 1, 8) : index
  return %0, %1, %2 : index, index, index
}
func.func @there_and_back(%i: index, %n: index) -> index {
  %0:3 = affine.delinearize_index %i into (%n, 4, 8) : index, index, index
  %1 = affine.linearize_index [%0#0, %0#1, %0#2] by (4, 8) : index
  return %1 : index
}
func.func @middle_digits(%i: index, %a: index, %n: index) -> (index, index) {
  %0:4 = affine.delinearize_index %i into (2, %n, 4, 8) : index, index, index, index
  %1 = affine.linearize_index [%a, %0#1, %0#2, %a] by (5, %n, 4, 3) : index
  return %1, %0#2 : index, index
}
func.func @first_digits(%i: index, %a: index) -> index {
  %0:3 = affine.delinearize_index %i into (4, 8) : index, index, index
  %1 = affine.linearize_index [%0#0, %0#1, %a] by (4, 3) : index
  return %1 : index
}
