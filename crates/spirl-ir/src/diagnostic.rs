//! Errors as values with locations, and their `file:line:col: error: …` form.

use std::fmt::{self, Write};

use crate::{Loc, LocKind, Source};

/// The result of anything that can report an [`Error`].
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// How serious a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The run fails.
    Error,
    /// The run goes on.
    Warning,
    /// Information that was asked for.
    Remark,
    /// More about the diagnostic before it.
    Note,
    /// A note that shows the op at fault. `--verify-diagnostics` does not see these.
    CurrentOp,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Remark => "remark",
            Self::Note | Self::CurrentOp => "note",
        })
    }
}

/// One message at one location.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// How serious it is.
    pub severity: Severity,
    /// Where it points.
    pub loc: Loc,
    /// What it says.
    pub message: String,
}

/// A failure: one or more errors in the order found, each followed by its notes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Report>);

/// Boxed so that a `Result` on the hot path is one word.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Report(Vec<Diagnostic>);

impl Error {
    /// An error at `loc`.
    #[cold]
    #[inline(never)]
    pub fn new(loc: Loc, message: impl fmt::Display) -> Self {
        Self(Box::new(Report(Vec::new()))).with(Severity::Error, loc, message)
    }

    /// Adds a diagnostic of any severity.
    #[cold]
    pub fn with(mut self, severity: Severity, loc: Loc, message: impl fmt::Display) -> Self {
        self.0.0.push(Diagnostic { severity, loc, message: message.to_string() });
        self
    }

    /// Adds a diagnostic just after the first.
    pub(crate) fn insert_note(self, severity: Severity, loc: Loc, message: impl fmt::Display) -> Self {
        let mut error = self.with(severity, loc, message);
        error.0.0[1..].rotate_right(1);
        error
    }

    /// Adds a note.
    pub fn note(self, loc: Loc, message: impl fmt::Display) -> Self {
        self.with(Severity::Note, loc, message)
    }

    /// Adds the diagnostics of a later error.
    pub fn and(mut self, later: Error) -> Self {
        self.0.0.extend(later.0.0);
        self
    }

    /// Every success, or every error joined in order.
    pub fn collect<T>(results: impl IntoIterator<Item = Result<T>>) -> Result<Vec<T>> {
        let mut values = Vec::new();
        let errors = results.into_iter().filter_map(|result| result.map(|value| values.push(value)).err());
        errors.reduce(Self::and).map_or(Ok(values), Err)
    }

    /// The errors and notes, in order.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0.0
    }

    /// The first error's message.
    pub fn message(&self) -> &str {
        &self.0.0[0].message
    }

    /// The first error's location.
    pub fn loc(&self) -> Loc {
        self.0.0[0].loc
    }

    /// The text for a terminal, with source lines and carets.
    pub fn render(&self, source: &Source) -> String {
        Diagnostic::render_all(self.diagnostics(), source)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl std::error::Error for Error {}

impl Diagnostic {
    /// The text for a terminal. A note at the location of the diagnostic before it does not repeat the line.
    pub fn render_all(diagnostics: &[Diagnostic], source: &Source) -> String {
        let mut out = String::new();
        let mut previous = None;
        for Diagnostic { severity, loc, message } in diagnostics {
            let is_note = matches!(severity, Severity::Note | Severity::CurrentOp);
            render(&mut out, source, *loc, *severity, message, !is_note || previous != Some(loc));
            previous = Some(loc);
            let mut frame = *loc;
            while let (LocKind::CallSite(_, caller), false) = (frame.kind(), is_note) {
                render(&mut out, source, caller, Severity::Note, "called from", true);
                frame = caller;
            }
        }
        out
    }
}

fn render(out: &mut String, source: &Source, loc: Loc, severity: Severity, message: &str, show_line: bool) {
    /// How much of a long line is shown on each side of the caret.
    const CONTEXT: usize = 400;
    let Some((file, line, column)) = loc.resolve(source) else {
        let _ = match loc {
            Loc::UNKNOWN => writeln!(out, "<unknown>:0: {severity}: {message}"),
            _ => writeln!(out, "<unknown>:0: {severity}: {}: {message}", crate::Attr::loc(loc)),
        };
        return;
    };
    let _ = writeln!(out, "{file}:{line}:{column}: {severity}: {message}");
    if let Some(range) = source.line_range(line).filter(|_| show_line && file == source.name() && column > 0) {
        let text = &source.text()[range];
        let caret = text.floor_char_boundary(column as usize - 1);
        let shown = text.floor_char_boundary(caret.saturating_sub(CONTEXT))..text.floor_char_boundary(caret + CONTEXT);
        let margin: String = text[shown.start..caret].chars().map(|c| if c == '\t' { c } else { ' ' }).collect();
        let _ = writeln!(out, "{}\n{margin}^", &text[shown]);
    }
}

/// The candidate that a misspelt `name` most likely meant, if any is close.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let plausible = candidates.into_iter().filter(|candidate| candidate.len().abs_diff(name.len()) <= 8);
    let scored = plausible.map(|candidate| (strsim::osa_distance(name, candidate), candidate));
    scored.min().filter(|(distance, _)| *distance <= name.len().div_ceil(3)).map(|(_, candidate)| candidate)
}

/// Returns `op.error(…)` from the enclosing function unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $op:expr, $($message:tt)+) => {
        if !$condition {
            return Err($op.error(format_args!($($message)+)));
        }
    };
}

/// Returns `None` from the enclosing fold or rewrite unless the condition holds.
#[macro_export]
macro_rules! require {
    ($condition:expr) => {
        bool::then_some($condition, ())?
    };
}
