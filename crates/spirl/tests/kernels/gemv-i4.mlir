// WHAT: A row of i4 weights is scaled in f16, summed in f32 and stored as bf16.
// ARG: 2x8xi4=1,2,3,4,5,6,7,-8,-1,-2,-3,-4,0,1,0,1
// ARG: 8xf16=1,2,3,4,5,6,7,8
// ARG: f16=0.5
// ARG: 2xbf16
// WANT: 3 2xbf16=38.0,-8.0
gpu.module @m {
  gpu.func @k(%w: memref<2x8xi4>, %x: memref<8xf16>, %s: f16, %o: memref<2xbf16>) kernel attributes {known_block_size = array<i32: 2, 1, 1>} {
    %i = gpu.thread_id x
    %c0 = index.constant 0
    %p = ub.poison : i4
    %row = vector.transfer_read %w[%i, %c0], %p : memref<2x8xi4>, vector<8xi4>
    %f = arith.sitofp %row : vector<8xi4> to vector<8xf16>
    %sv = vector.broadcast %s : f16 to vector<8xf16>
    %d = arith.mulf %f, %sv : vector<8xf16>
    %v = vector.load %x[%c0] : memref<8xf16>, vector<8xf16>
    %z = arith.constant 0.0 : f32
    %r = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %d, %v, %z : vector<8xf16>, vector<8xf16> into f32
    %b = arith.truncf %r : f32 to bf16
    memref.store %b, %o[%i] : memref<2xbf16>
    gpu.return
  }
}
