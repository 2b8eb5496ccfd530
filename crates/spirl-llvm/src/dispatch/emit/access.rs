//! Accesses with their checks. A load out of bounds gives zero, and a store there is dropped.
//!
//! Each kind has a quick way, for a gang that is wholly in bounds, and a loop over lanes for the rest.

use spirl_ir::prelude::*;

use super::structure::{Odds, Values};
use super::transfers::Item;
use super::{Emitter, Held, Memory};
use crate::dialect::{self as llvm, intrinsics as intr};
use crate::dispatch::MOST_BUFFER_BYTES;
use crate::dispatch::kernel::{Access, Action, Area, Id, Run, Storage, Target, Term};
use crate::expr::Expr;

/// The name of a global with as many zeros as any item has bytes.
pub const ZEROS: &str = "spirl.zeros";

/// One access.
pub(super) struct Request<'e, 'c> {
    pub e: &'e Emitter<'c>,
    pub target: Target,
    /// What is added to the innermost index.
    shift: usize,
    indices: &'e [Id],
    pub memory: Memory<'c>,
    pub item: Item,
}

/// An access whose addresses rise evenly along each row.
pub(super) struct Rows<'c> {
    /// The offset of each row's first lane, and whether the whole row is in bounds.
    pub starts: Few<(Expr<'c>, Expr<'c>)>,
    /// The bytes from one lane to the next.
    step: i64,
    /// Whether all the lanes of a row have one address.
    pub is_level: bool,
}

impl<'c> Emitter<'c> {
    /// What the node `id` reads.
    pub(super) fn access(&self, id: Id, access: &Access) -> Vec<Held<'c>> {
        let (node, target) = (&self.job.kernel[id], access.target.as_ref().expect("accesses have been resolved"));
        let ((values, indices), is_boolean) = (node.args.split_at(access.values()), node.ty == Type::I1);
        let request = Request {
            e: self,
            target: target.clone(),
            shift: 0,
            indices,
            memory: self.memory_of(target.area),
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
            action => vec![request.atomic(action, &values).list()],
        };
        let loaded = |value: Expr<'c>| if is_boolean { value.ne(0) } else { value };
        read.into_iter().map(|held| held.into_iter().map(loaded).collect()).collect()
    }
}

/// What an index must be below.
fn bound(term: &Term) -> u64 {
    if term.count == 0 { MOST_BUFFER_BYTES.div_ceil(term.stride.max(1)) } else { term.count }
}

impl<'c> Request<'_, 'c> {
    pub fn area(&self) -> &Area {
        &self.e.job.kernel.areas[self.target.area]
    }

    fn terms(&self) -> impl Iterator<Item = (&Term, Id)> {
        self.target.terms.iter().zip(self.indices.iter().copied())
    }

    /// The value `index` of the term at `position`, moved on to the part of a joined access that this is.
    fn shifted(&self, position: usize, index: Expr<'c>) -> Expr<'c> {
        if position == 0 && self.shift > 0 { index + self.shift } else { index }
    }

    /// Whether this was joined, but one lane runs it, and so takes its values one by one.
    fn is_undone(&self) -> bool {
        self.target.run.is_some() && self.e.lone.is_some()
    }

    pub fn is_private(&self) -> bool {
        self.area().storage == Storage::Private
    }

    pub fn is_buffer(&self) -> bool {
        matches!(self.area().storage, Storage::Buffer { .. })
    }

    /// Whether indices that are each in bounds can still lead past the end of the area.
    fn may_overrun(&self) -> bool {
        let last = self.terms().map(|(term, _)| (bound(term) - 1) * term.stride).sum::<u64>() + self.target.offset;
        last + self.item.bytes() > self.area().size
    }

    pub fn rows(&self) -> Option<Rows<'c>> {
        let (e, last) = (self.e, self.e.job.gang.width as i64 - 1);
        let shapes = self.indices.iter().map(|&index| e.shape(index).linear()).collect::<Option<Few<_>>>()?;
        let step: i64 = self.terms().zip(&shapes).map(|((term, _), shape)| term.stride as i64 * shape.stride).sum();
        let is_level = shapes.iter().all(|shape| shape.stride == 0);
        let start = |row| {
            let (mut offset, mut fits) = (e.code.int(Type::I64, self.target.offset as i64), e.code.int(Type::I1, 1));
            for (position, ((term, index), shape)) in self.terms().zip(&shapes).enumerate() {
                let (index, rise) = (self.shifted(position, e.scalar(index, row)), shape.stride * last);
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
    pub fn lanes(&self) -> (Expr<'c>, Expr<'c>) {
        let e = self.e;
        let mut offsets = e.code.int(e.wide(Type::I32), self.target.offset as i64);
        let mut fits = e.code.int(e.wide(Type::I1), 1);
        for (position, (term, index)) in self.terms().enumerate() {
            let index = self.shifted(position, e.vector(index));
            (offsets, fits) = (offsets + index.resize(Type::I32, false) * term.stride, fits & index.below(bound(term)));
        }
        let end = (self.memory.size - (self.item.bytes() - 1)).binary(&intr::SMAX, 0).resize(Type::I32, false);
        (offsets, if self.may_overrun() { fits & offsets.below(end) } else { fits })
    }

    /// The access to value `index` alone of one that was joined.
    fn single(&self, index: usize) -> Self {
        let (mut target, item) = (Target { run: None, ..self.target.clone() }, Item { count: 1, ..self.item });
        if self.target.run == Some(Run::Members) {
            target.offset += index as u64 * item.bytes();
            return Self { target, item, ..*self };
        }
        target.terms[0].count += if target.terms[0].count > 0 { self.item.count as u64 - 1 } else { 0 };
        Self { target, item, shift: index, ..*self }
    }

    /// `whole`, unless this was joined and some lane has only a part of it in bounds, in which case `singly`.
    fn unless_torn<T: Values<'c>>(&self, whole: impl FnOnce() -> T, singly: impl Fn(Self, usize) -> T) -> T {
        if self.target.run.is_none() {
            return whole();
        }
        let each = || T::of((0..self.item.count).flat_map(|index| singly(self.single(index), index).list()).collect());
        self.e.code.either((self.lanes().1 | !self.e.running()).all(), Odds::Likely, whole, each)
    }

    /// The load as a loop over the lanes that are in bounds.
    fn load_by_lane(&self) -> Few<Expr<'c>> {
        let ((offsets, fits), item) = (self.lanes(), self.item);
        self.e.each_lane(fits & self.e.running(), &[offsets], (item.count, item.ty), |own| item.load(self.at(own[0])))
    }

    fn store_by_lane(&self, values: &[Expr<'c>]) {
        let (offsets, fits) = self.lanes();
        self.scatter(self.item, offsets, fits, values)
    }

    pub fn at(&self, offset: Expr<'c>) -> Expr<'c> {
        self.memory.base.offset(offset.resize(Type::I64, false))
    }

    /// Whether `offsets` are all in bounds and rise by `step` along each row, and the address of each row.
    fn happens_to_rise(&self, (offsets, fits): (Expr<'c>, Expr<'c>), step: i64) -> (Expr<'c>, Few<Expr<'c>>) {
        let (e, width) = (self.e, self.e.job.gang.width);
        let firsts: Few<_> = (0..e.job.gang.rows()).map(|row| offsets.member(row * width)).collect();
        ((offsets.eq(e.spread(&firsts, step)) & fits).all(), firsts.iter().map(|&first| self.at(first)).collect())
    }

    /// The bytes from one lane to the next if neighbours access neighbours, which only shows at run time.
    fn natural_step(&self) -> i64 {
        let varying = self.terms().filter(|(_, index)| !self.e.shape(*index).is_uniform());
        varying.map(|(term, _)| term.stride).min().unwrap_or(0).max(self.item.bytes()).min(1 << 16) as i64
    }

    pub fn gather(&self, item: Item, offsets: Expr<'c>, fits: Expr<'c>) -> Few<Expr<'c>> {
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
            _ if self.is_undone() => return (0..item.count).flat_map(|index| self.single(index).load()).collect(),
            Some(rows) if rows.is_level => {
                let address = |&(offset, fits): &(_, Expr<'c>)| {
                    fits.select(self.memory.base.offset(offset), e.code.address_of(ZEROS))
                };
                let items: Few<_> = rows.starts.iter().map(|start| item.load(address(start))).collect();
                return (0..item.count).map(|index| items.iter().map(|row| row[index]).collect()).collect();
            }
            Some(rows) => {
                let (addresses, fits) = self.addresses(&rows);
                let partly = || self.unless_torn(|| self.load_by_lane(), |one, _| one.load_by_lane());
                e.code.either(fits, Odds::Likely, || e.load_rows(item, &addresses, rows.step), partly)
            }
            None => {
                let (lanes, step) = (self.lanes(), self.natural_step());
                let gather = || self.unless_torn(|| self.gather(item, lanes.0, lanes.1), |one, _| one.load_by_lane());
                if item.count > 1 || step as u64 != item.bytes() || e.job.gang.width < 4 {
                    gather()
                } else {
                    self.load_unless_even(lanes, gather)
                }
            }
        };
        vectors.into_iter().map(|vector| vector.list()).collect()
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

    pub fn scatter(&self, item: Item, offsets: Expr<'c>, fits: Expr<'c>, values: &[Expr<'c>]) {
        let (chosen, inputs) = (fits & self.e.running(), [&[offsets], values].concat());
        self.e.each_lane(chosen, &inputs, (0, item.ty), |own| item.store(self.at(own[0]), &own[1..]))
    }

    fn store(&self, values: &[Expr<'c>]) {
        let (e, item) = (self.e, self.item);
        let scatter =
            || self.unless_torn(|| self.store_by_lane(values), |one, index| one.store_by_lane(&values[index..=index]));
        let evenly = |fits: Expr<'c>, odds, addresses: &[Expr<'c>], step: i64| {
            let whole = || e.store_rows(item, addresses, step, values);
            if item.count > 1 || step != item.bytes() as i64 || item.bytes() < 4 && self.is_buffer() {
                return e.code.either(fits & e.running().all(), odds, whole, scatter);
            }
            let partly = || e.store_chosen(addresses, values[0], e.running(), !self.is_buffer());
            let dense = || {
                if self.is_buffer() { e.code.either(e.running().all(), Odds::Even, whole, partly) } else { partly() }
            };
            e.code.either(fits, odds, dense, scatter)
        };
        match self.rows() {
            _ if self.is_private() => self.store_private(values),
            _ if self.is_undone() => (0..item.count).for_each(|index| self.single(index).store(&values[index..=index])),
            Some(rows) if rows.is_level && rows.starts.len() == 1 => {
                let (addresses, fits) = self.addresses(&rows);
                let one = || {
                    let lane = e.running().packed().lowest_bit();
                    let scalars: Few<_> = values.iter().map(|value| value.element_at(lane)).collect();
                    item.store(addresses[0], &scalars);
                };
                e.code.either(fits, Odds::Likely, one, || {})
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
        }
    }
}
