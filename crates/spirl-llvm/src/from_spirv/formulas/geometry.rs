//! Vectors as directions, and matrices, which are arrays of their columns.

use spirl_ir::prelude::*;

use super::Rows;
use crate::dialect as llvm;
use crate::expr::Expr;

pub(super) static ROWS: Rows = &[
    ("Dot", |x, _| dot(x[0], x[1])),
    ("GL.Length", |x, _| length(x[0])),
    ("GL.Distance", |x, _| length(x[0] - x[1])),
    ("GL.Normalize", |x, _| x[0] * (length(x[0]).like(1) / length(x[0]))),
    // OpenCL's must not overflow on the way.
    ("CL.length", |x, ty| length(x[0].to_float(Type::F64)).to_float(ty)),
    ("CL.distance", |x, ty| length(x[0].to_float(Type::F64) - x[1].to_float(Type::F64)).to_float(ty)),
    ("CL.normalize", |x, ty| {
        let wide = x[0].to_float(Type::F64);
        (wide / length(wide)).to_float(ty.element()).unless(length(wide).eq(0), x[0])
    }),
    ("GL.Cross CL.cross", |x, ty| {
        let [a, b] = [x[0], x[1]].map(Expr::elements);
        let parts = [(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i] * b[j] - a[j] * b[i]);
        x[0].code.construct(ty, parts.into_iter().chain((a.len() > 3).then(|| a[0].like(0))))
    }),
    ("GL.FaceForward", |x, _| dot(x[2], x[1]).lt(0).select(x[0], -x[0])),
    ("GL.Reflect", |x, _| x[0] - x[1] * (dot(x[1], x[0]) * 2)),
    ("GL.Refract", |x, ty| {
        let (cosine, ratio) = (dot(x[1], x[0]), x[2].to_float(ty.element()));
        let square = ratio.like(1) - ratio * ratio * (ratio.like(1) - cosine * cosine);
        (x[0] * ratio - x[1] * (ratio * cosine + square.sqrt())).unless(square.lt(0), 0)
    }),
    ("MatrixTimesScalar", |x, ty| by_column(x[0], ty, |column| column * x[1])),
    ("MatrixTimesVector", |x, _| transform(x[0], x[1])),
    ("VectorTimesMatrix", |x, ty| by_column(x[1], ty, |column| dot(x[0], column))),
    ("MatrixTimesMatrix", |x, ty| by_column(x[1], ty, |column| transform(x[0], column))),
    ("OuterProduct", |x, ty| by_column(x[1], ty, |factor| x[0] * factor)),
    ("Transpose", |x, ty| {
        let entries = entries(x[0]);
        matrix(x[0], ty, |column, row| entries[row][column])
    }),
    ("GL.Determinant", |x, _| determinant(&entries(x[0]))),
    ("GL.MatrixInverse", |x, ty| {
        let entries = entries(x[0]);
        let factor = entries[0][0].like(1) / determinant(&entries);
        matrix(x[0], ty, |column, row| cofactor(&entries, row, column) * factor)
    }),
];

fn sum<'c>(terms: impl IntoIterator<Item = Expr<'c>>) -> Expr<'c> {
    terms.into_iter().reduce(|sum, term| sum + term).expect("a vector has elements")
}

fn dot<'c>(a: Expr<'c>, b: Expr<'c>) -> Expr<'c> {
    sum((a * b).elements())
}

fn length(x: Expr) -> Expr {
    if x.ty().is_vector() { dot(x, x).sqrt() } else { x.abs() }
}

/// A `ty` of what `map` makes of each member of `x`.
fn by_column<'c>(x: Expr<'c>, ty: Type, map: impl Fn(Expr<'c>) -> Expr<'c>) -> Expr<'c> {
    x.code.construct(ty, x.elements().into_iter().map(map))
}

fn transform<'c>(matrix: Expr<'c>, vector: Expr<'c>) -> Expr<'c> {
    sum(matrix.elements().into_iter().zip(vector.elements()).map(|(column, factor)| column * factor))
}

/// The numbers of a matrix, by column and then row.
fn entries(matrix: Expr) -> Vec<Vec<Expr>> {
    matrix.elements().into_iter().map(Expr::elements).collect()
}

/// The matrix of type `ty` with the numbers that `entry` gives for each column and row.
fn matrix<'c>(beside: Expr<'c>, ty: Type, entry: impl Fn(usize, usize) -> Expr<'c>) -> Expr<'c> {
    let (code, column_type) = (beside.code, llvm::member_type(ty, &[0]).unwrap_or(ty));
    let indices = |ty| 0..llvm::member_count(ty).unwrap_or(0) as usize;
    let column = |column| code.construct(column_type, indices(column_type).map(|row| entry(column, row)));
    code.construct(ty, indices(ty).map(column))
}

fn cofactor<'c>(entries: &[Vec<Expr<'c>>], column: usize, row: usize) -> Expr<'c> {
    let mut minor = entries.to_vec();
    minor.remove(column);
    minor.iter_mut().for_each(|column| _ = column.remove(row));
    if (column + row).is_multiple_of(2) { determinant(&minor) } else { -determinant(&minor) }
}

fn determinant<'c>(entries: &[Vec<Expr<'c>>]) -> Expr<'c> {
    match entries {
        [only] => only[0],
        _ => sum((0..entries.len()).map(|row| entries[0][row] * cofactor(entries, 0, row))),
    }
}
