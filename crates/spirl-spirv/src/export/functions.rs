//! Functions and graphs, and the instructions in them.

use spirl_ir::prelude::*;

use super::decorations::name_in;
use super::globals::unhandled;
use super::{Exporter, Section, Words, encode};
use crate::grammar::opcode;
use crate::grammar::operands::{self, word_of};
use crate::instruction::Step;
use crate::*;

/// The state of writing one function.
pub(super) struct Function<'a, 'e> {
    pub module: &'a mut Exporter<'e>,
    /// The function's body, and through this op, the way out of it.
    pub op: OpRef<'a>,
    pub ir: &'a Body,
    /// The id of each value and of each block, or zero.
    values: Vec<u32>,
    pub labels: Vec<u32>,
    /// The instructions, without the variables and the phis.
    pub code: Vec<u32>,
    variables: Vec<u32>,
    /// The label of the block in which each sampled image was last made.
    sampled_images: HashMap<Value, u32>,
    pub flow: super::blocks::Flow,
    /// The file, line and column in force.
    pub line: Option<[u32; 3]>,
}

impl Exporter<'_> {
    pub(super) fn function(&mut self, op: OpRef) -> Result {
        self.loc = op.loc();
        let (Some(name), Some(signature), Some(ir)) = (op.symbol_name(), op.signature(), op.ir.inner(op.id)) else {
            return Err(unhandled(op));
        };
        let (id, is_graph, entry) = (self.symbol_id(name)?, op.is(&ARM_GRAPH), ir.first_block());
        self.decorate_symbol(id, op)?;
        let section = match entry {
            _ if is_graph => Section::Graphs,
            Some(_) => Section::Functions,
            None => Section::Declarations,
        };
        if is_graph {
            let mut types = self.type_ids(&[&*signature.inputs, &signature.results].concat())?;
            types.insert(0, signature.inputs.len() as u32);
            let (ty, _) = self.unique(opcode::TypeGraphARM, 0, &types, None)?;
            self.emit(section, opcode::GraphARM, &[ty, id])?;
        } else {
            let result = self.type_id(signature.results.first().copied().unwrap_or(Type::NONE))?;
            let ty = self.type_id(Type::function(&signature.inputs, &signature.results))?;
            let control = FunctionControl::of(op.attr("function_control")).map_or(0, |control| control.0);
            self.emit_located(section, opcode::Function, &[result, id, control, ty], op.loc())?;
        }
        let mut values = vec![0; ir.value_limit()];
        for (index, &ty) in signature.inputs.iter().enumerate() {
            let (ty, id) = (self.type_id(ty)?, self.new_id());
            match is_graph {
                true => self
                    .word_id(index as u32)
                    .and_then(|index| self.emit(section, opcode::GraphInputARM, &[ty, id, index]))?,
                false => self.emit(section, opcode::FunctionParameter, &[ty, id])?,
            }
            let attr = |name| op.argument_attrs(index).and_then(|attrs| attrs.get(name));
            Decoration::of(attr(DECORATION_ATTR)).map_or(Ok(()), |kind| self.decorate(&[id], kind, None))?;
            self.decorate_all(id, attr(DECORATIONS_ATTR).and_then(Attr::as_dict).unwrap_or_default())?;
            if let Some(argument) = entry.map(|entry| ir.arguments(entry)[index]) {
                values[argument.index()] = id;
                self.name(id, name_in(ir.value_loc(argument)))?;
            }
        }
        if let Some(first) = entry.and_then(|entry| ir.first_op(entry)) {
            let function = Function {
                module: self,
                op: OpRef { ir, id: first, outer: Some(&op) },
                ir,
                values,
                labels: vec![0; ir.block_limit()],
                code: Vec::with_capacity(ir.op_limit() * 5),
                variables: Vec::new(),
                sampled_images: HashMap::new(),
                flow: super::blocks::Flow::new(ir),
                line: None,
            };
            function.write(section, is_graph)?;
        }
        self.emit(section, if is_graph { opcode::GraphEndARM } else { opcode::FunctionEnd }, &[])
    }
}

/// The id in `slot`, which gets one if it has none.
#[inline]
fn id_in(slot: &mut u32, module: &mut Exporter) -> u32 {
    if *slot == 0 {
        *slot = module.new_id();
    }
    *slot
}

impl Function<'_, '_> {
    fn write(mut self, section: Section, is_graph: bool) -> Result {
        let (ir, root) = (self.ir, self.ir.roots()[0]);
        if is_graph {
            ir.blocks(root).flat_map(|block| ir.ops(block)).try_for_each(|op| self.graph_op(op))?;
        } else {
            self.body(root)?;
        }
        // The variables follow the first label, and the phis theirs.
        let mut out = std::mem::take(&mut self.module.sections[section as usize]);
        let mut written = if is_graph { 0 } else { 2 };
        out.extend([&self.code[..written], &self.variables].concat());
        self.flow.edges.sort_by_key(|edge| edge.target);
        for (at, block) in std::mem::take(&mut self.flow.phis) {
            out.extend_from_slice(&self.code[std::mem::replace(&mut written, at)..at]);
            self.phis(block, &mut out)?;
        }
        out.extend_from_slice(&self.code[written..]);
        self.module.sections[section as usize] = out;
        Ok(())
    }

    #[inline]
    pub fn id(&mut self, value: Value) -> u32 {
        id_in(&mut self.values[value.index()], self.module)
    }

    pub fn label(&mut self, block: Block) -> u32 {
        id_in(&mut self.labels[block.index()], self.module)
    }

    #[inline]
    pub fn emit(&mut self, opcode: u32, operands: &[u32]) -> Result {
        if encode(&mut self.code, opcode, operands) { Ok(()) } else { Err(self.module.too_long()) }
    }

    /// Makes `id` stand for `value`.
    #[inline]
    pub fn alias(&mut self, value: Value, id: u32) -> Result {
        match std::mem::replace(&mut self.values[value.index()], id) {
            0 => Ok(()),
            // Code that cannot run has used it before its definition.
            promised => {
                self.module.type_id(self.ir.ty(value)).and_then(|ty| self.emit(opcode::CopyObject, &[ty, promised, id]))
            }
        }
    }

    /// Says where the next instruction came from, if that has changed.
    #[inline]
    pub fn locate(&mut self, loc: Loc) -> Result {
        self.module.loc = loc;
        let line = self.module.line(loc)?;
        match (std::mem::replace(&mut self.line, line) == line, line) {
            (true, _) => Ok(()),
            (false, Some(line)) => self.emit(opcode::Line, &line),
            (false, None) => self.emit(opcode::NoLine, &[]),
        }
    }

    /// Writes an op that neither branches nor is a construct.
    #[inline]
    pub fn instruction(&mut self, id: Op) -> Result {
        let op = self.op.with(id);
        let Some(instruction) = Instruction::of(op.def()).filter(|it| it.is_local) else { return self.special(op) };
        if !self.sampled_images.is_empty() || instruction.is(opcode::SampledImage) {
            self.keep_sampled_images_local(op, instruction)?;
        }
        self.locate(op.loc())?;
        let (row, mut words) = (instruction.row, Words::new());
        let mut opcode = if instruction.table.is_core() { row.number } else { opcode::ExtInst };
        if let Some(same) = self.substitute(op, &mut opcode) {
            return self.forward(op.result(0), same);
        }
        if row.has_result {
            if row.has_type {
                words.push(self.module.type_id(op.result_type())?);
            }
            words.push(self.id(op.result(0)));
        }
        if !instruction.table.is_core() {
            words.extend([self.module.string_id(opcode::ExtInstImport, instruction.set)?, row.number]);
        }
        self.operands(op, instruction, &mut words)?;
        self.emit(opcode, &words)?;
        if row.has_result { self.annotate(op, words[usize::from(row.has_type)]) } else { Ok(()) }
    }

    /// Makes again a sampled image that `op` uses in a later block, which a binary may not do. Inlining causes that.
    fn keep_sampled_images_local(&mut self, op: OpRef, instruction: &Instruction) -> Result {
        if instruction.is(opcode::SampledImage) {
            self.sampled_images.insert(op.result(0), self.flow.label);
        }
        for &value in op.operands() {
            if let Some(maker) = self
                .ir
                .defining_op(value)
                .filter(|_| self.sampled_images.get(&value).is_some_and(|&label| label != self.flow.label))
            {
                self.values[value.index()] = 0;
                self.instruction(maker)?;
            }
        }
        Ok(())
    }

    /// Mends the instructions that the IR's types can make invalid. Returns the value that stands for one not needed.
    #[inline]
    fn substitute(&mut self, op: OpRef, opcode: &mut u32) -> Option<Value> {
        require!(matches!(*opcode, opcode::Bitcast | opcode::CopyLogical) && op.operands().len() == 1);
        let (from, to) = (op.operand_type(0), op.result_type());
        if *opcode == opcode::CopyLogical && self.module.type_id(from).ok()? == self.module.type_id(to).ok()? {
            *opcode = opcode::CopyObject;
        }
        // A cast that only forgets a layout cannot be written, and reaching a scalar does not need it.
        let forgets_layout = from.is::<PointerType>() && types::layout::lay_out(to.pointee())?.ty == from.pointee();
        let is_logical = from.as_pointer()?.storage != StorageClass::PhysicalStorageBuffer;
        (forgets_layout && is_logical && only_reaches_numbers(self.ir, op.result(0))).then(|| op.operand(0))
    }

    #[inline]
    fn annotate(&mut self, op: OpRef, id: u32) -> Result {
        self.module.name(id, name_in(op.loc()))?;
        self.module.decorate_all(id, op.discardable_attrs())
    }

    /// Appends the operands of `op` that follow its type and id.
    #[inline]
    fn operands(&mut self, op: OpRef, instruction: &Instruction, words: &mut Words) -> Result {
        let Some(steps) = &instruction.steps else {
            let pieces =
                operands::write_instruction(instruction.row, ops::regular::items(op)).map_err(|it| op.error(it))?;
            let (values, opcode) =
                (&mut self.values, if instruction.table.is_core() { instruction.row.number } else { 0 });
            return self
                .module
                .push_pieces(words, opcode, &pieces, |module, value| id_in(&mut values[value.index()], module));
        };
        let (mut values, slots) = (op.operands().iter(), op.ir.slots(op.id));
        let slot = |index: usize| slots.get(index).copied().flatten();
        for &step in steps {
            match step {
                // Pushing a few words is quicker than extending by them.
                Step::Value => values.next().into_iter().for_each(|&value| words.push(self.id(value))),
                Step::Values => values.by_ref().for_each(|&value| words.push(self.id(value))),
                Step::Constant(at, kind) => {
                    words.push(self.module.word_id(slot(at).and_then(|it| kind.def.value(it)).unwrap_or(0))?)
                }
                Step::Enum(at, kind) => words.extend(slot(at).and_then(|it| kind.def.value(it))),
                Step::Integer(at) => words.extend(slot(at).and_then(word_of)),
                Step::Integers(at) => words
                    .extend(slot(at).and_then(Attr::as_array).unwrap_or_default().iter().filter_map(|&it| word_of(it))),
                Step::Type(at) => {
                    words.push(self.module.type_id(slot(at).and_then(Attr::as_type).unwrap_or(Type::NONE))?)
                }
                Step::Storage => words.extend(op.result_type().as_pointer().map(|pointer| pointer.storage.0)),
                Step::Access(at) if slot(at).or(slot(at + 3)).is_none() => {}
                Step::Access(at) => self.access(op, [0, 1, 2].map(|index| slot(at + index)), words)?,
            }
        }
        Ok(())
    }

    fn access(&mut self, op: OpRef, [flags, alignment, scope]: [Option<Attr>; 3], words: &mut Words) -> Result {
        let flags = MemoryAccess::of(flags).unwrap_or(MemoryAccess::None);
        words.push(flags.0);
        for row in MemoryAccess::KIND.rows(flags.0).filter(|row| !row.operands.is_empty()) {
            let word = match (MemoryAccess(row.number), Scope::of(scope)) {
                (MemoryAccess::Aligned, _) => alignment.and_then(word_of),
                (MemoryAccess::MakePointerAvailable | MemoryAccess::MakePointerVisible, Some(scope)) => {
                    Some(self.module.word_id(scope.0)?)
                }
                _ => None,
            };
            words.push(word.ok_or_else(|| op.error(format_args!("lacks the operand that '{}' takes", row.name)))?);
        }
        Ok(())
    }

    /// Writes an op that is not simply its instruction at its place.
    #[inline(never)]
    fn special(&mut self, op: OpRef) -> Result {
        self.module.loc = op.loc();
        let (def, first_attr) = (op.def(), op.ir.slots(op.id).first().copied().flatten());
        let id = match first_attr {
            Some(value) if def == &CONSTANT || def == &CONSTANT_COMPOSITE => {
                if op.discardable_attrs().is_empty() {
                    self.module.constant_id(value, op.result_type())?
                } else {
                    let (opcode, operands) = self.module.constant_instruction(value, op.result_type())?;
                    self.global(op, opcode, &operands)?
                }
            }
            Some(symbol) if def == &ADDRESS_OF || def == &REFERENCE_OF => self.module.attr_id(symbol)?,
            Some(value) if def == &EXT_CONSTANT_COMPOSITE_REPLICATE => {
                self.module.replicated_id(value, op.result_type())?
            }
            Some(callee) if def == &FUNCTION_CALL => return self.call(op, callee),
            _ if def == &DECORATE => {
                let id = self.id(op.operand(0));
                return self.module.decorate_all(id, op.discardable_attrs());
            }
            _ if def == &SELECTION_MERGE || def == &CONTINUE_TARGET => return Ok(()),
            _ if def == &ARM_GRAPH_OUTPUTS => {
                return (0..).zip(op.operands()).try_for_each(|(index, &value)| self.graph_output(index, value));
            }
            _ => {
                let wrapped = op.children().next().filter(|_| def == &SPEC_CONSTANT_OPERATION);
                let instruction = Instruction::of(wrapped.unwrap_or(op).def()).ok_or_else(|| unhandled(op))?;
                let (number, mut words) = (instruction.row.number, Words::new());
                self.operands(wrapped.unwrap_or(op), instruction, &mut words)?;
                match wrapped {
                    Some(_) => self.global(op, opcode::SpecConstantOp, &[&[number], &words[..]].concat())?,
                    None if instruction.is_variable() => return self.variable(op, number, words),
                    None if instruction.is_constant() => self.global(op, number, &words)?,
                    None => return Err(unhandled(op)),
                }
            }
        };
        self.alias(op.result(0), id)
    }

    /// Writes an op of a graph. An insertion is written with the output that it fills.
    fn graph_op(&mut self, op: Op) -> Result {
        let ir = self.ir;
        if !ir.is(op, &COMPOSITE_INSERT) {
            return self.instruction(op);
        }
        let array = ir.result(op, 0);
        let fills =
            |user| ir.is(user, &ARM_GRAPH_OUTPUTS) || ir.is(user, &COMPOSITE_INSERT) && ir.operand(user, 0) != array;
        let is_output = ir.ty(array).as_array().is_some() && ir.users(array).all(fills);
        if is_output { Ok(()) } else { Err(unhandled(self.op.with(op))) }
    }

    /// Sets an output of a graph. A graph cannot build an array, so the elements that are put into one are set singly.
    fn graph_output(&mut self, index: u32, mut value: Value) -> Result {
        let (ir, index, mut set) = (self.ir, self.module.word_id(index)?, HashSet::new());
        while let Some(insert) = ir.defining_op(value).filter(|&op| ir.is(op, &COMPOSITE_INSERT)) {
            let element = ir.attr(insert, "indices").and_then(|it| word_of(*it.as_array()?.first()?)).unwrap_or(0);
            if set.insert(element) {
                let operands = [self.id(ir.operands(insert)[0]), index, self.module.word_id(element)?];
                self.emit(opcode::GraphSetOutputARM, &operands)?;
            }
            value = ir.operands(insert)[1];
        }
        match ir.defining_op(value) {
            Some(op) if ir.is(op, &UNDEF) && ir.ty(value).as_array().is_some() => Ok(()),
            _ if set.is_empty() => {
                let operands = [self.id(value), index];
                self.emit(opcode::GraphSetOutputARM, &operands)
            }
            _ => Err(self.module.error("cannot serialize an output whose elements replace those of another array")),
        }
    }

    /// The id of the constant `op`. Only one without decorations is shared.
    fn global(&mut self, op: OpRef, opcode: u32, operands: &[u32]) -> Result<u32> {
        if op.discardable_attrs().is_empty() {
            return self.module.unique_value(opcode, op.result_type(), operands);
        }
        let (ty, id) = (self.module.type_id(op.result_type())?, self.module.new_id());
        self.module.emit(Section::Globals, opcode, &[&[ty, id], operands].concat())?;
        self.annotate(op, id).map(|()| id)
    }

    fn call(&mut self, op: OpRef, callee: Attr) -> Result {
        self.locate(op.loc())?;
        let (ty, id) = match op.results().get(0) {
            Some(result) => (op.ty(result), self.id(result)),
            None => (Type::NONE, self.module.new_id()),
        };
        let mut words = Words::from(&[self.module.type_id(ty)?, id, self.module.attr_id(callee)?]);
        words.extend(op.operands().iter().map(|&argument| self.id(argument)));
        self.emit(opcode::FunctionCall, &words)?;
        self.annotate(op, id)
    }

    fn variable(&mut self, op: OpRef, opcode: u32, mut operands: Words) -> Result {
        let (ty, id) = (self.module.type_id(op.result_type())?, self.id(op.result(0)));
        // It moves to the start of the function, but has to start afresh each time that it is reached.
        if let (&[_, initializer], opcode::Variable, true) = (&operands[..], opcode, self.flow.may_repeat) {
            self.emit(opcode::Store, &[id, initializer])?;
            operands.pop();
        }
        encode(&mut self.variables, opcode, &[&[ty, id], &operands[..]].concat());
        self.annotate(op, id)
    }
}
