//! Folds views of memrefs into the accesses through them, since a SPIR-V pointer cannot be offset or reshaped.
//!
//! Each view becomes a buffer with an offset, sizes and strides. Where control flow carries a memref, it carries
//! those and the number of the buffer instead, and each access branches on that number.

mod access;
mod carried;
mod geometry;

use spirl_dialects::memref::{self, layout};
use spirl_dialects::mixed::{self, Mixed};
use spirl_dialects::{arith, cf, scf, ub};
use spirl_ir::prelude::*;

pub(super) use self::access::reshape;
use self::carried::{Carried, is_poison};
use self::geometry::{Buffer, View};
use super::split::{self, Splitter};

/// The ops whose first result is a view of their first operand.
static VIEWS: &[&OpDef] = &[
    &memref::SUBVIEW,
    &memref::CAST,
    &memref::REINTERPRET_CAST,
    &memref::EXPAND_SHAPE,
    &memref::COLLAPSE_SHAPE,
    &memref::RESHAPE,
    &memref::TRANSPOSE,
    &memref::VIEW,
    &memref::ASSUME_ALIGNMENT,
    &memref::MEMORY_SPACE_CAST,
    &memref::EXTRACT_STRIDED_METADATA,
];

/// The ops that may give [`fold`] work though they give no view.
pub static OTHER_OPS: &[&OpDef] = &[&memref::COPY, &memref::PREFETCH, &scf::WHILE, &cf::BR, &cf::COND_BR, &cf::SWITCH];

/// Folds the views in one body, and turns each `memref.copy` into loops.
pub fn fold(b: &mut Builder) -> Result {
    fold_only(b, &|_| true)
}

/// As [`fold`], for the memrefs whose types are `wanted`. That must follow from their elements alone.
pub(super) fn fold_only(b: &mut Builder, wanted: &dyn Fn(Type) -> bool) -> Result {
    for op in b.walk().filter(|&op| b.is(op, &memref::DISTINCT_OBJECTS)).collect::<Vec<_>>() {
        b.replace(op, &Few::from(b.operands(op)));
    }
    let carried = Carried::gather(b, wanted)?;
    split::run(b, Folder { views: HashMap::new(), carried, wanted })
}

struct Folder<'a> {
    wanted: &'a dyn Fn(Type) -> bool,
    views: HashMap<Value, View>,
    /// The buffers that a [`Buffer::Numbered`] may be.
    carried: Carried,
}

/// The offset, sizes and strides that a strided type states.
fn stated(ty: Type) -> Option<Vec<i64>> {
    layout::strided(ty).map(|layout| [&[layout.offset], ty.dims(), &layout.strides].concat())
}

impl Folder<'_> {
    fn view(&self, b: &mut Builder, memref: Value) -> Result<View> {
        if let Some(view) = self.views.get(&memref) {
            return Ok(view.clone());
        }
        let ty = b.ty(memref);
        let numbers = stated(ty).ok_or_else(|| Error::new(b.loc, format_args!("the layout of {ty} is not strided")))?;
        let mut numbers: Vec<_> = numbers.into_iter().map(Mixed::Static).collect();
        if numbers.contains(&Mixed::Static(DYNAMIC)) {
            let types = [vec![layout::relaid(ty, &[], None)], vec![Type::INDEX; numbers.len()]].concat();
            let metadata = b.op(&memref::EXTRACT_STRIDED_METADATA, &[memref], &types);
            let unknown =
                numbers.iter_mut().zip(b.results(metadata).skip(1)).filter(|(number, _)| number.size() == DYNAMIC);
            unknown.for_each(|(number, value)| *number = Mixed::Dynamic(value));
        }
        Ok(View::of(Buffer::Known(memref), &numbers))
    }

    fn select(&mut self, b: &mut Builder, op: Op) -> Result {
        let (if_true, if_false) = (self.parts(b, b.operand(op, 1))?, self.parts(b, b.operand(op, 2))?);
        let parts: Few<_> =
            if_true.into_iter().zip(if_false).map(|(yes, no)| arith::select(b, b.operand(op, 0), yes, no)).collect();
        self.join(b, b.result(op, 0), &parts);
        Ok(())
    }

    /// Makes the result of the allocation `op` a buffer of its pool that no loop around it holds.
    fn allocate(&mut self, b: &mut Builder, op: Op) -> Result {
        let (pool, result) = (&self.carried.pools[&op], b.result(op, 0));
        let number_of = |holder| match self.views.get(holder)?.buffer {
            Buffer::Numbered(number, _) => Some(number),
            _ => None,
        };
        let held: Few<_> = pool.holders.iter().filter_map(number_of).collect();
        let buffer = Buffer::Numbered(pool.free_number(b, &held), b.ty(result).element());
        self.views.insert(result, View { buffer, ..self.view(b, result)? });
        Ok(())
    }

    /// Replaces the results of `op` from `first` on with `numbers`.
    fn answer(b: &mut Builder, op: Op, first: usize, numbers: &[Mixed]) {
        for (result, number) in b.results(op).skip(first).zip(numbers) {
            if b.has_uses(result) {
                let value = number.value(b);
                b.replace_uses(result, value);
            }
        }
    }

    fn dim(&self, b: &mut Builder, op: Op) -> Result {
        let (sizes, index) = (self.view(b, b.operand(op, 0))?.sizes, b.operand(op, 1));
        let known = b.constant_i64(index).and_then(|index| sizes.get(index as usize).copied());
        let size = known.unwrap_or_else(|| {
            (0..).zip(sizes).fold(Mixed::Static(0), |others, (dimension, size)| {
                let [dimension, size, others] = [Mixed::Static(dimension), size, others].map(|number| number.value(b));
                let is_asked = arith::cmpi(b, arith::IntPredicate::Eq, index, dimension);
                Mixed::Dynamic(arith::select(b, is_asked, size, others))
            })
        });
        Self::answer(b, op, 0, &[size]);
        Ok(())
    }
}

impl Splitter for Folder<'_> {
    fn splits_calls(&self) -> bool {
        false
    }

    fn part_types(&self, ty: Type) -> Option<Vec<Type>> {
        require!((self.wanted)(ty));
        Some(vec![Type::INDEX; 1 + mixed::dynamic_count(&stated(ty)?)])
    }

    fn parts(&mut self, b: &mut Builder, value: Value) -> Result<Vec<Value>> {
        if let Some(types) = self.part_types(b.ty(value)).filter(|_| is_poison(b, value)) {
            return Ok(vec![arith::index(b, 0); types.len()]);
        }
        let (view, ty) = (self.view(b, value)?, b.ty(value));
        let number = match view.buffer {
            Buffer::Known(buffer) => self.carried.numbers.get(&buffer).map(|&number| Mixed::Static(number as i64)),
            Buffer::Numbered(number, _) => Some(Mixed::Dynamic(number)),
            Buffer::Bytes(..) => None,
        };
        let number =
            number.ok_or_else(|| Error::new(b.loc, "a branch or a loop cannot carry the result of a 'memref.view'"))?;
        let unstated =
            view.numbers().into_iter().zip(stated(ty).unwrap_or_default()).filter(|(_, stated)| *stated == DYNAMIC);
        Ok(std::iter::once(number).chain(unstated.map(|(number, _)| number)).map(|number| number.value(b)).collect())
    }

    fn join(&mut self, b: &Builder, value: Value, parts: &[Value]) {
        let numbers = mixed::merge(&stated(b.ty(value)).unwrap_or_default(), &parts[1..]);
        self.views.insert(value, View::of(Buffer::Numbered(parts[0], b.ty(value).element()), &numbers));
    }

    fn rewrite(&mut self, b: &mut Builder, op: Op) -> Result<bool> {
        let (def, takes_view) = (b.def(op), b.operands(op).iter().any(|operand| self.views.contains_key(operand)));
        let mut values = b.operands(op).iter().copied().chain(b.results(op));
        match def {
            _ if !values.any(|value| (self.wanted)(b.ty(value))) => return Ok(false),
            _ if *def == memref::PREFETCH => {}
            _ if *def == ub::POISON && b.result_type(op).is_memref() => {}
            _ if self.carried.pools.contains_key(&op) => self.allocate(b, op)?,
            _ if *def == memref::COPY => self.copy(b, op)?,
            _ if *def == arith::SELECT && self.part_types(b.result_type(op)).is_some() => self.select(b, op)?,
            _ if VIEWS.contains(&def) => {
                let source = self.view(b, b.operand(op, 0))?;
                if *def == memref::EXTRACT_STRIDED_METADATA {
                    Self::answer(b, op, 1, &source.numbers());
                }
                let view = self.derive(b, op, source)?;
                self.views.insert(b.result(op, 0), view);
            }
            _ if !takes_view => return Ok(false),
            _ if *def == memref::DIM => self.dim(b, op)?,
            _ if *def == memref::RANK => {
                Self::answer(b, op, 0, &[Mixed::Static(self.views[&b.operand(op, 0)].sizes.len() as i64)])
            }
            _ => return self.access(b, op),
        }
        Ok(true)
    }
}
