//! The ops that only move elements, or make them from nothing.

use spirl_dialects::arith::{self, IntPredicate};
use spirl_dialects::mixed::Mixed;
use spirl_dialects::vector::{self, Area, shape};
use spirl_ir::prelude::*;

use super::{Element, Unroller, folded};

/// Each place that the position of an extraction or insertion may name in a vector of this shape: the number of its
/// first element, and the condition under which it is the one, unless it is the only one. None if it is poison.
fn places(b: &mut Builder, op: Op, shape: &[i64]) -> Vec<(usize, Option<Value>)> {
    let position: Few<_> = vector::position(b.view(op)).iter().map(|index| index.folded(b)).collect();
    let mut places = vec![(Few::new(), None)];
    for (&index, &size) in position.iter().zip(shape) {
        let choices: Vec<_> = match index {
            Mixed::Static(index) => (0..size).contains(&index).then_some((index, None)).into_iter().collect(),
            Mixed::Dynamic(index) => {
                (0..size).map(|choice| (choice, Some(compare(b, IntPredicate::Eq, choice, index)))).collect()
            }
        };
        let pairs = places.iter().flat_map(|place| choices.iter().map(move |choice| (place, choice)));
        let extend = |((outer, holds), &(choice, is_chosen)): (&(Few<i64>, Option<Value>), _)| {
            (outer.iter().copied().chain([choice]).collect(), both(b, *holds, is_chosen))
        };
        places = pairs.map(extend).collect();
    }
    places.into_iter().map(|(position, holds)| (shape::linear(shape, &position) as usize, holds)).collect()
}

fn compare(b: &mut Builder, predicate: IntPredicate, constant: i64, index: Value) -> Value {
    let constant = arith::index(b, constant);
    folded(b, |b| arith::cmpi(b, predicate, constant, index))
}

/// The conjunction of two conditions, of which an absent one is true.
pub(super) fn both(b: &mut Builder, lhs: Option<Value>, rhs: Option<Value>) -> Option<Value> {
    match (lhs, rhs) {
        (Some(lhs), Some(rhs)) => Some(folded(b, |b| b.apply(&arith::ANDI, &[lhs, rhs]))),
        _ => lhs.or(rhs),
    }
}

/// Puts `new` in place of `old` where `condition` holds.
fn overwrite(b: &mut Builder, old: &mut [Element], new: &[Element], condition: Option<Value>) {
    for (old, &new) in old.iter_mut().zip(new) {
        *old = condition.map_or(new, |condition| {
            let (if_true, if_false) = (new.value(b), old.value(b));
            Element::Scalar(arith::select(b, condition, if_true, if_false))
        });
    }
}

fn create_mask(b: &mut Builder, op: Op) -> Vec<Element> {
    let shape = if b.result_type(op).dims().is_empty() { &[1] } else { b.result_type(op).dims() };
    let mut bits = vec![None];
    for (bound, &size) in Few::from(b.operands(op)).into_iter().zip(shape) {
        let row: Vec<_> = (0..size).map(|index| compare(b, IntPredicate::Slt, index, bound)).collect();
        let pairs = bits.iter().flat_map(|&outer| row.iter().map(move |&inner| (outer, inner)));
        bits = pairs.map(|(outer, inner)| both(b, outer, Some(inner))).collect();
    }
    bits.into_iter().flatten().map(Element::Scalar).collect()
}

impl Unroller {
    /// Defines the results of `op`, if it is one of these ops.
    pub(super) fn rearrange(&mut self, b: &mut Builder, op: Op) -> Option<()> {
        let (def, result) = (b.def(op), b.results(op).get(0)?);
        let (ty, input) = (b.ty(result), |b: &Builder, index| self.elements(b, b.operand(op, index)));
        let from = b.operands(op).first().map_or(&[][..], |&first| b.ty(first).dims());
        let picked = |b: &Builder, numbers: &mut dyn Iterator<Item = usize>| {
            let source = input(b, 0);
            numbers.map(|number| source[number]).collect::<Vec<_>>()
        };
        let elements = match def {
            _ if *def == vector::SHAPE_CAST => input(b, 0).to_vec(),
            _ if *def == vector::FROM_ELEMENTS => {
                b.operands(op).iter().map(|&scalar| Element::Scalar(scalar)).collect()
            }
            _ if *def == vector::BROADCAST => {
                let number =
                    |position: Few<i64>| shape::linear(from, &shape::before_broadcast(from, &position)) as usize;
                picked(b, &mut shape::positions(ty.dims()).map(number))
            }
            _ if *def == vector::TRANSPOSE => {
                picked(b, &mut shape::transposed_numbers(from, b.view(op).array_attr("permutation")))
            }
            _ if *def == vector::EXTRACT_STRIDED_SLICE => picked(b, &mut Area::of(b, op).numbers(from)),
            _ if *def == vector::INSERT_STRIDED_SLICE => {
                let mut dest = input(b, 1).to_vec();
                Area::of(b, op)
                    .numbers(ty.dims())
                    .zip(input(b, 0).iter())
                    .for_each(|(number, &element)| dest[number] = element);
                dest
            }
            _ if *def == vector::EXTRACT => {
                let (source, mut chosen) = (input(b, 0), vec![Element::zero(ty); shape::count(ty)]);
                for (number, (first, condition)) in places(b, op, from).into_iter().enumerate() {
                    overwrite(b, &mut chosen, &source[first..], condition.filter(|_| number > 0));
                }
                chosen
            }
            _ if *def == vector::INSERT => {
                let (part, mut dest) = (input(b, 0), input(b, 1).to_vec());
                // Or else a chain of insertions would keep a list for each link.
                if b.has_one_use(b.operand(op, 1)) {
                    self.known.remove(&b.operand(op, 1));
                }
                places(b, op, ty.dims())
                    .into_iter()
                    .for_each(|(first, condition)| overwrite(b, &mut dest[first..], &part, condition));
                dest
            }
            _ if *def == vector::SHUFFLE => {
                let (all, length) = ([input(b, 0), input(b, 1)].concat(), shape::product(&ty.dims()[1..]) as usize);
                let row = |&index: &i64| all[index.max(0) as usize * length..][..length].iter().copied();
                b.view(op).array_attr("mask").iter().flat_map(row).collect()
            }
            _ if *def == vector::INTERLEAVE => {
                input(b, 0).iter().zip(input(b, 1).iter()).flat_map(|(&lhs, &rhs)| [lhs, rhs]).collect()
            }
            _ if *def == vector::DEINTERLEAVE || *def == vector::TO_ELEMENTS => {
                let (source, results) = (input(b, 0), b.results(op));
                for (first, result) in results.enumerate() {
                    self.define(b, result, source[first..].iter().step_by(results.len()).copied().collect());
                }
                return Some(());
            }
            _ if *def == vector::STEP => (0..ty.dims()[0]).map(|index| Element::Constant(Attr::index(index))).collect(),
            _ if *def == vector::CREATE_MASK => create_mask(b, op),
            _ if *def == vector::CONSTANT_MASK => {
                let bounds = b.view(op).array_attr("mask_dim_sizes");
                let is_set =
                    |position: Few<i64>| position.iter().chain(&[0]).zip(bounds).all(|(index, bound)| index < bound);
                shape::positions(ty.dims()).map(|position| Element::Constant(Attr::bool(is_set(position)))).collect()
            }
            _ => return None,
        };
        self.define(b, result, elements);
        Some(())
    }
}
