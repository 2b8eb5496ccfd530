//! Which instruction an op is, and where in the op each of its operands is kept.

use spirl_ir::def::Arity;
use spirl_ir::prelude::*;

use crate::grammar::{Count, Enumeration, INSTRUCTION_SETS, Kind, Row, Table, opcode};
use crate::ops::regular::is_structural;
use crate::{DIALECT, MemoryAccess, StorageClass};

/// The vendors that MLIR moves to the front of a name, as in `spirv.KHR.AssumeTrue`.
const VENDORS: [&str; 4] = ["KHR", "EXT", "INTEL", "ARM"];

/// Where one operand of an instruction is kept in the op that MLIR has for it. Numbers are attribute slots.
#[derive(Clone, Copy)]
pub(crate) enum Step {
    /// The next operand, if there is one.
    Value,
    /// All the remaining operands.
    Values,
    /// An enumeration that is written as the id of a constant.
    Constant(usize, &'static Enumeration),
    /// An enumeration that is written as a word.
    Enum(usize, &'static Enumeration),
    /// An integer.
    Integer(usize),
    /// An array of integers.
    Integers(usize),
    /// Memory access flags, with the alignment and perhaps the scope in the next slots.
    Access(usize),
    /// A type.
    Type(usize),
    /// The storage class of the result.
    Storage,
}

/// The instruction that an op stands for.
pub struct Instruction {
    /// Its instruction set.
    pub table: &'static Table,
    /// What the grammar says of it.
    pub row: &'static Row,
    /// `None` for a regular op.
    pub(crate) steps: Option<Box<[Step]>>,
    /// Whether it is written at its place in a function, with its operands as `steps` has them.
    pub(crate) is_local: bool,
    /// The name of its instruction set.
    pub(crate) set: Sym,
}

impl Instruction {
    /// The instruction of this kind of op, if it is one of the dialect's and is exactly one instruction.
    #[inline]
    pub fn of(def: &'static OpDef) -> Option<&'static Self> {
        require!(std::ptr::eq(def.dialect, &DIALECT));
        def.memo(|| Self::find(def))?.as_ref()
    }

    pub(crate) fn new(table: &'static Table, row: &'static Row, steps: Option<Box<[Step]>>) -> Self {
        let it = Self { table, row, steps, is_local: true, set: Sym::new(table.name) };
        Self { is_local: !(it.is_constant() || it.is_variable() || table.is_core() && is_structural(row)), ..it }
    }

    /// Whether it declares a variable.
    pub fn is_variable(&self) -> bool {
        self.is(opcode::Variable) || self.is(opcode::UntypedVariableKHR)
    }

    /// Whether the op is the grammar's rather than MLIR's.
    pub fn is_regular(&self) -> bool {
        self.steps.is_none()
    }

    /// Whether it is the core instruction with this opcode.
    #[inline]
    pub fn is(&self, number: u32) -> bool {
        self.row.number == number && self.table.is_core()
    }

    /// Whether it declares a constant.
    pub fn is_constant(&self) -> bool {
        self.row.class == "Constant-Creation"
            || self.row.name.starts_with("Constant")
            || self.is(opcode::GraphConstantARM)
            || self.is(opcode::Undef)
    }

    /// The op that MLIR has for the same instruction.
    pub fn own_op(&self) -> Option<&'static OpDef> {
        own_op(self.table, self.row)
    }

    fn find(def: &'static OpDef) -> Option<Self> {
        let name = def.name.strip_prefix("spirv.")?;
        let (table, name) =
            INSTRUCTION_SETS.iter().find_map(|&table| Some((table, name.strip_prefix(table.prefix)?)))?;
        let row = match name.split_once('.') {
            Some((vendor, name)) => table.named(&[name, vendor].concat())?,
            None => table.named(name)?,
        };
        Some(Self::new(table, row, Some(steps(def, row))))
    }
}

#[inline]
pub(crate) fn own_op(table: &Table, row: &Row) -> Option<&'static OpDef> {
    let vendor_first = || {
        let (vendor, name) = VENDORS.iter().find_map(|vendor| Some((vendor, row.name.strip_suffix(vendor)?)))?;
        DIALECT.listed_op(&format!("spirv.{vendor}.{name}"))
    };
    *row.own_op.get_or_init(|| DIALECT.listed_op(&format!("spirv.{}{}", table.prefix, row.name)).or_else(vendor_first))
}

/// Pairs the operands of `row` with the attributes of `def`, which declares them in the same order.
fn steps(def: &OpDef, row: &Row) -> Box<[Step]> {
    let enumeration = |slot: usize| match def.attrs.get(slot)?.constraint.syntax {
        AttrSyntax::Enum(cases) => Enumeration::of(cases),
        _ => None,
    };
    let (mut slot, mut values) = (0, 0);
    let single_values = def.operands.iter().filter(|group| group.arity == Arity::One).count();
    let mut steps = Vec::new();
    for (index, &(kind, count)) in row.operands.iter().enumerate() {
        let is_layout = def.attrs.get(slot).is_some_and(|attr| attr.name == "matrix_layout")
            && row.operands.get(index + 1).is_some_and(|next| next.1 == Count::Optional);
        let (step, slots) = match (kind, count, enumeration(slot)) {
            (Kind::IdOf(_), _, Some(kind)) => (Step::Constant(slot, kind), 1),
            (Kind::Id, _, Some(kind)) if is_layout => (Step::Constant(slot, kind), 1),
            (Kind::Id, ..)
                if single_values == values && def.attrs.get(slot).is_some_and(|it| it.name.ends_with("_type")) =>
            {
                (Step::Type(slot), 1)
            }
            (Kind::Enum(kind), ..) if kind.name == MemoryAccess::KIND.name => (Step::Access(slot), 3),
            (Kind::Enum(kind), _, None) if kind.name == StorageClass::KIND.name => (Step::Storage, 0),
            (Kind::Enum(kind), ..) => (Step::Enum(slot, kind), 1),
            (Kind::Integer, Count::Many, _) => (Step::Integers(slot), 1),
            (Kind::Integer, ..) => (Step::Integer(slot), 1),
            (_, Count::Many, _) => (Step::Values, 0),
            _ => (Step::Value, 0),
        };
        (slot, values) = (slot + slots, values + usize::from(slots == 0));
        steps.push(step);
    }
    // The parameters of image operands.
    steps.extend(def.operands.last().filter(|group| group.name == "operand_arguments").map(|_| Step::Values));
    steps.into()
}
