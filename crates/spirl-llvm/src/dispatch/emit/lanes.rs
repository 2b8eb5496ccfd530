//! Vectors with an element for each lane: tests of masks, and ways to and from single lanes.

use spirl_ir::prelude::*;

use super::Emitter;
use super::structure::Values;
use crate::dialect::{self as llvm, intrinsics as intr};
use crate::expr::{Expr, vector};

impl Expr<'_> {
    /// A vector of booleans as an integer with a bit for each.
    pub fn packed(self) -> Self {
        self.bitcast(Type::int(self.count() as u32))
    }

    pub fn any(self) -> Self {
        self.packed().ne(0)
    }

    pub fn all(self) -> Self {
        self.packed().eq(-1)
    }

    /// The position of the lowest bit that is set in an integer, as an `i64`.
    pub fn lowest_bit(self) -> Self {
        let zeros = self.code.op(&intr::CTTZ, &[self], self.ty(), &[("is_zero_poison", Attr::bool(false))]);
        zeros.resize(Type::I64, false)
    }
}

/// Vectors of one type, end to end, and then more of the last up to a power of two.
pub fn concatenate(mut parts: Vec<Expr>) -> Expr {
    parts.resize(parts.len().next_power_of_two(), parts[parts.len() - 1]);
    while parts.len() > 1 {
        parts = parts.chunks(2).map(|pair| pair[0].shuffle(pair[1], 0..2 * pair[0].count())).collect();
    }
    parts[0]
}

/// Transposes each four by four block of words, by the shuffles that SSE and AVX have.
pub fn transpose(rows: [Expr; 4]) -> [Expr; 4] {
    let count = rows[0].count();
    let each = |places: [usize; 4]| (0..count).map(move |at| at / 4 * 4 + places[at % 4]);
    let woven =
        |a: usize, from: usize| rows[a].shuffle(rows[a + 1], each([from, count + from, from + 1, count + from + 1]));
    let pairs = [0, 2].map(|from| [woven(0, from), woven(2, from)]);
    std::array::from_fn(|index| {
        let ([first, second], from) = (pairs[index / 2], index % 2 * 2);
        first.shuffle(second, each([from, from + 1, count + from, count + from + 1]))
    })
}

impl<'c> Emitter<'c> {
    /// Writes `value` to the spill array `index`, and gives its address.
    pub(super) fn spill(&self, index: usize, value: Expr<'c>) -> Expr<'c> {
        let mut spills = self.spills.borrow_mut();
        while spills.len() <= index {
            spills.push(self.code.variable(vector(self.lanes(), Type::I64)));
        }
        spills[index].store(value);
        spills[index]
    }

    /// A loop over the `chosen` lanes, lowest first. `visit` takes each one's elements of `inputs`, and gives its
    /// elements of the `outputs` vectors of `ty`, which are zero in the other lanes.
    pub(super) fn each_lane<T: Values<'c>>(
        &self,
        chosen: Expr<'c>,
        inputs: &[Expr<'c>],
        (outputs, ty): (usize, Type),
        visit: impl FnOnce(&[Expr<'c>]) -> T,
    ) -> T {
        let vectors: Vec<_> =
            inputs.iter().copied().chain((0..outputs).map(|_| self.code.int(self.wide(ty), 0))).collect();
        let arrays: Vec<_> = vectors.iter().enumerate().map(|(index, &value)| self.spill(index, value)).collect();
        let bits = chosen.packed().resize(Type::int(self.lanes().max(32) as u32), false);
        self.code.repeat(
            &[bits],
            |state| state[0].ne(0),
            |state| {
                let lane = state[0].lowest_bit();
                let place = |index: usize| {
                    arrays[index].offset(lane * llvm::size_and_alignment(vectors[index].ty().element()).0)
                };
                let elements: Few<_> =
                    (0..inputs.len()).map(|index| place(index).load(inputs[index].ty().element())).collect();
                visit(&elements)
                    .list()
                    .into_iter()
                    .zip(inputs.len()..)
                    .for_each(|(result, index)| place(index).store(result));
                state[0] & (state[0] - 1)
            },
        );
        T::of(arrays[inputs.len()..].iter().map(|array| array.load(self.wide(ty))).collect())
    }
}
