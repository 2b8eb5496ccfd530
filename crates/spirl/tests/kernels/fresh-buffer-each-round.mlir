// WHAT: Each round allocates its result while it reads the buffer of the round before.
// ARG: 4xi32=1,2,3,4
// ARG: i32=3
// WANT: 0 4xi32=24,20,16,20
gpu.module @m {
  gpu.func @k(%a: memref<4xi32>, %n: i32) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %steps = arith.index_cast %n : i32 to index
    %first = memref.alloc() : memref<4xi32>
    memref.copy %a, %first : memref<4xi32> to memref<4xi32>
    %last = scf.for %t = %c0 to %steps step %c1 iter_args(%prev = %first) -> memref<4xi32> {
      %next = memref.alloc() : memref<4xi32>
      scf.for %i = %c0 to %c4 step %c1 {
        %j = affine.apply affine_map<(d) -> ((d + 3) mod 4)>(%i)
        %x = memref.load %prev[%i] : memref<4xi32>
        %y = memref.load %prev[%j] : memref<4xi32>
        %s = arith.addi %x, %y : i32
        memref.store %s, %next[%i] : memref<4xi32>
      }
      memref.dealloc %prev : memref<4xi32>
      scf.yield %next : memref<4xi32>
    }
    memref.copy %last, %a : memref<4xi32> to memref<4xi32>
    gpu.return
  }
}
