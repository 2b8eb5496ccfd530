//! The `complex` dialect, as far as making a complex number and taking it apart.

use spirl_ir::prelude::*;

use crate::arith::{self, FAST_MATH_ATTR};

/// The `complex` dialect.
pub static DIALECT: Dialect = Dialect::new("complex", &[OPS]).constants(materialize);

type_constraints! {
    ANY_COMPLEX "complex-type" = |ty| ty.as_complex().is_some();
    COMPLEX "complex type with floating-point elements" = |ty| ty.as_complex().is_some_and(Type::is_float);
}

fn part(ty: Type) -> Type {
    ty.as_complex().unwrap_or(Type::NONE)
}

static PART: OpSpec = OpSpec::NEW
    .operands(&[one("complex", COMPLEX)])
    .attrs(&[FAST_MATH_ATTR])
    .results(&[one("result", ANY_FLOAT)])
    .with(Traits::PURE)
    .types(&[derived("result", "complex", part, "complex element type matches result type")])
    .format("$complex (`fastmath` `` $fastmath^)? attr-dict `:` type($complex)");

ops! { DIALECT;
    /// A complex constant.
    CONSTANT "complex.constant" = OpSpec::NEW
        .attrs(&[required("value", ARRAY_ATTR)])
        .results(&[one("complex", ANY_COMPLEX)])
        .with(Traits::PURE.and(Traits::CONSTANT))
        .format("$value attr-dict `:` type($complex)")
        .verify(verify_constant)
        .names(|op, names| names.set(op.result(0), format_args!("cst")));
    /// The complex number with these parts.
    CREATE "complex.create" = OpSpec::NEW
        .operands(&[one("real", ANY_FLOAT), one("imaginary", ANY_FLOAT)])
        .results(&[one("complex", COMPLEX)])
        .with(Traits::PURE)
        .types(&[
            derived("real", "complex", part, "complex element type matches real operand type"),
            derived("imaginary", "complex", part, "complex element type matches imaginary operand type"),
        ])
        .format("$real `,` $imaginary attr-dict `:` type($complex)")
        .fold(fold_create);
    /// The real part.
    RE "complex.re" = PART.fold(fold_part::<0>);
    /// The imaginary part.
    IM "complex.im" = PART.fold(fold_part::<1>);
}

/// A `complex.constant` for a pair of numbers, or else what `arith` makes of `value`.
pub fn materialize(b: &mut Builder, value: Attr, ty: Type) -> Option<Op> {
    match value.as_array() {
        Some([_, _]) if ty.as_complex().is_some() => Some(b.op_with(&CONSTANT, &[], &[ty], &[("value", value)])),
        _ => arith::materialize(b, value, ty),
    }
}

fn verify_constant(op: OpRef) -> Result {
    let Some(&[real, imaginary]) = op.attr("value").and_then(Attr::as_array) else {
        return Err(op.error("requires 'value' to be a complex constant, represented as array of two values"));
    };
    let is_number = |attr: Attr| attr.as_float().is_some() || attr.as_int().is_some();
    ensure!(
        is_number(real) && is_number(imaginary),
        op,
        "requires attribute's elements to be float or integer attributes"
    );
    let ([real, imaginary], wanted) =
        ([real, imaginary].map(|attr| attr.ty().unwrap_or(Type::NONE)), part(op.result_type()));
    ensure!(
        real == wanted && imaginary == wanted,
        op,
        "requires attribute's element types ('{real}', '{imaginary}') to match the element type of the op's return type ('{wanted}')"
    );
    Ok(())
}

fn fold_create(b: &mut Builder, op: Op) -> Option<Folded> {
    let whole = |index, def| Some(b.operand(b.defined_by(b.operand(op, index), def)?, 0));
    Folded::to(whole(0, &RE).filter(|&real| whole(1, &IM) == Some(real))?)
}

fn fold_part<const INDEX: usize>(b: &mut Builder, op: Op) -> Option<Folded> {
    let whole = b.operand(op, 0);
    match b.constant(whole).and_then(Attr::as_array) {
        Some(parts) => Folded::to(*parts.get(INDEX)?),
        None => Folded::to(b.operand(b.defined_by(whole, &CREATE)?, INDEX)),
    }
}
