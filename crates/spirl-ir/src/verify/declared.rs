//! The checks that follow from an op's declared operands, results, attributes, regions and successors.

use crate::def::{Arity, Groups, Layout, OPERAND_SEGMENTS, Presence, RESULT_SEGMENTS, TypeRule, ValueDef};
use crate::{Attr, Error, List, MAX_SUCCESSORS, OpRef, Result, Traits, Type, ensure};

#[inline]
pub(super) fn verify(op: OpRef) -> Result {
    let (def, layout) = (op.def(), op.def().layout());
    let (operands, results) = (op.operands(), op.results());
    let is_simple =
        op.ir.is_plain(op.id) && def.regions.is_empty() && def.successors.is_empty() && def.parents.is_empty();
    let counts_match = |groups: &Groups, count| groups.all_fixed() && groups.fixed == count;
    let is_simple =
        is_simple && counts_match(&layout.operands, operands.len()) && counts_match(&layout.results, results.len());
    if !is_simple {
        structure(op, layout)?;
    }
    for (attr, value) in layout.attrs.iter().zip(op.ir.slots(op.id)) {
        match *value {
            Some(value) => ensure!(
                attr.constraint.accepts(value),
                op,
                "attribute '{}' failed to satisfy constraint: {}",
                attr.name,
                attr.constraint.summary
            ),
            None => ensure!(!matches!(attr.presence, Presence::Required), op, "requires attribute '{}'", attr.name),
        }
    }
    let fits = |def: &ValueDef, value| (def.constraint.test)(op.ty(value));
    let all_fit = is_simple
        && def.operands.iter().zip(operands).all(|(def, &value)| fits(def, value))
        && def.results.iter().zip(results).all(|(def, value)| fits(def, value));
    if !all_fit {
        types(op, "operand", def.operands, &layout.operands, operands.len(), |index| op.ty(operands[index]))?;
        types(op, "result", def.results, &layout.results, results.len(), |index| op.ty(op.result(index)))?;
    }
    if layout.rules.is_empty() && def.regions.is_empty() { Ok(()) } else { relations(op, layout) }
}

#[inline(never)]
fn relations(op: OpRef, layout: &Layout) -> Result {
    let def = op.def();
    for rule in &layout.rules {
        if let TypeRule::Holds(test, summary) = def.types[rule.origin] {
            ensure!(test(op), op, "failed to verify that {summary}");
        }
        let Some(from) = op.single_type(rule.from).or_else(|| op.field_types(rule.from).next()) else { continue };
        let expected = rule.derive.map_or(from, |derive| derive(from));
        if !op
            .single_type(rule.to)
            .map_or_else(|| op.field_types(rule.to).all(|ty| ty == expected), |ty| ty == expected)
        {
            return Err(match def.types[rule.origin] {
                TypeRule::Same(names) => {
                    op.error(format_args!("failed to verify that all of {{{}}} have same type", List(names)))
                }
                TypeRule::Derived { summary, .. } | TypeRule::Holds(_, summary) => {
                    op.error(format_args!("failed to verify that {summary}"))
                }
            });
        }
    }
    if def.regions.is_empty() { Ok(()) } else { region_sizes(op) }
}

#[inline(never)]
fn types(
    op: OpRef,
    what: &str,
    defs: &[ValueDef],
    groups: &Groups,
    count: usize,
    ty: impl Fn(usize) -> Type,
) -> Result {
    for (group, def) in defs.iter().enumerate() {
        let range =
            if group < groups.leading { group..group + 1 } else { groups.range(group, count, op.ir.slots(op.id)) };
        let (start, length) = (range.start, range.len());
        match def.arity {
            Arity::Optional => ensure!(
                length <= 1,
                op,
                "{what} group starting at #{start} requires 0 or 1 element, but found {length}"
            ),
            Arity::One => {
                ensure!(length == 1, op, "{what} group starting at #{start} requires 1 element, but found {length}")
            }
            Arity::Nested(sizes) => segment_sizes(op, sizes, def.name, op.attr(sizes), length)?,
            Arity::Many => {}
        }
        for index in range {
            if !(def.constraint.test)(ty(index)) {
                return Err(type_error(op, what, def, index, ty(index)));
            }
        }
    }
    Ok(())
}

#[cold]
fn type_error(op: OpRef, what: &str, def: &ValueDef, index: usize, ty: Type) -> Error {
    let variadic = if matches!(def.arity, Arity::One | Arity::Optional) { "" } else { "variadic of " };
    op.error(format_args!("{what} #{index} must be {variadic}{}, but got '{ty}'", def.constraint.summary))
}

#[inline(never)]
fn structure(op: OpRef, layout: &Layout) -> Result {
    let def = op.def();
    let (regions, wanted) = (op.regions().len(), def.regions.iter().filter(|region| !region.variadic).count());
    match wanted {
        _ if wanted < def.regions.len() => ensure!(regions >= wanted, op, "expected {wanted} or more regions"),
        0 => ensure!(regions == 0, op, "requires zero regions"),
        1 => ensure!(regions == 1, op, "requires one region"),
        _ => ensure!(regions == wanted, op, "expected {wanted} regions"),
    }
    let (results, wanted) = (op.results().len(), layout.results.fixed);
    match wanted {
        _ if !layout.results.all_fixed() => ensure!(results >= wanted, op, "expected {wanted} or more results"),
        0 => ensure!(results == 0, op, "requires zero results"),
        1 => ensure!(results == 1, op, "requires one result"),
        _ => ensure!(results == wanted, op, "expected {wanted} results"),
    }
    let (found, wanted) =
        (op.successors().len(), def.successors.iter().filter(|successor| !successor.variadic).count());
    ensure!(found <= MAX_SUCCESSORS, op, "has more successors than the limit of {MAX_SUCCESSORS}");
    match wanted {
        _ if wanted < def.successors.len() => {
            ensure!(found >= wanted, op, "requires at least {wanted} successors but found {found}")
        }
        1 => ensure!(found == 1, op, "requires 1 successor but found {found}"),
        _ => ensure!(found == wanted, op, "requires {wanted} successors but found {found}"),
    }
    let (found, wanted) = (op.operands().len(), layout.operands.fixed);
    match wanted {
        _ if !layout.operands.all_fixed() => {
            ensure!(found >= wanted, op, "expected {wanted} or more operands, but found {found}")
        }
        0 => ensure!(found == 0, op, "requires zero operands"),
        1 => ensure!(found == 1, op, "requires a single operand"),
        _ => ensure!(found == wanted, op, "expected {wanted} operands, but found {found}"),
    }
    if !def.parents.is_empty() && !op.parent().is_some_and(|parent| def.parents.contains(&parent.name())) {
        let several = if def.parents.len() > 1 { "to be one of " } else { "" };
        return Err(op.error(format_args!("expects parent op {several}'{}'", List(def.parents))));
    }
    let sides = [
        (OPERAND_SEGMENTS, "operand", &layout.operands, def.operands.len(), found),
        (RESULT_SEGMENTS, "result", &layout.results, def.results.len(), results),
    ];
    for (name, what, groups, declared, count) in sides {
        let Some(sizes) = groups.segments.map(|slot| op.ir.slots(op.id)[slot]) else { continue };
        segment_sizes(op, name, what, sizes, count)?;
        let length = sizes.and_then(Attr::as_dense_array).map_or(0, <[i64]>::len);
        ensure!(
            length == declared,
            op,
            "'{name}' attribute for specifying {what} segments must have {declared} elements, but got {length}"
        );
    }
    if regions > 0 { region_shapes(op) } else { Ok(()) }
}

fn segment_sizes(op: OpRef, name: &str, what: &str, sizes: Option<Attr>, count: usize) -> Result {
    let sizes = sizes
        .and_then(Attr::as_dense_array)
        .ok_or_else(|| op.error(format_args!("requires dense i32 array attribute '{name}'")))?;
    ensure!(sizes.iter().all(|&size| size >= 0), op, "'{name}' attribute cannot have negative elements");
    let total: i128 = sizes.iter().map(|&size| i128::from(size)).sum();
    ensure!(
        total == count as i128,
        op,
        "{what} count ({count}) does not match with the total size ({total}) specified in attribute '{name}'"
    );
    Ok(())
}

fn region_shapes(op: OpRef) -> Result {
    let def = op.def();
    for (index, region) in op.regions().enumerate() {
        if def.has(Traits::NO_REGION_ARGUMENTS) && !region.arguments().is_empty() {
            let which = if op.regions().len() > 1 { format!(" #{index}") } else { String::new() };
            return Err(op.error(format_args!("region{which} should have no arguments")));
        }
        if let Some(entry) = region.entry().filter(|_| def.has(Traits::SINGLE_BLOCK)) {
            ensure!(!region.ir.has_many_blocks(region.id), op, "expects region #{index} to have 0 or 1 blocks");
            ensure!(def.has(Traits::NO_TERMINATOR) || entry.last().is_some(), op, "expects a non-empty block");
        }
    }
    Ok(())
}

fn region_sizes(op: OpRef) -> Result {
    let defs = op.def().regions;
    for (index, region) in op.regions().enumerate() {
        let def = defs[index.min(defs.len() - 1)];
        let (fewest, most) = def.blocks;
        if def.blocks != (0, u32::MAX) && !(fewest..=most).contains(&(region.blocks().count() as u32)) {
            let size = match def.blocks {
                _ if fewest == most => format!("{most}"),
                (0, _) => format!("at most {most}"),
                _ => format!("at least {fewest}"),
            };
            return Err(op.error(format_args!(
                "region #{index} ('{}') failed to verify constraint: region with {size} blocks",
                def.name
            )));
        }
    }
    Ok(())
}
