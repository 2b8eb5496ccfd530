//! The CPU device at its edges: functions, bounds, and the shapes of workgroups. The ignored tests need LLVM.

use std::process::Command;

use spirl::Session;
use spirl::ir::Type;
use spirl::run::{Array, Device, Job, Program};

/// Runs `body` with `%i` as the global id.
///
/// It has buffers `%a`, `%b` and `%c` of `ty`, and `@at(%a, %i);` points to an element.
fn run(ty: &str, size: u32, groups: u32, body: &str, buffers: [Vec<u32>; 3]) -> [Vec<u32>; 3] {
    let stride = if ty.starts_with("vector") { 16 } else { 4 };
    let buffer =
        format!("!spirv.ptr<!spirv.struct<(!spirv.rtarray<{ty}, stride={stride}> [0]), Block>, StorageBuffer>");
    let each = |line: &dyn Fn(usize, &str) -> String| {
        ["a", "b", "c"].iter().enumerate().map(|(at, name)| line(at, name)).collect::<String>()
    };
    let variables = each(&|binding, name| format!("spirv.GlobalVariable @{name} bind(0, {binding}) : {buffer}\n"));
    let addresses = each(&|_, name| format!("%{name} = spirv.mlir.addressof @{name} : {buffer}\n"));
    let element = format!("!spirv.ptr<{ty}, StorageBuffer>");
    let body =
        body.replace("@at", "spirv.FunctionCall @at").replace(";", &format!(" : ({buffer}, i32) -> {element}\n"));
    let text = format!(
        r#"spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {{
        {variables}
        spirv.GlobalVariable @id built_in("GlobalInvocationId") : !spirv.ptr<vector<3xi32>, Input>
        spirv.func @at(%buffer: {buffer}, %index: i32) -> {element} "None" {{
          %zero = spirv.Constant 0 : i32
          %at = spirv.AccessChain %buffer[%zero, %index] : {buffer}, i32, i32 -> {element}
          spirv.ReturnValue %at : {element}
        }}
        spirv.func @main() "None" {{
          {addresses}
          %id = spirv.mlir.addressof @id : !spirv.ptr<vector<3xi32>, Input>
          %ids = spirv.Load "Input" %id : vector<3xi32>
          %i = spirv.CompositeExtract %ids[0 : i32] : vector<3xi32>
          {body}
          spirv.Return
        }}
        spirv.EntryPoint "GLCompute" @main, @id
        spirv.ExecutionMode @main "LocalSize", {size}, 1, 1
        }}"#
    );
    run_module(&text, groups, buffers)
}

fn run_module<const N: usize>(text: &str, groups: u32, buffers: [Vec<u32>; N]) -> [Vec<u32>; N] {
    let (context, module) = (spirl::context(), Session::new().parse(text).unwrap_or_else(|error| panic!("{error}")));
    let mut program = Program::new(&context, module, Default::default()).expect("there is nothing to outline");
    program.device = Device::Cpu;
    let array = |words: Vec<u32>| {
        Array::new(&[words.len() as i64], Type::I32, words.iter().flat_map(|it| it.to_le_bytes()).collect())
    };
    let mut job = Job { groups: [groups, 1, 1], arguments: buffers.map(array).into(), ..Default::default() };
    program.run(&mut job).unwrap_or_else(|error| panic!("{error} in {text}"));
    std::array::from_fn(|at| job.arguments[at].bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
}

/// `%z = operation` for each `%x` and `%y`.
fn map(ty: &str, operation: &str, pairs: &[[u32; 2]]) -> Vec<u32> {
    let body = format!(
        r#"%px = @at(%a, %i); %py = @at(%b, %i); %pz = @at(%c, %i);
        %x = spirv.Load "StorageBuffer" %px : {ty}
        %y = spirv.Load "StorageBuffer" %py : {ty}
        {operation}
        spirv.Store "StorageBuffer" %pz, %z : {ty}"#
    );
    let [x, y] = [0, 1].map(|side| pairs.iter().map(|pair| pair[side]).collect());
    let [.., z] = run(ty, 16, pairs.len() as u32 / 16, &body, [x, y, vec![0; pairs.len()]]);
    z
}

/// Pairs of special floats, then `count` of any bits, and as many within 10 and within 1 of zero.
fn floats(count: usize) -> Vec<[f32; 2]> {
    let special = [0.0, 1.0, 2.0, 0.5, 3.0, 1e-40, f32::MAX, f32::INFINITY].map(|x| [x, -x]).concat();
    let mut all: Vec<_> = special.iter().flat_map(|&x| special.iter().map(move |&y| [x, y])).collect();
    let mut random = fastrand::Rng::with_seed(1);
    all.extend(special.iter().flat_map(|&x| [[x, f32::NAN], [f32::NAN, x]]));
    all.extend((0..count).map(|_| [(); 2].map(|()| f32::from_bits(random.u32(..)))));
    all.extend((0..2 * count).map(|at| [(); 2].map(|()| (random.f32() - 0.5) * if at < count { 20.0 } else { 2.0 })));
    all
}

/// The distance between two floats in units in the last place.
fn distance(a: f32, b: f32) -> u32 {
    match (a.is_nan() || b.is_nan(), a.is_sign_negative() == b.is_sign_negative()) {
        (true, _) if a.is_nan() == b.is_nan() => 0,
        (false, true) => a.to_bits().abs_diff(b.to_bits()),
        _ => u32::MAX,
    }
}

/// Checks the results of `operation` on `inputs`, where `allowed` gives the error from the inputs.
fn check_floats(operation: &str, inputs: &[[f32; 2]], wanted: &[f32], allowed: impl Fn([f32; 2]) -> u32) {
    let bits: Vec<_> = inputs.iter().map(|pair| pair.map(f32::to_bits)).collect();
    for ((&input, got), &wanted) in inputs.iter().zip(map("f32", operation, &bits)).zip(wanted) {
        let got = f32::from_bits(got);
        assert!(distance(got, wanted) <= allowed(input), "{operation} of {input:?} is {got:e}, not {wanted:e}");
    }
}

#[test]
#[ignore = "needs LLVM"]
fn elementary_functions_are_as_accurate_as_documented() {
    let inputs = floats(1 << 15);
    let exactly = |function: &dyn Fn(f64, f64) -> f64| -> Vec<f32> {
        inputs.iter().map(|&[x, y]| function(x.into(), y.into()) as f32).collect()
    };
    #[rustfmt::skip]
    let unary: [(&str, fn(f64) -> f64); 18] = [
        ("GL.Exp", f64::exp), ("GL.Exp2", f64::exp2), ("GL.Log", f64::ln), ("GL.Log2", f64::log2), ("GL.Asin", f64::asin),
        ("GL.Acos", f64::acos), ("GL.Atan", f64::atan), ("GL.Sinh", f64::sinh), ("GL.Cosh", f64::cosh), ("GL.Tanh", f64::tanh),
        ("GL.Asinh", f64::asinh), ("GL.Acosh", f64::acosh), ("GL.Atanh", f64::atanh), ("CL.exp", f64::exp), ("CL.log", f64::ln),
        ("GL.Sin", f64::sin), ("GL.Cos", f64::cos), ("GL.Tan", f64::tan),
    ];
    for (name, function) in unary {
        let is_wave = ["Sin", "Cos", "Tan"].iter().any(|end| name.ends_with(end));
        let allowed = |[x, _]: [f32; 2]| if is_wave && x.is_finite() && x.abs() > 1e5 { u32::MAX } else { 4 };
        check_floats(&format!("%z = spirv.{name} %x : f32"), &inputs, &exactly(&|x, _| function(x)), allowed);
    }
    for (name, function) in [("expm1", f64::exp_m1 as fn(f64) -> f64), ("log1p", f64::ln_1p), ("log10", f64::log10)] {
        check_floats(
            &format!("%z = spirv.CL.{name}(%x) : (f32) -> f32"),
            &inputs,
            &exactly(&|x, _| function(x)),
            |_| 4,
        );
    }
    check_floats("%z = spirv.GL.Atan2(%x, %y) : (f32, f32) -> f32", &inputs, &exactly(&f64::atan2), |_| 4);
    check_floats("%z = spirv.GL.Pow %x, %y : f32", &inputs, &exactly(&f64::powf), |[_, y]| {
        (2.0 + y.abs().min(1e3)) as u32
    });
    check_floats("%z = spirv.FRem %x, %y : f32", &inputs, &exactly(&|x, y| x % y), |_| 0);
}

#[test]
#[ignore = "needs LLVM"]
fn functions_of_opencl_give_what_their_definitions_say() {
    const INFINITY: f32 = f32::INFINITY;
    // The name, the types of the operands, their values, and the result.
    #[rustfmt::skip]
    let floats: [(&str, &str, f32, f32, f32); 34] = [
        ("acospi", "f", -0.5, 0.0, 2.0 / 3.0), ("asinpi", "f", 1.0, 0.0, 0.5), ("atanpi", "f", -1.0, 0.0, -0.25),
        ("atan2pi", "ff", 1.0, -1.0, 0.75), ("cbrt", "f", -27.0, 0.0, -3.0), ("exp10", "f", 3.0, 0.0, 1000.0),
        ("sinpi", "f", 1e6 + 1.5, 0.0, -1.0), ("sinpi", "f", -3.0, 0.0, -0.0), ("cospi", "f", 2.5, 0.0, 0.0),
        ("cospi", "f", 7.0, 0.0, -1.0), ("tanpi", "f", 0.75, 0.0, -1.0), ("tgamma", "f", 5.0, 0.0, 24.0),
        ("logb", "f", 1e-40, 0.0, -133.0), ("sign", "f", f32::NAN, 0.0, 0.0), ("sign", "f", -0.0, 0.0, -0.0),
        ("fdim", "ff", 1.0, 3.0, 0.0), ("hypot", "ff", 3e30, 4e30, 5e30), ("maxmag", "ff", -3.0, 2.0, -3.0),
        ("minmag", "ff", -2.0, 2.0, -2.0), ("nextafter", "ff", 0.0, -1.0, -1e-45), ("nextafter", "ff", -1e-45, 0.0, -0.0),
        ("remainder", "ff", 7.0, 2.0, -1.0), ("powr", "ff", 0.0, 0.0, f32::NAN), ("powr", "ff", 4.0, 1.5, 8.0),
        ("pown", "fi", -2.0, 5.0, -32.0), ("rootn", "fi", -32.0, 5.0, -2.0), ("rootn", "fi", -4.0, 2.0, f32::NAN),
        ("ldexp", "fi", 1e-45, 276.0, 1.701_411_8e38), ("ldexp", "fi", 3.0, -150.0, 3e-45), ("ldexp", "fi", 1.0, 1e9, INFINITY),
        ("native_recip", "f", 4.0, 0.0, 0.25), ("half_divide", "ff", 1.0, 8.0, 0.125), ("step", "ff", 2.0, 2.0, 1.0),
        ("fast_length", "f", -3.0, 0.0, 3.0),
    ];
    for (name, types, x, y, wanted) in floats {
        let (operands, types) = match types {
            "f" => ("%x", "f32"),
            "ff" => ("%x, %y", "f32, f32"),
            _ => ("%x, %n", "f32, i32"),
        };
        let operation =
            format!("%n = spirv.ConvertFToS %y : f32 to i32\n%z = spirv.CL.{name}({operands}) : ({types}) -> f32");
        check_floats(&operation, &[[x, y]; 16], &[wanted], |_| if wanted.is_normal() { 2 } else { 0 });
    }
    const MOST: i32 = i32::MAX;
    #[rustfmt::skip]
    let integers = [
        ("s_abs_diff", -MOST, MOST, -2), ("u_abs_diff", 1, -1, -2), ("s_add_sat", MOST, 1, MOST), ("u_add_sat", -2, 3, -1),
        ("s_sub_sat", -MOST, 5, i32::MIN), ("u_sub_sat", 3, 4, 0), ("s_hadd", -3, -4, -4), ("u_hadd", -1, -1, -1),
        ("s_rhadd", -3, -4, -3), ("u_rhadd", -1, 0, i32::MIN), ("s_mul_hi", -2, 3, -1), ("u_mul_hi", -2, 3, 2),
        ("rotate", i32::MIN + 1, 33, 3), ("s_mad_sat", -MOST, 3, i32::MIN), ("u_mad_sat", -1, -1, -1), ("u_mad_hi", -2, 3, 0),
        ("bitselect", 0b1100, 0b1010, 0b1000), ("select", 4, 9, 9),
    ];
    for (name, x, y, wanted) in integers {
        let is_ternary = name.contains("mad") || name.ends_with("select");
        let (operands, types) = if is_ternary { ("%x, %y, %x", "i32, i32, i32") } else { ("%x, %y", "i32, i32") };
        let got =
            map("i32", &format!("%z = spirv.CL.{name}({operands}) : ({types}) -> i32"), &[[x as u32, y as u32]; 16]);
        assert_eq!(got[0] as i32, wanted, "{name}");
    }
}

#[test]
#[ignore = "needs LLVM"]
fn division_is_exact_and_never_traps() {
    let edges = [0, 1, 2, 3, 7, 1 << 24, i32::MAX as u32, 1 << 31].map(|x| [x, x.wrapping_neg()]).concat();
    let pairs: Vec<_> = edges.iter().flat_map(|&x| edges.iter().map(move |&y| [x, y])).collect();
    let divisions: [(&str, fn(u32, u32) -> Option<u32>); 4] = [
        ("UDiv", u32::checked_div),
        ("UMod", u32::checked_rem),
        ("SDiv", |x, y| (x as i32).checked_div(y as i32).map(|it| it as u32)),
        ("SRem", |x, y| (x as i32).checked_rem(y as i32).map(|it| it as u32)),
    ];
    for (name, divide) in divisions {
        let in_lanes = format!("%z = spirv.{name} %x, %y : i32");
        for (&[x, y], got) in pairs.iter().zip(map("i32", &in_lanes, &pairs)) {
            assert!(divide(x, y).is_none_or(|wanted| wanted == got), "{name} of {x} and {y} is {got}");
        }
        // A divisor that all lanes agree on becomes a factor, which must be right on both sides of each multiple.
        let by_first = format!(
            r#"%first = spirv.Constant 0 : i32
            %q = @at(%b, %first);
            %v = spirv.Load "StorageBuffer" %q : i32
            %z = spirv.{name} %x, %v : i32"#
        );
        for y in [0, 1, 3, 49, 65_537, (1 << 31) - 1, 1 << 31, -49i32 as u32, u32::MAX] {
            let counts = [1, 2, i32::MAX as u32 / y.max(1), u32::MAX / y.max(1)].map(|it| [it, it.wrapping_neg()]);
            let multiples = counts.into_iter().flatten().map(|count| count.wrapping_mul(y));
            let near = multiples.flat_map(|x| [-1, 0, 1, 2].map(|step| x.wrapping_add_signed(step)));
            let pairs: Vec<_> = near.chain(edges.clone()).map(|x| [x, y]).collect();
            for (&[x, y], got) in pairs.iter().zip(map("i32", &by_first, &pairs)) {
                assert!(divide(x, y).is_none_or(|wanted| wanted == got), "{name} of {x} and uniform {y} is {got}");
            }
        }
        // All lanes agree, so the processor's own division runs.
        let uniform = format!(
            r#"%first = spirv.Constant 0 : i32
            %p = @at(%a, %first); %q = @at(%b, %first);
            %u = spirv.Load "StorageBuffer" %p : i32
            %v = spirv.Load "StorageBuffer" %q : i32
            %z = spirv.{name} %u, %v : i32"#
        );
        [[7, 0], [1 << 31, u32::MAX]].iter().for_each(|&pair| _ = map("i32", &uniform, &[pair; 16]));
    }
}

/// Each way of making an index takes its own path to memory: uniform, dense, strided, reversed or scattered.
#[test]
#[ignore = "needs LLVM"]
fn what_is_out_of_bounds_reads_as_zero_and_is_not_written() {
    const LENGTH: u32 = 41;
    let lines = [(0, 41), (1, -5), (1, 20), (2, -9), (7, 0), (-1, 50), (1, 1 << 30), (1 << 28, 3), (1, i32::MAX - 8)];
    for ((ty, count), (factor, offset)) in
        [("i32", 1), ("vector<4xi32>", 4)].into_iter().flat_map(|ty| lines.map(|line| (ty, line)))
    {
        // Or'ing in a zero that was loaded hides how the index was made.
        for (size, hidden) in [(32, "%line"), (32, "%hidden"), (1, "%line")] {
            let first = if count == 1 {
                "spirv.CopyObject(%old) : (i32) -> i32"
            } else {
                "spirv.CompositeExtract %old[0 : i32] : vector<4xi32>"
            };
            let body = format!(
                r#"%factor = spirv.Constant {factor} : i32
                %offset = spirv.Constant {offset} : i32
                %scaled = spirv.IMul %i, %factor : i32
                %line = spirv.IAdd %scaled, %offset : i32
                %own = @at(%c, %i);
                %old = spirv.Load "StorageBuffer" %own : {ty}
                %zero = {first}
                %hidden = spirv.BitwiseOr %line, %zero : i32
                %from = @at(%a, {hidden}); %to = @at(%b, {hidden});
                %x = spirv.Load "StorageBuffer" %from : {ty}
                spirv.Store "StorageBuffer" %own, %x : {ty}
                spirv.Store "StorageBuffer" %to, %x : {ty}"#
            );
            let source: Vec<_> = (1..=LENGTH * count).collect();
            let [mut written, mut read] = [LENGTH, 32].map(|length| vec![0; (length * count) as usize]);
            let got = run(ty, size, 32 / size, &body, [source.clone(), written.clone(), read.clone()]);
            for (lane, part) in (0..32).flat_map(|lane| (0..count).map(move |part| (lane, part))) {
                let index = (lane as i32).wrapping_mul(factor).wrapping_add(offset) as u32;
                if index < LENGTH {
                    let at = (index * count + part) as usize;
                    (read[(lane * count + part) as usize], written[at]) = (source[at], source[at]);
                }
            }
            assert_eq!(got, [source, written, read], "{size} invocations of {body}");
        }
    }
}

/// The accesses become one, but the end of a buffer can lie between them.
#[test]
#[ignore = "needs LLVM"]
fn neighbouring_accesses_are_checked_one_by_one() {
    for start in ["%line", "%hidden"] {
        let step = |part: u32| {
            format!(
                r#"%k{part} = spirv.Constant {part} : i32
                %index{part} = spirv.IAdd {start}, %k{part} : i32
                %from{part} = @at(%a, %index{part}); %to{part} = @at(%b, %index{part});
                %x{part} = spirv.Load "StorageBuffer" %from{part} : i32
                %y{part} = spirv.IAdd %x{part}, %five : i32
                spirv.Store "StorageBuffer" %to{part}, %y{part} : i32
                "#
            )
        };
        let body = format!(
            r#"%five = spirv.Constant 5 : i32
            %two = spirv.Constant 2 : i32
            %scaled = spirv.IMul %i, %five : i32
            %line = spirv.ISub %scaled, %two : i32
            %own = @at(%c, %i);
            %zero = spirv.Load "StorageBuffer" %own : i32
            %hidden = spirv.BitwiseOr %line, %zero : i32
            {}"#,
            [2, 0, 3, 1].map(step).concat()
        );
        let [_, written, _] = run("i32", 64, 1, &body, [(0..219).collect(), vec![0; 300], vec![0; 64]]);
        let wanted = (0..300).map(|at| {
            if at % 5 == 2 {
                0
            } else if at < 219 {
                at + 5
            } else {
                5
            }
        });
        assert_eq!(written, wanted.collect::<Vec<_>>());
    }
}

#[test]
#[ignore = "needs LLVM"]
fn counts_from_all_threads_arrive() {
    const BINS: u32 = 5000;
    let updates: [(&str, fn(u32, u32) -> u32); 4] =
        [("IAdd", u32::wrapping_add), ("ISub", u32::wrapping_sub), ("UMin", u32::min), ("Xor", |old, new| old ^ new)];
    for (name, update) in updates {
        let body = format!(
            r#"%from = @at(%a, %i);
            %bin = spirv.Load "StorageBuffer" %from : i32
            %to = @at(%b, %bin);
            %old = spirv.Atomic{name} <Device> <None> %to, %i : !spirv.ptr<i32, StorageBuffer>"#
        );
        let bins: Vec<_> = (0..1 << 16).map(|id| id * 7919 % (BINS + 9)).collect();
        let mut wanted = vec![3000; BINS as usize];
        let [_, got, _] = run("i32", 64, 1 << 10, &body, [bins.clone(), wanted.clone(), vec![0]]);
        for (bin, id) in bins.into_iter().zip(0..).filter(|it| it.0 < BINS) {
            wanted[bin as usize] = update(wanted[bin as usize], id);
        }
        assert!(got == wanted, "{name}");
    }
}

/// A private array is written as words and read as bytes, at an index that the lanes agree on and at one they do not.
#[test]
#[ignore = "needs LLVM"]
fn private_memory_can_be_read_as_another_type() {
    for index in ["%five", "%i"] {
        let text = format!(
            r#"spirv.module Physical64 OpenCL requires #spirv.vce<v1.0, [Kernel, Addresses, Int8], []> {{
            spirv.GlobalVariable @id built_in("LocalInvocationIndex") : !spirv.ptr<i32, Input>
            spirv.func @main(%out: !spirv.ptr<!spirv.array<8 x i32>, CrossWorkgroup>) "None" {{
              %words = spirv.Variable : !spirv.ptr<vector<2xi32>, Function>
              %id = spirv.mlir.addressof @id : !spirv.ptr<i32, Input>
              %i = spirv.Load "Input" %id : i32
              %five = spirv.Constant 5 : i32
              %ids = spirv.CompositeConstruct %i, %i : (i32, i32) -> vector<2xi32>
              %factors = spirv.Constant dense<[0x04030201, 0x08070605]> : vector<2xi32>
              %products = spirv.IMul %ids, %factors : vector<2xi32>
              spirv.Store "Function" %words, %products : vector<2xi32>
              %bytes = spirv.Bitcast %words : !spirv.ptr<vector<2xi32>, Function> to !spirv.ptr<!spirv.array<8 x i8>, Function>
              %from = spirv.AccessChain %bytes[{index}] : !spirv.ptr<!spirv.array<8 x i8>, Function>, i32 -> !spirv.ptr<i8, Function>
              %byte = spirv.Load "Function" %from : i8
              %word = spirv.UConvert %byte : i8 to i32
              %to = spirv.AccessChain %out[%i] : !spirv.ptr<!spirv.array<8 x i32>, CrossWorkgroup>, i32 -> !spirv.ptr<i32, CrossWorkgroup>
              spirv.Store "CrossWorkgroup" %to, %word : i32
              spirv.Return
            }}
            spirv.EntryPoint "Kernel" @main, @id
            spirv.ExecutionMode @main "LocalSize", 8, 1, 1
            }}"#
        );
        let wanted: Vec<_> = (0..8).map(|id| id * if index == "%i" { id + 1 } else { 6 }).collect();
        assert_eq!(run_module(&text, 1, [vec![0; 8]]), [wanted]);
    }
}

#[test]
fn an_empty_array_keeps_its_type_in_a_file() {
    let file = Array::parse("0xi32").expect("it is an array").to_npy().expect("NumPy has the type");
    assert_eq!(Array::from_npy(&file).expect("it was just written").element, Type::I32);
}

#[test]
fn without_llvm_the_error_says_what_to_install() {
    let kernel = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/saxpy.mlir");
    let flags = "--device cpu --groups 1 --arg f32=2 --arg 4xf32 --arg 4xf32".split(' ');
    let mut command = Command::new(env!("CARGO_BIN_EXE_spirl"));
    let output = command.args(["run", kernel]).args(flags).env("SPIRL_LIBLLVM", "no-such-library.so").output();
    let output = output.expect("spirl starts");
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("install it, such as Debian's libllvm22"));
}
