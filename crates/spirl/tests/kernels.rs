//! Runs each kernel under `tests/kernels` in the interpreter, as source and as a compiled binary.
//! The ignored tests need LLVM, and run it on the CPU device.
//!
//! `// ARG: VALUE` gives the next argument, `// GROUPS: X,Y,Z` the workgroups, and `// WANT: N VALUE` what argument
//! N must hold afterwards.

use std::fs;
use std::path::Path;
use std::process::Command;

use libtest_mimic::{Arguments, Failed, Trial};
use spirl::run::Array;

fn main() {
    let files =
        fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/kernels")).expect("the folder is readable");
    let trials = files.flatten().flat_map(|file| {
        [("source", false, "interp"), ("binary", true, "interp"), ("machine code", false, "cpu")].map(
            |(form, compiles, device)| {
                let path = file.path();
                Trial::test(format!("{} as {form}", file.file_name().display()), move || check(&path, compiles, device))
                    .with_ignored_flag(device == "cpu")
            },
        )
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}

fn spirl(tool: &str, input: &Path, flags: &[&str]) -> Result<Vec<u8>, Failed> {
    let output = Command::new(env!("CARGO_BIN_EXE_spirl")).arg(tool).arg(input).args(flags).output()?;
    if output.status.success() { Ok(output.stdout) } else { Err(String::from_utf8_lossy(&output.stderr).into()) }
}

fn check(path: &Path, compiles: bool, device: &str) -> Result<(), Failed> {
    let (text, binary) = (fs::read_to_string(path)?, tempfile::NamedTempFile::new()?);
    let stated = |label| text.lines().filter_map(|line| line.strip_prefix(label)).collect::<Vec<&str>>();
    if compiles {
        fs::write(&binary, spirl("compile", path, &[])?)?;
    }
    let mut flags = vec!["--device", device, "--groups", stated("// GROUPS: ").first().unwrap_or(&"1")];
    flags.extend(stated("// ARG: ").into_iter().flat_map(|value| ["--arg", value]));
    let printed = String::from_utf8(spirl("run", if compiles { binary.path() } else { path }, &flags)?)?;
    let wanted = stated("// WANT: ");
    assert!(!wanted.is_empty(), "the file has no WANT line");
    for wanted in wanted {
        let (number, value) = wanted.split_once(' ').ok_or("WANT takes a number and a value")?;
        let line = format!("{number}: {}", Array::parse(value)?);
        assert!(printed.lines().any(|printed| printed == line), "wanted {line}, but got\n{printed}");
    }
    Ok(())
}
