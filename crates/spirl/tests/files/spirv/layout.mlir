// A stride is a multiple of the alignment, and a matrix says how its columns lie.
// RUN: opt --decorate-spirv-composite-type-layout %s
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @data : !spirv.ptr<!spirv.struct<(f32, !spirv.array<2 x vector<3xf32>>, !spirv.matrix<2 x vector<3xf32>>, i32)>, StorageBuffer>
}
