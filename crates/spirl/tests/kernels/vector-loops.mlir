// WHAT: Wide vectors pass through for, while, if and a call.
// ARG: 24xi32=-8,-3,2,7,-5,0,5,-7,-2,3,8,-4,1,6,-6,-1,4,-8,-3,2,7,-5,0,5
// ARG: 16xi32=0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0
// WANT: 1 16xi32=-64,-40,120,8,32,56,-56,-32,48,-104,16,0,120,-32,-48,72
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @kernels {
    func.func @double(%v: vector<2x8xi32>) -> vector<2x8xi32> {
      %twice = arith.addi %v, %v : vector<2x8xi32>
      return %twice : vector<2x8xi32>
    }
    gpu.func @main(%a: memref<3x8xi32>, %out: memref<2x8xi32>)
        kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c3 = arith.constant 3 : index
      %zeros = arith.constant dense<0> : vector<2x8xi32>
      %pad = arith.constant 0 : i32
      %sum = scf.for %i = %c0 to %c3 step %c1 iter_args(%acc = %zeros) -> vector<2x8xi32> {
        %rows = vector.transfer_read %a[%i, %c0], %pad : memref<3x8xi32>, vector<2x8xi32>
        %is_middle = arith.cmpi eq, %i, %c1 : index
        %term = scf.if %is_middle -> vector<2x8xi32> {
          %twice = func.call @double(%rows) : (vector<2x8xi32>) -> vector<2x8xi32>
          scf.yield %twice : vector<2x8xi32>
        } else {
          scf.yield %rows : vector<2x8xi32>
        }
        %next = arith.addi %acc, %term : vector<2x8xi32>
        scf.yield %next : vector<2x8xi32>
      }
      %limit = arith.constant 100 : i32
      %grown = scf.while (%v = %sum) : (vector<2x8xi32>) -> vector<2x8xi32> {
        %top = vector.multi_reduction <maxsi>, %v, %pad [0, 1] : vector<2x8xi32> to i32
        %is_small = arith.cmpi slt, %top, %limit : i32
        scf.condition(%is_small) %v : vector<2x8xi32>
      } do {
      ^bb0(%v: vector<2x8xi32>):
        %twice = func.call @double(%v) : (vector<2x8xi32>) -> vector<2x8xi32>
        scf.yield %twice : vector<2x8xi32>
      }
      vector.transfer_write %grown, %out[%c0, %c0] : vector<2x8xi32>, memref<2x8xi32>
      gpu.return
    }
  }
}
