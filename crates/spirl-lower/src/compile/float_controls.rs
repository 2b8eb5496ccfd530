//! Asks a device for IEEE 754's special values and rounding, where the target can be asked.

use spirl_ir::prelude::*;
use spirl_spirv::{self as spirv, Capability, ExecutionMode, TargetEnv};

use crate::types::can_declare;

const CONTROLS: [(Capability, ExecutionMode); 2] = [
    (Capability::SignedZeroInfNanPreserve, ExecutionMode::SignedZeroInfNanPreserve),
    (Capability::RoundingModeRTE, ExecutionMode::RoundingModeRTE),
];

/// Gives each of `kernels`, in the SPIR-V module's body `ir`, the modes for the floats among `types`.
pub(super) fn request(ir: &mut Body, kernels: &[Sym], types: &HashSet<Type>, target: &TargetEnv) {
    let Some(block) = ir.first_block() else { return };
    let has =
        |float: Type, capability| target.has(capability) && types.iter().any(|ty| ty.element().element() == float);
    let widths = [(16, has(Type::F16, Capability::Float16)), (32, true), (64, has(Type::F64, Capability::Float64))];
    let mut b = Builder::new(ir, None);
    for (_, mode) in CONTROLS.into_iter().filter(|&(capability, _)| can_declare(target, capability)) {
        for (width, _) in widths.into_iter().filter(|&(_, is_used)| is_used) {
            for &kernel in kernels {
                let attrs = [
                    ("fn", Attr::symbol(kernel)),
                    ("execution_mode", mode.attr()),
                    ("values", Attr::array([Attr::i32(width)])),
                ];
                b.append_to(block).op_with(&spirv::EXECUTION_MODE, &[], &[], &attrs);
            }
        }
    }
}
