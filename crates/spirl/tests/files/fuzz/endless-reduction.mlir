// RUN: opt --canonicalize --lift-cf-to-scf %s
func.func @never_yields(%own: i32) -> i32 {
  %all = gpu.all_reduce %own uniform {
  ^bb0(%lhs: i32, %rhs: i32):
    cf.br ^spin
  ^spin:
    cf.br ^spin
  ^exit:
    gpu.yield %lhs : i32
  } : (i32) -> i32
  return %all : i32
}
