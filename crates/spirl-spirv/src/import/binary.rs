//! The instructions of a binary, and what defines each id.

use spirl_ir::prelude::*;

use super::damage;
use crate::grammar::operands::read_string;
use crate::grammar::{CONTINUATIONS, CORE, Row, opcode};
use crate::{MAGIC, Version};

const HEADER: usize = 5;

/// A table by id whose size follows from the length of the binary, not from the bound that it claims.
pub struct IdMap<T> {
    dense: Vec<Option<T>>,
    sparse: HashMap<u32, T>,
}

impl<T: Copy> IdMap<T> {
    pub fn new(dense: usize) -> Self {
        Self { dense: vec![None; dense], sparse: HashMap::new() }
    }

    #[inline]
    pub fn get(&self, id: u32) -> Option<T> {
        self.dense.get(id as usize).map_or_else(|| self.sparse.get(&id).copied(), |slot| *slot)
    }

    #[inline]
    pub fn insert(&mut self, id: u32, value: T) -> Option<T> {
        match self.dense.get_mut(id as usize) {
            Some(slot) => slot.replace(value),
            None => self.sparse.insert(id, value),
        }
    }
}

/// One instruction.
#[derive(Clone, Copy)]
pub struct Inst<'a> {
    /// The offset of its first word.
    pub at: usize,
    pub row: &'static Row,
    /// The id of its result type and its own, or zero.
    pub ty: u32,
    pub id: u32,
    /// The words after those.
    pub operands: &'a [u32],
}

impl Inst<'_> {
    #[inline]
    pub fn opcode(self) -> u32 {
        self.row.number
    }

    #[cold]
    pub fn error(self, message: impl std::fmt::Display) -> Error {
        damage(self.at, format_args!("Op{} {message}", self.row.name))
    }

    /// Its first `N` operands.
    #[inline]
    pub fn first<const N: usize>(self) -> Result<[u32; N]> {
        self.operands.first_chunk().copied().ok_or_else(|| self.error("has too few operands"))
    }

    /// The string that starts at operand `index`, and the operands after it.
    pub fn string(&self, index: usize) -> Result<(Sym, &[u32])> {
        let mut rest = self.operands.get(index..).unwrap_or_default();
        read_string(&mut rest).map(|text| (text, rest)).map_err(|complaint| self.error(complaint))
    }
}

/// What defines an id.
#[derive(Clone, Copy)]
pub struct Definition {
    /// The index of the instruction.
    pub index: u32,
    /// How many ids its function defines before it, or for an id outside the functions, `None`.
    pub local: Option<u32>,
}

/// The instructions from an `OpFunction` or an `OpGraphARM` to its end.
#[derive(Clone)]
pub struct FunctionSpan {
    pub instructions: std::ops::Range<usize>,
    /// How many ids are defined inside.
    pub locals: usize,
}

pub struct Binary<'a> {
    words: &'a [u32],
    pub version: Version,
    /// The offset of each instruction.
    offsets: Vec<u32>,
    /// The grammar of each opcode that occurs.
    rows: Vec<Option<&'static Row>>,
    /// All the operands of each instruction that others continue, by its offset.
    continued: HashMap<usize, &'a [u32]>,
    /// The indices of the `OpCopyLogical` instructions.
    pub logical_copies: Vec<usize>,
    pub definitions: IdMap<Definition>,
    /// The indices of the instructions outside the functions.
    pub globals: Vec<u32>,
    pub functions: Vec<FunctionSpan>,
}

impl<'a> Binary<'a> {
    pub fn new(words: &'a [u32]) -> Result<Self> {
        let &[magic, version, _, bound, _] = words
            .first_chunk::<HEADER>()
            .ok_or_else(|| damage(words.len(), "SPIR-V binary module must have a 5-word header"))?;
        let version = match version.to_be_bytes() {
            _ if magic != MAGIC => return Err(damage(0, "incorrect magic number")),
            _ if u32::try_from(words.len()).is_err() => return Err(damage(0, "the binary is too long")),
            [0, 1, minor, 0] if Version(minor) <= Version::LATEST => Version(minor),
            [_, major, minor, _] => return Err(damage(1, format_args!("unsupported SPIR-V version {major}.{minor}"))),
        };
        let definitions = IdMap::new(words.len().min(bound as usize));
        let (offsets, rows, continued, logical_copies, globals, functions) = Default::default();
        let mut binary =
            Self { words, version, offsets, rows, continued, logical_copies, definitions, globals, functions };
        binary.scan(bound)?;
        binary.join_continuations();
        Ok(binary)
    }

    fn join_continuations(&mut self) {
        let continues = |index: &u32| CONTINUATIONS.iter().any(|pair| pair.1 == self.get(*index as usize).opcode());
        let (mut starts, mut continued) = (Vec::new(), HashMap::new());
        for run in self.globals.chunk_by(|_, next| continues(next)) {
            starts.push(run[0]);
            if run.len() > 1 {
                let operands: Vec<_> =
                    run.iter().flat_map(|&index| self.get(index as usize).operands).copied().collect();
                continued.insert(self.get(run[0] as usize).at, &*operands.leak());
            }
        }
        (self.globals, self.continued) = (starts, continued);
    }

    fn scan(&mut self, bound: u32) -> Result {
        let (mut at, mut open) = (HEADER, None::<FunctionSpan>);
        while let Some(&first) = self.words.get(at) {
            let (length, number, index) = (first as usize >> 16, first as usize & 0xffff, self.offsets.len());
            if self.rows.get(number).is_none_or(Option::is_none) {
                self.rows.resize(self.rows.len().max(number + 1), None);
                self.rows[number] = CORE.get(number as u32);
            }
            let row = self.rows[number].ok_or_else(|| damage(at, format_args!("unknown opcode {number}")))?;
            if length < 1 + usize::from(row.has_type) + usize::from(row.has_result) {
                return Err(damage(at, format_args!("Op{} cannot have a word count of {length}", row.name)));
            } else if at + length > self.words.len() {
                return Err(damage(at, format_args!("insufficient words for the last instruction, Op{}", row.name)));
            }
            self.offsets.push(at as u32);
            let inst = self.get(index);
            let local = open.as_mut().filter(|_| row.has_result).map(|span| {
                span.locals += 1;
                span.locals as u32 - 1
            });
            if row.has_result && (inst.id == 0 || inst.id >= bound) {
                return Err(
                    inst.error(format_args!("defines id {}, which is not between 0 and the bound {bound}", inst.id))
                );
            } else if row.has_result
                && self.definitions.insert(inst.id, Definition { index: index as u32, local }).is_some()
            {
                return Err(inst.error(format_args!("defines id {} again", inst.id)));
            }
            match (row.number, &open) {
                (opcode::Function | opcode::GraphARM, None) => {
                    open = Some(FunctionSpan { instructions: index..index, locals: 0 })
                }
                (opcode::FunctionEnd | opcode::GraphEndARM, Some(span)) => {
                    self.functions.push(FunctionSpan { instructions: span.instructions.start..index, ..*span });
                    open = None;
                }
                (_, None) => self.globals.push(index as u32),
                (opcode::CopyLogical, _) => self.logical_copies.push(index),
                _ => {}
            }
            at += length;
        }
        open.map_or(Ok(()), |_| Err(damage(at, "the binary ends inside a function")))
    }

    /// The instruction with this index.
    #[inline]
    pub fn get(&self, index: usize) -> Inst<'a> {
        let at = self.offsets[index] as usize;
        let row = self.rows[self.words[at] as usize & 0xffff].expect("the scan has seen this opcode");
        let mut operands = &self.words[at + 1..at + (self.words[at] as usize >> 16)];
        let [ty, id] = [row.has_type, row.has_result]
            .map(|has| if has { operands.split_off_first().map_or(0, |id| *id) } else { 0 });
        Inst { at, row, ty, id, operands: self.continued.get(&at).copied().unwrap_or(operands) }
    }

    /// The instruction that defines `id`, which `user` names.
    #[inline]
    pub fn defining(&self, id: u32, user: Inst) -> Result<Inst<'a>> {
        let definition =
            self.definitions.get(id).ok_or_else(|| user.error(format_args!("uses id {id}, which nothing defines")))?;
        Ok(self.get(definition.index as usize))
    }

    pub fn global_instructions(&self) -> impl Iterator<Item = Inst<'a>> {
        self.globals.iter().map(|&index| self.get(index as usize))
    }

    /// The words of the functions.
    pub fn code(&self) -> &'a [u32] {
        &self.words
            [self.functions.first().map_or(self.words.len(), |span| self.offsets[span.instructions.start] as usize)..]
    }

    /// A table with room for its ids.
    pub fn id_map<T: Copy>(&self) -> IdMap<T> {
        IdMap::new(self.definitions.dense.len())
    }
}
