// A break and a continue from inside an if are plain branches, and a value outlives its loop as a result.
// RUN: translate --no-implicit-module --test-spirv-roundtrip %s
// RUN: opt --no-implicit-module --canonicalize --cse %s
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {
  spirv.func @search(%limit: i32, %stop: i1, %skip: i1) -> i32 "None" {
    %one = spirv.Constant 1 : i32
    %found = spirv.mlir.loop control(MaxIterations, 9) -> i32 {
      spirv.Branch ^header(%one : i32)
    ^header(%i: i32):
      %more = spirv.SLessThan %i, %limit : i32
      spirv.BranchConditional %more, ^body, ^merge
    ^body:
      %if = spirv.mlir.selection_header control(Flatten)
      spirv.BranchConditional %stop, ^leave, ^rest
    ^leave:
      spirv.BranchConditional %skip, ^continue, ^merge
    ^rest:
      spirv.mlir.selection_merge %if
      spirv.Branch ^continue
    ^continue:
      spirv.mlir.continue_target
      %next = spirv.IAdd %i, %one : i32
      spirv.Branch ^back
    ^back:
      spirv.Branch ^header(%next : i32)
    ^merge:
      spirv.mlir.merge %i : i32
    }
    spirv.ReturnValue %found : i32
  }
}
