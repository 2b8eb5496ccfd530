//! The command as a part of a system: pipes, full disks, terminals and shells, and the tutorial as it is written.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

const SPIRL: &str = env!("CARGO_BIN_EXE_spirl");

const PRINTS: &str = "func.func @main() {
  %0 = arith.constant 7 : i32
  vector.print %0 : i32
  return
}";

/// One way for each tool to write to standard output.
const WRITERS: [&str; 7] = [
    "compile saxpy.mlir",
    "opt saxpy.mlir",
    "translate --deserialize-spirv saxpy.spv",
    "link saxpy.spv",
    "run saxpy.mlir --groups 1 --arg f32 --arg 1xf32 --arg 1xf32",
    "run prints.mlir",
    "completions bash",
];

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// A folder with a kernel, its binary and a host program.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        fs::copy(repository("examples/saxpy.mlir"), folder.path("saxpy.mlir")).unwrap();
        fs::write(folder.path("prints.mlir"), PRINTS).unwrap();
        assert!(folder.run("compile saxpy.mlir -o saxpy.spv").status.success());
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(SPIRL);
        command.args(arguments.split(' ')).current_dir(&self.0).stdin(Stdio::null()).env_clear();
        command
    }

    fn run(&self, arguments: &str) -> Output {
        self.command(arguments).output().unwrap()
    }

    /// The exit status and the complaints of a run that writes to `out`.
    fn run_into(&self, arguments: &str, out: impl Into<Stdio>) -> (Option<i32>, String) {
        let output = self.command(arguments).stdout(out).output().unwrap();
        (output.status.code(), text(&output.stderr).to_owned())
    }
}

fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap()
}

fn device(path: &str) -> File {
    File::options().write(true).open(path).unwrap()
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = Folder::new();
    for arguments in WRITERS {
        let (_, closed) = std::io::pipe().unwrap();
        assert_eq!(folder.run_into(arguments, closed), (Some(0), String::new()), "{arguments}");
    }
}

#[test]
fn a_full_disk_is_an_error() {
    let folder = Folder::new();
    for arguments in WRITERS {
        let (status, complaint) = folder.run_into(arguments, device("/dev/full"));
        assert!(status == Some(1) && complaint.contains("No space left"), "{arguments}: {complaint}");
    }
    let (status, complaint) = folder.run_into("compile saxpy.mlir -o /dev/full", Stdio::null());
    assert!(status == Some(1) && complaint.starts_with("error: cannot write output file '/dev/full'"), "{complaint}");
}

#[test]
fn the_output_may_be_the_input() {
    let folder = Folder::new();
    for (tool, file) in [("opt --cse", "saxpy.mlir"), ("link", "saxpy.spv"), ("compile", "saxpy.mlir")] {
        let wanted = folder.run(&format!("{tool} {file}")).stdout;
        assert!(folder.run(&format!("{tool} {file} -o {file}")).status.success());
        assert!(fs::read(folder.path(file)).unwrap() == wanted, "{tool}");
    }
}

/// A large file is mapped and dropped from memory as it is read, which standard input never is.
#[test]
fn a_large_file_reads_as_standard_input_does() {
    let folder = Folder::new();
    let digits: String = (0..2_500_000u32).map(|number| format!("{number:08X}")).collect();
    let table = format!("memref.global @table : memref<2500000xi32> = dense<\"0x{digits}\">\n");
    let steps = "  arith.addi %x, %x : i32 // }\n".repeat(20);
    let functions: String = (0..4000).map(|n| format!("func.func @f{n}(%x: i32) {{\n{steps}  return\n}}\n")).collect();
    let plain = functions.replace('}', "").replace("return", "return }");
    for input in [table, format!("\u{feff}{plain}"), functions, plain] {
        fs::write(folder.path("large.mlir"), input).unwrap();
        let piped = folder.command("opt").stdin(File::open(folder.path("large.mlir")).unwrap()).output().unwrap();
        assert!(piped.status.success() && folder.run("opt large.mlir -o large.mlir").status.success());
        assert!(fs::read(folder.path("large.mlir")).unwrap() == piped.stdout);
    }
    let long = fs::read_to_string(folder.path("large.mlir")).unwrap();
    fs::write(folder.path("large.mlir"), long.replace("@f3999", "@f0")).unwrap();
    assert!(text(&folder.run("opt large.mlir").stderr).contains("large.mlir:2:3: note: see existing symbol"));
}

#[test]
fn a_file_past_the_limit_is_not_read() {
    let folder = Folder::new();
    File::create(folder.path("huge.mlir")).unwrap().set_len(3 << 30).unwrap();
    assert_eq!(text(&folder.run("opt huge.mlir").stderr), "error: 'huge.mlir' is larger than the limit of 2 GiB\n");
}

#[test]
fn a_failure_leaves_the_output_as_it_was() {
    let folder = Folder::new();
    let (before, output) =
        (fs::read(folder.path("saxpy.spv")).unwrap(), folder.run("compile prints.mlir -o saxpy.spv"));
    assert!(text(&output.stderr).starts_with("prints.mlir: error: "), "{output:?}");
    assert!(fs::read(folder.path("saxpy.spv")).unwrap() == before);
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 3);
}

#[test]
fn dumps_go_to_a_folder_for_each_op() {
    let folder = Folder::new();
    fs::write(folder.path("named.mlir"), "module @m { func.func @\"../f\"() { return } }").unwrap();
    let flags = "opt named.mlir -p builtin.module(cse,func.func(cse,canonicalize),cse) --mlir-print-ir-after-all";
    assert!(folder.run(&format!("{flags} --mlir-print-ir-tree-dir=dumps")).status.success());
    for file in ["0_cse", "func_func_.._f/0_0_cse", "func_func_.._f/0_1_canonicalize", "1_cse"] {
        let dump = fs::read_to_string(folder.path(&format!("dumps/builtin_module_m/{file}.mlir"))).unwrap();
        assert!(dump.starts_with("// -----// IR Dump After"), "{dump}");
    }
    assert_eq!(folder.run(&format!("{flags} --mlir-print-ir-tree-dir=named.mlir")).status.code(), Some(1));
}

#[test]
fn a_terminal_gets_no_binary() {
    let folder = Folder::new();
    for arguments in
        ["compile saxpy.mlir", "link saxpy.spv", "translate --no-implicit-module --serialize-spirv saxpy.spv"]
    {
        let (status, complaint) = folder.run_into(arguments, device("/dev/ptmx"));
        assert!(status == Some(1) && complaint.contains("not written to a terminal"), "{arguments}: {complaint}");
    }
    assert_eq!(folder.run_into("compile saxpy.mlir --emit json", device("/dev/ptmx")).0, Some(0));
}

#[test]
fn colour_only_adds_to_the_text() {
    let folder = Folder::new();
    fs::write(folder.path("wrong.mlir"), "arith.add").unwrap();
    let coloured = folder.command("opt wrong.mlir").env("CLICOLOR_FORCE", "1").output().unwrap().stderr;
    assert!(text(&coloured).contains("\x1b[31merror:") && text(&coloured).contains("\x1b[32m^"));
    assert_eq!(anstream::adapter::strip_str(text(&coloured)).to_string(), text(&folder.run("opt wrong.mlir").stderr));
}

#[test]
fn help_has_examples_and_completions_have_passes() {
    let folder = Folder::new();
    for tool in ["", "compile ", "run ", "opt ", "translate ", "link ", "completions "] {
        assert!(text(&folder.run(&format!("{tool}--help")).stdout).contains("Example"), "{tool}");
    }
    for shell in ["bash", "fish", "zsh"] {
        let script = folder.run(&format!("completions {shell}")).stdout;
        assert!(["spirv-update-vce", "deserialize-spirv", "vulkan1.3"].iter().all(|word| text(&script).contains(word)));
    }
}

/// Runs each `$` line of the tutorial in a shell, and compares what it prints with the lines below it.
#[test]
fn the_tutorial_is_true() {
    let (folder, page) = (Folder::new(), fs::read_to_string(repository("docs/tutorial.md")).unwrap());
    let blocks = |language| page.split("```").filter_map(move |block| block.strip_prefix(language));
    fs::write(folder.path("scale.mlir"), blocks("mlir\n").next().unwrap()).unwrap();
    let steps: Vec<_> = blocks("console").flat_map(|block| block.split("\n$ ").skip(1)).collect();
    assert!(steps.len() > 5);
    for step in steps {
        let (line, wanted) = step.split_once('\n').unwrap_or((step, ""));
        let script = format!("spirl() {{ \"$0\" \"$@\" 2>&1; }}; {line}");
        let output = Command::new("sh").args(["-c", &script, SPIRL]).current_dir(&folder.0).output().unwrap();
        assert_eq!(text(&output.stdout).trim_end(), wanted.trim_end(), "{line}");
    }
}
