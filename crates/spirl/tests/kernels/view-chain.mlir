// WHAT: Views of views of a buffer whose size is known only at run time, and a copy between two.
// ARG: 24xi32=1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24
// ARG: 12xi32=0,0,0,0,0,0,0,0,0,0,0,0
// ARG: 2xi32=0,0
// WANT: 1 12xi32=2,8,14,20,4,10,16,22,6,12,18,24
// WANT: 2 2xi32=20,24
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @kernels {
    gpu.func @main(%a: memref<?x6xi32>, %out: memref<3x4xi32>, %sizes: memref<2xi32>)
        kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %c0 = arith.constant 0 : index
      %c2 = arith.constant 2 : index
      %rows = memref.dim %a, %c0 : memref<?x6xi32>
      %cube = memref.expand_shape %a [[0], [1, 2]] output_shape [%rows, 3, 2] : memref<?x6xi32> into memref<?x3x2xi32>
      %odd = memref.subview %cube[0, 0, 1] [%rows, 3, 1] [1, 1, 1] : memref<?x3x2xi32> to memref<?x3xi32, strided<[6, 2], offset: 1>>
      %turned = memref.transpose %odd (i, j) -> (j, i)
          : memref<?x3xi32, strided<[6, 2], offset: 1>> to memref<3x?xi32, strided<[2, 6], offset: 1>>
      %loose = memref.cast %out : memref<3x4xi32> to memref<3x?xi32>
      memref.copy %turned, %loose : memref<3x?xi32, strided<[2, 6], offset: 1>> to memref<3x?xi32>
      %flat = memref.collapse_shape %cube [[0, 1, 2]] : memref<?x3x2xi32> into memref<?xi32>
      %length = memref.dim %flat, %c0 : memref<?xi32>
      %count = arith.index_cast %length : index to i32
      %last = memref.subview %sizes[1] [1] [1] : memref<2xi32> to memref<i32, strided<[], offset: 1>>
      %old = memref.atomic_rmw addi %count, %last[] : (i32, memref<i32, strided<[], offset: 1>>) -> i32
      %back = memref.subview %a[3, 5] [1, 3] [1, -2] : memref<?x6xi32> to memref<3xi32, strided<[-2], offset: 23>>
      %x = memref.load %back[%c2] : memref<3xi32, strided<[-2], offset: 23>>
      memref.store %x, %sizes[%c0] : memref<2xi32>
      gpu.return
    }
  }
}
