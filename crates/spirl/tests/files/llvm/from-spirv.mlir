// RUN: opt --convert-spirv-to-llvm %s | opt
!block = !spirv.ptr<!spirv.struct<(i32 [0], !spirv.rtarray<vector<3xf32>, stride=12> [16]), Block>, StorageBuffer>
spirv.module Logical GLSL450 {
  // LLVM would give these elements a stride of 16, so they are addressed by bytes.
  spirv.GlobalVariable @data bind(0, 1) : !block
  spirv.func @main(%i: i32, %x: f32) "DontInline" {
    %c0 = spirv.Constant 0 : i32
    %c1 = spirv.Constant 1 : i32
    %data = spirv.mlir.addressof @data : !block
    %counter = spirv.AccessChain %data[%c0] : !block, i32 -> !spirv.ptr<i32, StorageBuffer>
    %old = spirv.AtomicIIncrement <Device> <None> %counter : !spirv.ptr<i32, StorageBuffer>
    %seen = spirv.AtomicCompareExchange <Device> <None> <None> %counter, %i, %old : !spirv.ptr<i32, StorageBuffer>
    // MLIR 22 drops a selection of two blocks with the ops in it, and cannot lower its results.
    %picked = spirv.mlir.selection -> i32 {
      spirv.Store "StorageBuffer" %counter, %seen : i32
      spirv.Switch %i : i32, [default: ^merge(%old : i32), 7: ^merge(%i : i32)]
    ^merge(%value: i32):
      spirv.mlir.merge %value : i32
    }
    %place = spirv.AccessChain %data[%c1, %picked] : !block, i32, i32 -> !spirv.ptr<vector<3xf32>, StorageBuffer>
    %v = spirv.Load "StorageBuffer" %place : vector<3xf32>
    %wrapped = spirv.FMod %v, %v : vector<3xf32>
    spirv.Store "StorageBuffer" %place, %wrapped : vector<3xf32>
    spirv.MemoryBarrier <Device>, <AcquireRelease|UniformMemory>
    %sum = spirv.GroupNonUniformFAdd <Subgroup> <Reduce> %x : f32 -> f32
    spirv.Return
  }
  // MLIR 22 lets the bits of %new spill out of the field, and gives poison for a count of 0 or 32.
  // For `Const` it writes `readnone`, which LLVM no longer accepts on a function.
  spirv.func @field(%base: i32, %new: i32, %offset: i32, %count: i32) -> i32 "Inline|Const" {
    %0 = spirv.BitFieldInsert %base, %new, %offset, %count : i32, i32, i32
    spirv.ReturnValue %0 : i32
  }
  spirv.func @composites(%x: si32, %v: vector<2xf32>) "None" {
    %table = spirv.Constant [dense<1.0> : vector<2xf32>, dense<2.0> : vector<2xf32>] : !spirv.array<2 x vector<2xf32>>
    %one = spirv.CompositeExtract %table[0 : i32, 1 : i32] : !spirv.array<2 x vector<2xf32>>
    %dot = spirv.Dot %v, %v : vector<2xf32> -> f32
    %changed = spirv.CompositeInsert %dot, %table[1 : i32, 0 : i32] : f32 into !spirv.array<2 x vector<2xf32>>
    %three = spirv.CompositeConstruct %v, %dot : (vector<2xf32>, f32) -> vector<3xf32>
    %both = spirv.IAddCarry %x, %x : !spirv.struct<(si32, si32)>
    %top = spirv.BitCount %x : si32
    %size = spirv.GL.SAbs %x : si32
    %fused = spirv.GL.Fma %dot, %dot, %dot : f32
    spirv.Return
  }
}
