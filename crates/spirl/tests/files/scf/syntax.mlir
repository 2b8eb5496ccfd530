// RUN: opt %s
// RUN: opt %s --mlir-print-op-generic | opt
func.func @forms(%n: index, %k: i32, %c: i1, %t: tensor<4xf32>) {
  %0 = scf.for unsigned %i = %k to %k step %k iter_args(%a = %n) -> index : i32 {
    scf.yield %a : index
  } {note}
  scf.for %i = %k to %k step %k : i32 {
  }
  scf.if %c {
  } else {
  }
  %1 = scf.while (%a = %k) : (i32) -> index {
    scf.condition(%c) %n : index
  } do {
  ^bb0(%b: index):
    scf.yield %k : i32
  } attributes {note}
  %2 = scf.execute_region -> i32 no_inline {
    scf.yield %k : i32
  }
  scf.index_switch %n {note}
  case -1 {
    scf.yield
  }
  default {
  }
  %3 = scf.parallel (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) init (%k) -> i32 {
    scf.reduce(%k : i32) {
    ^bb0(%x: i32, %y: i32):
      scf.reduce.return %x : i32
    }
  }
  scf.parallel (%i) = (%n) to (%n) step (%n) {
  }
  scf.forall (%i, %j) in (4, %n) {
  } {mapping = [#gpu.block<x>, #gpu.block<y>]}
  %4 = scf.forall (%i) = (1) to (%n) step (2) shared_outs(%o = %t) -> tensor<4xf32> {
    scf.forall.in_parallel {
    }
  }
  return
}
