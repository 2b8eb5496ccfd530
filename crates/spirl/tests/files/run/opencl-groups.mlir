// RUN: run %s --groups 1 --arg 1xi32 --arg 2xf32=5
// The invocation at (1, 2) has the number 5, and a vector of zeros is its own normal.
spirv.module Physical64 OpenCL requires #spirv.vce<v1.0, [Kernel, Addresses, Groups], []> {
  spirv.GlobalVariable @id built_in("LocalInvocationIndex") : !spirv.ptr<i32, Input>
  spirv.func @main(%out: !spirv.ptr<i32, CrossWorkgroup>, %normal: !spirv.ptr<vector<2xf32>, CrossWorkgroup>) "None" {
    %id = spirv.mlir.addressof @id : !spirv.ptr<i32, Input>
    %i = spirv.Load "Input" %id : i32
    %source = spirv.Constant dense<[1, 2]> : vector<2xi32>
    %number = spirv.GroupBroadcast <Workgroup> %i, %source : i32, vector<2xi32>
    spirv.Store "CrossWorkgroup" %out, %number : i32
    %zeros = spirv.Constant dense<0.0> : vector<2xf32>
    %same = spirv.CL.normalize(%zeros) : (vector<2xf32>) -> vector<2xf32>
    spirv.Store "CrossWorkgroup" %normal, %same : vector<2xf32>
    spirv.Return
  }
  spirv.EntryPoint "Kernel" @main, @id
  spirv.ExecutionMode @main "LocalSize", 2, 3, 1
}
