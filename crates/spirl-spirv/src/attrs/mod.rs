//! The attributes of the dialect, apart from its enumerations.

mod abi;
mod constants;
pub(crate) mod record;
mod target;

pub use abi::*;
pub use constants::{Replicated, Special, Typed};
pub use record::Record;
use spirl_ir::prelude::*;
pub use target::*;

use crate::Decoration;

/// On a function's argument, one decoration without operands.
pub const DECORATION_ATTR: &str = "spirv.decoration";
/// On a function's argument, a dictionary of decorations as ops have them.
pub const DECORATIONS_ATTR: &str = "spirv.decorations";

pub(crate) fn parse(p: &mut Parser, name: &str) -> Result<Option<Attr>> {
    Ok(Some(match name {
        "vce" => p.enclosed("<>", Vce::parse)?.attr(),
        "target_env" => p.enclosed("<>", TargetEnv::parse)?.attr(),
        "interface_var_abi" => p.enclosed("<>", InterfaceVarAbi::parse)?.attr(),
        "null" => Special::Null.attr(),
        "undef" => Special::Undef.attr(),
        "replicated" => Replicated(p.enclosed("<>", Parser::attr)?).attr(),
        "constant" => p.enclosed("<>", Typed::parse)?,
        _ => return record::parse(p, name),
    }))
}

pub(crate) fn verify_on_op(op: OpRef, name: Sym, value: Attr) -> Result {
    let complaint = match name.as_str() {
        ENTRY_POINT_ABI_ATTR if EntryPointAbi::of(value).is_none() => {
            format!("'{name}' attribute must be an entry point ABI attribute")
        }
        TARGET_ENV_ATTR if TargetEnv::of(value).is_none() => format!("'{name}' must be a spirv::TargetEnvAttr"),
        ENTRY_POINT_ABI_ATTR | TARGET_ENV_ATTR => return Ok(()),
        _ => format!("found unsupported '{name}' attribute on operation"),
    };
    Err(op.bare_error(complaint))
}

pub(crate) fn verify_on_argument(op: OpRef, index: usize, name: Sym, value: Attr) -> Result {
    let is_scalar = op.signature().and_then(|signature| signature.inputs.get(index)).is_some_and(|ty| ty.is_scalar());
    verify_on_value(op, name, value, is_scalar)
}

pub(crate) fn verify_on_result(op: OpRef, name: Sym, value: Attr) -> Result {
    if !op.is(&crate::ARM_GRAPH) {
        return Err(op.bare_error(
            "cannot attach SPIR-V attributes to region result which is not part of a spirv::GraphARMOp type",
        ));
    }
    verify_on_value(op, name, value, false)
}

fn verify_on_value(op: OpRef, name: Sym, value: Attr, is_scalar: bool) -> Result {
    let complaint = match (name.as_str(), InterfaceVarAbi::of(value)) {
        (INTERFACE_VAR_ABI_ATTR, None) => format!("'{name}' must be a spirv::InterfaceVarABIAttr"),
        (INTERFACE_VAR_ABI_ATTR, Some(abi)) if abi.storage.is_some() && !is_scalar => {
            format!("'{name}' attribute cannot specify storage class when attaching to a non-scalar value")
        }
        (DECORATION_ATTR, _) if Decoration::of(value).is_none() => format!("'{name}' must be a spirv::DecorationAttr"),
        (DECORATIONS_ATTR, _) if value.as_dict().is_none() => format!("'{name}' must be a dictionary"),
        (INTERFACE_VAR_ABI_ATTR | DECORATION_ATTR | DECORATIONS_ATTR, _) => return Ok(()),
        _ => format!("found unsupported '{name}' attribute on region argument"),
    };
    Err(op.bare_error(complaint))
}
