// WHAT: Buffers of wide vectors, a type cast, a scan, and a constant tensor.
// ARG: 16xi32=1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16
// ARG: 16xi32=0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0
// WANT: 0 16xi32=100,109,119,130,200,213,227,242,9,10,11,12,13,14,15,16
// WANT: 1 16xi32=29,10,11,12,13,14,15,16,9,10,11,12,13,14,15,16
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @kernels {
    gpu.func @main(%a: memref<2xvector<8xi32>>, %out: memref<2x8xi32>)
        kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %v = memref.load %a[%c1] : memref<2xvector<8xi32>>
      %rows = vector.shape_cast %v : vector<8xi32> to vector<2x4xi32>
      %start = arith.constant dense<[100, 200]> : vector<2xi32>
      %before, %last = vector.scan <add>, %rows, %start {inclusive = false, reduction_dim = 1} : vector<2x4xi32>, vector<2xi32>
      %flat = vector.shape_cast %before : vector<2x4xi32> to vector<8xi32>
      memref.store %flat, %a[%c0] : memref<2xvector<8xi32>>
      %both = vector.broadcast %v : vector<8xi32> to vector<2x8xi32>
      %whole = vector.type_cast %out : memref<2x8xi32> to memref<vector<2x8xi32>>
      memref.store %both, %whole[] : memref<vector<2x8xi32>>
      %primes = arith.constant dense<[2, 3, 5, 7, 11, 13, 17, 19, 23, 29]> : tensor<10xi32>
      %nine = vector.extract %v[0] : i32 from vector<8xi32>
      %i = arith.index_cast %nine : i32 to index
      %prime = tensor.extract %primes[%i] : tensor<10xi32>
      memref.store %prime, %out[%c0, %c0] : memref<2x8xi32>
      gpu.return
    }
  }
}
