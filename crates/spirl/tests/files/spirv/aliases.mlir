// An i64 starts at every second f32 of a vector, and buffers whose elements are padded stay apart.
// RUN: opt --spirv-unify-aliased-resource %s
!wide = !spirv.ptr<!spirv.struct<(!spirv.rtarray<i64, stride=8> [0])>, StorageBuffer>
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @vectors bind(0, 0) {aliased} : !spirv.ptr<!spirv.struct<(!spirv.rtarray<vector<4xf32>, stride=16> [0])>, StorageBuffer>
  spirv.GlobalVariable @wide bind(0, 0) {aliased} : !wide
  spirv.GlobalVariable @padded bind(0, 1) {aliased} : !spirv.ptr<!spirv.struct<(!spirv.rtarray<vector<2xf32>, stride=16> [0])>, StorageBuffer>
  spirv.GlobalVariable @packed bind(0, 1) {aliased} : !wide
  spirv.func @read(%i: i32) -> i64 "None" {
    %zero = spirv.Constant 0 : i32
    %wide = spirv.mlir.addressof @wide : !wide
    %at = spirv.AccessChain %wide[%zero, %i] : !wide, i32, i32 -> !spirv.ptr<i64, StorageBuffer>
    %0 = spirv.Load "StorageBuffer" %at : i64
    spirv.ReturnValue %0 : i64
  }
}
