// A reduction by a region, which has a loop of its own.
// ARG: 4xi32=12,18,48,30
// WANT: 0 4xi32=6,6,6,6
gpu.module @kernels {
  gpu.func @main(%n: memref<4xi32>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.global_id x
    %own = memref.load %n[%i] : memref<4xi32>
    %gcd = gpu.all_reduce %own uniform {
    ^bb0(%lhs: i32, %rhs: i32):
      cf.br ^test(%lhs, %rhs : i32, i32)
    ^test(%a: i32, %b: i32):
      %zero = arith.constant 0 : i32
      %done = arith.cmpi eq, %b, %zero : i32
      cf.cond_br %done, ^exit, ^step
    ^exit:
      gpu.yield %a : i32
    ^step:
      %rest = arith.remui %a, %b : i32
      cf.br ^test(%b, %rest : i32, i32)
    } : (i32) -> i32
    memref.store %gcd, %n[%i] : memref<4xi32>
    gpu.return
  }
}
