//! Ops, regions and blocks.

use std::sync::Arc;

use super::{AliasMode, List, Names, Printer};
use crate::{Attr, Block, BlockRef, Body, Child, Op, OpRef, RegionRef, Sym, Traits, Value, parallel};

/// What the text of a region may leave out.
#[derive(Clone, Copy, Debug)]
pub struct RegionStyle {
    /// Whether the entry block's label and arguments are printed, if it has arguments.
    pub entry_arguments: bool,
    /// Whether the entry block's terminator is printed.
    pub terminator: bool,
}

impl RegionStyle {
    /// Everything.
    pub const FULL: Self = Self { entry_arguments: true, terminator: true };
    /// For a region whose arguments the op has printed.
    pub const NO_ARGUMENTS: Self = Self { entry_arguments: false, terminator: true };

    /// Says whether the terminator is printed.
    pub const fn terminator(self, terminator: bool) -> Self {
        Self { terminator, ..self }
    }
}

impl Printer<'_> {
    pub(super) fn top_level_op(&mut self, op: OpRef) {
        self.names = Some(Arc::new(Names::new(op.ir, op.outer, self.options)));
        self.op(op);
    }

    #[inline]
    fn op(&mut self, op: OpRef) {
        let def = op.def();
        if self.options.debug_info && matches!(self.aliases, AliasMode::Collect) {
            self.alias(Child::Attr(Attr::loc(op.loc())), true);
        }
        self.result_names(op);
        if op.ir.is_plain(op.id) {
            self.op_form(op);
        } else {
            let inner = self.names.as_ref().and_then(|names| names.inner(&op, self.options));
            let outer = (std::mem::replace(&mut self.inner_names, inner), self.inner_dialect);
            self.inner_dialect = def.default_dialect.unwrap_or_default();
            self.op_form(op);
            (self.inner_names, self.inner_dialect) = outer;
        }
        self.trailing_location(op.loc(), false);
        if self.options.value_users {
            self.users_of_op(op);
        }
    }

    #[inline]
    fn result_names(&mut self, op: OpRef) {
        match op.results().len() {
            0 => return,
            1 => _ = self.value_group(op.result(0)),
            _ => {
                let groups: crate::Few<_> = self.names.iter().flat_map(|names| names.result_groups(op)).collect();
                self.each(groups, |p, (first, count)| {
                    p.value_group(first);
                    p.put((count > 1).then_some((":", count)));
                });
            }
        }
        self.put(" = ");
    }

    /// Prints `op` without the names of its results and its location.
    #[inline]
    pub fn op_form(&mut self, op: OpRef) {
        let def = op.def();
        if self.options.generic || def.format.is_none() && def.print.is_none() {
            return self.generic_op(op);
        }
        let is_default = !self.default_dialect.is_empty() && def.dialect.name == self.default_dialect;
        let short = is_default.then(|| &def.name[def.dialect.name.len() + 1..]).filter(|short| !short.contains('.'));
        self.put(short.unwrap_or(def.name));
        match def.print.filter(|_| def.format.is_none()) {
            Some(print) => print(self, op),
            None => self.formatted_op(op),
        }
    }

    /// Prints `op` in generic form, without the names of its results or its location.
    pub fn generic_op(&mut self, op: OpRef) {
        self.string(op.name().as_bytes());
        self.put(("(", op.operands(), ")", (!op.successors().is_empty()).then(|| ("[", op.successors(), "]"))));
        let mut inherent: crate::Few<_> = inherent_attrs(op).map(|(name, value)| (name.as_bytes(), value)).collect();
        inherent.sort_unstable_by_key(|entry| entry.0);
        let start = self.collected.len();
        match inherent[..] {
            [] => {}
            [(_, properties)] if op.def().has(Traits::UNREGISTERED) => self.put((" <", properties, ">")),
            _ => {
                self.put(" <");
                self.dict(inherent);
                self.put(">");
            }
        }
        // MLIR numbers the aliases in regions first, then those in types, then those in all attributes by name.
        self.collected.truncate(start);
        if op.regions().len() > 0 {
            self.put(" (");
            self.each(op.regions(), |p, region| p.region_with(region, RegionStyle::FULL, true));
            self.put(")");
        }
        let start = self.collected.len();
        self.sorted_dict(" ", Vec::new(), op.discardable_attrs(), &[]);
        self.collected.truncate(start);
        self.put(" : ");
        self.function_type(&op.operand_types(), &op.result_types());
        if matches!(self.aliases, AliasMode::Collect) {
            let mut contextual: crate::Few<_> =
                op.ir.attrs(op.id).filter(|entry| entry.1.summary().contextual).collect();
            contextual.sort_unstable_by_key(|entry| entry.0);
            self.collected.extend(contextual.into_iter().map(|entry| (Child::Attr(entry.1), false)));
        }
    }

    /// Prints ` {…}` with the attributes of `op` that are not `elided`, if there are any.
    pub fn attr_dict(&mut self, op: OpRef, elided: &[&str]) {
        self.sorted_dict(" ", shown_attrs(op, elided), op.discardable_attrs(), elided);
    }

    /// Prints ` attributes {…}` with the attributes of `op` that are not `elided`, if there are any.
    pub fn attr_dict_with_keyword(&mut self, op: OpRef, elided: &[&str]) {
        self.sorted_dict(" attributes ", shown_attrs(op, elided), op.discardable_attrs(), elided);
    }

    pub(super) fn sorted_dict(
        &mut self,
        before: &str,
        inherent: Vec<(&str, Attr)>,
        others: &[(Sym, Attr)],
        elided: &[&str],
    ) {
        if inherent.is_empty() && others.is_empty() {
            return;
        }
        if inherent.is_empty() && elided.is_empty() {
            self.put(before);
            return self.dict(others.iter().map(|(name, value)| (name.bytes(), *value)));
        }
        let inherent = inherent.into_iter().map(|(name, value)| (name.as_bytes(), value));
        let all = inherent.chain(others.iter().map(|(name, value)| (name.bytes(), *value)));
        let mut entries: Vec<_> = all.filter(|entry| !elided.iter().any(|name| name.as_bytes() == entry.0)).collect();
        if !entries.is_empty() {
            entries.sort_unstable_by_key(|entry| entry.0);
            self.put(before);
            self.dict(entries);
        }
    }

    /// Prints `^block` or `^block(values : types)`.
    pub fn successor(&mut self, op: OpRef, block: Block, operands: &[Value]) {
        self.put((block, (!operands.is_empty()).then(|| ("(", operands, " : ", op.ir.types(operands), ")"))));
    }

    /// Runs `print` with the names of the values in the op's regions, which differ if it is isolated.
    pub fn inside(&mut self, print: impl FnOnce(&mut Self)) {
        let Some(inner) = self.inner_names.take() else { return print(self) };
        let outer = self.names.replace(inner);
        print(self);
        self.inner_names = std::mem::replace(&mut self.names, outer);
    }

    /// Prints `%argument: type`, any attributes and its location, for an argument in one of the op's regions.
    pub fn argument(&mut self, region: RegionRef, argument: Value, attrs: Option<Attr>) {
        self.inside(|p| p.put((argument, ": ", region.ir.ty(argument))));
        self.put(attrs.filter(|attrs| attrs.as_dict() != Some(&[])).map(|attrs| (" ", attrs)));
        self.trailing_location(region.ir.value_loc(argument), true);
    }

    /// Prints `%argument` and its location, for an argument in one of the op's regions.
    pub fn argument_name(&mut self, region: RegionRef, argument: Value) {
        self.inside(|p| p.put(argument));
        self.trailing_location(region.ir.value_loc(argument), true);
    }

    /// Prints one of the op's regions, from `{` to `}`.
    pub fn region(&mut self, region: RegionRef, style: RegionStyle) {
        self.region_with(region, style, false);
    }

    fn region_with(&mut self, region: RegionRef, style: RegionStyle, label_empty_entry: bool) {
        if self.options.skip_regions {
            return self.put("{...}");
        }
        self.put("{");
        let outer = std::mem::replace(&mut self.default_dialect, self.inner_dialect);
        self.inside(|p| {
            for (number, block) in region.blocks().enumerate() {
                let is_empty = block.last().is_none();
                if number > 0 || label_empty_entry && is_empty || style.entry_arguments && !block.arguments().is_empty()
                {
                    p.block_label(region, block, number);
                }
                if p.options.value_users {
                    p.indented(|p| p.users_of_arguments(block));
                }
                let is_hidden = |last: &OpRef| number == 0 && !style.terminator && last.def().has(Traits::TERMINATOR);
                p.indented(|p| p.block_ops(block, block.last().filter(is_hidden).map(|last| last.id)));
            }
        });
        self.default_dialect = outer;
        self.newline();
        self.put("}");
    }

    fn block_label(&mut self, region: RegionRef, block: BlockRef, number: usize) {
        self.newline();
        self.put(block.id);
        if !block.arguments().is_empty() {
            self.put("(");
            self.each(block.arguments(), |p, &argument| p.argument(region, argument, None));
            self.put(")");
        }
        self.put(":");
        let mut sources: crate::Few<_> = block.ir.predecessors(block.id).collect();
        sources.sort_by_key(|&source| self.names.as_ref().map(|names| names.block_number(source)));
        match sources[..] {
            [] if number == 0 => {}
            [] => self.put("  // no predecessors"),
            [only] => self.put(("  // pred: ", only)),
            _ => self.put(("  // ", sources.len(), " preds: ", List(&sources))),
        }
    }

    #[inline]
    fn line(&mut self, op: OpRef) {
        self.newline();
        self.op(op);
        self.spill();
    }

    fn block_ops(&mut self, block: BlockRef, hidden: Option<Op>) {
        let ops = block.ops().take_while(|op| Some(op.id) != hidden);
        let is_root = self.sink.is_some() && block.ir.first_block() == Some(block.id);
        if is_root && parallel::is_worthwhile(Body::workload([block.ir])) {
            self.ops_in_parallel(block, &ops.map(|op| op.id).collect::<Vec<_>>());
        } else {
            ops.for_each(|op| self.line(op));
        }
    }

    /// Prints `ids`, the ops of `block`, in runs that are handed on in order.
    fn ops_in_parallel(&mut self, block: BlockRef, ids: &[Op]) {
        const RUN: usize = 1000;
        const LONG_LINE: usize = 56;
        let (ir, share) = (block.ir, block.ir.op_limit() / ids.len().max(1));
        let view = |id| OpRef { ir, id, outer: block.outer };
        let weight = |&id: &Op| share + if ir.is_plain(id) { 0 } else { ir.inner(id).map_or(0, Body::weight) };
        let weights: Vec<_> = ids.iter().map(weight).collect();
        let (mut runs, mut start, mut sum, total) = (Vec::new(), 0, 0, weights.iter().sum::<usize>());
        for (index, &own) in weights.iter().enumerate() {
            // An op that is a good part of the whole is shared out in its turn.
            let is_heavy = own > RUN.max(total / 8);
            sum += if is_heavy { 0 } else { own };
            let (end, is_last) = (index + usize::from(!is_heavy), index + 1 == ids.len());
            if is_heavy || is_last || sum >= RUN {
                runs.push((&ids[start..end], std::mem::take(&mut sum)));
                start = index + 1;
            }
            if is_heavy || is_last {
                let model = self.fork();
                let print = |(run, weight): (&[Op], usize)| {
                    let mut p = model.fork();
                    p.out.0.reserve(LONG_LINE * weight);
                    run.iter().for_each(|&id| p.line(view(id)));
                    p
                };
                parallel::stream(std::mem::take(&mut runs), print, |run| self.join(run));
            }
            if is_heavy {
                self.line(view(ids[index]));
            }
        }
    }
}

fn shown_attrs(op: OpRef, elided: &[&str]) -> Vec<(&'static str, Attr)> {
    inherent_attrs(op).filter(|entry| !elided.contains(&entry.0)).collect()
}

fn inherent_attrs(op: OpRef) -> impl Iterator<Item = (&'static str, Attr)> {
    let declared = op.def().layout().attrs.iter().zip(op.ir.slots(op.id));
    declared.filter_map(|(def, value)| Some((def.name, (*value)?)))
}
