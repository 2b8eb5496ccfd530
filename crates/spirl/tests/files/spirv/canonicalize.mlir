// The folds and rewrites that differ from MLIR's.
// RUN: opt --canonicalize=region-simplify=aggressive --cse %s
!pair = !spirv.struct<(i32, i32)>
!grid = !spirv.array<2 x vector<2xi32>>
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {
  spirv.SpecConstant @n = 1 : i32
  // The sum comes first, then the carry.
  spirv.func @carry(%x: i32) -> !pair "None" {
    %zero = spirv.Constant 0 : i32
    %0 = spirv.IAddCarry %x, %zero : !pair
    spirv.ReturnValue %0 : !pair
  }
  // An insertion inside the extracted part is not looked through.
  spirv.func @overlap(%x: i32) -> vector<2xi32> "None" {
    %grid = spirv.Constant [dense<1> : vector<2xi32>, dense<2> : vector<2xi32>] : !grid
    %0 = spirv.CompositeInsert %x, %grid[0 : i32, 1 : i32] : i32 into !grid
    %1 = spirv.CompositeExtract %0[0 : i32] : !grid
    spirv.ReturnValue %1 : vector<2xi32>
  }
  // Before 1.4, a choice between vectors takes a vector of conditions.
  spirv.func @stores(%c: i1, %p: !spirv.ptr<vector<2xf32>, Function>, %x: vector<2xf32>, %y: vector<2xf32>) "None" {
    spirv.mlir.selection {
      spirv.BranchConditional %c, ^then, ^else
    ^then:
      spirv.Store "Function" %p, %x : vector<2xf32>
      spirv.Branch ^merge
    ^else:
      spirv.Store "Function" %p, %y : vector<2xf32>
      spirv.Branch ^merge
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }
  // The blocks of a construct are neither merged nor erased.
  spirv.func @arms(%c: i1, %p: !spirv.ptr<i1, Function>, %q: !spirv.ptr<i1, Function>) "None" {
    spirv.mlir.selection {
      spirv.BranchConditional %c, ^then, ^else
    ^then:
      spirv.Store "Function" %p, %c : i1
      spirv.Return
    ^else:
      spirv.Store "Function" %q, %c : i1
      spirv.Return
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }
  // Other invocations are active inside the selection, so the second shuffle stays.
  spirv.func @shuffles(%c: i1, %x: i32, %p: !spirv.ptr<i32, Function>) -> i32 "None" {
    %0 = spirv.GroupNonUniformShuffle <Subgroup> %x, %x : i32, i32
    spirv.mlir.selection {
      spirv.BranchConditional %c, ^then, ^merge
    ^then:
      %1 = spirv.GroupNonUniformShuffle <Subgroup> %x, %x : i32, i32
      spirv.Store "Function" %p, %1 : i32
      spirv.Branch ^merge
    ^merge:
      spirv.mlir.merge
    }
    spirv.ReturnValue %0 : i32
  }
  spirv.func @specialized() -> i32 "None" {
    %n = spirv.mlir.referenceof @n : i32
    %zero = spirv.Constant 0 : i32
    %0 = spirv.SpecConstantOperation wraps "spirv.IAdd"(%n, %zero) : (i32, i32) -> i32
    %1 = spirv.IMul %n, %n : i32
    %2 = spirv.SpecConstantOperation wraps "spirv.IMul"(%0, %0) : (i32, i32) -> i32
    %3 = spirv.ISub %1, %2 : i32
    spirv.ReturnValue %3 : i32
  }
}
