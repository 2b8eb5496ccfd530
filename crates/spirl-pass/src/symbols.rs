//! `--symbol-dce`, and the search for references that it shares with other passes.

use spirl_ir::symbol::Visibility;
use spirl_ir::{Body, Few, HashMap, Op, OpRef, Result, Sym, Traits, parallel};

use crate::{Pass, PassDef};

/// Erases the symbols that nothing can reach.
pub static SYMBOL_DCE: PassDef = PassDef::new("symbol-dce", "Erase the symbols that nothing can reach", run);

/// Visits the path of each symbol reference in `op` and the ops in it, up to symbol tables.
///
/// `boundary` is given those tables, and the unregistered ops that might be tables.
pub fn for_each_reference<'a>(
    ir: &'a Body,
    op: Op,
    visit: &mut dyn FnMut(&'static [Sym]),
    boundary: &mut dyn FnMut(&'a Body, Op),
) {
    for op in std::iter::once(op).chain(ir.walk_regions(ir.regions(op))) {
        ir.slots(op).iter().flatten().for_each(|value| value.for_each_symbol(visit));
        ir.discardable_attrs(op).iter().for_each(|(_, value)| value.for_each_symbol(visit));
        let def = ir.def(op);
        if def.has(Traits::SYMBOL_TABLE) || def.has(Traits::UNREGISTERED) && ir.regions(op).len() == 1 {
            boundary(ir, op);
        } else if let Some(inner) = ir.inner(op) {
            let blocks = inner.roots().iter().flat_map(|&root| inner.blocks(root));
            blocks.flat_map(|block| inner.ops(block)).for_each(|op| for_each_reference(inner, op, visit, boundary));
        }
    }
}

fn view(ir: &Body, id: Op) -> OpRef<'_> {
    OpRef { ir, id, outer: None }
}

/// For the address of each symbol table's body, which of its ops must stay.
type Marks = HashMap<*const Body, Vec<bool>>;

#[derive(Default)]
struct Liveness<'a> {
    live: Marks,
    /// The live ops still to be searched, and whether nothing outside the IR at hand can see into their table.
    pending: Vec<(&'a Body, Op, bool)>,
}

/// What one op leads to.
#[derive(Default)]
struct Findings<'a> {
    /// The symbols that it names, each with the body of its table.
    symbols: Few<(&'a Body, Op)>,
    /// The bodies of the tables in it, and whether each is hidden by its own op.
    tables: Vec<(&'a Body, bool)>,
}

/// Searches `op`, which is in `table`.
fn search(table: &Body, op: Op) -> Result<Findings<'_>> {
    let (mut found, mut boundaries) = (Findings::default(), Few::new());
    let mut follow = |path: &[Sym]| {
        let mut scope = Some(table);
        for &name in path {
            let Some((table, symbol)) = scope.and_then(|table| Some((table, table.symbol(name)?))) else { break };
            found.symbols.push((table, symbol));
            scope = table.inner(symbol).filter(|_| table.def(symbol).has(Traits::SYMBOL_TABLE));
        }
    };
    for_each_reference(table, op, &mut follow, &mut |ir, op| boundaries.push(view(ir, op)));
    for holder in boundaries {
        let message =
            "operation contains potentially unknown symbol table, meaning that we can't reliable compute symbol uses";
        let inner = holder.ir.inner(holder.id).ok_or_else(|| view(table, op).bare_error(message))?;
        found.tables.push((inner, !holder.is_symbol() || holder.visibility() == Visibility::Private));
    }
    Ok(found)
}

impl<'a> Liveness<'a> {
    fn marks(&mut self, table: &Body) -> &mut [bool] {
        self.live.entry(table).or_insert_with(|| vec![false; table.op_limit()])
    }

    fn mark(&mut self, table: &'a Body, op: Op, is_hidden: bool) {
        if !std::mem::replace(&mut self.marks(table)[op.index()], true) {
            self.pending.push((table, op, is_hidden));
        }
    }

    /// Marks what is live in a table whether or not anything refers to it.
    fn enter(&mut self, table: &'a Body, is_hidden: bool) {
        self.marks(table);
        for op in table.first_block().into_iter().flat_map(|block| table.ops(block)) {
            let visibility = view(table, op).visibility();
            let is_reachable = visibility == Visibility::Public || visibility == Visibility::Nested && !is_hidden;
            if is_reachable || !view(table, op).is_symbol() {
                self.mark(table, op, is_hidden);
            }
        }
    }

    /// Marks all that the pending ops lead to. They are searched side by side, some thousands at a time.
    fn spread(&mut self) -> Result {
        const BATCH: usize = 4096;
        while !self.pending.is_empty() {
            let batch = self.pending.split_off(self.pending.len().saturating_sub(BATCH));
            let count = batch.len();
            for (found, is_hidden) in parallel::map(batch, count, |(table, op, hidden)| (search(table, op), hidden)) {
                let Findings { symbols, tables } = found?;
                tables.into_iter().for_each(|(table, hides)| self.enter(table, is_hidden || hides));
                symbols.into_iter().for_each(|(table, symbol)| self.mark(table, symbol, is_hidden));
            }
        }
        Ok(())
    }
}

fn run(pass: &mut Pass) -> Result {
    if !pass.op.def().has(Traits::SYMBOL_TABLE) {
        return Err(pass.op.error("was scheduled to run under SymbolDCE, but does not define a symbol table"));
    }
    erase_dead_symbols(pass.ir, pass.op)
}

/// Erases the symbols that nothing can reach from `ir`, the body of the symbol table `table`, and the tables in it.
pub fn erase_dead_symbols(ir: &mut Body, table: &OpRef) -> Result {
    let mut liveness = Liveness::default();
    liveness.enter(ir, table.parent().is_none() || !table.is_symbol() || table.visibility() == Visibility::Private);
    liveness.spread()?;
    let live = liveness.live;
    erase_unmarked(ir, true, &live);
    Ok(())
}

fn erase_unmarked(ir: &mut Body, is_table: bool, live: &Marks) {
    if let Some(block) = ir.first_block().filter(|_| is_table) {
        let marks = live.get(&std::ptr::from_ref(ir));
        let dead: Vec<_> = ir.ops(block).filter(|op| !marks.is_some_and(|marks| marks[op.index()])).collect();
        dead.into_iter().for_each(|op| ir.erase(op));
    }
    // Every table that is left has marks, so with one there is no other to look for.
    for op in if live.len() > 1 { ir.isolated_ops() } else { Vec::new() } {
        let is_table = ir.def(op).has(Traits::SYMBOL_TABLE);
        erase_unmarked(ir.inner_mut(op), is_table, live);
    }
}
