// WHAT: Tiled affine loops with a ragged edge, a guard, and digits of an index.
// ARG: 30xi32=-11,-4,3,10,-6,1,8,-8,-1,6,-10,-3,4,11,-5,2,9,-7,0,7,-9,-2,5,-11,-4,3,10,-6,1,8
// ARG: 30xi32=0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0
// ARG: 1xi32=0
// WANT: 1 30xi32=0,-1,-5,0,10,10,0,2,-2,0,-6,-10,0,5,1,0,-3,-7,0,8,-11,0,4,0,0,-4,-8,0,7,3
// WANT: 2 1xi32=-5
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @kernels {
    gpu.func @main(%a: memref<5x6xi32>, %out: memref<30xi32>, %sum: memref<1xi32>)
        kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %zero = arith.constant 0 : i32
      %total = affine.for %tile = 0 to 5 step 2 iter_args(%acc = %zero) -> i32 {
        affine.for %i = affine_map<(d) -> (d)>(%tile) to min affine_map<(d) -> (d + 2, 5)>(%tile) {
          affine.parallel (%j) = (0) to (6) {
            affine.if affine_set<(i, j) : ((i - j) mod 3 == 0)>(%i, %j) {
            } else {
              %x = affine.load %a[%i, (%j - 4) mod 6] : memref<5x6xi32>
              %at = affine.linearize_index [%j, %i] by (6, 5) : index
              memref.store %x, %out[%at] : memref<30xi32>
            }
          }
        }
        %n = affine.apply affine_map<(d) -> ((d - 3) floordiv 2 + d ceildiv 3 + 9)>(%tile)
        %at:2 = affine.delinearize_index %n into (5, 6) : index, index
        %x = memref.load %a[%at#0, %at#1] : memref<5x6xi32>
        %next = arith.addi %acc, %x : i32
        affine.yield %next : i32
      }
      affine.store %total, %sum[0] : memref<1xi32>
      gpu.return
    }
  }
}
