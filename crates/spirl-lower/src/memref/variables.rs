//! Allocations and constant tables.

use spirl_ir::prelude::*;
use spirl_pass::convert::{Converted, Refusal, refuse};
use spirl_spirv::{self as spirv, StorageClass};

use crate::Cv;
use crate::lowering::Global;

/// A new variable for a memref of type `ty`, with a constant to start from if it belongs to the function.
pub fn allocate(cv: &mut Cv, ty: Type, initial: Option<Value>) -> Converted<Value> {
    let buffer = cv.state.buffer_of(ty)?;
    match buffer.class {
        _ if buffer.length.is_none() => refuse(format_args!("a kernel cannot allocate {ty}, whose size is not fixed")),
        StorageClass::Workgroup => Ok(crate::gpu::address_of(cv, Global::Fresh("__workgroup_mem__"), buffer.pointer)),
        StorageClass::Private if cv.state.options.is_complete => {
            Ok(crate::gpu::address_of(cv, Global::Fresh("__private_mem__"), buffer.pointer))
        }
        StorageClass::Function => Ok(cv.value_with(
            &spirv::VARIABLE,
            initial.as_slice(),
            buffer.pointer,
            &[("storage_class", buffer.class.attr())],
        )),
        _ => refuse(format_args!("a kernel can only allocate workgroup or private memory, not {ty}")),
    }
}

pub(super) fn lower_alloc(cv: &mut Cv, op: OpRef) -> Converted {
    let variable = allocate(cv, op.result_type(), None)?;
    cv.replace(op, &[variable])
}

pub(super) fn lower_dealloc(cv: &mut Cv, op: OpRef) -> Converted {
    let buffer = cv.state.buffer_of(op.operand_type(0))?;
    let is_variable = buffer.length.is_some() && buffer.class == StorageClass::Workgroup;
    if is_variable { Ok(()) } else { refuse("a kernel can only free what it has allocated") }
}

/// A global leaves nothing behind: each function that uses it makes its own variable.
pub(super) fn lower_global(cv: &mut Cv, _: OpRef) -> Converted {
    if cv.state.options.is_complete { Ok(()) } else { Err(Refusal(None)) }
}

/// The constant `value` as one of the type `array`, which holds `unit`s.
fn table(cv: &mut Cv, op: OpRef, value: Attr, array: Type, unit: Type) -> Converted<Attr> {
    let scalars = crate::arith::convert_constant(cv, op, value, array, unit.element())?;
    let Some((lanes, dense)) = unit.element_count().zip(scalars.as_dense()) else { return Ok(scalars) };
    let scalars: Vec<_> = dense.iter().collect();
    Ok(Attr::array(scalars.chunks(lanes as usize).map(|lanes| Attr::dense(unit, lanes.iter().cloned()))))
}

pub(super) fn lower_get_global(cv: &mut Cv, op: OpRef) -> Converted {
    let global = op.lookup_attr("name").filter(|_| cv.state.options.is_complete).ok_or(Refusal(None))?;
    let buffer = cv.state.buffer_of(op.result_type())?;
    let initial = match global.attr("initial_value").filter(|value| value.is_elements()) {
        None => None,
        Some(value) if buffer.class == StorageClass::Function => {
            let array = spirl_spirv::types::array(buffer.unit, buffer.length.unwrap_or_default(), 0);
            let elements = table(cv, op, value, array, buffer.unit)?;
            let value = if buffer.is_wrapped { Attr::array([elements]) } else { elements };
            Some(cv.value_with(&spirv::CONSTANT, &[], buffer.pointee, &[("value", value)]))
        }
        Some(_) => return refuse("only a table can have initial values"),
    };
    let variable = allocate(cv, op.result_type(), initial)?;
    cv.replace(op, &[variable])
}
