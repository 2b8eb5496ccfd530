//! The instructions that are a formula over their operands, by their names in the grammar.

mod floats;
mod geometry;
mod integers;
mod transfers;

use std::sync::LazyLock;

use spirl_ir::prelude::*;
use spirl_pass::convert::{Converted, refuse};
use spirl_spirv::{Instruction, grammar};

use super::{Cv, calls};
use crate::dialect as llvm;
use crate::expr::{Code, Expr};

/// The result of an op, from its operands and the result's type.
type Formula = for<'c> fn(&[Expr<'c>], Type) -> Expr<'c>;
/// The names of some instructions, between spaces, and their formula.
type Rows = &'static [(&'static str, Formula)];

static FORMULAS: LazyLock<HashMap<(&str, &str), Formula>> = LazyLock::new(|| {
    let rows = [floats::ROWS, geometry::ROWS, integers::ROWS, transfers::ROWS].into_iter().flatten();
    rows.flat_map(|&(names, formula)| names.split(' ').map(move |name| (key(name), formula))).collect()
});

/// The prefix of an instruction's set, and the rest of its name.
fn key(name: &str) -> (&str, &str) {
    name.split_at(name.find('.').map_or(0, |dot| dot + 1))
}

/// Whether the formula of `instruction` can be applied. Whether it then makes sense is for the verifier.
fn takes(instruction: &Instruction, operands: &[Type], result: Type) -> bool {
    let name = instruction.row.name;
    let is_plain = |ty: &Type| ty.is_scalar() || ty.is_vector() || llvm::is_pointer(*ty);
    let size =
        |ty: Type| llvm::member_count(ty).zip(llvm::member_type(ty, &[0]).filter(|it| it.is_vector())?.element_count());
    let is_square = |ty| size(ty).is_some_and(|(columns, rows)| columns == rows as u64 && rows <= 4);
    let first = operands.first().copied().unwrap_or(Type::NONE);
    match name {
        "Determinant" => is_square(first),
        "MatrixInverse" => is_square(first) && result == first,
        "Transpose" => size(first).is_some_and(|(columns, rows)| size(result) == Some((rows as u64, columns as i64))),
        "Cross" | "cross" => operands.iter().all(|&ty| ty == result) && matches!(result.element_count(), Some(3 | 4)),
        "FrexpStruct" | "ModfStruct" => first.element().is_float(),
        // The verifiers of the ops that MLIR has know the rest.
        _ if !instruction.is_regular() => true,
        _ if name.contains("Matrix") || name == "OuterProduct" => {
            operands.iter().all(|ty| is_plain(ty) || size(*ty).is_some())
        }
        _ if name.starts_with("Copy") || name.starts_with("CompositeConstruct") => true,
        _ if name.starts_with("Pack") => matches!(first.element_count(), Some(2 | 4)),
        _ if name.starts_with("Unpack") => matches!(result.element_count(), Some(2 | 4)),
        _ => operands.iter().all(is_plain) && (is_plain(&result) || name.starts_with("vstore")),
    }
}

/// Converts `op`, which stands for `instruction`.
pub(super) fn convert(cv: &mut Cv, op: OpRef, instruction: &Instruction) -> Converted {
    let (prefix, name) = (instruction.table.prefix, instruction.row.name);
    let (operands, first_new) = (cv.operands(op)?, cv.op_limit());
    let source = op.result_types().first().copied().filter(|&ty| ty != Type::NONE);
    let ty = source.map_or(Ok(Type::NONE), |ty| cv.convert_type(ty))?;
    if !takes(instruction, &cv.types(&operands), ty) {
        return refuse("its types do not fit");
    }
    let code = Code::at(&mut cv.b);
    let operands: Few<_> = operands.iter().map(|&operand| code.wrap(operand)).collect();
    // OpenCL's faster forms may be as exact as the others.
    let plain = ["half_", "native_", "fast_"].iter().find_map(|form| name.strip_prefix(form)).unwrap_or(name);
    let value = match (FORMULAS.get(&(prefix, plain)), floats::library_name(prefix, plain)) {
        _ if std::ptr::eq(instruction.table, &grammar::OPENCL) && name.starts_with("vstore") => {
            return transfers::store_vector(op, name, &operands);
        }
        (Some(formula), _) => formula(&operands, ty).value,
        (_, Some(function)) => crate::expr::library(function, &operands).value,
        _ => return refuse("the llvm dialect has no counterpart"),
    };
    drop(operands);
    calls::note_calls(cv, op, first_new)?;
    cv.replace(op, &[value])
}

#[test]
fn every_name_is_an_instruction() {
    for &(prefix, name) in FORMULAS.keys() {
        let table =
            grammar::INSTRUCTION_SETS.iter().find(|table| table.prefix == prefix).expect("a set has the prefix");
        let is_known = ["", "native_"].iter().any(|form| table.named(&format!("{form}{name}")).is_some());
        assert!(is_known, "{prefix}{name}");
    }
}
