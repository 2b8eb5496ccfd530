//! The canonicalizations of `memref.expand_shape` and `memref.collapse_shape`.

use spirl_ir::prelude::*;

use super::rewrites::replace_cast;
use super::view_rewrites::better_source;
use super::*;

/// A new expansion to `sizes` if there are any, and else a new collapse.
fn build(b: &mut Builder, source: Value, ty: Type, groups: &Groups, sizes: Option<&[Mixed]>) -> Value {
    let group = |group: &Few<usize>| Attr::array(group.iter().map(|&dimension| Attr::i64(dimension as i64)));
    let groups = ("reassociation", Attr::array(groups.iter().map(group)));
    let Some((values, constants)) = sizes.map(mixed::split) else {
        return b.value_with(&COLLAPSE_SHAPE, &[source], ty, &[groups]);
    };
    b.value_with(&EXPAND_SHAPE, &[&[source], &values[..]].concat(), ty, &[groups, ("static_output_shape", constants)])
}

/// The reshape of kind `def` before `op`, if all the types involved are row-major.
fn previous(ir: &Body, op: Op, def: &OpDef) -> Option<Op> {
    let inner = ir.defined_by(ir.operand(op, 0), def)?;
    [ir.ty(ir.operand(inner, 0)), ir.result_type(inner), ir.result_type(op)]
        .into_iter()
        .all(layout::is_identity)
        .then_some(inner)
}

/// Replaces `op`, and the reshape `inner` before it, with one reshape.
fn replace_pair(b: &mut Builder, op: Op, inner: Op, groups: &Groups, sizes: Option<&[Mixed]>) -> Option<()> {
    let view = build(b, b.operand(inner, 0), b.result_type(op), groups, sizes);
    b.replace(op, &[view])
}

/// Two expansions are one, and so are two collapses.
pub(super) fn merge_alike(b: &mut Builder, op: Op) -> Option<()> {
    let (inner, expands) = (previous(b, op, b.def(op))?, b.is(op, &EXPAND_SHAPE));
    let [coarse, fine] = if expands { [inner, op] } else { [op, inner] }.map(|reshape| groups(b.view(reshape)));
    let merged =
        coarse.iter().map(|group| group.iter().flat_map(|&middle| fine[middle].iter().copied()).collect()).collect();
    replace_pair(b, op, inner, &merged, expands.then(|| output_shape(b.view(op))).as_deref())
}

/// Which groups of `fine` make up each group of `coarse`, if none straddles two.
fn nest(coarse: &Groups, fine: &Groups) -> Option<Groups> {
    let within = |group: &Few<usize>| {
        (0..fine.len()).filter(|&index| fine[index].iter().all(|dimension| group.contains(dimension))).collect()
    };
    let nested: Groups = coarse.iter().map(within).collect();
    (coarse.is_empty() || nested.iter().map(Few::len).sum::<usize>() == fine.len()).then_some(nested)
}

/// The product of some sizes, with the constants among them multiplied in last.
fn product(b: &mut Builder, sizes: impl Iterator<Item = Mixed>) -> Mixed {
    let sizes: Few<_> = sizes.map(|size| size.folded(b)).collect();
    let factor = sizes.iter().filter_map(|size| size.as_static()).fold(1, i64::wrapping_mul);
    let factors = sizes.into_iter().filter(|size| size.as_static().is_none()).chain([Mixed::Static(factor)]);
    factors.fold(Mixed::Static(1), |product, factor| product.times(b, factor))
}

pub(super) fn collapse_of_expand(b: &mut Builder, op: Op) -> Option<()> {
    let inner = previous(b, op, &EXPAND_SHAPE)?;
    let (before, after) = (groups(b.view(inner)), groups(b.view(op)));
    if before.len() >= after.len() {
        let merged = nest(&after, &before)?;
        return if before == after {
            replace_cast(b, op, b.operand(inner, 0))
        } else {
            replace_pair(b, op, inner, &merged, None)
        };
    }
    let (split, middle) = (nest(&before, &after)?, output_shape(b.view(inner)));
    let sizes: Few<_> =
        after.iter().map(|group| product(b, group.iter().map(|&dimension| middle[dimension]))).collect();
    replace_pair(b, op, inner, &split, Some(&sizes))
}

/// How many of the sizes `fine` make up each of the sizes `coarse`, if they can be told to.
fn partition(fine: &[i64], coarse: &[i64]) -> Option<Few<usize>> {
    require!(mixed::dynamic_count(coarse) < 2 && !fine.contains(&0));
    let Some(unknown) = coarse.iter().position(|&size| size == DYNAMIC) else {
        let mut counts = take_products(fine.iter(), coarse.iter())?;
        let rest = &fine[counts.iter().sum()..];
        require!(rest.iter().all(|&size| size == 1));
        counts.last_mut().into_iter().for_each(|last| *last += rest.len());
        return Some(counts);
    };
    let before = take_products(fine.iter(), coarse[..unknown].iter())?;
    let after = take_products(fine.iter().rev(), coarse[unknown + 1..].iter().rev())?;
    let rest = fine.len().checked_sub(before.iter().chain(&after).sum()).filter(|_| fine.contains(&DYNAMIC))?;
    Some(before.into_iter().chain([rest]).chain(after.into_iter().rev()).collect())
}

/// For each of `products`, the fewest of the next known `sizes` that multiply to it.
fn take_products<'a>(
    mut sizes: impl Iterator<Item = &'a i64>,
    products: impl Iterator<Item = &'a i64>,
) -> Option<Few<usize>> {
    let take = |&wanted: &i64| {
        let mut so_far = sizes.by_ref().scan(1, |product, &size| {
            *product = mixed::size_product(*product, size);
            Some(*product)
        });
        Some(so_far.position(|product| product == wanted)? + 1)
    };
    products.map(take).collect()
}

pub(super) fn expand_of_collapse(b: &mut Builder, op: Op) -> Option<()> {
    let inner = previous(b, op, &COLLAPSE_SHAPE)?;
    let mut sides =
        [(b.ty(b.operand(inner, 0)).dims(), groups(b.view(inner))), (b.result_type(op).dims(), groups(b.view(op)))];
    require!(sides[0].0.len() != sides[1].0.len());
    let expands = sides[0].0.len() < sides[1].0.len();
    sides.rotate_left(usize::from(expands));
    // The parts of each shape that meet in one dimension of the middle shape.
    let [fine, coarse] = sides.map(|(shape, groups)| match groups.is_empty() {
        true => vec![shape],
        false => groups.iter().map(|group| &shape[group[0]..][..group.len()]).collect(),
    });
    let counts =
        fine.into_iter().zip(coarse).map(|(fine, coarse)| partition(fine, coarse)).collect::<Option<Vec<_>>>()?;
    let mut dimensions = 0..;
    let merged = counts.into_iter().flatten().map(|count| dimensions.by_ref().take(count).collect()).collect();
    replace_pair(b, op, inner, &merged, expands.then(|| output_shape(b.view(op))).as_deref())
}

/// Reshapes the source of a cast that only forgets, and casts afterwards.
pub(super) fn reshape_of_cast(b: &mut Builder, op: Op) -> Option<()> {
    let (source, groups) = (better_source(b, op)?, groups(b.view(op)));
    let known = |op| output_shape(op).iter().map(|size| size.folded_if(b, |size| size >= 0)).collect::<Few<_>>();
    let sizes = b.is(op, &EXPAND_SHAPE).then(|| known(b.view(op)));
    let ty = match sizes.as_deref().map(mixed::sizes) {
        Some(shape) if *layout::collapsed_shape(&shape, &groups) != *b.ty(source).dims() => return None,
        Some(shape) => layout::expanded(b.ty(source), &shape, &groups)?,
        None => layout::collapsed(b.ty(source), &groups)?,
    };
    if ty == b.result_type(op) {
        b.set_operand(op, 0, source);
        return Some(());
    }
    let view = build(b, source, ty, &groups, sizes.as_deref());
    replace_cast(b, op, view)
}
