// WHAT: A view that is made in a loop of branches is used after one of its exits.
// ARG: 4x2xi32=1,2,3,4,5,6,7,8
// WANT: 0 4x2xi32=1,2,3,4,5,5,7,8
gpu.module @m {
  gpu.func @k(%a: memref<4x2xi32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %k = arith.constant 5 : i32
    cf.br ^head(%c0 : index)
  ^head(%i: index):
    %in = arith.cmpi ult, %i, %c4 : index
    cf.cond_br %in, ^body, ^end
  ^body:
    %r = memref.subview %a[%i, 0] [1, 2] [1, 1] : memref<4x2xi32> to memref<2xi32, strided<[1], offset: ?>>
    %x = memref.load %r[%c0] : memref<2xi32, strided<[1], offset: ?>>
    %hit = arith.cmpi eq, %x, %k : i32
    %n = arith.addi %i, %c1 : index
    cf.cond_br %hit, ^found, ^head(%n : index)
  ^found:
    memref.store %k, %r[%c1] : memref<2xi32, strided<[1], offset: ?>>
    cf.br ^end
  ^end:
    gpu.return
  }
}
