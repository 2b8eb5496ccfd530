//! From llvm functions to one [`Kernel`]: calls are inlined, and each value becomes a list of scalars.

use spirl_dialects::arith::IntPredicate;
use spirl_ir::MAX_NESTING;
use spirl_ir::prelude::*;

use super::addresses::area_of;
use super::kernel::{Access, Action, Edge, Id, Kernel, Kind, Storage};
use super::scalars::{self, MOST_SCALARS};
use super::{Entry, collectives};
use crate::dialect::{self as llvm, AtomicUpdate, DYNAMIC_INDEX, LlvmType};
use crate::from_spirv::calls::BUFFER_SIZE;

pub(super) struct Flattener<'a> {
    pub k: Kernel,
    pub entry: &'a Entry,
    /// The `spirv.module`.
    pub source: OpRef<'a>,
    /// What its body has been converted to.
    pub lowered: &'a Body,
    /// The pointer to each global variable that has been used.
    pub globals: HashMap<Sym, Id>,
    /// The pointer that the blocks in workgroup memory all have.
    pub shared_blocks: Option<Id>,
    /// The areas that others may change at any time.
    pub volatile: HashSet<usize>,
    callers: Vec<Op>,
    exit: usize,
}

/// The scalars of each value of one call.
type Values = HashMap<Value, Vec<Id>>;

pub(super) fn flatten(source: OpRef, lowered: &Body, entry: &Entry) -> Result<Kernel> {
    let mut k = Kernel::default();
    // The entry block collects what initializes the global variables.
    let [_, exit, start] = [(); 3].map(|()| k.block([]));
    k.end(None, [Edge { to: start, args: Vec::new() }]);
    k.at = start;
    let mut it = Flattener {
        k,
        entry,
        source,
        lowered,
        globals: HashMap::new(),
        shared_blocks: None,
        volatile: HashSet::new(),
        callers: Vec::new(),
        exit,
    };
    let function = it.symbol(entry.function).filter(|function| !function.region(0).is_empty());
    let function = function.ok_or_else(|| source.bare_error(format_args!("@{} has no body", entry.function)))?;
    let arguments = it.kernel_arguments(function)?;
    it.inline(function, arguments)?;
    it.k.end(None, [Edge { to: exit, args: Vec::new() }]);
    it.note_aliases();
    Ok(it.k)
}

pub(super) fn unsupported(op: OpRef, what: impl std::fmt::Display) -> Error {
    op.bare_error(format_args!("the CPU device cannot run {what}"))
}

impl<'a> Flattener<'a> {
    pub fn symbol(&self, name: Sym) -> Option<OpRef<'a>> {
        Some(OpRef { ir: self.lowered, id: self.lowered.symbol(name)?, outer: None })
    }

    /// Goes on with the body of a function or a global, and gives what that returns.
    pub fn inline(&mut self, function: OpRef, arguments: Vec<Vec<Id>>) -> Result<Vec<Id>> {
        if self.callers.contains(&function.id) || self.callers.len() > MAX_NESTING as usize {
            return Err(unsupported(function, "a function that calls itself"));
        }
        self.callers.push(function.id);
        let (region, mut values, mut blocks) = (function.region(0), Values::new(), HashMap::new());
        let order = region.ir.reverse_post_order(region.id);
        values.extend(region.arguments().iter().copied().zip(arguments));
        for &block in &order[1..] {
            let own = self.k.block([]);
            for &argument in region.ir.arguments(block) {
                let types = scalars::types(function, region.ir.ty(argument))?;
                let params: Vec<_> = types.into_iter().map(|ty| self.k.loose(Kind::Parameter, &[], ty)).collect();
                self.k.blocks[own].params.extend(&params);
                values.insert(argument, params);
            }
            blocks.insert(block, own);
        }
        let mut returns = Vec::new();
        for id in order {
            self.k.at = blocks.get(&id).copied().unwrap_or(self.k.at);
            for op in (BlockRef { ir: region.ir, id, outer: None }).ops() {
                if op.is(&llvm::RETURN) {
                    returns.push((self.k.at, op.operands().iter().flat_map(|value| &values[value]).copied().collect()));
                } else if op.def().has(Traits::TERMINATOR) {
                    self.branch(op, &values, &blocks);
                } else {
                    let result = self.op(op, &mut values)?;
                    values.extend(op.results().next().zip(Some(result)));
                }
                if self.k.nodes.len() as u64 > MOST_SCALARS {
                    return Err(unsupported(op, format_args!("a kernel of more than {MOST_SCALARS} operations")));
                }
            }
        }
        self.callers.pop();
        if let [(block, _)] = returns[..] {
            self.k.at = block;
            return Ok(returns.swap_remove(0).1);
        }
        let result = llvm::signature_of(function).and_then(|signature| signature.1);
        let after = self.k.block(result.map_or(Ok(Vec::new()), |ty| scalars::types(function, ty))?);
        returns.into_iter().for_each(|(block, args)| self.k.blocks[block].edges = vec![Edge { to: after, args }]);
        self.k.at = after;
        Ok(self.k.blocks[after].params.clone())
    }

    fn branch(&mut self, op: OpRef, values: &Values, blocks: &HashMap<Block, usize>) {
        let edge = |index: usize| {
            let args = op.successor_operands(index).iter().flat_map(|value| &values[value]).copied().collect();
            Edge { to: blocks[&op.successors()[index]], args }
        };
        if op.is(&llvm::COND_BR) {
            return self.k.end(Some(values[&op.operand(0)][0]), [edge(0), edge(1)]);
        }
        for (case, index) in op.attr("case_values").and_then(Attr::as_dense).into_iter().flat_map(Dense::iter).zip(1..)
        {
            let selector = values[&op.operand(0)][0];
            let (case, next) = (self.k.constant(Attr::splat(self.k[selector].ty, case)), self.k.block([]));
            let matches = self.k.compare(IntPredicate::Eq, selector, case);
            self.k.end(Some(matches), [edge(index), Edge { to: next, args: Vec::new() }]);
            self.k.at = next;
        }
        // An invocation that comes where none should ends there.
        self.k.end(None, [if op.successors().is_empty() { Edge { to: self.exit, args: Vec::new() } } else { edge(0) }]);
    }

    fn op(&mut self, op: OpRef, values: &mut Values) -> Result<Vec<Id>> {
        if let Some(result) = scalars::member_op(op, values) {
            return Ok(result);
        }
        let x: Few<&[Id]> = op.operands().iter().map(|value| &values[value][..]).collect();
        let element = op.attr("elem_type").and_then(Attr::as_type).unwrap_or(Type::I8);
        let is_atomic = op.int_attr("ordering").is_some_and(|ordering| ordering != 0);
        let read = op.is(&llvm::LOAD).then(|| area_of(&self.k, x[0][0])).flatten();
        if op.attr("volatile_").is_some() || read.is_some_and(|area| self.volatile.contains(&area)) {
            self.k.push(Kind::Fence, &[], Type::NONE);
        }
        Ok(match op.name().trim_start_matches("llvm.") {
            "alloca" => vec![self.k.area(Storage::Private, llvm::size_and_alignment(element).0)],
            "mlir.addressof" => vec![self.global(op)?],
            "getelementptr" => vec![self.element_pointer(op, element, &x)],
            "load" if is_atomic => self.atomic(Action::AtomicLoad, x[0], op)?,
            "load" => self.transfer(op, x[0][0], op.result_type(), None)?,
            "store" if is_atomic => self.atomic(Action::Update(AtomicUpdate::Exchange), &[x[0][0], x[1][0]], op)?,
            "store" => self.transfer(op, x[1][0], op.operand_type(0), Some(x[0]))?,
            "atomicrmw" => {
                let update = op.attr("bin_op").and_then(AtomicUpdate::of).unwrap_or(AtomicUpdate::Exchange);
                self.atomic(Action::Update(update), &[x[1][0], x[0][0]], op)?
            }
            "cmpxchg" => {
                let old = self.atomic(Action::CompareExchange, &[x[1][0], x[2][0], x[0][0]], op)?[0];
                vec![old, self.k.compare(IntPredicate::Eq, old, x[1][0])]
            }
            "fence" => vec![self.k.push(Kind::Fence, &[], Type::NONE)],
            "call" => self.call(op, &x)?,
            name if name.starts_with("spirv.") => collectives::expand(&mut self.k, self.entry, op, values)?,
            _ => scalars::compute(&mut self.k, op, &x)?,
        })
    }

    fn call(&mut self, op: OpRef, x: &[&[Id]]) -> Result<Vec<Id>> {
        let name = op.attr("callee").and_then(Attr::as_symbol).unwrap_or_else(|| Sym::new(""));
        if let Some(callee) = self.symbol(name).filter(|callee| !callee.region(0).is_empty()) {
            return self.inline(callee, x.iter().map(|scalars| scalars.to_vec()).collect());
        }
        let args = x.concat();
        match args.first().map(|&first| &self.k[first].kind) {
            // What the module itself only declares could be any function of the process.
            _ if self.source.member(name).is_some() => Err(unsupported(op, format_args!("@{name}, which has no body"))),
            Some(&Kind::Base(area)) if &*name == BUFFER_SIZE => {
                Ok(vec![self.k.loose(Kind::Size(area), &[], Type::I64)])
            }
            _ if op.result_type().is_float() => Ok(vec![self.k.push(Kind::Library(name), &args, op.result_type())]),
            _ => Err(unsupported(op, format_args!("what needs the function {name}"))),
        }
    }

    fn after(&mut self, pointer: Id, bytes: u64) -> Id {
        let args = [pointer, self.k.int(Type::I64, bytes as i64)];
        if bytes == 0 { pointer } else { self.k.push(Kind::Step { stride: 1, count: None }, &args, Type::I64) }
    }

    fn element_pointer(&mut self, op: OpRef, mut ty: Type, x: &[&[Id]]) -> Id {
        let (mut pointer, mut dynamic) = (x[0][0], x[1..].iter());
        for (position, &raw) in op.array_attr("rawConstantIndices").iter().enumerate() {
            if position > 0 && matches!(LlvmType::of(ty), Some(LlvmType::Struct { .. })) {
                let (offset, member) = scalars::members(ty).nth(raw as usize).unwrap_or((0, ty));
                (pointer, ty) = (self.after(pointer, offset), member);
                continue;
            }
            let count = llvm::member_count(ty).filter(|_| position > 0);
            ty = match LlvmType::of(ty) {
                _ if position == 0 => ty,
                Some(&LlvmType::Array(_, element)) => element,
                _ => ty.element(),
            };
            let index = (raw == DYNAMIC_INDEX).then(|| dynamic.next()).flatten().map(|index| index[0]);
            let index = index.unwrap_or_else(|| self.k.int(Type::I32, raw));
            let index = self.k.resize(index, Type::int(self.k[index].ty.storage_width().max(32)), true);
            let step = Kind::Step { stride: llvm::size_and_alignment(ty).0, count };
            pointer = self.k.push(step, &[pointer, index], Type::I64);
        }
        pointer
    }

    fn atomic(&mut self, action: Action, args: &[Id], op: OpRef) -> Result<Vec<Id>> {
        let ty = if args.len() > 1 { self.k[args[0]].ty } else { op.result_type() };
        let is_whole = op.operand_types().iter().all(|&ty| llvm::member_count(ty).is_none()) && ty.is_scalar();
        if !is_whole || ty == Type::I1 || op.operand_types().contains(&Type::BF16) {
            return Err(unsupported(op, "an atomic of this type"));
        }
        Ok(self.k.access(Access { action, count: 1, target: None }, args, ty).to_vec())
    }

    /// Reads the `ty` at `pointer`, or writes the scalars `stored` there, a scalar or a vector at a time.
    pub fn transfer(&mut self, op: OpRef, pointer: Id, ty: Type, stored: Option<&[Id]>) -> Result<Vec<Id>> {
        let types = scalars::types(op, ty)?;
        if LlvmType::of(ty).is_none() || llvm::is_pointer(ty) {
            let action = if stored.is_some() { Action::Store } else { Action::Load };
            let args = [stored.unwrap_or_default(), &[pointer]].concat();
            return Ok(self.k.access(Access { action, count: types.len(), target: None }, &args, types[0]).to_vec());
        }
        let (mut read, mut rest) = (Vec::new(), stored);
        for (offset, member) in scalars::members(ty).take(if types.is_empty() { 0 } else { usize::MAX }) {
            let (pointer, split) =
                (self.after(pointer, offset), rest.map(|it| it.split_at(scalars::count(member) as usize)));
            read.extend(self.transfer(op, pointer, member, split.map(|split| split.0))?);
            rest = split.map(|split| split.1);
        }
        Ok(read)
    }
}
