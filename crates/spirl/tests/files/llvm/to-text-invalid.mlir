// RUN: translate --mlir-to-llvmir --split-input-file %s
func.func @other_dialect() {
  return
}

// -----
llvm.func @other_op(%x: i32) -> i32 {
  %0 = arith.addi %x, %x : i32
  llvm.return %0 : i32
}

// -----
llvm.mlir.global external @twice(1 : i32) : i32
module {
  llvm.mlir.global external @twice(2 : i32) : i32
}

// -----
llvm.mlir.global external @mistyped(1.0 : f32) : f64
