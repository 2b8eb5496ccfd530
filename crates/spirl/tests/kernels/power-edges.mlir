// C's values where GLSL leaves a function undefined.
// ARG: 4xf32=0,-1,-0.0,4
// ARG: 4x3xf32
// WANT: 1 4x3xf32=-inf,0,inf,nan,nan,nan,-inf,-0.0,-inf,2,2,0.5
gpu.module @kernels {
  gpu.func @main(%x: memref<4xf32>, %out: memref<4x3xf32>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.global_id x
    %c0 = arith.constant 0 : index
    %v = memref.load %x[%i] : memref<4xf32>
    %log = math.log2 %v : f32
    %root = math.sqrt %v : f32
    %inverse = math.rsqrt %v : f32
    %all = vector.from_elements %log, %root, %inverse : vector<3xf32>
    vector.store %all, %out[%i, %c0] : memref<4x3xf32>, vector<3xf32>
    gpu.return
  }
}
