//! The rewrites that run on each function before the conversion. A census of the function says which are needed,
//! so that a kernel pays only for what it uses.

use spirl_dialects::{affine, arith, cf, gpu, memref, scf};
use spirl_ir::Module;
use spirl_ir::prelude::*;
use spirl_pass::{for_each_body, map_inner_bodies};
use spirl_spirv::{Capability, TargetEnv};

use super::{collectives, inlining, memory, sharing, subgroups};
use crate::legalize::{vectors, views};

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
        let mut census = Self { defs: HashSet::with_capacity(56), ..Self::default() };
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

    /// Whether there is a scaling conversion, or the float type that is only a scale.
    fn has_scaling(&self) -> bool {
        self.has(&[&arith::SCALING_EXTF, &arith::SCALING_TRUNCF])
            || self.has_type(|ty| ty.element().as_float() == Some(FloatKind::F8E8M0FNU))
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

/// The steps that make a function one block that can be inlined anywhere.
#[rustfmt::skip]
static CONTROL_STEPS: &[Step] = &[
    Step { is_needed: |census, _| census.has_dialect("affine"), run: |b, _| affine::lower(b) },
    Step { is_needed: |census, _| census.has(&[&cf::BR, &cf::COND_BR, &cf::SWITCH]), run: |b, _| { scf::structurize(b); Ok(()) } },
];

/// The steps after those, in order.
#[rustfmt::skip]
static STEPS: &[Step] = &[
    Step { is_needed: |census, _| census.has(&[&scf::PARALLEL, &scf::FORALL, &scf::INDEX_SWITCH, &scf::EXECUTE_REGION]), run: |b, _| scf::reduce_to_for_and_if(b) },
    Step { is_needed: |census, _| census.has(memory::IDLE_OPS), run: memory::drop_idle_ops },
    Step { is_needed: |census, _| census.has(&[&memref::ALLOCA_SCOPE]), run: memory::dissolve_scopes },
    Step { is_needed: |census, _| census.has(&[&memref::GET_GLOBAL]), run: memory::place_globals },
    Step { is_needed: |census, _| census.has_scaling(), run: |b, _| expand_scaling(b) },
    Step { is_needed: |census, target| census.has_dialect("vector") || census.has_type(|ty| unrolling(target).is_irregular(ty)), run: |b, target| vectors::unroll(b, unrolling(target)) },
    Step { is_needed: |census, _| census.has(subgroups::OPS), run: subgroups::expand },
    Step { is_needed: |census, _| census.has(&[&gpu::ALL_REDUCE]), run: collectives::expand_all_reduces },
    Step { is_needed: |census, _| census.has(&[&memref::ALLOC, &memref::ALLOCA]), run: memory::place_allocations },
    Step { is_needed: |census, _| census.has_views || census.has(views::OTHER_OPS), run: |b, _| views::fold(b) },
    Step { is_needed: |census, _| census.has(&[&memref::ATOMIC_RMW, &memref::GENERIC_ATOMIC_RMW]), run: |b, target| collectives::expand_atomics(b, target, &[]) },
];

fn expand_scaling(b: &mut Builder) -> Result {
    arith::expand(b, &[FloatKind::F8E8M0FNU])
}

/// The width of the widest integer that the target has.
pub(super) fn widest_integer(target: &TargetEnv) -> u32 {
    if target.has(Capability::Int64) { 64 } else { 32 }
}

fn unrolling(target: &TargetEnv) -> vectors::Extent {
    vectors::Extent::Everything { widest_integer: widest_integer(target) }
}

/// What the functions of a module hold after the steps.
#[derive(Default)]
pub(super) struct Findings {
    /// The types other than `f32`, `i32` and `index`.
    pub types: HashSet<Type>,
    /// The element types whose buffers must hold words.
    pub stored_as_words: Few<Type>,
    /// The long formulas of each function.
    pub sites: Vec<(Op, sharing::Sites)>,
}

/// Rewrites the functions in `ir`, the body of the GPU module `owner`, into what the conversion takes.
pub(super) fn legalize(ir: &mut Body, owner: &OpRef, target: &TargetEnv) -> Result<Findings> {
    inlining::inline_all(ir, owner, target)?;
    let mut findings = run_steps(ir, owner, target)?;
    for half in [64, 32].into_iter().filter(|&half| half >= widest_integer(target)) {
        if findings.types.iter().any(|ty| ty.element() == Type::int(2 * half)) {
            arith::WideIntegers { half, in_memory: true }.emulate(ir, owner).map_err(|error| match half {
                32 => Error::new(error.loc(), "this use of i64 needs the Int64 capability, which the target lacks"),
                _ => Error::new(error.loc(), "SPIR-V has no i128, and this use of it cannot be split in two"),
            })?;
            // The halves are vectors, which may need steps of their own.
            findings = run_steps(ir, owner, target)?;
        }
    }
    Ok(findings)
}

/// Runs those of `steps` that one function needs, and returns its census afterwards.
fn apply(steps: impl IntoIterator<Item = &'static Step>, b: &mut Builder, target: &TargetEnv) -> Result<Census> {
    steps.into_iter().try_fold(Census::of(b), |census, step| match (step.is_needed)(&census, target) {
        true => (step.run)(b, target).map(|()| Census::of(b)),
        false => Ok(census),
    })
}

/// Makes a function one block that can be inlined anywhere.
pub(super) fn structure(b: &mut Builder, target: &TargetEnv) -> Result {
    apply(CONTROL_STEPS, b, target).map(drop)
}

/// Runs the steps that each function needs.
fn run_steps(ir: &mut Body, owner: &OpRef, target: &TargetEnv) -> Result<Findings> {
    vectors::unroll_signatures(ir, unrolling(target));
    let functions = ir.isolated_ops();
    let outcomes = map_inner_bodies(ir, Some(owner), &functions, |body, function| -> Result<_> {
        let mut b = Builder::new(body, Some(function));
        memory::place_attributions(&mut b);
        let census = apply(CONTROL_STEPS.iter().chain(STEPS), &mut b, target)?;
        let exchanges = [&memref::GENERIC_ATOMIC_RMW];
        let exchanges = if census.has(&exchanges) { ops_of(&b, &exchanges) } else { Vec::new() };
        let in_words: Few<_> = exchanges.into_iter().map(|op| b.result_type(op)).collect();
        let sites = if census.has(sharing::LONG_OPS) { sharing::sites(&b) } else { Vec::new() };
        Ok((census.types, in_words, sites))
    });
    let mut findings = Findings::default();
    for (function, outcome) in functions.into_iter().zip(outcomes) {
        let (types, in_words, sites) = outcome?;
        findings.types.extend(types);
        findings.stored_as_words.extend(in_words);
        findings.sites.push((function, sites));
    }
    // One exchange, in any function, leaves no buffer of such floats for an instruction to add to.
    if findings.stored_as_words.iter().any(|ty| ty.is_float()) {
        let expand = |body: &mut Body, function: &OpRef| {
            collectives::expand_atomics(&mut Builder::new(body, Some(function)), target, &findings.stored_as_words)
        };
        map_inner_bodies(ir, Some(owner), &ir.isolated_ops(), expand).into_iter().collect::<Result>()?;
    }
    Ok(findings)
}

/// Rewrites the few ops that the interpreter leaves to the compiler: those of `affine`, parallel loops, scaling conversions, and views
/// that change the element type.
pub fn simplify_for_interpreter(module: &mut Module) -> Result {
    let simplify = |body: &mut Body, owner: &OpRef| for_each_body(body, owner, &simplify_body);
    map_inner_bodies(&mut module.ir, None, &[module.top], simplify).into_iter().collect()
}

fn simplify_body(b: &mut Builder) -> Result {
    affine::lower(b)?;
    memory::place_attributions(b);
    if b.outer.is_some_and(|owner| owner.is(&gpu::ALL_REDUCE)) {
        scf::structurize(b);
    }
    let census = Census::of(b);
    if census.has(&[&scf::PARALLEL, &scf::FORALL]) {
        scf::reduce_to_for_and_if(b)?;
    }
    if census.has_scaling() {
        expand_scaling(b)?;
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
