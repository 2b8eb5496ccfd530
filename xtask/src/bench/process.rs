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

    pub fn milliseconds(self) -> f64 {
        self.time.as_secs_f64() * 1e3
    }

    pub fn megabytes(self) -> f64 {
        self.kilobytes as f64 / 1024.0
    }

    /// Its time and its memory, as multiples of those of `other`.
    pub fn over(self, other: Self) -> [f64; 2] {
        [Self::milliseconds, Self::megabytes].map(|unit| unit(self) / unit(other))
    }
}

/// The median time of `work` over at least `runs` runs, and over more until they have taken `enough`.
pub fn median_time(runs: usize, enough: Duration, mut work: impl FnMut() -> Result) -> Result<Duration> {
    let mut times = Vec::new();
    while times.len() < runs || times.iter().sum::<Duration>() < enough {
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
    /// `program` with the words of `flags`, on `input`.
    pub fn new(program: &Path, flags: &str, input: &Path) -> Self {
        Self(program.into(), flags.split_whitespace().map(String::from).chain([input.display().to_string()]).collect())
    }

    /// Its standard output.
    pub fn output(&self) -> Result<Vec<u8>> {
        Ok(finish(Command::new(&self.0).args(&self.1))?.stdout)
    }

    /// Its cost, with its output discarded.
    pub fn measure(&self, runs: usize, enough: Duration) -> Result<Cost> {
        // A child's own peak would start from this process's, so GNU time, which is small, starts it.
        let report =
            finish(Command::new("time").arg("--format=%M").arg(&self.0).args(&self.1).stdout(Stdio::null()))?.stderr;
        let kilobytes = String::from_utf8_lossy(&report).lines().last().unwrap_or_default().parse()?;
        let time =
            median_time(runs, enough, || finish(Command::new(&self.0).args(&self.1).stdout(Stdio::null())).map(drop))?;
        Ok(Cost { time, kilobytes })
    }
}
