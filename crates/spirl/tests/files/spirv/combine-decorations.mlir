// A symbol that is renamed is renamed in the decorations of types too.
// RUN: opt --test-spirv-module-combiner %s
spirv.module Logical GLSL450 {
  spirv.func @size() "None" {
    spirv.Return
  }
}
spirv.module Logical GLSL450 {
  spirv.SpecConstant @size = 64 : i32
  spirv.GlobalVariable @all : !spirv.ptr<!spirv.rtarray<!spirv.sampler, ArrayStrideIdEXT=@size>, UniformConstant>
  spirv.GlobalVariable @one : !spirv.ptr<!spirv.struct<(!spirv.sampler [OffsetIdEXT=@size])>, UniformConstant>
}
