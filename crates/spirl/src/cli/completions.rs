//! `spirl completions`, which prints a script for a shell.

use std::ffi::OsString;
use std::path::Path;

use clap::{Arg, Command, value_parser};
use clap_complete::Shell;

use super::{Failure, files, flags};

const EXAMPLES: &str = "Examples:
  spirl completions bash > ~/.local/share/bash-completion/completions/spirl
  spirl completions fish > ~/.config/fish/completions/spirl.fish";

pub fn command() -> Command {
    let shell = Arg::new("shell").value_name("SHELL").required(true).value_parser(value_parser!(Shell));
    Command::new("spirl completions").about("Print the completions for a shell").arg(shell).after_help(EXAMPLES)
}

pub fn main(arguments: Vec<OsString>) -> Result<(), Failure> {
    let (matches, mut script) = (flags::parse(command(), arguments)?, Vec::new());
    if let Some(&shell) = matches.get_one::<Shell>("shell") {
        clap_complete::generate(shell, &mut super::command(), "spirl", &mut script);
    }
    files::write(Path::new("-"), &[script])
}
