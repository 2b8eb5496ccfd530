//! `spirl compile`: kernels to a SPIR-V binary in one step.

use std::ffi::OsString;

use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgAction, ArgMatches, Command};
use serde_json::json;
use spirl::ir::{PrintOptions, nearest};
use spirl::lower::compile::abi::Parameter;
use spirl::run::interface::EntryPoint;
use spirl::spirv::Capability;
use spirl::{CompileOptions, Compiled, Target};

use super::flags::{self, is_on, switch, valued};
use super::{Failure, files, terminal};

const EXAMPLES: &str = "Examples:
  spirl compile kernel.mlir -o kernel.spv
  spirl compile kernel.mlir --target vulkan1.3 --capability Int64,Float16 -o kernel.spv
  spirl compile kernel.mlir --emit mlir";

/// The flags that say how kernels are compiled.
pub fn flags() -> [Arg; 5] {
    let targets = PossibleValuesParser::new(Target::ALL.map(|target| target.name));
    [
        valued("target", "TARGET", "The target of a module without a spirv.target_env")
            .value_parser(targets)
            .default_value(Target::default().name),
        valued("capability", "NAMES", "SPIR-V capabilities to add to the target")
            .action(ArgAction::Append)
            .value_delimiter(','),
        valued("module", "NAME", "Take only the gpu.module or spirv.module with this name"),
        switch("fast-math", "Give every float op all fast-math flags"),
        switch("use-64bit-index", "Make index 64 bits wide"),
    ]
}

fn capability(name: &str) -> Result<Capability, Failure> {
    Capability::named(name).ok_or_else(|| {
        let near = nearest(name, Capability::DEF.cases.iter().map(|case| case.0))
            .map(|near| format!("; did you mean '{near}'?"));
        format!("SPIR-V has no capability called '{name}'{}", near.unwrap_or_default()).into()
    })
}

/// What the flags of [`flags`] say.
pub fn options(matches: &ArgMatches) -> Result<CompileOptions, Failure> {
    Ok(CompileOptions {
        target: matches.get_one::<String>("target").and_then(|name| Target::named(name)).unwrap_or_default(),
        capabilities: matches
            .get_many::<String>("capability")
            .into_iter()
            .flatten()
            .map(|name| capability(name))
            .collect::<Result<_, _>>()?,
        fast_math: is_on(matches, "fast-math"),
        wide_index: is_on(matches, "use-64bit-index"),
        module: matches.get_one("module").cloned(),
    })
}

/// What a host needs to know to run the entry points.
fn describe(compiled: &Compiled) -> String {
    let entries = EntryPoint::all(compiled.module.op()).into_iter().map(|entry| {
        let bindings = entry.resources.iter().map(|resource| {
            let kind = if resource.is_uniform { "uniform" } else { "storage" };
            json!({"set": resource.place[0], "binding": resource.place[1], "kind": kind, "bytes": resource.size, "stride": resource.stride})
        });
        let constants = compiled.push_constants.get(&entry.name).map_or(&[][..], Vec::as_slice);
        let width = entry.push_size as usize / constants.len().max(1);
        let constants = constants.iter().enumerate().map(|(position, constant)| {
            let (holds, dimension) = match constant.parameter {
                Parameter::Size(dimension) => ("size", Some(dimension)),
                Parameter::Offset => ("offset", None),
                Parameter::Stride(dimension) => ("stride", Some(dimension)),
            };
            json!({"offset": position * width, "bytes": width, "argument": constant.argument, "holds": holds, "dimension": dimension})
        });
        json!({
            "name": entry.name.as_str(),
            "workgroup_size": entry.size,
            "bindings": bindings.collect::<Vec<_>>(),
            "push_constant_bytes": entry.push_size,
            "push_constants": constants.collect::<Vec<_>>(),
        })
    });
    format!("{:#}\n", json!({"entry_points": entries.collect::<Vec<_>>()}))
}

pub fn command() -> Command {
    let emit = valued(
        "emit",
        "FORM",
        "What to write: the binary, the spirv dialect, LLVM IR for the CPU, or the interface for a host",
    );
    let emit = emit.value_parser(["spv", "mlir", "llvm", "json"]).default_value("spv");
    Command::new("spirl compile")
        .about("Compile kernels to a SPIR-V binary")
        .after_help(EXAMPLES)
        .args(flags::common())
        .arg(emit)
        .args(flags())
}

pub fn main(arguments: Vec<OsString>) -> Result<(), Failure> {
    let matches = flags::parse(command(), arguments)?;
    let ([input, output], options) = (flags::apply_common(&matches), options(&matches)?);
    let form = matches.get_one::<String>("emit").map(String::as_str);
    if form == Some("spv") {
        terminal::refuse_binary(&output)?;
    }
    let module = files::read_module(&input)?;
    let in_source = &spirl::Error::within(&module.source);
    let mut compiled = spirl::lower::compile::compile(&spirl::context(), module, &options).map_err(in_source)?;
    let written = match form {
        Some("mlir") => files::write_with(&output, |out| compiled.module.write(&PrintOptions::default(), out)),
        Some("llvm") => {
            spirl::spirv::specialize(&mut compiled.module, &[]).map_err(in_source)?;
            files::write(&output, &[spirl::run::compile_to_llvm_ir(compiled.module.op()).map_err(in_source)?])
        }
        Some("json") => {
            spirl::spirv::specialize(&mut compiled.module, &[]).map_err(in_source)?;
            files::write(&output, &[describe(&compiled)])
        }
        _ => {
            let words = spirl::spirv::export(compiled.module.op()).map_err(in_source)?;
            files::write(&output, &[spirl::spirv::to_bytes(&words)])
        }
    };
    // The process ends next.
    std::mem::forget(compiled);
    written
}
