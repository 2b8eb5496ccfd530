//! The ops of the dialect.

pub(crate) mod arithmetic;
pub(crate) mod atomics;
pub(crate) mod bits;
pub(crate) mod casts;
pub mod cl;
pub(crate) mod composites;
pub(crate) mod constants;
mod constraints;
pub(crate) mod constructs;
pub(crate) mod control_flow;
mod folds;
pub mod gl;
pub(crate) mod graphs;
pub(crate) mod groups;
pub(crate) mod images;
mod inlining;
pub(crate) mod logical;
pub(crate) mod matrices;
mod meaning;
pub(crate) mod memory;
pub(crate) mod regular;
mod rewrites;
pub(crate) mod structure;

use spirl_ir::OpDef;

pub(crate) static ALL: &[&[&OpDef]] = &[
    arithmetic::OPS,
    atomics::OPS,
    bits::OPS,
    casts::OPS,
    cl::OPS,
    composites::OPS,
    constants::OPS,
    constructs::OPS,
    control_flow::OPS,
    gl::OPS,
    graphs::OPS,
    groups::OPS,
    images::OPS,
    logical::OPS,
    matrices::OPS,
    memory::OPS,
    structure::OPS,
];
