// WHAT: Views of buffers of wide and of padded vectors: a dynamic subview, a reshape, a choice and a copy.
// ARG: 24xi32=1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24
// ARG: 32xi32=0,0,0,0,0,0,0,0,1,2,3,4,5,6,-1,-1,0,0,0,0,0,0,0,0,0,0,0,0,0,0,-1,-1
// WANT: 0 24xi32=34,36,38,40,42,44,46,48,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24
// WANT: 1 32xi32=0,0,0,0,0,0,0,0,1,2,3,4,5,6,-1,-1,0,0,0,0,0,0,0,0,1,2,3,4,5,6,-1,-1
!row = memref<1xvector<8xi32>, strided<[1], offset: ?>>
!upper = memref<2xvector<6xi32>, strided<[1]>>
!lower = memref<2xvector<6xi32>, strided<[1], offset: 2>>
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @kernels {
    gpu.func @main(%a: memref<?xvector<8xi32>>, %padded: memref<2x2xvector<6xi32>>)
        kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %id = gpu.global_id x
      %count = memref.dim %a, %c0 : memref<?xvector<8xi32>>
      %end = arith.subi %count, %c1 : index
      %first = memref.subview %a[%id] [1] [1] : memref<?xvector<8xi32>> to !row
      %last = memref.subview %a[%end] [1] [1] : memref<?xvector<8xi32>> to !row
      %is_first = arith.cmpi eq, %id, %c0 : index
      %chosen = arith.select %is_first, %last, %first : !row
      %v = memref.load %chosen[%c0] : !row
      %twice = arith.addi %v, %v : vector<8xi32>
      memref.store %twice, %first[%c0] : !row
      %flat = memref.collapse_shape %padded [[0, 1]] : memref<2x2xvector<6xi32>> into memref<4xvector<6xi32>>
      %upper = memref.subview %flat[0] [2] [1] : memref<4xvector<6xi32>> to !upper
      %lower = memref.subview %flat[2] [2] [1] : memref<4xvector<6xi32>> to !lower
      memref.copy %upper, %lower : !upper to !lower
      gpu.return
    }
  }
}
