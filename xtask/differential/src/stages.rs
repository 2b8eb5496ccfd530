//! Runs a kernel at each stage of spirl.

use std::sync::Arc;

use spirl::ir::{Context, Module, Source};
use spirl::pass::{PassManager, Pipeline, Registry};
use spirl::run::{Array, Device, Job, Program};
use spirl::{ir, lower, spirv};

use crate::{Case, Outcome};

/// What the interpreter finds for a kernel whose stages agree.
pub struct Agreed {
    /// The buffers after a run of the source.
    pub buffers: Vec<Array>,
    /// The compiled kernel.
    pub binary: Vec<u32>,
}

/// The dialects and the passes.
pub struct Stages {
    context: Context,
    passes: Registry,
}

impl Default for Stages {
    fn default() -> Self {
        Self { context: spirl::context(), passes: spirl::passes() }
    }
}

impl Stages {
    /// Checks that the interpreter gives the same for the source, after `--canonicalize`, after lowering, and after
    /// export and import. The last of these also starts from the canonical form.
    pub fn check(&self, case: &Case) -> Outcome<Agreed> {
        let source = Arc::new(Source::new(&case.name, case.text()));
        let told = |stage: &'static str| {
            let source = source.clone();
            move |error: ir::Error| format!("{stage}: {}", error.render(&source))
        };
        let written = self.parse(&source).map_err(told("as written"))?;
        let buffers = self.run(case, written.clone(), Device::Interpreter).map_err(told("as written"))?;
        let agrees = |stage, module: ir::Result<Module>| {
            let module = module.map_err(told(stage))?;
            let got = self.run(case, module.clone(), Device::Interpreter).map_err(told(stage))?;
            case.compare(&got, &buffers).map(|_| module).map_err(|problem| format!("{stage}: {problem}"))
        };
        let canonical = agrees("canonicalized", self.canonicalized(written.clone()))?;
        let lowered = agrees("lowered", self.lowered(written))?;
        let binary = spirv::export(lowered.op()).map_err(told("exported"))?;
        let round_trip = self.lowered(canonical).and_then(|module| spirv::import_words(&spirv::export(module.op())?));
        agrees("canonicalized, lowered, exported and imported", round_trip)?;
        Ok(Agreed { buffers, binary })
    }

    /// Checks only that the interpreter gives the same for the source and after lowering.
    pub fn check_lowering(&self, case: &Case) -> Outcome {
        let source = Arc::new(Source::new(&case.name, case.text()));
        let run = |module: ir::Result<Module>| module.and_then(|module| self.run(case, module, Device::Interpreter));
        let [wanted, got] = [self.parse(&source), self.parse(&source).and_then(|module| self.lowered(module))]
            .map(|module| run(module).map_err(|error| error.render(&source)));
        case.compare(&got?, &wanted?).map(drop)
    }

    /// Checks that `device` gives what the interpreter does, and returns the largest error of an approximation.
    pub fn check_on(&self, device: Device, case: &Case, agreed: &Agreed) -> Outcome<f64> {
        let got = spirv::import_words(&agreed.binary).and_then(|module| self.run(case, module, device));
        let outcome = got.map_err(|error| error.message().into()).and_then(|got| case.compare(&got, &agreed.buffers));
        outcome.map_err(|problem| format!("on {device:?}: {problem}"))
    }

    fn parse(&self, source: &Arc<Source>) -> ir::Result<Module> {
        ir::parse::parse(&self.context, source, &Default::default())
    }

    fn canonicalized(&self, mut module: Module) -> ir::Result<Module> {
        let pipeline = Pipeline::parse("builtin.module(canonicalize,cse)", &self.passes)?;
        PassManager::new(&self.context, &self.passes).run(&pipeline, &mut module).map(|_| module)
    }

    fn lowered(&self, module: Module) -> ir::Result<Module> {
        lower::compile::compile(&self.context, module, &Default::default()).map(|compiled| compiled.module)
    }

    fn run(&self, case: &Case, module: Module, device: Device) -> ir::Result<Vec<Array>> {
        let mut program = Program::new(&self.context, module, Default::default())?;
        (program.device, program.subgroup_size) = (device, Some(crate::Target::LANES as u32));
        let mut job = Job { groups: [case.groups, 1, 1], arguments: case.arguments.clone(), ..Job::default() };
        program.run(&mut job).map(|_| job.arguments)
    }
}
