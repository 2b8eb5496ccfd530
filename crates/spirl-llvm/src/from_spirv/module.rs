//! Modules, functions, globals and execution modes.

use spirl_ir::builtin;
use spirl_ir::prelude::*;
use spirl_pass::convert::{Converted, refuse};
use spirl_spirv::{self as spirv, ExecutionMode, FunctionControl, Special, SpirvType, StorageClass, Typed};

use super::composites::constant;
use super::{Cv, Row};
use crate::dialect::{self as llvm, Access, Linkage, MemoryEffects};

pub(super) fn rows() -> Vec<Row> {
    vec![
        (&spirv::MODULE, module),
        (&spirv::FUNC, function),
        (&spirv::GLOBAL_VARIABLE, global),
        (&spirv::ENTRY_POINT, |_, _| Ok(())),
        // What is left of these after specialization is debug information, or is refused where it is used.
        (&spirv::GLOBAL, |_, _| Ok(())),
        (&spirv::REFERENCE_OF, |_, op| {
            // What has no type is debug information.
            if op.result_type() == Type::NONE { Ok(()) } else { refuse("its value cannot be worked out") }
        }),
        (&spirv::EXECUTION_MODE_ID, execution_mode),
        (&spirv::EXECUTION_MODE, execution_mode),
        (&spirv::ADDRESS_OF, |cv, op| {
            let new = cv.rename(op, &llvm::ADDRESS_OF)?;
            cv.set_attr(new, "global_name", op.attr("variable"));
            Ok(())
        }),
    ]
}

/// In the body of a `spirv.module`, puts the descriptor set and binding of each variable into its name.
pub(super) fn name_bindings(b: &mut Builder) {
    let Some((module, block)) = b.outer.filter(|owner| owner.is(&spirv::MODULE)).zip(b.first_block()) else { return };
    let (prefix, mut renamed) =
        (module.symbol_name().map(|name| format!("{name}_")).unwrap_or_default(), HashMap::new());
    for op in b.ops(block).filter(|&op| b.is(op, &spirv::GLOBAL_VARIABLE)).collect::<Vec<_>>() {
        let [set, binding] = ["descriptor_set", "binding"].map(|name| b.view(op).int_attr(name));
        let (Some(old), Some(set), Some(binding)) = (b.symbol_name(op), set, binding) else { continue };
        let new = b.unique_symbol(&format!("{prefix}{old}_descriptor_set{set}_binding{binding}"), &mut 0);
        b.set_attr(op, "sym_name", Attr::string(new));
        renamed.insert(old, new);
    }
    if !renamed.is_empty() {
        b.rename_symbol_uses(&|name| renamed.get(&name).copied().unwrap_or(name));
    }
}

fn module(cv: &mut Cv, op: OpRef) -> Converted {
    let new = cv.op_with(&builtin::MODULE, &[], &[], op.attr("sym_name").map(|name| ("sym_name", name)).as_slice());
    cv.adopt_body(op, new);
    Ok(())
}

fn function(cv: &mut Cv, op: OpRef) -> Converted {
    let Some(signature) = op.signature() else { return refuse("it has no signature") };
    let is_inside = op.parent().is_some_and(|parent| parent.is(&spirv::MODULE));
    let (spaces, is_exported) = (cv.state.spaces, !is_inside || op.attr("linkage_attributes").is_some());
    let convert = |&ty: &Type| if is_exported { spaces.exported_type(ty) } else { spaces.value_type(ty) };
    let convert = |types: &[Type]| types.iter().map(convert).collect::<Converted<Few<_>>>();
    let ty = llvm::function(&convert(&signature.inputs)?, convert(&signature.results)?.first().copied());
    let new = cv.op_with(&llvm::FUNC, &[], &[], &[("function_type", Attr::of_type(ty))]);
    cv.set_attr(new, "sym_name", op.attr("sym_name"));
    let control = FunctionControl::of(op.attr("function_control")).unwrap_or(FunctionControl::None);
    let hints = [(FunctionControl::DontInline, "no_inline"), (FunctionControl::Inline, "always_inline")];
    if let Some((_, name)) = hints.into_iter().find(|hint| control.has(hint.0)) {
        cv.set_attr(new, name, Attr::unit());
    }
    let promises = [(FunctionControl::Const, Access::None), (FunctionControl::Pure, Access::Read)];
    if let Some((_, access)) = promises.into_iter().find(|promise| control.has(promise.0)) {
        cv.set_attr(new, "memory_effects", Attr::dialect(MemoryEffects([access; 6])));
    }
    cv.adopt_body(op, new);
    Ok(())
}

fn global(cv: &mut Cv, op: OpRef) -> Converted {
    let Some(pointer) = spirv::variable_type(op).and_then(SpirvType::as_pointer) else {
        return refuse("its type is no pointer");
    };

    let (spaces, storage) = (cv.state.spaces, pointer.storage);
    let linkage = if storage == StorageClass::Private { Linkage::Private } else { Linkage::External };
    let ty = spaces.storage_type(pointer.pointee)?;
    let attrs = [
        ("global_type", Attr::of_type(ty)),
        ("linkage", linkage.attr()),
        ("addr_space", Attr::i32(spaces.number(storage) as i32)),
    ];
    let new = cv.op_with(&llvm::GLOBAL, &[], &[], &attrs);
    let is_read_only =
        matches!(storage, StorageClass::Input | StorageClass::UniformConstant | StorageClass::PushConstant);
    cv.set_attr(new, "constant", is_read_only.then(Attr::unit));
    ["sym_name", "location"].into_iter().for_each(|name| cv.set_attr(new, name, op.attr(name)));
    let Some(initializer) = op.attr("initializer") else { return Ok(()) };
    initialize(cv, new, |b| match initializer.downcast::<Typed>().map_or(initializer, |typed| typed.value) {
        name if name.as_symbol().is_some() && llvm::is_pointer(ty) => {
            Ok(b.value_with(&llvm::ADDRESS_OF, &[], ty, &[("global_name", name)]))
        }
        value if value.downcast::<Special>().is_some() => Ok(b.value(&llvm::ZERO, &[], ty)),
        value => spaces.memory_type(pointer.pointee).and_then(|_| constant(b, spaces, value, pointer.pointee)),
    })
}

/// Gives `global` a region that returns what `build` makes.
fn initialize(cv: &mut Cv, global: Op, build: impl FnOnce(&mut Builder) -> Converted<Value>) -> Converted {
    let mut b = Builder { loc: cv.loc, ..Builder::new(cv.inner_mut(global), None) };
    let block = b.block(b.roots()[0], &[]);
    let value = build(b.append_to(block))?;
    b.op(&llvm::RETURN, &[value], &[]);
    Ok(())
}

/// A constant global that holds the mode's number, and any values as an array.
fn execution_mode(cv: &mut Cv, op: OpRef) -> Converted {
    let (Some(mode), Some(function), Some(position)) =
        (ExecutionMode::of(op.attr("execution_mode")), op.attr("fn").and_then(Attr::as_symbol), cv.at)
    else {
        return refuse("it names no mode of a function");
    };
    let values = op.attr("values").and_then(Attr::as_array).unwrap_or_default();
    let ty = llvm::structure(
        &[Type::I32, llvm::array(values.len() as u64, Type::I32)][..1 + usize::from(!values.is_empty())],
        false,
    );
    let module = op.parent().and_then(OpRef::symbol_name).map(|name| format!("_{name}")).unwrap_or_default();
    let name = format!("__spv_{module}_{function}_execution_mode_info_{}", mode.0);
    let (name, start) = (cv.unique_symbol(&name, &mut 0), cv.start(cv.block_at(position)));
    let attrs = [("sym_name", Attr::string(name)), ("global_type", Attr::of_type(ty)), ("constant", Attr::unit())];
    let global = cv.seek(start).op_with(&llvm::GLOBAL, &[], &[], &attrs);

    initialize(cv, global, |b| {
        let mut info = b.value(&llvm::POISON, &[], ty);
        let members = values.iter().zip(0..).map(|(&value, index)| (value, vec![1, index]));
        for (value, position) in std::iter::once((Attr::i32(mode.0 as i32), vec![0])).chain(members) {
            let Some(number) = value.as_i64() else { return refuse("a value of it is not known") };
            let value = llvm::splat(b, Type::I32, number);
            info = llvm::insert(b, value, info, &position);
        }
        Ok(info)
    })
}
