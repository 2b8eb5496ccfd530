//! No pass panics on IR that verifies, and those that stay within the source dialects leave IR that verifies.

#![no_main]

use std::sync::LazyLock;

use spirl::ir::verify::verify;
use spirl::pass::{OptionKind, PassManager, Pipeline, Registry};
use spirl_fuzz::{CONTEXT, load, mutate};

static REGISTRY: LazyLock<Registry> = LazyLock::new(spirl::passes);

/// Each pass as it is and, if it has flags, with each the other way; and whether what it leaves must verify.
static PIPELINES: LazyLock<Vec<(Pipeline, bool)>> = LazyLock::new(|| {
    let mut pipelines = Vec::new();
    for &pass in &REGISTRY.0 {
        let flipped = pass.options.iter().filter_map(|option| match option.kind {
            OptionKind::Flag => Some(format!("{}={} ", option.name, option.default != "true")),
            OptionKind::Choice(words) => Some(format!("{}={} ", option.name, words.last()?)),
            _ => None,
        });
        let is_general =
            [spirl::pass::PASSES, spirl::dialects::PASSES].concat().iter().any(|own| own.name == pass.name);
        for options in std::collections::BTreeSet::from([String::new(), flipped.collect()]) {
            let mut pipeline = Pipeline::new("builtin.module");
            pipeline.add(pass, &options).expect("the options are the pass's own");
            pipelines.push((pipeline, is_general));
        }
    }
    pipelines
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    mutate::text(data, size, most, seed)
});

libfuzzer_sys::fuzz_target!(|text: &[u8]| -> libfuzzer_sys::Corpus {
    let Ok(module) = load(text) else { return libfuzzer_sys::Corpus::Reject };
    let manager = PassManager { verify_each: false, ..PassManager::new(&CONTEXT, &REGISTRY) };
    for (pipeline, must_verify) in PIPELINES.iter() {
        let mut module = module.clone();
        if let Ok(Err(error)) = manager.run(pipeline, &mut module).map(|_| verify(&CONTEXT, module.op())) {
            assert!(!must_verify, "{pipeline} leaves invalid IR: {error}");
        }
    }
    module.op().walk(|op| _ = op.is(&spirl::spirv::MODULE).then(|| spirl::spirv::export(op)));
    if let Ok(compiled) = spirl::lower::compile::compile(&CONTEXT, module, &Default::default()) {
        _ = spirl::spirv::export(compiled.module.op());
    }
    libfuzzer_sys::Corpus::Keep
});
