//! The canonicalizations of slices and casts, and of the ops that look into a view.

use spirl_ir::Strided;
use spirl_ir::prelude::*;

use super::folds::{are_all, through};
use super::rewrites::replace_cast;
use super::view_checks::out_of_bounds;
use super::*;

/// The source of the `memref.cast` before `op`, if the cast only forgets what its type knew.
pub(super) fn better_source(ir: &Body, op: Op) -> Option<Value> {
    through(ir, op, &CAST).filter(|&source| layout::only_forgets(ir.ty(source), ir.ty(ir.operand(op, 0))))
}

/// `slice` with constants for the values that are known and that its verifier would accept.
fn with_constants(ir: &Body, slice: &Slice) -> Slice {
    let fold = |list: &[Mixed], accept: fn(i64) -> bool| list.iter().map(|index| index.folded_if(ir, accept)).collect();
    let [offsets, sizes] = [&slice.offsets, &slice.sizes].map(|list| fold(list, |value| value >= 0));
    Slice { offsets, sizes, strides: fold(&slice.strides, |stride| stride != 0) }
}

fn rebuild_subview(b: &mut Builder, op: Op, source: Value, slice: &Slice) -> Option<()> {
    require!(out_of_bounds(b.ty(source).dims(), slice).is_none());
    let ty = layout::reduced(layout::sliced(b.ty(source), slice)?, &layout::dropped_by(b.view(op))?)?;
    let view = slice.build(b, &SUBVIEW, source, ty);
    replace_cast(b, op, view)
}

pub(super) fn constant_subview(b: &mut Builder, op: Op) -> Option<()> {
    let slice = Slice::of(b.view(op));
    let known = with_constants(b, &slice);
    require!(known != slice);
    rebuild_subview(b, op, b.operand(op, 0), &known)
}

pub(super) fn subview_of_cast(b: &mut Builder, op: Op) -> Option<()> {
    require!(b.operands(op).iter().all(|&operand| b.constant(operand).is_none()));
    rebuild_subview(b, op, better_source(b, op)?, &Slice::of(b.view(op)))
}

pub(super) fn whole_subview(b: &mut Builder, op: Op) -> Option<()> {
    let (source, slice) = (b.operand(op, 0), Slice::of(b.view(op)));
    let shape = b.ty(source).dims();
    require!(
        b.result_type(op).dims().len() == shape.len() && are_all(b, &slice.offsets, 0) && are_all(b, &slice.strides, 1)
    );
    require!(slice.sizes.iter().zip(shape).all(|(size, &whole)| size.known(b) == Some(whole)));
    replace_cast(b, op, source)
}

/// The offset, sizes and strides of a memref of type `ty`: constants where it has them, and else from `slice`.
fn described(ir: &Body, ty: Type, slice: &Slice) -> Option<Slice> {
    let Strided { strides, offset } = layout::strided(ty)?;
    let merge = |known: &[i64], list: &[Mixed]| {
        known
            .iter()
            .zip(list)
            .map(|(&known, &index)| if known == DYNAMIC { index } else { Mixed::Static(known) })
            .collect()
    };
    let (offsets, sizes) = (merge(&[offset], &slice.offsets), merge(ty.dims(), &slice.sizes));
    Some(with_constants(ir, &Slice { offsets, sizes, strides: merge(&strides, &slice.strides) }))
}

/// What a `memref.extract_strided_metadata` returns besides the buffer.
fn metadata(ir: &Body, op: Op) -> Option<Slice> {
    let [offsets, sizes, strides] = [1, 2, 3].map(|group| ir.result_group(op, group).map(Mixed::Dynamic).collect());
    described(ir, ir.ty(ir.operand(op, 0)), &Slice { offsets, sizes, strides })
}

/// Gives the users of a size, stride or offset that the type knows a constant instead.
pub(super) fn constant_metadata(b: &mut Builder, op: Op) -> Option<()> {
    let Slice { offsets, sizes, strides } = metadata(b, op)?;
    let results = b.results(op).skip(1).zip(offsets.into_iter().chain(sizes).chain(strides));
    let known: Few<_> = results.filter(|&(result, value)| value.as_static().is_some() && b.has_uses(result)).collect();
    for &(result, value) in &known {
        let constant = value.value(b);
        b.replace_uses(result, constant);
    }
    (!known.is_empty()).then_some(())
}

pub(super) fn metadata_of_cast(b: &mut Builder, op: Op) -> Option<()> {
    b.set_operand(op, 0, through(b, op, &CAST).filter(|&source| layout::strided(b.ty(source)).is_some())?);
    Some(())
}

/// A cast of the buffer under a memref can cast the memref, and is that memref if it has its layout.
pub(super) fn cast_of_buffer(b: &mut Builder, op: Op) -> Option<()> {
    let parts = b.defined_by(b.operand(op, 0), &EXTRACT_STRIDED_METADATA)?;
    let source = b.operand(parts, 0);
    if metadata(b, parts) == described(b, b.result_type(op), &Slice::of(b.view(op)))
        && layout::can_cast(b.ty(source), b.result_type(op))
    {
        return replace_cast(b, op, source);
    }
    b.set_operand(op, 0, source);
    Some(())
}

pub(super) fn constant_reinterpretation(b: &mut Builder, op: Op) -> Option<()> {
    let (ty, slice) = (b.result_type(op), Slice::of(b.view(op)));
    let known = described(b, ty, &slice).filter(|known| *known != slice)?;
    let layout = Strided { strides: mixed::sizes(&known.strides)[..].into(), offset: known.offsets[0].size() };
    let view = known.build(
        b,
        &REINTERPRET_CAST,
        b.operand(op, 0),
        layout::relaid(ty, &mixed::sizes(&known.sizes), Some(layout)),
    );
    replace_cast(b, op, view)
}

/// The size of a `memref.reshape` is in its shape operand, which is read there since it may change later.
pub(super) fn dim_of_reshape(b: &mut Builder, op: Op) -> Option<()> {
    let (reshape, index) = (b.defined_by(b.operand(op, 0), &RESHAPE)?, b.operand(op, 1));
    require!(spirl_ir::Dominance::default().value_dominates(b, index, reshape));
    let size = b.detour(b.after(reshape), |b| {
        let size = load(b, b.operand(reshape, 1), &[index]);
        if b.ty(size).is_index() { size } else { b.value(&arith::INDEX_CAST, &[size], Type::INDEX) }
    });
    b.replace(op, &[size])
}
