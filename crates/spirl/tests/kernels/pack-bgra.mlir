// WHAT: Colours are clamped, swizzled and packed; the size is stated by `gpu.known_block_size`.
// ARG: 8xf32=0,0.5,1,2,-1,0.25,0.75,1
// ARG: 2xi32
// WANT: 1 2xi32=-16744193,-16760641
gpu.module @m {
  gpu.func @k(%a: memref<?xvector<4xf32>>, %o: memref<?xi32>) kernel attributes {gpu.known_block_size = array<i32: 2, 1, 1>} {
    %i = gpu.global_id x
    %v = memref.load %a[%i] : memref<?xvector<4xf32>>
    %z = arith.constant dense<0.0> : vector<4xf32>
    %u = arith.constant dense<1.0> : vector<4xf32>
    %s = arith.constant dense<255.0> : vector<4xf32>
    %c = math.clampf %v to [%z, %u] : vector<4xf32>
    %m = arith.mulf %c, %s : vector<4xf32>
    %r = math.roundeven %m : vector<4xf32>
    %b = arith.fptoui %r : vector<4xf32> to vector<4xi8>
    %p = vector.shuffle %b, %b [2, 1, 0, 3] : vector<4xi8>, vector<4xi8>
    %w = vector.bitcast %p : vector<4xi8> to vector<1xi32>
    %e = vector.extract %w[0] : i32 from vector<1xi32>
    memref.store %e, %o[%i] : memref<?xi32>
    gpu.return
  }
}
