//! The instructions in a function, and the values that they use.

use spirl_ir::prelude::*;
use spirl_ir::verify::verify_alone;

use super::Regions;
use super::binary::{FunctionSpan, Inst};
use super::flow::Construct;
use super::globals::Globals;
use crate::grammar::operands::{self, Item, Read};
use crate::grammar::{CORE, GLSL, OPENCL, Table, opcode};
use crate::instruction::{Step, own_op};
use crate::*;

/// The most inherent attributes that an op for an instruction has.
const MOST_SLOTS: usize = 8;

/// The state of making the ops of one function.
pub struct Code<'a, 'g> {
    pub globals: &'a Globals<'g>,
    pub b: Builder<'a>,
    span: &'a FunctionSpan,
    constructs: &'a [Construct],
    /// The value of each instruction of the function, and the construct whose region holds it.
    locals: Vec<Option<(Value, u32)>>,
    /// The construct whose region is being filled.
    pub region: usize,
    /// Whether the block being filled can run.
    pub is_live: bool,
    pub line: Loc,
    /// For each construct, the values that leave it, each with the placeholder for its result.
    pub results: Vec<Vec<(Value, Value)>>,
    placeholders: HashMap<Value, Value>,
    /// The results that have replaced their placeholders.
    pub made: HashMap<Value, Value>,
}

impl<'a, 'g> Code<'a, 'g> {
    pub fn new(
        globals: &'a Globals<'g>,
        span: &'a FunctionSpan,
        ir: &'a mut Body,
        op: &'a OpRef<'a>,
        constructs: &'a [Construct],
    ) -> Self {
        Self {
            globals,
            b: Builder::new(ir, Some(op)),
            span,
            constructs,
            locals: vec![None; span.len()],
            region: 0,
            is_live: true,
            line: Loc::UNKNOWN,
            results: vec![Vec::new(); constructs.len()],
            placeholders: HashMap::new(),
            made: HashMap::new(),
        }
    }

    /// The result type of `inst`.
    #[inline]
    pub fn ty(&self, inst: Inst) -> Result<Type> {
        self.globals
            .types
            .get(inst.ty)
            .ok_or_else(|| inst.error(format_args!("uses id {} as a type, which it is not", inst.ty)))
    }

    #[inline]
    pub fn define(&mut self, inst: Inst, value: Value) {
        if let Some(local) = self.local(inst.id) {
            self.locals[local] = Some((value, self.region as u32));
        }
    }

    /// The position in the function of the instruction that defines `id`.
    #[inline]
    fn local(&self, id: u32) -> Option<usize> {
        self.globals.binary.index_of(id)?.checked_sub(self.span.start).filter(|&local| local < self.span.len())
    }

    /// Gives the block argument `value` the decorations of `inst`.
    pub fn decorate_argument(&mut self, inst: Inst, value: Value) {
        if let Some(attrs) = self.globals.decorations(inst.id) {
            let op = self.b.op(&DECORATE, &[value], &[]);
            self.b.set_discardable_dict(op, attrs);
        }
    }

    /// What stands for `value` just outside the region of `construct`.
    pub fn result_for(&mut self, construct: usize, value: Value) -> Value {
        *self.placeholders.entry(value).or_insert_with(|| {
            let placeholder = self.b.ir.placeholder(self.b.ir.ty(value));
            self.results[construct].push((value, placeholder));
            placeholder
        })
    }

    /// What stands here for `value`, which is in the region of `home`.
    #[inline]
    fn reach(&mut self, mut value: Value, mut home: usize) -> Value {
        let (constructs, mut here) = (self.constructs, self.region);
        let outside = |construct: usize| constructs[constructs[construct].parent].region;
        while home != here && home != 0 {
            if constructs[here].depth > constructs[home].depth {
                here = outside(here);
            } else {
                (value, home) = (self.result_for(home, value), outside(home));
            }
        }
        value
    }

    #[inline]
    pub fn value(&mut self, id: u32, user: Inst) -> Result<Value> {
        match self.operand(id, user)? {
            Item::Value(value) => Ok(value),
            Item::Attr(_) => Err(user.error(format_args!("uses id {id} as a value, which it is not"))),
        }
    }

    #[inline]
    fn operand(&mut self, id: u32, user: Inst) -> Result<Item> {
        let definition = self.local(id);
        match definition.and_then(|local| self.locals[local]) {
            Some((value, home)) if self.is_live || self.globals.regions == Regions::All => {
                Ok(Item::Value(self.reach(value, home as usize)))
            }
            // Dead code may use what does not reach it.
            Some((value, home)) if self.is_around(home as usize) => Ok(Item::Value(value)),
            _ => self.materialize(id, user, definition.is_some()),
        }
    }

    fn is_around(&self, construct: usize) -> bool {
        std::iter::successors(Some(self.region), |&it| (it > 0).then(|| self.constructs[it].parent))
            .any(|it| it == construct)
    }

    /// Makes the op for an id that is defined outside the function, or else finds the attribute for it.
    fn materialize(&mut self, id: u32, user: Inst, is_local: bool) -> Result<Item> {
        let (globals, inst) = (self.globals, self.globals.binary.defining(id, user)?);
        let (constant, symbol) = (globals.constants.get(id), globals.symbols.get(id));
        if is_local && inst.opcode() != opcode::Undef && globals.is_non_semantic(user) {
            let function = globals.symbols.get(globals.binary.get(self.span.start).id);
            return function.map(Item::Attr).ok_or_else(|| user.error("is in no function"));
        }
        let is_no_value =
            || inst.opcode() == opcode::Function || globals.types.get(inst.ty).is_none_or(|ty| ty == Type::NONE);
        let attr = match inst.row.has_type {
            true => symbol.filter(|_| is_no_value()),
            false => globals
                .types
                .get(id)
                .map(Attr::of_type)
                .or(globals.texts.get(&id).map(|&it| Attr::string(it)))
                .or(symbol),
        };
        if let Some(attr) = attr {
            return Ok(Item::Attr(attr));
        }
        let (ty, b) = (self.ty(inst)?, &mut self.b);
        let (def, attr) = match (symbol, constant.map(|constant| constant.0)) {
            (Some(_), _) if inst.opcode() == opcode::Variable => (&ADDRESS_OF, symbol),
            (Some(_), _) => (&REFERENCE_OF, symbol),
            _ if inst.opcode() == opcode::Undef || is_local && !self.is_live => (&UNDEF, None),
            (_, Some(value)) if inst.opcode() == opcode::Constant && types::is_scalar(ty) => (&CONSTANT, Some(value)),
            (_, Some(value)) if let Some(replicated) = value.downcast::<Replicated>() => {
                (&EXT_CONSTANT_COMPOSITE_REPLICATE, Some(replicated.0))
            }
            (_, Some(value)) if types::is_spirv(ty) && ops::constants::check_value(value, ty, false).is_ok() => {
                (&CONSTANT, Some(value))
            }
            (_, Some(value)) if value.downcast::<Special>().is_none() => (&CONSTANT_COMPOSITE, Some(value)),
            _ if matches!(inst.opcode(), opcode::ConstantNull | opcode::GraphConstantARM) && !is_local => {
                return self.make(&CORE, inst).map(|op| Item::Value(self.b.result(op, 0)));
            }
            _ if inst.opcode() == opcode::SpecConstantOp && !is_local => return self.operation(inst).map(Item::Value),
            _ => return Err(user.error(format_args!("uses id {id} where its definition does not reach"))),
        };
        let op = b.ir.create_bare(def, b.loc, &[], &[ty], &[attr][..def.attrs.len()]);
        b.place(op);
        Ok(Item::Value(b.result(op, 0)))
    }

    /// Makes the `spirv.SpecConstantOperation` for an `OpSpecConstantOp`.
    fn operation(&mut self, inst: Inst) -> Result<Value> {
        let row = CORE.get(inst.first::<1>()?[0]).ok_or_else(|| inst.error("names no operation"))?;
        let wrapped = self.make(&CORE, Inst { row, operands: &inst.operands[1..], ..inst })?;
        let (result, b) = (self.b.result(wrapped, 0), &mut self.b);
        let op = b.op(&SPEC_CONSTANT_OPERATION, &[], &[b.ty(result)]);
        let block = b.block(b.regions(op)[0], &[]);
        b.move_op(wrapped, Position::End(block));
        b.detour(Position::End(block), |b| b.op(&YIELD, &[result], &[]));
        Ok(b.result(op, 0))
    }

    /// Makes the op for an instruction that ends its block without a branch.
    pub fn exit(&mut self, inst: Inst, is_first_block: bool) -> Result {
        match inst.opcode() {
            opcode::Unreachable if is_first_block => self.regular(&CORE, inst).map(drop),
            opcode::Unreachable => Ok(_ = self.b.op(&UNREACHABLE, &[], &[])),
            _ => self.instruction(inst),
        }
    }

    #[inline]
    pub fn instruction(&mut self, inst: Inst) -> Result {
        let globals = self.globals;
        self.b.loc = globals.loc(Inst { id: 0, ..inst }, self.line);
        let op = match inst.opcode() {
            opcode::Line | opcode::NoLine => {
                return globals.line(inst).map(|line| self.line = line.unwrap_or(Loc::UNKNOWN));
            }
            opcode::Undef | opcode::Nop => return Ok(()),
            opcode::FunctionCall => self.call(inst)?,
            opcode::ExtInst => {
                let [set, number] = inst.first()?;
                match [&GLSL, &OPENCL]
                    .into_iter()
                    .find(|it| globals.texts.get(&set).is_some_and(|name| name.as_str() == it.name))
                {
                    Some(table) => {
                        let row = table
                            .get(number)
                            .ok_or_else(|| inst.error(format_args!("names the unknown instruction {number}")))?;
                        self.make(table, Inst { row, operands: &inst.operands[2..], ..inst })?
                    }
                    None => self.regular(&CORE, inst)?,
                }
            }
            _ => self.make(&CORE, inst)?,
        };
        if inst.row.has_result {
            self.b.results(op).for_each(|result| self.define(inst, result));
            self.b.set_loc(op, globals.loc(inst, self.line));
        }
        Ok(())
    }

    fn create(
        &mut self,
        def: &'static OpDef,
        inst: Inst,
        operands: &[Value],
        results: &[Type],
        slots: &[Option<Attr>],
    ) -> Op {
        let op = self.b.ir.create_bare(def, self.b.loc, operands, results, slots);
        if let Some(attrs) = self.globals.decorations(inst.id) {
            self.b.set_discardable_dict(op, attrs);
        }
        self.b.place(op)
    }

    fn result_types(&self, inst: Inst) -> Result<Option<Type>> {
        Ok(if inst.row.has_type { Some(self.ty(inst)?) } else { inst.row.has_result.then_some(Type::NONE) })
    }

    fn call(&mut self, inst: Inst) -> Result<Op> {
        let Item::Attr(callee) = self.operand(inst.first::<1>()?[0], inst)? else {
            return Err(inst.error("calls no function"));
        };
        let arguments: Few<_> = inst.operands[1..].iter().map(|&id| self.value(id, inst)).collect::<Result<_>>()?;
        let result = Some(self.ty(inst)?).filter(|&ty| ty != Type::NONE);
        Ok(self.create(&FUNCTION_CALL, inst, &arguments, result.as_slice(), &[Some(callee), None, None]))
    }

    /// Makes MLIR's op for `inst` if there is one that can hold it, and else the regular one.
    #[inline]
    fn make(&mut self, table: &'static Table, inst: Inst) -> Result<Op> {
        let first_new = self.b.op_limit();
        let own = own_op(table, inst.row).and_then(|def| Some((def, Instruction::of(def)?)));
        if let Some((def, instruction)) = own
            && (instruction.is_local || instruction.is_variable() || instruction.is(opcode::GraphConstantARM))
            && let Some(op) = self.own(def, instruction.steps.as_deref().unwrap_or_default(), inst)?
            && self.is_valid(op)
        {
            return Ok(op);
        }
        for op in self.b.ops_since(first_new).rev() {
            if !self.b.is_erased(op) {
                self.b.erase(op);
            }
        }
        self.regular(table, inst)
    }

    /// Whether `op` passes its verifier and can hold its decorations.
    #[inline]
    fn is_valid(&self, op: Op) -> bool {
        let op = self.b.view(op);
        let clashes = |(name, _): &(Sym, Attr)| op.def().attrs.iter().any(|own| own.name == name.as_str());
        !op.discardable_attrs().iter().any(clashes) && verify_alone(self.globals.context, op).is_ok()
    }

    /// The op `def` for `inst`, unless the operands do not fit it.
    #[inline]
    fn own(&mut self, def: &'static OpDef, steps: &[Step], inst: Inst) -> Result<Option<Op>> {
        let (mut ids, mut slots) = (Few::new(), [None; MOST_SLOTS]);
        let slots = &mut slots[..def.attrs.len()];
        if self.sort_operands(steps, inst.operands, &mut ids, slots).is_none() {
            return Ok(None);
        }
        let mut operands = Few::new();
        for &id in &ids {
            let Item::Value(value) = self.operand(id, inst)? else { return Ok(None) };
            operands.push(value);
        }
        let result = self.result_types(inst)?;
        let op = self.create(def, inst, &operands, result.as_slice(), slots);
        // The op keeps no storage class but its result's.
        let stored = || result.and_then(Type::as_pointer).map(|pointer| pointer.storage.0);
        Ok((!matches!(steps.last(), Some(Step::Storage)) || stored() == inst.operands.last().copied()).then_some(op))
    }

    /// Divides `words` into the `ids` of an op's operands and the `slots` of its attributes, if they fit.
    #[inline]
    fn sort_operands(
        &self,
        steps: &[Step],
        mut words: &[u32],
        ids: &mut Few<u32>,
        slots: &mut [Option<Attr>],
    ) -> Option<()> {
        let case = |def: &'static EnumDef, word| def.is_valid(word).then(|| def.attr(word));
        let constant = |def, id| {
            let (value, ty) = self.globals.constants.get(id).filter(|_| self.globals.symbols.get(id).is_none())?;
            case(def, value.as_int().filter(|_| ty.width() == Some(32))?.low_u64() as u32)
        };
        for &step in steps {
            let Some(&word) = words.first() else { break };
            let all = words;
            words = &words[1..];
            match step {
                Step::Value => ids.push(word),
                Step::Values => (ids.extend(all), words = &[]).1,
                Step::Integers(at) => (slots[at], words) = (Some(words_attr(all.iter().map(|&word| word as i32))), &[]),
                Step::Constant(at, kind) => slots[at] = Some(constant(kind.def, word)?),
                Step::Enum(at, kind) => *slots.get_mut(at)? = Some(case(kind.def, word)?),
                Step::Integer(at) => slots[at] = Some(Attr::i32(word as i32)),
                Step::Type(at) => slots[at] = Some(Attr::of_type(self.globals.types.get(word)?)),
                Step::Storage => {}
                Step::Access(at) => {
                    slots[at] = Some(case(MemoryAccess::DEF, word)?);
                    for row in MemoryAccess::KIND.rows(word).filter(|row| !row.operands.is_empty()) {
                        let &word = words.split_off_first()?;
                        let (slot, value) = match MemoryAccess(row.number) {
                            MemoryAccess::Aligned => (at + 1, Attr::i32(word as i32)),
                            MemoryAccess::MakePointerAvailable | MemoryAccess::MakePointerVisible => {
                                (at + 2, constant(Scope::DEF, word)?)
                            }
                            _ => return None,
                        };
                        require!(slots.get_mut(slot)?.replace(value).is_none_or(|earlier| earlier == value));
                    }
                }
            }
        }
        words.is_empty().then_some(())
    }

    fn regular(&mut self, table: &'static Table, inst: Inst) -> Result<Op> {
        let def = regular_op(table, inst.row).ok_or_else(|| inst.error("has no place in a block"))?;
        let grammar = if table.is_core() { self.globals.grammar_of(inst) } else { inst.row.operands[..].into() };
        let (mut values, mut literals) = (Few::new(), Few::new());
        for operand in operands::read(&grammar, inst.operands).map_err(|complaint| inst.error(complaint))? {
            literals.push(match operand {
                Read::Literal(literal) => Some(literal),
                Read::Id(id) => match self.operand(id, inst)? {
                    Item::Attr(attr) => Some(attr),
                    Item::Value(value) => (values.push(value), None).1,
                },
            });
        }
        let result = self.result_types(inst)?;
        Ok(self.create(def, inst, &values, result.as_slice(), &[ops::regular::literals(&literals)]))
    }
}
