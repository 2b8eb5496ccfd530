//! Accesses through a view, as accesses to its buffer seen as one row.

use spirl_dialects::arith::{self, IntPredicate};
use spirl_dialects::memref::{self, Slice, layout};
use spirl_dialects::mixed::Mixed;
use spirl_dialects::{gpu, scf, vector};
use spirl_ir::prelude::*;

use super::Folder;
use super::geometry::{Buffer, View};
use crate::legalize::vectors::regroup;

/// Builds an access to the given buffer, and returns its results.
type Access<'a> = &'a dyn Fn(&mut Builder, Value) -> Few<Value>;

/// The whole of `buffer` as one row of elements.
fn row(b: &mut Builder, buffer: Value) -> Value {
    let ty = b.ty(buffer);
    if ty.dims().len() == 1 && layout::is_identity(ty) {
        return buffer;
    }
    reshape(b, buffer, &[crate::memref::extent(ty).ok().flatten().unwrap_or(DYNAMIC)])
}

/// The start of `buffer` as a row-major memref of this shape. Only its outermost size may be dynamic, for no bound.
pub(in crate::legalize) fn reshape(b: &mut Builder, buffer: Value, shape: &[i64]) -> Value {
    let strides = (1..=shape.len()).map(|inner| Mixed::Static(vector::shape::product(&shape[inner..]))).collect();
    let sizes = shape.iter().map(|&size| Mixed::Static(if size == DYNAMIC { i32::MAX.into() } else { size })).collect();
    let ty = layout::relaid(b.ty(buffer), shape, None);
    Slice { offsets: [Mixed::Static(0)].into(), sizes, strides }.build(b, &memref::REINTERPRET_CAST, buffer, ty)
}

/// Runs `access` on the one of `choices` that has this number.
fn dispatch(
    b: &mut Builder,
    number: Value,
    choices: &[(usize, Value)],
    results: &[Type],
    access: Access,
) -> Few<Value> {
    match *choices {
        [] => Few::new(),
        [(_, only)] => access(b, only),
        [(own, first), ref rest @ ..] => {
            let own = arith::index(b, own as i64);
            let is_first = arith::cmpi(b, IntPredicate::Eq, number, own);
            let choice = scf::build_if(
                b,
                is_first,
                results,
                |b| access(b, first),
                |b| dispatch(b, number, rest, results, access),
            );
            b.results(choice).to_few()
        }
    }
}

/// The position of each byte of the element of type `ty` at `position`, in a view that starts at byte `start`.
fn byte_positions(b: &mut Builder, start: Mixed, position: Mixed, ty: Type) -> Result<Few<Value>> {
    let bytes = ty.width().filter(|width| width % 8 == 0 && *width > 0).map(|width| i64::from(width / 8));
    let bytes =
        bytes.ok_or_else(|| Error::new(b.loc, format_args!("a view of bytes cannot have elements of type {ty}")))?;
    let first = position.times(b, Mixed::Static(bytes)).plus(b, start);
    Ok((0..bytes).map(|byte| first.plus(b, Mixed::Static(byte)).value(b)).collect())
}

impl Folder<'_> {
    /// Runs `access` on the buffer of `view`, whose elements must be those of the view.
    fn on_buffer(&self, b: &mut Builder, view: &View, results: &[Type], access: Access) -> Result<Few<Value>> {
        match view.buffer {
            Buffer::Known(buffer) => Ok(access(b, buffer)),
            Buffer::Numbered(number, element) => {
                let choices: Few<_> = self
                    .carried
                    .buffers
                    .iter()
                    .copied()
                    .enumerate()
                    .filter(|&(_, buffer)| b.ty(buffer).element() == element)
                    .collect();
                Ok(dispatch(b, number, &choices, results, access))
            }
            Buffer::Bytes(..) => {
                Err(Error::new(b.loc, "a view of bytes can only be loaded from, stored to and copied"))
            }
        }
    }

    pub(super) fn load(&self, b: &mut Builder, view: &View, indices: &[Mixed]) -> Result<Value> {
        let position = view.position(b, indices.iter().copied());
        let loaded = match view.buffer {
            Buffer::Bytes(buffer, start, ty) => {
                let row = row(b, buffer);
                let bytes: Few<_> = byte_positions(b, start, position, ty)?
                    .into_iter()
                    .map(|byte| memref::load(b, row, &[byte]))
                    .collect();
                regroup(b, &bytes, ty).unwrap_or_default().into()
            }
            Buffer::Known(buffer) => self.load_as(b, view, position, b.ty(buffer).element())?,
            Buffer::Numbered(_, ty) => self.load_as(b, view, position, ty)?,
        };
        loaded.first().copied().ok_or_else(|| Error::new(b.loc, "cannot tell which buffer this memref views"))
    }

    fn load_as(&self, b: &mut Builder, view: &View, position: Mixed, ty: Type) -> Result<Few<Value>> {
        let position = position.value(b);
        self.on_buffer(b, view, &[ty], &|b, buffer| {
            let row = row(b, buffer);
            [memref::load(b, row, &[position])].into()
        })
    }

    fn store(&self, b: &mut Builder, value: Value, view: &View, indices: &[Mixed]) -> Result {
        let position = view.position(b, indices.iter().copied());
        let store = |b: &mut Builder, buffer, pairs: &[(Value, Value)]| {
            let row = row(b, buffer);
            pairs.iter().for_each(|&(value, position)| _ = memref::store(b, value, row, &[position]));
            Few::new()
        };
        if let Buffer::Bytes(buffer, start, ty) = view.buffer {
            let positions = byte_positions(b, start, position, ty)?;
            let pairs: Few<_> = regroup(b, &[value], Type::I8).unwrap_or_default().into_iter().zip(positions).collect();
            store(b, buffer, &pairs);
            return Ok(());
        }
        let position = position.value(b);
        self.on_buffer(b, view, &[], &|b, buffer| store(b, buffer, &[(value, position)])).map(drop)
    }

    pub(super) fn copy(&self, b: &mut Builder, op: Op) -> Result {
        let (source, target) = (self.view(b, b.operand(op, 0))?, self.view(b, b.operand(op, 1))?);
        self.copy_from(b, &source, &target, &[])
    }

    /// Copies the elements whose leading indices are `outer`.
    fn copy_from(&self, b: &mut Builder, source: &View, target: &View, outer: &[Mixed]) -> Result {
        let Some(&size) = source.sizes.get(outer.len()) else {
            let value = self.load(b, source, outer)?;
            return self.store(b, value, target, outer);
        };
        let (bounds, mut outcome) = ([Mixed::Static(0), size, Mixed::Static(1)].map(|bound| bound.value(b)), Ok(()));
        scf::build_for(b, bounds, &[], |b, index, _| {
            outcome = self.copy_from(b, source, target, &[outer, &[Mixed::Dynamic(index)]].concat());
            Few::new()
        });
        outcome
    }

    /// Writes `op`, which takes a view, on the buffer of that, if it is an op that can be.
    pub(super) fn access(&self, b: &mut Builder, op: Op) -> Result<bool> {
        let (def, operands) = (b.def(op), Few::from(b.operands(op)));
        let place = match def {
            _ if [&memref::LOAD, &memref::GENERIC_ATOMIC_RMW, &memref::DEALLOC, &gpu::MMA_LOAD].contains(&def) => 0,
            _ if [&memref::STORE, &memref::ATOMIC_RMW, &gpu::MMA_STORE].contains(&def) => 1,
            _ => return Ok(false),
        };
        let Some(view) = self.views.get(&operands[place]) else { return Ok(false) };
        let indices: Few<_> = operands[place + 1..].iter().copied().map(Mixed::Dynamic).collect();
        let results = match view.buffer {
            Buffer::Bytes(..) if *def == memref::LOAD => [self.load(b, view, &indices)?].into(),
            Buffer::Bytes(..) if *def == memref::STORE => {
                self.store(b, operands[0], view, &indices).map(|()| Few::new())?
            }
            _ => {
                let position = (*def != memref::DEALLOC).then(|| view.position(b, indices).value(b));
                self.on_buffer(b, view, &b.types(b.results(op)), &|b, buffer| {
                    let whole = if position.is_some() { row(b, buffer) } else { buffer };
                    let copy = b.clone_op(None, op, &mut CloneMap::default());
                    b.set_operands(copy, &[&operands[..place], &[whole], position.as_slice()].concat());
                    b.place(copy);
                    b.results(copy).to_few()
                })?
            }
        };
        b.results(op).zip(results).for_each(|(old, new)| b.replace_uses(old, new));
        Ok(true)
    }
}
