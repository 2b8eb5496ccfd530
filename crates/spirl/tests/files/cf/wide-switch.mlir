// RUN: opt %s | opt
func.func @negative_case(%x: i64) {
  cf.switch %x : i64, [default: ^end, -1: ^end]
^end:
  return
}
