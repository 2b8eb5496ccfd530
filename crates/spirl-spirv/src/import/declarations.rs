//! The ops of the module: variables, specialization constants, functions without their bodies, and entry points.

use spirl_ir::prelude::*;

use super::binary::{FunctionSpan, Inst};
use super::constants::scalar;
use super::globals::Globals;
use crate::debug::DebugInfo;
use crate::grammar::opcode;
use crate::*;

impl<'a> Globals<'a> {
    /// Makes an op of the module for `inst`, with its symbol and its decorations.
    fn declare(
        &mut self,
        b: &mut Builder,
        inst: Inst<'a>,
        def: &'static OpDef,
        attrs: &[(&str, Option<Attr>)],
    ) -> Result<Op> {
        let op = b.ir.create(def, self.loc(inst, b.loc), &[], &[]);
        let name = self.symbols.get(inst.id).and_then(Attr::as_symbol).map(Attr::string);
        let decorations = self
            .op_decorations(self.notes.of(inst.id))?
            .as_dict()
            .unwrap_or_default()
            .iter()
            .map(|&(name, value)| (name.as_str(), Some(value)));
        for (name, value) in
            attrs.iter().copied().chain([("sym_name", name)]).chain(decorations).filter(|attr| attr.1.is_some())
        {
            b.set_attr(op, name, value);
        }
        Ok(b.place(op))
    }

    pub fn declare_wanted(&mut self, b: &mut Builder) -> Result {
        while let Some(inst) = self.wanted.pop() {
            // What it is the first to name goes before it.
            let (outer, op) = (b.at, self.global(b, inst)?);
            b.at = Some(Position::Before(op));
            while let Some(inst) = self.wanted.pop() {
                b.at = Some(Position::Before(self.global(b, inst)?));
            }
            b.at = outer;
        }
        Ok(())
    }

    fn global(&mut self, b: &mut Builder, inst: Inst<'a>) -> Result<Op> {
        use opcode::*;
        let ty = inst.row.has_type.then(|| self.resolve_type(inst.ty, inst)).transpose()?;
        let (typed, plain) = (("type", ty.map(Attr::of_type)), ty.unwrap_or(Type::NONE));
        let operands = match inst.opcode() {
            SpecConstantTrue | SpecConstantFalse | SpecConstant if types::is_scalar(plain) => {
                return self.declare(b, inst, &SPEC_CONSTANT, &[("default_value", Some(scalar(inst, plain)?))]);
            }
            Constant | SpecConstant => vec![scalar(inst, plain)?],
            _ => self.attr_operands(inst, &self.grammar_of(inst))?,
        };
        let lists_members = !plain.is::<TensorArmType>() || plain.shape().is_some_and(|shape| shape.len() == 1);
        let is_composite = types::is_composite(plain) && !plain.is::<CooperativeMatrixType>() && lists_members;
        match (inst.opcode(), &operands[..]) {
            (Variable, [_, initializer @ ..]) => {
                self.declare(b, inst, &GLOBAL_VARIABLE, &[typed, ("initializer", initializer.first().copied())])
            }
            (SpecConstantComposite, _) if is_composite => {
                self.declare(b, inst, &SPEC_CONSTANT_COMPOSITE, &[typed, ("constituents", Some(Attr::array(operands)))])
            }
            (SpecConstantCompositeReplicateEXT, &[part]) if types::is_composite(plain) => {
                self.declare(b, inst, &EXT_SPEC_CONSTANT_COMPOSITE_REPLICATE, &[typed, ("constituent", Some(part))])
            }
            _ => {
                let name = ("instruction", Some(Attr::string(inst.row.name)));
                self.declare(b, inst, &GLOBAL, &[typed, name, ("operands", Some(Attr::array(operands)))])
            }
        }
    }

    pub fn function(&mut self, b: &mut Builder, span: FunctionSpan, entries: &HashSet<u32>) -> Result<Op> {
        let (binary, inst) = (self.binary, self.binary.get(span.start));
        let is_graph = inst.opcode() == opcode::GraphARM;
        let [control, ty] = if is_graph { [0, inst.ty] } else { inst.first()? };
        let ty = self.resolve_type(ty, inst)?;
        let signature = ty.as_function().ok_or_else(|| inst.error("has no function type"))?;
        if !FunctionControl::DEF.is_valid(control) {
            return Err(inst.error(format_args!("has the unknown control {control}")));
        }
        self.symbol(inst, None);
        let before = span.start.checked_sub(1).map(|index| binary.get(index)).filter(|it| it.opcode() == opcode::Line);
        b.loc = before.map(|line| self.line(line)).transpose()?.flatten().unwrap_or(Loc::UNKNOWN);
        let parameters = span.map(|index| binary.get(index)).take_while(|it| it.opcode() != opcode::Label);
        let parameters = parameters.filter(|it| it.opcode() == opcode::FunctionParameter).zip(&signature.inputs);
        let dicts = parameters.map(|(parameter, &ty)| {
            argument_attrs(self.decorations(parameter.id).and_then(Attr::as_dict).unwrap_or_default(), ty)
        });
        let shared = [("function_type", Some(Attr::of_type(ty))), ("arg_attrs", spirl_ir::function::attr_dicts(dicts))];
        let (def, own) = match is_graph {
            true => (&ARM_GRAPH, ("entry_point", Some(Attr::bool(entries.contains(&inst.id))))),
            false => (&FUNC, ("function_control", Some(FunctionControl(control).attr()))),
        };
        self.declare(b, inst, def, &[shared[0], shared[1], own])
    }

    pub fn entry_point(&mut self, b: &mut Builder, inst: Inst<'a>) -> Result {
        let operands = self.attr_operands(inst, &inst.row.operands)?;
        let (model, rest) = operands.split_at(usize::from(inst.opcode() == opcode::EntryPoint));
        let model = model.first().map(|_| ExecutionModel(inst.operands[0]).attr());
        let name = Some(rest[1]).filter(|name| name.as_str() != rest[0].as_symbol());
        let attrs = [
            ("execution_model", model),
            ("fn", Some(rest[0])),
            ("name", name),
            ("interface", Some(Attr::array(rest[2..].to_vec()))),
        ];
        b.loc = Loc::UNKNOWN;
        self.declare(b, inst, if model.is_some() { &ENTRY_POINT } else { &ARM_GRAPH_ENTRY_POINT }, &attrs).map(drop)
    }

    pub fn execution_mode(&mut self, b: &mut Builder, inst: Inst<'a>) -> Result {
        let operands = self.attr_operands(inst, &inst.row.operands)?;
        let (def, values) = match inst.opcode() {
            opcode::ExecutionModeId if operands.len() > 2 => (&EXECUTION_MODE_ID, Attr::array(operands[2..].to_vec())),
            _ => (&EXECUTION_MODE, words_attr(inst.operands[2..].iter().map(|&word| word as i32))),
        };
        let mode = ExecutionMode(inst.operands[1]).attr();
        self.declare(
            b,
            inst,
            def,
            &[("fn", Some(operands[0])), ("execution_mode", Some(mode)), ("values", Some(values))],
        )
        .map(drop)
    }

    pub fn debug_info(&mut self) -> Result<DebugInfo> {
        let (mut info, mut seen) = (DebugInfo::default(), HashSet::new());
        let list = |attrs: Vec<Attr>| Attr::array(attrs).as_array().unwrap_or_default();
        for inst in self.binary.global_instructions() {
            use opcode::{ModuleProcessed, Source, SourceContinued, SourceExtension, TypeStruct};
            let name = |member| self.notes.member_names.get(&(inst.id, member)).map(|&name| Attr::string(name));
            match inst.opcode() {
                Source | SourceContinued | SourceExtension | ModuleProcessed => {
                    // A language that the grammar does not know yet is no reason to refuse a module.
                    let operands = self.attr_operands(inst, &inst.row.operands).ok();
                    info.sources.extend(operands.map(|operands| (Sym::new(inst.row.name), list(operands))));
                }
                TypeStruct if (0..inst.operands.len() as u32).any(|member| name(member).is_some()) => {
                    let names = (0..inst.operands.len() as u32).map(|member| name(member).unwrap_or_else(Attr::unit));
                    let ty = self.types.get(inst.id).filter(|&ty| seen.insert(ty));
                    info.member_names.extend(ty.map(|ty| (ty, list(names.collect()))));
                }
                _ => {}
            }
        }
        Ok(info)
    }
}

/// The attributes of a function's argument of type `ty` that has these decorations.
fn argument_attrs(decorations: &[(Sym, Attr)], ty: Type) -> Option<Attr> {
    let only = match decorations {
        [(name, value)] if *value == Attr::unit() => Decoration::of_attr_name(*name),
        _ => None,
    };
    let entry = match only {
        _ if ops::structure::aliasing_choices(ty)
            .is_some_and(|choices| only.is_none_or(|only| !choices.contains(&only))) =>
        {
            None
        }
        Some(only) => Some((DECORATION_ATTR, only.attr())),
        None if decorations.is_empty() => return None,
        None => None,
    };
    let (name, value) = entry.unwrap_or_else(|| (DECORATIONS_ATTR, Attr::dict(decorations.iter().copied())));
    Some(Attr::dict([(Sym::new(name), value)]))
}
