//! Kernels that take one op over many values.

use fastrand::Rng;
use spirl::ir::prelude::*;

use crate::accuracy::{FUNCTIONS, Function};
use crate::random::INTEGER_PREDICATES;
use crate::{Case, Target, numbers};

/// A kernel in which invocation i runs `ops` on element i of each column, called `%0` and so on, and stores `%result`.
fn mapping(name: String, target: Target, columns: Vec<(Type, Vec<Scalar>)>, ops: &str, result: Type) -> Case {
    let count = columns[0].1.len().next_multiple_of(Target::LANES as usize);
    let (mut parameters, mut arguments, mut body) = (Vec::new(), Vec::new(), String::new());
    let buffer = |element| Type::memref(&[count as i64], element, None, None);
    for (number, (ty, values)) in columns.into_iter().enumerate() {
        body += &format!("%{number} = memref.load %in{number}[%id] : {}\n", buffer(ty));
        parameters.push((format!("%in{number}"), buffer(ty)));
        arguments.push(numbers::array(&[count as i64], ty, values.iter().cycle().take(count).cloned()));
    }
    body += &format!("{ops}\nmemref.store %result, %out[%id] : {}\n", buffer(result));
    parameters.push(("%out".into(), buffer(result)));
    arguments.push(numbers::array(&[count as i64], result, vec![Scalar::of(result, 0); count]));
    let (groups, declarations) = ((count as i64 / Target::LANES) as u32, String::new());
    Case {
        name,
        target,
        declarations,
        parameters,
        body,
        groups,
        arguments,
        approximated: None,
        is_portable: true,
        suits_mlir: false,
    }
}

/// For each binary op on integers of `width` bits, a kernel with every pair of operands that it is defined for, on a
/// target that lacks the type.
pub fn integer_ops(width: u32) -> Vec<Case> {
    let ty = Type::vector(&[4], Type::int(width));
    let (flags, plain) = (
        bool_like(ty),
        "addi subi muli andi ori xori shli shrui shrsi divui divsi remui remsi ceildivui ceildivsi \
        floordivsi minui minsi maxui maxsi",
    );
    let extended = |op: &str, types: String| format!("%low, %result = arith.{op}_extended %x, %y : {types}");
    let ops = (plain.split(' ').map(|op| (op.to_owned(), format!("%result = arith.{op} %x, %y : {ty}"), ty)))
        .chain(["mulsi", "mului"].map(|op| (format!("{op}_extended"), extended(op, ty.to_string()), ty)))
        .chain(["addui", "subui"].map(|op| (format!("{op}_extended"), extended(op, format!("{ty}, {flags}")), flags)))
        .chain(
            INTEGER_PREDICATES
                .map(|how| (format!("cmpi-{how}"), format!("%result = arith.cmpi {how}, %x, %y : {ty}"), flags)),
        );
    ops.map(|(name, op, result)| all_pairs(&name, &op, ty, result)).collect()
}

/// A kernel in which each invocation has one `%y`, and runs `op` on every `%x`, four at a time.
fn all_pairs(name: &str, op: &str, ty: Type, result: Type) -> Case {
    let (element, words) = (ty.element(), ty.with_element(Type::I32));
    let (least, divides) = (-1i64 << (element.storage_width() - 1), name.contains("div") || name.contains("rem"));
    let ys = if name.starts_with("sh") { 0..element.storage_width().into() } else { least..-least };
    // Each operand is a sum, which leaves stray bits above it where the type is emulated.
    let ys = ys.filter(|&y| y != 0 || !divides).map(|y| Scalar::of(element, y - least)).collect();
    let mut case = mapping(format!("{name}-{element}"), Target::vulkan(false), vec![(element, ys)], "", Type::I32);
    let shape = [case.arguments[0].shape[0], -least / 2];
    let out = Type::memref(&shape, words, None, None);
    let xs = |first: i64| Attr::dense(ty, [first, least + 1, least + 2, least + 3].map(|x| Scalar::of(element, x)));
    // The least number over -1 overflows, so that invocation takes its neighbour twice.
    let overflows = if divides && name.ends_with("si") { "eq" } else { "ugt" };
    case.body = format!(
        "%0 = memref.load %in0[%id] : {}
         %least = arith.constant {least} : {element}
         %own = arith.addi %0, %least : {element}
         %y = vector.broadcast %own : {element} to {ty}
         %all = arith.constant -1 : {element}
         %overflows = arith.cmpi {overflows}, %own, %all : {element}
         %lowest = arith.constant {}
         %safe = arith.constant {}
         %first = arith.select %overflows, %safe, %lowest : {ty}
         %four = arith.constant dense<4> : {ty}
         %end:2 = affine.for %i = 0 to {} iter_args(%x = %first, %now = %lowest) -> ({ty}, {ty}) {{
           {op}
           %words = arith.extui %result : {result} to {words}
           memref.store %words, %out[%id, %i] : {out}
           %next = arith.addi %now, %four : {ty}
           affine.yield %next, %next : {ty}, {ty}
         }}\n",
        case.parameters[0].1,
        xs(least),
        xs(least + 1),
        shape[1],
    );
    let count = 4 * shape[0] * shape[1];
    case.parameters[1].1 = out;
    case.arguments[1] = numbers::array(&[count], Type::I32, vec![Scalar::of(Type::I32, 0); count as usize]);
    case
}

/// For each function that is not exact and each float type, a kernel with `count` operands from `seed`.
pub fn functions(seed: u64, count: usize) -> Vec<Case> {
    let types = [(Type::BF16, false), (Type::F16, false), (Type::F16, true), (Type::F32, false), (Type::F64, true)];
    let mut rng = Rng::with_seed(seed);
    let case = |(function, (ty, is_native)): (&'static Function, (Type, bool))| {
        let is_covered =
            |scalar: &Scalar| scalar.as_float().is_none_or(|x| !x.is_finite() || x.to_f64().abs() <= function.range);
        let column = |ty| {
            (
                ty,
                std::iter::repeat_with(|| numbers::scalar(&mut rng, ty, true)).filter(is_covered).take(count).collect(),
            )
        };
        let columns: Vec<_> = function.operands(ty).into_iter().map(column).collect();
        let op = function.op(&(0..columns.len()).map(|number| format!("%{number}")).collect::<Vec<_>>(), ty);
        let name = format!("{}-{}{ty}", function.name, if is_native { "native-" } else { "" });
        Case {
            approximated: Some(function),
            ..mapping(name, Target::vulkan(is_native), columns, &format!("%result = {op}"), ty)
        }
    };
    FUNCTIONS.iter().flat_map(|function| types.map(|ty| (function, ty))).map(case).collect()
}
