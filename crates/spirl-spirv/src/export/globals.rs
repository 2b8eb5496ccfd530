//! What lies outside the functions.

use spirl_ir::MAX_NESTING;
use spirl_ir::prelude::*;

use super::{Exporter, Section, Words};
use crate::debug::DebugInfo;
use crate::grammar::operands::{self, Item};
use crate::grammar::{CORE, Count, Kind, opcode};
use crate::ops::constants::constituents;
use crate::ops::structure::{global_instruction, symbol_in};
use crate::*;

impl Exporter<'_> {
    pub(super) fn module(&mut self, vce: &Vce) -> Result {
        let module = self.module;
        vce.capabilities.iter().try_for_each(|it| self.emit(Section::Capabilities, opcode::Capability, &[it.0]))?;
        let known = vce.extensions.iter().filter_map(|it| Extension::DEF.case_name(it.0)).map(str::as_bytes);
        for name in known.chain(vce.other_extensions.iter().map(|name| name.bytes())) {
            self.emit_text(Section::Extensions, opcode::Extension, &[], name)?;
        }
        let addressing = AddressingModel::of(module.attr("addressing_model")).map_or(0, |it| it.0);
        let memory = MemoryModel::of(module.attr("memory_model")).map_or(0, |it| it.0);
        self.emit(Section::Models, opcode::MemoryModel, &[addressing, memory])?;
        let debug = DebugInfo::of(module.loc());
        self.types.member_names.extend(debug.member_names);
        debug.sources.into_iter().try_for_each(|(name, operands)| self.plain_instruction(&name, operands))?;

        let is_callable = |op: &OpRef| op.def().has(Traits::FUNCTION);
        for op in module.children().filter(|op| !is_callable(op)) {
            self.loc = op.loc();
            match op.symbol_name() {
                Some(name) => _ = self.symbol_id(name)?,
                None => self.directive(op)?,
            }
        }
        let mut followers = self.take_followers();
        for op in module.children().filter(is_callable) {
            self.function(op)?;
            let section = if op.is(&ARM_GRAPH) { Section::Graphs } else { Section::Functions };
            self.sections[section as usize].extend(followers.remove(&op.id).unwrap_or_default());
        }
        Ok(())
    }

    /// Sorts the non-semantic instructions that name functions by the last function that each has to follow.
    fn take_followers(&mut self) -> HashMap<Op, Vec<u32>> {
        let (words, mut followers) = (std::mem::take(&mut self.sections[Section::Followers as usize]), HashMap::new());
        if words.is_empty() {
            return followers;
        }
        let place = |(index, op): (usize, OpRef)| Some((*self.symbols.get(&op.symbol_name()?)?, (index, op.id)));
        let functions = self.module.children().enumerate().filter(|(_, op)| op.def().has(Traits::FUNCTION));
        let (mut places, mut rest): (HashMap<_, _>, _) = (functions.filter_map(place).collect(), &words[..]);
        while let Some(instruction) = rest.first().and_then(|first| rest.split_off(..*first as usize >> 16)) {
            let [_, _, id, _, _, operands @ ..] = instruction else { continue };
            let Some(&last) = operands.iter().filter_map(|operand| places.get(operand)).max() else { continue };
            places.insert(*id, last);
            followers.entry(last.1).or_insert_with(Vec::new).extend(instruction);
        }
        followers
    }

    /// The id of a symbol, which is declared now unless it is a function.
    #[inline]
    pub(super) fn symbol_id(&mut self, name: Sym) -> Result<u32> {
        self.symbols.get(&name).copied().map_or_else(|| self.declare_symbol(name), Ok)
    }

    #[inline(never)]
    fn declare_symbol(&mut self, name: Sym) -> Result<u32> {
        let module = self.module;
        let op =
            module.member(name).ok_or_else(|| self.error(format_args!("unknown symbol {}", Attr::symbol(name))))?;
        let id = self.promised.remove(&name).unwrap_or_else(|| self.new_id());
        if self.allows_forward_references {
            self.promised.insert(name, id);
            return Ok(id);
        }
        self.symbols.insert(name, id);
        if op.def().has(Traits::FUNCTION) {
            self.late.insert(id);
            return Ok(id);
        }
        if self.depth >= MAX_NESTING {
            return Err(self.error("too many symbols are each used before they are defined"));
        }
        let outer = std::mem::replace(&mut self.loc, op.loc());
        self.depth += 1;
        let ty = variable_type(op).or_else(|| referenced_type(op));
        let ty = ty.map(|ty| self.type_id(ty)).transpose()?;
        let (opcode, operands) = self.symbol_instruction(op)?;
        let set = op.attr("operands").and_then(|operands| operands.as_array()?.first()?.as_str());
        let is_late = opcode == opcode::ExtInst
            && set.is_some_and(grammar::is_non_semantic)
            && operands.iter().skip(2).any(|operand| self.late.contains(operand));
        self.late.extend(is_late.then_some(id));
        // What a decoration names has to be declared before its target.
        self.decorate_symbol(id, op)?;
        let words: Words = ty.into_iter().chain([id]).chain(operands).collect();
        match is_late {
            true => self.emit(Section::Followers, opcode, &words)?,
            false => self.emit_located(Section::Globals, opcode, &words, op.loc())?,
        }
        (self.loc, self.depth) = (outer, self.depth - 1);
        Ok(id)
    }

    /// The opcode that declares a symbol, and its operands after the type and the id.
    fn symbol_instruction(&mut self, op: OpRef) -> Result<(u32, Words)> {
        if let Some(pointer) = variable_type(op).and_then(Type::as_pointer) {
            if types::layout::needs_layout(pointer.storage) {
                self.make_block(pointer.pointee.without_arrays())?;
            }
            // Workgroup memory can only start as the null constant, and not as another zero.
            let is_null = |value: Attr| {
                pointer.storage == StorageClass::Workgroup && value.as_splat().is_some_and(|it| it.to_bits().is_zero())
            };
            let null = || Typed::attr(pointer.pointee, Special::Null.attr());
            let initializer =
                op.attr("initializer").map(|it| self.attr_id(if is_null(it) { null() } else { it })).transpose()?;
            return Ok((opcode::Variable, std::iter::once(pointer.storage.0).chain(initializer).collect()));
        }
        if let Some((value, ty)) = op.attr("default_value").zip(referenced_type(op)) {
            let (plain, operands) = self.constant_instruction(value, ty)?;
            return Ok((plain - opcode::ConstantTrue + opcode::SpecConstantTrue, operands));
        }
        if op.is(&GLOBAL) {
            let ((row, operands), mut words) = (global_instruction(op)?, Words::new());
            return match (operands, referenced_type(op)) {
                (&[value], Some(ty)) if matches!(row.number, opcode::Constant | opcode::SpecConstant) => {
                    let (plain, words) = self.constant_instruction(value, ty)?;
                    Ok((if plain == opcode::Constant { row.number } else { plain }, words))
                }
                _ => {
                    let pieces = operands::write_instruction(row, operands.iter().copied().map(Item::Attr))
                        .map_err(|it| op.error(it))?;
                    let set = operands.first().and_then(|set| set.as_str());
                    self.allows_forward_references = row.number == opcode::ExtInstWithForwardRefsKHR
                        || set.and_then(grammar::debug_info_set).is_some();
                    let pushed = self.push_pieces(&mut words, row.number, &pieces, |_, _| 0);
                    self.allows_forward_references = false;
                    pushed.map(|()| (row.number, words))
                }
            };
        }
        let is_composite = op.is(&SPEC_CONSTANT_COMPOSITE) || op.is(&EXT_SPEC_CONSTANT_COMPOSITE_REPLICATE);
        let instruction = Instruction::of(op.def()).filter(|_| is_composite).ok_or_else(|| unhandled(op))?;
        Ok((
            instruction.row.number,
            constituents(op).into_iter().map(|part| self.attr_id(part)).collect::<Result<_>>()?,
        ))
    }

    /// Writes an op of the module that defines no symbol.
    fn directive(&mut self, op: OpRef) -> Result {
        let list = |name| op.attr(name).and_then(Attr::as_array).unwrap_or_default();
        if op.is(&GLOBAL) {
            return global_instruction(op).and_then(|(row, operands)| self.plain_instruction(row.name, operands));
        }
        let number = Instruction::of(op.def()).map_or(opcode::Nop, |it| it.row.number);
        let section = match number {
            opcode::EntryPoint => Section::EntryPoints,
            opcode::GraphEntryPointARM => Section::GraphEntryPoints,
            opcode::ExecutionMode | opcode::ExecutionModeId => Section::Modes,
            // No function can use its result.
            _ if is_module_level_value(op.def()) => return Ok(()),
            _ => return Err(unhandled(op)),
        };
        let model = ExecutionModel::of(op.attr("execution_model")).map(|model| model.0);
        let mut words: Words = model.into_iter().chain([self.symbol_id(symbol_in(op, "fn"))?]).collect();
        if let Some(mode) = op.attr("execution_mode") {
            let grammar = [(Kind::Enum(ExecutionMode::KIND), Count::One)];
            let parameters = ExecutionMode::of(mode).and_then(ExecutionMode::row).map_or(&[][..], |row| &row.operands);
            let has_ids = parameters.iter().any(|parameter| matches!(parameter.0, Kind::Id));
            self.push_attrs(&mut words, number, &grammar, &[&[mode], list("values")].concat())?;
            return self.emit(section, if has_ids { opcode::ExecutionModeId } else { opcode::ExecutionMode }, &words);
        }
        self.push_string(&mut words, entry_point_name(op).bytes())?;
        self.push_attrs(&mut words, number, &[(Kind::Id, Count::Many)], list("interface"))?;
        self.emit(section, number, &words)
    }

    /// Writes an instruction without a result where it belongs.
    fn plain_instruction(&mut self, name: &str, operands: &[Attr]) -> Result {
        let row = CORE.named(name).filter(|row| !row.has_result);
        let row = row.ok_or_else(|| self.error(format_args!("cannot serialize the instruction '{name}'")))?;
        let section = match row.number {
            opcode::ConditionalCapabilityINTEL => Section::Capabilities,
            opcode::ConditionalExtensionINTEL => Section::Extensions,
            opcode::SamplerImageAddressingModeNV => Section::Models,
            opcode::ConditionalEntryPointINTEL => Section::EntryPoints,
            opcode::Source | opcode::SourceContinued | opcode::SourceExtension => Section::Sources,
            opcode::ModuleProcessed => Section::Processes,
            _ => Section::Globals,
        };
        let mut words = Words::new();
        self.push_attrs(&mut words, row.number, &row.operands, operands)?;
        self.emit(section, row.number, &words)
    }
}

#[cold]
pub(super) fn unhandled(op: OpRef) -> Error {
    op.bare_error(format_args!("unhandled operation serialization: '{}' has no place here in a binary", op.name()))
}
