// What is printed can be read again.
// RUN: opt %s | opt
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @"," : !spirv.ptr<f32, Private>
  spirv.func @f(%p: !spirv.ptr<i32, StorageBuffer, stride=4>, %x: i32, %brain: bf16) "None" {
    spirv.Store "StorageBuffer" %p, %x ["MakePointerAvailable|NonPrivatePointer", <Device>] : i32
        through !spirv.ptr<i32, StorageBuffer, stride=4>
    %q = spirv.Undef : !spirv.ptr<i32, StorageBuffer>
    spirv.INTEL.SubgroupBlockWrite "StorageBuffer" %q, %x : i32
    %half = spirv.FConvert %brain : bf16 to f16
    %comma = spirv.mlir.addressof @"," : !spirv.ptr<f32, Private>
    spirv.CopyMemory "Private" %comma, "Private" %comma : f32
    spirv.CopyMemory "Private" %comma, "Private" %comma ["Volatile"] : f32
    spirv.Return
  }
}
