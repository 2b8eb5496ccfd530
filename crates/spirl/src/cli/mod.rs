//! The command line: the only code that touches files, arguments and the terminal.

mod compile;
mod expected;
mod files;
mod flags;
mod link;
mod observe;
mod opt;
mod run;
mod translate;
mod units;

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

/// Why a run fails, as the text for standard error.
pub struct Failure(String);

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self(format!("error: {message}\n"))
    }
}

impl From<spirl::ir::Error> for Failure {
    fn from(error: spirl::ir::Error) -> Self {
        Self::located(&error, &spirl::ir::Source::default())
    }
}

impl Failure {
    /// An error in `source`.
    pub fn located(error: &spirl::ir::Error, source: &spirl::ir::Source) -> Self {
        Self(error.render(source).replace("<unknown>:0: ", ""))
    }

    /// Prints it, and returns the exit status.
    pub fn report(self) -> ExitCode {
        complain(&self.0);
        ExitCode::FAILURE
    }
}

/// Writes to standard error, where a failure has nowhere to be told.
fn complain(text: &str) {
    let _ = std::io::stderr().write_all(text.as_bytes());
}

/// A subcommand: its name, one line on it, and its entry point.
type Tool = (&'static str, &'static str, fn(Vec<OsString>) -> Result<(), Failure>);

const TOOLS: &[Tool] = &[
    ("compile", compile::ABOUT, compile::main),
    ("run", run::ABOUT, run::main),
    ("opt", opt::ABOUT, opt::main),
    ("translate", translate::ABOUT, translate::main),
    ("link", link::ABOUT, link::main),
];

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
        _ => {
            let tools = TOOLS.iter().map(|tool| clap::Command::new(tool.0).about(tool.1));
            let command = clap::Command::new("spirl").about(env!("CARGO_PKG_DESCRIPTION")).subcommands(tools);
            let command = command.subcommand_required(true).arg_required_else_help(true).disable_help_subcommand(true);
            flags::parse(command, arguments.into_iter().skip(1).collect()).map(drop)
        }
    };
    outcome.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}
