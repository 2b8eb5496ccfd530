//! From a binary to a `spirv.module`.
//!
//! [`binary`] indexes the words, [`globals`] turns all that lies outside the functions into types, attributes and
//! ops, and then each function is built by itself: [`flow`] finds its constructs, and [`blocks`] fills them.

mod binary;
mod blocks;
mod constants;
mod declarations;
mod decorations;
mod flow;
mod globals;
mod graphs;
mod instructions;
mod types;

use spirl_ir::prelude::*;
use spirl_ir::{Context, LocKind, Module, verify};

use crate::{DIALECT, MAGIC};

/// Whether `bytes` start as a binary does, in either byte order.
pub fn is_binary(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC.to_le_bytes()) || bytes.starts_with(&MAGIC.to_be_bytes())
}

/// The verified `spirv.module` of a binary in either byte order. An error gives the offset of the word at fault.
pub fn import(bytes: &[u8]) -> Result<Module> {
    from_bytes(bytes, true)
}

/// As [`import`], with plain blocks for selections and loops. A shader that has any is not valid once exported again.
pub fn import_without_regions(bytes: &[u8]) -> Result<Module> {
    from_bytes(bytes, false)
}

fn from_bytes(bytes: &[u8], makes_regions: bool) -> Result<Module> {
    let (words, rest) = bytes.as_chunks();
    if !rest.is_empty() {
        return Err(damage(words.len(), "SPIR-V binary module must contain integral number of 32-bit words"));
    }
    match bytemuck::try_cast_slice(bytes) {
        Ok(aligned) => from_words(aligned, makes_regions),
        Err(_) => from_words(&words.iter().copied().map(u32::from_ne_bytes).collect::<Vec<_>>(), makes_regions),
    }
}

/// As [`import`], from words.
pub fn import_words(words: &[u32]) -> Result<Module> {
    from_words(words, true)
}

/// Which merge instructions make regions.
#[derive(Clone, Copy, PartialEq)]
enum Regions {
    None,
    /// Those that the entry of their function leads to.
    Reached,
    All,
}

fn from_words(words: &[u32], makes_regions: bool) -> Result<Module> {
    if words.first() == Some(&MAGIC.swap_bytes()) {
        return from_words(&words.iter().map(|word| word.swap_bytes()).collect::<Vec<_>>(), makes_regions);
    }
    let mut joined = Vec::new();
    let (binary, context) = (binary::Binary::new(words, &mut joined)?, Context::new([&DIALECT]));
    let build = |regions, locates_words| -> Result<Result<Module>> {
        let module = globals::build(&binary, &context, locates_words, regions)?;
        Ok(verify::verify(&context, module.op()).map(|()| module))
    };
    // Code that cannot run is exempt from the rules of nesting and dominance, so it may not fit in regions.
    if makes_regions && let Ok(Ok(module)) = build(Regions::All, false) {
        return Ok(module);
    }
    let regions = if makes_regions { Regions::Reached } else { Regions::None };
    // After a fault, build it again with each op located at its word, to say where that is.
    let error = match build(regions, false)? {
        Ok(module) => return Ok(module),
        Err(error) => build(regions, true)?.err().unwrap_or(error),
    };
    Err(damage(if let LocKind::Offset(word) = error.loc().kind() { word } else { 0 }, error.message()))
}

#[cold]
fn damage(word: usize, message: impl std::fmt::Display) -> Error {
    Error::new(Loc::UNKNOWN, format_args!("at word {word}: {message}"))
}
