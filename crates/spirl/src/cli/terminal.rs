//! What differs when a person is reading: diagnostics get colour, and binaries are not written.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use anstream::{AutoStream, ColorChoice};
use clap::builder::styling::{AnsiColor, Style};
use regex_lite::{Captures, Regex};

use super::{Failure, files};

/// `text` with the place, the severity and the caret of each diagnostic in colour.
fn coloured(text: &str) -> String {
    let pattern =
        Regex::new(r"(?m)^(?:(.*?:\d+: )?(error|warning|remark|note):|([ \t]*\^)$)").expect("the pattern is valid");
    let paint = |found: &Captures| {
        let [place, severity, caret] = [1, 2, 3].map(|group| found.get(group).map_or("", |part| part.as_str()));
        let colour = match severity {
            "error" => AnsiColor::Red,
            "warning" => AnsiColor::Magenta,
            "" => AnsiColor::Green,
            _ => AnsiColor::Cyan,
        };
        let (bold, colour, colon) =
            (Style::new().bold(), colour.on_default().bold(), if caret.is_empty() { ":" } else { "" });
        format!("{bold}{place}{colour}{severity}{colon}{caret}{colour:#}")
    };
    pattern.replace_all(text, paint).into_owned()
}

/// Writes to standard error, where a failure has nowhere to be told.
pub fn complain(text: &str) {
    let mut out = io::stderr();
    let is_plain = text.is_empty() || AutoStream::choice(&out) == ColorChoice::Never;
    let _ = if is_plain { out.write_all(text.as_bytes()) } else { out.write_all(coloured(text).as_bytes()) };
}

/// Fails if a binary that is written to `path` would go to a terminal.
pub fn refuse_binary(path: &Path) -> Result<(), Failure> {
    if files::is_standard(path) && io::stdout().is_terminal() {
        return Err("the output is binary, so it is not written to a terminal; name a file with -o".to_owned().into());
    }
    Ok(())
}
