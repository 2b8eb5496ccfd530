//! Vectors. Most ops only say which source element goes to each position of the result.

use spirl_dialects::vector::shape::{self, before_broadcast, linear, positions};
use spirl_dialects::vector::{self, Contraction, Kind, Transfer};
use spirl_dialects::{arith, math, tensor};
use spirl_ir::prelude::*;

use super::memref::mixed;
use super::scalar::{by_lane, lane_count};
use super::value::{Ran, Val, View, is_inside, trap};
use super::{Cx, Row};

pub(super) static HANDLERS: &[Row] = &[
    (&vector::BROADCAST, |cx| build(cx, |cx, at| Ok(pick(cx, 0, &before_broadcast(dims(cx, 0), at))))),
    (&vector::SHAPE_CAST, |cx| cx.give(cx.operand(0).clone())),
    (&vector::FROM_ELEMENTS, |cx| cx.give(Val::list(cx.all(cx.op.operands())))),
    (&vector::TO_ELEMENTS, |cx| cx.give_all(cx.operand(0).lanes(cx.op.results().len()))),
    (&vector::STEP, |cx| build(cx, |cx, at| Ok(cx.index(at[0])))),
    (&vector::EXTRACT, extract),
    (&tensor::EXTRACT, |cx| {
        let at = cx.numbers(&cx.op.operands()[1..])?;
        cx.give(if is_inside(&at, dims(cx, 0)) { pick(cx, 0, &at) } else { Val::Poison })
    }),
    (&vector::TYPE_CAST, |cx| {
        let (view, ty) = (cx.operand(0).view()?, cx.op.result_type());
        // Vectors in memory are padded to a power of two, and the scalars under them are not.
        let is_padded = !ty.dims().is_empty() && !shape::count(ty.element()).is_power_of_two();
        if is_padded || view.offset != 0 {
            return trap(format_args!("the interpreter cannot view this memory as {ty}"));
        }
        cx.give(Val::View(View::whole(view.memory.clone(), ty.dims()).into()))
    }),
    (&vector::INSERT, insert),
    (&vector::EXTRACT_STRIDED_SLICE, |cx| {
        let offsets = vector::integers(cx.op.ir, cx.op.id, "offsets");
        build(cx, |cx, at| Ok(pick(cx, 0, &shifted(at, &offsets, 1))))
    }),
    (&vector::INSERT_STRIDED_SLICE, |cx| overlay(cx, &vector::integers(cx.op.ir, cx.op.id, "offsets"))),
    (&vector::TRANSPOSE, |cx| {
        let order = cx.op.array_attr("permutation");
        build(cx, |cx, at| {
            Ok(pick(
                cx,
                0,
                &(0..at.len() as i64)
                    .filter_map(|dim| Some(at[order.iter().position(|&own| own == dim)?]))
                    .collect::<Few<_>>(),
            ))
        })
    }),
    (&vector::SHUFFLE, shuffle),
    (&vector::INTERLEAVE, |cx| cx.give(by_lane(cx.op.result_type(), |lane| Ok(cx.operand(lane % 2).lane(lane / 2)))?)),
    (&vector::DEINTERLEAVE, |cx| {
        let half = |first| by_lane(cx.op.result_type(), |lane| Ok(cx.operand(0).lane(2 * lane + first)));
        cx.give_all([half(0)?, half(1)?])
    }),
    (&vector::BITCAST, |cx| cx.give(rebit(cx, cx.operand(0), cx.op.operand_type(0), cx.op.result_type())?)),
    (&vector::CONSTANT_MASK, |cx| mask(cx, cx.op.array_attr("mask_dim_sizes").into())),
    (&vector::CREATE_MASK, |cx| mask(cx, cx.numbers(cx.op.operands())?)),
    (&vector::MASK, masked),
    (&vector::REDUCTION, |cx| reduce(cx, &[0])),
    (&vector::MULTI_REDUCTION, |cx| reduce(cx, cx.op.array_attr("reduction_dims"))),
    (&vector::SCAN, scan),
    (&vector::CONTRACT, contract),
    (&vector::OUTER_PRODUCT, outer_product),
    (&vector::LOAD, |cx| read(cx, |_, _, at| Ok(Some(at.into())))),
    (&vector::STORE, |cx| write(cx, 0, |_, _, at| Ok(Some(at.into())))),
    (&vector::MASKED_LOAD, |cx| read(cx, |cx, lane, at| Ok(is_on(cx, lane)?.then(|| at.into())))),
    (&vector::MASKED_STORE, |cx| {
        write(cx, cx.op.operands().len() - 1, |cx, lane, at| Ok(is_on(cx, lane)?.then(|| at.into())))
    }),
    (&vector::EXPAND_LOAD, |cx| read(cx, compacted)),
    (&vector::COMPRESS_STORE, |cx| write(cx, cx.op.operands().len() - 1, compacted)),
    (&vector::GATHER, |cx| read(cx, indexed)),
    (&vector::SCATTER, |cx| write(cx, cx.op.operands().len() - 1, indexed)),
    (&vector::TRANSFER_READ, transfer),
    (&vector::TRANSFER_WRITE, transfer),
];

fn dims(cx: &Cx, operand: usize) -> &'static [i64] {
    cx.op.operand_type(operand).dims()
}

/// The element of an operand at a position.
fn pick(cx: &Cx, operand: usize, at: &[i64]) -> Val {
    cx.operand(operand).lane(linear(dims(cx, operand), at) as usize)
}

/// Gives the result the element that `element` gives for each position.
fn build(cx: &mut Cx, element: impl Fn(&Cx, &[i64]) -> Ran<Val>) -> Ran {
    let ty = cx.op.result_type();
    cx.give(by_lane(ty, |lane| element(cx, &shape::delinear(ty.dims(), lane as i64)))?)
}

/// `at` moved by `sign` times the leading `offsets`.
fn shifted(at: &[i64], offsets: &[i64], sign: i64) -> Few<i64> {
    at.iter().enumerate().map(|(dim, index)| index + sign * offsets.get(dim).unwrap_or(&0)).collect()
}

fn extract(cx: &mut Cx) -> Ran {
    let outer = mixed(cx, &vector::position(cx.op))?;
    let rest = dims(cx, 0).len() - outer.len();
    build(cx, |cx, at| {
        Ok(if is_inside(&outer, dims(cx, 0)) { pick(cx, 0, &[&outer, &at[..rest]].concat()) } else { Val::Poison })
    })
}

fn insert(cx: &mut Cx) -> Ran {
    let outer = mixed(cx, &vector::position(cx.op))?;
    if is_inside(&outer, dims(cx, 1)) { overlay(cx, &outer) } else { cx.give(Val::Poison) }
}

/// Gives operand 1 with operand 0 laid over it at `offsets`.
fn overlay(cx: &mut Cx, offsets: &[i64]) -> Ran {
    let leading = dims(cx, 1).len().saturating_sub(dims(cx, 0).len());
    build(cx, |cx, at| {
        let relative = shifted(at, offsets, -1);
        let (outer, inner) = relative.split_at(leading);
        Ok(if outer.iter().all(|&index| index == 0) && is_inside(inner, dims(cx, 0)) {
            pick(cx, 0, inner)
        } else {
            pick(cx, 1, at)
        })
    })
}

fn shuffle(cx: &mut Cx) -> Ran {
    let (mask, first) = (cx.op.array_attr("mask"), dims(cx, 0).first().copied().unwrap_or(1));
    let row = shape::count(cx.op.result_type()) / mask.len().max(1);
    cx.give(by_lane(cx.op.result_type(), |lane| {
        Ok(match mask[lane / row] {
            ..0 => Val::Poison,
            source if source < first => cx.operand(0).lane(source as usize * row + lane % row),
            source => cx.operand(1).lane((source - first) as usize * row + lane % row),
        })
    })?)
}

/// The bits of `value`, of type `from`, as a value of type `to`, the first lane lowest.
pub(super) fn rebit(cx: &Cx, value: &Val, from: Type, to: Type) -> Ran<Val> {
    let [old, new] = [from, to].map(|ty| cx.world.width(ty.element()));
    by_lane(to, |lane| {
        let start = lane as u32 * new;
        let bits = (start / old..(start + new).div_ceil(old)).try_fold(Int::new(new, 0), |bits, source| {
            let Val::Scalar(part) = value.lane(source as usize) else { return None };
            let part = part.to_bits().lshr(start.saturating_sub(source * old)).resize(new, false);
            Some(bits.or(&part.shl((source * old).saturating_sub(start))))
        });
        Ok(bits.map_or(Val::Poison, |bits| Scalar::from_bits(to.element(), bits).into()))
    })
}

fn mask(cx: &mut Cx, bounds: Few<i64>) -> Ran {
    build(cx, |_, at| Ok((is_inside(at, &bounds) && bounds.iter().all(|&bound| bound > 0)).into()))
}

fn masked(cx: &mut Cx) -> Ran {
    let mask = cx.operand(0).clone();
    cx.it.mask = Some(mask.clone());
    let mut results = cx.run_region(Vec::new())?;
    cx.it.mask = None;
    if let (Some(&fallback), [result]) = (cx.op.operands().get(1), &mut results[..]) {
        *result = by_lane(cx.op.result_type(), |lane| {
            Ok(if mask.lane(lane).truth()? { &*result } else { cx.get(fallback) }.lane(lane))
        })?;
    }
    cx.give_all(results)
}

/// Whether the `vector.mask` around the op, if there is one, lets `lane` through.
fn is_unmasked(cx: &Cx, lane: i64) -> Ran<bool> {
    cx.it.mask.as_ref().map_or(Ok(true), |mask| mask.lane(lane as usize).truth())
}

fn combine(cx: &Cx, lhs: Val, rhs: Val) -> Ran<Val> {
    let element = cx.op.result_type().element();
    match Kind::of_op(cx.op).op(element) {
        Some(def) => cx.world.combine(def, cx.op, lhs, rhs, element),
        None => trap(format_args!("the combining kind does not apply to {element}")),
    }
}

fn finish(cx: &mut Cx, mut lanes: Vec<Val>) -> Ran {
    cx.give(if cx.op.result_type().is_vector() { Val::list(lanes) } else { lanes.pop().unwrap_or_default() })
}

fn reduce(cx: &mut Cx, reduced: &[i64]) -> Ran {
    let (source, ty) = (dims(cx, 0), cx.op.result_type());
    let mut sums: Vec<_> =
        (0..shape::count(ty)).map(|lane| cx.op.operands().get(1).map(|&acc| cx.get(acc).lane(lane))).collect();
    for (lane, at) in positions(source).enumerate() {
        let kept: Few<_> =
            at.iter().zip(0..).filter(|(_, dim)| !reduced.contains(dim)).map(|(&index, _)| index).collect();
        let (sum, element) = (&mut sums[linear(ty.dims(), &kept) as usize], cx.operand(0).lane(lane));
        if is_unmasked(cx, lane as i64)? {
            *sum = Some(sum.take().map_or(Ok(element.clone()), |sum| combine(cx, sum, element))?);
        }
    }
    let neutral = cx.world.narrowed(Kind::of_op(cx.op).neutral(ty.element()), ty.element());
    finish(cx, sums.into_iter().map(|sum| sum.unwrap_or(neutral.clone())).collect())
}

fn scan(cx: &mut Cx) -> Ran {
    let (along, is_inclusive) = (
        cx.op.int_attr("reduction_dim").unwrap_or(0) as usize,
        cx.op.attr("inclusive").and_then(Attr::as_bool) == Some(true),
    );
    let (source, mut lanes) = (dims(cx, 0), Vec::<Val>::new());
    let (mut last, step) =
        (cx.operand(1).lanes(shape::count(cx.op.operand_type(1))), shape::product(&source[along + 1..]) as usize);
    for (lane, mut at) in positions(source).enumerate() {
        let (index, line) = (at.remove(along), linear(dims(cx, 1), &at) as usize);
        last[line] = match (index, is_inclusive) {
            (0, true) => cx.operand(0).lane(lane),
            (0, false) => last[line].clone(),
            _ => combine(cx, last[line].clone(), cx.operand(0).lane(if is_inclusive { lane } else { lane - step }))?,
        };
        lanes.push(last[line].clone());
    }
    cx.give_all([Val::list(lanes), Val::list(last)])
}

/// `sum` combined with the product of two factors, which are widened to its type first.
fn accumulate(cx: &Cx, sum: Option<Val>, factors: [Val; 2]) -> Ran<Val> {
    let element = cx.op.result_type().element();
    let (widen, multiply) =
        if element.is_float() { (&arith::EXTF, &arith::MULF) } else { (&arith::EXTSI, &arith::MULI) };
    let [lhs, rhs] = factors.map(|factor| cx.world.apply(widen, cx.op, &[factor], (0, element)));
    let (lhs, rhs) = (lhs?, rhs?);
    match sum {
        Some(sum)
            if element.is_float()
                && cx.op.is(&vector::OUTER_PRODUCT)
                && Kind::of_op(cx.op).op(element) == Some(&arith::ADDF) =>
        {
            cx.world.apply(&math::FMA, cx.op, &[lhs, rhs, sum], (0, element))
        }
        Some(sum) => combine(cx, sum, cx.world.combine(multiply, cx.op, lhs, rhs, element)?),
        None => cx.world.combine(multiply, cx.op, lhs, rhs, element),
    }
}

fn contract(cx: &mut Cx) -> Ran {
    let contraction = Contraction::of(cx.op);
    let extents: Few<_> = contraction.extents(cx.op).iter().map(|dim| dim.size).collect();
    let mut sums = cx.operand(2).lanes(shape::count(cx.op.result_type()));
    for (round, at) in positions(&extents).enumerate() {
        let [lhs, rhs, sum] =
            contraction.loops.each_ref().map(|loops| loops.iter().map(|&dim| at[dim]).collect::<Few<_>>());
        let sum = &mut sums[linear(dims(cx, 2), &sum) as usize];
        if is_unmasked(cx, round as i64)? {
            *sum = accumulate(cx, Some(sum.clone()), [pick(cx, 0, &lhs), pick(cx, 1, &rhs)])?;
        }
    }
    finish(cx, sums)
}

fn outer_product(cx: &mut Cx) -> Ran {
    build(cx, |cx, at| {
        let sum = (cx.op.operands().len() == 3).then(|| pick(cx, 2, at));
        if !is_unmasked(cx, linear(cx.op.result_type().dims(), at))? {
            return Ok(sum.unwrap_or_default());
        }
        accumulate(cx, sum, [pick(cx, 0, &at[..1]), pick(cx, 1, &at[1..])])
    })
}

/// How far from the op's indices the element for a lane lies, in the innermost dimensions; `None` if it is masked off.
type Reach = fn(&Cx, usize, &[i64]) -> Ran<Option<Few<i64>>>;

fn is_on(cx: &Cx, lane: usize) -> Ran<bool> {
    cx.get(cx.op.group("mask")[0]).lane(lane).truth()
}

fn compacted(cx: &Cx, lane: usize, _: &[i64]) -> Ran<Option<Few<i64>>> {
    let before = (0..lane).try_fold(0, |count, lane| Ok(count + i64::from(is_on(cx, lane)?)))?;
    Ok(is_on(cx, lane)?.then(|| [before].into()))
}

fn indexed(cx: &Cx, lane: usize, _: &[i64]) -> Ran<Option<Few<i64>>> {
    is_on(cx, lane)?
        .then(|| cx.get(cx.op.group("indices")[0]).lane(lane).number().map(|offset| [offset].into()))
        .transpose()
}

/// For each lane of a vector of type `ty`, the position of its element in the op's memref.
fn places(cx: &Cx, ty: Type, reach: Reach) -> Ran<(std::rc::Rc<View>, Type, Vec<Option<i64>>)> {
    let first = cx.op.operands().iter().position(|&operand| cx.op.ty(operand).is_memref()).unwrap_or(0);
    let (view, element) = (cx.operand(first).view()?, cx.op.operand_type(first).element());
    let start = cx.numbers(&cx.op.operands()[first + 1..][..view.sizes.len()])?;
    let places = positions(if element == ty { &[] } else { ty.dims() }).enumerate().map(|(lane, at)| {
        let Some(offsets) = reach(cx, lane, &at)? else { return Ok(None) };
        let mut indices = start.clone();
        indices.iter_mut().rev().zip(offsets.iter().rev()).for_each(|(index, offset)| *index += offset);
        // A gather counts in memory, not along one dimension.
        if cx.op.is(&vector::GATHER) || cx.op.is(&vector::SCATTER) {
            Ok(view.position(&indices))
        } else {
            view.checked_position(&indices)
        }
        .map(Some)
    });
    Ok((view.clone(), element, places.collect::<Ran<_>>()?))
}

fn read(cx: &mut Cx, reach: Reach) -> Ran {
    let ty = cx.op.result_type();
    let (view, element, places) = places(cx, ty, reach)?;
    let fallback = |lane| Ok(cx.operand(cx.op.operands().len() - 1).lane(lane));
    let mut lanes = places
        .into_iter()
        .enumerate()
        .map(|(lane, place)| place.map_or_else(|| fallback(lane), |at| cx.world.load(&view, at, element)));
    cx.give(if element == ty {
        lanes.next().unwrap_or(Ok(Val::Poison))?
    } else {
        Val::List(lanes.collect::<Ran<_>>()?)
    })
}

fn write(cx: &mut Cx, operand: usize, reach: Reach) -> Ran {
    let (ty, value) = (cx.op.operand_type(operand), cx.operand(operand));
    let (view, element, places) = places(cx, ty, reach)?;
    let mut stores = places.into_iter().enumerate().filter_map(|(lane, place)| Some((lane, place?)));
    stores.try_for_each(|(lane, at)| {
        cx.world.store(&view, at, element, &if element == ty { value.clone() } else { value.lane(lane) })
    })
}

fn transfer(cx: &mut Cx) -> Ran {
    let transfer = Transfer::of(cx.op);
    let (ty, element) = (cx.op.ty(transfer.vector), cx.op.ty(transfer.base).element());
    let (view, start, order) = (cx.get(transfer.base).view()?, cx.numbers(&transfer.indices)?, transfer.mask_order());
    let (outer, width) = (&ty.dims()[..transfer.along.len()], lane_count(element).unwrap_or(1));
    let (mask, mask_shape) = (
        transfer.mask.map(|mask| cx.get(mask)).or(cx.it.mask.as_ref()),
        order.iter().map(|&dim| outer[dim]).collect::<Few<_>>(),
    );
    let mut lanes = Vec::new();
    for (row, at) in positions(outer).enumerate() {
        let mut indices = start.clone();
        transfer.along.iter().zip(&at).for_each(|(dim, offset)| dim.iter().for_each(|&dim| indices[dim] += offset));
        let overruns = |(dim, &promised): (&Option<usize>, &bool)| {
            !promised && dim.is_some_and(|dim| indices[dim] >= view.sizes[dim])
        };
        let in_mask = linear(&mask_shape, &order.iter().map(|&dim| at[dim]).collect::<Few<_>>()) as usize;
        let is_on = mask.map_or(Ok(true), |mask| mask.lane(in_mask).truth())?
            && !transfer.along.iter().zip(&transfer.in_bounds).any(overruns);
        let place = is_on.then(|| view.checked_position(&indices)).transpose()?;
        if cx.op.is(&vector::TRANSFER_READ) {
            lanes.extend(
                place
                    .map_or(Ok(cx.get(cx.op.group("padding")[0]).clone()), |at| cx.world.load(&view, at, element))?
                    .lanes(width),
            );
        } else if let Some(at) = place {
            cx.world.store(
                &view,
                at,
                element,
                &by_lane(element, |lane| Ok(cx.get(transfer.vector).lane(row * width + lane)))?,
            )?;
        }
    }
    cx.give(Val::list(lanes))
}
