//! Takes each shader under `tests/shaders` to text and back, alone and through the passes, and runs it if it can run.
//!
//! A shader is GLSL, HLSL or SPIR-V assembly, with its binary beside it. In its comments, `ENV: ` lists the targets to
//! build it for, and each `RUN: ` gives the flags of a dispatch, whose results are in the `.out` file.
//!
//! The ignored tests need glslang, SPIRV-Tools, LLVM and a Vulkan driver. They build each shader in several ways, validate
//! what spirl makes of each, and run it on Vulkan and the CPU. With `BLESS=1` they write the binary and the results.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use libtest_mimic::{Arguments, Failed, Trial};
use spirl::spirv::grammar::{CORE, opcode};

const SPIRL: &str = env!("CARGO_BIN_EXE_spirl");

/// The passes that have to keep a shader valid, and what it computes the same.
const PIPELINES: [&str; 6] = [
    "--canonicalize",
    "--cse",
    "--inline",
    "--symbol-dce",
    "--spirv-update-vce",
    "--spirv-unify-signedness --inline --cse --canonicalize --symbol-dce --spirv-update-vce",
];

fn main() {
    let files =
        fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/shaders")).expect("the folder is readable");
    let is_source = |path: &PathBuf| path.extension().is_some_and(|extension| extension != "spv" && extension != "out");
    let trials = files.flatten().map(|file| file.path()).filter(is_source).flat_map(|path| {
        let (name, other) = (path.file_name().unwrap_or_default().display().to_string(), path.clone());
        let with_tools = Trial::test(format!("{name} with tools"), move || Shader::new(other)?.check_with_tools());
        [Trial::test(name, move || Shader::new(path)?.check()), with_tools.with_ignored_flag(true)]
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}

/// What `program` prints for `input` and `flags`, which it has to accept.
fn call(program: &str, flags: &str, input: &Path, output: Option<&Path>) -> Result<String, Failed> {
    let mut command = Command::new(program);
    command.args(flags.split_whitespace()).arg(input);
    let done = command.args(output.into_iter().flat_map(|path| [Path::new("-o"), path])).output()?;
    let printed = String::from_utf8_lossy(&[done.stdout, done.stderr].concat()).into_owned();
    if done.status.success() { Ok(printed) } else { Err(format!("{command:?}: {printed}").into()) }
}

/// How often each instruction is in the functions of a binary, apart from those that only spell control flow.
fn census(binary: &Path) -> Result<BTreeMap<&'static str, usize>, Failed> {
    use opcode::*;
    let words: Vec<_> = fs::read(binary)?.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let mut rest = &words[5..];
    let opcodes = std::iter::from_fn(|| Some(rest.split_off(..*rest.first()? as usize >> 16)?[0] & 0xffff));
    let spelling = [Branch, Label, Line, LoopMerge, NoLine, Nop, Phi, SelectionMerge, Undef, Unreachable];
    let code: Vec<_> = opcodes.skip_while(|&number| number != Function).collect();
    // Debug information between blocks says nothing, and is dropped.
    let kept = code.windows(2).filter(|pair| {
        !spelling.contains(&pair[0]) && ![[ExtInst, Label], [ExtInst, FunctionEnd]].contains(&[pair[0], pair[1]])
    });
    let mut counts = BTreeMap::new();
    for pair in kept {
        *counts.entry(CORE.get(pair[0]).ok_or("an opcode is unknown")?.name).or_default() += 1;
    }
    Ok(counts)
}

struct Shader {
    path: PathBuf,
    text: String,
    scratch: tempfile::TempDir,
}

impl Shader {
    fn new(path: PathBuf) -> Result<Self, Failed> {
        Ok(Self { text: fs::read_to_string(&path)?, path, scratch: tempfile::tempdir()? })
    }

    fn stated(&self, label: &str) -> impl Iterator<Item = &str> {
        self.text.lines().filter_map(move |line| line.trim_start_matches(['/', ';', ' ']).strip_prefix(label))
    }

    /// What `binary` becomes through `passes` and the text.
    fn rewritten(&self, binary: &Path, passes: &str) -> Result<PathBuf, Failed> {
        let [text, result] = ["module.mlir", "result.spv"].map(|name| self.scratch.path().join(name));
        call(SPIRL, &format!("opt --no-implicit-module --mlir-print-debuginfo {passes}"), binary, Some(&text))?;
        call(SPIRL, "translate --no-implicit-module --serialize-spirv", &text, Some(&result)).map(|_| result)
    }

    fn results(&self, binary: &Path, device: &str) -> Result<String, Failed> {
        let run = |flags| call(SPIRL, &format!("run --groups 1 --device {device} {flags}"), binary, None);
        self.stated("RUN: ").map(run).collect()
    }

    /// Checks the results of `binary`, where floats may differ by the error that Vulkan allows.
    fn check_results(&self, binary: &Path, device: &str) -> Result<(), Failed> {
        let got = self.results(binary, device)?;
        let wanted = if got.is_empty() { String::new() } else { fs::read_to_string(self.path.with_extension("out"))? };
        let are_near = |a: f64, b: f64| (a - b).abs() <= 1e-3 * a.abs().max(1.0);
        let agree = |(a, b): (&str, &str)| {
            a == b || a.contains('.') && a.parse().ok().zip(b.parse().ok()).is_some_and(|(a, b)| are_near(a, b))
        };
        let [ours, theirs] = [&got, &wanted].map(|text| text.split([',', '=', '\n']));
        let is_same = ours.clone().count() == theirs.clone().count() && ours.zip(theirs).all(agree);
        if is_same { Ok(()) } else { Err(format!("on {device}, wanted\n{wanted}but got\n{got}").into()) }
    }

    /// Checks all that spirl makes of `binary`, with `validate` for the judge of a binary.
    fn check_binary(&self, binary: &Path, validate: impl Fn(&Path) -> Result<(), Failed>) -> Result<(), Failed> {
        for passes in ["", "--mlir-print-op-generic"].into_iter().chain(PIPELINES) {
            let result = self.rewritten(binary, passes)?;
            let checked = validate(&result).and_then(|()| self.check_results(&result, "interp"));
            checked
                .map_err(|failure| format!("{binary:?} after '{passes}': {}", failure.message().unwrap_or_default()))?;
            if !PIPELINES.contains(&passes) {
                assert_eq!(census(&result)?, census(binary)?, "{binary:?}");
            }
        }
        Ok(())
    }

    fn check(&self) -> Result<(), Failed> {
        let import = |binary: &Path| Ok(spirl::spirv::import(&fs::read(binary)?).map(drop)?);
        self.check_binary(&self.path.with_extension("spv"), import)
    }

    /// The binaries for `target`: plain, with each kind of debug information, and optimized. They are kept for `.ci/run`.
    fn build(&self, target: &str) -> Result<Vec<PathBuf>, Failed> {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("shaders").join(target);
        let name = self.path.file_name().unwrap_or_default().display().to_string();
        let built = |program, flags: String, input: &Path, way: &str| {
            let binary = folder.join(format!("{name}{way}.spv"));
            call(program, &format!("--target-env {target} {flags}"), input, Some(&binary)).map(|_| binary)
        };
        fs::create_dir_all(&folder)?;
        if name.ends_with(".spvasm") {
            return Ok(vec![built("spirv-as", String::new(), &self.path, "")?]);
        }
        let compiled = |way| built("glslangValidator", format!("-V --quiet -e main {way}"), &self.path, way);
        let mut binaries = ["-Od", "-g", "-gV"].into_iter().map(compiled).collect::<Result<Vec<_>, _>>()?;
        binaries.push(folder.join(format!("{name}-O.spv")));
        call("spirv-opt", "-O --skip-validation", &binaries[0], Some(&binaries[3]))?;
        Ok(binaries)
    }

    fn check_with_tools(&self) -> Result<(), Failed> {
        let targets = self.stated("ENV: ").next().unwrap_or("vulkan1.1 vulkan1.3");
        for (index, target) in targets.split(' ').enumerate() {
            let flags = format!("--target-env {target} --scalar-block-layout");
            let validate = |binary: &Path| call("spirv-val", &flags, binary, None).map(drop);
            let binaries = self.build(target)?;
            let on_vulkan = target.starts_with("vulkan") && self.stated("RUN: ").next().is_some();
            if index == 0 && env::var_os("BLESS").is_some() {
                fs::copy(&binaries[0], self.path.with_extension("spv"))?;
                let results = self.results(&binaries[0], if on_vulkan { "vulkan" } else { "interp" })?;
                self.stated("RUN: ").take(1).try_for_each(|_| fs::write(self.path.with_extension("out"), &results))?;
            }
            for binary in &binaries {
                validate(binary).and_then(|()| self.check_binary(binary, validate))?;
            }
            if on_vulkan {
                self.check_results(&binaries[0], "vulkan")?;
                binaries.iter().try_for_each(|binary| self.check_results(binary, "cpu"))?;
            }
        }
        Ok(())
    }
}
