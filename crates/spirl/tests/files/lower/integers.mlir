// RUN: opt --convert-arith-to-spirv --convert-index-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts --cse %s

// The sign of the result follows `x >= 0`, which holds up for the most negative x.
func.func @remainder(%x: i32, %y: i32) -> i32 {
  %0 = arith.remsi %x, %y : i32
  return %0 : i32
}
func.func @index_remainder(%x: index, %y: index) -> index {
  %0 = index.rems %x, %y
  return %0 : index
}

// Neither operand is negated.
func.func @ceiling(%x: index, %y: index) -> index {
  %0 = index.ceildivs %x, %y
  return %0 : index
}
func.func @floor(%x: index, %y: index) -> index {
  %0 = index.floordivs %x, %y
  return %0 : index
}

// The sum may carry out of its 8 bits, so the comparison extends it.
func.func @narrow(%x: i8, %y: i8) -> i1 {
  %0 = arith.addi %x, %y : i8
  %1 = arith.cmpi slt, %0, %y : i8
  return %1 : i1
}
