//! Whole dispatches as llvm functions, with the invocations of a workgroup across SIMD lanes.
//!
//! The module first goes through the conversion that `--convert-spirv-to-llvm` runs. Each entry point then becomes
//! one graph of scalars ([`flatten`], [`promote`], [`unroll`], [`simplify`]). A [`gang`] of invocations runs it in
//! step: [`flow`] and [`plan`] order its blocks, [`shapes`] finds what the lanes have in common, and [`emit`] writes
//! the code.

mod addresses;
mod collectives;
mod emit;
mod flatten;
mod flow;
mod gang;
mod kernel;
mod plan;
mod promote;
mod runs;
mod scalars;
mod shapes;
mod simplify;
mod unroll;
mod variables;

use spirl_ir::Module;
use spirl_ir::prelude::*;
use spirl_spirv::types::storage_of;
use spirl_spirv::{AddressingModel, StorageClass};

use self::gang::Gang;

/// The most bytes of a buffer that a kernel can reach.
pub const MOST_BUFFER_BYTES: u64 = 1 << 31;
/// The most invocations in a workgroup.
const MOST_INVOCATIONS: u64 = 1 << 16;

/// Each round of simplifying can make more indices and bounds constant.
const MOST_ROUNDS: usize = 16;

/// An entry point to compile.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The name that the host knows it by.
    pub name: Sym,
    /// The name of its function.
    pub function: Sym,
    /// The size of its workgroups.
    pub size: [u32; 3],
    /// The size of its subgroups: a power of two up to 64.
    pub subgroup_size: u32,
}

impl Entry {
    /// The name of the function that runs its workgroups.
    pub fn symbol(&self) -> String {
        format!("spirl_{}", self.name)
    }

    /// The name of the `uint64_t` that says how much scratch memory a call of that function needs.
    pub fn scratch_symbol(&self) -> String {
        format!("spirl_{}_scratch_bytes", self.name)
    }
}

/// A module of the llvm dialect with a function for each of `entries`, in the specialized `spirv.module` `module`.
pub fn compile(module: OpRef, entries: &[Entry]) -> Result<Module> {
    let addressing = AddressingModel::of(module.attr("addressing_model"));
    let is_opencl = matches!(addressing, Some(AddressingModel::Physical32 | AddressingModel::Physical64));
    let mut output = Module::empty();
    let mut b = Builder::new(output.ir.inner_mut(output.top), None);
    b.at = b.first_block().map(Position::End);
    for entry in entries {
        let function = module.member(entry.function).unwrap_or(module);
        let invocations = entry.size.iter().fold(1, |count: u64, &size| count.saturating_mul(size.into()));
        if !(1..=MOST_INVOCATIONS).contains(&invocations) {
            return Err(function.bare_error(format_args!("a workgroup must have 1 to {MOST_INVOCATIONS} invocations")));
        }
        let mut lowered = needed_by(&module, entry.function)?;
        crate::from_spirv::convert_for_dispatch(&mut lowered, &module)?;
        let mut kernel = flatten::flatten(module, &lowered, entry)?;
        for _ in 0..MOST_ROUNDS {
            simplify::simplify(&mut kernel);
            if !promote::promote(&mut kernel) && !unroll::unroll(&mut kernel) {
                break;
            }
        }
        let gang = Gang::new(&kernel, entry).map_err(|problem| function.bare_error(problem))?;
        gang.number_invocations(&mut kernel);
        addresses::resolve(&mut kernel);
        if is_opencl {
            addresses::note_puns(&mut kernel);
        }
        let nest = flow::arrange(&mut kernel).ok_or_else(|| function.bare_error("a loop has more than one entry"))?;
        let (mut shapes, mut plan) = shapes::analyze(&kernel, &nest, &gang);
        if runs::join(&mut kernel, &shapes) {
            (shapes, plan) = shapes::analyze(&kernel, &nest, &gang);
        }
        let job = emit::Job {
            entry,
            uses: &kernel.uses(),
            kernel: &kernel,
            nest: &nest,
            plan: &plan,
            shapes: &shapes,
            gang: &gang,
            is_exact: is_opencl,
        };
        emit::emit(&mut b, job).map_err(|problem| function.bare_error(problem))?;
    }
    Ok(output)
}

/// A copy of the body of `module` without the functions and variables that `function` does not lead to.
fn needed_by(module: &OpRef, function: Sym) -> Result<Body> {
    let (mut seen, mut pending) = (HashSet::from([function]), vec![function]);
    while let Some(symbol) = pending.pop().and_then(|name| module.member(name)) {
        let mut visit = |op: OpRef| {
            let names = ["callee", "variable", "initializer"].into_iter().filter_map(|name| op.attr(name)?.as_symbol());
            pending.extend(names.filter(|&name| seen.insert(name)));
            match op.operands().iter().any(|&it| storage_of(op.ty(it)) == Some(StorageClass::PhysicalStorageBuffer)) {
                true => Err(flatten::unsupported(op, "a kernel that uses the addresses of buffers")),
                false => Ok(()),
            }
        };
        visit(symbol)?;
        symbol.try_walk(&mut visit)?;
    }
    let mut body = module.ir.inner(module.id).cloned().unwrap_or_default();
    let is_needed = |op: &OpRef| op.symbol_name().is_some_and(|it| seen.contains(&it));
    module.children().filter(|op| !is_needed(op)).for_each(|op| body.erase(op.id));
    Ok(body)
}
