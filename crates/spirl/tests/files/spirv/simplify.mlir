// RUN: opt --spirv-rewrite-inserts --spirv-canonicalize-gl --spirv-promote-to-replicated-constants %s
// RUN: opt --spirv-webgpu-prepare %s
spirv.module Logical GLSL450 {
  spirv.SpecConstant @n = 1 : i32
  spirv.SpecConstantComposite @both (@n, @n) : vector<2xi32>
  spirv.func @clamped(%x: i32, %low: i32, %high: i32) -> vector<2xi32> "None" {
    %above = spirv.SLessThan %low, %x : i32
    %raised = spirv.Select %above, %x, %low : i1, i32
    %below = spirv.SLessThan %raised, %high : i32
    %held = spirv.Select %below, %raised, %high : i1, i32
    %0 = spirv.Undef : vector<2xi32>
    %1 = spirv.CompositeInsert %held, %0[0 : i32] : i32 into vector<2xi32>
    %2 = spirv.CompositeInsert %x, %1[1 : i32] : i32 into vector<2xi32>
    %threes = spirv.Constant dense<3> : vector<2xi32>
    %3 = spirv.IMul %2, %threes : vector<2xi32>
    spirv.ReturnValue %3 : vector<2xi32>
  }
  spirv.func @product(%x: i32, %y: i32) -> !spirv.struct<(i32, i32)> "None" {
    %0 = spirv.UMulExtended %x, %y : !spirv.struct<(i32, i32)>
    spirv.ReturnValue %0 : !spirv.struct<(i32, i32)>
  }
}
