//! The instructions of a binary, and what defines each id.

use spirl_ir::prelude::*;

use super::damage;
use crate::grammar::operands::read_string;
use crate::grammar::{CONTINUATIONS, CORE, Row, opcode};
use crate::{MAGIC, Version};

const HEADER: usize = 5;

/// A number for each id. Its size follows from the length of the binary, not from the bound that it claims.
struct Numbers {
    /// One more than each number, or zero.
    dense: Vec<u32>,
    sparse: HashMap<u32, u32>,
}

impl Numbers {
    fn new(dense: usize) -> Self {
        Self { dense: vec![0; dense], sparse: HashMap::new() }
    }

    #[inline]
    fn get(&self, id: u32) -> Option<usize> {
        let stored = self.dense.get(id as usize).or_else(|| self.sparse.get(&id))?;
        (*stored as usize).checked_sub(1)
    }

    /// Gives `id` a number, and returns whether it had none.
    #[inline]
    fn set(&mut self, id: u32, number: usize) -> bool {
        let stored = self.dense.get_mut(id as usize).unwrap_or_else(|| self.sparse.entry(id).or_default());
        std::mem::replace(stored, number as u32 + 1) == 0
    }
}

/// A table by id, for what few ids have.
pub struct IdMap<T>(HashMap<u32, T>);

impl<T: Copy> IdMap<T> {
    pub fn new() -> Self {
        Self(HashMap::new())
    }

    #[inline]
    pub fn get(&self, id: u32) -> Option<T> {
        self.0.get(&id).copied()
    }

    #[inline]
    pub fn insert(&mut self, id: u32, value: T) {
        self.0.insert(id, value);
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

/// The indices of the instructions from an `OpFunction` or an `OpGraphARM` up to its end.
pub type FunctionSpan = std::ops::Range<usize>;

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
    /// The index of the instruction that defines each id.
    definitions: Numbers,
    /// The indices of the names and decorations.
    annotations: Vec<u32>,
    /// The indices of the other instructions outside the functions.
    globals: Vec<u32>,
    pub functions: Vec<FunctionSpan>,
}

impl<'a> Binary<'a> {
    /// Indexes `words`. `joined` is room for the operands of the instructions that others continue.
    pub fn new(words: &'a [u32], joined: &'a mut Vec<u32>) -> Result<Self> {
        let &[magic, version, _, bound, _] = words
            .first_chunk::<HEADER>()
            .ok_or_else(|| damage(words.len(), "SPIR-V binary module must have a 5-word header"))?;
        let version = match version.to_be_bytes() {
            _ if magic != MAGIC => return Err(damage(0, "incorrect magic number")),
            _ if u32::try_from(words.len()).is_err() => return Err(damage(0, "the binary is too long")),
            [0, 1, minor, 0] if Version(minor) <= Version::LATEST => Version(minor),
            [_, major, minor, _] => return Err(damage(1, format_args!("unsupported SPIR-V version {major}.{minor}"))),
        };
        let definitions = Numbers::new(words.len().min(bound as usize));
        let (offsets, rows, continued, logical_copies, annotations, globals, functions) = Default::default();
        let mut binary = Self {
            words,
            version,
            offsets,
            rows,
            continued,
            logical_copies,
            definitions,
            annotations,
            globals,
            functions,
        };
        binary.scan(bound)?;
        binary.join_continuations(joined);
        Ok(binary)
    }

    fn join_continuations(&mut self, joined: &'a mut Vec<u32>) {
        let continues = |index: &u32| CONTINUATIONS.iter().any(|pair| pair.1 == self.get(*index as usize).opcode());
        let (mut starts, mut spans) = (Vec::new(), Vec::new());
        for run in self.globals.chunk_by(|_, next| continues(next)) {
            starts.push(run[0]);
            if run.len() > 1 {
                let start = joined.len();
                joined.extend(run.iter().flat_map(|&index| self.get(index as usize).operands));
                spans.push((self.get(run[0] as usize).at, start..joined.len()));
            }
        }
        let joined = &*joined;
        (self.globals, self.continued) = (starts, spans.into_iter().map(|(at, span)| (at, &joined[span])).collect());
    }

    fn scan(&mut self, bound: u32) -> Result {
        let (mut at, mut open) = (HEADER, None);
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
            if row.has_result {
                let id = self.words[at + 1 + usize::from(row.has_type)];
                if id == 0 || id >= bound {
                    let problem = format_args!("defines id {id}, which is not between 0 and the bound {bound}");
                    return Err(self.get(index).error(problem));
                } else if !self.definitions.set(id, index) {
                    return Err(self.get(index).error(format_args!("defines id {id} again")));
                }
            }
            match (row.number, open) {
                (opcode::Function | opcode::GraphARM, None) => open = Some(index),
                (opcode::FunctionEnd | opcode::GraphEndARM, Some(start)) => {
                    self.functions.push(start..index);
                    open = None;
                }
                (number, None) if matches!(number, opcode::Name | opcode::MemberName) || row.class == "Annotation" => {
                    self.annotations.push(index as u32);
                }
                (_, None) => self.globals.push(index as u32),
                (opcode::CopyLogical, _) => self.logical_copies.push(index),
                _ => {}
            }
            at += length;
        }
        open.map_or(Ok(()), |_| Err(damage(at, "the binary ends inside a function")))
    }

    /// The opcode of the instruction with this index.
    #[inline]
    pub fn opcode(&self, index: usize) -> u32 {
        self.words[self.offsets[index] as usize] & 0xffff
    }

    /// The instruction with this index.
    #[inline(always)]
    pub fn get(&self, index: usize) -> Inst<'a> {
        let at = self.offsets[index] as usize;
        let row = self.rows[self.words[at] as usize & 0xffff].expect("the scan has seen this opcode");
        let words = &self.words[at..at + (self.words[at] as usize >> 16)];
        let last = usize::from(row.has_type) + usize::from(row.has_result);
        let (ty, id) = (if row.has_type { words[1] } else { 0 }, if row.has_result { words[last] } else { 0 });
        let continued = if self.continued.is_empty() { None } else { self.continued_at(at) };
        Inst { at, row, ty, id, operands: continued.unwrap_or(&words[last + 1..]) }
    }

    #[cold]
    fn continued_at(&self, at: usize) -> Option<&'a [u32]> {
        self.continued.get(&at).copied()
    }

    /// The index of the instruction that defines `id`.
    #[inline]
    pub fn index_of(&self, id: u32) -> Option<usize> {
        self.definitions.get(id)
    }

    /// The instruction that starts the function inside which `id` is defined.
    pub fn function_of(&self, id: u32) -> Option<Inst<'a>> {
        let index = self.index_of(id)?;
        let before = &self.functions[..self.functions.partition_point(|span| span.start < index)];
        before.last().filter(|span| index < span.end).map(|span| self.get(span.start))
    }

    /// The instruction that defines `id`, which `user` names.
    #[inline]
    pub fn defining(&self, id: u32, user: Inst) -> Result<Inst<'a>> {
        let index = self.index_of(id).ok_or_else(|| user.error(format_args!("uses id {id}, which nothing defines")))?;
        Ok(self.get(index))
    }

    /// The names and decorations, with their indices.
    pub fn annotations(&self) -> impl Iterator<Item = (u32, Inst<'a>)> {
        self.annotations.iter().map(|&index| (index, self.get(index as usize)))
    }

    /// The other instructions outside the functions.
    pub fn global_instructions(&self) -> impl Iterator<Item = Inst<'a>> {
        self.globals.iter().map(|&index| self.get(index as usize))
    }

    /// The words of the functions.
    pub fn code(&self) -> &'a [u32] {
        &self.words[self.functions.first().map_or(self.words.len(), |span| self.offsets[span.start] as usize)..]
    }
}
