// RUN: opt --arith-emulate-wide-int --canonicalize %s
// Each emulation folds, so the output shows the halves that it computes.
// What is said of MLIR 22 holds where it cannot fold the op before emulating it.

// A shift by 0 changes nothing. MLIR 22 shifts a half by 32, which is poison.
func.func @shifts() -> (i64, i64, i64) {
  %x = arith.constant 0x100000002 : i64
  %zero = arith.constant 0 : i64
  %0 = arith.shli %x, %zero : i64
  %1 = arith.shrui %x, %zero : i64
  %2 = arith.shrsi %x, %zero : i64
  return %0, %1, %2 : i64, i64, i64
}
// 2^56 + 2^32 + 1 is just above a tie, and rounds up to 0x5B800001. MLIR 22 rounds twice, to 0x5B800000.
func.func @rounds_once() -> i32 {
  %x = arith.constant 0x100000100000001 : i64
  %0 = arith.uitofp %x : i64 to f32
  %1 = arith.bitcast %0 : f32 to i32
  return %1 : i32
}
func.func @products() -> (i64, i64, i64) {
  %x = arith.constant -3 : i64
  %y = arith.constant 0x500000007 : i64
  %low, %signed = arith.mulsi_extended %x, %y : i64
  %same, %unsigned = arith.mului_extended %x, %y : i64
  return %low, %signed, %unsigned : i64, i64, i64
}
