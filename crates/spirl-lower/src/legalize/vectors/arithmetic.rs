//! Reductions, contractions and bit casts, on scalars. Floats are combined in order, starting from the accumulator.

use spirl_dialects::vector::{self, Contraction, Kind, shape};
use spirl_dialects::{arith, math};
use spirl_ir::prelude::*;

use super::{LARGEST, Unroller, folded};

/// How one op combines elements.
struct Combiner {
    op: Op,
    kind: Kind,
    /// For each step, whether it is taken; empty if all are.
    mask: Vec<Value>,
}

impl Combiner {
    fn apply(&self, b: &mut Builder, kind: Kind, lhs: Value, rhs: Value) -> Result<Value> {
        kind.combine(b, lhs, rhs, b.attr(self.op, "fastmath")).ok_or_else(|| {
            b.view(self.op).error(format_args!("cannot combine values of type {} with '{}'", b.ty(lhs), kind.name()))
        })
    }

    /// `new` if step `step` is taken, and else `old`.
    fn masked(&self, b: &mut Builder, step: usize, new: Value, old: Value) -> Value {
        self.mask.get(step).map_or(new, |&is_taken| folded(b, |b| arith::select(b, is_taken, new, old)))
    }

    /// Combines `value` into `total`, as step `step`.
    fn add(&self, b: &mut Builder, step: usize, total: &mut Value, value: Value) -> Result {
        let new = self.apply(b, self.kind, *total, value)?;
        *total = self.masked(b, step, new, *total);
        Ok(())
    }
}

/// `value` as a scalar of type `ty`, which is a float if it is, or else an integer.
fn resized(b: &mut Builder, value: Value, ty: Type, signed: bool) -> Value {
    let def = match (ty.is_float(), b.ty(value).storage_width() < ty.storage_width()) {
        _ if b.ty(value) == ty => return value,
        _ if ty.is_index() || b.ty(value).is_index() => &arith::INDEX_CAST,
        (true, _) if !b.ty(value).is_float() => &arith::SITOFP,
        (true, true) => &arith::EXTF,
        (true, false) => &arith::TRUNCF,
        (false, true) if signed => &arith::EXTSI,
        (false, true) => &arith::EXTUI,
        (false, false) => &arith::TRUNCI,
    };
    b.value(def, &[value], ty)
}

/// The bits of `scalars`, lowest first, as scalars of type `to`.
pub(in crate::legalize) fn regroup(b: &mut Builder, scalars: &[Value], to: Type) -> Option<Vec<Value>> {
    let bits_as =
        |b: &mut Builder, value, ty| if b.ty(value) == ty { value } else { b.value(&arith::BITCAST, &[value], ty) };
    let (have, want) = (b.ty(*scalars.first()?).width()?.max(1), to.width()?.max(1));
    let words: Vec<_> = scalars.iter().map(|&scalar| bits_as(b, scalar, Type::int(have))).collect();
    let shifted = |b: &mut Builder, def, value, count: u32| {
        let amount = (count > 0).then(|| arith::splat(b, b.ty(value), count.into()));
        amount.map_or(value, |amount| b.apply(def, &[value, amount]))
    };
    let group = |start: u32| {
        let parts = (start / have..(start + want).div_ceil(have)).map(|word| {
            let part = shifted(b, &arith::SHRUI, words[word as usize], start.saturating_sub(word * have));
            let part = resized(b, part, Type::int(want), false);
            shifted(b, &arith::SHLI, part, (word * have).saturating_sub(start))
        });
        let bits = parts.collect::<Few<_>>().into_iter().reduce(|low, high| b.apply(&arith::ORI, &[low, high]))?;
        Some(bits_as(b, bits, to))
    };
    (0..have.checked_mul(words.len() as u32)?).step_by(want as usize).map(group).collect()
}

/// The row-major number, in a vector of this shape, of the element that `dimensions` pick from `point`.
fn project(shape: &[i64], point: &[i64], dimensions: &[usize]) -> usize {
    shape::linear(shape, &dimensions.iter().map(|&dimension| point[dimension]).collect::<Few<_>>()) as usize
}

impl Unroller {
    /// Defines the results of `op`, if it is one of these ops. `mask` is the `vector.mask` around it.
    pub(super) fn compute(&mut self, b: &mut Builder, op: Op, mask: Option<Op>) -> Result<bool> {
        let write = match b.def(op) {
            def if *def == vector::REDUCTION || *def == vector::MULTI_REDUCTION => Self::reduce,
            def if *def == vector::CONTRACT => Self::contract,
            def if *def == vector::OUTER_PRODUCT => Self::outer_product,
            def if *def == vector::SCAN => Self::scan,
            def if *def == vector::BITCAST => Self::bitcast,
            _ => return Ok(false),
        };
        let mask = mask.map(|mask| self.scalars(b, b.operand(mask, 0))).unwrap_or_default();
        let scalars = write(self, b, &Combiner { op, kind: Kind::of_op(b.view(op)), mask })?;
        self.define_scalars(b, b.result(op, 0), scalars);
        Ok(true)
    }

    fn reduce(&mut self, b: &mut Builder, how: &Combiner) -> Result<Vec<Value>> {
        let (source, ty) = (b.operand(how.op, 0), b.result_type(how.op));
        let (shape, scalars) = (b.ty(source).dims(), self.scalars(b, source));
        let reduced = if b.is(how.op, &vector::REDUCTION) { &[0] } else { b.view(how.op).array_attr("reduction_dims") };
        let kept: Few<_> = (0..shape.len()).filter(|&dimension| !reduced.contains(&(dimension as i64))).collect();
        let (mut totals, taken) = match b.group(how.op, "acc").first() {
            Some(&acc) => (self.scalars(b, acc), 0),
            None if how.mask.is_empty() => (vec![scalars[0]], 1),
            None => (vec![arith::constant(b, Attr::splat(ty, how.kind.neutral(ty)))], 0),
        };
        for (step, point) in shape::positions(shape).enumerate().skip(taken) {
            how.add(b, step, &mut totals[project(ty.dims(), &point, &kept)], scalars[step])?;
        }
        Ok(totals)
    }

    fn contract(&mut self, b: &mut Builder, how: &Combiner) -> Result<Vec<Value>> {
        let (contraction, element) = (Contraction::of(b.view(how.op)), b.result_type(how.op).element());
        let extents: Few<_> = contraction.extents(b.view(how.op)).iter().map(|dim| dim.size).collect();
        ensure!(
            shape::product(&extents) <= LARGEST as i64,
            b.view(how.op),
            "has more than {LARGEST} products to unroll; use a loop"
        );
        let shapes = [0, 1, 2].map(|index| b.ty(b.operand(how.op, index)).dims());
        let [lhs, rhs, mut totals] = [0, 1, 2].map(|index| {
            self.scalars(b, b.operand(how.op, index))
                .into_iter()
                .map(|scalar| resized(b, scalar, element, true))
                .collect::<Vec<_>>()
        });
        for (step, point) in shape::positions(&extents).enumerate() {
            let [left, right, total] = [0, 1, 2].map(|index| project(shapes[index], &point, &contraction.loops[index]));
            let product = how.apply(b, Kind::Mul, lhs[left], rhs[right])?;
            how.add(b, step, &mut totals[total], product)?;
        }
        Ok(totals)
    }

    fn outer_product(&mut self, b: &mut Builder, how: &Combiner) -> Result<Vec<Value>> {
        let [lhs, rhs] = [0, 1].map(|index| self.scalars(b, b.operand(how.op, index)));
        let acc = b.group(how.op, "acc").first().copied().map(|acc| self.scalars(b, acc));
        let pairs = lhs.iter().flat_map(|&lhs| rhs.iter().map(move |&rhs| (lhs, rhs))).enumerate();
        let element = |(step, (lhs, rhs))| {
            let Some(mut total) = acc.as_ref().map(|acc: &Vec<Value>| acc[step]) else {
                return how.apply(b, Kind::Mul, lhs, rhs);
            };
            if how.kind == Kind::Add && b.ty(total).is_float() {
                let fused = b.apply(&math::FMA, &[lhs, rhs, total]);
                return Ok(how.masked(b, step, fused, total));
            }
            let product = how.apply(b, Kind::Mul, lhs, rhs)?;
            how.add(b, step, &mut total, product).map(|()| total)
        };
        pairs.map(element).collect()
    }

    fn scan(&mut self, b: &mut Builder, how: &Combiner) -> Result<Vec<Value>> {
        let (op, shape) = (b.view(how.op), b.result_type(how.op).dims());
        let (along, is_inclusive) =
            (op.int_attr("reduction_dim").unwrap_or(0) as usize, op.attr("inclusive") == Some(Attr::bool(true)));
        let others: Few<_> = (0..shape.len()).filter(|&dimension| dimension != along).collect();
        let (rest, stride) = (op.operand_type(1).dims(), shape::product(&shape[along + 1..]) as usize);
        let [source, mut totals] = [0, 1].map(|index| self.scalars(b, b.operand(how.op, index)));
        let mut outputs = Vec::new();
        for (step, point) in shape::positions(shape).enumerate() {
            let total = &mut totals[project(rest, &point, &others)];
            match (point[along], is_inclusive) {
                (0, true) => *total = source[step],
                (0, false) => {}
                (_, true) => how.add(b, step, total, source[step])?,
                (_, false) => how.add(b, step, total, source[step - stride])?,
            }
            outputs.push(*total);
        }
        self.define_scalars(b, b.result(how.op, 1), totals);
        Ok(outputs)
    }

    fn bitcast(&mut self, b: &mut Builder, how: &Combiner) -> Result<Vec<Value>> {
        let (scalars, to) = (self.scalars(b, b.operand(how.op, 0)), b.result_type(how.op).element());
        // Without 64-bit integers, a double and its two words are one cast apart.
        let (pair, double) = (Type::vector(&[2], Type::I32), Type::vector(&[1], Type::F64));
        let direct = [[pair, double], [double, pair]]
            .into_iter()
            .find(|types| types.map(Type::element) == [b.ty(scalars[0]), to]);
        if let Some([from, to]) = direct {
            let cast = |group: &[Value]| {
                let whole = b.value(&vector::FROM_ELEMENTS, group, from);
                let cast = b.value(&vector::BITCAST, &[whole], to);
                (0..to.dims()[0]).map(|lane| vector::extract(b, cast, &[lane])).collect::<Few<_>>()
            };
            return Ok(scalars.chunks(shape::count(from)).flat_map(cast).collect());
        }
        regroup(b, &scalars, to)
            .ok_or_else(|| b.view(how.op).error("cannot take or give 'index', whose width depends on the target"))
    }
}
