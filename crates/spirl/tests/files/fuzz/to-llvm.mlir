// RUN: opt --split-input-file --convert-spirv-to-llvm --mlir-print-op-on-diagnostic=false %s
spirv.func @cross_of_scalars(%x: f32) -> f32 "None" {
  %0 = spirv.GL.Cross %x, %x : f32
  spirv.ReturnValue %0 : f32
}
// -----
spirv.func @huge_splat() "None" {
  %0 = spirv.Constant dense<4> : tensor<2147483647xi32> : !spirv.array<2147483647 x i32>
  spirv.Return
}
// -----
spirv.func @huge_nest() "None" {
  %0 = spirv.EXT.ConstantCompositeReplicate [1 : i32] : !spirv.array<60000 x !spirv.array<60000 x i32>>
  spirv.Return
}
