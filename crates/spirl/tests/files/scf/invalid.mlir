// RUN: opt --split-input-file %s
func.func @yields_too_few(%c: i1) {
  %0 = scf.if %c -> i1 {
    scf.yield
  } else {
    scf.yield %c : i1
  }
  return
}
// -----
func.func @no_counter(%n: index) {
  "scf.for"(%n, %n, %n) ({ scf.yield }) : (index, index, index) -> ()
  return
}
// -----
func.func @other_types(%c: i1) {
  %0 = scf.while : () -> i32 {
    scf.condition(%c) %c : i1
  } do {
  ^bb0(%x: i1):
    scf.yield
  }
  return
}
