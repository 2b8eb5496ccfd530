// RUN: opt --convert-gpu-to-spirv %s

module attributes {
  gpu.container_module,
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, Groups, GroupNonUniformArithmetic], []>, #spirv.resource_limits<>>
} {
  gpu.module @kernels {
    gpu.func @sum(%x: i32) kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [32, 1, 1]>} {
      %0 = gpu.subgroup_reduce add %x uniform : (i32) -> i32
      gpu.return
    }
  }
}
