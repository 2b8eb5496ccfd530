// The loop's region is made before the outer selection's, so it comes before the inner selection, as in MLIR.
// RUN: translate --no-implicit-module --test-spirv-roundtrip %s
// RUN: translate --no-implicit-module --serialize-spirv --deserialize-spirv --spirv-structurize-control-flow=false %s
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  spirv.func @f(%p: i1, %x: si32, %y: i32) "None" {
    %true = spirv.Constant true
    spirv.mlir.selection {
      spirv.BranchConditional %true, ^first, ^second
    ^first:
      spirv.mlir.selection {
        spirv.BranchConditional %true, ^arm, ^merge
      ^arm:
        %held = spirv.GL.SClamp(%x, %y, %y) : (si32, i32, i32) -> si32
        spirv.Branch ^merge
      ^merge:
        spirv.mlir.merge
      }
      spirv.Branch ^end
    ^second:
      spirv.mlir.loop {
        spirv.Branch ^header
      ^header:
        spirv.Branch ^continue
      ^continue:
        spirv.BranchConditional %p, ^header, ^merge
      ^merge:
        spirv.mlir.merge
      }
      spirv.Branch ^end
    ^end:
      spirv.mlir.merge
    }
    spirv.Return
  }
}
