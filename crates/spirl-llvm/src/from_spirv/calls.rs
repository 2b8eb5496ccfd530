//! What needs functions from elsewhere: barriers and group instructions, which become the built-in functions of SPIR
//! targets, and the functions of the C library.

use spirl_ir::prelude::*;
use spirl_pass::convert::{Converted, refuse};
use spirl_spirv::Instruction;

use super::Cv;
use crate::dialect::{self as llvm, CallingConvention};
use crate::expr::Code;

/// The function that gives the bytes of the buffer at a pointer, as an `i64`.
pub const BUFFER_SIZE: &str = "__spirl_buffer_size";

/// A function that a body calls and that no module defines.
#[derive(PartialEq)]
pub(super) struct Declaration {
    name: Sym,
    ty: Type,
    is_built_in: bool,
}

/// An operand of an instruction, whichever way its op keeps it.
#[derive(Clone, Copy)]
pub enum Item {
    Value(Value),
    Enumerant(Attr, u32),
}

/// The operands of the barrier or group instruction `op`, in the grammar's order.
pub fn items(op: OpRef) -> Few<Item> {
    let enumerant =
        |attr: Attr| if let AttrKind::Enum(_, n) = attr.kind() { Some(Item::Enumerant(attr, *n)) } else { None };
    let mut values = op.operands().iter().copied().map(Item::Value);
    let mut items: Few<_> = match op.attr("literals").and_then(Attr::as_array) {
        Some(literals) => literals.iter().filter_map(|&literal| enumerant(literal).or_else(|| values.next())).collect(),
        None => op.ir.slots(op.id).iter().filter_map(|&slot| enumerant(slot?)).collect(),
    };
    items.extend(values);
    items
}

/// Whether invocations carry out the instruction with this name together.
pub(super) fn is_collective(name: &str) -> bool {
    ["ControlBarrier", "Group", "Subgroup"].iter().any(|start| name.starts_with(start))
}

/// The attributes of a built-in function and of each call of it.
fn promises() -> impl Iterator<Item = (&'static str, Attr)> {
    let flags = ["convergent", "no_unwind", "will_return"].map(|name| (name, Attr::unit()));
    flags.into_iter().chain([("CConv", CallingConvention::SpirFunction.attr())])
}

/// A parameter's type as C++ names spell it. An integer is unsigned, since the function's name says how to read it.
fn mangled(ty: Type) -> Converted<String> {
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
    match (codes.into_iter().find(|code| code.0 == ty.element()), ty.element_count()) {
        (Some((_, code)), Some(count)) => Ok(format!("Dv{count}_{code}")),
        (Some((_, code)), None) => Ok(code.into()),
        _ => refuse(format_args!("no built-in function takes '{ty}'")),
    }
}

/// The function takes the instruction's operands, with scopes and other enumerants as signed integers.
pub(super) fn call_built_in(cv: &mut Cv, op: OpRef, instruction: &Instruction) -> Converted {
    let (operands, results) = (cv.operands(op)?, cv.result_types(op)?);
    if cv.state.is_for_dispatch {
        let kept = cv.clone_without_regions(Some(op.ir), op.id, &operands);
        cv.results(kept).zip(results).for_each(|(result, ty)| cv.set_type(result, ty));
        cv.place(kept);
        return cv.replace_by(op, kept);
    }
    let (mut arguments, mut codes, name) = (Few::new(), String::new(), instruction.row.name);
    for (position, item) in items(op).into_iter().enumerate() {
        let is_scope = name.starts_with("Control") || position == 0 && name.starts_with("Group");
        let (value, is_signed) = match item {
            Item::Enumerant(_, number) => (llvm::splat(cv, Type::I32, number.into()), true),
            Item::Value(value) => (cv.get(op, value)?, is_scope),
        };
        codes += &if is_signed { "i".into() } else { mangled(cv.ty(value))? };
        arguments.push(value);
    }
    let name = format!("__spirv_{name}");
    let callee = Attr::symbol(&*format!("_Z{}{name}{codes}", name.len()));
    let (first_new, attrs) = (cv.op_limit(), promises().chain([("callee", callee)]).collect::<Vec<_>>());
    let call = cv.op_groups(&llvm::CALL, &[&arguments, &[]], &results, &attrs);
    note_calls(cv, op, first_new)?;
    cv.replace_by(op, call)
}

/// OpenCL's `printf`, as `vprintf` of GPU targets, which takes the arguments in a struct.
pub(super) fn print(cv: &mut Cv, op: OpRef) -> Converted {
    let (operands, first_new) = (cv.operands(op)?, cv.op_limit());
    let Some((&format, arguments)) = operands.split_first() else { return refuse("it has no format") };
    let (ty, code) = (llvm::structure(&cv.types(arguments), false), Code::at(&mut cv.b));
    let held = code.op(&llvm::ALLOCA, &[code.int(Type::I32, 1)], llvm::pointer(0), &[("elem_type", Attr::of_type(ty))]);
    held.store(code.construct(ty, arguments.iter().map(|&argument| code.wrap(argument))));
    let status = code.call("__spirl_printf", &[code.wrap(format), held], Some(Type::I32)).map(|status| status.value);
    note_calls(cv, op, first_new)?;
    cv.replace(op, status.as_slice())
}

/// Remembers to declare what the ops from `first_new` on, which replace `source`, call.
pub(super) fn note_calls(cv: &mut Cv, source: OpRef, first_new: usize) -> Converted {
    for op in cv.b.ops_since(first_new) {
        let call = cv.b.view(op);
        let Some(name) = call.attr("callee").and_then(Attr::as_symbol) else { continue };
        if source.lookup(name).is_some_and(|own| own.def().dialect.name != llvm::DIALECT.name) {
            return refuse(format_args!(
                "it needs the function {name}, and the module has its own symbol of that name"
            ));
        }
        let ty = llvm::function(&call.operand_types(), call.result_types().first().copied());
        let declaration = Declaration { name, ty, is_built_in: call.attr("convergent").is_some() };
        if !cv.state.declarations.contains(&declaration) {
            cv.state.declarations.push(declaration);
        }
    }
    Ok(())
}

/// Declares a function at the start of the block of `user`, unless it is there.
pub(super) fn declare(b: &mut Builder, user: Op, Declaration { name, ty, is_built_in }: Declaration) {
    if let Some(block) = b.block_of(user).filter(|_| b.symbol(name).is_none()) {
        let own = [("sym_name", Attr::string(name)), ("function_type", Attr::of_type(ty))];
        let attrs: Vec<_> = promises().filter(|_| is_built_in).chain(own).collect();
        b.detour(b.start(block), |b| b.op_with(&llvm::FUNC, &[], &[], &attrs));
    }
}
