// Workgroup memory as a global, which a helper writes and the kernel reads.
// ARG: 4xf32=3.0,-1.0,4.0,1.5
// WANT: 0 4xf32=1.5,4.0,-1.0,3.0
gpu.module @kernels {
  memref.global "private" @tile : memref<4xf32, 3> = uninitialized
  func.func @publish(%value: f32, %at: index) {
    %tile = memref.get_global @tile : memref<4xf32, 3>
    memref.store %value, %tile[%at] : memref<4xf32, 3>
    return
  }
  gpu.func @main(%x: memref<4xf32>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.global_id x
    %value = memref.load %x[%i] : memref<4xf32>
    func.call @publish(%value, %i) : (f32, index) -> ()
    gpu.barrier
    %tile = memref.get_global @tile : memref<4xf32, 3>
    %mirror = affine.apply affine_map<(d0) -> (3 - d0)>(%i)
    %other = memref.load %tile[%mirror] : memref<4xf32, 3>
    memref.store %other, %x[%i] : memref<4xf32>
    gpu.return
  }
}
