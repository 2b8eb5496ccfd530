//! The module, and all that lies outside its functions.

use spirl_ir::prelude::*;
use spirl_ir::{Context, LocKind, Module};

use super::binary::{Binary, IdMap, Inst};
use super::decorations::Notes;
use super::types::{Extent, Structs, is_type};
use super::{Regions, blocks, damage};
use crate::grammar::operands::{self, Read};
use crate::grammar::{Count, Kind, opcode};
use crate::*;

/// What the ids outside the functions stand for.
pub struct Globals<'a> {
    pub binary: &'a Binary<'a>,
    pub notes: &'a Notes,
    pub context: &'a Context,
    /// Whether each op is located at its word, rather than as the debug information says.
    locates_words: bool,
    pub regions: Regions,
    pub types: IdMap<Type>,
    pub structs: Structs,
    pub extents: HashMap<u32, Extent>,
    pub constants: IdMap<(Attr, Type)>,
    /// The ids that ops of the module define.
    pub symbols: IdMap<Attr>,
    taken: HashSet<Sym>,
    /// The text of each string and the name of each instruction set.
    pub texts: HashMap<u32, Sym>,
    /// By the index of each instruction that is no type, the dictionary of its decorations. Any result may have some.
    decorations: Vec<Option<Attr>>,
    pub known_decorations: HashMap<Few<&'a [u32]>, Attr>,
    pub last_decoration: Option<(u32, Attr)>,
    /// The instructions that have symbols but no ops yet.
    pub wanted: Vec<Inst<'a>>,
    /// The offset of the instruction being read. Those after it get their ops when they are reached.
    position: usize,
}

pub fn build(binary: &Binary, context: &Context, locates_words: bool, regions: Regions) -> Result<Module> {
    let notes = Notes::new(binary)?;
    let mut globals = Globals {
        binary,
        notes: &notes,
        context,
        locates_words,
        regions,
        types: IdMap::new(),
        structs: Structs::new(binary),
        extents: HashMap::new(),
        constants: IdMap::new(),
        symbols: IdMap::new(),
        taken: HashSet::new(),
        texts: HashMap::new(),
        decorations: Vec::with_capacity(binary.functions.last().map_or(0, |span| span.end)),
        known_decorations: HashMap::new(),
        last_decoration: None,
        wanted: Vec::new(),
        position: 0,
    };
    let mut result =
        Module::build(|ir| module(&mut Builder::new(ir, None), AddressingModel::Logical, MemoryModel::Simple));
    let (top, mut body) = (result.top, result.ir.take_inner(result.top).unwrap_or_default());
    let mut b = Builder::new(&mut body, None);
    b.at = b.first_block().map(Position::End);
    globals.header(&mut result.ir, top)?;
    let functions = globals.fill(&mut b)?;
    result.ir.set_loc(top, globals.debug_info()?.loc());
    globals.declare_wanted(&mut b)?;
    let spans: HashMap<_, _> = functions.iter().copied().zip(&binary.functions).collect();
    let mut work: Vec<_> = functions.iter().map(|&op| (op, body.take_inner(op).unwrap_or_default())).collect();
    let (holder, outer) = (&*body, result.op());
    let built = spirl_ir::parallel::map(
        work.iter_mut().collect(),
        binary.code().len() / 4,
        |(id, inner): &mut (Op, Box<Body>)| {
            blocks::build(&globals, spans[id], inner, &OpRef { ir: holder, id: *id, outer: Some(&outer) })
        },
    );
    built.into_iter().collect::<Result>()?;
    work.into_iter().for_each(|(op, inner)| body.set_inner(op, inner));
    result.ir.set_inner(top, body);
    Ok(result)
}

impl<'a> Globals<'a> {
    /// Gives the module its attributes.
    fn header(&mut self, ir: &mut Body, module: Op) -> Result {
        let (mut vce, mut has_models) = (Vce { version: self.binary.version, ..Vce::default() }, false);
        for inst in self.binary.global_instructions() {
            let case = |def: &'static EnumDef, word| match def.is_valid(word) {
                true => Ok(def.attr(word)),
                false => Err(inst.error(format_args!("has the unknown operand {word}"))),
            };
            match inst.opcode() {
                opcode::Capability => {
                    let capability = Capability::of(case(Capability::DEF, inst.first::<1>()?[0])?);
                    vce.capabilities.extend(capability.filter(|it| !vce.capabilities.contains(it)));
                }
                opcode::Extension => match (inst.string(0)?.0, Extension::named(&inst.string(0)?.0)) {
                    (_, Some(known)) => vce.extensions.extend(Some(known).filter(|it| !vce.extensions.contains(it))),
                    (name, None) => vce.other_extensions.push(name),
                },
                opcode::MemoryModel => {
                    let [addressing, memory] = inst.first()?;
                    ir.set_attr(module, "addressing_model", case(AddressingModel::DEF, addressing)?);
                    ir.set_attr(module, "memory_model", case(MemoryModel::DEF, memory)?);
                    has_models = true;
                }
                opcode::String | opcode::ExtInstImport => _ = self.texts.insert(inst.id, inst.string(0)?.0),
                _ => {}
            }
        }
        ir.set_attr(module, "vce_triple", vce.attr());
        if has_models { Ok(()) } else { Err(damage(5, "the binary has no OpMemoryModel")) }
    }

    /// Makes the ops of the module, and returns its functions, which have no bodies yet.
    fn fill(&mut self, b: &mut Builder) -> Result<Vec<Op>> {
        use opcode::*;
        let binary = self.binary;
        let is_entry_point = |inst: &Inst| matches!(inst.opcode(), EntryPoint | GraphEntryPointARM);
        for inst in binary.global_instructions().filter(is_entry_point) {
            let skip = usize::from(inst.opcode() == EntryPoint);
            let (name, function) = (inst.string(skip + 1)?.0, inst.operands[skip]);
            self.symbol(binary.defining(function, inst)?, Some(name).filter(|name| !name.is_empty()));
        }
        let mut line = None;
        for inst in binary.global_instructions() {
            self.position = inst.at;
            match inst.opcode() {
                _ if self.symbols.get(inst.id).is_some() => self.wanted.push(inst),
                Line | NoLine => line = self.line(inst)?,
                _ if is_type(inst) => _ = self.resolve_type(inst.id, inst)?,
                Nop | Extension | ExtInstImport | TypeForwardPointer | GraphEntryPointARM | GraphConstantARM => {}
                Capability | MemoryModel | EntryPoint | ExecutionMode | ExecutionModeId => {}
                _ if inst.row.class == "Debug" => {}
                _ if self.resolve_constant_of(inst)? || self.is_inline_operation(inst) => {}
                _ if inst.row.has_result => _ = self.attr_of(inst.id, inst)?,
                _ => self.wanted.push(inst),
            }
            b.loc = line.unwrap_or(Loc::UNKNOWN);
            self.declare_wanted(b)?;
        }
        self.position = usize::MAX;
        for (id, notes) in self.notes.decorated() {
            if let Some(index) = binary.index_of(id).filter(|_| self.types.get(id).is_none()) {
                self.decorations.resize(self.decorations.len().max(index + 1), None);
                self.decorations[index] = Some(self.op_decorations(notes)?);
            }
        }
        let graph_entries: Vec<_> =
            binary.global_instructions().filter(|inst| inst.opcode() == GraphEntryPointARM).collect();
        graph_entries.iter().try_for_each(|&inst| self.entry_point(b, inst))?;
        let entries: HashSet<_> = graph_entries.iter().map(|inst| inst.operands[0]).collect();
        let declare = |span: &super::binary::FunctionSpan| self.function(b, span.clone(), &entries);
        let functions = binary.functions.iter().map(declare).collect::<Result<_>>()?;
        for inst in binary.global_instructions() {
            match inst.opcode() {
                EntryPoint => self.entry_point(b, inst)?,
                ExecutionMode | ExecutionModeId => self.execution_mode(b, inst)?,
                _ => {}
            }
        }
        Ok(functions)
    }

    /// The dictionary of the decorations of `id`, if it has any and is no type.
    #[inline]
    pub fn decorations(&self, id: u32) -> Option<Attr> {
        *self.decorations.get(self.binary.index_of(id)?)?
    }

    /// The symbol for what `inst` defines: its name, or else `fallback`, made unique.
    pub fn symbol(&mut self, inst: Inst<'a>, fallback: Option<Sym>) -> Sym {
        if let Some(known) = self.symbols.get(inst.id).and_then(Attr::as_symbol) {
            return known;
        }
        let role = match inst.opcode() {
            opcode::Function => "fn",
            opcode::GraphARM => "graph",
            opcode::Variable => "var",
            _ if inst.row.name.starts_with("SpecConstant") => "spec_const",
            _ => "global",
        };
        let given = self.notes.names.get(inst.id).or(fallback);
        let mut name = given.unwrap_or_else(|| Sym::new(&format!("spirv_{role}_{}", inst.id)));
        while !self.taken.insert(name) {
            name = Sym::new(&format!("{name}_{}", inst.id));
        }
        self.symbols.insert(inst.id, Attr::symbol(name));
        self.wanted.extend((inst.at <= self.position && !matches!(role, "fn" | "graph")).then_some(inst));
        name
    }

    /// The attribute that stands for `id` among the operands of `user`.
    pub fn attr_of(&mut self, id: u32, user: Inst) -> Result<Attr> {
        let inst = self.binary.defining(id, user)?;
        if let Some(&text) = self.texts.get(&id) {
            return Ok(Attr::string(text));
        } else if is_type(inst) {
            return self.resolve_type(id, user).map(Attr::of_type);
        } else if let Some((value, ty)) = self.constants.get(id).filter(|_| self.notes.of(id).is_empty()) {
            return Ok(Typed::attr(ty, value));
        } else if let Some(function) = self.binary.function_of(id) {
            if !self.is_non_semantic(user) {
                return Err(user.error(format_args!("uses id {id}, which is defined inside a function")));
            }
            return Ok(Attr::symbol(self.symbol(function, None)));
        }
        Ok(Attr::symbol(self.symbol(inst, None)))
    }

    /// Whether `inst` belongs to a set that may name any id. For one that the IR cannot name, it names its function.
    pub fn is_non_semantic(&self, inst: Inst) -> bool {
        matches!(inst.opcode(), opcode::ExtInst | opcode::ExtInstWithForwardRefsKHR)
            && inst
                .operands
                .first()
                .and_then(|set| self.texts.get(set))
                .is_some_and(|&set| grammar::is_non_semantic(set))
    }

    /// The operands of `inst`, which `grammar` describes, as attributes.
    pub fn attr_operands(&mut self, inst: Inst, grammar: &[(Kind, Count)]) -> Result<Vec<Attr>> {
        let read = operands::read(grammar, inst.operands).map_err(|complaint| inst.error(complaint))?;
        let attr = |operand| match operand {
            Read::Literal(literal) => Ok(literal),
            Read::Id(id) => self.attr_of(id, inst),
        };
        read.into_iter().map(attr).collect()
    }

    /// The grammar of the operands of `inst`, which for an extended instruction depends on its set.
    pub fn grammar_of(&self, inst: Inst) -> std::borrow::Cow<'static, [(Kind, Count)]> {
        let set = inst.operands.first().and_then(|set| self.texts.get(set).copied());
        operands::of_instruction(inst.row, set, inst.operands.get(1).copied())
    }

    /// The location that an `OpLine` gives; `None` for an `OpNoLine`.
    pub fn line(&self, inst: Inst) -> Result<Option<Loc>> {
        if inst.opcode() == opcode::NoLine {
            return Ok(None);
        }
        let [file, line, column] = inst.first()?;
        let file = self.texts.get(&file).ok_or_else(|| inst.error("names no file"))?;
        Ok(Some(Loc::new(LocKind::File(*file, [line, column, line, column]))))
    }

    /// The location of the op for `inst`: the line in force, under its name unless its symbol says that.
    #[inline]
    pub fn loc(&self, inst: Inst, line: Loc) -> Loc {
        match self.notes.names.get(inst.id) {
            _ if self.locates_words => Loc::offset(inst.at),
            Some(name) => self.named_loc(inst.id, name, line),
            None => line,
        }
    }

    #[inline(never)]
    fn named_loc(&self, id: u32, name: Sym, line: Loc) -> Loc {
        if self.symbols.get(id).and_then(Attr::as_symbol) == Some(name) {
            line
        } else {
            Loc::new(LocKind::Name(name, line))
        }
    }
}
