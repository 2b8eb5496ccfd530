// WHAT: A loop of branches reads the buffers of its last two rounds, which start as the argument.
// ARG: 2xi64=1,10
// WANT: 0 2xi64=67,76
gpu.module @m {
  gpu.func @k(%a: memref<?xi64>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c5 = arith.constant 5 : index
    cf.br ^h(%c0, %a, %a : index, memref<?xi64>, memref<?xi64>)
  ^h(%i: index, %p: memref<?xi64>, %q: memref<?xi64>):
    %go = arith.cmpi ult, %i, %c5 : index
    cf.cond_br %go, ^b, ^e
  ^b:
    %n = memref.alloc() : memref<2xi64>
    affine.for %j = 0 to 2 {
      %k = affine.apply affine_map<(d) -> (1 - d)>(%j)
      %x = memref.load %p[%k] : memref<?xi64>
      %y = memref.load %q[%k] : memref<?xi64>
      %s = arith.addi %x, %y : i64
      memref.store %s, %n[%j] : memref<2xi64>
    }
    %d = memref.cast %n : memref<2xi64> to memref<?xi64>
    %own = arith.cmpi ugt, %i, %c1 : index
    scf.if %own { memref.dealloc %p : memref<?xi64>
  }
  %i2 = arith.addi %i, %c1 : index
  cf.br ^h(%i2, %q, %d : index, memref<?xi64>, memref<?xi64>)
^e:
  memref.copy %q, %a : memref<?xi64> to memref<?xi64>
  gpu.return
}
}
