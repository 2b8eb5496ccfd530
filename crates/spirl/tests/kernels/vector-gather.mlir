// WHAT: Gather, scatter, compress and expand under a mask that depends on the data.
// ARG: 8xi32=3,-1,0,7,-5,2,5,-2
// ARG: 8xi32=1,11,21,31,41,51,61,71
// ARG: 32xi32=0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0
// WANT: 2 32xi32=31,0,1,71,0,21,51,0,2,0,5,0,0,6,0,3,3,0,7,2,5,0,0,0,11,9,21,31,9,41,51,9
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @kernels {
    gpu.func @main(%a: memref<8xi32>, %table: memref<8xi32>, %out: memref<32xi32>)
        kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c8 = arith.constant 8 : index
      %c16 = arith.constant 16 : index
      %c24 = arith.constant 24 : index
      %zeros = arith.constant dense<0> : vector<8xi32>
      %nines = arith.constant dense<9> : vector<8xi32>
      %v = vector.load %a[%c0] : memref<8xi32>, vector<8xi32>
      %on = arith.cmpi sge, %v, %zeros : vector<8xi32>
      %found = vector.gather %table[%c0][%v], %on, %nines : memref<8xi32>, vector<8xi32>, vector<8xi1>, vector<8xi32> into vector<8xi32>
      vector.maskedstore %out[%c0], %on, %found : memref<32xi32>, vector<8xi1>, vector<8xi32>
      %steps = vector.step : vector<8xindex>
      %lanes = arith.index_cast %steps : vector<8xindex> to vector<8xi32>
      vector.scatter %out[%c8][%v], %on, %lanes : memref<32xi32>, vector<8xi32>, vector<8xi1>, vector<8xi32>
      vector.compressstore %out[%c16], %on, %v : memref<32xi32>, vector<8xi1>, vector<8xi32>
      %spread = vector.expandload %table[%c1], %on, %nines : memref<8xi32>, vector<8xi1>, vector<8xi32> into vector<8xi32>
      vector.store %spread, %out[%c24] : memref<32xi32>, vector<8xi32>
      gpu.return
    }
  }
}
