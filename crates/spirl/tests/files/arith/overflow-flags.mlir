// RUN: opt --canonicalize %s

// Merged constants that wrap must not keep the flag: -100 + 100 + 100 is defined.
func.func @signed(%x: i8) -> (i8, i8) {
  %big = arith.constant 100 : i8
  %small = arith.constant 10 : i8
  %0 = arith.addi %x, %big overflow<nsw> : i8
  %wraps = arith.addi %0, %big overflow<nsw> : i8
  %fits = arith.addi %0, %small overflow<nsw> : i8
  return %wraps, %fits : i8, i8
}

// (x + 1) - 5 is defined for x >= 4, where x + -4 wraps as unsigned.
func.func @unsigned(%x: i8) -> i8 {
  %c1 = arith.constant 1 : i8
  %c5 = arith.constant 5 : i8
  %0 = arith.addi %x, %c1 overflow<nuw> : i8
  %1 = arith.subi %0, %c5 overflow<nuw> : i8
  return %1 : i8
}
