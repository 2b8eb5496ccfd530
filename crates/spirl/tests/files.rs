//! Runs each `.mlir` file under `tests/files` and compares what it prints with the `.out` file beside it.
//!
//! A line `// RUN: opt --cse %s` gives a command's arguments, where `%s` is the file and `|` starts another command
//! that reads the first one's output. Standard error and a failing status are part of what is compared.
//! `BLESS=1 cargo test --test files` rewrites the `.out` files.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use libtest_mimic::{Arguments, Failed, Trial};

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files");
    let trials = cases(&root).into_iter().map(|path| {
        let name = path.strip_prefix(&root).unwrap_or(&path).display().to_string();
        Trial::test(name, move || check(&path))
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}

fn cases(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).expect("the folder is readable").flatten().map(|entry| entry.path()).collect();
    paths.sort();
    let expand = |path: PathBuf| if path.is_dir() { cases(&path) } else { vec![path] };
    paths
        .into_iter()
        .flat_map(expand)
        .filter(|path| path.extension().is_some_and(|extension| extension == "mlir"))
        .collect()
}

fn check(path: &Path) -> Result<(), Failed> {
    let text = fs::read_to_string(path)?;
    let lines: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("// RUN: ")).collect();
    if lines.is_empty() {
        return Err("the file has no RUN line".into());
    }
    let actual = lines.into_iter().map(|line| run(path, line)).collect::<Result<String, _>>()?;
    let expected_path = path.with_extension("out");
    if env::var_os("BLESS").is_some() {
        return Ok(fs::write(expected_path, actual)?);
    }
    let expected = fs::read_to_string(&expected_path)?;
    if actual == expected {
        return Ok(());
    }
    let line = actual.lines().zip(expected.lines()).take_while(|(a, b)| a == b).count();
    let [wanted, got] = [&expected, &actual].map(|text| text.lines().nth(line).unwrap_or("<the end>"));
    Err(format!("{}:{}\nexpected: {wanted}\n     got: {got}", expected_path.display(), line + 1).into())
}

fn run(path: &Path, line: &str) -> Result<String, Failed> {
    let name = path.file_name().and_then(|name| name.to_str()).ok_or("the file has no name")?;
    let (mut data, mut complaints) = (Vec::new(), String::new());
    for command in line.split(" | ") {
        // Single quotes keep spaces.
        let words = command.split('\'').enumerate().flat_map(|(index, part)| match index % 2 {
            0 => part.split_whitespace().collect(),
            _ => vec![part],
        });
        let mut child = Command::new(env!("CARGO_BIN_EXE_spirl"))
            .args(words.map(|word| word.replace("%s", name)))
            .current_dir(path.parent().ok_or("the file has no folder")?)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        child.stdin.take().ok_or("the command has no input")?.write_all(&data)?;
        let output = child.wait_with_output()?;
        complaints += &String::from_utf8_lossy(&output.stderr);
        if !output.status.success() {
            complaints += &format!("{}\n", output.status);
        }
        data = output.stdout;
    }
    Ok(format!("// RUN: {line}\n{}{complaints}", String::from_utf8(data)?))
}
