//! What the default memory space means inside a kernel.

use spirl_dialects::{cf, memref};
use spirl_ir::MemRefType;
use spirl_ir::prelude::*;
use spirl_spirv::StorageClass;
use spirl_spirv::TargetEnv;

use super::steps::ops_of;

/// Gives allocations and constant tables that name no memory space to the invocation.
pub(super) fn make_private(b: &mut Builder, _: &TargetEnv) -> Result {
    for op in ops_of(b, &[&memref::ALLOC, &memref::ALLOCA, &memref::GET_GLOBAL]) {
        let is_table = b.view(op).lookup_attr("name").map(|global| global.attr("constant").is_some());
        let Some(memref) = b.result_type(op).as_memref().filter(|memref| is_table.unwrap_or(memref.space.is_none()))
        else {
            continue;
        };
        let private = MemRefType { space: Some(StorageClass::Function.attr()), ..memref.clone() };
        b.set_type(b.result(op, 0), Type::new(TypeKind::MemRef(private)));
    }
    Ok(())
}

/// A device cannot report a failed assertion.
pub(super) fn drop_assertions(b: &mut Builder, _: &TargetEnv) -> Result {
    ops_of(b, &[&cf::ASSERT]).into_iter().for_each(|op| b.erase(op));
    Ok(())
}
