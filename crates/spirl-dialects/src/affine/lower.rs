//! `--lower-affine`: affine ops to `arith`, `scf`, `memref` and `vector`.

use spirl_ir::affine::{AffineOp, ExprKind};
use spirl_ir::prelude::*;
use spirl_pass::PassDef;

use super::*;
use crate::arith::{ADDI, IntPredicate, MULI, NO_SIGNED_WRAP, NO_UNSIGNED_WRAP, OVERFLOW, SUBI, cmpi, index, select};
use crate::vector::{self, Kind};
use crate::{memref, scf};

/// Runs [`lower`] everywhere.
pub static LOWER_AFFINE: PassDef =
    PassDef::new("lower-affine", "Turn affine ops into arith, scf, memref and vector ops", |pass| {
        pass.for_each_body(lower)
    });

/// Replaces every affine op in one body.
pub fn lower(b: &mut Builder) -> Result {
    let ops: Vec<_> = b.walk().filter(|&op| std::ptr::eq(b.def(op).dialect, &DIALECT) && !b.is(op, &YIELD)).collect();
    // Users go first, so that each op folds as it was written.
    for op in ops.into_iter().rev() {
        let can_fold = b.def(op).has(Traits::NO_EFFECT) || b.is(op, &IF) || b.is(op, &FOR);
        let folded = can_fold.then(|| b.fold(op)).flatten().filter(|folded| !folded.0.is_empty());
        let values = match folded.and_then(|folded| b.before(op).materialize_fold(op, &folded)) {
            Some(values) => values,
            None => replacement(b.before(op), op)?,
        };
        b.replace(op, &values);
    }
    Ok(())
}

fn flagged(b: &mut Builder, def: &'static OpDef, operands: [Value; 2], flags: u32) -> Value {
    b.value_with(def, &operands, Type::INDEX, &[("overflowFlags", OVERFLOW.attr(flags))])
}

/// The remainder `rest` of a signed division by `divisor`, made non-negative.
fn wrap_negative(b: &mut Builder, rest: Value, divisor: Value, zero: Value, flags: u32) -> Value {
    let is_negative = cmpi(b, IntPredicate::Slt, rest, zero);
    let wrapped = flagged(b, &ADDI, [rest, divisor], flags);
    select(b, is_negative, wrapped, rest)
}

/// A division by a positive `divisor` that rounds as `op` says, from one that rounds towards zero.
fn divide(b: &mut Builder, op: AffineOp, value: Value, divisor: Value) -> Value {
    let rounds_down = op == AffineOp::FloorDiv;
    let (zero, unit) = (index(b, 0), index(b, if rounds_down { -1 } else { 1 }));
    let (predicate, mirror) = if rounds_down { (IntPredicate::Slt, unit) } else { (IntPredicate::Sle, zero) };
    let (is_mirrored, mirrored) = (cmpi(b, predicate, value, zero), b.apply(&SUBI, &[mirror, value]));
    let direct = if rounds_down { value } else { b.apply(&SUBI, &[value, unit]) };
    let dividend = select(b, is_mirrored, mirrored, direct);
    let quotient = b.apply(&arith::DIVSI, &[dividend, divisor]);
    let mirrored = b.apply(&SUBI, &[mirror, quotient]);
    let direct = if rounds_down { quotient } else { b.apply(&ADDI, &[quotient, unit]) };
    select(b, is_mirrored, mirrored, direct)
}

fn expand(b: &mut Builder, applied: &Applied, expr: AffineExpr) -> Result<Value> {
    let ExprKind::Binary(op, lhs, rhs) = expr.kind() else {
        return Ok(applied.operand(expr).unwrap_or_else(|| index(b, expr.as_constant().unwrap_or_default())));
    };
    let is_invalid = rhs.as_constant().is_some_and(|divisor| divisor <= 0);
    let (lhs, rhs) = (expand(b, applied, lhs)?, expand(b, applied, rhs)?);
    Ok(match op {
        AffineOp::Add => b.apply(&ADDI, &[lhs, rhs]),
        AffineOp::Mul => flagged(b, &MULI, [lhs, rhs], NO_SIGNED_WRAP),
        _ if is_invalid => {
            let what = if op == AffineOp::Mod { "modulo" } else { "division" };
            return Err(Error::new(b.loc, format_args!("{what} by non-positive value is not supported")));
        }
        AffineOp::Mod => {
            let (rest, zero) = (b.apply(&arith::REMSI, &[lhs, rhs]), index(b, 0));
            wrap_negative(b, rest, rhs, zero, 0)
        }
        _ => divide(b, op, lhs, rhs),
    })
}

fn expand_all(b: &mut Builder, applied: &Applied) -> Result<Few<Value>> {
    applied.map.results.iter().map(|&result| expand(b, applied, result)).collect()
}

/// The least or the greatest of the results of a map that has some.
fn extreme(b: &mut Builder, applied: &Applied, is_least: bool) -> Result<Value> {
    let (values, def) = (expand_all(b, applied)?, if is_least { &arith::MINSI } else { &arith::MAXSI });
    Ok(values[1..].iter().fold(values[0], |so_far, &value| b.apply(def, &[so_far, value])))
}

/// The distance between neighbouring values of each of `digits` digits but the last, which is one.
fn strides(b: &mut Builder, op: Op, digits: usize, flags: u32) -> Few<Value> {
    let (basis, mut factor, mut product) = (basis(b.view(op)), 1i64, None);
    let stride = |size: &Mixed| {
        match *size {
            Mixed::Static(size) => factor = factor.wrapping_mul(size),
            Mixed::Dynamic(size) => {
                product = Some(product.map_or(size, |product| flagged(b, &MULI, [size, product], flags)))
            }
        }
        product.filter(|_| factor == 1).unwrap_or_else(|| {
            let constant = index(b, factor);
            product.map_or(constant, |product| flagged(b, &MULI, [product, constant], flags))
        })
    };
    let mut strides: Few<_> = basis.iter().rev().take(digits - 1).map(stride).collect();
    strides.reverse();
    strides
}

fn linearize(b: &mut Builder, op: Op) -> Value {
    let digits = Few::from(b.group(op, "multi_index"));
    let flags = NO_SIGNED_WRAP | if is_disjoint(b, op) { NO_UNSIGNED_WRAP } else { 0 };
    let (strides, mut terms) = (strides(b, op, digits.len(), flags), digits);
    terms.iter_mut().zip(strides).for_each(|(term, stride)| *term = flagged(b, &MULI, [*term, stride], NO_SIGNED_WRAP));
    terms[1..].iter().fold(terms[0], |sum, &term| flagged(b, &ADDI, [sum, term], NO_SIGNED_WRAP))
}

fn delinearize(b: &mut Builder, op: Op) -> Few<Value> {
    let (value, strides) = (b.operand(op, 0), strides(b, op, b.results(op).len(), NO_SIGNED_WRAP | NO_UNSIGNED_WRAP));
    let zero = index(b, 0);
    let mut digits = Few::from(&[b.apply(&arith::FLOORDIVSI, &[value, strides[0]])]);
    for (position, &stride) in strides.iter().enumerate() {
        let rest = b.apply(&arith::REMSI, &[value, stride]);
        let rest = wrap_negative(b, rest, stride, zero, NO_SIGNED_WRAP);
        digits.push(strides.get(position + 1).map_or(rest, |&next| b.apply(&arith::DIVSI, &[rest, next])));
    }
    digits
}

/// Moves the regions of `op` to `new`, and ends each with what `end` makes of the values that it yielded.
fn move_regions(b: &mut Builder, op: Op, new: Op, end: impl Fn(&mut Builder, &[Value])) {
    for index in 0..b.regions(op).len() {
        if let Some(last) = b.entry_of(op, index).and_then(|block| b.last_op(block)) {
            let values = Few::from(b.operands(last));
            end(b.before(last), &values);
            b.erase(last);
        }
        b.move_blocks(b.regions(op)[index], b.regions(new)[index], None);
    }
}

fn structured(b: &mut Builder, op: Op, def: &'static OpDef, operands: &[Value]) -> Op {
    let new = b.op(def, operands, &b.types(b.results(op)));
    move_regions(b, op, new, |b, values| _ = b.op(&scf::YIELD, values, &[]));
    new
}

fn for_loop(b: &mut Builder, op: Op) -> Result<Op> {
    let mut operands = Few::new();
    for (side, names) in BOUNDS.into_iter().enumerate() {
        let bound = Applied::named(b, op, names);
        operands.push(match bound.extreme(b, side == 1) {
            Some(constant) => index(b, constant),
            None => extreme(b, &bound, side == 1)?,
        });
    }
    operands.push(index(b, b.view(op).int_attr("step").unwrap_or(1)));
    operands.extend(b.group(op, "inits"));
    Ok(structured(b, op, &scf::FOR, &operands))
}

fn condition(b: &mut Builder, op: Op) -> Result<Op> {
    let (constraints, zero, mut all) = (Applied::of(b, op), index(b, 0), None);
    if let Some(AttrKind::IntegerSet(set)) = b.attr(op, "condition").map(Attr::kind) {
        for (&constraint, &is_equality) in constraints.map.results.iter().zip(&set.is_equality) {
            let value = expand(b, &constraints, constraint)?;
            let holds = cmpi(b, if is_equality { IntPredicate::Eq } else { IntPredicate::Sge }, value, zero);
            all = Some(all.map_or(holds, |all| b.apply(&arith::ANDI, &[all, holds])));
        }
    }
    let all = all.unwrap_or_else(|| arith::constant(b, Attr::bool(true)));
    Ok(structured(b, op, &scf::IF, &[all]))
}

fn parallel(b: &mut Builder, op: Op) -> Result<Op> {
    let (types, [mut lower, mut upper]) = (b.types(b.results(op)), <[Few<Value>; 2]>::default());
    let reducer = |(kind, ty): (AtomicKind, &Type)| {
        Kind::of_atomic(kind).and_then(|kind| Some((kind.neutral(*ty), kind.op(*ty)?)))
    };
    let reducers = reductions(b.view(op)).into_iter().zip(&types).map(reducer).collect::<Option<Vec<_>>>();
    let reducers =
        reducers.ok_or_else(|| b.view(op).error("cannot be lowered, since an assignment is not a reduction"))?;
    for (from, to) in bound_groups(b.view(op), 0).iter().zip(bound_groups(b.view(op), 1)) {
        lower.push(extreme(b, from, false)?);
        upper.push(extreme(b, &to, true)?);
    }
    let steps: Few<_> = vector::integers(b, op, "steps").into_iter().map(|step| index(b, step)).collect();
    let inits: Few<_> = reducers
        .iter()
        .zip(&types)
        .map(|((neutral, _), &ty)| arith::constant(b, Attr::splat(ty, neutral.clone())))
        .collect();
    let new = b.op_groups(&scf::PARALLEL, &[&lower, &upper, &steps, &inits], &types, &[]);
    move_regions(b, op, new, |b, values| {
        let reduce = b.op(&scf::REDUCE, values, &[]);
        for (index, ((_, def), &ty)) in reducers.iter().zip(&types).enumerate() {
            b.add_region(reduce);
            scf::fill_region(b, (reduce, index), &[ty, ty], &scf::REDUCE_RETURN, |b, pair| [b.apply(def, pair)].into());
        }
    });
    Ok(new)
}

fn dma(b: &mut Builder, op: Op) -> Result<Op> {
    let accesses = dma_accesses(b.view(op)).unwrap_or_default();
    let (counts, mut operands) = (Few::from(dma_counts(b.view(op), &accesses)), Vec::new());
    for (position, (memref, indices)) in accesses.iter().enumerate() {
        operands
            .extend((position == 2).then_some(counts[0]).into_iter().chain([*memref]).chain(expand_all(b, indices)?));
    }
    let is_start = b.is(op, &DMA_START);
    operands.extend(&counts[usize::from(is_start)..]);
    Ok(b.op(if is_start { &memref::DMA_START } else { &memref::DMA_WAIT }, &operands, &[]))
}

fn access(b: &mut Builder, op: Op) -> Result<Op> {
    let pairs = [
        (&LOAD, &memref::LOAD),
        (&STORE, &memref::STORE),
        (&VECTOR_LOAD, &vector::LOAD),
        (&VECTOR_STORE, &vector::STORE),
    ];
    let def = pairs.into_iter().find(|pair| b.is(op, pair.0)).map_or(&memref::PREFETCH, |pair| pair.1);
    let indices = Applied::of(b, op);
    let indices = expand_all(b, &indices)?;
    let operands = [&b.operands(op)[..b.group_range(op, "indices").start], &indices].concat();
    let hints: Few<_> = def.attrs.iter().filter_map(|attr| Some((attr.name, b.attr(op, attr.name)?))).collect();
    Ok(b.op_with(def, &operands, &b.types(b.results(op)), &hints))
}

fn replacement(b: &mut Builder, op: Op) -> Result<Few<Value>> {
    let new = match b.def(op) {
        def if [&APPLY, &MIN, &MAX].contains(&def) => {
            let applied = Applied::of(b, op);
            return Ok([extreme(b, &applied, *def == MIN)?].into());
        }
        def if *def == LINEARIZE_INDEX => return Ok([linearize(b, op)].into()),
        def if *def == DELINEARIZE_INDEX && b.results(op).len() == 1 => return Ok([b.operand(op, 0)].into()),
        def if *def == DELINEARIZE_INDEX => return Ok(delinearize(b, op)),
        def if *def == FOR => for_loop(b, op)?,
        def if *def == IF => condition(b, op)?,
        def if *def == PARALLEL => parallel(b, op)?,
        def if *def == DMA_START || *def == DMA_WAIT => dma(b, op)?,
        _ => access(b, op)?,
    };
    Ok(b.results(new).to_few())
}
