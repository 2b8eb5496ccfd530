//! `cargo xtask crosscheck`: generated kernels in the interpreter at every stage, and before outside judges.

mod mlir;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use clap::{Arg, ArgMatches, arg, value_parser};
use rayon::prelude::*;
use spirl::run::Device;
use spirl_differential::stages::{Agreed, Stages};
use spirl_differential::{Case, Outcome, random, sweeps};

use crate::Result;

/// The stages of spirl, and the names of the outside judges that are asked.
struct Court {
    stages: Stages,
    judges: Vec<String>,
}

const JUDGES: [&str; 4] = ["spirv-val", "vulkan", "cpu", "mlir-runner"];

impl Court {
    fn asks(&self, judge: &str) -> bool {
        self.judges.iter().any(|name| name == judge)
    }
}

type Judge = fn(&Court, &Case) -> Outcome<Passed>;

/// One way to check generated kernels.
struct Round {
    name: &'static str,
    help: &'static str,
    /// How many kernels it takes by default.
    usual: &'static str,
    is_portable: bool,
    judge: Judge,
}

const ROUNDS: [Round; 3] = [
    Round {
        name: "interpreted",
        help: "Kernels for the interpreter alone",
        usual: "2000",
        is_portable: false,
        judge: |court, case| court.stages.check(case).map(|_| Passed::default()),
    },
    Round {
        name: "validated",
        help: "Kernels of any target for spirv-val too",
        usual: "200",
        is_portable: false,
        judge: |court, case| validate(court, case).map(|_| Passed::default()),
    },
    Round { name: "judged", help: "Portable kernels for all the judges", usual: "200", is_portable: true, judge },
];

pub fn command() -> clap::Command {
    clap::Command::new("crosscheck")
        .about("Check generated kernels in the interpreter, and with spirv-val, mlir-runner and the devices")
        .arg(arg!(--seed <N> "The first seed").value_parser(value_parser!(u64)).default_value("0"))
        .args(ROUNDS.map(|Round { name, help, usual, .. }| {
            Arg::new(name)
                .long(name)
                .value_name("COUNT")
                .help(help)
                .value_parser(value_parser!(u64))
                .default_value(usual)
        }))
        .arg(
            arg!(--judges <NAMES> "The outside judges to ask, between commas")
                .value_delimiter(',')
                .value_parser(JUDGES)
                .default_values(JUDGES),
        )
        .arg(arg!(--sweeps "Also take each i4 and i8 op over all operands, and each inexact function over many"))
        .arg(
            arg!(--keep <FOLDER> "Write each kernel that fails there, with its arguments")
                .value_parser(value_parser!(PathBuf)),
        )
}

/// What is known of a kernel that passes.
#[derive(Default)]
struct Passed {
    has_run_in_mlir: bool,
    /// The largest error of its approximation on any device.
    error: f64,
}

pub fn run(matches: &ArgMatches) -> Result {
    let number = |name| matches.get_one::<u64>(name).copied().unwrap_or(0);
    let judges = matches.get_many("judges").into_iter().flatten().cloned().collect();
    let (court, seed, keep) =
        (Court { stages: Stages::default(), judges }, number("seed"), matches.get_one::<PathBuf>("keep"));
    let check = |case: Case, judge: Judge| {
        let outcome = judge(&court, &case);
        let kept = outcome.as_ref().err().zip(keep).map_or(Ok(()), |(_, folder)| write(&case, folder));
        let outcome = kept.map_err(|error| error.to_string()).and(outcome);
        (outcome.inspect_err(|problem| eprintln!("{}: {}", case.name, problem.trim_end())).ok(), case.name)
    };
    let mut failures = 0;
    let mut report = |what: &str, outcomes: &[(Option<Passed>, String)]| {
        let passed: Vec<_> = outcomes.iter().filter_map(|(passed, _)| passed.as_ref()).collect();
        let in_mlir = passed.iter().filter(|passed| passed.has_run_in_mlir).count();
        println!("{what}: {} of {} agree; mlir-runner ran {in_mlir}", passed.len(), outcomes.len());
        failures += outcomes.len() - passed.len();
    };
    for round in ROUNDS {
        let cases =
            (seed..seed + number(round.name)).into_par_iter().map(|seed| random::kernel(seed, round.is_portable));
        report(round.name, &cases.map(|case| check(case, round.judge)).collect::<Vec<_>>());
    }
    if matches.get_flag("sweeps") {
        let cases = [sweeps::integer_ops(4), sweeps::integer_ops(8), sweeps::functions(seed, 8192)].concat();
        let outcomes: Vec<_> = cases.into_par_iter().map(|case| check(case, judge)).collect();
        report("sweeps", &outcomes);
        print_errors(&outcomes);
    }
    if failures == 0 { Ok(()) } else { Err(format!("{failures} kernels fail").into()) }
}

/// Prints the largest error of each function in f32 and f64, in units in the last place.
fn print_errors(outcomes: &[(Option<Passed>, String)]) {
    let mut errors = BTreeMap::<_, String>::new();
    for (passed, name) in outcomes.iter().filter(|(_, name)| name.ends_with("f32") || name.ends_with("f64")) {
        let function = name.split('-').next().unwrap_or_default();
        *errors.entry(function).or_default() +=
            &passed.as_ref().map_or(" fails".into(), |passed| format!(" {:.1}", passed.error));
    }
    errors.into_iter().for_each(|(function, errors)| println!("{function}{errors}"));
}

fn validate(court: &Court, case: &Case) -> Outcome<Agreed> {
    let agreed = court.stages.check(case)?;
    if !court.asks("spirv-val") {
        return Ok(agreed);
    }
    let flags = ["--target-env", case.target.environment()];
    tool(Command::new("spirv-val").args(flags), &spirl::spirv::to_bytes(&agreed.binary)).map(|_| agreed)
}

fn judge(court: &Court, case: &Case) -> Outcome<Passed> {
    let agreed = validate(court, case)?;
    let in_mlir = (case.suits_mlir && court.asks("mlir-runner")).then(|| mlir::check(case, &agreed.buffers)).flatten();
    let has_run_in_mlir = in_mlir.is_some();
    let devices = [("vulkan", Device::Vulkan), ("cpu", Device::Cpu)].into_iter().filter(|(name, _)| court.asks(name));
    // Every judge is heard, since one that is alone may be the one at fault.
    let verdicts: Vec<_> =
        devices.map(|(_, device)| court.stages.check_on(device, case, &agreed)).chain(in_mlir).collect();
    let problems: Vec<_> = verdicts.iter().filter_map(|verdict| verdict.clone().err()).collect();
    if !problems.is_empty() {
        return Err(format!("{} of {} judges disagree: {}", problems.len(), verdicts.len(), problems.join("; ")));
    }
    let error = verdicts.into_iter().flatten().fold(0.0, f64::max);
    Ok(Passed { has_run_in_mlir, error })
}

/// What `command` prints when it is given a file that holds `input`.
fn tool(command: &mut Command, input: &[u8]) -> Outcome<String> {
    let file = tempfile::NamedTempFile::new().and_then(|file| fs::write(&file, input).map(|()| file));
    let file = file.map_err(|error| error.to_string())?;
    output(command.arg(file.path()))
}

/// What `command` prints.
fn output(command: &mut Command) -> Outcome<String> {
    let output = command.output();
    let (name, text) = (command.get_program().display(), |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned());
    match output.map_err(|error| format!("{name}: {error}"))? {
        output if output.status.success() => Ok(text(&output.stdout)),
        output => Err(format!("{name}: {}", text(&output.stderr).lines().take(3).collect::<Vec<_>>().join("\n"))),
    }
}

/// Writes `case` in the form of a test under `tests/kernels`.
fn write(case: &Case, folder: &Path) -> std::io::Result<()> {
    let arguments: String = case.arguments.iter().map(|array| format!("// ARG: {array}\n")).collect();
    fs::create_dir_all(folder)?;
    fs::write(
        folder.join(&case.name).with_extension("mlir"),
        format!("{}// GROUPS: {}\n{arguments}", case.text(), case.groups),
    )
}
