//! The lowering of `memref`.

mod access;
mod atomic;
mod buffer;
mod image;
mod layout;
mod variables;

use spirl_dialects::memref;
use spirl_ir::prelude::*;
use spirl_pass::convert::{Converted, Refusal, refuse};
use spirl_spirv::types::pointer;
use spirl_spirv::{self as spirv, StorageClass};

pub use self::access::{Place, memory_attrs};
pub use self::atomic::{is_native_atomic, is_shared};
pub use self::buffer::{Buffer, extent};
pub use self::layout::{Layout, linear_index, read_layouts, strided_index};
pub use self::variables::allocate;
use crate::expr::constant;
use crate::{Cv, Row};

/// The patterns for `memref`.
pub static PATTERNS: &[Row] = &[
    (&memref::LOAD, access::lower_load),
    (&memref::STORE, access::lower_store),
    (&memref::ATOMIC_RMW, atomic::lower_atomic),
    (&memref::GENERIC_ATOMIC_RMW, atomic::lower_generic_atomic),
    (&memref::ALLOC, variables::lower_alloc),
    (&memref::ALLOCA, variables::lower_alloc),
    (&memref::DEALLOC, variables::lower_dealloc),
    (&memref::GLOBAL, variables::lower_global),
    (&memref::GET_GLOBAL, variables::lower_get_global),
    (&memref::DIM, layout::lower_dim),
    (&memref::EXTRACT_STRIDED_METADATA, layout::lower_metadata),
    (&memref::CAST, forward),
    (&memref::REINTERPRET_CAST, lower_reinterpret_cast),
    (&memref::MEMORY_SPACE_CAST, lower_space_cast),
    (&memref::EXTRACT_ALIGNED_POINTER_AS_INDEX, |cv, op| cv.rename(op, &spirv::CONVERT_PTR_TO_U).map(drop)),
];

/// The source of a view, if it has the same converted type.
fn same_pointer(cv: &mut Cv, op: OpRef) -> Converted<Value> {
    let (source, ty) = (cv.operand(op, 0)?, cv.result_type(op)?);
    if cv.ty(source) == ty {
        Ok(source)
    } else {
        refuse(format_args!("a SPIR-V pointer cannot change from {} to {ty}", cv.ty(source)))
    }
}

fn forward(cv: &mut Cv, op: OpRef) -> Converted {
    let source = same_pointer(cv, op)?;
    let layout = cv.state.layouts.get(&op.operand(0)).cloned();
    cv.state.layouts.extend(layout.map(|layout| (op.result(0), layout)));
    cv.replace(op, &[source])
}

fn lower_reinterpret_cast(cv: &mut Cv, op: OpRef) -> Converted {
    let source = same_pointer(cv, op)?;
    let strided = op.result_type().as_memref().and_then(|memref| memref.strided()).ok_or(Refusal(None))?;
    let offset = match (op.group("offsets"), op.array_attr("static_offsets")) {
        // An offset that the type knows is added by each access.
        (_, [0]) => None,
        _ if strided.offset != DYNAMIC => None,
        _ if cv.state.buffer_of(op.operand_type(0))?.is_array => {
            return refuse("a pointer to an array cannot be offset");
        }
        (&[offset], _) => Some(cv.get(op, offset)?),
        (_, offsets) => Some(constant(cv, Attr::int(cv.state.index_type(), offsets.first().copied().unwrap_or(0)))),
    };
    let result = offset.map_or(source, |offset| cv.apply(&spirv::IN_BOUNDS_PTR_ACCESS_CHAIN, &[source, offset]));
    cv.replace(op, &[result])
}

fn lower_space_cast(cv: &mut Cv, op: OpRef) -> Converted {
    if !cv.state.is_kernel {
        return refuse("only OpenCL can cast between memory spaces");
    }
    let (from, to) = (cv.state.buffer_of(op.operand_type(0))?, cv.state.buffer_of(op.result_type())?);
    let mut result = cv.operand(op, 0)?;
    if from.class != StorageClass::Generic {
        result = cv.value(&spirv::PTR_CAST_TO_GENERIC, &[result], pointer(from.pointee, StorageClass::Generic));
    }
    if to.class != StorageClass::Generic {
        result = cv.value(&spirv::GENERIC_CAST_TO_PTR, &[result], to.pointer);
    }
    cv.replace(op, &[result])
}
