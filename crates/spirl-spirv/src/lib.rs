//! The spirv dialect.

/// The dialects of this crate.
pub static DIALECTS: &[&spirl_ir::Dialect] = &[];

/// The passes of this crate.
pub static PASSES: &[&spirl_pass::PassDef] = &[];
