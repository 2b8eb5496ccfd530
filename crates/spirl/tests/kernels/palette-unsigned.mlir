// WHAT: Unsigned bytes index a table through `index.castu`.
// ARG: 4xui8=0,1,1,0
// ARG: 16xi8
// WANT: 1 16xi8=1,2,3,4,-2,-4,-6,-8,-2,-4,-6,-8,1,2,3,4
gpu.module @m {
  memref.global constant @pal : memref<2x4xi8> = dense<[[1, 2, 3, 4], [-1, -2, -3, -4]]>
  gpu.func @k(%a: memref<4xui8>, %o: memref<4xvector<4xi8>>) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.thread_id x
    %u = memref.load %a[%i] : memref<4xui8>
    %n = index.castu %u : ui8 to index
    %n2 = index.castu %u : ui8 to index
    %t = memref.get_global @pal : memref<2x4xi8>
    %c0 = arith.constant 0 : index
    %v = vector.load %t[%n, %c0] : memref<2x4xi8>, vector<4xi8>
    %k = arith.constant dense<[[1, 1, 1, 1], [2, 2, 2, 2]]> : vector<2x4xi8>
    %r = vector.extract %k[%n2] : vector<4xi8> from vector<2x4xi8>
    %w = arith.muli %v, %r : vector<4xi8>
    memref.store %w, %o[%i] : memref<4xvector<4xi8>>
    gpu.return
  }
}
