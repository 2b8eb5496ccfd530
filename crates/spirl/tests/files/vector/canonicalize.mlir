// RUN: opt --canonicalize %s
func.func @through_transposes(%m: vector<2x3xf32>, %x: f32, %y: f32) -> f32 {
  %0 = vector.insert %x, %m[1, 2] : f32 into vector<2x3xf32>
  %1 = vector.transpose %0, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  %2 = vector.insert %y, %1[0, 0] : f32 into vector<3x2xf32>
  %3 = vector.extract %2[2, 1] : f32 from vector<3x2xf32>
  return %3 : f32
}
func.func @full_chain(%v: vector<2xf32>, %x: f32, %y: f32) -> vector<2xf32> {
  %0 = vector.insert %x, %v[1] : f32 into vector<2xf32>
  %1 = vector.insert %y, %0[0] : f32 into vector<2xf32>
  return %1 : vector<2xf32>
}
func.func @known_mask(%m: memref<8xf32>, %v: vector<4xf32>, %x: f32) -> vector<4xf32> {
  %c4 = arith.constant 4 : index
  %all = vector.create_mask %c4 : vector<4xi1>
  vector.maskedstore %m[%c4], %all, %v : memref<8xf32>, vector<4xi1>, vector<4xf32>
  %0 = vector.transfer_read %m[%c4], %x, %all : memref<8xf32>, vector<4xf32>
  return %0 : vector<4xf32>
}
