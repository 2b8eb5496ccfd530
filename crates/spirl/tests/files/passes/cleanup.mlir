// RUN: opt --symbol-dce --reconcile-unrealized-casts --loop-invariant-code-motion --strip-debuginfo --mlir-print-debuginfo --mlir-print-local-scope %s
func.func private @used(i32)
func.func private @only_used_by_the_dead()
func.func private @dead() {
  call @only_used_by_the_dead() : () -> ()
  return
}
func.func @main(%x: i32, %n: i32) {
  %wide = builtin.unrealized_conversion_cast %x : i32 to i64
  %back = builtin.unrealized_conversion_cast %wide : i64 to i32
  scf.for %i = %x to %n step %n : i32 {
    %hoisted = arith.muli %back, %x : i32
    %might_trap = arith.divui %hoisted, %n : i32
    func.call @used(%might_trap) : (i32) -> ()
  }
  return
}
