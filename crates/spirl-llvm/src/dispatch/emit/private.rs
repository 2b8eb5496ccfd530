//! Accesses to the arrays that each invocation has for itself.

use spirl_ir::prelude::*;

use super::access::Request;
use super::transfers::Item;
use crate::dialect as llvm;
use crate::dispatch::kernel::bytes_of;
use crate::expr::Expr;

impl<'c> Request<'_, 'c> {
    /// The offsets of a component of a private item.
    ///
    /// Each scalar of such an area is a vector, with one for each lane. If it is punned, each lane has a whole copy.
    pub fn interleaved(&self, offsets: Expr<'c>, component: usize) -> Expr<'c> {
        let (size, lanes) = (bytes_of(self.item.ty) as i64, self.e.lanes() as i64);
        if self.area().is_punned {
            let starts = (0..lanes).map(|lane| (self.area().size as i64).wrapping_mul(lane) + component as i64 * size);
            return offsets + self.e.code.ints(Type::I32, starts);
        }
        let first = component as i64 * lanes;
        offsets * lanes + self.e.code.ints(Type::I32, (first..first + lanes).map(|place| place * size))
    }

    /// For a private item that all lanes access, the address of each component, and whether it is in bounds.
    fn private_vectors(&self) -> Option<(Few<Expr<'c>>, Expr<'c>)> {
        require!(!self.area().is_punned);
        let [(offset, fits)] = self.rows().filter(|rows| rows.is_level)?.starts[..] else { return None };
        let first = self.memory.base.offset(fits.select(offset, 0) * self.e.lanes());
        let size = (bytes_of(self.item.ty) * self.e.lanes() as u64) as i64;
        Some(((0..self.item.count as i64).map(|index| first.after(index * size)).collect(), fits))
    }

    pub fn load_private(&self) -> Few<Expr<'c>> {
        if self.item.bytes() > self.area().size {
            return std::iter::repeat_n(self.e.code.int(self.e.wide(self.item.ty), 0), self.item.count).collect();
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

    pub fn store_private(&self, values: &[Expr<'c>]) {
        let e = self.e;
        if self.item.bytes() > self.area().size {
            return;
        }
        let Some((addresses, fits)) = self.private_vectors() else {
            let ((offsets, fits), one) = (self.lanes(), Item { count: 1, ..self.item });
            return (0..values.len())
                .for_each(|index| self.scatter(one, self.interleaved(offsets, index), fits, &values[index..=index]));
        };
        let chosen = if e.is_alone { fits.spread(e.lanes()) } else { e.running() & fits };
        addresses.iter().zip(values).for_each(|(&address, &value)| e.store_chosen(&[address], value, chosen, true));
    }
}
