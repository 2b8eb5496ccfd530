//! The printer of MLIR text.

mod affine;
mod alias;
mod attrs;
mod format;
mod location;
mod names;
mod ops;
mod put;
mod text;
mod types;
mod users;

use std::io;
use std::sync::{Arc, Mutex, PoisonError};

pub use names::Namer;
pub use ops::RegionStyle;
pub use put::{List, Print, Quoted};

use crate::{Child, Module, OpRef, Source};
use alias::Aliases;
use names::Names;
pub(crate) use text::Snippet;
use text::Text;

/// How to print, as the `--mlir-print-*` flags say.
#[derive(Clone, Debug)]
pub struct PrintOptions {
    /// Prints every op in generic form.
    pub generic: bool,
    /// Prints locations.
    pub debug_info: bool,
    /// Prints locations in a shorter form, which cannot be read back.
    pub pretty_locations: bool,
    /// Names each value after the name in its location.
    pub names_from_locations: bool,
    /// Says in comments where each value is used.
    pub value_users: bool,
    /// Prints no aliases or resources.
    pub local_scope: bool,
    /// Numbers values across the whole file, as the generic form does.
    pub unique_ids: bool,
    /// Prints `{...}` for each region.
    pub skip_regions: bool,
    /// Leaves out the contents of constants with more elements than this.
    pub elide_elements_over: Option<usize>,
    /// Leaves out the resources whose text is longer than this.
    pub elide_resources_over: Option<usize>,
    /// Prints constants with more elements than this in hex.
    pub hex_elements_over: Option<usize>,
}

impl PrintOptions {
    const DEFAULT: Self = Self {
        generic: false,
        debug_info: false,
        pretty_locations: false,
        names_from_locations: false,
        value_users: false,
        elide_resources_over: None,
        local_scope: false,
        unique_ids: false,
        skip_regions: false,
        elide_elements_over: None,
        hex_elements_over: Some(100),
    };
}

impl Default for PrintOptions {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// What is done with a type or attribute that may have an alias.
#[derive(Clone, Copy)]
enum AliasMode<'a> {
    Inline,
    /// It is noted and not printed. The text is then printed again with the aliases known.
    Collect,
    Use(&'a Aliases),
}

/// Takes each piece of a text, in order.
type Sink<'a> = dyn Fn(&[u8]) + Sync + 'a;

/// The state of printing, as the hooks of ops, types and attributes see it.
pub struct Printer<'a> {
    /// Takes the text as it grows. Without one, the text stays in `out`.
    sink: Option<&'a Sink<'a>>,
    out: Text,
    options: &'a PrintOptions,
    source: Option<&'a Source>,
    aliases: AliasMode<'a>,
    /// What was collected, each with whether its alias may be defined after its use.
    collected: Vec<(Child, bool)>,
    names: Option<Arc<Names>>,
    /// The names in the body of the isolated op being printed.
    inner_names: Option<Arc<Names>>,
    indent: usize,
    default_dialect: &'static str,
    /// The default dialect in the regions of the op being printed.
    inner_dialect: &'static str,
}

impl<'a> Printer<'a> {
    fn new(options: &'a PrintOptions, source: Option<&'a Source>, aliases: AliasMode<'a>) -> Self {
        Self {
            sink: None,
            out: Text::default(),
            options,
            source,
            aliases,
            collected: Vec::new(),
            names: None,
            inner_names: None,
            indent: 0,
            default_dialect: "builtin",
            inner_dialect: "",
        }
    }

    /// The text that `print` prints, without aliases or the names of values.
    pub fn render(print: impl FnOnce(&mut Printer)) -> String {
        let mut p = Printer::new(&PrintOptions::DEFAULT, None, AliasMode::Inline);
        print(&mut p);
        p.out.into_string()
    }

    /// A printer for a later part of the same text.
    fn fork(&self) -> Self {
        let fresh = Self::new(self.options, self.source, self.aliases);
        Self { names: self.names.clone(), indent: self.indent, default_dialect: self.default_dialect, ..fresh }
    }

    /// Appends what a printer from [`Printer::fork`] has printed.
    fn join(&mut self, later: Self) {
        self.flush();
        self.out = later.out;
        self.collected.extend(later.collected);
        self.flush();
    }

    fn flush(&mut self) {
        if let Some(sink) = self.sink {
            sink(&self.out.0);
            self.out.0.clear();
        }
    }

    /// Hands the text on if there is much of it.
    #[inline]
    fn spill(&mut self) {
        if self.out.0.len() > 1 << 16 {
            self.flush();
        }
    }

    /// Prints text, a value, a type, an attribute, a number, a list or a tuple of these.
    #[inline]
    pub fn put(&mut self, item: impl Print) {
        item.print(self);
    }

    /// Starts a new line at the current indentation.
    #[inline]
    pub fn newline(&mut self) {
        const LINE: &[u8; 32] = b"\n                               ";
        self.out.push_prefix(LINE, LINE.len().min(1 + self.indent));
        if let Some(rest) = self.indent.checked_sub(LINE.len()) {
            self.out.0.resize(self.out.0.len() + rest + 1, b' ');
        }
    }

    /// Runs `print` with one more level of indentation.
    pub fn indented(&mut self, print: impl FnOnce(&mut Self)) {
        self.indent += 2;
        print(self);
        self.indent -= 2;
    }
}

impl Module {
    /// Writes its text to `out`, a piece at a time.
    pub fn write(&self, options: &PrintOptions, out: &mut (dyn io::Write + Send)) -> io::Result<()> {
        let state = Mutex::new((out, Ok(())));
        self.print_to(options, &|text| {
            if let (out, outcome @ Ok(())) = &mut *state.lock().unwrap_or_else(PoisonError::into_inner) {
                *outcome = out.write_all(text);
            }
        });
        state.into_inner().unwrap_or_else(PoisonError::into_inner).1
    }

    /// Its text in UTF-8, in pieces to be written one after another.
    pub fn print(&self, options: &PrintOptions) -> Vec<Vec<u8>> {
        let pieces = Mutex::new(Vec::new());
        self.print_to(options, &|text| pieces.lock().unwrap_or_else(PoisonError::into_inner).push(text.to_vec()));
        pieces.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    fn print_to(&self, options: &PrintOptions, sink: &Sink) {
        let mut aliases = Aliases::default();
        if options.debug_info || self.ir.may_need_aliases() {
            let mut p =
                Printer { sink: Some(&|_| {}), ..Printer::new(options, Some(&self.source), AliasMode::Collect) };
            p.top_level_op(self.op());
            aliases = Aliases::new(&p.collected, !options.local_scope);
        }
        let mut p = Printer { sink: Some(sink), ..Printer::new(options, Some(&self.source), AliasMode::Use(&aliases)) };
        p.alias_definitions(&aliases, false);
        p.top_level_op(self.op());
        p.put("\n");
        p.alias_definitions(&aliases, true);
        if !options.local_scope {
            p.resources(&aliases, &self.resources);
        }
        p.flush();
    }
}

impl std::fmt::Display for Module {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&Text(self.print(&PrintOptions::DEFAULT).concat()).into_string())
    }
}

impl OpRef<'_> {
    /// Its text without aliases, with values named as if its body were the whole file.
    pub fn print(self, options: &PrintOptions, source: Option<&Source>) -> String {
        let mut p = Printer::new(options, source, AliasMode::Inline);
        p.top_level_op(self);
        p.out.into_string()
    }

    /// Its generic form for a diagnostic, which is safe to print whether or not it is valid.
    pub fn describe(self) -> String {
        /// Past this, the text of its regions would bury the message.
        const LONGEST: usize = 200;
        let mut count = 0;
        let skip_regions = self.try_walk(&mut |_| (count < LONGEST).then(|| count += 1).ok_or(())).is_err();
        let options =
            PrintOptions { generic: true, skip_regions, elide_elements_over: Some(16), ..PrintOptions::DEFAULT };
        let text = self.print(&options, None);
        if text.contains('\n') { format!("\n{text}") } else { text }
    }
}
