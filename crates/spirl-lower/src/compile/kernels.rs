//! Finding the kernels in the input, and settling their ABI.

use spirl_dialects::{gpu, memref};
use spirl_ir::prelude::*;
use spirl_ir::{Module, builtin};
use spirl_spirv::{self as spirv, Capability};
use spirl_spirv::{ENTRY_POINT_ABI_ATTR, EntryPointAbi, TARGET_ENV_ATTR, TargetEnv};

use super::{Options, abi};

/// A GPU or SPIR-V module, taken out of the input.
struct Found {
    module: Module,
    target: Option<Attr>,
}

/// The one GPU or SPIR-V module to compile, with any target as its own attribute. Several GPU modules are merged.
pub(super) fn gather(input: &mut Module, options: &Options) -> Result<Module> {
    let mut found = Vec::new();
    take_modules(&mut input.ir, None, input.top, options, &mut found)?;
    let mut found = found.into_iter();
    let Some(Found { mut module, target }) = found.next() else {
        let named = options.module.as_ref().map(|name| format!(" called @{name}")).unwrap_or_default();
        return Err(input.op().bare_error(format_args!("there is no gpu.module or spirv.module{named} to compile")));
    };
    for mut other in found {
        let problem = match [module.op(), other.module.op()].map(|op| op.is(&gpu::MODULE)) {
            [true, true] if other.target == target => None,
            [true, true] => Some("these modules have different targets"),
            _ => Some("a spirv.module is compiled by itself"),
        };
        if let Some(problem) = problem {
            let error = other.module.op().bare_error(format_args!("{problem}; choose one module with --module NAME"));
            return Err(error.note(module.op().loc(), "the other module"));
        }
        merge(module.ir.inner_mut(module.top), &mut other.module);
    }
    module.ir.set_attr(module.top, TARGET_ENV_ATTR, target);
    Ok(Module { source: input.source.clone(), resources: input.resources.clone(), ..module })
}

fn take_modules(ir: &mut Body, outer: Option<&OpRef>, id: Op, options: &Options, found: &mut Vec<Found>) -> Result {
    let op = OpRef { ir, id, outer };
    let is_chosen = options.module.as_ref().is_none_or(|name| op.symbol_name().is_some_and(|own| *own == **name));
    let (is_unit, is_container) =
        (is_chosen && (op.is(&gpu::MODULE) || op.is(&spirv::MODULE)), op.is(&builtin::MODULE));
    let target = crate::gpu::target_of(op).map(TargetEnv::attr);
    let Some(mut inner) = ir.take_inner(id).filter(|_| is_unit || is_container) else { return Ok(()) };
    if is_unit {
        let module = Module::build(|own| {
            let top = own.clone_without_regions(Some(ir), id, &[]);
            own.set_inner(top, inner);
            top
        });
        found.push(Found { module, target });
        return Ok(());
    }
    let op = OpRef { ir, id, outer };
    inner.isolated_ops().into_iter().try_for_each(|child| take_modules(&mut inner, Some(&op), child, options, found))
}

/// The workgroup size that a kernel's attributes state.
pub fn stated_size(kernel: OpRef) -> Option<[i64; 3]> {
    let hinted = || {
        ["known_block_size", "gpu.known_block_size"]
            .into_iter()
            .find_map(|name| kernel.array_attr(name).try_into().ok())
    };
    crate::gpu::workgroup_size(kernel).or_else(hinted)
}

/// The error for a kernel that states no workgroup size.
pub fn missing_size(kernel: OpRef) -> Error {
    let cure = "attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [64, 1, 1]>}";
    kernel.bare_error(format_args!(
        "the kernel needs a fixed workgroup size; launch it with one constant size, or give it {cure}"
    ))
}

/// Moves the contents of the GPU module `from` into the body `into`. A name that is taken gets the module's before it.
fn merge(into: &mut Body, from: &mut Module) {
    let (prefix, body) = (from.op().symbol_name().map_or("", Sym::as_str), from.ir.inner_mut(from.top));
    let (Some(block), Some(end)) = (body.first_block(), into.first_block()) else { return };
    let members: Vec<_> = body.ops(block).collect();
    let mut renamed = HashMap::new();
    for &member in &members {
        let Some(name) = body.symbol_name(member).filter(|&name| into.symbol(name).is_some()) else { continue };
        let mut counter = 0;
        let candidates = std::iter::successors(Some(format!("{prefix}_{name}")), |last| Some(format!("{last}_")));
        let fresh =
            candidates.map(|stem| into.unique_symbol(&stem, &mut counter)).find(|&fresh| body.symbol(fresh).is_none());
        body.set_attr(member, "sym_name", fresh.map(Attr::string));
        renamed.extend(fresh.map(|fresh| (name, fresh)));
    }
    if !renamed.is_empty() {
        body.rename_symbol_uses(&|name| renamed.get(&name).copied().unwrap_or(name));
    }
    let mut map = CloneMap::default();
    for member in members {
        let inner = body.take_inner(member);
        let copy = into.clone_op(Some(body), member, &mut map);
        inner.into_iter().for_each(|inner| into.set_inner(copy, inner));
        into.insert(copy, Position::End(end));
    }
}

/// Gives each kernel in the GPU module's body `ir` a workgroup size and buffers for its scalar arguments. Returns
/// the push constants of those that have any.
pub(super) fn prepare(ir: &mut Body, target: &TargetEnv) -> Result<HashMap<Sym, Vec<abi::PushConstant>>> {
    let (mut pushed, is_shader) = (HashMap::new(), target.has(Capability::Shader));
    for kernel in ir.isolated_ops() {
        let op = OpRef { ir, id: kernel, outer: None };
        let Some((name, signature)) = op.symbol_name().zip(op.signature()).filter(|_| gpu::is_kernel(op)) else {
            continue;
        };
        let mut entry = EntryPointAbi::of(op.attr(ENTRY_POINT_ABI_ATTR)).unwrap_or_default();
        entry.workgroup_size = stated_size(op).map(Vec::from);
        if entry.workgroup_size.is_none() && is_shader {
            return Err(missing_size(op));
        }
        ir.set_attr(kernel, ENTRY_POINT_ABI_ATTR, entry.attr());
        pushed.extend(
            Some((name, abi::push_constants(&signature.inputs))).filter(|(_, constants)| !constants.is_empty()),
        );
        if is_shader && !signature.inputs.iter().all(|ty| ty.is_memref()) {
            let inputs = box_scalars(ir.inner_mut(kernel), signature.inputs.len());
            ir.set_attr(kernel, "function_type", Attr::of_type(Type::function(&inputs, &[])));
        }
    }
    Ok(pushed)
}

/// Makes each of the first `count` arguments that is a number a buffer of one, loaded at the start. Returns their types.
fn box_scalars(body: &mut Body, count: usize) -> Few<Type> {
    let Some(entry) = body.first_block() else { return Few::new() };
    let (arguments, mut b) = (Few::from(&body.arguments(entry)[..count]), Builder::new(body, None));
    b.seek(b.start(entry));
    for &argument in &arguments {
        let ty = b.ty(argument);
        if ty.is_scalar() || ty.is_vector() {
            b.loc = b.value_loc(argument);
            let (uses, load) = (b.uses(argument).collect::<Vec<_>>(), b.value(&memref::LOAD, &[argument], ty));
            uses.into_iter().for_each(|operand| b.set_use(operand, load));
            b.set_type(argument, Type::memref(&[], ty, None, None));
        }
    }
    b.types(&arguments)
}
