//! The canonicalizations of `affine.linearize_index` and `affine.delinearize_index`.

use spirl_ir::prelude::*;

use super::*;

/// The size of a digit. The first may have none.
type Size = Option<Mixed>;

fn sizes(b: &Builder, op: Op) -> Few<Size> {
    let (basis, digits) = (basis(b.view(op)), digits(b, op).len());
    std::iter::repeat_n(None, digits - basis.len()).chain(basis.into_iter().map(Some)).collect()
}

fn digits(ir: &Body, op: Op) -> Few<Value> {
    if ir.is(op, &LINEARIZE_INDEX) { ir.group(op, "multi_index").into() } else { ir.results(op).to_few() }
}

fn stored(sizes: &[Size]) -> (Few<Value>, Attr) {
    mixed::split(&sizes.iter().flatten().copied().collect::<Few<_>>())
}

/// The index of these digits, which is zero if there are none.
fn join(b: &mut Builder, digits: &[Value], sizes: &[Size], is_disjoint: bool) -> Value {
    if digits.is_empty() {
        return arith::index(b, 0);
    }
    let (values, constants) = stored(sizes);
    let attrs = [("static_basis", constants), ("disjoint", Attr::bool(is_disjoint))];
    let op = b.op_groups(&LINEARIZE_INDEX, &[digits, &values], &[Type::INDEX], &attrs);
    b.result(op, 0)
}

/// The digits of `index`.
fn split(b: &mut Builder, index: Value, sizes: &[Size]) -> Few<Value> {
    if sizes.is_empty() {
        return Few::new();
    }
    let ((values, constants), types) = (stored(sizes), vec![Type::INDEX; sizes.len()]);
    let op = b.op_groups(&DELINEARIZE_INDEX, &[&[index], &values], &types, &[("static_basis", constants)]);
    b.results(op).to_few()
}

fn is_unit(ir: &Body, size: Size) -> bool {
    size.and_then(|size| size.known(ir)) == Some(1)
}

/// A digit of size one is zero.
pub(super) fn split_without_units(b: &mut Builder, op: Op) -> Option<()> {
    let all = sizes(b, op);
    let kept: Few<_> = all.iter().copied().filter(|&size| !is_unit(b, size)).collect();
    require!(kept.len() < all.len());
    let zero = arith::index(b, 0);
    let mut others = split(b, b.operand(op, 0), &kept).into_iter();
    let digit = |&size| if is_unit(b, size) { Some(zero) } else { others.next() };
    b.replace(op, &all.iter().map(digit).collect::<Option<Few<_>>>()?)
}

/// The last digits of a disjoint join come back as they were, if they are split by the same sizes, or one is split
/// further.
pub(super) fn split_of_join(b: &mut Builder, op: Op) -> Option<()> {
    let whole = b.defined_by(b.operand(op, 0), &LINEARIZE_INDEX).filter(|&whole| is_disjoint(b, whole))?;
    let (given, joined, wanted) = (digits(b, whole), sizes(b, whole), sizes(b, op));
    let is_alike = |(x, y): &(&Size, &Size)| x.is_some() && x == y;
    let alike = joined.iter().rev().zip(wanted.iter().rev()).take_while(is_alike).count();
    let (taken, made) = if alike > 0 {
        (alike, alike)
    } else {
        let (last, mut product) = (joined.last().copied()??.as_static()?, 1i64);
        let mut products = wanted.iter().rev().map_while(|size| {
            product = product.checked_mul((*size)?.as_static()?)?;
            Some(product)
        });
        (1, products.position(|product| product == last)? + 1)
    };
    let (rest, head) = (given.len() - taken, wanted.len() - made);
    require!(head > 0 || rest == 0);
    let upper = join(b, &given[..rest], &joined[..rest], true);
    let mut results = split(b, upper, &wanted[..head]);
    results.extend(if alike > 0 { given[rest..].into() } else { split(b, given[rest], &wanted[head..]) });
    b.replace(op, &results)
}

/// A digit of size one adds nothing if it is known to be zero, and nor does a first digit that is zero.
pub(super) fn join_without_zeros(b: &mut Builder, op: Op) -> Option<()> {
    let (all, is_disjoint) = (digits(b, op), is_disjoint(b, op));
    let is_idle = |position, digit, size| {
        let is_zero = b.constant_i64(digit) == Some(0);
        position == 0 && is_zero || is_unit(b, size) && (is_zero || is_disjoint)
    };
    let pairs = all.iter().copied().zip(sizes(b, op)).enumerate();
    let (digits, sizes): (Few<_>, Few<_>) =
        pairs.filter(|&(position, (digit, size))| !is_idle(position, digit, size)).map(|pair| pair.1).unzip();
    require!(digits.len() < all.len());
    let index = join(b, &digits, &sizes, is_disjoint);
    b.replace(op, &[index])
}

/// The product of some sizes, if each is given.
fn product(b: &mut Builder, sizes: &[Size]) -> Size {
    let (mut operands, mut expr) = (Few::new(), AffineExpr::from(1));
    for size in sizes {
        expr = expr
            * match (*size)?.folded(b) {
                Mixed::Static(size) => size.into(),
                Mixed::Dynamic(size) => {
                    operands.push(size);
                    AffineExpr::symbol(operands.len() as u32 - 1)
                }
            };
    }
    let map = Attr::affine_map(AffineMap::new(0, operands.len() as u32, [expr]));
    let computed = || Mixed::Dynamic(b.value_with(&APPLY, &operands, Type::INDEX, &[("map", map)]));
    Some(expr.as_constant().map_or_else(computed, Mixed::Static))
}

/// Neighbouring digits of a split that are joined again by the same sizes need not be split.
pub(super) fn join_of_split(b: &mut Builder, op: Op) -> Option<()> {
    let (mut given, mut joined, is_disjoint) = (digits(b, op), sizes(b, op), is_disjoint(b, op));
    let run_at = |start: usize| {
        let parts = b.defined_by(given[start], &DELINEARIZE_INDEX)?;
        let (first, own) = (b.position(given[start]), sizes(b, parts));
        // The size of a first digit is only a promise, so either op may leave it out.
        let is_whole_join = start == 0 && joined[0].is_none();
        require!(own[first] == joined[start] || start == 0 && first == 0 || is_whole_join && is_disjoint);
        let ours = given[start + 1..].iter().copied().zip(&joined[start + 1..]);
        let more = ours.zip(b.results(parts).zip(&own).skip(first + 1)).take_while(|(x, y)| x == y).count();
        (more > 0).then_some((start..start + more + 1, parts, first..first + more + 1))
    };
    let (run, parts, source) = (0..given.len()).find_map(run_at)?;
    let mut own = sizes(b, parts);
    let (digit, size) = if source.len() == own.len() {
        (b.operand(parts, 0), product(b, &joined[run.clone()]))
    } else {
        let size = product(b.before(parts), &own[source.clone()]);
        own.drain(source.start + 1..source.end);
        own[source.start] = size;
        let mut results = split(b, b.operand(parts, 0), &own);
        let digit = results.remove(source.start);
        results.splice(source.start..source.start, split(b, digit, &sizes(b, parts)[source]));
        b.replace(parts, &results);
        given = digits(b, op);
        joined = sizes(b, op);
        (digit, size)
    };
    given.drain(run.start + 1..run.end);
    joined.drain(run.start + 1..run.end);
    (given[run.start], joined[run.start]) = (digit, size);
    let index = join(b.before(op), &given, &joined, is_disjoint);
    b.replace(op, &[index])
}
