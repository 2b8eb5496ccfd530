// RUN: opt --canonicalize %s
func.func private @use(i32)
func.func @diamond(%c: i1, %x: i32, %y: i32) -> i32 {
  cf.cond_br %c, ^left, ^right
^left:
  cf.br ^join(%x : i32)
^right:
  cf.br ^join(%y : i32)
^join(%z: i32):
  return %z : i32
}
func.func @switch_twice(%flag: i32) {
  cf.switch %flag : i32, [default: ^again, -1: ^first, 2: ^second]
^again:
  call @use(%flag) : (i32) -> ()
  cf.switch %flag : i32, [default: ^second, -1: ^first, 3: ^first, 4: ^second]
^first:
  call @use(%flag) : (i32) -> ()
  return
^second:
  return
}
func.func @endless(%c: i1) {
  %true = arith.constant true
  cf.assert %true, "holds"
  cf.cond_br %c, ^ping, ^never
^ping:
  cf.br ^pong
^pong:
  cf.br ^ping
^never:
  ub.unreachable
}
