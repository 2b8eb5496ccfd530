// RUN: opt --lift-cf-to-scf --canonicalize %s
func.func private @step(i32) -> i32
func.func private @test(i32) -> i1
func.func @counted(%x: i32, %n: i32) -> i32 {
  cf.br ^head(%x : i32)
^head(%i: i32):
  %more = arith.cmpi slt, %i, %n : i32
  cf.cond_br %more, ^body, ^done
^body:
  %next = call @step(%i) : (i32) -> i32
  cf.br ^head(%next : i32)
^done:
  return %i : i32
}
func.func @two_entries(%c: i1, %x: i32) -> i32 {
  cf.cond_br %c, ^ping(%x : i32), ^pong(%x : i32)
^ping(%a: i32):
  %next = call @step(%a) : (i32) -> i32
  cf.br ^pong(%next : i32)
^pong(%b: i32):
  %again = call @test(%b) : (i32) -> i1
  cf.cond_br %again, ^ping(%b : i32), ^done
^done:
  return %b : i32
}
func.func @falls_through(%x: i32) -> i32 {
  cf.switch %x : i32, [default: ^early, 1: ^first, 2: ^second(%x : i32)]
^first:
  %0 = call @step(%x) : (i32) -> i32
  cf.br ^second(%0 : i32)
^second(%y: i32):
  %1 = call @step(%y) : (i32) -> i32
  return %1 : i32
^early:
  return %x : i32
}
