//! `spirl run`: a kernel on given buffers, or a host program.

use std::cell::OnceCell;
use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use spirl::run::{Array, Device, Job, Program};

use super::flags::{self, valued};
use super::{Failure, compile, files, terminal};

const EXAMPLES: &str = "A VALUE is 4xi32=1,2,3,4, a bare type such as 256xf32 for zeros, f32=2.5, or @FILE.npy.

Examples:
  spirl run examples/saxpy.mlir --groups 1 --arg f32=2 --arg 4xf32=1,2,3,4 --arg 4xf32=10
  spirl run kernel.spv --device vulkan --groups 64,64 --arg @in.npy --arg 4096xf32 --save 1=out.npy
  spirl run shader.spv --groups 8 --bind 0:1=512xf32=1 --push i32=512 --spec 0=true
  spirl run program.mlir";

pub fn command() -> Command {
    let repeated = |arg: Arg| arg.action(ArgAction::Append).requires("groups");
    let [input, _, threading] = flags::common();
    Command::new("spirl run")
        .about("Run a kernel, or a host program that launches kernels")
        .after_help(EXAMPLES)
        .args([input, threading])
        .args([
            valued("entry", "NAME", "The kernel to run, if there are several").requires("groups"),
            valued("device", "DEVICE", "Where kernels run")
                .value_parser(["interp", "cpu", "vulkan"])
                .default_value("interp"),
            valued("groups", "X,Y,Z", "The number of workgroups; without it, @main runs as a host program"),
            repeated(valued("arg", "VALUE", "The next argument, which is the next binding")),
            repeated(valued("bind", "SET:BINDING=VALUE", "A buffer of a SPIR-V module")),
            repeated(valued("push", "VALUE", "The next push constants of a SPIR-V module")),
            repeated(valued("spec", "ID=NUMBER", "A specialization constant")),
            repeated(valued(
                "save",
                "N=FILE",
                "Write argument N, or buffer SET:BINDING, as a .npy file, and print none",
            )),
            valued("time", "N", "Print the median time of N dispatches")
                .value_parser(value_parser!(u32).range(1..))
                .requires("groups"),
            valued("subgroup-size", "N", "The size of a subgroup in the interpreter and on the CPU")
                .value_parser(value_parser!(u32).range(1..=128)),
        ])
        .args(compile::flags())
}

fn array(text: &str) -> Result<Array, Failure> {
    match text.strip_prefix('@') {
        Some(path) => Array::from_npy(&files::read(Path::new(path))?)
            .map_err(|error| format!("cannot read '{path}' as a .npy file: {error}").into()),
        None => Ok(Array::parse(text)?),
    }
}

/// The values of the flag `name`, each split at its first `=` with the left side read by `key`.
fn keyed<'a, K>(
    matches: &'a ArgMatches,
    name: &str,
    key: impl Fn(&str) -> Option<K>,
) -> Result<Vec<(K, &'a str)>, Failure> {
    let split = |text: &'a String| text.split_once('=').and_then(|(left, value)| Some((key(left)?, value)));
    matches
        .get_many(name)
        .into_iter()
        .flatten()
        .map(|text| split(text).ok_or_else(|| format!("'{text}' is not a valid value for --{name}").into()))
        .collect()
}

fn place(text: &str) -> Option<[u32; 2]> {
    let (set, binding) = text.split_once(':').unwrap_or(("0", text));
    Some([set.parse().ok()?, binding.parse().ok()?])
}

fn job(matches: &ArgMatches, groups: &str) -> Result<Job, Failure> {
    let counts = groups
        .split(',')
        .map(|count| count.trim().parse().ok())
        .collect::<Option<Vec<u32>>>()
        .filter(|counts| counts.len() <= 3);
    let counts = counts.ok_or_else(|| format!("--groups takes up to three counts such as 64,1,1, not '{groups}'"))?;
    let arrays = |name| {
        matches.get_many::<String>(name).into_iter().flatten().map(|text| array(text)).collect::<Result<Vec<_>, _>>()
    };
    Ok(Job {
        entry: matches.get_one("entry").cloned(),
        groups: std::array::from_fn(|dimension| counts.get(dimension).copied().unwrap_or(1)),
        arguments: arrays("arg")?,
        bound: keyed(matches, "bind", place)?
            .into_iter()
            .map(|(place, text)| Ok((place, array(text)?)))
            .collect::<Result<_, Failure>>()?,
        push: arrays("push")?.into_iter().fold(Vec::new(), |mut all, array| {
            all.resize(all.len().next_multiple_of(array.element.storage_width().div_ceil(8).max(1) as usize), 0);
            [all, array.bytes].concat()
        }),
        specializations: keyed(matches, "spec", |id| id.parse().ok())?
            .into_iter()
            .map(|(id, text)| (id, text.to_owned()))
            .collect(),
        repeats: matches.get_one::<u32>("time").map_or(1, |&count| count as usize),
    })
}

fn buffers(job: &Job) -> impl Iterator<Item = ([u32; 2], &Array)> {
    job.arguments
        .iter()
        .zip(0..)
        .map(|(array, binding)| ([0, binding], array))
        .chain(job.bound.iter().map(|(place, array)| (*place, array)))
}

pub fn main(arguments: Vec<OsString>) -> Result<(), Failure> {
    let matches = flags::parse(command(), arguments)?;
    let (context, module) = (spirl::context(), files::read_module(&flags::apply_input(&matches))?);
    let in_source = &spirl::Error::within(&module.source);
    let mut program = Program::new(&context, module, compile::options(&matches)?).map_err(in_source)?;
    program.device = match matches.get_one::<String>("device").map(String::as_str) {
        Some("vulkan") => Device::Vulkan,
        Some("cpu") => Device::Cpu,
        _ => Device::Interpreter,
    };
    program.subgroup_size = matches.get_one("subgroup-size").copied();
    let Some(groups) = matches.get_one::<String>("groups") else {
        let failure = OnceCell::new();
        let print = |text: &str| _ = std::io::stdout().write_all(text.as_bytes()).map_err(|error| failure.set(error));
        program.run_main(&print).map_err(in_source)?;
        return files::outcome(Path::new("-"), failure.into_inner().map_or_else(|| std::io::stdout().flush(), Err));
    };
    let (mut job, saves) = (job(&matches, groups)?, keyed(&matches, "save", place)?);
    if let Some(([set, binding], _)) = saves.iter().find(|(wanted, _)| buffers(&job).all(|(place, _)| place != *wanted))
    {
        return Err(format!("--save names buffer {set}:{binding}, which is not given").into());
    }
    saves.iter().try_for_each(|(_, path)| terminal::refuse_binary(Path::new(path)))?;
    let (time, mut lines) = (program.run(&mut job).map_err(in_source)?, Vec::new());
    for (place, array) in buffers(&job) {
        for (_, path) in saves.iter().filter(|save| save.0 == place) {
            files::write(
                &PathBuf::from(path),
                &[array.to_npy().map_err(|error| format!("cannot write '{path}': {error}"))?],
            )?;
        }
        let name = if place[0] == 0 { place[1].to_string() } else { format!("{}:{}", place[0], place[1]) };
        lines.extend(saves.is_empty().then(|| format!("{name}: {array}\n")));
    }
    lines.extend(matches.contains_id("time").then(|| format!("time: {:.2} ms\n", time.as_secs_f64() * 1e3)));
    files::write(Path::new("-"), &lines)
}
