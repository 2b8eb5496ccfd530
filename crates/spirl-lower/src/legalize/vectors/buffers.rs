//! Turns memrefs of vectors that SPIR-V lacks into memrefs of scalars with more dimensions.

use spirl_dialects::memref::{self, layout};
use spirl_dialects::{arith, func, vector};
use spirl_ir::prelude::*;

use super::Extent;
use crate::legalize::views::{self, reshape};

/// The memref of the scalars in `ty`, if that is a row-major memref of irregular vectors.
fn unpadded(ty: Type, extent: Extent) -> Option<Type> {
    require!(layout::is_identity(ty) && extent.is_irregular(ty));
    Some(Type::memref(&[ty.dims(), ty.element().dims()].concat(), ty.element().element(), None, layout::space(ty)))
}

/// The memref of scalars with the same bytes as `ty`, if that is a row-major memref of irregular vectors.
pub(super) fn opened(ty: Type, extent: Extent) -> Option<Type> {
    unpadded(ty, extent)?;
    // A vector takes the room of a power of two of its scalars.
    let (inner, room) = (ty.element().dims(), (ty.element().element_count()? as u64).checked_next_power_of_two()?);
    let outer = inner.split_last().map(|(_, outer)| outer);
    let rows = outer.map_or(1, vector::shape::product) as u64;
    require!(room % rows == 0);
    let inner = outer.map(|outer| [outer, &[(room / rows) as i64]].concat()).unwrap_or_default();
    Some(Type::memref(&[ty.dims(), &inner].concat(), ty.element().element(), None, layout::space(ty)))
}

/// Answers the `memref.extract_strided_metadata` op `op` in whole vectors, from the outer sizes of `buffer`.
fn answer_metadata(b: &mut Builder, op: Op, buffer: Value, rank: usize) {
    let results = b.results(op).to_few();
    let (zero, mut stride) = (arith::index(b.before(op), 0), arith::index(b, 1));
    b.replace_uses(results[1], zero);
    for dimension in (0..rank).rev() {
        let index = arith::index(b, dimension as i64);
        let size = b.value(&memref::DIM, &[buffer, index], Type::INDEX);
        b.replace_uses(results[2 + dimension], size);
        b.replace_uses(results[2 + rank + dimension], stride);
        stride = b.apply(&arith::MULI, &[stride, size]);
    }
    b.erase(op);
}

/// Makes each load or store of a vector in `old` one of the scalars in `new`, which has `extra` more dimensions.
fn redirect(b: &mut Builder, old: Value, new: Value, extra: usize) -> Result {
    for user in b.users(old).collect::<Vec<_>>() {
        let def = match b.def(user) {
            def if *def == memref::LOAD || *def == vector::LOAD => &vector::LOAD,
            def if *def == memref::STORE || *def == vector::STORE => &vector::STORE,
            def if *def == memref::DIM || *def == memref::DEALLOC || old == new && *def == func::CALL => continue,
            def if *def == memref::COPY && old == new => continue,
            def if *def == memref::EXTRACT_STRIDED_METADATA && !b.has_uses(b.result(user, 0)) => {
                answer_metadata(b, user, new, b.ty(new).dims().len() - extra);
                continue;
            }
            // Folding has left no other view than the whole buffer as one row.
            def if *def == memref::REINTERPRET_CAST => {
                let (view, inner) = (b.result(user, 0), &b.ty(new).dims()[b.ty(new).dims().len() - extra..]);
                let shape = [b.ty(view).dims(), inner].concat();
                let reshaped = reshape(b.before(user), new, &shape);
                redirect(b, view, reshaped, extra)?;
                b.erase(user);
                continue;
            }
            _ => {
                return Err(b.view(user).error(
                    "cannot take a memref of vectors that SPIR-V lacks; only loads, stores, copies and views can",
                ));
            }
        };
        let zero = arith::index(b.before(user), 0);
        let operands: Few<_> = b.operands(user).iter().copied().chain(std::iter::repeat_n(zero, extra)).collect();
        b.replace_with(user, def, &operands, &[]);
    }
    b.replace_uses_if(old, new, |_, _| old != new);
    Ok(())
}

/// Opens the arguments and allocations of one body, and dissolves each `vector.type_cast`.
pub(super) fn open(b: &mut Builder, extent: Extent) -> Result {
    let is_wide = |ty: Type| ty.is_memref() && extent.is_irregular(ty);
    let is_view = |op| !b.is(op, &vector::TYPE_CAST) && !b.operands(op).is_empty();
    if b.walk().any(|op| b.results(op).any(|result| is_wide(b.ty(result))) && is_view(op)) {
        views::fold_only(b, &is_wide)?;
    }
    let arguments = b.first_block().map_or(&[][..], |entry| b.arguments(entry)).iter().copied();
    let makers = b.walk().filter(|&op| [&memref::ALLOC, &memref::ALLOCA, &vector::TYPE_CAST].contains(&b.def(op)));
    for buffer in arguments.chain(makers.map(|op| b.result(op, 0))).collect::<Vec<_>>() {
        let rank = b.ty(buffer).dims().len();
        if let Some(cast) = b.defined_by(buffer, &vector::TYPE_CAST) {
            let source = b.operand(cast, 0);
            ensure!(b.ty(source).element().is_scalar(), b.view(cast), "can only be compiled on a memref of scalars");
            redirect(b, buffer, source, b.ty(source).dims().len() - rank)?;
            b.erase(cast);
        } else if let Some(ty) = if b.defining_op(buffer).is_some() { unpadded } else { opened }(b.ty(buffer), extent) {
            b.set_type(buffer, ty);
            redirect(b, buffer, buffer, ty.dims().len() - rank)?;
        }
    }
    Ok(())
}
