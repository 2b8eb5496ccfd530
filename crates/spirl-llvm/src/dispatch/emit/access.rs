//! Accesses with their checks. A load out of bounds gives zero, and a store there is dropped.
//!
//! Each kind has a quick way, for a gang that is wholly in bounds, and a loop over lanes for the rest.

use spirl_ir::prelude::*;

use super::groups::combine;
use super::structure::Odds;
use super::transfers::Item;
use super::{Emitter, Held, Memory};
use crate::dialect::{self as llvm, AtomicOrdering, AtomicUpdate, intrinsics as intr};
use crate::dispatch::MOST_BUFFER_BYTES;
use crate::dispatch::kernel::{Access, Action, Extent, Id, Storage, Target, Term, bytes_of};
use crate::expr::Expr;

/// The name of a global with as many zeros as any item has bytes.
pub const ZEROS: &str = "spirl.zeros";

/// One access.
struct Request<'e, 'c> {
    e: &'e Emitter<'c>,
    target: &'e Target,
    indices: &'e [Id],
    storage: &'e Storage,
    memory: Memory<'c>,
    item: Item,
}

/// An access whose addresses rise evenly along each row.
struct Rows<'c> {
    /// The offset of each row's first lane, and whether the whole row is in bounds.
    starts: Few<(Expr<'c>, Expr<'c>)>,
    /// The bytes from one lane to the next.
    step: i64,
    /// Whether all the lanes of a row have one address.
    is_level: bool,
}

impl<'c> Emitter<'c> {
    /// What the node `id` reads.
    pub(super) fn access(&self, id: Id, access: &Access) -> Vec<Held<'c>> {
        let (node, target) = (&self.job.kernel[id], access.target.as_ref().expect("accesses have been resolved"));
        let ((values, indices), is_boolean) = (node.args.split_at(access.values()), node.ty == Type::I1);
        let request = Request {
            e: self,
            target,
            indices,
            storage: &self.job.kernel.areas[target.area].storage,
            memory: self.areas[target.area].expect("each area that is used has memory"),
            item: Item { count: access.count, ty: if is_boolean { Type::I8 } else { node.ty } },
        };
        let stored = |value: Expr<'c>| if is_boolean { value.resize(Type::I8, false) } else { value };
        let values: Few<_> = values.iter().map(|&value| stored(self.vector(value))).collect();
        let read = match access.action {
            Action::Load => request.load(),
            Action::Store => {
                request.store(&values);
                Vec::new()
            }
            action => vec![request.atomic(action, &values)],
        };
        let loaded = |value: Expr<'c>| if is_boolean { value.ne(0) } else { value };
        read.into_iter().map(|held| held.into_iter().map(loaded).collect()).collect()
    }
}

/// What an index must be below.
fn bound(term: &Term) -> u64 {
    if term.count == 0 { MOST_BUFFER_BYTES.div_ceil(term.stride.max(1)) } else { term.count }
}

fn nothing<'c>((): ()) -> Few<Expr<'c>> {
    Few::new()
}

impl<'c> Request<'_, 'c> {
    fn terms(&self) -> impl Iterator<Item = (&Term, Id)> {
        self.target.terms.iter().zip(self.indices.iter().copied())
    }

    fn is_private(&self) -> bool {
        *self.storage == Storage::Private
    }

    fn is_buffer(&self) -> bool {
        matches!(self.storage, Storage::Buffer { .. })
    }

    /// Whether indices that are each in bounds can still lead past the end of the area.
    fn may_overrun(&self) -> bool {
        let last = self.terms().map(|(term, _)| (bound(term) - 1) * term.stride).sum::<u64>() + self.target.offset;
        last + self.item.bytes() > self.e.job.kernel.areas[self.target.area].size
    }

    fn rows(&self) -> Option<Rows<'c>> {
        let (e, last) = (self.e, self.e.job.gang.width as i64 - 1);
        let shapes = self.indices.iter().map(|&index| e.job.shapes[index].linear()).collect::<Option<Few<_>>>()?;
        let step: i64 = self.terms().zip(&shapes).map(|((term, _), shape)| term.stride as i64 * shape.stride).sum();
        let is_level = shapes.iter().all(|shape| shape.stride == 0);
        let start = |row| {
            let (mut offset, mut fits) = (e.code.int(Type::I64, self.target.offset as i64), e.code.int(Type::I1, 1));
            for ((term, index), shape) in self.terms().zip(&shapes) {
                let (index, rise) = (e.scalar(index, row), shape.stride * last);
                let wide = index.resize(Type::I64, false);
                // The end of the area bounds the other indices, which cannot make the sum wrap.
                if term.count > 0 || rise < 0 || index.width() > 32 || !(1..1 << 30).contains(&term.stride) {
                    fits = fits & (wide + rise.min(0)).below(bound(term).saturating_sub(rise.unsigned_abs()));
                }
                offset = offset + wide * term.stride;
            }
            if self.may_overrun() {
                fits = fits & offset.le(self.memory.size - (self.item.bytes() as i64 + (step * last).max(0)));
            }
            (offset, fits)
        };
        let count = if is_level && shapes.iter().all(|shape| shape.is_shared) { 1 } else { e.job.gang.rows() };
        Some(Rows { starts: (0..count).map(start).collect(), step, is_level })
    }

    /// The address of each row, and whether all are in bounds.
    fn addresses(&self, rows: &Rows<'c>) -> (Few<Expr<'c>>, Expr<'c>) {
        let fits = rows.starts.iter().fold(self.e.code.int(Type::I1, 1), |all, start| all & start.1);
        (rows.starts.iter().map(|start| self.memory.base.offset(start.0)).collect(), fits)
    }

    /// The offset in each lane, as an `i32`, and whether it is in bounds.
    fn lanes(&self) -> (Expr<'c>, Expr<'c>) {
        let e = self.e;
        let mut offsets = e.code.int(e.wide(Type::I32), self.target.offset as i64);
        let mut fits = e.code.int(e.wide(Type::I1), 1);
        for (term, index) in self.terms() {
            let index = e.vector(index);
            (offsets, fits) = (offsets + index.resize(Type::I32, false) * term.stride, fits & index.below(bound(term)));
        }
        let end = (self.memory.size - (self.item.bytes() - 1)).binary(&intr::SMAX, 0).resize(Type::I32, false);
        (offsets, if self.may_overrun() { fits & offsets.below(end) } else { fits })
    }

    fn at(&self, offset: Expr<'c>) -> Expr<'c> {
        self.memory.base.offset(offset.resize(Type::I64, false))
    }

    /// The offsets of a component of a private item. Each scalar of such an area is a vector, with one for each lane.
    fn interleaved(&self, offsets: Expr<'c>, component: usize) -> Expr<'c> {
        let (size, lanes) = (bytes_of(self.item.ty) as i64, self.e.lanes() as i64);
        let first = component as i64 * lanes;
        offsets * lanes + self.e.code.ints(Type::I32, (first..first + lanes).map(|place| place * size))
    }

    /// For a private item that all lanes access, the address of each component, and whether it is in bounds.
    fn private_vectors(&self) -> Option<(Few<Expr<'c>>, Expr<'c>)> {
        let [(offset, fits)] = self.rows().filter(|rows| rows.is_level)?.starts[..] else { return None };
        let first = self.memory.base.offset(fits.select(offset, 0) * self.e.lanes());
        let size = (bytes_of(self.item.ty) * self.e.lanes() as u64) as i64;
        Some(((0..self.item.count as i64).map(|index| first.after(index * size)).collect(), fits))
    }

    /// Whether `offsets` are all in bounds and rise by `step` along each row, and the address of each row.
    fn happens_to_rise(&self, (offsets, fits): (Expr<'c>, Expr<'c>), step: i64) -> (Expr<'c>, Few<Expr<'c>>) {
        let (e, width) = (self.e, self.e.job.gang.width);
        let firsts: Few<_> = (0..e.job.gang.rows()).map(|row| offsets.member(row * width)).collect();
        ((offsets.eq(e.spread(&firsts, step)) & fits).all(), firsts.iter().map(|&first| self.at(first)).collect())
    }

    /// The bytes from one lane to the next if neighbours access neighbours, which only shows at run time.
    fn natural_step(&self) -> i64 {
        let varying = self.terms().filter(|(_, index)| !self.e.job.shapes[*index].is_uniform());
        varying.map(|(term, _)| term.stride).min().unwrap_or(0).max(self.item.bytes()).min(1 << 16) as i64
    }

    fn gather(&self, item: Item, offsets: Expr<'c>, fits: Expr<'c>) -> Few<Expr<'c>> {
        let is_empty = self.memory.size.below(self.item.bytes());
        let base = self.memory.base.unless(is_empty, self.e.code.address_of(ZEROS));
        let offsets = self.e.spill(0, fits.select(offsets, 0));
        // Loading each offset is quicker than extracting it, which LLVM would otherwise do instead.
        let offset = |lane| {
            self.e.code.op(&llvm::LOAD, &[offsets.after(4 * lane as i64)], Type::I32, &[("volatile_", Attr::unit())])
        };
        let components = self.e.load_each(item, |lane| base.offset(offset(lane).resize(Type::I64, false)));
        components.into_iter().map(|component| fits.select(component, 0)).collect()
    }

    fn load(&self) -> Vec<Held<'c>> {
        let (e, item) = (self.e, self.item);
        let vectors = match self.rows() {
            _ if self.is_private() => self.load_private(),
            Some(rows) if rows.is_level => {
                let address = |&(offset, fits): &(_, Expr<'c>)| {
                    fits.select(self.memory.base.offset(offset), e.code.address_of(ZEROS))
                };
                let items: Few<_> = rows.starts.iter().map(|start| item.load(address(start))).collect();
                return (0..item.count).map(|index| items.iter().map(|row| row[index]).collect()).collect();
            }
            Some(rows) => {
                let (addresses, fits) = self.addresses(&rows);
                let partly = || {
                    let (offsets, fits) = self.lanes();
                    e.each_lane(fits & e.running(), &[offsets], (item.count, item.ty), |own| item.load(self.at(own[0])))
                };
                e.code.either(fits, Odds::Likely, || e.load_rows(item, &addresses, rows.step), partly)
            }
            None => {
                let (lanes, step) = (self.lanes(), self.natural_step());
                let gather = || self.gather(item, lanes.0, lanes.1);
                if item.count > 1 || step as u64 != item.bytes() || e.job.gang.width < 4 {
                    gather()
                } else {
                    self.load_unless_even(lanes, gather)
                }
            }
        };
        vectors.into_iter().map(|vector| [vector][..].into()).collect()
    }

    /// Loads whole rows if their lanes turn out to have one address or neighbouring ones, and else does `otherwise`.
    fn load_unless_even(
        &self,
        lanes: (Expr<'c>, Expr<'c>),
        otherwise: impl FnOnce() -> Few<Expr<'c>>,
    ) -> Few<Expr<'c>> {
        let (code, bytes) = (self.e.code, self.item.bytes() as i64);
        let [rising, not_rising, level, uneven] = [(); 4].map(|()| code.block(&[]));
        // Two lanes tell which test is worth making.
        let apart = self.e.job.gang.width - 1;
        let (rise, join) = (lanes.0.member(apart) - lanes.0.member(0), code.block(&[self.e.wide(self.item.ty)]));
        code.branch(rise.eq(apart as i64 * bytes), Odds::Even, [rising, not_rising]);
        code.enter(not_rising);
        code.branch(rise.eq(0), Odds::Even, [level, uneven]);
        for (test, step) in [(rising, bytes), (level, 0)] {
            code.enter(test);
            let ((is_even, addresses), even) = (self.happens_to_rise(lanes, step), code.block(&[]));
            code.branch(is_even, Odds::Even, [even, uneven]);
            code.enter(even);
            code.go(join, &self.e.load_rows(self.item, &addresses, step));
        }
        code.enter(uneven);
        code.go(join, &otherwise());
        code.enter(join)
    }

    fn load_private(&self) -> Few<Expr<'c>> {
        if self.item.bytes() > self.e.job.kernel.areas[self.target.area].size {
            return Few::from_elem(self.e.code.int(self.e.wide(self.item.ty), 0), self.item.count);
        }
        let vectors: Few<_> = match self.private_vectors() {
            Some((addresses, fits)) => {
                addresses.iter().map(|at| fits.select(at.load(self.e.wide(self.item.ty)), 0)).collect()
            }
            None => {
                let ((offsets, fits), one) = (self.lanes(), Item { count: 1, ..self.item });
                (0..self.item.count)
                    .flat_map(|index| self.gather(one, self.interleaved(offsets, index), fits))
                    .collect()
            }
        };
        // What has not been written must be the same at each use.
        vectors.into_iter().map(|vector| vector.unary(&llvm::FREEZE)).collect()
    }

    fn scatter(&self, item: Item, offsets: Expr<'c>, fits: Expr<'c>, values: &[Expr<'c>]) -> Few<Expr<'c>> {
        let (chosen, inputs) = (fits & self.e.running(), [&[offsets], values].concat());
        self.e.each_lane(chosen, &inputs, (0, item.ty), |own| nothing(item.store(self.at(own[0]), &own[1..])))
    }

    fn store(&self, values: &[Expr<'c>]) {
        let (e, item) = (self.e, self.item);
        let scatter = || {
            let (offsets, fits) = self.lanes();
            self.scatter(item, offsets, fits, values)
        };
        let evenly = |fits: Expr<'c>, odds, addresses: &[Expr<'c>], step: i64| {
            let whole = || nothing(e.store_rows(item, addresses, step, values));
            if item.count > 1 || step != item.bytes() as i64 || item.bytes() < 4 && self.is_buffer() {
                return e.code.either(fits & e.running().all(), odds, whole, scatter);
            }
            let partly = || nothing(e.store_chosen(addresses, values[0], e.running(), !self.is_buffer()));
            let dense = || {
                if self.is_buffer() { e.code.either(e.running().all(), Odds::Even, whole, partly) } else { partly() }
            };
            e.code.either(fits, odds, dense, scatter)
        };
        match self.rows() {
            _ if self.is_private() => nothing(self.store_private(values)),
            Some(rows) if rows.is_level && rows.starts.len() == 1 => {
                let (addresses, fits) = self.addresses(&rows);
                let one =
                    || {
                        let lane = e.running().packed().lowest_bit();
                        nothing(item.store(
                            addresses[0],
                            &values.iter().map(|value| value.element_at(lane)).collect::<Few<_>>(),
                        ))
                    };
                e.code.either(fits, Odds::Likely, one, Few::new)
            }
            Some(rows) if rows.is_level => scatter(),
            Some(rows) => {
                let (addresses, fits) = self.addresses(&rows);
                evenly(fits, Odds::Likely, &addresses, rows.step)
            }
            None => {
                let (rises, addresses) = self.happens_to_rise(self.lanes(), self.natural_step());
                evenly(rises, Odds::Even, &addresses, self.natural_step())
            }
        };
    }

    fn store_private(&self, values: &[Expr<'c>]) {
        let e = self.e;
        if self.item.bytes() > e.job.kernel.areas[self.target.area].size {
            return;
        }
        let Some((addresses, fits)) = self.private_vectors() else {
            let ((offsets, fits), one) = (self.lanes(), Item { count: 1, ..self.item });
            return (0..values.len()).for_each(|index| {
                _ = self.scatter(one, self.interleaved(offsets, index), fits, &values[index..=index])
            });
        };
        let chosen = if e.is_alone { fits.spread(e.lanes()) } else { e.running() & fits };
        addresses.iter().zip(values).for_each(|(&address, &value)| e.store_chosen(&[address], value, chosen, true));
    }

    fn atomic(&self, action: Action, values: &[Expr<'c>]) -> Held<'c> {
        let (e, ty) = (self.e, self.item.ty);
        // A locked instruction across two cache lines may trap.
        let aligned = |offset: Expr<'c>| self.at(offset & -(bytes_of(ty) as i64));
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
                let old = self.atomically(action, aligned(offset), &[share(Extent::All)]);
                [old.spread(e.lanes()).binary(combiner, share(Extent::Exclusive))][..].into()
            };
            return e.code.either(fits, Odds::Likely, once, || [values[0].like(0)][..].into());
        }
        let (offsets, fits) = self.lanes();
        let inputs = [&[if self.is_private() { self.interleaved(offsets, 0) } else { offsets }], values].concat();
        e.each_lane(fits & e.running(), &inputs, (1, ty), |own| {
            [self.atomically(action, aligned(own[0]), &own[1..]).unary(&llvm::FREEZE)][..].into()
        })
    }

    /// One lane's atomic. Only one thread ever sees the memory of a workgroup.
    fn atomically(&self, action: Action, address: Expr<'c>, values: &[Expr<'c>]) -> Expr<'c> {
        let code = self.e.code;
        if let (Action::Update(update), true) = (action, self.is_buffer()) {
            return code.build(|b| llvm::atomic_update(b, update, address.value, values[0].value));
        }
        let old = address.load(self.item.ty);
        let load = code.builder().defining_op(old.value).filter(|_| self.is_buffer());
        load.into_iter().for_each(|load| code.builder().set_attr(load, "ordering", AtomicOrdering::Sequential.attr()));
        match action {
            Action::Update(update) => {
                address.store(combiner(update).map_or(values[0], |def| old.binary(def, values[0])))
            }
            // In a loop that retries, all lanes but one fail, and need no lock for that.
            Action::CompareExchange if self.is_buffer() => {
                let exchange =
                    || code.build(|b| llvm::compare_exchange(b, address.value, values[0].value, values[1].value));
                return code.either(old.eq(values[0]), Odds::Even, || [exchange()][..].into(), || [old][..].into())[0];
            }
            Action::CompareExchange => address.store(old.unless(old.eq(values[0]), values[1])),
            _ => {}
        }
        old
    }
}

fn combiner(update: AtomicUpdate) -> Option<&'static OpDef> {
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
