// WHAT: Words read from and written to a buffer of bytes, and a reshape to sizes from a buffer.
// ARG: 16xi8=-100,-63,-26,11,48,85,-78,-41,-4,33,70,-93,-56,-19,18,55
// ARG: 2xi32=2,3
// ARG: 6xi32=0,0,0,0,0,0
// WANT: 0 16xi8=-100,-63,-26,11,48,85,-78,-41,-4,33,70,-93,48,85,0,0
// WANT: 2 6xi32=0,0,0,0,21808,0
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @kernels {
    gpu.func @main(%bytes: memref<16xi8>, %shape: memref<2xi32>, %out: memref<6xi32>)
        kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %c3 = arith.constant 3 : index
      %c4 = arith.constant 4 : index
      %words = memref.view %bytes[%c4][] : memref<16xi8> to memref<3xi32>
      %halves = memref.view %bytes[%c2][%c3] : memref<16xi8> to memref<?xi16>
      %grid = memref.reshape %out(%shape) : (memref<6xi32>, memref<2xi32>) -> memref<?x?xi32>
      %half = memref.load %halves[%c1] : memref<?xi16>
      %wide = arith.extsi %half : i16 to i32
      memref.store %wide, %grid[%c1, %c1] : memref<?x?xi32>
      memref.store %wide, %words[%c2] : memref<3xi32>
      gpu.return
    }
  }
}
