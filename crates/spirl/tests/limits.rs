//! Input at each stated limit is taken, input past it is refused, and threads never show in the output.

use std::io::Write;
use std::process::{Command, Output, Stdio};

fn opt(flags: &str, threads: usize, text: &str) -> Output {
    let mut input = tempfile::NamedTempFile::new().expect("a temporary file can be made");
    input.write_all(text.as_bytes()).expect("the file is writable");
    Command::new(env!("CARGO_BIN_EXE_spirl"))
        .args(["opt", "--allow-unregistered-dialect"].into_iter().chain(flags.split_whitespace()))
        .env("RAYON_NUM_THREADS", threads.to_string())
        .stdin(Stdio::from(input.reopen().expect("the file is readable")))
        .output()
        .expect("spirl starts")
}

fn repeated(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

/// `text` of `within` is accepted under `flags`, and `text` of `past` is refused with `message`.
#[track_caller]
fn assert_limit(flags: &str, [within, past]: [usize; 2], message: &str, text: impl Fn(usize) -> String) {
    let [accepted, refused] = [within, past].map(|size| opt(flags, 1, &text(size)));
    assert!(accepted.status.success(), "{:.300}", String::from_utf8_lossy(&accepted.stderr));
    let complaint = String::from_utf8_lossy(&refused.stderr);
    assert!(refused.status.code() == Some(1) && complaint.contains(message), "{complaint:.300}");
}

fn with_attr(definitions: &str, attr: &str) -> String {
    format!("{definitions}\"demo.op\"() {{a = {attr}}} : () -> ()")
}

#[test]
fn nesting() {
    let check =
        |flags, text: &dyn Fn(usize) -> String| assert_limit(flags, [1990, 100_000], "limit of 2000 levels", text);
    check("--canonicalize --cse", &|depth| "\"demo.op\"() ({".repeat(depth) + &"}) : () -> ()".repeat(depth));
    check("--symbol-dce", &|depth| "module {".repeat(depth) + &"}".repeat(depth));
    check("", &|depth| with_attr("", &("[".repeat(depth) + &"]".repeat(depth))));
    check("", &|depth| with_attr("", &("tuple<".repeat(depth) + &">".repeat(depth))));
    check("", &|depth| with_attr("", &format!("affine_map<(i)[n] -> (i{})>", " floordiv n".repeat(depth))));
    check("", &|depth| {
        with_attr(&("#a0 = 0\n".to_owned() + &repeated(depth, |n| format!("#a{} = [#a{n}]\n", n + 1))), "#a1")
    });
}

#[test]
fn expansion_of_aliases() {
    let doubled = |first: String, times| {
        with_attr(&(first + &repeated(times, |n| format!("#a{} = [#a{n}, #a{n}]\n", n + 1))), "#a1")
    };
    assert_limit("", [15, 40], "aliases expand", |times| doubled("#a0 = 0\n".into(), times));
    assert_limit("", [5, 15], "aliases expand", |times| doubled(format!("#a0 = \"{}\"\n", "x".repeat(1000)), times));
}

#[test]
fn counts() {
    assert_limit("", [16384, 16385], "limited to 16384 bits", |width| with_attr("", &format!("-1 : i{width}")));
    assert_limit("", [256, 257], "limited to 256 dimensions", |rank| {
        with_attr("", &format!("tensor<{}i1>", "1x".repeat(rank)))
    });
    assert_limit("", [1 << 32, 1 << 33], "limited to 2^32 elements", |count| {
        with_attr("", &format!("vector<{count}xi1>"))
    });
    assert_limit("--convert-arith-to-llvm", [100, 65537], "rows to unroll", |rows| {
        format!("func.func @f(%v: vector<{rows}x2xi8>) {{ arith.muli %v, %v : vector<{rows}x2xi8> return }}")
    });
    assert_limit("--unroll-vectors", [2, 1000], "limit of 2^20 ops", |count| {
        let store = "vector.store %v, %m[%i] : memref<?xi8>, vector<16384xi8>\n";
        format!("func.func @f(%v: vector<16384xi8>, %m: memref<?xi8>, %i: index) {{ {} return }}", store.repeat(count))
    });
    assert_limit("", [65536, 65537], "more than 65536 elements", |count| {
        format!("func.func @f(%v: vector<{count}xi1>) {{ vector.to_elements %v : vector<{count}xi1> return }}")
    });
    assert_limit("", [100, 16384], "limit of 16384", |cases| {
        let cases = repeated(cases, |n| format!(", {n}: ^end"));
        format!("func.func @f(%x: i32) {{ cf.switch %x : i32, [default: ^end{cases}] ^end: return }}")
    });
}

#[test]
fn growth_by_inlining() {
    let calls = |count, each: usize| {
        let function =
            |n| format!("func.func @f{n}() {{ {} return }}\n", format!("call @f{}() : () -> ()\n", n + 1).repeat(each));
        repeated(count, function) + &format!("func.func private @f{count}()")
    };
    assert_limit("--inline", [8, 60], "would make more than the limit", |depth| calls(depth, 2));
    assert_limit("--inline", [100, 2010], "limit of 2000 levels", |depth| calls(depth, 1));
}

#[test]
fn any_number_of_threads_gives_the_same_text_and_errors() {
    let step = |n| {
        let next = n + 1;
        format!(
            "%c{n} = arith.constant {} : index\n%v{next} = affine.apply affine_map<(i, j) -> (i + j * {})>(%v{n}, %c{n})\n",
            n % 7,
            n % 5
        )
    };
    let function = |name: usize, steps| {
        format!("func.func @f{name}(%v0: index) -> index {{\n{}return %v{steps} : index\n}}\n", repeated(steps, step))
    };
    let valid = repeated(80, |name| function(name, if name == 30 { 1500 } else { 30 }));
    let invalid = valid.replace("return %v30 : index", "return");
    for (flags, text) in [
        ("--lower-affine --canonicalize --cse", &valid),
        ("--mlir-print-op-generic --mlir-print-debuginfo", &valid),
        ("", &invalid),
    ] {
        let serial = opt(flags, 1, text);
        assert_eq!(serial.status.success(), text == &valid);
        assert!([2, 7].into_iter().all(|threads| opt(flags, threads, text) == serial), "{flags}");
    }
}
