// RUN: opt --canonicalize %s
// The difference wraps, so only equality can be told from the operands. MLIR 22 rewrites both.
func.func @difference(%x: index, %y: index) -> (i1, i1) {
  %zero = index.constant 0
  %d = index.sub %x, %y
  %0 = index.cmp eq(%d, %zero)
  %1 = index.cmp ugt(%d, %zero)
  return %0, %1 : i1, i1
}
// MLIR 22 folds this to a positive number.
func.func @most_negative() -> index {
  %least = index.constant -9223372036854775808
  %four = index.constant 4
  %0 = index.ceildivs %least, %four
  return %0 : index
}
// Only what a 32-bit and a 64-bit target agree on folds.
func.func @widths() -> (index, index, i64) {
  %big = index.constant 0x100000006
  %three = index.constant 3
  %0 = index.add %big, %three
  %1 = index.divu %big, %three
  %2 = index.castu %big : index to i64
  return %0, %1, %2 : index, index, i64
}
func.func @bounds(%x: index) -> (i1, index) {
  %four = index.constant 4
  %nine = index.constant 9
  %at_least_nine = index.maxs %x, %nine
  %0 = index.cmp sgt(%at_least_nine, %four)
  %1 = index.maxs %at_least_nine, %four
  return %0, %1 : i1, index
}
