// WHAT: A loop swaps two buffers each round, and a branch picks a row of either.
// ARG: 8xi32=1,2,3,4,5,6,7,8
// ARG: 4xi32=0,0,0,0
// WANT: 0 8xi32=6,8,10,12,11,14,17,20
// WANT: 1 4xi32=17,22,27,32
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @kernels {
    gpu.func @main(%a: memref<2x4xi32>, %out: memref<4xi32>)
        kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c3 = arith.constant 3 : index
      %c4 = arith.constant 4 : index
      %scratch = memref.alloca() : memref<2x4xi32>
      %from, %to = scf.for %round = %c0 to %c3 step %c1 iter_args(%src = %a, %dst = %scratch) -> (memref<2x4xi32>, memref<2x4xi32>) {
        scf.for %j = %c0 to %c4 step %c1 {
          %x = memref.load %src[%c0, %j] : memref<2x4xi32>
          %y = memref.load %src[%c1, %j] : memref<2x4xi32>
          %sum = arith.addi %x, %y : i32
          memref.store %y, %dst[%c0, %j] : memref<2x4xi32>
          memref.store %sum, %dst[%c1, %j] : memref<2x4xi32>
        }
        scf.yield %dst, %src : memref<2x4xi32>, memref<2x4xi32>
      }
      %p = memref.load %from[%c0, %c0] : memref<2x4xi32>
      %q = memref.load %to[%c0, %c0] : memref<2x4xi32>
      %is_larger = arith.cmpi sgt, %p, %q : i32
      %larger = arith.select %is_larger, %from, %to : memref<2x4xi32>
      %row = scf.if %is_larger -> memref<4xi32, strided<[1], offset: ?>> {
        %r = memref.subview %larger[%c1, 0] [1, 4] [1, 1] : memref<2x4xi32> to memref<4xi32, strided<[1], offset: ?>>
        scf.yield %r : memref<4xi32, strided<[1], offset: ?>>
      } else {
        %r = memref.subview %a[%c0, 0] [1, 4] [1, 1] : memref<2x4xi32> to memref<4xi32, strided<[1], offset: ?>>
        scf.yield %r : memref<4xi32, strided<[1], offset: ?>>
      }
      memref.copy %row, %out : memref<4xi32, strided<[1], offset: ?>> to memref<4xi32>
      gpu.return
    }
  }
}
