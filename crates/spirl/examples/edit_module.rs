//! Imports a SPIR-V binary, walks it, edits it, and exports it again.

use spirl::ir::{Attr, Builder};
use spirl::kernel::{self, Dimension::X};
use spirl::{Session, spirv};

fn main() -> spirl::Result {
    let session = Session::new();
    // Any binary would do, such as one from glslang.
    let halve = kernel::build("halve", [64, 1, 1], |k| {
        let (x, i) = (k.buffer::<f32>(), k.global_id(X));
        x.store(i, x.load(i) / 2.0);
    });
    let mut module = session.import(&session.compile(halve, &Default::default())?)?;

    // An `OpRef` reads an op, and all that is in it and around it.
    module.op().walk(|op| {
        if let Some((name, binding)) = op.symbol_name().zip(op.int_attr("binding")) {
            println!("@{name} is binding {binding}");
        }
    });

    // A `Body` holds the ops of one module or function, and edits them. Here the buffers move to set 1.
    let globals = module.ir.inner_mut(module.top);
    for op in globals.walk().filter(|&op| globals.attr(op, "binding").is_some()).collect::<Vec<_>>() {
        globals.set_attr(op, "descriptor_set", Attr::i32(1));
    }

    // A `Builder` makes new ops. Here each division by two becomes a product with a half.
    for function in globals.isolated_ops() {
        let mut b = Builder::new(globals.inner_mut(function), None);
        let halves =
            |&op: &_| b.is(op, &spirv::F_DIV) && b.constant_float(b.operand(op, 1)).is_some_and(|it| it.is(2.0));
        for op in b.walk().filter(halves).collect::<Vec<_>>() {
            let half = spirv::constant(b.before(op), kernel::Element::attr(0.5f32));
            b.replace_with(op, &spirv::F_MUL, &[b.operand(op, 0), half], &[]);
        }
    }

    session.run_passes(&mut module, "canonicalize")?;
    let text = session.import(&session.export(&module)?)?.to_string();
    assert!(text.contains("bind(1, 0)") && text.contains("spirv.FMul") && !text.contains("spirv.FDiv"));
    print!("{text}");
    Ok(())
}
