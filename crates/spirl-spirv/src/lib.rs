//! The spirv dialect: its types, attributes, ops and passes, and SPIR-V binaries in and out.
//!
//! An op that MLIR has is a static here, named after it: [`I_ADD`] is `spirv.IAdd`, and [`gl::F_ABS`] is
//! `spirv.GL.FAbs`. Every other instruction has a [`regular_op`]. [`Instruction`] leads from either to the grammar.

// Opcodes and enumerants keep the spelling of the specification.
#![allow(non_upper_case_globals)]

mod attrs;
mod availability;
mod build;
mod by_value;
mod debug;
mod decorations;
mod export;
pub mod grammar;
mod import;
mod instruction;
mod link;
mod ops;
mod passes;
mod specialize;
mod substitute;
mod syntax;
pub mod types;

pub use attrs::*;
pub use availability::{Need, op_needs, type_needs, value_needs};
pub use build::*;
pub use by_value::copy_arguments;
pub use export::{MAGIC, export, export_with_lines, to_bytes};
pub use grammar::enums::*;
pub use import::{import, import_without_regions, import_words, is_binary};
pub use instruction::Instruction;
pub use link::{LinkOptions, link};
pub use ops::regular::regular_op;
pub use ops::{
    arithmetic::*, atomics::*, bits::*, casts::*, cl, composites::*, constants::*, constructs::*, control_flow::*, gl,
    graphs::*, groups::*, images::*, logical::*, matrices::*, memory::*, structure::*,
};
pub use passes::*;
pub use specialize::{specialize, specialize_body};
use spirl_ir::Dialect;
pub use types::{
    ArrayType, CooperativeMatrixType, Decorated, ImageArrayed, ImageDepth, ImageSampling, ImageType, Length,
    MatrixType, Member, OtherType, PointerType, SampledImageType, SamplerUse, SpirvType, StructRef, StructType,
    TensorArmType, array, pointer, runtime_array, structure, structure_at,
};

/// The `spirv` dialect.
pub static DIALECT: Dialect = Dialect::new("spirv", ops::ALL)
    .unlisted_ops(ops::regular::named)
    .enums(grammar::enums::DEFS)
    .types(types::parse::parse)
    .attrs(attrs::parse)
    .constants(ops::constants::materialize)
    .verify_attr(attrs::verify_on_op)
    .verify_argument_attr(attrs::verify_on_argument)
    .verify_result_attr(attrs::verify_on_result);

/// The dialects of this crate.
pub static DIALECTS: &[&Dialect] = &[&DIALECT];
