//! Mutations of whole tokens and lines of MLIR, and of whole words and instructions of SPIR-V.

use std::ops::Range;

use fastrand::Rng;

use crate::CONTEXT;

const NUMBERS: &str = "0 1 2 3 4 8 31 32 64 -1 -2 255 65536 2147483647 -2147483648 4294967296 9223372036854775807 \
                       -9223372036854775808 -9223372036854775807";
const TYPES: &str = "i0 i1 i4 i8 i16 i32 i64 i128 ui8 si32 index f16 bf16 f32 f64 f80 f8E8M0FNU f4E2M1FN none \
                     vector<f32> vector<1xi1> vector<[4]xf32> vector<4xi32> vector<2x3xf32> vector<2xindex> \
                     tensor<0xi32> tensor<?xf32> tensor<*xi32> memref<f32> memref<0xi8> memref<?x?xf32> \
                     memref<*xf32> complex<f32> !spirv.ptr<f32,Function> !spirv.struct<()>";

/// The names, numbers and scalar types of `text`. The parts of a shape such as `4x?xf32` are apart.
fn tokens(text: &[u8]) -> Vec<Range<usize>> {
    let (mut found, mut at) = (Vec::new(), 0);
    while at < text.len() {
        let is_separator = text[at] == b'x' && at > 0 && b"0123456789?*]".contains(&text[at - 1]);
        let length = |accept: fn(&u8) -> bool| 1 + text[at + 1..].iter().take_while(|&byte| accept(byte)).count();
        let length = match text[at] {
            b'0'..=b'9' | b'-' => length(u8::is_ascii_digit),
            first if !is_separator && (first.is_ascii_alphabetic() || b"%^@".contains(&first)) => {
                length(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(byte))
            }
            _ => 0,
        };
        found.extend((length > 0).then_some(at..at + length));
        at += length.max(1);
    }
    found
}

/// Something that could stand in the place of `token`.
fn alternative(text: &[u8], all: &[Range<usize>], token: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
    let name = str::from_utf8(token).ok()?;
    let pick = |rng: &mut Rng, words: &str| rng.choice(words.split_whitespace().collect::<Vec<_>>()).map(Vec::from);
    if name.parse::<i128>().is_ok() {
        return pick(rng, NUMBERS);
    }
    if TYPES.split_whitespace().any(|ty| ty == name) {
        return pick(rng, TYPES);
    }
    if let Some(def) = CONTEXT.op(name) {
        let alike = def.dialect.all_ops().filter(|other| other.operands.len() == def.operands.len());
        return rng.choice(alike.collect::<Vec<_>>()).map(|other| other.name.into());
    }
    let kind = |first: u8| if first.is_ascii_alphabetic() { b'a' } else { first };
    let alike = all.iter().filter(|other| kind(text[other.start]) == kind(token[0]));
    rng.choice(alike.collect::<Vec<_>>()).map(|other| text[other.clone()].into())
}

fn mutated_text(text: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
    let all = tokens(text);
    let chosen = rng.choice(&all)?.clone();
    let token = &text[chosen.clone()];
    match rng.u8(..8) {
        0 => {
            let mut lines: Vec<_> = text.split_inclusive(|&byte| byte == b'\n').collect();
            let (from, to) = (rng.usize(..lines.len()), rng.usize(..lines.len()));
            if rng.bool() {
                lines.insert(to, lines[from])
            } else {
                _ = lines.remove(from)
            }
            Some(lines.concat())
        }
        // Everywhere, so that types still agree.
        1..4 => {
            let (new, mut text) = (alternative(text, &all, token, rng)?, text.to_vec());
            let token = text[chosen].to_vec();
            for other in all.into_iter().rev() {
                if text[other.clone()] == token {
                    text.splice(other, new.clone());
                }
            }
            Some(text)
        }
        _ => Some([&text[..chosen.start], &alternative(text, &all, token, rng)?, &text[chosen.end..]].concat()),
    }
}

fn mutated_binary(bytes: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
    const HEADER: usize = 5;
    let words: Vec<_> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let (header, mut rest) = words.split_at_checked(HEADER)?;
    let next = || rest.split_off(..(*rest.first()? as usize >> 16).max(1)).map(<[u32]>::to_vec);
    let mut code: Vec<_> = std::iter::from_fn(next).collect();
    let (at, other) = (rng.choice(0..code.len())?, rng.choice(0..code.len())?);
    let (position, donor) = (rng.usize(..code[at].len()), *rng.choice(&code[other])?);
    match rng.u8(..8) {
        0 => _ = code.remove(at),
        1 => code.insert(at, code[other].clone()),
        2 => code.swap(at, other),
        3 => code[at].truncate(position + 1),
        4 => code[at].insert(position + 1, donor),
        5 => code[at][position] = donor,
        6 => code[at][position] = code[at][position].wrapping_add_signed(rng.i32(-2..3)),
        _ => code[at][position] = rng.u32(..=header[3]),
    }
    code.iter_mut().for_each(|words| words[0] = words[0] & 0xFFFF | (words.len() as u32) << 16);
    Some(header.iter().chain(code.iter().flatten()).flat_map(|word| word.to_le_bytes()).collect())
}

fn apply(
    mutated: fn(&[u8], &mut Rng) -> Option<Vec<u8>>,
    data: &mut [u8],
    size: usize,
    most: usize,
    seed: u32,
) -> usize {
    let mut rng = Rng::with_seed(seed.into());
    match (rng.u8(..5) > 0).then(|| mutated(&data[..size], &mut rng)).flatten().filter(|new| new.len() <= most) {
        Some(new) => {
            data[..new.len()].copy_from_slice(&new);
            new.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, most),
    }
}

/// A mutator for MLIR text. One time in five it leaves the work to libFuzzer.
pub fn text(data: &mut [u8], size: usize, most: usize, seed: u32) -> usize {
    apply(mutated_text, data, size, most, seed)
}

/// The same for SPIR-V binaries.
pub fn binary(data: &mut [u8], size: usize, most: usize, seed: u32) -> usize {
    apply(mutated_binary, data, size, most, seed)
}
