//! Running a tool on each unit of its input: `--split-input-file`, `--verify-diagnostics` and how errors are shown.

use std::io;
use std::ops::Range;
use std::path::Path;

use clap::{Arg, ArgMatches};
use spirl::ir::parse::ParseOptions;
use spirl::ir::{Context, Diagnostic, Module, Result, Severity};

use super::flags::{is_on, switch, valued};
use super::{Failure, complain, expected, files};

const SPLIT_MARKER: &str = "// -----";

/// The flags that say how the input is read and judged.
pub fn flags() -> [Arg; 7] {
    let optional_value = |arg: Arg, default| arg.num_args(0..=1).require_equals(true).default_missing_value(default);
    [
        switch("allow-unregistered-dialect", "Accept ops, types and attributes of unknown dialects"),
        switch("no-implicit-module", "Take the input's one op as the top-level op"),
        optional_value(
            valued("split-input-file", "MARKER", "Handle each part between markers by itself"),
            SPLIT_MARKER,
        ),
        valued("output-split-marker", "MARKER", "The line between the outputs of the parts"),
        optional_value(
            valued("verify-diagnostics", "LEVEL", "Compare diagnostics with the expected-* comments"),
            "all",
        )
        .value_parser(["all", "only-expected"]),
        switch("mlir-disable-diagnostic-notes", "Show no notes after an error"),
        switch("mlir-print-op-on-diagnostic", "Show the op that an error is about [default: true]"),
    ]
}

/// One part of the input, and what is made of it.
pub struct Unit<'a> {
    pub context: &'a Context,
    pub matches: &'a ArgMatches,
    pub input: &'a files::Input,
    pub options: ParseOptions,
    /// Warnings and remarks.
    pub diagnostics: Vec<Diagnostic>,
    /// Whether the process ends after this unit, so that freeing its IR would be wasted time.
    pub is_last: bool,
}

impl Unit<'_> {
    /// Its verified IR.
    pub fn load(&self) -> Result<Module> {
        self.input.load(self.context, &self.options)
    }

    /// Frees `module`, unless the process is about to end.
    pub fn release(&self, module: Module) {
        if self.is_last {
            std::mem::forget(module);
        }
    }
}

/// Writes what a unit comes to.
pub type Output<'a> = Box<dyn Fn(&mut files::Sink) -> io::Result<()> + 'a>;

fn ranges(text: &str, marker: Option<&String>) -> Vec<Range<usize>> {
    let mut start = 0;
    let cuts =
        marker.filter(|marker| !marker.is_empty()).into_iter().flat_map(|marker| text.match_indices(marker.as_str()));
    // A longer row of dashes is a comment's rule, not a marker.
    let cuts = cuts.filter(|(at, marker)| !text[at + marker.len()..].starts_with('-')).chain([(text.len(), "")]);
    cuts.map(|(at, marker)| std::mem::replace(&mut start, at + marker.len())..at).collect()
}

/// Runs `work` on each unit of the input and writes what it returns. Standard output also gets the units that
/// succeeded beside one that failed; a file is written only if all did.
pub fn run<'a>(
    matches: &ArgMatches,
    input: files::Input,
    output: &Path,
    work: impl Fn(&mut Unit) -> Result<Output<'a>>,
) -> Result<(), Failure> {
    let mut context = spirl::context();
    context.allow_unregistered = is_on(matches, "allow-unregistered-dialect");
    let (source, verification) = (&input.source, matches.get_one::<String>("verify-diagnostics"));
    let shows_ops = verification.is_none() && matches.get_one("mlir-print-op-on-diagnostic") != Some(&false);
    let separator = matches.get_one::<String>("output-split-marker").map_or(SPLIT_MARKER, String::as_str);
    let ranges = ranges(source.text(), matches.get_one("split-input-file"));
    // The last unit is written as it is printed, so that its text is never held whole.
    let (mut earlier, mut last, mut failed) = (Vec::new(), None, false);
    for (index, range) in ranges.iter().enumerate() {
        if index > 0 && !separator.is_empty() {
            earlier.extend(format!("{separator}\n").bytes());
        }
        let options =
            ParseOptions { no_implicit_module: is_on(matches, "no-implicit-module"), range: Some(range.clone()) };
        let mut unit = Unit {
            context: &context,
            matches,
            input: &input,
            options,
            diagnostics: Vec::new(),
            is_last: index + 1 == ranges.len(),
        };
        match work(&mut unit) {
            Ok(output) if unit.is_last => last = Some(output),
            Ok(output) => output(&mut earlier).map_err(|error| error.to_string())?,
            Err(error) => unit.diagnostics.extend_from_slice(error.diagnostics()),
        }
        let mut shown = unit.diagnostics;
        shown.retain(|diagnostic| shows_ops || diagnostic.severity != Severity::CurrentOp);
        if is_on(matches, "mlir-disable-diagnostic-notes") {
            shown.retain(|diagnostic| !matches!(diagnostic.severity, Severity::Note | Severity::CurrentOp));
        }
        if let Some(level) = verification {
            shown = expected::mismatches(source, range.clone(), &shown, level == "all");
        }
        failed |= shown.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
        complain(&Diagnostic::render_all(&shown, source));
    }
    if !failed || files::is_standard(output) {
        files::write_with(output, |out| {
            out.write_all(&earlier).and_then(|()| last.iter().try_for_each(|last| last(out)))
        })?;
    }
    // The process ends next.
    std::mem::forget((last, input));
    if failed { Err(Failure(String::new())) } else { Ok(()) }
}
