//! The lowering of functions, branches and `ub`.

use spirl_dialects::{cf, func, gpu, ub};
use spirl_ir::function::SIGNATURE_ATTRS;
use spirl_ir::prelude::*;
use spirl_pass::convert::{Converted, Refusal, refuse};
use spirl_spirv::{self as spirv, FunctionControl};

use crate::{Cv, Row};

/// The patterns for `func`.
pub static FUNC_PATTERNS: &[Row] = &[
    (&func::FUNC, |cv, op| lower_function(cv, op, &[]).map(drop)),
    (&func::RETURN, lower_return),
    (&func::CALL, lower_call),
];

/// The patterns for `cf`.
pub static CF_PATTERNS: &[Row] = &[
    (&cf::BR, |cv, op| lower_branch(cv, op, &spirv::BRANCH, 0)),
    (&cf::COND_BR, |cv, op| lower_branch(cv, op, &spirv::BRANCH_CONDITIONAL, 1)),
];

/// The patterns for `ub`.
pub static UB_PATTERNS: &[Row] = &[
    (&ub::POISON, |cv, op| cv.rename(op, &spirv::UNDEF).map(drop)),
    (&ub::UNREACHABLE, |cv, op| cv.rename(op, &spirv::UNREACHABLE).map(drop)),
];

fn convert_signature(cv: &mut Cv, function: OpRef) -> Converted<Type> {
    let signature = function.signature().ok_or(Refusal(None))?;
    if signature.results.len() > 1 {
        return refuse("a SPIR-V function returns at most one value");
    }
    let mut convert = |types: &[Type]| types.iter().map(|&ty| cv.convert_type(ty)).collect::<Converted<Few<_>>>();
    Ok(Type::function(&convert(&signature.inputs)?, &convert(&signature.results)?))
}

/// Writes the body of a function, with converted arguments if its whole signature can be converted.
pub fn convert_function_body(cv: &mut Cv, function: OpRef, source: RegionRef) -> Converted {
    cv.state.signature = convert_signature(cv, function);
    let signature = match cv.state.signature.clone().map(Type::as_function) {
        Ok(Some(signature)) if !source.is_empty() => signature,
        Err(refusal) if cv.state.options.is_complete => return Err(refusal),
        _ => return cv.copy_roots(&[source]),
    };
    if cv.state.options.is_complete {
        cv.state.constants.reserve(28);
        // The only other functions hold one op each, whose formula is long.
        cv.b.ir.reserve(if gpu::is_kernel(function) { 0 } else { 64 }, 0);
    }
    let root = cv.add_root();
    let entry = cv.block(root, &[]);
    cv.append_to(entry);
    let (arguments, attributions) = source.arguments().split_at(signature.inputs.len());
    for (&argument, &ty) in arguments.iter().zip(&signature.inputs) {
        let value = cv.add_argument(entry, ty, source.ir.value_loc(argument));
        cv.map(argument, value);
    }
    for &attribution in attributions {
        let variable = crate::memref::allocate(cv, source.ir.ty(attribution), None)?;
        cv.map(attribution, variable);
    }
    if cv.state.options.is_complete && gpu::is_kernel(function) {
        crate::memref::read_layouts(cv, source.ir, arguments)?;
    }
    cv.convert_region(source, root, Some(entry), true)
}

/// Writes a function as a `spirv.func` with its converted body, and its attributes but for those `dropped`.
pub fn lower_function(cv: &mut Cv, op: OpRef, dropped: &[&str]) -> Converted<Op> {
    let signature = cv.inner_state(op).ok_or(Refusal(None))?.signature.clone()?;
    let new = cv.op_with(
        &spirv::FUNC,
        &[],
        &[],
        &[("function_type", Attr::of_type(signature)), ("function_control", FunctionControl::None.attr())],
    );
    let is_kept = |name: &str| name != SIGNATURE_ATTRS[2] && !dropped.contains(&name);
    op.ir.attrs(op.id).filter(|(name, _)| is_kept(name)).for_each(|(name, value)| cv.set_attr(new, name, value));
    cv.adopt_body(op, new);
    Ok(new)
}

/// Lowers the return of any function.
pub fn lower_return(cv: &mut Cv, op: OpRef) -> Converted {
    match op.operands().len() {
        0 => cv.rename(op, &spirv::RETURN).map(drop),
        1 => cv.rename(op, &spirv::RETURN_VALUE).map(drop),
        _ => refuse("a SPIR-V function returns at most one value"),
    }
}

fn lower_call(cv: &mut Cv, op: OpRef) -> Converted {
    if op.results().len() > 1 {
        return refuse("a SPIR-V function returns at most one value");
    }
    let new = cv.rename(op, &spirv::FUNCTION_CALL)?;
    op.ir.attrs(op.id).for_each(|(name, value)| cv.set_attr(new, name, value));
    Ok(())
}

/// Lowers a branch whose first `leading` operands are its own.
fn lower_branch(cv: &mut Cv, op: OpRef, def: &'static OpDef, leading: usize) -> Converted {
    let own = cv.get_all(op, &op.operands()[..leading])?;
    let mut targets = Few::new();
    for (index, &source) in op.successors().iter().enumerate() {
        let (block, passed) = (cv.block_for(source), cv.get_all(op, op.successor_operands(index))?);
        if cv.types(&passed) != cv.types(cv.arguments(block)) {
            return refuse("another branch to the same block is not converted");
        }
        targets.push((block, passed));
    }
    cv.branch(def, &own, &targets.iter().map(|(block, passed)| (*block, &passed[..])).collect::<Few<_>>());
    Ok(())
}
