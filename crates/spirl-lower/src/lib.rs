//! Lowerings to SPIR-V.

/// The passes of this crate.
pub static PASSES: &[&spirl_pass::PassDef] = &[];
