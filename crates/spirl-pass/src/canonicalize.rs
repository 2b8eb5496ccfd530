//! `--canonicalize`.

use spirl_ir::Result;

use crate::OptionKind::{Choice, Flag, Int};
use crate::greedy::{self, Config};
use crate::regions::Simplification;
use crate::{OptionDef, Pass, PassDef};

/// Folds ops and applies their canonicalizations until nothing changes.
pub static CANONICALIZE: PassDef = PassDef::new("canonicalize", "Fold and simplify ops until nothing changes", run)
    .options(&[
        OptionDef::new("top-down", Flag, "true", "Start each round from the first op rather than the last"),
        OptionDef::new(
            "region-simplify",
            Choice(&["disabled", "normal", "aggressive"]),
            "normal",
            "How far to simplify blocks",
        ),
        OptionDef::new("max-iterations", Int, "10", "The most rounds, or -1 for no limit"),
        OptionDef::new("max-num-rewrites", Int, "-1", "The most rewrites in a round, or -1 for no limit"),
        OptionDef::new("test-convergence", Flag, "false", "Fail if the last round still changes something"),
    ]);

fn run(pass: &mut Pass) -> Result {
    let options = pass.options;
    let config = Config {
        top_down: options.flag("top-down"),
        simplification: match options.text("region-simplify") {
            "disabled" => Simplification::Disabled,
            "normal" => Simplification::Normal,
            _ => Simplification::Aggressive,
        },
        max_rounds: options.int("max-iterations") as u64,
        max_rewrites: options.int("max-num-rewrites") as u64,
    };
    let must_converge = options.flag("test-convergence");
    pass.for_each_body(|b| match (greedy::run(b, &config, greedy::canonicalize_op), b.outer) {
        (false, Some(owner)) if must_converge => Err(owner.error("did not converge under canonicalization")),
        _ => Ok(()),
    })
}
