// RUN: opt --canonicalize=test-convergence %s
func.func private @use(i32)
func.func private @make() -> i32
func.func private @grow(tensor<?xf32>) -> tensor<?xf32>
func.func @neighbours(%c: i1, %x: i32) -> i32 {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  %0:2 = scf.if %c -> (i32, i32) {
    %made = func.call @make() : () -> i32
    scf.yield %made, %x : i32, i32
  } else {
    scf.yield %x, %x : i32, i32
  }
  scf.if %not {
    func.call @use(%0#0) : (i32) -> ()
  }
  return %0#1 : i32
}
func.func @carried(%n: i32, %x: i32) -> (i32, i32, i32) {
  %0:4 = scf.for %i = %x to %n step %n iter_args(%same = %x, %sum = %x, %twin = %x, %dead = %n) -> (i32, i32, i32, i32) : i32 {
    %next = arith.addi %twin, %same : i32
    scf.yield %same, %next, %next, %i : i32, i32, i32, i32
  }
  return %0#0, %0#1, %0#2 : i32, i32, i32
}
// The scf.if yields a value of the first region. MLIR 22 uses it in the second, where it is not defined.
func.func @move_down(%x: i32) -> i32 {
  %0 = scf.while : () -> i32 {
    %made = func.call @make() : () -> i32
    %c = arith.cmpi slt, %made, %x : i32
    %1 = scf.if %c -> i32 {
      %unused = func.call @make() : () -> i32
      scf.yield %made : i32
    } else {
      scf.yield %x : i32
    }
    scf.condition(%c) %1 : i32
  } do {
  ^bb0(%passed: i32):
    func.call @use(%passed) : (i32) -> ()
    scf.yield
  }
  return %0 : i32
}
func.func @grids(%n: index, %m: memref<?x?x?xi32>, %x: i32) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.parallel (%i, %j) = (%c1, %c1) to (%c2, %n) step (%c1, %c1) {
    scf.parallel (%k) = (%c1) to (%n) step (%c2) {
      memref.store %x, %m[%i, %j, %k] : memref<?x?x?xi32>
    }
  }
  scf.forall (%i, %j) in (%c1, %c2) {
    memref.store %x, %m[%i, %j, %j] : memref<?x?x?xi32>
  }
  return
}
// The body may change the size, so the cast stays outside. MLIR 22 casts back to 4 elements in each round.
func.func @casts(%n: index, %m: index, %t: tensor<4xf32>) -> tensor<?xf32> {
  %vague = tensor.cast %t : tensor<4xf32> to tensor<?xf32>
  %0 = scf.for %i = %n to %m step %n iter_args(%a = %vague) -> tensor<?xf32> {
    %1 = func.call @grow(%a) : (tensor<?xf32>) -> tensor<?xf32>
    scf.yield %1 : tensor<?xf32>
  }
  return %0 : tensor<?xf32>
}
