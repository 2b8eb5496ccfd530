// RUN: compile --emit llvm --module recursive %s
// RUN: compile --emit llvm --module imported %s
// RUN: compile --emit llvm --module huge %s
// RUN: compile --emit llvm --module library %s
spirv.module @recursive Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  spirv.func @main() "None" {
    spirv.FunctionCall @main() : () -> ()
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
}

// A kernel must not reach the functions of the process.
spirv.module @imported Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  spirv.func @abort() "None" attributes {linkage_attributes = #spirv.linkage_attributes<linkage_name = "abort", linkage_type = <Import>>}
  spirv.func @main() "None" {
    spirv.FunctionCall @abort() : () -> ()
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
}

!huge = !spirv.ptr<!spirv.array<2000000000 x i32>, Workgroup>
spirv.module @huge Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  spirv.GlobalVariable @huge : !huge
  spirv.func @main() "None" {
    %one = spirv.Constant 1 : i32
    %all = spirv.mlir.addressof @huge : !huge
    %at = spirv.AccessChain %all[%one] : !huge, i32 -> !spirv.ptr<i32, Workgroup>
    spirv.Store "Workgroup" %at, %one : i32
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
}

spirv.module @library Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
}
