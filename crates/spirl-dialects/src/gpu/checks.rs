//! The checks of the ops, and of the dialect's attributes on other ops.

use spirl_ir::builtin;
use spirl_ir::prelude::*;

use super::kernel::leading_arguments;
use super::*;
use crate::demand;

pub(super) fn dialect_attr(op: OpRef, name: Sym, value: Attr) -> Result {
    let name = name.as_str();
    if matches!(name, "gpu.known_block_size" | "gpu.known_grid_size" | "gpu.known_cluster_size") {
        ensure!(is_dense_array(value, Type::I32), op, "{name} must be a dense i32 array");
        ensure!(op.array_attr(name).len() == 3, op, "{name} must contain exactly 3 elements");
    }
    let is_misplaced = name == CONTAINER_MODULE && value == Attr::unit() && !op.is(&builtin::MODULE);
    demand(op, !is_misplaced, format_args!("expected '{name}' attribute to be attached to 'builtin.module'"))
}

fn verify_attributions(op: OpRef) -> Result {
    let ir = op.region(0).ir;
    for (space, values) in [AddressSpace::Workgroup, AddressSpace::Private].into_iter().zip(attributions(&op)) {
        for ty in ir.types(values) {
            let memref = ty.as_memref().ok_or_else(|| op.error("expected memref type in attribution"))?;
            let fits = memref.space.and_then(AddressSpace::of).is_none_or(|own| own == space);
            ensure!(fits, op, "expected memory space {} in attribution", space.name());
        }
    }
    Ok(())
}

/// The fewest arguments that the body of a `gpu.func` or `gpu.launch` can have.
fn least_arguments(op: OpRef) -> usize {
    leading_arguments(op).saturating_add(op.int_attr(WORKGROUP_COUNT).unwrap_or(0) as usize)
}

pub(super) fn func(op: OpRef) -> Result {
    let (body, Some(signature)) = (op.region(0), op.signature()) else { return Ok(()) };
    ensure!(!is_kernel(op) || signature.results.is_empty(), op, "expected void return type for kernel function");
    ensure!(!body.is_empty(), op, "expected body with at least one block");
    let least = least_arguments(op);
    ensure!(body.arguments().len() >= least, op, "expected at least {least} arguments to body region");
    for (index, (wanted, found)) in signature.inputs.iter().zip(body.argument_types()).enumerate() {
        ensure!(*wanted == found, op, "expected body region argument #{index} to be of type '{wanted}', got '{found}'");
    }
    verify_attributions(op)
}

pub(super) fn returned(op: OpRef) -> Result {
    let Some((function, signature)) = op.parent().and_then(|parent| Some((parent, parent.signature()?))) else {
        return Ok(());
    };
    if signature.results.len() != op.operands().len() {
        let error = op.error(format_args!("expected {} result operands", signature.results.len()));
        return Err(error.note(function.loc(), "return type declared here"));
    }
    for (index, (wanted, found)) in signature.results.iter().zip(op.operand_types()).enumerate() {
        ensure!(*wanted == found, op, "unexpected type `'{found}'' for operand #{index}");
    }
    Ok(())
}

pub(super) fn cluster_sizes(op: OpRef) -> Result {
    let sizes = op.ir.types(&launch_sizes(op)[6..]);
    ensure!(sizes.len().is_multiple_of(3), op, "cluster size must be all present");
    ensure!(sizes.iter().all(|&ty| ty == sizes[0]), op, "expects types of the cluster dimensions must be the same");
    Ok(())
}

pub(super) fn launch_body(op: OpRef) -> Result {
    let body = op.region(0);
    ensure!(body.arguments().len() >= least_arguments(op), op, "unexpected number of region arguments");
    let are_indices = body.argument_types()[..leading_arguments(op)].iter().all(|ty| ty.is_index());
    ensure!(are_indices, op, "expected ids and sizes to be of index type");
    verify_attributions(op)?;
    let mut ends = body.blocks().filter_map(BlockRef::last);
    let Some(end) = ends.find(|end| end.successors().is_empty() && !end.is(&TERMINATOR)) else { return Ok(()) };
    let error = end.bare_error("expected 'gpu.terminator' or a terminator with successors");
    Err(error.note(op.loc(), "in 'gpu.launch' body region"))
}

pub(super) fn launch_func(op: OpRef) -> Result {
    let module = op.enclosing(&builtin::MODULE).ok_or_else(|| op.error("expected to belong to a module"))?;
    let message = "expected the closest surrounding module to have the";
    ensure!(module.attr(CONTAINER_MODULE).is_some(), op, "{message} '{CONTAINER_MODULE}' attribute");
    cluster_sizes(op)
}

pub(super) fn launched_kernel(op: OpRef) -> Result {
    // A launch from the device names a kernel outside its own symbol table.
    if op.enclosing(&MODULE).is_some() {
        return Ok(());
    }
    let Some((name, path)) = op.attr("kernel").and_then(|name| Some((name, name.as_symbol_path()?))) else {
        return Ok(());
    };
    let container =
        op.lookup(path[0]).ok_or_else(|| op.error(format_args!("kernel container '{}' is undefined", path[0])))?;
    if container.is(&BINARY) {
        return Ok(());
    }
    ensure!(container.is(&MODULE), op, "kernel module '{}' is undefined", path[0]);
    let check = |kernel: OpRef| {
        let Some(signature) = kernel.signature().filter(|_| kernel.def().has(Traits::FUNCTION)) else {
            let error = op.error(format_args!("referenced kernel '{name}' is not a function"));
            return Err(error.note(kernel.loc(), "see the kernel definition here"));
        };
        ensure!(is_kernel(kernel), op, "kernel function is missing the '{KERNEL}' attribute");
        // Any other function has been lowered, and its arguments with it.
        if kernel.is(&FUNC) {
            let (given, wanted) = (op.ir.types(op.group("kernelOperands")), &signature.inputs);
            ensure!(
                given.len() == wanted.len(),
                op,
                "got {} kernel operands but expected {}",
                given.len(),
                wanted.len()
            );
            for (index, (given, wanted)) in given.iter().zip(wanted).enumerate() {
                ensure!(given == wanted, op, "type of function argument {index} does not match");
            }
        }
        Ok(())
    };
    op.with_symbol(path, check).unwrap_or_else(|| Err(op.error(format_args!("kernel function '{name}' is undefined"))))
}

fn reduction_fits(op: OpRef) -> Result {
    use Reduction::*;
    let (Some(kind), ty) = (op.attr("op").and_then(Reduction::of), op.result_type()) else { return Ok(()) };
    let fits =
        matches!(kind, Add | Mul) || matches!(kind, MinNumF | MaxNumF | MinimumF | MaximumF) == ty.element().is_float();
    demand(op, fits, format_args!("`{}` reduction operation is not compatible with type '{ty}'", kind.name()))
}

pub(super) fn all_reduce(op: OpRef) -> Result {
    let (body, ty) = (op.region(0), op.result_type());
    demand(op, body.is_empty() == op.attr("op").is_some(), "expected either an op attribute or a non-empty body")?;
    if body.is_empty() {
        return reduction_fits(op);
    }
    demand(op, body.arguments().len() == 2, "expected two region arguments")?;
    demand(op, body.argument_types()[..] == [ty, ty], "incorrect region argument type")?;
    let yields = body.blocks().filter_map(BlockRef::last).filter(|end| end.is(&YIELD));
    for end in yields.clone() {
        demand(op, end.operands().len() == 1, "expected one gpu.yield operand")?;
        demand(op, end.operand_type(0) == ty, "incorrect gpu.yield type")?;
    }
    // Erasing unreachable blocks takes the last yield from a region that loops forever.
    let never_ends = |end: OpRef| !end.successors().is_empty() || end.is(&crate::ub::UNREACHABLE);
    let is_endless = body.blocks().all(|block| block.last().is_some_and(never_ends));
    demand(op, yields.count() > 0 || is_endless, "expected gpu.yield op in region")
}

pub(super) fn subgroup_reduce(op: OpRef) -> Result {
    reduction_fits(op)?;
    let [size, stride] = ["cluster_size", "cluster_stride"].map(|name| op.int_attr(name).unwrap_or(1) as u32);
    ensure!(size.is_power_of_two(), op, "cluster size {size} is not a power of two");
    let has_size = op.attr("cluster_size").is_some();
    ensure!(stride == 1 || has_size, op, "cluster stride can only be specified if cluster size is specified");
    ensure!(stride.is_power_of_two(), op, "cluster stride {stride} is not a power of two");
    Ok(())
}

pub(super) fn rotate(op: OpRef) -> Result {
    let [offset, width] = ["offset", "width"].map(|name| op.int_attr(name).unwrap_or(0) as u32);
    ensure!(offset < width, op, "offset must be in the range [0, {width})");
    Ok(())
}

pub(super) fn broadcast(op: OpRef) -> Result {
    let (has_lane, wants_lane) =
        (op.operands().len() == 2, op.attr("broadcast_type") == Some(BroadcastKind::SpecificLane.attr()));
    let verb = if has_lane { "can only" } else { "must" };
    ensure!(has_lane == wants_lane, op, "lane {verb} be specified for `specific_lane` broadcast");
    Ok(())
}

pub(super) fn dynamic_shared_memory(op: OpRef) -> Result {
    let (ty, in_table) = (op.result_type(), op.isolated_ancestors().any(|op| op.def().has(Traits::SYMBOL_TABLE)));
    ensure!(in_table, op, "must be inside an op with symbol table");
    let space = ty.as_memref().and_then(|memref| AddressSpace::of(memref.space?));
    ensure!(space == Some(AddressSpace::Workgroup), op, "address space must be address_space<workgroup>");
    ensure!(ty.dims() == [DYNAMIC], op, "result memref type must be memref<?xi8, #gpu.address_space<workgroup>>");
    Ok(())
}

pub(super) fn alloc(op: OpRef) -> Result {
    let ty = op.result_type();
    crate::mixed::verify_dynamic_sizes(op, ty, op.group("dynamicSizes").len())?;
    let symbols = crate::memref::layout::symbol_count(ty);
    ensure!(op.group("symbolOperands").len() == symbols, op, "symbol operand count does not equal memref symbol count");
    Ok(())
}

pub(super) fn memcpy(op: OpRef) -> Result {
    let [target, source] = ["dst", "src"].map(|name| op.ty(op.group(name)[0]));
    ensure!(target.element() == source.element(), op, "arguments have incompatible element type");
    ensure!(target.has_compatible_shape(source), op, "arguments have incompatible shape");
    Ok(())
}

/// Checks that `whole` is `part` in every lane, or is shared out among them as `part`.
fn distribution(op: OpRef, whole: Type, part: Type) -> Result {
    if whole == part {
        return Ok(());
    }
    ensure!(whole.is_vector() && part.is_vector(), op, "expected vector type for distributed operands.");
    let is_alike = whole.dims().len() == part.dims().len() && whole.element() == part.element();
    ensure!(is_alike, op, "expected distributed vectors to have same rank and element type.");
    let (mut lanes, size) = (1i64, op.int_attr("warp_size").unwrap_or(0));
    for (index, (&all, &own)) in whole.dims().iter().zip(part.dims()).enumerate() {
        let message = "to be a multipler of the distributed vector dimension";
        ensure!(
            all.checked_rem(own) == Some(0),
            op,
            "expected expanded vector dimension #{index} ({all}) {message} ({own})"
        );
        lanes = lanes.saturating_mul(all / own);
    }
    ensure!(
        lanes == size,
        op,
        "incompatible distribution dimensions from '{whole}' to '{part}' with warp size = {size}"
    );
    Ok(())
}

pub(super) fn warp(op: OpRef) -> Result {
    let (body, parts) = (op.region(0), op.ir.types(op.group("args")));
    ensure!(parts.len() == body.arguments().len(), op, "expected same number op arguments and block arguments.");
    let Some(end) = body.terminator().filter(|end| end.is(&YIELD)) else { return Ok(()) };
    ensure!(
        end.operands().len() == op.results().len(),
        op,
        "expected same number of yield operands and return values."
    );
    let wholes = body.argument_types().into_iter().chain(end.operand_types());
    wholes.zip(parts.into_iter().chain(op.result_types())).try_for_each(|(whole, part)| distribution(op, whole, part))
}
