//! The rewrites that run on each function before the conversion. A census of the function says which are needed,
//! so that a kernel pays only for what it uses.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use spirl_dialects::{affine, arith, cf, gpu, memref, scf};
use spirl_ir::Module;
use spirl_ir::prelude::*;
use spirl_pass::{for_each_body, inline_call, map_inner_bodies};
use spirl_spirv::{Capability, TargetEnv};

use super::{collectives, memory};
use crate::legalize::{vectors, views};

const MAX_INLINED_OPS: usize = 1 << 24;

/// The kinds of op and the types in one body.
#[derive(Default)]
pub(super) struct Census {
    defs: HashSet<&'static OpDef>,
    types: HashSet<Type>,
    /// Whether an op gives a memref that is not a buffer of its own.
    has_views: bool,
}

impl Census {
    fn of(ir: &Body) -> Self {
        let mut census = Self::default();
        let mut note = |ty: Type| {
            if ty != Type::F32 && ty != Type::I32 && ty != Type::INDEX {
                census.types.insert(ty);
            }
        };
        ir.first_block().iter().flat_map(|&entry| ir.arguments(entry)).for_each(|&argument| note(ir.ty(argument)));
        for op in ir.ops_since(0).filter(|&op| ir.block_of(op).is_some()) {
            census.defs.insert(ir.def(op));
            for result in ir.results(op) {
                note(ir.ty(result));
                census.has_views |= ir.ty(result).is_memref() && !ir.operands(op).is_empty();
            }
        }
        census
    }

    /// Whether there is an op of one of these kinds.
    pub fn has(&self, defs: &[&OpDef]) -> bool {
        defs.iter().any(|&def| self.defs.contains(def))
    }

    /// Whether there is an op of this dialect.
    pub fn has_dialect(&self, name: &str) -> bool {
        self.defs.iter().any(|def| def.dialect.name == name)
    }

    /// Whether a type other than `f32`, `i32` and `index` passes `test`.
    pub fn has_type(&self, test: impl Fn(Type) -> bool) -> bool {
        self.types.iter().any(|&ty| test(ty))
    }
}

/// One rewrite of a function's body.
struct Step {
    is_needed: fn(&Census, &TargetEnv) -> bool,
    run: fn(&mut Builder, &TargetEnv) -> Result,
}

/// The steps, in order.
#[rustfmt::skip]
static STEPS: &[Step] = &[
    Step { is_needed: |census, _| census.has_dialect("affine"), run: |b, _| affine::lower(b) },
    Step { is_needed: |census, _| census.has(&[&cf::BR, &cf::COND_BR, &cf::SWITCH]), run: |b, _| { scf::structurize(b); Ok(()) } },
    Step { is_needed: |census, _| census.has(&[&scf::PARALLEL, &scf::FORALL, &scf::INDEX_SWITCH, &scf::EXECUTE_REGION]), run: |b, _| scf::reduce_to_for_and_if(b) },
    Step { is_needed: |census, _| census.has(&[&cf::ASSERT]), run: memory::drop_assertions },
    Step { is_needed: |census, _| census.has_dialect("vector") || census.has_type(vectors::is_irregular), run: |b, _| vectors::unroll(b, vectors::Extent::Everything) },
    Step { is_needed: |census, _| census.has(&[&gpu::ALL_REDUCE]), run: collectives::expand_all_reduces },
    Step { is_needed: |census, _| census.has(&[&memref::ATOMIC_RMW]), run: collectives::expand_atomics },
    Step { is_needed: |census, _| census.has(&[&memref::ALLOC, &memref::ALLOCA, &memref::GET_GLOBAL]), run: memory::make_private },
    Step { is_needed: |census, _| census.has_views || census.has(views::OTHER_OPS), run: |b, _| views::fold(b) },
];

/// Rewrites the functions in `ir`, the body of the GPU module `owner`, into what the conversion takes. Returns the
/// element types whose buffers must hold words.
pub(super) fn legalize(ir: &mut Body, owner: &OpRef, target: &TargetEnv) -> Result<Few<Type>> {
    inline_all(ir, owner)?;
    let has_i64 = AtomicBool::new(false);
    let in_words = run_steps(ir, owner, target, &has_i64)?;
    if !has_i64.load(Ordering::Relaxed) || target.has(Capability::Int64) {
        return Ok(in_words);
    }
    // The halves are vectors, which may need steps of their own.
    arith::WideIntegers { half: 32, in_memory: true }.emulate(ir, owner)?;
    run_steps(ir, owner, target, &has_i64)
}

/// Runs the steps that each function needs, and sets `has_i64` if one is left with 64-bit integers.
fn run_steps(ir: &mut Body, owner: &OpRef, target: &TargetEnv, has_i64: &AtomicBool) -> Result<Few<Type>> {
    vectors::unroll_signatures(ir, vectors::Extent::Everything);
    let (functions, in_words) = (ir.isolated_ops(), Mutex::new(Few::new()));
    let outcomes = map_inner_bodies(ir, Some(owner), &functions, |body, function| {
        let (mut census, mut b) = (Census::of(body), Builder::new(body, Some(function)));
        for step in STEPS {
            if (step.is_needed)(&census, target) {
                (step.run)(&mut b, target)?;
                census = Census::of(&b);
            }
        }
        has_i64.fetch_or(census.has_type(|ty| ty.element() == Type::I64), Ordering::Relaxed);
        if census.has(&[&memref::GENERIC_ATOMIC_RMW]) {
            let exchanged = b.walk().filter(|&op| b.is(op, &memref::GENERIC_ATOMIC_RMW));
            in_words.lock().unwrap_or_else(PoisonError::into_inner).extend(exchanged.map(|op| b.result_type(op)));
        }
        Ok(())
    });
    outcomes.into_iter().collect::<Result>()?;
    Ok(in_words.into_inner().unwrap_or_else(PoisonError::into_inner))
}

/// Inlines every call, since shaders can neither pass buffers nor recurse, and drops all functions but the kernels.
fn inline_all(ir: &mut Body, owner: &OpRef) -> Result {
    let (kernels, helpers): (Vec<_>, Vec<_>) =
        ir.isolated_ops().into_iter().partition(|&id| gpu::is_kernel(OpRef { ir, id, outer: None }));
    if helpers.is_empty() {
        return Ok(());
    }
    let calls = |body: &Body| body.walk().filter(|&op| body.def(op).has(Traits::CALL)).collect::<Vec<_>>();
    let outcomes = map_inner_bodies(ir, Some(owner), &kernels, |body, kernel| {
        let mut pending: Vec<_> = calls(body).into_iter().map(|call| (call, Few::new())).collect();
        let mut b = Builder::new(body, Some(kernel));
        while let Some((call, mut callers)) = pending.pop() {
            let (loc, name, first_new) =
                (b.loc(call), b.attr(call, "callee").and_then(Attr::as_symbol).unwrap_or(Sym::new("")), b.op_limit());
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

/// Rewrites the few ops that the interpreter leaves to the compiler: those of `affine`, parallel loops, and views
/// that change the element type.
pub fn simplify_for_interpreter(module: &mut Module) -> Result {
    let simplify = |body: &mut Body, owner: &OpRef| for_each_body(body, owner, &simplify_body);
    map_inner_bodies(&mut module.ir, None, &[module.top], simplify).into_iter().collect()
}

fn simplify_body(b: &mut Builder) -> Result {
    affine::lower(b)?;
    let census = Census::of(b);
    if census.has(&[&scf::PARALLEL, &scf::FORALL]) {
        scf::reduce_to_for_and_if(b)?;
    }
    if census.has(&[&memref::VIEW]) {
        views::fold(b)?;
    }
    Ok(())
}

/// The ops of one of these kinds, in order.
pub(super) fn ops_of(ir: &Body, defs: &[&OpDef]) -> Vec<Op> {
    ir.walk().filter(|&op| defs.contains(&ir.def(op))).collect()
}
