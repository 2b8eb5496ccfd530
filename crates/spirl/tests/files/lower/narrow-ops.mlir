// RUN: opt --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts --cse --split-input-file %s

// SPIR-V has no arithmetic on booleans.
func.func @booleans(%p: i1, %q: i1) -> i1 {
  %0 = arith.addi %p, %q : i1
  %1 = arith.maxsi %0, %q : i1
  return %1 : i1
}

// -----

// True is -1 as a signed number.
func.func @bool_to_index(%on: i1) -> index {
  %0 = arith.index_cast %on : i1 to index
  return %0 : index
}

// -----

// The target lacks i8, so both operands are masked.
func.func @quotient(%x: i8, %y: i8) -> i8 {
  %0 = arith.divui %x, %y : i8
  return %0 : i8
}
