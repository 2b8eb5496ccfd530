// WHAT: A workgroup global holds vectors that SPIR-V lacks.
// ARG: 16xf32=1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16
// WANT: 0 16xf32=1.0,2.0,3.0,4.0,5.0,6.0,7.0,8.0,1.0,2.0,3.0,4.0,5.0,6.0,7.0,8.0
gpu.module @m {
  memref.global constant @t : memref<2xf16> = dense<[1.5, 2.0]>
  memref.global @acc : memref<2xvector<8xf32>, 3>
  gpu.func @k(%a: memref<2x8xf32>) kernel attributes {known_block_size = array<i32: 2, 1, 1>} {
    %i = gpu.thread_id x
    %c0 = arith.constant 0 : index
    %s = memref.get_global @acc : memref<2xvector<8xf32>, 3>
    %v = vector.load %a[%i, %c0] : memref<2x8xf32>, vector<8xf32>
    memref.store %v, %s[%i] : memref<2xvector<8xf32>, 3>
    gpu.barrier
    %x = memref.load %s[%c0] : memref<2xvector<8xf32>, 3>
    vector.store %x, %a[%i, %c0] : memref<2x8xf32>, vector<8xf32>
    gpu.return
  }
}
