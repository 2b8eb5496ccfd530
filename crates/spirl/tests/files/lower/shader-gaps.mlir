// RUN: opt --convert-arith-to-spirv --convert-math-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts --cse %s
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, Int8, Int64, Float64], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  // Only the lowest bit is kept, so 2 is false.
  func.func @index_to_bool(%x: index) -> i1 {
    %0 = arith.index_cast %x : index to i1
    return %0 : i1
  }
  func.func @finite(%x: f32) -> i1 {
    %0 = math.isfinite %x : f32
    return %0 : i1
  }
  func.func @leading_zeros(%x: i64) -> i64 {
    %0 = math.ctlz %x : i64
    return %0 : i64
  }
  func.func @double_exp(%x: f64) -> f64 {
    %0 = math.exp %x : f64
    return %0 : f64
  }
  // The target can store neither type, so both are packed in words of integers.
  func.func @buffers(%halves: memref<8xf16, #spirv.storage_class<StorageBuffer>>, %bytes: memref<8xf8E5M2, #spirv.storage_class<StorageBuffer>>) {
    return
  }
  // A tensor of one element is that element.
  func.func @lone_element() {
    %0 = arith.constant dense<2.5> : tensor<1xf32>
    return
  }
}
