//! Tries each computing instruction of the grammar on operands of many types, most of them wrong.

use std::sync::Arc;

use spirl_ir::prelude::*;
use spirl_ir::{Context, Source, parse, verify};
use spirl_llvm::dispatch::{self, Entry};
use spirl_spirv::grammar::{CORE, Count, GLSL, Kind, OPENCL, Row, Table};
use spirl_spirv::regular_op;

const TYPES: [&str; 16] = [
    "f32",
    "i32",
    "i1",
    "i64",
    "f64",
    "i16",
    "vector<2xf32>",
    "vector<3xf32>",
    "vector<4xf32>",
    "vector<2xi32>",
    "vector<4xi32>",
    "vector<2xi1>",
    "!spirv.matrix<2 x vector<2xf32>>",
    "!spirv.struct<(f32, i32)>",
    "!spirv.struct<(i32, i32)>",
    "!spirv.ptr<i32, Function>",
];
const CLASSES: [&str; 9] = [
    "Arithmetic",
    "Atomic",
    "Bit",
    "Composite",
    "Conversion",
    "Extended",
    "Memory",
    "Non-Uniform",
    "Relational_and_Logical",
];
/// The instructions of `GLSL.std.450` that are reserved, or for fragment shaders.
const NOT_FOR_COMPUTE: [&str; 4] = ["IMix", "InterpolateAtCentroid", "InterpolateAtSample", "InterpolateAtOffset"];

/// A kernel that applies the instruction to variables of these types, the last of which is the result's.
fn kernel(def: &OpDef, row: &Row, types: &[&str]) -> String {
    let (result, inputs) = types.split_last().expect("there is a result");
    let mut values = 0..;
    let items = row.operands.iter().filter(|operand| operand.1 != Count::Optional).map(|operand| match operand.0 {
        Kind::Enum(kind) => format!("\"{}\"", kind.def.cases[0].0),
        Kind::Integer => "1".into(),
        _ => format!("%x{}", values.next().unwrap_or_default()),
    });
    let items: Vec<_> = items.collect();
    let inputs = &inputs[..values.start];
    let define = |(index, ty): (usize, &&str)| match ty.starts_with("!spirv.ptr") {
        true => format!("%x{index} = spirv.Variable : {ty}\n"),
        false => format!("%x{index} = spirv.Undef : {ty}\n"),
    };
    let (define, call) =
        (inputs.iter().enumerate().map(define).collect::<String>(), format!("{}({})", def.name, List(&items)));
    let body = match row.has_result {
        true if *result == "none" => format!("%r = {call} : ({}) -> none", List(inputs)),
        true => format!(
            "%r = {call} : ({}) -> {result}\n%p = spirv.mlir.addressof @out : !spirv.ptr<{result}, Workgroup>
            spirv.Store \"Workgroup\" %p, %r : {result}",
            List(inputs)
        ),
        false => format!("{call} : ({}) -> ()", List(inputs)),
    };
    format!(
        "spirv.module Logical GLSL450 {{\nspirv.GlobalVariable @out : !spirv.ptr<{result}, Workgroup>
        spirv.func @main() \"None\" {{\n{define}{body}\nspirv.Return\n}}\n}}"
    )
}

/// Whether `text` compiles. What comes out has to be valid.
fn compiles(context: &Context, text: &str) -> bool {
    let Ok(module) = parse::parse(context, &Arc::new(Source::new("kernel", text)), &Default::default()) else {
        return false;
    };
    let (top, name) = (module.op(), Sym::new("main"));
    let entry = Entry { name, function: name, size: [8, 1, 1], subgroup_size: 4 };
    let compiled = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        dispatch::compile(top.children().next()?, &[entry]).ok()
    }));
    let Some(compiled) = compiled.unwrap_or_else(|_| panic!("on {text}")) else { return false };
    let checked = verify::verify(context, compiled.op()).and_then(|()| spirl_llvm::to_llvm_ir(compiled.op()));
    checked.unwrap_or_else(|error| panic!("{error} on {text}")).contains("@spirl_main(")
}

#[test]
fn wrong_types_are_refused_and_every_function_has_right_ones() {
    let (context, mut random) =
        (Context::new([spirl_spirv::DIALECTS, spirl_llvm::DIALECTS].concat()), fastrand::Rng::with_seed(6));
    let tables: [&'static Table; 3] = [&CORE, &GLSL, &OPENCL];
    let rows = tables.into_iter().flat_map(|table| table.rows().map(move |row| (table, row)));
    let mut lacking = Vec::new();
    for (table, row) in rows.filter(|(_, row)| CLASSES.contains(&row.class) && row.operands.len() < 7) {
        let Some(def) = regular_op(table, row).filter(|_| !table.is_core() || row.number < 4460) else { continue };
        let attempt = |types: &[&str]| compiles(&context, &kernel(def, row, types));
        for _ in 0..12 {
            let some = [(); 2].map(|()| TYPES[random.usize(..TYPES.len())]);
            attempt(&[(); 8].map(|()| some[usize::from(random.u8(..3) == 0)]));
        }
        // The first operand, the later ones, the last, and the result.
        let count = row.operands.iter().filter(|it| matches!(it.0, Kind::Id) && it.1 != Count::Optional).count();
        let fits = |[first, later, last, result]: [&str; 4]| {
            let operands = (1..7).map(|at| if at + 1 == count { last } else { later });
            attempt(&[first].into_iter().chain(operands).chain([result]).collect::<Vec<_>>())
        };
        let (alike, pointer) = (TYPES.map(|ty| [ty; 4]), TYPES[TYPES.len() - 1]);
        let stores = [["f32", "i32", pointer, "none"], [pointer, "i32", "i32", "none"]];
        let mixed = |first| {
            [first, "i32", pointer].into_iter().flat_map(move |last| TYPES.map(|result| [first, first, last, result]))
        };
        let mut tries = alike.into_iter().chain(stores).chain(TYPES.into_iter().flat_map(mixed));
        if !table.is_core() && !NOT_FOR_COMPUTE.contains(&row.name) && !tries.any(fits) {
            lacking.push(row.name);
        }
    }
    // Printing has nowhere to go in a dispatch.
    assert_eq!(lacking, ["printf"]);
}
