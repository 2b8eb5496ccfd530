//! The pass manager, the rewrite and conversion drivers, and the passes that know no dialect.

mod canonicalize;
pub mod convert;
mod cse;
pub mod greedy;
mod manager;
mod pass;
mod pipeline;
pub mod regions;

pub use canonicalize::CANONICALIZE;
pub use cse::{CSE, eliminate_common_subexpressions};
pub use manager::{Observer, PassManager};
pub use pass::{OptionDef, OptionKind, Options, Pass, PassDef, Registry, for_each_body, map_inner_bodies};
pub use pipeline::Pipeline;

/// The passes of this crate.
pub static PASSES: &[&PassDef] = &[&CANONICALIZE, &CSE];
