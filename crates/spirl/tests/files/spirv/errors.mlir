// RUN: opt --split-input-file --mlir-print-op-on-diagnostic=false %s
func.func @f(%x: f32) {
  %0 = spirv.GL.SmoothStep(%x, %x) : (f32, f32) -> f32
  return
}
// -----
func.func @f(%x: f32) {
  %0 = spirv.ImageGather(%x, %x, %x, "Sideways") : (f32, f32, f32) -> f32
  return
}
// -----
func.func @f() {
  %0 = spirv.mlir.selection_header
  spirv.Return
}
// -----
func.func private @f(!spirv.struct<S, (f32)>, !spirv.struct<S, (i32)>)
// -----
spirv.Global @g = SpecConstantOp("IAdd", 1 : i32) : i32
// -----
func.func @f(%x: i32) {
  %0 = spirv.mlir.selection -> f32 {
    spirv.Branch ^merge
  ^merge:
    spirv.mlir.merge %x : i32
  }
  return
}
// -----
func.func private @holds_itself(!spirv.struct<S, (!spirv.array<2 x !spirv.struct<(!spirv.struct<S>)>>)>)
// -----
func.func private @hold_each_other(!spirv.struct<A, (!spirv.ptr<!spirv.struct<B, (!spirv.struct<A>)>, Uniform>, !spirv.struct<B, (!spirv.ptr<!spirv.struct<A>, Uniform>)>)>)
