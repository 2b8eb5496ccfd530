//! The checks of symbols and symbol tables.

use super::with_current_op;
use crate::{Body, Error, OpRef, Result, Traits, ensure, parallel};

pub(super) fn verify_symbol(op: OpRef) -> Result {
    ensure!(op.symbol_name().is_some(), op, "requires string attribute 'sym_name'");
    if let Some(visibility) = op.attr("sym_visibility") {
        let text = visibility.as_str();
        ensure!(
            text.is_some(),
            op,
            "requires visibility attribute 'sym_visibility' to be a string attribute, but got {visibility}"
        );
        let is_known = text.is_some_and(|text| ["public", "private", "nested"].contains(&&*text));
        ensure!(
            is_known,
            op,
            r#"visibility expected to be one of ["public", "private", "nested"], but got {visibility}"#
        );
    }
    let in_table = op.parent().is_none_or(|parent| parent.def().might_have(Traits::SYMBOL_TABLE));
    ensure!(in_table, op, "symbol's parent must have the SymbolTable trait");
    Ok(())
}

/// Checks that the table's names are unique, then lets the ops in its scope check the symbols they name.
pub(super) fn verify_table(table: OpRef) -> Result {
    let names = table.children().filter(|member| member.symbol_name().is_some()).count();
    let are_unique = table.ir.inner(table.id).is_some_and(|body| body.symbol_count() == names);
    for member in table.children().take_while(|_| !are_unique) {
        let Some(name) = member.symbol_name() else { continue };
        if let Some(first) = table.member(name).filter(|first| first.id != member.id) {
            let error = member.bare_error(format_args!("redefinition of symbol named '{name}'"));
            return Err(with_current_op(error.note(first.loc(), "see existing symbol definition here"), member));
        }
    }
    let Some(first) = table.children().next() else { return Ok(()) };
    let own = table.children().filter(|member| !member.def().has(Traits::SYMBOL_TABLE));
    let weight = Body::workload(own.filter_map(|member| member.ir.inner(member.id)));
    let members = table.children().map(|member| member.id).collect();
    parallel::map(members, weight, |id| verify_uses(first.with(id))).into_iter().collect()
}

fn verify_uses(op: OpRef) -> Result {
    let check = |op: OpRef| {
        op.def().verify_symbols.map_or(Ok(()), |check| check(op).map_err(|error: Error| with_current_op(error, op)))
    };
    check(op)?;
    let names_nothing = |body: &Body| !body.has_kind(|def| def.verify_symbols.is_some());
    if op.def().has(Traits::SYMBOL_TABLE) || op.ir.inner(op.id).is_some_and(names_nothing) {
        return Ok(());
    }
    op.children().try_for_each(|child| if child.ir.is_plain(child.id) { check(child) } else { verify_uses(child) })
}
