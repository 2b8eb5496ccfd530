//! Runs pipelines. A nested one runs on all its ops in parallel.

use std::sync::Arc;
use std::time::{Duration, Instant};

use spirl_ir::verify::verify_changes;
use spirl_ir::{Body, Context, Diagnostic, Error, Module, Op, OpRef, Resource, Result, Traits, parallel};

use crate::pipeline::Step;
use crate::{Options, Pass, PassDef, Pipeline, Registry, map_inner_bodies};

/// Watches passes run, as `--mlir-print-ir-after-all` and `--mlir-timing` do. While one does, ops take turns.
pub trait Observer: Sync {
    /// A pass is about to run on `op`.
    fn before(&self, pass: &PassDef, op: OpRef);
    /// A pass has run on `op`.
    fn after(&self, pass: &PassDef, op: OpRef, time: Duration, failed: bool);
}

/// Runs pipelines.
#[derive(Clone)]
pub struct PassManager<'a> {
    /// The dialects.
    pub context: &'a Context,
    /// The passes.
    pub registry: &'a Registry,
    /// Whether the IR is verified after each pass.
    pub verify_each: bool,
    /// Who watches.
    pub observer: Option<&'a dyn Observer>,
    /// The resources of the module that is being run on.
    pub resources: Arc<[Resource]>,
}

impl<'a> PassManager<'a> {
    /// A manager that verifies after each pass.
    pub fn new(context: &'a Context, registry: &'a Registry) -> Self {
        Self { context, registry, verify_each: true, observer: None, resources: Arc::default() }
    }

    /// Runs `pipeline` on the top-level op, and returns the warnings and remarks.
    pub fn run(&self, pipeline: &Pipeline, module: &mut Module) -> Result<Vec<Diagnostic>> {
        let (top, anchor) = (module.op(), &pipeline.anchor);
        if anchor != "any" && anchor != top.name() {
            return Err(top.bare_error(format_args!("can't run '{anchor}' pass manager on '{}' op", top.name())));
        }
        Self { resources: module.resources.clone(), ..*self }.run_on(pipeline, &mut module.ir, None, &[module.top])
    }

    /// Runs `pipeline` on `ops`, which are in `ir`, the body of `outer`.
    pub fn run_on(
        &self,
        pipeline: &Pipeline,
        ir: &mut Body,
        outer: Option<&OpRef>,
        ops: &[Op],
    ) -> Result<Vec<Diagnostic>> {
        if self.observer.is_some() && ops.len() > 1 {
            let runs = ops.iter().map(|&op| self.run_on(pipeline, ir, outer, &[op]));
            return runs.collect::<Result<Vec<_>>>().map(|all| all.concat());
        }
        if let Some(&id) = ops.iter().find(|&&op| !pipeline.is_empty() && !ir.def(op).has(Traits::ISOLATED)) {
            let message = "trying to schedule a pass on an operation not marked as 'IsolatedFromAbove'";
            return Err(OpRef { ir, id, outer }.error(message));
        }
        let mut diagnostics = Vec::new();
        for step in &pipeline.steps {
            let reports = match step {
                Step::Pass(pass, options) => self.run_pass(pass, options, ir, outer, ops)?,
                Step::Nested(nested) => Error::collect(map_inner_bodies(ir, outer, ops, |inner, op| {
                    let children =
                        inner.roots().iter().flat_map(|&root| inner.blocks(root)).flat_map(|block| inner.ops(block));
                    let chosen: Vec<_> = children.filter(|&child| nested.applies_to(inner, child)).collect();
                    self.run_on(nested, inner, Some(op), &chosen)
                }))?,
            };
            diagnostics.extend(reports.into_iter().flatten());
        }
        Ok(diagnostics)
    }

    fn run_pass(
        &self,
        pass: &PassDef,
        options: &Options,
        ir: &mut Body,
        outer: Option<&OpRef>,
        ops: &[Op],
    ) -> Result<Vec<Vec<Diagnostic>>> {
        let watched = self.observer.zip(ops.first().copied());
        let start = watched.map(|(observer, id)| {
            observer.before(pass, OpRef { ir, id, outer });
            Instant::now()
        });
        let (context, registry) = (self.context, self.registry);
        let outcomes = map_inner_bodies(ir, outer, ops, |ir, op| {
            let mut run = Pass {
                ir,
                op,
                options,
                context,
                registry,
                resources: &self.resources,
                diagnostics: Vec::new(),
                attr_edits: Vec::new(),
                loc_edit: None,
            };
            (pass.run)(&mut run)?;
            // There may be very many runs, and few leave anything.
            let leaves_any = !(run.diagnostics.is_empty() && run.attr_edits.is_empty() && run.loc_edit.is_none());
            Ok(leaves_any.then(|| Box::new((run.diagnostics, run.attr_edits, run.loc_edit))))
        });
        let reports = Error::collect(outcomes).and_then(|outcomes| {
            let outcomes = outcomes.into_iter().zip(ops).filter_map(|(outcome, &op)| Some((*outcome?, op)));
            let reports = outcomes.map(|((diagnostics, attrs, loc), op)| {
                attrs.into_iter().for_each(|(name, value)| ir.set_attr(op, &name, value));
                loc.into_iter().for_each(|loc| ir.set_loc(op, loc));
                diagnostics
            });
            let reports = reports.collect();
            if self.verify_each {
                Error::collect(parallel::map(ops.to_vec(), Body::workload([&*ir]), |id| {
                    verify_changes(context, OpRef { ir, id, outer })
                }))?;
            }
            Ok(reports)
        });
        if let Some(((observer, id), start)) = watched.zip(start) {
            observer.after(pass, OpRef { ir, id, outer }, start.elapsed(), reports.is_err());
        }
        reports
    }
}

impl Pipeline {
    fn applies_to(&self, ir: &Body, op: Op) -> bool {
        let def = ir.def(op);
        let allows =
            |step: &Step| !matches!(step, Step::Pass(pass, _) if pass.anchor.is_some_and(|anchor| anchor != def.name));
        def.name == self.anchor || self.anchor == "any" && def.has(Traits::ISOLATED) && self.steps.iter().all(allows)
    }
}
