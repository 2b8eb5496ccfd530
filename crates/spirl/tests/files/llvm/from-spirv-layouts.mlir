// RUN: opt --convert-spirv-to-llvm --cse %s
!matrix = !spirv.matrix<2 x vector<2xf32>>
!block = !spirv.ptr<!spirv.struct<(!matrix [16, RowMajor, MatrixStride=16], !spirv.rtarray<f32, stride=8> [48]), Block>, StorageBuffer>
!table = !spirv.array<@length x i32>
spirv.module Logical GLSL450 {
  spirv.SpecConstant @length spec_id(0) = 2 : i32
  spirv.GlobalVariable @block bind(0, 0) : !block
  spirv.GlobalVariable @start initializer(@length) : !spirv.ptr<i32, Private>
  spirv.GlobalVariable @table : !spirv.ptr<!table, Workgroup>

  // The elements of a column of a row-major matrix lie apart.
  spirv.func @column(%index: i32) -> vector<2xf32> "None" {
    %zero = spirv.Constant 0 : i32
    %block = spirv.mlir.addressof @block : !block
    %matrix = spirv.AccessChain %block[%zero] : !block, i32 -> !spirv.ptr<!matrix, StorageBuffer>
    %column = spirv.AccessChain %matrix[%index] : !spirv.ptr<!matrix, StorageBuffer>, i32 -> !spirv.ptr<vector<2xf32>, StorageBuffer>
    %value = spirv.Load "StorageBuffer" %column : vector<2xf32>
    spirv.ReturnValue %value : vector<2xf32>
  }

  spirv.func @count() -> i32 "None" {
    %block = spirv.mlir.addressof @block : !block
    %count = spirv.ArrayLength(%block, 1) : (!block) -> i32
    spirv.ReturnValue %count : i32
  }

  spirv.func @copy(%from: !spirv.ptr<i32, Function>, %step: i32) "None" {
    %to = spirv.mlir.addressof @start : !spirv.ptr<i32, Private>
    %next = spirv.PtrAccessChain %from[%step] : !spirv.ptr<i32, Function>, i32 -> !spirv.ptr<i32, Function>
    spirv.CopyMemory "Private" %to, "Function" %next : i32
    spirv.Return
  }

  spirv.func @product(%m: !matrix, %v: vector<2xf32>) -> f32 "None" {
    %moved = spirv.MatrixTimesVector %m, %v : !matrix, vector<2xf32> -> vector<2xf32>
    %size = spirv.GL.Length %moved : vector<2xf32> -> f32
    %angle = spirv.GL.Asinh %size : f32
    spirv.ReturnValue %angle : f32
  }
}
