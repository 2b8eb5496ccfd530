// RUN: opt -p builtin.module(func.func(cse)) --mlir-print-ir-after-all --mlir-print-ir-module-scope %s
func.func @f() {
  %0 = arith.constant 1 : i32
  return
}
func.func @g() {
  %0 = arith.constant 2 : i32
  return
}
