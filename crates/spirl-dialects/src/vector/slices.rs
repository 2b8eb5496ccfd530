//! The folds and canonicalizations of `vector.extract_strided_slice` and `vector.insert_strided_slice`.

use spirl_ir::prelude::*;
use spirl_pass::greedy::LOOKBACK;

use super::folds::{dense, repeated, uniform};
use super::masking::{bounds, constant_mask};
use super::shape::{self, rank};
use super::*;
use crate::memref::folds::{through, unchanged, with_source};

/// A box of the elements of a vector.
#[derive(Clone, Debug)]
pub struct Area {
    /// Its first index in each dimension.
    pub start: Few<i64>,
    /// Its size in each dimension.
    pub sizes: Few<i64>,
}

impl Area {
    /// What an op that extracts or inserts a slice reads or writes.
    pub fn of(ir: &Body, op: Op) -> Self {
        let (mut start, rank) = (integers(ir, op, "offsets"), rank(ir.result_type(op)));
        let part = if ir.is(op, &INSERT_STRIDED_SLICE) { ir.ty(ir.operand(op, 0)) } else { ir.result_type(op) }.dims();
        start.resize(rank, 0);
        Self { start, sizes: std::iter::repeat_n(1, rank - part.len()).chain(part.iter().copied()).collect() }
    }

    /// What is at `position` in a vector of type `ty`.
    pub fn at(ty: Type, position: &[i64]) -> Self {
        let (mut start, mut sizes) = (Few::from(position), Few::from(ty.dims()));
        start.resize(sizes.len(), 0);
        sizes[..position.len()].fill(1);
        Self { start, sizes }
    }

    /// The row-major number of each of its elements in a vector of this shape.
    pub fn numbers(&self, shape: &[i64]) -> impl Iterator<Item = usize> {
        let first = shape::linear(shape, &self.start);
        shape::positions(&self.sizes).map(move |offset| (first + shape::linear(shape, &offset)) as usize)
    }

    fn ranges(&self) -> impl Iterator<Item = std::ops::Range<i64>> {
        self.start.iter().zip(&self.sizes).map(|(&start, &size)| start..start + size)
    }

    /// The latest slice inserted into `vector` that touches it, and its offsets there, if it lies within that slice.
    pub(super) fn inserted_part(&self, ir: &Body, mut vector: Value) -> Option<(Value, Few<i64>)> {
        for _ in 0..LOOKBACK {
            let insert = ir.defined_by(vector, &INSERT_STRIDED_SLICE)?;
            let (written, part) = (Self::of(ir, insert), ir.operand(insert, 0));
            if self.ranges().zip(written.ranges()).all(|(own, other)| own.start < other.end && other.start < own.end) {
                require!(
                    self.ranges()
                        .zip(written.ranges())
                        .all(|(own, other)| other.start <= own.start && own.end <= other.end)
                );
                let offsets = self.start.iter().zip(&written.start).map(|(own, other)| own - other);
                return Some((part, offsets.skip(self.start.len() - rank(ir.ty(part))).collect()));
            }
            vector = ir.operand(insert, 1);
        }
        None
    }
}

/// The result of the insertion `op` of one constant into `area` of another. A large one is made only if `key` has
/// one use.
pub(super) fn overwritten(ir: &Body, op: Op, area: &Area, key: Value) -> Option<Attr> {
    const LARGE: usize = 256;
    const HUGE: usize = 4096;
    let (part, dest, ty) = (ir.constant(ir.operand(op, 0))?, dense(ir, ir.operand(op, 1))?, ir.result_type(op));
    require!(!ty.is_scalable() && dest.len() <= if ir.has_one_use(key) { HUGE } else { LARGE });
    let mut elements: Vec<_> = dest.iter().collect();
    for (index, number) in area.numbers(ty.dims()).enumerate() {
        elements[number] = part.as_dense().map(|part| part.get(index)).or_else(|| part.as_splat())?;
    }
    Some(Attr::dense(ty, elements))
}

pub(super) fn fold_extraction(b: &mut Builder, op: Op) -> Option<Folded> {
    if let Some(folded) = unchanged(b, op) {
        return Some(folded);
    }
    let (source, area) = (b.operand(op, 0), Area::of(b, op));
    if let Some((part, offsets)) =
        area.inserted_part(b, source).filter(|(_, offsets)| offsets.len() == area.start.len())
    {
        let given = integers(b, op, "offsets").len();
        b.set_attr(op, "offsets", integers_attr(offsets.into_iter().take(given)));
        return with_source(b, op, part);
    }
    let dense = dense(b, source)?;
    uniform(b, op).or_else(|| {
        Folded::to(Attr::dense(b.result_type(op), area.numbers(dense.ty().dims()).map(|number| dense.get(number))))
    })
}

pub(super) fn slice_of_create_mask(b: &mut Builder, op: Op) -> Option<()> {
    let mut bounds = Few::from(b.operands(b.defined_by(b.operand(op, 0), &CREATE_MASK)?));
    for (bound, offset) in bounds.iter_mut().zip(integers(b, op, "offsets")) {
        let offset = arith::index(b, offset);
        *bound = b.apply(&arith::SUBI, &[*bound, offset]);
    }
    b.replace_with(op, &CREATE_MASK, &bounds, &[])
}

pub(super) fn slice_of_constant_mask(b: &mut Builder, op: Op) -> Option<()> {
    let (bounds, area) = (bounds(b, b.defined_by(b.operand(op, 0), &CONSTANT_MASK)?), Area::of(b, op));
    constant_mask(b, op, &bounds.iter().zip(area.start).map(|(bound, start)| bound - start).collect::<Few<_>>())
}

/// Slices what is broadcast, where that is not repeated.
pub(super) fn slice_of_broadcast(b: &mut Builder, op: Op) -> Option<()> {
    let (mut source, area) = (through(b, op, &BROADCAST)?, Area::of(b, op));
    let shape = b.ty(source).dims();
    let ranges = shape.iter().zip(area.ranges().skip(area.start.len() - shape.len()));
    let (offsets, sizes): (Few<_>, Few<_>) =
        ranges.map(|(&size, range)| if size == 1 { (0, 1) } else { (range.start, range.end - range.start) }).unzip();
    if *sizes != *shape {
        source = extract_slice(b, source, &offsets, &sizes);
    }
    b.replace_with(op, &BROADCAST, &[source], &[])
}

/// A slice of one index in its outer dimensions and the whole of the others is an extraction.
pub(super) fn contiguous_slice(b: &mut Builder, op: Op) -> Option<()> {
    let (source, sizes) = (b.operand(op, 0), integers(b, op, "sizes"));
    let ty = b.ty(source);
    let partial = sizes.iter().zip(ty.dims()).rposition(|(size, whole)| size != whole)? + 1;
    require!(!ty.is_scalable() && partial < rank(ty) && sizes[..partial].iter().all(|&size| size == 1));
    let depth = sizes[..sizes.len() - 1].iter().take_while(|&&size| size == 1).count().max(partial);
    let part = extract(b, source, &integers(b, op, "offsets")[..depth]);
    b.replace_with(op, &SHAPE_CAST, &[part], &[])
}

/// Inserting a broadcast scalar into a broadcast of the same, or a slice where it came from, changes nothing.
pub(super) fn idle_insertion(b: &mut Builder, op: Op) -> Option<()> {
    let (part, dest) = (b.operand(op, 0), b.operand(op, 1));
    let is_own = |slice: Op| b.operand(slice, 0) == dest && Area::of(b, slice).start == Area::of(b, op).start;
    let is_same_scalar =
        repeated(b, part).is_some_and(|scalar| !b.ty(scalar).is_vector() && repeated(b, dest) == Some(scalar));
    require!(is_same_scalar || b.defined_by(part, &EXTRACT_STRIDED_SLICE).is_some_and(is_own));
    b.replace(op, &[dest])
}

pub(super) fn constant_insertion(b: &mut Builder, op: Op) -> Option<()> {
    let value = overwritten(b, op, &Area::of(b, op), b.operand(op, 1))?;
    b.replace_with(op, &arith::CONSTANT, &[], &[("value", value)])
}
