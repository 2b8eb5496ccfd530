//! `cargo xtask bench`: whole-process time and peak memory beside MLIR 22, with the outputs checked.

mod binaries;
mod dispatch;
mod kernels;
mod process;
mod rows;
mod shapes;
mod tasks;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use clap::{Arg, ArgAction, ArgMatches, value_parser};
use process::{Cost, median_time};
use rows::{INPUTS, Input};
use tasks::Tools;

use crate::Result;

/// Short commands are repeated until they have taken this long.
const ENOUGH: Duration = Duration::from_millis(300);

pub fn command() -> clap::Command {
    let option = |name: &'static str, help: &'static str| Arg::new(name).long(name).help(help);
    let path = |name, help| option(name, help).value_parser(value_parser!(PathBuf));
    clap::Command::new("bench").about("Measure spirl beside MLIR 22").args([
        Arg::new("filter").num_args(0..).help("Run only these tasks or inputs, `shaders`, `library` or `dispatch`"),
        option("seed", "The seed of the inputs").default_value("1").value_parser(value_parser!(u64)),
        option("runs", "The fewest runs to take a median of").default_value("3").value_parser(value_parser!(usize)),
        option("scaling", "Instead, check that ten times the input costs at most twelve times as much")
            .action(ArgAction::SetTrue),
        path("mlir", "The folder of mlir-opt and mlir-translate").default_value("/usr/lib/llvm-22/bin"),
        path(
            "spirv-tools",
            "The folder of spirv-val, spirv-dis, spirv-as and glslangValidator [default: the search path]",
        ),
        path("shaders", "A folder of real shaders").default_value("../shared/suites/shaders"),
        path("spirl", "The binary to measure [default: a new release build]"),
        path("keep", "Only write the inputs into this folder, and print the commands"),
    ])
}

struct Bench<'a> {
    tools: Tools,
    filters: Vec<&'a String>,
    folder: &'a Path,
    seed: u64,
    runs: usize,
}

pub fn run(matches: &ArgMatches) -> Result {
    let (path, scratch) = (|name| matches.get_one::<PathBuf>(name), tempfile::tempdir()?);
    let [mlir, khronos, shaders] =
        ["mlir", "spirv-tools", "shaders"].map(|name| path(name).cloned().unwrap_or_default());
    let bench = Bench {
        tools: Tools { spirl: path("spirl").cloned().map_or_else(build, Ok)?, mlir, khronos },
        filters: matches.get_many("filter").into_iter().flatten().collect(),
        folder: path("keep").map_or(scratch.path(), PathBuf::as_path),
        seed: *matches.get_one("seed").unwrap_or(&1),
        runs: *matches.get_one("runs").unwrap_or(&1),
    };
    match (matches.contains_id("keep"), matches.get_flag("scaling")) {
        (true, _) => bench.write_inputs(),
        (_, true) => bench.scaling(),
        _ => {
            bench.comparison().and_then(|()| bench.binaries(&shaders)).and_then(|()| bench.library())?;
            dispatch::report(&bench.tools, |kernel| bench.wants(&[dispatch::TASK, kernel]), bench.seed, bench.folder)
        }
    }
}

/// Builds the release binary, which lands beside this one.
fn build() -> Result<PathBuf> {
    if !Command::new(env!("CARGO")).args(["build", "--quiet", "--release", "--package", "spirl"]).status()?.success() {
        return Err("spirl does not build".into());
    }
    Ok(std::env::current_exe()?.with_file_name("spirl"))
}

/// How many ops the functions in `text` hold.
fn ops_in(text: &str) -> usize {
    let mut count = 0;
    let mut note = |op: spirl::ir::OpRef| count += usize::from(op.enclosing(&spirl::dialects::gpu::FUNC).is_some());
    spirl::Session::new().parse(text).iter().for_each(|module| module.op().walk(&mut note));
    count
}

/// Starts a table whose columns after the task and the input are figures.
fn header(figures: &str) {
    println!("\n| Task | Input | {figures} |\n|---|---|{}", "--:|".repeat(figures.split('|').count()));
}

impl Bench<'_> {
    fn wants(&self, names: &[&str]) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|filter| names.contains(&filter.as_str()))
    }

    /// The inputs that are wanted, each with the tasks that are.
    fn chosen(&self) -> impl Iterator<Item = (&'static Input, Vec<&'static str>)> {
        let tasks =
            |input: &Input| input.tasks.iter().copied().filter(|task| self.wants(&[task, input.name])).collect();
        INPUTS.iter().map(move |input| (input, tasks(input))).filter(|(_, tasks): &(_, Vec<_>)| !tasks.is_empty())
    }

    fn prepare(&self, input: &Input, size: usize) -> Result<PathBuf> {
        self.tools.prepare(input, self.seed, size, self.folder)
    }

    fn write_inputs(&self) -> Result {
        std::fs::create_dir_all(self.folder)?;
        for (input, tasks) in self.chosen() {
            let path = self.prepare(input, input.size)?;
            tasks.iter().for_each(|task| println!("{}", self.tools.ours(task, &path).1.join(" ")));
        }
        Ok(())
    }

    fn comparison(&self) -> Result {
        header("MLIR ms | spirl ms | Speed | MLIR MB | spirl MB | Memory | Output");
        let mut ratios = Vec::new();
        for (input, tasks) in self.chosen() {
            let path = self.prepare(input, input.size)?;
            for task in tasks {
                let (steps, mut theirs) = (self.tools.their_steps(task, &path)?, Cost::default());
                let output = self.tools.check(task, &path, &steps[steps.len() - 1])?;
                for step in &steps {
                    theirs = theirs.then(step.measure(self.runs, ENOUGH)?);
                }
                let ours = self.tools.ours(task, &path).measure(self.runs, ENOUGH)?;
                let [speed, memory] = theirs.over(ours);
                let [times, sizes] = [Cost::milliseconds, Cost::megabytes].map(|unit| [theirs, ours].map(unit));
                println!(
                    "| {task} | {} | {:.0} | {:.1} | {speed:.1}x | {:.0} | {:.0} | {:.0}% | {output} |",
                    input.name,
                    times[0],
                    times[1],
                    sizes[0],
                    sizes[1],
                    100.0 / memory
                );
                ratios.push([speed, memory]);
            }
        }
        if !ratios.is_empty() {
            let mean =
                |which: usize| (ratios.iter().map(|row| row[which].ln()).sum::<f64>() / ratios.len() as f64).exp();
            println!("| geometric mean | | | | {:.1}x | | | {:.0}% | |", mean(0), 100.0 / mean(1));
        }
        Ok(())
    }

    fn scaling(&self) -> Result {
        const MOST: f64 = 12.0;
        header("Time | Memory");
        let mut failures = 0;
        for (input, tasks) in self.chosen() {
            let costs = |size| -> Result<Vec<Cost>> {
                let path = self.prepare(input, size)?;
                tasks.iter().map(|task| self.tools.ours(task, &path).measure(self.runs, ENOUGH)).collect()
            };
            let (small, large) = (costs(input.size / 2)?, costs(input.size * 5)?);
            for (task, (small, large)) in tasks.iter().zip(small.into_iter().zip(large)) {
                let [time, memory] = large.over(small);
                println!("| {task} | {} | {time:.1}x | {memory:.1}x |", input.name);
                failures += usize::from(time.max(memory) > MOST);
            }
        }
        if failures == 0 { Ok(()) } else { Err(format!("{failures} rows grow more than {MOST} times").into()) }
    }

    fn binaries(&self, shaders: &Path) -> Result {
        if !self.wants(&["shaders"]) {
            return Ok(());
        }
        header("MLIR ms | spirl ms | SPIRV-Tools ms | MLIR MB | spirl MB | SPIRV-Tools MB");
        for input in INPUTS.iter().filter(|input| input.tasks.contains(&rows::IMPORT)) {
            binaries::report(&self.tools, input.name, &[self.prepare(input, input.size)?], self.folder, self.runs)?;
        }
        binaries::report(&self.tools, "shaders", &binaries::find(shaders)?, self.folder, 1)
    }

    fn library(&self) -> Result {
        if self.wants(&["library"]) {
            const OPS: usize = 100;
            // The generator's size is rough, and leaves out some ops, such as terminators.
            let mut random = fastrand::Rng::with_seed(self.seed);
            let mut texts = (0..100_000).map(|_| kernels::generate(random.u64(..), 1, 1, random.usize(OPS / 2..OPS)));
            let text = texts.find(|text| ops_in(text) == OPS).ok_or("no kernel has the right size")?;
            let source = Arc::new(spirl::ir::Source::new("kernel.mlir", text));
            let time = median_time(self.runs, ENOUGH, || Ok(spirl::compile(&source, &Default::default()).map(drop)?))?;
            println!("\nThe library compiles a kernel of {OPS} ops in {} µs.", time.as_micros());
        }
        Ok(())
    }
}
