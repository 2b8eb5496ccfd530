// RUN: translate --mlir-to-llvmir %s
llvm.mlir.global internal constant @"a \"name\"\0A"("bytes\00") : !llvm.array<6 x i8>
llvm.mlir.global external @outside() {addr_space = 3 : i32, alignment = 8 : i64} : f64
llvm.mlir.global private @table(dense<[[1, -2], [3, 4]]> : tensor<2x2xi16>) : !llvm.array<2 x array<2 x i16>>
llvm.mlir.global external @built() : !llvm.struct<packed (ptr, array<2 x f32>)> {
  %0 = llvm.mlir.zero : !llvm.struct<packed (ptr, array<2 x f32>)>
  %1 = llvm.mlir.addressof @table : !llvm.ptr
  %2 = llvm.mlir.constant(0.1 : f32) : f32
  %3 = llvm.insertvalue %1, %0[0] : !llvm.struct<packed (ptr, array<2 x f32>)>
  %4 = llvm.insertvalue %2, %3[1, 1] : !llvm.struct<packed (ptr, array<2 x f32>)>
  llvm.return %4 : !llvm.struct<packed (ptr, array<2 x f32>)>
}
llvm.func spir_funccc @elsewhere(f16, bf16) -> f32 attributes {convergent, no_unwind}

// Edges to one block with different values, and a block that cannot be reached.
llvm.func @edges(%c: i1, %n: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  llvm.cond_br %c weights([3, 1]), ^pick(%n : i32), ^pick(%one : i32)
^pick(%picked: i32):
  llvm.switch %picked : i32, ^end(%n : i32) [
    -1: ^end(%one : i32),
    7: ^pick(%n : i32),
    8: ^never
  ]
^lost(%nothing: i32):
  llvm.br ^end(%nothing : i32)
^never:
  llvm.unreachable
^end(%result: i32):
  llvm.return %result : i32
}

module {
  llvm.func internal @numbers(%x: vector<2xf32>, %i: i64 {llvm.noundef}, %p: !llvm.ptr {llvm.noalias}) -> f32 {
    %odd = llvm.mlir.constant(dense<[0x7FC00001, -0.0]> : vector<2xf32>) : vector<2xf32>
    %0 = llvm.fadd %x, %odd {fastmathFlags = #llvm.fastmath<nnan, contract>} : vector<2xf32>
    %1 = llvm.intr.fma(%0, %x, %x) : (vector<2xf32>, vector<2xf32>, vector<2xf32>) -> vector<2xf32>
    %2 = llvm.shufflevector %1, %x [3, -1] : vector<2xf32>
    %3 = llvm.fcmp "_true" %2, %x : vector<2xf32>
    %4 = llvm.select %3, %2, %x : vector<2xi1>, vector<2xf32>
    %5 = llvm.extractelement %4[%i : i64] : vector<2xf32>
    %6 = llvm.fneg %5 : f32
    %7 = llvm.intr.experimental.constrained.fptrunc %6 upward ignore : f32 to f16
    %8 = llvm.add %i, %i overflow<nsw> : i64
    %9 = llvm.udiv exact %8, %i : i64
    %10 = "llvm.intr.ctlz"(%9) <{is_zero_poison = false}> : (i64) -> i64
    %11 = "llvm.intr.uadd.with.overflow"(%10, %i) : (i64, i64) -> !llvm.struct<(i64, i1)>
    %12 = llvm.extractvalue %11[0] : !llvm.struct<(i64, i1)>
    %13 = llvm.alloca %12 x f32 {alignment = 16 : i64} : (i64) -> !llvm.ptr
    %14 = llvm.getelementptr %p[%i, 1] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.struct<(i8, i64)>
    %15 = llvm.atomicrmw _xor %14, %i acq_rel : !llvm.ptr, i64
    %16 = llvm.cmpxchg %14, %15, %i seq_cst monotonic : !llvm.ptr, i64
    llvm.fence release
    llvm.store volatile %6, %13 {nontemporal} : f32, !llvm.ptr
    %17 = llvm.load %13 atomic acquire {alignment = 4 : i64} : !llvm.ptr -> f32
    llvm.return %17 : f32
  }
}
