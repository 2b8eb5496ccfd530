//! The passes of the dialect.

mod abi;
mod interface;
mod layout;
mod vce;

pub use abi::LOWER_ABI_ATTRS;
pub use layout::DECORATE_LAYOUT;
pub use vce::UPDATE_VCE;

/// The passes of this crate.
pub static PASSES: &[&spirl_pass::PassDef] = &[&DECORATE_LAYOUT, &LOWER_ABI_ATTRS, &UPDATE_VCE];
