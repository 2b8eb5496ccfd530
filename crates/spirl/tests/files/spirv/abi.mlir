// An entry point lists what its callees use too, as its final version demands, and all that is needed is declared.
// RUN: opt --spirv-lower-abi-attrs --spirv-update-vce %s
!points = !spirv.ptr<!spirv.struct<(!spirv.array<4 x vector<3xf32>>)>, StorageBuffer>
spirv.module Logical GLSL450 attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.5, [Shader, Int64, Int64Atomics, GroupUniformArithmeticKHR, GroupNonUniformArithmetic, StorageBuffer8BitAccess], []>, #spirv.resource_limits<>>} {
  spirv.GlobalVariable @id built_in("GlobalInvocationId") : !spirv.ptr<vector<3xi32>, Input>
  spirv.func @helper(%wide: !spirv.ptr<i64, Workgroup>, %byte: !spirv.ptr<i8, StorageBuffer>) "None" {
    %id = spirv.mlir.addressof @id : !spirv.ptr<vector<3xi32>, Input>
    %0 = spirv.AtomicIIncrement <Workgroup> <None> %wide : !spirv.ptr<i64, Workgroup>
    %1 = spirv.Load "StorageBuffer" %byte : i8
    %2 = spirv.SConvert %1 : i8 to i32
    %3 = spirv.KHR.GroupIMul <Workgroup> <Reduce> %2 {no_signed_wrap} : i32
    spirv.Return
  }
  spirv.func @main(%points: !points {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0)>}) "None"
      attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 1, 1]>} {
    %zero = spirv.Constant 0 : i32
    %all = spirv.AccessChain %points[%zero] : !points, i32 -> !spirv.ptr<!spirv.array<4 x vector<3xf32>>, StorageBuffer>
    %0 = spirv.Load "StorageBuffer" %all : !spirv.array<4 x vector<3xf32>>
    %wide = spirv.Undef : !spirv.ptr<i64, Workgroup>
    %byte = spirv.Undef : !spirv.ptr<i8, StorageBuffer>
    spirv.FunctionCall @helper(%wide, %byte) : (!spirv.ptr<i64, Workgroup>, !spirv.ptr<i8, StorageBuffer>) -> ()
    spirv.Return
  }
}
