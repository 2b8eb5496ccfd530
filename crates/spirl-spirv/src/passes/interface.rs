//! The global variables that an entry point has to list.

use spirl_ir::prelude::*;

use crate::*;

/// Whether an entry point of this version lists the global `name` if it uses it.
fn is_listed(module: &Body, name: Sym, version: Version) -> bool {
    let ty = module.symbol(name).and_then(|op| module.attr(op, "type")?.as_type());
    let storage = ty.and_then(Type::as_pointer).map(|pointer| pointer.storage);
    version >= Version(4) || matches!(storage, Some(StorageClass::Input | StorageClass::Output))
}

/// The variables that `function` and those that it calls use, and that its entry point has to list.
pub fn interface_of(module: &Body, function: Sym, version: Version) -> Vec<Sym> {
    let (mut pending, mut seen, mut variables) = (vec![function], HashSet::from([function]), Vec::new());
    while let Some(function) = pending.pop() {
        let Some(body) = module.symbol(function).and_then(|op| module.inner(op)) else { continue };
        let names_one = |&op: &Op| body.is(op, &ADDRESS_OF) || body.is(op, &FUNCTION_CALL);
        // Counting is quick, and lets the walk end early: addresses are mostly taken at the start.
        for op in body.walk().filter(names_one).take(body.ops_since(0).filter(names_one).count()) {
            let name = body.slots(op)[0].and_then(Attr::as_symbol).filter(|&name| seen.insert(name));
            if body.is(op, &ADDRESS_OF) { &mut variables } else { &mut pending }.extend(name);
        }
    }
    variables.retain(|&name| is_listed(module, name, version));
    variables
}

/// Makes each entry point list what `version` demands: before 1.4 only inputs and outputs, and then all that it uses.
pub fn fit_interfaces(module: &mut Body, version: Version) {
    let entry_points: Vec<_> = module.walk().filter(|&op| module.is(op, &ENTRY_POINT)).collect();
    let variables = module.walk().filter(|&op| !module.def(op).has(Traits::FUNCTION));
    let listable =
        variables.filter(|&op| module.symbol_name(op).is_some_and(|it| is_listed(module, it, version))).count();
    for op in entry_points {
        let listed = module.attr(op, "interface").and_then(Attr::as_array).unwrap_or_default();
        let mut names: Vec<_> =
            listed.iter().filter_map(|it| it.as_symbol()).filter(|&it| is_listed(module, it, version)).collect();
        if let Some(function) = module.attr(op, "fn").and_then(Attr::as_symbol) {
            let mut seen = HashSet::new();
            names.retain(|&name| seen.insert(name));
            if names.len() < listable {
                names.extend(interface_of(module, function, version).into_iter().filter(|name| !seen.contains(name)));
            }
        }
        module.set_attr(op, "interface", Attr::array(names.into_iter().map(Attr::symbol)));
    }
}

/// Makes each entry point list no variable twice.
pub fn drop_repeats(module: &mut Body) {
    for op in module.walk().filter(|&op| module.is(op, &ENTRY_POINT)).collect::<Vec<_>>() {
        let (listed, mut seen) =
            (module.attr(op, "interface").and_then(Attr::as_array).unwrap_or_default(), HashSet::new());
        module.set_attr(op, "interface", Attr::array(listed.iter().copied().filter(|&it| seen.insert(it))));
    }
}
