//! The rewrites that only the library offers, since no pass of MLIR does the same.

use std::sync::Arc;

use spirl::dialects::arith::WideIntegers;
use spirl::dialects::scf;
use spirl::ir::parse::{ParseOptions, parse};
use spirl::ir::{Body, OpRef, PrintOptions, Result, Source, verify};
use spirl::pass::{for_each_body, map_inner_bodies};

/// The text of `source` after `rewrite` has been applied to its module, which must stay valid.
fn rewritten(source: &str, rewrite: impl Fn(&mut Body, &OpRef) -> Result + Sync) -> String {
    let (context, source) = (spirl::context(), Arc::new(Source::new("test.mlir", source.to_owned())));
    let mut module = parse(&context, &source, &ParseOptions::default()).expect("the source is valid");
    let outcome: Result = map_inner_bodies(&mut module.ir, None, &[module.top], rewrite).into_iter().collect();
    outcome
        .and_then(|()| verify::verify(&context, module.op()))
        .unwrap_or_else(|error| panic!("{}", error.render(&source)));
    String::from_utf8(module.print(&PrintOptions::default()).concat()).expect("the text is UTF-8")
}

#[test]
fn rarer_control_flow_becomes_for_and_if() {
    let source = "
        func.func @f(%n: index, %x: i32, %y: i32) -> i32 {
          %0 = scf.parallel (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) init (%x) -> i32 {
            %1 = scf.index_switch %j -> i32
            case 4 { scf.yield %x : i32 }
            case 9 { %2 = scf.execute_region -> i32 no_inline { scf.yield %x : i32 } scf.yield %2 : i32 }
            default { scf.yield %y : i32 }
            scf.reduce(%1 : i32) { ^bb0(%a: i32, %b: i32): %sum = arith.addi %a, %b : i32 scf.reduce.return %sum : i32 }
          }
          return %0 : i32
        }";
    let expected = "
        func.func @f(%n: index, %x: i32, %y: i32) -> i32 {
          %0 = scf.for %i = %n to %n step %n iter_args(%outer = %x) -> i32 {
            %1 = scf.for %j = %n to %n step %n iter_args(%total = %outer) -> i32 {
              %c4 = arith.constant 4 : index
              %is_4 = arith.cmpi eq, %j, %c4 : index
              %2 = scf.if %is_4 -> i32 { scf.yield %x : i32 } else {
                %c9 = arith.constant 9 : index
                %is_9 = arith.cmpi eq, %j, %c9 : index
                %3 = scf.if %is_9 -> i32 { scf.yield %x : i32 } else { scf.yield %y : i32 }
                scf.yield %3 : i32
              }
              %sum = arith.addi %total, %2 : i32
              scf.yield %sum : i32
            }
            scf.yield %1 : i32
          }
          return %0 : i32
        }";
    assert_eq!(
        rewritten(source, |ir, op| for_each_body(ir, op, &scf::reduce_to_for_and_if)),
        rewritten(expected, |_, _| Ok(()))
    );
}

#[test]
fn wide_integers_are_halves_in_memory() {
    let kernel = |element: &str| {
        format!(
            "gpu.module @device {{
              memref.global @table : memref<2x{element}> = uninitialized
              gpu.func @copy(%out: memref<?x{element}>, %i: index) workgroup(%shared: memref<1x{element}, 3>) kernel {{
                %table = memref.get_global @table : memref<2x{element}>
                %value = memref.load %table[%i] : memref<2x{element}>
                memref.store %value, %out[%i] : memref<?x{element}>
                gpu.return
              }}
            }}"
        )
    };
    let wide = WideIntegers { half: 32, in_memory: true };
    assert_eq!(
        rewritten(&kernel("i64"), |ir, op| wide.emulate(ir, op)),
        rewritten(&kernel("vector<2xi32>"), |_, _| Ok(()))
    );
}
