//! Reading the input, and writing the output so that a failure leaves an existing file as it was.

use std::borrow::Cow;
use std::fs;
use std::io::{self, Read, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use memmap2::{Mmap, MmapOptions, UncheckedAdvice};
use spirl::ir::parse::{ParseOptions, parse};
use spirl::ir::{self, Context, Module, Source};

use super::Failure;

/// Whether `path` stands for standard input or output.
pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// The name that diagnostics give the input.
pub fn display_name(path: &Path) -> String {
    if is_standard(path) { "<stdin>".into() } else { path.display().to_string() }
}

/// The size from which a file is mapped. Copying it would take a tenth of the time, and stay in memory.
const LARGE_FILE: u64 = 1 << 20;

/// The bytes of a file, or of standard input.
pub fn read(path: &Path) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    let read = if is_standard(path) { io::stdin().read_to_end(&mut bytes).map(|_| bytes) } else { fs::read(path) };
    read.map_err(|error| cannot_open(path, &error))
}

fn cannot_open(path: &Path, error: &io::Error) -> Failure {
    format!("cannot open input file '{}': {error}", display_name(path)).into()
}

/// A mapping of the file at `path` for the rest of the process, and a way to drop parts of it from memory.
#[allow(unsafe_code)]
fn map(path: &Path) -> io::Result<(&'static [u8], impl Fn(Range<usize>) + Send + Sync + use<>)> {
    // SAFETY: as for any compiler, the input must not change during the run. Output replaces a file, never rewrites it.
    let mapping: &Mmap = Box::leak(Box::new(unsafe { MmapOptions::new().populate().map(&fs::File::open(path)?) }?));
    // SAFETY: pages of a file that are dropped come back unchanged when they are next read.
    let evict = |bytes: Range<usize>| unsafe {
        _ = mapping.unchecked_advise_range(UncheckedAdvice::DontNeed, bytes.start, bytes.len());
    };
    Ok((mapping, evict))
}

/// What a tool reads: MLIR text, or a SPIR-V binary, whose source then has a name and no text.
pub struct Input {
    pub source: Arc<Source>,
    pub binary: Option<Cow<'static, [u8]>>,
}

impl Input {
    /// The verified IR of the text, or of the binary as its text would give it.
    pub fn load(&self, context: &Context, options: &ParseOptions) -> ir::Result<Module> {
        let Some(binary) = &self.binary else { return parse(context, &self.source, options) };
        spirl::spirv::import(binary).map(|module| if options.no_implicit_module { module } else { module.wrapped() })
    }
}

/// The contents of a file, or of standard input: a binary if it starts as one or `is_binary` says so.
pub fn read_input(path: &Path, is_binary: bool) -> Result<Input, Failure> {
    let size = if is_standard(path) { 0 } else { fs::metadata(path).map_or(0, |file| file.len()) };
    if size > Source::MAX_BYTES as u64 {
        return Err(format!("'{}' is larger than the limit of 2 GiB", path.display()).into());
    }
    let mapped = (size >= LARGE_FILE).then(|| map(path)).transpose().map_err(|error| cannot_open(path, &error))?;
    let mut text = mapped.as_ref().map_or_else(|| read(path).map(Cow::from), |mapped| Ok(mapped.0.into()))?;
    let binary = (is_binary || spirl::spirv::is_binary(&text)).then(|| std::mem::take(&mut text));
    let mut source = Source::from_bytes(&display_name(path), text)?;
    if let Some((_, evict)) = mapped {
        source = source.with_eviction(evict);
    }
    Ok(Input { source: Arc::new(source), binary })
}

/// The verified module in a file of MLIR or SPIR-V.
pub fn read_module(path: &Path) -> Result<Module, Failure> {
    let input = read_input(path, false)?;
    Ok(input.load(&spirl::context(), &ParseOptions::default()).map_err(spirl::Error::within(&input.source))?)
}

/// Writes `pieces` one after another to a file, or to standard output.
pub fn write(path: &Path, pieces: &[impl AsRef<[u8]>]) -> Result<(), Failure> {
    write_with(path, |out| pieces.iter().try_for_each(|piece| out.write_all(piece.as_ref())))
}

/// A file or standard output.
pub type Sink<'a> = dyn Write + Send + 'a;

/// Lets `produce` write to a file, or to standard output.
pub fn write_with(path: &Path, produce: impl Fn(&mut Sink) -> io::Result<()>) -> Result<(), Failure> {
    let send = |out: &mut Sink| {
        let mut out = io::BufWriter::with_capacity(1 << 15, out);
        produce(&mut out).and_then(|()| out.flush())
    };
    let written = match fs::metadata(path) {
        _ if is_standard(path) => send(&mut io::stdout()),
        // A device or a pipe cannot be replaced.
        Ok(existing) if !existing.is_file() => {
            fs::OpenOptions::new().write(true).open(path).and_then(|mut file| send(&mut file))
        }
        Ok(existing) => fs::canonicalize(path).and_then(|target| replace(&target, Some(existing.permissions()), send)),
        Err(_) => replace(path, None, send),
    };
    outcome(path, written)
}

/// What it means for the run that writing to `path` has ended like this.
pub fn outcome(path: &Path, written: io::Result<()>) -> Result<(), Failure> {
    match written {
        // The reader has all that it wants, as with `| head`.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        Err(error) if is_standard(path) => Err(format!("cannot write to standard output: {error}").into()),
        other => other.map_err(|error| format!("cannot write output file '{}': {error}", path.display()).into()),
    }
}

fn replace(
    path: &Path,
    permissions: Option<fs::Permissions>,
    send: impl Fn(&mut Sink) -> io::Result<()>,
) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    let mut file = tempfile::Builder::new().prefix(".spirl").make_in(folder, |path| fs::File::create_new(path))?;
    permissions.map_or(Ok(()), |permissions| file.as_file().set_permissions(permissions))?;
    send(file.as_file_mut())?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}
