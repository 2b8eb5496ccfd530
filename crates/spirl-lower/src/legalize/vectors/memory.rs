//! Loads and stores of vectors, one element at a time. An element that is masked off or out of bounds is not touched.

use spirl_dialects::arith::{self, IntPredicate};
use spirl_dialects::mixed::Mixed;
use spirl_dialects::vector::{self, Transfer, shape};
use spirl_dialects::{memref, scf, tensor};
use spirl_ir::prelude::*;

use super::moves::both;
use super::{Element, Unroller, assemble, folded, lanes};

/// One element of a memref or a tensor, and the condition under which it is touched, if there is one.
struct Cell {
    indices: Few<Value>,
    condition: Option<Value>,
}

impl Cell {
    /// Whether it is touched, if that is known.
    fn is_touched(&self, b: &Builder) -> Option<bool> {
        self.condition.map_or(Some(true), |condition| Some(!b.constant_int(condition)?.is_zero()))
    }

    fn read(&self, b: &mut Builder, base: Value, otherwise: impl FnOnce(&mut Builder) -> Value) -> Value {
        let (def, ty) = (if b.ty(base).is_tensor() { &tensor::EXTRACT } else { &memref::LOAD }, b.ty(base).element());
        let load = |b: &mut Builder| b.value(def, &[&[base], &self.indices[..]].concat(), ty);
        match (self.is_touched(b), self.condition) {
            (Some(false), _) => otherwise(b),
            (None, Some(condition)) => {
                let choice = scf::build_if(b, condition, &[ty], |b| [load(b)].into(), |b| [otherwise(b)].into());
                b.result(choice, 0)
            }
            _ => load(b),
        }
    }

    fn write(&self, b: &mut Builder, base: Value, elements: &[Element]) {
        let store = |b: &mut Builder| {
            let value = assemble(b, elements, b.ty(base).element());
            memref::store(b, value, base, &self.indices);
        };
        match (self.is_touched(b), self.condition) {
            (Some(false), _) => {}
            (None, Some(condition)) => _ = scf::build_when(b, condition, store),
            _ => store(b),
        }
    }
}

fn offset(b: &mut Builder, index: Value, by: Mixed) -> Value {
    Mixed::Dynamic(index).plus(b, by).value(b)
}

/// The cells of a box of this shape, which starts at the indices of `transfer` and runs along its dimensions.
fn box_cells(b: &mut Builder, transfer: &Transfer, shape: &[i64]) -> Vec<Cell> {
    let steps = |((along, &is_inside), &size): ((&Option<usize>, &bool), &i64)| {
        let Some(dimension) = *along else { return Vec::new() };
        let limit = (!is_inside).then(|| memref::size(b, transfer.base, dimension).value(b));
        let step = |step| {
            let index = offset(b, transfer.indices[dimension], Mixed::Static(step));
            (index, limit.map(|limit| folded(b, |b| arith::cmpi(b, IntPredicate::Ult, index, limit))))
        };
        (0..size).map(step).collect()
    };
    let steps: Vec<Vec<_>> = transfer.along.iter().zip(&transfer.in_bounds).zip(shape).map(steps).collect();
    let cell = |position: Few<i64>| {
        let mut cell = Cell { indices: transfer.indices.clone(), condition: None };
        for ((along, steps), step) in transfer.along.iter().zip(&steps).zip(position) {
            if let (&Some(dimension), Some(&(index, is_inside))) = (along, steps.get(step as usize)) {
                (cell.indices[dimension], cell.condition) = (index, both(b, cell.condition, is_inside));
            }
        }
        cell
    };
    shape::positions(shape).map(cell).collect()
}

impl Unroller {
    /// Adds `mask` to the conditions of `cells`, which lie in a box of this shape. Its dimensions are in `order`.
    fn restrict(&self, b: &mut Builder, cells: &mut [Cell], shape: &[i64], mask: Value, order: &[usize]) {
        let (bits, sizes) = (self.scalars(b, mask), b.ty(mask).dims());
        for (cell, position) in cells.iter_mut().zip(shape::positions(shape)) {
            let number = shape::linear(sizes, &order.iter().map(|&dimension| position[dimension]).collect::<Few<_>>());
            cell.condition = both(b, cell.condition, Some(bits[number as usize]));
        }
    }

    /// The cells of an op whose elements lie at these distances from `start`, along the last dimension.
    fn scattered_cells(&self, b: &mut Builder, op: Op, start: &[Value]) -> Vec<Cell> {
        let is_packed = b.is(op, &vector::EXPAND_LOAD) || b.is(op, &vector::COMPRESS_STORE);
        let (steps, mut count) =
            (self.scalars(b, b.group(op, if is_packed { "mask" } else { "indices" })[0]), Mixed::Static(0));
        let cell = |step: Value| {
            let cast = if is_packed { &arith::INDEX_CASTUI } else { &arith::INDEX_CAST };
            let step = Mixed::Dynamic(if b.ty(step).is_index() {
                step
            } else {
                folded(b, |b| b.value(cast, &[step], Type::INDEX))
            });
            let next = if is_packed { count.plus(b, step) } else { step };
            let (distance, mut indices) =
                (if is_packed { std::mem::replace(&mut count, next) } else { step }, Few::from(start));
            indices.last_mut().into_iter().for_each(|last| *last = offset(b, *last, distance));
            Cell { indices, condition: None }
        };
        steps.into_iter().map(cell).collect()
    }

    /// Writes `op` if it is a load or a store. `holder` is the `vector.mask` around it.
    pub(super) fn access(&mut self, b: &mut Builder, op: Op, holder: Option<Op>) -> Result<bool> {
        let def = b.def(op);
        let named = |b: &Builder, op: Op, name| {
            b.def(op).operands.iter().any(|group| group.name == name).then(|| b.group(op, name).first().copied())?
        };
        let Some(base) = named(b, op, "base").filter(|_| std::ptr::eq(def.dialect, &vector::DIALECT)) else {
            return Ok(false);
        };
        let (written, element) = (named(b, op, "valueToStore"), b.ty(base).element());
        let (value, view) = (written.unwrap_or_else(|| b.result(op, 0)), b.view(op));
        let ty = b.ty(value);
        ensure!(
            written.is_none() || b.ty(base).is_memref(),
            view,
            "cannot write to a tensor in a kernel; bufferize it first"
        );
        let fits = ty.element() == element.element() && ty.dims().ends_with(element.dims());
        ensure!(fits, view, "cannot move {ty} to or from elements of type {element}");
        let shape = &ty.dims()[..shape::rank(ty) - shape::rank(element)];
        let start = Few::from(b.group(op, if named(b, op, "offsets").is_some() { "offsets" } else { "indices" }));
        let (mut cells, order) =
            if [&vector::GATHER, &vector::SCATTER, &vector::EXPAND_LOAD, &vector::COMPRESS_STORE].contains(&def) {
                (self.scattered_cells(b, op, &start[..shape::rank(b.ty(base))]), (0..shape.len()).collect())
            } else {
                let first = start.len().checked_sub(shape.len());
                let transfer = match first {
                    _ if b.attr(op, "permutation_map").is_some() => Transfer::of(view),
                    None => return Err(view.error("has more dimensions than its memref")),
                    Some(first) => {
                        let (along, in_bounds) =
                            ((first..start.len()).map(Some).collect(), shape.iter().map(|_| true).collect());
                        Transfer { base, indices: start, vector: value, mask: None, along, in_bounds }
                    }
                };
                let stays_inside =
                    b.ty(base).is_memref() || !transfer.may_overrun() || !b.ty(base).dims().contains(&DYNAMIC);
                ensure!(stays_inside, view, "cannot read past a tensor of unknown size");
                (box_cells(b, &transfer, shape), transfer.mask_order())
            };
        for mask in
            named(b, op, "mask").into_iter().chain(holder.map(|holder| b.operand(holder, 0))).collect::<Few<_>>()
        {
            self.restrict(b, &mut cells, shape, mask, &order);
        }
        let width = shape::count(element);
        if written.is_some() {
            cells
                .iter()
                .zip(self.elements(b, value).chunks(width))
                .for_each(|(cell, elements)| cell.write(b, base, elements));
            return Ok(true);
        }
        let fallback = holder
            .and_then(|holder| named(b, holder, "passthru"))
            .or(named(b, op, "pass_thru"))
            .or(named(b, op, "padding"));
        let fallback =
            fallback.map_or_else(|| vec![Element::zero(ty); width].into(), |fallback| self.elements(b, fallback));
        let read =
            |(cell, otherwise): (&Cell, _)| lanes(cell.read(b, base, |b| assemble(b, otherwise, element)), element);
        let elements = cells.iter().zip(fallback.chunks(width).cycle()).flat_map(read).collect();
        self.define(b, value, elements);
        Ok(true)
    }

    /// Writes what the `vector.mask` op `op` holds.
    pub(super) fn masked(&mut self, b: &mut Builder, op: Op) -> Result<bool> {
        let inner = vector::masked_op(b, op);
        if !inner.map_or(Ok(true), |inner| self.vector_op(b, inner, Some(op)))? {
            return Ok(false);
        }
        let end = scf::terminator(b, op, 0);
        for (result, given) in b.results(op).zip(Few::from(b.operands(end))) {
            let mut elements = self.elements(b, given).to_vec();
            if let (None, &[passthru]) = (inner, b.group(op, "passthru")) {
                let [mask, on, off] = [b.operand(op, 0), given, passthru].map(|vector| self.scalars(b, vector));
                elements = (0..on.len())
                    .map(|lane| Element::Scalar(arith::select(b, mask[lane % mask.len()], on[lane], off[lane])))
                    .collect();
            }
            self.define(b, result, elements);
        }
        Ok(true)
    }
}
