//! What a pass declares, and what it is given to run.

use std::sync::Arc;

use spirl_ir::{Attr, Body, Builder, Context, Diagnostic, Error, Loc, Op, OpRef, Resource, Result, Sym, parallel};

/// A pass, as static data.
pub struct PassDef {
    /// Its name in pipelines and flags.
    pub name: &'static str,
    /// One line on what it does.
    pub summary: &'static str,
    /// Its options.
    pub options: &'static [OptionDef],
    /// The only op that it runs on, if there is one.
    pub anchor: Option<&'static str>,
    /// Runs it on one op.
    pub run: fn(&mut Pass) -> Result,
}

impl PassDef {
    /// A pass without options that runs on any isolated op.
    pub const fn new(name: &'static str, summary: &'static str, run: fn(&mut Pass) -> Result) -> Self {
        Self { name, summary, options: &[], anchor: None, run }
    }

    /// Sets its options.
    pub const fn options(mut self, options: &'static [OptionDef]) -> Self {
        self.options = options;
        self
    }

    /// Restricts it to the op with this name.
    pub const fn on(mut self, anchor: &'static str) -> Self {
        self.anchor = Some(anchor);
        self
    }
}

/// What an option's value may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OptionKind {
    /// `true`, `false`, `1` or `0`; its name alone means true.
    Flag,
    /// An integer.
    Int,
    /// Integers between commas.
    Ints,
    /// One of these words.
    Choice(&'static [&'static str]),
    /// Anything.
    Text,
}

/// One option of a pass.
#[derive(Clone, Copy, Debug)]
pub struct OptionDef {
    /// Its name.
    pub name: &'static str,
    /// What its value may be.
    pub kind: OptionKind,
    /// Its value unless one is given.
    pub default: &'static str,
    /// One line on what it does.
    pub summary: &'static str,
}

impl OptionDef {
    /// An option.
    pub const fn new(name: &'static str, kind: OptionKind, default: &'static str, summary: &'static str) -> Self {
        Self { name, kind, default, summary }
    }
}

/// The value of every option of one pass in a pipeline. Each has been checked against its kind.
#[derive(Clone, Debug)]
pub struct Options(pub(crate) Vec<(&'static str, String)>);

impl Options {
    /// The value of `name` as written; empty if the pass has no such option.
    pub fn text(&self, name: &str) -> &str {
        self.0.iter().find(|(own, _)| *own == name).map_or("", |(_, value)| value)
    }

    /// The value of a flag.
    pub fn flag(&self, name: &str) -> bool {
        self.text(name) == "true"
    }

    /// The value of an integer option.
    pub fn int(&self, name: &str) -> i64 {
        self.text(name).parse().unwrap_or_default()
    }

    /// The value of an option that lists integers.
    pub fn ints(&self, name: &str) -> Vec<i64> {
        self.text(name).split(',').filter_map(|item| item.trim().parse().ok()).collect()
    }
}

/// The passes that pipelines may name.
#[derive(Clone, Default)]
pub struct Registry(pub Vec<&'static PassDef>);

impl Registry {
    /// The pass called `name`.
    pub fn get(&self, name: &str) -> Option<&'static PassDef> {
        self.0.iter().find(|pass| pass.name == name).copied()
    }
}

/// One run of a pass on one isolated op.
pub struct Pass<'a> {
    /// The op's body, to change at will.
    pub ir: &'a mut Body,
    /// The op, and through it everything around it. The bodies that passes are running on are out of reach.
    pub op: &'a OpRef<'a>,
    /// The pass's options.
    pub options: &'a Options,
    /// The dialects.
    pub context: &'a Context,
    /// The passes, for one that runs a pipeline of its own.
    pub registry: &'a Registry,
    /// The resources of the module.
    pub resources: &'a Arc<[Resource]>,
    /// Warnings and remarks.
    pub diagnostics: Vec<Diagnostic>,
    pub(crate) attr_edits: Vec<(Sym, Option<Attr>)>,
    pub(crate) loc_edit: Option<Loc>,
}

impl Pass<'_> {
    /// A builder on the op's body.
    pub fn builder(&mut self) -> Builder<'_> {
        Builder::new(self.ir, Some(self.op))
    }

    /// Sets or removes an attribute of the op itself, once the pass has ended.
    pub fn set_attr(&mut self, name: &str, value: impl Into<Option<Attr>>) {
        self.attr_edits.push((Sym::new(name), value.into()));
    }

    /// Sets the location of the op itself, once the pass has ended.
    pub fn set_loc(&mut self, loc: Loc) {
        self.loc_edit = Some(loc);
    }

    /// Runs `work` on the op's body and on every body inside it: inner ones first, and in parallel.
    pub fn for_each_body(&mut self, work: impl Fn(&mut Builder) -> Result + Sync) -> Result {
        for_each_body(self.ir, self.op, &work)
    }
}

/// Runs `work` on `ir`, the body of `owner`, and on every body inside it: inner ones first, and in parallel.
pub fn for_each_body(ir: &mut Body, owner: &OpRef, work: &(impl Fn(&mut Builder) -> Result + Sync)) -> Result {
    let isolated = ir.isolated_ops();
    Error::collect(map_inner_bodies(ir, Some(owner), &isolated, |inner, op| for_each_body(inner, op, work)))?;
    let size = ir.op_limit();
    work(&mut Builder::new(ir, Some(owner)))?;
    if ir.op_limit() > size + size / 4 {
        ir.trim();
    }
    Ok(())
}

/// Runs `work` in parallel on the bodies of the isolated ops `ops`, which are in `ir`, the body of `outer`.
pub fn map_inner_bodies<T: Send>(
    ir: &mut Body,
    outer: Option<&OpRef>,
    ops: &[Op],
    work: impl Fn(&mut Body, &OpRef) -> T + Sync,
) -> Vec<T> {
    let mut taken: Vec<_> = ops.iter().map(|&op| (op, ir.take_inner(op).unwrap_or_default())).collect();
    let (weight, holder) = (Body::workload(taken.iter().map(|(_, inner)| &**inner)), &*ir);
    let results = parallel::map(taken.iter_mut().collect(), weight, |(id, inner): &mut (Op, Box<Body>)| {
        work(inner, &OpRef { ir: holder, id: *id, outer })
    });
    taken.into_iter().for_each(|(op, inner)| ir.set_inner(op, inner));
    results
}
