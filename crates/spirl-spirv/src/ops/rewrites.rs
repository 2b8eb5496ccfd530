//! Canonicalizations.

use spirl_ir::prelude::*;

use crate::*;

/// `(x % a) % b` is `x % b` if `b` divides `a`.
pub fn nested_modulo(b: &mut Builder, op: Op) -> Option<()> {
    let (inner, divisor) = (b.defined_by(b.operand(op, 0), &U_MOD)?, b.operand(op, 1));
    let rest = b.view(op).evaluate(&[b.constant(b.operand(inner, 1))?, b.constant(divisor)?], 0)?;
    require!(rest.as_splat()?.as_int()?.is_zero());
    b.replace_with(op, &U_MOD, &[b.operand(inner, 0), divisor], &[])
}

/// Works out a sum with its carry, or a product with its high half, of constants or with zero or one.
pub fn extended(b: &mut Builder, op: Op) -> Option<()> {
    let (lhs, rhs, ty) = (b.operand(op, 0), b.operand(op, 1), b.result_type(op));
    let (part, is_sum, is_signed) = (b.ty(lhs), b.is(op, &I_ADD_CARRY), b.is(op, &S_MUL_EXTENDED));
    let known = b
        .constant_int(rhs)
        .filter(|rhs| rhs.is_zero() || rhs.is_one() && b.is(op, &U_MUL_EXTENDED) && b.constant(lhs).is_none());
    if let Some(known) = known {
        let zero = if is_sum { rhs } else { splat(b, part, 0) };
        return b.replace_with(
            op,
            &COMPOSITE_CONSTRUCT,
            &[if is_sum || known.is_one() { lhs } else { zero }, zero],
            &[],
        );
    }
    let constants = [b.constant(lhs)?, b.constant(rhs)?];
    let element = |index| {
        let [x, y] =
            constants.map(|it| it.as_splat().or_else(|| Some(it.as_dense()?.get(index))).map(|it| it.to_bits()));
        let (x, y) = (x?, y?);
        let carry = Int::new(x.width(), x.overflows(&y, false, Int::add).into());
        Some(if is_sum { [x.add(&y), carry] } else { [x.mul(&y), x.mul_high(&y, is_signed)] })
    };
    let elements: Vec<_> = (0..part.member_count().unwrap_or(1) as usize).map(element).collect::<Option<_>>()?;
    let halves = [0, 1].map(|half| match part.is_vector() {
        true => constant(b, Attr::dense(part, elements.iter().map(|pair| pair[half].clone().into()))),
        false => constant(b, Attr::splat(part, elements[0][half].clone())),
    });
    let empty = b.value(&UNDEF, &[], ty);
    let low = composite_insert(b, halves[0], empty, &[0]);
    let both = composite_insert(b, halves[1], low, &[1]);
    b.replace(op, &[both])
}

/// `!(a == b)` is `a != b`, and the other way round.
pub fn negated_equality(b: &mut Builder, op: Op) -> Option<()> {
    let compare = b.defining_op(b.operand(op, 0))?;
    let pairs = [[&I_EQUAL, &I_NOT_EQUAL], [&LOGICAL_EQUAL, &LOGICAL_NOT_EQUAL]];
    let opposite = pairs.iter().find_map(|pair| Some(pair[1 - pair.iter().position(|def| b.is(compare, def))?]))?;
    b.replace_with(op, opposite, &[b.operand(compare, 0), b.operand(compare, 1)], &[])
}

/// A `spirv.SpecConstantOperation` whose op has folded away is what that folded to.
pub fn folded_operation(b: &mut Builder, op: Op) -> Option<()> {
    let end = b.last_op(b.entry_of(op, 0)?)?;
    let value = b.operand(end, 0);
    if b.is_defined_inside(value, op) {
        b.move_op(b.defined_by(value, &CONSTANT)?, Position::Before(op));
    }
    b.replace(op, &[value])
}

/// An access chain of an access chain is one chain.
pub fn chained_access(b: &mut Builder, op: Op) -> Option<()> {
    let inner = b.defined_by(b.operand(op, 0), &ACCESS_CHAIN)?;
    let operands = [b.operands(inner), &b.operands(op)[1..]].concat();
    // A decoration such as `NonUniform` has to stay on the pointer that is used.
    let decorations = [b.discardable_attrs(inner), b.discardable_attrs(op)].concat();
    let new = b.op(&ACCESS_CHAIN, &operands, &[b.result_type(op)]);
    b.set_discardable_attrs(new, decorations);
    b.replace_by(op, new)
}

/// A selection whose two arms only store to one place is a store of a `spirv.Select`.
pub fn selection_of_stores(b: &mut Builder, op: Op) -> Option<()> {
    let &[header, _, _, merge] = &b.blocks(b.regions(op)[0]).take(5).collect::<Few<_>>()[..] else { return None };
    let branch = b.first_op(header).filter(|&branch| b.is(branch, &BRANCH_CONDITIONAL))?;
    require!(b.results(op).is_empty() && b.operands(branch).len() == 1);
    let store_in = |block| {
        let (store, exit) = b.first_op(block).zip(b.last_op(block))?;
        let is_arm = b.next(store) == Some(exit) && b.is(exit, &BRANCH) && b.successors(exit) == [merge];
        (is_arm && b.is(store, &STORE)).then_some(store)
    };
    let (first, second) = (store_in(b.successors(branch)[0])?, store_in(b.successors(branch)[1])?);
    require!(b.operand(first, 0) == b.operand(second, 0) && b.attrs(first).eq(b.attrs(second)));
    let (mut condition, if_true, if_false) = (b.operand(branch, 0), b.operand(first, 1), b.operand(second, 1));
    let ty = b.ty(if_true);
    let required = b.view(op).enclosing(&MODULE).and_then(|module| Vce::of(module.attr("vce_triple")));
    // A module may be able to store narrow numbers and yet not to choose between them.
    let is_narrow = matches!(ty.element().width(), Some(8 | 16));
    let is_allowed = |vce: &Vce| TargetEnv::new(vce.clone()).allows_type(ty, None);
    require!(types::is_scalar_or_vector(ty) && (!is_narrow || required.is_none_or(is_allowed)));
    // Before 1.4, choosing between vectors takes a vector of conditions.
    if let Some(count) = ty.member_count().filter(|_| required.is_some_and(|vce| vce.version < Version(4))) {
        condition = b.value(&COMPOSITE_CONSTRUCT, &vec![condition; count as usize], bool_like(ty));
    }
    let chosen = b.value(&SELECT, &[condition, if_true, if_false], ty);
    b.move_op(first, Position::Before(op));
    b.set_operand(first, 1, chosen);
    b.replace(op, &[])
}
