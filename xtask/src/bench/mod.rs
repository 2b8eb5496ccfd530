//! `cargo xtask bench`: whole-process time and peak memory beside MLIR 22, with the outputs checked.

mod kernels;
mod process;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use clap::{Arg, ArgMatches, value_parser};
use process::{Cost, Invocation, median_time};
use spirl::ir::{PrintOptions, Source, parse};
use spirl::pass::{PassManager, Pipeline};

use crate::Result;

/// The name of each input, and its modules, kernels in each, and ops in each of those.
const SHAPES: [(&str, usize, usize, usize); 4] =
    [("small", 1, 1, 100), ("modules", 400, 1, 300), ("large", 1, 100, 1200), ("one-kernel", 1, 1, 120_000)];

/// The passes with which MLIR takes these kernels to the spirv dialect.
const LOWERING: &str = "--pass-pipeline=builtin.module(convert-math-to-spirv,convert-gpu-to-spirv,spirv.module(spirv-lower-abi-attrs,spirv-update-vce))";

pub fn command() -> clap::Command {
    let option = |name: &'static str, default: &'static str, help: &'static str| {
        Arg::new(name).long(name).default_value(default).help(help)
    };
    clap::Command::new("bench").about("Measure spirl beside MLIR 22").args([
        Arg::new("filter").num_args(0..).help("Run only the rows whose task or input has one of these names"),
        option("seed", "1", "The seed of the inputs").value_parser(value_parser!(u64)),
        option("runs", "7", "The fewest runs to take a median of").value_parser(value_parser!(usize)),
        option("mlir", "/usr/lib/llvm-22/bin", "The folder of mlir-opt and mlir-translate")
            .value_parser(value_parser!(PathBuf)),
        option("spirv-val", "spirv-val", "The validator").value_parser(value_parser!(PathBuf)),
        Arg::new("keep")
            .long("keep")
            .help("Only write the inputs, into this folder")
            .value_parser(value_parser!(PathBuf)),
    ])
}

struct Bench<'a> {
    spirl: PathBuf,
    mlir: &'a Path,
    validator: &'a Path,
    runs: usize,
}

/// What one task costs on one input.
struct Row {
    mlir: Cost,
    spirl: Cost,
    library: std::time::Duration,
}

pub fn run(matches: &ArgMatches) -> Result {
    let path = |name| matches.get_one::<PathBuf>(name).map_or(Path::new(""), PathBuf::as_path);
    let (seed, scratch) = (*matches.get_one("seed").unwrap_or(&1), tempfile::tempdir()?);
    let folder = matches.get_one::<PathBuf>("keep").map_or(scratch.path(), PathBuf::as_path);
    for (shape, modules, kernels, ops) in SHAPES {
        fs::write(folder.join(shape).with_extension("mlir"), kernels::generate(seed, modules, kernels, ops))?;
    }
    if matches.contains_id("keep") {
        return Ok(());
    }
    let bench = Bench {
        spirl: build()?,
        mlir: path("mlir"),
        validator: path("spirv-val"),
        runs: *matches.get_one("runs").unwrap_or(&1),
    };
    let filters: Vec<&String> = matches.get_many("filter").into_iter().flatten().collect();
    println!(
        "| Task | Input | MLIR ms | spirl ms | Speed | MLIR MB | spirl MB | Memory | Library ms |\n|---|---|{}",
        "--:|".repeat(7)
    );
    let wants = |task: &str, shape: &str| {
        filters.is_empty() || filters.iter().any(|filter| [task, shape].contains(&filter.as_str()))
    };
    let input = |shape| folder.join(shape).with_extension("mlir");
    for (task, passes) in [("parse-print", ""), ("canonicalize-cse", "canonicalize,cse")] {
        for (shape, ..) in SHAPES.into_iter().filter(|shape| wants(task, shape.0)) {
            bench.opt(&input(shape), passes)?.print(task, shape);
        }
    }
    for (shape, modules, kernels, _) in SHAPES.into_iter().filter(|shape| wants("compile", shape.0)) {
        bench.compile(&input(shape), modules * kernels)?.print("compile", shape);
    }
    if wants("binary", "large") {
        let [import, export] = bench.translate(&input("large"))?;
        import.print("import", "large");
        export.print("export", "large");
    }
    Ok(())
}

impl Row {
    fn print(&self, task: &str, shape: &str) {
        let [mlir_ms, spirl_ms, library_ms] =
            [self.mlir.time, self.spirl.time, self.library].map(|time| time.as_secs_f64() * 1e3);
        let [mlir_mb, spirl_mb] = [self.mlir, self.spirl].map(|cost| cost.kilobytes as f64 / 1024.0);
        println!(
            "| {task} | {shape} | {mlir_ms:.1} | {spirl_ms:.1} | {:.1}x | {mlir_mb:.0} | {spirl_mb:.0} | {:.0}% | {library_ms:.2} |",
            mlir_ms / spirl_ms,
            100.0 * spirl_mb / mlir_mb
        );
    }
}

/// Builds the release binary, which lands beside this one.
fn build() -> Result<PathBuf> {
    if !Command::new(env!("CARGO")).args(["build", "--quiet", "--release", "--package", "spirl"]).status()?.success() {
        return Err("spirl does not build".into());
    }
    Ok(std::env::current_exe()?.with_file_name("spirl"))
}

/// The lines of `text` in order, but with each run of constants sorted, since their order means nothing.
fn with_sorted_constants(text: &[u8]) -> Result<Vec<&str>> {
    let mut lines: Vec<_> = str::from_utf8(text)?.lines().collect();
    lines
        .chunk_by_mut(|a, b| [a, b].iter().all(|line| line.contains("= arith.constant")))
        .for_each(<[_]>::sort_unstable);
    Ok(lines)
}

/// The names of the spirv ops in `text`, sorted, since an importer may choose the order of blocks.
fn sorted_ops(text: &[u8]) -> Result<Vec<&str>> {
    let mut names: Vec<_> =
        str::from_utf8(text)?.split_whitespace().filter(|word| word.starts_with("spirv.")).collect();
    names.sort_unstable();
    Ok(names)
}

impl Bench<'_> {
    fn opt(&self, input: &Path, passes: &str) -> Result<Row> {
        let flags: Vec<_> = passes.split_terminator(',').map(|pass| format!("--{pass}")).collect();
        let flags: Vec<_> = flags.iter().map(String::as_str).collect();
        let theirs = Invocation::new(&self.mlir.join("mlir-opt"), &flags, input);
        let ours = Invocation::new(&self.spirl, &[&["opt"], &flags[..]].concat(), input);
        if with_sorted_constants(&theirs.output()?)? != with_sorted_constants(&ours.output()?)? {
            return Err(format!("the outputs for {} with [{passes}] differ", input.display()).into());
        }
        let (context, registry) = (spirl::context(), spirl::passes());
        let (source, pipeline) = (read(input)?, Pipeline::parse_steps("builtin.module", passes, &registry)?);
        let library = median_time(self.runs, || {
            let mut module = parse::parse(&context, &source, &Default::default())?;
            PassManager::new(&context, &registry).run(&pipeline, &mut module)?;
            std::hint::black_box(module.print(&PrintOptions::default()));
            Ok(())
        })?;
        Ok(Row { mlir: theirs.measure(self.runs)?, spirl: ours.measure(self.runs)?, library })
    }

    /// Takes the binary of `input` to text, and that text back.
    fn translate(&self, input: &Path) -> Result<[Row; 2]> {
        let both = |flags: &[&str], file| {
            [
                Invocation::new(&self.mlir.join("mlir-translate"), flags, file),
                Invocation::new(&self.spirl, &[&["translate"], flags].concat(), file),
            ]
        };
        let row = |[theirs, ours]: &[Invocation; 2], library| -> Result<Row> {
            Ok(Row { mlir: theirs.measure(self.runs)?, spirl: ours.measure(self.runs)?, library })
        };
        let (binary, text) = (input.with_extension("spv"), input.with_extension("imported.mlir"));
        let bytes = Invocation::new(&self.spirl, &["compile"], input).output()?;
        fs::write(&binary, &bytes)?;
        let (import, export) =
            (both(&["--deserialize-spirv"], &binary), both(&["--no-implicit-module", "--serialize-spirv"], &text));
        fs::write(&text, import[1].output()?)?;
        if sorted_ops(&import[0].output()?)? != sorted_ops(&fs::read(&text)?)? {
            return Err(format!("the imports of {} differ", binary.display()).into());
        }
        let exported = input.with_extension("exported.spv");
        fs::write(&exported, export[1].output()?)?;
        Invocation::new(self.validator, &["--target-env", "vulkan1.1"], &exported).output()?;
        let module = spirl::spirv::import(&bytes)?;
        Ok([
            row(&import, median_time(self.runs, || Ok(spirl::spirv::import(&bytes).map(drop)?))?)?,
            row(&export, median_time(self.runs, || Ok(spirl::spirv::export(module.op()).map(drop)?))?)?,
        ])
    }

    fn compile(&self, input: &Path, kernels: usize) -> Result<Row> {
        // mlir-translate takes bare spirv modules. Cutting them out of what mlir-opt prints is not timed.
        let lower = Invocation::new(&self.mlir.join("mlir-opt"), &[LOWERING], input);
        let (lowered, between) = (String::from_utf8(lower.output()?)?, input.with_extension("spirv.mlir"));
        let modules = lowered.split("\n  spirv.module").skip(1).filter_map(|rest| rest.split_once("\n  }"));
        fs::write(
            &between,
            modules.map(|(module, _)| format!("spirv.module{module}\n}}\n")).collect::<Vec<_>>().join("// -----\n"),
        )?;
        let flags = ["--no-implicit-module", "--split-input-file", "--serialize-spirv"];
        let serialize = Invocation::new(&self.mlir.join("mlir-translate"), &flags, &between);

        let (ours, binary) = (Invocation::new(&self.spirl, &["compile"], input), input.with_extension("spv"));
        let bytes = ours.output()?;
        fs::write(&binary, &bytes)?;
        Invocation::new(self.validator, &["--target-env", "vulkan1.1"], &binary).output()?;
        for bytes in [&bytes, &serialize.output()?] {
            if !(0..kernels).all(|number| contains(bytes, format!("kernel{number}\0").as_bytes())) {
                return Err(format!("a binary for {} lacks a kernel", input.display()).into());
            }
        }
        let source = read(input)?;
        let library = median_time(self.runs, || Ok(spirl::compile(&source, &Default::default()).map(drop)?))?;
        Ok(Row {
            mlir: lower.measure(self.runs)?.then(serialize.measure(self.runs)?),
            spirl: ours.measure(self.runs)?,
            library,
        })
    }
}

fn read(input: &Path) -> Result<Arc<Source>> {
    Ok(Arc::new(Source::new(input.display().to_string(), fs::read_to_string(input)?)))
}

fn contains(bytes: &[u8], part: &[u8]) -> bool {
    bytes.windows(part.len()).any(|window| window == part)
}
