//! The variables that functions need in the module around them. Functions are converted in parallel, so they only
//! note their needs, and the module then declares and names the variables in order.

use spirl_ir::prelude::*;
use spirl_pass::convert::{Converted, Refusal, refuse};
use spirl_spirv::types::pointer;
use spirl_spirv::{self as spirv, StorageClass, types};

use crate::Cv;
use crate::lowering::Global;

/// The address of a variable, of the pointer type `ty`, that the module is to declare.
pub fn address_of(cv: &mut Cv, global: Global, ty: Type) -> Value {
    let op = cv.op(&spirv::ADDRESS_OF, &[], &[ty]);
    cv.state.globals.push((global, op));
    cv.result(op, 0)
}

/// Declares the variables that the new function `function` needs, at the start of its module.
pub fn declare_globals(cv: &mut Cv, globals: Vec<(Global, Op)>, function: Op) {
    let Some(block) = cv.block_of(function) else { return };
    for (global, address) in globals {
        let Some(ty) = cv.inner(function).filter(|body| !body.is_erased(address)).map(|body| body.result_type(address))
        else {
            continue;
        };
        let name = match global {
            Global::BuiltIn(which) => Sym::new(&format!("__builtin__{}__", which.to_string().as_str())),
            Global::Fresh(stem) => cv.unique_symbol(&format!("{stem}{}", cv.state.global_count), &mut 0),
            Global::Text(_) => cv.unique_symbol(&format!("printfMsg{}", cv.state.global_count), &mut 0),
        };
        if cv.symbol(name).is_none() {
            cv.state.global_count += 1;
            cv.b.detour(cv.b.start(block), |b| {
                let mut attrs = vec![("type", Attr::of_type(ty)), ("sym_name", Attr::string(name))];
                match global {
                    Global::BuiltIn(which) => attrs.push(("built_in", Attr::string(&*which.to_string()))),
                    Global::Text(text) => {
                        attrs.extend([("initializer", declare_text(b, name, text)), ("Constant", Attr::unit())])
                    }
                    Global::Fresh(_) => {}
                }
                b.op_with(&spirv::GLOBAL_VARIABLE, &[], &[], &attrs);
            });
        }
        cv.inner_mut(function).set_attr(address, "variable", Attr::symbol(name));
    }
}

fn text_type(text: Sym) -> Type {
    types::array(Type::I8, text.bytes().len() as u32 + 1, 0)
}

/// Declares the bytes of `text` and a final zero as specialization constants, and returns the symbol of their array.
fn declare_text(b: &mut Builder, name: Sym, text: Sym) -> Attr {
    let bytes = text.bytes().iter().chain(&[0]).enumerate().map(|(index, &byte)| {
        let name = Sym::new(&format!("{name}_sc{index}"));
        b.op_with(
            &spirv::SPEC_CONSTANT,
            &[],
            &[],
            &[("sym_name", Attr::string(name)), ("default_value", Attr::int(Type::I8, byte.into()))],
        );
        Attr::symbol(name)
    });
    let (bytes, name) = (Attr::array(bytes), Sym::new(&format!("{name}_scc")));
    let attrs = [("type", Attr::of_type(text_type(text))), ("sym_name", Attr::string(name)), ("constituents", bytes)];
    b.op_with(&spirv::SPEC_CONSTANT_COMPOSITE, &[], &[], &attrs);
    Attr::symbol(name)
}

pub(super) fn lower_printf(cv: &mut Cv, op: OpRef) -> Converted {
    if !cv.state.is_kernel {
        return refuse("gpu.printf needs an OpenCL target");
    }
    let (text, class) = (op.attr("format").and_then(Attr::as_str).ok_or(Refusal(None))?, StorageClass::UniformConstant);
    let (mut operands, address) =
        (cv.operands(op)?, address_of(cv, Global::Text(text), pointer(text_type(text), class)));
    operands.insert(0, cv.value(&spirv::BITCAST, &[address], pointer(Type::I8, class)));
    cv.op(&spirv::cl::PRINTF, &operands, &[Type::I32]);
    Ok(())
}
