//! Compiles MLIR text to the words of a SPIR-V binary, and shows what an error holds.

use spirl::ir::Source;
use spirl::{CompileOptions, Target};

const TEXT: &str = "
gpu.module @kernels {
  gpu.func @double(%x: memref<64xf32>) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %i = gpu.thread_id x
    %old = memref.load %x[%i] : memref<64xf32>
    %new = arith.addf %old, %old : f32
    memref.store %new, %x[%i] : memref<64xf32>
    gpu.return
  }
}";

fn main() -> spirl::Result {
    let options = CompileOptions { target: Target::named("vulkan1.3").unwrap_or_default(), ..Default::default() };
    let words = spirl::compile(TEXT, &options)?;
    println!("{} words, the first {:#x}", words.len(), words[0]);

    let wrong = Source::new("double.mlir", TEXT.replace("addf", "addi"));
    let error = spirl::compile(wrong, &options).expect_err("addi takes no floats");
    assert_eq!(error.position(), Some(("double.mlir", 6, 12)));
    println!("{error}");
    Ok(())
}
