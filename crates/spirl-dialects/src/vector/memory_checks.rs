//! The checks of loads and stores.

use spirl_ir::prelude::*;

use super::shape::rank;
use super::{COMPRESS_STORE, EXPAND_LOAD, GATHER, LOAD, SCATTER};
use crate::memref::layout;

fn has_indices(op: OpRef, group: &str, base: Type) -> Result {
    ensure!(op.group(group).len() == rank(base), op, "requires {} indices", rank(base));
    Ok(())
}

pub(super) fn plain_access(op: OpRef) -> Result {
    let (base, is_load) = (op.ty(op.group("base")[0]), op.is(&LOAD));
    let (vector, role) = if is_load { (op.result_type(), "result") } else { (op.operand_type(0), "valueToStore") };
    let is_single = !vector.is_scalable() && vector.element_count() == Some(1);

    ensure!(is_single || layout::has_dense_rows(base), op, "most minor memref dim must have unit stride");
    let (side, what) = if is_load { ("destination", "result vector") } else { ("source", "vector to store") };
    ensure!(rank(base) >= rank(vector), op, "{side} memref has lower rank than the {what}");
    ensure!(
        !base.element().is_vector() || base.element() == vector,
        op,
        "base memref and {role} vector types should match"
    );
    let plural = if is_load { "s" } else { "" };
    ensure!(base.element().element() == vector.element(), op, "base and {role} element type{plural} should match");
    has_indices(op, "indices", base)
}

pub(super) fn masked_access(op: OpRef) -> Result {
    let (base, last) = (op.operand_type(0), op.operand_type(op.operands().len() - 1));
    let is_read = op.def().has(Traits::READS);
    let (vector, role) = if is_read { (op.result_type(), "result") } else { (last, "valueToStore") };
    let (mask, is_scattered) = (op.ty(op.group("mask")[0]), op.is(&GATHER) || op.is(&SCATTER));
    ensure!(base.shape().is_some(), op, "requires base to be a memref or ranked tensor type");
    ensure!(base.element() == vector.element(), op, "base and {role} element type should match");
    has_indices(op, if is_scattered { "offsets" } else { "indices" }, base)?;
    if is_scattered {
        ensure!(op.ty(op.group("indices")[0]).dims() == vector.dims(), op, "expected {role} dim to match indices dim");
    }
    let part = if is_scattered || op.is(&EXPAND_LOAD) || op.is(&COMPRESS_STORE) { "dim" } else { "shape" };
    ensure!(mask.dims() == vector.dims(), op, "expected {role} {part} to match mask {part}");
    ensure!(last == vector, op, "expected pass_thru of same type as result type");
    Ok(())
}

pub(super) fn type_cast(op: OpRef) -> Result {
    let (source, result) = (op.operand_type(0), op.result_type());
    let is_row_major = layout::strided(source) == Some(spirl_ir::Strided::contiguous(source.dims()));
    ensure!(is_row_major, op, "expects operand to be a memref with identity layout");
    ensure!(layout::is_identity(result), op, "expects result to be a memref with identity layout");
    ensure!(layout::space(source) == layout::space(result), op, "expects result in same memory space");
    let has_same_scalars = source.element().element() == result.element().element();
    ensure!(has_same_scalars, op, "expects result and operand with same underlying scalar type: '{result}'");
    let whole = |ty: Type| [ty.dims(), ty.element().dims()].concat();
    ensure!(
        whole(source) == whole(result),
        op,
        "expects concatenated result and operand shapes to be equal: '{result}'"
    );
    Ok(())
}
