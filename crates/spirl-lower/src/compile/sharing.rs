//! Makes one function of each long formula that a module needs several times, so that binaries stay small.

use spirl_dialects::{arith, func, math};
use spirl_ir::prelude::*;
use spirl_pass::map_inner_bodies;

/// The ops that take several instructions, unless they may be approximate.
#[rustfmt::skip]
pub(super) static LONG_OPS: &[&OpDef] = &[
    &arith::REMF, &arith::TRUNCF, &math::IPOWI, &math::SQRT, &math::RSQRT, &math::CBRT, &math::POWF, &math::EXPM1,
    &math::LOG, &math::LOG1P, &math::LOG2, &math::LOG10, &math::SIN, &math::COS, &math::TAN, &math::ASIN, &math::ACOS,
    &math::ATAN, &math::ATAN2, &math::SINH, &math::COSH, &math::TANH, &math::ASINH, &math::ACOSH, &math::ATANH,
    &math::ERF, &math::ERFC,
];

/// All that the formula for an op depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Formula {
    def: &'static OpDef,
    operand: Type,
    result: Type,
    attrs: Few<(&'static str, Attr)>,
}

/// The ops of one body that could be calls.
pub(super) type Sites = Vec<(Op, Formula)>;

/// The ops in `ir` with long formulas.
pub(super) fn sites(ir: &Body) -> Sites {
    let is_long = |&op: &Op| {
        LONG_OPS.contains(&ir.def(op))
            && ir.block_of(op).is_some()
            && !arith::FastMath::of(OpRef { ir, id: op, outer: None }).has(arith::FastMath::APPROXIMATE)
            // The formula for a constant may be shorter.
            && ir.operands(op).iter().all(|&operand| ir.constant(operand).is_none())
    };
    let formula = |op| Formula {
        def: ir.def(op),
        operand: ir.ty(ir.operand(op, 0)),
        result: ir.result_type(op),
        attrs: ir.attrs(op).collect(),
    };
    ir.ops_since(0).filter(is_long).map(|op| (op, formula(op))).collect()
}

/// Adds a function to `ir`, the body of the module `owner`, for each formula that is at several of the `sites` of
/// its functions, and calls it there.
pub(super) fn share(ir: &mut Body, owner: &OpRef, sites: &[(Op, Sites)]) {
    let Some(block) = ir.first_block() else { return };
    let mut callees = HashMap::<&Formula, Option<Attr>>::new();
    for (function, (op, formula)) in
        sites.iter().flat_map(|(function, own)| own.iter().map(move |site| (*function, site)))
    {
        let define = |callee: &mut Option<Attr>| {
            if let Some(user) = ir.inner(function).filter(|_| callee.is_none()) {
                let (loc, arity) = (user.loc(*op), user.operands(*op).len());
                *callee = Some(define(&mut Builder { loc, ..Builder::new(ir, None) }, block, formula, arity));
            }
        };
        callees.entry(formula).and_modify(define).or_insert(None);
    }
    let by_function: HashMap<_, _> = sites.iter().map(|(function, own)| (*function, own)).collect();
    let functions: Vec<_> = sites.iter().filter(|(_, own)| !own.is_empty()).map(|(function, _)| *function).collect();
    map_inner_bodies(ir, Some(owner), &functions, |body, function| {
        let mut b = Builder::new(body, Some(function));
        for (op, callee) in by_function[&function.id].iter().filter_map(|(op, formula)| Some((*op, callees[formula]?)))
        {
            let operands = Few::from(b.operands(op));
            b.before(op).replace_with(op, &func::CALL, &operands, &[("callee", callee)]);
        }
    });
}

/// Appends the function for `formula` to `block`, and returns its symbol.
fn define(b: &mut Builder, block: Block, formula: &Formula, arity: usize) -> Attr {
    let stem = format!("__{}_{}", formula.def.name.replace('.', "_"), formula.result.element());
    let name = Some(Sym::new(&stem))
        .filter(|&name| b.symbol(name).is_none())
        .unwrap_or_else(|| b.unique_symbol(&stem, &mut 0));
    let (inputs, loc) = (vec![formula.operand; arity], b.loc);
    let signature = Attr::of_type(Type::function(&inputs, &[formula.result]));
    let function = b.append_to(block).op_with(
        &func::FUNC,
        &[],
        &[],
        &[("sym_name", Attr::string(name)), ("function_type", signature)],
    );
    let mut body = Builder { loc, ..Builder::new(b.inner_mut(function), None) };
    let entry = body.block(body.roots()[0], &inputs);
    let arguments = Few::from(body.arguments(entry));
    let result = body.append_to(entry).value_with(formula.def, &arguments, formula.result, &formula.attrs);
    body.op(&func::RETURN, &[result], &[]);
    Attr::symbol(name)
}
