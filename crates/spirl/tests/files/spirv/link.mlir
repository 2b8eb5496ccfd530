// The library is the binary of link-library.mlir.
// RUN: translate --no-implicit-module --serialize-spirv %s | link - link-library.spv | opt
// RUN: translate --no-implicit-module --serialize-spirv %s | link -
// RUN: link link-library.spv link-library.spv
// RUN: link %s
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {
  spirv.GlobalVariable @state : !spirv.ptr<f32, Private>
  spirv.func @norm(!spirv.struct<Point, (f32, f32)>) -> f32 "None" attributes {
    linkage_attributes = #spirv.linkage_attributes<linkage_name = "norm", linkage_type = <Import>>
  }
  spirv.func @main() "None" {
    %p = spirv.Undef : !spirv.struct<Point, (f32, f32)>
    %0 = spirv.FunctionCall @norm(%p) : (!spirv.struct<Point, (f32, f32)>) -> f32
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
