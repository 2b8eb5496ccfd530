//! Source text, and the way from a byte offset to its line and column.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use crate::{Error, Loc, Result};

/// Is told of bytes that are unlikely to be read again.
pub type Eviction = dyn Fn(Range<usize>) + Send + Sync;

/// One input file.
#[derive(Default)]
pub struct Source {
    name: String,
    text: Cow<'static, str>,
    line_starts: OnceLock<Vec<u32>>,
    pub(crate) eviction: Option<Box<Eviction>>,
}

impl std::fmt::Debug for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Source").field("name", &self.name).finish_non_exhaustive()
    }
}

impl Source {
    /// The largest text accepted, since a location holds its byte offset in 31 bits.
    pub const MAX_BYTES: usize = (1 << 31) - 2;

    /// A file called `name`. A leading byte order mark is dropped.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self::of(name.into(), text.into().into())
    }

    fn of(name: String, text: Cow<'static, str>) -> Self {
        let text = text.strip_prefix('\u{feff}').map(|rest| rest.to_owned().into()).unwrap_or(text);
        Self { name, text, ..Self::default() }
    }

    /// A file read as bytes, which must be UTF-8.
    pub fn from_bytes(name: &str, bytes: impl Into<Cow<'static, [u8]>>) -> Result<Self> {
        let refuse = |bytes: &[u8], error: std::str::Utf8Error| {
            let valid = Self::new(name, String::from_utf8_lossy(&bytes[..error.valid_up_to()]));
            let (line, column) = valid.line_column(valid.text.len());
            Error::new(Loc::file(name, line, column), "the input is not UTF-8 text")
        };
        let text = match bytes.into() {
            Cow::Borrowed(bytes) => str::from_utf8(bytes).map_err(|error| refuse(bytes, error))?.into(),
            Cow::Owned(bytes) => String::from_utf8(bytes).map_err(|it| refuse(it.as_bytes(), it.utf8_error()))?.into(),
        };
        Ok(Self::of(name.into(), text))
    }

    /// Has the parser report the text that it is done with, so that a mapped file need not stay in memory.
    pub fn with_eviction(self, evict: impl Fn(Range<usize>) + Send + Sync + 'static) -> Self {
        Self { eviction: Some(Box::new(evict)), ..self }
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
