//! Flags in LLVM's style, and the ones that several tools share.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use clap::{Arg, ArgMatches, Command, ValueHint, value_parser};
use spirl::ir::{PrintOptions, parallel};

use super::Failure;

/// The name and any value of `-name=value` or `--name=value`.
pub fn split(argument: &OsString) -> Option<(&str, Option<&str>)> {
    let flag = argument.to_str()?.strip_prefix('-')?;
    let flag = flag.strip_prefix('-').unwrap_or(flag);
    Some(flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value))))
}

/// Parses `arguments`, where a long flag may have one dash or two. Help and the version end the process.
pub fn parse(command: Command, arguments: Vec<OsString>) -> Result<ArgMatches, Failure> {
    let mut is_literal = false;
    let normalized = arguments.into_iter().map(|argument| {
        is_literal |= argument == "--";
        match split(&argument).filter(|_| !is_literal) {
            Some(("o", value)) => ["-o", value.map_or("", |_| "="), value.unwrap_or_default()].concat().into(),
            Some((name, value)) if name.len() > 1 && name.starts_with(|c: char| c.is_ascii_alphabetic()) => {
                ["--", name, value.map_or("", |_| "="), value.unwrap_or_default()].concat().into()
            }
            _ => argument,
        }
    });
    let command = command.version(env!("CARGO_PKG_VERSION")).no_binary_name(true).args_override_self(true);
    let parsed = command.try_get_matches_from(normalized);
    parsed.map_err(|error| if error.use_stderr() { Failure(error.to_string()) } else { error.exit() })
}

/// A flag that may also be written `--name=true` or `--name=false`.
pub fn switch(name: &'static str, help: &'static str) -> Arg {
    let flag = Arg::new(name).long(name).help(help).num_args(0..=1).require_equals(true).default_missing_value("true");
    flag.value_parser(BoolishValueParser::new()).value_name("BOOL").hide_possible_values(true)
}

/// A flag with a value.
pub fn valued(name: &'static str, value: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).value_name(value).help(help)
}

/// Whether the switch `name` is on.
pub fn is_on(matches: &ArgMatches, name: &str) -> bool {
    matches.get_one(name).copied().unwrap_or_default()
}

/// The input file, the output file, and the use of threads.
pub fn common() -> [Arg; 3] {
    let path = |arg: Arg| arg.value_parser(value_parser!(PathBuf)).value_hint(ValueHint::FilePath).default_value("-");
    [
        path(Arg::new("input").value_name("INPUT").help("The file to read, or - for standard input")),
        path(Arg::new("output").short('o').value_name("OUTPUT").help("The file to write, or - for standard output")),
        switch("mlir-disable-threading", "Use one thread"),
    ]
}

/// Applies the flag on threads, and returns the input.
pub fn apply_input(matches: &ArgMatches) -> PathBuf {
    parallel::set_enabled(!is_on(matches, "mlir-disable-threading"));
    matches.get_one("input").cloned().unwrap_or_default()
}

/// Applies the flags of [`common`], and returns the input and the output.
pub fn apply_common(matches: &ArgMatches) -> [PathBuf; 2] {
    [apply_input(matches), matches.get_one("output").cloned().unwrap_or_default()]
}

/// The flags that say how IR is printed.
pub fn printing() -> [Arg; 12] {
    let count = |name, help| valued(name, "N", help).value_parser(value_parser!(i64)).allow_negative_numbers(true);
    [
        switch("mlir-print-op-generic", "Print every op in generic form"),
        switch("mlir-print-debuginfo", "Print locations"),
        switch("mlir-pretty-debuginfo", "Print locations in a shorter form, which cannot be read back"),
        switch("mlir-use-nameloc-as-prefix", "Name each value after the name in its location"),
        switch("mlir-print-value-users", "Say in comments where each value is used"),
        switch("mlir-print-local-scope", "Print no aliases"),
        switch("mlir-print-unique-ssa-ids", "Number values across the whole file"),
        switch("mlir-print-skip-regions", "Print {...} for each region"),
        switch("mlir-print-assume-verified", "Accepted for compatibility: IR is never verified again to be printed"),
        count("mlir-elide-elementsattrs-if-larger", "Leave out constants with more elements than this"),
        count("mlir-elide-resource-strings-if-larger", "Leave out resources with more characters than this"),
        count("mlir-print-elementsattrs-with-hex-if-larger", "Print larger constants in hex [default: 100; -1: never]"),
    ]
}

/// What the flags of [`printing`] say.
pub fn print_options(matches: &ArgMatches) -> PrintOptions {
    let count = |name| matches.get_one::<i64>(name).map(|&count| usize::try_from(count).ok());
    PrintOptions {
        generic: is_on(matches, "mlir-print-op-generic"),
        debug_info: is_on(matches, "mlir-print-debuginfo"),
        pretty_locations: is_on(matches, "mlir-pretty-debuginfo"),
        names_from_locations: is_on(matches, "mlir-use-nameloc-as-prefix"),
        value_users: is_on(matches, "mlir-print-value-users"),
        elide_resources_over: count("mlir-elide-resource-strings-if-larger").flatten(),
        local_scope: is_on(matches, "mlir-print-local-scope"),
        unique_ids: is_on(matches, "mlir-print-unique-ssa-ids"),
        skip_regions: is_on(matches, "mlir-print-skip-regions"),
        elide_elements_over: count("mlir-elide-elementsattrs-if-larger").flatten(),
        hex_elements_over: count("mlir-print-elementsattrs-with-hex-if-larger")
            .unwrap_or(PrintOptions::default().hex_elements_over),
    }
}
