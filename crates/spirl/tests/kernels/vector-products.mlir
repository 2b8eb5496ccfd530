// WHAT: A contraction of bytes into words, an outer product, and masked reductions.
// ARG: 16xi8=-125,-72,-19,34,87,-110,-57,-4,49,102,-95,-42,11,64,117,-80
// ARG: 24xi8=-120,-49,22,93,-76,-5,66,-103,-32,39,110,-59,12,83,-86,-15,56,-113,-42,29,100,-69,2,73
// ARG: 6xi32=0,0,0,0,0,0
// ARG: 4xi32=0,0,0,0
// WANT: 2 6xi32=7727,-23985,-11057,4134,17958,29862
// WANT: 3 4xi32=-1564,14468,26052,131
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @kernels {
    gpu.func @main(%a: memref<2x8xi8>, %b: memref<3x8xi8>, %out: memref<2x3xi32>, %sums: memref<4xi32>)
        kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %c0 = arith.constant 0 : index
      %c3 = arith.constant 3 : index
      %pad = arith.constant 0 : i8
      %ones = arith.constant dense<1> : vector<2x3xi32>
      %x = vector.transfer_read %a[%c0, %c0], %pad : memref<2x8xi8>, vector<2x8xi8>
      %y = vector.transfer_read %b[%c0, %c0], %pad : memref<3x8xi8>, vector<3x8xi8>
      %dots = vector.contract {
          indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>],
          iterator_types = ["parallel", "parallel", "reduction"]
        } %x, %y, %ones : vector<2x8xi8>, vector<3x8xi8> into vector<2x3xi32>
      %left = arith.constant dense<[2, -3]> : vector<2xi32>
      %row = vector.extract %dots[1] : vector<3xi32> from vector<2x3xi32>
      %all = vector.outerproduct %left, %row, %dots : vector<2xi32>, vector<3xi32>
      vector.transfer_write %all, %out[%c0, %c0] : vector<2x3xi32>, memref<2x3xi32>
      %columns = vector.multi_reduction <xor>, %all, %row [0] : vector<2x3xi32> to vector<3xi32>
      vector.store %columns, %sums[%c0] : memref<4xi32>, vector<3xi32>
      %first = vector.extract %x[0] : vector<8xi8> from vector<2x8xi8>
      %on = vector.create_mask %c3 : vector<8xi1>
      %least = vector.mask %on { vector.reduction <minui>, %first : vector<8xi8> into i8 } : vector<8xi1> -> i8
      %wide = arith.extui %least : i8 to i32
      memref.store %wide, %sums[%c3] : memref<4xi32>
      gpu.return
    }
  }
}
