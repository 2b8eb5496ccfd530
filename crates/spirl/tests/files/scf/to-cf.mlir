// RUN: opt --convert-scf-to-cf %s
// An index of 2^32 must not take case 0, as it does in MLIR 22.
func.func @switch(%n: index, %x: i32, %y: i32) -> i32 {
  %0 = scf.index_switch %n -> i32
  case 0 { scf.yield %x : i32 }
  default { scf.yield %y : i32 }
  %1 = scf.index_switch %n -> i32
  case 4294967296 { scf.yield %0 : i32 }
  default { scf.yield %y : i32 }
  return %1 : i32
}
func.func @reduction(%n: index, %c: i1) -> index {
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%n) -> index {
    %1 = scf.if %c -> index { scf.yield %i : index } else { scf.yield %n : index }
    scf.reduce(%1 : index) {
    ^bb0(%a: index, %b: index):
      %sum = arith.addi %a, %b : index
      scf.reduce.return %sum : index
    }
  }
  return %0 : index
}
