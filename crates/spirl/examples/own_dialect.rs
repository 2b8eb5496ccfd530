//! Adds a dialect with one op and a pass that lowers it, and compiles a kernel that uses them.

use spirl::Session;
use spirl::dialects::arith;
use spirl::ir::prelude::*;
use spirl::pass::{Pass, PassDef};

static DIALECT: Dialect = Dialect::new("demo", &[OPS]);

// The parser, the printer and the verifier follow from this.
ops! { DIALECT;
    /// A float times itself.
    SQUARE "demo.square" = OpSpec::NEW
        .operands(&[one("input", ANY_FLOAT)])
        .results(&[one("result", ANY_FLOAT)])
        .with(Traits::PURE.and(Traits::SAME_TYPES))
        .format("$input attr-dict `:` type($result)");
}

static LOWER: PassDef = PassDef::new("lower-demo", "Turn demo ops into arith ops", lower);

fn lower(pass: &mut Pass) -> Result {
    pass.for_each_body(|b| {
        for op in b.walk().filter(|&op| b.is(op, &SQUARE)).collect::<Vec<_>>() {
            let input = b.operand(op, 0);
            b.before(op).replace_with(op, &arith::MULF, &[input, input], &[]);
        }
        Ok(())
    })
}

const TEXT: &str = "
gpu.module @kernels {
  gpu.func @square(%x: memref<f32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %old = memref.load %x[] : memref<f32>
    %new = demo.square %old : f32
    memref.store %new, %x[] : memref<f32>
    gpu.return
  }
}";

fn main() -> spirl::Result {
    let session = Session::new().with_dialect(&DIALECT).with_pass(&LOWER);
    let mut module = session.parse(TEXT)?;
    session.run_passes(&mut module, "lower-demo,cse")?;
    assert!(module.to_string().contains("arith.mulf"));
    print!("{module}");
    println!("{} words", session.compile(module, &Default::default())?.len());
    Ok(())
}
