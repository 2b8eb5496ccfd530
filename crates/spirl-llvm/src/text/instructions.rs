//! The blocks and instructions of a function.

use spirl_dialects::arith::{FloatPredicate, IntPredicate};
use spirl_ir::prelude::*;

use super::{Spelt, Writer, constants, convention, promises, referenced};
use crate::dialect::{self as llvm, *};

/// The error for an op that has no place in LLVM IR.
pub(super) fn foreign(op: OpRef) -> Error {
    op.bare_error(format_args!("LLVM Translation failed for operation: {}", op.name()))
}

/// `, align N`, if `op` states an alignment.
pub(super) fn alignment(op: OpRef) -> Result<String> {
    let Some(alignment) = op.int_attr("alignment").filter(|&alignment| alignment != 0) else { return Ok("".into()) };
    ensure!(u32::try_from(alignment).is_ok_and(u32::is_power_of_two), op, "alignment must be a power of two");
    Ok(format!(", align {alignment}"))
}

/// A value beside `op`.
fn bare(op: OpRef, value: Value) -> Result<String> {
    match op.defining(value).filter(|&source| constants::is_inline(source)) {
        Some(constant) => constants::inline(constant),
        None => Ok(format!("%v{}", value.index())),
    }
}

/// Values beside `op`, each after its type.
fn typed(op: OpRef, values: &[Value]) -> Result<String> {
    let each = values.iter().map(|&value| Ok(format!("{} {}", Spelt(op.ty(value)), bare(op, value)?)));
    Ok(each.collect::<Result<Few<_>>>()?.join(", "))
}

/// The flags in the attribute `name`, each after a space.
fn flags(op: OpRef, name: &str, def: &EnumDef) -> String {
    let set = op.attr(name).and_then(|attr| def.value(attr)).unwrap_or(0);
    let cases = def.cases.iter().filter(|case| case.1.is_power_of_two() && set & case.1 != 0);
    cases.map(|case| format!(" {}", case.0)).collect()
}

fn ordering(op: OpRef, name: &str) -> &'static str {
    op.attr(name).and_then(AtomicOrdering::of).map_or("not_atomic", AtomicOrdering::name)
}

/// How a type is spelt in the name of an intrinsic.
pub(crate) fn mangled(ty: Type) -> String {
    match ty.is_vector() {
        true => format!("{}v{}{}", if ty.is_scalable() { "nx" } else { "" }, ty.dims()[0], ty.element()),
        false => ty.to_string(),
    }
}

/// Whether edge `index` of `end` passes through a block of its own, since a phi tells edges apart by their source.
fn has_own_block(end: OpRef, index: usize) -> bool {
    let (target, others) = (end.successors()[index], &end.successors()[..index]);
    !end.ir.arguments(target).is_empty() && (others.len() > 1 || others.contains(&target))
}

/// The label that edge `index` of `end` goes to.
fn label(end: OpRef, index: usize) -> String {
    match has_own_block(end, index) {
        true => format!("%e{}.{index}", end.id.index()),
        false => format!("%b{}", end.successors()[index].index()),
    }
}

impl Writer {
    /// Writes the blocks that can be reached.
    pub(super) fn body(&mut self, region: RegionRef) -> Result {
        let reachable: HashSet<_> = region.ir.reverse_post_order(region.id).into_iter().collect();
        let blocks = region.blocks().filter(|block| reachable.contains(&block.id));
        let mut arrivals: HashMap<Block, Vec<_>> = HashMap::new();
        for (block, end) in blocks.clone().filter_map(|block| Some((block.id, block.last()?))) {
            for (index, &target) in end.successors().iter().enumerate() {
                let source = if has_own_block(end, index) { label(end, index) } else { format!("%b{}", block.index()) };
                arrivals.entry(target).or_default().push((end, end.successor_operands(index), source));
            }
        }
        for block in blocks {
            self.line(format_args!("b{}:", block.id.index()));
            for (position, &argument) in block.arguments().iter().enumerate() {
                let Some(edges) = arrivals.get(&block.id) else { break };
                let edges = edges.iter().map(|(end, values, source)| {
                    ensure!(end.def().dialect.name == DIALECT.name, end, "has no place in LLVM IR");
                    Ok(format!("[ {}, {source} ]", bare(*end, values[position])?))
                });
                let (ty, edges) = (Spelt(block.ir.ty(argument)), edges.collect::<Result<Vec<_>>>()?);
                self.line(format_args!("  %v{} = phi {ty} {}", argument.index(), List(edges.iter())));
            }
            for op in block.ops().filter(|&op| !constants::is_inline(op)) {
                let instruction = self.instruction(op)?;
                match op.results().next() {
                    Some(result) => self.line(format_args!("  %v{} = {instruction}", result.index())),
                    None => self.line(format_args!("  {instruction}")),
                }
                for (index, target) in op.successors().iter().enumerate().filter(|edge| has_own_block(op, edge.0)) {
                    self.line(format_args!("{}:\n  br label %b{}", &label(op, index)[1..], target.index()));
                }
            }
        }
        Ok(())
    }

    fn instruction(&mut self, op: OpRef) -> Result<String> {
        let name = op.name().strip_prefix("llvm.").filter(|_| op.def().dialect.name == DIALECT.name);
        let name = name.filter(|_| op.regions().len() == 0 && !op.def().has(Traits::UNREGISTERED));
        let (name, operands) = (name.ok_or_else(|| foreign(op))?, op.operands());
        if let Some(base) = name.strip_prefix("intr.") {
            return self.intrinsic(op, base);
        }
        let all = || typed(op, operands);
        let result = || op.results().next().map_or("void".to_owned(), |result| Spelt(op.ty(result)).to_string());
        let element = || {
            let ty = op.attr("elem_type").and_then(Attr::as_type).filter(|&ty| llvm::is_value_type(ty));
            ty.map(Spelt).ok_or_else(|| op.error("has an element type that LLVM lacks"))
        };
        let fast = flags(op, "fastmathFlags", &FAST_MATH);
        let wrapping = flags(op, "overflowFlags", &OVERFLOW);
        Ok(match name {
            "br" => format!("br label {}", label(op, 0)),
            "cond_br" => {
                let weights = match *op.array_attr("branch_weights") {
                    [yes, no] => format!(", !prof !{{!\"branch_weights\", i32 {yes}, i32 {no}}}"),
                    _ => String::new(),
                };
                format!("br {}, label {}, label {}{weights}", typed(op, &operands[..1])?, label(op, 0), label(op, 1))
            }
            "switch" => switch(op)?,
            "return" if operands.is_empty() => "ret void".into(),
            "return" => format!("ret {}", all()?),
            "unreachable" => name.into(),
            "call" => {
                let tail = op.attr("TailCallKind").and_then(TailCall::of).filter(|&kind| kind != TailCall::None);
                let tail = tail.map(|kind| format!("{} ", kind.name())).unwrap_or_default();
                let (fast, callee) = (if gives_floats(op) { &*fast } else { "" }, referenced(op, "callee"));
                format!("{tail}call{fast} {}{} {callee}({}){}", convention(op), result(), all()?, promises(op))
            }
            "alloca" => {
                let space = match LlvmType::of(op.result_type()) {
                    Some(LlvmType::Pointer(space @ 1..)) => format!(", addrspace({space})"),
                    _ => String::new(),
                };
                format!("alloca {}, {}{}{space}", element()?, all()?, alignment(op)?)
            }
            "getelementptr" => {
                let mut dynamic = operands[1..].chunks(1);
                let indices = op.array_attr("rawConstantIndices").iter().map(|&index| match index {
                    DYNAMIC_INDEX => typed(op, dynamic.next().unwrap_or_default()),
                    _ => Ok(format!("i32 {index}")),
                });
                let indices = indices.collect::<Result<Few<_>>>()?.join(", ");
                format!("getelementptr {}, {}, {indices}", element()?, typed(op, &operands[..1])?)
            }
            "load" => access(op, "load", &format!("{}, {}", result(), all()?))?,
            "store" => access(op, "store", &all()?)?,
            "atomicrmw" => {
                let update = op.attr("bin_op").and_then(AtomicUpdate::of).map_or("", AtomicUpdate::name);
                format!("{name} {} {} {}{}", update.trim_matches('_'), all()?, ordering(op, "ordering"), alignment(op)?)
            }
            "cmpxchg" => {
                let [success, failure] = ["success_ordering", "failure_ordering"].map(|name| ordering(op, name));
                format!("{name} {} {success} {failure}{}", all()?, alignment(op)?)
            }
            "fence" => format!("fence {}", ordering(op, "ordering")),
            "extractvalue" | "insertvalue" => format!("{name} {}, {}", all()?, List(op.array_attr("position"))),
            "shufflevector" => {
                let mask = op.array_attr("mask");
                let places = mask.iter().map(|&at| if at < 0 { "i32 poison".into() } else { format!("i32 {at}") });
                format!("{name} {}, <{} x i32> <{}>", all()?, mask.len(), List(places))
            }
            "select" | "fneg" if gives_floats(op) => format!("{name}{fast} {}", all()?),
            "select" | "freeze" | "extractelement" | "insertelement" => format!("{name} {}", all()?),
            _ if operands.len() == 1 => format!("{name}{wrapping} {} to {}", all()?, result()),
            _ => {
                let detail = match (name, op.attr("predicate")) {
                    ("icmp", Some(predicate)) => IntPredicate::of(predicate).map(IntPredicate::name),
                    ("fcmp", Some(predicate)) => FloatPredicate::of(predicate).map(FloatPredicate::name),
                    _ => op.attr("isExact").map(|_| "exact"),
                };
                let detail = detail.map(|word| format!(" {word}")).unwrap_or_default();
                format!("{name}{wrapping}{fast}{detail} {}, {}", typed(op, &operands[..1])?, bare(op, operands[1])?)
            }
        })
    }

    fn intrinsic(&mut self, op: OpRef, base: &str) -> Result<String> {
        let (result, mut arguments) = (Spelt(op.result_type()), typed(op, op.operands())?);
        let mut parameters = List(op.operand_types().iter().map(|&ty| Spelt(ty))).to_string();
        let mut name = format!("llvm.{base}.{}", mangled(op.operand_type(0)));
        if let Some(flag) = op.attr("is_zero_poison").or(op.attr("is_int_min_poison")).and_then(Attr::as_bool) {
            (parameters, arguments) = (parameters + ", i1", format!("{arguments}, i1 {flag}"));
        }
        let rounding = op.attr("roundingmode").and_then(Rounding::of);
        if let Some((rounding, exceptions)) = rounding.zip(op.attr("fpExceptionBehavior").and_then(Exceptions::of)) {
            name = format!("llvm.{base}.{}.{}", mangled(result.0), mangled(op.operand_type(0)));
            parameters += ", metadata, metadata";
            arguments +=
                &format!(r#", metadata !"round.{}", metadata !"fpexcept.{}""#, rounding.name(), exceptions.name());
        }
        let call = format!("call{} {result} @{name}({arguments})", flags(op, "fastmathFlags", &FAST_MATH));
        self.declarations.entry(name).or_insert_with_key(|name| format!("declare {result} @{name}({parameters})"));
        Ok(call)
    }
}

fn gives_floats(op: OpRef) -> bool {
    op.results().any(|result| op.ty(result).element().is_float())
}

fn switch(op: OpRef) -> Result<String> {
    let (ty, mut seen) = (op.operand_type(0), HashSet::new());
    let mut text = format!("switch {}, label {} [", typed(op, &op.operands()[..1])?, label(op, 0));
    for (value, index) in op.attr("case_values").and_then(Attr::as_dense).into_iter().flat_map(Dense::iter).zip(1..) {
        let value = value.to_bits().resize(ty.storage_width(), true).to_big(true).to_string();
        ensure!(seen.insert(value.clone()), op, "has the case {value} twice");
        text += &format!("\n    {} {value}, label {}", Spelt(ty), label(op, index));
    }
    Ok(text + "\n  ]")
}

/// A load or a store with these operands.
fn access(op: OpRef, name: &str, operands: &str) -> Result<String> {
    let (ordering, alignment) = (Some(ordering(op, "ordering")).filter(|&it| it != "not_atomic"), alignment(op)?);
    ensure!(ordering.is_none() || !alignment.is_empty(), op, "expected alignment for atomic access");
    let atomic = ordering.map_or("", |_| " atomic");
    let ordering = ordering.map(|ordering| format!(" {ordering}")).unwrap_or_default();
    let volatile = op.attr("volatile_").map_or("", |_| " volatile");
    let hint = op.attr("nontemporal").map_or("", |_| ", !nontemporal !{i32 1}");
    Ok(format!("{name}{atomic}{volatile} {operands}{ordering}{alignment}{hint}"))
}
