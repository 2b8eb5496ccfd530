// RUN: opt --convert-memref-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts --cse %s
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  // The semantics name the kind of memory.
  func.func @atomic(%m: memref<4xi32, #spirv.storage_class<StorageBuffer>>, %i: index, %x: i32) -> i32 {
    %0 = memref.atomic_rmw addi %x, %m[%i] : (i32, memref<4xi32, #spirv.storage_class<StorageBuffer>>) -> i32
    return %0 : i32
  }
  // Each vector takes 16 bytes.
  func.func @triples(%m: memref<4xvector<3xf32>, #spirv.storage_class<StorageBuffer>>, %i: index) -> vector<3xf32> {
    %0 = memref.load %m[%i] : memref<4xvector<3xf32>, #spirv.storage_class<StorageBuffer>>
    return %0 : vector<3xf32>
  }
  // Each vector takes one word.
  func.func @bytes(%m: memref<8xvector<4xi8>, #spirv.storage_class<StorageBuffer>>, %i: index) -> vector<4xi8> {
    %0 = memref.load %m[%i] : memref<8xvector<4xi8>, #spirv.storage_class<StorageBuffer>>
    return %0 : vector<4xi8>
  }
}
