//! `--gpu-kernel-outlining`, and `--gpu-launch-sink-index-computations`, which prepares for it.

use spirl_ir::prelude::*;
use spirl_pass::regions::captured_values;
use spirl_pass::symbols::for_each_reference;
use spirl_pass::{OptionDef, OptionKind, Pass, PassDef};

use super::kernel::leading_arguments;
use super::*;
use crate::{arith, dlti, memref};

/// Runs [`sink_index_computations`] everywhere.
pub static SINK_INDEX_COMPUTATIONS: PassDef = PassDef::new(
    "gpu-launch-sink-index-computations",
    "Copy cheap computations into the launches that use them",
    |pass| {
        pass.for_each_body(|b| {
            sink_index_computations(b);
            Ok(())
        })
    },
);

/// Runs [`outline_kernels`] on a module.
pub static KERNEL_OUTLINING: PassDef = PassDef::new("gpu-kernel-outlining", "Turn each gpu.launch into a kernel", run)
    .options(&[OptionDef::new("data-layout-str", OptionKind::Text, "", "A #dlti.dl_spec for the new modules")])
    .on("builtin.module");

fn launches(ir: &Body) -> Vec<Op> {
    ir.walk_post_order().into_iter().filter(|&op| ir.is(op, &LAUNCH)).collect()
}

/// Copies into each `gpu.launch` of one body the constants, sizes, comparisons and selections that it uses, so long as
/// that makes it need no more values from outside.
pub fn sink_index_computations(b: &mut Builder) {
    for launch in launches(b) {
        let (region, captured) = (b.regions(launch)[0], captured_values(b, b.regions(launch)[0]));
        let mut search =
            Sinking { captured: captured.iter().copied().collect(), verdicts: HashMap::new(), chosen: Vec::new() };
        captured.into_iter().filter_map(|value| b.defining_op(value)).for_each(|op| _ = search.choose(b, op, 0));
        let (Some(start), mut map) = (b.entry(region).map(|entry| b.start(entry)), CloneMap::default()) else {
            continue;
        };
        for op in search.chosen {
            let copy = b.clone_op(None, op, &mut map);
            b.insert(copy, start);
        }
        for op in b.walk_regions(&[region]).collect::<Vec<_>>() {
            (0..b.operands(op).len()).for_each(|index| b.set_operand(op, index, map.get(b.operand(op, index))));
        }
    }
}

struct Sinking {
    captured: HashSet<Value>,
    verdicts: HashMap<Op, bool>,
    /// The ops to copy, each after those that it uses.
    chosen: Vec<Op>,
}

impl Sinking {
    fn choose(&mut self, ir: &Body, op: Op, depth: u32) -> bool {
        if let Some(&verdict) = self.verdicts.get(&op) {
            return verdict;
        }
        let is_cheap =
            ir.def(op).has(Traits::CONSTANT) || [&memref::DIM, &arith::SELECT, &arith::CMPI].contains(&ir.def(op));
        let is_at_hand = |&value| {
            ir.defining_op(value).is_some_and(|op| self.choose(ir, op, depth + 1)) || self.captured.contains(&value)
        };
        let verdict = is_cheap && depth < spirl_ir::MAX_NESTING && ir.operands(op).iter().all(is_at_hand);
        self.verdicts.insert(op, verdict);
        self.chosen.extend(verdict.then_some(op));
        verdict
    }
}

fn run(pass: &mut Pass) -> Result {
    let text = pass.options.text("data-layout-str");
    let layout = (!text.is_empty()).then(|| Parser::fragment(pass.context, text, |p| p.attr()).ok());
    if layout.is_some_and(|layout| !layout.is_some_and(|attr| dlti::is_spec(attr, "dl_spec"))) {
        return Err(pass.op.bare_error(format_args!("data-layout-str must be a #dlti.dl_spec, but is '{text}'")));
    }
    if outline_kernels(pass.ir, layout.flatten())? {
        pass.set_attr(CONTAINER_MODULE, Attr::unit());
    }
    Ok(())
}

/// Turns each `gpu.launch` in the functions of `module` into a `gpu.func` in a `gpu.module`, which gets the data layout
/// `layout` and copies of the symbols that the kernel uses, and a `gpu.launch_func` of it.
///
/// Returns whether there were any, in which case the module needs the attribute [`CONTAINER_MODULE`].
pub fn outline_kernels(module: &mut Body, layout: Option<Attr>) -> Result<bool> {
    let (mut suffixes, mut changed) = (HashMap::new(), false);
    for function in module.isolated_ops() {
        let Some(name) = module.symbol_name(function).filter(|_| module.def(function).has(Traits::FUNCTION)) else {
            continue;
        };
        let position = module.after(function);
        for launch in module.inner(function).map(launches).unwrap_or_default() {
            let Some(host) = module.inner(function) else { continue };
            let symbol = |attr| host.attr(launch, attr).and_then(Attr::as_symbol);
            let kernel_name = symbol("function").unwrap_or_else(|| Sym::new(&format!("{name}_kernel")));
            let (module_name, loc) = (symbol("module").unwrap_or(kernel_name), host.loc(launch));
            let existing = symbol("module").and_then(|name| module.symbol(name)).filter(|&op| module.is(op, &MODULE));
            let mut kernel = Body::default();
            let (template, arguments) = build_kernel(&mut kernel, host, launch);

            let container = existing.unwrap_or_else(|| {
                let name = module.unique_symbol(&module_name, suffixes.entry(module_name).or_default());
                add_module(module, name, position, loc)
            });
            layout.into_iter().for_each(|layout| module.set_attr(container, "dlti.dl_spec", layout));
            let mut inside = module.take_inner(container).unwrap_or_default();
            let added = add_kernel(&mut inside, module, (&kernel, template), kernel_name);
            module.set_inner(container, inside);
            let path = module.symbol_name(container).into_iter().chain([added?]).collect();
            replace_launch(
                &mut Builder::new(module.inner_mut(function), None),
                launch,
                Attr::new(AttrKind::Symbol(path)),
                &arguments,
            );
            changed = true;
        }
    }
    Ok(changed)
}

fn add_module(ir: &mut Body, name: Sym, position: Position, loc: Loc) -> Op {
    let module = ir.create(&MODULE, loc, &[], &[]);
    ir.set_attr(module, "sym_name", Attr::string(name));
    ir.insert(module, position);
    let inner = ir.inner_mut(module);
    inner.add_block(inner.roots()[0], &[], loc);
    module
}

/// Makes in `ir` a nameless `gpu.func` that does what `launch` in `host` does. Returns it and the values that it needs.
fn build_kernel(ir: &mut Body, host: &Body, launch: Op) -> (Op, Vec<Value>) {
    let (op, region, loc) = (OpRef { ir: host, id: launch, outer: None }, host.regions(launch)[0], host.loc(launch));
    let (captured, [workgroup, private]) = (captured_values(host, region), attributions(&op));
    let kernel = ir.create(&FUNC, loc, &[], &[]);
    ir.set_attr(kernel, "function_type", Attr::of_type(Type::function(&host.types(&captured), &[])));
    ir.set_attr(kernel, KERNEL, Attr::unit());
    ir.set_attr(kernel, WORKGROUP_COUNT, Attr::i64(workgroup.len() as i64));
    for (name, sizes) in ["known_grid_size", "known_block_size"].into_iter().zip(launch_sizes(op).chunks(3)) {
        let known = sizes.iter().map(|&size| host.constant_i64(size).filter(|&size| u32::try_from(size).is_ok()));
        ir.set_attr(kernel, name, known.collect::<Option<Few<_>>>().map(|sizes| Attr::dense_array(Type::I32, sizes)));
    }

    let (mut b, mut map) = (Builder::new(ir.inner_mut(kernel), None), CloneMap::default());
    b.loc = loc;
    let (root, parameters) = (b.roots()[0], [&captured, workgroup, private].concat());
    let entry = b.block(root, &host.types(&parameters));
    map.values.extend(parameters.into_iter().zip(b.arguments(entry).iter().copied()));
    let queries = [&BLOCK_ID, &THREAD_ID, &GRID_DIM, &BLOCK_DIM, &CLUSTER_ID, &CLUSTER_DIM];
    for (def, arguments) in queries.into_iter().zip(op.region(0).arguments()[..leading_arguments(op)].chunks(3)) {
        for (axis, &argument) in Dimension::ALL.into_iter().zip(arguments) {
            map.values
                .insert(argument, b.append_to(entry).value_with(def, &[], Type::INDEX, &[("dimension", axis.attr())]));
        }
    }
    b.clone_region(Some(host), region, root, None, &mut map);
    b.next_block(entry).into_iter().for_each(|first| b.inline_block(first, Position::End(entry), &[]));
    for end in
        b.blocks(root).filter_map(|block| b.last_op(block)).filter(|&end| b.is(end, &TERMINATOR)).collect::<Few<_>>()
    {
        b.before(end).replace_with(end, &RETURN, &[], &[]);
    }
    (kernel, captured)
}

/// Adds a kernel to `container`, with what it refers to in `module`, and returns the name that it gets.
fn add_kernel(container: &mut Body, module: &Body, (source, kernel): (&Body, Op), name: Sym) -> Result<Sym> {
    let end = Position::End(container.first_block().expect("a module has a block"));
    let kernel = container.clone_op(Some(source), kernel, &mut CloneMap::default());
    container.insert(kernel, end);
    let mut pending = vec![kernel];
    while let Some(user) = pending.pop() {
        let mut needed = Vec::new();
        for_each_reference(
            container,
            user,
            &mut |path| needed.extend((path.len() == 1).then(|| path[0])),
            &mut |_, _| {},
        );
        for name in needed {
            if container.symbol(name).is_none() {
                let missing = || {
                    Error::new(
                        container.loc(user),
                        format_args!("failed to outline gpu kernel: symbol '{name}' not found"),
                    )
                };
                let copy = container.clone_op(
                    Some(module),
                    module.symbol(name).ok_or_else(missing)?,
                    &mut CloneMap::default(),
                );
                container.insert(copy, end);
                pending.push(copy);
            }
        }
    }
    let name = container.unique_symbol(&name, &mut 0);
    container.set_attr(kernel, "sym_name", Attr::string(name));
    Ok(name)
}

fn replace_launch(b: &mut Builder, launch: Op, kernel: Attr, arguments: &[Value]) {
    let operands = Few::from(b.operands(launch));
    let groups = (0..LAUNCH.operands.len()).map(|group| &operands[b.operand_range(launch, group)]);
    let (groups, token): (Vec<_>, _) = (groups.chain([arguments, &[]]).collect(), b.types(b.results(launch)));
    let new = b.before(launch).op_groups(&LAUNCH_FUNC, &groups, &token, &[("kernel", kernel)]);
    b.replace_by(launch, new);
}
