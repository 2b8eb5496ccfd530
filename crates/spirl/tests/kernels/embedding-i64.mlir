// WHAT: Rows are picked by i64 ids through `index.casts`, on a target without Int64.
// ARG: 3xi64=2,0,1
// ARG: 3x8xbf16=1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24
// ARG: 3x8xbf16
// ARG: i64=6
// WANT: 2 3x8xbf16=17.0,18.0,19.0,20.0,21.0,22.0,0.0,0.0,1.0,2.0,3.0,4.0,5.0,6.0,0.0,0.0,9.0,10.0,11.0,12.0,13.0,14.0,0.0,0.0
gpu.module @m {
  gpu.func @k(%ids: memref<?xi64>, %t: memref<?x8xbf16>, %o: memref<?x8xbf16>, %n: i64) kernel attributes {known_block_size = array<i32: 3, 1, 1>} {
    %i = gpu.thread_id x
    %id = memref.load %ids[%i] : memref<?xi64>
    %r = index.casts %id : i64 to index
    %len = arith.index_cast %n : i64 to index
    %src = memref.subview %t[%r, 0] [1, %len] [1, 1] : memref<?x8xbf16> to memref<?xbf16, strided<[1], offset: ?>>
    %dst = memref.subview %o[%i, 0] [1, %len] [1, 1] : memref<?x8xbf16> to memref<?xbf16, strided<[1], offset: ?>>
    memref.copy %src, %dst : memref<?xbf16, strided<[1], offset: ?>> to memref<?xbf16, strided<[1], offset: ?>>
    gpu.return
  }
}
