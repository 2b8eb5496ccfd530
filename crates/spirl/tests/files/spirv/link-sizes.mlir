// A module's WorkgroupSize constant does not resize the entry points of another.
// RUN: translate --no-implicit-module --serialize-spirv %s | link - ../../shaders/reflection.spv | compile --emit json
// RUN: link ../../shaders/specialized.spv ../../shaders/reflection.spv
spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [Shader], []> {
  spirv.SpecConstant @x spec_id(7) = 8 : i32
  spirv.SpecConstantComposite @size (@x, 2 : i32, 1 : i32) {built_in = "WorkgroupSize"} : vector<3xi32>
  spirv.func @wide() "None" {
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @wide
  spirv.ExecutionMode @wide "LocalSize", 1, 1, 1
}
