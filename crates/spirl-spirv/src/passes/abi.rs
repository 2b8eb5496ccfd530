//! `--spirv-lower-abi-attrs`: arguments become bound variables, and kernels entry points.

use spirl_ir::function::attr_dicts;
use spirl_ir::prelude::*;
use spirl_pass::{Pass, PassDef};

use super::interface::interface_of;
use super::layout::retype_pointer;
use super::refusal;
use crate::types::layout::lay_out;
use crate::*;

/// Turns `spirv.interface_var_abi` and `spirv.entry_point_abi` into the ops that a binary has for them.
pub static LOWER_ABI_ATTRS: PassDef =
    PassDef::new("spirv-lower-abi-attrs", "Turn ABI attributes into global variables and entry points", run)
        .on("spirv.module");

fn run(pass: &mut Pass) -> Result {
    let target = TargetEnv::find(*pass.op).ok_or_else(|| pass.op.error("missing SPIR-V target env attribute"))?;
    let mut b = pass.builder();
    let functions = b.isolated_ops();
    for &op in &functions {
        if b.is(op, &ARM_GRAPH) {
            lower_graph(&mut b, op)?;
        } else if dicts(&b, op, "arg_attrs").iter().any(|attrs| attrs.get(INTERFACE_VAR_ABI_ATTR).is_some()) {
            lower_arguments(&mut b, op)?;
        }
    }
    functions.into_iter().try_for_each(|op| add_entry_point(&mut b, op, target))
}

fn dicts(ir: &Body, op: Op, name: &str) -> &'static [Attr] {
    ir.attr(op, name).and_then(Attr::as_array).unwrap_or_default()
}

/// Where value `index` of the list of attributes `list` is bound.
fn binding(b: &Builder, op: Op, list: &str, index: usize) -> Result<InterfaceVarAbi> {
    InterfaceVarAbi::of(dicts(b, op, list).get(index).and_then(|attrs| attrs.get(INTERFACE_VAR_ABI_ATTR)))
        .ok_or_else(|| refusal(b, op, format_args!("value #{index} has no '{INTERFACE_VAR_ABI_ATTR}'")))
}

/// A new variable of type `ty` before the function `op`, named after it.
fn bound_variable(b: &mut Builder, op: Op, suffix: &str, ty: Type, abi: InterfaceVarAbi) -> Sym {
    let name = b.unique_symbol(&format!("{}_{suffix}", b.symbol_name(op).map_or("", Sym::as_str)), &mut 0);
    let variable = global_variable(b.before(op), name, ty);
    b.set_attr(variable, "descriptor_set", Attr::i32(abi.set as i32));
    b.set_attr(variable, "binding", Attr::i32(abi.binding as i32));
    name
}

fn lower_arguments(b: &mut Builder, op: Op) -> Result {
    let signature = b.view(op).signature().filter(|_| b.attr(op, ENTRY_POINT_ABI_ATTR).is_some());
    let signature = signature.ok_or_else(|| refusal(b, op, format_args!("it has no '{ENTRY_POINT_ABI_ATTR}'")))?;
    let mut variables = Vec::new();
    for (index, &ty) in signature.inputs.iter().enumerate() {
        let abi = binding(b, op, "arg_attrs", index)?;
        let (pointee, storage) = match ty.as_pointer() {
            Some(pointer) => (pointer.pointee, pointer.storage),
            None => (structure(&[ty]), abi.storage.unwrap_or(StorageClass::StorageBuffer)),
        };
        let laid_out = match pointee.as_struct() {
            Some(it) => lay_out(pointee).map(|layout| layout.ty).or(it.has_offsets().then_some(pointee)),
            None => Some(pointee),
        };
        let laid_out =
            laid_out.ok_or_else(|| refusal(b, op, format_args!("'{pointee}' cannot be laid out in a buffer")))?;
        let ty = pointer(laid_out, storage);
        variables.push((bound_variable(b, op, &format!("arg_{index}"), ty, abi), ty));
    }
    b.set_attr(op, "function_type", Attr::of_type(Type::function(&[], &signature.results)));
    b.set_attr(op, "arg_attrs", None);
    let loc = b.ir.loc(op);
    let mut inner = Builder::new(b.inner_mut(op), None);
    let Some(entry) = inner.first_block() else { return Ok(()) };
    (inner.at, inner.loc) = (Some(inner.start(entry)), loc);
    for (argument, (name, ty)) in inner.arguments(entry).to_vec().into_iter().zip(variables) {
        let (mut value, wanted) = (address_of(&mut inner, name, ty), inner.ty(argument));
        if !wanted.is::<PointerType>() {
            let zero = splat(&mut inner, Type::I32, 0);
            value = access_chain(&mut inner, value, &[zero]).map_or(value, |member| load(&mut inner, member));
        } else if ty != wanted && inner.has_uses(argument) && only_reaches_numbers(&inner, argument) {
            // As MLIR has it. Export looks through such a cast.
            value = inner.value(&BITCAST, &[value], wanted);
        } else if ty != wanted {
            retype_pointer(&mut inner, argument, ty)?;
        }
        inner.replace_uses(argument, value);
    }
    inner.retain_arguments(entry, |_| false);
    Ok(())
}

fn lower_graph(b: &mut Builder, op: Op) -> Result {
    let is_bound = |name| dicts(b, op, name).iter().any(|attrs| attrs.get(INTERFACE_VAR_ABI_ATTR).is_some());
    let Some(signature) = b.view(op).signature().filter(|_| is_bound("arg_attrs") || is_bound("res_attrs")) else {
        return Ok(());
    };
    if b.attr(op, "entry_point").and_then(Attr::as_bool) != Some(true) {
        return Err(refusal(b, op, "it is no entry point"));
    }
    let mut interface = Vec::new();
    for (list, role, types) in [("arg_attrs", "arg", &signature.inputs), ("res_attrs", "res", &signature.results)] {
        for (index, &ty) in types.iter().enumerate() {
            let abi = binding(b, op, list, index)?;
            let ty = pointer(ty, abi.storage.unwrap_or(StorageClass::UniformConstant));
            interface.push(Attr::symbol(bound_variable(b, op, &format!("{role}_{index}"), ty, abi)));
        }
        let others = |attrs: &Attr| {
            let entries = attrs.as_dict()?.iter().copied();
            Some(Attr::dict(entries.filter(|entry| entry.0.as_str() != INTERFACE_VAR_ABI_ATTR)))
        };
        let kept = attr_dicts(dicts(b, op, list).iter().map(others));
        b.set_attr(op, list, kept);
    }
    let attrs = [("interface", Attr::array(interface))]
        .into_iter()
        .chain(b.symbol_name(op).map(|name| ("fn", Attr::symbol(name))));
    b.before(op).op_with(&ARM_GRAPH_ENTRY_POINT, &[], &[], &attrs.collect::<Few<_>>());
    Ok(())
}

fn add_entry_point(b: &mut Builder, op: Op, target: &TargetEnv) -> Result {
    let (Some(mut abi), Some(name), Some(block)) =
        (EntryPointAbi::of(b.attr(op, ENTRY_POINT_ABI_ATTR)), b.symbol_name(op), b.block_of(op))
    else {
        return Ok(());
    };
    let model = target.execution_model().ok_or_else(|| {
        b.view(op).bare_error("lower entry point failure: could not select execution model based on 'spirv.target_env'")
    })?;
    let (function, interface) = (("fn", Attr::symbol(name)), interface_of(b, name, target.version()));
    let interface = ("interface", Attr::array(interface.into_iter().map(Attr::symbol)));
    b.before(op).append_to(block).op_with(
        &ENTRY_POINT,
        &[],
        &[],
        &[("execution_model", model.attr()), function, interface],
    );
    let subgroup_size = abi.subgroup_size.take_if(|_| target.has(Capability::SubgroupDispatch));
    let target_width = abi.target_width.take_if(|_| target.has(Capability::SignedZeroInfNanPreserve));
    for (mode, values) in [
        (ExecutionMode::LocalSize, abi.workgroup_size.take()),
        (ExecutionMode::SubgroupSize, subgroup_size.map(|size| vec![size])),
        (ExecutionMode::SignedZeroInfNanPreserve, target_width.map(|width| vec![width])),
    ] {
        let Some(values) = values.map(|values| words_attr(values.into_iter().map(|value| value as i32))) else {
            continue;
        };
        b.op_with(&EXECUTION_MODE, &[], &[], &[function, ("execution_mode", mode.attr()), ("values", values)]);
    }
    b.set_attr(op, ENTRY_POINT_ABI_ATTR, (abi != EntryPointAbi::default()).then(|| abi.attr()));
    Ok(())
}
