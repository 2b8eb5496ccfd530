//! The pass manager, the rewrite and conversion drivers, and the passes that know no dialect.

mod blocks;
mod canonicalize;
mod cleanup;
pub mod convert;
mod cse;
pub mod graph;
pub mod greedy;
mod hoist;
mod inline;
mod manager;
mod pass;
mod pipeline;
pub mod regions;
pub mod symbols;

pub use canonicalize::CANONICALIZE;
pub use cleanup::{RECONCILE_UNREALIZED_CASTS, STRIP_DEBUGINFO, reconcile_casts};
pub use cse::{CSE, eliminate_common_subexpressions};
pub use hoist::hoist_invariants;
pub use inline::{INLINE, Inlinable, inline_call, inline_calls};
pub use manager::{Observer, PassManager};
pub use pass::{OptionDef, OptionKind, Options, Pass, PassDef, Registry, for_each_body, map_inner_bodies};
pub use pipeline::Pipeline;

/// The passes of this crate.
pub static PASSES: &[&PassDef] =
    &[&CANONICALIZE, &CSE, &INLINE, &RECONCILE_UNREALIZED_CASTS, &STRIP_DEBUGINFO, &symbols::SYMBOL_DCE];
