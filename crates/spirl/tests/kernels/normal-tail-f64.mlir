// Functions of f64, which shaders lack, to twelve digits.
// ARG: 4xf64=0.25,-1.5,3.0,0.001
// ARG: 4xi64
// WANT: 1 4xi64=-9671521876,313598075107,-9282008349382,-128015723
gpu.module @kernels [#spirv.target_env<#spirv.vce<v1.3, [Shader, Float64], [SPV_KHR_storage_buffer_storage_class]>,
    #spirv.resource_limits<subgroup_size = 8>>] {
  gpu.func @main(%x: memref<4xf64>, %digits: memref<4xi64>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.global_id x
    %v = memref.load %x[%i] : memref<4xf64>
    %tail = math.erfc %v : f64
    %log = math.log %tail : f64
    %sine = math.sin %v : f64
    %growth = math.exp %sine : f64
    %angle = math.atan %v : f64
    %term = arith.mulf %growth, %angle : f64
    %sum = arith.addf %log, %term : f64
    %scale = arith.constant 1.0e12 : f64
    %scaled = arith.mulf %sum, %scale : f64
    %rounded = math.round %scaled : f64
    %whole = arith.fptosi %rounded : f64 to i64
    memref.store %whole, %digits[%i] : memref<4xi64>
    gpu.return
  }
}
