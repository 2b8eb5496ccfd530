//! `--inline`: replaces calls with the bodies of their callees, callees first.

use spirl_ir::symbol::Visibility;
use spirl_ir::{
    Body, Builder, CloneMap, Few, Loc, LocKind, MAX_NESTING, Op, OpDef, OpRef, Position, Result, Traits, Value, ensure,
    parallel,
};

use crate::OptionKind::{Int, Text};
use crate::graph::components;
use crate::symbols::for_each_reference;
use crate::{OptionDef, Pass, PassDef, PassManager, Pipeline, map_inner_bodies};

/// Among the interfaces of a function op, says that calls of it can be inlined, and how.
///
/// A call is an op with [`Traits::CALL`] whose operands are the arguments. `no_inline` on either op forbids it.
pub struct Inlinable {
    /// The ops that return their operands from such a function.
    pub returns: &'static [&'static OpDef],
    /// The branch that a return becomes, if the function has several blocks.
    pub branch: &'static OpDef,
    /// Readies the place of a call for the callee's body, or returns `None`, having changed nothing, to refuse.
    pub prepare: Option<Prepare>,
}

/// Takes a call and its callee.
pub type Prepare = fn(&mut Builder, Op, OpRef) -> Option<()>;

/// Inlines calls, and drops the private functions that are then unused.
pub static INLINE: PassDef = PassDef::new("inline", "Replace calls with the bodies of their callees", run).options(&[
    OptionDef::new("default-pipeline", Text, "canonicalize", "The passes that simplify a function between rounds"),
    OptionDef::new("op-pipelines", Text, "", "Such passes for particular ops, as in func.func(cse)"),
    OptionDef::new("max-iterations", Int, "4", "The most rounds for one function"),
    OptionDef::new("inlining-threshold", Int, "-1", "The largest callee, in percent of its caller, or -1 for any"),
]);

struct Settings<'a> {
    /// Simplifies some functions of a symbol table.
    simplify: &'a (dyn Fn(&mut Body, &OpRef, &[Op]) -> Result + Sync),
    rounds: i64,
    threshold: Option<usize>,
}

fn run(pass: &mut Pass) -> Result {
    if !pass.op.def().has(Traits::SYMBOL_TABLE) {
        return Err(pass.op.error("was scheduled to run under the inliner, but does not define a symbol table"));
    }
    let (options, registry) = (pass.options, pass.registry);
    let default = Pipeline::parse_steps("any", options.text("default-pipeline"), registry)?;
    let particular = Pipeline::parse_steps("any", options.text("op-pipelines"), registry)?;
    let manager = PassManager { verify_each: false, ..PassManager::new(pass.context, registry) };
    let simplify = |ir: &mut Body, table: &OpRef, functions: &[Op]| {
        let mut rest = functions.to_vec();
        for pipeline in particular.nested() {
            let chosen: Vec<_> = rest.extract_if(.., |&mut op| ir.def(op).name == pipeline.anchor).collect();
            manager.run_on(pipeline, ir, Some(table), &chosen)?;
        }
        manager.run_on(&default, ir, Some(table), &rest).map(drop)
    };
    let threshold = options.int("inlining-threshold").try_into().ok();
    inline_in_table(
        pass.ir,
        pass.op,
        &Settings { simplify: &simplify, rounds: options.int("max-iterations"), threshold },
    )
}

/// Inlines what can be in `ir`, the body of the symbol table `table`, and in the tables inside it. Simplifies nothing.
///
/// Recursive functions stay, and so do those with several blocks where the call's region can have only one.
pub fn inline_calls(ir: &mut Body, table: &OpRef) -> Result {
    inline_in_table(ir, table, &Settings { simplify: &|_, _, _| Ok(()), rounds: 1, threshold: None })
}

fn inline_in_table(ir: &mut Body, table: &OpRef, settings: &Settings) -> Result {
    let (tables, mut functions): (Vec<_>, Vec<_>) =
        ir.isolated_ops().into_iter().partition(|&op| ir.def(op).has(Traits::SYMBOL_TABLE));
    let nested = map_inner_bodies(ir, Some(table), &tables, |inner, op| inline_in_table(inner, op, settings));
    nested.into_iter().collect::<Result>()?;
    functions.retain(|&op| ir.def(op).has(Traits::FUNCTION) && ir.inner(op).and_then(Body::first_block).is_some());
    // What nothing uses is not worth simplifying, and makes room for the rest to grow.
    let references = References::of(ir);
    erase_unused(ir, &functions, &references);
    functions.retain(|&op| !ir.is_erased(op));

    let (levels, is_recursive) = by_height(ir, &functions, references);
    if settings.threshold.is_none() {
        check_growth(ir, table, levels.iter().flatten().copied(), &is_recursive)?;
    }
    let mut levels = levels.into_iter();
    // The lowest level calls nothing that can be inlined.
    levels.next().map_or(Ok(()), |leaves| (settings.simplify)(ir, table, &leaves))?;
    for mut level in levels {
        for _ in 0..settings.rounds.max(1) {
            (settings.simplify)(ir, table, &level)?;
            let inline =
                |inner: &mut Body, op: &OpRef| inline_in_function(inner, op, &is_recursive, settings.threshold);
            let mut changed = map_inner_bodies(ir, Some(table), &level, inline).into_iter();
            level.retain(|_| changed.next() == Some(true));
        }
    }
    erase_unused(ir, &functions, &References::of(ir));
    Ok(())
}

/// `functions` in levels, and by the index of its op, whether each is recursive.
///
/// Those of one level refer only to lower ones or to their own cycle, so they can be done side by side.
fn by_height(ir: &Body, functions: &[Op], references: References) -> (Vec<Vec<Op>>, Vec<bool>) {
    let (mut numbers, mut edges, mut starts) = (vec![None; ir.op_limit()], Vec::new(), vec![0]);
    functions.iter().zip(0u32..).for_each(|(op, number)| numbers[op.index()] = Some(number));
    for &function in functions {
        edges.extend(references.made_by(function).iter().filter_map(|target| Some(numbers[target.index()]? as usize)));
        starts.push(edges.len());
    }
    let references = |function: usize| &edges[starts[function]..starts[function + 1]];
    let (mut heights, mut levels) = (vec![0; functions.len()], Vec::<Vec<Op>>::new());
    let mut is_recursive = vec![false; ir.op_limit()];
    for cycle in components(functions.len(), references) {
        let targets = cycle.iter().flat_map(|&function| references(function));
        let height = targets.map(|&target| heights[target]).max().unwrap_or(0);
        levels.resize_with(levels.len().max(height + 1), Vec::new);
        for &function in &cycle {
            heights[function] = height + 1;
            is_recursive[functions[function].index()] = cycle.len() > 1 || references(function).contains(&function);
            levels[height].push(functions[function]);
        }
    }
    (levels, is_recursive)
}

/// Refuses, before any work, calls that would make too many ops or nest too deep. `functions` has callees first.
fn check_growth(ir: &Body, table: &OpRef, functions: impl Iterator<Item = Op>, is_recursive: &[bool]) -> Result {
    const ALLOWANCE: usize = 1 << 22;
    const FACTOR: usize = 20;
    let (most, mut total) = (ALLOWANCE + FACTOR * ir.weight(), 0);
    // The ops of each function, and the depth of its regions and calls, once all is inlined.
    let mut extents = vec![(0, 0); ir.op_limit()];
    for (function, body) in functions.filter_map(|function| Some((function, ir.inner(function)?))) {
        let (mut ops, mut depth) = (body.op_limit(), 0);
        let is_call = |&op: &Op| body.def(op).has(Traits::CALL) && body.attr(op, "no_inline").is_none();
        for call in body.ops_since(0).filter(is_call) {
            let callee = body.attr(call, "callee").and_then(|callee| ir.symbol(callee.as_symbol()?));
            let callee =
                callee.filter(|&callee| !is_recursive[callee.index()] && ir.attr(callee, "no_inline").is_none());
            let (more, deeper) = callee.map_or((0, 0), |callee| extents[callee.index()]);
            (ops, depth) = (ops + more, depth.max(deeper + body.ancestors(call).count()));
        }
        (extents[function.index()], total) = ((ops, depth), total + ops);
        let function = OpRef { ir, id: function, outer: Some(table) };
        ensure!(total <= most, function, "cannot be inlined into: that would make more than the limit of {most} ops");
        ensure!(
            depth <= MAX_NESTING as usize,
            function,
            "has calls nested deeper than the limit of {MAX_NESTING} levels"
        );
    }
    Ok(())
}

/// By the index of each op of a symbol table, the symbol there that each reference in it starts from.
struct References(Vec<Few<Op>>);

impl References {
    fn of(ir: &Body) -> Self {
        Self(parallel::map(ir.ops_since(0).collect(), ir.op_limit(), |op| {
            let mut targets = Few::new();
            if ir.block_of(op).is_some_and(|block| Some(block) == ir.first_block()) {
                for_each_reference(ir, op, &mut |path| targets.extend(ir.symbol(path[0])), &mut |_, _| {});
            }
            targets
        }))
    }

    fn made_by(&self, op: Op) -> &[Op] {
        &self.0[op.index()]
    }
}

/// Erases those of `functions` that are private and unused.
fn erase_unused(ir: &mut Body, functions: &[Op], references: &References) {
    let is_private = |&&id: &&Op| OpRef { ir, id, outer: None }.visibility() == Visibility::Private;
    // By the index of its op, how often each private function is referred to.
    let mut uses = vec![None; ir.op_limit()];
    functions.iter().filter(is_private).for_each(|op| uses[op.index()] = Some(0u32));
    for target in references.0.iter().flatten() {
        uses[target.index()].iter_mut().for_each(|count| *count += 1);
    }
    let mut unused: Vec<_> = functions.iter().copied().filter(|op| uses[op.index()] == Some(0)).collect();
    while let Some(function) = unused.pop() {
        for &target in references.made_by(function) {
            let Some(count) = &mut uses[target.index()] else { continue };
            *count -= 1;
            unused.extend((*count == 0).then_some(target));
        }
        ir.erase(function);
    }
}

fn inline_in_function(ir: &mut Body, function: &OpRef, is_recursive: &[bool], threshold: Option<usize>) -> bool {
    let calls: Vec<_> = ir.walk().filter(|&op| ir.def(op).has(Traits::CALL)).collect();
    let most_ops = threshold.map(|percent| ir.walk().count().saturating_mul(percent) / 100);
    let (mut b, mut changed) = (Builder::new(ir, Some(function)), false);
    // From the last, so that splitting a block never moves an op twice.
    for call in calls.into_iter().rev() {
        let callee = b.attr(call, "callee").and_then(|callee| function.lookup(callee.as_symbol()?));
        let Some(callee) = callee.filter(|callee| !is_recursive[callee.id.index()]) else { continue };
        let is_small = |body: &Body| most_ops.is_none_or(|most| body.walk().count() <= most);
        changed |= callee.ir.inner(callee.id).is_some_and(is_small) && inline_call(&mut b, call, callee).is_some();
    }
    changed
}

/// Replaces `call` with a copy of the body of `callee`, if that is allowed.
pub fn inline_call(b: &mut Builder, call: Op, callee: OpRef) -> Option<()> {
    let (rules, source) = (callee.def().interface::<Inlinable>()?, callee.ir.inner(callee.id)?);
    let (entry, signature) = (source.first_block()?, callee.signature()?);
    let is_return = |ir: &Body, op| rules.returns.contains(&ir.def(op));
    let holder = b.parent(call).map(|holder| b.def(holder));
    let only_return = source.last_op(entry).filter(|&end| is_return(source, end) && source.next_block(entry).is_none());
    let can_move = |op| {
        // An affine op takes the function's arguments as symbols, which values inside a region need not be.
        let is_tied = source.def(op).dialect.name == "affine" && holder.is_some();
        !(is_tied || source.def(op).has(Traits::UNREGISTERED) || is_return(source, op) && source.parent(op).is_some())
    };
    let is_allowed = b.attr(call, "no_inline").or(callee.attr("no_inline")).is_none()
        && *signature.inputs == *b.types(b.operands(call))
        && *signature.results == *b.types(b.results(call))
        && (only_return.is_some() || holder.is_none_or(|holder| !holder.might_have(Traits::SINGLE_BLOCK)))
        && source.walk().all(can_move);
    is_allowed.then_some(())?;
    rules.prepare.map_or(Some(()), |prepare| prepare(b, call, callee))?;

    let (first_new, site, mut map) = (b.op_limit(), b.ir.loc(call), CloneMap::default());
    map.values.extend(source.arguments(entry).iter().copied().zip(b.operands(call).iter().copied()));
    let results: Few<Value> = if let Some(end) = only_return {
        for op in source.ops(entry).filter(|&op| op != end) {
            let copy = b.clone_op(Some(source), op, &mut map);
            b.insert(copy, Position::Before(call));
        }
        source.operands(end).iter().map(|&value| map.get(value)).collect()
    } else {
        let here = b.block_of(call)?;
        let (region, rest) = (b.region_of(here)?, b.split_block(Position::Before(call)));
        b.clone_region(Some(source), source.roots()[0], region, Some(rest), &mut map);
        b.inline_block(map.blocks[&entry], Position::End(here), &[]);
        for end in b.ops_since(first_new).filter(|&op| is_return(b, op)).collect::<Few<_>>() {
            let values = Few::from(b.operands(end));
            b.before(end).branch(rules.branch, &[], &[(rest, &values)]);
            b.erase(end);
        }
        signature.results.iter().map(|&ty| b.add_argument(rest, ty, site)).collect()
    };
    for op in b.ops_since(first_new).filter(|_| site != Loc::UNKNOWN) {
        let loc = Loc::new(LocKind::CallSite(b.ir.loc(op), site));
        b.set_loc(op, loc);
    }
    b.replace(call, &results)
}
