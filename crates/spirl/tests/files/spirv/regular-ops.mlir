// The instructions, types and constants that MLIR lacks, and a cast-free form for mixed signedness.
// RUN: translate --no-implicit-module --test-spirv-roundtrip %s
// RUN: opt --no-implicit-module --spirv-unify-signedness %s
!image = !spirv.image<f32, Dim2D, IsDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {
  spirv.SpecConstant @n spec_id(0) = 4 : si32
  spirv.Global @twice = SpecConstantOp("IMul", @n, 2 : i32) : i32
  spirv.GlobalVariable @tile : !spirv.ptr<!spirv.array<@twice x f32>, Workgroup>
  spirv.GlobalVariable @scale initializer(2.0 : f32) : !spirv.ptr<f32, Private>
  spirv.func @f(%image: !image, %sampler: !spirv.sampler, %at: vector<2xf32>, %a: si32, %b: i32) -> f32 "None" {
    %both = spirv.SampledImage(%image, %sampler) : (!image, !spirv.sampler) -> !spirv.sampled_image<!image>
    %half = spirv.Constant 0.5 : f32
    %depth = spirv.ImageSampleDrefImplicitLod(%both, %at, %half, "Bias", %half) {relaxed_precision}
        : (!spirv.sampled_image<!image>, vector<2xf32>, f32, f32) -> f32
    %sum = spirv.OpIAdd(%a, %b) : (si32, i32) -> si32
    %whole = spirv.GL.Trunc(%depth) : (f32) -> f32
    %light = spirv.ConstantComposite [1.0 : f32, #spirv.null] : !spirv.struct<Light, (f32, !spirv.array<2 x f32>)>
    %first = spirv.CompositeExtract %light[0 : i32] : !spirv.struct<Light, (f32, !spirv.array<2 x f32>)>
    spirv.ReturnValue %whole : f32
  }
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main as "other name"
  spirv.ExecutionModeId @main "LocalSizeId" @twice, 1 : i32, 1 : i32
}
