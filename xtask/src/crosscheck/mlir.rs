//! Runs a generated kernel on the CPU through MLIR's own lowering, one invocation after another.

use std::process::Command;
use std::sync::LazyLock;

use spirl::ir::prelude::*;
use spirl::run::Array;
use spirl_differential::{Case, Outcome, Target};

use super::{output, tool};

const PIPELINE: &str = "builtin.module(func.func(memref-expand,lower-vector-multi-reduction,convert-vector-to-scf{full-unroll}),\
    convert-vector-to-llvm,expand-strided-metadata,lower-affine,convert-math-to-funcs,\
    convert-math-to-llvm,func.func(math-extend-to-supported-types),convert-math-to-libm,convert-scf-to-cf,\
    convert-vector-to-llvm,convert-to-llvm,reconcile-unrealized-casts)";

/// The folder of LLVM's libraries.
static LIBRARIES: LazyLock<Outcome<String>> = LazyLock::new(|| output(Command::new("llvm-config").arg("--libdir")));

/// A program that runs `case` and then prints the bits of each element of each buffer.
fn host(case: &Case) -> String {
    let (mut globals, mut start, mut end) = (String::new(), String::new(), String::new());
    for ((name, ty), array) in case.parameters.iter().zip(&case.arguments) {
        let (element, count, symbol) = (array.element, array.count(), name.replace('%', "@"));
        let values =
            Attr::dense(Type::tensor(&[count as i64], element), (0..count).map(|index| array.get(index))).to_string();
        let (row, bits) = (format!("memref<{count}x{element}>"), Type::int(element.storage_width()));
        let strides = spirl::ir::Strided::contiguous(&array.shape).strides;
        let whole = Type::memref(&array.shape, element, None, None);
        globals += &format!(
            "memref.global \"private\" {symbol} : {row} = {}\n",
            values.rsplit_once(" : ").unwrap_or_default().0
        );
        start += &format!(
            "{name}_row = memref.get_global {symbol} : {row}\n\
             {name}_whole = memref.reinterpret_cast {name}_row to offset: [0], sizes: [{}], strides: [{}] : {row} to {whole}\n\
             {name} = memref.cast {name}_whole : {whole} to {ty}\n",
            List(&array.shape),
            List(&strides)
        );
        end += &format!(
            "affine.for %i = 0 to {count} {{\n%x = memref.load {name}_row[%i] : {row}\n\
             %bits = arith.bitcast %x : {element} to {bits}\nvector.print %bits : {bits}\n}}\n"
        );
    }
    let (names, types): (Vec<_>, Vec<_>) = case.parameters.iter().cloned().unzip();
    format!(
        "{globals}{}func.func private @invocation(%id: index, {}) {{\n{}func.return\n}}\n\
         func.func @main() {{\n{start}affine.for %id = 0 to {} {{\nfunc.call @invocation(%id, {}) : (index, {}) -> ()\n}}\n{end}func.return\n}}\n",
        case.declarations,
        case.signature(),
        case.body,
        i64::from(case.groups) * Target::LANES,
        List(&names),
        List(&types)
    )
}

/// Checks that `case` leaves the buffers `wanted`. There is no verdict if `mlir-opt` crashes on it.
pub(super) fn check(case: &Case, wanted: &[Array]) -> Option<Outcome<f64>> {
    let lowered = match tool(Command::new("mlir-opt").arg(format!("--pass-pipeline={PIPELINE}")), host(case).as_bytes())
    {
        Err(problem) if problem.contains("crash backtrace") => {
            eprintln!("{}: mlir-opt crashes, so only the devices judge it", case.name);
            return None;
        }
        Err(problem) => return Some(Err(problem)),
        Ok(lowered) => lowered,
    };
    // MLIR leaves this attribute on some of its ops, and its runner cannot read it.
    let lowered = lowered.replace("#arith.fastmath<contract>", "unit");
    let at = |level| case.compare(&run(case, &lowered, level)?, wanted);
    // LLVM's code generator gets a few vectors of i3 and i4 wrong, and then disagrees with itself at another level.
    Some(at("-O0").or_else(|_| at("-O1")).map(|_| 0.0).map_err(|problem| format!("in mlir-runner: {problem}")))
}

/// The buffers that the `lowered` form of `case` leaves at this `level` of optimization.
fn run(case: &Case, lowered: &str, level: &str) -> Outcome<Vec<Array>> {
    let flags = [
        level,
        "--entry-point-result=void",
        &format!("--shared-libs={}/libmlir_c_runner_utils.so.22.1", LIBRARIES.clone()?.trim_end()),
    ];
    let printed = tool(Command::new("mlir-runner").args(flags), lowered.as_bytes())?;
    let mut numbers = printed.lines();
    let read = |array: &Array| {
        let bits: Vec<_> = numbers.by_ref().take(array.count()).collect();
        let bits = Array::parse(&format!("{}xi{}={}", array.count(), array.element.storage_width(), bits.join(",")))?;
        Ok(Array::new(&array.shape, array.element, bits.bytes))
    };
    case.arguments.iter().map(read).collect()
}
