//! The command line: the only code that touches files, arguments and the terminal.

mod compile;
mod completions;
mod expected;
mod files;
mod flags;
mod link;
mod observe;
mod opt;
mod run;
mod terminal;
mod translate;
mod units;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::Command;
use terminal::complain;

/// Why a run fails, as the text for standard error.
pub struct Failure(String);

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self(format!("error: {message}\n"))
    }
}

impl From<spirl::Error> for Failure {
    fn from(error: spirl::Error) -> Self {
        Self(format!("{error}\n"))
    }
}

impl From<spirl::ir::Error> for Failure {
    fn from(error: spirl::ir::Error) -> Self {
        spirl::Error::from(error).into()
    }
}

impl Failure {
    /// Prints it, and returns the exit status.
    pub fn report(self) -> ExitCode {
        complain(&self.0);
        ExitCode::FAILURE
    }
}

/// A subcommand: its name, its flags, and its entry point.
type Tool = (&'static str, fn() -> Command, fn(Vec<OsString>) -> Result<(), Failure>);

const TOOLS: &[Tool] = &[
    ("compile", compile::command, compile::main),
    ("run", run::command, run::main),
    ("opt", opt::command_with_passes, opt::main),
    ("translate", translate::command, translate::main),
    ("link", link::command, link::main),
    ("completions", completions::command, completions::main),
];

const EXAMPLES: &str = "Examples:
  spirl compile kernel.mlir -o kernel.spv
  spirl run kernel.spv --groups 1 --arg 4xf32=1,2,3,4
  spirl translate --deserialize-spirv shader.spv
  spirl opt --help";

/// The whole command. Building it takes longer than a small job, so a job builds only its own part.
fn command() -> Command {
    let command = Command::new("spirl").about(env!("CARGO_PKG_DESCRIPTION")).after_help(EXAMPLES);
    command
        .subcommands(TOOLS.iter().map(|tool| tool.1().name(tool.0)))
        .subcommand_required(true)
        .arg_required_else_help(true)
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    // Through a link such as `mlir-opt` or `mlir-opt-22`, it is that tool.
    let program = arguments.first().and_then(|path| Path::new(path).file_name()?.to_str()?.strip_prefix("mlir-"));
    let linked = TOOLS.iter().find(|tool| program.is_some_and(|name| name.starts_with(tool.0)));
    let named = TOOLS.iter().find(|tool| arguments.get(1).is_some_and(|name| name == tool.0));
    let outcome = match (linked, named) {
        (Some(tool), _) => tool.2(arguments.split_off(1)),
        (_, Some(tool)) => tool.2(arguments.split_off(2)),
        _ => flags::parse(command(), arguments.into_iter().skip(1).collect()).map(drop),
    };
    outcome.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}
