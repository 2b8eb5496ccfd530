// A call in the block that branches back keeps that block's start as the continue target.
// RUN: opt --no-implicit-module --inline=default-pipeline= %s
spirv.module Logical GLSL450 {
  spirv.func @step() "None" {
    spirv.Branch ^done
  ^done:
    spirv.Return
  }
  spirv.func @discard() "None" {
    spirv.Kill
  }
  spirv.func @repeat(%c: i1) "None" {
    spirv.mlir.loop {
      spirv.Branch ^header
    ^header:
      spirv.BranchConditional %c, ^continue, ^merge
    ^continue:
      spirv.FunctionCall @step() : () -> ()
      spirv.FunctionCall @discard() : () -> ()
      spirv.Branch ^header
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }
}
