//! `spirl opt`, which takes the flags of `mlir-opt`.

use std::ffi::OsString;
use std::fmt::Write;

use clap::Command;
use spirl::ir::{List, nearest};
use spirl::pass::{PassDef, PassManager, Pipeline, Registry};

use super::flags::{self, is_on, switch, valued};
use super::observe::{self, Timings, Watcher};
use super::{Failure, complain, files, units};

const EXAMPLES: &str = "Examples:
  spirl opt kernel.mlir --canonicalize=top-down=false --cse
  spirl opt kernel.mlir -p 'builtin.module(gpu.module(cse))' -o simpler.mlir
  spirl opt shader.spv --no-implicit-module --inline --symbol-dce";

fn command() -> Command {
    Command::new("spirl opt")
        .about("Run passes on MLIR, as mlir-opt does")
        .override_usage("spirl opt [OPTIONS] [--PASS[=OPTIONS]]... [INPUT]")
        .args(flags::common())
        .args([
            valued("pass-pipeline", "PIPELINE", "The passes to run, as in 'builtin.module(func.func(cse))'").short('p'),
            switch("verify-each", "Verify the IR after each pass [default: true]"),
            switch("dump-pass-pipeline", "Print the pipeline before running it"),
            switch("list-passes", "List the passes and their options"),
            switch("show-dialects", "List the dialects"),
        ])
        .args(units::flags())
        .args(flags::printing())
        .args(observe::flags())
}

/// The command with a flag for each pass, as a shell should know it. A run takes those flags out first.
pub fn command_with_passes() -> Command {
    let flag = |pass: &PassDef| valued(pass.name, "OPTIONS", pass.summary).num_args(0..=1).require_equals(true);
    command().args(spirl::passes().0.into_iter().map(flag)).after_help(EXAMPLES)
}

fn pass_list(registry: &Registry) -> String {
    let mut passes = registry.0.clone();
    passes.sort_by_key(|pass| pass.name);
    let mut text = String::from("Passes:\n");
    for pass in passes {
        let _ = writeln!(text, "  --{:44} {}", pass.name, pass.summary);
        for option in pass.options {
            let _ = writeln!(text, "      {:42}   {}", format!("{}={}", option.name, option.default), option.summary);
        }
    }
    text
}

/// Takes the flags that name passes out of `arguments`, in order, with their options.
fn lift_passes(
    arguments: &mut Vec<OsString>,
    registry: &Registry,
    command: &Command,
) -> Result<Vec<(&'static PassDef, String)>, Failure> {
    let own_flags = || command.get_arguments().filter_map(|arg| arg.get_long()).chain(["help", "version"]);
    let mut passes = Vec::new();
    arguments.retain(|argument| {
        let pass = flags::split(argument)
            .and_then(|(name, options)| Some((registry.get(name)?, options.unwrap_or_default().to_owned())));
        pass.map(|pass| passes.push(pass)).is_none()
    });
    let names = arguments.iter().take_while(|argument| *argument != "--").filter_map(flags::split).map(|flag| flag.0);
    match names.filter(|name| name.len() > 2).find(|name| own_flags().all(|own| own != *name)) {
        None => Ok(passes),
        Some(name) => {
            let near = nearest(name, own_flags().chain(registry.0.iter().map(|pass| pass.name)));
            let advice = near.map_or("Try --help".into(), |near| format!("Did you mean '--{near}'?"));
            Err(format!("Unknown command line argument '--{name}'. {advice}").into())
        }
    }
}

pub fn main(mut arguments: Vec<OsString>) -> Result<(), Failure> {
    let (registry, mut command) = (spirl::passes(), command());
    let passes = lift_passes(&mut arguments, &registry, &command)?;
    if arguments.iter().filter_map(flags::split).any(|(name, _)| matches!(name, "h" | "help")) {
        command = command.after_help(format!("{}\n{EXAMPLES}", pass_list(&registry)));
    }
    let matches = flags::parse(command, arguments)?;
    let [input, output] = flags::apply_common(&matches);
    if is_on(&matches, "list-passes") {
        return files::write(&output, &[pass_list(&registry)]);
    }
    if is_on(&matches, "show-dialects") {
        let mut names: Vec<_> = spirl::context().dialects().iter().map(|dialect| dialect.name).collect();
        names.sort_unstable();
        return files::write(&output, &[format!("Available Dialects: {}\n", List(names)).replace(", ", ",")]);
    }
    let written =
        matches.get_one::<String>("pass-pipeline").map(|text| Pipeline::parse(text, &registry)).transpose()?;
    if written.is_some() && !passes.is_empty() {
        return Err("'-pass-pipeline' option can't be used with individual pass options".to_owned().into());
    }
    let pipeline_for = |anchor: &str| {
        let mut pipeline = written.clone().unwrap_or_else(|| Pipeline::new(anchor));
        passes.iter().try_for_each(|(pass, options)| pipeline.add(pass, options).map(drop)).map(|()| pipeline)
    };
    let usual = pipeline_for("builtin.module")?;
    if is_on(&matches, "dump-pass-pipeline") {
        complain(&format!("{usual}\n"));
    }

    let (print_options, timings) = (flags::print_options(&matches), Timings::default());
    let outcome = units::run(&matches, files::read_input(&input, false)?, &output, |unit| {
        let mut module = timings.step("Parser", || unit.load())?;
        let watcher = Watcher::new(&matches, &print_options, &unit.input.source, &timings);
        let manager = PassManager {
            verify_each: matches.get_one("verify-each") != Some(&false),
            observer: watcher.as_ref().map(|watcher| watcher as _),
            ..PassManager::new(unit.context, &registry)
        };
        unit.diagnostics = manager.run(&pipeline_for(module.op().name())?, &mut module)?;
        watcher.and_then(|watcher| watcher.failure.into_inner()).map_or(Ok(()), Err)?;
        let (options, timings) = (&print_options, &timings);
        Ok(Box::new(move |out| {
            timings.step("Output", || module.write(options, out))?;
            out.write_all(if options.local_scope { b"" } else { b"\n" })
        }))
    });
    timings.report(&matches);
    outcome
}
