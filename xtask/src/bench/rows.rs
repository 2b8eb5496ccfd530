//! What the benchmark measures: its inputs, and the tasks on each.

use super::kernels::generate as kernels;
use super::shapes::*;

/// A generated file.
pub struct Input {
    pub name: &'static str,
    /// Its text, for a seed and a size.
    pub generate: fn(u64, usize) -> String,
    /// Its usual size, to which its length is proportional.
    pub size: usize,
    /// The commands of spirl that it goes through, untimed, before it is used.
    pub steps: &'static [&'static str],
    /// What is measured on it: `compile`, a translation's flag, or passes between spaces.
    pub tasks: &'static [&'static str],
}

const fn input(name: &'static str, size: usize, generate: fn(u64, usize) -> String) -> Input {
    Input { name, generate, size, steps: &[], tasks: &[] }
}

impl Input {
    const fn after(self, steps: &'static [&'static str]) -> Self {
        Self { steps, ..self }
    }

    const fn tasks(self, tasks: &'static [&'static str]) -> Self {
        Self { tasks, ..self }
    }
}

/// No passes.
pub const PARSE_PRINT: &str = "parse-print";
pub const COMPILE: &str = "compile";
pub const IMPORT: &str = "deserialize-spirv";
pub const EXPORT: &str = "serialize-spirv";
const SIMPLIFY: &str = "canonicalize cse";
const USUAL: &[&str] = &[PARSE_PRINT, SIMPLIFY, COMPILE];
const AWKWARD: &[&str] = &[PARSE_PRINT, SIMPLIFY];

const fn large(name: &'static str) -> Input {
    input(name, 100, |seed, size| kernels(seed, 1, size, 1200))
}

#[rustfmt::skip]
pub const INPUTS: &[Input] = &[
    input("small", 100, |seed, size| kernels(seed, 1, 1, size)).tasks(USUAL),
    input("modules", 400, |seed, size| kernels(seed, size, 1, 300)).tasks(USUAL),
    input("one-kernel", 120_000, |seed, size| kernels(seed, 1, 1, size)).tasks(USUAL),
    large("large").tasks(&[
        PARSE_PRINT, SIMPLIFY, COMPILE, "canonicalize", "cse", "loop-invariant-code-motion", "strip-debuginfo",
        "convert-scf-to-cf", "map-memref-spirv-storage-class", "convert-arith-to-spirv", "convert-math-to-spirv",
        "convert-arith-to-llvm", "test-spirv-entry-point-abi",
    ]),
    large("mapped").after(&["opt --map-memref-spirv-storage-class --convert-math-to-spirv"])
        .tasks(&["convert-memref-to-spirv", "convert-scf-to-spirv", "convert-gpu-to-spirv"]),
    large("lowered").after(&["opt --convert-math-to-spirv --convert-gpu-to-spirv"])
        .tasks(&["spirv.module(spirv-lower-abi-attrs)"]),
    large("interfaced").after(&["opt --convert-math-to-spirv --convert-gpu-to-spirv --spirv-lower-abi-attrs"])
        .tasks(&["spirv.module(spirv-update-vce)"]),
    large("binary").after(&[COMPILE]).tasks(&[IMPORT]),
    large("imported").after(&[COMPILE, "translate --deserialize-spirv"])
        .tasks(&[PARSE_PRINT, SIMPLIFY, EXPORT]),
    input("index", 100, |seed, size| INDEX.generate(seed, size, 240))
        .tasks(&["convert-index-to-spirv", "convert-func-to-spirv", "test-convert-to-spirv"]),
    input("spirv", 100, |seed, size| USES.generate(seed, size, 300))
        .after(&["opt --convert-arith-to-spirv --convert-func-to-spirv"]).tasks(&["convert-spirv-to-llvm"]),
    input("poison", 100, |seed, size| POISON.generate(seed, size, 600)).tasks(&["convert-ub-to-spirv"]),
    input("branches", 100, |seed, size| BRANCHES.generate(seed, size, 240))
        .tasks(&["convert-cf-to-spirv", "lift-cf-to-scf"]),
    input("vectors", 100, |seed, size| VECTORS.generate(seed, size, 200))
        .tasks(&[SIMPLIFY, "convert-vector-to-spirv"]),
    input("tensors", 100, |seed, size| TENSORS.generate(seed, size, 400)).tasks(&["convert-tensor-to-spirv"]),
    input("complex", 100, |seed, size| COMPLEX.generate(seed, size, 240)).tasks(&["convert-complex-to-spirv"]),
    input("affine", 100, |seed, size| AFFINE.generate(seed, size, 200)).tasks(&["lower-affine"]),
    input("wide", 100, |seed, size| WIDE.generate(seed, size, 100)).tasks(&["arith-emulate-wide-int"]),
    input("divisions", 100, |seed, size| DIVISIONS.generate(seed, size, 200)).tasks(&["arith-expand"]),
    input("casts", 100, |seed, size| CASTS.generate(seed, size, 400)).tasks(&["reconcile-unrealized-casts"]),
    input("launches", 100, |seed, size| LAUNCHES.generate(seed, size, 50))
        .tasks(&["gpu-launch-sink-index-computations", "gpu-kernel-outlining"]),
    input("composites", 100, |seed, size| COMPOSITES.generate(seed, size, 120))
        .tasks(&["spirv-canonicalize-gl", "spirv-webgpu-prepare", "spirv-promote-to-replicated-constants"]),
    input("resources", 5000, resources).tasks(&[
        "spirv.module(spirv-unify-aliased-resource)", "spirv.module(spirv-rewrite-inserts)",
        "decorate-spirv-composite-type-layout",
    ]),
    input("few-resources", 500, resources).tasks(&["test-spirv-module-combiner"]),
    input("one-block", 30_000, |seed, size| USES.generate(seed, 1, size)).tasks(AWKWARD),
    input("one-graph", 5000, |seed, size| BRANCHES.generate(seed, 1, size)).tasks(AWKWARD),
    input("nests", 100, nests).tasks(&[PARSE_PRINT, SIMPLIFY, "loop-invariant-code-motion", "convert-scf-to-cf"]),
    input("symbols", 50_000, symbols).tasks(&[PARSE_PRINT, SIMPLIFY, "symbol-dce", "inline"]),
    input("hex", 100_000_000, hex_constant).tasks(&[PARSE_PRINT]),
    input("decimals", 2_000_000, decimal_constant).tasks(&[PARSE_PRINT]),
];
