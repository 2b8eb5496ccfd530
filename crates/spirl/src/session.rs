//! The steps between text, IR and binaries.

use std::sync::Arc;

use crate::ir::{self, Context, Diagnostic, Dialect, Module, Source};
use crate::pass::{PassDef, PassManager, Pipeline, Registry};
use crate::{CompileOptions, Compiled, Error, Result, lower, spirv};

/// MLIR text: a string, which errors call `<input>`, or a [`Source`] with a name of its own.
pub trait Text {
    /// The text as a source.
    fn into_source(self) -> Arc<Source>;
}

impl Text for Source {
    fn into_source(self) -> Arc<Source> {
        Arc::new(self)
    }
}

impl Text for &Arc<Source> {
    fn into_source(self) -> Arc<Source> {
        self.clone()
    }
}

impl Text for String {
    fn into_source(self) -> Arc<Source> {
        Source::new("<input>", self).into_source()
    }
}

impl Text for &str {
    fn into_source(self) -> Arc<Source> {
        self.to_owned().into_source()
    }
}

impl Text for &String {
    fn into_source(self) -> Arc<Source> {
        self.clone().into_source()
    }
}

/// The dialects and passes to work with. Threads can share one.
///
/// Each step that takes a module verifies it first, so IR that was built or edited wrongly gives an error.
#[derive(Clone)]
pub struct Session {
    /// The dialects that text may use.
    pub context: Context,
    /// The passes that pipelines may name.
    pub passes: Registry,
}

impl Default for Session {
    fn default() -> Self {
        Self::new()
    }
}

impl Session {
    /// A session with every dialect and pass of spirl.
    pub fn new() -> Self {
        Self { context: crate::context(), passes: crate::passes() }
    }

    /// Adds a dialect.
    pub fn with_dialect(mut self, dialect: &'static Dialect) -> Self {
        self.context.register(dialect);
        self
    }

    /// Adds a pass.
    pub fn with_pass(mut self, pass: &'static PassDef) -> Self {
        self.passes.0.push(pass);
        self
    }

    /// The IR of `text`, whose top-level op is a `builtin.module`.
    pub fn parse(&self, text: impl Text) -> Result<Module> {
        let source = text.into_source();
        ir::parse::parse(&self.context, &source, &Default::default()).map_err(Error::within(&source))
    }

    /// The IR of a SPIR-V binary, whose top-level op is a `spirv.module`.
    pub fn import(&self, words: &[u32]) -> Result<Module> {
        Ok(spirv::import_words(words)?)
    }

    /// Checks `module`.
    pub fn verify(&self, module: &Module) -> Result {
        ir::verify::verify(&self.context, module.op()).map_err(Error::within(&module.source))
    }

    /// Runs passes such as `cse,func.func(canonicalize)` on the top-level op, and returns the warnings and remarks.
    pub fn run_passes(&self, module: &mut Module, passes: &str) -> Result<Vec<Diagnostic>> {
        self.verify(module)?;
        let pipeline = Pipeline::parse_steps(module.op().name(), passes, &self.passes)?;
        PassManager::new(&self.context, &self.passes).run(&pipeline, module).map_err(Error::within(&module.source))
    }

    /// Compiles the kernels in `module` to the spirv dialect.
    pub fn lower(&self, module: Module, options: &CompileOptions) -> Result<Compiled> {
        self.verify(&module)?;
        let located = Error::within(&module.source);
        lower::compile::compile(&self.context, module, options).map_err(located)
    }

    /// Compiles the kernels in `module` to the words of a SPIR-V binary.
    pub fn compile(&self, module: Module, options: &CompileOptions) -> Result<Vec<u32>> {
        let module = self.lower(module, options)?.module;
        spirv::export(module.op()).map_err(Error::within(&module.source))
    }

    /// The words of `module`, whose top-level op is a `spirv.module`, as it is.
    pub fn export(&self, module: &Module) -> Result<Vec<u32>> {
        self.verify(module)?;
        spirv::export(module.op()).map_err(Error::within(&module.source))
    }
}
