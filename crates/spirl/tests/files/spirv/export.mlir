// What MLIR would write as an invalid or different binary.
// RUN: translate --no-implicit-module --split-input-file --test-spirv-roundtrip %s

// Two edges to one block keep their own values.
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {
  spirv.func @pick(%c: i1, %x: i32, %y: i32) -> i32 "None" {
    spirv.BranchConditional %c, ^join(%x : i32), ^join(%y : i32)
  ^join(%v: i32):
    spirv.ReturnValue %v : i32
  }
}

// -----
// A variable in a loop starts afresh each time round.
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {
  spirv.func @count(%c: i1) "None" {
    %zero = spirv.Constant 0 : i32
    spirv.mlir.loop {
      spirv.Branch ^header
    ^header:
      spirv.BranchConditional %c, ^body, ^merge
    ^body:
      %v = spirv.Variable init(%zero) : !spirv.ptr<i32, Function>
      spirv.Branch ^header
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }
}

// -----
// Signless and unsigned are one type, and only the outermost struct of a buffer is a block.
!inner = !spirv.struct<(vector<2xui32> [0], vector<2xi32> [8])>
!buffer = !spirv.ptr<!spirv.struct<(!inner [0])>, StorageBuffer>
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {
  spirv.GlobalVariable @data bind(0, 0) : !buffer
  spirv.func @f() "None" {
    %zero = spirv.Constant 0 : i32
    %data = spirv.mlir.addressof @data : !buffer
    %inner = spirv.AccessChain %data[%zero] : !buffer, i32 -> !spirv.ptr<!inner, StorageBuffer>
    spirv.Return
  }
}

// -----
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {
  spirv.func @table() "None" {
    %c = spirv.Constant dense<7> : tensor<70000xi32> : !spirv.array<70000 x i32>
    spirv.Return
  }
}

// -----
spirv.module Logical Vulkan requires #spirv.vce<v1.3, [Shader, Linkage], []> {
  spirv.func @f(%p: !spirv.ptr<i32, Workgroup>) "None" {
    %0 = spirv.Load "Workgroup" %p ["MakePointerVisible|NonPrivatePointer", <Workgroup>] : i32
    %1 = spirv.Load "Workgroup" %p ["MakePointerVisible"] : i32
    spirv.Return
  }
}
