//! Generators of the inputs that are not kernels: functions of one dialect's ops, and awkward shapes.

use std::fmt::Write;

use fastrand::Rng;

/// Opens a module for a target with every scalar type.
const MODULE: &str = "module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, Int8, Int16, \
                      Int64, Float16, Float64], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {\n";

/// Functions that pass a value through many steps.
///
/// A step takes `%in` and defines `%out`. In it, `$` is the step's number and `N` a random digit from 1 to 9.
pub struct Chain {
    /// The type of the value.
    pub ty: &'static str,
    /// More arguments, each after a comma.
    pub arguments: &'static str,
    pub step: &'static str,
}

/// `template` with a random digit for each ` N`, `<N` and `[N`.
fn with_digits(template: &str, rng: &mut Rng) -> String {
    let mut previous = ' ';
    let digit = |c| {
        if matches!((std::mem::replace(&mut previous, c), c), (' ' | '<' | '[', 'N')) { rng.char('1'..='9') } else { c }
    };
    template.chars().map(digit).collect()
}

impl Chain {
    /// A module of `functions` functions, each with `steps` steps.
    pub fn generate(&self, seed: u64, functions: usize, steps: usize) -> String {
        let (Self { ty, arguments, step }, mut rng) = (self, Rng::with_seed(seed));
        let mut text = String::from(MODULE);
        for function in 0..functions {
            let _ = writeln!(text, "func.func @f{function}(%v0: {ty}{arguments}) -> {ty} {{");
            for number in 0..steps {
                let names =
                    [("%in", format!("%v{number}")), ("%out", format!("%v{}", number + 1)), ("$", number.to_string())];
                text += &names.iter().fold(with_digits(step, &mut rng), |step, (from, to)| step.replace(from, to));
            }
            let _ = writeln!(text, "  return %v{steps} : {ty}\n}}");
        }
        text + "}\n"
    }
}

pub const INDEX: Chain = Chain {
    ty: "index",
    arguments: ", %n: index",
    step: "  %c$ = index.constant N
  %a$ = index.add %in, %c$
  %b$ = index.mul %a$, %n
  %d$ = index.divu %b$, %c$
  %out = index.xor %d$, %in
",
};

pub const POISON: Chain = Chain {
    ty: "i32",
    arguments: ", %c: i1",
    step: "  %p$ = ub.poison : i32
  %out = arith.select %c, %in, %p$ : i32
",
};

pub const BRANCHES: Chain = Chain {
    ty: "i32",
    arguments: ", %n: i32",
    step: "  %c$ = arith.cmpi slt, %in, %n : i32
  cf.cond_br %c$, ^then$, ^join$(%in : i32)
^then$:
  %k$ = arith.constant N : i32
  %a$ = arith.addi %in, %k$ : i32
  cf.br ^join$(%a$ : i32)
^join$(%out: i32):
",
};

pub const VECTORS: Chain = Chain {
    ty: "vector<4xf32>",
    arguments: ", %w: vector<4xf32>",
    step: "  %e$ = vector.extract %in[1] : f32 from vector<4xf32>
  %b$ = vector.broadcast %e$ : f32 to vector<4xf32>
  %f$ = vector.fma %in, %b$, %w : vector<4xf32>
  %s$ = vector.shuffle %f$, %w [0, 5, 2, 7] : vector<4xf32>, vector<4xf32>
  %r$ = vector.reduction <add>, %s$ : vector<4xf32> into f32
  %out = vector.insert %r$, %f$[2] : f32 into vector<4xf32>
",
};

pub const TENSORS: Chain = Chain {
    ty: "index",
    arguments: "",
    step: "  %t$ = arith.constant dense<[N, N, N, N]> : tensor<4xi32>
  %e$ = tensor.extract %t$[%in] : tensor<4xi32>
  %out = arith.index_cast %e$ : i32 to index
",
};

pub const COMPLEX: Chain = Chain {
    ty: "complex<f32>",
    arguments: "",
    step: "  %r$ = complex.re %in : complex<f32>
  %i$ = complex.im %in : complex<f32>
  %a$ = arith.addf %r$, %i$ : f32
  %b$ = arith.mulf %r$, %i$ : f32
  %out = complex.create %a$, %b$ : complex<f32>
",
};

pub const AFFINE: Chain = Chain {
    ty: "f32",
    arguments: ", %m: memref<4096xf32>, %n: index",
    step: "  %out = affine.for %i = 0 to %n iter_args(%sum = %in) -> f32 {
    %j = affine.apply affine_map<(d0) -> (d0 * N + N)>(%i)
    %x = affine.load %m[%j] : memref<4096xf32>
    %y = arith.addf %x, %sum : f32
    affine.store %y, %m[%i + N] : memref<4096xf32>
    affine.yield %y : f32
  }
",
};

pub const WIDE: Chain = Chain {
    ty: "i64",
    arguments: ", %n: i64",
    step: "  %a$ = arith.addi %in, %n : i64
  %b$ = arith.muli %a$, %in : i64
  %c$ = arith.xori %b$, %n : i64
  %out = arith.maxsi %c$, %a$ : i64
",
};

pub const DIVISIONS: Chain = Chain {
    ty: "i32",
    arguments: ", %n: i32",
    step: "  %a$ = arith.ceildivsi %in, %n : i32
  %b$ = arith.floordivsi %a$, %n : i32
  %c$ = arith.addi %b$, %in : i32
  %out = arith.maxsi %c$, %a$ : i32
",
};

pub const CASTS: Chain = Chain {
    ty: "i32",
    arguments: "",
    step: "  %a$ = builtin.unrealized_conversion_cast %in : i32 to i64
  %b$ = builtin.unrealized_conversion_cast %a$ : i64 to i32
  %out = arith.muli %b$, %in : i32
",
};

pub const LAUNCHES: Chain = Chain {
    ty: "index",
    arguments: ", %m: memref<?xf32>",
    step: "  %c$ = arith.constant N : index
  %out = arith.addi %in, %c$ : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %out, %gy = %c$, %gz = %c$) threads(%tx, %ty, %tz) in (%sx = %c$, %sy = %c$, %sz = %c$) {
    %i = arith.muli %bx, %c$ : index
    %j = arith.addi %i, %tx : index
    %x = memref.load %m[%j] : memref<?xf32>
    %y = arith.mulf %x, %x : f32
    memref.store %y, %m[%j] : memref<?xf32>
    gpu.terminator
  }
",
};

/// Arithmetic in which every op uses one of two values.
pub const USES: Chain = Chain {
    ty: "i32",
    arguments: ", %n: i32, %c: i1",
    step: "  %k$ = arith.constant N : i32
  %a$ = arith.muli %in, %n : i32
  %b$ = arith.select %c, %a$, %k$ : i32
  %out = arith.xori %b$, %n : i32
",
};

/// Ops of the spirv dialect that its passes rewrite.
pub const COMPOSITES: Chain = Chain {
    ty: "f32",
    arguments: ", %low: f32, %n: i32",
    step: "  %u$ = spirv.Undef : vector<2xf32>
  %a$ = spirv.CompositeInsert %in, %u$[0 : i32] : f32 into vector<2xf32>
  %b$ = spirv.CompositeInsert %low, %a$[1 : i32] : f32 into vector<2xf32>
  %k$ = spirv.Constant dense<N.0> : vector<2xf32>
  %d$ = spirv.Dot %b$, %k$ : vector<2xf32> -> f32
  %c$ = spirv.FOrdLessThan %low, %d$ : f32
  %m$ = spirv.Select %c$, %d$, %low : i1, f32
  %h$ = spirv.FOrdLessThan %m$, %in : f32
  %out = spirv.Select %h$, %m$, %in : i1, f32
  %p$ = spirv.IsNan %out : f32
",
};

/// `count` private functions, of which every other one is called, by a public one.
pub fn symbols(seed: u64, count: usize) -> String {
    let (mut text, mut rng) = (String::new(), Rng::with_seed(seed));
    for number in (0..count).step_by(3) {
        for name in ["used", "unused"] {
            let op = ["addi", "muli", "xori"][rng.usize(..3)];
            let body = format!("  %0 = arith.{op} %x, %y : i32\n  return %0 : i32");
            let _ = writeln!(text, "func.func private @{name}{number}(%x: i32, %y: i32) -> i32 {{\n{body}\n}}");
        }
        let body = format!("  %0 = call @used{number}(%x, %y) : (i32, i32) -> i32\n  return %0 : i32");
        let _ = writeln!(text, "func.func @f{number}(%x: i32, %y: i32) -> i32 {{\n{body}\n}}");
    }
    text
}

/// `count` functions, each of loops and conditionals nested 200 deep.
pub fn nests(_: u64, count: usize) -> String {
    const DEPTH: usize = 200;
    let mut text = String::new();
    for function in 0..count {
        let _ = writeln!(text, "func.func @f{function}(%i0: index, %n: index, %m: memref<?xindex>) {{");
        for level in 0..DEPTH / 2 {
            let next = level + 1;
            let _ = writeln!(text, "scf.for %i{next} = %i{level} to %n step %n {{");
            let _ = writeln!(text, "%c{next} = arith.cmpi ult, %i{next}, %n : index\nscf.if %c{next} {{");
            let _ = writeln!(text, "memref.store %i{next}, %m[%n] : memref<?xindex>");
        }
        text += &("}\n".repeat(DEPTH) + "return\n}\n");
    }
    text
}

fn global(count: usize, ty: &str, value: &str) -> String {
    format!("memref.global constant @data : memref<{count}x{ty}> = dense<{value}>\n")
}

/// One constant in `bytes` bytes of hex.
pub fn hex_constant(seed: u64, bytes: usize) -> String {
    let (mut rng, mut digits) = (Rng::with_seed(seed), String::from("\"0x"));
    (0..bytes / 8).for_each(|_| _ = write!(digits, "{:08X}", rng.u32(..)));
    global(bytes / 8, "i32", &(digits + "\""))
}

/// One constant of `count` floats in decimal.
pub fn decimal_constant(seed: u64, count: usize) -> String {
    let mut rng = Rng::with_seed(seed);
    let numbers: Vec<_> = (0..count).map(|_| format!("{:.6}", rng.f32() - 0.5)).collect();
    global(count, "f32", &format!("[{}]", numbers.join(", ")))
}

/// `count` SPIR-V modules with aliased buffers, and a struct without a layout.
pub fn resources(seed: u64, count: usize) -> String {
    const MODULE: &str = r#"spirv.module Logical GLSL450 {
  spirv.GlobalVariable @floats bind(0, 1) {aliased} : !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32, stride=4> [0])>, StorageBuffer>
  spirv.GlobalVariable @ints bind(0, 1) {aliased} : !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0])>, StorageBuffer>
  spirv.GlobalVariable @plain bind(0, 2) : !spirv.ptr<!spirv.struct<(i32, !spirv.array<N x f32>)>, Uniform>
  spirv.func @copy(%i: i32) "None" {
    %zero = spirv.Constant 0 : i32
    %floats = spirv.mlir.addressof @floats : !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32, stride=4> [0])>, StorageBuffer>
    %ints = spirv.mlir.addressof @ints : !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0])>, StorageBuffer>
    %from = spirv.AccessChain %ints[%zero, %i] : !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0])>, StorageBuffer>, i32, i32 -> !spirv.ptr<i32, StorageBuffer>
    %int = spirv.Load "StorageBuffer" %from : i32
    %float = spirv.ConvertSToF %int : i32 to f32
    %to = spirv.AccessChain %floats[%zero, %int] : !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32, stride=4> [0])>, StorageBuffer>, i32, i32 -> !spirv.ptr<f32, StorageBuffer>
    spirv.Store "StorageBuffer" %to, %float : f32
    spirv.Return
  }
}
"#;
    let mut rng = Rng::with_seed(seed);
    (0..count).map(|_| with_digits(MODULE, &mut rng)).collect()
}
