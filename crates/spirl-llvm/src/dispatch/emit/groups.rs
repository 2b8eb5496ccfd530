//! Reductions, scans and shuffles across the lanes of a gang, and across the gangs of a workgroup.

use spirl_ir::prelude::*;

use super::Emitter;
use crate::dispatch::kernel::{Extent, Id, Input, Reduction, bytes_of};
use crate::expr::{Expr, vector};

/// The value like `x` that `combiner` leaves others alone with.
pub fn identity<'c>(combiner: &OpDef, x: Expr<'c>) -> Expr<'c> {
    let extreme = |bits: fn(u32) -> Int| x.code.constant(Attr::splat(x.ty(), bits(x.width())));
    match combiner.name.rsplit('.').next().unwrap_or_default() {
        "mul" | "fmul" => x.like(1),
        "and" | "umin" => x.like(-1),
        "smin" => extreme(Int::signed_max),
        "smax" => extreme(Int::signed_min),
        "minnum" => x.like(f64::INFINITY),
        "maxnum" => x.like(f64::NEG_INFINITY),
        _ => x.like(0),
    }
}

/// The `chosen` elements of `x` combined: a scalar for [`Extent::All`], and else a vector.
pub fn combine<'c>(combiner: &'static OpDef, extent: Extent, x: Expr<'c>, chosen: Expr<'c>) -> Expr<'c> {
    let (count, identity) = (x.count(), identity(combiner, x));
    let (x, steps) = (chosen.select(x, identity), |end: usize| (0..end.ilog2()).map(|power| 1 << power));
    let raised = |x: Expr<'c>, by: usize| x.shuffle(identity, (0..count).map(|at| at.checked_sub(by).unwrap_or(count)));
    let scan = |x| steps(count).fold(x, |x, step| raised(x, step).binary(combiner, x));
    match extent {
        Extent::All => {
            steps(count).rev().fold(x, |x, half| x.pick(0..half).binary(combiner, x.pick(half..2 * half))).member(0)
        }
        Extent::Inclusive => scan(x),
        Extent::Exclusive => scan(raised(x, 1)),
        Extent::Cluster(size) => {
            steps(size).fold(x, |x, step| x.binary(combiner, x.pick((0..count).map(|at| at ^ step))))
        }
    }
}

impl<'c> Emitter<'c> {
    pub(super) fn reduction(
        &mut self,
        Reduction { combiner, extent, spans_workgroup }: Reduction,
        x: Expr<'c>,
    ) -> Expr<'c> {
        let (own, gangs) = (combine(combiner, extent, x, self.running()), self.job.gang.count());
        let Some((_, gang)) =
            self.inputs.iter().find(|input| input.0 == Input::Gang).filter(|_| spans_workgroup && gangs > 1)
        else {
            return own;
        };
        let (gang, ty, places) = (gang[0], x.ty().element(), gangs.next_power_of_two() as usize);
        let totals = self.share(places as u64 * bytes_of(ty));
        totals.offset(gang * bytes_of(ty)).store(combine(combiner, Extent::All, x, self.running()));
        self.barrier();
        let bound = if extent == Extent::All { gang.like(gangs) } else { gang };
        let counted = self.code.ints(Type::I32, 0..places as i64).below(bound);
        let others = combine(combiner, Extent::All, totals.load(vector(places, ty)), counted);
        self.barrier();
        if extent == Extent::All { others } else { own.binary(combiner, others) }
    }

    /// What `value` is in the lane `source`. A lane that does not exist stands for one that does.
    pub(super) fn shuffle(&self, value: Id, source: Id) -> Expr<'c> {
        match [value, source].map(|id| self.job.shapes[id].is_uniform()) {
            [true, _] => self.scalar(value, 0),
            [_, true] => self.vector(value).element_at(self.scalar(source, 0) % self.lanes()),
            _ => {
                let (all, places) = (self.vector(value), (self.vector(source) % self.lanes()).elements());
                self.code.construct(all.ty(), places.into_iter().map(|place| all.element_at(place)))
            }
        }
    }
}
