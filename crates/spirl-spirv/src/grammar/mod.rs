//! The Khronos grammar: the operands of each instruction and enumerant, and what each needs of a target.
//!
//! The tables are text, which costs nothing at start-up. A table is indexed, and a row parsed, on first use.

pub(crate) mod enums;
pub(crate) mod operands;

use std::sync::OnceLock;

pub use enums::opcode;
use spirl_ir::{EnumDef, HashMap, OpDef, Sym};

use crate::{Capability, Extension, Version};

/// The instructions of SPIR-V itself.
pub static CORE: Table = Table::new("", "", include_str!("generated/core.txt"));
/// The instructions of `GLSL.std.450`.
pub static GLSL: Table = Table::new("GLSL.std.450", "GL.", include_str!("generated/glsl.txt"));
/// The instructions of `OpenCL.std`.
pub static OPENCL: Table = Table::new("OpenCL.std", "CL.", include_str!("generated/opencl.txt"));
/// The tables whose instructions are ops.
pub static INSTRUCTION_SETS: [&Table; 3] = [&GLSL, &OPENCL, &CORE];

/// The other sets whose operands are not all ids. Their instructions may also name ones that come later.
static DEBUG_INFO_SETS: [Table; 2] = [
    Table::new("DebugInfo", "", include_str!("generated/debug_info.txt")),
    Table::new("OpenCL.DebugInfo.100", "", include_str!("generated/opencl_debug_info.txt")),
];

/// The one of those that is imported as `name`.
pub(crate) fn debug_info_set(name: Sym) -> Option<&'static Table> {
    DEBUG_INFO_SETS.iter().find(|table| table.name == name.as_str())
}

/// Whether the instructions of the set that is imported as `name` change nothing, and may name any id.
pub(crate) fn is_non_semantic(name: Sym) -> bool {
    name.starts_with("NonSemantic.")
}

/// Whether the set that is imported as `name` only informs tools, so that a device ignores its instructions.
pub fn is_informative(name: Sym) -> bool {
    is_non_semantic(name) || debug_info_set(name).is_some()
}

/// The instructions that can be longer than one can hold, each with the one that holds more of its operands.
pub(crate) const CONTINUATIONS: [(u32, u32); 3] = [
    (opcode::TypeStruct, opcode::TypeStructContinuedINTEL),
    (opcode::ConstantComposite, opcode::ConstantCompositeContinuedINTEL),
    (opcode::SpecConstantComposite, opcode::SpecConstantCompositeContinuedINTEL),
];

static ENUMERANTS: &str = include_str!("generated/enumerants.txt");

/// What one operand is.
#[derive(Clone, Copy)]
pub enum Kind {
    /// The id of a value, a type, a function or a string.
    Id,
    /// The id of a constant of this enumeration: a scope or memory semantics.
    IdOf(&'static Enumeration),
    /// A word.
    Integer,
    /// A 32-bit float.
    Float,
    /// A string.
    String,
    /// An opcode, followed by that instruction's operands.
    Opcode,
    /// Two operands.
    Pair(&'static [Kind; 2]),
    /// An enumerant or flags, followed by their parameters.
    Enum(&'static Enumeration),
}

/// How often an operand occurs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    /// Once.
    One,
    /// At most once.
    Optional,
    /// Any number of times.
    Many,
}

/// An instruction or an enumerant.
pub struct Row {
    /// Its opcode or value.
    pub number: u32,
    /// Its name, without `Op`.
    pub name: &'static str,
    /// The chapter of the specification that has it.
    pub class: &'static str,
    /// The version from which it needs no extension.
    pub version: Option<Version>,
    /// The last version that has it.
    pub last_version: Option<Version>,
    /// The capabilities that each enable it. For a capability, those that it implies.
    pub capabilities: Box<[Capability]>,
    /// The extensions that each enable it.
    pub extensions: Box<[Extension]>,
    /// Whether its first word is the id of a result type.
    pub has_type: bool,
    /// Whether it defines an id.
    pub has_result: bool,
    /// The operands after those two.
    pub operands: Box<[(Kind, Count)]>,
    /// The op that MLIR has for it, and its regular op, each found on first use.
    pub(crate) own_op: OnceLock<Option<&'static OpDef>>,
    pub(crate) regular_op: OnceLock<Option<&'static OpDef>>,
}

impl Row {
    fn parse(line: &'static str) -> Self {
        let mut columns = line.split(' ');
        let [number, name, class, version, last, capabilities, extensions] =
            std::array::from_fn(|_| columns.next().unwrap_or_default());
        let (types, operands): (Vec<_>, Vec<_>) = columns.partition(|kind| kind.starts_with("IdResult"));
        Self {
            number: number.parse().unwrap_or_default(),
            name,
            class,
            version: Version::from_digits(version),
            last_version: Version::from_digits(last),
            capabilities: capabilities.split(',').filter_map(Capability::named).collect(),
            extensions: extensions.split(',').filter_map(Extension::named).collect(),
            has_type: types.contains(&"IdResultType"),
            has_result: types.contains(&"IdResult"),
            operands: operands.into_iter().map(parse_operand).collect(),
            own_op: OnceLock::new(),
            regular_op: OnceLock::new(),
        }
    }
}

fn parse_operand(text: &str) -> (Kind, Count) {
    let (name, count) = match text.split_at(text.len() - 1) {
        (name, "?") => (name, Count::Optional),
        (name, "*") => (name, Count::Many),
        _ => (text, Count::One),
    };
    let kind = match name {
        "IdRef" => Kind::Id,
        "IdScope" => Kind::IdOf(crate::Scope::KIND),
        "IdMemorySemantics" => Kind::IdOf(crate::MemorySemantics::KIND),
        "LiteralString" => Kind::String,
        "LiteralFloat" => Kind::Float,
        "LiteralSpecConstantOpInteger" => Kind::Opcode,
        "PairLiteralIntegerIdRef" => Kind::Pair(&[Kind::Integer, Kind::Id]),
        "PairIdRefLiteralInteger" => Kind::Pair(&[Kind::Id, Kind::Integer]),
        "PairIdRefIdRef" => Kind::Pair(&[Kind::Id, Kind::Id]),
        _ => enums::KINDS.iter().find(|kind| kind.name == name).map_or(Kind::Integer, |kind| Kind::Enum(kind)),
    };
    (kind, count)
}

struct Line {
    number: u32,
    name: &'static str,
    text: &'static str,
    row: OnceLock<Box<Row>>,
}

impl Line {
    /// The lines of a table, which is sorted by number.
    fn all(table: &'static str) -> Box<[Self]> {
        let lines = table.lines().filter_map(|text| {
            let (number, rest) = text.split_at(text.bytes().position(|byte| byte == b' ')?);
            let name = &rest[1..=rest[1..].bytes().position(|byte| byte == b' ')?];
            Some(Self { number: number.parse().ok()?, name, text, row: OnceLock::new() })
        });
        lines.collect()
    }

    fn find(lines: &[Self], number: u32) -> Option<&Row> {
        Some(lines[lines.binary_search_by_key(&number, |line| line.number).ok()?].row())
    }

    fn row(&self) -> &Row {
        self.row.get_or_init(|| Box::new(Row::parse(self.text)))
    }
}

/// A set of instructions.
pub struct Table {
    /// The name that a module imports it by; empty for [`CORE`].
    pub name: &'static str,
    /// What follows `spirv.` in the names of its ops.
    pub prefix: &'static str,
    text: &'static str,
    lines: OnceLock<Box<[Line]>>,
    by_name: OnceLock<HashMap<&'static str, u32>>,
}

impl Table {
    const fn new(name: &'static str, prefix: &'static str, text: &'static str) -> Self {
        Self { name, prefix, text, lines: OnceLock::new(), by_name: OnceLock::new() }
    }

    fn lines(&self) -> &[Line] {
        self.lines.get_or_init(|| Line::all(self.text))
    }

    /// Whether it is [`CORE`].
    pub fn is_core(&self) -> bool {
        self.name.is_empty()
    }

    /// The instruction with this opcode.
    pub fn get(&self, number: u32) -> Option<&Row> {
        Line::find(self.lines(), number)
    }

    /// The instruction called `name`, without `Op`.
    pub fn named(&self, name: &str) -> Option<&Row> {
        let by_name = self.by_name.get_or_init(|| self.lines().iter().map(|line| (line.name, line.number)).collect());
        self.get(*by_name.get(name)?)
    }

    /// The name of every instruction, without parsing any.
    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> {
        self.lines().iter().map(|line| line.name)
    }

    /// Every instruction.
    pub fn rows(&self) -> impl Iterator<Item = &Row> {
        self.lines().iter().map(Line::row)
    }
}

/// An enumeration, or a set of flags.
pub struct Enumeration {
    /// Its name in the grammar.
    pub name: &'static str,
    /// Its attribute.
    pub def: &'static EnumDef,
    lines: OnceLock<Box<[Line]>>,
}

impl Enumeration {
    const fn new(name: &'static str, def: &'static EnumDef) -> Self {
        Self { name, def, lines: OnceLock::new() }
    }

    /// The enumeration whose attribute is `def`.
    pub fn of(def: &EnumDef) -> Option<&'static Self> {
        enums::KINDS.iter().find(|kind| kind.def == def).copied()
    }

    /// The enumerant with this value, if it has parameters or needs something.
    pub fn row(&self, value: u32) -> Option<&Row> {
        let section = || {
            let rest = ENUMERANTS.split('[').find_map(|section| section.strip_prefix(self.name)?.strip_prefix(']'));
            Line::all(rest.unwrap_or_default())
        };
        Line::find(self.lines.get_or_init(section), value)
    }

    /// As [`Enumeration::row`], for the enumerant or for each flag in `value`, lowest first.
    pub fn rows(&self, value: u32) -> impl Iterator<Item = &Row> {
        let is_flags = self.def.separator.is_some();
        let bits = if is_flags { u32::BITS - value.leading_zeros() } else { 0 };
        let flags = (0..bits).map(|bit| 1 << bit).filter(move |flag| value & flag != 0);
        flags.chain((!is_flags).then_some(value)).filter_map(|value| self.row(value))
    }
}

/// `name` in lower case with `_` between its words, as in `fp_rounding_mode` for `FPRoundingMode`.
pub fn snake_case(name: &str) -> String {
    let letters = name.as_bytes();
    let starts_word = |at: usize| {
        let is_lower = |at: usize| letters.get(at).is_some_and(u8::is_ascii_lowercase);
        at > 0 && letters[at].is_ascii_uppercase() && (!letters[at - 1].is_ascii_uppercase() || is_lower(at + 1))
    };
    let spelt = name.char_indices().flat_map(|(at, letter)| [starts_word(at).then_some('_'), Some(letter)]);
    spelt.flatten().map(|letter| letter.to_ascii_lowercase()).collect()
}
