//! Leaves only the kernels of a module, with their calls inlined.

use spirl_dialects::gpu;
use spirl_ir::prelude::*;
use spirl_pass::{inline_call, map_inner_bodies};
use spirl_spirv::TargetEnv;

use super::steps::structure;

const MAX_INLINED_OPS: usize = 1 << 24;

/// Inlines every call, since shaders can neither pass buffers nor recurse, and drops all functions but the kernels.
pub(super) fn inline_all(ir: &mut Body, owner: &OpRef, target: &TargetEnv) -> Result {
    let (kernels, helpers): (Vec<_>, Vec<_>) =
        ir.isolated_ops().into_iter().partition(|&id| gpu::is_kernel(OpRef { ir, id, outer: None }));
    if helpers.is_empty() {
        return Ok(());
    }
    let prepare = |body: &mut Body, helper: &OpRef| structure(&mut Builder::new(body, Some(helper)), target);
    map_inner_bodies(ir, Some(owner), &helpers, prepare).into_iter().collect::<Result>()?;
    helpers.iter().for_each(|&helper| ir.set_attr(helper, "no_inline", None));
    let calls = |body: &Body| body.walk().filter(|&op| body.def(op).has(Traits::CALL)).collect::<Vec<_>>();
    let outcomes = map_inner_bodies(ir, Some(owner), &kernels, |body, kernel| {
        let mut pending: Vec<_> = calls(body).into_iter().map(|call| (call, Few::new())).collect();
        let mut b = Builder::new(body, Some(kernel));
        while let Some((call, mut callers)) = pending.pop() {
            let (loc, name, first_new) =
                (b.loc(call), b.attr(call, "callee").and_then(Attr::as_symbol).unwrap_or(Sym::new("")), b.op_limit());
            b.set_attr(call, "no_inline", None);
            let callee =
                kernel.lookup(name).filter(|callee| callee.regions().next().is_some_and(|body| !body.is_empty()));
            let problem = match callee {
                _ if callers.contains(&name) => "calls itself, which a kernel cannot; use a loop",
                _ if first_new > MAX_INLINED_OPS => "makes the kernel larger than the limit of 16 million ops",
                Some(callee) if inline_call(&mut b, call, callee).is_some() => "",
                Some(_) => "cannot be inlined here",
                None => "has no body in this module",
            };
            if !problem.is_empty() {
                return Err(Error::new(loc, format_args!("@{name} {problem}")));
            }
            callers.push(name);
            pending.extend(
                b.ops_since(first_new).filter(|&op| b.def(op).has(Traits::CALL)).map(|op| (op, callers.clone())),
            );
        }
        Ok(())
    });
    helpers.into_iter().for_each(|helper| ir.erase(helper));
    outcomes.into_iter().collect()
}
