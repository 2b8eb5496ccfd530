// WHAT: The block size of a launch is computed from constants.
// ARG: 4xf32=1,2,3,4
// WANT: 0 4xf32=3.0,3.0,3.0,3.0
func.func @f(%a: memref<4xf32>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %n = arith.muli %c2, %c2 : index
  %k = arith.constant dense<[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]> : vector<8xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %n, %sy = %c1, %sz = %c1) workgroup(%w: memref<4xf32, 3>) {
    %x = vector.extract %k[%tx] : f32 from vector<8xf32>
    memref.store %x, %w[%tx] : memref<4xf32, 3>
    gpu.barrier
    %y = memref.load %w[%c2] : memref<4xf32, 3>
    memref.store %y, %a[%tx] : memref<4xf32>
    gpu.terminator
  }
  return
}
