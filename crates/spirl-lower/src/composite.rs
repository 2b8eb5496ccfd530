//! The lowerings of `complex`, whose numbers are vectors of two, and of `tensor`, whose values are arrays.

use spirl_dialects::{complex, tensor};
use spirl_ir::Strided;
use spirl_ir::prelude::*;
use spirl_pass::convert::{Converted, refuse};
use spirl_spirv::types::pointer;
use spirl_spirv::{self as spirv, StorageClass};

use crate::expr::constant;
use crate::memref::strided_index;
use crate::vector::{construct, lane};
use crate::{Cv, Row};

/// The patterns for `complex`.
pub static COMPLEX_PATTERNS: &[Row] = &[
    (&complex::CONSTANT, complex_constant),
    (&complex::CREATE, |cv, op| cv.operands(op).and_then(|parts| construct(cv, op, &parts))),
    (&complex::RE, |cv, op| part(cv, op, 0)),
    (&complex::IM, |cv, op| part(cv, op, 1)),
];

/// The patterns for `tensor`.
pub static TENSOR_PATTERNS: &[Row] = &[(&tensor::EXTRACT, extract)];

fn complex_constant(cv: &mut Cv, op: OpRef) -> Converted {
    let (ty, parts) = (cv.result_type(op)?, op.attr("value").and_then(Attr::as_array).unwrap_or_default());
    let value = constant(cv, Attr::dense(ty, parts.iter().filter_map(|part| part.as_splat())));
    cv.replace(op, &[value])
}

fn part(cv: &mut Cv, op: OpRef, index: i64) -> Converted {
    let whole = cv.operand(op, 0)?;
    let part = lane(cv, whole, index);
    cv.replace(op, &[part])
}

/// An array can only be indexed at run time through a variable, so a constant is copied to one.
fn extract(cv: &mut Cv, op: OpRef) -> Converted {
    /// The largest constant that is copied, except by `compile`, which has no other way.
    const MOST_BYTES: i64 = 64;
    if let Some(only) = cv.mapped(op.operand(0)).filter(|&value| cv.ty(value).is_scalar()) {
        return cv.replace(op, &[only]);
    }
    let (source, operands, element) = (op.operand_type(0), cv.operands(op)?, cv.result_type(op)?);
    let bits = source.element().width().zip(source.element_count()).map(|(width, count)| count * i64::from(width));
    if !cv.state.options.is_complete && bits.is_none_or(|bits| bits > MOST_BYTES * 8) {
        return refuse(format_args!("only a tensor of at most {MOST_BYTES} bytes of integers or floats is indexed"));
    }
    if cv.defined_by(operands[0], &spirv::CONSTANT).is_none() {
        return refuse("only a constant tensor can be indexed");
    }
    let (class, variable) = (StorageClass::Function, crate::scf::variable(cv, cv.ty(operands[0])));
    cv.op(&spirv::STORE, &[variable, operands[0]], &[]);
    let index = strided_index(cv, &Strided::contiguous(source.dims()), &operands[1..]);
    let address = cv.value(&spirv::ACCESS_CHAIN, &[variable, index], pointer(element, class));
    let loaded = cv.value(&spirv::LOAD, &[address], element);
    cv.replace(op, &[loaded])
}
