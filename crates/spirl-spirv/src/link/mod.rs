//! Linking: several modules become one, whose imports are its own exports.

mod combine;

pub(crate) use combine::Combination;
use spirl_ir::Module;
use spirl_ir::prelude::*;

use crate::debug::DebugInfo;
use crate::specialize::{is_workgroup_size, state_sizes};
use crate::substitute::Substitution;
use crate::*;

/// What [`link`] may leave open.
#[derive(Clone, Copy, Debug, Default)]
pub struct LinkOptions {
    /// Keeps the exports, so that the result can be linked again. A result without entry points keeps them anyway.
    pub create_library: bool,
    /// Keeps the imports that nothing exports, rather than failing.
    pub allow_partial_linkage: bool,
}

const LINKAGE: &str = "linkage_attributes";

fn failure(message: impl std::fmt::Display) -> Error {
    Error::new(Loc::UNKNOWN, message)
}

/// One `spirv.module` with the contents of all of `modules`, each of which is one.
pub fn link(modules: Vec<Module>, options: LinkOptions) -> Result<Module> {
    let (addressing, memory, mut vce) = header(&modules)?;
    let (mut combination, mut debug) = (Combination::default(), DebugInfo::default());
    combination.keeps_entry_names = true;
    let has_entry_point = |module: &Module| module.op().children().any(|op| op.is(&ENTRY_POINT));
    let programs = modules.iter().filter(|module| has_entry_point(module)).count();
    for mut module in modules {
        if programs > 1 {
            keep_size_apart(module.ir.inner_mut(module.top), vce.version)?;
        }
        let own = DebugInfo::of(module.op().loc());
        debug.member_names.extend(own.member_names);
        debug.sources.extend(own.sources);
        combination.add(*module.ir.take_inner(module.top).unwrap_or_default());
    }
    resolve(combination.joined(), options)?;
    let mut body = combination.finish();
    verify_together(&body, vce.version)?;
    if !options.create_library && programs > 0 {
        drop_exports(&mut body, &mut vce);
    }
    passes::interface::fit_interfaces(&mut body, vce.version);
    Ok(Module::build(|ir| {
        let op = module(&mut Builder::new(ir, None), addressing, memory);
        ir.set_attr(op, "vce_triple", vce.attr());
        ir.set_loc(op, debug.loc());
        ir.set_inner(op, Box::new(body));
        op
    }))
}

/// Checks that the ops of the combined `body` can share a binary of this version.
fn verify_together(body: &Body, version: Version) -> Result {
    let mut entry_points = HashSet::new();
    for op in body.walk().map(|id| OpRef { ir: body, id, outer: None }) {
        if op.is(&ENTRY_POINT) && !entry_points.insert((entry_point_name(op), op.attr("execution_model"))) {
            return Err(failure(format_args!("two modules have the entry point '{}'", entry_point_name(op))));
        }
        let pointer = variable_type(op).and_then(Type::as_pointer);
        if version >= Version(4) && pointer.is_some_and(PointerType::leads_to_buffer_block) {
            return Err(failure(format_args!("a module with BufferBlock cannot be linked with one of {version}")));
        }
    }
    Ok(())
}

/// Takes the linkage off what is exported, and the capability off a module that imports nothing either.
fn drop_exports(body: &mut Body, vce: &mut Vce) {
    let linked = body.walk().filter_map(|op| Some((op, Linkage::of(body.attr(op, LINKAGE))?.kind)));
    let (imports, exports): (Vec<_>, Vec<_>) = linked.partition(|&(_, kind)| kind == LinkageType::Import);
    exports.into_iter().for_each(|(op, _)| body.set_attr(op, LINKAGE, None));
    vce.capabilities.retain(|&capability| capability != Capability::Linkage || !imports.is_empty());
}

/// A `WorkgroupSize` constant outranks the size of every entry point, also those of the other modules. So it becomes
/// the mode of its own module's entry points.
fn keep_size_apart(body: &mut Body, version: Version) -> Result {
    let Some(op) = body.walk().find(|&id| is_workgroup_size(OpRef { ir: body, id, outer: None })) else {
        return Ok(());
    };
    let parts =
        body.attr(op, "constituents").or(body.attr(op, "operands")).and_then(Attr::as_array).unwrap_or_default();
    if version < Version(6) && parts.iter().any(|part| part.as_int().is_none()) {
        return Err(failure(
            "before SPIR-V 1.6, a specialized workgroup size would apply to every module's entry points",
        ));
    }
    body.set_attr(op, "built_in", None);
    state_sizes(&mut Builder::new(body, None), Some(parts));
    Ok(())
}

/// The models that the modules agree on, and all that they require.
fn header(modules: &[Module]) -> Result<(AddressingModel, MemoryModel, Vce)> {
    let (mut all, mut models) = (Vce::default(), None);
    for op in modules.iter().map(Module::op) {
        let own = AddressingModel::of(op.attr("addressing_model")).zip(MemoryModel::of(op.attr("memory_model")));
        let (own, vce) = own
            .zip(Vce::of(op.attr("vce_triple")))
            .ok_or_else(|| op.error("is no 'spirv.module' that says what it requires"))?;
        let (addressing, memory) = *models.get_or_insert(own);
        let is_logical = |model| matches!(model, AddressingModel::Logical | AddressingModel::PhysicalStorageBuffer64);
        if memory != own.1 || addressing != own.0 && !(is_logical(addressing) && is_logical(own.0)) {
            return Err(failure(format_args!(
                "cannot link a {addressing} {memory} module with a {} {} one",
                own.0, own.1
            )));
        }
        (models, all.version) = (Some((addressing.max(own.0), memory)), all.version.max(vce.version));
        add_new(&mut all.capabilities, &vce.capabilities);
        add_new(&mut all.extensions, &vce.extensions);
        add_new(&mut all.other_extensions, &vce.other_extensions);
    }
    models.map(|(addressing, memory)| (addressing, memory, all)).ok_or_else(|| failure("there are no modules to link"))
}

fn add_new<T: Copy + PartialEq>(all: &mut Vec<T>, more: &[T]) {
    more.iter().for_each(|item| all.extend((!all.contains(item)).then_some(*item)));
}

/// Replaces each import with its export.
fn resolve(body: &mut Body, options: LinkOptions) -> Result {
    let linked = body.walk().filter_map(|op| Some((op, body.symbol_name(op)?, Linkage::of(body.attr(op, LINKAGE))?)));
    let (mut linked, mut exports, mut substitution) =
        (linked.collect::<Vec<_>>(), HashMap::new(), Substitution::default());
    // A plain export wins over those that may be repeated.
    linked.sort_by_key(|(.., linkage)| (linkage.kind == LinkageType::Import, linkage.kind != LinkageType::Export));
    for (op, symbol, Linkage { name, kind }) in linked {
        let Some(&(export, target)) = exports.get(&name) else {
            if kind != LinkageType::Import {
                exports.insert(name, (op, symbol));
            } else if !options.allow_partial_linkage && body.attr(op, "built_in").is_none() {
                return Err(failure(format_args!("no module exports '{name}'")));
            }
            continue;
        };
        let [found, wanted] = [op, export].map(|op| {
            body.attr(op, "function_type").or(body.attr(op, "type")).and_then(Attr::as_type).unwrap_or(Type::NONE)
        });
        if kind == LinkageType::Export {
            return Err(failure(format_args!("two modules export '{name}'")));
        } else if without_names(found) != without_names(wanted) {
            return Err(failure(format_args!("'{name}' is imported as '{found}' but exported as '{wanted}'")));
        }
        pair_types(found, wanted, &mut substitution.types);
        substitution.symbols.insert(symbol, target);
        body.erase(op);
    }
    substitution.apply(body);
    Ok(())
}

/// `ty` with no name on any struct, since names are only debug information.
fn without_names(ty: Type) -> Type {
    let plain = ty.map_members(&mut without_names);
    match plain.as_struct() {
        Some(it) => StructType::new(None, it.members.iter().cloned(), it.decorations.iter().copied()).intern(),
        None if ty.is::<StructRef>() => Type::NONE,
        None => plain,
    }
}

/// Records that each struct in `from` becomes the one at its place in `to`.
fn pair_types(from: Type, to: Type, pairs: &mut HashMap<Type, Type>) {
    let members = |ty: Type| {
        let mut members = Few::new();
        ty.map_members(&mut |member| (members.push(member), member).1);
        ty.as_struct().map_or(members, |it| it.member_types().into())
    };
    if from != to && (!from.is::<StructType>() || pairs.insert(from, to).is_none()) {
        members(from).into_iter().zip(members(to)).for_each(|(from, to)| pair_types(from, to, pairs));
    }
}
