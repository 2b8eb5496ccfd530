//! The passes of the dialect.

mod abi;
mod aliases;
pub(crate) mod interface;
mod layout;
mod signedness;
mod simplify;
mod testing;
mod vce;
mod webgpu;

pub use abi::LOWER_ABI_ATTRS;
pub use aliases::UNIFY_ALIASED_RESOURCE;
pub use layout::DECORATE_LAYOUT;
pub use signedness::UNIFY_SIGNEDNESS;
pub use simplify::{CANONICALIZE_GL, PROMOTE_TO_REPLICATED, REWRITE_INSERTS};
use spirl_ir::{Builder, Error, Op, Result};
use spirl_pass::Pass;
use spirl_pass::greedy::{self, Config};
pub use testing::{COMBINE_MODULES, SET_ENTRY_POINT_ABI};
pub use vce::UPDATE_VCE;
pub use webgpu::WEBGPU_PREPARE;

/// The passes of this crate.
pub static PASSES: &[&spirl_pass::PassDef] = &[
    &CANONICALIZE_GL,
    &COMBINE_MODULES,
    &DECORATE_LAYOUT,
    &LOWER_ABI_ATTRS,
    &PROMOTE_TO_REPLICATED,
    &REWRITE_INSERTS,
    &SET_ENTRY_POINT_ABI,
    &UNIFY_ALIASED_RESOURCE,
    &UNIFY_SIGNEDNESS,
    &UPDATE_VCE,
    &WEBGPU_PREPARE,
];

/// Folds ops and applies `rewrite` to them, in every body, until nothing changes.
fn rewrite_all(pass: &mut Pass, rewrite: fn(&mut Builder, Op) -> Option<()>) -> Result {
    pass.for_each_body(|b| Ok(_ = greedy::run(b, &Config::default(), |b, op| rewrite(b.before(op), op))))
}

/// Applies `rewrite` to each op of every body, inner ops first.
fn rewrite_once(pass: &mut Pass, rewrite: impl Fn(&mut Builder, Op) -> Option<()> + Sync) -> Result {
    pass.for_each_body(|b| {
        b.walk_post_order().into_iter().for_each(|op| _ = rewrite(b.before(op), op));
        Ok(())
    })
}

/// The error for an op that a pass cannot convert.
fn refusal(b: &Builder, op: Op, cause: impl std::fmt::Display) -> Error {
    b.view(op).bare_error(format_args!("failed to legalize operation '{}': {cause}", b.def(op).name))
}
