//! Loads and stores for a whole gang, at addresses that have been checked.
//!
//! Each lane has some neighbours in memory, such as the components of a `vec4`. In registers, each component is a vector.

use spirl_ir::prelude::*;

use super::Emitter;
use super::lanes::{concatenate, transpose};
use crate::dispatch::kernel::bytes_of;
use crate::expr::{Expr, vector};

/// The most elements from one lane to the next for which it pays to load what lies between.
const MOST_SPREAD: u64 = 4;

/// What each lane transfers: `count` neighbours of type `ty`.
#[derive(Clone, Copy)]
pub struct Item {
    pub count: usize,
    pub ty: Type,
}

impl Item {
    pub fn bytes(self) -> u64 {
        self.count as u64 * bytes_of(self.ty)
    }

    /// The scalars of the one at `address`.
    pub fn load<'c>(self, address: Expr<'c>) -> Few<Expr<'c>> {
        (0..self.count as u64).map(|index| address.after((index * bytes_of(self.ty)) as i64).load(self.ty)).collect()
    }

    pub fn store<'c>(self, address: Expr<'c>, scalars: &[Expr<'c>]) {
        scalars
            .iter()
            .zip(0..)
            .for_each(|(&scalar, index)| address.after(index * bytes_of(self.ty) as i64).store(scalar));
    }
}

impl<'c> Emitter<'c> {
    /// Whether items go through blocks of four by four words.
    fn transposes(&self, item: Item) -> bool {
        matches!(item.count, 3 | 4) && bytes_of(item.ty) == 4 && self.lanes() >= 4
    }

    /// The elements from one lane to the next, if rows are dense enough to load whole.
    fn spread_of(&self, item: Item, step: i64) -> Option<i64> {
        let (size, apart) = (bytes_of(item.ty), step.unsigned_abs());
        (apart.is_multiple_of(size) && apart / size <= MOST_SPREAD && !self.transposes(item))
            .then_some(step / size as i64)
    }

    fn lane_address(&self, rows: &[Expr<'c>], step: i64, lane: usize) -> Expr<'c> {
        rows[lane / self.job.gang.width].after((lane % self.job.gang.width) as i64 * step)
    }

    /// The components of the items at an address for each lane.
    pub(super) fn load_each(&self, item: Item, address: impl Fn(usize) -> Expr<'c>) -> Few<Expr<'c>> {
        if self.transposes(item) {
            let quad = |lane| address(lane).load(vector(item.count, item.ty)).pick([0, 1, 2, item.count - 1]);
            let rows = [0, 1, 2, 3].map(|first| concatenate((first..self.lanes()).step_by(4).map(quad).collect()));
            return transpose(rows)[..item.count].into();
        }
        let items: Vec<_> = (0..self.lanes()).map(|lane| item.load(address(lane))).collect();
        (0..item.count)
            .map(|index| self.code.construct(self.wide(item.ty), items.iter().map(|all| all[index])))
            .collect()
    }

    fn store_each(&self, item: Item, address: impl Fn(usize) -> Expr<'c>, components: &[Expr<'c>]) {
        let rows = self.transposes(item).then(|| transpose([0, 1, 2, item.count - 1].map(|index| components[index])));
        for (lane, address) in (0..self.lanes()).map(address).enumerate() {
            match rows {
                Some(rows) => address.store(rows[lane % 4].pick((lane / 4 * 4..).take(item.count))),
                None => item.store(address, &components.iter().map(|all| all.member(lane)).collect::<Few<_>>()),
            }
        }
    }

    /// As [`Emitter::load_each`], from the address of the first lane of each row and the bytes to the next lane.
    pub(super) fn load_rows(&self, item: Item, rows: &[Expr<'c>], step: i64) -> Few<Expr<'c>> {
        let Some(spread) = self.spread_of(item, step) else {
            return self.load_each(item, |lane| self.lane_address(rows, step, lane));
        };
        let width = self.job.gang.width as i64;
        let (low, length) = ((spread * (width - 1)).min(0), (spread.abs() * (width - 1)) as usize + item.count);
        let rows: Few<_> =
            rows.iter().map(|row| row.after(low * bytes_of(item.ty) as i64).load(vector(length, item.ty))).collect();
        let places = |index| (0..width).map(move |lane| (lane * spread - low) as usize + index);
        (0..item.count).map(|index| concatenate(rows.iter().map(|row| row.pick(places(index))).collect())).collect()
    }

    pub(super) fn store_rows(&self, item: Item, rows: &[Expr<'c>], step: i64, components: &[Expr<'c>]) {
        let Some(spread) = self.spread_of(item, step).filter(|spread| spread.unsigned_abs() == item.count as u64)
        else {
            return self.store_each(item, |lane| self.lane_address(rows, step, lane), components);
        };
        let (all, width) = (concatenate(components.to_vec()), self.job.gang.width);
        for (row, address) in rows.iter().enumerate() {
            let lanes = (0..width).map(|place| row * width + if spread < 0 { width - 1 - place } else { place });
            let places = lanes.flat_map(|lane| (0..item.count).map(move |index| index * self.lanes() + lane));
            address.after((step * (width as i64 - 1)).min(0)).store(all.pick(places));
        }
    }

    /// Stores only the `chosen` lanes of dense rows. Memory that no other thread can see may be rewritten instead.
    pub(super) fn store_chosen(&self, rows: &[Expr<'c>], value: Expr<'c>, chosen: Expr<'c>, is_own: bool) {
        let width = self.lanes() / rows.len();
        for (row, &address) in rows.iter().enumerate() {
            let [value, chosen] = [value, chosen].map(|all| all.pick(row * width..(row + 1) * width));
            if is_own {
                address.store(chosen.select(value, address.load(value.ty())));
            } else {
                let name = format!("llvm.masked.store.{}.p0", crate::text::mangled(value.ty()));
                self.code.call(&name, &[value, address, self.code.int(Type::I32, 1), chosen], None);
            }
        }
    }
}
