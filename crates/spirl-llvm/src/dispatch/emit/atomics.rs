//! Atomics: one for each running lane, or one for the gang if they all go to one place.

use spirl_ir::prelude::*;

use super::access::Request;
use super::groups::combine;
use super::structure::Odds;
use super::tallies::TALLIED_BYTES;
use crate::dialect::{self as llvm, AtomicOrdering, AtomicUpdate, intrinsics as intr};
use crate::dispatch::kernel::{Action, Extent, bytes_of};
use crate::expr::Expr;

impl<'c> Request<'_, 'c> {
    pub fn atomic(&self, action: Action, values: &[Expr<'c>]) -> Expr<'c> {
        let (e, ty) = (self.e, self.item.ty);
        let rows =
            self.rows().filter(|rows| rows.is_level && rows.starts.len() == 1 && ty.is_integer() && !self.is_private());
        if let (Action::Update(update), Some(rows)) = (action, rows)
            && let Some(combiner) = combiner(update)
        {
            // One update for the whole gang.
            let (offset, fits) = rows.starts[0];
            let share = |extent| {
                combine(if update == AtomicUpdate::Sub { &llvm::ADD } else { combiner }, extent, values[0], e.running())
            };
            let once = || {
                let old = self.atomically(action, offset, &[share(Extent::All)]);
                old.spread(e.lanes()).binary(combiner, share(Extent::Exclusive))
            };
            return e.code.either(fits, Odds::Likely, once, || values[0].like(0));
        }
        let (offsets, fits) = self.lanes();
        let inputs = [&[if self.is_private() { self.interleaved(offsets, 0) } else { offsets }], values].concat();
        e.each_lane(fits & e.running(), &inputs, (1, ty), |own| {
            self.atomically(action, own[0], &own[1..]).unary(&llvm::FREEZE)
        })
    }

    /// One atomic at `offset`.
    fn atomically(&self, action: Action, offset: Expr<'c>, values: &[Expr<'c>]) -> Expr<'c> {
        // A locked instruction across two cache lines may trap.
        let offset = if self.is_private() { offset } else { offset & -(bytes_of(self.item.ty) as i64) };
        let offset = offset.resize(Type::I64, false);
        let direct = || self.update(action, self.at(offset), values, self.is_buffer());
        let Some((_, tally)) = self.e.tallies.iter().find(|tally| tally.0 == self.target.area) else { return direct() };
        let counted = || self.update(action, tally.counts.offset(offset), values, false);
        self.e.code.either(offset.below(TALLIED_BYTES), Odds::Even, counted, direct)
    }

    /// Memory that is not shared with other threads, such as a workgroup's, needs no locks.
    fn update(&self, action: Action, address: Expr<'c>, values: &[Expr<'c>], is_shared: bool) -> Expr<'c> {
        let code = self.e.code;
        if let (Action::Update(update), true) = (action, is_shared) {
            return code.build(|b| llvm::atomic_update(b, update, address.value, values[0].value));
        }
        let old = address.load(self.item.ty);
        let load = code.builder().defining_op(old.value).filter(|_| is_shared);
        load.into_iter().for_each(|load| code.builder().set_attr(load, "ordering", AtomicOrdering::Sequential.attr()));
        match action {
            Action::Update(update) => {
                address.store(combiner(update).map_or(values[0], |def| old.binary(def, values[0])))
            }
            // In a loop that retries, all lanes but one fail, and need no lock for that.
            Action::CompareExchange if is_shared => {
                let exchange =
                    || code.build(|b| llvm::compare_exchange(b, address.value, values[0].value, values[1].value));
                return code.either(old.eq(values[0]), Odds::Even, exchange, || old);
            }
            Action::CompareExchange => address.store(old.unless(old.eq(values[0]), values[1])),
            _ => {}
        }
        old
    }
}

/// The op that does what `update` does to a value.
pub fn combiner(update: AtomicUpdate) -> Option<&'static OpDef> {
    Some(match update {
        AtomicUpdate::Add => &llvm::ADD,
        AtomicUpdate::Sub => &llvm::SUB,
        AtomicUpdate::And => &llvm::AND,
        AtomicUpdate::Or => &llvm::OR,
        AtomicUpdate::Xor => &llvm::XOR,
        AtomicUpdate::Max => &intr::SMAX,
        AtomicUpdate::Min => &intr::SMIN,
        AtomicUpdate::UMax => &intr::UMAX,
        AtomicUpdate::UMin => &intr::UMIN,
        AtomicUpdate::FAdd => &llvm::FADD,
        AtomicUpdate::FMax => &intr::MAXNUM,
        AtomicUpdate::FMin => &intr::MINNUM,
        _ => return None,
    })
}
