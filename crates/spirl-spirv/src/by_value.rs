//! `ByVal` arguments: pointers to memory of which the callee gets a copy.

use spirl_ir::prelude::*;

use crate::*;

/// Whether a call gives `function` a copy of what its argument `index` points to.
pub(crate) fn is_copied(function: OpRef, index: usize) -> bool {
    let kinds = function.argument_attrs(index).and_then(|attrs| attrs.get(DECORATIONS_ATTR)?.get("func_param_attr"));
    let kinds = kinds.and_then(Attr::as_array).unwrap_or(kinds.as_slice());
    kinds.iter().any(|kind| kind.as_str().is_some_and(|name| &*name == "ByVal"))
}

/// In the body of a function, makes those copies itself, so that what runs it can ignore `ByVal`.
pub fn copy_arguments(b: &mut Builder) {
    let Some((&function, entry)) = b.outer.filter(|owner| owner.is(&FUNC)).zip(b.first_block()) else { return };
    (b.at, b.loc) = (Some(b.start(entry)), function.loc());
    for index in (0..b.arguments(entry).len()).filter(|&index| is_copied(function, index)) {
        let argument = b.arguments(entry)[index];
        if types::storage_of(b.ty(argument)) == Some(StorageClass::Function) {
            let storage = [("storage_class", StorageClass::Function.attr())];
            let copy = b.value_with(&VARIABLE, &[], b.ty(argument), &storage);
            b.replace_uses(argument, copy);
            b.op(&COPY_MEMORY, &[copy, argument], &[]);
        }
    }
}
