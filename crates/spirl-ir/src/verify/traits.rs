//! The checks that follow from an op's traits.

use std::mem::discriminant;

use crate::print::Quoted;
use crate::{OpRef, Result, Traits, Type, ensure};

const ABOUT_TYPES: Traits = Traits::SAME_TYPES
    .and(Traits::SAME_OPERAND_TYPES)
    .and(Traits::SAME_SHAPES)
    .and(Traits::SAME_ELEMENT_TYPES)
    .and(Traits::ELEMENTWISE);

const ABOUT_ROLE: Traits = Traits::TERMINATOR.and(Traits::SYMBOL).and(Traits::OPTIONAL_SYMBOL).and(Traits::FUNCTION);

#[inline]
pub(super) fn verify(op: OpRef) -> Result {
    let def = op.def();
    if def.has(ABOUT_TYPES) {
        let (operands, mut results) = (op.operands(), op.results());
        let first = operands.first().copied().or(results.get(0)).map(|value| op.ty(value));
        let differs = |value| Some(op.ty(value)) != first;
        // One type throughout, the usual case, satisfies them all.
        if operands.iter().copied().any(differs) || results.any(differs) {
            related_types(op)?;
        }
    }
    if def.has(ABOUT_ROLE) {
        role(op)?;
    }
    Ok(())
}

#[inline(never)]
fn related_types(op: OpRef) -> Result {
    let (def, operands, results) = (op.def(), op.operand_types(), op.result_types());
    let all = || results.iter().chain(&operands).copied();
    let wants_equal = def.has(Traits::SAME_TYPES.and(Traits::SAME_ELEMENT_TYPES));
    if !wants_equal
        && all().all(Type::is_scalar)
        && (!def.has(Traits::SAME_OPERAND_TYPES) || operands.is_sorted_by(|a, b| a == b))
    {
        return Ok(());
    }
    let first = all().next().unwrap_or(Type::NONE);
    let same_elements = || all().all(|ty| ty.element() == first.element());
    let same_shapes = || all().all(|ty| ty.has_compatible_shape(first));
    if def.has(Traits::SAME_TYPES) {
        let same_kind =
            all().all(|ty| discriminant(ty.kind()) == discriminant(first.kind()) && !ty.is_vector() || ty == first);
        ensure!(
            same_kind && same_elements() && same_shapes(),
            op,
            "requires the same type for all operands and results"
        );
        let encoding = |ty: Type| ty.as_tensor().and_then(|tensor| tensor.encoding);
        ensure!(
            all().all(|ty| encoding(ty) == encoding(first)),
            op,
            "requires the same encoding for all operands and results"
        );
    }
    if def.has(Traits::SAME_OPERAND_TYPES) {
        ensure!(operands.iter().all(|&ty| ty == operands[0]), op, "requires all operands to have the same type");
    }
    let same_scaling = || {
        all().filter_map(Type::as_vector).all(|a| all().filter_map(Type::as_vector).all(|b| a.scalable == b.scalable))
    };
    if def.has(Traits::SAME_SHAPES) {
        ensure!(same_shapes() && same_scaling(), op, "requires the same shape for all operands and results");
    }
    if def.has(Traits::SAME_ELEMENT_TYPES) {
        ensure!(same_elements(), op, "requires the same element type for all operands and results");
    }
    let is_mappable = |ty: &Type| ty.is_vector() || ty.is_tensor();
    if def.has(Traits::ELEMENTWISE) && all().any(|ty| is_mappable(&ty)) {
        ensure!(
            operands.iter().any(is_mappable),
            op,
            "if a result is non-scalar, then at least one operand must be non-scalar"
        );
        ensure!(
            results.iter().any(is_mappable),
            op,
            "if an operand is non-scalar, then there must be at least one non-scalar result"
        );
        ensure!(
            results.iter().all(is_mappable),
            op,
            "if an operand is non-scalar, then all results must be non-scalar"
        );
        let is_alike = |ty: Type| ty.is_vector() == first.is_vector() && ty.has_compatible_shape(first);
        ensure!(
            all().filter(is_mappable).all(is_alike) && same_scaling(),
            op,
            "all non-scalar operands/results must have the same shape and base type"
        );
    }
    Ok(())
}

#[inline(never)]
fn role(op: OpRef) -> Result {
    let def = op.def();
    if def.has(Traits::TERMINATOR) {
        ensure!(op.ir.next(op.id).is_none(), op, "must be the last operation in the parent block");
        branches(op)?;
    }
    if def.has(Traits::SYMBOL) || def.has(Traits::OPTIONAL_SYMBOL) && op.attr("sym_name").is_some() {
        super::symbols::verify_symbol(op)?;
    }
    Ok(())
}

fn branches(op: OpRef) -> Result {
    for (index, &target) in op.successors().iter().enumerate() {
        let Some(range) = op.ir.successor_range(op.id, index) else {
            ensure!(
                op.def().successors.iter().all(|successor| successor.operands.is_empty()),
                op,
                "lacks operands for successor #{index}"
            );
            continue;
        };
        let (passed, taken) = (&op.operands()[range], op.ir.arguments(target));
        if passed.len() != taken.len() {
            let (passed, taken) = (passed.len(), taken.len());
            return Err(op.bare_error(format_args!(
                "branch has {passed} operands for successor #{index}, but target block has {taken}"
            )));
        }
        if let Some(position) = passed.iter().zip(taken).position(|(&a, &b)| op.ty(a) != op.ty(b)) {
            return Err(op.bare_error(format_args!("type mismatch for bb argument #{position} of successor #{index}")));
        }
    }
    Ok(())
}

pub(super) fn verify_regions(op: OpRef) -> Result {
    let def = op.def();
    if let Some(wanted) = def.terminator
        && let Some(found) = op.regions().filter_map(|region| region.terminator()).find(|last| !last.is(wanted))
    {
        let error = op.error(format_args!("expects regions to end with '{}', found '{}'", wanted.name, found.name()));
        let note = format_args!("in custom textual format, the absence of terminator implies '{}'", wanted.name);
        return Err(error.note(op.loc(), note));
    }
    let Some(infer) = def.infer else { return Ok(()) };
    let failed = || op.error("failed to infer returned types");
    let inferred =
        infer(&op.operand_types(), &|name| op.attr(name)).map_err(|message| op.bare_error(message).and(failed()))?;
    let actual = op.result_types();
    if inferred == actual {
        return Ok(());
    }
    let (inferred, actual) = (Quoted(&inferred), Quoted(&actual));
    Err(op
        .error(format_args!("inferred type(s) {inferred} are incompatible with return type(s) of operation {actual}"))
        .and(failed()))
}
