// A hyperbolic tangent on vectors of four.
// GROUPS: 8192
// ARG: 4194304xf32 -4 4
// ARG: 4194304xf32
gpu.module @kernels {
  gpu.func @main(%in: memref<1048576xvector<4xf32>>, %out: memref<1048576xvector<4xf32>>) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>} {
    %half = arith.constant dense<0.5> : vector<4xf32>
    %first = arith.constant dense<0.7978846> : vector<4xf32>
    %third = arith.constant dense<0.0356774> : vector<4xf32>
    %i = gpu.global_id x
    %x = memref.load %in[%i] : memref<1048576xvector<4xf32>>
    %square = arith.mulf %x, %x : vector<4xf32>
    %slope = math.fma %square, %third, %first : vector<4xf32>
    %inner = arith.mulf %x, %slope : vector<4xf32>
    %curve = math.tanh %inner : vector<4xf32>
    %share = math.fma %curve, %half, %half : vector<4xf32>
    %y = arith.mulf %x, %share : vector<4xf32>
    memref.store %y, %out[%i] : memref<1048576xvector<4xf32>>
    gpu.return
  }
}
