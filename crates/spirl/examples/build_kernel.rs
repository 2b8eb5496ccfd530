//! Builds a kernel with the typed builders, compiles it, and runs it in the interpreter.

use spirl::kernel::{self, Dimension::X};
use spirl::run::{Array, Job, Program};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Each workgroup adds up the squares of four inputs.
    let module = kernel::build("sum_squares", [4, 1, 1], |k| {
        let (inputs, sums, squares) = (k.buffer::<i32>(), k.buffer::<f32>(), k.shared::<f32>(4));
        let (i, lane) = (k.global_id(X), k.local_id(X));
        let x = k.choose(i.less(inputs.len()), || inputs.load(i).cast::<f32>(), || k.constant(0.0));
        squares.store(lane, x * x);
        k.barrier();
        k.when(lane.equals(0), || {
            let sum = k.fold(4, k.constant(0.0), |sum, lane| sum + squares.load(lane));
            sums.store(k.group_id(X), sum);
        });
    });
    print!("{module}");

    let session = spirl::Session::new();
    println!("{} words", session.compile(module.clone(), &Default::default())?.len());

    let arguments = vec![Array::parse("6xi32=1,2,3,4,-5,6")?, Array::parse("2xf32")?];
    let mut job = Job { groups: [2, 1, 1], arguments, ..Job::default() };
    Program::new(&session.context, module, Default::default())?.run(&mut job)?;
    assert_eq!(job.arguments[1].to_string(), "2xf32=30.0,61.0");
    println!("{}", job.arguments[1]);
    Ok(())
}
