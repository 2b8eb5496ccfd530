//! Buffers that a kernel only counts into, as a histogram does.
//!
//! Nothing can see such atomics until the dispatch ends. So each call counts in memory of its own, without locks or
//! traffic between cores, and updates the buffer once when it returns.

use std::collections::BTreeMap;

use spirl_ir::prelude::*;

use super::Emitter;
use super::atomics::combiner;
use super::groups::identity;
use super::structure::Odds;
use crate::dialect::{self as llvm, AtomicUpdate, intrinsics as intr};
use crate::dispatch::kernel::{Access, Action, Kind, Storage, bytes_of};
use crate::expr::Expr;

/// The bytes at the start of a buffer that are counted this way.
pub const TALLIED_BYTES: u64 = 1 << 14;

/// The counts of one call for one buffer.
#[derive(Clone, Copy)]
pub struct Tally<'c> {
    pub counts: Expr<'c>,
    update: AtomicUpdate,
    combiner: &'static OpDef,
    ty: Type,
}

impl<'c> Emitter<'c> {
    /// Finds the tallies, and starts them.
    pub(super) fn open_tallies(&mut self) {
        let k = self.job.kernel;
        let is_read: HashSet<_> =
            k.placed().filter(|it| matches!(it.1.kind, Kind::Part(_))).map(|it| it.1.args[0]).collect();
        // For each area, the one thing that is done to it.
        let mut uses = BTreeMap::new();
        for (id, node) in k.placed() {
            if let Kind::Access(Access { action, target: Some(target), .. }) = &node.kind {
                let is_apart = matches!(k.areas[target.area].storage, Storage::Buffer { may_alias: false, .. });
                let own = (is_apart && !is_read.contains(&id)).then_some((*action, node.ty));
                let known = uses.entry(target.area).or_insert(own);
                *known = own.filter(|_| *known == own);
            }
        }
        for (area, (action, ty)) in uses.into_iter().filter_map(|(area, only)| Some((area, only?))) {
            if let Action::Update(update) = action
                && let Some(combiner) = combiner(update).filter(|_| ty.is_integer())
            {
                // What was subtracted from zero is added.
                let update = if update == AtomicUpdate::Sub { AtomicUpdate::Add } else { update };
                let tally = Tally { counts: self.share(TALLIED_BYTES), update, combiner, ty };
                self.each_count(area, tally, |offset, nothing| tally.counts.offset(offset).store(nothing));
                self.tallies.push((area, tally));
            }
        }
    }

    pub(super) fn close_tallies(&self) {
        for &(area, tally) in &self.tallies {
            self.each_count(area, tally, |offset, nothing| {
                let count = tally.counts.offset(offset).load(tally.ty);
                let update = || {
                    let address = self.memory_of(area).base.offset(offset);
                    self.code.build(|b| llvm::atomic_update(b, tally.update, address.value, count.value));
                };
                self.code.either(count.ne(nothing), Odds::Even, update, || {});
            });
        }
    }

    /// A loop that gives `visit` the offset of each count, and the count that changes nothing.
    fn each_count(&self, area: usize, tally: Tally<'c>, visit: impl FnOnce(Expr<'c>, Expr<'c>)) {
        let (size, end) = (bytes_of(tally.ty), self.memory_of(area).size.binary(&intr::UMIN, TALLIED_BYTES));
        let step = |offset: &[Expr<'c>]| {
            visit(offset[0], identity(tally.combiner, self.code.int(tally.ty, 0)));
            offset[0] + size
        };
        self.code.repeat(&[end.like(0)], |offset| (offset[0] + size).le(end), step);
    }
}
