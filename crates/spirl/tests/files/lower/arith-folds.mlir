// RUN: opt --canonicalize --loop-invariant-code-motion %s

// The trip through i8 drops the high bits, so both casts stay.
func.func @round_trip(%x: index) -> index {
  %0 = arith.index_cast %x : index to i8
  %1 = arith.index_cast %0 : i8 to index
  return %1 : index
}

// An i32 is rounded twice on its way through f32; an i16 only once.
func.func @two_roundings(%wide: i32, %narrow: i16) -> (bf16, bf16) {
  %0 = arith.sitofp %wide : i32 to f32
  %1 = arith.truncf %0 : f32 to bf16
  %2 = arith.sitofp %narrow : i16 to f32
  %3 = arith.truncf %2 : f32 to bf16
  return %1, %3 : bf16, bf16
}

// The divisor may be zero when the loop does not run, so these stay inside.
func.func @divisions(%x: i32, %y: i32, %n: index, %m: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %0 = arith.remui %x, %y : i32
    %1 = arith.remsi %x, %y : i32
    %2 = arith.floordivsi %x, %y : i32
    %3 = arith.addi %0, %1 : i32
    %4 = arith.addi %2, %3 : i32
    memref.store %4, %m[%i] : memref<?xi32>
  }
  return
}
