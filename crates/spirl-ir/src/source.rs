//! Source text, and the way from a byte offset to its line and column.

use std::ops::Range;
use std::sync::OnceLock;

use crate::{Error, Loc, Result};

/// One input file.
#[derive(Debug, Default)]
pub struct Source {
    name: String,
    text: String,
    line_starts: OnceLock<Vec<u32>>,
}

impl Source {
    /// The largest text accepted, since a location holds its byte offset in 31 bits.
    pub const MAX_BYTES: usize = (1 << 31) - 2;

    /// A file called `name`. A leading byte order mark is dropped.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        let mut text = text.into();
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        Self { name: name.into(), text, line_starts: OnceLock::new() }
    }

    /// A file read as bytes, which must be UTF-8.
    pub fn from_bytes(name: &str, bytes: Vec<u8>) -> Result<Self> {
        String::from_utf8(bytes).map(|text| Self::new(name, text)).map_err(|error| {
            let valid = String::from_utf8_lossy(&error.as_bytes()[..error.utf8_error().valid_up_to()]);
            let (line, column) = Self::new(name, &*valid).line_column(valid.len());
            Error::new(Loc::file(name, line, column), "the input is not UTF-8 text")
        })
    }

    /// The file's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The file's text.
    pub fn text(&self) -> &str {
        &self.text
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let breaks = memchr::memchr_iter(b'\n', self.text.as_bytes());
            std::iter::once(0).chain(breaks.map(|at| at as u32 + 1)).collect()
        })
    }

    /// The line and byte column of `offset`, both counted from 1.
    pub fn line_column(&self, offset: usize) -> (u32, u32) {
        let starts = self.line_starts();
        let line = starts.partition_point(|&start| start as usize <= offset);
        (line as u32, offset as u32 - starts[line - 1] + 1)
    }

    /// The bytes of line `number`, without its line break.
    pub fn line_range(&self, number: u32) -> Option<Range<usize>> {
        let start = *self.line_starts().get(number.checked_sub(1)? as usize)? as usize;
        let end = self.line_starts().get(number as usize).map_or(self.text.len(), |&next| next as usize - 1);
        Some(start..end - usize::from(self.text[start..end].ends_with('\r')))
    }
}
