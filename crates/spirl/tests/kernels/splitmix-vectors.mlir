// A 64-bit hash on vectors, with its constants in a table, on a target without Int64.
// ARG: 8xi64=0,1,1099511627776,-1,7,8,9,10
// WANT: 0 8xi64=-2152535657050944081,-7995527694508729151,2296115805719413641,-1956407806741107680,7191089600892374487,-7037347547344193994,-5859373336115519388,614480483733483466
gpu.module @kernels {
  memref.global "private" @factors : memref<3xi64> = dense<[0xBF58476D1CE4E5B9, 0x94D049BB133111EB, 1]>
  gpu.func @main(%state: memref<4x2xi64>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.global_id x
    %c0 = arith.constant 0 : index
    %seeds = vector.load %state[%i, %c0] : memref<4x2xi64>, vector<2xi64>
    %gamma = arith.constant dense<0x9E3779B97F4A7C15> : vector<2xi64>
    %start = arith.addi %seeds, %gamma : vector<2xi64>
    %factors = memref.get_global @factors : memref<3xi64>
    %shifts = arith.constant dense<[30, 27, 31]> : tensor<3xi64>
    %mixed = affine.for %round = 0 to 3 iter_args(%z = %start) -> vector<2xi64> {
      %shift = tensor.extract %shifts[%round] : tensor<3xi64>
      %factor = affine.load %factors[%round] : memref<3xi64>
      %by = vector.broadcast %shift : i64 to vector<2xi64>
      %times = vector.broadcast %factor : i64 to vector<2xi64>
      %high = arith.shrui %z, %by : vector<2xi64>
      %folded = arith.xori %z, %high : vector<2xi64>
      %next = arith.muli %folded, %times : vector<2xi64>
      affine.yield %next : vector<2xi64>
    }
    vector.store %mixed, %state[%i, %c0] : memref<4x2xi64>, vector<2xi64>
    gpu.return
  }
}
