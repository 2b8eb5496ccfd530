//! Barriers and reductions across invocations, as calls of the built-in functions of SPIR targets.

use spirl_ir::prelude::*;
use spirl_pass::convert::{Converted, refuse};
use spirl_spirv as spirv;

use super::{Cv, Row, each};
use crate::dialect::{self as llvm, CallingConvention};

pub(super) fn rows() -> Vec<Row> {
    let barriers = [&spirv::CONTROL_BARRIER, &spirv::INTEL_CONTROL_BARRIER_ARRIVE, &spirv::INTEL_CONTROL_BARRIER_WAIT];
    let is_reduction = |def: &&OpDef| {
        def.attrs.iter().any(|attr| attr.name == "group_operation")
            && *def != &spirv::GROUP_NON_UNIFORM_BALLOT_BIT_COUNT
    };
    each(barriers.into_iter().chain(spirv::DIALECT.all_ops().filter(is_reduction)), call_builtin).collect()
}

/// The attributes of a built-in function and of each call of it.
fn promises() -> impl Iterator<Item = (&'static str, Attr)> {
    let flags = ["convergent", "no_unwind", "will_return"].map(|name| (name, Attr::unit()));
    flags.into_iter().chain([("CConv", CallingConvention::SpirFunction.attr())])
}

/// A parameter's type as C++ names spell it. An integer is unsigned, since the function's name says how to read it.
fn mangled(ty: Type) -> Converted<&'static str> {
    let codes = [
        (Type::I1, "b"),
        (Type::I8, "c"),
        (Type::I16, "t"),
        (Type::I32, "j"),
        (Type::I64, "m"),
        (Type::F16, "Dh"),
        (Type::F32, "f"),
        (Type::F64, "d"),
    ];
    codes
        .into_iter()
        .find(|code| code.0 == ty)
        .map_or_else(|| refuse(format_args!("no built-in function takes '{ty}'")), |code| Ok(code.1))
}

/// The function takes the op's attributes as integers, and then its operands.
fn call_builtin(cv: &mut Cv, op: OpRef) -> Converted {
    let (operands, results) = (cv.operands(op)?, cv.result_types(op)?);
    let number =
        |attr: &Option<Attr>| if let AttrKind::Enum(_, value) = attr.as_ref()?.kind() { Some(*value) } else { None };
    let mut arguments: Few<_> =
        op.ir.slots(op.id).iter().filter_map(number).map(|value| llvm::splat(cv, Type::I32, value.into())).collect();
    let (vendor, base) = op.name()["spirv.".len()..].rsplit_once('.').unwrap_or(("", &op.name()["spirv.".len()..]));
    let codes = cv.types(&operands).into_iter().map(mangled).collect::<Converted<String>>()?;
    let name = format!("__spirv_{base}{vendor}");
    let name = Sym::new(&format!("_Z{}{name}{}{codes}", name.len(), "i".repeat(arguments.len())));
    arguments.extend(operands);
    let declaration = (name, llvm::function(&cv.types(&arguments), results.first().copied()));
    if !cv.state.builtins.contains(&declaration) {
        cv.state.builtins.push(declaration);
    }
    let attrs: Vec<_> = promises().chain([("callee", Attr::symbol(name))]).collect();
    let call = cv.op_groups(&llvm::CALL, &[&arguments, &[]], &results, &attrs);
    cv.replace_by(op, call)
}

/// Declares a built-in function at the start of the block of `user`, unless it is there.
pub(super) fn declare(b: &mut Builder, user: Op, name: Sym, ty: Type) {
    if let Some(block) = b.block_of(user).filter(|_| b.symbol(name).is_none()) {
        let attrs: Vec<_> =
            promises().chain([("sym_name", Attr::string(name)), ("function_type", Attr::of_type(ty))]).collect();
        b.detour(b.start(block), |b| b.op_with(&llvm::FUNC, &[], &[], &attrs));
    }
}
