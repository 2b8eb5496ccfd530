// RUN: opt --canonicalize=region-simplify=aggressive %s
func.func private @use(i32, i32)
func.func @alike(%flag: i32, %x: i32, %y: i32) {
  cf.switch %flag : i32, [default: ^first(%flag : i32), 1: ^second(%flag : i32), 2: ^other]
^first(%a: i32):
  call @use(%a, %x) : (i32, i32) -> ()
  return
^second(%b: i32):
  call @use(%b, %y) : (i32, i32) -> ()
  return
^other:
  return
}
