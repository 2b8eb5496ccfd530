// WHAT: A transposed tile that hangs over the edge is padded, and a masked write stays inside.
// ARG: 15xf32=1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
// ARG: 24xf32=0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0
// ARG: 2xi32=1,3
// WANT: 1 24xf32=0,0,0,0,0,0,0,0,0,0,0,0,0,18,28,-2,0,0,0,70,105,-7,0,0
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @kernels {
    gpu.func @main(%a: memref<?x5xf32>, %out: memref<4x6xf32>, %at: memref<2xi32>)
        kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %c3 = arith.constant 3 : index
      %pad = arith.constant -1.0 : f32
      %pair = vector.load %at[%c0] : memref<2xi32>, vector<2xi32>
      %indices = arith.index_cast %pair : vector<2xi32> to vector<2xindex>
      %i, %j = vector.to_elements %indices : vector<2xindex>
      %tile = vector.transfer_read %a[%i, %j], %pad {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<?x5xf32>, vector<3x5xf32>
      %column = vector.transfer_read %a[%c0, %i], %pad {permutation_map = affine_map<(i, j) -> (i, 0)>, in_bounds = [true, true]}
          : memref<?x5xf32>, vector<3x5xf32>
      %scaled = arith.mulf %tile, %column : vector<3x5xf32>
      %on = vector.create_mask %j, %c3 : vector<3x5xi1>
      vector.mask %on { vector.transfer_write %scaled, %out[%c2, %c1] : vector<3x5xf32>, memref<4x6xf32> } : vector<3x5xi1>
      gpu.return
    }
  }
}
