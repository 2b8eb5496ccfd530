//! `spirl translate`, which takes the flags of `mlir-translate`.

use std::ffi::OsString;

use clap::Command;
use spirl::ir::{Module, Result};
use spirl::spirv;

use super::flags::{self, is_on, switch};
use super::units::{self, Unit};
use super::{Failure, files};

pub const ABOUT: &str = "Translate between MLIR and SPIR-V binaries, as mlir-translate does";

pub fn main(arguments: Vec<OsString>) -> Result<(), Failure> {
    let command = Command::new("spirl translate")
        .about(ABOUT)
        .args(flags::common())
        .args([switch("serialize-spirv", "Turn a spirv.module into a binary")])
        .args(units::flags())
        .args(flags::printing());
    let matches = flags::parse(command, arguments)?;
    let [input, output] = flags::apply_common(&matches);
    if !is_on(&matches, "serialize-spirv") {
        return Err("no translation was requested".to_owned().into());
    }
    units::run(&matches, files::read_source(&input)?, &output, |unit| {
        Ok(vec![spirv::to_bytes(&spirv::export(parse(unit)?.op())?)])
    })
}

fn parse(unit: &Unit) -> Result<Module> {
    spirl::ir::parse::parse(unit.context, unit.source, &unit.options)
}
