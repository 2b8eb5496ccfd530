//! `spirl translate`, which takes the flags of `mlir-translate`.

use std::ffi::OsString;
use std::sync::Arc;

use clap::{ArgMatches, Command};
use spirl::ir::parse::{ParseOptions, parse};
use spirl::ir::{Error, Loc, Module, PrintOptions, Result, Source};
use spirl::spirv::{self, Extension, TargetEnv, Vce};

use super::flags::{self, is_on, switch};
use super::units::{self, Unit};
use super::{Failure, files, terminal};

const EXAMPLES: &str = "Examples:
  spirl translate --deserialize-spirv shader.spv -o shader.mlir
  spirl translate --no-implicit-module --serialize-spirv shader.mlir -o shader.spv";

/// What one translation hands to the next.
enum Form {
    /// The unit itself.
    Input,
    Module(Box<Module>),
    Bytes(Vec<u8>),
}

type Translate = fn(Form, &Unit) -> Result<Form>;

/// Each translation's flag, one line on it, and what it does.
const TRANSLATIONS: &[(&str, &str, Translate)] = &[
    ("serialize-spirv", "Turn a spirv.module into a binary", |form, unit| {
        let module = form.module(unit)?;
        let bytes = spirv::to_bytes(&spirv::export(module.op())?);
        unit.release(module);
        Ok(Form::Bytes(bytes))
    }),
    ("deserialize-spirv", "Turn a binary into a spirv.module", |form, unit| match (form, &unit.input.binary) {
        (Form::Bytes(bytes), _) => spirv::import(&bytes).map(Form::of),
        (Form::Input, Some(bytes)) => spirv::import(bytes).map(Form::of),
        _ => Err(Error::new(Loc::UNKNOWN, "incorrect magic number: the input is no SPIR-V binary")),
    }),
    ("mlir-to-llvmir", "Turn the llvm dialect into LLVM IR", |form, unit| {
        Ok(Form::Bytes(spirl::llvm::to_llvm_ir(form.module(unit)?.op())?.into_bytes()))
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
            Self::Bytes(bytes) => {
                let options = ParseOptions { range: None, ..unit.options };
                parse(unit.context, &Arc::new(Source::from_bytes("<translation>", bytes)?), &options)
            }
        }
    }

    fn output<'a>(self, unit: &Unit, options: &'a PrintOptions) -> Result<units::Output<'a>> {
        if let Self::Bytes(bytes) = self {
            return Ok(Box::new(move |out| out.write_all(&bytes)));
        }
        let module = self.module(unit)?;
        Ok(Box::new(move |out| module.write(options, out)))
    }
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
