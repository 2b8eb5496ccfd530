//! Errors that carry the text that they point into.

use std::fmt;
use std::sync::Arc;

use crate::ir::{self, Diagnostic, Source};

/// The result of anything in this crate that can fail.
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// One or more errors with their notes. It displays as a compiler shows them, with source lines and carets.
#[derive(Clone)]
pub struct Error {
    error: ir::Error,
    source: Arc<Source>,
}

impl Error {
    /// Turns an error of the crates below into one that can say where in `source` it is.
    pub fn within(source: &Arc<Source>) -> impl Fn(ir::Error) -> Self + use<> {
        let source = source.clone();
        move |error| Self { error, source: source.clone() }
    }

    /// What the first error says.
    pub fn message(&self) -> &str {
        self.error.message()
    }

    /// The file, line and column of the first error, if it has a place. Both numbers count from 1.
    pub fn position(&self) -> Option<(&str, u32, u32)> {
        self.error.loc().resolve(&self.source).filter(|&(_, line, _)| line > 0)
    }

    /// All the errors and notes, in order. [`ir::Loc::resolve`] finds their places in [`Error::text`].
    pub fn diagnostics(&self) -> &[Diagnostic] {
        self.error.diagnostics()
    }

    /// The text that the locations point into.
    pub fn text(&self) -> &Source {
        &self.source
    }
}

impl From<ir::Error> for Error {
    fn from(error: ir::Error) -> Self {
        Self { error, source: Arc::default() }
    }
}

impl From<Error> for ir::Error {
    fn from(error: Error) -> Self {
        error.error
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        // MLIR's form for no place, and for a whole file, says nothing to a reader.
        let (name, text) = (self.source.name(), self.error.render(&self.source));
        let whole_file = format!("{name}:0:0: ");
        text.lines().enumerate().try_for_each(|(number, line)| {
            f.write_str(if number > 0 { "\n" } else { "" })?;
            match line.strip_prefix(&whole_file) {
                Some(rest) => write!(f, "{name}: {rest}"),
                None => f.write_str(line.strip_prefix("<unknown>:0: ").unwrap_or(line)),
            }
        })
    }
}

/// The same as [`Display`](fmt::Display), so that `main` and `unwrap` show it well.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
