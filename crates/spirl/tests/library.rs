//! The library as a user meets it: the typed builders against Rust's own arithmetic, and misuse.

use spirl::kernel::{self, Buffer, Dimension::X, Kernel, Value};
use spirl::run::{Array, Job, Program};
use spirl::{CompileOptions, Session, spirv};

/// What the last of `arguments` holds after `module` has run, which is the same from source and once compiled.
fn run(module: spirl::ir::Module, arguments: &[&str]) -> String {
    let (session, options) = (Session::new(), CompileOptions::default());
    let compiled = session.import(&session.compile(module.clone(), &options).unwrap()).unwrap();
    let [source, binary] = [module, compiled].map(|module| {
        let arguments = arguments.iter().map(|text| Array::parse(text).unwrap()).collect();
        let mut job = Job { groups: [1; 3], arguments, ..Job::default() };
        Program::new(&session.context, module, options.clone()).unwrap().run(&mut job).unwrap();
        job.arguments.last().unwrap().to_string()
    });
    assert_eq!(source, binary);
    source
}

fn store_all<'k>(results: Buffer<'k, i32>, values: &[Value<'k, i32>]) {
    values.iter().enumerate().for_each(|(index, &value)| results.store(index, value));
}

/// Checks that each expression gives in a kernel what it gives in Rust, for random `a` and `b` of one type.
macro_rules! agree {
    ($ty:ident as $name:literal, $random:expr, |$a:ident, $b:ident| $($kernel:expr => $rust:expr),* $(,)?) => {{
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..8 {
            let ($a, $b): ($ty, $ty) = ($random(&mut random), $random(&mut random));
            let wanted: Vec<_> = [$($rust as i32),*].iter().map(i32::to_string).collect();
            let module = kernel::build("test", [1; 3], |k| {
                let ($a, $b) = (k.scalar::<$ty>(), k.scalar::<$ty>());
                store_all(k.buffer(), &[$($kernel.cast()),*]);
            });
            let arguments = [format!("{}={}", $name, $a), format!("{}={}", $name, $b), format!("{}xi32", wanted.len())];
            assert_eq!(run(module, &arguments.each_ref().map(String::as_str)), format!("{}={}", arguments[2], wanted.join(",")));
        }
    }};
}

macro_rules! integers_agree {
    ($($ty:ident as $name:literal),*) => {$(
        agree!($ty as $name, |random: &mut fastrand::Rng| random.$ty(..) | 2, |a, b|
            a + b => a.wrapping_add(b), a - b => a.wrapping_sub(b), a * b => a.wrapping_mul(b), a / b => a / b,
            a % b => a % b, -a => a.wrapping_neg(), !a => !a, a & b | 5 => a & b | 5, a ^ b => a ^ b, a << 3 => a << 3,
            a >> 3 => a >> 3, a.min(b) => a.min(b), a.max(b) => a.max(b), a.less(b) => a < b, a.at_most(a) => true,
            a.greater(b) => a > b, a.at_least(b) => a >= b, !a.equals(b) & a.differs(b) => a != b,
            a.less(b).select(a, 7) => if a < b { a } else { 7 }, a.cast::<i8>() => a as i8, a.cast::<usize>() => a as usize,
            (a >> 2).cast::<f32>() => (a >> 2) as f32,
        );
    )*};
}

#[test]
fn operators_follow_the_rust_type() {
    integers_agree!(i32 as "i32", u32 as "i32", i8 as "i8", u16 as "i16");
    agree!(f32 as "f32", |random: &mut fastrand::Rng| random.i8(..) as f32 + 0.5, |a, b|
        a + b => a + b, a - b => a - b, a * b => a * b, a / b * 9.0 => a / b * 9.0, a % b * 2.0 => a % b * 2.0, -a => -a,
        a.min(b) => a.min(b), a.max(b) => a.max(b), a.less(b) => a < b, a.floor() => a.floor(), a.ceil() => a.ceil(),
        a.abs().sqrt() => a.abs().sqrt(), a.abs().cast::<usize>().cast::<f32>() => a.abs(),
    );
}

#[test]
fn loops_and_atomics_run() {
    let module = kernel::build("histogram", [4, 1, 1], |k| {
        let counts = k.buffer::<i32>();
        k.repeat(k.local_id(X) + k.group_count(X), |i| _ = counts.atomic_add(i, 10));
    });
    assert_eq!(run(module, &["4xi32"]), "4xi32=40,30,20,10");
}

fn escaping(k: Kernel) {
    let (results, mut inner) = (k.buffer::<i32>(), None);
    k.when(k.scalar(), || inner = Some(results.load(1)));
    results.store(0, inner.unwrap());
}

#[test]
fn a_value_that_escapes_its_branch_is_an_error_at_its_rust_line() {
    let error = Session::new().compile(kernel::build("escaping", [1; 3], escaping), &Default::default()).unwrap_err();
    let (file, line, _) = error.position().unwrap();
    assert_eq!((file, error.message()), (file!(), "operand #0 does not dominate this use"));
    assert!(include_str!("library.rs").lines().nth(line as usize - 1).unwrap().contains("inner.unwrap()"));
}

#[test]
fn a_wrong_edit_is_an_error() {
    let session = Session::new();
    let module = kernel::build("one", [1; 3], |k| k.buffer::<f32>().store(0, 1.0));
    let mut module = session.lower(module, &Default::default()).unwrap().module;
    let globals = module.ir.inner_mut(module.top);
    let function = globals.inner_mut(globals.isolated_ops()[0]);
    let store = function.walk().find(|&op| function.is(op, &spirv::STORE)).unwrap();
    function.set_operands(store, &[]);
    assert_eq!(session.export(&module).unwrap_err().message(), "'spirv.Store' op expected 2 operands, but found 0");
    assert!(session.run_passes(&mut module, "cse").is_err());
}

#[test]
fn errors_without_a_line_name_only_what_they_can() {
    let error = spirl::compile("", &Default::default()).unwrap_err();
    assert!(error.position().is_none() && error.to_string().starts_with("<input>: error: "), "{error}");
    assert!(Session::new().import(&[1]).err().unwrap().to_string().starts_with("error: at word 1: "));
}

#[test]
fn threads_share_a_session() {
    let session = Session::new();
    let compile =
        || session.compile(kernel::build("one", [1; 3], |k| k.buffer::<f32>().store(0, 1.0)), &Default::default());
    let [first, second] =
        std::thread::scope(|scope| [(); 2].map(|()| scope.spawn(compile)).map(|thread| thread.join().unwrap()));
    assert_eq!(first.unwrap(), second.unwrap());
}
