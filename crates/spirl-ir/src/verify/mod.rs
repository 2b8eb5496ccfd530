//! The verifier: the structure of regions and blocks, what each op declares, its own checks, and dominance.

mod declared;
mod known;
mod symbols;
mod traits;

use crate::{
    BlockRef, Body, Context, Dominance, Error, Op, OpRef, RegionRef, Result, Severity, Traits, Value, parallel,
};

/// Verifies `op` and everything in it.
pub fn verify(context: &Context, op: OpRef) -> Result {
    verify_from(context, op, false)?;
    if op.ir.op_limit() == 1 {
        op.ir.mark_checked();
    }
    Ok(())
}

/// As [`verify`], for an op that has been verified before. It skips each body that is as it was, in bodies that are.
pub fn verify_changes(context: &Context, op: OpRef) -> Result {
    verify_from(context, op, op.ancestors().all(|holder| holder.ir.is_intact()))
}

fn verify_from(context: &Context, op: OpRef, is_settled: bool) -> Result {
    let mut verifier = Verifier { is_settled, ..Verifier::new(context, op.ir) };
    verifier.op(op)?;
    verifier.dominance_failure.map_or(Ok(()), Err)
}

/// Checks `op` against its declaration and its own verifier, but not its place, its regions or the symbols it names.
#[inline]
pub fn verify_alone(context: &Context, op: OpRef) -> Result {
    let check = |op: OpRef| declared::verify(op).and_then(|()| traits::verify(op));
    if !op.def().layout().is_self_contained {
        check(op)?;
    } else if !(op.ir.is_checked(op.id) && op.ir.is_plain(op.id)) {
        known::unless_known(op, check)?;
    }
    op.def().verify.map_or(Ok(()), |check| check(op))?;
    if op.def().has(Traits::FUNCTION) { crate::function::verify(context, op) } else { Ok(()) }
}

/// Adds the note that shows the op at fault, if the error is about `op`.
#[cold]
pub fn with_current_op(error: Error, op: OpRef) -> Error {
    if error.loc() != op.loc() || error.diagnostics().iter().any(|note| note.severity == Severity::CurrentOp) {
        return error;
    }
    error.insert_note(Severity::CurrentOp, op.loc(), format_args!("see current operation: {}", op.describe()))
}

/// The state of one walk through one body.
struct Verifier<'a> {
    context: &'a Context,
    /// The values whose definitions the walk has passed in the blocks it is in: nearly all uses are of those.
    visible: Vec<bool>,
    dominance: Dominance,
    /// Whether this body and those around it are known to be as they were when last verified.
    is_settled: bool,
    /// Reported only if nothing else is wrong.
    dominance_failure: Option<Error>,
}

impl<'a> Verifier<'a> {
    fn new(context: &'a Context, ir: &Body) -> Self {
        Self {
            context,
            visible: vec![false; ir.value_limit()],
            dominance: Dominance::default(),
            is_settled: false,
            dominance_failure: None,
        }
    }

    #[inline]
    fn op(&mut self, op: OpRef) -> Result {
        self.op_itself(op).map_err(|error| with_current_op(error, op))?;
        if op.ir.is_plain(op.id) && op.def().verify_regions.is_none() && op.def().infer.is_none() {
            Ok(())
        } else {
            self.op_contents(op)
        }
    }

    #[inline]
    fn op_itself(&self, op: OpRef) -> Result {
        for &(name, value) in op.discardable_attrs() {
            self.context
                .dialect_of(&name)
                .and_then(|dialect| dialect.verify_attr)
                .map_or(Ok(()), |check| check(op, name, value))?;
        }
        if op.def().has(Traits::UNREGISTERED) { Ok(()) } else { verify_alone(self.context, op) }
    }

    fn op_contents(&mut self, op: OpRef) -> Result {
        match op.ir.inner(op.id) {
            Some(inner) if self.is_settled && inner.is_wholly_intact() => return Ok(()),
            Some(inner) => {
                let is_settled = self.is_settled && inner.is_intact();
                Verifier { is_settled, ..Verifier::new(self.context, inner) }.regions(op, true)?;
            }
            None => self.regions(op, false)?,
        }
        let def = op.def();
        let own = traits::verify_regions(op).and_then(|()| def.verify_regions.map_or(Ok(()), |check| check(op)));
        own.map_err(|error| with_current_op(error, op))?;
        if def.has(Traits::SYMBOL_TABLE) {
            symbols::verify_table(op)?;
        }
        op.ir.inner(op.id).into_iter().for_each(Body::mark_checked);
        Ok(())
    }

    fn regions(&mut self, op: OpRef, is_isolated: bool) -> Result {
        let mut isolated = Vec::new();
        for region in op.regions() {
            if region.entry().is_some_and(|entry| !entry.ir.branches_to(entry.id).is_empty()) {
                return Err(op.bare_error("entry block of region may not have predecessors"));
            }
            region.blocks().try_for_each(|block| self.block(op, region, block, &mut isolated))?;
            // The first block's values stay in sight of the other blocks.
            if let Some(entry) = region.entry().filter(|_| !is_isolated || region.ir.roots().len() > 1) {
                self.hide(entry);
            }
        }
        // Each isolated op is a task of its own, and all of them report.
        if let Some(RegionRef { ir, outer, .. }) = op.regions().next().filter(|_| !isolated.is_empty()) {
            let (context, weight) = (self.context, Body::workload(isolated.iter().filter_map(|&op| ir.inner(op))));
            let (is_settled, empty) = (self.is_settled, Body::default());
            let check = |id| Verifier { is_settled, ..Verifier::new(context, &empty) }.op(OpRef { ir, id, outer });
            Error::collect(parallel::map(isolated, weight, check))?;
        }
        self.dominance_failure.take_if(|_| is_isolated).map_or(Ok(()), Err)
    }

    fn hide(&mut self, block: BlockRef) {
        block.arguments().iter().for_each(|argument| self.visible[argument.index()] = false);
        block.ops().for_each(|op| op.results().for_each(|result| self.visible[result.index()] = false));
    }

    fn block(&mut self, owner: OpRef, region: RegionRef, block: BlockRef, isolated: &mut Vec<Op>) -> Result {
        let ir = block.ir;
        let may_be_open = !ir.has_many_blocks(region.id) && owner.def().might_have(Traits::NO_TERMINATOR);
        let Some(last) = block.last() else {
            let message = "empty block: expect at least a terminator";
            return if may_be_open { Ok(()) } else { Err(with_current_op(owner.bare_error(message), owner)) };
        };
        block.arguments().iter().for_each(|argument| self.visible[argument.index()] = true);
        for op in block.ops() {
            if let Some(position) = op.operands().iter().position(|operand| !self.visible[operand.index()]) {
                self.check_dominance(op, position);
            }
            if ir.inner(op.id).is_some() {
                isolated.push(op.id);
            } else if op.id != last.id && !op.successors().is_empty() {
                return Err(with_current_op(
                    op.bare_error("operation with block successors must terminate its parent block"),
                    op,
                ));
            } else {
                self.op(op)?;
            }
            op.results().for_each(|result| self.visible[result.index()] = true);
        }
        if ir.entry(region.id) != Some(block.id) {
            self.hide(block);
        }
        if last.successors().iter().any(|&target| ir.region_of(target) != Some(region.id)) {
            return Err(last.error("branching to block of a different region"));
        }
        if !may_be_open && !last.def().might_have(Traits::TERMINATOR) {
            return Err(with_current_op(
                last.bare_error(format_args!("block with no terminator, has {}", last.describe())),
                last,
            ));
        }
        Ok(())
    }

    /// Checks the operands of `op` from `first` on that are not defined earlier in a block around it.
    fn check_dominance(&mut self, op: OpRef, first: usize) {
        let unproven =
            op.operands().iter().enumerate().skip(first).filter(|(_, operand)| !self.visible[operand.index()]);
        let mut failing =
            unproven.filter(|&(_, &operand)| self.dominance_failure.is_none() && !self.reaches(op, operand));
        if let Some((position, &operand)) = failing.next() {
            self.dominance_failure = Some(with_current_op(dominance_error(op, position, operand), op));
        }
    }

    fn reaches(&self, op: OpRef, value: Value) -> bool {
        let ir = op.ir;
        let place = |block| Some((block, ir.region_of(block)?));
        let Some(((home, region), (own_block, own_region))) =
            ir.defining_block(value).and_then(place).zip(ir.block_of(op.id).and_then(place))
        else {
            return false;
        };
        let holder = ir
            .ancestors(op.id)
            .filter_map(|holder| ir.block_of(holder))
            .find(|&block| ir.region_of(block) == Some(region));
        let dominates = holder.is_some_and(|block| match block == home {
            true => ir.is_graph_region(region, op.outer.map(|outer| outer.def())),
            // Most uses are a few plain steps from the definition, and need no tree.
            false => {
                let only_way_in =
                    |&block: &_| if let [branch] = *ir.branches_to(block) { ir.block_of(branch) } else { None };
                std::iter::successors(Some(block), only_way_in).take(5).any(|earlier| earlier == home)
                    || self.dominance.tree(ir, region).dominates(home, block)
            }
        });
        // Nothing is asked of code that cannot run, as long as the value exists around it.
        let is_unreachable =
            || ir.has_many_blocks(own_region) && !self.dominance.tree(ir, own_region).is_reachable(own_block);
        dominates || holder.is_some() && is_unreachable()
    }
}

#[cold]
fn dominance_error(op: OpRef, position: usize, value: Value) -> Error {
    let ir = op.ir;
    let error = op.bare_error(format_args!("operand #{position} does not dominate this use"));
    let (Some(home), Some(block)) = (ir.defining_block(value), ir.block_of(op.id)) else { return error };
    let holds = |outer, inner| {
        let owners = ir.block_owner(inner).into_iter().flat_map(|owner| ir.ancestors(owner));
        owners.filter_map(|owner: Op| ir.block_of(owner)).any(|block| ir.region_of(block) == ir.region_of(outer))
    };
    let place = match () {
        () if home == block && ir.defining_op(value).is_some() => "in the same block",
        () if ir.region_of(home) == ir.region_of(block) => "in the same region",
        () if holds(home, block) => "in a parent region",
        () if holds(block, home) => "in a child region",
        () => "is neither in a parent nor in a child region",
    };
    if ir.defining_op(value).is_some() {
        return error.note(ir.value_loc(value), format_args!("operand defined here (op {place})"));
    }
    let number = std::iter::successors(ir.previous_block(home), |&block| ir.previous_block(block)).count();
    let owner = ir.block_owner(home).map(|owner| op.with(owner)).or(op.outer.copied());
    let loc = owner.map_or(op.loc(), OpRef::loc);
    error.note(loc, format_args!("operand defined as a block argument (block #{number} {place})"))
}
