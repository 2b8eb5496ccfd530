//! What the fuzz targets share: reading text, and mutations that keep it nearly valid.

pub mod mutate;

use std::sync::{Arc, LazyLock};

use spirl::ir::{Context, Module, PrintOptions, Result, Source, parallel, parse};

/// Every dialect, and unknown ones too.
pub static CONTEXT: LazyLock<Context> = LazyLock::new(|| {
    parallel::set_enabled(false);
    let mut context = spirl::context();
    context.allow_unregistered = true;
    context
});

/// Parses and verifies `text`. An error is rendered, since that reads the text too.
pub fn load(text: &[u8]) -> Result<Module> {
    let source = Arc::new(Source::from_bytes("input", text.to_vec())?);
    parse::parse(&CONTEXT, &source, &Default::default()).inspect_err(|error| drop(error.render(&source)))
}

/// Panics unless the text of `module` can be read back.
pub fn assert_readable(module: &Module, options: &PrintOptions) {
    let text = module.print(options).concat();
    if let Err(error) = load(&text) {
        panic!("the printed text is refused: {error}\n{}", String::from_utf8_lossy(&text));
    }
}
