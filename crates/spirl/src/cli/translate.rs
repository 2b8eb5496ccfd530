//! `spirl translate`, which takes the flags of `mlir-translate`.

use std::ffi::OsString;
use std::io::Write;

use clap::{ArgMatches, Command};
use spirl::ir::{Error, Loc, Module, PrintOptions, Result};
use spirl::spirv::{self, Extension, TargetEnv, Vce};

use super::flags::{self, is_on, switch, valued};
use super::units::{self, Unit};
use super::{Failure, files, terminal};

const EXAMPLES: &str = "Examples:
  spirl translate --deserialize-spirv shader.spv -o shader.mlir
  spirl translate --no-implicit-module --serialize-spirv shader.mlir -o shader.spv";

const STRUCTURIZE: &str = "spirv-structurize-control-flow";
const SAVE: &str = "spirv-save-validation-files-with-prefix";

/// What one translation hands to the next.
enum Form {
    /// The unit itself.
    Input,
    Module(Box<Module>),
    Binary(Vec<u32>),
    Text(String),
}

type Translate = fn(Form, &Unit) -> Result<Form>;

/// Each translation's flag, one line on it, and what it does.
const TRANSLATIONS: &[(&str, &str, Translate)] = &[
    ("serialize-spirv", "Turn a spirv.module into a binary", |form, unit| {
        let module = form.module(unit)?;
        let words = spirv::export(module.op())?;
        unit.release(module);
        Ok(Form::Binary(words))
    }),
    ("deserialize-spirv", "Turn a binary into a spirv.module", |form, unit| {
        let is_flat = unit.matches.get_one(STRUCTURIZE) == Some(&false);
        let import = if is_flat { spirv::import_without_regions } else { spirv::import };
        match (form, &unit.input.binary) {
            (Form::Binary(words), _) => import(&spirv::to_bytes(&words)).map(Form::of),
            (Form::Input, Some(bytes)) => import(bytes).map(Form::of),
            _ => Err(Error::new(Loc::UNKNOWN, "incorrect magic number: the input is no SPIR-V binary")),
        }
    }),
    ("mlir-to-llvmir", "Turn the llvm dialect into LLVM IR", |form, unit| {
        spirl::llvm::to_llvm_ir(form.module(unit)?.op()).map(Form::Text)
    }),
    ("test-spirv-roundtrip", "Serialize a spirv.module and deserialize it again", |form, unit| {
        spirv::import_words(&spirv::export(form.module(unit)?.op())?).map(Form::of)
    }),
    ("test-spirv-roundtrip-debug", "The same, keeping locations", |form, unit| {
        let module = form.module(unit)?;
        let (op, needed) = (module.op(), Extension::SPV_KHR_non_semantic_info);
        let declared = [Vce::of(op.attr("vce_triple")), Some(&TargetEnv::lookup(op).vce)];
        if op.is(&spirv::MODULE) && !declared.iter().flatten().any(|vce| vce.extensions.contains(&needed)) {
            return Err(op.bare_error(format_args!("{needed} extension not available")));
        }
        spirv::import_words(&spirv::export_with_lines(op, Some(&module.source))?).map(Form::of)
    }),
];

impl Form {
    fn of(module: Module) -> Self {
        Self::Module(Box::new(module))
    }

    fn module(self, unit: &Unit) -> Result<Module> {
        match self {
            Self::Input => unit.load(),
            Self::Module(module) => Ok(*module),
            Self::Binary(_) | Self::Text(_) => {
                Err(Error::new(Loc::UNKNOWN, "the translation before this one gives no MLIR"))
            }
        }
    }

    fn output<'a>(self, unit: &Unit, options: &'a PrintOptions) -> Result<units::Output<'a>> {
        Ok(match self {
            Self::Binary(words) => {
                let prefix = unit.matches.get_one::<String>(SAVE).filter(|prefix| !prefix.is_empty());
                prefix.map_or(Ok(()), |prefix| save(prefix, &words))?;
                Box::new(move |out| out.write_all(&spirv::to_bytes(&words)))
            }
            Self::Text(text) => Box::new(move |out| out.write_all(text.as_bytes())),
            _ => {
                let module = self.module(unit)?;
                Box::new(move |out| module.write(options, out))
            }
        })
    }
}

/// Writes a binary to a new file whose path starts with `prefix`.
fn save(prefix: &str, words: &[u32]) -> Result {
    let (folder, stem) = prefix.split_at(prefix.rfind(std::path::is_separator).map_or(0, |at| at + 1));
    let file = tempfile::Builder::new().prefix(stem).suffix(".spv").disable_cleanup(true).tempfile_in(folder);
    file.and_then(|mut file| file.write_all(&spirv::to_bytes(words)))
        .map_err(|error| Error::new(Loc::UNKNOWN, format_args!("cannot write a validation file: {error}")))
}

/// The translations that were asked for, in order.
fn requested(matches: &ArgMatches) -> Vec<&'static (&'static str, &'static str, Translate)> {
    let mut requested: Vec<_> = TRANSLATIONS.iter().filter(|translation| is_on(matches, translation.0)).collect();
    requested.sort_by_key(|translation| matches.index_of(translation.0));
    requested
}

pub fn command() -> Command {
    Command::new("spirl translate")
        .about("Translate between MLIR, SPIR-V binaries and LLVM IR, as mlir-translate does")
        .args(flags::common())
        .args(TRANSLATIONS.iter().map(|translation| switch(translation.0, translation.1)))
        .arg(switch(STRUCTURIZE, "Import selections and loops as regions [default: true]"))
        .arg(valued(SAVE, "PREFIX", "Also write each binary to a new file whose path starts with this"))
        .args(units::flags())
        .args(flags::printing())
        .after_help(EXAMPLES)
}

pub fn main(arguments: Vec<OsString>) -> Result<(), Failure> {
    let matches = flags::parse(command(), arguments)?;
    let ([input, output], translations) = (flags::apply_common(&matches), requested(&matches));
    let first = translations.first().ok_or_else(|| "no translation was requested. Try --help".to_owned())?;
    if translations.last().is_some_and(|last| last.0 == "serialize-spirv") {
        terminal::refuse_binary(&output)?;
    }
    let options = flags::print_options(&matches);
    units::run(&matches, files::read_input(&input, first.0 == "deserialize-spirv")?, &output, |unit| {
        translations.iter().try_fold(Form::Input, |form, translation| translation.2(form, unit))?.output(unit, &options)
    })
}
