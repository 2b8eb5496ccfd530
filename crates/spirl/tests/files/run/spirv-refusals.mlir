// What is refused before a SPIR-V module starts to run.
// RUN: run %s --entry sized --groups 1 --arg 2xi32 --push i32=1
// RUN: run %s --entry sized --groups 1 --arg 3xi32 --push i32=1
// RUN: run %s --entry sized --groups 1 --arg 1xi32 --push i32=1
// RUN: run %s --entry sized --groups 1 --push i32=1
// RUN: run %s --entry sized --groups 1 --arg 2xi32 --bind 0:0=2xi32 --push i32=1
// RUN: run %s --entry sized --groups 1 --arg 2xi32 --arg 2xi32 --push i32=1
// RUN: run %s --entry sized --groups 1 --arg 2xi32
// RUN: run %s --entry sized --groups 1 --arg 2xi32 --push 2xi32=1
// RUN: run %s --entry sized --groups 1 --arg 2xi32 --push i32=1 --spec 3=0
// RUN: run %s --entry sized --groups 1 --arg 2xi32 --push i32=1 --spec 3=x
// RUN: run %s --entry sized --groups 1 --arg 2xi32 --push i32=1 --spec 4=1
// RUN: run %s --entry clock --groups 1
// RUN: run %s --entry image --groups 1
// RUN: run %s --entry built_in --groups 1
// RUN: run %s --entry pixel --groups 1
!buffer = !spirv.ptr<!spirv.struct<(!spirv.array<@n x i32, stride=4> [0])>, StorageBuffer>
!image = !spirv.ptr<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, R32f>, UniformConstant>
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.SpecConstant @n spec_id(3) = 2 : i32
  spirv.GlobalVariable @buffer bind(0, 0) : !buffer
  spirv.GlobalVariable @picture bind(1, 0) : !image
  spirv.GlobalVariable @pushed : !spirv.ptr<!spirv.struct<(i32 [0])>, PushConstant>
  spirv.GlobalVariable @warp built_in("WarpIDNV") : !spirv.ptr<i32, Input>
  spirv.func @sized() "None" {
    %0 = spirv.Constant 0 : i32
    %buffer = spirv.mlir.addressof @buffer : !buffer
    %pushed = spirv.mlir.addressof @pushed : !spirv.ptr<!spirv.struct<(i32 [0])>, PushConstant>
    %block = spirv.Load "PushConstant" %pushed : !spirv.struct<(i32 [0])>
    %index = spirv.CompositeExtract %block[0 : i32] : !spirv.struct<(i32 [0])>
    %n = spirv.mlir.referenceof @n : i32
    %place = spirv.AccessChain %buffer[%0, %index] : !buffer, i32, i32 -> !spirv.ptr<i32, StorageBuffer>
    spirv.Store "StorageBuffer" %place, %n : i32
    spirv.Return
  }
  spirv.func @clock() "None" {
    %scope = spirv.Constant 3 : i32
    %time = spirv.ReadClockKHR(%scope) : (i32) -> i64
    spirv.Return
  }
  spirv.func @image() "None" {
    %picture = spirv.mlir.addressof @picture : !image
    spirv.Return
  }
  spirv.func @built_in() "None" {
    %warp = spirv.mlir.addressof @warp : !spirv.ptr<i32, Input>
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @sized
  spirv.EntryPoint "GLCompute" @clock
  spirv.EntryPoint "GLCompute" @image
  spirv.EntryPoint "GLCompute" @built_in, @warp
  spirv.EntryPoint "Fragment" @image as "pixel"
}
