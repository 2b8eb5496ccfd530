//! Names and decorations.

use spirl_ir::prelude::*;

use super::binary::{Binary, IdMap, Inst};
use super::globals::Globals;
use crate::grammar::{Count, Kind, opcode};
use crate::*;

/// One decoration of an id or of one of its members.
#[derive(Clone, Copy)]
pub struct Note {
    target: u32,
    pub member: Option<u32>,
    /// The index of its instruction.
    index: u32,
}

impl Note {
    /// Its instruction, cut down to the decoration and its operands.
    #[inline]
    pub fn inst<'a>(self, binary: &Binary<'a>) -> Inst<'a> {
        let inst = binary.get(self.index as usize);
        let is_whole = matches!(inst.opcode(), opcode::Decorate | opcode::DecorateId | opcode::DecorateString);
        Inst { operands: &inst.operands[if is_whole { 1 } else { 2 }..], ..inst }
    }
}

pub struct Notes {
    pub names: IdMap<Sym>,
    pub member_names: HashMap<(u32, u32), Sym>,
    /// Sorted by target.
    decorations: Vec<Note>,
}

impl Notes {
    pub fn new(binary: &Binary) -> Result<Self> {
        let (names, member_names) = (IdMap::new(), HashMap::new());
        let decorations = Vec::with_capacity(binary.annotations().size_hint().0);
        let (mut notes, mut groups) = (Self { names, member_names, decorations }, Vec::new());
        for (index, inst) in binary.annotations() {
            match inst.opcode() {
                opcode::Name => {
                    let name = Some(inst.string(1)?.0).filter(|name| !name.is_empty());
                    name.into_iter().for_each(|name| notes.names.insert(inst.operands[0], name));
                }
                opcode::MemberName => _ = notes.member_names.insert(inst.first::<2>()?.into(), inst.string(2)?.0),
                opcode::Decorate | opcode::DecorateId | opcode::DecorateString => {
                    notes.decorations.push(Note { target: inst.first::<2>()?[0], member: None, index });
                }
                opcode::MemberDecorate | opcode::MemberDecorateString | opcode::MemberDecorateIdEXT => {
                    let [target, member, _] = inst.first()?;
                    notes.decorations.push(Note { target, member: Some(member), index });
                }
                opcode::GroupDecorate | opcode::GroupMemberDecorate => groups.push(inst),
                _ => {}
            }
        }
        notes.decorations.sort_by_key(|note| note.target);
        let mut copies = Vec::new();
        for inst in groups {
            let group = notes.of(inst.first::<1>()?[0]);
            if copies.len() + group.len() * inst.operands.len() > 1 << 22 {
                return Err(inst.error("makes too many decorations"));
            }
            for target in inst.operands[1..].chunks(if inst.opcode() == opcode::GroupDecorate { 1 } else { 2 }) {
                copies.extend(group.iter().map(|&note| Note {
                    target: target[0],
                    member: target.get(1).copied(),
                    ..note
                }));
            }
        }
        if !copies.is_empty() {
            notes.decorations.extend(copies);
            notes.decorations.sort_by_key(|note| note.target);
        }
        Ok(notes)
    }

    /// Each id that has decorations, with them.
    pub fn decorated(&self) -> impl Iterator<Item = (u32, &[Note])> {
        self.decorations.chunk_by(|a, b| a.target == b.target).map(|run| (run[0].target, run))
    }

    pub fn of(&self, id: u32) -> &[Note] {
        let rest = &self.decorations[self.decorations.partition_point(|note| note.target < id)..];
        &rest[..rest.partition_point(|note| note.target == id)]
    }
}

impl<'a> Globals<'a> {
    /// The kind of each of `notes` and its operands, with those of one kind run together.
    fn gather(&mut self, notes: &[Note]) -> Result<Vec<(Decoration, Vec<Attr>)>> {
        let mut all: Vec<(Decoration, Vec<Attr>)> = Vec::new();
        for note in notes {
            let inst = note.inst(self.binary);
            let operands = self.attr_operands(inst, &[(Kind::Enum(Decoration::KIND), Count::One)])?;
            let kind = Decoration(inst.operands[0]);
            match all.iter_mut().find(|entry| entry.0 == kind) {
                Some(entry) if entry.1 == operands[1..] => {}
                Some(entry) => entry.1.extend(&operands[1..]),
                None => all.push((kind, operands[1..].to_vec())),
            }
        }
        Ok(all)
    }

    /// These decorations as a type holds them.
    pub fn type_decorations(&mut self, notes: &[Note]) -> Result<Vec<Decorated>> {
        let decorated = |(kind, operands): (Decoration, Vec<Attr>)| {
            let built_in =
                operands.first().and_then(|it| BuiltIn::named(&it.as_str()?)).filter(|_| kind == Decoration::BuiltIn);
            Decorated { kind, value: built_in.map(|it| Attr::i64(it.0.into())).or(one_or_all(operands)) }
        };
        Ok(self.gather(notes)?.into_iter().map(decorated).collect())
    }

    /// These decorations as the attributes of an op, in a dictionary.
    pub fn op_decorations(&mut self, notes: &[Note]) -> Result<Attr> {
        // Most of those in the functions are one decoration without operands.
        if let ([only], Some((last, known))) = (notes, self.last_decoration)
            && *only.inst(self.binary).operands == [last]
        {
            return Ok(known);
        }
        let key: Few<_> = notes.iter().map(|note| note.inst(self.binary).operands).collect();
        let only = if let [&[kind]] = key[..] { Some(kind) } else { None };
        let attrs = match self.known_decorations.get(&key) {
            Some(&known) => known,
            None => {
                let entries = self.gather(notes)?.into_iter();
                let attrs = Attr::dict(entries.map(|(kind, operands)| (kind.attr_name(), attribute(kind, operands))));
                *self.known_decorations.entry(key).or_insert(attrs)
            }
        };
        self.last_decoration = only.map(|kind| (kind, attrs));
        Ok(attrs)
    }
}

fn one_or_all(operands: Vec<Attr>) -> Option<Attr> {
    if operands.len() > 1 { Some(Attr::array(operands)) } else { operands.first().copied() }
}

/// The value that MLIR gives the attribute of a decoration with these operands.
fn attribute(kind: Decoration, operands: Vec<Attr>) -> Attr {
    let case = |def: &'static EnumDef, name: Attr| Some(def.attr(def.parse(&name.as_str()?)?));
    let records = |def| {
        let record = |pair: &[Attr; 2]| Record::attr(&kind.attr_name(), [Some(pair[0]), case(def, pair[1])]);
        Some(Attr::array(operands.as_chunks().0.iter().map(record)))
    };
    let as_word = |it: &Attr| it.as_i64().filter(|_| !kind.has_ids()).map_or(*it, |word| Attr::i32(word as i32));
    let value = match (kind, &operands[..]) {
        (Decoration::FPFastMathMode, &[flags]) => case(FPFastMathMode::DEF, flags),
        (Decoration::FPRoundingMode, &[mode]) => case(FPRoundingMode::DEF, mode),
        (Decoration::LinkageAttributes, &[name, linkage]) => {
            Some(Record::attr("linkage_attributes", [Some(name), case(LinkageType::DEF, linkage)]))
        }
        (Decoration::CacheControlLoadINTEL, _) => records(LoadCacheControl::DEF),
        (Decoration::CacheControlStoreINTEL, _) => records(StoreCacheControl::DEF),
        _ => one_or_all(operands.iter().map(as_word).collect()),
    };
    value.unwrap_or_else(Attr::unit)
}
