//! The one writer and the one reader of operands, which follow the grammar between attributes and words.
//!
//! As an attribute, a word is an integer, an enumerant or an opcode is its name in a string, and an id is a symbol, a
//! type, a constant or a string.

use std::borrow::Cow;
use std::iter::Peekable;

use smallvec::SmallVec;
use spirl_ir::{Attr, AttrKind, Float, FloatKind, Sym, Type, Value};

use super::{CORE, Count, Kind, Row, debug_info_set};

/// An operand as the IR holds it.
#[derive(Clone, Copy)]
pub enum Item {
    Value(Value),
    Attr(Attr),
}

/// An operand on its way to the binary.
#[derive(Clone, Copy)]
pub enum Piece {
    Word(u32),
    String(Sym),
    Id(Item),
}

/// An operand on its way from the binary.
#[derive(Clone, Copy)]
pub enum Read {
    Literal(Attr),
    Id(u32),
}

pub type Pieces = SmallVec<Piece, 8>;

/// The operands of `row`. Those of an extended instruction follow from its set and number, and else are all ids.
pub fn of_instruction(row: &'static Row, set: Option<Sym>, number: Option<u32>) -> Cow<'static, [(Kind, Count)]> {
    match set.filter(|_| row.name == "ExtInst").and_then(|set| debug_info_set(set)?.get(number?)) {
        Some(extended) => [&row.operands[..2], &extended.operands].concat().into(),
        None => row.operands[..].into(),
    }
}

/// The pieces for `items`, which are all the operands of the instruction `row`.
pub fn write_instruction(row: &'static Row, items: impl Iterator<Item = Item> + Clone) -> Result<Pieces, String> {
    let attr = |index| if let Some(Item::Attr(attr)) = items.clone().nth(index) { Some(attr) } else { None };
    write(&of_instruction(row, attr(0).and_then(Attr::as_str), attr(1).and_then(word_of)), items)
}

/// The pieces for all of `items`.
pub fn write(operands: &[(Kind, Count)], items: impl IntoIterator<Item = Item>) -> Result<Pieces, String> {
    let mut items = items.into_iter().peekable();
    let pieces = write_some(operands, &mut items)?;
    items.peek().map_or(Ok(pieces), |_| Err("has too many operands".into()))
}

/// The pieces for as many of `items` as `operands` take.
pub fn write_some(
    operands: &[(Kind, Count)],
    items: &mut Peekable<impl Iterator<Item = Item>>,
) -> Result<Pieces, String> {
    let mut pieces = Pieces::new();
    for &(kind, count) in operands {
        let mut is_due = count == Count::One || items.peek().is_some();
        while is_due {
            write_one(kind, items, &mut pieces)?;
            is_due = count == Count::Many && items.peek().is_some();
        }
    }
    Ok(pieces)
}

/// The word in an integer attribute, which may be signed or unsigned.
pub fn word_of(attr: Attr) -> Option<u32> {
    attr.as_i64().and_then(|value| u32::try_from(value).ok().or(i32::try_from(value).ok().map(i32::cast_unsigned)))
}

fn write_one(kind: Kind, items: &mut Peekable<impl Iterator<Item = Item>>, out: &mut Pieces) -> Result<(), String> {
    if let Kind::Pair(kinds) = kind {
        return kinds.iter().try_for_each(|&kind| write_one(kind, items, out));
    }
    let item = items.next().ok_or("has too few operands")?;
    let attr = if let Item::Attr(attr) = item { Some(attr) } else { None };
    let wrong = |wanted: &str| {
        format!("needs {wanted} where it has {}", attr.map_or("a value".into(), |attr| attr.to_string()))
    };
    let text = attr.and_then(Attr::as_str);
    match kind {
        Kind::Integer => out.push(Piece::Word(attr.and_then(word_of).ok_or_else(|| wrong("a 32-bit literal"))?)),
        Kind::Float => {
            let float = attr.and_then(Attr::as_float).ok_or_else(|| wrong("a float literal"))?;
            out.push(Piece::Word(float.convert(FloatKind::F32).0.bits() as u32));
        }
        Kind::String => out.push(Piece::String(text.ok_or_else(|| wrong("a string"))?)),
        Kind::Opcode => {
            let row = text.and_then(|name| CORE.named(&name)).filter(|row| row.class != "Constant-Creation");
            let row = row.ok_or_else(|| wrong("the name of an operation"))?;
            out.push(Piece::Word(row.number));
            out.extend(write_some(&row.operands, items)?);
        }
        Kind::Enum(kind) => {
            let value = (text.and_then(|name| kind.def.parse(&name)))
                .or_else(|| kind.def.value(attr?).or(word_of(attr?).filter(|&word| kind.def.is_valid(word))))
                .ok_or_else(|| wrong(&format!("a case of {}", kind.name)))?;
            out.push(Piece::Word(value));
            for row in kind.rows(value) {
                out.extend(write_some(&row.operands, items)?);
            }
        }
        Kind::Id | Kind::IdOf(_) | Kind::Pair(_) => out.push(Piece::Id(item)),
    }
    Ok(())
}

/// The operands in all of `words`.
pub fn read(operands: &[(Kind, Count)], mut words: &[u32]) -> Result<SmallVec<Read, 8>, String> {
    let mut out = SmallVec::new();
    read_some(operands, &mut words, &mut out)?;
    if words.is_empty() { Ok(out) } else { Err("has too many operands".into()) }
}

/// Takes a string off the front of `words`.
pub fn read_string(words: &mut &[u32]) -> Result<Sym, String> {
    let mut bytes = words.iter().flat_map(|word| word.to_le_bytes());
    let length = bytes.clone().position(|byte| byte == 0).ok_or("has a string without an end")?;
    let text = Sym::from_bytes(&bytes.by_ref().take(length).collect::<SmallVec<u8, 64>>());
    *words = &words[length / 4 + 1..];
    Ok(text)
}

fn read_some(operands: &[(Kind, Count)], words: &mut &[u32], out: &mut SmallVec<Read, 8>) -> Result<(), String> {
    for &(kind, count) in operands {
        let mut is_due = count == Count::One || !words.is_empty();
        while is_due {
            read_one(kind, words, out)?;
            is_due = count == Count::Many && !words.is_empty();
        }
    }
    Ok(())
}

fn read_one(kind: Kind, words: &mut &[u32], out: &mut SmallVec<Read, 8>) -> Result<(), String> {
    let mut word = || words.split_off_first().copied().ok_or("has too few operands");
    match kind {
        Kind::Id | Kind::IdOf(_) => out.push(Read::Id(word()?)),
        Kind::Integer => out.push(Read::Literal(Attr::i64(word()?.into()))),
        Kind::Float => {
            let float = Float::from_bits(FloatKind::F32, word()?.into());
            out.push(Read::Literal(Attr::new(AttrKind::Float(Type::F32, float))));
        }
        Kind::String => out.push(Read::Literal(Attr::string(read_string(words)?))),
        Kind::Pair(kinds) => kinds.iter().try_for_each(|&kind| read_one(kind, words, out))?,
        Kind::Opcode => {
            let row = CORE.get(word()?).filter(|row| row.class != "Constant-Creation");
            let row = row.ok_or("names no operation")?;
            out.push(Read::Literal(Attr::string(row.name)));
            read_some(&row.operands, words, out)?;
        }
        Kind::Enum(kind) => {
            let value = word()?;
            if !kind.def.is_valid(value) {
                return Err(format!("has the unknown {} {value}", kind.name));
            }
            out.push(Read::Literal(Attr::string(&*kind.def.spell(value))));
            kind.rows(value).try_for_each(|row| read_some(&row.operands, words, out))?;
        }
    }
    Ok(())
}
