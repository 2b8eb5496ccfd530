// WHAT: A vector of five and one of no dimensions are block arguments of a loop written with branches.
// ARG: 5xf32=1,2,3,4,5
// ARG: 6xf32=0,0,0,0,0,0
// WANT: 1 6xf32=49,212,279,164,80,320
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @kernels {
    gpu.func @main(%a: memref<5xf32>, %out: memref<6xf32>)
        kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c3 = arith.constant 3 : index
      %c5 = arith.constant 5 : index
      %start = vector.load %a[%c0] : memref<5xf32>, vector<5xf32>
      %none = arith.constant dense<0.0> : vector<f32>
      cf.br ^head(%c0, %start, %none : index, vector<5xf32>, vector<f32>)
      ^head(%i: index, %v: vector<5xf32>, %total: vector<f32>):
      %more = arith.cmpi ult, %i, %c3 : index
      cf.cond_br %more, ^body, ^done
      ^body:
      %turned = vector.shuffle %v, %v [1, 2, 3, 4, 0] : vector<5xf32>, vector<5xf32>
      %next = vector.fma %turned, %start, %v : vector<5xf32>
      %picked = vector.extract %next[%i] : f32 from vector<5xf32>
      %single = vector.broadcast %picked : f32 to vector<f32>
      %sum = arith.addf %total, %single : vector<f32>
      %j = arith.addi %i, %c1 : index
      cf.br ^head(%j, %next, %sum : index, vector<5xf32>, vector<f32>)
      ^done:
      vector.store %v, %out[%c0] : memref<6xf32>, vector<5xf32>
      %x = vector.extract %total[] : f32 from vector<f32>
      memref.store %x, %out[%c5] : memref<6xf32>
      gpu.return
    }
  }
}
