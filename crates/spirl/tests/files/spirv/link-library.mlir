// link-library.spv is what --serialize-spirv makes of this, so both commands print the same.
// RUN: translate --no-implicit-module --test-spirv-roundtrip %s
// RUN: translate --deserialize-spirv link-library.spv
spirv.module Logical GLSL450 requires #spirv.vce<v1.4, [Shader, Linkage], []> {
  spirv.GlobalVariable @state : !spirv.ptr<f32, Private>
  spirv.func @length(%p: !spirv.struct<Vec, (f32, f32)>) -> f32 "None" attributes {
    linkage_attributes = #spirv.linkage_attributes<linkage_name = "norm", linkage_type = <Export>>
  } {
    %state = spirv.mlir.addressof @state : !spirv.ptr<f32, Private>
    %0 = spirv.Load "Private" %state : f32
    spirv.ReturnValue %0 : f32
  }
}
