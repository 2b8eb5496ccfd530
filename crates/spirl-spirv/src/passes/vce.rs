//! `--spirv-update-vce`: the least version, capabilities and extensions that a module needs.

use std::hash::BuildHasher;

use spirl_ir::prelude::*;
use spirl_pass::{Pass, PassDef};

use super::interface::fit_interfaces;
use crate::availability::needs_nothing;
use crate::*;

/// Sets what a module requires to what it needs of its target.
pub static UPDATE_VCE: PassDef =
    PassDef::new("spirv-update-vce", "Declare the least version, capabilities and extensions that a module needs", run)
        .on("spirv.module");

/// The extensions for which MLIR declares the version that took them in, where the target has that.
const CORE_PREFERRED: [Extension; 4] = [
    Extension::SPV_KHR_vulkan_memory_model,
    Extension::SPV_KHR_integer_dot_product,
    Extension::SPV_EXT_descriptor_indexing,
    Extension::SPV_EXT_demote_to_helper_invocation,
];

/// All that the needs of a simple op follow from: its kind, its decorations, and the types of its first operand and result.
type SimpleOp = (&'static OpDef, *const (Sym, Attr), [Option<Type>; 2]);

struct Deduction<'a> {
    target: &'a TargetEnv,
    /// Whether what the target lacks is declared all the same, rather than refused.
    is_open: bool,
    vce: Vce,
    /// The types that have been looked at, and whether that was for an op that only moves them.
    seen: HashSet<(Type, bool)>,
    recent: [Option<SimpleOp>; 128],
    unmet: Option<Need>,
}

fn run(pass: &mut Pass) -> Result {
    let module = *pass.op;
    // A module that was imported has no target, and what it declares may be for reasons that no op shows.
    let declared = Vce::of(module.attr("vce_triple")).filter(|_| TargetEnv::find(module).is_none());
    let own_target = declared.map(|vce| TargetEnv::new(vce.clone()));
    let target = own_target.as_ref().or(TargetEnv::find(module));
    let target = target.ok_or_else(|| module.bare_error("missing 'spirv.target_env' attribute"))?;
    let vce = declared.cloned().unwrap_or_default();
    let (seen, recent) = (HashSet::with_capacity(28), [None; _]);
    let mut deduction = Deduction { target, is_open: declared.is_some(), vce, seen, recent, unmet: None };
    let ops = pass.ir.first_block().into_iter().flat_map(|block| pass.ir.ops(block));
    ops.map(|id| OpRef { ir: pass.ir, id, outer: Some(pass.op) })
        .chain([module])
        .try_for_each(|op| deduction.op(op))?;
    let vce = deduction.finish(module)?;
    if declared.is_none_or(|declared| declared.version != vce.version) {
        fit_interfaces(pass.ir, vce.version);
    }
    pass.set_attr("vce_triple", vce.attr());
    Ok(())
}

impl Deduction<'_> {
    fn op(&mut self, op: OpRef) -> Result {
        for region in op.regions().filter(|_| !op.is(&MODULE)) {
            for child in region.blocks().flat_map(BlockRef::ops) {
                let is_leaf = child.ir.is_plain(child.id) || child.regions().len() == 0;
                if !(is_leaf && self.is_repeat(child)) {
                    self.op(child)?;
                }
            }
        }
        op_needs(op, &mut |need| self.add(need));
        op.operands().iter().for_each(|&value| self.value(op, op.ty(value)));
        op.results().for_each(|value| self.value(op, op.ty(value)));
        if op.def().has(Traits::SYMBOL.and(Traits::OPTIONAL_SYMBOL)) {
            let signature = op.signature().into_iter().flat_map(|it| it.inputs.iter().chain(&it.results).copied());
            signature.chain(variable_type(op)).chain(referenced_type(op)).for_each(|ty| self.value(op, ty));
        }
        let Some(need) = self.unmet else { return Ok(()) };
        let lack = match need {
            Need::Version(_) => format!("target environment allows up to {}", self.target.version()),
            _ => "none allowed in target environment".into(),
        };
        Err(op.bare_error(format_args!("'{}' requires {need} but {lack}", op.name())))
    }

    /// Whether `op` is a simple one that is like a recent one, and so needs nothing more.
    #[inline]
    fn is_repeat(&mut self, op: OpRef) -> bool {
        let (def, operands, results) = (op.def(), op.operands(), op.results());
        let is_simple = results.len() <= 1
            && operands.iter().skip(1).all(|&value| needs_nothing(op.ty(value)))
            && (def == &CONSTANT || op.ir.slots(op.id).iter().all(Option::is_none));
        let types = [operands.first().copied(), results.get(0)].map(|value| Some(op.ty(value?)));
        let kind = Some((def, op.discardable_attrs().as_ptr(), types));
        let entry = self.seen.hasher().hash_one((def, types)) as usize % self.recent.len();
        let is_repeat = is_simple && self.recent[entry] == kind;
        // What a regular op needs may depend on the values of its operands.
        if is_simple && !is_repeat && !Instruction::of(def).is_some_and(Instruction::is_regular) {
            self.recent[entry] = kind;
        }
        is_repeat
    }

    #[inline]
    fn value(&mut self, op: OpRef, ty: Type) {
        if !needs_nothing(ty) && self.seen.insert((ty, availability::only_moves(op))) {
            value_needs(op, ty, &mut |need| self.add(need));
        }
    }

    fn add(&mut self, need: Need) {
        let (target, vce) = (self.target, &mut self.vce);
        if !self.is_open && !matches!(need, Need::LastVersion(_)) && !target.meets(need) {
            self.unmet = self.unmet.or(Some(need));
            return;
        }
        match need {
            Need::Version(version) => vce.version = vce.version.max(version),
            Need::LastVersion(_) => {}
            _ if self.is_open && target.meets(need) => {}
            // Barriers name the memory of atomic counters whether there are any or not, and Vulkan has none.
            Need::Capability([Capability::AtomicStorage]) if self.is_open => {}
            Need::Capability(any) => {
                let chosen = any.iter().find(|&&capability| target.has(capability)).or(any.first());
                vce.capabilities.extend(chosen.filter(|chosen| !vce.capabilities.contains(chosen)));
            }
            Need::Extension(any, core) => {
                let offered = any.iter().copied().find(|&extension| target.has_extension(extension));
                let core = core.filter(|&core| core <= target.version());
                if let Some(core) = core.filter(|_| offered.is_none_or(|it| CORE_PREFERRED.contains(&it))) {
                    vce.version = vce.version.max(core);
                }
                let chosen = offered.or(any.first().copied().filter(|_| core.is_none()));
                if let Some(chosen) = chosen.filter(|_| !any.iter().any(|it| vce.extensions.contains(it))) {
                    vce.extensions.push(chosen);
                    vce.version = vce.version.max(chosen.first_version());
                }
            }
        }
    }

    /// Adds what the capabilities imply, and what they need in turn.
    fn finish(mut self, module: OpRef) -> Result<Vce> {
        if !self.is_open {
            add_implied(&mut self.vce.capabilities, Capability::implied);
        }
        let allowed = self.target.version();
        // A target that has a capability has the extension that brings it, listed or not.
        for (capability, row) in self.vce.capabilities.clone().into_iter().filter_map(|it| Some((it, it.row()?))) {
            let has_extension = row.extensions.iter().any(|it| self.vce.extensions.contains(it));
            let offered = row.extensions.iter().copied().find(|&it| self.target.has_extension(it));
            match row.version {
                _ if has_extension => {}
                Some(core) if core <= self.vce.version => {}
                Some(core) if row.extensions.is_empty() && core > allowed && !self.is_open => {
                    return Err(module.bare_error(format_args!(
                        "Capability '{capability}' requires min version {core} but target environment allows up to {allowed}"
                    )));
                }
                Some(core)
                    if row.extensions.is_empty()
                        || core <= allowed && offered.is_none_or(|it| CORE_PREFERRED.contains(&it)) =>
                {
                    self.vce.version = core;
                }
                _ => {
                    let chosen = offered.or(row.extensions.first().copied());
                    self.vce.extensions.extend(chosen);
                    self.vce.version = self.vce.version.max(chosen.map(Extension::first_version).unwrap_or_default());
                }
            }
        }
        Ok(self.vce)
    }
}
