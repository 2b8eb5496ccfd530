//! `cargo xtask reference`: the page of passes and ops, from their descriptors.

use spirl::ir::Dialect;
use spirl::pass::PassDef;

const HEAD: &str = "# Passes and ops

`cargo xtask reference > docs/reference.md` writes this page from the descriptors. The SPIR-V instructions that MLIR
has no op for are in [spirv.md](spirv.md#instructions).
";

fn dialects() -> Vec<&'static Dialect> {
    [spirl::dialects::DIALECTS, spirl::spirv::DIALECTS, spirl::llvm::DIALECTS].concat()
}

fn pass_row(pass: &PassDef) -> String {
    let options: Vec<_> =
        pass.options.iter().map(|option| format!("`{}={}`: {}", option.name, option.default, option.summary)).collect();
    format!("| `{}` | {} | {} |\n", pass.name, pass.summary, options.join("<br>"))
}

/// The whole page.
pub fn text() -> String {
    let mut text = format!("{HEAD}\n## Passes\n\n| Pass | What it does | Options and defaults |\n|---|---|---|\n");
    text.extend(spirl::passes().0.into_iter().map(pass_row));
    for dialect in dialects() {
        text += &format!("\n## {}\n\n| Op | What it does |\n|---|---|\n", dialect.name);
        text.extend(dialect.all_ops().map(|op| format!("| `{}` | {} |\n", op.name, op.summary.replace('|', "\\|"))));
    }
    text
}

#[test]
fn the_page_is_current() {
    assert!(text().eq(include_str!("../../docs/reference.md")), "run `cargo xtask reference > docs/reference.md`");
}

#[test]
fn descriptors_are_consistent() {
    dialects().into_iter().flat_map(Dialect::all_ops).for_each(|op| op.assert_consistent());
}
