//! `--decorate-spirv-composite-type-layout`: offsets and strides for the structs in buffers.

use spirl_ir::prelude::*;
use spirl_pass::{Pass, PassDef};

use crate::ops::structure::symbol_in;
use crate::types::layout::{lay_out, needs_layout};
use crate::*;

/// Lays out the structs of the global variables that need it and have no offsets.
pub static DECORATE_LAYOUT: PassDef =
    PassDef::new("decorate-spirv-composite-type-layout", "Give the structs in buffers offsets and strides", run)
        .on("builtin.module");

fn run(pass: &mut Pass) -> Result {
    let modules: Vec<_> = pass.ir.isolated_ops().into_iter().filter(|&op| pass.ir.is(op, &MODULE)).collect();
    modules.into_iter().try_for_each(|module| decorate(pass.ir.inner_mut(module)))
}

fn decorate(module: &mut Body) -> Result {
    let mut changed = HashMap::new();
    for id in module.walk().collect::<Vec<_>>() {
        let op = OpRef { ir: module, id, outer: None };
        let Some((name, old)) = op.symbol_name().zip(variable_type(op).and_then(Type::as_pointer)) else { continue };
        if !needs_layout(old.storage)
            || old.pointee.as_struct().is_none_or(|it| it.has_offsets() || it.members.is_empty())
        {
            continue;
        }
        let layout = lay_out(old.pointee).ok_or_else(|| {
            op.bare_error(format_args!("failed to decorate (unsuported pointee type: '{}')", old.pointee))
                .and(op.bare_error("failed to legalize operation 'spirv.GlobalVariable'"))
        })?;
        let ty = pointer(layout.ty, old.storage);
        module.set_attr(id, "type", Attr::of_type(ty));
        changed.insert(name, ty);
    }
    for function in module.isolated_ops() {
        let mut b = Builder::new(module.inner_mut(function), None);
        for op in b.walk().filter(|&op| b.is(op, &ADDRESS_OF)).collect::<Vec<_>>() {
            if let Some(&ty) = changed.get(&symbol_in(b.view(op), "variable")) {
                let address = b.result(op, 0);
                retype_pointer(&mut b, address, ty)?;
            }
        }
    }
    Ok(())
}

/// Gives `pointer` the type `ty`, which differs only in layout, and mends what is done with it.
pub fn retype_pointer(b: &mut Builder, pointer: Value, ty: Type) -> Result {
    let mut pending = vec![(pointer, ty)];
    while let Some((pointer, ty)) = pending.pop() {
        let old = b.ty(pointer);
        b.set_type(pointer, ty);
        for user in b.users(pointer).filter(|_| old != ty).collect::<Few<_>>() {
            let (saved, storage) = ((b.at, b.loc), ty.as_pointer().map(|it| it.storage));
            let part = indexed_type(b, ty.pointee(), &b.operands(user)[1..]).ok().filter(|_| b.is(user, &ACCESS_CHAIN));
            if let Some((part, storage)) = part.zip(storage) {
                pending.push((b.result(user, 0), crate::pointer(part, storage)));
            } else if b.is(user, &LOAD) {
                let (loaded, users) = (b.result(user, 0), b.uses(b.result(user, 0)).collect::<Vec<_>>());
                b.set_type(loaded, ty.pointee());
                let after = b.after(user);
                let rebuilt = rebuild(b.before(user).seek(after), loaded, old.pointee());
                users.into_iter().for_each(|operand| b.set_use(operand, rebuilt));
            } else if b.is(user, &STORE) && b.operand(user, 0) == pointer {
                let stored = b.operand(user, 1);
                let rebuilt = rebuild(b.before(user), stored, ty.pointee());
                b.set_operand(user, 1, rebuilt);
            } else {
                return Err(super::refusal(b, user, "its pointer needs a layout"));
            }
            (b.at, b.loc) = saved;
        }
    }
    Ok(())
}

/// `value` as the type `ty`, which has the same members in another layout.
fn rebuild(b: &mut Builder, value: Value, ty: Type) -> Value {
    let Some(count) = ty.member_count().filter(|_| b.ty(value) != ty) else { return value };
    let member = |index| {
        let part = composite_extract(b, value, &[index as i32])?;
        Some(rebuild(b, part, ty.member(index)?))
    };
    let members: Vec<_> = (0..count).filter_map(member).collect();
    b.value(&COMPOSITE_CONSTRUCT, &members, ty)
}
