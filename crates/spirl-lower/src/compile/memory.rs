//! Settles which memory each memref of a kernel is in, and makes its variables ones that SPIR-V has.

use spirl_dialects::gpu::{self, AddressSpace};
use spirl_dialects::{arith, cf, memref};
use spirl_ir::MemRefType;
use spirl_ir::prelude::*;
use spirl_pass::greedy;
use spirl_spirv::{StorageClass, TargetEnv};

use super::steps::ops_of;

fn move_to(b: &mut Builder, value: Value, space: Attr) {
    if let Some(memref) = b.ty(value).as_memref() {
        b.set_type(value, Type::new(TypeKind::MemRef(MemRefType { space: Some(space), ..memref.clone() })));
    }
}

fn has_space(ty: Type) -> bool {
    ty.as_memref().is_none_or(|memref| memref.space.is_some())
}

/// Gives the attributions of a `gpu.func` that name no memory space the one of their kind.
pub(super) fn place_attributions(b: &mut Builder) {
    let Some((function, entry)) = b.outer.filter(|owner| owner.is(&gpu::FUNC)).zip(b.first_block()) else { return };
    let own = Few::from(b.arguments(entry));
    for (attributions, space) in
        gpu::attributions_among(*function, &own).into_iter().zip([AddressSpace::Workgroup, AddressSpace::Private])
    {
        for &attribution in attributions {
            if !has_space(b.ty(attribution)) {
                move_to(b, attribution, space.attr());
            }
        }
    }
}

/// Gives allocations that name no memory space to the invocation, and folds their sizes where those are known.
pub(super) fn place_allocations(b: &mut Builder, _: &TargetEnv) -> Result {
    let allocations = |b: &Builder| ops_of(b, &[&memref::ALLOC, &memref::ALLOCA]);
    if allocations(b).into_iter().any(|op| !b.operands(op).is_empty()) {
        let size = b.outer.and_then(|&kernel| super::stated_size(kernel));
        for op in ops_of(b, &[&gpu::BLOCK_DIM]) {
            if let Some((size, dimension)) = size.zip(gpu::dimension(b.view(op))) {
                let known = arith::index(b.before(op), size[dimension as usize]);
                b.replace(op, &[known]);
            }
        }
        greedy::run(b, &greedy::Config::default(), greedy::canonicalize_op);
    }
    for op in allocations(b) {
        if !has_space(b.result_type(op)) {
            move_to(b, b.result(op, 0), StorageClass::Function.attr());
        }
    }
    Ok(())
}

/// Leaves one `memref.get_global` for each global, at the start, since each becomes a variable. A global with values
/// that is only read is a table, of which each invocation has its own. One without is an allocation in its memory space.
pub(super) fn place_globals(b: &mut Builder, _: &TargetEnv) -> Result {
    let (mut first, Some(entry)) = (HashMap::new(), b.first_block()) else { return Ok(()) };
    for op in ops_of(b, &[&memref::GET_GLOBAL]) {
        match *first.entry(b.attr(op, "name")).or_insert(op) {
            earlier if earlier != op => _ = b.replace_by(op, earlier),
            _ if b.first_op(entry) != Some(op) => b.move_op(op, b.start(entry)),
            _ => {}
        }
    }
    for op in ops_of(b, &[&memref::GET_GLOBAL]) {
        let global =
            b.view(op).lookup_attr("name").map(|global| [global.attr("initial_value"), global.attr("constant")]);
        let [values, is_constant] = global.unwrap_or_default();
        if values.is_some_and(Attr::is_elements) {
            let message =
                "a kernel cannot write to a global with an initial value; pass the data as an argument instead";
            if let Some(writer) = writer(b, b.result(op, 0)).filter(|_| is_constant.is_none()) {
                return Err(b.view(writer).bare_error(message));
            }
            move_to(b, b.result(op, 0), StorageClass::Function.attr());
        } else if has_space(b.result_type(op)) {
            let ty = b.result_type(op);
            let variable = b.before(op).op_groups(&memref::ALLOC, &[&[], &[]], &[ty], &[]);
            b.replace_by(op, variable);
        }
    }
    Ok(())
}

/// An op that may write to `memref`, or to a view of it.
fn writer(ir: &Body, memref: Value) -> Option<Op> {
    let mut pending = vec![memref];
    while let Some(view) = pending.pop() {
        for user in ir.users(view) {
            let is_only_read = ir.is(user, &memref::COPY) && ir.operand(user, 1) != view;
            let passes_it_on = ir.def(user).has(Traits::TERMINATOR) || !ir.regions(user).is_empty();
            if passes_it_on || (OpRef { ir, id: user, outer: None }).own_effects().writes && !is_only_read {
                return Some(user);
            }
            pending.extend(ir.results(user).filter(|&result| ir.ty(result).is_memref()));
        }
    }
    None
}

/// The variables of a kernel last as long as it does, so a `memref.alloca_scope` is just its ops.
pub(super) fn dissolve_scopes(b: &mut Builder, _: &TargetEnv) -> Result {
    for op in ops_of(b, &[&memref::ALLOCA_SCOPE]) {
        let Some((block, end)) = b.entry_of(op, 0).and_then(|block| Some((block, b.last_op(block)?))) else { continue };
        let results = Few::from(b.operands(end));
        b.erase(end);
        b.inline_block(block, Position::Before(op), &[]);
        b.replace(op, &results);
    }
    Ok(())
}

/// The ops that do nothing in a kernel.
pub(super) static IDLE_OPS: &[&OpDef] =
    &[&cf::ASSERT, &memref::ASSUME_ALIGNMENT, &memref::DISTINCT_OBJECTS, &memref::DEALLOC];

/// A device cannot report a failed assertion, a binding settles alignment and aliasing, and a variable lasts to the end.
pub(super) fn drop_idle_ops(b: &mut Builder, _: &TargetEnv) -> Result {
    for op in ops_of(b, IDLE_OPS) {
        b.replace(op, &Few::from(&b.operands(op)[..b.results(op).len()]));
    }
    Ok(())
}
