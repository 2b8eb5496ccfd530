// A helper with branches, called from inside a loop.
// ARG: 4xi32=1,6,25,9
// WANT: 0 4xi32=7,16,111,19
gpu.module @kernels {
  func.func private @steps(%start: i32) -> i32 attributes {no_inline} {
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %three = arith.constant 3 : i32
    cf.br ^test(%start, %zero : i32, i32)
  ^test(%n: i32, %count: i32):
    %done = arith.cmpi eq, %n, %one : i32
    cf.cond_br %done, ^exit, ^step
  ^step:
    %next = arith.addi %count, %one : i32
    %odd = arith.trunci %n : i32 to i1
    %half = arith.shrui %n, %one : i32
    %triple = arith.muli %n, %three : i32
    %more = arith.addi %triple, %one : i32
    cf.cond_br %odd, ^test(%more, %next : i32, i32), ^test(%half, %next : i32, i32)
  ^exit:
    return %count : i32
  }
  gpu.func @main(%n: memref<4xi32>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.global_id x
    %first = memref.load %n[%i] : memref<4xi32>
    %zero = arith.constant 0 : i32
    %longest = affine.for %j = 0 to 3 iter_args(%best = %zero) -> i32 {
      %offset = arith.index_cast %j : index to i32
      %start = arith.addi %first, %offset : i32
      %steps = func.call @steps(%start) : (i32) -> i32
      %better = arith.maxui %best, %steps : i32
      affine.yield %better : i32
    }
    memref.store %longest, %n[%i] : memref<4xi32>
    gpu.return
  }
}
