// RUN: opt --inline %s
func.func private @square(%x: i32) -> i32 {
  %0 = arith.muli %x, %x : i32
  return %0 : i32
}
func.func private @choose(%c: i1, %x: i32) -> i32 {
  cf.cond_br %c, ^squared, ^plain
^squared:
  %0 = call @square(%x) : (i32) -> i32
  return %0 : i32
^plain:
  return %x : i32
}
func.func private @forever(%x: i32) -> i32 {
  %0 = call @forever(%x) : (i32) -> i32
  return %0 : i32
}
func.func @caller(%c: i1, %x: i32) -> (i32, i32, i32) {
  %three = arith.constant 3 : i32
  %f = func.constant @square : (i32) -> i32
  %0 = call_indirect %f(%three) : (i32) -> i32
  %1 = call @choose(%c, %x) : (i1, i32) -> i32
  // Several blocks cannot stand here.
  %2 = scf.if %c -> i32 {
    %3 = func.call @choose(%c, %1) : (i1, i32) -> i32
    scf.yield %3 : i32
  } else {
    %4 = func.call @forever(%1) : (i32) -> i32
    scf.yield %4 : i32
  }
  return %0, %1, %2 : i32, i32, i32
}
