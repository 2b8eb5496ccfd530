//! Running a command, and measuring its time and peak memory.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::Result;

/// A program and its arguments.
pub struct Invocation(pub PathBuf, pub Vec<String>);

/// What a command costs.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub time: Duration,
    pub kilobytes: u64,
}

impl Cost {
    /// The cost of running this, then `next`.
    pub fn then(self, next: Self) -> Self {
        Self { time: self.time + next.time, kilobytes: self.kilobytes.max(next.kilobytes) }
    }
}

/// The median time of `work` over at least `runs` runs, and over more while they are short.
pub fn median_time(runs: usize, mut work: impl FnMut() -> Result) -> Result<Duration> {
    const ENOUGH: Duration = Duration::from_millis(500);
    let mut times = Vec::new();
    while times.len() < runs || times.iter().sum::<Duration>() < ENOUGH {
        let start = Instant::now();
        work()?;
        times.push(start.elapsed());
    }
    times.sort();
    Ok(times[times.len() / 2])
}

fn finish(command: &mut Command) -> Result<std::process::Output> {
    let output =
        command.output().map_err(|error| format!("cannot run {}: {error}", command.get_program().display()))?;
    if output.status.success() {
        Ok(output)
    } else {
        Err(format!("{command:?} failed:\n{:.2000}", String::from_utf8_lossy(&output.stderr)).into())
    }
}

impl Invocation {
    /// `program` with `flags`, on `input`.
    pub fn new(program: &Path, flags: &[&str], input: &Path) -> Self {
        Self(program.into(), flags.iter().map(|flag| flag.to_string()).chain([input.display().to_string()]).collect())
    }

    /// Its standard output.
    pub fn output(&self) -> Result<Vec<u8>> {
        Ok(finish(Command::new(&self.0).args(&self.1))?.stdout)
    }

    /// Its cost, with its output discarded.
    pub fn measure(&self, runs: usize) -> Result<Cost> {
        // A child's own peak would start from this process's, so GNU time, which is small, starts it.
        let report =
            finish(Command::new("time").arg("--format=%M").arg(&self.0).args(&self.1).stdout(Stdio::null()))?.stderr;
        let kilobytes = String::from_utf8_lossy(&report).lines().last().unwrap_or_default().parse()?;
        let time = median_time(runs, || finish(Command::new(&self.0).args(&self.1).stdout(Stdio::null())).map(drop))?;
        Ok(Cost { time, kilobytes })
    }
}
