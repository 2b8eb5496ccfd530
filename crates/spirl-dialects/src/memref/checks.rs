//! The checks of the ops that make buffers and access them.

use spirl_ir::prelude::*;

use super::{GLOBAL, layout};
use crate::arith::AtomicKind;
use crate::demand;
use crate::mixed::verify_dynamic_sizes;

/// Whether the operands after the memref at `position` are one for each of its dimensions.
#[inline]
fn has_all_indices(op: OpRef, position: usize) -> bool {
    op.operands().len() - position - 1 == op.operand_type(position).dims().len()
}

pub(super) fn load(op: OpRef) -> Result {
    let (wanted, found) = (op.operand_type(0).dims().len(), op.operands().len() - 1);
    ensure!(wanted == found, op, "incorrect number of indices for load, expected {wanted} but got {found}");
    Ok(())
}

pub(super) fn store(op: OpRef) -> Result {
    ensure!(has_all_indices(op, 1), op, "store index operand count not equal to memref rank");
    Ok(())
}

pub(super) fn prefetch(op: OpRef) -> Result {
    ensure!(has_all_indices(op, 0), op, "too few indices");
    Ok(())
}

pub(super) fn atomic_rmw(op: OpRef) -> Result {
    use AtomicKind::*;
    ensure!(has_all_indices(op, 1), op, "expects the number of subscripts to be equal to memref rank");
    let (kind, ty) = (op.attr("kind").and_then(AtomicKind::of).unwrap_or(Assign), op.result_type());
    match kind {
        Assign => {}
        AddF | MaximumF | MinimumF | MaxNumF | MinNumF | MulF => {
            ensure!(ty.is_float(), op, "with kind '{}' expects a floating-point type", kind.name())
        }
        _ => ensure!(ty.is_integer(), op, "with kind '{}' expects an integer type", kind.name()),
    }
    Ok(())
}

pub(super) fn generic_atomic_rmw(op: OpRef) -> Result {
    let arguments = op.region(0).argument_types();
    ensure!(arguments.len() == 1, op, "expected single number of entry block arguments");
    ensure!(arguments[0] == op.result_type(), op, "expected block argument of the same type result type");
    ensure!(has_all_indices(op, 0), op, "expects the number of subscripts to be equal to memref rank");
    op.try_walk(&mut |inner| match inner.is_effect_free() {
        true => Ok(()),
        false => {
            Err(inner
                .bare_error("body of 'memref.generic_atomic_rmw' should contain only operations with no side effects"))
        }
    })
}

pub(super) fn atomic_yield(op: OpRef) -> Result {
    let (found, wanted) = (op.operand_type(0), op.parent().map_or(Type::NONE, OpRef::result_type));
    ensure!(found == wanted, op, "types mismatch between yield op: '{found}' and its parent: '{wanted}'");
    Ok(())
}

pub(super) fn copy(op: OpRef) -> Result {
    let (source, target) = (op.operand_type(0), op.operand_type(1));
    ensure!(source.element() == target.element(), op, "requires the same element type for all operands");
    ensure!(source.has_compatible_shape(target), op, "requires the same shape for all operands");
    Ok(())
}

pub(super) fn dma_start(op: OpRef) -> Result {
    let types = op.operand_types();
    let are_indices = |types: &[Type]| types.iter().all(|ty| ty.is_index());
    let (mut next, mut least) = (0, 4);
    ensure!(types.len() >= least, op, "expected at least 4 operands");
    for role in ["source", "destination", "tag"] {
        if role == "tag" {
            ensure!(types[next].is_index(), op, "expected num elements to be of index type");
            next += 1;
        }
        ensure!((ANY_MEMREF.test)(types[next]), op, "expected {role} to be of memref type");
        let rank = types[next].dims().len();
        least += rank;
        ensure!(types.len() >= least, op, "expected at least {least} operands");
        ensure!(are_indices(&types[next + 1..][..rank]), op, "expected {role} indices to be of index type");
        next += 1 + rank;
    }
    ensure!(matches!(types.len() - next, 0 | 2), op, "incorrect number of operands");
    ensure!(are_indices(&types[next..]), op, "expected stride and num elements per stride to be of type index");
    Ok(())
}

pub(super) fn dma_wait(op: OpRef) -> Result {
    let (wanted, found) = (op.operand_type(0).dims().len(), op.operands().len() - 2);
    ensure!(
        wanted == found,
        op,
        "expected tagIndices to have the same number of elements as the tagMemRef rank, expected {wanted}, but got {found}"
    );
    Ok(())
}

pub(super) fn allocation(op: OpRef) -> Result {
    let ty = op.result_type();
    verify_dynamic_sizes(op, ty, op.group("dynamicSizes").len())?;
    let (found, wanted) = (op.group("symbolOperands").len(), layout::symbol_count(ty));
    ensure!(
        found == wanted,
        op,
        "symbol operand count does not equal memref symbol count: expected {wanted}, got {found}"
    );
    Ok(())
}

pub(super) fn alloca(op: OpRef) -> Result {
    let has_scope = op.ancestors().any(|holder| holder.def().has(Traits::ALLOCATION_SCOPE));
    ensure!(has_scope, op, "requires an ancestor op with AutomaticAllocationScope trait");
    allocation(op)
}

/// Checks that the first operand and the result, called `roles` in the message, share a memory space.
pub(super) fn same_space(op: OpRef, roles: [&str; 2]) -> Result {
    let (from, to, [source, result]) = (op.operand_type(0), op.result_type(), roles);
    let holds = layout::space(from) == layout::space(to);
    demand(
        op,
        holds,
        format_args!("different memory spaces specified for {source} type '{from}' and {result} memref type '{to}'"),
    )
}

/// Checks that the first operand, called `source` in the message, has the memory space and elements of the result.
pub(super) fn same_space_and_elements(op: OpRef, source: &str) -> Result {
    same_space(op, [source, "result"])?;
    let (from, to) = (op.operand_type(0), op.result_type());
    let holds = from.element() == to.element();
    demand(
        op,
        holds,
        format_args!("different element types specified for {source} type '{from}' and result memref type '{to}'"),
    )
}

pub(super) fn realloc(op: OpRef) -> Result {
    let result = op.result_type();
    for (role, ty) in [("source", op.operand_type(0)), ("result", result)] {
        demand(op, layout::is_identity(ty), format_args!("unsupported layout for {role} memref type '{ty}'"))?;
    }
    same_space_and_elements(op, "source memref")?;
    let has_size = op.operands().len() == 2;
    let fault = if has_size { "unnecessary" } else { "missing" };
    demand(
        op,
        has_size == (result.dims() == [DYNAMIC]),
        format_args!("{fault} dimension operand for result type '{result}'"),
    )
}

pub(super) fn alloca_scope(op: OpRef) -> Result {
    op.region(0)
        .terminator()
        .map_or(Ok(()), |end| crate::scf::verify_edge(op, (end, end.operands()), None, op.results()))
}

pub(super) fn global(op: OpRef) -> Result {
    let ty = op.attr("type").and_then(Attr::as_type).unwrap_or(Type::NONE);
    ensure!(!ty.dims().contains(&DYNAMIC), op, "type should be static shaped memref, but got '{ty}'");
    let Some(value) = op.attr("initial_value").filter(|&value| value != Attr::unit()) else { return Ok(()) };
    ensure!(value.is_elements(), op, "initial value should be a unit or elements attribute, but got {value}");
    let given = value.ty().unwrap_or(Type::NONE);
    let (wanted, found) = (ty.element(), given.element());
    ensure!(wanted == found, op, "initial value element expected to be of type '{wanted}', but was of type '{found}'");
    let (wanted, found) = (ty.dims(), given.dims());
    ensure!(wanted == found, op, "initial value shape expected to be {} but was {}", List(wanted), List(found));
    Ok(())
}

pub(super) fn get_global(op: OpRef) -> Result {
    let (name, found) = (op.attr("name").and_then(Attr::as_symbol).map_or("", Sym::as_str), op.result_type());
    let global = op.lookup_attr("name").filter(|global| global.is(&GLOBAL));
    let Some(wanted) = global.and_then(|global| global.attr("type")?.as_type()) else {
        return Err(op.error(format_args!("'{name}' does not reference a valid global memref")));
    };
    ensure!(found == wanted, op, "result type '{found}' does not match type '{wanted}' of the global memref @{name}");
    Ok(())
}

pub(super) fn assume_alignment(op: OpRef) -> Result {
    ensure!(op.int_attr("alignment").is_some_and(|bytes| bytes.count_ones() == 1), op, "alignment must be power of 2");
    Ok(())
}

pub(super) fn distinct_objects(op: OpRef) -> Result {
    ensure!(op.operand_types() == op.result_types(), op, "operand types and result types must match");
    ensure!(!op.operands().is_empty(), op, "expected at least one operand");
    Ok(())
}
