// RUN: opt --arith-emulate-wide-int --canonicalize --cse --split-input-file %s
func.func @counts(%n: i64, %x: i64) -> i64 {
  %0 = scf.for %i = %x to %n step %n iter_args(%last = %x) -> i64 : i64 {
    scf.yield %i : i64
  }
  return %0 : i64
}
// -----
func.func @too_wide(%x: i32) {
  %0 = arith.extsi %x : i32 to i96
  return
}
// -----
func.func @stored(%x: i64, %m: memref<i64>) {
  memref.store %x, %m[] : memref<i64>
  return
}
