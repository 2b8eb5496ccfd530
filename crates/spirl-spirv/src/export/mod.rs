//! From a `spirv.module` to a binary.

mod blocks;
mod constants;
mod decorations;
mod functions;
mod globals;
mod types;

use std::borrow::Cow;

use smallvec::SmallVec;
use spirl_ir::prelude::*;
use spirl_ir::{LocKind, Source};

use crate::grammar::operands::{self, Item, Piece};
use crate::grammar::{Count, Kind, opcode};
use crate::*;

/// The first word of a binary.
pub const MAGIC: u32 = 0x0723_0203;

/// The generator in a binary's header: none that Khronos has registered.
const GENERATOR: u32 = 0;

/// The binary of the verified `spirv.module` `op`.
///
/// Locations that name a file become `OpLine`, and those that give a name become `OpName`.
pub fn export(op: OpRef) -> Result<Vec<u32>> {
    export_with_lines(op, None)
}

/// As [`export`], with `OpLine` also for the places in `source` that ops were parsed from.
pub fn export_with_lines(op: OpRef, source: Option<&Source>) -> Result<Vec<u32>> {
    if !op.is(&MODULE) {
        return Err(op.bare_error(format_args!("expected a 'spirv.module' op, got '{}'", op.name())));
    }
    let vce = Vce::of(op.attr("vce_triple"));
    let vce = vce.ok_or_else(|| op.bare_error("module must have 'vce_triple' attribute to be serializeable"))?;
    let mut exporter = Exporter::new(&op, vce, source);
    // The functions are nearly all of a binary, so the rest is put around them where they are.
    let words_per_op = 4;
    for section in [Section::Names, Section::Decorations, Section::Globals] {
        exporter.sections[section as usize].reserve(256);
    }
    exporter.sections[Section::Functions as usize].reserve(words_per_op * op.ir.inner(op.id).map_or(0, Body::weight));
    exporter.module(vce)?;
    let header = [MAGIC, 0x1_0000 | u32::from(vce.version.0) << 8, GENERATOR, exporter.bound, 0];
    let mut words = std::mem::take(&mut exporter.sections[Section::Functions as usize]);
    let (before, after) = exporter.sections.split_at(Section::Functions as usize);
    words.reserve_exact(header.len() + exporter.sections.iter().map(Vec::len).sum::<usize>());
    let (head, length) = ([&header[..], &before.concat()].concat(), words.len());
    words.resize(length + head.len(), 0);
    words.copy_within(..length, head.len());
    words[..head.len()].copy_from_slice(&head);
    words.extend(after.concat());
    Ok(words)
}

/// The bytes of a binary, in little-endian order.
pub fn to_bytes(words: &[u32]) -> Cow<'_, [u8]> {
    if cfg!(target_endian = "little") {
        return bytemuck::cast_slice(words).into();
    }
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// The parts of a binary, in order.
#[derive(Clone, Copy)]
enum Section {
    Capabilities,
    Extensions,
    Imports,
    Models,
    EntryPoints,
    Modes,
    Sources,
    Names,
    Processes,
    Decorations,
    Globals,
    Declarations,
    Functions,
    GraphEntryPoints,
    Graphs,
    /// The non-semantic instructions that name functions, until each is moved behind those that it names.
    Followers,
}

const MOST_OPERANDS: usize = u16::MAX as usize - 1;

type Words = SmallVec<u32, 16>;

struct Exporter<'a> {
    module: &'a OpRef<'a>,
    version: Version,
    has_long_composites: bool,
    source: Option<&'a Source>,
    /// The op being exported, for errors.
    loc: Loc,
    /// One more than the highest id.
    bound: u32,
    sections: [Vec<u32>; Section::Followers as usize + 1],
    types: types::Types,
    constants: HashMap<(Attr, Type), u32>,
    /// The ids of the types and constants by their words, and for a type, by what its words leave out.
    unique: HashMap<(Words, Option<Type>), u32>,
    symbols: HashMap<Sym, u32>,
    /// The ids of the symbols that have been used ahead of their declarations.
    promised: HashMap<Sym, u32>,
    allows_forward_references: bool,
    /// The ids that are defined with the functions or after them.
    late: HashSet<u32>,
    /// How many symbols are being declared, each for the one before.
    depth: u32,
    /// The ids of strings and of instruction sets, by opcode and text.
    strings: HashMap<(u32, Sym), u32>,
}

/// Appends one instruction, and returns whether its length fits in its first word.
#[inline]
fn encode(out: &mut Vec<u32>, opcode: u32, operands: &[u32]) -> bool {
    out.push((operands.len() as u32 + 1) << 16 | opcode);
    operands.iter().for_each(|&word| out.push(word));
    operands.len() <= MOST_OPERANDS
}

impl<'a> Exporter<'a> {
    fn new(module: &'a OpRef<'a>, vce: &Vce, source: Option<&'a Source>) -> Self {
        Self {
            module,
            version: vce.version,
            has_long_composites: vce.capabilities.contains(&Capability::LongConstantCompositeINTEL),
            source,
            loc: module.loc(),
            bound: 1,
            sections: Default::default(),
            types: types::Types::default(),
            constants: HashMap::with_capacity(56),
            unique: HashMap::with_capacity(56),
            symbols: HashMap::new(),
            promised: HashMap::new(),
            allows_forward_references: false,
            late: HashSet::new(),
            depth: 0,
            strings: HashMap::new(),
        }
    }

    #[inline]
    fn new_id(&mut self) -> u32 {
        self.bound += 1;
        self.bound - 1
    }

    #[cold]
    fn error(&self, message: impl std::fmt::Display) -> Error {
        Error::new(self.loc, message)
    }

    #[cold]
    fn too_long(&self) -> Error {
        self.error("cannot serialize: a SPIR-V instruction holds at most 65535 words")
    }

    #[inline]
    fn emit(&mut self, section: Section, opcode: u32, operands: &[u32]) -> Result {
        if operands.len() > MOST_OPERANDS {
            return self.emit_long(section, opcode, operands);
        }
        encode(&mut self.sections[section as usize], opcode, operands);
        Ok(())
    }

    #[cold]
    fn emit_long(&mut self, section: Section, opcode: u32, operands: &[u32]) -> Result {
        let continuation = grammar::CONTINUATIONS.iter().find(|pair| pair.0 == opcode && self.has_long_composites);
        let opcodes = std::iter::once(opcode).chain(std::iter::repeat(continuation.ok_or_else(|| self.too_long())?.1));
        opcodes.zip(operands.chunks(MOST_OPERANDS)).try_for_each(|(opcode, part)| self.emit(section, opcode, part))
    }

    /// The id of the global instruction with these operands, which is written only once. Its id goes at `id_at`.
    fn unique(&mut self, opcode: u32, id_at: usize, operands: &[u32], apart: Option<Type>) -> Result<(u32, bool)> {
        let mut key = (Words::from(operands), apart);
        key.0.push(opcode);
        if let Some(&id) = self.unique.get(&key) {
            return Ok((id, false));
        }
        let (id, mut words) = (self.new_id(), Words::from(operands));
        self.unique.insert(key, id);
        words.insert(id_at, id);
        self.emit(Section::Globals, opcode, &words).map(|()| (id, true))
    }

    fn push_string(&self, words: &mut Words, text: &[u8]) -> Result {
        if text.contains(&0) {
            return Err(self.error("cannot serialize a string that holds a null character"));
        }
        let word = |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
        words.extend(text.chunks(4).map(word).chain(text.len().is_multiple_of(4).then_some(0)));
        Ok(())
    }

    /// Writes an instruction whose last operand is a string.
    fn emit_text(&mut self, section: Section, opcode: u32, operands: &[u32], text: &[u8]) -> Result {
        let mut words = Words::from(operands);
        self.push_string(&mut words, text)?;
        self.emit(section, opcode, &words)
    }

    /// The id of an `OpString` or an `OpExtInstImport`.
    fn string_id(&mut self, opcode: u32, text: Sym) -> Result<u32> {
        if let Some(&id) = self.strings.get(&(opcode, text)) {
            return Ok(id);
        }
        let (id, section) = (self.new_id(), if opcode == opcode::String { Section::Sources } else { Section::Imports });
        self.strings.insert((opcode, text), id);
        self.emit_text(section, opcode, &[id], text.bytes()).map(|()| id)
    }

    /// The operands of the `OpLine` for `loc`, if it gets one.
    #[inline]
    fn line(&mut self, loc: Loc) -> Result<Option<[u32; 3]>> {
        let place = match loc.kind() {
            LocKind::Unknown => None,
            LocKind::Offset(_) if self.source.is_none() => None,
            _ => debug::file_position(loc, self.source),
        };
        place.map(|(file, line, column)| Ok([self.string_id(opcode::String, file)?, line, column])).transpose()
    }

    /// Writes the instruction for a symbol, with its line.
    fn emit_located(&mut self, section: Section, opcode: u32, operands: &[u32], loc: Loc) -> Result {
        let line = self.line(loc)?;
        line.map_or(Ok(()), |line| self.emit(section, opcode::Line, &line))?;
        self.emit(section, opcode, operands)?;
        line.filter(|_| opcode != opcode::Function).map_or(Ok(()), |_| self.emit(section, opcode::NoLine, &[]))
    }

    /// The id of a symbol, a type, a string or a constant.
    fn attr_id(&mut self, attr: Attr) -> Result<u32> {
        match (attr.kind(), attr.ty()) {
            (AttrKind::Symbol(path), _) if path.len() == 1 => self.symbol_id(path[0]),
            (AttrKind::Type(ty), _) => self.type_id(*ty),
            (AttrKind::Str(text, _), _) => self.string_id(opcode::String, *text),
            (_, Some(ty)) => self.constant_id(attr, ty),
            _ => Err(self.error(format_args!("cannot serialize {attr} as an id"))),
        }
    }

    /// Appends the words of `pieces`, which are the operands of an instruction with this opcode.
    fn push_pieces(
        &mut self,
        words: &mut Words,
        opcode: u32,
        pieces: &[Piece],
        mut value_id: impl FnMut(&mut Self, Value) -> u32,
    ) -> Result {
        let names_set = matches!(opcode, opcode::ExtInst | opcode::ExtInstWithForwardRefsKHR);
        for (index, &piece) in pieces.iter().enumerate() {
            match piece {
                Piece::Word(word) => words.push(word),
                Piece::String(text) => self.push_string(words, text.bytes())?,
                Piece::Id(Item::Value(value)) => words.push(value_id(self, value)),
                Piece::Id(Item::Attr(attr)) => words.push(match attr.as_str() {
                    Some(set) if names_set && index == 0 => self.string_id(opcode::ExtInstImport, set)?,
                    _ => self.attr_id(attr)?,
                }),
            }
        }
        Ok(())
    }

    /// Appends the words of the operands `attrs`, which `grammar` describes.
    fn push_attrs(&mut self, words: &mut Words, opcode: u32, grammar: &[(Kind, Count)], attrs: &[Attr]) -> Result {
        let pieces = operands::write(grammar, attrs.iter().copied().map(Item::Attr)).map_err(|complaint| {
            let name = grammar::CORE.get(opcode).map_or("", |row| row.name);
            self.error(format_args!("cannot serialize: Op{name} {complaint}"))
        })?;
        self.push_pieces(words, opcode, &pieces, |_, _| 0)
    }
}
