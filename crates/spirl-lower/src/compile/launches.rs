//! What the launches in host code say of their kernels.

use spirl_dialects::gpu;
use spirl_ir::prelude::*;
use spirl_ir::{Module, builtin};

use super::steps::ops_of;

/// Turns each `gpu.launch` into a kernel, and notes the block size of each kernel that is launched with just one.
pub fn outline(module: &mut Module) -> Result {
    fn within(ir: &mut Body, outer: Option<&OpRef>, id: Op) -> Result {
        let Some(mut inner) = ir.is(id, &builtin::MODULE).then(|| ir.take_inner(id)).flatten() else { return Ok(()) };
        let owner = OpRef { ir, id, outer };
        let hosts: Vec<_> =
            inner.isolated_ops().into_iter().filter(|&op| !inner.def(op).has(Traits::SYMBOL_TABLE)).collect();
        for &host in &hosts {
            let mut b = Builder::new(inner.inner_mut(host), None);
            fold_block_sizes(&mut b);
            gpu::sink_index_computations(&mut b);
        }
        let has_outlined = !hosts.is_empty() && gpu::outline_kernels(&mut inner, None)?;
        note_block_sizes(&mut inner, &owner, &hosts);
        inner.isolated_ops().into_iter().try_for_each(|child| within(&mut inner, Some(&owner), child))?;
        ir.set_inner(id, inner);
        if has_outlined {
            ir.set_attr(id, gpu::CONTAINER_MODULE, Attr::unit());
        }
        Ok(())
    }
    within(&mut module.ir, None, module.top)
}

fn note_block_sizes(ir: &mut Body, owner: &OpRef, hosts: &[Op]) {
    let mut sizes = HashMap::<_, Option<Attr>>::new();
    for &id in hosts {
        OpRef { ir, id, outer: Some(owner) }.walk(|launch| {
            let Some(&[module, kernel]) =
                launch.attr("kernel").and_then(Attr::as_symbol_path).filter(|_| launch.is(&gpu::LAUNCH_FUNC))
            else {
                return;
            };
            let size: Option<Few<_>> =
                gpu::launch_sizes(launch)[3..6].iter().map(|&size| launch.ir.constant_i64(size)).collect();
            let size = size.map(|size| Attr::dense_array(Type::I32, size));
            sizes
                .entry((module, kernel))
                .and_modify(|known| *known = known.filter(|&known| Some(known) == size))
                .or_insert(size);
        });
    }
    for ((module, kernel), size) in sizes {
        let Some(body) = ir.symbol(module).map(|module| ir.inner_mut(module)) else { continue };
        if let Some(kernel) = body.symbol(kernel).filter(|&kernel| body.attr(kernel, "known_block_size").is_none()) {
            body.set_attr(kernel, "known_block_size", size);
        }
    }
}

/// Makes a constant of each block size that is computed from constants, and leaves the rest of the host as it is.
fn fold_block_sizes(b: &mut Builder) {
    for launch in ops_of(b, &[&gpu::LAUNCH, &gpu::LAUNCH_FUNC]) {
        (3..6).for_each(|axis| fold_from(b, gpu::launch_sizes(b.view(launch))[axis], 0));
    }
}

/// Folds the ops that compute `value`, which is `depth` ops away from a launch.
fn fold_from(b: &mut Builder, value: Value, depth: u32) {
    const DEEPEST: u32 = 8;
    let is_arithmetic = |&op: &Op| b.def(op).has(Traits::NO_EFFECT) && b.constant(value).is_none();
    let Some(op) = b.defining_op(value).filter(is_arithmetic).filter(|_| depth < DEEPEST) else { return };
    (0..b.operands(op).len()).for_each(|index| fold_from(b, b.operand(op, index), depth + 1));
    let folded = b.fold(op).filter(|folded| !folded.0.is_empty());
    if let Some(values) = folded.and_then(|folded| b.before(op).materialize_fold(op, &folded)) {
        b.replace(op, &values);
    }
}
