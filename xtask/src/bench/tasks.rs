//! The commands of each task, and the checks of what they write.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::process::Invocation;
use super::rows::{COMPILE, EXPORT, IMPORT, Input, PARSE_PRINT};
use crate::Result;

/// The passes with which MLIR takes kernels to the spirv dialect.
const LOWERING: &str =
    "convert-math-to-spirv convert-gpu-to-spirv spirv.module(spirv-lower-abi-attrs,spirv-update-vce)";

/// Where the programs are.
pub struct Tools {
    pub spirl: PathBuf,
    /// The folder of `mlir-opt` and `mlir-translate`.
    pub mlir: PathBuf,
    /// The folder of `spirv-val`, `spirv-dis` and `spirv-as`, or nothing for the search path.
    pub khronos: PathBuf,
}

/// The tool that does `task`, `opt` or `translate`, and its flags.
fn flags(task: &str) -> (&'static str, String) {
    match task {
        PARSE_PRINT => ("opt", String::new()),
        IMPORT => ("translate", format!("--{task}")),
        EXPORT => ("translate", format!("--no-implicit-module --{task}")),
        _ if task.contains('(') => ("opt", format!("--pass-pipeline=builtin.module({})", task.replace(' ', ","))),
        _ => ("opt", format!("--{}", task.replace(' ', " --"))),
    }
}

/// The lines of `text` in order, but with each run of constants sorted, since their order means nothing.
fn with_sorted_constants(text: &str) -> Vec<&str> {
    let mut lines: Vec<_> = text.lines().collect();
    let are_constants = |a: &&str, b: &&str| [a, b].iter().all(|line| line.contains("= arith.constant"));
    lines.chunk_by_mut(are_constants).for_each(<[_]>::sort_unstable);
    lines
}

/// The dialects of the ops in `text` that have results.
fn dialects(text: &str) -> BTreeSet<&str> {
    let names = text.lines().filter_map(|line| line.trim_start().strip_prefix('%')?.split_once(" = "));
    names.filter_map(|(_, op)| Some(op.split(' ').next()?.split_once('.')?.0)).collect()
}

impl Tools {
    /// Writes `input` at this size into `folder`.
    pub fn prepare(&self, input: &Input, seed: u64, size: usize, folder: &Path) -> Result<PathBuf> {
        let path = folder.join(input.name);
        fs::write(&path, (input.generate)(seed, size))?;
        for step in input.steps {
            fs::write(&path, Invocation::new(&self.spirl, step, &path).output()?)?;
        }
        Ok(path)
    }

    /// The command with which spirl does `task`.
    pub fn ours(&self, task: &str, input: &Path) -> Invocation {
        let (tool, flags) = if task == COMPILE { (COMPILE, String::new()) } else { flags(task) };
        Invocation::new(&self.spirl, &format!("{tool} {flags}"), input)
    }

    /// The command with which MLIR does `task`, which is not `compile`.
    pub fn theirs(&self, task: &str, input: &Path) -> Invocation {
        let (tool, flags) = flags(task);
        Invocation::new(&self.mlir.join(format!("mlir-{tool}")), &flags, input)
    }

    /// The commands with which MLIR does `task`. Cutting the modules out of what `mlir-opt` prints is not timed.
    pub fn their_steps(&self, task: &str, input: &Path) -> Result<Vec<Invocation>> {
        if task != COMPILE {
            return Ok(vec![self.theirs(task, input)]);
        }
        let (lower, between) = (self.theirs(LOWERING, input), input.with_extension("lowered"));
        let lowered = String::from_utf8(lower.output()?)?;
        let modules = lowered.split("\n  spirv.module").skip(1).filter_map(|rest| rest.split_once("\n  }"));
        let modules: Vec<_> = modules.map(|(module, _)| format!("spirv.module{module}\n}}\n")).collect();
        fs::write(&between, modules.join("// -----\n"))?;
        let mut serialize = self.theirs(EXPORT, &between);
        serialize.1.push("--split-input-file".into());
        Ok(vec![lower, serialize])
    }

    /// Checks what spirl writes for `task`, and returns a word on how that compares with what `theirs` writes.
    pub fn check(&self, task: &str, input: &Path, theirs: &Invocation) -> Result<&'static str> {
        let (ours, theirs, path) = (self.ours(task, input).output()?, theirs.output()?, input.with_extension("out"));
        fs::write(&path, &ours)?;
        if [COMPILE, EXPORT].contains(&task) {
            Invocation::new(&self.khronos.join("spirv-val"), "--target-env vulkan1.1", &path).output()?;
            let kernels = |bytes: &[u8]| {
                let names = bytes.split(|&byte| byte == 0).filter(|name| name.starts_with(b"kernel"));
                names
                    .filter(|name| name.get(6).is_some_and(u8::is_ascii_digit) && !name.contains(&b'_'))
                    .map(<[u8]>::to_vec)
                    .collect::<BTreeSet<_>>()
            };
            return if kernels(&ours) == kernels(&theirs) { Ok("valid") } else { Err("the kernels differ".into()) };
        }
        let (ours, theirs) = (str::from_utf8(&ours)?, str::from_utf8(&theirs)?);
        if with_sorted_constants(ours) == with_sorted_constants(theirs) {
            return Ok("same");
        }
        self.theirs(PARSE_PRINT, &path).output()?;
        let is_alike = task != PARSE_PRINT && dialects(ours).is_subset(&dialects(theirs));
        if is_alike { Ok("valid") } else { Err(format!("the outputs of {task} on {} differ", input.display()).into()) }
    }
}
