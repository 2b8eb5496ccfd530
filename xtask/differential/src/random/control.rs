//! Branches, loops and calls.

use std::mem::take;

use spirl::ir::prelude::*;

use super::{Name, Producer, Writer, op, statement};

pub(super) const PRODUCERS: &[Producer] =
    &[choice, choice, switch, counted_loop, counted_loop, affine_loop, while_loop, parallel_loop, call, call, region];

impl Writer {
    /// Writes ops for a value of type `ty`, the terminator `end` that gives it, and then `after`.
    fn arm(&mut self, ty: Type, arguments: &[(Type, &str)], by_all: bool, end: &str, after: &str) {
        let value = self.scope(arguments, by_all, |w| w.value(ty));
        statement!(self, "{end} {value} : {ty}\n{after}");
    }
}

fn choice(w: &mut Writer, ty: Type) -> Option<Name> {
    let condition = w.value(Type::I1);
    let result = op!(w, "scf.if {condition} -> {ty} {{");
    w.arm(ty, &[], false, "scf.yield", "} else {");
    w.arm(ty, &[], false, "scf.yield", "}");
    Some(result)
}

fn switch(w: &mut Writer, ty: Type) -> Option<Name> {
    let selector = w.index(4);
    let result = op!(w, "scf.index_switch {selector} -> {ty}\ncase 2 {{");
    for after in ["} case 0 {", "} default {", "}"] {
        w.arm(ty, &[], false, "scf.yield", after);
    }
    Some(result)
}

fn counted_loop(w: &mut Writer, ty: Type) -> Option<Name> {
    let counter_type =
        w.element(|ty| ty.is_integer() && ty.storage_width() >= 8).filter(|_| w.rng.bool()).unwrap_or(Type::INDEX);
    let mut bound = |limit| match w.index(limit) {
        index if counter_type.is_index() => index,
        index => op!(w, "arith.index_cast {index} : index to {counter_type}"),
    };
    let (low, high, step) = (bound(2), bound(4), w.pick(&[1.0, 1.0, 2.0]));
    let (step, first, second) = (w.splat(counter_type, step), w.value(ty), w.value(ty));
    let ([counter, older, newer], chosen) = ([(); 3].map(|()| w.fresh()), w.rng.usize(..2));
    let suffix = if counter_type.is_index() { String::new() } else { format!(": {counter_type}") };
    let header = format!(
        "scf.for {counter} = {low} to {high} step {step} iter_args({older} = {first}, {newer} = {second}) -> ({ty}, {ty}) {suffix} {{"
    );
    let result = w.one_of(2, chosen, header);
    let next = w.scope(&[(counter_type, &counter), (ty, &older), (ty, &newer)], false, |w| w.value(ty));
    statement!(w, "scf.yield {newer}, {next} : {ty}, {ty}\n}}");
    Some(result)
}

fn affine_loop(w: &mut Writer, ty: Type) -> Option<Name> {
    let (first, rounds, counter, carried) = (w.value(ty), w.rng.u8(..3), w.fresh(), w.fresh());
    let result = op!(w, "affine.for {counter} = 0 to {rounds} iter_args({carried} = {first}) -> {ty} {{");
    w.arm(ty, &[(ty, &carried)], true, "affine.yield", "}");
    Some(result)
}

fn parallel_loop(w: &mut Writer, ty: Type) -> Option<Name> {
    require!(ty.element().is_integer());
    let (first, rounds, [zero, one]) = (w.value(ty), w.index(4), [0.0, 1.0].map(|number| w.splat(Type::INDEX, number)));
    let [counter, lhs, rhs] = [(); 3].map(|()| w.fresh());
    let result = op!(w, "scf.parallel ({counter}) = ({zero}) to ({rounds}) step ({one}) init ({first}) -> {ty} {{");
    let term = w.scope(&[], false, |w| w.value(ty));
    statement!(w, "scf.reduce({term} : {ty}) {{\n^bb0({lhs}: {ty}, {rhs}: {ty}):");
    let sum = op!(w, "arith.addi {lhs}, {rhs} : {ty}");
    statement!(w, "scf.reduce.return {sum} : {ty}\n}}\n}}");
    Some(result)
}

fn region(w: &mut Writer, ty: Type) -> Option<Name> {
    let result = op!(w, "scf.execute_region -> {ty} {{");
    w.scope(&[], true, |w| blocks(w, ty, "scf.yield"));
    statement!(w, "}}");
    Some(result)
}

/// Counts `left` down, and gives the new count and whether a loop is to go on.
fn count_down(w: &mut Writer, left: &str) -> [Name; 2] {
    let (zero, one, wish) = (w.splat(Type::INDEX, 0.0), w.splat(Type::INDEX, 1.0), w.value(Type::I1));
    let (has_more, is_first) =
        (op!(w, "arith.cmpi sgt, {left}, {zero} : index"), op!(w, "arith.cmpi sgt, {left}, {one} : index"));
    let wish = op!(w, "arith.ori {wish}, {is_first} : i1");
    [op!(w, "arith.subi {left}, {one} : index"), op!(w, "arith.andi {has_more}, {wish} : i1")]
}

fn while_loop(w: &mut Writer, ty: Type) -> Option<Name> {
    let (first, rounds, [carried, left, passed, still_left]) = (w.value(ty), w.index(3), [(); 4].map(|()| w.fresh()));
    let result = w.one_of(
        2,
        1,
        format!("scf.while ({left} = {rounds}, {carried} = {first}) : (index, {ty}) -> (index, {ty}) {{"),
    );
    w.scope(&[(ty, &carried)], false, |w| {
        let (value, [less, goes_on]) = (w.value(ty), count_down(w, &left));
        statement!(w, "scf.condition({goes_on}) {less}, {value} : index, {ty}\n}} do {{\n^bb0({still_left}: index, {passed}: {ty}):");
    });
    let next = w.scope(&[(ty, &passed)], false, |w| w.value(ty));
    statement!(w, "scf.yield {still_left}, {next} : index, {ty}\n}}");
    Some(result)
}

/// Blocks that branch forwards freely, and back while a count lasts. The graph may be irreducible.
fn blocks(w: &mut Writer, ty: Type, end: &str) {
    let (count, rounds, first) = (w.rng.usize(2..=4), w.index(3), w.value(ty));
    statement!(w, "cf.br ^b0({rounds}, {first} : index, {ty})");
    for block in 0..count {
        let (left, carried) = (w.fresh(), w.fresh());
        statement!(w, "^b{block}({left}: index, {carried}: {ty}):");
        w.scope(&[(ty, &carried)], false, |w| {
            let value = w.value(ty);
            if block + 1 == count || block > 0 && w.one_in(6) {
                return statement!(w, "{end} {value} : {ty}");
            }
            let edge = |target: usize, left: &str, value: &str| format!("^b{target}({left}, {value} : index, {ty})");
            let (next, later) = (edge(block + 1, &left, &value), edge(w.rng.usize(block + 1..count), &left, &carried));
            match w.rng.u8(..3) {
                0 => {
                    let selector = w.index(3);
                    let selector = op!(w, "arith.index_cast {selector} : index to i32");
                    statement!(w, "cf.switch {selector} : i32, [default: {later}, 1: {next}, 2: {next}]");
                }
                1 => {
                    let condition = w.value(Type::I1);
                    statement!(w, "cf.cond_br {condition}, {next}, {later}");
                }
                _ => {
                    let ([less, goes_on], target) = (count_down(w, &left), w.rng.usize(..=block));
                    statement!(w, "cf.cond_br {goes_on}, {}, {next}", edge(target, &less, &value));
                }
            }
        });
    }
}

/// A call of a new function, which is given all the buffers.
fn call(w: &mut Writer, ty: Type) -> Option<Name> {
    let (argument, parameter) = (w.value(ty), w.fresh());
    let (name, caller) = (parameter.replace("%v", "@f"), (take(&mut w.case.body), take(&mut w.pool)));
    statement!(w, "func.func private {name}(%id: index, {parameter}: {ty}, {}) -> {ty} {{", w.case.signature());
    if w.rng.bool() {
        w.arm(ty, &[(ty, &parameter)], true, "func.return", "}");
    } else {
        w.scope(&[(ty, &parameter)], true, |w| blocks(w, ty, "func.return"));
        statement!(w, "}}");
    }
    w.case.declarations += &w.case.body;
    (w.case.body, w.pool) = caller;
    let (buffers, types): (Vec<_>, Vec<_>) = w.case.parameters.iter().cloned().unzip();
    Some(op!(w, "func.call {name}(%id, {argument}, {}) : (index, {ty}, {}) -> {ty}", List(&buffers), List(&types)))
}
