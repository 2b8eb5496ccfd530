// Sums and maxima of 64-bit counters across a subgroup, on a target without Int64.
// ARG: 8xi64=1099511627781,-8589934592,4294967295,4294967295,1099511627783,-1,3,2147483648
// ARG: 2xi64
// WANT: 1 2xi64=2201170739212,1099511627783
gpu.module @kernels [#spirv.target_env<#spirv.vce<v1.3, [Shader, GroupNonUniformArithmetic], [SPV_KHR_storage_buffer_storage_class]>,
    #spirv.resource_limits<subgroup_size = 8>>] {
  gpu.func @main(%counts: memref<8xi64>, %totals: memref<2xi64>) kernel
      attributes {known_block_size = array<i32: 8, 1, 1>} {
    %i = gpu.global_id x
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %own = memref.load %counts[%i] : memref<8xi64>
    %sum = gpu.subgroup_reduce add %own : (i64) -> i64
    %most = gpu.subgroup_reduce maxsi %own : (i64) -> i64
    %is_first = arith.cmpi eq, %i, %c0 : index
    scf.if %is_first {
      memref.store %sum, %totals[%c0] : memref<2xi64>
      memref.store %most, %totals[%c1] : memref<2xi64>
    }
    gpu.return
  }
}
