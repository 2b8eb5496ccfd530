//! Blocks, branches and loops for [`Code`].

use spirl_ir::prelude::*;

use crate::dialect::{self as llvm, AtomicOrdering};
use crate::expr::{Code, Expr, values};

/// How often a condition holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Odds {
    Even,
    /// Nearly always, so that the other way may be slow.
    Likely,
}

/// What can come out of a branch: no value, one, or some.
pub trait Values<'c> {
    fn list(self) -> Few<Expr<'c>>;
    fn of(list: Few<Expr<'c>>) -> Self;
}

impl<'c> Values<'c> for () {
    fn list(self) -> Few<Expr<'c>> {
        Few::new()
    }

    fn of(_: Few<Expr<'c>>) {}
}

impl<'c> Values<'c> for Expr<'c> {
    fn list(self) -> Few<Self> {
        [self].into()
    }

    fn of(list: Few<Self>) -> Self {
        list[0]
    }
}

impl<'c> Values<'c> for Few<Expr<'c>> {
    fn list(self) -> Self {
        self
    }

    fn of(list: Self) -> Self {
        list
    }
}

impl<'c> Code<'c> {
    /// A new block of the function.
    pub fn block(&self, arguments: &[Type]) -> Block {
        let mut b = self.builder();
        let region = b.roots()[0];
        b.block(region, arguments)
    }

    /// The block that ops go to.
    pub fn here(&self) -> Block {
        let b = self.builder();
        b.block_at(b.at.expect("the code has a position"))
    }

    /// Goes on at the end of `block`, and gives its arguments.
    pub fn enter(&'c self, block: Block) -> Few<Expr<'c>> {
        self.builder().append_to(block).arguments(block).iter().map(|&value| self.wrap(value)).collect()
    }

    /// What `build` makes at `position`.
    pub fn aside<T>(&self, position: Position, build: impl FnOnce() -> T) -> T {
        let resumed = self.builder().at.replace(position);
        let result = build();
        self.builder().at = resumed;
        result
    }

    pub fn go(&self, block: Block, arguments: &[Expr]) {
        self.builder().branch(&llvm::BR, &[], &[(block, &values(arguments))]);
    }

    pub fn branch(&self, condition: Expr, odds: Odds, [yes, no]: [Block; 2]) {
        let mut b = self.builder();
        let branch = b.branch(&llvm::COND_BR, &[condition.value], &[(yes, &[]), (no, &[])]);
        b.set_attr(branch, "branch_weights", (odds == Odds::Likely).then(|| Attr::dense_array(Type::I32, [500, 1])));
    }

    /// What `yes` makes if `condition` holds, and what `no` makes if not.
    pub fn either<T: Values<'c>>(
        &'c self,
        condition: Expr,
        odds: Odds,
        yes: impl FnOnce() -> T,
        no: impl FnOnce() -> T,
    ) -> T {
        let arms = [self.block(&[]), self.block(&[])];
        self.branch(condition, odds, arms);
        self.enter(arms[0]);
        let results = yes().list();
        let join = self.block(&results.iter().map(|result| result.ty()).collect::<Few<_>>());
        self.go(join, &results);
        self.enter(arms[1]);
        self.go(join, &no().list());
        T::of(self.enter(join))
    }

    /// Takes `state` through `step` as long as `holds` says, and gives the last one.
    pub fn repeat<T: Values<'c>>(
        &'c self,
        state: &[Expr<'c>],
        holds: impl FnOnce(&[Expr<'c>]) -> Expr<'c>,
        step: impl FnOnce(&[Expr<'c>]) -> T,
    ) -> Few<Expr<'c>> {
        let header = self.block(&state.iter().map(|part| part.ty()).collect::<Few<_>>());
        self.go(header, state);
        let (state, body, exit) = (self.enter(header), self.block(&[]), self.block(&[]));
        self.branch(holds(&state), Odds::Even, [body, exit]);
        self.enter(body);
        self.go(header, &step(&state).list());
        self.enter(exit);
        state
    }

    /// Room for a `ty` in the function's frame.
    pub fn variable(&'c self, ty: Type) -> Expr<'c> {
        let entry = self.builder().first_block();
        let start = entry.map(|entry| self.builder().start(entry));
        let attrs = [
            ("elem_type", Attr::of_type(ty)),
            ("alignment", Attr::i64(llvm::size_and_alignment(ty).1.clamp(8, 64) as i64)),
        ];
        let variable = || self.op(&llvm::ALLOCA, &[self.int(Type::I32, 1)], llvm::pointer(0), &attrs);
        self.aside(start.expect("the function has a body"), variable)
    }

    pub fn address_of(&'c self, global: &str) -> Expr<'c> {
        self.op(&llvm::ADDRESS_OF, &[], llvm::pointer(0), &[("global_name", Attr::symbol(global))])
    }

    pub fn fence(&self) {
        self.builder().op_with(&llvm::FENCE, &[], &[], &[("ordering", AtomicOrdering::AcquireRelease.attr())]);
    }
}
