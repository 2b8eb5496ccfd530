// What inlining and canonicalization have to leave alone.
// RUN: opt --no-implicit-module --inline=default-pipeline= --canonicalize %s
!cell = !spirv.ptr<!spirv.struct<(i32)>, Function>
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage, StorageBuffer16BitAccess, Int16], []> {
  // The module can compute with i16, so its stores become one. It can only store f16, so those stay apart.
  spirv.func @narrow(%c: i1, %p: !spirv.ptr<i16, StorageBuffer>, %a: i16, %b: i16,
                     %q: !spirv.ptr<f16, StorageBuffer>, %x: f16, %y: f16) "None" {
    spirv.mlir.selection {
      spirv.BranchConditional %c, ^then, ^else
    ^then:
      spirv.Store "StorageBuffer" %p, %a : i16
      spirv.Branch ^merge
    ^else:
      spirv.Store "StorageBuffer" %p, %b : i16
      spirv.Branch ^merge
    ^merge:
      spirv.mlir.merge
    }
    spirv.mlir.selection {
      spirv.BranchConditional %c, ^then, ^else
    ^then:
      spirv.Store "StorageBuffer" %q, %x : f16
      spirv.Branch ^merge
    ^else:
      spirv.Store "StorageBuffer" %q, %y : f16
      spirv.Branch ^merge
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }
  // This clears a copy, which inlining would turn into clearing the caller's cell.
  spirv.func @clear(%cell: !cell {spirv.decorations = {func_param_attr = "ByVal"}}) "None" {
    %zero = spirv.Constant [0 : i32] : !spirv.struct<(i32)>
    spirv.Store "Function" %cell, %zero : !spirv.struct<(i32)>
    spirv.Return
  }
  // No phi can take this result.
  spirv.func @same(%cell: !cell) -> !cell "None" {
    spirv.Branch ^end
  ^end:
    spirv.ReturnValue %cell : !cell
  }
  spirv.func @calls(%cell: !cell) "None" {
    %same = spirv.FunctionCall @same(%cell) : (!cell) -> !cell
    spirv.FunctionCall @clear(%same) : (!cell) -> ()
    spirv.Return
  }
}
