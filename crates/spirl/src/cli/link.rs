//! `spirl link`, which merges SPIR-V binaries.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Arg, Command, value_parser};
use spirl::ir::{Error, Loc};
use spirl::spirv::{self, LinkOptions};

use super::flags::{self, is_on, switch};
use super::{Failure, files, terminal};

pub fn command() -> Command {
    let [_, output, threading] = flags::common();
    let inputs =
        Arg::new("input").value_name("INPUT").help("The binaries to merge").value_parser(value_parser!(PathBuf));
    Command::new("spirl link")
        .about("Merge SPIR-V binaries, resolving imports against exports")
        .args([inputs.num_args(1..).action(clap::ArgAction::Append).required(true), output, threading])
        .args([
            switch("create-library", "Keep the exports, so that the result can be linked again"),
            switch("allow-partial-linkage", "Keep the imports that nothing exports, rather than failing"),
        ])
        .after_help("Example:\n  spirl link kernel.spv library.spv -o program.spv")
}

pub fn main(arguments: Vec<OsString>) -> Result<(), Failure> {
    let matches = flags::parse(command(), arguments)?;
    let [_, output] = flags::apply_common(&matches);
    terminal::refuse_binary(&output)?;
    let import = |path: &PathBuf| {
        let in_file =
            |error: Error| Error::new(Loc::UNKNOWN, format_args!("{}: {}", files::display_name(path), error.message()));
        Ok(spirv::import(&files::read(path)?).map_err(in_file)?)
    };
    let modules = matches.get_many("input").into_iter().flatten().map(import).collect::<Result<_, Failure>>()?;
    let [create_library, allow_partial_linkage] =
        ["create-library", "allow-partial-linkage"].map(|name| is_on(&matches, name));
    let linked = spirv::link(modules, LinkOptions { create_library, allow_partial_linkage })?;
    files::write(&output, &[spirv::to_bytes(&spirl::Session::new().export(&linked)?)])
}
