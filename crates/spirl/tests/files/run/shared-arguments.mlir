// RUN: run %s

// The kernel works in place: it gets the same memref as its output and as its input.
module attributes {gpu.container_module} {
func.func @main() {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %data = memref.alloc() : memref<4xi32>
  affine.for %i = 0 to 4 {
    %x = arith.index_cast %i : index to i32
    memref.store %x, %data[%i] : memref<4xi32>
  }
  gpu.launch_func @kernels::@square blocks in (%c4, %c1, %c1) threads in (%c1, %c1, %c1)
    args(%data : memref<4xi32>, %data : memref<4xi32>)
  %c0 = arith.constant 0 : index
  %all = vector.load %data[%c0] : memref<4xi32>, vector<4xi32>
  vector.print %all : vector<4xi32>
  return
}

gpu.module @kernels {
  gpu.func @square(%out: memref<4xi32>, %in: memref<4xi32>) kernel {
    %i = gpu.block_id x
    %x = memref.load %in[%i] : memref<4xi32>
    %y = arith.muli %x, %x : i32
    memref.store %y, %out[%i] : memref<4xi32>
    gpu.return
  }
}
}
